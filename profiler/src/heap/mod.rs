//! Everything behind `vm heap`: a heap as a compact graph, and the questions to ask of it. Nothing here recurses.
//!
//! A [`HeapGraph`] comes from a file, ours or V8's, by [`HeapGraph::read`], or straight from the VM by
//! [`GraphBuilder`]. [`Analysis`] adds classes, dominators and retained sizes as DevTools defines them.
//!
//! | Command | Call |
//! |---|---|
//! | `summary` | [`Analysis::summary`] |
//! | `objects` | [`Analysis::find`], then [`Analysis::objects`]; [`Analysis::object`] for one |
//! | `retainers` | [`HeapGraph::node_with_id`], then [`Analysis::retainers`] |
//! | `diff` | [`Analysis::diff`] |
//! | `flamegraph` | [`Analysis::flame_graph`], then [`crate::Profile::save`] |
//! | `vm leaks` | [`LeakWatch::observe`] after each full collection, then [`LeakWatch::judge`] |
//! | The heap limit | [`Analysis::summary`] if [`Analysis::memory_needed`] fits, and otherwise a [`Census`] |
//!
//! ```
//! use pellucid_profiler::heap::{Analysis, GraphBuilder, Query};
//! use pellucid_profiler::snapshot::*;
//!
//! let mut sink = GraphBuilder::default();
//! sink.begin(3, 2);
//! let [root, global, cache, map] = ["", "global", "cache", "Map"].map(|name| sink.name(name));
//! sink.node(Node::new(NodeKind::Synthetic, root, 1, 0, 1));
//! sink.node(Node::new(NodeKind::Object, global, 3, 64, 1));
//! sink.node(Node::new(NodeKind::Object, map, 5, 4000, 0));
//! sink.edge(Edge::Shortcut(global), NodeIndex(1));
//! sink.edge(Edge::Property(cache), NodeIndex(2));
//!
//! let analysis = Analysis::new(sink.finish(None)?, &mut |_| {});
//! let found = analysis.find(&Query { class: Some("Map"), ..Query::default() });
//! assert_eq!(analysis.retained(found[0]), 4000);
//! assert_eq!(analysis.retainers(found[0], 3).paths[0].text, "cache");
//! # Ok::<(), std::io::Error>(())
//! ```

mod analysis;
mod builder;
mod classes;
mod detached;
mod diff;
mod dominators;
mod flame;
mod graph;
mod leaks;
mod objects;
mod ownership;
mod paths;
mod read;
mod scanner;
mod shapes;
mod summary;
mod trend;
mod wording;

pub use analysis::Analysis;
pub use builder::{Census, GraphBuilder};
pub use diff::{Diff, Growth};
pub use flame::FlameTree;
pub use graph::HeapGraph;
pub use leaks::{Leak, LeakReport, LeakWatch, Verdict};
pub use objects::{Field, ObjectDetails, ObjectList, ObjectSummary, Query};
pub use paths::{Retainers, RetainingPath, Step};
pub use summary::{ClassSummary, LargestRetainer, Summary};
pub use wording::Variable;

/// How far a long job has come. `done` and `total` are bytes while reading, and steps after that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// Words for the user, such as `reading`.
    pub task: &'static str,
    pub done: u64,
    /// 0 when unknown.
    pub total: u64,
}

/// Stands for no node in a table of node numbers.
const NONE: u32 = u32::MAX;

/// A set of small numbers, at one bit each.
#[derive(Debug)]
struct Bits(Vec<u64>);

impl Bits {
    fn new(count: usize) -> Self {
        Bits(vec![0; count.div_ceil(64)])
    }

    #[inline]
    fn contains(&self, number: u32) -> bool {
        self.0[number as usize / 64] >> (number % 64) & 1 != 0
    }

    /// Says whether the number is new.
    #[inline]
    fn insert(&mut self, number: u32) -> bool {
        let is_new = !self.contains(number);
        self.0[number as usize / 64] |= 1 << (number % 64);
        is_new
    }
}
