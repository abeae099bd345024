//! The functions, profiles and checks that the tests share.

use pellucid_profiler::*;
use std::time::{Duration, Instant};

pub const MILLISECOND: Duration = Duration::from_millis(1);
pub const HOSTILE: &str = "a\"b\\<script>&;,\n\r\u{1b}[2J\u{9b}\u{202e}\u{0}z";

pub const MAIN: u32 = 1;
pub const WORK: u32 = 2;
pub const PARSE: u32 = 3;
pub const EVIL: u32 = 4;
pub const METHOD: u32 = 5;

pub fn describe(id: FunctionId) -> Function {
    match id.0 {
        MAIN => Function::new("main", "app.js", 1, 1),
        WORK => Function::new("work", "app.js", 5, 1),
        PARSE => Function { class: Some("JSON".into()), ..Function::builtin("parse") },
        EVIL => Function::new(HOSTILE, HOSTILE, 1, 1),
        METHOD => Function { class: Some("Cart".into()), ..Function::new("add", "app.js", 9, 3) },
        other => Function::new(&format!("f{other}"), "app.js", other, 1),
    }
}

/// A walk from functions and lines that are given root first, as people read them.
pub fn walk(frames: &[(u32, u32)]) -> Vec<VmFrame> {
    frames.iter().rev().map(|&(id, line)| VmFrame { function: FunctionId(id), line, column: line.min(1) }).collect()
}

/// A profile of stacks and their ticks, taken a millisecond apart.
pub fn profile(samples: &[(&[(u32, u32)], u32)]) -> Profile {
    let mut now = Instant::now();
    let mut recorder = CpuRecorder::new(now, MILLISECOND);
    for &(frames, ticks) in samples {
        now += MILLISECOND * ticks;
        recorder.sample(now, ticks, &walk(frames), describe);
    }
    recorder.finish(now)
}

pub fn written(profile: &Profile, format: Format) -> String {
    let mut bytes = Vec::new();
    format.write(profile, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// A function's own and total value.
pub fn totals(profile: &Profile, metric: Metric, label: &str) -> (u64, u64) {
    let rows = profile.by_function(metric);
    let found = rows.iter().find(|(index, _)| profile.stacks.function(*index).label() == label);
    found.map_or((0, 0), |(_, totals)| (totals.own, totals.total))
}

#[track_caller]
pub fn assert_printable(text: &str) {
    assert!(!text.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}'), "{text:?}");
}

/// The data that a page gives its scripts.
#[cfg(feature = "analysis")]
pub fn page_data(page: Page, sources: &mut Sources) -> serde_json::Value {
    let mut html = Vec::new();
    page.write(sources, &mut html).unwrap();
    let html = String::from_utf8(html).unwrap();
    let (_, rest) = html.split_once("id=\"data\">").unwrap();
    // The first `<` must be the closing tag's, or the JSON is cut short and does not parse.
    serde_json::from_str(rest.split_once('<').unwrap().0).unwrap()
}
