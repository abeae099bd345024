//! What the builder knows at one place: the values of the frames' slots, and facts about values and memory.
use super::Builder;
use crate::code::HEADER_WORDS;
use crate::jit::ir::{Condition, Memory, NodeId, Op, Purpose, Repr, Snapshot};
use crate::jit::types::Type;
use pellucid_lang::bytecode::Register;
use std::rc::Rc;

/// Beyond this, the oldest facts are dropped.
const MAX_FACTS: usize = 160;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Slot {
    /// `NodeId::NONE` if only the frame has the value.
    pub value: NodeId,
    /// What is known of the frame's word, unless that is out of date.
    pub stored: Option<Type>,
}

impl Slot {
    pub const UNKNOWN: Slot = Slot::in_frame(Type::ANY);

    pub const fn in_frame(stored: Type) -> Slot {
        Slot { value: NodeId::NONE, stored: Some(stored) }
    }
}

/// An operation that has been done, and that would give the same result again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Fact {
    pub inputs: [NodeId; 2],
    pub op: Op,
    pub is_checked: bool,
    pub result: NodeId,
}

#[derive(Clone, Default)]
pub struct State {
    /// They start with the header of the first frame.
    pub slots: Vec<Slot>,
    pub facts: Vec<Fact>,
    /// What checks have shown about the types of values.
    pub types: Vec<(NodeId, Type)>,
    /// What has been written since the head of each loop, by the loop's key.
    pub effects: Vec<(u64, Memory)>,
    /// The current instruction's snapshot for failed guesses, once it has been made.
    pub snapshot: Option<u32>,
    /// While profiling, the latest instruction whose work no sample has followed yet.
    pub unsampled: Option<usize>,
}

impl State {
    /// Roughly, in words.
    pub fn size(&self) -> usize {
        self.slots.len() + self.types.len() + 2 * self.facts.len()
    }

    pub fn find(&self, op: Op, inputs: [NodeId; 2], must_be_checked: bool) -> Option<NodeId> {
        let fact =
            self.facts.iter().rfind(|it| it.inputs == inputs && it.op == op && it.is_checked >= must_be_checked)?;
        Some(fact.result)
    }

    pub fn has(&self, op: Op, value: NodeId) -> bool {
        self.find(op, [value, NodeId::NONE], false).is_some()
    }

    pub fn learn(&mut self, op: Op, inputs: [NodeId; 2], is_checked: bool, result: NodeId) {
        if self.facts.len() == MAX_FACTS {
            self.facts.drain(..MAX_FACTS / 4);
        }
        self.facts.push(Fact { inputs, op, is_checked, result });
    }

    pub fn learn_of(&mut self, op: Op, value: NodeId, result: NodeId) {
        self.learn(op, [value, NodeId::NONE], true, result);
    }

    pub fn note_effects(&mut self, written: Memory) {
        self.effects.iter_mut().for_each(|(_, effects)| *effects = effects.with(written));
    }

    pub fn forget(&mut self, written: Memory) {
        self.facts.retain(|fact| !fact.op.reads().overlaps(written));
        self.note_effects(written);
    }

    pub fn shapes_of(&self, value: NodeId) -> Option<[u32; 4]> {
        self.facts.iter().rev().filter(|fact| fact.inputs[0] == value).find_map(|fact| match fact.op {
            Op::Guard(Condition::HasShape(shapes), true) => Some(shapes),
            _ => None,
        })
    }

    /// Keeps the facts that also hold in another state.
    pub fn intersect(&mut self, other: &State) {
        let shared = self.facts.iter().zip(&other.facts).take_while(|(a, b)| a == b).count();
        let own = self.facts.split_off(shared);
        self.facts.extend(own.into_iter().filter(|fact| other.facts[shared..].contains(fact)));
        self.types.retain_mut(|(value, known)| {
            other.types.iter().find(|it| it.0 == *value).inspect(|it| *known = *known | it.1).is_some()
        });
        self.effects.retain_mut(|(key, effects)| {
            other.effects.iter().find(|it| it.0 == *key).inspect(|it| *effects = effects.with(it.1)).is_some()
        });
        (self.snapshot, self.unsampled) = (None, self.unsampled.or(other.unsampled));
    }
}

pub fn position(slot: i32) -> usize {
    (slot + HEADER_WORDS as i32) as usize
}

pub fn slot_at(position: usize) -> i32 {
    position as i32 - HEADER_WORDS as i32
}

impl Builder<'_> {
    pub(super) fn type_in(&self, state: &State, value: NodeId) -> Type {
        state.types.iter().rfind(|it| it.0 == value).map_or(self.built.graph[value].result_type, |it| it.1)
    }

    pub(super) fn type_of(&self, value: NodeId) -> Type {
        self.type_in(&self.state, value)
    }

    pub(super) fn narrow(&mut self, value: NodeId, types: Type) {
        let known = self.type_of(value);
        if !known.is_within(types) && self.repr(value) == Repr::Tagged && !self.is_constant(value) {
            self.state.types.retain(|it| it.0 != value);
            if self.state.types.len() == MAX_FACTS {
                self.state.types.drain(..MAX_FACTS / 4);
            }
            self.state.types.push((value, known & types));
        }
    }

    /// What is known of the frame's word for a slot, once it is up to date.
    pub(super) fn stored_type(&self, state: &State, slot: Slot) -> Type {
        let of_value = (slot.value != NodeId::NONE).then(|| self.type_in(state, slot.value));
        match slot.stored {
            Some(stored) if of_value.is_none() || self.repr(slot.value) != Repr::Tagged => stored,
            stored => stored.unwrap_or(Type::ANY) & of_value.unwrap_or(Type::ANY),
        }
    }

    pub(super) fn slot(&mut self, slot: i32) -> NodeId {
        let Slot { value, stored } = self.state.slots[position(slot)];
        if value != NodeId::NONE {
            return value;
        }
        let loaded = self.add(Op::LoadSlot(slot), &[], Repr::Tagged, stored.unwrap_or(Type::ANY));
        self.state.slots[position(slot)].value = loaded;
        loaded
    }

    pub(super) fn set_slot(&mut self, slot: i32, value: NodeId) {
        if self.state.slots.len() <= position(slot) {
            self.state.slots.resize(position(slot) + 1, Slot::UNKNOWN);
        }
        self.state.slots[position(slot)] = Slot { value, stored: None };
        self.state.snapshot = None;
    }

    pub(super) fn slot_of(&self, register: Register) -> i32 {
        self.frame.base + i32::from(register.0)
    }

    pub(super) fn get(&mut self, register: Register) -> NodeId {
        self.slot(self.slot_of(register))
    }

    pub(super) fn set(&mut self, register: Register, value: NodeId) {
        self.set_slot(self.slot_of(register), value);
    }

    pub(super) fn flush(&mut self, position: usize) {
        if let Slot { value, stored: None } = self.state.slots[position] {
            self.effect(Op::StoreSlot(slot_at(position)), &[value]);
            self.state.slots[position].stored = Some(self.type_of(value));
        }
    }

    pub(super) fn flush_all(&mut self) {
        (0..self.state.slots.len()).for_each(|position| self.flush(position));
    }

    /// Forgets every value and fact, as a call must. The slots must have been flushed.
    pub(super) fn forget_all(&mut self) {
        self.spend(self.state.slots.len());
        for position in 0..self.state.slots.len() {
            let slot = self.state.slots[position];
            if slot.value != NodeId::NONE && !self.is_constant(slot.value) {
                self.state.slots[position] = Slot::in_frame(self.stored_type(&self.state, slot));
            }
        }
        self.state.facts.clear();
        self.state.types.clear();
        self.state.snapshot = None;
        self.state.note_effects(Memory::ALL);
    }

    /// Drops the values of the current frame's registers that are not in the set of an instruction.
    pub(super) fn prune(&self, state: &mut State, live: &crate::jit::liveness::RegisterSets, index: usize) {
        state.slots.truncate(position(self.frame.base) + self.frame.code.get().register_count());
        let registers = state.slots[position(self.frame.base)..].iter_mut().enumerate();
        registers.filter(|(register, _)| !live.has(index, *register)).for_each(|(_, slot)| *slot = Slot::UNKNOWN);
    }

    /// Keeps what the current instruction reads, or only what must outlast it.
    pub(super) fn keep_live(&mut self, keeps_operands: bool) {
        let (mut state, liveness) = (std::mem::take(&mut self.state), self.frame.function.liveness(self.frame.code));
        self.prune(&mut state, if keeps_operands { &liveness.before } else { &liveness.across }, self.frame.index);
        self.state = state;
    }

    /// The positions of the headers of the inlined frames.
    fn headers(&self) -> impl Iterator<Item = usize> + use<> {
        let bases: Vec<i32> = self.callers.iter().chain([&self.frame]).skip(1).map(|frame| frame.base).collect();
        bases.into_iter().flat_map(|base| position(base) - HEADER_WORDS..position(base))
    }

    pub(super) fn snapshot(&mut self, purpose: Purpose) -> u32 {
        if let Some(known) = self.state.snapshot.filter(|_| purpose == Purpose::Guess) {
            return known;
        }
        let (frame, slots) = (&self.frame, &self.state.slots);
        let (live, first) = (&frame.function.liveness(frame.code).before, position(frame.base));
        let store =
            |position: usize| slots[position].stored.is_none().then(|| (slot_at(position), slots[position].value));
        let stores: Vec<_> = match purpose {
            Purpose::Stack => self.headers().filter_map(store).collect(),
            _ => (0..slots.len())
                .filter(|&it| it < first || live.has(frame.index, it - first))
                .filter_map(store)
                .collect(),
        };
        self.effort_left = self.effort_left.saturating_sub(4 * stores.len() + slots.len() / 4);
        let snapshots = &mut self.built.graph.snapshots;
        snapshots.push(Snapshot {
            purpose,
            frame: frame.base,
            stores,
            function: Rc::clone(&frame.function),
            index: frame.index,
        });
        if purpose == Purpose::Guess {
            self.state.snapshot = Some(snapshots.len() as u32 - 1);
        }
        snapshots.len() as u32 - 1
    }

    /// Must come before any node that may allocate, since whatever watches allocations walks the stack.
    pub(super) fn prepare_to_allocate(&mut self) {
        if self.mode.watches_allocations {
            self.headers().for_each(|position| self.flush(position));
            let pc = self.frame.function.bytecode.pc(self.frame.index).plus(1).as_ptr().expose_provenance();
            self.effect(Op::SaveStep { frame: self.frame.base, pc }, &[]);
        }
    }

    /// While profiling, gives the ticks so far to the instruction that last did work, or to a built-in that it calls.
    pub(super) fn sample_in(&mut self, native: Option<NodeId>) {
        let Some(index) = self.state.unsampled.filter(|_| self.block.is_some()) else { return };
        let current = std::mem::replace(&mut self.frame.index, index);
        let (snapshot, sample) = (self.snapshot(Purpose::Stack), self.effect(Op::Sample, native.as_slice()));
        self.built.graph.nodes[sample.index()].snapshot = Some(snapshot);
        (self.frame.index, self.state.unsampled) = (current, None);
    }

    pub(super) fn sample(&mut self) {
        self.sample_in(None);
    }

    /// Samples unless the instruction is on the same line as the latest work.
    pub(super) fn sample_before(&mut self, index: usize) {
        if self.state.unsampled.is_some_and(|latest| self.line_of(latest) != self.line_of(index)) {
            self.sample();
        }
    }

    /// Far into a line, which must be minified, each few columns count as a line.
    #[cfg(feature = "profiler")]
    fn line_of(&self, index: usize) -> Option<(u32, u32, u32)> {
        let offset = self.frame.function.bytecode.offset(index) as u32;
        let place = self.frame.code.get().original_position(offset, || self.agent.new_function_id())?;
        Some((place.function.0, place.line, if place.column < 160 { 0 } else { place.column / 16 }))
    }

    #[cfg(not(feature = "profiler"))]
    fn line_of(&self, _: usize) -> usize {
        0
    }
}
