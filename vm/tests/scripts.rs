//! Runs each script in `tests/js`, and compares what it prints with its `// expect:` comments.
use std::time::Duration;

fn run_all(gc_stress: bool) {
    let mut failures = Vec::new();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/js")).unwrap() {
        let path = entry.unwrap().path();
        let source = std::fs::read_to_string(&path).unwrap();
        let expected: Vec<&str> =
            source.lines().filter_map(|line| Some(line.split_once("// expect:")?.1.trim())).collect();
        let (output, error) = pellucid::bootstrap::run("test.js", &source, gc_stress, Duration::from_secs(120));
        let printed: Vec<&str> = output.lines().map(str::trim).collect();
        if error.is_some() || printed != expected || expected.is_empty() {
            let difference = printed.iter().zip(&expected).find(|(printed, expected)| printed != expected);
            failures.push(format!("{}: {error:?}, printed and expected: {difference:?}", path.display()));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn scripts_print_what_they_expect() {
    run_all(false);
}

#[test]
fn scripts_print_the_same_under_gc_stress() {
    run_all(true);
}
