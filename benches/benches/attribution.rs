//! Checks that the sampler has no safepoint bias: `cargo bench --bench attribution`.
//!
//! Two pieces of straight-line code do work in the ratio 1:3, so the first must get a quarter of their samples. Each
//! iteration needs the result of the one before, or the processor would run the first piece in the second one's shadow.

use pellucid::{ProfileFormat, Vm};
use pellucid_benches::{TIERS, is_selected};
use std::ops::Range;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const TOLERANCE: f64 = 3.0;

/// Returns `count` equal lines of code. Each needs the result of the one before, so the processor cannot overlap them.
fn work(count: usize) -> String {
    "x = (x * 3 + 1) & 1023;\n".repeat(count)
}

/// Samples `body` for ten seconds, and returns each line number of `functions` with its ticks.
fn ticks_by_line(functions: &str, body: &str, has_compiler: bool) -> Vec<(usize, f64)> {
    let driver =
        format!("for (const end = Date.now() + 10000; Date.now() < end; ) for (let i = 0; i < 999; i++) {body}");
    let (mut vm, mut file) = (Vm::builder().jit(has_compiler).build(), Vec::new());
    vm.start_profile().unwrap();
    vm.eval_script("attribution.js", &format!("{functions}\nvar result = 1; {driver}")).unwrap();
    vm.stop_profile().unwrap().write(ProfileFormat::CpuProfile, &mut file).unwrap();
    let profile: serde_json::Value = serde_json::from_slice(&file).unwrap();
    let positions = profile["nodes"].as_array().unwrap().iter().filter_map(|node| node["positionTicks"].as_array());
    positions.flatten().map(|at| (at["line"].as_u64().unwrap() as usize, at["ticks"].as_f64().unwrap())).collect()
}

fn check(name: &str, ticks: &[(usize, f64)], parts: [Range<usize>; 2]) -> bool {
    let [first, second]: [f64; 2] =
        parts.map(|lines| ticks.iter().filter(|(line, _)| lines.contains(line)).map(|(_, ticks)| ticks).sum());
    let share = 100.0 * first / (first + second);
    println!("{name}: {share:.1}% of {} samples, where 25% is true", first + second);
    (share - 25.0).abs() <= TOLERANCE
}

fn check_all() -> bool {
    let mut is_accurate = true;
    for ((tier, has_compiler), short) in TIERS.into_iter().flat_map(|tier| [(tier, 10), (tier, 100)]) {
        let (light, heavy) = (work(short), work(3 * short));
        let source = format!("function light(x) {{\n{light}return x; }}\nfunction heavy(x) {{\n{heavy}return x; }}");
        let (ticks, parts) = (
            ticks_by_line(&source, "result = heavy(light(result));", has_compiler),
            [1..short + 3, short + 3..4 * short + 5],
        );
        is_accurate &= check(&format!("Functions of {short} and {} lines, {tier}", 3 * short), &ticks, parts);

        let ticks = ticks_by_line(
            &format!("function both(x) {{\n{light}{heavy}return x; }}"),
            "result = both(result);",
            has_compiler,
        );
        let parts = [2..short + 2, short + 2..4 * short + 2];
        is_accurate &= check(&format!("Stretches of {short} and {} lines, {tier}", 3 * short), &ticks, parts);
    }
    is_accurate
}

fn main() -> ExitCode {
    if !is_selected("attribution") {
        return ExitCode::SUCCESS;
    }
    let (when_quiet, is_done) = (check_all(), AtomicBool::new(false));
    println!("With every core kept busy:");
    let when_loaded = std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(2, usize::from) {
            scope.spawn(|| {
                while !is_done.load(Relaxed) {
                    std::hint::spin_loop()
                }
            });
        }
        let is_accurate = check_all();
        is_done.store(true, Relaxed);
        is_accurate
    });
    if when_quiet && when_loaded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
