//! Atoms: the small numbers that stand for property names and symbols. They do not move, so shapes
//! and caches hold them freely. An atom lives as long as its string or symbol does.
//!
//! The first atoms are permanent, and get their cell when it is first needed: one for each Latin-1
//! character, then those in `names`.
use super::Units;
use super::names::{FIRST_DYNAMIC, FIRST_NAME, FIRST_SYMBOL, NAMES, SYMBOLS};
use crate::heap::{Heap, Kind, Raw, RawString, SlotTable, Symbol};
use hashbrown::{DefaultHashBuilder, HashTable};
use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;

/// What an atom takes outside the heap, in `cells` and `by_text`.
const BYTES_PER_ATOM: usize = 32;

#[derive(Clone, Copy)]
struct Entry {
    hash: u32,
    atom: u32,
}

pub struct Atoms {
    pub cells: SlotTable,
    by_text: RefCell<HashTable<Entry>>,
    free: RefCell<Vec<u32>>,
    limit: Cell<u32>,
    /// Differs from VM to VM, so that a script cannot know which names collide.
    seed: u64,
}

/// hashbrown takes its tag from the top bits.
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
    pub fn new() -> Atoms {
        let mut atoms = Atoms {
            cells: SlotTable::default(),
            by_text: RefCell::new(HashTable::with_capacity(512)),
            free: RefCell::default(),
            limit: Cell::new(FIRST_DYNAMIC),
            seed: DefaultHashBuilder::default().hash_one(0u8),
        };
        for (atom, name) in (FIRST_NAME..).zip(NAMES) {
            let hash = atoms.hash(Units::Latin1(name.as_bytes()));
            atoms.by_text.get_mut().insert_unique(spread(hash), Entry { hash, atom }, |entry| spread(entry.hash));
        }
        atoms
    }

    #[inline(always)]
    pub const fn of_byte(byte: u8) -> u32 {
        1 + byte as u32
    }

    /// The same 31 bits for the same text in either width, and never 0.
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

    /// Frees the atoms whose cells have died, and gives the bytes still in use.
    pub fn sweep(&self) -> usize {
        let is_live = |atom: u32| atom < FIRST_DYNAMIC || !self.cells.get(atom).is_empty();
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

impl Heap {
    fn unused_atom(&self) -> u32 {
        self.note_outside_bytes(BYTES_PER_ATOM);
        self.atoms.free.borrow_mut().pop().unwrap_or_else(|| self.atoms.limit.replace(self.atoms.limit.get() + 1))
    }

    /// An atom's string or symbol.
    #[inline]
    pub fn atom_cell(&self, atom: u32) -> Raw<'_> {
        let cell = self.atoms.cells.get(atom);
        if cell.is_empty() { self.make_permanent_atom(atom) } else { cell }
    }

    #[inline]
    pub fn atom_string(&self, atom: u32) -> RawString<'_> {
        self.atom_cell(atom).expect()
    }

    #[cold]
    fn make_permanent_atom(&self, atom: u32) -> Raw<'_> {
        let cell = if atom >= FIRST_SYMBOL {
            let description = self.string(&format!("Symbol.{}", SYMBOLS[(atom - FIRST_SYMBOL) as usize]));
            Symbol::new(Some(description), atom, false, false, self).raw()
        } else {
            let byte = [(atom - 1) as u8];
            let text = if atom < FIRST_NAME { &byte } else { NAMES[(atom - FIRST_NAME) as usize].as_bytes() };
            let string = RawString::flat(text.len(), |units| units.copy_from_slice(text), self);
            string.remember_identity(self.atoms.hash(Units::Latin1(text)), atom);
            string.raw()
        };
        self.atoms.cells.set(atom, cell, self);
        cell
    }

    /// The string remembers its atom, and keeps it alive.
    #[inline]
    pub fn intern<'h>(&'h self, string: RawString<'h>) -> u32 {
        if string.known_atom() == 0 {
            let hash = string.hash(self);
            // A slice would keep its whole parent alive.
            let reusable = matches!(string.kind(), Kind::Latin1).then_some(string);
            string.remember_identity(hash, self.intern_hashed(string.units(self), hash, reusable));
        }
        string.known_atom()
    }

    /// The atom is safe from collection only as long as the heap stays borrowed.
    pub fn intern_units(&self, units: Units) -> u32 {
        self.intern_hashed(units, self.atoms.hash(units), None)
    }

    fn intern_hashed<'h>(&'h self, units: Units, hash: u32, reusable: Option<RawString<'h>>) -> u32 {
        if units.len() == 1 && units.at(0) < 256 {
            let atom = Atoms::of_byte(units.at(0) as u8);
            self.atom_cell(atom);
            return atom;
        }
        let matches = |entry: &Entry| entry.hash == hash && self.atom_string(entry.atom).units(self) == units;
        if let Some(entry) = self.atoms.by_text.borrow().find(spread(hash), matches) {
            return entry.atom;
        }
        let (string, atom) = (reusable.unwrap_or_else(|| self.string_of(units)), self.unused_atom());
        string.remember_identity(hash, atom);
        self.atoms.cells.set(atom, string.raw(), self);
        self.atoms.by_text.borrow_mut().insert_unique(spread(hash), Entry { hash, atom }, |entry| spread(entry.hash));
        atom
    }

    pub fn new_symbol<'h>(&'h self, description: Option<RawString<'h>>) -> Symbol<'h> {
        let symbol = Symbol::new(description, self.unused_atom(), false, false, self);
        self.atoms.cells.set(symbol.atom().get(), symbol.raw(), self);
        symbol
    }

    pub fn visit_permanent_atoms(&self, mut visit: impl FnMut(u32)) {
        (1..FIRST_DYNAMIC).for_each(&mut visit);
        self.globals.visit_atoms(visit);
    }
}
