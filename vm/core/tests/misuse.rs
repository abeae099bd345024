//! The rooting types are private, so their compile-fail cases are a module that only this test turns on.
use std::process::Command;

#[test]
fn the_compiler_refuses_each_misuse_of_the_rooting_types() {
    let output = Command::new(env!("CARGO"))
        .args(["rustc", "--lib", "--profile=check", "--offline", "--message-format=short", "--", "--cfg=misuse"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    let lines = (1..).zip(include_str!("../src/misuse.rs").lines());
    let cases: Vec<_> = lines.filter_map(|(line, text)| Some((line, text.split_once("// refused: ")?.1))).collect();
    assert!(cases.len() >= 10);
    for (line, code) in cases {
        let is_refused = |error: &str| error.contains(&format!("misuse.rs:{line}:")) && error.contains(code);
        assert!(errors.lines().any(is_refused), "line {line} should give {code}:\n{errors}");
    }
}
