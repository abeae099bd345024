//! Allocation and the write barrier. Allocating never collects: it asks for a collection at the next
//! safepoint, and meanwhile spills past the nursery's end and then into the old generation.
use super::space::{self, LARGE_WORDS};
use super::{Header, Heap, Kind};
use crate::runtime::{Js, Request, Termination};
use memmap2::MmapMut;
use std::cell::Cell;

pub const MIN_NURSERY_BYTES: usize = 1 << 20;
pub const MAX_NURSERY_BYTES: usize = 16 << 20;
/// The whole young range. It is a constant so that the barrier compares with an immediate.
pub const YOUNG_BYTES: usize = MAX_NURSERY_BYTES + (1 << 20);
/// Logging this many slots asks for a collection, which empties the log.
const MAX_REMEMBERED: usize = 1 << 18;

pub struct Nursery {
    pub top: Cell<*mut u64>,
    /// Where the fast path ends: `end`, or earlier when an observer wants to see an allocation.
    pub limit: Cell<*mut u64>,
    pub start: *mut u64,
    /// Where this round of allocation began. It moves only under stress, to expose stale pointers.
    pub bottom: *mut u64,
    /// Allocating past here asks for a collection.
    pub end: *mut u64,
    pub capacity: usize,
    _mapping: MmapMut,
}

impl Nursery {
    pub fn new(capacity: usize) -> Nursery {
        let mut mapping = space::map(YOUNG_BYTES);
        let start = mapping.as_mut_ptr().cast::<u64>();
        let end = start.wrapping_byte_add(capacity);
        Nursery { top: Cell::new(start), limit: Cell::new(end), start, bottom: start, end, capacity, _mapping: mapping }
    }

    pub fn used_bytes(&self) -> usize {
        self.top.get() as usize - self.bottom as usize
    }
}

impl Heap {
    /// Room for a cell, if the nursery's fast path has it. `words` must be below `LARGE_WORDS`.
    #[inline(always)]
    pub fn try_allocate(&self, words: usize) -> Option<*mut u64> {
        debug_assert!(words < LARGE_WORDS);
        let cell = self.nursery.top.get();
        let top = cell.wrapping_add(words);
        if top > self.nursery.limit.get() {
            return None;
        }
        self.nursery.top.set(top);
        Some(cell)
    }

    /// Room for a cell, which the caller must initialise before the next safepoint. Its first stores
    /// need no barrier.
    #[inline(always)]
    pub(super) fn allocate(&self, words: usize) -> *mut u64 {
        if words < LARGE_WORDS
            && let Some(cell) = self.try_allocate(words)
        {
            return cell;
        }
        self.allocate_slowly(words, 0)
    }

    /// `allocate`, for a cell that owns memory outside the heap. An observer counts that as part of it.
    pub(super) fn allocate_owner(&self, words: usize, outside_bytes: usize) -> *mut u64 {
        self.note_young_outside_bytes(outside_bytes);
        if self.watched_byte.get() == u64::MAX {
            self.allocate(words)
        } else {
            self.allocate_slowly(words, outside_bytes)
        }
    }

    #[cold]
    #[inline(never)]
    fn allocate_slowly(&self, words: usize, outside_bytes: usize) -> *mut u64 {
        let nursery = &self.nursery;
        let top = nursery.top.get().wrapping_add(words);
        let pretenures = || self.stress.as_ref().is_some_and(|stress| stress.pretenures());
        let cell = if words < LARGE_WORDS && self.is_young(top as u64) && !pretenures() {
            nursery.top.replace(top)
        } else {
            self.totals.allocated_outside_nursery.update(|bytes| bytes + words as u64 * 8);
            self.old.borrow_mut().allocate(words)
        };
        if nursery.top.get() > nursery.end || words < LARGE_WORDS && !self.is_young(cell as u64) || self.needs_major() {
            self.requests.raise(Request::COLLECT);
        }
        // Only what can be checked beforehand is reserved. Flattening ropes, for one, cannot fail.
        if self.tenured_bytes() > self.limit.saturating_add(self.limit / 2 + (8 << 20)) {
            self.requests.raise(Request::OVERRUN);
        }
        self.observe_allocation(cell, words * 8 + outside_bytes);
        cell
    }

    /// # Safety
    /// `fields` must be the fields of `kind`.
    #[inline(always)]
    pub(super) unsafe fn allocate_fixed<const N: usize>(&self, kind: Kind, fields: [u64; N]) -> *mut u64 {
        debug_assert!(kind.fields().len() == N);
        let cell = self.allocate(1 + N);
        // SAFETY: the cell has room for the header and the fields.
        unsafe {
            *cell = Header::new(kind, 1 + N, 0).bits();
            cell.add(1).cast::<[u64; N]>().write(fields);
        }
        cell
    }

    /// Checks a size that a script chose, before it is allocated inside or outside the heap. Nothing
    /// can be collected here, so this only refuses what no collection could make room for; the exact
    /// limit is enforced after the next one.
    #[inline]
    pub fn reserve(&self, bytes: usize) -> Js<()> {
        if bytes < 4096 { Ok(()) } else { self.reserve_much(bytes) }
    }

    #[inline(never)]
    fn reserve_much(&self, bytes: usize) -> Js<()> {
        if bytes > self.limit || self.tenured_bytes().saturating_add(bytes) > self.limit.saturating_mul(2) {
            return Err(self.terminate(Termination::HeapLimit));
        }
        Ok(())
    }

    /// Counts memory outside the heap that only a major collection can free.
    pub fn note_outside_bytes(&self, bytes: usize) {
        self.outside_bytes.update(|total| total + bytes);
        if self.needs_major() {
            self.requests.raise(Request::COLLECT);
        }
    }

    fn note_young_outside_bytes(&self, bytes: usize) {
        self.totals.allocated_outside_nursery.update(|total| total + bytes as u64);
        self.young_outside_bytes.update(|total| total + bytes);
        if self.young_outside_bytes.get() > self.nursery.capacity {
            self.requests.raise(Request::COLLECT);
        }
    }

    /// Whether a word points into the nursery. No number or constant does.
    #[inline(always)]
    pub fn is_young(&self, bits: u64) -> bool {
        bits.wrapping_sub(self.nursery.start as u64) < YOUNG_BYTES as u64
    }

    /// A slot that holds a young pointer already is in the log already.
    #[inline(always)]
    pub fn must_remember(&self, slot: *mut u64, bits: u64) -> bool {
        // SAFETY: callers pass a slot that they are about to write.
        self.is_young(bits) && !self.is_young(slot as u64) && !self.is_young(unsafe { *slot })
    }

    /// Logs a slot outside the nursery that points into it. The slot must stay in place until the
    /// next collection has begun; it need not be aligned.
    #[inline(never)]
    pub(crate) fn remember(&self, slot: *mut u64) {
        debug_assert!(!self.is_young(slot as u64));
        // SAFETY: the log is only borrowed here, in `try_remember` and by the collector, never nested.
        let remembered = unsafe { &mut *self.remembered.get() };
        remembered.push(slot);
        if remembered.len() > MAX_REMEMBERED {
            self.requests.raise(Request::COLLECT);
        }
    }

    #[inline(always)]
    pub(super) fn try_remember(&self, slot: *mut u64) -> bool {
        // SAFETY: as in `remember`; the slot after the last is within the capacity.
        unsafe {
            let remembered = &mut *self.remembered.get();
            let length = remembered.len();
            if length == remembered.capacity() {
                return false;
            }
            remembered.as_mut_ptr().add(length).write(slot);
            remembered.set_len(length + 1);
        }
        true
    }
}
