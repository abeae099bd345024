//! Finds the paths by which roots retain objects.

use super::path_text::{Variable, describe};
use super::{Analysis, ObjectSummary};
use crate::model::IndexMap;
use crate::model::heap_graph::{Bits, EDGE_KINDS, EdgeIndex, HeapGraph, NONE, NodeIndex, NodeKind};
use crate::text;
use hashbrown::HashMap;
use serde::Serialize;
use std::collections::VecDeque;
use std::fmt;

/// A longer path lists this many steps from each end.
const END_STEPS: usize = 50;
/// [`Analysis::common_path`] looks at no more objects than this.
const VOTERS: u64 = 32;
/// [`Analysis::common_path`] also stops once the paths that it has looked at add up to this many steps.
const MAX_VOTING_STEPS: usize = 1 << 20;

/// A shortest path to every node that the roots hold. Paths from the program's own roots win over the VM's.
#[derive(Debug)]
pub(super) struct PathTree {
    last_edges: Vec<u32>,
}

impl PathTree {
    pub fn of(graph: &HeapGraph) -> Self {
        let mut last_edges = vec![NONE; graph.node_count()];
        PathTree::search(graph, None, |_, edge, to| last_edges[to.index()] = edge.0);
        PathTree { last_edges }
    }

    /// Visits each reachable node once, nearest first, with its holder. The edges out of `dead_end` are not followed.
    pub fn search(
        graph: &HeapGraph,
        dead_end: Option<NodeIndex>,
        mut visit: impl FnMut(NodeIndex, EdgeIndex, NodeIndex),
    ) {
        let mut seen = Bits::new(graph.node_count());
        seen.insert(NodeIndex::ROOT.0);
        for only_user_roots in [true, false] {
            let mut queue = VecDeque::from([NodeIndex::ROOT]);
            while let Some(node) = queue.pop_front() {
                for index in graph.edge_range(node).map(EdgeIndex) {
                    let (edge, to) = graph.edge(index);
                    let waits = only_user_roots && node == NodeIndex::ROOT && !graph.is_user_root(to);
                    if !seen.contains(to.0) && !waits && graph.is_strong(node, edge) {
                        seen.insert(to.0);
                        visit(node, index, to);
                        queue.extend(Some(to).filter(|&to| Some(to) != dead_end));
                    }
                }
            }
        }
    }

    pub fn reaches(&self, node: NodeIndex) -> bool {
        node == NodeIndex::ROOT || self.last_edges[node.index()] != NONE
    }

    /// The edges from the root to a node that it reaches.
    fn edges_to(&self, graph: &HeapGraph, node: NodeIndex) -> Vec<EdgeIndex> {
        let last = |node: NodeIndex| Some(self.last_edges[node.index()]).filter(|&edge| edge != NONE).map(EdgeIndex);
        let mut edges: Vec<_> = std::iter::successors(last(node), |&edge| last(graph.owner(edge))).collect();
        edges.reverse();
        edges
    }
}

/// A way from a root to an object, with no weak edge on it.
#[derive(Clone, Debug, Serialize)]
pub struct RetainingPath {
    /// The path as a person would write it, such as `sessions -> Map value -> closure -> visit`. It is printable.
    pub text: String,
    /// The variable or global property that the path starts with, if it does.
    pub variable: Option<Variable>,
    /// The number of edges. Of more than 100, `steps` has the first and the last 50.
    pub length: usize,
    pub steps: Vec<Step>,
}

impl RetainingPath {
    /// The text with the place of its variable, which only the VM knows: `sessions (app.js:1) -> Map value`.
    pub fn text_with_declaration(&self, place: &str) -> String {
        let name = self.variable.as_ref().map(|variable| super::path_text::word(&variable.name));
        let mut words: Vec<_> = self.text.split(" -> ").map(String::from).collect();
        // The kind of root, such as the stack, may come before the variable.
        if let Some(word) = words.iter_mut().take(2).find(|word| Some(&**word) == name.as_ref()) {
            *word += &format!(" ({})", text::printable(place));
        }
        words.join(" -> ")
    }
}

/// One edge, and the object that it leads to.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    pub kind: &'static str,
    pub edge: String,
    pub id: u32,
    pub class: String,
}

#[derive(Debug, Serialize)]
pub struct Retainers {
    pub object: ObjectSummary,
    /// Shortest first, and empty for garbage.
    pub paths: Vec<RetainingPath>,
}

impl Analysis {
    /// The shortest path to a node, unless it is garbage.
    pub fn path_to(&self, node: NodeIndex) -> Option<RetainingPath> {
        self.paths().reaches(node).then(|| self.path(&self.paths().edges_to(&self.graph, node)))
    }

    /// Replaces each backing store with the object that has taken over its size.
    pub(super) fn replace_stores_with_owners(&self, nodes: &mut [NodeIndex]) {
        // Stores can form a long chain, such as the reactions of one promise. Owners are cached, so each chain is
        // climbed once.
        let (mut owners, mut climbed) = (HashMap::new(), Vec::new());
        for node in nodes {
            while self.graph.size(*node) == 0 && *node != NodeIndex::ROOT && self.paths().reaches(*node) {
                climbed.push(*node);
                let holder = || self.graph.owner(EdgeIndex(self.paths().last_edges[node.index()]));
                *node = owners.get(node).copied().unwrap_or_else(holder);
            }
            owners.extend(climbed.drain(..).skip(1).map(|store| (store, *node)));
        }
    }

    /// The path that holds most of the bytes of `nodes`. An even sample of the nodes votes, and paths that differ only
    /// in numbers count as one.
    pub fn common_path(&self, nodes: &[NodeIndex]) -> Option<RetainingPath> {
        let weight = |node| self.graph.size(node).max(1);
        let bytes_per_vote = nodes.iter().map(|&node| weight(node)).sum::<u64>().div_ceil(VOTERS);
        let mut passed = 0u64;
        let voters = nodes.iter().map(|&node| {
            let before = passed.div_ceil(bytes_per_vote);
            passed += weight(node);
            (node, passed.div_ceil(bytes_per_vote) - before)
        });
        let mut voters: Vec<_> = voters.filter(|(_, count)| *count != 0).enumerate().collect();
        // Very long paths may exhaust the step limit. In bit-reversed order, the nodes that get to vote are still
        // spread evenly.
        voters.sort_by_key(|&(place, (_, count))| (std::cmp::Reverse(count), place.reverse_bits()));
        let (mut ballots, mut steps) = (Vec::new(), 0);
        for (place, (node, count)) in voters {
            let Some(path) = (steps < MAX_VOTING_STEPS).then(|| self.path_to(node)).flatten() else { continue };
            steps += path.length;
            ballots.push((place, count, path));
        }
        ballots.sort_by_key(|(place, ..)| *place);
        let mut votes = IndexMap::<String, (u64, RetainingPath)>::default();
        for (_, count, path) in ballots {
            let pattern = path.text.replace(|c: char| c.is_ascii_digit() || c == ',', "");
            votes.entry(pattern).or_insert((0, path)).0 += count;
        }
        votes.into_values().rev().max_by_key(|(count, _)| *count).map(|(_, path)| path)
    }

    /// The shortest path through each of a node's nearest `limit` holders. Objects that are reachable only through the
    /// node itself do not count as holders.
    pub fn retainers(&self, node: NodeIndex, limit: usize) -> Retainers {
        let graph = &self.graph;
        let holding = |holder| {
            let mut edges = graph.edge_range(holder).map(EdgeIndex);
            edges.find(|&edge| {
                graph.target(edge) == node && holder != node && graph.is_strong(holder, graph.edge(edge).0)
            })
        };
        let mut tree = PathTree { last_edges: vec![NONE; graph.node_count()] };
        let mut last_edges: Vec<_> = holding(NodeIndex::ROOT).into_iter().take(limit).collect();
        PathTree::search(graph, Some(node), |parent, edge, to| {
            tree.last_edges[to.index()] = edge.0;
            // V8 lists an element twice: in its array, and in that array's backing store.
            let is_repeat =
                || graph.kind(to) == NodeKind::Array && last_edges.iter().any(|&last| graph.owner(last) == parent);
            if last_edges.len() < limit && !is_repeat() {
                last_edges.extend(holding(to));
            }
        });
        let path = |last| self.path(&[tree.edges_to(graph, graph.owner(last)), vec![last]].concat());
        Retainers { object: self.summarise(node), paths: last_edges.into_iter().map(path).collect() }
    }

    pub(super) fn step(&self, index: EdgeIndex) -> Step {
        let (edge, to) = self.graph.edge(index);
        let (kind, label) = edge.encode();
        let edge = edge.name().map_or_else(|| label.to_string(), |name| self.graph.string(name).into());
        Step { kind: EDGE_KINDS[kind as usize], edge, id: self.graph.id(to), class: self.class_name(to).into() }
    }

    fn path(&self, edges: &[EdgeIndex]) -> RetainingPath {
        let (text, variable) = describe(&self.graph, edges);
        let (start, rest) = edges.split_at(END_STEPS.min(edges.len()));
        let ends = start.iter().chain(&rest[rest.len().saturating_sub(END_STEPS)..]);
        RetainingPath { text, variable, length: edges.len(), steps: ends.map(|&edge| self.step(edge)).collect() }
    }
}

impl fmt::Display for Retainers {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.object)?;
        if self.paths.is_empty() {
            return writeln!(f, "\nNo root holds it, other than weakly.");
        }
        writeln!(f, "\nHeld by")?;
        self.paths.iter().try_for_each(|path| writeln!(f, "  {}", path.text))
    }
}
