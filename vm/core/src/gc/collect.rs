//! When to collect, and how large the heap may grow in between.
use super::compact::Compaction;
use super::incremental::LEAST_SLICED_BYTES;
use super::nursery::{MAX_NURSERY_BYTES, MIN_NURSERY_BYTES};
use super::space::CHUNK_BYTES;
use super::stress::{Extras, POISON};
use super::{Heap, ObjectModel};
#[cfg(feature = "profiler")]
use pellucid_profiler::HeapUsage;
use std::time::{Duration, Instant};

pub(super) const MIN_MAJOR_THRESHOLD: usize = 6 << 20;
/// The nursery is sized so that a minor collection copies about this much at most, which bounds its pause.
const SURVIVOR_BUDGET: usize = 768 << 10;
/// If the script allocates less than this for each byte that a major collection marks, marking takes much of its time.
const ALLOCATED_PER_MARKED_BYTE: u64 = 4;
/// A smaller heap is marked mostly in the processor's cache, so more room would save it little time.
const LEAST_ROOMY_BYTES: usize = 32 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Collection {
    pub is_major: bool,
    /// A major collection was due, but `must_stop` ended it during marking.
    pub is_abandoned: bool,
    pub started: Instant,
    pub duration: Duration,
    pub used_before: usize,
    pub used_after: usize,
    pub moved_bytes: usize,
}

/// Proof that a major collection is under way, so that the remembered set is empty.
pub struct Collecting(pub(super) ());

impl Heap {
    /// What the latest major collection found alive.
    pub fn live_bytes(&self) -> usize {
        self.live_bytes
    }

    /// The size of the old generation, plus the external bytes that only a major collection frees.
    #[inline]
    pub(super) fn tenured_bytes(&self) -> usize {
        let old = self.old.borrow();
        old.small_bytes + old.large_bytes + self.external_bytes.get()
    }

    pub(super) fn needs_major(&self) -> bool {
        self.tenured_bytes() > self.major_threshold.get()
    }

    /// Everything that counts against the limit, garbage included.
    pub fn used_bytes(&self) -> usize {
        self.tenured_bytes() + self.nursery.used_bytes() + self.young_external_bytes.get()
    }

    pub fn allocated_bytes(&self) -> u64 {
        self.totals.allocated_in_nursery
            + self.nursery.used_bytes() as u64
            + self.totals.allocated_outside_nursery.get()
    }

    /// Brings the next major collection forward, to when the old generation passes this size.
    pub fn collect_major_by(&self, bytes: usize) {
        self.major_threshold.update(|threshold| threshold.min(bytes));
        self.wants_exact_major.set(true);
    }

    /// Whether what was live at the last major collection exceeds the limit.
    pub fn is_over_limit(&self) -> bool {
        self.live_bytes > self.limit
    }

    /// External bytes are reported as large objects, since both lie outside the ordinary chunks.
    #[cfg(feature = "profiler")]
    pub fn usage(&self) -> HeapUsage {
        let (used, old) = (self.used_bytes(), self.old.borrow());
        let small = old.small_bytes + self.nursery.used_bytes();
        let chunks = (old.chunks.len() + old.spare.len()) * CHUNK_BYTES;
        let pages = chunks + self.nursery.capacity.max(self.nursery.used_bytes()) + used - small;
        HeapUsage { pages: pages as u64, small_objects: small as u64, large_objects: (used - small) as u64 }
    }

    /// Runs a minor collection, then a slice of marking, or a major collection if that is forced or due. The latter is
    /// abandoned when `must_stop` returns true, but never twice in a row: a host with short timeouts would otherwise never free its garbage.
    pub fn collect(&mut self, model: &impl ObjectModel, force_major: bool, must_stop: fn(&Heap) -> bool) -> Collection {
        let (started, used_before) = (Instant::now(), self.used_bytes());
        model.release_dead_roots();
        let extras = self.stress.as_mut().map_or(Extras::default(), |stress| stress.extras(used_before));
        if extras.verifies {
            self.verify(model);
        }
        self.totals.allocated_in_nursery += self.nursery.used_bytes() as u64;
        let mut moved_bytes = self.evacuate_nursery(model);
        if self.is_stressed() {
            self.verify_roots_are_old(model);
        }
        self.reset_nursery(moved_bytes, model.root_bytes());

        let wants_major = self.advance_marking(model, force_major, extras);
        let major = wants_major.then(|| self.collect_major(model, force_major, extras, must_stop)).flatten();
        let is_major = major.is_some();
        moved_bytes += major.unwrap_or(0);
        self.set_allocation_limit();
        let (duration, used_after) = (started.elapsed(), self.used_bytes());
        // A major collection measures the tables of shapes and atoms, which may have been larger than was counted.
        let used_before = used_before.max(used_after);
        Collection {
            is_major,
            is_abandoned: wants_major && !is_major,
            started,
            duration,
            used_before,
            used_after,
            moved_bytes,
        }
    }

    /// Starts, continues or drops a marking in slices, and returns whether a major collection must run now.
    fn advance_marking(&mut self, model: &impl ObjectModel, force_major: bool, extras: Extras) -> bool {
        let may_slice = !force_major && self.may_mark_in_slices(model);
        if self.slices.is_some() && !may_slice {
            self.cancel_marking(model);
        }
        if self.slices.is_none() && may_slice {
            let (tenured, old) = (self.tenured_bytes(), self.old.get_mut());
            // Most of a roomy heap is expected to be garbage.
            let most_live = if self.is_roomy { self.live_bytes } else { usize::MAX };
            let is_large = most_live.min(old.small_bytes + old.large_bytes) >= LEAST_SLICED_BYTES;
            if extras.starts_slices || is_large && self.needs_major() && tenured < self.ceiling() {
                // Should the script outrun the slices, the rest is marked in one pause.
                let most = tenured.saturating_add(tenured / 2).min(self.ceiling());
                self.major_threshold.update(|threshold| threshold.max(most));
                self.start_slices(model);
            }
        }
        let Some(slices) = &self.slices else { return force_major || extras.is_major || self.needs_major() };
        let ends = slices.is_ripe || extras.ends_slices || self.needs_major();
        if !ends {
            self.mark_slice(model);
        }
        ends
    }

    /// Returns the number of bytes moved, or `None` if it was abandoned.
    fn collect_major(
        &mut self,
        model: &impl ObjectModel,
        is_forced: bool,
        extras: Extras,
        must_stop: fn(&Heap) -> bool,
    ) -> Option<usize> {
        let was_sliced = self.slices.is_some();
        let must_finish = self.abandoned_marking || self.slices.as_ref().is_some_and(|slices| slices.is_ripe);
        self.abandoned_marking = !self.mark_and_sweep(model, if must_finish { |_| false } else { must_stop });
        if self.abandoned_marking {
            return None;
        }
        let compaction = match extras.compaction {
            Compaction::Usual | Compaction::Never if is_forced => Compaction::Tight,
            Compaction::Usual if was_sliced || self.is_roomy => Compaction::Reluctant,
            chosen => chosen,
        };
        let moved_bytes = self.reclaim(model, compaction);
        self.resize_old_generation();
        self.idling.iter_mut().for_each(|idling| idling.note_major(self.live_bytes, model.root_bytes() != 0));
        self.totals.major_collections += 1;
        self.wants_exact_major.set(false);
        if self.is_stressed() {
            self.verify(model);
        }
        // What died during the slices has been kept, and must not end the script.
        if was_sliced && self.is_over_limit() {
            return Some(moved_bytes + self.collect_major(model, true, extras, |_| false)?);
        }
        Some(moved_bytes)
    }

    /// The heap may pass its limit by an eighth, so that a nearly full one does not collect back to back.
    fn ceiling(&self) -> usize {
        self.limit.saturating_add(self.limit / 8)
    }

    /// Empties and resizes the nursery. A larger one gives objects longer to die, so it grows while much survives, up
    /// to a fraction of the old generation. It shrinks when the survivors far exceed `SURVIVOR_BUDGET`.
    fn reset_nursery(&mut self, survived: usize, root_bytes: usize) {
        let ceiling = (self.tenured_bytes() / 4).clamp(4 * MIN_NURSERY_BYTES, MAX_NURSERY_BYTES).min(self.limit / 8);
        let nursery = &mut self.nursery;
        let (used, capacity) = (nursery.used_bytes(), nursery.capacity);
        if let Some(stress) = &self.stress {
            // SAFETY: everything in this range has been evacuated or is dead.
            unsafe { std::slice::from_raw_parts_mut(nursery.bottom, used / 8).fill(POISON) };
            if nursery.top.get() >= nursery.start.wrapping_byte_add(MIN_NURSERY_BYTES) {
                nursery.top.set(nursery.start);
            }
            nursery.capacity = stress.nursery_bytes(root_bytes + self.roots.bytes());
            (nursery.bottom, nursery.end) = (nursery.top.get(), nursery.top.get().wrapping_byte_add(nursery.capacity));
            return;
        }
        nursery.top.set(nursery.start);
        nursery.peak_bytes = nursery.peak_bytes.max(used);
        if self.borrow_nursery() {
            return;
        }
        if survived > 2 * SURVIVOR_BUDGET && capacity >= 2 * MIN_NURSERY_BYTES {
            self.nursery.set_capacity(capacity / 2);
        } else if (capacity / 32..SURVIVOR_BUDGET).contains(&survived) && capacity * 2 <= ceiling {
            self.nursery.set_capacity(capacity * 2);
        } else if capacity > ceiling.max(MIN_NURSERY_BYTES) * 2 || used > capacity + MIN_NURSERY_BYTES {
            self.nursery.shrink_to(capacity.min(ceiling).max(MIN_NURSERY_BYTES));
        }
    }

    fn resize_old_generation(&mut self) {
        let (live, marked, allocated) = (self.tenured_bytes(), self.old.get_mut().small_bytes, self.allocated_bytes());
        let is_steady = live < std::mem::replace(&mut self.live_bytes, live) / 4 * 5;
        let allocated_since = allocated - std::mem::replace(&mut self.totals.allocated_at_major, allocated);
        let is_costly = marked >= LEAST_ROOMY_BYTES && allocated_since < marked as u64 * ALLOCATED_PER_MARKED_BYTE;
        self.is_roomy = is_steady && is_costly;
        let wanted = if marked >= LEAST_SLICED_BYTES {
            // Slices start early, since the heap goes on growing while they run.
            (live + live / 4 * 3).min(self.limit)
        } else {
            (live * 2 + if self.is_roomy { marked / 2 } else { 0 }).min(self.ceiling())
        };
        self.major_threshold.set(wanted.max(MIN_MAJOR_THRESHOLD.min(self.ceiling())).max(live + live / 8));
        self.old.get_mut().spare.truncate((self.major_threshold.get() - live) / CHUNK_BYTES);
    }
}
