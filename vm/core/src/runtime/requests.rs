//! The one word through which anything asks the running VM for attention, and the safepoint that answers.
use super::{Js, Script, Termination, Vm};
use crate::heap::{Collection, Heap, Interest, Move, Named};
use crate::interpreter::Switch;
use pellucid_profiler::Activity;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::thread::Thread;
use std::time::Instant;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request(u64);

impl Request {
    pub const COLLECT: Request = Request(1);
    /// Calls `Observer::safepoint`, for snapshots and other work that needs the whole VM.
    pub const SERVICE: Request = Request(1 << 1);
    pub const TIMEOUT: Request = Request(1 << 2);
    pub const INTERRUPT: Request = Request(1 << 3);
    /// Code that cannot collect has gone far past the heap limit. A collection withdraws it.
    pub const OVERRUN: Request = Request(1 << 4);
}

const STOPS: u64 = Request::TIMEOUT.0 | Request::INTERRUPT.0 | Request::OVERRUN.0;
/// The sampler's ticks are counted in the word's upper half.
const TICK: u64 = 1 << 32;
const TICKS: u64 = !(TICK - 1);

/// Shared with other threads and with signal handlers, so it takes no lock.
#[derive(Default)]
pub struct Requests {
    pub switch: Switch,
    word: AtomicU64,
    /// The VM's thread, once it has slept.
    sleeper: OnceLock<Thread>,
}

impl Requests {
    pub fn raise(&self, request: Request) {
        // Allocation asks again and again until it is served, and need not pay for a locked write each time.
        if request != Request::COLLECT || !self.has(request) {
            self.word.fetch_or(request.0, SeqCst);
        }
        self.switch.trap();
        if request != Request::COLLECT {
            self.sleeper.get().inspect(|thread| thread.unpark());
        }
    }

    /// Makes requests end this thread's `park`.
    pub fn wake_this_thread(&self) {
        self.sleeper.get_or_init(std::thread::current);
    }

    pub fn discard_ticks(&self) {
        self.take(TICKS);
    }

    pub fn withdraw(&self, request: Request) {
        self.word.fetch_and(!request.0, SeqCst);
    }

    pub fn add_ticks(&self, ticks: u32) {
        self.word.fetch_add(u64::from(ticks) * TICK, SeqCst);
        self.switch.trap();
    }

    #[inline(always)]
    pub fn has(&self, request: Request) -> bool {
        self.word.load(Relaxed) & request.0 != 0
    }

    #[inline(always)]
    pub fn any(&self) -> bool {
        self.word.load(Relaxed) != 0
    }

    pub fn asks_to_stop(&self) -> bool {
        self.has(Request(STOPS))
    }

    fn take(&self, bits: u64) -> u64 {
        if self.word.load(SeqCst) & bits == 0 { 0 } else { self.word.fetch_and(!bits, SeqCst) & bits }
    }
}

/// The instruments' view of a VM. Only `safepoint` may allocate in the heap or run scripts.
pub trait Observer {
    /// The sampler's ticks since the last call belong to the current stack, or to `activity`.
    fn sample(&self, ticks: u32, activity: Option<Activity>, heap: &Heap);
    /// Called for the allocations that `Heap::watch_allocations` asked for.
    fn allocated(&self, bytes: usize, heap: &Heap) -> Interest;
    fn moved(&self, moves: &[Move]);
    /// A collection is about to begin.
    fn collecting(&self, heap: &Heap);
    fn collected(&self, collection: &Collection, heap: &Heap);
    /// The compiler has finished with the part of a script that begins at `offset`.
    fn compiled(&self, script: &Script, offset: u32, started: Instant);
    /// While `Stack::set_tracing` is on: the top frame has begun or resumed.
    fn entered(&self, heap: &Heap);
    /// The frame of the latest `entered` that is still open has returned, suspended or thrown.
    fn left(&self, heap: &Heap);
    /// Answers `Request::SERVICE`.
    fn safepoint(&self, vm: &mut Vm) -> Js<()>;
    /// The heap is over its limit, and the stack has not been unwound yet.
    fn heap_limit(&self, vm: &mut Vm);
}

impl Heap {
    /// Charges the ticks that have arrived to the current stack, or to `activity`.
    #[inline(always)]
    pub fn take_sample(&self, activity: Option<Activity>) {
        if self.requests.word.load(Relaxed) >= TICK {
            self.take_ticks(activity);
        }
    }

    /// Charges the ticks so far, before what they would be charged to changes. Outside any call they are idle time.
    pub fn settle_ticks(&self) {
        self.take_sample((!self.is_entered.get()).then_some(Activity::Idle));
    }

    #[cold]
    #[inline(never)]
    fn take_ticks(&self, activity: Option<Activity>) {
        let ticks = (self.requests.take(TICKS) / TICK) as u32;
        if ticks > 0
            && let Some(observer) = self.observer()
        {
            observer.sample(ticks, activity, self);
        }
    }

    /// For a long loop that holds raw views: takes samples, and stops for a timeout or an interrupt.
    #[inline(always)]
    pub fn poll_without_collecting(&self) -> Js<()> {
        if self.requests.word.load(Relaxed) & (TICKS | STOPS) == 0 { Ok(()) } else { self.sample_or_stop() }
    }

    #[cold]
    #[inline(never)]
    fn sample_or_stop(&self) -> Js<()> {
        self.take_sample(None);
        match self.requests.take(STOPS) {
            0 => Ok(()),
            stops if stops & Request::INTERRUPT.0 != 0 => Err(self.terminate(Termination::Interrupt)),
            stops if stops & Request::TIMEOUT.0 != 0 => Err(self.terminate(Termination::Timeout)),
            _ => Err(self.terminate(Termination::HeapLimit)),
        }
    }
}

impl Vm {
    /// A safepoint. Every loop in Rust whose length a script controls must reach one.
    #[inline(always)]
    pub fn poll(&mut self) -> Js<()> {
        if self.requests.any() { self.serve_requests() } else { Ok(()) }
    }

    #[cold]
    #[inline(never)]
    pub fn serve_requests(&mut self) -> Js<()> {
        // First, so that a request which arrives from here on traps again.
        self.requests.switch.resume();
        self.take_sample(None);
        if self.requests.has(Request::COLLECT) {
            if self.postpones_collection() {
                self.requests.switch.trap();
            } else {
                self.collect_garbage(false)?;
            }
        }
        if self.requests.take(Request::SERVICE.0) != 0
            && let Some(observer) = self.observer()
        {
            self.release_new_target();
            let new_target = self.root(self.named(Named::NewTarget));
            observer.safepoint(self)?;
            self.set_named(Named::NewTarget, new_target.raw(self));
        }
        self.sample_or_stop()
    }

    /// Collects now, and enforces the heap limit.
    pub fn collect_garbage(&mut self, force_major: bool) -> Js<()> {
        let majors = self.major_collections();
        let must_stop = |heap: &Heap| heap.requests.has(Request(Request::TIMEOUT.0 | Request::INTERRUPT.0));
        if !self.collect_observed(force_major, must_stop) {
            return self.sample_or_stop();
        }
        if self.major_collections() != majors && self.is_over_limit() {
            self.observer().inspect(|observer| observer.heap_limit(self));
            let throw = self.terminate(Termination::HeapLimit);
            self.owes_limit_report.set(false);
            return Err(throw);
        }
        Ok(())
    }

    /// Says whether the collection finished.
    fn collect_observed(&mut self, force_major: bool, must_stop: fn(&Heap) -> bool) -> bool {
        self.take_sample(None);
        self.observer().inspect(|observer| observer.collecting(self));
        let has_finished = self.collect_until(force_major, must_stop);
        self.requests.withdraw(Request(Request::COLLECT.0 | Request::OVERRUN.0));
        self.take_sample(Some(Activity::GarbageCollector));
        has_finished
    }

    /// Code that cannot collect may meet the heap limit too. The unwinder then calls this, while the script's frames
    /// still hold their variables.
    pub fn report_limit_if_owed(&mut self) {
        if self.owes_limit_report.take()
            && let Some(observer) = self.observer()
        {
            self.collect_observed(true, |_| false);
            observer.heap_limit(self);
        }
    }
}
