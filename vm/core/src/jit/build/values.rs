//! Adds nodes: constants, conversions, guards, loads and stores.
use super::Builder;
use super::conditions::Test;
use crate::cells::ShapeId;
use crate::gc::Raw;
use crate::jit::helpers::Helper;
use crate::jit::ir::{Comparison, Condition, FloatOp, IntOp, Memory, Node, NodeId, Op, Purpose, Repr};
use crate::jit::types::Type;
use crate::object::wrap_to_int32;
use std::cell::Cell;

fn padded<const N: usize>(inputs: &[NodeId]) -> [NodeId; N] {
    std::array::from_fn(|index| inputs.get(index).copied().unwrap_or(NodeId::NONE))
}

pub fn usual_type(repr: Repr) -> Type {
    match repr {
        Repr::Int => Type::INT,
        Repr::Float => Type::DOUBLE,
        _ => Type::ANY,
    }
}

impl<'h> Builder<'h> {
    pub(super) fn node(&self, value: NodeId) -> &Node {
        &self.built.graph[value]
    }

    pub(super) fn repr(&self, value: NodeId) -> Repr {
        self.node(value).repr
    }

    pub(super) fn is_constant(&self, value: NodeId) -> bool {
        self.node(value).op.is_constant()
    }

    /// A node that is in no block yet.
    pub(super) fn new_node(&mut self, op: Op, inputs: &[NodeId], repr: Repr, result_type: Type) -> NodeId {
        let input_type =
            inputs.first().filter(|&&input| input != NodeId::NONE).map_or(Type::ANY, |&input| self.type_of(input));
        self.built.graph.nodes.push(Node { op, inputs: padded(inputs), repr, result_type, input_type, snapshot: None });
        NodeId(self.built.graph.nodes.len() as u32 - 1)
    }

    pub(super) fn add(&mut self, op: Op, inputs: &[NodeId], repr: Repr, result_type: Type) -> NodeId {
        let node = self.new_node(op, inputs, repr, result_type);
        if let Some(block) = self.block {
            self.built.graph.blocks[block].nodes.push(node);
        }
        if self.mode.samples && !matches!(op, Op::LoadSlot(_) | Op::StoreSlot(_) | Op::Tag | Op::Jump | Op::Count(..)) {
            self.state.unsampled = Some(self.frame.index);
        }
        node
    }

    pub(super) fn effect(&mut self, op: Op, inputs: &[NodeId]) -> NodeId {
        self.add(op, inputs, Repr::Nothing, Type::NONE)
    }

    /// Adds a node that may exit.
    pub(super) fn add_checked(&mut self, op: Op, inputs: &[NodeId], repr: Repr, result_type: Type) -> NodeId {
        let (snapshot, node) = (self.snapshot(Purpose::Guess), self.add(op, inputs, repr, result_type));
        self.built.graph.nodes[node.index()].snapshot = Some(snapshot);
        node
    }

    fn reuse(&mut self, op: Op, inputs: &[NodeId], is_checked: bool, repr: Repr, result_type: Type) -> NodeId {
        self.state.find(op, padded(inputs), is_checked).unwrap_or_else(|| {
            let node = if is_checked {
                self.add_checked(op, inputs, repr, result_type)
            } else {
                self.add(op, inputs, repr, result_type)
            };
            self.state.learn(op, padded(inputs), is_checked, node);
            node
        })
    }

    /// `add`, unless the result is known already.
    pub(super) fn pure(&mut self, op: Op, inputs: &[NodeId], repr: Repr) -> NodeId {
        self.reuse(op, inputs, false, repr, usual_type(repr))
    }

    pub(super) fn checked(&mut self, op: Op, inputs: &[NodeId], repr: Repr) -> NodeId {
        self.reuse(op, inputs, true, repr, usual_type(repr))
    }

    fn constant(&mut self, op: Op, key: (u8, u64), repr: Repr, result_type: Type) -> NodeId {
        self.constants.get(&(key.0, repr, key.1)).copied().unwrap_or_else(|| {
            let node = self.new_node(op, &[], repr, result_type);
            self.constants.insert((key.0, repr, key.1), node);
            node
        })
    }

    pub(super) fn int_constant(&mut self, int: i32) -> NodeId {
        let bits = u64::from(int as u32);
        self.constant(Op::Constant(bits), (0, bits), Repr::Int, Type::INT)
    }

    pub(super) fn float_constant(&mut self, float: f64) -> NodeId {
        let bits = if float.is_nan() { f64::NAN } else { float }.to_bits();
        self.constant(Op::Constant(bits), (0, bits), Repr::Float, Type::DOUBLE)
    }

    /// A word that points to no cell.
    pub(super) fn word(&mut self, bits: u64, result_type: Type) -> NodeId {
        self.constant(Op::Constant(bits), (0, bits), Repr::Tagged, result_type)
    }

    pub(super) fn caller_word(&mut self, frame: i32) -> NodeId {
        self.constant(Op::Caller(frame), (1, frame as u64), Repr::Tagged, Type::ANY)
    }

    pub(super) fn value(&mut self, value: Raw<'h>) -> NodeId {
        match (value.as_int(), value.as_number(), Type::of(value)) {
            (Some(int), ..) => self.int_constant(int),
            (_, Some(float), _) => self.float_constant(float),
            (.., types) if !types.may_be_cell() => self.word(value.bits(), types),
            (.., types) => {
                let index = self.built.cells.len() as u32;
                let node = self.constant(Op::Cell(index), (2, value.bits()), Repr::Tagged, types);
                if self.node(node).op == Op::Cell(index) {
                    self.built.cells.push(value);
                }
                node
            }
        }
    }

    pub(super) fn known_cell(&self, value: NodeId) -> Option<Raw<'h>> {
        if let Op::Cell(index) = self.node(value).op { Some(self.built.cells[index as usize]) } else { None }
    }

    pub(super) fn known_int(&self, value: NodeId) -> Option<i32> {
        self.known_number(value).and_then(|number| Raw::number(number).as_int())
    }

    pub(super) fn known_number(&self, value: NodeId) -> Option<f64> {
        match (self.node(value).op, self.repr(value)) {
            (Op::Constant(bits), Repr::Int) => Some((bits as i32).into()),
            (Op::Constant(bits), Repr::Float) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    pub(super) fn rely_on_shape(&mut self, shape: ShapeId) {
        // Planning another access may have renumbered it, and then no object has it.
        if self.agent.shapes.is_alive(shape) {
            self.agent.shapes.get_mut(shape).is_cached = true;
        }
        self.built.shapes.push(shape);
    }

    /// The types to compile an operand for, from what is known of it and what has been seen.
    pub(super) fn guess(&self, value: NodeId, seen: Type) -> Type {
        let known = self.type_of(value);
        if known.may_be(seen) { known & seen } else { known }
    }

    pub(super) fn tagged(&mut self, value: NodeId) -> NodeId {
        match (self.repr(value), self.node(value).boxed_constant()) {
            (Repr::Int | Repr::Float, Some(bits)) => self.word(bits, self.type_of(value)),
            (Repr::Int | Repr::Float, None) => self.add(Op::Tag, &[value], Repr::Tagged, self.type_of(value)),
            _ => value,
        }
    }

    /// The cheapest form that the value is known in.
    pub(super) fn unboxed(&self, value: NodeId) -> NodeId {
        match self.node(value).op {
            Op::Tag => self.node(value).inputs[0],
            // The exact cost can depend on how a whole number is boxed.
            _ if self.mode.is_metered && self.type_of(value) != Type::INT => value,
            _ if self.repr(value) == Repr::Tagged => {
                self.state.find(Op::ToInt, [value, NodeId::NONE], false).unwrap_or(value)
            }
            _ => value,
        }
    }

    /// Exits unless the value is an integer of 32 bits.
    pub(super) fn int(&mut self, value: NodeId) -> NodeId {
        let value = self.unboxed(value);
        match self.known_int(value) {
            Some(int) => self.int_constant(int),
            None if self.repr(value) == Repr::Int => value,
            None => self.convert(Op::ToInt, value, Repr::Int, Type::INT),
        }
    }

    fn convert(&mut self, op: Op, value: NodeId, repr: Repr, certain: Type) -> NodeId {
        let result = self.reuse(op, &[value], false, repr, usual_type(repr));
        if self.node(result).snapshot.is_none()
            && result.index() + 1 == self.built.graph.nodes.len()
            && !self.type_of(value).is_only(certain)
        {
            self.built.graph.nodes[result.index()].snapshot = Some(self.snapshot(Purpose::Guess));
        }
        let takes_oddballs = matches!(op, Op::ToFloat(true) | Op::Truncate(true));
        self.narrow(value, if takes_oddballs { Type::NUMBER | Type::ODDBALL } else { Type::NUMBER });
        result
    }

    /// Exits unless the value is a number, or has one of the other types in `seen` that convert without a call.
    pub(super) fn float(&mut self, value: NodeId, seen: Type) -> NodeId {
        let value = self.unboxed(value);
        match self.known_number(value) {
            Some(number) => self.float_constant(number),
            None if self.repr(value) == Repr::Float => value,
            None if self.node(value).op == Op::TagNumber => self.node(value).inputs[0],
            None => {
                let takes_oddballs = (self.type_of(value) & seen).may_be(Type::ODDBALL);
                self.convert(Op::ToFloat(takes_oddballs), value, Repr::Float, Type::NUMBER)
            }
        }
    }

    /// `ToInt32`, which takes what `float` takes.
    pub(super) fn truncated(&mut self, value: NodeId, seen: Type) -> NodeId {
        let value = self.unboxed(value);
        if let Some(number) = self.known_number(value) {
            return self.int_constant(wrap_to_int32(number));
        }
        if self.is_small_sum(value, 6) {
            return self.wrapped_sum(value);
        }
        self.convert(Op::Truncate(self.guess(value, seen).may_be(Type::ODDBALL)), value, Repr::Int, Type::NUMBER)
    }

    /// Whether the value is a sum of so few integers, or small multiples of them, that no float has rounded it.
    fn is_small_sum(&self, value: NodeId, depth: u8) -> bool {
        let Node { op, inputs: [a, b, _], repr, .. } = *self.node(value);
        match op {
            _ if repr == Repr::Int => true,
            Op::Constant(_) => {
                self.known_number(value).is_some_and(|it| it.fract() == 0.0 && it.abs() <= 2f64.powi(32))
            }
            Op::ToFloat(_) => self.repr(a) == Repr::Int,
            Op::UnsignedToFloat => true,
            Op::Float(FloatOp::Multiply) => {
                self.known_int(b).is_some_and(|it| it.unsigned_abs() <= 1 << 14)
                    && self.is_small_sum(a, 0)
                    && self.node(a).op != op
            }
            Op::Float(FloatOp::Add | FloatOp::Subtract) => {
                depth > 0 && self.is_small_sum(a, depth - 1) && self.is_small_sum(b, depth - 1)
            }
            _ => false,
        }
    }

    fn wrapped_sum(&mut self, value: NodeId) -> NodeId {
        let Node { op, inputs: [a, b, _], repr, .. } = *self.node(value);
        match op {
            _ if repr == Repr::Int => value,
            Op::Constant(bits) => self.int_constant(wrap_to_int32(f64::from_bits(bits))),
            Op::Float(op) => {
                let inputs = [self.wrapped_sum(a), self.wrapped_sum(b)];
                self.pure(
                    Op::Int(match op {
                        FloatOp::Add => IntOp::Add,
                        FloatOp::Subtract => IntOp::Subtract,
                        _ => IntOp::Multiply,
                    }),
                    &inputs,
                    Repr::Int,
                )
            }
            _ => a,
        }
    }

    /// Exits unless the test holds. The code after a test that cannot hold is built all the same.
    pub(super) fn guard(&mut self, test: Test) {
        match test {
            Test::Known(true) => {}
            Test::Known(false) => {
                let inputs = [self.value(Raw::TRUE), self.value(Raw::FALSE)];
                self.add_checked(Op::Guard(Condition::Identical, true), &inputs, Repr::Nothing, Type::NONE);
            }
            Test::Is(condition, inputs, outcome) => {
                self.add_checked(Op::Guard(condition, outcome), &inputs, Repr::Nothing, Type::NONE);
                self.assume(test);
            }
        }
    }

    /// Returns the value, boxed.
    pub(super) fn guard_type(&mut self, value: NodeId, types: Type) -> NodeId {
        let test = self.has_type(value, types);
        self.guard(test);
        self.tagged(value)
    }

    pub(super) fn guard_present(&mut self, value: NodeId) {
        let test = self.has_type(value, Type::EMPTY);
        self.guard(!test);
    }

    /// Returns the constant.
    pub(super) fn guard_value(&mut self, value: NodeId, expected: Raw<'h>) -> NodeId {
        let expected = self.value(expected);
        let test = self.identical(value, expected);
        self.guard(test);
        expected
    }

    pub(super) fn guard_below(&mut self, index: NodeId, limit: NodeId) {
        self.guard(self.compare_ints(Comparison::Below, index, limit));
    }

    pub(super) fn guard_not_negative(&mut self, int: NodeId) {
        let zero = self.int_constant(0);
        self.guard(self.compare_ints(Comparison::GreaterEqual, int, zero));
    }

    pub(super) fn load(&mut self, cell: NodeId, offset: i32, memory: Memory, result_type: Type) -> NodeId {
        self.reuse(Op::Load(offset, memory), &[cell], false, Repr::Tagged, result_type)
    }

    /// The low half of a word.
    pub(super) fn load_int(&mut self, cell: NodeId, offset: i32, memory: Memory) -> NodeId {
        self.pure(Op::Load(offset, memory), &[cell], Repr::Int)
    }

    pub(super) fn load_element(&mut self, list: NodeId, index: NodeId) -> NodeId {
        self.reuse(Op::LoadElement, &[list, index], false, Repr::Tagged, Type::VALUE | Type::EMPTY)
    }

    fn needs_barrier(&self, cell: NodeId, value: NodeId) -> bool {
        self.type_of(value).may_be_cell() && !self.state.has(Op::IsNew, cell)
    }

    /// Stores in a word that nothing else can have loaded.
    pub(super) fn initialize(&mut self, cell: NodeId, offset: i32, value: NodeId) {
        let (boxed, has_barrier) = (self.tagged(value), self.needs_barrier(cell, value));
        self.effect(Op::Store { offset, has_barrier }, &[cell, boxed]);
    }

    pub(super) fn store(&mut self, cell: NodeId, offset: i32, memory: Memory, value: NodeId) {
        self.initialize(cell, offset, value);
        self.state.forget(memory);
        self.state.learn_of(Op::Load(offset, memory), cell, value);
    }

    pub(super) fn store_int(&mut self, cell: NodeId, offset: i32, memory: Memory, int: NodeId) {
        self.effect(Op::Store { offset, has_barrier: false }, &[cell, int]);
        self.state.forget(memory);
        self.state.learn_of(Op::Load(offset, memory), cell, int);
    }

    pub(super) fn store_element(&mut self, list: NodeId, index: NodeId, value: NodeId) {
        let (boxed, has_barrier) = (self.tagged(value), self.needs_barrier(list, value));
        self.effect(Op::StoreElement { has_barrier }, &[list, index, boxed]);
        self.state.forget(Memory::ELEMENT);
        self.state.learn(Op::LoadElement, [list, index], false, value);
    }

    pub(super) fn helper(&mut self, helper: Helper, inputs: &[NodeId], repr: Repr, result_type: Type) -> NodeId {
        self.prepare_to_allocate();
        self.add(Op::Helper(helper), inputs, repr, result_type)
    }

    pub(super) fn count(&mut self, counter: &Cell<u64>, amount: u32) {
        if amount != 0 {
            self.effect(Op::Count(counter.as_ptr().expose_provenance(), amount), &[]);
        }
    }
}
