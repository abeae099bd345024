//! Runs a test in a process of its own, so that other tests cannot change the memory or the threads that it measures.

use std::process::Command;

/// Set only in the child process, to the case that it must run.
const CASE_VARIABLE: &str = "PELLUCID_ISOLATED_CASE";

/// Calls `check` with each case, each in a new process. `test` is the full name of the calling test.
pub fn run_isolated(test: &str, cases: &[&str], check: impl Fn(&str)) {
    if let Ok(case) = std::env::var(CASE_VARIABLE) {
        return check(&case);
    }
    for case in cases {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["--exact", test]).env(CASE_VARIABLE, case);
        let report = String::from_utf8(child.output().unwrap().stdout).unwrap();
        assert!(report.contains("1 passed"), "{case}\n{report}");
    }
}

/// Reads a number from `/proc/self/status`. Sizes there are in KiB.
pub fn process_status(field: &str) -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next()?.parse().ok()).unwrap()
}
