//! Tests dominators and retained sizes.

use crate::heap_model::*;
use pellucid_profiler::Metric;
use pellucid_profiler::heap_analysis::*;
use pellucid_profiler::snapshot::*;

fn reached(edges: &[(usize, usize)], count: usize, without: usize) -> Vec<bool> {
    let mut reached = vec![false; count];
    let mut pending = vec![GLOBAL];
    while let Some(node) = pending.pop() {
        if node != without && !std::mem::replace(&mut reached[node], true) {
            pending.extend(edges.iter().filter(|edge| edge.0 == node).map(|edge| edge.1));
        }
    }
    reached
}

#[test]
fn retained_sizes_are_what_removing_a_node_frees() {
    for seed in 0..400 {
        let mut random = fastrand::Rng::with_seed(seed);
        let count = random.usize(3..60);
        let mut heap = Heap::new();
        let mut edges = Vec::new();
        let nearness = random.usize(1..count);
        for node in 2..count {
            heap.add(NodeKind::Object, ["A", "B", "C"][random.usize(0..3)], random.u64(1..1 << 32));
            edges.push((random.usize(node.saturating_sub(nearness).max(1)..node), node));
        }
        edges.extend((0..random.usize(0..count)).map(|_| (random.usize(1..count), random.usize(1..count))));
        random.shuffle(&mut edges);
        for &(from, to) in &edges {
            heap.link(from, Edge::Property, "field", to);
            heap.link(random.usize(1..count), Edge::Weak, "weak", random.usize(1..count));
        }

        let analysis = heap.analyse();
        let survivors: Vec<_> = (0..count).map(|node| reached(&edges, count, node)).collect();
        let freed_by = |removed: &[usize]| -> u64 {
            let freed = (1..count).filter(|&other| removed.iter().any(|&node| !survivors[node][other]));
            freed.map(|other| heap.nodes[other].2).sum()
        };
        for node in 1..count {
            assert_eq!(analysis.retained(NodeIndex(node as u32)), freed_by(&[node]), "seed {seed}, node {node}");
        }
        for class in analysis.summary(0).classes {
            let instances: Vec<_> = (1..count).filter(|&node| heap.nodes[node].1 == class.name).collect();
            assert_eq!(class.retained, Some(freed_by(&instances)), "seed {seed}");
        }
        for tree in [FlameTree::ShortestPaths, FlameTree::Dominators] {
            assert_eq!(analysis.flame_graph(tree).total(Metric::LiveBytes), freed_by(&[GLOBAL]));
        }
    }
}

#[test]
fn a_long_doubly_linked_list_with_a_shared_tail_needs_no_recursion() {
    const LENGTH: u64 = 100_000;
    let mut heap = Heap::new();
    let head = heap.property(GLOBAL, "list", "Link", 8);
    let mut tail = head;
    for _ in 1..LENGTH {
        let next = heap.property(tail, "next", "Link", 8);
        heap.link(next, Edge::Property, "previous", tail);
        tail = next;
    }
    for _ in 0..LENGTH {
        let shared = heap.property(tail, "item", "Shared", 1);
        heap.link(GLOBAL, Edge::Property, "item", shared);
    }
    let analysis = heap.analyse();
    assert_eq!(analysis.retained(NodeIndex(head as u32)), 8 * LENGTH);
    let path = analysis.path_to(NodeIndex(tail as u32)).unwrap();
    assert_eq!((&*path.text, path.steps.len()), ("list -> next (99,999 times)", 100));
    assert_eq!(analysis.flame_graph(FlameTree::Dominators).stacks.count(), 4);
    assert_eq!(analysis.summary(5).largest_retainers.iter().filter(|row| row.object.class == "Link").count(), 1);
}
