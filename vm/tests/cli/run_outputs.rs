//! What each of `vm run`'s instruments writes.

use crate::common::{Scratch, assert_has, assert_refused, run, vm};
use assert_cmd::Command;
use serde_json::{Value, json};

/// Defines `spin(ms)`, which stays busy for that long however fast or loaded the machine is.
pub const SPIN: &str =
    "function spin(ms) { for (const end = Date.now() + ms; Date.now() < end; ) for (let i = 0; i < 999; i++); }\n";

pub fn read_json(scratch: &Scratch, name: &str) -> Value {
    serde_json::from_str(&scratch.read(name)).unwrap()
}

/// Runs `source` as `app.js` in a new folder, and returns the folder and standard error.
#[track_caller]
pub fn run_app(source: &str, options: &[&str], status: i32) -> (Scratch, String) {
    let scratch = Scratch::new();
    scratch.write("app.js", source);
    let mut command = vm(&[&["run"], options, &["app.js"]].concat());
    command.current_dir(scratch.path(""));
    let ended = Command::from_std(command).assert().code(status);
    (scratch, String::from_utf8(ended.get_output().stderr.clone()).unwrap())
}

fn folded(source: &str, options: &[&str]) -> String {
    run_app(&format!("{SPIN}{source}"), &[&["--profile-out", "out.folded"], options].concat(), 0).0.read("out.folded")
}

fn trace(source: &str, options: &[&str]) -> Vec<Value> {
    let (scratch, _) = run_app(&format!("{SPIN}{source}"), &[&["--trace", "out.json"], options].concat(), 0);
    serde_json::from_str(&scratch.read("out.json")).unwrap()
}

fn named<'e>(events: &'e [Value], name: &str) -> Vec<&'e Value> {
    events.iter().filter(|event| event["name"] == name).collect()
}

#[test]
fn the_report_names_the_hot_spot_and_the_file() {
    let (scratch, report) = run_app(&format!("{SPIN}spin(100); spin(100);"), &["--profile"], 0);
    let hottest = report.lines().skip_while(|line| !line.ends_with("where")).nth(1).unwrap();
    assert!(hottest.split_whitespace().collect::<Vec<_>>().ends_with(&["2", "spin", "app.js:1"]), "{report}");
    assert_has(&report, "app.js:1  function spin(ms)");
    assert!(report.lines().last().unwrap().starts_with("Wrote app.cpuprofile; "));
    assert_eq!(crate::common::json(&["report", &scratch.path("app.cpuprofile")])["functions"][0]["name"], "spin");
}

#[test]
fn piped_input_is_profiled_as_stdin() {
    let (scratch, mut command) = (Scratch::new(), vm(&["run", "--profile"]));
    command.current_dir(scratch.path(""));
    Command::from_std(command).write_stdin(format!("{SPIN}spin(50); console.log(7)")).assert().success().stdout("7\n");
    assert_has(&scratch.read("stdin.cpuprofile"), "spin");
}

#[test]
fn one_run_writes_every_format() {
    let options = ["a.cpuprofile", "a.folded", "a.svg", "a.html", "a.pb.gz"].map(|name| ["--profile-out", name]);
    let (scratch, _) = run_app(&format!("{SPIN}spin(80)"), options.as_flattened(), 0);
    ["a.cpuprofile", "a.folded", "a.svg"].into_iter().for_each(|name| assert_has(&scratch.read(name), "spin"));
    assert_has(&scratch.read("a.html"), "function spin(ms)");
    assert!(std::fs::read(scratch.path("a.pb.gz")).unwrap().starts_with(&[0x1f, 0x8b]));
}

#[test]
fn built_ins_patterns_and_the_compiler_have_frames() {
    let repeat = "function repeat(work) { for (const end = Date.now() + 100; Date.now() < end; ) work(); }
        const text = JSON.stringify(Array(5000).fill({ a: 1 }));
        repeat(() => JSON.parse(text)); repeat(() => /(a|b)*c/.test('ab'.repeat(60))); repeat(() => Function(text));
        const kept = Array.from({ length: 200000 }, () => ({})); for (let i = 0; i < 20; i++) gc();";
    let stacks = folded(repeat, &["--expose-gc"]);
    [";JSON.parse ", ";RegExp.test;(regexp /(a|b)*c/) ", ";Function;(compile) ", "(garbage collector) "]
        .into_iter()
        .for_each(|frames| assert_has(&stacks, frames));
}

#[test]
fn async_callers_stay_on_the_stack() {
    let source = "async function leaf() { await null; spin(60); }
        async function all() { await Promise.all([leaf().then(x => x)]); }
        async function* items() { yield await all(); }
        async function main() { for await (const item of items()); }
        main();";
    assert_has(&folded(source, &[]), "main (app.js:5);items (app.js:4);all (app.js:3);leaf (app.js:2);spin (app.js:1)");
}

#[test]
fn a_deep_stack_keeps_both_ends() {
    let stacks = folded("function down(n) { n ? down(n - 1) : spin(60); } down(2000);", &[]);
    let deep = stacks.lines().find(|line| line.contains("spin")).unwrap();
    assert!(deep.starts_with("(top level)") && deep.contains(";(truncated);"), "{deep}");
}

#[test]
fn counters_are_exact_and_outlive_their_code() {
    let source = "class Shape { area() { for (let i = 0; i < 5; i++) if (i == 3) break; } }
        function area() { do { return; } while (true); }
        new Shape().area(); area(); area();
        for (let i = 0; i < 50; i++) { eval('(function gone() {})``'); gc(); }";
    let counters = read_json(&run_app(source, &["--expose-gc", "--hotness", "hot.json"], 0).0, "hot.json");
    assert_eq!((&counters["format"], &counters["app"]), (&json!("hotness_counters.v1"), &json!("app.js")));
    let rows = counters["functions"].as_array().unwrap();
    let counts = |name| -> Vec<Value> {
        named(rows, name).iter().map(|row| json!([row["class"], row["line"], row["calls"], row["loops"]])).collect()
    };
    assert_eq!(counts("area"), [json!(["Shape", 1, 1, 4]), json!([null, 2, 2, 2])]);
    assert_eq!(counts("gone"), [json!([null, 1, 50, 0])]);
}

#[test]
fn each_run_gets_its_own_file_in_a_folder() {
    let scratch = Scratch::new();
    let (script, folder) = (scratch.write("app.js", "1"), scratch.path("runs/"));
    (0..2).for_each(|_| drop(run(&["run", "--hotness", &folder, &script], 0)));
    assert_eq!(std::fs::read_dir(folder).unwrap().count(), 2);
}

#[test]
fn one_page_has_the_time_and_the_allocations() {
    let source = &format!("{SPIN}spin(30); for (let i = 0; i < 999; i++) new Array(999).fill(0);");
    let (scratch, _) = run_app(source, &["--profile-out", "time.html", "--heap-profile", "memory.html"], 0);
    assert_eq!(scratch.read("time.html"), scratch.read("memory.html"));
    assert!(["\"Time\"", "\"Allocated\""].iter().all(|graph| scratch.read("time.html").contains(graph)));
}

#[test]
fn a_trace_has_all_but_calls_by_default() {
    let events = trace("spin(30); gc();", &["--expose-gc"]);
    for name in ["ProfileChunk", "MajorGC", "v8.compile", "heap"] {
        assert!(!named(&events, name).is_empty(), "no {name}");
    }
    assert!(named(&events, "spin").is_empty());
}

#[test]
fn traced_calls_nest_through_exceptions_and_generators() {
    let source = "function thrower() { throw 1; } function* two() { yield; }
        function outer() { try { thrower(); } catch {} [...two()]; } outer(); outer(); function last() {} last();";
    let events = trace(source, &["--trace-include", "calls"]);
    let spans = |name| -> Vec<(f64, f64)> {
        let span = |event: &Value| (event["ts"].as_f64().unwrap(), event["dur"].as_f64().unwrap());
        named(&events, name).into_iter().map(span).map(|(start, length)| (start, start + length)).collect()
    };
    let (outer, inner) = (spans("outer"), [spans("thrower"), spans("two")].concat());
    assert_eq!((outer.len(), spans("thrower").len()), (2, 2));
    assert!(inner.iter().all(|inner| outer.iter().any(|outer| outer.0 < inner.0 && inner.1 < outer.1)));
    assert!(outer[0].1 < outer[1].0 && outer[1].1 < spans("last")[0].0);
    assert!(named(&events, "ProfileChunk").is_empty() && named(&events, "heap").is_empty());
}

#[test]
fn source_maps_reach_profiles_counters_coverage_and_errors() {
    // This maps `a` at line 1, column 10 to `original` at line 3, and all of line 2 to line 6.
    let map = json!({"version": 3, "sources": ["app.ts"], "names": ["original"], "mappings": "AAEA,SAASA;AAGT",
        "sourcesContent": ["\n\nfunction original(): void {\n\n\n  throw typed;\n}"]});
    let scratch = Scratch::new();
    scratch.write("app.js.map", &map.to_string());
    let script = scratch.write(
        "app.js",
        "function a() {\nfor (const end = Date.now() + 60; Date.now() < end; ); throw Error('x'); } a();\n\
        //# sourceMappingURL=app.js.map",
    );
    let [stacks, counters, lcov] = ["a.folded", "a.json", "a.lcov"].map(|name| scratch.path(name));
    let (_, error) = run(&["run", "--profile-out", &stacks, "--hotness", &counters, "--coverage", &lcov, &script], 1);
    assert_has(&error, &format!("at original ({}:6:1)", scratch.path("app.ts")));
    assert_has(&error, "app.ts:6:1\n  throw typed;");
    assert_has(&scratch.read("a.folded"), "app.ts:3)");
    assert_eq!(named(read_json(&scratch, "a.json")["functions"].as_array().unwrap(), "original")[0]["line"], 3);
    assert_has(&scratch.read("a.lcov"), "app.ts\nFN:3,original\n");
}

#[test]
fn bad_options_are_refused_before_the_script_runs() {
    let scratch = Scratch::new();
    let (script, missing) = (scratch.write("app.js", "console.log('ran')"), scratch.path("no/such.cpuprofile"));
    for option in ["--profile-out", "--hotness", "--coverage", "--trace"] {
        assert_refused(&["run", option, &missing, &script], "such.cpuprofile");
        assert_refused(&["run", option, &script], "cannot be a script");
    }
    let unusual = scratch.write("tool", "console.log('ran')");
    assert_refused(&["run", "--trace", &unusual, &unusual], "would overwrite");
    assert_refused(&["run", "--profile-out", &scratch.path("a.txt"), &script], "must end in");
    assert_refused(&["run", "--timeout", "5", &script], "with its unit");
    assert_refused(&["run", "--max-heap", "64", &script], "write 64M");
    assert_refused(&["run", "--max-heap", "lots", &script], "expected a size");
    assert_refused(&["run", "--profile", "--sample-interval", "1us", &script], "between 10us and 1s");
}
