//! Each example script, with each instrument off and on.

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use pellucid_benches::{INSTRUMENTS, OFF, SCRIPTS};
use std::time::Duration;

fn instruments(criterion: &mut Criterion) {
    for (script, source) in SCRIPTS {
        let mut group = criterion.benchmark_group(script);
        group.sampling_mode(SamplingMode::Flat).sample_size(10).warm_up_time(Duration::from_millis(500));
        for instrument in [&OFF].into_iter().chain(INSTRUMENTS) {
            group.bench_function(instrument.name, |bencher| {
                bencher.iter_custom(|runs| (0..runs).map(|_| instrument.time(source)).sum());
            });
        }
        group.finish();
    }
}

criterion_group!(benches, instruments);
criterion_main!(benches);
