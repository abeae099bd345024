//! A function's instructions as a list, in the form that the bytecode compiler gave them.
use crate::code::{Pc, PreparedCode};
use crate::interpreter::nested::leaves_frame;
use crate::interpreter::original_of;
use pellucid_lang::bytecode::{Instruction, Opcode, Operand, Role, Source, op};
use std::rc::Rc;

#[derive(Clone, Copy)]
struct Units<'a>(&'a PreparedCode, usize);

impl Source for Units<'_> {
    fn bits(self, at: usize, count: usize) -> u64 {
        let unit = |index| u64::from(self.0.unit(self.1 + at + index).expect("an operand lies in its code"));
        (0..count).rev().fold(0, |bits, index| bits << 16 | unit(index))
    }
}

/// Each instruction's offset and opcode. The code must have no breakpoint.
pub fn decode(prepared: &PreparedCode) -> impl Iterator<Item = (usize, Opcode)> {
    use Opcode::*;
    let at = |offset| {
        let opcode = match original_of(prepared.unit(offset)?) {
            GetInlineSlot | GetOutOfLineSlot | GetInherited => GetProperty,
            SetInlineSlot | AddInlineSlot => SetProperty,
            opcode => opcode,
        };
        Some((offset, opcode))
    };
    std::iter::successors(at(0), move |&(offset, opcode)| at(offset + opcode.units()))
}

fn target_of(prepared: &PreparedCode, offset: usize, opcode: Opcode) -> Option<usize> {
    opcode.operands().last().filter(|last| last.role == Role::Target)?;
    Some(offset.wrapping_add_signed(i32::read_at(Units(prepared, offset), opcode.units() - 2) as isize))
}

/// The offsets at which machine code may take over, apart from the function's start: the heads of loops, and the
/// instructions that follow a suspension.
pub fn entry_offsets(prepared: &PreparedCode) -> impl Iterator<Item = usize> {
    decode(prepared).filter_map(|(offset, opcode)| match opcode {
        Opcode::FinishAsync => None,
        _ if leaves_frame(opcode) => Some(offset + opcode.units()),
        _ => target_of(prepared, offset, opcode).filter(|&target| target <= offset),
    })
}

pub struct Bytecode {
    pub prepared: Rc<PreparedCode>,
    instructions: Box<[(u32, Opcode)]>,
    /// For each unit, the index of the instruction that it belongs to.
    indices: Box<[u16]>,
}

impl Bytecode {
    /// Returns `None` if the code has more than `limit` instructions.
    pub fn new(prepared: &Rc<PreparedCode>, limit: u16) -> Option<Bytecode> {
        let listed = decode(prepared).take(usize::from(limit) + 1).map(|(offset, opcode)| (offset as u32, opcode));
        let instructions: Box<[_]> = listed.collect();
        (instructions.len() <= limit.into()).then(|| {
            let runs = (0..).zip(&instructions).map(|(index, (_, opcode))| std::iter::repeat_n(index, opcode.units()));
            Bytecode { prepared: Rc::clone(prepared), indices: runs.flatten().collect(), instructions }
        })
    }

    pub fn len(&self) -> usize {
        self.instructions.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.instructions) + size_of_val(&*self.indices)
    }

    #[inline]
    pub fn opcode(&self, index: usize) -> Opcode {
        self.instructions[index].1
    }

    #[inline]
    pub fn offset(&self, index: usize) -> usize {
        self.instructions[index].0 as usize
    }

    pub fn pc(&self, index: usize) -> Pc {
        self.prepared.pc_at(self.offset(index))
    }

    /// Where the instruction ends, which is a call's return address.
    pub fn end_pc(&self, index: usize) -> Pc {
        self.pc(index).plus(self.opcode(index).units())
    }

    #[inline]
    pub fn index_at(&self, offset: usize) -> usize {
        self.indices.get(offset).map_or(self.len(), |&index| index.into())
    }

    /// `I` must have the operands of the instruction.
    #[inline]
    pub fn read<I: Instruction>(&self, index: usize) -> I {
        I::read_from(Units(&self.prepared, self.offset(index)))
    }

    /// The operand that starts this many units into the instruction.
    #[inline]
    pub fn operand<T: Operand>(&self, index: usize, units: usize) -> T {
        T::read_at(Units(&self.prepared, self.offset(index)), units)
    }

    pub fn target(&self, index: usize) -> Option<usize> {
        target_of(&self.prepared, self.offset(index), self.opcode(index)).map(|offset| self.index_at(offset))
    }

    /// Where each case of a `Switch` goes. Other instructions have none.
    pub fn cases(&self, index: usize) -> impl Iterator<Item = usize> {
        let count = if self.opcode(index) == Opcode::Switch { self.read::<op::Switch>(index).count } else { 0 };
        (1..=count as usize).filter_map(move |case| self.target(index + case))
    }

    pub fn falls_through(&self, index: usize) -> bool {
        use Opcode::*;
        !matches!(
            self.opcode(index),
            Jump | JumpUncounted | Switch | Return | ReturnUndefined | Throw | ThrowError | FinishAsync
        )
    }

    /// The instructions that can run next in the same call, without an exception.
    pub fn successors(&self, index: usize) -> impl Iterator<Item = usize> {
        self.falls_through(index).then_some(index + 1).into_iter().chain(self.cases(index)).chain(self.target(index))
    }
}
