//! The heap instruments: snapshots, the allocation recorders and leak detection.
#[cfg(feature = "analysis")]
mod analyses;
mod declarations;
mod edges;
pub mod events;
mod graph;
mod holders;
#[cfg(feature = "analysis")]
mod leaks;
mod naming;
mod peak;
mod recorders;
mod source_words;
mod tracked;

use super::Walker;
use crate::agent::{Agent, Completion};
use crate::cells::ShapeId;
use crate::gc::{Allocated, Collection, Interest, Move};
use crate::object::GlobalScope;
use crate::upcalls::Vm;
use events::{Allocation, ObjectMove, Space, TimelineStep};
use graph::Graph;
use pellucid_profiler::snapshot::{SnapshotOptions, SnapshotWriter};
use pellucid_profiler::{Interval, Peak, Profile, Sources, VmFrame};
use recorders::{Sampling, Tracking};
use std::cell::RefCell;
use std::io::{self, Write};
use std::time::Instant;
use tracked::TrackedCells;

/// Called with the VM just after a full collection.
pub type HeapListener = Box<dyn FnMut(&Vm)>;
type Listeners<T> = RefCell<Vec<Box<dyn FnMut(&T)>>>;

#[derive(Default)]
pub struct Memory {
    recorders: RefCell<Recorders>,
    pub allocation_listeners: Listeners<Allocation>,
    pub move_listeners: Listeners<[ObjectMove]>,
    pub timeline_listeners: Listeners<TimelineStep>,
    pub limit_listeners: RefCell<Vec<HeapListener>>,
    pub request_listeners: RefCell<Vec<HeapListener>>,
    peak: RefCell<Option<peak::PeakWatch>>,
    peak_listeners: RefCell<Vec<HeapListener>>,
    #[cfg(feature = "analysis")]
    leaks: RefCell<Option<leaks::LeakSession>>,
}

#[derive(Default)]
struct Recorders {
    followed: TrackedCells,
    tracking: Option<Tracking>,
    sampling: Option<Sampling>,
    /// A buffer for stack walks, kept to reuse its allocation.
    frames: Vec<VmFrame>,
}

impl Recorders {
    /// How many bytes may be allocated before a recorder must be told, or `None` if no recorder is running.
    #[inline]
    fn unwatched_bytes(&self, agent: &Agent) -> Option<u64> {
        let until_sample = |sampling: &Sampling| sampling.next_byte.saturating_sub(agent.allocated_bytes() + 1);
        if self.tracking.is_some() { Some(0) } else { self.sampling.as_ref().map(until_sample) }
    }

    fn observe_heap(&mut self, now: Instant, used: usize) {
        self.tracking.iter_mut().for_each(|tracking| tracking.tracker.observe_heap(now, used as u64));
        self.sampling.iter_mut().for_each(|sampling| sampling.sampler.observe_heap(now, used as u64));
    }

    /// Call it only right after `collect_all`.
    fn tracked_intervals(&mut self, agent: &Agent) -> Vec<Interval> {
        let (Some(tracking), cells) = (&self.tracking, agent.tracked_cells()) else { return Vec::new() };
        let records = cells.iter().map(|cell| self.followed.record(cell.tag));
        let live = records.filter_map(|record| record.tracked.map(|(object, stack)| (object, stack, record.size)));
        tracking.tracker.intervals(Instant::now(), live)
    }

    /// An object that is used as a table outlives most of the shapes that it has had.
    fn free_dead_shapes(&mut self, agent: &Agent) {
        agent.retag(|tag| {
            let record = self.followed.record_mut(tag).copied();
            let Some(dead) = record.filter(|record| record.shape.is_some_and(|shape| !agent.shapes.is_alive(shape)))
            else {
                return Some(tag);
            };
            self.followed.remove(tag);
            if let Some(((_, stack), tracking)) = dead.tracked.zip(self.tracking.as_mut()) {
                tracking.tracker.free(stack, dead.size, false, false);
            }
            self.sampling.iter_mut().filter(|_| dead.is_sampled).for_each(|sampling| sampling.free(tag, false));
            None
        });
    }

    /// Brings the records up to date after a major collection. Buffers and code change their size as they live, and the
    /// whole of each then goes to the stack that made it grow last.
    fn settle(&mut self, agent: &Agent) {
        self.free_dead_shapes(agent);
        let mut sizes = agent.external_sizes();
        for cell in agent.tracked_cells().iter().rev() {
            let Some(record) = self.followed.record_mut(cell.tag) else { continue };
            record.has_survived = true;
            let Some(size) = sizes.get_mut(&cell.address).map(|size| std::mem::take(size) as u64) else { continue };
            let earlier = std::mem::replace(&mut record.size, size);
            if let Some(((_, stack), tracking)) = record.tracked.zip(self.tracking.as_mut()) {
                tracking.tracker.resize(stack, earlier, size);
            }
            if let Some(sampling) = self.sampling.as_mut().filter(|_| record.is_sampled) {
                sampling.resize(cell.tag, size, !record.is_object);
            }
        }
    }
}

/// A major collection that does not enforce the heap limit, after which everything in the heap is live.
pub fn collect_all(vm: &mut Vm) {
    // A snapshot starts from the global object. Create it now, since nothing may be allocated during the walk.
    vm.global_object();
    vm.collect(true, false);
}

fn completed(mut profile: Profile, peak: Option<Peak>, intervals: Vec<Interval>) -> Profile {
    (profile.peak, profile.intervals) = (peak, intervals);
    profile
}

impl Memory {
    fn change<T>(&self, agent: &Agent, change: impl FnOnce(&mut Recorders) -> T) -> T {
        let mut recorders = self.recorders.borrow_mut();
        let result = change(&mut recorders);
        agent.watch_allocations(recorders.unwatched_bytes(agent));
        drop(recorders);
        self.watch_peak(agent);
        result
    }

    pub fn is_tracking(&self) -> bool {
        self.recorders.borrow().tracking.is_some()
    }

    #[cfg(feature = "inspector")]
    pub fn is_sampling(&self) -> bool {
        self.recorders.borrow().sampling.is_some()
    }

    pub fn start_tracking(&self, agent: &Agent) -> io::Result<()> {
        if !self.is_tracking() {
            let tracking = Tracking::start(agent)?;
            self.change(agent, |recorders| recorders.tracking = Some(tracking));
        }
        Ok(())
    }

    pub fn stop_tracking(&self, vm: &mut Vm) -> Option<(Profile, Sources)> {
        self.recorders.borrow().tracking.as_ref()?;
        collect_all(vm);
        self.mark_timeline();
        let peak = self.final_peak(vm);
        let intervals = self.recorders.borrow_mut().tracked_intervals(vm);
        let tracking = self.change(vm, |recorders| {
            recorders.followed.forget_tracker(vm);
            recorders.tracking.take()
        })?;
        let profile = completed(tracking.tracker.profile(), peak, intervals);
        Some((tracking.scripts.with_notes(profile), tracking.scripts.sources()))
    }

    pub fn start_sampling(&self, agent: &Agent) {
        self.change(agent, |recorders| _ = recorders.sampling.get_or_insert_with(|| Sampling::start(agent)));
    }

    pub fn stop_sampling(&self, vm: &mut Vm) -> Option<(Profile, Sources)> {
        self.recorders.borrow().sampling.as_ref()?;
        collect_all(vm);
        let peak = self.final_peak(vm);
        let sampling = self.change(vm, |recorders| recorders.sampling.take())?;
        let profile = completed(sampling.sampler.profile(), peak, sampling.intervals());
        Some((sampling.scripts.with_notes(profile), sampling.scripts.sources()))
    }

    #[inline]
    pub fn allocated(&self, what: Allocated, bytes: usize, walker: &Walker, agent: &Agent) -> Interest {
        let (recorders, size) = (&mut *self.recorders.borrow_mut(), bytes as u64);
        // This is the usual case of tracking, and costs it the most.
        if let Recorders { followed, tracking: Some(tracking), sampling: None, .. } = recorders
            && what == Allocated::Cell
            && !self.has_allocation_watchers()
        {
            let stack = tracking.stack(walker, agent);
            let object = tracking.tracker.allocate(stack, size);
            let tag = followed.pack(object, stack, size);
            let tag = tag.unwrap_or_else(|| followed.add(Some((object, stack)), size, false, true));
            return Interest { track: Some(tag), skip_bytes: 0 };
        }
        self.record_allocation(recorders, what, size, walker, agent)
    }

    #[inline]
    fn has_allocation_watchers(&self) -> bool {
        #[cfg(feature = "analysis")]
        if self.leaks.borrow().is_some() {
            return true;
        }
        !self.allocation_listeners.borrow().is_empty()
    }

    #[inline(never)]
    fn record_allocation(
        &self,
        recorders: &mut Recorders,
        what: Allocated,
        size: u64,
        walker: &Walker,
        agent: &Agent,
    ) -> Interest {
        let Recorders { followed, tracking, sampling, frames } = recorders;
        let is_object = matches!(what, Allocated::Cell | Allocated::Owner);
        let tracked = tracking.as_mut().map(|tracking| {
            let stack = tracking.stack(walker, agent);
            if !is_object {
                return (tracking.tracker.grow(stack, size), stack);
            }
            let object = tracking.tracker.allocate(stack, size);
            let allocation = Allocation { id: object.0, size };
            self.allocation_listeners.borrow_mut().iter_mut().for_each(|listener| listener(&allocation));
            (object, stack)
        });
        let sampling = sampling.as_mut().filter(|sampling| sampling.next_byte <= agent.allocated_bytes());
        let plain = tracked.filter(|_| what == Allocated::Cell && sampling.is_none());
        let packed = plain.and_then(|(object, stack)| followed.pack(object, stack, size));
        let tag = packed.unwrap_or_else(|| followed.add(tracked, size, sampling.is_some(), is_object));
        if let Allocated::Entry(number) = what {
            followed.record_mut(tag).into_iter().for_each(|record| record.shape = Some(ShapeId(number)));
        }
        if let Some(sampling) = sampling {
            walker.walk(agent, frames);
            sampling.sample(tag, size, is_object, frames, walker, agent);
        }
        #[cfg(feature = "analysis")]
        self.leaks.borrow().iter().for_each(|session| session.request_reading_if_due(agent));
        Interest { track: Some(tag), skip_bytes: recorders.unwatched_bytes(agent).unwrap_or(u64::MAX) }
    }

    pub fn moved(&self, moves: &[Move]) {
        let Recorders { followed, tracking, sampling, .. } = &mut *self.recorders.borrow_mut();
        let (mut listeners, mut events) = (self.move_listeners.borrow_mut(), Vec::new());
        for &Move { tag, was_young, to } in moves {
            if let Some((_, stack, size)) = followed.unpack(tag).filter(|_| listeners.is_empty()) {
                if let Some(tracking) = tracking.as_mut().filter(|_| to.is_none()) {
                    tracking.tracker.free(stack, size, true, was_young);
                }
                continue;
            }
            let record = followed.record(tag);
            if to.is_none() {
                followed.remove(tag);
            }
            // A large cell is born old, and growth can come at any age of its cell.
            let is_born_old = record.is_object && !record.has_survived && followed.unpack(tag).is_none();
            let is_short_lived = was_young || is_born_old;
            followed.record_mut(tag).into_iter().for_each(|record| record.has_survived = true);
            if let Some(sampling) = sampling.as_mut().filter(|_| record.is_sampled && to.is_none()) {
                sampling.free(tag, is_short_lived);
            }
            let Some(((object, stack), tracking)) = record.tracked.zip(tracking.as_mut()) else { continue };
            if to.is_none() {
                tracking.tracker.free(stack, record.size, record.is_object, is_short_lived);
            }
            if !listeners.is_empty() && record.is_object {
                let from = if was_young { Space::Young } else { Space::Old };
                events.push(ObjectMove { id: object.0, size: record.first_size, from, to: to.map(|_| Space::Old) });
            }
        }
        listeners.iter_mut().filter(|_| !events.is_empty()).for_each(|listener| listener(&events));
    }

    pub fn collected(&self, collection: &Collection, agent: &Agent) {
        let mut recorders = self.recorders.borrow_mut();
        if let Recorders { followed, tracking: Some(tracking), .. } = &mut *recorders {
            followed.make_room_after(tracking.tracker.last_object(), agent);
        }
        if collection.is_major && recorders.unwatched_bytes(agent).is_some() {
            recorders.settle(agent);
        }
        drop(recorders);
        self.look_for_peak(collection, agent);
    }

    fn mark_timeline(&self) {
        if let Some(tracking) = &mut self.recorders.borrow_mut().tracking {
            let change = tracking.tracker.mark(Instant::now());
            let step = TimelineStep { at: change.at, objects: change.objects, bytes: change.bytes };
            self.timeline_listeners.borrow_mut().iter_mut().for_each(|listener| listener(&step));
        }
    }

    pub fn safepoint(&self, vm: &mut Vm) -> Completion<()> {
        if self.recorders.borrow().tracking.as_ref().is_some_and(Tracking::take_due_mark) {
            self.mark_timeline();
            self.recorders.borrow_mut().observe_heap(Instant::now(), vm.used_bytes());
        }
        self.visit_peak(false, vm);
        #[cfg(feature = "analysis")]
        self.take_reading_if_due(vm)?;
        vm.poll_without_collecting()
    }

    /// Tells the listeners that the heap is over its limit, just after the collection that found so.
    pub fn heap_limit(&self, vm: &mut Vm) {
        self.limit_listeners.borrow_mut().iter_mut().for_each(|listener| listener(vm));
    }

    /// `console.takeHeapSnapshot()`.
    pub fn request_snapshot(&self, vm: &mut Vm) {
        if !self.request_listeners.borrow().is_empty() {
            collect_all(vm);
        }
        self.request_listeners.borrow_mut().iter_mut().for_each(|listener| listener(vm));
    }

    /// Visits the id and size of each live cell. Call it only right after `collect_all`.
    pub fn for_each_object(&self, mut visit: impl FnMut(u32, u64), agent: &Agent) {
        let cells = agent.live_cells();
        let identities = {
            let Recorders { followed, tracking, .. } = &mut *self.recorders.borrow_mut();
            followed.identify(&cells, tracking.as_mut().map(|tracking| &mut tracking.tracker), agent)
        };
        cells.iter().enumerate().for_each(|(number, cell)| visit(identities.id(number), graph::size_of_cell(cell)));
    }

    /// Writes a heap snapshot. Call it only right after `collect_all`.
    pub fn write_snapshot(&self, redact: bool, note: Option<&str>, out: &mut dyn Write, vm: &Vm) -> io::Result<()> {
        self.mark_timeline();
        let Recorders { followed, tracking, .. } = &mut *self.recorders.borrow_mut();
        let allocating_scripts = tracking.iter().flat_map(|tracking| tracking.scripts.iter());
        let vocabulary = redact.then(|| source_words::vocabulary(allocating_scripts, vm));
        let redact = vocabulary.as_ref();
        let mut tracker = tracking.as_mut().map(|tracking| &mut tracking.tracker);
        let graph = Graph::new(vm.live_cells(), vm);
        let identities = followed.identify(&graph.cells, tracker.as_deref_mut(), vm);
        let mut writer =
            SnapshotWriter::new(out, SnapshotOptions { redact, tracker: tracker.as_deref() }).with_note(note);
        graph.describe(&identities, redact, &|| false, &mut writer);
        writer.finish()
    }
}

/// Machine code and its feedback are a cache, which is dropped before the heap limit ends a script. So they are no part
/// of a peak or of a leak.
fn compiler_bytes(agent: &Agent) -> u64 {
    agent.compiler.get().map_or(0, |compiler| compiler.bytes() as u64)
}
