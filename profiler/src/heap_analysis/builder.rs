//! The sinks that analyse a running VM's heap without a file.

use super::ClassSummary;
use super::classes::class_name;
use crate::model::heap_graph::strings::StringSet;
use crate::model::heap_graph::{Edge, HeapGraph, HeapSink, Name, Node, NodeIndex, NodeKind, WeakMapEntry};
use crate::model::{IndexMap, StackIndex};
use crate::recorders::AllocationTracker;
use crate::redaction::REDACTED;
use crate::text;
use crate::text::table::Column::{Number, Text};
use crate::text::table::Table;
use std::io;

/// A graph keeps only as much of a string as a report would show.
const TEXT_BYTES: usize = 64;

/// Builds a [`HeapGraph`] from the VM's stream.
#[derive(Debug, Default)]
pub struct GraphBuilder {
    graph: HeapGraph,
    strings: StringSet,
    redact: bool,
}

impl GraphBuilder {
    /// With `redact`, it leaves out everything that is given to [`HeapSink::text`].
    pub fn new(redact: bool) -> Self {
        GraphBuilder { redact, ..GraphBuilder::default() }
    }

    /// `tracker` is the one whose stacks the nodes named, if any.
    pub fn finish(mut self, tracker: Option<&AllocationTracker>) -> io::Result<HeapGraph> {
        self.graph.strings = self.strings.list;
        self.graph.stacks = tracker.map(|tracker| tracker.stacks().clone()).unwrap_or_default();
        let known = self.graph.stacks.count();
        for stack in self.graph.allocation_stacks.iter_mut().filter(|stack| stack.index() >= known) {
            *stack = StackIndex::ROOT;
        }
        self.graph.validate()
    }
}

impl HeapSink for GraphBuilder {
    fn begin(&mut self, nodes: u32, edges: u32) {
        self.graph = HeapGraph::announced(nodes, edges);
    }

    fn name(&mut self, name: &str) -> Name {
        Name(self.strings.intern(name))
    }

    fn text(&mut self, text: &str) -> Name {
        self.name(if self.redact { REDACTED } else { &text[..text.floor_char_boundary(TEXT_BYTES)] })
    }

    fn node(&mut self, node: Node) {
        let index = NodeIndex(self.graph.node_count() as u32);
        self.graph.push_node(node.kind, node.name, node.id, node.size, node.edge_count);
        if let Some(stack) = node.allocation_stack {
            self.graph.set_allocation_stack(stack);
        }
        if let Some(location) = node.location {
            self.graph.set_location(index, location);
        }
    }

    fn edge(&mut self, edge: Edge, to: NodeIndex) {
        self.graph.push_edge(edge, to);
    }
}

/// Counts objects and bytes by class, in memory that does not grow with the heap. The edges can be left out.
#[derive(Debug, Default)]
pub struct Census {
    names: StringSet,
    totals: IndexMap<(NodeKind, Option<Name>), (u64, u64)>,
}

impl Census {
    /// The classes, largest first. A census has no edges, so retained sizes are unknown.
    pub fn classes(&self) -> Vec<ClassSummary> {
        let rows = self.totals.iter().map(|(&(kind, name), &(count, own))| {
            let name = class_name(kind, name.map_or("", |name| self.names.list.get(name.0))).into_owned();
            ClassSummary { name, count, own, retained: None }
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by_key(|row| std::cmp::Reverse(row.own));
        rows
    }

    /// The `limit` largest classes as text.
    pub fn report(&self, limit: usize) -> String {
        let mut table = Table::new(&[Number("self"), Number("count"), Text("class", 60)]);
        for class in self.classes().into_iter().take(limit) {
            table.row([text::bytes(class.own), text::count(class.count), class.name]);
        }
        table.section("Largest classes")
    }
}

impl HeapSink for Census {
    fn begin(&mut self, _: u32, _: u32) {}

    fn name(&mut self, name: &str) -> Name {
        Name(self.names.intern(name))
    }

    fn text(&mut self, _: &str) -> Name {
        self.name("")
    }

    fn weak_map_entry(&mut self, _: WeakMapEntry) -> Name {
        self.name("")
    }

    fn node(&mut self, node: Node) {
        if node.size != 0 {
            let name = matches!(node.kind, NodeKind::Object | NodeKind::Native).then_some(node.name);
            let (count, size) = self.totals.entry((node.kind, name)).or_default();
            (*count, *size) = (*count + 1, size.saturating_add(node.size));
        }
    }

    fn edge(&mut self, _: Edge, _: NodeIndex) {}
}
