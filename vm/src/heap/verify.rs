//! The heap checker of `--gc-stress`. It runs with an empty nursery, so a missed barrier shows as a
//! pointer into it, and a missed root or update as a pointer to something that is not a cell.
use super::raw::{BIGINT_TAG, CELL_TAG, OBJECT_TAG, STRING_TAG, SYMBOL_TAG, TAG_MASK};
use super::{AnyCell, Heap, Kind, Raw, RawObject};
use hashbrown::HashSet;

impl Kind {
    pub(super) fn tag(self) -> u64 {
        match self {
            Kind::Latin1 | Kind::Utf16 | Kind::Rope | Kind::Slice => STRING_TAG,
            Kind::BigInt => BIGINT_TAG,
            Kind::Symbol => SYMBOL_TAG,
            kind if kind >= Kind::Closure => OBJECT_TAG,
            _ => CELL_TAG,
        }
    }
}

impl Heap {
    pub(super) fn verify(&self) {
        let old = self.old.borrow();
        let mut ranges: Vec<_> = old.chunks.iter().map(|chunk| (chunk.first_cell(), chunk.end())).collect();
        if let Some(last) = ranges.last_mut() {
            last.1 = old.top;
        }
        ranges.extend(old.large.iter().map(|chunk| (chunk.first_cell(), chunk.top)));
        ranges.sort_unstable();

        let mut work = Vec::new();
        // SAFETY: a word is followed only after it has been found inside a chunk.
        let mut add = |slot: *mut u64| work.push(unsafe { Raw::from_bits(*slot) });
        self.visit_roots(|_, slot| add(slot));
        self.atoms.cells.visit_all(&mut add);
        self.shapes.prototypes.visit_all(&mut add);
        let mut seen = HashSet::new();
        while let Some(word) = work.pop() {
            let Some(cell) = word.cast::<AnyCell>().filter(|cell| seen.insert(cell.address())) else { continue };
            let address = cell.address() as *mut u64;
            assert!(!self.is_young(word.bits()), "a young pointer was not in the remembered set");
            let range = ranges[..ranges.partition_point(|range| range.0 <= address)].last();
            assert!(range.is_some_and(|range| address < range.1), "a pointer leads outside the heap");
            assert_eq!(cell.kind().tag(), word.bits() & TAG_MASK, "a pointer's tag does not fit its cell");
            if let Some(object) = word.cast::<RawObject>() {
                assert_eq!(self.shapes.kind_of(object.shape()), Some(cell.kind()), "an object has lost its shape");
            }
            work.extend(cell.words());
        }
    }
}
