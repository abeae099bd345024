//! Parses, compiles and runs any text, as a script and as a module.
#![no_main]
use std::time::Duration;

libfuzzer_sys::fuzz_target!(|source: &str| {
    let mut vm = pellucid::Vm::builder().heap_limit(16 << 20).timeout(Duration::from_millis(50)).expose_gc(true).build();
    vm.set_console(|_, _| Ok(()));
    let _ = vm.eval(source).or_else(|_| vm.eval_module("module", source)).and_then(|_| vm.run_jobs());
});
