//! Folds a heap graph into a tree of classes, for flame graphs.

use super::Analysis;
use super::classes::ClassIndex;
use super::paths::PathTree;
use crate::model::heap_graph::{NodeIndex, NodeKind};
use crate::model::{Frame, Function, FunctionIndex, LabelSet, Profile, ProfileKind, StackIndex};

/// Nodes deeper than this are counted in one last frame, `(deeper)`.
const MAX_DEPTH: u32 = 64;

/// Which tree a heap's flame graph follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlameTree {
    ShortestPaths,
    Dominators,
}

struct Folder<'a> {
    analysis: &'a Analysis,
    profile: Profile,
    functions: Vec<Option<FunctionIndex>>,
    depths: Vec<u32>,
    /// The stack of each node that has been placed.
    placed: Vec<Option<StackIndex>>,
}

impl Analysis {
    /// The reachable heap as a tree of classes. A run of one class, such as a linked list, is one frame.
    pub fn flame_graph(&self, tree: FlameTree) -> Profile {
        let mut folder = Folder {
            analysis: self,
            profile: Profile::new(ProfileKind::Heap),
            functions: vec![None; self.classes.count()],
            depths: vec![0],
            placed: vec![None; self.graph.node_count()],
        };
        folder.placed[0] = Some(StackIndex::ROOT);
        folder.count(NodeIndex::ROOT, StackIndex::ROOT);
        if tree == FlameTree::ShortestPaths {
            PathTree::search(&self.graph, None, |holder, _, node| folder.place(holder, node, true));
            return folder.profile;
        }
        let (paths, mut unplaced) = (self.paths(), Vec::new());
        for node in self.graph.nodes().filter(|&node| paths.reaches(node)) {
            let above = std::iter::successors(Some(node), |&node| Some(self.dominator(node)));
            unplaced.extend(above.take_while(|node| folder.placed[node.index()].is_none()));
            while let Some(node) = unplaced.pop() {
                folder.place(self.dominator(node), node, paths.reaches(node));
            }
        }
        folder.profile
    }
}

impl Folder<'_> {
    fn place(&mut self, holder: NodeIndex, node: NodeIndex, is_counted: bool) {
        let parent = self.placed[holder.index()].unwrap_or(StackIndex::ROOT);
        let (graph, depth) = (&self.analysis.graph, self.depths[parent.index()]);
        let stacks = &mut self.profile.stacks;
        let function = if depth >= MAX_DEPTH {
            Some(stacks.intern(Function::builtin("(deeper)")))
        } else if graph.kind(node) == NodeKind::Synthetic {
            Some(stacks.intern(Function::builtin(graph.name(node))))
        } else if graph.size(node) == 0 {
            // A backing store gets no frame, because its size has been moved to its owner.
            None
        } else {
            let ClassIndex(class) = self.analysis.classes.class(node);
            let name = || stacks.intern(Function::builtin(self.analysis.class_name(node)));
            Some(*self.functions[class as usize].get_or_insert_with(name))
        };
        let function = function.filter(|&function| function != stacks.frame(parent).function);
        let stack = function.map_or(parent, |function| stacks.push(parent, Frame { function, line: 0, column: 0 }));
        self.depths.resize(stacks.count(), depth + 1);
        self.placed[node.index()] = Some(stack);
        if is_counted {
            self.count(node, stack);
        }
    }

    fn count(&mut self, node: NodeIndex, stack: StackIndex) {
        let size = self.analysis.graph.size(node);
        if size != 0 {
            self.profile.add(stack, LabelSet::NONE, [1, size, 0, 0]);
        }
    }
}
