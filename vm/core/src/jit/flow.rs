//! The graph of basic blocks that one compilation walks. It has only the code that has run, and copies some of it:
//!
//! - The first iteration of a small inner loop is *peeled*. What it checks and loads is then known in the loop itself,
//!   which is how guards are hoisted.
//! - A loop that is entered while it runs gets a copy, so that the loops around it still enter it from its start.
use super::feedback::Function;
use super::liveness::{Liveness, RegisterSets};
use crate::interpreter::nested::leaves_frame;
use hashbrown::HashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::{Range, RangeInclusive};

/// A loop is peeled only if at most this many of its instructions have run.
const MAX_PEELED: usize = 160;

/// Which copy of its instructions a block is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Copy {
    has_left_entered_loop: bool,
    /// In a peeled iteration, the instruction at which that began.
    peeled_from: Option<usize>,
}

pub struct Block {
    /// Empty if its first instruction has never run.
    pub instructions: Range<usize>,
    copy: Copy,
    /// The first instruction of each successor, and its block.
    successors: Vec<(usize, usize)>,
    predecessors: Vec<usize>,
    /// How many loops it is in.
    pub depth: u8,
    /// The loop that starts here.
    pub heads: Option<usize>,
    /// A peeled iteration starts here.
    pub starts_peeling: bool,
}

impl Block {
    pub fn is_peeled(&self) -> bool {
        self.copy.peeled_from.is_some()
    }
}

pub struct Loop {
    /// Whether it can be entered only through its head.
    pub is_reducible: bool,
    /// Whether it has a call that is not expected to be carried out in place.
    pub has_call: bool,
}

pub struct Flow {
    /// The first is the entry.
    pub blocks: Vec<Block>,
    /// Each block comes after its predecessors, apart from those that end a loop's iteration.
    pub order: Vec<usize>,
    pub loops: Vec<Loop>,
    /// The registers that each loop writes.
    pub written: RegisterSets,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CallOutlook {
    MayBeInlined,
    Real,
}

pub struct Request<'a> {
    pub function: &'a Function,
    pub entry: usize,
    /// Whether code that has never run is left out.
    pub prunes: bool,
    /// Whether the loop that is entered at this instruction may be peeled.
    pub may_peel: &'a dyn Fn(usize) -> bool,
    pub call_at: &'a dyn Fn(usize) -> Option<CallOutlook>,
}

impl Request<'_> {
    fn has_run(&self, index: usize) -> bool {
        !self.prunes || self.function.has_run(index)
    }

    /// The instructions of each loop that has no other inside it.
    fn inner_loops(&self) -> Vec<RangeInclusive<usize>> {
        let mut loops: Vec<RangeInclusive<usize>> = Vec::new();
        for end in (0..self.function.bytecode.len()).filter(|&index| self.has_run(index)) {
            let Some(start) = self.function.bytecode.target(end).filter(|&target| target <= end) else { continue };
            match loops.last_mut() {
                Some(last) if *last.start() == start => *last = start..=end,
                Some(last) if *last.end() >= start => {}
                _ => loops.push(start..=end),
            }
        }
        loops
    }

    fn blocks(&self) -> Vec<Block> {
        let (bytecode, loops) = (&self.function.bytecode, self.inner_loops());
        let mut is_target = vec![false; bytecode.len() + 1];
        (0..bytecode.len()).filter_map(|index| bytecode.target(index)).for_each(|target| is_target[target] = true);
        let loop_of = |index: usize| loops.iter().find(|range| range.contains(&index));
        let peeling = |start: usize| {
            let mut body = loop_of(start)?.clone().filter(|&index| self.has_run(index));
            let is_small = body.clone().count() <= MAX_PEELED && (self.may_peel)(start);
            (is_small && body.all(|index| (self.call_at)(index) != Some(CallOutlook::Real))).then_some(start)
        };
        let entered = loop_of(self.entry);
        let next_copy = |copy: Copy, from: usize, to: usize| Copy {
            has_left_entered_loop: copy.has_left_entered_loop || !entered.is_some_and(|range| range.contains(&to)),
            peeled_from: if loop_of(from) == loop_of(to) {
                copy.peeled_from.filter(|&it| it != to)
            } else {
                peeling(to)
            },
        };
        let new_block = |start: usize, copy: Copy| Block {
            instructions: start..start,
            copy,
            successors: Vec::new(),
            predecessors: Vec::new(),
            depth: 0,
            heads: None,
            starts_peeling: copy.peeled_from == Some(start),
        };
        let first = Copy { has_left_entered_loop: entered.is_none(), peeled_from: peeling(self.entry) };
        let (mut blocks, mut known) = (vec![new_block(self.entry, first)], HashMap::new());
        known.insert((self.entry, first), 0);
        let mut current = 0;
        while let Some(&Block { instructions: Range { start, .. }, copy, .. }) = blocks.get(current) {
            if self.has_run(start) {
                let goes_on = |index: usize| {
                    let is_straight = bytecode.falls_through(index) && bytecode.target(index).is_none();
                    is_straight
                        && !leaves_frame(bytecode.opcode(index))
                        && !is_target[index + 1]
                        && self.has_run(index + 1)
                };
                let last = (start..).find(|&index| !goes_on(index)).unwrap_or(start);
                blocks[current].instructions = start..last + 1;
                for next in bytecode.successors(last).filter(|_| !leaves_frame(bytecode.opcode(last))) {
                    let copy = next_copy(copy, last, next);
                    let successor = *known.entry((next, copy)).or_insert_with(|| {
                        blocks.push(new_block(next, copy));
                        blocks.len() - 1
                    });
                    if !blocks[current].successors.contains(&(next, successor)) {
                        blocks[current].successors.push((next, successor));
                        blocks[successor].predecessors.push(current);
                    }
                }
            }
            current += 1;
        }
        blocks
    }
}

/// The edges that lead back to a block which a depth-first search is still in, as pairs of their target and source.
fn back_edges(blocks: &[Block]) -> Vec<(usize, usize)> {
    let (mut is_seen, mut is_open) = (vec![false; blocks.len()], vec![false; blocks.len()]);
    let (mut path, mut found) = (vec![(0, 0)], Vec::new());
    (is_seen[0], is_open[0]) = (true, true);
    while let Some((block, taken)) = path.pop() {
        let Some(&(_, next)) = blocks[block].successors.get(taken) else {
            is_open[block] = false;
            continue;
        };
        path.push((block, taken + 1));
        if is_open[next] {
            found.push((next, block));
        } else if !is_seen[next] {
            (is_seen[next], is_open[next]) = (true, true);
            path.push((next, 0));
        }
    }
    found.sort_unstable();
    found
}

/// Keeps the order of the bytecode as far as the edges allow.
fn forward_order(blocks: &[Block], back_edges: &[(usize, usize)]) -> Vec<usize> {
    let mut waits: Vec<usize> = blocks.iter().map(|block| block.predecessors.len()).collect();
    back_edges.iter().for_each(|&(head, _)| waits[head] -= 1);
    let rank =
        |index: usize| Reverse((blocks[index].copy.has_left_entered_loop, blocks[index].instructions.start, index));
    let (mut ready, mut order) = (BinaryHeap::from([rank(0)]), Vec::with_capacity(blocks.len()));
    while let Some(Reverse((.., block))) = ready.pop() {
        order.push(block);
        for &(_, next) in &blocks[block].successors {
            if back_edges.binary_search(&(next, block)).is_err() {
                waits[next] -= 1;
                ready.extend((waits[next] == 0).then(|| rank(next)));
            }
        }
    }
    order
}

impl Flow {
    pub fn new(request: &Request, liveness: &Liveness, registers: usize) -> Flow {
        let mut blocks = request.blocks();
        let back_edges = back_edges(&blocks);
        let by_head: Vec<_> = back_edges.chunk_by(|a, b| a.0 == b.0).collect();
        let (mut loops, mut written) = (Vec::new(), RegisterSets::new(by_head.len(), registers));
        let mut last_loop = vec![usize::MAX; blocks.len()];
        for (number, edges) in by_head.into_iter().enumerate() {
            let head = edges[0].0;
            blocks[head].heads = Some(number);
            let mut has_call = false;
            let mut pending: Vec<usize> = edges.iter().map(|&(_, source)| source).chain([head]).collect();
            while let Some(index) = pending.pop() {
                if std::mem::replace(&mut last_loop[index], number) != number {
                    let block = &mut blocks[index];
                    block.depth = block.depth.saturating_add(1);
                    block.instructions.clone().for_each(|it| written.add_set(number, &liveness.written, it));
                    has_call |= block.instructions.clone().any(|it| (request.call_at)(it).is_some());
                    pending.extend(block.predecessors.iter().filter(|_| index != head));
                }
            }
            loops.push(Loop { is_reducible: head == 0 || last_loop[0] != number, has_call });
        }
        Flow { order: forward_order(&blocks, &back_edges), blocks, loops, written }
    }

    /// The block that follows `block` at this instruction.
    pub fn successor(&self, block: usize, instruction: usize) -> usize {
        let found = self.blocks[block].successors.iter().find(|&&(start, _)| start == instruction);
        found.expect("the instruction can follow the block").1
    }
}
