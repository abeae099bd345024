//! Marks the detached DOM nodes in Chrome's snapshots.

use crate::model::heap_graph::{Bits, Edge, HeapGraph, Name, NodeIndex, NodeKind};
use hashbrown::HashMap;

/// The native objects that an embedder marked as part of its live tree, such as a page, or as cut off from it.
#[derive(Default)]
pub(super) struct Attachments {
    attached: Vec<NodeIndex>,
    detached: Vec<NodeIndex>,
}

impl Attachments {
    /// Takes the `detachedness` field of a node.
    #[inline]
    pub fn note(&mut self, node: NodeIndex, detachedness: u64) {
        match detachedness {
            1 => self.attached.push(node),
            2 => self.detached.push(node),
            _ => {}
        }
    }

    /// Puts `Detached ` before the name of each native object that only detached ones lead to, as DevTools does.
    pub fn rename_detached(mut self, graph: &mut HeapGraph) {
        let mut seen = Bits::new(graph.node_count());
        for marked in [&mut self.attached, &mut self.detached] {
            marked.retain(|&node| graph.kind(node) == NodeKind::Native && seen.insert(node.0));
        }
        for nodes in [&mut self.attached, &mut self.detached] {
            let mut next = 0;
            while let Some(&node) = nodes.get(next) {
                let visible = graph.edges(node).filter(|(edge, _)| !matches!(edge, Edge::Hidden(_) | Edge::Weak(_)));
                nodes.extend(
                    visible.map(|(_, to)| to).filter(|&to| graph.kind(to) == NodeKind::Native && seen.insert(to.0)),
                );
                next += 1;
            }
        }
        let mut renamed = HashMap::new();
        for node in self.detached {
            let name = *renamed.entry(graph.name_index(node)).or_insert_with(|| {
                let name = format!("Detached {}", graph.name(node));
                Name(graph.strings.push(&name))
            });
            graph.rename(node, name);
        }
    }
}
