//! The minor collection: Cheney's copy of everything live in the nursery into the old generation.
use super::header::scanned_slots;
use super::nursery::YOUNG_BYTES;
use super::raw::{TAG_MASK, address_of};
use super::space::{OldSpace, cell_words};
use super::{Header, Heap, ObjectModel};

struct Evacuator<'a> {
    young_start: u64,
    /// Copies of the old space's `top` and `end`, so that they can stay in registers.
    top: *mut u64,
    end: *mut u64,
    old: &'a mut OldSpace,
    moved_words: usize,
}

impl Evacuator<'_> {
    /// # Safety
    /// `slot` must hold a scanned word.
    #[inline(always)]
    unsafe fn visit(&mut self, slot: *mut u64) {
        // SAFETY: a word in the young range points at a young cell or at its forwarding address.
        unsafe {
            let bits = slot.read_unaligned();
            if bits.wrapping_sub(self.young_start) < YOUNG_BYTES as u64 {
                let cell = address_of(bits);
                let moved = forwarded(cell).unwrap_or_else(|| self.evacuate(cell));
                slot.write_unaligned(moved as u64 | bits & TAG_MASK);
            }
        }
    }

    /// # Safety
    /// `cell` must be a young cell that has not been forwarded.
    #[inline(always)]
    unsafe fn evacuate(&mut self, cell: *mut u64) -> *mut u64 {
        // SAFETY: the copy goes to free room in the old generation. Short cells are copied four words
        // at a time, and both spaces have that much slack: see the test here and `YOUNG_BYTES`.
        unsafe {
            let words = Header(*cell).words();
            debug_assert!(words != 0 && Header(*cell).kind_number() != 0, "a young pointer leads to no cell");
            if self.top.wrapping_add(words + 4) > self.end {
                self.old.top = self.top;
                self.old.start_chunk();
                (self.top, self.end) = (self.old.top, self.old.end);
            }
            let copy = self.top;
            self.top = copy.add(words);
            self.moved_words += words;
            if words <= 32 {
                let mut done = 0;
                while {
                    copy.add(done).cast::<[u64; 4]>().write_volatile(cell.add(done).cast::<[u64; 4]>().read());
                    done += 4;
                    done < words
                } {}
            } else {
                copy.copy_from_nonoverlapping(cell, words);
            }
            *cell = copy as u64;
            copy
        }
    }

    /// Scans every cell that has not been scanned, including those that scanning adds.
    fn scan(&mut self) {
        // SAFETY: chunks hold whole, initialised cells end to end, from `unscanned` to their top.
        unsafe {
            for index in self.old.unscanned_large..self.old.large.len() {
                let cell = self.old.large[index].large_cell.expect("a large chunk has its cell");
                for slot in scanned_slots(cell) {
                    self.visit(slot.address());
                }
            }
            let (mut chunk, mut cell) = self.old.unscanned;
            while cell != self.top {
                if chunk + 1 < self.old.chunks.len() && cell == self.old.chunks[chunk].top {
                    chunk += 1;
                    cell = self.old.chunks[chunk].first_cell();
                    continue;
                }
                for slot in scanned_slots(cell) {
                    self.visit(slot.address());
                }
                cell = cell.add(cell_words(cell));
            }
            self.old.unscanned = (chunk, cell);
        }
        self.old.unscanned_large = self.old.large.len();
    }
}

/// # Safety
/// `cell` must be a young cell, during a minor collection.
#[inline(always)]
unsafe fn forwarded(cell: *mut u64) -> Option<*mut u64> {
    // SAFETY: passed on from the caller.
    let header = unsafe { *cell };
    (header >> 56 == 0).then_some(header as usize as *mut u64)
}

impl Heap {
    /// Empties the nursery, and returns the number of bytes that survived.
    pub(super) fn evacuate_nursery(&mut self, model: &impl ObjectModel) -> usize {
        let mut remembered = std::mem::take(self.remembered.get_mut());
        let mut old = self.old.borrow_mut();
        let mut evacuator = Evacuator {
            young_start: self.nursery.start as u64,
            top: old.top,
            end: old.end,
            old: &mut old,
            moved_words: 0,
        };
        // SAFETY: roots, remembered slots and table entries all hold scanned words.
        let mut visit = |slot: *mut u64| unsafe { evacuator.visit(slot) };
        model.visit_recent_roots(|slot| visit(slot.address()));
        self.visit_own_roots(|_, slot| visit(slot.address()));
        remembered.drain(..).for_each(&mut visit);
        model.slot_tables().into_iter().for_each(|table| table.drain_young(|slot| visit(slot.address())));
        evacuator.scan();
        let (top, moved_bytes) = (evacuator.top, evacuator.moved_words * 8);
        old.top = top;
        old.small_bytes += moved_bytes;
        drop(old);
        *self.remembered.get_mut() = remembered;

        // SAFETY: the nursery is intact until it is reset, so each young cell is forwarded or dead.
        let relocate =
            |cell: *mut u64| if self.is_young(cell as u64) { unsafe { forwarded(cell) } } else { Some(cell) };
        self.relocate_tracked(model, false, relocate);
        let mut externals = self.externals.borrow_mut();
        for mut owner in externals.split_off(self.tenured_externals) {
            if let Some(moved) = relocate(owner.cell) {
                owner.cell = moved;
                self.external_bytes.update(|bytes| bytes + owner.external_bytes());
                externals.push(owner);
            }
        }
        self.tenured_externals = externals.len();
        self.young_external_bytes.set(0);
        moved_bytes
    }
}
