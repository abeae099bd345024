//! Keeps the heap small between the host's calls.
//!
//! Nothing can collect for a VM that is not being called, and any call may be the last for hours. So each call leaves
//! only a little garbage behind. A VM has a small nursery of its own, borrows a full-sized one when that overflows, and
//! empties and returns it at the end of the call.
use super::Heap;
use super::nursery::{MIN_NURSERY_BYTES, Nursery, SMALL_NURSERY_BYTES};

/// The garbage that even the smallest old generation may keep.
const TOLERATED_GARBAGE_BYTES: usize = 32 << 10;
/// After a call that has made good use of a borrowed nursery, this many calls borrow one from their start. Borrowing later
/// promotes what the call holds by then, and so keeps alive all that is added to it. A host makes a few light calls
/// around each heavy one, to convert arguments and results.
const EAGER_CALLS: u8 = 8;
/// A VM's own nursery is at most one part in this many of its live bytes, since a larger heap takes longer to collect.
const LIVE_BYTES_PER_NURSERY_BYTE: usize = 8;

pub(super) struct Idling {
    /// The VM's own nursery, while it uses a borrowed one.
    own_nursery: Option<Nursery>,
    /// What is known to be alive between calls.
    live_bytes: usize,
    /// That estimate from before the asynchronous work that is in progress.
    live_bytes_before_work: Option<usize>,
    /// A major collection may have emptied pages of the old generation.
    has_vacant_pages: bool,
    eager_calls: u8,
    /// The value of `Heap::allocated_bytes` when the nursery was borrowed.
    allocated_at_borrowing: u64,
}

impl Idling {
    pub fn new() -> Idling {
        Idling {
            own_nursery: None,
            live_bytes: 0,
            live_bytes_before_work: None,
            has_vacant_pages: false,
            eager_calls: 0,
            allocated_at_borrowing: 0,
        }
    }

    pub fn uses_own_nursery(&self) -> bool {
        self.own_nursery.is_none()
    }

    /// What a running script holds may die with its call, so it does not raise the estimate.
    pub fn note_major(&mut self, live_bytes: usize, is_script_running: bool) {
        self.live_bytes = if is_script_running { self.live_bytes.min(live_bytes) } else { live_bytes };
        self.has_vacant_pages = true;
    }

    /// Collecting only when the heap has doubled keeps the work in proportion to what is allocated.
    fn most_tenured_bytes(&self) -> usize {
        2 * self.live_bytes + TOLERATED_GARBAGE_BYTES
    }

    fn nursery_bytes(&self) -> usize {
        (self.live_bytes / LIVE_BYTES_PER_NURSERY_BYTE).max(SMALL_NURSERY_BYTES)
    }
}

impl Heap {
    pub fn shrinks_when_idle(&self) -> bool {
        self.idling.is_some()
    }

    /// What asynchronous work holds between calls dies with it, so the estimate goes back when the work has ended.
    #[inline]
    pub fn note_work_left(&mut self, has_work_left: bool) {
        let Some(idling) = &mut self.idling else { return };
        if has_work_left {
            idling.live_bytes_before_work.get_or_insert(idling.live_bytes);
        } else if let Some(before) = idling.live_bytes_before_work.take() {
            idling.live_bytes = idling.live_bytes.min(before);
        }
    }

    /// Whether the heap holds more than an idle VM should.
    #[inline]
    pub fn has_idle_excess(&self) -> bool {
        self.idling.as_ref().is_some_and(|idling| {
            idling.own_nursery.is_some()
                || idling.has_vacant_pages
                || self.old.borrow().has_inherited_pages
                || self.nursery.top.get() > self.nursery.end
                || self.young_external_bytes.get() > self.nursery.capacity
                || self.tenured_bytes() > idling.most_tenured_bytes()
        })
    }

    /// Whether a major collection has run since the last `release_vacant_memory`.
    pub fn has_vacant_pages(&self) -> bool {
        self.idling.as_ref().is_some_and(|idling| idling.has_vacant_pages)
    }

    pub fn has_young_cells(&self) -> bool {
        self.nursery.used_bytes() != 0 || self.young_external_bytes.get() != 0
    }

    /// Whether the old generation has grown enough to be worth a major collection before the VM idles.
    pub fn has_outgrown_idle_size(&self) -> bool {
        self.idling.as_ref().is_some_and(|idling| self.tenured_bytes() > idling.most_tenured_bytes())
    }

    /// Replaces the VM's own nursery, which has just been emptied, with a full-sized one. Returns false if the nursery
    /// has that size already.
    pub(super) fn borrow_nursery(&mut self) -> bool {
        let (capacity, allocated) = (MIN_NURSERY_BYTES.min(self.limit / 8) & !7, self.allocated_bytes());
        let Some(idling) = self.idling.as_mut().filter(|_| self.nursery.capacity < capacity) else { return false };
        idling.allocated_at_borrowing = allocated;
        idling.own_nursery = Some(std::mem::replace(&mut self.nursery, Nursery::new(capacity)));
        self.set_barrier();
        true
    }

    #[inline]
    pub fn expects_heavy_call(&self) -> bool {
        self.idling.as_ref().is_some_and(|idling| idling.eager_calls != 0)
    }

    /// Borrows a nursery for the call that is about to begin, unless the VM's own is in use.
    pub fn prepare_for_heavy_call(&mut self) {
        if self.is_nursery_unused() && self.borrow_nursery() {
            self.set_allocation_limit();
        }
        self.idling.iter_mut().for_each(|idling| idling.eager_calls = idling.eager_calls.saturating_sub(1));
    }

    fn is_nursery_unused(&self) -> bool {
        !self.has_young_cells() && self.remembered.borrow().is_empty()
    }

    /// Gives back the memory that holds no cell. A borrowed nursery is returned only if it is empty.
    pub fn release_vacant_memory(&mut self) {
        let (is_nursery_empty, allocated) = (self.is_nursery_unused(), self.allocated_bytes());
        let Some(idling) = &mut self.idling else { return };
        if std::mem::take(&mut idling.has_vacant_pages) | std::mem::take(&mut self.old.get_mut().has_inherited_pages) {
            self.old.get_mut().release_vacant_pages(idling.live_bytes / LIVE_BYTES_PER_NURSERY_BYTE);
            self.externals.get_mut().shrink_to_fit();
        }
        if is_nursery_empty {
            if let Some(own) = idling.own_nursery.take() {
                if allocated - idling.allocated_at_borrowing > own.capacity as u64 / 2 {
                    idling.eager_calls = EAGER_CALLS;
                }
                std::mem::replace(&mut self.nursery, own).give_away();
            }
            // From the full size on, the VM borrows no more, and its nursery grows as any other does.
            let capacity = idling.nursery_bytes();
            if capacity < MIN_NURSERY_BYTES || self.nursery.capacity < MIN_NURSERY_BYTES {
                self.nursery.shrink_to(capacity.min(MIN_NURSERY_BYTES).min(self.limit / 8) & !7);
            }
            self.remembered.get_mut().shrink_to(super::INITIAL_REMEMBERED);
            self.set_barrier();
            self.set_allocation_limit();
        }
    }
}
