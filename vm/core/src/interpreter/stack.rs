//! The stack that JavaScript functions and built-ins share, and the walk over it.
use super::Code;
use super::frame::{Fp, HEADER_WORDS, Pc, link};
use crate::heap::{ArgumentsObject, Heap, Raw, RawObject, VariableBox};
use crate::object::Attributes;
use crate::runtime::{Builtin, Js};
use pellucid_lang::bytecode::{Opcode, op::NewArguments};
use pellucid_lang::diagnostic::StackLimit;
use std::cell::Cell;
use std::mem::MaybeUninit;

/// Room for about 50,000 small frames. Only the pages that are used take memory.
const STACK_WORDS: usize = 1 << 19;
/// The initialised part grows by this much at a time.
const GROWTH_WORDS: usize = 256;

/// Calls do not clear their frames. Instead, every word below `initialized` is kept a valid value: a
/// collection updates those in use, and clears the rest.
pub struct Stack {
    /// Frames that end beyond this take the general path: `initialized`, or null while calls are traced.
    pub(super) limit: Cell<*mut u64>,
    /// The top frame. The interpreter saves it, and `pc`, before it calls anything.
    pub(super) frame: Cell<Fp>,
    /// Just past the start of the top frame's instruction, or a return address, so never at its start.
    pub(super) pc: Cell<Pc>,
    /// What an `ENTRY` frame returned, or empty if it threw. Nothing collects while it is here.
    pub(super) result: Cell<u64>,
    native_limit: Cell<usize>,
    native_bytes: usize,
    initialized: Cell<*mut u64>,
    /// A frame without a function, below all others.
    bottom: Fp,
    words: *mut [MaybeUninit<u64>],
}

impl Stack {
    pub fn new(native_bytes: usize) -> Stack {
        let words = Box::into_raw(Box::<[u64]>::new_uninit_slice(STACK_WORDS));
        let bottom = Fp(words.cast::<u64>()).plus(HEADER_WORDS);
        bottom.write_header(Pc::NONE, bottom, link::STAGED, 0, Raw::UNDEFINED);
        bottom.set_word(0, Raw::UNDEFINED);
        Stack {
            limit: Cell::new(bottom.plus(1).0),
            frame: Cell::new(bottom),
            pc: Cell::new(Pc::NONE),
            result: Cell::new(Raw::EMPTY.bits()),
            native_limit: Cell::new(StackLimit::below_here(native_bytes).0),
            native_bytes,
            initialized: Cell::new(bottom.plus(1).0),
            bottom,
            words,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.frame.get() == self.bottom
    }

    /// Measures the Rust stack's allowance from here. The host's outermost call into the VM does this.
    pub fn anchor(&self) {
        self.native_limit.set(StackLimit::below_here(self.native_bytes).0);
    }

    pub fn native_limit(&self) -> StackLimit {
        StackLimit(self.native_limit.get())
    }

    /// While on, the observer hears of every call. That costs nothing while it is off.
    pub fn set_tracing(&self, is_on: bool) {
        self.limit.set(if is_on { std::ptr::null_mut() } else { self.initialized.get() });
    }

    #[inline(always)]
    pub fn is_tracing(&self) -> bool {
        self.limit.get().is_null()
    }

    fn set_initialized(&self, end: Fp) {
        self.initialized.set(end.0);
        self.set_tracing(self.is_tracing());
    }

    fn fill(from: Fp, to: Fp) {
        (0..(to.0 as usize).saturating_sub(from.0 as usize) / 8).for_each(|word| from.set_word(word, Raw::UNDEFINED));
    }

    /// Makes the words up to `words` beyond `frame` usable, if the stack has that many.
    #[inline]
    pub(super) fn make_room(&self, frame: Fp, words: usize) -> bool {
        words < STACK_WORDS
            && (frame.plus(words).0 <= self.initialized.get() || self.grow(frame.plus(words + GROWTH_WORDS)))
    }

    #[cold]
    fn grow(&self, end: Fp) -> bool {
        let fits = end.0 <= self.words.cast::<u64>().wrapping_add(STACK_WORDS);
        if fits {
            Stack::fill(Fp(self.initialized.get()), end);
            self.set_initialized(end);
        }
        fits
    }

    pub fn clear_dead_registers(&self) {
        let top = self.frame.get().end();
        // A caller's frame can reach beyond its callee's, and will be written again without a check.
        let (mut frame, mut highest) = (self.frame.get(), top);
        while frame != self.bottom {
            highest.0 = highest.0.max(frame.end().0);
            frame = frame.caller();
        }
        Stack::fill(top, highest);
        self.set_initialized(highest);
    }

    /// Whether a running frame lies in the initialised part, and `pc` in its code.
    #[inline(always)]
    pub(super) fn holds(&self, frame: Fp, pc: Pc) -> bool {
        let code = frame.code();
        frame.plus(code.register_count()).0 <= self.initialized.get()
            && code.linked().is_some_and(|linked| (code.offset_of(pc) as usize) < linked.unit_count())
    }

    pub fn used_bytes(&self) -> usize {
        self.frame.get().0 as usize - self.bottom.0 as usize
    }

    /// Whether the top frame was called by `new`.
    pub fn is_constructing(&self) -> bool {
        self.frame.get().has(link::CONSTRUCT)
    }

    /// Visits the words in use. No cell may have moved yet, since their number is read from the top frame's function.
    pub fn visit(&self, mut visit: impl FnMut(*mut u64)) {
        let words = (self.frame.get().end().0 as usize - self.bottom.0 as usize) / 8;
        (0..words).for_each(|word| visit(self.bottom.plus(word).0));
    }

    /// Passes every initialised word to `check`, without relying on any frame's size. Then checks the chain of frames.
    pub fn verify_frames(&self, mut check: impl FnMut(*mut u64)) {
        let words = (self.initialized.get() as usize - self.bottom.0 as usize) / 8;
        (0..words).for_each(|word| check(self.bottom.plus(word).0));
        let (mut frame, mut pc) = (self.frame.get(), self.pc.get());
        while frame != self.bottom {
            assert!(self.bottom.0 <= frame.caller().0 && frame.caller().0 < frame.0, "a frame lies below its caller");
            assert!(frame.end().0 <= self.initialized.get(), "a frame reaches beyond the initialised stack");
            if let Some(code) = frame.running_code().map(Code::get) {
                let units = code.linked().map_or(0, |linked| linked.unit_count());
                assert!((1..=units).contains(&(code.offset_of(pc) as usize)), "a frame stands outside its code");
            }
            (frame, pc) = (frame.caller(), frame.return_pc());
        }
    }

    #[inline(always)]
    pub(super) fn save(&self, frame: Fp, pc: Pc) {
        self.frame.set(frame);
        self.pc.set(pc);
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        // SAFETY: this came from `Box::into_raw`.
        drop(unsafe { Box::from_raw(self.words) });
    }
}

/// A call in progress.
#[derive(Clone, Copy)]
pub struct Frame<'h> {
    fp: Fp,
    pc: Pc,
    end: Fp,
    function: RawObject<'h>,
}

impl<'h> Frame<'h> {
    /// A closure, a built-in or a proxy.
    #[inline]
    pub fn function(self) -> RawObject<'h> {
        self.function
    }

    #[inline]
    pub fn code(self) -> Option<Code<'h>> {
        self.fp.running_code()
    }

    /// A unit of the current instruction, for `CodeData::source_offset`. It is 0 in a built-in.
    #[inline]
    pub fn offset(self) -> u32 {
        self.code().map_or(0, |code| code.get().offset_of(self.pc).saturating_sub(1))
    }

    /// Higher for a later call, and the same for as long as this one lasts.
    #[inline]
    pub fn address(self) -> usize {
        self.fp.0 as usize
    }

    /// Marks this call, and says whether it was marked already.
    #[inline]
    pub fn mark(self) -> bool {
        let link = self.fp.link();
        self.fp.set_link(link | link::MARKED);
        link & link::MARKED != 0
    }

    /// What was passed to a function that runs bytecode, as far as its frame still tells. A parameter has its
    /// current value. Other arguments are overwritten by variables, and undefined here, unless `arguments` has them.
    pub fn arguments(self, heap: &'h Heap) -> impl ExactSizeIterator<Item = Raw<'h>> {
        let (fp, code) = (self.fp, self.code().expect("the frame runs bytecode").get());
        let unboxed = |word: Raw<'h>| word.cast::<VariableBox>().map_or(word, |it| it.value().get()).or_undefined();
        let entry = Some(code.object_entry.get()).filter(|entry| entry.opcode() == Opcode::NewArguments as u16);
        let object =
            entry.and_then(|entry| unboxed(fp.get(entry.read::<NewArguments>().dst)).cast::<ArgumentsObject>());
        (0..fp.argument_count()).map(move |index| match object.and_then(|it| it.object().stored(index.into(), heap)) {
            _ if 1 + index < code.first_variable.get().into() => unboxed(fp.word(1 + index)),
            Some((value, attributes)) if !attributes.has(Attributes::ACCESSOR) => value,
            _ => Raw::UNDEFINED,
        })
    }

    /// From register 0 to where the next frame starts.
    pub fn registers(self) -> impl Iterator<Item = Raw<'h>> {
        (0..(self.end.0 as usize - self.fp.0 as usize) / 8).map(move |word| self.fp.word(word))
    }
}

impl Heap {
    /// The calls in progress, newest first.
    #[inline]
    pub fn frames(&self) -> impl Iterator<Item = Frame<'_>> {
        let (mut fp, mut pc) = (self.stack.frame.get(), self.stack.pc.get());
        let mut end = fp.end();
        std::iter::from_fn(move || {
            while fp != self.stack.bottom {
                let function = fp.callee().cast().filter(|_| !fp.has(link::STAGED));
                let frame = function.map(|function| Frame { fp, pc, end, function });
                (end, pc, fp) = (Fp(fp.0.wrapping_sub(HEADER_WORDS)), fp.return_pc(), fp.caller());
                if frame.is_some() {
                    return frame;
                }
            }
            None
        })
    }

    /// The function that is running.
    #[inline]
    pub fn callee(&self) -> RawObject<'_> {
        self.stack.frame.get().callee().expect()
    }

    /// Every recursion in Rust that a script can drive must pass through here.
    #[inline(always)]
    pub fn check_stack(&self) -> Js<()> {
        let marker = 0u8;
        if (std::ptr::from_ref(&marker) as usize) < self.stack.native_limit.get() {
            Err(self.stack_overflow())
        } else {
            Ok(())
        }
    }

    /// Does some work in a frame of `function`, so that profiles show it under that name.
    pub fn in_frame_of<T>(&self, function: &'static Builtin, work: impl FnOnce() -> T) -> T {
        let (caller, pc) = (self.stack.frame.get(), self.stack.pc.get());
        let frame = caller.end().plus(HEADER_WORDS);
        if !self.stack.make_room(frame, 1) {
            return work();
        }
        self.take_sample(None);
        frame.write_header(pc, caller, link::ENTRY, 0, self.intrinsic(function).raw());
        self.stack.frame.set(frame);
        self.note_entry(frame);
        let result = work();
        self.take_sample(None);
        self.note_exit(frame);
        self.stack.save(caller, pc);
        result
    }

    /// `in_frame_of`, for work so brief and frequent that it gets its frame only while samples are taken.
    #[inline(always)]
    pub fn in_sampled_frame_of<T>(&self, function: &'static Builtin, work: impl FnOnce() -> T) -> T {
        if self.is_sampled.get() { self.in_frame_of(function, work) } else { work() }
    }

    /// Tells the observer that this, the top frame, has begun, if calls are being traced.
    #[inline(always)]
    pub(super) fn note_entry(&self, frame: Fp) {
        if self.stack.is_tracing() {
            frame.set_link(frame.link() | link::TRACED);
            self.observer().inspect(|observer| observer.entered(self));
        }
    }

    #[inline(always)]
    pub(super) fn note_exit(&self, frame: Fp) {
        if frame.has(link::TRACED) {
            self.observer().inspect(|observer| observer.left(self));
        }
    }
}
