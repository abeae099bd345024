//! The layout of a frame, and the program counter and frame pointer types.
//!
//! ```text
//! return pc | caller | flags | callee | this | arguments and variables ... | temporaries ...
//!                                    ^ Fp
//! flags: 0xFF | argument count (24 bits) | flags (16) | the caller's register for the result (16)
//! ```
//! The first three words are encoded to look like immediates. The collector can thus scan the stack as one run of
//! values, and a stale header in a later frame's registers does no harm.
use super::{Closure, Code};
use crate::gc::{Heap, Raw, RootSlot, Value};
use pellucid_lang::bytecode::{FRAME_HEADER, Offset};
use std::cell::Cell;
use std::marker::PhantomData;

pub const HEADER_WORDS: usize = FRAME_HEADER as usize;

/// A frame with none of these flags returns by the fast path.
pub mod frame_flags {
    pub const CONSTRUCT: u32 = 1 << 16;
    /// Rust made this frame, and its return leaves the interpreter.
    pub const ENTRY: u32 = 1 << 17;
    /// The arguments are in place, but the callee has not started and may be no function at all.
    pub const STAGED: u32 = 1 << 18;
    /// `ExecutionHooks::entered` was called for this frame.
    pub const TRACED: u32 = 1 << 19;
    /// See `Activation::mark`.
    pub const MARKED: u32 = 1 << 20;
    /// Machine code made this frame and waits for its result, so its return leaves the interpreter.
    pub const NESTED: u32 = 1 << 21;
    /// A collection has scanned this frame, so none below it has run since or holds a young value.
    pub const SCANNED: u32 = 1 << 22;
}

const COUNT_DISGUISE: u32 = 0xFF00_0000;
pub const CALLER_DISGUISE: usize = 2;

/// The first and the third word of a header, for machine code to write.
pub fn header_words(return_pc: Pc, flags: u32, count: usize) -> [u64; 2] {
    [!(return_pc.0 as u64), u64::from(count as u32 | COUNT_DISGUISE) << 32 | u64::from(flags)]
}

/// An address in prepared bytecode.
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
    pub fn as_ptr(self) -> *const u16 {
        self.0
    }
}

/// The address of a frame's register 0. Unlike a `Frame`, it can be kept over a collection.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Fp(pub(super) *mut u64);

impl Fp {
    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.expose_provenance()
    }

    #[inline(always)]
    pub fn plus(self, words: usize) -> Fp {
        Fp(self.0.wrapping_add(words))
    }

    #[inline(always)]
    pub fn plus_bytes(self, bytes: usize) -> Fp {
        Fp(self.0.wrapping_byte_add(bytes))
    }

    /// The number of words up to `end`, or 0 if that lies lower.
    #[inline(always)]
    pub(super) fn words_to(self, end: Fp) -> usize {
        (end.0 as usize).saturating_sub(self.0 as usize) / 8
    }

    /// # Safety
    /// The frame must lie in the initialised part of this heap's stack for `'h`. Its header and its arguments must
    /// have been written before they are read.
    #[inline(always)]
    pub unsafe fn frame<'h>(self, _: &'h Heap) -> Frame<'h> {
        Frame(self, PhantomData)
    }

    /// Borrows registers as roots, which the collector updates in place.
    ///
    /// # Safety
    /// They must stay in use, and not be written, for `'a`.
    #[inline(always)]
    pub unsafe fn registers<'a>(self, first: usize, count: usize) -> &'a [Value] {
        // SAFETY: a `Value` is a `Cell` of one word, and no register holds the address of a root.
        unsafe { std::slice::from_raw_parts(self.0.add(first).cast(), count) }
    }
}

#[repr(C)]
struct FrameHeader {
    return_pc: Cell<usize>,
    caller: Cell<usize>,
    flags: Cell<u32>,
    argument_count: Cell<u32>,
    callee: RootSlot,
}

/// A frame on the stack. It borrows the heap, so nothing read from it can be kept over a collection.
#[derive(Clone, Copy)]
pub struct Frame<'h>(pub(super) Fp, pub(super) PhantomData<&'h Heap>);

impl<'h> Frame<'h> {
    #[inline(always)]
    pub fn fp(self) -> Fp {
        self.0
    }

    #[inline(always)]
    fn header(self) -> &'h FrameHeader {
        // SAFETY: the header lies in the stack, just below register 0.
        unsafe { &*self.0.0.sub(HEADER_WORDS).cast() }
    }

    /// # Safety
    /// The word must lie in the initialised part of the stack.
    #[inline(always)]
    pub unsafe fn word(self, index: usize) -> Raw<'h> {
        // SAFETY: every initialised word of the stack is a valid value.
        unsafe { Raw::from_bits(*self.0.0.add(index)) }
    }

    /// # Safety
    /// As for `word`. The word must not be borrowed through `Fp::registers` or be in a header, and running code must
    /// expect such a value there.
    #[inline(always)]
    pub unsafe fn set_word(self, index: usize, value: Raw) {
        // SAFETY: passed on from the caller.
        unsafe { *self.0.0.add(index) = value.bits() }
    }

    /// # Safety
    /// The frame must not have started. `caller` must be the frame below it, and `count` arguments must fit the stack.
    #[inline(always)]
    pub unsafe fn write_header(self, return_pc: Pc, caller: Fp, flags: u32, count: usize, callee: Raw) {
        self.write_callee(callee, count);
        self.header().flags.set(flags);
        self.header().caller.set(caller.0 as usize + CALLER_DISGUISE);
        self.header().return_pc.set(!(return_pc.0 as usize));
    }

    /// # Safety
    /// The frame must not have started, and `count` arguments must fit the stack.
    #[inline(always)]
    pub unsafe fn set_callee(self, callee: Raw, count: usize) {
        self.write_callee(callee, count);
    }

    #[inline(always)]
    fn write_callee(self, callee: Raw, count: usize) {
        debug_assert!(count <= !COUNT_DISGUISE as usize);
        self.header().callee.set(callee);
        self.header().argument_count.set(count as u32 | COUNT_DISGUISE);
    }

    /// # Safety
    /// The `STAGED` and `ENTRY` flags and the result register must be correct for this frame.
    #[inline(always)]
    pub unsafe fn set_flags(self, flags: u32) {
        self.header().flags.set(flags);
    }

    /// Sets or clears `TRACED`, `MARKED` or `SCANNED`, and returns whether it was set.
    #[inline(always)]
    pub(super) fn swap_flag(self, flag: u32, is_set: bool) -> bool {
        let flags = self.flags();
        self.header().flags.set(if is_set { flags | flag } else { flags & !flag });
        flags & flag != 0
    }

    #[inline(always)]
    pub fn return_pc(self) -> Pc {
        Pc(!self.header().return_pc.get() as *const u16)
    }

    #[inline(always)]
    pub fn caller(self) -> Frame<'h> {
        Frame(Fp((self.header().caller.get() - CALLER_DISGUISE) as *mut u64), PhantomData)
    }

    #[inline(always)]
    pub fn flags(self) -> u32 {
        self.header().flags.get()
    }

    #[inline(always)]
    pub fn has(self, flag: u32) -> bool {
        self.flags() & flag != 0
    }

    #[inline(always)]
    pub fn argument_count(self) -> usize {
        (self.header().argument_count.get() & !COUNT_DISGUISE) as usize
    }

    /// `this`, followed by the arguments.
    ///
    /// # Safety
    /// Once the frame has started, they must not be written, and can be read only until its code reuses the registers.
    #[inline(always)]
    pub unsafe fn passed(self) -> &'h [RootSlot] {
        // SAFETY: `this` and the arguments are in the stack, whose words are roots.
        unsafe { &*std::ptr::slice_from_raw_parts(self.0.0.cast(), self.argument_count() + 1) }
    }

    #[inline(always)]
    pub fn callee(self) -> Raw<'h> {
        self.header().callee.get()
    }

    /// The frame's code, if it is running bytecode.
    #[inline(always)]
    pub fn running_code(self) -> Option<Code<'h>> {
        self.callee().cast::<Closure>().filter(|_| !self.has(frame_flags::STAGED)).map(Closure::code)
    }

    /// Just past the last word that the frame uses.
    #[inline(always)]
    pub fn end(self) -> Fp {
        self.0.plus(self.running_code().map_or(0, |code| code.get().register_count()).max(self.argument_count() + 1))
    }
}
