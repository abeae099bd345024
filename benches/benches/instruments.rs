//! Times each example script with each instrument and the compiler off and on: `cargo bench --bench instruments`.

use criterion::{BatchSize, Criterion, SamplingMode, criterion_group, criterion_main};
use pellucid_benches::{INSTRUMENTS, OFF, SCRIPTS, TIERS};
use std::io::sink;
use std::time::Duration;

fn instruments(criterion: &mut Criterion) {
    for ((script, source), (tier, has_compiler)) in SCRIPTS.into_iter().flat_map(|it| TIERS.map(|tier| (it, tier))) {
        let mut group = criterion.benchmark_group(format!("{script}/{tier}"));
        group.sampling_mode(SamplingMode::Flat).sample_size(10).warm_up_time(Duration::from_millis(500));
        for instrument in [&OFF].into_iter().chain(INSTRUMENTS) {
            group.bench_function(instrument.name, |bencher| {
                bencher.iter_custom(|runs| (0..runs).map(|_| instrument.time(source, has_compiler)).sum());
            });
        }
        group.finish();
    }
}

/// Times a heap's first snapshot, which also has to assign an id to every object.
fn snapshot(criterion: &mut Criterion) {
    let filled = || {
        let mut vm = pellucid::Vm::new();
        vm.eval("const kept = Array.from({ length: 1e6 }, (_, id) => ({ id, next: null }));").unwrap();
        vm
    };
    let mut group = criterion.benchmark_group("snapshot");
    group.sampling_mode(SamplingMode::Flat).sample_size(10).bench_function("million-objects", |bencher| {
        bencher.iter_batched_ref(filled, |vm| vm.live_heap().write_snapshot(sink()).unwrap(), BatchSize::PerIteration);
    });
    group.finish();
}

criterion_group!(benches, instruments, snapshot);
criterion_main!(benches);
