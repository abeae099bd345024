//! `vm leaks`, on programs that leak and on programs that only look as if they might.

use crate::common::{Scratch, assert_has, assert_refused, run, vm};
use serde_json::Value;

/// Line 1 of each program. `drive` calls `step` 400 times, and the run allocates about 50 MB in all.
const DRIVER: &str = "const load = () => new Array(2000).fill(0); \
    const drive = (step) => { for (let i = 0; i < 400; i++) { new ArrayBuffer(1e5); step(i); } };\n";

/// Programs that leak, each with a part of the retaining path that the report must show.
const LEAKS: [(&str, &str); 13] = [
    ("const cache = new Map();\ndrive((i) => cache.set(i, load()));", "cache (app.js:2) -> Map value"),
    ("const byName = {};\ndrive((i) => { byName['key' + i] = load(); });", "byName (app.js:2) -> key"),
    ("const listeners = [];\ndrive(() => { const view = load(); listeners.push(() => view); });", "closure -> view"),
    ("drive(() => { const state = load(); setInterval(() => state, 1e6).unref(); });", "(Timers)"),
    ("const never = new Promise(() => {});\ndrive(async () => { const body = load(); await never; body; });", "body"),
    ("const ids = [];\ndrive((i) => ids.push(String(i).repeat(9999).slice(1, 9900)));", "the string it was cut from"),
    ("let last;\ndrive(() => { last = { previous: last, data: load() }; });", "last (app.js:2) -> previous"),
    ("const seen = new Set();\ndrive(() => seen.add(new Uint8Array(9999)));", "seen (app.js:2) -> Set value"),
    ("const keys = [], notes = new WeakMap();\ndrive((i) => notes.set(keys[i] = {}, load()));", "WeakMap value"),
    ("const a = 1, times = [];\ndrive(() => { for (let n = 0; n < 300; n++) times.push(n); });", "times (app.js:2)"),
    (
        "const seen = new Set();\ndrive((i) => { for (let n = 0; n < 99; n++) seen.add(i * 99 + n); });",
        "seen (app.js:2)",
    ),
    (
        "const log = [];\ndrive((i) => { for (let n = 0; n < 300; n++) if (i % 3) log.push(n);\nelse log.push(i); });",
        "log",
    ),
    ("(function () { const local = []; drive(() => local.push(load())); })();", "local"),
];

const HEALTHY: [&str; 11] = [
    "drive(load);",
    "const ids = new Set(); drive((i) => { for (let n = i * 375; n < i * 375 + 375; n++) ids.add(n).delete(n - 9e4); });",
    "const rows = Array.from({ length: 400 }, load);\ndrive((i) => { rows[i] = new Array(2000).fill(1); });",
    "const slots = new Array(40000); drive((i) => slots.fill(1, i * 100, i * 100 + 100));",
    "const cache = new Map(); drive((i) => { cache.set(i, load()); cache.delete(i - 50); });",
    "const table = []; drive((i) => { if (i < 80) table.push(load()); });",
    "const queue = []; drive(() => { if (queue.push(load()) > 30) queue.shift(); });",
    "let batch = []; drive(() => { if (batch.push(load()) === 37) batch = []; });",
    "const notes = new WeakMap(); drive(() => notes.set({}, load()));",
    "const listeners = new Set(); drive(() => { const view = load(), on = () => view; listeners.add(on).delete(on); });",
    "drive(() => { const state = load(); clearTimeout(setTimeout(() => state, 1e6)); });",
];

#[track_caller]
fn judge(program: &str, options: &[&str], status: i32) -> Value {
    let scratch = Scratch::new();
    scratch.write("app.js", &format!("{DRIVER}{program}"));
    let ended =
        vm(&[&["leaks", "--json"], options, &["app.js"]].concat()).current_dir(scratch.path("")).output().unwrap();
    let report = String::from_utf8(ended.stdout).unwrap();
    assert_eq!(ended.status.code(), Some(status), "{program}\n{report}");
    serde_json::from_str(&report).unwrap()
}

#[test]
fn each_kind_of_leak_is_found_with_its_holder() {
    for (program, holder) in LEAKS {
        let report = judge(program, &[], 5);
        assert_eq!(report["verdict"], "leak");
        assert_has(report["leaks"][0]["heldBy"].as_str().unwrap(), holder);
    }
}

#[test]
fn healthy_programs_are_clean() {
    for program in HEALTHY {
        assert_eq!(judge(program, &[], 0)["verdict"], "clean", "{program}");
    }
}

#[test]
fn a_short_run_is_inconclusive_and_its_output_stays_apart() {
    assert_eq!(judge("console.log('hello');", &[], 0)["verdict"], "inconclusive");
}

#[test]
fn growth_that_other_memory_outweighs_is_inconclusive() {
    let program =
        "const todo = Array.from({ length: 400 }, load), done = [];\ndrive(() => done.push(todo.pop().slice(1900)));";
    assert_eq!(judge(program, &[], 0)["verdict"], "inconclusive");
}

#[test]
fn a_run_that_is_stopped_still_gets_its_verdict() {
    let report = judge("(function () { const kept = []; for (;;) kept.push(load()); })();", &["--max-heap=8M"], 5);
    assert_has(report["leaks"][0]["heldBy"].as_str().unwrap(), "(Stack) -> kept (app.js:2)");
    assert_eq!(judge("drive(load); throw 1;", &[], 1)["verdict"], "clean");
}

#[test]
fn the_example_leaks() {
    let (report, script_output) = run(&["leaks", "../../../../scripts/leak.js"], 5);
    assert_has(&report, "session.history.push({ page, at: id * 20 + page });");
    assert_has(&report, "leak.js:12) -> Map value -> history");
    assert_has(&script_output, "1000 sessions are still open");
}

#[test]
fn writes_its_report_as_a_page() {
    let scratch = Scratch::new();
    let script = scratch.write("app.js", &format!("{DRIVER}{}", LEAKS[0].0));
    assert_refused(&["leaks", "--out", &scratch.path("leaks.svg"), &script], ".html");
    run(&["leaks", "--out", &scratch.path("leaks.html"), &script], 5);
    assert_has(&scratch.read("leaks.html"), "Map value");
}

#[test]
fn many_waiters_of_one_promise_are_traced_to_it() {
    let program =
        "const gate = new Promise(() => {});\ndrive(() => { for (let n = 0; n < 300; n++) gate.then(load); });";
    assert_has(judge(program, &[], 5)["leaks"][0]["heldBy"].as_str().unwrap(), "gate (app.js:2)");
}

#[test]
fn a_deadline_ends_the_search_for_holders() {
    let mut vm = pellucid::Vm::new();
    vm.start_leak_watch().unwrap();
    // The allocation that makes the watch measure the heap also interrupts the VM, so every search for holders
    // starts with an interrupt pending.
    let control = vm.control();
    vm.on_allocation(move |allocation| {
        if allocation.size >= 100_000 {
            control.interrupt();
        }
    });
    vm.eval("const kept = []").unwrap();
    let grow = vm.eval("() => { kept.push(new ArrayBuffer(500)); new ArrayBuffer(1e5); for (;;); }").unwrap();
    (0..400).for_each(|_| drop(vm.call(&grow, &pellucid::Value::undefined(), &[]).unwrap_err()));
    vm.set_deadline(Some(std::time::Instant::now()));
    let report = vm.stop_leak_watch().unwrap().to_string();
    assert_has(&report, "The search for what holds it was stopped");
    assert!(!report.contains("Held by"), "{report}");
}
