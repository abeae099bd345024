//! DevTools' rules for which edges keep an object alive, and whose size a backing store is.

use super::{Bits, Edge, EdgeIndex, HeapGraph, NONE, NodeIndex, NodeKind};

/// The id of the table, if this is the name of an edge to a WeakMap's value.
pub(crate) fn weak_map_table(name: &str) -> Option<u32> {
    name.strip_suffix(')')?.rsplit_once(" pair in WeakMap (table @")?.1.parse().ok()
}

impl HeapGraph {
    /// Whether an edge retains its target. A WeakMap's value counts as retained by its key, and not by the table.
    #[inline]
    pub(crate) fn is_strong(&self, owner: NodeIndex, edge: Edge) -> bool {
        match edge {
            Edge::Weak(_) => false,
            Edge::Internal(name) => weak_map_table(self.string(name)) != Some(self.id(owner)),
            _ => true,
        }
    }

    /// Whether this child of the root belongs to the program, like a global object, or to the VM, like the stack.
    pub(crate) fn is_user_root(&self, node: NodeIndex) -> bool {
        self.kind(node) != NodeKind::Synthetic || self.name(node) == DOM_TREES
    }

    /// The edges that dominators follow. A reference from the VM's roots is ignored if the program reaches the target
    /// too.
    pub(crate) fn owning_edges(&self) -> Bits {
        let starts = self.edges(NodeIndex::ROOT).filter(|&(edge, to)| match edge {
            Edge::Element(_) => self.name(to) == DOM_TREES,
            edge => matches!(edge, Edge::Shortcut(_)),
        });
        let programs = self.reached_from(starts.map(|(_, to)| to));
        let mut owning = Bits::new(self.edge_count());
        for node in self.nodes() {
            let is_programs = programs.contains(node.0);
            for index in self.edge_range(node) {
                let (edge, to) = self.edge(EdgeIndex(index));
                let counts = node == NodeIndex::ROOT
                    || !matches!(edge, Edge::Shortcut(_)) && (is_programs || !programs.contains(to.0));
                if counts && to != node && self.is_strong(node, edge) {
                    owning.insert(index);
                }
            }
        }
        owning
    }

    /// Moves the size of each backing store that has exactly one owner to that owner.
    pub(crate) fn fold_backing_stores(&mut self) {
        const SHARED: u32 = NONE - 1;
        if !self.edges(NodeIndex::ROOT).any(|(_, to)| self.is_user_root(to)) {
            return;
        }
        let is_store = |node| match self.kind(node) {
            NodeKind::Native => self.name(node) == "system / ExternalStringData",
            kind => matches!(kind, NodeKind::Hidden | NodeKind::Array),
        };
        let mut owners: Vec<u32> = self.nodes().map(|node| if is_store(node) { NONE } else { node.0 }).collect();
        let mut pending = Vec::new();
        for start in self.nodes().filter(|&node| !is_store(node)) {
            pending.push(start);
            while let Some(node) = pending.pop() {
                let owner = owners[node.index()];
                for (_, to) in self.edges(node).filter(|(edge, _)| !matches!(edge, Edge::Weak(_))) {
                    let known = &mut owners[to.index()];
                    if ![to.0, owner, SHARED].contains(known) {
                        *known = if *known == NONE { owner } else { SHARED };
                        pending.push(to);
                    }
                }
            }
        }
        for (store, owner) in self.nodes().zip(owners).filter(|&(store, owner)| owner < SHARED && owner != store.0) {
            let takes_sizes = owner != 0 && self.kind(NodeIndex(owner)) != NodeKind::Synthetic;
            if let Some(sum) = self.sizes[owner as usize].checked_add(self.sizes[store.index()]).filter(|_| takes_sizes)
            {
                (self.sizes[owner as usize], self.sizes[store.index()]) = (sum, 0);
            }
        }
    }
}

/// The name of the root that holds a page's elements in Chrome's snapshots.
const DOM_TREES: &str = "(Document DOM trees)";
