//! The minor collection: it copies everything live in the nursery into the old generation. It goes depth first, so
//! that the parts of a structure end up side by side, and leave one hole when they die.
use super::header::scanned_slots;
use super::holes::Hole;
use super::nursery::YOUNG_BYTES;
use super::pages::prefetch;
use super::raw::{TAG_MASK, address_of};
use super::space::{OldSpace, cell_words};
use super::{EXTERNAL_KIND, Header, Heap, ObjectModel};

/// Short cells are copied in blocks of this many words, which may overshoot.
const BLOCK_WORDS: usize = 4;
const MOST_BLOCKS: usize = 4;
/// How far ahead of the copies a hole is brought into the cache.
const PREFETCHED_WORDS: usize = 64;

struct Evacuator<'a> {
    young_start: u64,
    old: &'a mut OldSpace,
}

/// The state of one `Evacuator::evacuate_all`, which stays in registers.
struct Copier<'a> {
    hole: Hole,
    /// The last cell whose copy is yet to be scanned, or null. Each such cell's second word links to the one before.
    pending: *mut u64,
    moved_words: usize,
    old: &'a mut OldSpace,
}

impl Copier<'_> {
    /// # Safety
    /// `slot` must hold `bits`, which point at a young cell or at its forwarding address.
    #[inline(always)]
    unsafe fn update(&mut self, slot: *mut u64, bits: u64) {
        // SAFETY: passed on from the caller.
        unsafe {
            let cell = address_of(bits);
            let moved = match forwarded(cell) {
                Some(moved) => moved,
                None => self.copy(cell),
            };
            slot.write_unaligned(moved as u64 | bits & TAG_MASK);
        }
    }

    /// # Safety
    /// `cell` must be a young cell that has not been forwarded.
    #[inline(always)]
    unsafe fn copy(&mut self, cell: *mut u64) -> *mut u64 {
        // SAFETY: the copy goes to a hole. Both spaces have room for a block's overshoot: see the test here and
        // `YOUNG_BYTES`. Once it is copied, the cell's own words are free to hold the links.
        unsafe {
            let header = Header(*cell);
            let words = header.words();
            debug_assert!(words != 0 && header.kind_number() != 0, "a young pointer leads to no cell");
            let mut copy = self.hole.start;
            if words <= MOST_BLOCKS * BLOCK_WORDS && copy.wrapping_add(words + BLOCK_WORDS - 1) <= self.hole.end {
                self.hole.start = copy.add(words);
                for done in (0..MOST_BLOCKS).map(|block| block * BLOCK_WORDS) {
                    copy.add(done).copy_from_nonoverlapping(cell.add(done), BLOCK_WORDS);
                    if done + BLOCK_WORDS >= words {
                        break;
                    }
                }
                prefetch(copy.wrapping_add(PREFETCHED_WORDS));
            } else {
                self.old.current.start = self.hole.start;
                copy = copy_exactly(cell, words, self.old);
                self.hole = self.old.current;
            }
            self.moved_words += words;
            *cell = copy as u64;
            if header.kind_number() >= EXTERNAL_KIND && words > 1 {
                *cell.add(1) = std::mem::replace(&mut self.pending, cell) as u64;
            }
            copy
        }
    }
}

/// # Safety
/// `cell` must be a young cell of this size.
#[inline(never)]
unsafe fn copy_exactly(cell: *mut u64, words: usize, old: &mut OldSpace) -> *mut u64 {
    let copy = old.take_words(words);
    // SAFETY: the copy has as many words, in the other space.
    unsafe { copy.copy_from_nonoverlapping(cell, words) };
    copy
}

impl Evacuator<'_> {
    /// # Safety
    /// `slot` must hold a scanned word.
    #[inline(always)]
    unsafe fn visit(&mut self, slot: *mut u64) {
        // SAFETY: passed on from the caller.
        unsafe {
            let bits = slot.read_unaligned();
            if bits.wrapping_sub(self.young_start) < YOUNG_BYTES as u64 {
                self.evacuate_all(slot, bits);
            }
        }
    }

    /// Moves a slot's cell, and every young cell that it reaches.
    ///
    /// # Safety
    /// As for `Copier::update`.
    #[inline(never)]
    unsafe fn evacuate_all(&mut self, slot: *mut u64, bits: u64) {
        let (young_start, hole) = (self.young_start, self.old.current);
        let mut copier = Copier { hole, pending: std::ptr::null_mut(), moved_words: 0, old: self.old };
        // SAFETY: a pending cell holds its forwarding address and its link, and its copy is whole.
        unsafe {
            copier.update(slot, bits);
            while !copier.pending.is_null() {
                let [copy, next] = copier.pending.cast::<[*mut u64; 2]>().read();
                copier.pending = next;
                for slot in scanned_slots(copy) {
                    if slot.bits().wrapping_sub(young_start) < YOUNG_BYTES as u64 {
                        copier.update(slot.address(), slot.bits());
                    }
                }
            }
        }
        copier.old.current.start = copier.hole.start;
        copier.old.small_bytes += copier.moved_words * 8;
    }

    /// Scans the cells that were allocated in the old generation.
    fn scan_new_cells(&mut self) {
        let new_large = self.old.large[self.old.unscanned_large..].iter();
        let large: Vec<_> = new_large.filter_map(|chunk| Some(chunk.large_cell?..chunk.top)).collect();
        self.old.unscanned_large = self.old.large.len();
        for mut run in std::mem::take(&mut self.old.unscanned).into_iter().chain(large) {
            // SAFETY: a run holds whole, initialised cells end to end.
            unsafe {
                while run.start != run.end {
                    scanned_slots(run.start).iter().for_each(|slot| self.visit(slot.address()));
                    run.start = run.start.add(cell_words(run.start));
                }
            }
        }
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
        let mut old = self.old.borrow_mut();
        let bytes_before = old.small_bytes;
        let mut evacuator = Evacuator { young_start: self.nursery.start as u64, old: &mut old };
        // SAFETY: roots, remembered slots and table entries all hold scanned words.
        let mut visit = |slot: *mut u64| unsafe { evacuator.visit(slot) };
        model.visit_recent_roots(|slot| visit(slot.address()));
        self.visit_own_roots(|_, slot| visit(slot.address()));
        self.remembered.borrow().iter().copied().for_each(&mut visit);
        model.slot_tables().into_iter().for_each(|table| table.drain_young(|slot| visit(slot.address())));
        evacuator.scan_new_cells();
        let moved_bytes = old.small_bytes - bytes_before;
        drop(old);
        self.mark_remembered();
        self.forget_remembered();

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
