//! Chooses how the interpreter gets from one instruction to the next, and whether the compiler tier is built.
//!
//! Handlers jump straight to one another where the compiler is known to turn their last call into a jump. Anywhere
//! else that could overflow the stack, so they return to a loop.
use std::env::var;

/// The targets whose machine code `.ci/check-dispatch` verifies.
const TAIL_CALL_TARGETS: [&str; 1] = ["x86_64-unknown-linux-gnu"];
/// Flags that change the generated code in ways that have not been verified.
const UNVERIFIED_FLAGS: [&str; 6] =
    ["sanitize", "instrument", "sancov", "profile-generate", "opt-level", "debug-assertions"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=PELLUCID_DISPATCH");
    println!("cargo::rustc-check-cfg=cfg(jit, misuse, tail_calls)");
    let is = |name: &str, values: &[&str]| var(name).is_ok_and(|value| values.contains(&value.as_str()));
    let flags = var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let is_release = is("OPT_LEVEL", &["2", "3"]) && var("CARGO_CFG_DEBUG_ASSERTIONS").is_err();
    // This workspace asks for tail calls in its own test profile too, which CI also verifies.
    let is_our_test_profile = is("PELLUCID_DISPATCH", &["tail-calls"]) && is("OPT_LEVEL", &["1"]);
    if is("TARGET", &TAIL_CALL_TARGETS)
        && (is_release || is_our_test_profile)
        && !UNVERIFIED_FLAGS.iter().any(|flag| flags.contains(flag))
    {
        println!("cargo::rustc-cfg=tail_calls");
    }
    let has_back_end = is("CARGO_CFG_TARGET_ARCH", &["x86_64"]) && is("CARGO_CFG_TARGET_POINTER_WIDTH", &["64"]);
    if var("CARGO_FEATURE_JIT").is_ok() && has_back_end && var("CARGO_CFG_UNIX").is_ok() {
        println!("cargo::rustc-cfg=jit");
    }
}
