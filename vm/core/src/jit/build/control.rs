//! Blocks, branches, and the merging of states where paths meet.
use super::Builder;
use super::conditions::Test;
use super::loops::Head;
use super::state::{Slot, State};
use crate::jit::flow::Flow;
use crate::jit::ir::{Block, NodeId, Op, Purpose, Repr};
use crate::jit::types::Type;

/// A block that has no end yet, and what is known there.
pub struct Edge {
    block: usize,
    pub state: State,
    /// What it gives to the merge, apart from its slots.
    pub value: NodeId,
}

/// The progress of a walk over one function's blocks.
pub struct Walk<'a> {
    flow: &'a Flow,
    pub current: usize,
    pub pending: Vec<Vec<Edge>>,
    pub is_done: Vec<bool>,
    pub heads: Vec<Option<Head>>,
}

impl Walk<'_> {
    pub fn new(flow: &Flow) -> Walk<'_> {
        let blocks = flow.blocks.iter();
        let (pending, heads) = (blocks.clone().map(|_| Vec::new()).collect(), blocks.map(|_| None).collect());
        Walk { flow, current: 0, pending, is_done: vec![false; flow.blocks.len()], heads }
    }
}

/// What the values that meet in a phi have in common.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Form {
    pub types: Type,
    /// One of them is an unboxed float.
    pub has_float: bool,
}

impl Form {
    pub fn with(self, other: Form) -> Form {
        Form { types: self.types | other.types, has_float: self.has_float || other.has_float }
    }

    pub fn repr(self) -> Repr {
        match self.types {
            Type::INT => Repr::Int,
            types if self.has_float && types.is_only(Type::NUMBER) => Repr::Float,
            _ => Repr::Tagged,
        }
    }
}

impl Builder<'_> {
    pub(super) fn new_block(&mut self) -> usize {
        let is_cold = self.block.is_some_and(|block| self.built.graph.blocks[block].is_cold);
        self.built.graph.blocks.push(Block { depth: self.loop_depth, is_cold, ..Block::default() });
        self.built.graph.blocks.len() - 1
    }

    pub(super) fn start_block(&mut self, index: usize) {
        let graph = &mut self.built.graph;
        if !std::mem::replace(&mut graph.blocks[index].is_placed, true) {
            graph.blocks[index].depth = graph.blocks[index].depth.min(self.loop_depth);
            graph.layout.push(index);
        }
        self.block = Some(index);
    }

    pub(super) fn end_block(&mut self, op: Op, inputs: &[NodeId], successors: &[usize]) -> NodeId {
        let node = self.effect(op, inputs);
        if let Some(block) = self.block.take() {
            self.built.graph.blocks[block].successors = successors.to_vec();
        }
        node
    }

    pub(super) fn exit(&mut self, purpose: Purpose) {
        self.mark_cold();
        let (snapshot, exit) = (self.snapshot(purpose), self.end_block(Op::Exit, &[], &[]));
        self.built.graph.nodes[exit.index()].snapshot = Some(snapshot);
    }

    pub(super) fn mark_cold(&mut self) {
        self.block.into_iter().for_each(|block| self.built.graph.blocks[block].is_cold = true);
    }

    pub(super) fn take_edge(&mut self) -> Option<Edge> {
        self.take_edge_with(NodeId::NONE)
    }

    pub(super) fn take_edge_with(&mut self, value: NodeId) -> Option<Edge> {
        let value = if value == NodeId::NONE { value } else { self.unboxed(value) };
        Some(Edge { block: self.block.take()?, state: std::mem::take(&mut self.state), value })
    }

    pub(super) fn resume(&mut self, edge: Option<Edge>) -> bool {
        self.block = None;
        edge.map(|Edge { block, state, .. }| {
            self.start_block(block);
            self.state = state;
        })
        .is_some()
    }

    /// An edge that stays out of the layout until something is added to it.
    fn new_edge(&mut self, state: State) -> Edge {
        self.spend(self.state.size());
        Edge { block: self.new_block(), state, value: NodeId::NONE }
    }

    /// Ends the block, and returns the edges on which the test holds and fails.
    pub(super) fn branch(&mut self, test: Test) -> [Option<Edge>; 2] {
        let Test::Is(condition, inputs, outcome) = test else {
            let edge = self.take_edge();
            return if test == Test::Known(true) { [edge, None] } else { [None, edge] };
        };
        let (mut holds, mut fails) = (self.new_edge(State::default()), self.new_edge(State::default()));
        let successors = if outcome { [holds.block, fails.block] } else { [fails.block, holds.block] };
        self.end_block(Op::Branch(condition), &inputs, &successors);
        let state = self.state.clone();
        self.assume(test);
        holds.state = std::mem::replace(&mut self.state, state);
        self.assume(!test);
        fails.state = std::mem::take(&mut self.state);
        [Some(holds), Some(fails)]
    }

    /// Ends the block with a jump table, and returns an edge for each of `targets`, which are the distinct ones.
    pub(super) fn switch(&mut self, key: NodeId, low: i32, cases: &[usize], targets: &[usize]) -> Vec<Edge> {
        self.spend(targets.len() * self.state.size());
        if self.is_exhausted() {
            self.block = None;
            return Vec::new();
        }
        let edges: Vec<Edge> = targets.iter().map(|_| self.new_edge(self.state.clone())).collect();
        let successors: Vec<usize> =
            cases.iter().map(|case| edges[targets.partition_point(|it| it < case)].block).collect();
        self.end_block(Op::Switch(low), &[key], &successors);
        edges
    }

    /// The value of one of two computations. Both must be able to finish, and the second is expected to be rare.
    pub(super) fn choose(
        &mut self,
        test: Test,
        usual: impl FnOnce(&mut Self) -> NodeId,
        rare: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        let (snapshot, [holds, fails], mut edges) = (self.state.snapshot, self.branch(test), Vec::new());
        if self.resume(holds) {
            let value = usual(self);
            edges.extend(self.take_edge_with(value));
        }
        if self.resume(fails) {
            if !edges.is_empty() {
                self.mark_cold();
            }
            let value = rare(self);
            edges.extend(self.take_edge_with(value));
        }
        let is_unchanged = edges.iter().all(|edge| edge.state.snapshot == snapshot);
        let value = self.merge(edges, None);
        self.state.snapshot = snapshot.filter(|_| is_unchanged);
        value
    }

    /// Goes on at an instruction that can follow the current block.
    pub(super) fn go_to(&mut self, index: usize, walk: &mut Walk) {
        let next = walk.flow.successor(walk.current, index);
        if !walk.is_done[next] {
            return walk.pending[next].extend(self.take_edge());
        }
        self.sample();
        let current = std::mem::replace(&mut self.frame.index, index);
        match &walk.heads[next] {
            Some(head) => self.close_loop(head),
            None => self.exit(Purpose::NeverRan),
        }
        self.frame.index = current;
    }

    /// Takes an edge of a jump, and counts for it as the interpreter does.
    pub(super) fn follow(&mut self, edge: Option<Edge>, index: usize, is_iteration: bool, walk: &mut Walk) {
        let Some(edge) = edge else { return };
        let (function, next) = (self.frame.function.clone(), walk.flow.successor(walk.current, index));
        let (prepared, counts_loop) = (&function.bytecode.prepared, is_iteration && self.mode.counts);
        if !counts_loop && !self.mode.is_metered && !walk.is_done[next] {
            return walk.pending[next].push(edge);
        }
        self.resume(Some(edge));
        self.count(&prepared.compiled_counts[1], counts_loop.into());
        if let Some(prices) = prepared.run_prices.get().filter(|_| self.mode.is_metered) {
            self.count(&prepared.compiled_counts[2], prices.grains[function.bytecode.offset(index)]);
        }
        self.go_to(index, walk);
    }

    pub(super) fn form_of(&self, state: &State, value: NodeId) -> Form {
        Form { types: self.type_in(state, value), has_float: self.repr(value) == Repr::Float && !self.mode.is_metered }
    }

    pub(super) fn new_phi(&mut self, block: usize, form: Form) -> NodeId {
        let types = if form.repr() == Repr::Float { Type::DOUBLE } else { form.types };
        let phi = self.new_node(Op::Phi, &[], form.repr(), types);
        self.built.graph.blocks[block].phis.push(phi);
        phi
    }

    /// Gives a phi its value from the current block, which must fit the phi's form.
    pub(super) fn pass_to_phi(&mut self, phi: NodeId, value: NodeId) {
        let converted = match self.repr(phi) {
            Repr::Int => self.int(value),
            Repr::Float => self.float(value, Type::NUMBER),
            _ => self.tagged(value),
        };
        self.block.into_iter().for_each(|block| self.built.graph.blocks[block].moves.push((phi, converted)));
    }

    /// A phi for one value of each edge.
    fn phi_for(&mut self, block: usize, edges: &[Edge], value_of: impl Fn(&Edge) -> NodeId) -> NodeId {
        let mut form =
            edges.iter().map(|edge| self.form_of(&edge.state, value_of(edge))).fold(Form::default(), Form::with);
        // An integer that is boxed as a double would slow down whatever gets it next.
        form.has_float &= !edges.iter().map(value_of).any(|it| self.repr(it) == Repr::Int && !self.is_constant(it));
        self.new_phi(block, form)
    }

    /// Goes on where the edges meet, and returns their value. At an instruction, it drops what is dead there.
    pub(super) fn merge(&mut self, mut edges: Vec<Edge>, instruction: Option<usize>) -> NodeId {
        if edges.len() <= 1 {
            let value = edges.first().map_or(NodeId::NONE, |edge| edge.value);
            self.resume(edges.pop());
            return value;
        }
        if let Some(index) = instruction {
            let live = &self.frame.function.liveness(self.frame.code).before;
            edges.iter_mut().for_each(|edge| self.prune(&mut edge.state, live, index));
        }
        self.block = None;
        let (block, count) = (self.new_block(), edges.iter().map(|edge| edge.state.slots.len()).min().unwrap_or(0));
        self.built.graph.blocks[block].is_cold = edges.iter().all(|edge| self.built.graph.blocks[edge.block].is_cold);
        let (mut slots, mut phis, mut flushed) = (Vec::with_capacity(count), Vec::new(), Vec::new());
        for position in 0..count {
            let (first, each) = (edges[0].state.slots[position], edges.iter().map(|edge| edge.state.slots[position]));
            if each.clone().all(|slot| slot == first) {
                slots.push(first);
                continue;
            }
            let stored =
                edges.iter().fold(Type::NONE, |all, it| all | self.stored_type(&it.state, it.state.slots[position]));
            let are_stored = each.clone().all(|slot| slot.stored.is_some());
            slots.push(if first.value != NodeId::NONE && each.clone().all(|slot| slot.value == first.value) {
                Slot { value: first.value, stored: are_stored.then_some(stored) }
            } else if are_stored || phis.len() == super::MAX_PHIS || each.clone().any(|slot| slot.value == NodeId::NONE)
            {
                flushed.push(position);
                Slot::in_frame(stored)
            } else {
                phis.push((position, self.phi_for(block, &edges, |edge| edge.state.slots[position].value)));
                Slot { value: phis[phis.len() - 1].1, stored: None }
            });
        }
        let is_same = edges.iter().all(|edge| edge.value == edges[0].value);
        let value = if is_same { edges[0].value } else { self.phi_for(block, &edges, |edge| edge.value) };
        let mut merged: Option<State> = None;
        for edge in edges {
            let given = edge.value;
            self.resume(Some(edge));
            instruction.into_iter().for_each(|index| self.sample_before(index));
            flushed.iter().for_each(|&position| self.flush(position));
            phis.iter().for_each(|&(position, phi)| self.pass_to_phi(phi, self.state.slots[position].value));
            if !is_same {
                self.pass_to_phi(value, given);
            }
            self.end_block(Op::Jump, &[], &[block]);
            match &mut merged {
                Some(merged) => merged.intersect(&self.state),
                None => merged = Some(std::mem::take(&mut self.state)),
            }
        }
        self.state = State { slots, ..merged.unwrap_or_default() };
        self.start_block(block);
        value
    }
}
