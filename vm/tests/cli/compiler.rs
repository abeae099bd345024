//! The compiler tier from the command line: its flags, and that every instrument tells the same with it as without.

use crate::common::{Scratch, assert_has, assert_refused, run, vm};
use pellucid_profiler::Metric;
use pellucid_profiler::read::Recording;
use std::os::unix::process::CommandExt;

const PROGRAM: &str = "function square(n) { return n % 3 ? n * n : 0 }
class Pair { constructor(n) { this.parts = [n, square(n)] } }
function total(count) {
  let sum = 0;
  for (let i = 0; i < count; i++) for (const part of new Pair(i).parts) sum += /1\\d*7$/.test(part) ? 1 : part % 7;
  return sum;
}
function next(n) { return n + 1 }
function spell() { for (let i = 0; i < 2e4; i++) parseInt('number ' + next(i % 50 ? i * 1e4 : 0.5) + ' is next') }
console.log(total(1e5), spell());";

/// Runs `PROGRAM`, and returns the names in its perf map.
fn compiled_names(command: &mut std::process::Command) -> String {
    let child = command.args(["-e", PROGRAM]).stdout(std::process::Stdio::piped()).spawn().unwrap();
    let path = format!("/tmp/perf-{}.map", child.id());
    assert_eq!(child.wait_with_output().unwrap().stdout, run(&["run", "--no-jit", "-e", PROGRAM], 0).0.as_bytes());
    let names = std::fs::read_to_string(&path).unwrap_or_default();
    let _ = std::fs::remove_file(path);
    names
}

#[test]
fn hot_functions_and_patterns_are_named_for_perf_on_request() {
    let names = compiled_names(&mut vm(&["run", "--perf-map"]));
    assert_has(&names, " JS:total ");
    assert_has(&names, " (regexp /1\\d*7$/)");
    assert_eq!(compiled_names(&mut vm(&["run"])), "");
    assert_refused(&["run", "--no-jit", "--perf-map", "-e", "0"], "--no-jit");
}

#[test]
fn the_interpreter_runs_where_executable_memory_is_refused() {
    let statement = |code: u32, k: u32, jt: u8, jf: u8| libc::sock_filter { code: code as u16, jt, jf, k };
    let (load, jump) = (libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, libc::BPF_JMP | libc::BPF_K);
    // Refuses an `mprotect` that asks for `PROT_EXEC`, as systemd's `MemoryDenyWriteExecute` does.
    let mut filter = [
        statement(load, 0, 0, 0),
        statement(jump | libc::BPF_JEQ, libc::SYS_mprotect as u32, 0, 3),
        statement(load, 32, 0, 0),
        statement(jump | libc::BPF_JSET, libc::PROT_EXEC as u32, 0, 1),
        statement(libc::BPF_RET, libc::SECCOMP_RET_ERRNO | libc::EPERM as u32, 0, 0),
        statement(libc::BPF_RET, libc::SECCOMP_RET_ALLOW, 0, 0),
    ];
    let mut command = vm(&["run", "--perf-map"]);
    // SAFETY: `prctl` may be called between fork and exec, and the filter outlives the call.
    unsafe {
        command.pre_exec(move || {
            let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
            match libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &raw const program) {
                0 => Ok(()),
                _ => Err(std::io::Error::last_os_error()),
            }
        });
    }
    assert_eq!(compiled_names(&mut command), "");
}

#[test]
fn counts_coverage_and_the_exact_cost_are_the_interpreters() {
    let scratch = Scratch::new();
    scratch.write("app.js", PROGRAM);
    let files = |option: &str| {
        scratch.run(&["run", option, "--hotness", "counts.json", "--coverage", "app.lcov", "app.js"], 0);
        let counters: serde_json::Value = serde_json::from_str(&scratch.read("counts.json")).unwrap();
        (counters["functions"].clone(), scratch.read("app.lcov"))
    };
    let expected = files("--no-jit");
    assert_has(&expected.1, "FNDA:100000,square");
    for option in ["--expose-gc", "--jit-stress=0", "--jit-stress=2"] {
        assert_eq!(files(option), expected, "{option}");
    }
}

#[test]
fn inlined_functions_have_their_frames_in_samples_and_allocation_stacks() {
    let scratch = Scratch::new();
    let source = "function step(x) { return (x * 3 + 1) % 1021 }
        function make(x) { return { x } }
        function outer() { let kept; for (let i = 0, x = 1; i < 5e6; i++) kept = make(x = step(x)); return kept }
        outer();";
    scratch.write("app.js", source);
    let options =
        ["--profile-out", "app.cpuprofile", "--sample-interval", "100us", "--heap-profile", "app.heapprofile"];
    scratch.run(&[&["run"], &options[..], &["app.js"]].concat(), 0);
    let recording = Recording::load(&[scratch.path("app.cpuprofile"), scratch.path("app.heapprofile")]).unwrap();
    let profiles = [(recording.profile, Metric::Time, "step"), (recording.allocations, Metric::AllocatedBytes, "make")];
    for (profile, metric, leaf) in profiles {
        let profile = profile.unwrap();
        let (values, stacks) = (profile.own_values(metric), &profile.stacks);
        let names =
            |stack| stacks.frames(stack).take(2).map(|it| stacks.function(it.function).label()).collect::<Vec<_>>();
        let found: u64 = stacks.iter().filter(|&it| names(it) == [leaf, "outer"]).map(|it| values[it.index()]).sum();
        assert!(found > profile.total(metric) / 10, "{leaf} has {found}");
    }
}

#[test]
fn the_report_says_what_keeps_hot_code_slow() {
    let crowded = "const points = Array.from({ length: 9 }, (_, i) => ({ ['k' + i]: 0, x: i }));
        function sum() { let total = 0; for (let i = 0; i < 2e7; i++) { const p = points[i % 9];
          total += p.x; } return total }
        sum();";
    let large = format!(
        "function huge(x) {{ for (let i = 0; i < 2000; i++) {{ {} }} }} huge(1)",
        "x = x * 3 & 1023;".repeat(11_000)
    );
    let scratch = Scratch::new();
    for (source, remark) in
        [(crowded, "`p.x` on line 3 has seen 9 shapes, in sum"), (&large, "is not compiled: it is too large")]
    {
        scratch.write("app.js", source);
        let options = ["run", "--profile", "--profile-out", "app.cpuprofile", "--sample-interval", "100us", "app.js"];
        assert_has(&scratch.run(&options, 0).1, remark);
        assert_has(&scratch.run(&["report", "app.cpuprofile"], 0).0, remark);
    }
}

/// The sum over the folded stacks that have this frame.
fn total_under(stacks: &str, frame: &str) -> u64 {
    let rows = stacks.lines().filter_map(|line| line.rsplit_once(' '));
    rows.filter(|(stack, _)| stack.contains(frame)).map(|(_, value)| value.parse::<u64>().unwrap()).sum()
}

#[test]
fn a_built_in_that_allocates_keeps_its_frame() {
    let scratch = Scratch::new();
    let source = "var lists = []; (function grow() { for (let i = 0; i < 2e5; i++) (lists[i] = []).push(i) })()";
    scratch.run(&["run", "--heap-profile", "app.folded", "-e", source], 0);
    let stacks = scratch.read("app.folded");
    assert!(total_under(&stacks, ";Array.push") > total_under(&stacks, ";grow") / 3);
}

#[test]
fn machine_code_is_no_part_of_the_peak() {
    let scratch = Scratch::new();
    let source = "globalThis.all = Array.from({ length: 1000 }, (_, i) => new Function('x', `return x * ${i} & 255`));
        for (const work of all) for (let i = 0; i < 3000; i++) work(i);";
    scratch.write("app.js", source);
    let [without, with] = ["--no-jit", "--expose-gc"].map(|option| {
        scratch.run(&["run", option, "--heap-profile", "app.heapprofile", "app.js"], 0);
        Recording::load(&[scratch.path("app.heapprofile")]).unwrap().allocations.unwrap().peak.unwrap().bytes
    });
    assert!(with < without + without / 4, "{with} against {without}");
}

#[test]
fn a_callback_is_not_charged_for_the_built_in_that_calls_it() {
    let scratch = Scratch::new();
    let source = "const text = 'x'.repeat(1e6) + '1';
        for (let i = 0; i < 1000; i++) text.replace('1', function empty() { return '' })";
    for option in ["--no-jit", "--expose-gc"] {
        scratch.run(&["run", option, "--profile-out", "app.folded", "--sample-interval", "100us", "-e", source], 0);
        let stacks = scratch.read("app.folded");
        assert!(total_under(&stacks, ";empty") < total_under(&stacks, ";String.replace") / 20, "{stacks}");
    }
}
