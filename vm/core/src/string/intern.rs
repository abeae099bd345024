//! Finding the atom for a text, and the string or symbol for an atom.
use super::{Ropes, StringOps, Strings};
use crate::agent::Agent;
use crate::cells::names::{FIRST_NAME, FIRST_SYMBOL, NAMES, SYMBOLS};
use crate::cells::{Atoms, BYTES_PER_ATOM, Kind, RawString, Symbol, Units};
use crate::gc::Raw;
use easy_ext::ext;

#[ext(Interning)]
impl Agent {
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

    /// Returns the string's atom. The string caches it, and keeps it alive.
    #[inline]
    pub fn intern<'h>(&'h self, string: RawString<'h>) -> u32 {
        if string.known_atom() == 0 {
            let hash = string.hash(self);
            // Only a flat Latin-1 string is reused as the atom's cell. A slice would keep its whole parent alive.
            let reusable = matches!(string.kind(), Kind::Latin1).then_some(string);
            string.remember_identity(hash, self.intern_hashed(string.units(self), hash, reusable), &self.atoms);
        }
        string.known_atom()
    }

    /// The atom is safe from collection only as long as the heap stays borrowed.
    pub fn intern_units(&self, units: Units) -> u32 {
        self.intern_hashed(units, self.atoms.hash(units), None)
    }

    pub fn new_symbol<'h>(&'h self, description: Option<RawString<'h>>) -> Symbol<'h> {
        let symbol = Symbol::new(description, self.atoms.unused(self), false, false, self);
        self.atoms.cells.set(symbol.atom().get(), symbol.raw(), self);
        self.observe_growth(symbol.raw(), BYTES_PER_ATOM);
        symbol
    }
}

#[ext]
impl Agent {
    #[inline(never)]
    fn make_permanent_atom(&self, atom: u32) -> Raw<'_> {
        let cell = if atom >= FIRST_SYMBOL {
            let description = self.string(&format!("Symbol.{}", SYMBOLS[(atom - FIRST_SYMBOL) as usize]));
            Symbol::new(Some(description), atom, false, false, self).raw()
        } else {
            let byte = [(atom - 1) as u8];
            let text = if atom < FIRST_NAME { &byte } else { NAMES[(atom - FIRST_NAME) as usize].as_bytes() };
            let string = RawString::flat(text.len(), |units| units.copy_from_slice(text), self);
            string.remember_identity(self.atoms.hash(Units::Latin1(text)), atom, &self.atoms);
            string.raw()
        };
        self.atoms.cells.set(atom, cell, self);
        cell
    }

    fn intern_hashed<'h>(&'h self, units: Units, hash: u32, reusable: Option<RawString<'h>>) -> u32 {
        if units.len() == 1 && units.at(0) < 256 {
            let atom = Atoms::of_byte(units.at(0) as u8);
            self.atom_cell(atom);
            return atom;
        }
        if let Some(atom) = self.atoms.find(hash, |atom| self.atom_string(atom).units(self) == units) {
            return atom;
        }
        let (string, atom) =
            (reusable.unwrap_or_else(|| self.unmetered(|| self.string_of(units))), self.atoms.unused(self));
        string.remember_identity(hash, atom, &self.atoms);
        self.atoms.cells.set(atom, string.raw(), self);
        self.atoms.insert(hash, atom);
        self.observe_growth(string.raw(), BYTES_PER_ATOM);
        atom
    }
}
