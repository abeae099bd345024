//! Marks a large heap in slices, one after each minor collection, so that no pause grows with the heap.
//!
//! Meanwhile the write barrier remembers every slot that is given a pointer, and each slice begins by marking what
//! those slots hold. So no scanned cell hides an unmarked one. Roots have no barrier: they are marked again whenever the
//! work runs out, and once more by the major collection that ends the marking. New cells start unmarked, like any other.
use super::handle::HeldHandles;
use super::mark::{Marker, Progress};
use super::raw::is_pointer;
use super::{Heap, ObjectModel, Raw};

/// An old generation with fewer bytes of cells is marked in one pause, which is short enough and less work.
pub(super) const LEAST_SLICED_BYTES: usize = 128 << 20;
/// Marking must outpace the script: this much is marked for each byte that the old generation gains.
const MARKED_PER_NEW_BYTE: usize = 6;
const LEAST_SLICE_BYTES: usize = 1 << 20;
/// A slice is longer than this only if marking has fallen far behind.
const USUAL_SLICE_BYTES: usize = 6 << 20;

pub(super) struct Slices {
    progress: Progress<'static>,
    /// The value of `tenured_bytes` at the last slice.
    tenured_bytes: usize,
    /// How many bytes marking is behind.
    owed_bytes: usize,
    /// One slice has marked the roots and all that they reach, so the major collection will have little left to mark.
    pub is_ripe: bool,
}

impl Heap {
    /// A marking in slices keeps some cells that have died meanwhile, which the memory instruments must not count.
    pub(super) fn may_mark_in_slices(&self, model: &impl ObjectModel) -> bool {
        let is_watched = self.is_watching_allocations() || !self.tracked_cells().is_empty();
        !is_watched && !self.wants_exact_major.get() && model.allows_slices()
    }

    pub(super) fn start_slices(&mut self, model: &impl ObjectModel) {
        let tenured_bytes = self.tenured_bytes();
        let slices = Slices { progress: Progress::default(), tenured_bytes, owed_bytes: 0, is_ripe: false };
        self.slices = Some(Box::new(slices));
        self.set_barrier();
        model.watch_uses(true);
    }

    /// Ends the slices, and returns their progress for the major collection that completes it.
    pub(super) fn take_progress(&mut self) -> Option<Progress<'static>> {
        let slices = self.slices.take()?;
        self.set_barrier();
        Some(slices.progress)
    }

    /// Forgets what has been marked.
    pub(super) fn cancel_marking(&mut self, model: &impl ObjectModel) {
        self.take_progress();
        self.old.get_mut().all_chunks().for_each(|chunk| chunk.clear_marks());
        model.watch_uses(false);
    }

    /// Marks what the remembered slots hold. A minor collection has just updated them.
    pub(super) fn mark_remembered(&mut self) {
        let Some(mut slices) = self.slices.take() else { return };
        let mut marker = Marker::new(self, Some(slices.progress), |_| false);
        for slot in self.remembered.borrow().iter() {
            // SAFETY: a remembered slot holds a value, or zero if it is in a cache that has been emptied.
            unsafe {
                let bits = slot.read_unaligned();
                if bits != 0 && is_pointer(bits) {
                    marker.mark(Raw::from_bits(bits));
                }
            }
        }
        // SAFETY: only a major collection frees or moves old cells, and it takes the progress first.
        slices.progress = unsafe { marker.suspend() };
        self.slices = Some(slices);
    }

    pub(super) fn mark_slice(&mut self, model: &impl ObjectModel) {
        let Some(mut slices) = self.slices.take() else { return };
        let tenured_bytes = self.tenured_bytes();
        let new_bytes = tenured_bytes.saturating_sub(std::mem::replace(&mut slices.tenured_bytes, tenured_bytes));
        let owed = slices.owed_bytes.saturating_add(new_bytes.saturating_mul(MARKED_PER_NEW_BYTE));
        let least = self.stress.as_ref().map_or(LEAST_SLICE_BYTES, |stress| stress.slice_bytes());
        let bytes = owed.clamp(least, USUAL_SLICE_BYTES).max(owed / 16);
        slices.owed_bytes = owed.saturating_sub(bytes);

        let mut marker = Marker::new(self, Some(slices.progress), |_| false);
        marker.limit_to(bytes);
        let mut marking = model.begin_slice(&mut marker);
        if marker.mark_reachable(model, &mut marking).is_some() {
            model.mark_tables(&mut marking, &mut marker);
            marker.mark_roots(model, &HeldHandles::find(self));
            slices.is_ripe = marker.mark_reachable(model, &mut marking).is_some();
        }
        drop(marking);
        // SAFETY: only a major collection frees or moves old cells, and it takes the progress first.
        slices.progress = unsafe { marker.suspend() };
        self.slices = Some(slices);
    }
}
