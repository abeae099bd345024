//! Chooses how the interpreter gets from one instruction to the next, and how the binary is laid out.
use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(bare, misuse, tail_calls)");
    let is = |name: &str, values: &[&str]| var(name).is_ok_and(|value| values.contains(&value.as_str()));
    let flags = var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let is_instrumented = ["sanitize", "instrument", "sancov", "profile-generate", "opt-level", "debug-assertions"]
        .iter()
        .any(|flag| flags.contains(flag));
    let is_optimised = is("OPT_LEVEL", &["2", "3"]) && var("CARGO_CFG_DEBUG_ASSERTIONS").is_err() && !is_instrumented;
    // This workspace asks for tail calls in its own test profile too, where `.ci/check-dispatch` verifies them.
    println!("cargo::rerun-if-env-changed=PELLUCID_DISPATCH");
    let is_our_test_profile = is("PELLUCID_DISPATCH", &["tail-calls"]) && is("OPT_LEVEL", &["1"]) && !is_instrumented;

    // Handlers jump straight to one another where the compiler can be relied on to turn their last call into a
    // jump. Anywhere else that would overflow the stack, so they return to a loop instead.
    if (is_optimised || is_our_test_profile) && is("TARGET", &["x86_64-unknown-linux-gnu"]) {
        println!("cargo::rustc-cfg=tail_calls");
    }

    // The default linkers, lld and GNU ld, take this script. One that the user has chosen may not.
    let has_default_linker = var("RUSTC_LINKER").is_err() && !flags.contains("link");
    if is_optimised && has_default_linker && is("TARGET", &["x86_64-unknown-linux-gnu"]) {
        println!("cargo::rerun-if-changed=startup/order.ld");
        println!("cargo::rustc-link-arg-bins=-T{}/startup/order.ld", var("CARGO_MANIFEST_DIR").unwrap_or_default());
    }
}
