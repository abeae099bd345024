//! Safepoints, where the running VM handles its interrupts.
use super::{Agent, Completion, Termination};
use crate::gc::Heap;
use crate::interrupts::Interrupt;
use crate::upcalls::Vm;
use easy_ext::ext;
use pellucid_profiler::Activity;
use std::time::{Duration, Instant};

/// A sleeping VM wakes this often, so that a trace is flushed and a profile that is due is sent.
const LONGEST_NAP: Duration = Duration::from_millis(40);

impl Agent {
    /// Charges the ticks that have arrived to the current stack, or to `activity`.
    #[inline(always)]
    pub fn take_sample(&self, activity: Option<Activity>) {
        if self.interrupts.has_ticks() {
            self.take_ticks(activity);
        }
    }

    /// Charges the pending ticks now, before the stack or the activity changes. Outside any call they count as idle
    /// time.
    pub fn settle_ticks(&self) {
        if self.is_entered.get() {
            return self.take_sample(None);
        }
        self.timer.catch_up();
        self.finish_waiting();
    }

    /// Charges the ticks that have arrived to a frame of this name, on top of the current stack.
    #[inline(always)]
    pub fn take_sample_within(&self, name: &str) {
        if self.interrupts.has_ticks() {
            std::hint::cold_path();
            self.hooks().inspect(|hooks| hooks.sample_within(self.interrupts.take_ticks(), name, self));
        }
    }

    /// Does an instrument's own work, and drops the ticks that arrive meanwhile.
    pub fn unsampled<T>(&self, work: impl FnOnce() -> T) -> T {
        let (earlier, result) = (self.interrupts.take_ticks(), work());
        self.replace_ticks(earlier);
        result
    }

    /// Drops the pending ticks, which were an instrument's own time, and leaves `ticks` pending instead.
    pub fn replace_ticks(&self, ticks: u32) {
        if self.interrupts.take_ticks() != 0 {
            self.has_paused.set(true);
        }
        if ticks != 0 {
            self.interrupts.add_ticks(ticks);
        }
    }

    /// Charges the pending ticks to the wait that has just ended.
    pub fn finish_waiting(&self) {
        self.take_sample(Some(Activity::Idle));
        self.has_paused.set(true);
    }

    #[cold]
    #[inline(never)]
    fn take_ticks(&self, activity: Option<Activity>) {
        let ticks = self.interrupts.take_ticks();
        if ticks > 0
            && let Some(hooks) = self.hooks()
        {
            hooks.sample(ticks, activity, self);
        }
    }

    /// Collects without enforcing the heap limit, and returns whether it finished. With `may_give_up`, a timeout or a
    /// cancellation can end a major collection early.
    pub fn collect(&mut self, force_major: bool, may_give_up: bool) -> bool {
        self.settle_ticks();
        self.hooks().inspect(|hooks| hooks.collecting(self));
        let is_stopped = |heap: &Heap| heap.interrupts.has(Interrupt::TIMEOUT.or(Interrupt::CANCEL));
        let collection = self.collect_heap(force_major, if may_give_up { is_stopped } else { |_| false });
        self.hooks().inspect(|hooks| hooks.collected(&collection, self));
        self.interrupts.withdraw(Interrupt::COLLECT.or(Interrupt::OVERRUN));
        self.take_sample(Some(Activity::GarbageCollector));
        !collection.is_abandoned
    }

    /// A poll for long loops that hold raw views. It takes samples, and stops for any of `Interrupt::STOPS`.
    #[inline(always)]
    pub fn poll_without_collecting(&self) -> Completion<()> {
        if self.interrupts.has_ticks_or_stops() { self.sample_or_stop() } else { Ok(()) }
    }

    #[cold]
    #[inline(never)]
    fn sample_or_stop(&self) -> Completion<()> {
        self.take_sample(None);
        match self.interrupts.take(Interrupt::STOPS) {
            stops if stops.has(Interrupt::CANCEL) => Err(self.terminate(Termination::Cancelled)),
            stops if stops.has(Interrupt::TIMEOUT) => Err(self.terminate(Termination::Timeout)),
            stops if stops.has(Interrupt::BUDGET) => Err(self.terminate(Termination::Budget)),
            stops if stops.has(Interrupt::OVERRUN) => Err(self.terminate(Termination::HeapLimit)),
            _ => Ok(()),
        }
    }
}

#[ext(Safepoints)]
impl Vm {
    /// A safepoint. Every loop in Rust whose length a script controls must reach one.
    #[inline(always)]
    pub fn poll(&mut self) -> Completion<()> {
        if self.interrupts.any() {
            std::hint::cold_path();
            return self.serve_interrupts();
        }
        Ok(())
    }

    #[inline(never)]
    pub fn serve_interrupts(&mut self) -> Completion<()> {
        // Do this first, so that an interrupt raised from here on traps again.
        self.interrupts.dispatch_table.resume();
        self.take_sample(None);
        if self.interrupts.has(Interrupt::COLLECT) {
            if self.postpones_collection() {
                self.interrupts.dispatch_table.trap();
            } else {
                self.collect_garbage(false)?;
            }
        }
        if self.interrupts.has(Interrupt::DEBUG) {
            super::debugging::serve_interrupt(self)?;
        }
        if self.interrupts.take(Interrupt::SERVICE) == Interrupt::SERVICE
            && let Some(hooks) = self.hooks()
        {
            self.stack.release_new_target();
            let new_target = self.root(self.stack.new_target());
            hooks.safepoint(self)?;
            self.stack.set_new_target(new_target.raw(self));
        }
        self.sample_or_stop()
    }

    /// Sleeps, which profiles show as waiting, and serves the interrupts that arrive meanwhile.
    pub fn sleep_until(&mut self, end: Instant) -> Completion<()> {
        self.interrupts.wake_this_thread();
        self.stop_running();
        let mut outcome = Ok(());
        while outcome.is_ok()
            && let Some(left) = end.checked_duration_since(Instant::now()).filter(|left| !left.is_zero())
        {
            std::thread::park_timeout(left.min(LONGEST_NAP));
            self.timer.catch_up();
            self.finish_waiting();
            outcome = self.poll();
        }
        self.start_running();
        outcome
    }

    /// Collects now, and enforces the heap limit.
    pub fn collect_garbage(&mut self, force_major: bool) -> Completion<()> {
        let majors = self.major_collections();
        if !self.collect(force_major, true) {
            return self.sample_or_stop();
        }
        if self.major_collections() != majors && self.is_over_limit() {
            if self.compiler.get().is_some_and(|compiler| compiler.bytes() != 0) {
                self.tell_compiler(|compiler| compiler.release_memory(self));
                return self.collect_garbage(true);
            }
            self.hooks().inspect(|hooks| hooks.heap_limit(self));
            let throw = self.terminate(Termination::HeapLimit);
            self.owes_limit_report.set(false);
            return Err(throw);
        }
        Ok(())
    }

    /// Calls the heap limit hook if code that could not collect has hit the limit. The unwinder calls this while the
    /// script's frames still hold their variables.
    pub fn report_limit_if_owed(&mut self) {
        if self.owes_limit_report.take()
            && let Some(hooks) = self.hooks()
        {
            self.collect(true, false);
            hooks.heap_limit(self);
        }
    }
}
