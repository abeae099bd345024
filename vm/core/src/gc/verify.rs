//! The heap verifier of `--gc-stress`. It panics at the first broken invariant, and names it.
use super::header::scanned_slots;
use super::raw::{TAG_MASK, address_of, is_pointer};
use super::space::cell_words;
use super::stress::POISON;
use super::{Header, Heap, ObjectModel, Raw, Slot};
use hashbrown::HashSet;
use std::ops::Range;

type Region = Range<*mut u64>;

/// The region that holds the address. They must be sorted.
fn region_at(regions: &[Region], address: *mut u64) -> Option<&Region> {
    regions[..regions.partition_point(|region| region.start <= address)].last().filter(|region| address < region.end)
}

fn sorted(regions: impl Iterator<Item = Region>) -> Vec<Region> {
    let mut regions: Vec<Region> = regions.collect();
    regions.sort_unstable_by_key(|region| region.start);
    regions
}

struct Verifier<'h> {
    heap: &'h Heap,
    /// The memory that holds cells: the nursery's used part, and the chunks.
    regions: Vec<Region>,
    /// The cells that the next minor collection scans, which need no remembered slots.
    unscanned: Vec<Region>,
    remembered: HashSet<*mut u64>,
    reached: HashSet<u64>,
    work: Vec<u64>,
}

impl Verifier<'_> {
    fn check_slot(&mut self, slot: &Slot, is_scanned: bool) {
        self.check_word(slot.address(), slot.bits(), is_scanned);
    }

    /// `is_scanned` says that a minor collection finds the slot without the remembered set.
    fn check_word(&mut self, slot: *mut u64, bits: u64, is_scanned: bool) {
        if !is_pointer(bits) {
            return;
        }
        assert!(bits != POISON, "a word was copied from memory that a collection had vacated");
        let is_found = is_scanned || !self.heap.is_young(bits) || self.remembered.contains(&slot);
        assert!(is_found, "an old slot points to a young cell, and is not in the remembered set");
        if self.reached.insert(bits) {
            self.work.push(bits);
        }
    }

    /// Checks one cell, and returns the address of its end.
    fn check_cell<M: ObjectModel>(&mut self, bits: u64, model: &M) -> *mut u64 {
        let cell = address_of(bits);
        let region = region_at(&self.regions, cell).expect("a pointer leads to memory that holds no cells").clone();
        let is_scanned = region_at(&self.unscanned, cell).is_some();
        // SAFETY: the header lies in a region. Each assertion makes the reads after it valid.
        unsafe {
            let tag = M::tag_of(Header(*cell).kind_number()).expect("a pointer leads to a word that is no header");
            assert_eq!(tag, bits & TAG_MASK, "a pointer's tag does not fit its cell");
            let end = cell.wrapping_add(cell_words(cell));
            assert!(cell < end && end <= region.end, "a cell reaches beyond its region");
            for slot in scanned_slots(cell) {
                self.check_slot(slot, is_scanned);
            }
            model.verify_cell(Raw::from_bits(bits));
            end
        }
    }
}

impl Heap {
    /// The values of `Verifier::regions` and `Verifier::unscanned`.
    fn regions(&self) -> [Vec<Region>; 2] {
        let (old, young) = (self.old.borrow(), || std::iter::once(self.nursery.bottom..self.nursery.top.get()));
        let small = old.chunks.iter().map(|chunk| chunk.first_cell()..chunk.end());
        let large = |first: usize| old.large[first..].iter().map(|chunk| chunk.first_cell()..chunk.top);
        let unscanned = young().chain(old.unscanned.iter().cloned()).chain(large(old.unscanned_large));
        [sorted(young().chain(small).chain(large(0))), sorted(unscanned)]
    }

    /// Checks every reachable cell, young or old, and that the next minor collection will find each young one.
    pub(super) fn verify(&mut self, model: &impl ObjectModel) {
        let remembered: HashSet<*mut u64> = self.remembered.get_mut().iter().copied().collect();
        assert!(!remembered.iter().any(|&slot| self.is_young(slot as u64)), "the remembered set holds a young slot");
        let [regions, unscanned] = self.regions();
        let mut verifier =
            Verifier { heap: self, regions, unscanned, remembered, reached: HashSet::new(), work: Vec::new() };
        model.verify_stack(|slot| verifier.check_slot(slot, true));
        self.visit_roots(model, |_, slot| verifier.check_slot(slot, true));
        model.visit_cached_words(|slot, bits| verifier.check_word(slot, bits, false));
        for table in model.slot_tables() {
            table.visit_young(|slot| verifier.remembered.extend([slot.address()]));
            table.visit_all(|slot| verifier.check_slot(slot, false));
        }
        let mut extents = Vec::new();
        while let Some(bits) = verifier.work.pop() {
            extents.push((address_of(bits), verifier.check_cell(bits, model)));
        }
        // Compaction reuses memory at once, so a stale pointer may lead into the middle of another cell.
        extents.sort_unstable();
        assert!(extents.windows(2).all(|pair| pair[0].1 <= pair[1].0), "two cells overlap");
    }

    /// The quick check after every minor collection: no frame or other root still points into the nursery.
    pub(super) fn verify_roots_are_old(&self, model: &impl ObjectModel) {
        let check = |slot: &Slot| assert!(!self.is_young(slot.bits()), "a minor collection missed a root");
        model.verify_stack(check);
        self.visit_roots(model, |_, slot| check(slot));
    }
}
