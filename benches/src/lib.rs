//! The scripts and the instruments that the benchmarks share.

use pellucid::{ProfileFormat, TraceOptions, Value, Vm};
use std::io::sink;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// Each script's name and source. They are read at run time, since a package cannot include files outside its folder.
pub static SCRIPTS: LazyLock<[(&str, &str); 3]> = LazyLock::new(|| {
    ["hot-spot", "allocation", "leak"].map(|name| {
        let path = format!("{}/../scripts/{name}.js", env!("CARGO_MANIFEST_DIR"));
        (name, &*std::fs::read_to_string(path).unwrap().leak())
    })
});

pub struct Instrument {
    pub name: &'static str,
    start: fn(&mut Vm),
    /// Stops the instrument and writes its results. This is timed too, since a user waits for it.
    finish: fn(&mut Vm),
}

pub const OFF: Instrument = Instrument { name: "off", start: |_| {}, finish: |_| {} };

pub const TRACED_CALLS: Instrument =
    Instrument { name: "trace-calls", start: |vm| start_trace(vm, true), finish: |vm| vm.stop_trace().unwrap() };

/// The instruments that the benchmarks `instruments` and `overhead` measure.
pub const INSTRUMENTS: &[Instrument] = &[
    Instrument {
        name: "profile",
        start: |vm| vm.start_profile().unwrap(),
        finish: |vm| vm.stop_profile().unwrap().write(ProfileFormat::CpuProfile, sink()).unwrap(),
    },
    Instrument {
        name: "hotness",
        start: |vm| vm.start_counters("bench"),
        finish: |vm| vm.stop_counters().unwrap().write_json(sink()).unwrap(),
    },
    Instrument {
        name: "coverage",
        start: |vm| vm.start_coverage(),
        finish: |vm| vm.stop_coverage().unwrap().write_lcov(sink()).unwrap(),
    },
    Instrument { name: "trace", start: |vm| start_trace(vm, false), finish: |vm| vm.stop_trace().unwrap() },
    Instrument {
        name: "heap-profile",
        start: |vm| vm.start_allocation_sampling(),
        finish: |vm| vm.stop_allocation_sampling().unwrap().write(ProfileFormat::HeapProfile, sink()).unwrap(),
    },
    Instrument {
        name: "track-allocations",
        start: |vm| vm.start_allocation_tracking().unwrap(),
        finish: |vm| vm.live_heap().write_snapshot(sink()).unwrap(),
    },
    TRACED_CALLS,
];

fn start_trace(vm: &mut Vm, calls: bool) {
    vm.start_trace(tempfile::tempfile().unwrap(), TraceOptions::new("bench").calls(calls)).unwrap();
}

/// The name of each way to run a script, and whether it has the compiler.
pub const TIERS: [(&str, bool); 2] = [("interpreted", false), ("compiled", true)];

/// Makes a VM whose `console.log` prints nothing.
pub fn quiet_vm(has_compiler: bool) -> Vm {
    let mut vm = Vm::builder().jit(has_compiler).build();
    let (global, console) = (vm.global(), vm.object().unwrap());
    let log = vm.function("log", |_, _| Ok(Value::undefined())).unwrap();
    vm.set(&console, "log", &log).unwrap();
    vm.set(&global, "console", &console).unwrap();
    vm
}

impl Instrument {
    /// Times a script in a new VM, from starting the instrument until its results are written.
    pub fn time(&self, source: &str, has_compiler: bool) -> Duration {
        let mut vm = quiet_vm(has_compiler);
        let started = Instant::now();
        (self.start)(&mut vm);
        vm.eval_script("bench.js", source).unwrap();
        (self.finish)(&mut vm);
        started.elapsed()
    }
}

/// Whether `cargo bench` was run with no filter, or one that matches `name`. For benchmarks without criterion.
pub fn is_selected(name: &str) -> bool {
    let (flags, filters): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word.starts_with('-'));
    flags == ["--bench"] && filters.iter().all(|filter| name.contains(filter.as_str()))
}
