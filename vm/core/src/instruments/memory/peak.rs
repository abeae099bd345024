//! Finds the moment when the most is alive.
//!
//! Only a major collection knows what is alive, and those come when the heap has doubled. So while it grows past its
//! peak, they are brought forward.
use super::{HeapListener, Memory, compiler_bytes, holders};
use crate::agent::Agent;
use crate::gc::Collection;
use crate::interrupts::Interrupt;
use crate::object::GlobalScope;
use crate::upcalls::Vm;
use pellucid_profiler::Peak;
use std::time::{Duration, Instant};

/// While the heap keeps growing, it is collected each time that it has grown by this many eighths.
const FIRST_STEP: u64 = 1;
/// The step while major collections have taken more than a tenth of the time, and more than `UNNOTICED`.
const THRIFTY_STEP: u64 = 2;
const UNNOTICED: Duration = Duration::from_millis(20);
/// The step doubles whenever a collection finds no new peak, up to the collector's usual one.
const LAST_STEP: u64 = 8;
const LEAST_STEP_BYTES: u64 = 1 << 20;

pub struct PeakWatch {
    peak: Peak,
    started: Instant,
    step: u64,
    plateau: Plateau,
    /// The count of major collections and the live bytes at the latest one, while its heap waits to be visited.
    unvisited: Option<(u64, u64)>,
    /// What was alive when the listeners were last called.
    announced_bytes: u64,
    spent_on_holders: Duration,
    spent_collecting: Duration,
}

/// Growth usually ends between two steps. One more collection then sees all of it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Plateau {
    /// The heap has had about this size since the allocated bytes were at this count.
    Awaited {
        size: u64,
        since: u64,
    },
    Reached,
    /// Nothing has grown since the last one.
    Seen,
}

impl PeakWatch {
    fn new() -> PeakWatch {
        PeakWatch {
            peak: Peak::default(),
            started: Instant::now(),
            step: FIRST_STEP,
            plateau: Plateau::Awaited { size: 0, since: 0 },
            unvisited: None,
            announced_bytes: 0,
            spent_on_holders: Duration::ZERO,
            spent_collecting: Duration::ZERO,
        }
    }

    fn ask_for_collection(&self, agent: &Agent) {
        let step = (self.peak.bytes / 8 * self.step).max(LEAST_STEP_BYTES);
        agent.collect_major_by(usize::try_from(self.peak.bytes + compiler_bytes(agent) + step).unwrap_or(usize::MAX));
    }

    /// Asks for a major collection once the script has allocated for a while, and kept next to nothing.
    fn look_for_plateau(&mut self, used: u64, agent: &Agent) {
        let Plateau::Awaited { size, since } = self.plateau else { return };
        let allocated = agent.allocated_bytes() - since;
        if used.saturating_sub(size) > allocated / 32 {
            self.plateau = Plateau::Awaited { size: used, since: agent.allocated_bytes() };
        } else if allocated > used / 8 {
            self.plateau = Plateau::Reached;
            agent.collect_major_by(0);
        }
    }

    /// The holders are found at every new peak as long as that takes a small part of the time.
    fn wants_holders(&self, live: u64) -> bool {
        let held_bytes = self.peak.held_bytes;
        let is_affordable = self.plateau == Plateau::Seen || self.spent_on_holders < self.started.elapsed() / 20;
        live >= held_bytes + if is_affordable { held_bytes / 50 } else { held_bytes / 2 + LEAST_STEP_BYTES }
    }
}

impl Memory {
    pub fn add_peak_listener(&self, listener: HeapListener, agent: &Agent) {
        self.peak_listeners.borrow_mut().push(listener);
        self.watch_peak(agent);
    }

    fn is_recording(&self) -> bool {
        self.is_tracking() || self.recorders.borrow().sampling.is_some()
    }

    /// Starts or stops the watch, as the recorders and the listeners need it.
    pub(super) fn watch_peak(&self, agent: &Agent) {
        if !self.is_recording() && self.peak_listeners.borrow().is_empty() {
            self.peak.take();
        } else if self.peak.borrow().is_none() {
            // A snapshot starts from the global object. Create it now, since nothing may be allocated during the walk.
            agent.global_object();
            let watch = PeakWatch::new();
            watch.ask_for_collection(agent);
            self.peak.replace(Some(watch));
        }
    }

    pub(super) fn look_for_peak(&self, collection: &Collection, agent: &Agent) {
        let Some(watch) = &mut *self.peak.borrow_mut() else { return };
        watch.peak.heap_bytes = watch.peak.heap_bytes.max(collection.used_before.max(collection.used_after) as u64);
        self.recorders.borrow_mut().observe_heap(collection.started, collection.used_before);
        self.recorders.borrow_mut().observe_heap(Instant::now(), collection.used_after);
        if !collection.is_major {
            return watch.look_for_plateau(collection.used_after as u64, agent);
        }
        let (mut recorders, used) = (self.recorders.borrow_mut(), collection.used_after as u64);
        let live = used.saturating_sub(compiler_bytes(agent));
        let is_growing = live > watch.peak.bytes + watch.peak.bytes / 16;
        watch.spent_collecting += collection.duration;
        let is_costly = watch.spent_collecting > UNNOTICED.max(watch.started.elapsed() / 10);
        let first_step = if is_costly { THRIFTY_STEP } else { FIRST_STEP };
        watch.step = if is_growing { first_step } else { LAST_STEP.min(2 * watch.step) };
        watch.plateau = match watch.plateau {
            Plateau::Reached => Plateau::Seen,
            _ if is_growing => Plateau::Awaited { size: used, since: agent.allocated_bytes() },
            unchanged => unchanged,
        };
        if live > watch.peak.bytes {
            (watch.peak.bytes, watch.peak.at_ms) = (live, watch.started.elapsed().as_millis() as u64);
            recorders.tracking.iter_mut().for_each(|tracking| tracking.tracker.mark_peak());
            recorders.sampling.iter_mut().for_each(|sampling| sampling.sampler.mark_peak());
        }
        if live > watch.peak.held_bytes.min(watch.announced_bytes) {
            watch.unvisited = Some((agent.major_collections(), live));
            agent.interrupts.raise(Interrupt::SERVICE);
        }
        watch.ask_for_collection(agent);
    }

    /// Shows a new peak to the listeners, and finds its holders. `is_last` says that no later chance will come.
    pub fn visit_peak(&self, is_last: bool, vm: &Vm) {
        let mut watch = self.peak.borrow_mut();
        let Some(watch) = watch.as_mut() else { return };
        let Some((collections, live)) = watch.unvisited.take() else { return };
        if collections != vm.major_collections() || vm.used_bytes() as u64 != live + compiler_bytes(vm) {
            // The script has gone on since, so only another collection would show what is alive.
            return;
        }
        if self.is_recording() && (watch.wants_holders(live) || is_last && live > watch.peak.held_bytes) {
            let started = Instant::now();
            (watch.peak.holders, watch.peak.held_bytes) = (holders::largest(vm), live);
            watch.spent_on_holders += started.elapsed();
        }
        if live >= watch.announced_bytes + watch.announced_bytes / 20 {
            watch.announced_bytes = live;
            self.peak_listeners.borrow_mut().iter_mut().for_each(|listener| listener(vm));
        }
    }

    /// Call it only right after `collect_all`.
    pub(super) fn final_peak(&self, vm: &Vm) -> Option<Peak> {
        self.visit_peak(true, vm);
        self.peak.borrow().as_ref().map(|watch| watch.peak.clone())
    }
}
