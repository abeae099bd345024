//! Prints what each instrument adds to each example script: `cargo bench --bench overhead`.
//!
//! Runs with and without an instrument take turns, so that a machine which speeds up or slows down affects both.

use pellucid_benches::{INSTRUMENTS, Instrument, OFF, SCRIPTS, TIERS, TRACED_CALLS, is_selected};

const CALLS: u32 = 500_000;

/// Times pairs of runs, with and without the instrument, and returns the median of `compare(with, without)`.
fn median(instrument: &Instrument, source: &str, has_compiler: bool, compare: fn(f64, f64) -> f64) -> f64 {
    let pairs = std::env::var("PAIRS").ok().and_then(|pairs| pairs.parse().ok()).unwrap_or(11usize).max(1);
    let seconds = |instrument: &Instrument| instrument.time(source, has_compiler).as_secs_f64();
    let pair = |turn: usize| {
        if turn.is_multiple_of(2) {
            return compare(seconds(instrument), seconds(&OFF));
        }
        let off = seconds(&OFF);
        compare(seconds(instrument), off)
    };
    let mut results: Vec<f64> = (0..pairs).map(pair).collect();
    results.sort_by(f64::total_cmp);
    results[pairs / 2]
}

fn main() {
    if !is_selected("overhead") {
        return;
    }
    for (tier, has_compiler) in TIERS {
        println!("\n| Instrument, {tier} |{}", SCRIPTS.map(|(name, _)| format!(" {name} |")).concat());
        println!("|---|{}", "---|".repeat(SCRIPTS.len()));
        // The first row compares no instrument with itself, to show the noise.
        for instrument in [&OFF].into_iter().chain(INSTRUMENTS) {
            let percents =
                SCRIPTS.map(|(_, source)| median(instrument, source, has_compiler, |on, off| 100.0 * (on / off - 1.0)));
            println!("| {} |{}", instrument.name, percents.map(|percent| format!(" {percent:+.1}% |")).concat());
        }
    }
    let calls = format!("function empty() {{}} for (let i = 0; i < {CALLS}; i++) empty();");
    println!(
        "\nA traced call adds {:.0} ns.",
        median(&TRACED_CALLS, &calls, false, |on, off| on - off) * 1e9 / f64::from(CALLS)
    );
}
