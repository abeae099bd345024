//! The bindings of a realm's global scope. Each name has one slot, which holds both the global object's property and
//! any top-level `let` or `const` that shadows it.
use super::Intrinsic;
use crate::cells::{Atoms, Attributes};
use crate::code::{GlobalSlot, GlobalSlots};
use crate::upcalls::Builtin;
use hashbrown::HashMap;
use std::cell::{Cell, RefCell};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lexical {
    Let,
    Const,
}

#[derive(Clone, Copy, Default)]
pub struct Binding {
    pub atom: u32,
    pub lexical: Option<Lexical>,
    pub property: Option<Attributes>,
    /// The property's position in creation order, or 0 for a built-in.
    pub order: u64,
    /// Stays set after the property is deleted, so that the built-in is not created again.
    pub is_builtin: bool,
}

impl Binding {
    /// Whether the name is built in, or was declared by a script that has a file.
    pub fn is_declared(&self) -> bool {
        let is_variable = self.property == Some(Attributes::ALL.with(Attributes::CONFIGURABLE, false));
        self.is_builtin || self.lexical.is_some() || is_variable
    }

    pub fn is_bound(&self) -> bool {
        self.lexical.is_some() || self.property.is_some() || self.is_builtin
    }

    pub fn is_parked(&self) -> bool {
        self.lexical.is_some() || self.property.is_some_and(|attributes| attributes.has(Attributes::ACCESSOR))
    }
}

#[derive(Default)]
pub struct Globals {
    /// Each name's slot, and whether its binding `is_parked`.
    slots: RefCell<HashMap<u32, (GlobalSlot, bool)>>,
    bindings: RefCell<HashMap<GlobalSlot, Binding>>,
    created: Cell<u64>,
    /// Tables of globals besides the standard one. Their entries are also created on first use.
    added_tables: RefCell<Vec<&'static Builtin>>,
}

impl Globals {
    pub const BYTES_PER_SLOT: usize = 2 * size_of::<Binding>() + 24;

    pub fn slot_of(&self, atom: u32) -> Option<GlobalSlot> {
        self.slots.borrow().get(&atom).map(|&(slot, _)| slot)
    }

    /// The name's slot, if its value is the global object's data property, or else is empty because there is none.
    #[inline]
    pub fn plain_slot_of(&self, atom: u32) -> Option<GlobalSlot> {
        self.slots.borrow().get(&atom).and_then(|&(slot, is_parked)| (!is_parked).then_some(slot))
    }

    pub fn add(&self, atom: u32, slot: GlobalSlot) {
        self.set(slot, Binding { atom, ..Binding::default() });
    }

    pub fn get(&self, slot: GlobalSlot) -> Binding {
        self.bindings.borrow()[&slot]
    }

    pub fn set(&self, slot: GlobalSlot, binding: Binding) {
        self.slots.borrow_mut().insert(binding.atom, (slot, binding.is_parked()));
        self.bindings.borrow_mut().insert(slot, binding);
    }

    /// In the order of their slots.
    pub fn all(&self) -> Vec<(GlobalSlot, Binding)> {
        let mut all: Vec<_> = self.bindings.borrow().iter().map(|(&slot, &binding)| (slot, binding)).collect();
        all.sort_unstable_by_key(|&(slot, _)| slot);
        all
    }

    /// The `order` of a property that is created now.
    pub fn next_order(&self) -> u64 {
        self.created.update(|count| count + 1);
        self.created.get()
    }

    pub fn tables(&self) -> Vec<&'static Builtin> {
        [Intrinsic::Global.builtin()].into_iter().chain(self.added_tables.borrow().iter().copied()).collect()
    }

    /// Adds a table of globals, and returns false if it was already there.
    pub fn add_table(&self, table: &'static Builtin) -> bool {
        let is_new = !self.tables().into_iter().any(|known| std::ptr::eq(known, table));
        self.added_tables.borrow_mut().extend(is_new.then_some(table));
        is_new
    }

    /// Visits the atoms of the bound names. Any other slot lives only as long as something else keeps its atom alive.
    pub fn visit_atoms(&self, visit: impl FnMut(u32)) {
        self.bindings
            .borrow()
            .values()
            .filter(|binding| binding.is_bound())
            .map(|binding| binding.atom)
            .for_each(visit);
    }

    /// Frees every slot of a realm that has died.
    pub fn free_all(&self, words: &GlobalSlots) {
        self.bindings.take();
        self.slots.take().into_values().for_each(|(slot, _)| words.free(slot));
    }

    /// Frees the slots whose names have died, and returns the bytes still in use.
    pub fn sweep(&self, atoms: &Atoms, words: &GlobalSlots) -> usize {
        let mut slots = self.slots.borrow_mut();
        for (_, (slot, _)) in slots.extract_if(|&atom, _| !atoms.is_live(atom)) {
            self.bindings.borrow_mut().remove(&slot);
            words.free(slot);
        }
        slots.len() * Globals::BYTES_PER_SLOT
    }
}
