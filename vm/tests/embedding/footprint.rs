//! A dropped VM leaves no memory and no thread behind.

use crate::isolated::{process_status, run_isolated};
use pellucid::{TraceOptions, Vm};
use std::time::{Duration, Instant};

/// Runs a script in a new VM, and returns a handle that outlives the VM.
fn use_a_vm(index: usize) -> pellucid::Value {
    let mut vm = Vm::new();
    if index.is_multiple_of(100) {
        vm.set_timeout(Some(Duration::from_secs(100)));
        vm.start_profile().unwrap();
        #[cfg(feature = "inspector")]
        vm.start_inspector(pellucid::InspectorOptions::new("footprint").port(0)).unwrap();
    }
    vm.eval("({ words: 'a b'.split(/ /), later: Promise.resolve().then(() => 1) })").unwrap()
}

#[test]
fn ten_thousand_vms_leave_no_memory_and_no_thread_behind() {
    run_isolated("footprint::ten_thousand_vms_leave_no_memory_and_no_thread_behind", &[""], |_| {
        (0..500).map(use_a_vm).for_each(drop);
        let (kibibytes, threads) = (process_status("RssAnon:"), process_status("Threads:"));
        (0..10_000).map(use_a_vm).for_each(drop);
        assert!(
            process_status("RssAnon:") < kibibytes + 1024,
            "from {kibibytes} KiB to {}",
            process_status("RssAnon:")
        );
        assert!(process_status("Threads:") <= threads + 1);
    });
}

#[test]
fn dropping_a_vm_leaves_no_thread() {
    run_isolated("footprint::dropping_a_vm_leaves_no_thread", &[""], |_| {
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
    });
}
