//! Reads any bytes as a profile, a trace or counters, and reports on what is accepted.
#![no_main]
use pellucid_profiler::recording::Recording;
use pellucid_profiler::{Format, Sources};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(recording) = Recording::parse(bytes) {
        recording.overview(20, &mut Sources::default()).to_string();
        let _ = recording.compare(&recording, 20);
        for format in [Format::Folded, Format::Pprof, Format::FlameGraph] {
            let _ = recording.profile.as_ref().map(|profile| profile.write(format, &mut std::io::sink()));
        }
    }
});
