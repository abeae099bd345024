//! Builds the graph in one forward walk over the bytecode. It specialises from feedback, inlines, folds constants, and
//! reuses what it has already checked or loaded.
//!
//! Within an instruction, every guard comes before the first effect. An exit thus runs the whole instruction again.
mod arithmetic;
mod calls;
mod conditions;
mod control;
mod elements;
mod instructions;
mod iteration;
mod literals;
mod loops;
mod natives;
mod properties;
mod state;
mod values;

use super::bytecode::entry_offsets;
use super::feedback::{Feedback, Function, Target, seen};
use super::flow::{Flow, Request};
use super::ir::{Graph, NodeId, Op, Purpose, Repr};
use super::{Compiler, Mode};
use crate::agent::Agent;
use crate::cells::ShapeId;
use crate::code::{Code, HEADER_WORDS, INLINED_WORDS};
use crate::gc::Raw;
use control::Edge;
use hashbrown::HashMap;
use loops::Plans;
use state::State;
use std::rc::Rc;

/// Records give constants, cells and spilled values in 16 bits.
const MAX_NODES: usize = 60_000;
/// Bounds the time and the memory of one compilation. The unit is about a word of the builder's state that is copied.
const MAX_EFFORT: usize = 2_000_000;
/// A head or a merge that would need more phis leaves its values in the frame.
const MAX_PHIS: usize = 40;
/// From this many discards on, code that has never run is compiled too, so that it causes no more of them.
const MAX_PRUNED_DISCARDS: u32 = 12;

pub struct Built<'h> {
    pub graph: Graph,
    pub functions: Vec<Rc<Function>>,
    pub cells: Vec<Raw<'h>>,
    pub shapes: Vec<ShapeId>,
    /// The properties that it takes for constants, as `Compiler::stable_property` names them.
    pub properties: Vec<(u32, u32)>,
    /// Whether it starts with the function's variables undefined, and so may get an entry for calls.
    pub is_callable: bool,
    /// How many instructions it has. A loop counts as any number.
    pub work: usize,
}

/// The frame of the function that is being compiled, or of an inlined call.
struct Frame<'h> {
    function: Rc<Function>,
    code: Code<'h>,
    /// The slot of its register 0.
    base: i32,
    /// The current instruction.
    index: usize,
    /// About how often it runs for each call of the compiled function.
    frequency: f32,
    /// A hash of the calls that lead here.
    path: u64,
    call: Option<InlinedCall>,
    returns: Vec<Edge>,
}

#[derive(Clone, Copy)]
struct InlinedCall {
    argument_count: usize,
    /// A constant.
    new_target: Option<NodeId>,
}

struct Builder<'h> {
    compiler: &'h Compiler,
    agent: &'h Agent,
    mode: Mode,
    built: Built<'h>,
    frame: Frame<'h>,
    callers: Vec<Frame<'h>>,
    /// The block that nodes are added to, unless this place cannot be reached.
    block: Option<usize>,
    state: State,
    constants: HashMap<(u8, Repr, u64), NodeId>,
    /// The values of each `arguments` object that an inlined call has made.
    arguments: Vec<(NodeId, Vec<NodeId>)>,
    plans: Plans,
    loop_depth: u8,
    is_peeling: bool,
    inlined_instructions: usize,
    max_extent: usize,
    prunes: bool,
    /// What is left of the compilation's effort, over all passes.
    effort_left: usize,
}

/// Returns `None` if the graph gets too large.
pub fn build<'h>(
    compiler: &'h Compiler,
    function: &Rc<Function>,
    code: Code<'h>,
    entry: usize,
    agent: &'h Agent,
) -> Option<Built<'h>> {
    let start = function.bytecode.offset(function.start);
    let is_callable =
        entry == function.start && entry_offsets(&function.bytecode.prepared).all(|offset| offset != start);
    let (mut plans, mut effort_left) = (Plans::default(), MAX_EFFORT.min(agent.heap_limit() / 16));
    loop {
        let (graph, functions) = (Graph::default(), vec![Rc::clone(function)]);
        let mut builder = Builder {
            compiler,
            agent,
            mode: compiler.mode.get(),
            built: Built {
                graph,
                functions,
                cells: Vec::new(),
                shapes: Vec::new(),
                properties: Vec::new(),
                is_callable,
                work: 0,
            },
            frame: Frame {
                function: Rc::clone(function),
                code,
                base: 0,
                index: entry,
                frequency: 1.0,
                path: 0,
                call: None,
                returns: Vec::new(),
            },
            callers: Vec::new(),
            block: None,
            state: State::default(),
            constants: HashMap::new(),
            arguments: Vec::new(),
            plans,
            effort_left,
            loop_depth: 0,
            is_peeling: false,
            inlined_instructions: 0,
            max_extent: code.get().register_count() + INLINED_WORDS,
            prunes: compiler.stress.as_ref().is_none_or(|stress| stress.seed != 0)
                && function.discards.get() < MAX_PRUNED_DISCARDS,
        };
        builder.enter();
        builder.walk(entry);
        if builder.is_exhausted() {
            return None;
        }
        let mut built = builder.built;
        (plans, effort_left) = (builder.plans, builder.effort_left);
        if !plans.needs_another_pass() {
            built.graph.remove_dead_nodes();
            built.shapes.sort_unstable_by_key(|shape| shape.0);
            built.shapes.dedup();
            built.properties.sort_unstable();
            built.properties.dedup();
            return Some(built);
        }
    }
}

impl<'h> Builder<'h> {
    fn enter(&mut self) {
        let (block, code) = (self.new_block(), self.frame.code.get());
        self.start_block(block);
        self.built.graph.extent = code.register_count();
        self.state.slots.resize(HEADER_WORDS + code.register_count(), state::Slot::UNKNOWN);
        if self.built.is_callable {
            let (cleared, undefined) = (code.registers_to_clear(code.first_variable()), self.value(Raw::UNDEFINED));
            cleared.into_iter().flatten().for_each(|register| self.set_slot(register as i32, undefined));
        }
        if self.built.is_callable && code.entry() != code.object_entry() {
            self.state.slots[HEADER_WORDS].stored = Some(super::types::Type::OBJECT);
        }
        // Most functions have one closure, whose captures are then constants.
        let has_captures = !code.info.captures.is_empty() && !self.has_failed();
        if let Some(closure) = self.only_target(self.frame.function.closure.get()).filter(|_| has_captures) {
            let callee = self.slot(-1);
            let closure = self.guard_value(callee, closure);
            self.state.slots[HEADER_WORDS - 1].value = closure;
        }
        self.poll();
    }

    /// Builds the current frame's function from an instruction on.
    fn walk(&mut self, entry: usize) {
        let (function, code, path) = (Rc::clone(&self.frame.function), self.frame.code, self.frame.path);
        let request = Request {
            function: &function,
            entry,
            prunes: self.prunes,
            may_peel: &|start| !self.is_peeling && self.plans.may_peel(path, start),
            call_at: &|index| self.call_outlook(&function, index),
        };
        let flow = Flow::new(&request, function.liveness(code), code.get().register_count());
        let (outer_depth, was_peeling) = (self.loop_depth, self.is_peeling);
        let mut walk = control::Walk::new(&flow);
        walk.pending[0].extend(self.take_edge());
        for &current in &flow.order {
            let block = &flow.blocks[current];
            walk.current = current;
            self.frame.index = block.instructions.start;
            self.loop_depth = outer_depth.saturating_add(block.depth);
            self.is_peeling = was_peeling || block.is_peeled();
            self.merge(std::mem::take(&mut walk.pending[current]), Some(block.instructions.start));
            walk.is_done[current] = true;
            if self.block.is_none() {
                continue;
            }
            if block.starts_peeling {
                self.start_peeling();
            }
            if let Some(number) = block.heads {
                walk.heads[current] = Some(self.open_loop(&flow, number));
            }
            if block.instructions.is_empty() {
                self.exit(Purpose::NeverRan);
            }
            for index in block.instructions.clone() {
                if self.is_exhausted() {
                    self.block = None;
                }
                if self.block.is_some() {
                    self.built.work = self.built.work.saturating_add(if block.depth > 0 { usize::MAX } else { 1 });
                    self.begin_instruction(index);
                    self.instruction(&mut walk);
                }
            }
            if self.block.is_some() {
                self.go_to(block.instructions.end, &mut walk);
            }
        }
        (self.loop_depth, self.is_peeling) = (outer_depth, was_peeling);
    }

    fn spend(&mut self, effort: usize) {
        self.effort_left = self.effort_left.saturating_sub(effort);
    }

    fn is_exhausted(&self) -> bool {
        self.effort_left == 0 || self.built.graph.nodes.len() > MAX_NODES
    }

    fn feedback(&self) -> Feedback {
        self.frame.function.sites[self.frame.index].feedback.get()
    }

    fn has_failed(&self) -> bool {
        self.feedback().has(seen::FAILED_GUESS)
    }

    fn only_target(&self, target: Target) -> Option<Raw<'h>> {
        if let Target::One(cell, _) = target { cell.get(self.agent) } else { None }
    }

    fn poll(&mut self) {
        let (snapshot, poll) = (self.snapshot(Purpose::Interrupt), self.effect(Op::Poll, &[]));
        self.built.graph.nodes[poll.index()].snapshot = Some(snapshot);
        self.state.forget(super::ir::Memory::AGE);
    }
}
