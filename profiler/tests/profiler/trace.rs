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
