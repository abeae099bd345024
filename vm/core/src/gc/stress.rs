//! The seeded choices of `--gc-stress`: when to collect, how thoroughly, and when to verify the heap.
//!
//! Collections come at random allocations, so that fast paths run in between and cells of every age meet. Collecting
//! at every allocation would promote each cell at once, and so hide the faults that only young cells have.
use super::compact::Compaction;
use std::cell::Cell;

/// Fills memory that a collection has vacated. It is tagged as a pointer, so that following it is likely to crash.
pub(super) const POISON: u64 = 0xDEAD_0005;
/// Each collection adds this many bytes to the budget for verification. A large heap is thus verified less often, and
/// the total time stays linear.
const VERIFIED_BYTES_PER_COLLECTION: usize = 8 << 10;

pub(super) struct Stress {
    random: Cell<u64>,
    verifiable_bytes: usize,
}

/// What one collection does beyond emptying the nursery.
#[derive(Clone, Copy, Default)]
pub(super) struct Extras {
    pub verifies: bool,
    pub is_major: bool,
    pub starts_slices: bool,
    pub ends_slices: bool,
    pub compaction: Compaction,
}

impl Stress {
    pub fn new(seed: u64) -> Stress {
        Stress { random: Cell::new(seed), verifiable_bytes: 0 }
    }

    /// The next output of SplitMix64, reduced to `0..limit`.
    fn below(&self, limit: usize) -> usize {
        self.random.update(|state| state.wrapping_add(0x9E37_79B9_7F4A_7C15));
        let mix = |bits: u64, shift: u32, factor: u64| (bits ^ bits >> shift).wrapping_mul(factor);
        let bits = mix(mix(self.random.get(), 30, 0xBF58_476D_1CE4_E5B9), 27, 0x94D0_49BB_1331_11EB);
        (bits ^ bits >> 31) as usize % limit
    }

    fn one_in(&self, count: usize) -> bool {
        self.below(count) == 0
    }

    /// How much may be allocated before the next collection. The scale is a random power of two from 8 bytes to 4 KiB,
    /// or rarely 128 KiB. Each collection visits all roots, so the gaps grow with `root_bytes`.
    pub fn nursery_bytes(&self, root_bytes: usize) -> usize {
        let scale = if self.one_in(1024) { 128 << 10 } else { 8 << self.below(10) };
        self.below(scale + root_bytes / 32) & !7
    }

    /// Whether an allocation that found the nursery full goes straight to the old generation.
    pub fn pretenures(&self) -> bool {
        self.one_in(4)
    }

    /// Whether a requested collection waits for a later safepoint, which need not follow an allocation.
    pub fn postpones(&self) -> bool {
        self.one_in(2)
    }

    /// The least that a slice marks.
    pub fn slice_bytes(&self) -> usize {
        8 << self.below(13)
    }

    pub fn extras(&mut self, heap_bytes: usize) -> Extras {
        let compaction = [Compaction::Always, Compaction::Tight, Compaction::Never, Compaction::Never][self.below(4)];
        self.verifiable_bytes += VERIFIED_BYTES_PER_COLLECTION;
        if self.verifiable_bytes < heap_bytes {
            return Extras { compaction, ..Extras::default() };
        }
        self.verifiable_bytes = 0;
        // Keep most collections minor: a major one empties the inline caches, and full caches need testing too.
        let (is_major, starts_slices, ends_slices) = (self.one_in(4), self.one_in(3), self.one_in(8));
        Extras { verifies: true, is_major, starts_slices, ends_slices, compaction }
    }
}
