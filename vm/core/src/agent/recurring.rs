//! A cache for what is compiled from text. It takes a text only when that comes a second time, so a program that makes
//! ever new text fills nothing, and does not look as if it leaked.
//!
//! Its hashes have no seed and no collection empties it, so every run of a program misses alike and costs the same.
use crate::cells::Units;
use hashbrown::{HashMap, HashSet};

/// How many hashes of texts that have come once are remembered.
const MOST_SEEN: usize = 1024;

/// A hash of a text and a number that is the same in every run.
pub fn unseeded_hash(text: Units, number: u64) -> u64 {
    let add = |hash: u64, word: u64| {
        let product = u128::from(hash ^ word) * 0x9E37_79B9_7F4A_7C15;
        product as u64 ^ (product >> 64) as u64
    };
    let start = add(add(1, number), text.len() as u64);
    match text {
        Units::Latin1(bytes) => {
            let (whole, rest) = bytes.as_chunks::<8>();
            let hash = whole.iter().fold(start, |hash, word| add(hash, u64::from_be_bytes(*word)));
            add(hash, rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)))
        }
        // Text that comes in both widths only misses once more.
        Units::Utf16(units) => {
            units.chunks(4).fold(start, |hash, run| add(hash, run.iter().fold(0, |all, &it| all << 16 | u64::from(it))))
        }
    }
}

/// Entries by their `unseeded_hash`. Together they weigh at most `LIMIT`, in about the bytes that they keep alive.
pub struct Recurring<T, const LIMIT: usize> {
    entries: HashMap<u64, T>,
    seen: HashSet<u64>,
    weight: usize,
}

impl<T, const LIMIT: usize> Default for Recurring<T, LIMIT> {
    fn default() -> Self {
        Recurring { entries: HashMap::new(), seen: HashSet::new(), weight: 0 }
    }
}

impl<T, const LIMIT: usize> Recurring<T, LIMIT> {
    /// The caller must check that the entry is for its text.
    #[inline]
    pub fn get(&self, hash: u64) -> Option<&T> {
        self.entries.get(&hash)
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Notes a miss, and says whether the caller should `insert` its result. If so, there is room for it.
    pub fn admits(&mut self, hash: u64, weight: usize) -> bool {
        if self.seen.len() == MOST_SEEN {
            self.seen.clear();
        }
        if weight > LIMIT / 2 || self.seen.insert(hash) {
            return false;
        }
        if !self.grow(weight) {
            self.weight = weight;
        }
        true
    }

    pub fn insert(&mut self, hash: u64, entry: T) {
        self.entries.insert(hash, entry);
    }

    /// Adds to the weight of the entries. If that is too much, it drops them all and returns false.
    pub fn grow(&mut self, weight: usize) -> bool {
        self.weight += weight;
        let fits = self.weight <= LIMIT;
        if !fits {
            (self.entries, self.weight) = (HashMap::new(), 0);
        }
        fits
    }
}
