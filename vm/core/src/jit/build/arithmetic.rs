//! Arithmetic on integers and floats, and the joining of strings.
use super::Builder;
use crate::abstract_ops::operators;
use crate::jit::feedback::seen;
use crate::jit::helpers::Helper;
use crate::jit::ir::{Comparison, FloatOp, IntOp, NodeId, Op, Repr};
use crate::jit::layout::{ARRAY_LENGTH, LIST_LENGTH, STRING_LENGTH};
use crate::jit::operands::{Input, Operation};
use crate::jit::types::Type;
use crate::object::{Arithmetic, ElementType};
use pellucid_lang::bytecode::Opcode;

/// The result for constants, unless it is checked and would exit.
fn fold(op: IntOp, a: i32, b: i32) -> Option<i32> {
    Some(match op {
        IntOp::Add => a.checked_add(b)?,
        IntOp::Subtract => a.checked_sub(b)?,
        IntOp::Multiply => a.checked_mul(b).filter(|&product| product != 0)?,
        IntOp::And => a & b,
        IntOp::Or => a | b,
        IntOp::Xor => a ^ b,
        IntOp::ShiftLeft => a.wrapping_shl(b as u32),
        IntOp::ShiftRight => a.wrapping_shr(b as u32),
        IntOp::ShiftRightUnsigned => (a as u32).wrapping_shr(b as u32) as i32,
        IntOp::Remainder => a.checked_rem(b)?,
        IntOp::Min => a.min(b),
        IntOp::Max => a.max(b),
    })
}

impl Builder<'_> {
    pub(super) fn input(&mut self, input: Input) -> NodeId {
        match input {
            Input::Register(register) => self.get(register),
            Input::Int(int) => self.int_constant(int),
        }
    }

    pub(super) fn is_never_negative(&self, int: NodeId) -> bool {
        let (node, is_natural) = (self.node(int), |input: NodeId| self.known_int(input).is_some_and(|it| it >= 0));
        match node.op {
            Op::Int(IntOp::And) => node.inputs().any(is_natural),
            Op::Int(IntOp::ShiftRightUnsigned) => self.known_int(node.inputs[1]).is_some_and(|count| count & 31 != 0),
            Op::Int(IntOp::Remainder) | Op::CharCode | Op::TypedLength(_) => true,
            Op::Load(offset, _) => {
                node.repr == Repr::Int && offset != ARRAY_LENGTH && [LIST_LENGTH, STRING_LENGTH].contains(&offset)
            }
            Op::LoadTyped(element) => {
                matches!(element, ElementType::Uint8 | ElementType::Uint8Clamped | ElementType::Uint16)
            }
            _ => is_natural(int),
        }
    }

    pub(super) fn int_operation(&mut self, op: IntOp, a: NodeId, b: NodeId, is_checked: bool) -> NodeId {
        let is_identity = !matches!(op, IntOp::Multiply | IntOp::And | IntOp::Remainder | IntOp::Min | IntOp::Max);
        match (self.known_int(a), self.known_int(b)) {
            (Some(a), Some(b)) if let Some(result) = fold(op, a, b) => self.int_constant(result),
            (_, Some(0)) if is_identity => a,
            _ if is_checked => self.checked(Op::Int(op), &[a, b], Repr::Int),
            _ => self.pure(Op::Int(op), &[a, b], Repr::Int),
        }
    }

    /// The bits of an integer as an unsigned number.
    pub(super) fn unsigned(&mut self, bits: NodeId) -> NodeId {
        if self.feedback().has(seen::NOT_INT_RESULT) && !self.is_never_negative(bits) {
            let float = self.pure(Op::UnsignedToFloat, &[bits], Repr::Float);
            return if self.mode.is_metered { self.narrowest(float) } else { float };
        }
        self.guard_not_negative(bits);
        bits
    }

    fn on_ints(&mut self, operator: Arithmetic, a: NodeId, b: NodeId) -> NodeId {
        let (a, b) = (self.int(a), self.int(b));
        match operator {
            Arithmetic::Add => self.int_operation(IntOp::Add, a, b, true),
            Arithmetic::Subtract => self.int_operation(IntOp::Subtract, a, b, true),
            Arithmetic::Multiply => self.int_operation(IntOp::Multiply, a, b, true),
            Arithmetic::Remainder => {
                let zero = self.int_constant(0);
                self.guard_not_negative(a);
                self.guard(self.compare_ints(Comparison::Greater, b, zero));
                match self.known_int(b).filter(|&divisor| divisor > 0 && divisor & (divisor - 1) == 0) {
                    Some(divisor) => {
                        let mask = self.int_constant(divisor - 1);
                        self.int_operation(IntOp::And, a, mask, false)
                    }
                    None => self.int_operation(IntOp::Remainder, a, b, false),
                }
            }
            _ => {
                let quotient = self.on_floats(operator, [a, b], [Type::INT; 2]);
                self.int(quotient)
            }
        }
    }

    fn on_floats(&mut self, operator: Arithmetic, [a, b]: [NodeId; 2], seen: [Type; 2]) -> NodeId {
        // What is converted from integers can be done on integers again, if the result is truncated.
        let inputs = [(a, seen[0]), (b, seen[1])].map(|(value, seen)| {
            let value = if seen == Type::INT { self.int(value) } else { value };
            self.float(value, seen)
        });
        let formula = |function: fn(f64, f64) -> f64| Op::Formula((function as *const ()).expose_provenance());
        let op = match operator {
            Arithmetic::Add => Op::Float(FloatOp::Add),
            Arithmetic::Subtract => Op::Float(FloatOp::Subtract),
            Arithmetic::Multiply => Op::Float(FloatOp::Multiply),
            Arithmetic::Divide => Op::Float(FloatOp::Divide),
            Arithmetic::Remainder => formula(operators::remainder),
            _ => formula(operators::power),
        };
        let result = self.pure(op, &inputs, Repr::Float);
        if matches!(op, Op::Formula(_)) { self.narrowest(result) } else { result }
    }

    /// Boxes a float as an integer if it is one, as built-ins do. What uses it has seen it so.
    pub(super) fn narrowest(&mut self, float: NodeId) -> NodeId {
        self.add(Op::TagNumber, &[float], Repr::Tagged, Type::NUMBER)
    }

    fn concatenate(&mut self, a: NodeId, b: NodeId, seen: [Type; 2]) -> Option<NodeId> {
        const SPELLED: Type = Type::STRING.with(Type::NUMBER).with(Type::ODDBALL);
        let is_plain = seen.contains(&Type::STRING) && (seen[0] | seen[1]).is_only(SPELLED) && !self.mode.is_metered;
        is_plain.then(|| {
            let inputs = [(a, seen[0]), (b, seen[1])]
                .map(|(value, seen)| self.guard_type(value, if seen == Type::STRING { seen } else { SPELLED }));
            let joined = self.helper(Helper::Concat, &inputs, Repr::Tagged, Type::STRING | Type::EMPTY);
            self.guard_present(joined);
            joined
        })
    }

    /// The exact cost can depend on how a whole number is boxed. So while it is counted, arithmetic is compiled only where
    /// the interpreter is sure to box the result in the same way: on two integers, or with a double.
    fn guard_boxing(&mut self, inputs: [NodeId; 2], seen: [Type; 2], stays_int: bool, is_postfix: bool) -> Option<()> {
        (stays_int || seen.contains(&Type::DOUBLE) && !is_postfix).then_some(())?;
        for (input, types) in inputs.into_iter().zip(seen).filter(|it| stays_int || it.1 == Type::DOUBLE) {
            self.guard(self.has_type(input, types));
        }
        Some(())
    }

    pub(super) fn operation(&mut self, opcode: Opcode, operation: &Operation) -> Option<()> {
        let ([a, b], feedback, operator) =
            (operation.inputs.map(|it| self.input(it)), self.feedback(), operation.operator);
        let seen = [self.guess(a, feedback.types[0]), self.guess(b, feedback.types[1])];
        let is_postfix = matches!(opcode, Opcode::PostIncrement | Opcode::PostDecrement);
        // The exact cost has a surcharge for adding anything but numbers.
        let numeric = if is_postfix || self.mode.is_metered { Type::NUMBER } else { Type::NUMBER | Type::ODDBALL };
        let bitwise = match operator {
            Arithmetic::BitAnd => Some(IntOp::And),
            Arithmetic::BitOr => Some(IntOp::Or),
            Arithmetic::BitXor => Some(IntOp::Xor),
            Arithmetic::ShiftLeft => Some(IntOp::ShiftLeft),
            Arithmetic::ShiftRight => Some(IntOp::ShiftRight),
            Arithmetic::ShiftRightUnsigned => Some(IntOp::ShiftRightUnsigned),
            _ => None,
        };
        let are_ints = seen == [Type::INT; 2] && operator != Arithmetic::Power;
        if self.mode.is_metered && bitwise.is_none() {
            self.guard_boxing([a, b], seen, are_ints && !feedback.has(seen::NOT_INT_RESULT), is_postfix)?;
        }
        let result = match bitwise {
            _ if !(seen[0] | seen[1]).is_only(numeric) => {
                matches!(opcode, Opcode::Add | Opcode::AddInt).then(|| self.concatenate(a, b, seen))??
            }
            Some(op) => {
                let (a, b) = (self.truncated(a, seen[0]), self.truncated(b, seen[1]));
                let bits = self.int_operation(op, a, b, false);
                if op == IntOp::ShiftRightUnsigned { self.unsigned(bits) } else { bits }
            }
            None if are_ints && !feedback.has(seen::NOT_INT_RESULT) => self.on_ints(operator, a, b),
            None => self.on_floats(operator, [a, b], seen),
        };
        if let (true, Input::Register(variable)) = (is_postfix, operation.inputs[0]) {
            self.set(variable, result);
            self.set(operation.dst, self.unboxed(a));
        } else {
            self.set(operation.dst, result);
        }
        Some(())
    }
}
