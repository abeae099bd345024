//! Allocation and the remembered set. Allocating never collects: it asks for a collection at the next safepoint, and
//! until then spills past the nursery's end and then into the old generation.
use super::nursery::YOUNG_BYTES;
use super::raw::NUMBER_TAG;
use super::space::LARGE_WORDS;
use super::{Allocated, Header, Heap, Slot};
use crate::interrupts::Interrupt;

/// A remembered set larger than this asks for a collection, which empties it.
const MAX_REMEMBERED: usize = 1 << 18;

/// The stored words that the write barrier acts on: the young pointers, or all pointers during a marking in slices.
#[repr(C)]
pub(super) struct Barrier {
    start: u64,
    length: u64,
}

impl Barrier {
    /// The constants lie below this range, and the numbers above it.
    pub const ALL_POINTERS: Barrier = Barrier { start: 4096, length: NUMBER_TAG.wrapping_neg() - 4096 };
}

/// The addresses of the words that inline allocation and the write barrier read.
pub struct NurseryAddresses {
    pub top: usize,
    pub limit: usize,
    pub start: usize,
}

impl Heap {
    pub fn nursery_addresses(&self) -> NurseryAddresses {
        NurseryAddresses {
            top: self.nursery.top.as_ptr().expose_provenance(),
            limit: self.nursery.limit.as_ptr().expose_provenance(),
            start: std::ptr::from_ref(&self.nursery.start).expose_provenance(),
        }
    }

    /// Bump-allocates a cell in the nursery, or returns `None` if that needs the slow path. `words` must be below
    /// `LARGE_WORDS`. The collector never reads unreferenced nursery memory, so the caller may leave it uninitialised.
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

    /// Allocates an uninitialised cell. The stores that initialise it need no write barrier.
    ///
    /// # Safety
    /// The memory must hold a whole cell of this size by the next collection.
    #[inline(always)]
    pub unsafe fn allocate(&self, words: usize) -> *mut u64 {
        if words < LARGE_WORDS
            && let Some(cell) = self.try_allocate(words)
        {
            return cell;
        }
        self.allocate_past_limit(words)
    }

    /// Tracking takes every allocation this way, and most of those need none of the checks of `allocate_slowly`.
    #[cold]
    #[inline(never)]
    fn allocate_past_limit(&self, words: usize) -> *mut u64 {
        let top = self.nursery.top.get().wrapping_add(words);
        if words >= LARGE_WORDS || top > self.nursery.end || !self.watches_every_allocation() || self.is_stressed() {
            return self.allocate_slowly(words, None);
        }
        let cell = self.nursery.top.replace(top);
        self.observe_next_cell(cell, words * 8);
        cell
    }

    /// `allocate` for the small cell of `External::new`. The allocation hook sees its external bytes as part of its
    /// size.
    pub(super) fn allocate_owner(&self, words: usize, external_bytes: usize) -> *mut u64 {
        self.note_young_external_bytes(external_bytes);
        let cell = if self.is_watching_allocations() { None } else { self.try_allocate(words) };
        cell.unwrap_or_else(|| self.allocate_slowly(words, Some(external_bytes)))
    }

    #[cold]
    #[inline(never)]
    fn allocate_slowly(&self, words: usize, external_bytes: Option<usize>) -> *mut u64 {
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
            self.interrupts.raise(Interrupt::COLLECT);
        }
        // Some allocations cannot fail and so skip the limit check, such as flattening a rope. Stop the script if they
        // take the heap far past its limit.
        if self.tenured_bytes() > self.limit.saturating_add(self.limit / 2 + (8 << 20)) {
            self.interrupts.raise(Interrupt::OVERRUN);
        }
        let what = if external_bytes.is_some() { Allocated::Owner } else { Allocated::Cell };
        self.observe_allocation(cell, what, words * 8 + external_bytes.unwrap_or(0));
        cell
    }

    /// # Safety
    /// `fields` must be the fields of this kind of cell.
    #[inline(always)]
    pub unsafe fn allocate_fixed<const N: usize>(&self, kind_number: u8, fields: [u64; N]) -> *mut u64 {
        // SAFETY: the cell has room for the header and the fields.
        unsafe {
            let cell = self.allocate(1 + N);
            *cell = Header::new(kind_number, 1 + N, 0).bits();
            cell.add(1).cast::<[u64; N]>().write(fields);
            cell
        }
    }

    /// Whether a collection could make room for this many more bytes. The exact limit is enforced after the next one.
    pub fn could_hold(&self, bytes: usize) -> bool {
        bytes <= self.limit && self.tenured_bytes().saturating_add(bytes) <= self.limit.saturating_mul(2)
    }

    /// Counts memory outside the heap that only a major collection can free.
    pub fn note_external_bytes(&self, bytes: usize) {
        self.external_bytes.update(|total| total + bytes);
        if self.needs_major() {
            self.interrupts.raise(Interrupt::COLLECT);
        }
    }

    /// The bytes that `note_external_bytes` has counted. Only a difference within one operation means anything.
    pub fn external_bytes(&self) -> usize {
        self.external_bytes.get()
    }

    fn note_young_external_bytes(&self, bytes: usize) {
        self.totals.allocated_outside_nursery.update(|total| total + bytes as u64);
        self.young_external_bytes.update(|total| total + bytes);
        if self.young_external_bytes.get() > self.nursery.capacity {
            self.interrupts.raise(Interrupt::COLLECT);
        }
    }

    /// Whether a word points into the nursery. No number or constant does.
    #[inline(always)]
    pub fn is_young(&self, bits: u64) -> bool {
        bits.wrapping_sub(self.nursery.start as u64) < YOUNG_BYTES as u64
    }

    /// Must follow each change of the nursery's address, and each start or end of a marking in slices.
    pub(super) fn set_barrier(&mut self) {
        let young = Barrier { start: self.nursery.start as u64, length: YOUNG_BYTES as u64 };
        self.barrier = if self.slices.is_some() { Barrier::ALL_POINTERS } else { young };
    }

    /// The addresses of the start and the length that `needs_barrier` reads.
    pub fn barrier_addresses(&self) -> [usize; 2] {
        [&self.barrier.start, &self.barrier.length].map(|word| std::ptr::from_ref(word).expose_provenance())
    }

    /// Whether the collector must learn of this word when it is stored in an old cell.
    #[inline(always)]
    pub(super) fn needs_barrier(&self, bits: u64) -> bool {
        bits.wrapping_sub(self.barrier.start) < self.barrier.length
    }

    /// Whether this store must add the slot to the remembered set. If the old value was young, an earlier store has
    /// added it.
    #[inline(always)]
    pub(super) fn must_remember(&self, slot: &Slot, bits: u64) -> bool {
        self.needs_barrier(bits) && !self.is_young(slot.address() as u64) && !self.is_young(slot.bits())
    }

    /// Must run before `bits` are stored in a slot of a cell.
    #[inline(always)]
    pub(super) fn write_barrier(&self, slot: &Slot, bits: u64) {
        if self.must_remember(slot, bits) {
            // SAFETY: a cell stays in place until the next collection.
            unsafe { self.remember(slot.address()) }
        }
    }

    /// Adds an old slot whose word needs the barrier to the remembered set.
    ///
    /// # Safety
    /// The slot must stay in place, and hold a value, until the next collection has begun. It need not be aligned.
    #[inline(never)]
    pub unsafe fn remember(&self, slot: *mut u64) {
        debug_assert!(!self.is_young(slot as u64));
        let mut remembered = self.remembered.borrow_mut();
        remembered.push(slot);
        if remembered.len() > MAX_REMEMBERED {
            self.interrupts.raise(Interrupt::COLLECT);
        }
    }

    /// Empties the set. `try_remember` asks for no collection, so the capacity must not stay above the bound.
    pub(super) fn forget_remembered(&mut self) {
        self.remembered.get_mut().clear();
        self.remembered.get_mut().shrink_to(MAX_REMEMBERED);
    }

    #[inline(always)]
    pub(super) fn try_remember(&self, slot: &Slot) -> bool {
        // SAFETY: no borrow of the set lasts over a store, and the write is within the vector's capacity.
        unsafe {
            let remembered = &mut *self.remembered.as_ptr();
            let length = remembered.len();
            if length == remembered.capacity() {
                return false;
            }
            remembered.as_mut_ptr().add(length).write(slot.address());
            remembered.set_len(length + 1);
        }
        true
    }
}
