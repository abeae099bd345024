//! The operands of families of instructions, in one form for each family.
use super::bytecode::Bytecode;
use super::ir::Comparison;
use crate::object::Arithmetic;
use pellucid_lang::bytecode::{Opcode, Register};

#[derive(Clone, Copy)]
pub enum Input {
    Register(Register),
    Int(i32),
}

pub struct Operation {
    pub operator: Arithmetic,
    pub dst: Register,
    pub inputs: [Input; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Loose,
    Strict,
    Order(Comparison),
}

pub struct Compare {
    pub relation: Relation,
    /// Whether the instruction gives true, or jumps, when the relation holds.
    pub expected: bool,
    pub inputs: [Input; 2],
}

pub struct Call {
    pub dst: Register,
    pub base: Register,
    pub callee: Register,
    pub this: Option<Register>,
    pub new_target: Option<Register>,
    pub count: usize,
    /// Where the arguments are listed in the instruction, unless they are in place.
    listed_at: Option<usize>,
}

/// An access by a computed key.
pub struct Keyed {
    pub object: Register,
    pub key: Input,
    /// The register that is loaded or stored.
    pub value: Register,
    pub is_store: bool,
}

impl Bytecode {
    fn register(&self, index: usize, units: usize) -> Register {
        self.operand(index, units)
    }

    fn input(&self, index: usize, units: usize, is_int: bool) -> Input {
        if is_int { Input::Int(self.operand(index, units)) } else { Input::Register(self.operand(index, units)) }
    }

    #[inline]
    pub fn operation(&self, index: usize) -> Option<Operation> {
        use Opcode::*;
        let opcode = self.opcode(index);
        let (operator, constant) = match opcode {
            Add | AddInt => (Arithmetic::Add, None),
            Subtract | SubtractInt => (Arithmetic::Subtract, None),
            Multiply | MultiplyInt => (Arithmetic::Multiply, None),
            Divide | DivideInt => (Arithmetic::Divide, None),
            Remainder | RemainderInt => (Arithmetic::Remainder, None),
            Power => (Arithmetic::Power, None),
            BitAnd | BitAndInt => (Arithmetic::BitAnd, None),
            BitOr | BitOrInt => (Arithmetic::BitOr, None),
            BitXor | BitXorInt => (Arithmetic::BitXor, None),
            ShiftLeft | ShiftLeftInt => (Arithmetic::ShiftLeft, None),
            ShiftRight | ShiftRightInt => (Arithmetic::ShiftRight, None),
            ShiftRightUnsigned | ShiftRightUnsignedInt => (Arithmetic::ShiftRightUnsigned, None),
            Increment | PostIncrement => (Arithmetic::Add, Some(1)),
            Decrement | PostDecrement => (Arithmetic::Subtract, Some(1)),
            Negate => (Arithmetic::Multiply, Some(-1)),
            BitNot => (Arithmetic::BitXor, Some(-1)),
            _ => return None,
        };
        let b = constant.map_or_else(|| self.input(index, 3, opcode.units() == 5), Input::Int);
        Some(Operation { operator, dst: self.register(index, 1), inputs: [self.input(index, 2, false), b] })
    }

    #[inline]
    pub fn compare(&self, index: usize) -> Option<Compare> {
        use Opcode::*;
        let (opcode, order) = (self.opcode(index), Relation::Order);
        let (relation, expected) = match opcode {
            Equal | JumpIfEqual | JumpIfEqualInt => (Relation::Loose, true),
            NotEqual | JumpIfNotEqual | JumpIfNotEqualInt => (Relation::Loose, false),
            StrictEqual | JumpIfStrictEqual | JumpIfStrictEqualInt => (Relation::Strict, true),
            StrictNotEqual | JumpIfStrictNotEqual | JumpIfStrictNotEqualInt => (Relation::Strict, false),
            Less | JumpIfLess | JumpIfLessInt => (order(Comparison::Less), true),
            JumpIfNotLess | JumpIfNotLessInt => (order(Comparison::Less), false),
            LessEqual | JumpIfLessEqual | JumpIfLessEqualInt => (order(Comparison::LessEqual), true),
            JumpIfNotLessEqual | JumpIfNotLessEqualInt => (order(Comparison::LessEqual), false),
            Greater | JumpIfGreater | JumpIfGreaterInt => (order(Comparison::Greater), true),
            JumpIfNotGreater | JumpIfNotGreaterInt => (order(Comparison::Greater), false),
            GreaterEqual | JumpIfGreaterEqual | JumpIfGreaterEqualInt => (order(Comparison::GreaterEqual), true),
            JumpIfNotGreaterEqual | JumpIfNotGreaterEqualInt => (order(Comparison::GreaterEqual), false),
            _ => return None,
        };
        let has_dst = opcode.units() == 4;
        let first = 1 + usize::from(has_dst);
        let inputs = [self.input(index, first, false), self.input(index, first + 1, opcode.units() == 6)];
        Some(Compare { relation, expected, inputs })
    }

    /// A call or a `new` without a spread.
    #[inline]
    pub fn call(&self, index: usize) -> Option<Call> {
        use Opcode::*;
        let opcode = self.opcode(index);
        let (this, new_target, rest) = match opcode {
            Call0 | Call1 | Call2 | Call3 | Call => (None, None, 4),
            CallMethod0 | CallMethod1 | CallMethod2 | CallMethod3 | CallMethod => {
                (Some(self.register(index, 4)), None, 5)
            }
            New0 | New1 | New2 | New3 => (None, Some(self.register(index, 3)), 4),
            New => (None, Some(self.register(index, 4)), 5),
            _ => return None,
        };
        let listed_at = (!matches!(opcode, Call | CallMethod | New)).then_some(rest);
        let count = listed_at.map_or_else(|| self.operand::<u16>(index, rest).into(), |at| opcode.units() - at);
        let [dst, base, callee] = [1, 2, 3].map(|units| self.register(index, units));
        Some(self::Call { dst, base, callee, this, new_target, count, listed_at })
    }

    pub fn argument(&self, index: usize, call: &Call, position: usize) -> Register {
        call.listed_at.map_or(call.base.plus(1 + position as u16), |at| self.register(index, at + position))
    }

    #[inline]
    pub fn keyed(&self, index: usize) -> Option<Keyed> {
        use Opcode::*;
        let opcode = self.opcode(index);
        let [object, key, value] = match opcode {
            GetElement | GetElementInt | GetPrivate | GetSuper => [2, 3, 1],
            SetElement => [1, 2, 3],
            SetPrivate | DefinePrivate => [1, 3, 2],
            _ => return None,
        };
        Some(Keyed {
            object: self.register(index, object),
            key: self.input(index, key, opcode == GetElementInt),
            value: self.register(index, value),
            is_store: object == 1,
        })
    }
}
