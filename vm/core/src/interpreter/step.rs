//! `Step` and `FastStep`: the current instruction and frame, as slow paths and fast paths see them.
use super::dispatch::{BACKWARD, Flow};
use crate::agent::{Agent, Completion};
use crate::code::{Closure, CodeCell, CodeData, Fp, Frame, InlineCache, Pc, Stack, WATCHED};
use crate::gc::{Raw, Value, Word};
use pellucid_lang::bytecode::{ConstantIndex, Instruction, Offset, Opcode, Register, Source};

/// Returns `index + 1`, hidden from the optimiser. The interpreter's loops run only a few times each, and would
/// otherwise be unrolled, vectorised or turned into calls.
#[inline(always)]
pub fn next_index(index: usize) -> usize {
    #[cfg(tail_calls)]
    let index = {
        let mut index = index;
        // SAFETY: the assembly is only a comment, and leaves the register unchanged.
        unsafe { std::arch::asm!("/* {0} */", inout(reg) index, options(pure, nomem, nostack, preserves_flags)) };
        index
    };
    index + 1
}

#[derive(Clone, Copy)]
struct Operands(*const u16);

/// Used instead of `read_unaligned`. With debug assertions, that takes the address of a local, which prevents a
/// handler's tail call.
#[repr(C, packed)]
struct Unaligned<T>(T);

impl Source for Operands {
    #[inline(always)]
    fn bits(self, at: usize, count: usize) -> u64 {
        // SAFETY: only `Step` makes one, for an instruction that has these units. The machine is little-endian.
        unsafe {
            let operand = self.0.add(at);
            match count {
                1 => operand.read().into(),
                2 => (*operand.cast::<Unaligned<u32>>()).0.into(),
                _ => (*operand.cast::<Unaligned<u64>>()).0,
            }
        }
    }
}

/// The current instruction and the top frame. A slow path works with this and the VM.
#[derive(Clone, Copy)]
pub struct Step {
    pc: Pc,
    fp: Fp,
}

impl Step {
    /// Stands for a return to Rust. Only `is_exit` may be called on it.
    #[inline(always)]
    pub fn exit(fp: Fp) -> Step {
        Step { pc: Pc::NONE, fp }
    }

    /// # Safety
    /// The frame must be running bytecode, in the initialised part of the stack. `pc` must be an instruction of that
    /// code, and the registers must hold what the code expects there.
    #[inline(always)]
    pub unsafe fn new(pc: Pc, fp: Fp) -> Step {
        Step { pc, fp }
    }

    #[inline(always)]
    pub fn is_exit(self) -> bool {
        self.pc == Pc::NONE
    }

    #[inline(always)]
    pub fn pc(self) -> Pc {
        self.pc
    }

    #[inline(always)]
    pub fn fp(self) -> Fp {
        self.fp
    }

    #[inline(always)]
    pub fn skip(self, units: usize) -> Step {
        Step { pc: self.pc.plus(units), ..self }
    }

    #[inline(always)]
    pub fn jump(self, offset: Offset) -> Step {
        Step { pc: self.pc.jump(offset), ..self }
    }

    #[inline(always)]
    pub fn opcode(self) -> u16 {
        // SAFETY: a step is at an instruction.
        unsafe { *self.pc.as_ptr() }
    }

    /// The opcode, as an index of the handlers that run the instruction without showing it to the compiler tier.
    #[inline(always)]
    pub fn unwatched_opcode(self) -> usize {
        usize::from(self.opcode()) % (2 * usize::from(BACKWARD))
    }

    /// Dispatch picks `I` by the opcode, and a handler names only instructions with its own operands.
    #[inline(always)]
    pub fn read<I: Instruction>(self) -> I {
        // Quickened opcodes are numbered after the compiler's, and are not checked.
        debug_assert!(Opcode::ALL.get(usize::from(self.opcode() as u8)).is_none_or(|it| it.units() == I::UNITS));
        I::read_from(Operands(self.pc.as_ptr()))
    }

    /// Replaces the opcode with a quickened one for the same instruction, or with the original.
    #[inline(always)]
    pub fn quicken(self, opcode: u16) {
        // SAFETY: a handler passes only the original or a quickened opcode of its own instruction. Bytecode is kept
        // in `Cell`s, and only this thread runs it.
        unsafe { *self.pc.as_ptr().cast_mut() = opcode | self.opcode() & WATCHED }
    }

    /// Saves the frame and the pc in the stack. This must come before anything that inspects the stack.
    #[inline(always)]
    pub fn save(self, units_ahead: usize, stack: &Stack) {
        // SAFETY: this is the top frame, and the pc lies in its instruction.
        unsafe { stack.save(self.fp, self.pc.plus(units_ahead)) }
    }

    #[inline(always)]
    pub fn with(self, agent: &Agent) -> FastStep<'_> {
        // SAFETY: `Step::new` requires a running frame in the initialised part of the stack.
        FastStep { pc: self.pc, frame: unsafe { self.fp.frame(agent) }, agent }
    }

    #[inline(always)]
    pub fn get(self, register: Register, agent: &Agent) -> Raw<'_> {
        self.with(agent).get(register)
    }

    #[inline(always)]
    pub fn value(&self, register: Register) -> &Value {
        &self.values(register, 1)[0]
    }

    /// Borrows registers as roots. A handler must finish with them before it writes its result.
    #[inline(always)]
    pub fn values(&self, first: Register, count: u16) -> &[Value] {
        // SAFETY: they are operands, so they lie in the frame, which lasts for the whole instruction.
        unsafe { self.fp.registers(first.0.into(), count.into()) }
    }

    #[inline(always)]
    pub fn set<'h>(self, register: Register, value: impl Into<Raw<'h>>, agent: &'h Agent) {
        self.with(agent).set(register, value.into());
    }

    #[inline(always)]
    pub fn put<'h>(self, register: Register, value: impl Into<Raw<'h>>, agent: &'h Agent) -> Completion<Flow> {
        self.set(register, value, agent);
        Ok(Flow::Next)
    }

    #[inline(always)]
    pub fn put_value(self, register: Register, value: impl Into<Value>, agent: &Agent) -> Completion<Flow> {
        self.put(register, value.into().raw(agent), agent)
    }

    pub fn is_strict(self, agent: &Agent) -> bool {
        self.with(agent).code().info.is_strict
    }
}

/// A `Step` that borrows the agent, so that nothing can be collected. Fast paths work with this, and do not update the
/// stack's saved frame and pc.
#[derive(Clone, Copy)]
pub struct FastStep<'h> {
    pc: Pc,
    frame: Frame<'h>,
    pub agent: &'h Agent,
}

impl<'h> FastStep<'h> {
    #[inline(always)]
    pub fn step(self) -> Step {
        Step { pc: self.pc, fp: self.frame.fp() }
    }

    #[inline(always)]
    pub fn frame(self) -> Frame<'h> {
        self.frame
    }

    #[inline(always)]
    pub fn get(self, register: Register) -> Raw<'h> {
        self.item(register, 0)
    }

    /// The register at `index` in an operand's run of registers, which starts at `first`.
    #[inline(always)]
    pub fn item(self, first: Register, index: usize) -> Raw<'h> {
        // SAFETY: an instruction's registers lie in its frame.
        unsafe { self.frame.word(usize::from(first.0) + index) }
    }

    #[inline(always)]
    pub fn set(self, register: Register, value: Raw<'h>) {
        self.set_item(register, 0, value);
    }

    #[inline(always)]
    pub fn set_item(self, first: Register, index: usize, value: Raw<'h>) {
        // SAFETY: an instruction's registers lie in its frame, and none is borrowed while that frame writes it.
        unsafe { self.frame.set_word(usize::from(first.0) + index, value) }
    }

    #[inline(always)]
    pub fn put(self, register: Register, value: impl Into<Raw<'h>>) -> Option<Flow> {
        self.set(register, value.into());
        Some(Flow::Next)
    }

    #[inline(always)]
    pub fn closure(self) -> Closure<'h> {
        // SAFETY: the frame runs bytecode, so its callee is a closure.
        unsafe { Closure::from_bits(self.frame.callee().bits()) }
    }

    /// The arguments of the call, for the instructions at the start of a function that collect them.
    pub fn arguments(self) -> impl ExactSizeIterator<Item = Raw<'h>> {
        (0..self.frame.argument_count()).map(move |index| self.item(Register::THIS, 1 + index))
    }

    #[inline(always)]
    pub fn code(self) -> &'h CodeData {
        self.closure().code().get()
    }

    #[inline(always)]
    pub fn constant(self, index: ConstantIndex) -> Raw<'h> {
        // SAFETY: running code is prepared, and has each constant that it names.
        unsafe { self.closure().code().constant_unchecked(index) }
    }

    #[inline(always)]
    pub fn capture(self, index: u32) -> Raw<'h> {
        // SAFETY: code names only the captures that its function lists.
        unsafe { self.closure().capture_unchecked(index as usize) }
    }

    /// The cache of the instruction, which has the operands of `I`.
    #[inline(always)]
    pub fn cache<I: Instruction>(self) -> InlineCache<'h> {
        // SAFETY: dispatch picks `I` by the opcode. The handlers of one instruction all use its cache in the same way.
        unsafe { InlineCache::of::<I>(self.pc, self.frame) }
    }
}
