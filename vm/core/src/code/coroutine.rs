//! The suspended frame of a generator or an async function. Only its live registers are kept.
//!
//! ```text
//! header | function | registers | how many are live | offset | state | owner
//! ```
use super::{Closure, Frame, Pc};
use crate::cells::Kind;
use crate::gc::raw::CELL_TAG;
use crate::gc::{Field, Heap, List, Raw, Word, cell_view};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CoroutineState {
    /// A generator whose body has not begun.
    Start,
    Yielded,
    /// Suspended in `yield*`.
    Delegated,
    Awaiting,
    Running,
    Done,
}

/// In the order of `YieldDelegated`'s `mode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resumption {
    Next,
    Throw,
    Return,
}

cell_view!(Coroutine, CELL_TAG, |kind| kind == Kind::Coroutine as u8);

impl<'h> Coroutine<'h> {
    /// Makes a coroutine in the running state. `owner` is an async function's promise, or the generator object.
    pub fn new(function: Closure<'h>, owner: Raw<'h>, heap: &'h Heap) -> Self {
        let (none, state) = (0u32.to_bits(), (CoroutineState::Running as u32).to_bits());
        let fields = [function.to_bits(), heap.empty_list().to_bits(), none, none, state, owner.bits()];
        // SAFETY: the words are a coroutine's fields, in order.
        unsafe { Self::at(heap.allocate_fixed(Kind::Coroutine as u8, fields)) }
    }

    #[inline(always)]
    fn field<T: Word<'h>>(self, word: usize) -> Field<'h, T> {
        // SAFETY: each caller in this file names a word of the cell, with the type that it holds.
        unsafe { Field::at(self.address().add(word)) }
    }

    #[inline]
    pub fn function(self) -> Closure<'h> {
        self.field(1).get()
    }

    #[inline]
    pub fn registers(self) -> List<'h> {
        self.field(2).get()
    }

    /// How many of `registers` are in use.
    #[inline]
    pub fn live(self) -> usize {
        self.field::<u32>(3).get() as usize
    }

    /// The instruction that suspended it, in units from the start of the code.
    #[inline]
    pub fn offset(self) -> u32 {
        self.field(4).get()
    }

    #[inline]
    pub fn status(self) -> CoroutineState {
        use CoroutineState::*;
        [Start, Yielded, Delegated, Awaiting, Running, Done][self.field::<u32>(5).get() as usize]
    }

    #[inline]
    pub fn owner(self) -> Field<'h> {
        self.field(6)
    }

    #[inline]
    pub fn mark_running(self, heap: &Heap) {
        self.field(5).set(CoroutineState::Running as u32, heap);
    }

    /// Marks the coroutine done, and releases its registers.
    pub fn finish(self, heap: &'h Heap) {
        self.field(2).set(heap.empty_list(), heap);
        self.field(3).set(0u32, heap);
        self.field(5).set(CoroutineState::Done as u32, heap);
    }

    /// # Safety
    /// `frame` must run this coroutine's function and be at `pc`, an instruction that suspends with `live` registers.
    pub unsafe fn suspend(self, state: CoroutineState, frame: Frame<'h>, pc: Pc, live: u16, heap: &'h Heap) {
        let (saved, live) = (self.registers(), usize::from(live));
        // SAFETY: passed on from the caller.
        let registers = (0..live).map(|word| unsafe { frame.word(word) });
        if saved.len() < live {
            self.field(2).set(List::from_iter(registers, heap), heap);
        } else {
            registers.enumerate().for_each(|(word, value)| saved.set(word, value, heap));
            (live..self.live()).for_each(|word| saved.set(word, Raw::EMPTY, heap));
        }
        self.field(3).set(live as u32, heap);
        self.field(4).set(self.function().code().get().offset_of(pc), heap);
        self.field(5).set(state as u32, heap);
    }
}
