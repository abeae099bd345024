//! Which registers each instruction reads and writes, and which are live at it.
use super::bytecode::Bytecode;
use crate::code::{Code, CodeCell};
use crate::gc::List;
use pellucid_lang::bytecode::{CaptureSource, Opcode, Register, Role, op};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// It may keep its old value.
    MayWrite,
}

/// Visits the runs of registers that an instruction uses.
pub fn accesses(bytecode: &Bytecode, code: Code, index: usize, mut visit: impl FnMut(Access, Range<usize>)) {
    use Opcode::*;
    let opcode = bytecode.opcode(index);
    let mut run = |access, first: Register, count: usize| visit(access, first.0.into()..usize::from(first.0) + count);
    let mut units = 1;
    for operand in opcode.operands() {
        let register = |position: usize| bytecode.operand::<Register>(index, units + position);
        let count = || bytecode.operand::<u16>(index, opcode.units() - 1).into();
        match (operand.name, opcode) {
            _ if operand.role != Role::Register => {}
            ("dst", ForInNext | IteratorNext) => run(Access::MayWrite, register(0), 1),
            ("dst" | "mode", _) => run(Access::Write, register(0), 1),
            ("record", ForInStart | IteratorStart) => run(Access::Write, register(0), 3),
            ("record", GetIterator) => run(Access::Write, register(0), 2),
            ("record", _) => {
                run(Access::Read, register(0), 3);
                run(Access::MayWrite, register(0).plus(2), 1);
            }
            ("variable", _) => [Access::Read, Access::Write].into_iter().for_each(|it| run(it, register(0), 1)),
            ("first", NewObjectFrom) => {
                let keys = code.constant(bytecode.read::<op::NewObjectFrom>(index).keys);
                run(Access::Read, register(0), keys.expect::<List>().len());
            }
            ("first", Concatenate) => {
                [Access::Read, Access::MayWrite].into_iter().for_each(|it| run(it, register(0), count()));
            }
            ("first", _) => run(Access::Read, register(0), count()),
            ("base", Call | CallMethod | New) => run(Access::Read, register(0).plus(1), count()),
            ("base", _) => {}
            _ => (0..operand.units).for_each(|position| run(Access::Read, register(position), 1)),
        }
        units += operand.units;
    }
    match opcode {
        NewArguments | NewRest | DirectEval => run(Access::Read, Register::THIS, code.get().register_count()),
        CoerceThis => run(Access::MayWrite, Register::THIS, 1),
        StartAsync => bytecode.prepared.coroutine.into_iter().for_each(|state| run(Access::Write, state, 1)),
        NewClosure => {
            let inner = code.constant(bytecode.read::<op::NewClosure>(index).function).expect::<Code>();
            for capture in &*inner.get().info.captures {
                if let CaptureSource::Register(register) | CaptureSource::Overflow(register, _) = capture.source {
                    run(Access::Read, register, 1);
                }
            }
        }
        _ => {}
    }
}

/// A set of registers for each instruction, or for each loop.
#[derive(Clone)]
pub struct RegisterSets {
    bits: Vec<u64>,
    words: usize,
}

impl RegisterSets {
    pub fn new(sets: usize, registers: usize) -> RegisterSets {
        let words = registers.div_ceil(64);
        RegisterSets { bits: vec![0; sets * words], words }
    }

    #[inline]
    pub fn has(&self, set: usize, register: usize) -> bool {
        register / 64 < self.words && self.bits[set * self.words + register / 64] >> (register % 64) & 1 != 0
    }

    pub fn add(&mut self, set: usize, registers: Range<usize>) {
        for register in registers.start..registers.end.min(64 * self.words) {
            self.bits[set * self.words + register / 64] |= 1 << (register % 64);
        }
    }

    pub fn add_set(&mut self, set: usize, other: &RegisterSets, other_set: usize) {
        (0..self.words).for_each(|word| self.bits[set * self.words + word] |= other.word(other_set, word));
    }

    #[inline]
    fn word(&self, set: usize, word: usize) -> u64 {
        self.bits[set * self.words + word]
    }
}

pub struct Liveness {
    /// What must hold its value before the instruction.
    pub before: RegisterSets,
    /// What must keep its value while the instruction calls out.
    pub across: RegisterSets,
    pub written: RegisterSets,
}

impl Liveness {
    pub fn new(bytecode: &Bytecode, code: Code) -> Liveness {
        let (count, prepared) = (bytecode.len(), &bytecode.prepared);
        let empty = RegisterSets::new(count, code.get().register_count());
        let [mut before, mut across, mut replaced, mut written] = std::array::from_fn(|_| empty.clone());
        for index in 0..count {
            accesses(bytecode, code, index, |access, registers| match access {
                Access::Read => before.add(index, registers),
                Access::MayWrite => written.add(index, registers),
                Access::Write => {
                    written.add(index, registers.clone());
                    replaced.add(index, registers);
                }
            });
        }
        let indices = |start: u32, end: u32| bytecode.index_at(start as usize)..bytecode.index_at(end as usize);
        let mut handlers = vec![None; count];
        for handler in prepared.handlers.iter().rev() {
            let target = (bytecode.index_at(handler.target as usize), usize::from(handler.exception.0));
            handlers[indices(handler.start, handler.end)].fill(Some(target));
        }
        let (words, mut has_changed) = (empty.words, true);
        while std::mem::take(&mut has_changed) {
            for (index, word) in (0..count).rev().flat_map(|index| (0..words).map(move |word| (index, word))) {
                let after = bytecode.successors(index).fold(0, |live, next| live | before.word(next, word));
                let caught = handlers[index].map_or(0, |(target, exception)| {
                    before.word(target, word) & !(u64::from(exception / 64 == word) << (exception % 64))
                });
                let kept = after & !replaced.word(index, word) | caught;
                has_changed |= kept & !before.word(index, word) != 0;
                across.bits[index * words + word] = kept;
                before.bits[index * words + word] |= kept;
            }
        }

        // Others can see these: a debugger, a heap snapshot, `f.arguments`, and the collector, for which a variable that
        // was set to null must let go of its object.
        let mut visible = empty;
        for variable in &prepared.variables {
            let register = usize::from(variable.register.0);
            indices(variable.start, variable.end).for_each(|index| visible.add(index, register..register + 1));
        }
        let fixed = prepared.coroutine.map(|state| state.0.into()).into_iter().chain(code.get().arguments_register());
        let fixed: Vec<_> = fixed.map(|it| it..it + 1).chain(std::iter::once(0..code.get().first_variable())).collect();
        for index in 0..count {
            fixed.iter().for_each(|registers| visible.add(index, registers.clone()));
            before.add_set(index, &visible, index);
            across.add_set(index, &visible, index);
        }
        Liveness { before, across, written }
    }

    pub fn bytes(&self) -> usize {
        3 * size_of_val(&*self.before.bits)
    }
}
