//! The heads of loops. The builder assumes the best of each loop, and builds the graph again if its end shows more.
use super::Builder;
use super::control::Form;
use super::state::{Slot, position, slot_at};
use crate::jit::flow::Flow;
use crate::jit::ir::{Memory, NodeId, Op};
use crate::jit::types::Type;
use hashbrown::HashMap;

/// From this pass on, nothing is assumed.
const LAST_PASS: u32 = 6;

/// What earlier passes have found out about a loop.
#[derive(Default)]
struct Plan {
    effects: Memory,
    /// By the position of a slot.
    forms: HashMap<usize, Form>,
}

#[derive(Default)]
pub struct Plans {
    by_key: HashMap<u64, Plan>,
    was_wrong: bool,
    passes: u32,
}

pub fn key_of(path: u64, index: usize) -> u64 {
    (path ^ (index as u64 + 1)).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29)
}

impl Plans {
    pub fn needs_another_pass(&mut self) -> bool {
        self.passes += 1;
        std::mem::take(&mut self.was_wrong)
    }

    pub fn may_peel(&self, path: u64, start: usize) -> bool {
        self.passes < LAST_PASS
            && self.by_key.get(&key_of(path, start)).is_none_or(|plan| !plan.effects.overlaps(Memory::CALL))
    }
}

pub struct Head {
    block: usize,
    key: u64,
    /// If these include calls, everything is in the frame at the head.
    effects: Memory,
    /// The slots that the loop may change: each one's position and form, and its phi unless it is in the frame.
    varying: Vec<(usize, Form, NodeId)>,
}

impl Builder<'_> {
    fn start_noting_effects(&mut self, key: u64) {
        self.state.effects.retain(|it| it.0 != key);
        self.state.effects.push((key, Memory::FIXED));
    }

    fn effects_since(&self, key: u64) -> Option<Memory> {
        self.state.effects.iter().find(|it| it.0 == key).map(|it| it.1)
    }

    /// What the peeled iteration writes is a good guess for the others.
    pub(super) fn start_peeling(&mut self) {
        self.start_noting_effects(!key_of(self.frame.path, self.frame.index));
    }

    pub(super) fn open_loop(&mut self, flow: &Flow, number: usize) -> Head {
        let (key, shape) = (key_of(self.frame.path, self.frame.index), &flow.loops[number]);
        let assumes_nothing = !shape.is_reducible || self.plans.passes >= LAST_PASS;
        let unpeeled = if shape.has_call { Memory::ALL } else { Memory::ALL_BUT_CALLS };
        let (function, first) = (self.frame.function.clone(), position(self.frame.base));
        let (live, index) = (&function.liveness(self.frame.code).before, self.frame.index);
        let is_written = |register: usize| flow.written.has(number, register) && live.has(index, register);
        let is_wide =
            (0..self.frame.code.get().register_count()).filter(|&it| is_written(it)).count() > super::MAX_PHIS;
        self.spend(4 * self.state.size());
        let guess = if assumes_nothing || is_wide { Memory::ALL } else { self.effects_since(!key).unwrap_or(unpeeled) };
        let plan = self.plans.by_key.entry(key).or_default();
        plan.effects = plan.effects.with(guess).with(Memory::AGE);
        let (effects, known_forms) = (plan.effects, plan.forms.clone());
        self.sample();
        self.keep_live(true);
        let varies = |position: &usize| assumes_nothing || position.checked_sub(first).is_some_and(is_written);
        let positions: Vec<usize> = (0..self.state.slots.len()).filter(varies).collect();
        let known_form = |position: usize| known_forms.get(&position).copied().unwrap_or_default();
        let (block, mut varying) = (self.new_block(), Vec::new());
        self.built.graph.blocks[block].is_cold = false;
        if effects.overlaps(Memory::CALL) {
            self.flush_all();
            self.forget_all();
            for position in positions {
                // Only a counter is likely enough to keep its type.
                let is_counter =
                    self.stored_type(&self.state, self.state.slots[position]) == Type::INT && !assumes_nothing;
                let form = known_form(position)
                    .with(Form { types: if is_counter { Type::INT } else { Type::ANY }, has_float: false });
                self.state.slots[position] = Slot::in_frame(form.types);
                varying.push((position, form, NodeId::NONE));
            }
        } else {
            for position in positions {
                let value = self.slot(slot_at(position));
                let value = self.unboxed(value);
                let form = self.form_of(&self.state, value).with(known_form(position));
                let phi = self.new_phi(block, form);
                self.pass_to_phi(phi, value);
                varying.push((position, form, phi));
            }
            varying.iter().for_each(|&(position, ..)| self.state.slots[position] = Slot::UNKNOWN);
            // What is only needed for exits should not take a register throughout the loop.
            for position in 0..self.state.slots.len() {
                if Some(self.state.slots[position].value).is_some_and(|it| it != NodeId::NONE && !self.is_constant(it))
                {
                    self.flush(position);
                }
            }
            varying.iter().for_each(|&(position, _, phi)| self.set_slot(slot_at(position), phi));
            self.state.forget(effects);
        }
        self.end_block(Op::Jump, &[], &[block]);
        self.start_block(block);
        self.state.effects.retain(|it| it.0 != !key);
        self.start_noting_effects(key);
        self.poll();
        Head { block, key, effects, varying }
    }

    pub(super) fn close_loop(&mut self, head: &Head) {
        let (effects, keeps_values) =
            (self.effects_since(head.key).unwrap_or(Memory::ALL), !head.effects.overlaps(Memory::CALL));
        if keeps_values && head.effects.with(effects) != head.effects {
            let plan = self.plans.by_key.entry(head.key).or_default();
            (plan.effects, self.plans.was_wrong) = (plan.effects.with(effects), true);
        }
        self.keep_live(true);
        if !keeps_values {
            self.flush_all();
        }
        for &(position, assumed, phi) in &head.varying {
            let value = if keeps_values { self.slot(slot_at(position)) } else { NodeId::NONE };
            let value = if keeps_values { self.unboxed(value) } else { value };
            let form = match keeps_values {
                true => self.form_of(&self.state, value),
                false => Form { types: self.stored_type(&self.state, self.state.slots[position]), has_float: false },
            };
            let widened = assumed.with(form);
            let fits_float = keeps_values && assumed.repr() == super::Repr::Float && form.types.is_within(Type::NUMBER);
            let gains_float = widened.repr() != assumed.repr();
            if !fits_float && (widened.types != assumed.types || gains_float) {
                let known = self.plans.by_key.entry(head.key).or_default().forms.entry(position).or_default();
                // Types are widened in large steps, so that few passes are needed.
                let types = if widened.types.is_within(Type::NUMBER) { widened.types } else { Type::ANY };
                (*known, self.plans.was_wrong) = (known.with(Form { types, ..widened }), true);
            } else if keeps_values {
                self.pass_to_phi(phi, value);
            }
        }
        self.end_block(Op::Jump, &[], &[head.block]);
    }
}
