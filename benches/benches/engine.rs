//! Times the engine's parts one at a time: `cargo bench --bench engine`.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use pellucid::{Value, Vm};
use pellucid_benches::SCRIPTS;

const STEPS: u64 = 100_000;

/// Each kernel is a name, its set-up code, and the statement that it repeats.
const KERNELS: [(&str, &str, &str); 8] = [
    ("calls/function", "function add(a, b) { return a + b; }", "sum = add(sum, 1)"),
    ("calls/method", "const unit = new (class { add(a) { return a + 1; } })();", "sum = unit.add(sum)"),
    ("calls/built-in", "", "sum += Math.sign(i)"),
    ("properties/one-shape", "const point = { x: 1, y: 2 };", "point.x = point.y + i"),
    (
        "properties/four-shapes",
        "const all = [{ x: 1 }, { a: 0, x: 1 }, { b: 0, x: 1 }, { c: 0, x: 1 }];",
        "sum += all[i & 3].x",
    ),
    ("allocation/objects", "", "sum = { x: i, y: i }"),
    ("allocation/arrays", "", "sum = [i, i, i]"),
    ("allocation/closures", "", "sum = () => i"),
];

fn kernels(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("engine");
    group.throughput(Throughput::Elements(STEPS));
    for (name, setup, step) in KERNELS {
        let mut vm = Vm::new();
        let source = format!("{setup} () => {{ let sum = 0; for (let i = 0; i < {STEPS}; i++) {step}; return sum; }}");
        let kernel = vm.eval(&source).unwrap();
        group.bench_function(name, |bencher| bencher.iter(|| vm.call(&kernel, &Value::undefined(), &[]).unwrap()));
    }
    group.finish();
}

fn parsing(criterion: &mut Criterion) {
    // Nothing calls these functions, so they are parsed for errors but not compiled.
    let source = SCRIPTS.map(|(_, source)| format!("() => {{\n{source}\n}};\n")).concat().repeat(100);
    let (mut group, mut vm) = (criterion.benchmark_group("engine"), Vm::new());
    group.throughput(Throughput::Bytes(source.len() as u64));
    group.bench_function("parsing", |bencher| bencher.iter(|| vm.eval(&source).unwrap()));
    group.finish();
}

fn collection(criterion: &mut Criterion) {
    let mut vm = Vm::new();
    vm.eval("const grow = (depth) => depth && { left: grow(depth - 1), right: grow(depth - 1) }; var tree = grow(17)")
        .unwrap();
    criterion.bench_function("engine/collection", |bencher| bencher.iter(|| vm.collect_garbage().unwrap()));
}

fn start_up(criterion: &mut Criterion) {
    criterion
        .bench_function("engine/start-up", |bencher| bencher.iter(|| Vm::new().eval("1 + 1").unwrap().as_number()));
}

criterion_group!(benches, kernels, parsing, collection, start_up);
criterion_main!(benches);
