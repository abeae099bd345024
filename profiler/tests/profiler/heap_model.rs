//! A small heap that tests build and describe to a sink.

use pellucid_profiler::heap_analysis::*;
use pellucid_profiler::snapshot::*;
use pellucid_profiler::{AllocationTracker, StackIndex};

pub const GLOBAL: usize = 1;

type EdgeKind = fn(Name) -> Edge;

/// A heap to describe to a sink. It starts with the root and the global object.
pub struct Heap {
    pub nodes: Vec<(NodeKind, String, u64, Option<StackIndex>)>,
    edges: Vec<Vec<(EdgeKind, String, usize)>>,
}

pub fn id(node: usize) -> u32 {
    node as u32 * 2 + 1
}

impl Heap {
    pub fn new() -> Self {
        let mut heap = Heap { nodes: Vec::new(), edges: Vec::new() };
        heap.add(NodeKind::Synthetic, "", 0);
        heap.add(NodeKind::Object, "global", 10);
        heap.link(0, Edge::Shortcut, "global", GLOBAL);
        heap
    }

    pub fn add(&mut self, kind: NodeKind, name: &str, size: u64) -> usize {
        self.nodes.push((kind, name.into(), size, None));
        self.edges.push(Vec::new());
        self.nodes.len() - 1
    }

    pub fn link(&mut self, from: usize, kind: EdgeKind, name: &str, to: usize) {
        self.edges[from].push((kind, name.into(), to));
    }

    /// Adds an object as a property of another.
    pub fn property(&mut self, from: usize, name: &str, class: &str, size: u64) -> usize {
        let object = self.add(NodeKind::Object, class, size);
        self.link(from, Edge::Property, name, object);
        object
    }

    pub fn describe(&self, sink: &mut impl HeapSink) {
        sink.begin(self.nodes.len() as u32, self.edges.iter().map(Vec::len).sum::<usize>() as u32);
        for (index, (&(kind, ref name, size, allocation_stack), edges)) in
            self.nodes.iter().zip(&self.edges).enumerate()
        {
            let name = sink.name(name);
            sink.node(Node { allocation_stack, ..Node::new(kind, name, id(index), size, edges.len() as u32) });
        }
        for (kind, name, to) in self.edges.iter().flatten() {
            let name = sink.name(name);
            sink.edge(kind(name), NodeIndex(*to as u32));
        }
    }

    pub fn file(&self, tracker: Option<&AllocationTracker>) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut writer = SnapshotWriter::new(&mut bytes, SnapshotOptions { tracker, redact: None });
        self.describe(&mut writer);
        writer.finish().unwrap();
        bytes
    }

    pub fn graph(&self, tracker: Option<&AllocationTracker>) -> HeapGraph {
        let mut builder = GraphBuilder::default();
        self.describe(&mut builder);
        builder.finish(tracker).unwrap()
    }

    pub fn analyse(&self) -> Analysis {
        Analysis::new(self.graph(None), &mut |_| {})
    }
}
