//! Tests that traces are valid after each flush, and readable when cut short.

use crate::common::*;
use pellucid_profiler::*;
use serde_json::Value;
use std::time::Instant;
use tempfile::NamedTempFile;

pub fn start_trace(now: Instant) -> (TraceWriter, NamedTempFile) {
    let file = NamedTempFile::new().unwrap();
    let options = TraceOptions { url: "app.js", sample_interval: MILLISECOND, calls: true };
    (TraceWriter::new(file.reopen().unwrap(), now, options).unwrap(), file)
}

fn events(file: &NamedTempFile, key: &str, value: &str) -> Vec<Value> {
    let all: Vec<Value> = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    all.into_iter().filter(|event| event[key] == value).collect()
}

#[test]
fn the_file_is_whole_after_every_flush_and_shows_running_calls() {
    let mut now = Instant::now();
    let (mut trace, file) = start_trace(now);
    let mut random = fastrand::Rng::with_seed(3);
    let mut calls = 0;
    assert_eq!(events(&file, "name", "EvaluateScript").len(), 1);
    for _ in 0..300 {
        now += MILLISECOND * random.u32(0..2);
        match random.u8(0..8) {
            0..3 => {
                trace.enter(now, FunctionId(random.u32(1..6)), describe);
                calls += 1;
            }
            3 => trace.exit(now),
            4 => trace.unwind_to(now, trace.depth() / 2),
            5 => trace.sample(now, 1, &walk(&[(MAIN, 2), (EVIL, 1)]), describe),
            6 => trace.user_span(HOSTILE, now, now),
            _ => {
                trace.flush(now);
                assert_eq!(events(&file, "cat", "call").len(), calls);
            }
        }
    }
    trace.finish(now).unwrap();
    assert_eq!(events(&file, "name", "FunctionLocation").len(), 5);

    let span =
        |event: &Value| (event["ts"].as_f64().unwrap(), event["ts"].as_f64().unwrap() + event["dur"].as_f64().unwrap());
    let spans: Vec<_> = events(&file, "ph", "X").iter().map(span).collect();
    assert_eq!(spans.len(), calls + 1);
    for (a, b) in spans.iter().flat_map(|a| spans.iter().map(move |b| (a, b))) {
        assert!(!(a.0 < b.0 && b.0 < a.1 && a.1 < b.1), "{a:?} overlaps {b:?}");
    }
}

fn make_calls(trace: &mut TraceWriter, now: Instant, count: u32) {
    for call in 0..count {
        trace.enter(now, FunctionId(1 + call * 5 / count), describe);
        trace.exit(now);
    }
}

#[test]
fn calls_written_in_the_background_arrive_once_and_in_order() {
    let now = Instant::now();
    let (mut trace, file) = start_trace(now);
    trace.enter(now, FunctionId(MAIN), describe);
    make_calls(&mut trace, now, 70_000);
    trace.flush(now);
    let starts: Vec<f64> = events(&file, "cat", "call").iter().map(|event| event["ts"].as_f64().unwrap()).collect();
    assert_eq!(starts.len(), 70_001);
    assert!(starts[..70_000].is_sorted_by(|a, b| a < b));
    trace.finish(now).unwrap();
    assert_eq!(events(&file, "cat", "call").len(), 70_001);
}

#[test]
#[cfg(feature = "analysis")]
fn a_trace_cut_at_any_byte_keeps_its_whole_events() {
    let now = Instant::now();
    let (mut trace, file) = start_trace(now);
    make_calls(&mut trace, now, 1);
    trace.flush(now);
    let first_write = std::fs::read(&file).unwrap().len() - 1;
    trace.enter(now, FunctionId(MAIN), describe);
    make_calls(&mut trace, now, 6);
    trace.sample(now, 1, &walk(&[(MAIN, 2), (EVIL, 1)]), describe);
    trace.flush(now);
    let text = std::fs::read(&file).unwrap();
    for cut in first_write..text.len() {
        let recording = read::Recording::parse(&text[..cut]).unwrap();
        let lines = text[..cut].split(|&byte| byte == b'\n');
        let whole = lines.filter_map(|line| serde_json::from_slice::<Value>(line.get(1..)?).ok());
        assert_eq!(recording.counters.unwrap().total(), whole.filter(|event| event["cat"] == "call").count() as u64);
        assert!(recording.notes[0].contains("cut short"));
    }
}
