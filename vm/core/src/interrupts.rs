//! The one word through which other threads, signal handlers and the allocator ask the running VM for a safepoint.
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{PoisonError, RwLock};
use std::thread::Thread;

/// One reason to stop at a safepoint, or a set of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interrupt(u64);

impl Interrupt {
    pub const COLLECT: Interrupt = Interrupt(1);
    /// Calls `ExecutionHooks::safepoint`, for snapshots and other work that needs the whole VM.
    pub const SERVICE: Interrupt = Interrupt(1 << 1);
    pub const TIMEOUT: Interrupt = Interrupt(1 << 2);
    /// The host wants the script to stop.
    pub const CANCEL: Interrupt = Interrupt(1 << 3);
    /// Code that cannot collect has allocated far past the heap limit. A collection withdraws this interrupt.
    pub const OVERRUN: Interrupt = Interrupt(1 << 4);
    /// The debugger wants its hook called before the next instruction, or at the next safepoint outside any call.
    pub const DEBUG: Interrupt = Interrupt(1 << 5);
    /// The script has used up its budget of exact cost.
    pub const BUDGET: Interrupt = Interrupt(1 << 6);
    /// The interrupts that terminate the script.
    pub const STOPS: Interrupt = Interrupt::TIMEOUT.or(Interrupt::CANCEL).or(Interrupt::OVERRUN).or(Interrupt::BUDGET);

    #[inline(always)]
    pub const fn or(self, other: Interrupt) -> Interrupt {
        Interrupt(self.0 | other.0)
    }

    pub fn has(self, other: Interrupt) -> bool {
        self.0 & other.0 != 0
    }
}

/// The sampler's ticks are counted in the word's upper half.
const TICK: u64 = 1 << 32;
const TICKS: u64 = !(TICK - 1);

/// The address of the table in which the interpreter looks up each instruction's handler. Pointing it at a table of
/// traps makes every instruction a safepoint, at the cost of one load.
pub struct DispatchTable {
    current: AtomicUsize,
    handlers: usize,
    /// The handlers that also count the exact cost.
    metered_handlers: usize,
    is_metered: AtomicBool,
    traps: usize,
}

impl DispatchTable {
    pub fn new(handlers: usize, metered_handlers: usize, traps: usize) -> DispatchTable {
        DispatchTable {
            current: AtomicUsize::new(handlers),
            handlers,
            metered_handlers,
            is_metered: false.into(),
            traps,
        }
    }

    /// Takes effect through a trap, so that no interrupt is missed.
    pub fn set_metered(&self, is_metered: bool) {
        self.is_metered.store(is_metered, Relaxed);
        self.trap();
    }

    #[inline(always)]
    pub fn address(&self) -> usize {
        self.current.load(Relaxed)
    }

    #[inline]
    pub fn trap(&self) {
        self.current.store(self.traps, Release);
    }

    pub fn resume(&self) {
        self.current.store(if self.is_metered.load(Relaxed) { self.metered_handlers } else { self.handlers }, SeqCst);
    }
}

/// The pending interrupts of one VM. Signal handlers use this, so it waits for no lock.
pub struct Interrupts {
    pub dispatch_table: DispatchTable,
    word: AtomicU64,
    /// The thread on which the VM has last slept.
    sleeper: RwLock<Option<Thread>>,
}

impl Interrupts {
    pub fn new(dispatch_table: DispatchTable) -> Interrupts {
        Interrupts { dispatch_table, word: AtomicU64::new(0), sleeper: RwLock::new(None) }
    }

    pub fn raise(&self, interrupt: Interrupt) {
        // The allocator raises `COLLECT` on every slow allocation until a collection runs, so skip the atomic write if
        // the bit is already set.
        if interrupt != Interrupt::COLLECT || !self.has(interrupt) {
            self.word.fetch_or(interrupt.0, SeqCst);
        }
        self.dispatch_table.trap();
        if interrupt != Interrupt::COLLECT
            && let Ok(sleeper) = self.sleeper.try_read()
        {
            sleeper.iter().for_each(Thread::unpark);
        }
    }

    /// `raise`, for the VM's own thread, which must not cut its next sleep short.
    pub fn raise_without_waking(&self, interrupt: Interrupt) {
        self.word.fetch_or(interrupt.0, SeqCst);
        self.dispatch_table.trap();
    }

    /// Registers the current thread, so that an interrupt wakes it from `park`.
    pub fn wake_this_thread(&self) {
        let current = std::thread::current();
        if !self.sleeper.read().is_ok_and(|sleeper| sleeper.as_ref().is_some_and(|it| it.id() == current.id())) {
            *self.sleeper.write().unwrap_or_else(PoisonError::into_inner) = Some(current.clone());
            // An interrupt that came meanwhile has woken nobody.
            current.unpark();
        }
    }

    pub fn withdraw(&self, interrupts: Interrupt) {
        self.word.fetch_and(!interrupts.0, SeqCst);
    }

    /// Whether any of these is raised.
    #[inline(always)]
    pub fn has(&self, interrupts: Interrupt) -> bool {
        self.word.load(Relaxed) & interrupts.0 != 0
    }

    #[inline(always)]
    pub fn any(&self) -> bool {
        self.word.load(Relaxed) != 0
    }

    /// The address of the word, which machine code tests. The ticks are in its upper half.
    pub fn word_address(&self) -> usize {
        self.word.as_ptr().expose_provenance()
    }

    /// Whether anything but a tick is pending.
    #[inline(always)]
    pub fn has_requests(&self) -> bool {
        self.has(Interrupt(!TICKS))
    }

    pub fn asks_to_stop(&self) -> bool {
        self.has(Interrupt::STOPS)
    }

    /// Withdraws these interrupts, and returns the ones that were raised.
    pub fn take(&self, Interrupt(bits): Interrupt) -> Interrupt {
        Interrupt(if self.word.load(SeqCst) & bits == 0 { 0 } else { self.word.fetch_and(!bits, SeqCst) & bits })
    }

    pub fn add_ticks(&self, ticks: u32) {
        self.word.fetch_add(u64::from(ticks) * TICK, SeqCst);
        self.dispatch_table.trap();
    }

    #[inline(always)]
    pub fn has_ticks(&self) -> bool {
        self.word.load(Relaxed) >= TICK
    }

    #[inline(always)]
    pub fn has_ticks_or_stops(&self) -> bool {
        self.has(Interrupt(TICKS).or(Interrupt::STOPS))
    }

    pub fn take_ticks(&self) -> u32 {
        (self.take(Interrupt(TICKS)).0 / TICK) as u32
    }
}
