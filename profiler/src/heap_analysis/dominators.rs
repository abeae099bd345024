//! Dominators by the semi-NCA algorithm, in O(m log n) time on any graph and without recursion.
//!
//! In this file a node is identified by its rank: the order in which a depth-first search first reached it.

use crate::model::heap_graph::{Bits, Edge, EdgeIndex, HeapGraph, NONE, NodeIndex};

pub(super) struct Dominators {
    /// The nodes by rank. A node's dominator always comes before it.
    pub order: Vec<NodeIndex>,
    /// By rank, the rank of the immediate dominator. The root has itself.
    pub parents: Vec<u32>,
}

/// The edges that run against the order of the search, grouped by the rank of their target.
struct LaterSources {
    /// The highest rank's group is last, and the first entry of each group is in `group_starts`.
    sources: Vec<u32>,
    group_starts: Bits,
    has_group: Bits,
}

impl Dominators {
    pub fn of(graph: &HeapGraph, owning: &Bits) -> Self {
        let search = Search::of(graph, owning);
        let (mut semis, later) = search.sort_edges();
        drop(search.ranks);
        semidominators(search.parents, &mut semis, later);
        // Memory use peaks here, so the search is repeated instead of keeping its first result.
        let Search { ranks, mut parents, .. } = Search::of(graph, owning);
        nearest_common_ancestors(&mut parents, semis);
        let mut order = vec![NodeIndex::ROOT; ranks.len()];
        for (node, rank) in graph.nodes().zip(ranks) {
            order[rank as usize] = node;
        }
        Dominators { order, parents }
    }
}

struct Search<'a> {
    graph: &'a HeapGraph,
    owning: &'a Bits,
    /// Each node's rank.
    ranks: Vec<u32>,
    /// The rank of each rank's parent in the search tree.
    parents: Vec<u32>,
}

impl<'a> Search<'a> {
    fn of(graph: &'a HeapGraph, owning: &'a Bits) -> Self {
        let count = graph.node_count();
        let mut search = Search { graph, owning, ranks: vec![NONE; count], parents: Vec::with_capacity(count) };
        search.run();
        search
    }

    /// Searches from the root. Unreachable nodes become children of the root too: first each node that nothing holds,
    /// with all that it reaches, and then the rest one by one.
    fn run(&mut self) {
        let graph = self.graph;
        self.descend(NodeIndex::ROOT);
        if self.parents.len() == graph.node_count() {
            return;
        }
        let mut held = Bits::new(graph.node_count());
        for (edge, to) in graph.nodes().flat_map(|node| graph.edges(node)) {
            if !matches!(edge, Edge::Weak(_) | Edge::Shortcut(_)) {
                held.insert(to.0);
            }
        }
        for node in graph.nodes() {
            if self.ranks[node.index()] == NONE && !held.contains(node.0) {
                self.descend(node);
            }
        }
        for node in graph.nodes() {
            if self.ranks[node.index()] == NONE {
                self.reach(node, 0);
            }
        }
    }

    fn reach(&mut self, node: NodeIndex, parent: u32) -> u32 {
        self.ranks[node.index()] = self.parents.len() as u32;
        self.parents.push(parent);
        self.ranks[node.index()]
    }

    fn descend(&mut self, start: NodeIndex) {
        let mut path = vec![(self.reach(start, 0), self.graph.edge_range(start))];
        while let Some((rank, edges)) = path.last_mut() {
            let mut targets =
                edges.filter(|&edge| self.owning.contains(edge)).map(|edge| self.graph.target(EdgeIndex(edge)));
            match targets.find(|to| self.ranks[to.index()] == NONE) {
                Some(to) => {
                    let rank = self.reach(to, *rank);
                    path.push((rank, self.graph.edge_range(to)));
                }
                None => drop(path.pop()),
            }
        }
    }

    fn for_each_edge(&self, mut visit: impl FnMut(u32, usize)) {
        for (node, &from) in self.graph.nodes().zip(&self.ranks) {
            for edge in self.graph.edge_range(node).filter(|&edge| self.owning.contains(edge)) {
                visit(from, self.ranks[self.graph.target(EdgeIndex(edge)).index()] as usize);
            }
        }
    }

    /// Returns the initial semidominators, and the edges from later nodes. An edge from an earlier node is itself a
    /// candidate semidominator, so it need not be stored.
    fn sort_edges(&self) -> (Vec<u32>, LaterSources) {
        let mut semis = self.parents.clone();
        let mut cursors = vec![0u32; semis.len()];
        self.for_each_edge(
            |from, to| {
                if from as usize > to { cursors[to] += 1 } else { semis[to] = semis[to].min(from) }
            },
        );
        let mut has_group = Bits::new(semis.len());
        let mut total = 0;
        for (rank, cursor) in cursors.iter_mut().enumerate() {
            // If the semidominator is already the root, no edge can lower it, so those edges are dropped.
            if *cursor != 0 && semis[rank] != 0 {
                has_group.insert(rank as u32);
                total += *cursor;
            }
            *cursor = total;
        }
        let mut sources = vec![0; total as usize];
        self.for_each_edge(|from, to| {
            if from as usize > to && has_group.contains(to as u32) {
                cursors[to] -= 1;
                sources[cursors[to] as usize] = from;
            }
        });
        let mut group_starts = Bits::new(sources.len());
        for (_, start) in (0..).zip(cursors).filter(|&(rank, _)| has_group.contains(rank)) {
            group_starts.insert(start);
        }
        (semis, LaterSources { sources, group_starts, has_group })
    }
}

/// `ancestors` starts as the parents, and its paths are shortened as they are followed.
fn semidominators(mut ancestors: Vec<u32>, semis: &mut [u32], mut later: LaterSources) {
    // For each finished node, the least semidominator on the path up to its entry in `ancestors`.
    let mut leasts = vec![NONE; ancestors.len()];
    let mut path = Vec::new();
    for rank in (1..ancestors.len()).rev() {
        let mut has_more = later.has_group.contains(rank as u32);
        while has_more && let Some(mut top) = later.sources.pop() {
            has_more = !later.group_starts.contains(later.sources.len() as u32);
            while ancestors[top as usize] as usize > rank {
                path.push(top);
                top = ancestors[top as usize];
            }
            let (ancestor, mut least) = (ancestors[top as usize], leasts[top as usize]);
            while let Some(below) = path.pop() {
                least = least.min(leasts[below as usize]);
                (ancestors[below as usize], leasts[below as usize]) = (ancestor, least);
            }
            semis[rank] = semis[rank].min(least);
        }
        leasts[rank] = semis[rank];
    }
}

/// Turns parents into dominators: the first dominator of the parent that is not below the semidominator.
///
/// Climbing one step at a time is quadratic on a long list whose tail holds many shared objects, so each node also
/// keeps a jump pointer, of a length that follows the skew binary numbers.
fn nearest_common_ancestors(parents: &mut [u32], semis: Vec<u32>) {
    // Each semidominator is read only once, so its entry is then reused for the node's depth.
    let mut depths = semis;
    let mut jumps = vec![0u32; parents.len()];
    for rank in 1..parents.len() {
        let (semi, mut dominator) = (depths[rank], parents[rank]);
        while dominator > semi {
            let jump = jumps[dominator as usize];
            dominator = if jump > semi { jump } else { parents[dominator as usize] };
        }
        parents[rank] = dominator;
        let first = jumps[dominator as usize];
        let second = jumps[first as usize];
        let [own_depth, first_depth, second_depth] = [dominator, first, second].map(|rank| depths[rank as usize]);
        depths[rank] = own_depth + 1;
        jumps[rank] = if own_depth - first_depth == first_depth - second_depth { second } else { dominator };
    }
}
