//! Splits code into instructions whose operands can be read by name, whatever the opcode.
use super::{Verdict, require};
use crate::bytecode::{Opcode, OperandInfo, Role, Source};

#[derive(Clone, Copy)]
pub struct Decoded<'c> {
    pub opcode: Opcode,
    pub offset: usize,
    pub units: &'c [u16],
}

impl<'c> Decoded<'c> {
    pub fn operands(self) -> impl Iterator<Item = (&'static OperandInfo, &'c [u16])> {
        let mut rest = &self.units[1..];
        self.opcode.operands().iter().filter_map(move |operand| Some((operand, rest.split_off(..operand.units)?)))
    }

    /// The operand with this name, which is a register, an index or a count.
    pub fn number(self, name: &str) -> Option<usize> {
        let (_, units) = self.operands().find(|(operand, _)| operand.name == name)?;
        Some(units.bits(0, units.len()) as usize)
    }

    /// Each register, with the name of its operand.
    pub fn registers(self) -> impl Iterator<Item = (&'static str, usize)> {
        let operands = self.operands().filter(|(operand, _)| operand.role == Role::Register);
        operands.flat_map(|(operand, units)| units.iter().map(|&unit| (operand.name, usize::from(unit))))
    }

    /// The index of the constant that the instruction uses. No instruction uses two.
    pub fn constant(self) -> Option<(Role, usize)> {
        let is_constant = |role| matches!(role, Role::Constant | Role::Name | Role::Global);
        let (operand, units) = self.operands().find(|(operand, _)| is_constant(operand.role))?;
        Some((operand.role, units.bits(0, 2) as usize))
    }

    pub fn target(self) -> Option<usize> {
        self.number("target").map(|distance| self.offset.wrapping_add_signed(distance as i32 as isize))
    }

    pub fn falls_through(self) -> bool {
        use Opcode::*;
        !matches!(
            self.opcode,
            Jump | JumpUncounted | Switch | Return | ReturnUndefined | Throw | ThrowError | FinishAsync
        )
    }

    pub fn locate(self, rule: String) -> String {
        format!("{rule}, at {:?} {}", self.opcode, self.offset)
    }
}

pub struct Instructions<'c>(Vec<Decoded<'c>>);

impl<'c> Instructions<'c> {
    pub fn decode(units: &'c [u16]) -> Verdict<Self> {
        let (mut all, mut offset) = (Vec::new(), 0);
        while let Some(&unit) = units.get(offset) {
            // Opcodes from `GetInlineSlot` on are quickened forms. They rely on a filled cache, so only the VM writes
            // them.
            require(unit < Opcode::GetInlineSlot as u16, "an opcode is not one that the compiler may write")?;
            let opcode = Opcode::from_unit(unit);
            let units = units.get(offset..offset + opcode.units()).ok_or("the last instruction is cut short")?;
            all.push(Decoded { opcode, offset, units });
            offset += units.len();
        }
        Ok(Instructions(all))
    }

    pub fn all(&self) -> &[Decoded<'c>] {
        &self.0
    }

    pub fn index_at(&self, offset: usize) -> Option<usize> {
        self.0.binary_search_by_key(&offset, |instruction| instruction.offset).ok()
    }

    /// The jump table after the instruction at `index`, which is empty unless that is a `Switch`. `None` if the code
    /// ends inside the table.
    pub fn switch_table(&self, index: usize) -> Option<&[Decoded<'c>]> {
        let count = self.0[index].number("count").filter(|_| self.0[index].opcode == Opcode::Switch);
        self.0[index + 1..].get(..count.unwrap_or(0))
    }
}
