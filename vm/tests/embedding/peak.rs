//! What built-ins make outside the heap keeps the process within twice the heap limit plus 32 MiB.
use pellucid::Vm;
use std::process::Command;

const LIMIT_MIB: usize = 32;
/// Holds the script in the process that runs it.
const SCRIPT_VARIABLE: &str = "PELLUCID_PEAK_SCRIPT";

/// `fill(text, share)` repeats a text until it takes that share of the limit.
const SCRIPTS: &[&str] = &[
    "JSON.parse(`[${fill('[[]],', 0.48)}0]`, (key, value) => value)",
    "JSON.parse(`[${fill('{\"a\":1},', 0.48)}0]`, (key, value) => value)",
    "JSON.parse(`\"\\\\u20ac${fill('a', 0.48)}\"`)",
    "[fill('a', 0.9), '€'].join('')",
    "Object.defineProperties({}, new Array(LIMIT / 20 | 0).fill({ value: 1 }))",
    "console.log(...new Array(8).fill(fill('é', 0.9)))",
    "console.log({ [fill('\\x01', 0.8)]: 1 })",
    "eval(fill('é', 0.9))",
    "throw new Error(fill('é', 0.9))",
];

fn peak_mib_of(script: &str) -> usize {
    let mut vm = Vm::builder().heap_limit(LIMIT_MIB << 20).build();
    vm.set_console(|_, _| Ok(()));
    vm.set_global("LIMIT", &(LIMIT_MIB << 20)).unwrap();
    vm.eval("const fill = (text, share) => text.repeat(LIMIT * share / text.length)").unwrap();
    if let Err(error) = vm.eval(script) {
        assert!(error.kind() == pellucid::ErrorKind::HeapLimit || script.starts_with("throw"), "{error}");
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    peak.trim_end_matches("kB").trim().parse::<usize>().unwrap() >> 10
}

/// The peak belongs to the process, so this test starts itself again for each script.
#[test]
fn the_process_stays_within_its_bound() {
    if let Ok(script) = std::env::var(SCRIPT_VARIABLE) {
        let peak = peak_mib_of(&script);
        return assert!(peak <= 2 * LIMIT_MIB + 32, "the process took {peak} MiB");
    }
    for script in SCRIPTS {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["--exact", "peak::the_process_stays_within_its_bound"]).env(SCRIPT_VARIABLE, script);
        let report = String::from_utf8(child.output().unwrap().stdout).unwrap();
        assert!(report.contains("1 passed"), "{script}\n{report}");
    }
}
