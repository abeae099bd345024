//! Atoms: the small numbers that stand for property names and symbols. They do not move, so shapes
//! and caches hold them freely. An atom lives as long as its string or symbol does.
//!
//! The first atoms are permanent, and get their cell when it is first needed: one for each Latin-1
//! character, then those in `names`.
use super::Units;
use super::names::{FIRST_DYNAMIC, FIRST_NAME, NAMES};
use super::use_log::UseLog;
use crate::gc::{Heap, SlotTable};
use hashbrown::{DefaultHashBuilder, HashTable};
use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;

/// The approximate external bytes of one atom, in `cells` and `by_text`.
pub const BYTES_PER_ATOM: usize = 32;

#[derive(Clone, Copy)]
struct Entry {
    hash: u32,
    atom: u32,
}

pub struct Atoms {
    pub cells: SlotTable,
    pub used: UseLog,
    by_text: RefCell<HashTable<Entry>>,
    free: RefCell<Vec<u32>>,
    limit: Cell<u32>,
    /// The hash seed. It differs between VMs, so that a script cannot know which names collide.
    seed: u64,
}

/// Spreads a hash over 64 bits, because hashbrown takes its control byte from the top bits.
#[inline]
fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

#[inline]
fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

impl Atoms {
    pub fn new(cells: SlotTable) -> Atoms {
        let atoms = Atoms {
            cells,
            used: UseLog::default(),
            by_text: RefCell::new(HashTable::with_capacity(512)),
            free: RefCell::default(),
            limit: Cell::new(FIRST_DYNAMIC),
            seed: DefaultHashBuilder::default().hash_one(0u8),
        };
        for (atom, name) in (FIRST_NAME..).zip(NAMES) {
            atoms.insert(atoms.hash(Units::Latin1(name.as_bytes())), atom);
        }
        atoms
    }

    #[inline(always)]
    pub const fn of_byte(byte: u8) -> u32 {
        1 + byte as u32
    }

    /// A nonzero 31-bit hash of the text, which is the same for Latin-1 and UTF-16.
    pub fn hash(&self, units: Units) -> u32 {
        const MULTIPLIER: u64 = 0xA076_1D64_78BD_642F;
        let mut state = self.seed ^ units.len() as u64;
        match units {
            Units::Latin1(bytes) => {
                let (whole, rest) = bytes.as_chunks::<8>();
                whole.iter().for_each(|chunk| state = mix(state ^ u64::from_be_bytes(*chunk), MULTIPLIER));
                if !rest.is_empty() {
                    state = mix(state ^ rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)), MULTIPLIER);
                }
            }
            Units::Utf16(units) => {
                for chunk in units.chunks(8) {
                    let pack =
                        |shift: u32| chunk.iter().fold(0, |word, unit| word << 8 | u64::from((unit >> shift) as u8));
                    state = mix(state ^ pack(0) ^ mix(pack(8), self.seed | 1), MULTIPLIER);
                }
            }
        }
        ((mix(state, MULTIPLIER) >> 33) as u32).max(1)
    }

    /// The atom of a string with this hash, for which `has_text` holds.
    #[inline]
    pub fn find(&self, hash: u32, has_text: impl Fn(u32) -> bool) -> Option<u32> {
        Some(self.by_text.borrow().find(spread(hash), |entry| entry.hash == hash && has_text(entry.atom))?.atom)
    }

    pub fn insert(&self, hash: u32, atom: u32) {
        self.by_text.borrow_mut().insert_unique(spread(hash), Entry { hash, atom }, |entry| spread(entry.hash));
    }

    /// Allocates an atom number that no string or symbol has.
    pub fn unused(&self, heap: &Heap) -> u32 {
        heap.note_external_bytes(BYTES_PER_ATOM);
        self.free.borrow_mut().pop().unwrap_or_else(|| self.limit.replace(self.limit.get() + 1))
    }

    /// Whether the atom has survived the marking that has just ended.
    pub fn is_live(&self, atom: u32) -> bool {
        atom < FIRST_DYNAMIC || !self.cells.get(atom).is_empty()
    }

    /// Frees the atoms whose cells have died, and returns the bytes still in use.
    pub fn sweep(&self) -> usize {
        let is_live = |atom: u32| self.is_live(atom);
        let mut by_text = self.by_text.borrow_mut();
        by_text.retain(|entry| is_live(entry.atom));
        if by_text.capacity() > 4 * by_text.len() + 1024 {
            by_text.shrink_to_fit(|entry| spread(entry.hash));
        }
        let mut free = self.free.borrow_mut();
        *free = (FIRST_DYNAMIC..self.limit.get()).rev().filter(|&atom| !is_live(atom)).collect();
        (self.limit.get() as usize - free.len()) * BYTES_PER_ATOM
    }
}
