//! The exact cost: it sees every kind of work, and nothing but the program decides it.

use crate::common::{Scratch, run};

const REGRESSIONS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../benches/regressions.js");

/// The name and the cost of each function.
fn costs(arguments: &[&str]) -> Vec<(String, u64)> {
    let scratch = Scratch::new();
    run(&[&["run", "--hotness", &scratch.path("counters.json")], arguments].concat(), 0);
    let counters: serde_json::Value = serde_json::from_str(&scratch.read("counters.json")).unwrap();
    let row = |row: &serde_json::Value| (row["name"].as_str().unwrap().into(), row["cost"].as_u64().unwrap_or(0));
    counters["functions"].as_array().unwrap().iter().map(row).collect()
}

fn total(arguments: &[&str]) -> u64 {
    costs(arguments).iter().map(|(_, cost)| cost).sum()
}

fn pairs() -> Vec<String> {
    let names: Vec<String> = run(&[REGRESSIONS], 0).0.lines().map(Into::into).collect();
    assert!(names.len() >= 20);
    names
}

#[test]
fn every_planted_regression_costs_more() {
    for name in pairs() {
        let [before, after] = ["before", "after"]
            .map(|version| total(&[REGRESSIONS, &name, version, "2"]) - total(&[REGRESSIONS, &name, version, "1"]));
        assert!(after > before + before / 4, "{name}: {before} and {after}");
    }
}

#[test]
fn collections_the_compiler_and_other_instruments_change_nothing() {
    let scratch = Scratch::new();
    let (profile, coverage) = (scratch.path("run.folded"), scratch.path("run.lcov"));
    let instruments = ["--profile-out", &profile, "--sample-interval", "50us", "--coverage", &coverage];
    for name in pairs() {
        let with = |options: &[&str]| costs(&[options, &[REGRESSIONS, &name, "after", "2"]].concat());
        let plain = with(&[]);
        assert_eq!(plain, with(&["--gc-stress"]), "{name}");
        assert_eq!(plain, with(&instruments), "{name}");
        assert_eq!(plain, with(&["--no-jit"]), "{name}");
        assert_eq!(plain, with(&["--jit-stress=2"]), "{name}");
    }
}

#[test]
fn built_ins_and_the_library_are_charged_to_their_caller() {
    let source = "const list = Array(1e5).fill(0), deep = JSON.parse(JSON.stringify(Array(2000).fill({ a: 1 })));
        const { isDeepStrictEqual } = require('node:util'), copy = structuredClone(deep);
        isDeepStrictEqual([{}], [{}]);
        function search() { return list.includes(1) }
        function compare() { return isDeepStrictEqual(deep, copy) }
        function neither() { return list.length }
        for (let i = 0; i < 10; i++) search(), compare(), neither();";
    let costs = costs(&["-e", source]);
    let of = |name| costs.iter().find(|row| row.0 == name).unwrap().1;
    assert!(of("search") > 100 * of("neither") && of("compare") > 100 * of("neither"), "{costs:?}");
}
