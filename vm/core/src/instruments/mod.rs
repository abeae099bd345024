//! The bridge between the engine and the recorders of the `profiler` crate.
//!
//! A VM has at most one `Instruments`, made when the host first asks for any. It implements the hooks,
//! and hands each event to the recorders that are running.
mod call_cache;
mod counters;
mod coverage;
mod cpu;
mod listeners;
pub mod memory;
mod remarks;
mod sampling;
mod session;
mod trace;
mod trace_options;
mod walk;

pub use counters::CounterSession;
#[cfg(feature = "inspector")]
pub use counters::SavedCounts;
pub use coverage::CoverageSession;
pub use cpu::{CpuResults, CpuSession, Recipient};
pub use listeners::Task;
pub use memory::events::{Allocation, ObjectMove, Space, TimelineStep};
use sampling::{Charge, Sample};
pub use trace::TraceSession;
pub use trace_options::TraceOptions;
pub use walk::Walker;

use crate::agent::{Agent, Completion, ExecutionHooks, GcHooks};
use crate::code::Script;
use crate::gc::{Allocated, Collection, Interest, Move};
use crate::upcalls::Vm;
use pellucid_profiler::{self as profiler, Activity, CollectionKind};
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Instant;

#[derive(Default)]
pub struct Instruments {
    pub walker: Walker,
    pub memory: memory::Memory,
    pub listeners: listeners::Listeners,
    pub counters: RefCell<Option<CounterSession>>,
    pub coverage: RefCell<Option<CoverageSession>>,
    recording: session::Recording,
    /// The host's profile, and any that other threads have asked for.
    profiles: RefCell<Vec<CpuSession>>,
    trace: RefCell<Option<TraceSession>>,
    /// The VM's part of a continuous profile.
    feed: RefCell<Option<profiler::continuous::Feed>>,
    sampler: sampling::Sampler,
}

impl Instruments {
    pub fn of(vm: &Vm) -> Rc<Instruments> {
        let instruments = vm.instruments.get();
        if vm.hooks().is_none() {
            vm.set_hooks(instruments.clone());
        }
        instruments
    }

    /// Shuts the instruments down. The host's listeners run first, so that they can still stop any instrument.
    pub fn shut_down(&self, vm: &mut Vm) {
        self.listeners.shut_down(vm);
        self.deliver_profiles(|_| true, vm);
        // Ignore a write error. A host that wants to see it stops the trace itself.
        let _ = self.stop_trace(vm);
    }

    fn with_trace(&self, work: impl FnOnce(&mut TraceSession)) {
        if let Some(trace) = &mut *self.trace.borrow_mut() {
            work(trace);
        }
    }

    /// A span that a script or the host has named.
    pub fn record_span(&self, name: &str, start: Instant, end: Instant) {
        self.with_trace(|trace| trace.writer.user_span(name, start, end));
    }

    /// Flushes the trace before the VM waits, since a wait may be long and has no safepoints.
    pub fn prepare_to_wait(&self, agent: &Agent) {
        self.with_trace(|trace| trace.flush_before_waiting(agent));
    }
}

impl GcHooks for Instruments {
    fn allocated(&self, what: Allocated, bytes: usize, agent: &Agent) -> Interest {
        agent.unsampled(|| self.memory.allocated(what, bytes, &self.walker, agent))
    }

    fn moved(&self, moves: &[Move]) {
        self.memory.moved(moves);
    }

    fn collecting(&self, agent: &Agent) {
        self.with_trace(|trace| trace.note_heap_usage(agent));
    }

    fn collected(&self, collection: &Collection, agent: &Agent) {
        agent.unsampled(|| self.memory.collected(collection, agent));
        let record = profiler::Collection {
            kind: if collection.is_major { CollectionKind::Major } else { CollectionKind::Minor },
            start: collection.started,
            pause: collection.duration,
            used_before: collection.used_before as u64,
            used_after: collection.used_after as u64,
            moved: collection.moved_bytes as u64,
        };
        self.profiles.borrow_mut().iter_mut().for_each(|profile| profile.collected(&record));
        self.with_trace(|trace| trace.collected(&record, agent));
        self.listeners.collected(collection);
    }
}

impl ExecutionHooks for Instruments {
    fn sample(&self, ticks: u32, activity: Option<Activity>, agent: &Agent) {
        self.take_ticks(ticks, activity, None, agent);
    }

    fn sample_within(&self, ticks: u32, name: &str, agent: &Agent) {
        self.take_ticks(ticks, None, Some(name), agent);
    }

    fn awaited(&self, ticks: u32, agent: &Agent) {
        agent.unsampled(|| self.charge_await(ticks, agent));
    }

    fn changed_thread(&self) {
        self.sampler.skip_to_now();
    }

    fn compiled(&self, script: &Script, offset: u32, started: Instant) {
        self.with_trace(|trace| trace.compiled(script, offset, started));
    }

    fn entered(&self, agent: &Agent) {
        if let Some(frame) = agent.frames().next().filter(|_| !self.sampler.is_off_the_record.get()) {
            let (id, describe) = (self.walker.id_of(frame.function(), agent), |_| walk::describe(frame.function()));
            agent.unsampled(|| self.with_trace(|trace| trace.writer.enter(Instant::now(), id, describe)));
        }
    }

    fn left(&self, agent: &Agent) {
        if !self.sampler.is_off_the_record.get() {
            agent.unsampled(|| self.with_trace(|trace| trace.writer.exit(Instant::now())));
        }
    }

    fn safepoint(&self, vm: &mut Vm) -> Completion<()> {
        self.off_the_record(vm, |vm| {
            self.listeners.run_tasks(vm);
            let now = Instant::now();
            self.deliver_profiles(|profile| profile.is_due(now), vm);
            self.with_trace(|trace| trace.flush_if_due(now, vm));
            self.memory.safepoint(vm)
        })
    }

    fn heap_limit(&self, vm: &mut Vm) {
        self.off_the_record(vm, |vm| self.memory.heap_limit(vm));
    }
}
