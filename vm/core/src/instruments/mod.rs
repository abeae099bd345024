//! The bridge between the engine and the recorders of the `profiler` crate.
//!
//! A VM has at most one `Instruments`, made when the host first asks for any. It is the heap's only observer,
//! and hands each event to the recorders that are running.
mod awaiters;
mod coverage;
mod cpu;
mod deadline;
mod fingerprint;
pub mod memory;
mod recording;
mod scripts;
mod tally;
mod trace;
mod walk;

pub use coverage::CoverageSession;
pub use cpu::{CpuResults, CpuSession, Recipient};
pub use deadline::Deadline;
pub use scripts::{Registration, Scripts};
pub use tally::{CounterSession, Tally};
pub use trace::TraceSession;
pub use walk::{FrameCache, Walker, describe_code};

use crate::heap::{Collection, Heap, Interest, Move};
use crate::runtime::{Js, Observer, Request, Script, Vm};
use pellucid_profiler::{self as profiler, Activity, CollectionKind, VmFrame};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::Instant;

/// Work that another thread has asked for. It runs at a safepoint, and must run no script.
pub type Task = Box<dyn FnOnce(&mut Vm) + Send>;
type CollectionListener = Box<dyn FnMut(&profiler::Collection)>;
type ShutdownListener = Box<dyn FnOnce(&mut Vm)>;

#[derive(Default)]
pub struct Instruments {
    pub walker: Walker,
    pub memory: memory::Memory,
    pub tasks: Arc<Mutex<Vec<Task>>>,
    pub counters: RefCell<Option<CounterSession>>,
    pub coverage: RefCell<Option<CoverageSession>>,
    pub collection_listeners: RefCell<Vec<CollectionListener>>,
    pub shutdown_listeners: RefCell<Vec<ShutdownListener>>,
    recording: recording::Recording,
    /// The host's profile, and any that other threads have asked for.
    profiles: RefCell<Vec<CpuSession>>,
    trace: RefCell<Option<TraceSession>>,
    /// The latest sample, kept for its capacity.
    frames: RefCell<Vec<VmFrame>>,
}

impl Instruments {
    pub fn of(heap: &Heap) -> Rc<Instruments> {
        let instruments = heap.local::<Instruments>();
        if heap.observer().is_none() {
            heap.set_observer(Some(instruments.clone()));
        }
        instruments
    }

    /// The shutdown event. The host's listeners go first, so that they can still stop any instrument.
    pub fn shut_down(&self, vm: &mut Vm) {
        self.run_tasks(vm);
        while let listeners = self.shutdown_listeners.take()
            && !listeners.is_empty()
        {
            listeners.into_iter().for_each(|listener| listener(vm));
        }
        self.deliver_profiles(|_| true, vm);
        // A host that wants to hear of a failed write stops the trace itself.
        let _ = self.stop_trace(vm);
    }

    fn run_tasks(&self, vm: &mut Vm) {
        let tasks = self.tasks.lock().map(|mut tasks| std::mem::take(&mut *tasks));
        tasks.into_iter().flatten().for_each(|task| task(vm));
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

    /// The VM is about to wait, perhaps for long, without reaching a safepoint.
    pub fn prepare_to_wait(&self, heap: &Heap) {
        self.with_trace(|trace| trace.flush_before_waiting(heap));
    }
}

impl Observer for Instruments {
    fn sample(&self, ticks: u32, activity: Option<Activity>, heap: &Heap) {
        let now = Instant::now();
        if heap.is_sampled.get() {
            let mut frames = self.frames.borrow_mut();
            if activity.is_none() {
                self.walker.walk(heap, &mut frames);
            }
            let sample = Sample { now, ticks, activity, frames: &frames, walker: &self.walker };
            self.profiles.borrow_mut().iter_mut().for_each(|profile| profile.sample(&sample, heap));
            self.with_trace(|trace| trace.sample(&sample, heap));
        }
        self.with_trace(|trace| trace.flush_if_due(now, heap));
        if self.profiles.borrow().iter().any(|profile| profile.is_due(now)) {
            heap.requests.raise(Request::SERVICE);
        }
    }

    fn allocated(&self, bytes: usize, heap: &Heap) -> Interest {
        self.memory.allocated(bytes, &self.walker, heap)
    }

    fn moved(&self, moves: &[Move]) {
        self.memory.moved(moves);
    }

    fn collecting(&self, heap: &Heap) {
        self.with_trace(|trace| trace.note_heap_usage(heap));
    }

    fn collected(&self, collection: &Collection, heap: &Heap) {
        let collection = profiler::Collection {
            kind: if collection.is_major { CollectionKind::Major } else { CollectionKind::Minor },
            start: collection.started,
            pause: collection.duration,
            used_before: collection.used_before as u64,
            used_after: collection.used_after as u64,
            moved: collection.moved_bytes as u64,
        };
        self.profiles.borrow_mut().iter_mut().for_each(|profile| profile.collected(&collection));
        self.with_trace(|trace| trace.collected(&collection, heap));
        self.collection_listeners.borrow_mut().iter_mut().for_each(|listener| listener(&collection));
    }

    fn compiled(&self, script: &Script, offset: u32, started: Instant) {
        self.with_trace(|trace| trace.compiled(script, offset, started));
    }

    fn entered(&self, heap: &Heap) {
        if let Some(frame) = heap.frames().next() {
            let (id, describe) = (self.walker.id_of(frame.function(), heap), |_| walk::describe(frame.function()));
            self.with_trace(|trace| trace.writer.enter(Instant::now(), id, describe));
        }
    }

    fn left(&self, _: &Heap) {
        self.with_trace(|trace| trace.writer.exit(Instant::now()));
    }

    fn safepoint(&self, vm: &mut Vm) -> Js<()> {
        self.run_tasks(vm);
        let now = Instant::now();
        self.deliver_profiles(|profile| profile.is_due(now), vm);
        self.with_trace(|trace| trace.flush_if_due(now, vm));
        self.memory.safepoint(vm)
    }

    fn heap_limit(&self, vm: &mut Vm) {
        self.memory.heap_limit(vm);
        // The script is over, so its profile should not end in the time that its last reports took.
        vm.requests.discard_ticks();
    }
}

/// What the VM was doing for some ticks: an activity, or else the stack in `frames`.
pub struct Sample<'a> {
    now: Instant,
    ticks: u32,
    activity: Option<Activity>,
    frames: &'a [VmFrame],
    walker: &'a Walker,
}
