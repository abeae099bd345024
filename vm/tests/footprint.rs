//! Alone in its process, so that no other test moves the figures.
#![cfg(target_os = "linux")]
use pellucid::Vm;
use std::time::Duration;

fn status(field: &str) -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next()?.parse().ok()).unwrap()
}

/// Gives a handle that outlives its VM.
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
    (0..500).map(use_a_vm).for_each(drop);
    let (kibibytes, threads) = (status("RssAnon:"), status("Threads:"));
    (0..10_000).map(use_a_vm).for_each(drop);
    assert!(status("RssAnon:") < kibibytes + 1024, "from {kibibytes} KiB to {}", status("RssAnon:"));
    assert!(status("Threads:") <= threads + 1);
}
