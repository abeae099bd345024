//! The gaps between the live cells of the old generation, in lists by size. Each gap holds its own list entry.
use super::pages::prefetch;

/// A smaller gap stays unused until its neighbours die or move. Filling it would scatter the parts of a structure.
const LEAST_WORDS: usize = 8;
/// Each size below this has a list of its own. From here on, there are two lists for each power of two.
const EXACT_SIZES: usize = 32;

/// Words that hold no cell.
#[derive(Clone, Copy)]
pub struct Hole {
    pub start: *mut u64,
    pub end: *mut u64,
}

impl Hole {
    pub const NONE: Hole = Hole { start: std::ptr::null_mut(), end: std::ptr::null_mut() };

    #[inline(always)]
    pub fn words(self) -> usize {
        (self.end as usize - self.start as usize) / 8
    }

    /// Takes this many words off the front.
    #[inline(always)]
    pub fn split_off(&mut self, words: usize) -> Hole {
        debug_assert!(words <= self.words());
        let start = self.start;
        self.start = start.wrapping_add(words);
        Hole { start, end: self.start }
    }
}

pub struct Holes {
    /// The first hole of each list. A hole's first two words are the next hole and its own end.
    firsts: [*mut u64; 64],
    /// A bit for each list that is not empty.
    occupied: u64,
}

#[inline(always)]
fn list_of(words: usize) -> usize {
    if words < EXACT_SIZES {
        return words;
    }
    let power = words.ilog2();
    EXACT_SIZES + 2 * (power - EXACT_SIZES.ilog2()) as usize + (words >> (power - 1) & 1)
}

impl Holes {
    pub fn new() -> Holes {
        Holes { firsts: [std::ptr::null_mut(); 64], occupied: 0 }
    }

    /// # Safety
    /// The hole must lie in a chunk, and nothing else may use its words for as long as it is listed.
    #[inline(always)]
    pub unsafe fn add(&mut self, hole: Hole) {
        if hole.words() >= LEAST_WORDS {
            let list = list_of(hole.words());
            // SAFETY: passed on from the caller.
            unsafe { hole.start.cast::<[*mut u64; 2]>().write([self.firsts[list], hole.end]) };
            self.firsts[list] = hole.start;
            self.occupied |= 1 << list;
        }
    }

    /// Takes a hole from the first list whose holes all have at least this many words.
    #[inline(always)]
    pub fn take(&mut self, words: usize) -> Option<Hole> {
        let list = (self.occupied & u64::MAX << (list_of(words - 1) + 1)).trailing_zeros() as usize;
        let start = *self.firsts.get(list)?;
        // SAFETY: `add` wrote these words, and nothing has used them since.
        let [next, end] = unsafe { start.cast::<[*mut u64; 2]>().read() };
        self.firsts[list] = next;
        prefetch(next);
        self.occupied &= !(u64::from(next.is_null()) << list);
        Some(Hole { start, end })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gc::space::CHUNK_WORDS;

    #[test]
    fn a_request_is_served_only_from_lists_whose_holes_all_fit() {
        for words in 1..CHUNK_WORDS {
            assert!(matches!(list_of(words) - list_of(words - 1), 0 | 1) && list_of(words) < 63);
        }
    }
}
