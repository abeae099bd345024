//! Compiles unary and binary operators.
use super::emitter::Emitter;
use super::expression::after;
use crate::ast::{BinaryOperator as B, ExpressionKind as E, UnaryOperator as U, *};
use crate::bytecode::{Cache, Register};
use crate::span::Span;

macro_rules! emit_operator {
    ($emitter:ident, $operator:expr, $operands:tt, $($name:ident => $opcode:ident),*; $($rest:tt)*) => {
        match $operator {
            $(B::$name => emit!($emitter, $opcode $operands),)*
            $($rest)*
        }
    };
}

impl Emitter<'_> {
    #[inline(never)]
    pub fn unary(&mut self, operator: U, operand: &Expression, start: u32, dst: Register) {
        let emit: fn(&mut Self, Register, Register) = match operator {
            U::Delete => return self.delete(operand, dst),
            U::Void => {
                self.effect(operand);
                return emit!(self, LoadUndefined { dst });
            }
            U::Typeof => |this, dst, src| emit!(this, TypeOf { dst, src }),
            U::Plus => |this, dst, src| emit!(this, ToNumber { dst, src }),
            U::Minus => |this, dst, src| emit!(this, Negate { dst, src }),
            U::Not => |this, dst, src| emit!(this, Not { dst, src }),
            U::BitNot => |this, dst, src| emit!(this, BitNot { dst, src }),
        };
        let src = if operator == U::Typeof { self.probe(operand) } else { self.value(operand) };
        self.at(start);
        emit(self, dst, src);
    }

    /// Evaluates the operand of `typeof`, where an undeclared name gives undefined instead of throwing.
    pub fn probe(&mut self, operand: &Expression) -> Register {
        let E::Identifier(identifier) = operand.kind else { return self.value(operand) };
        self.in_place(operand, Span::default()).unwrap_or_else(|| {
            let dst = self.temporary();
            self.identifier(identifier, dst, true);
            dst
        })
    }

    #[inline(never)]
    pub fn binary(&mut self, Binary { first, rest }: &Binary, dst: Register) {
        let partial = self.scratch(dst);
        let target = |index: usize| if index + 1 == rest.len() { dst } else { partial };
        let head = &rest[0];
        match self.known_integer(first) {
            Some(b) if matches!(head.operator, B::Multiply | B::BitAnd | B::BitOr | B::BitXor) => {
                let a = self.value_or(&head.operand, Span::default(), partial);
                self.at(head.position);
                self.operate_with_integer(head.operator, target(0), a, b);
            }
            _ => {
                let a = self.value_or(first, after(first, head.operand.span.end), partial);
                self.operate(head, target(0), a);
            }
        }
        for (index, operation) in rest.iter().enumerate().skip(1) {
            self.operate(operation, target(index), partial);
        }
    }

    /// Evaluates the right operand, and applies the operator to `a` and it.
    pub fn operate(&mut self, &Operation { operator, position, ref operand }: &Operation, dst: Register, a: Register) {
        self.at(position);
        if self.known_integer(operand).is_some_and(|b| self.operate_with_integer(operator, dst, a, b)) {
            return;
        }
        let b = self.releasing(|this| this.value(operand));
        self.at(position);
        emit_operator!(self, operator, { dst, a, b },
            Add => Add,
            Subtract => Subtract,
            Multiply => Multiply,
            Divide => Divide,
            Remainder => Remainder,
            Exponent => Power,
            ShiftLeft => ShiftLeft,
            ShiftRight => ShiftRight,
            ShiftRightUnsigned => ShiftRightUnsigned,
            BitAnd => BitAnd,
            BitOr => BitOr,
            BitXor => BitXor,
            Equal => Equal,
            NotEqual => NotEqual,
            StrictEqual => StrictEqual,
            StrictNotEqual => StrictNotEqual,
            Less => Less,
            LessEqual => LessEqual,
            Greater => Greater,
            GreaterEqual => GreaterEqual;
            B::In => emit!(self, In { dst, key: a, object: b }),
            B::Instanceof => emit!(self, InstanceOf { dst, value: a, constructor: b, cache: Cache }),
        );
    }

    /// Emits the form of the operator that takes an integer constant. Returns false if there is none.
    fn operate_with_integer(&mut self, operator: B, dst: Register, a: Register, b: i32) -> bool {
        emit_operator!(self, operator, { dst, a, b },
            Add => AddInt,
            Subtract => SubtractInt,
            Multiply => MultiplyInt,
            Divide => DivideInt,
            Remainder => RemainderInt,
            ShiftLeft => ShiftLeftInt,
            ShiftRight => ShiftRightInt,
            ShiftRightUnsigned => ShiftRightUnsignedInt,
            BitAnd => BitAndInt,
            BitOr => BitOrInt,
            BitXor => BitXorInt;
            _ => return false,
        );
        true
    }
}
