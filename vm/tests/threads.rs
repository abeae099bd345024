//! This test counts the threads of its process, so it has one to itself.
#![cfg(target_os = "linux")]

use pellucid::{TraceOptions, Vm};
use std::time::{Duration, Instant};

#[test]
fn dropping_a_vm_leaves_no_thread() {
    let threads = || std::fs::read_dir("/proc/self/task").unwrap().count();
    let before = threads();
    let mut vm = Vm::builder().timeout(Duration::from_secs(600)).build();
    vm.set_sample_interval(Duration::from_secs(1)).unwrap();
    vm.start_profile().unwrap();
    vm.start_trace_to(std::io::sink(), TraceOptions::new("app")).unwrap();
    vm.eval("1").unwrap();
    assert!(threads() > before);
    drop(vm);
    // The kernel lists a thread for a moment after it has been joined.
    let dropped = Instant::now();
    while threads() > before {
        assert!(dropped.elapsed() < Duration::from_secs(5));
        std::thread::yield_now();
    }
}
