//! Reads any bytes as a heap snapshot, and analyses what is accepted.
#![no_main]
use pellucid_profiler::heap_analysis::{Analysis, FlameTree};
use pellucid_profiler::read;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(graph) = read::read_snapshot(&mut &*bytes, bytes.len() as u64, &mut |_| {}) {
        let analysis = Analysis::new(graph, &mut |_| {});
        analysis.summary(20).to_string();
        analysis.flame_graph(FlameTree::Dominators);
        analysis.flame_graph(FlameTree::ShortestPaths);
    }
});
