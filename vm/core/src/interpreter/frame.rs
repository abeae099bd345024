//! The layout of a frame, and the two pointers that say where execution stands.
//!
//! ```text
//! return pc | caller | link | callee | this | arguments and variables ... | temporaries ...
//!                                    ^ Fp
//! link:  0xFF | argument count (24 bits) | flags (16) | the caller's register for the result (16)
//! ```
//! The first three words are disguised as immediates, so the collector scans the stack as one run of
//! values, and a header left behind in a later frame's registers does no harm.
use super::{Code, CodeData};
use crate::heap::{Closure, Raw, Value, Word};
use pellucid_lang::bytecode::{FRAME_HEADER, Instruction, Offset, Opcode, Register, Source};

pub const HEADER_WORDS: usize = FRAME_HEADER as usize;

/// The flags of a frame's link. A frame without any returns by the shortest path.
pub mod link {
    pub const CONSTRUCT: u32 = 1 << 16;
    /// Rust made this frame, and its return leaves the interpreter.
    pub const ENTRY: u32 = 1 << 17;
    /// The arguments are in place, but the callee has not started and may be no function at all.
    pub const STAGED: u32 = 1 << 18;
    /// The observer was told of its entry.
    pub const TRACED: u32 = 1 << 19;
    /// See `Frame::mark`.
    pub const MARKED: u32 = 1 << 20;
}

const COUNT_DISGUISE: u32 = 0xFF00_0000;
const CALLER_DISGUISE: usize = 2;

/// Points into linked bytecode that a frame on the stack keeps alive.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Pc(pub(super) *const u16);

impl Pc {
    pub const NONE: Pc = Pc(std::ptr::null());

    #[inline(always)]
    pub fn plus(self, units: usize) -> Pc {
        Pc(self.0.wrapping_add(units))
    }

    #[inline(always)]
    pub fn jump(self, offset: Offset) -> Pc {
        Pc(self.0.wrapping_offset(offset.0 as isize))
    }

    #[inline(always)]
    pub fn opcode(self) -> u16 {
        // SAFETY: a `Pc` that is run points at an instruction.
        unsafe { *self.0 }
    }

    /// The operands. `I` must be this instruction, or have its layout.
    #[inline(always)]
    pub fn read<I: Instruction>(self) -> I {
        // The VM's own opcodes follow the compiler's, and each has the layout of the one that it replaces.
        debug_assert!(Opcode::ALL.get(usize::from(self.opcode() as u8)).is_none_or(|it| it.units() == I::UNITS));
        I::read_from(self)
    }

    /// Replaces the opcode with another that has the same operands and the same effect.
    #[inline(always)]
    pub fn rewrite(self, opcode: u16) {
        // SAFETY: bytecode is kept in cells, and only this thread runs it.
        unsafe { *self.0.cast_mut() = opcode }
    }
}

/// With debug assertions, `read_unaligned` takes the address of a local, which stops a handler from ending in a jump.
#[repr(C, packed)]
struct Unaligned<T>(T);

impl Source for Pc {
    #[inline(always)]
    fn bits(self, at: usize, count: usize) -> u64 {
        // SAFETY: the compiler wrote all of the instruction's units, and the machine is little-endian.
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

/// The index after this one, in a way that the optimiser cannot see through. The interpreter's loops
/// run a few times each, and would otherwise be unrolled, vectorised or turned into calls.
#[inline(always)]
pub fn next_index(index: usize) -> usize {
    #[cfg(tail_calls)]
    let index = {
        let mut index = index;
        // SAFETY: this is empty.
        unsafe { std::arch::asm!("/* {0} */", inout(reg) index, options(pure, nomem, nostack, preserves_flags)) };
        index
    };
    index + 1
}

/// Points at register 0 of a frame whose header and registers lie in the stack's initialised part.
/// Values read through it are good until the next collection, like any `Raw`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Fp(pub(super) *mut u64);

impl Fp {
    #[inline(always)]
    pub fn plus(self, words: usize) -> Fp {
        Fp(self.0.wrapping_add(words))
    }

    #[inline(always)]
    pub fn word<'h>(self, index: usize) -> Raw<'h> {
        // SAFETY: the index is in the frame, and every initialised word of the stack is a valid value.
        unsafe { Raw::from_bits(*self.0.add(index)) }
    }

    #[inline(always)]
    pub fn set_word(self, index: usize, value: Raw) {
        // SAFETY: the index is in the frame. No register is lent while its own frame runs.
        unsafe { *self.0.add(index) = value.bits() }
    }

    #[inline(always)]
    pub fn get<'h>(self, register: Register) -> Raw<'h> {
        self.word(register.0.into())
    }

    #[inline(always)]
    pub fn set(self, register: Register, value: Raw) {
        self.set_word(register.0.into(), value);
    }

    /// Lends registers as roots. They must not be written, nor the frame left, during the loan.
    #[inline(always)]
    pub fn lend<'a>(self, first: usize, count: usize) -> &'a [Value] {
        // SAFETY: a `Value` is a cell of one word, and no register holds a foreign one.
        unsafe { std::slice::from_raw_parts(self.0.add(first).cast(), count) }
    }

    #[inline(always)]
    fn header<T>(self, bytes_below: usize) -> *mut T {
        self.0.wrapping_byte_sub(bytes_below).cast()
    }

    #[inline(always)]
    pub fn write_header(self, return_pc: Pc, caller: Fp, link: u32, count: usize, callee: Raw) {
        self.set_callee(callee);
        self.set_link(link);
        self.set_argument_count(count);
        // SAFETY: the header's words are in the stack.
        unsafe {
            *self.header::<usize>(24) = caller.0 as usize + CALLER_DISGUISE;
            *self.header::<usize>(32) = !(return_pc.0 as usize);
        }
    }

    #[inline(always)]
    pub fn return_pc(self) -> Pc {
        // SAFETY: the header has been written.
        Pc(!unsafe { *self.header::<usize>(32) } as *const u16)
    }

    #[inline(always)]
    pub fn caller(self) -> Fp {
        // SAFETY: the header has been written.
        Fp((unsafe { *self.header::<usize>(24) } - CALLER_DISGUISE) as *mut u64)
    }

    #[inline(always)]
    pub fn link(self) -> u32 {
        // SAFETY: the header has been written.
        unsafe { *self.header(16) }
    }

    #[inline(always)]
    pub fn set_link(self, link: u32) {
        // SAFETY: the header's words are in the stack.
        unsafe { *self.header(16) = link }
    }

    #[inline(always)]
    pub fn has(self, flag: u32) -> bool {
        self.link() & flag != 0
    }

    #[inline(always)]
    pub fn argument_count(self) -> usize {
        // SAFETY: the header has been written.
        (unsafe { *self.header::<u32>(12) } & !COUNT_DISGUISE) as usize
    }

    /// The count is less than the stack's size, which fits 24 bits.
    #[inline(always)]
    pub fn set_argument_count(self, count: usize) {
        debug_assert!(count <= !COUNT_DISGUISE as usize);
        // SAFETY: the header's words are in the stack.
        unsafe { *self.header(12) = count as u32 | COUNT_DISGUISE }
    }

    #[inline(always)]
    pub fn callee<'h>(self) -> Raw<'h> {
        // SAFETY: the header has been written, and the collector keeps this word valid.
        unsafe { Raw::from_bits(*self.header(8)) }
    }

    #[inline(always)]
    pub fn set_callee(self, callee: Raw) {
        // SAFETY: the header's words are in the stack.
        unsafe { *self.header(8) = callee.bits() }
    }

    /// Only for a frame that is running bytecode.
    #[inline(always)]
    pub fn closure<'h>(self) -> Closure<'h> {
        // SAFETY: such a frame's callee is a closure.
        unsafe { Closure::from_bits(self.callee().bits()) }
    }

    /// Only for a frame that is running bytecode.
    #[inline(always)]
    pub fn code<'h>(self) -> &'h CodeData {
        self.closure().code().get().get()
    }

    /// The code of any frame, if it is running bytecode.
    #[inline(always)]
    pub fn running_code<'h>(self) -> Option<Code<'h>> {
        self.callee().cast::<Closure>().filter(|_| !self.has(link::STAGED)).map(|closure| closure.code().get())
    }

    /// Just past the last word that the frame uses.
    #[inline(always)]
    pub fn end(self) -> Fp {
        self.plus(self.running_code().map_or(0, |code| code.get().register_count()).max(self.argument_count() + 1))
    }
}
