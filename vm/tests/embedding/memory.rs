//! Snapshots, allocation profiles and allocation events agree with each other and with the heap.

use pellucid::{AllocationProfile, Vm};
use serde_json::Value;
use std::cell::Cell;
use std::rc::Rc;

#[test]
fn a_snapshot_adds_up_and_names_what_the_host_holds() {
    let (mut vm, mut file) = (Vm::new(), Vec::new());
    let class = vm.class::<u8>("Texture").unwrap();
    let _texture = class.wrap(&mut vm, 0, 5_000_000).unwrap();
    vm.eval("const kept = [/a+/, new Map([[1, 'one']]), () => kept];").unwrap();
    let heap = vm.live_heap();
    heap.write_snapshot(&mut file).unwrap();
    let snapshot: Value = serde_json::from_slice(&file).unwrap();
    let nodes = snapshot["nodes"].as_array().unwrap().chunks(7);
    let nodes: Vec<_> = nodes
        .map(|node| (&snapshot["strings"][node[1].as_u64().unwrap() as usize], node[3].as_u64().unwrap()))
        .collect();
    assert_eq!(nodes.iter().map(|(_, size)| size).sum::<u64>(), heap.size());
    assert!(nodes.iter().any(|(name, size)| *name == "system / HostData" && *size > 5_000_000));
    assert!(["Texture", "(Handles)"].iter().all(|wanted| nodes.iter().any(|(name, _)| name == wanted)));
}

#[test]
fn sampling_agrees_with_tracking_whatever_the_size() {
    let source = "for (let i = 0; i < 4e5; i++) new Array(99);\nfor (let i = 0; i < 2e4; i++) new ArrayBuffer(2e4);";
    let (mut sampled, mut tracked) = (Vm::new(), Vm::new());
    sampled.start_allocation_sampling();
    tracked.start_allocation_tracking().unwrap();
    [&mut sampled, &mut tracked].into_iter().for_each(|vm| drop(vm.eval(source).unwrap()));
    let (sampled, tracked) = (sampled.stop_allocation_sampling().unwrap(), tracked.stop_allocation_tracking().unwrap());
    for line in [1, 2] {
        let bytes =
            |profile: &AllocationProfile| profile.sites().iter().find(|it| it.line == line).unwrap().bytes as f64;
        assert!((bytes(&sampled) / bytes(&tracked) - 1.0).abs() < 0.05, "line {line}");
    }
}

#[test]
fn the_events_account_for_every_live_byte() {
    let (mut vm, by_events, by_timeline) = (Vm::new(), Rc::new(Cell::new(0)), Rc::new(Cell::new(0)));
    let (born, died, steps) = (Rc::clone(&by_events), Rc::clone(&by_events), Rc::clone(&by_timeline));
    vm.on_allocation(move |allocation| born.update(|live| live + allocation.size));
    vm.on_moves(move |moves| {
        moves.iter().filter(|it| it.to.is_none()).for_each(|it| died.update(|live| live - it.size))
    });
    vm.on_timeline_step(move |step| steps.update(|live| live + step.bytes));
    vm.start_allocation_tracking().unwrap();
    vm.eval("const kept = []; for (let i = 0; i < 1e5; i++) kept[i % 999] = { i };").unwrap();
    let live: u64 = vm.stop_allocation_tracking().unwrap().sites().iter().map(|site| site.live_bytes).sum();
    assert!((20_000..100_000).contains(&live), "{live}");
    assert_eq!((by_events.get(), by_timeline.get()), (live, live as i64));
}
