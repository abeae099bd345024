//! What the heap tells an observer. Without one, none of this is on any fast path: an allocation is
//! noticed by lowering the nursery's limit, and only cells that were asked for are followed.
use super::Heap;
use super::space::CHUNK_BYTES;
use crate::runtime::Observer;
use hashbrown::HashMap;
use pellucid_profiler::HeapUsage;
use std::cell::RefMut;
use std::rc::Rc;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug)]
pub struct Collection {
    pub is_major: bool,
    pub started: Instant,
    pub duration: Duration,
    pub used_before: usize,
    pub used_after: usize,
    pub moved_bytes: usize,
}

/// A cell that an observer follows, under a tag of its choosing.
#[derive(Clone, Copy, Debug)]
pub struct Tracked {
    pub address: usize,
    pub tag: u64,
}

/// What one collection did to a tracked cell.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub tag: u64,
    pub was_young: bool,
    /// `None` if it died.
    pub to: Option<usize>,
}

/// An observer's answer to an allocation.
#[derive(Clone, Copy, Debug)]
pub struct Interest {
    /// Follow this cell under this tag.
    pub track: Option<u64>,
    /// How many bytes may be allocated before the next call.
    pub skip_bytes: u64,
}

const MOVES_PER_BATCH: usize = 4096;

impl Heap {
    pub fn observer(&self) -> Option<Rc<dyn Observer>> {
        self.observer.borrow().clone()
    }

    pub fn set_observer(&self, observer: Option<Rc<dyn Observer>>) {
        self.observer.replace(observer);
    }

    /// Memory that cells own outside the heap counts with the large objects, which also lie outside its chunks.
    pub fn usage(&self) -> HeapUsage {
        let (used, old) = (self.used_bytes(), self.old.borrow());
        let small = old.small_bytes + self.nursery.used_bytes();
        let chunks = (old.chunks.len() + old.spare.len()) * CHUNK_BYTES;
        let pages = chunks + self.nursery.capacity.max(self.nursery.used_bytes()) + used - small;
        HeapUsage { pages: pages as u64, small_objects: small as u64, large_objects: (used - small) as u64 }
    }

    /// Reports the allocation that contains the byte `skip_bytes` from now; `None` reports no more.
    pub fn watch_allocations(&self, skip_bytes: Option<u64>) {
        self.watched_byte.set(skip_bytes.map_or(u64::MAX, |skip| self.allocated_bytes().saturating_add(skip)));
        self.set_allocation_limit();
    }

    pub(super) fn set_allocation_limit(&self) {
        let (top, end) = (self.nursery.top.get() as usize, self.nursery.end as usize);
        let unwatched = self.watched_byte.get().saturating_sub(self.allocated_bytes());
        self.nursery.limit.set(end.min(top.saturating_add(unwatched as usize)) as *mut u64);
    }

    /// The cell is not initialised yet, so the observer gets only its size.
    pub(super) fn observe_allocation(&self, cell: *mut u64, bytes: usize) {
        if self.allocated_bytes() > self.watched_byte.get()
            && let Some(observer) = self.observer()
        {
            self.watched_byte.set(u64::MAX);
            let interest = observer.allocated(bytes, self);
            self.tracked.borrow_mut().extend(interest.track.map(|tag| Tracked { address: cell as usize, tag }));
            self.watch_allocations(Some(interest.skip_bytes));
        } else {
            self.set_allocation_limit();
        }
    }

    pub(super) fn observe_collection(&self, collection: &Collection) {
        if let Some(observer) = self.observer() {
            observer.collected(collection, self);
        }
    }

    /// The cells that are followed, to which an observer may add. Right after a major collection, all are live.
    pub fn tracked_cells(&self) -> RefMut<'_, Vec<Tracked>> {
        self.tracked.borrow_mut()
    }

    /// A list has gained or lost items at its front, and so has a new address without having been copied.
    #[inline]
    pub(super) fn note_shift(&self, from: *mut u64, to: *mut u64) {
        if !self.tracked.borrow().is_empty() {
            let mut shifted = self.shifted.borrow_mut();
            let first = shifted.remove(&(from as usize)).unwrap_or(from as usize);
            shifted.insert(to as usize, first);
        }
    }

    /// Updates the address table once for a whole collection. A minor one concerns only the entries
    /// that were added since the last.
    pub(super) fn relocate_tracked(&self, is_major: bool, relocate: impl Fn(*mut u64) -> Option<*mut u64>) {
        let mut tracked = self.tracked.borrow_mut();
        let (observer, mut moves) = (self.observer(), Vec::new());
        let mut shifted = self.shifted.borrow_mut();
        let due = shifted.extract_if(|&now, _| is_major || self.is_young(now as u64));
        let starts: HashMap<usize, usize> = due.map(|(now, first)| (first, now)).collect();
        let first = if is_major { 0 } else { self.tenured_tracked.get() };
        let mut kept = first;
        for index in first..tracked.len() {
            let Tracked { address, tag } = tracked[index];
            let to = relocate(*starts.get(&address).unwrap_or(&address) as *mut u64).map(|cell| cell as usize);
            if let Some(address) = to {
                tracked[kept] = Tracked { address, tag };
                kept += 1;
            }
            if to != Some(address) {
                moves.push(Move { tag, was_young: self.is_young(address as u64), to });
            }
            if moves.len() == MOVES_PER_BATCH || index + 1 == tracked.len() {
                observer.iter().for_each(|observer| observer.moved(&moves));
                moves.clear();
            }
        }
        tracked.truncate(kept);
        self.tenured_tracked.set(kept);
    }
}
