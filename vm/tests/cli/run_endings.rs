//! However a run ends, its files are written and its exit status says how.

use crate::common::{Scratch, assert_has};
use crate::run_outputs::{SPIN, read_json, run_app};

const ALL_FILES: [&str; 7] = ["--profile", "--hotness", "hot.json", "--coverage", "out.lcov", "--trace", "trace.json"];

#[track_caller]
fn assert_all_written(scratch: &Scratch) {
    for name in ["app.cpuprofile", "hot.json", "trace.json"] {
        assert_has(&read_json(scratch, name).to_string(), "\"spin\"");
    }
    assert_has(&scratch.read("out.lcov"), "FNDA:1,spin");
}

#[track_caller]
fn assert_ends(ending: &str, options: &[&str], status: i32, message: &str) {
    let (scratch, error) = run_app(&format!("{SPIN}{ending}"), &[&ALL_FILES, options].concat(), status);
    assert_has(&error, message);
    assert_all_written(&scratch);
}

#[test]
fn normally() {
    assert_ends("spin(60)", &[], 0, "Wrote out.lcov");
}

#[test]
fn with_an_exception() {
    assert_ends("spin(60); throw new RangeError('oh')", &[], 1, "RangeError: oh");
}

#[test]
fn at_the_timeout() {
    assert_ends("try { spin(1e9) } finally { for (;;); }", &["--timeout", "300ms"], 3, "ran out of time");
}

#[test]
fn at_the_heap_limit() {
    assert_ends("spin(60); for (const all = []; ; ) all.push({});", &["--max-heap", "8M"], 4, "heap limit");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_costs_only_its_own_file() {
    let options = ["--profile", "--coverage", "/dev/full", "--hotness", "hot.json"];
    let (scratch, error) = run_app(&format!("{SPIN}spin(60)"), &options, 2);
    assert_has(&error, "could not write /dev/full");
    ["app.cpuprofile", "hot.json"].into_iter().for_each(|name| assert_has(&scratch.read(name), "spin"));
}

#[cfg(unix)]
mod signals {
    use super::*;
    use crate::common::vm;
    use crate::process::send;
    use libc::{SIGINT, SIGTERM};
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Child, Command, Stdio};
    use std::time::{Duration, Instant};

    /// Starts a script that never ends, and waits until its trace shows it at work.
    fn start_spinning(options: &[&str]) -> (Scratch, Child) {
        let scratch = Scratch::new();
        scratch.write("app.js", &format!("{SPIN}spin(1e9)"));
        let mut command = vm(&[&["run", "--timeout", "60s"], &ALL_FILES[..], options, &["app.js"]].concat());
        let child = command.current_dir(scratch.path("")).stderr(Stdio::null()).spawn().unwrap();
        let started = Instant::now();
        while !std::fs::read_to_string(scratch.path("trace.json")).is_ok_and(|trace| trace.contains("\"spin\"")) {
            assert!(started.elapsed() < Duration::from_secs(60), "the trace is not streamed");
            std::thread::sleep(Duration::from_millis(10));
        }
        (scratch, child)
    }

    #[test]
    fn interrupt_and_terminate_write_the_files() {
        for signal in [SIGINT, SIGTERM] {
            let (scratch, mut child) = start_spinning(&[]);
            send(signal, &child);
            assert_eq!(child.wait().unwrap().signal(), Some(signal));
            assert_all_written(&scratch);
        }
    }

    #[test]
    fn a_second_interrupt_does_not_wait_for_the_files() {
        // Nobody reads this pipe, so writing each of the 100 files waits for the whole grace period.
        let pipes = Scratch::new();
        let stuck = pipes.path("stuck.folded");
        assert!(Command::new("mkfifo").arg(&stuck).status().unwrap().success());
        let (scratch, mut child) = start_spinning(&["--profile-out", &stuck].repeat(100));
        send(SIGTERM, &child);
        std::thread::sleep(Duration::from_millis(300));
        send(SIGTERM, &child);
        assert_eq!(child.wait().unwrap().signal(), Some(SIGTERM));
        assert!(!std::fs::exists(scratch.path("out.lcov")).unwrap());
    }

    #[test]
    fn the_trace_survives_a_kill() {
        let (scratch, mut child) = start_spinning(&[]);
        child.kill().unwrap();
        child.wait().unwrap();
        assert_has(&read_json(&scratch, "trace.json").to_string(), "\"spin\"");
    }
}
