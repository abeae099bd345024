//! The stack that JavaScript functions and built-ins share, and the walk over it.
use super::frame_flags::{CONSTRUCT, ENTRY, MARKED, SCANNED, STAGED, TRACED};
use super::{Code, Fp, Frame, HEADER_WORDS, Pc};
use crate::cells::{NativeFunction, RawObject};
use crate::gc::{AnyValue, Pages, Raw, RootSlot, Slot, SparePages};
use pellucid_lang::diagnostic::StackLimit;
use std::cell::Cell;
use std::marker::PhantomData;

/// Room for about 50,000 small frames. Only the pages that are used take memory.
const STACK_WORDS: usize = 1 << 19;
/// The initialised part grows by this much at a time.
const GROWTH_WORDS: usize = 256;
/// The frames that machine code has inlined reach at most this far beyond its own.
pub const INLINED_WORDS: usize = 128;
/// An idle VM keeps this much of its stack in memory.
const SHALLOW_WORDS: usize = 4 << 10;
const NULL: Fp = Fp(std::ptr::null_mut());

/// The stacks of dropped VMs that have little in memory.
static SPARE: SparePages = SparePages::at_most(4);

/// The VM's stack. Calls do not clear their frames. Instead, every word below `initialized` always holds a valid value:
/// a collection updates the words in use, and clears the rest.
///
/// A minor collection promotes every survivor, so it need only scan the frames that have run since the last one. It
/// flags each frame as `SCANNED`, and stops after the first that has the flag already (the watermark). A new call writes
/// a header without the flag, so neither returns nor the unwinder take part.
pub struct Stack {
    /// Frames that end beyond this take the slow path. It is `initialized`, or null while calls are traced.
    limit: Cell<Fp>,
    /// The top frame. The interpreter saves this and `pc` before it calls anything.
    top: Cell<Fp>,
    /// The top frame's position: past the start of its current instruction, and at most at its end.
    pc: Cell<Pc>,
    /// What an `ENTRY` frame returned, or empty if it threw.
    result: Cell<u64>,
    /// Passed from `new` to the first instructions of a constructor.
    new_target: RootSlot,
    native_limit: Cell<usize>,
    /// Machine code leaves the native stack below this to Rust.
    machine_limit: Cell<usize>,
    native_bytes: usize,
    initialized: Cell<Fp>,
    /// A frame without a function, below all others.
    bottom: Fp,
    /// No caller of a `SCANNED` frame extends by more than this many words beyond that frame's start.
    overhang: Cell<usize>,
    /// Whether the stack has grown beyond `SHALLOW_WORDS` since its pages were last released.
    has_grown_deep: Cell<bool>,
    pages: Pages,
}

pub struct StackAddresses {
    pub limit: usize,
    pub top: usize,
    pub pc: usize,
    pub new_target: usize,
    pub machine_limit: usize,
}

impl Stack {
    /// `native_bytes` is how much of the calling thread's native stack the VM may use.
    ///
    /// # Safety
    /// The stack must be borrowed only with its heap. Each collection of that heap must call `release_dead_words`, and
    /// then visit the words of `visit_recent` and `new_target_root`, and if it moves old cells those of `visit`.
    pub unsafe fn new(native_bytes: usize) -> Stack {
        let pages = SPARE.take().unwrap_or_else(|| Pages::map(STACK_WORDS * 8));
        let bottom = Fp(pages.start()).plus(HEADER_WORDS);
        // SAFETY: the header and one register lie in the new stack. The caller visits the root.
        let new_target = unsafe {
            Frame(bottom, PhantomData).write_header(Pc::NONE, bottom, STAGED, 0, Raw::UNDEFINED);
            Frame(bottom, PhantomData).set_word(0, Raw::UNDEFINED);
            RootSlot::new(Raw::UNDEFINED)
        };
        Stack {
            limit: Cell::new(bottom.plus(1)),
            top: Cell::new(bottom),
            pc: Cell::new(Pc::NONE),
            result: Cell::new(Raw::EMPTY.bits()),
            new_target,
            native_limit: Cell::new(StackLimit::below_here(native_bytes).0),
            machine_limit: Cell::new(StackLimit::below_here(native_bytes / 2).0),
            native_bytes,
            initialized: Cell::new(bottom.plus(1)),
            bottom,
            overhang: Cell::new(0),
            has_grown_deep: Cell::new(false),
            pages,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.top.get() == self.bottom
    }

    #[inline(always)]
    pub fn top(&self) -> Frame<'_> {
        Frame(self.top.get(), PhantomData)
    }

    #[inline(always)]
    pub fn pc(&self) -> Pc {
        self.pc.get()
    }

    /// # Safety
    /// `frame` and its callers must be whole frames in the initialised part.
    #[inline(always)]
    pub unsafe fn set_top(&self, frame: Fp) {
        self.top.set(frame);
    }

    /// Unless the interpreter resumes from it, the saved pc only affects stack traces and profiles.
    ///
    /// # Safety
    /// The interpreter must be able to resume from `pc`, or to find an exception handler from it.
    #[inline(always)]
    pub unsafe fn set_pc(&self, pc: Pc) {
        self.pc.set(pc);
    }

    /// # Safety
    /// As for `set_top` and `set_pc`.
    #[inline(always)]
    pub unsafe fn save(&self, frame: Fp, pc: Pc) {
        self.top.set(frame);
        self.pc.set(pc);
    }

    #[inline(always)]
    pub fn set_result(&self, result: Raw) {
        self.result.set(result.bits());
    }

    /// # Safety
    /// Nothing may have been collected since `set_result`.
    #[inline(always)]
    pub unsafe fn result(&self) -> Raw<'_> {
        // SAFETY: passed on from the caller.
        unsafe { Raw::from_bits(self.result.get()) }
    }

    #[inline(always)]
    pub fn new_target(&self) -> Raw<'_> {
        self.new_target.get()
    }

    #[inline(always)]
    pub fn set_new_target(&self, target: Raw) {
        self.new_target.set(target);
    }

    pub fn new_target_root(&self) -> &Slot {
        self.new_target.as_slot()
    }

    /// Clears `new_target` unless a constructor may still read it, so that it does not keep a class alive.
    pub fn release_new_target(&self) {
        if !self.top().has(CONSTRUCT) {
            self.set_new_target(Raw::UNDEFINED);
        }
    }

    /// Sets the native stack limit relative to the current position. The host's outermost call into the VM does this.
    pub fn anchor(&self) {
        self.native_limit.set(StackLimit::below_here(self.native_bytes).0);
        self.machine_limit.set(self.native_limit.get().saturating_add(self.native_bytes / 2));
    }

    #[inline(always)]
    pub fn has_room_for_machine_code(&self) -> bool {
        let marker = 0u8;
        std::ptr::from_ref(&marker).addr() >= self.machine_limit.get()
    }

    /// The addresses of the words that machine code reads and writes.
    pub fn addresses(&self) -> StackAddresses {
        StackAddresses {
            limit: self.limit.as_ptr().expose_provenance(),
            top: self.top.as_ptr().expose_provenance(),
            pc: self.pc.as_ptr().expose_provenance(),
            new_target: std::ptr::from_ref(&self.new_target).expose_provenance(),
            machine_limit: self.machine_limit.as_ptr().expose_provenance(),
        }
    }

    /// The limit for work outside a call into the VM, which then has the whole allowance.
    pub fn fresh_native_limit(&self) -> StackLimit {
        if self.is_empty() { StackLimit::below_here(self.native_bytes) } else { self.native_limit() }
    }

    #[inline(always)]
    pub fn native_limit(&self) -> StackLimit {
        StackLimit(self.native_limit.get())
    }

    /// While tracing is on, every call takes the slow path, which reports it to the hooks. It costs nothing while off.
    pub fn set_tracing(&self, is_on: bool) {
        self.limit.set(if is_on { NULL } else { self.initialized.get() });
    }

    #[inline(always)]
    pub fn is_tracing(&self) -> bool {
        self.limit.get() == NULL
    }

    /// Sets or clears the top frame's `TRACED` flag, and returns its previous value.
    #[inline(always)]
    pub fn swap_traced(&self, is_traced: bool) -> bool {
        (is_traced || self.top().has(TRACED)) && self.top().swap_flag(TRACED, is_traced)
    }

    /// Whether a frame that ends here may start on a fast path.
    #[inline(always)]
    pub fn is_ready_for(&self, end: Fp) -> bool {
        end <= self.limit.get()
    }

    /// Fills the words between the two with undefined, and makes `to` the end of the initialised part.
    ///
    /// # Safety
    /// The words must be in the stack, and none from `from` on may be in use.
    unsafe fn initialize(&self, from: Fp, to: Fp) {
        // SAFETY: passed on from the caller.
        (0..from.words_to(to)).for_each(|word| unsafe { *from.plus(word).0 = Raw::UNDEFINED.bits() });
        self.initialized.set(to);
        self.set_tracing(self.is_tracing());
    }

    /// The initialised words between the two.
    fn slots(&self, from: Fp, to: Fp) -> &[Slot] {
        assert!(from >= self.bottom);
        // SAFETY: every word from the bottom frame up to `initialized` holds a valid value.
        unsafe { Slot::run(from.0, from.words_to(to.min(self.initialized.get()))) }
    }

    /// Initialises the stack up to `words` beyond `frame`. Returns false if the stack would overflow.
    #[inline]
    pub fn make_room(&self, frame: Fp, words: usize) -> bool {
        words < STACK_WORDS && (frame.plus(words) <= self.initialized.get() || self.grow(frame.plus(words)))
    }

    #[cold]
    fn grow(&self, needed: Fp) -> bool {
        // Whether a frame fits must not depend on how the stack has grown so far.
        let last = Fp(self.pages.start()).plus(STACK_WORDS);
        let (fits, end) = (needed <= last, needed.plus(GROWTH_WORDS).min(last));
        if fits {
            // SAFETY: the words are in the stack, beyond all that are in use.
            unsafe { self.initialize(self.initialized.get(), end) };
            self.has_grown_deep.update(|has| has || end > self.bottom.plus(SHALLOW_WORDS));
        }
        fits
    }

    #[inline]
    pub fn has_grown_deep(&self) -> bool {
        self.has_grown_deep.get()
    }

    /// Gives the pages that deep calls have used back to the system, if the stack is empty.
    pub fn release_deep_pages(&mut self) {
        if self.is_empty() && self.has_grown_deep.take() {
            // SAFETY: the stack is borrowed exclusively, so no frame is being built. No word beyond `initialized` is
            // read before it is written.
            unsafe {
                self.release_dead_words();
                self.pages.release_from(self.initialized.get().0);
            }
        }
    }

    /// The frames above the bottom one, newest first, each with its pc.
    #[inline]
    fn all_frames(&self) -> impl Iterator<Item = (Frame<'_>, Pc)> {
        let all = std::iter::successors(Some((self.top(), self.pc())), |(frame, _)| {
            Some((frame.caller(), frame.return_pc()))
        });
        all.take_while(|(frame, _)| frame.fp() != self.bottom)
    }

    /// Clears the words above the top frame, which a collection does not update.
    ///
    /// # Safety
    /// No frame may be half built above the top one.
    pub unsafe fn release_dead_words(&self) {
        self.release_new_target();
        // A caller's frame can extend beyond its callee's. Keep those words initialised, since the caller writes them
        // without a check.
        // SAFETY: passed on from the caller.
        unsafe {
            self.initialize(self.top().end(), self.highest_end().plus(INLINED_WORDS).min(self.initialized.get()))
        };
    }

    /// An address in the initialised part that no frame extends beyond. It reads no frame below the watermark.
    fn highest_end(&self) -> Fp {
        let (mut frame, mut highest, mut overhang) = (self.top(), self.top().end(), 0);
        while frame.fp() != self.bottom && !frame.has(SCANNED) {
            let end = frame.caller().end();
            (highest, overhang) = (highest.max(end), overhang.max(frame.fp().words_to(end)));
            frame = frame.caller();
        }
        let below = if frame.fp() == self.bottom { 0 } else { self.overhang.get() };
        self.overhang.set(overhang.max(below));
        highest.max(frame.fp().plus(below).min(self.initialized.get()))
    }

    pub fn used_bytes(&self) -> usize {
        self.top.get().0 as usize - self.bottom.0 as usize
    }

    /// Visits the words in use. No cell may have moved yet, because the top frame's size is read from its function.
    pub fn visit(&self, visit: impl FnMut(&Slot)) {
        self.slots(self.bottom, self.top().end()).iter().for_each(visit);
    }

    /// `visit` for the words that may be young, and moves the watermark to the top frame.
    pub fn visit_recent(&self, visit: impl FnMut(&Slot)) {
        let watermark = self.all_frames().find(|(frame, _)| frame.swap_flag(SCANNED, true));
        let start = watermark.map_or(self.bottom, |(frame, _)| Fp(frame.fp().0.wrapping_sub(HEADER_WORDS)));
        self.slots(start, self.top().end()).iter().for_each(visit);
    }

    /// Makes the next collection scan every frame. Whoever writes to a frame that is not running must call this.
    pub fn drop_watermark(&self) {
        self.all_frames().for_each(|(frame, _)| _ = frame.swap_flag(SCANNED, false));
    }

    /// Passes every initialised word to `check`, without relying on any frame's size. Then checks the chain of frames.
    pub fn verify(&self, check: impl FnMut(&Slot)) {
        self.slots(self.bottom, self.initialized.get()).iter().for_each(check);
        for (frame, pc) in self.all_frames() {
            assert!((self.bottom..frame.fp()).contains(&frame.caller().fp()), "a frame lies below its caller");
            assert!(self.holds(frame, pc), "a frame has left the stack or its code");
        }
    }

    /// Whether a frame lies in the initialised part, and a saved `pc` in its code.
    #[inline(always)]
    pub fn holds(&self, frame: Frame, pc: Pc) -> bool {
        let stands_in = |code: Code| {
            let units = code.get().prepared().map_or(0, |prepared| prepared.unit_count());
            (1..=units).contains(&(code.get().offset_of(pc) as usize))
        };
        frame.end() <= self.initialized.get() && frame.running_code().is_none_or(stands_in)
    }

    /// The calls in progress, newest first.
    #[inline]
    pub fn activations(&self) -> impl Iterator<Item = Activation<'_>> {
        let mut next_end = self.top().end();
        self.all_frames().filter_map(move |(frame, pc)| {
            let end = std::mem::replace(&mut next_end, Fp(frame.fp().0.wrapping_sub(HEADER_WORDS)));
            Some(Activation {
                stack: self,
                frame,
                pc,
                end,
                function: frame.callee().cast().filter(|_| !frame.has(STAGED))?,
            })
        })
    }

    /// Runs `work` with a frame of the built-in `function` on top. `work` gets false if the stack had no room for that.
    pub fn in_frame_of<T>(&self, function: NativeFunction, work: impl FnOnce(bool) -> T) -> T {
        let (caller, pc) = (self.top.get(), self.pc());
        let frame = self.top().end().plus(HEADER_WORDS);
        if !self.make_room(frame, 1) {
            return work(false);
        }
        // SAFETY: the frame is in the initialised part, above all that is in use, and runs no bytecode.
        unsafe { Frame(frame, PhantomData).write_header(pc, caller, ENTRY, 0, function.raw()) };
        self.top.set(frame);
        let result = work(true);
        self.top.set(caller);
        result
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        if !self.has_grown_deep() {
            // SAFETY: frames and registers borrow the stack, which ends here.
            unsafe { SPARE.keep(&mut self.pages) }
        }
    }
}

/// A call in progress.
#[derive(Clone, Copy)]
pub struct Activation<'h> {
    stack: &'h Stack,
    frame: Frame<'h>,
    pc: Pc,
    end: Fp,
    function: RawObject<'h>,
}

impl<'h> Activation<'h> {
    /// A closure, a built-in or a proxy.
    #[inline]
    pub fn function(self) -> RawObject<'h> {
        self.function
    }

    #[inline]
    pub fn code(self) -> Option<Code<'h>> {
        self.frame.running_code()
    }

    /// A bytecode offset within the current instruction, for `CodeData::source_offset`. It is 0 in a built-in.
    #[inline]
    pub fn offset(self) -> u32 {
        self.code().map_or(0, |code| code.get().offset_of(self.pc).saturating_sub(1))
    }

    /// The frame's address. It is higher for a later call, and stays the same while this call lasts.
    #[inline]
    pub fn address(self) -> usize {
        self.frame.fp().0 as usize
    }

    /// Marks this call, and returns whether it was marked already.
    #[inline]
    pub fn mark(self) -> bool {
        self.frame.swap_flag(MARKED, true)
    }

    pub fn frame(self) -> Frame<'h> {
        self.frame
    }

    pub fn argument_count(self) -> usize {
        self.frame.argument_count()
    }

    pub fn is_construct(self) -> bool {
        self.frame.has(CONSTRUCT)
    }

    /// The values from register 0 to the start of the next frame.
    pub fn registers(self) -> impl Iterator<Item = AnyValue<'h>> {
        self.stack.slots(self.frame.fp(), self.end).iter().map(Slot::value)
    }

    /// What a register holds, if the frame still has it and it is not one of the engine's lists.
    pub fn register(self, index: usize) -> Option<Raw<'h>> {
        self.stack.slots(self.frame.fp(), self.end).get(index)?.value().raw()
    }
}
