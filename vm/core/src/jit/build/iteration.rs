//! Iteration over plain arrays, whose record holds the array and an index.
use super::Builder;
use super::control::Edge;
use crate::cells::names;
use crate::code::Load;
use crate::gc::Raw;
use crate::jit::feedback::seen;
use crate::jit::ir::{Comparison, IntOp, Memory, NodeId};
use crate::jit::layout::ARRAY_LENGTH;
use crate::jit::types::Type;
use crate::object::Instantiating;
use crate::realm::Intrinsic;
use pellucid_lang::bytecode::{Opcode, Register};

impl<'h> Builder<'h> {
    fn of_array_iterators(&mut self, key: crate::cells::Key) -> Option<Raw<'h>> {
        let prototype = self.agent.intrinsic(Intrinsic::ArrayIteratorPrototype.builtin());
        Some(self.inherited(Some(prototype), key)?.map_or(Raw::UNDEFINED, |it| it.0))
    }

    /// The array and the index of a record that has only been seen to hold those.
    fn array_record(&mut self, record: Register) -> Option<[NodeId; 2]> {
        let (array, state, feedback) = (self.get(record), self.get(record.plus(2)), self.feedback());
        let is_plain = feedback.types[0] == Type::INT && !feedback.has(seen::OUT_OF_BOUNDS | seen::FAILED_GUESS);
        is_plain.then(|| [self.int(state), self.guard_type(array, Type::ARRAY)])
    }

    fn advance(&mut self, record: Register, [index, array]: [NodeId; 2]) {
        let (element, one) = (self.present_element(array, index), self.int_constant(1));
        let next = self.int_operation(IntOp::Add, index, one, false);
        self.set(record.plus(2), next);
        self.set(self.register(1), element);
    }

    /// The edges on which an `IteratorNext` jumps and falls through.
    pub(super) fn array_step(&mut self, opcode: Opcode) -> Option<[Option<Edge>; 2]> {
        let record = (opcode == Opcode::IteratorNext).then(|| self.register(2))?;
        let [index, array] = self.array_record(record)?;
        let length = self.load_int(array, ARRAY_LENGTH, Memory::LENGTH);
        let [has_more, has_ended] = self.branch(self.compare_ints(Comparison::Below, index, length));
        let taken = self.resume(has_more).then(|| {
            self.advance(record, [index, array]);
            self.take_edge()
        });
        let passed = self.resume(has_ended).then(|| {
            let finished = self.value(Raw::NULL);
            self.set(record.plus(2), finished);
            self.take_edge()
        });
        Some([taken.flatten(), passed.flatten()])
    }

    pub(super) fn array_iteration(&mut self, opcode: Opcode) -> Option<()> {
        match opcode {
            Opcode::IteratorStart => {
                let (record, array) = (self.register(1), self.operand(2));
                (self.guess(array, self.feedback().types[0]) == Type::ARRAY).then_some(())?;
                let shapes = self.likely_shapes(array).filter(|shapes| !shapes.is_empty())?;
                for &shape in &shapes {
                    let Load::Inherited(values) = self.plan_load(shape, names::symbol_iterator)? else { return None };
                    self.agent.is_intrinsic(values, Intrinsic::ArrayValues.builtin()).then_some(())?;
                }
                let next = self.of_array_iterators(names::next)?;
                let is_plain = self.agent.is_intrinsic(next, Intrinsic::ArrayIteratorNext.builtin());
                (is_plain && shapes.iter().all(|&shape| self.agent.shapes.is_alive(shape))).then_some(())?;
                let test = self.has_shape(array, &shapes);
                self.guard(test);
                let words = [self.guard_type(array, Type::ARRAY), self.value(Raw::UNDEFINED), self.int_constant(0)];
                (0..).zip(words).for_each(|(word, value)| self.set(record.plus(word), value));
            }
            Opcode::IteratorTake => {
                let record = self.register(2);
                let position = self.array_record(record)?;
                self.advance(record, position);
            }
            _ => {
                let register = self.register(1).plus(2);
                let state = self.get(register);
                let types = self.guess(state, self.feedback().types[0]);
                let has_no_return = types == Type::NULL || self.of_array_iterators(names::return_)? == Raw::UNDEFINED;
                (types.is_only(Type::INT | Type::NULL) && has_no_return).then_some(())?;
                self.guard(self.has_type(state, if types == Type::NULL { types } else { Type::NUMBER | Type::NULL }));
                let finished = self.value(Raw::NULL);
                self.set(register, finished);
            }
        }
        Some(())
    }
}
