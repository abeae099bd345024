//! The global scope. Each name has a slot, which linked code reaches by number. The slot serves both
//! the global object's property and a script's top-level `let` or `const`, which hides the property.
use super::{Builtin, Js};
use crate::builtins::GLOBALS;
use crate::heap::{Heap, List, Named, Raw, RawObject, Value};
use crate::object::{Attributes, Key};
use crate::runtime::Vm;
use hashbrown::HashMap;
use pellucid_lang::bytecode::{GlobalDeclarations, Text};
use std::cell::{Cell, RefCell};

/// The index of a slot's first word in `Named::GlobalSlots`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct GlobalSlot(pub u32);

impl GlobalSlot {
    /// What reading the name gives, or empty if that takes more than a load.
    pub const VALUE: usize = 0;
    /// True if assigning the name is one store to `VALUE`.
    pub const IS_WRITABLE: usize = 1;
    /// The property while it is hidden, or an accessor.
    pub const PARKED: usize = 2;
    pub const WORDS: usize = 3;
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Lexical {
    Let,
    Const,
}

#[derive(Clone, Copy, Default)]
struct Binding {
    atom: u32,
    lexical: Option<Lexical>,
    property: Option<Attributes>,
    /// When the property was created, or 0 for a built-in.
    order: u64,
    /// Kept even when deleted, so that it does not come back.
    is_builtin: bool,
}

impl Binding {
    fn is_bound(&self) -> bool {
        self.lexical.is_some() || self.property.is_some() || self.is_builtin
    }

    fn is_parked(&self) -> bool {
        self.lexical.is_some() || self.property.is_some_and(|attributes| attributes.has(Attributes::ACCESSOR))
    }
}

#[derive(Default)]
pub struct Globals {
    by_atom: RefCell<HashMap<u32, GlobalSlot>>,
    bindings: RefCell<Vec<Binding>>,
    free: RefCell<Vec<GlobalSlot>>,
    created: Cell<u64>,
    /// Further tables of globals, which are made when first named, like the standard ones.
    host_tables: RefCell<Vec<&'static Builtin>>,
}

impl Globals {
    const BYTES_PER_SLOT: usize = 2 * size_of::<Binding>() + 24;

    /// The names that are bound. Any other slot lives only as long as something else keeps its name.
    pub fn visit_atoms(&self, mut visit: impl FnMut(u32)) {
        self.bindings.borrow().iter().filter(|binding| binding.is_bound()).for_each(|binding| visit(binding.atom));
    }

    /// The atom that names a word of `Named::GlobalSlots`.
    pub fn atom_of_word(&self, word: usize) -> Option<u32> {
        self.bindings.borrow().get(word / GlobalSlot::WORDS).map(|binding| binding.atom).filter(|&atom| atom != 0)
    }

    /// Whether the name of that word is built in, or was declared by a script that has a file.
    pub fn is_word_declared(&self, word: usize) -> bool {
        let binding = self.bindings.borrow()[word / GlobalSlot::WORDS];
        let is_variable = binding.property == Some(Attributes::ALL.with(Attributes::CONFIGURABLE, false));
        binding.is_builtin || binding.lexical.is_some() || is_variable
    }

    fn tables(&self) -> Vec<&'static Builtin> {
        [&GLOBALS].into_iter().chain(self.host_tables.borrow().iter().copied()).collect()
    }

    fn get(&self, slot: GlobalSlot) -> Binding {
        self.bindings.borrow()[slot.0 as usize / GlobalSlot::WORDS]
    }

    fn set(&self, slot: GlobalSlot, binding: Binding) {
        self.bindings.borrow_mut()[slot.0 as usize / GlobalSlot::WORDS] = binding;
    }
}

impl Heap {
    pub fn global_object(&self) -> RawObject<'_> {
        self.intrinsic(&GLOBALS)
    }

    fn global_words(&self) -> List<'_> {
        self.named(Named::GlobalSlots).expect()
    }

    /// The slot is safe from collection as long as the atom is.
    pub fn global_slot(&self, atom: u32) -> GlobalSlot {
        let globals = &self.globals;
        if let Some(&slot) = globals.by_atom.borrow().get(&atom) {
            return slot;
        }
        let slot = globals.free.borrow_mut().pop().unwrap_or_else(|| {
            globals.bindings.borrow_mut().push(Binding::default());
            GlobalSlot(((globals.bindings.borrow().len() - 1) * GlobalSlot::WORDS) as u32)
        });
        self.note_outside_bytes(Globals::BYTES_PER_SLOT);
        self.grow_named_list(Named::GlobalSlots, slot.0 as usize + GlobalSlot::WORDS);
        globals.by_atom.borrow_mut().insert(atom, slot);
        globals.set(slot, Binding { atom, ..Binding::default() });

        self.bind_builtin(slot, globals.tables());
        slot
    }

    /// Adds globals that are made when first named. A name that a script has bound already is left to it.
    pub fn add_host_table(&self, table: &'static Builtin) {
        if self.globals.tables().into_iter().any(|known| std::ptr::eq(known, table)) {
            return;
        }
        self.globals.host_tables.borrow_mut().push(table);
        let slots: Vec<GlobalSlot> = self.globals.by_atom.borrow().values().copied().collect();
        slots
            .into_iter()
            .filter(|&slot| !self.globals.get(slot).is_bound())
            .for_each(|slot| self.bind_builtin(slot, [table]));
    }

    fn bind_builtin(&self, slot: GlobalSlot, tables: impl IntoIterator<Item = &'static Builtin>) {
        let atom = self.globals.get(slot).atom;
        let name = self.atom_string(atom).to_rust(self);
        let find = |table: &'static Builtin| Some((table, table.rows().find(|row| row.name() == name)?));
        if let Some((table, row)) = tables.into_iter().find_map(find) {
            let (stored, attributes) = row.make(table, self);
            self.rebind(
                slot,
                Binding { atom, property: Some(attributes), is_builtin: true, ..Binding::default() },
                stored,
            );
        }
    }

    /// Gives a slot its new binding and its property's contents, and leaves a lexical value alone.
    fn rebind<'h>(&'h self, slot: GlobalSlot, binding: Binding, property: Raw<'h>) {
        let set = |word: usize, value: Raw<'h>| self.global_words().set(slot.0 as usize + word, value, self);
        self.globals.set(slot, binding);
        set(GlobalSlot::PARKED, if binding.is_parked() { property } else { Raw::EMPTY });
        if binding.lexical.is_none() {
            set(GlobalSlot::VALUE, if binding.is_parked() { Raw::EMPTY } else { property });
            set(GlobalSlot::IS_WRITABLE, binding.property.is_some_and(|it| it.has(Attributes::WRITABLE)).into());
        }
    }

    fn property_in(&self, slot: GlobalSlot) -> Option<(Raw<'_>, Attributes)> {
        let binding = self.globals.get(slot);
        let word = if binding.is_parked() { GlobalSlot::PARKED } else { GlobalSlot::VALUE };
        Some((self.global_words().get(slot.0 as usize + word), binding.property?))
    }

    pub fn global_property(&self, key: Key) -> Option<(Raw<'_>, Attributes)> {
        self.property_in(self.global_slot(key.atom_unchecked()))
    }

    pub fn put_global_property<'h>(&'h self, key: Key, stored: Raw<'h>, attributes: Attributes) {
        let slot = self.global_slot(key.atom_unchecked());
        let mut binding = self.globals.get(slot);
        if binding.property.replace(attributes).is_none() {
            self.globals.created.update(|count| count + 1);
            binding.order = self.globals.created.get();
        }
        self.rebind(slot, binding, stored);
    }

    pub fn remove_global_property(&self, key: Key) {
        let slot = self.global_slot(key.atom_unchecked());
        self.rebind(slot, Binding { property: None, ..self.globals.get(slot) }, Raw::EMPTY);
    }

    pub fn global_property_keys(&self) -> Vec<Key<'_>> {
        let rows = self.globals.tables().into_iter().flat_map(Builtin::rows);
        let builtins = rows.map(|row| self.globals.get(self.global_slot(self.intern(self.string(row.name())))));
        let mut bindings: Vec<Binding> = builtins.filter(|binding| binding.order == 0).collect();
        bindings.extend(self.globals.bindings.borrow().iter().filter(|binding| binding.order != 0));
        bindings.sort_by_key(|binding| binding.order);
        bindings.iter().filter(|binding| binding.property.is_some()).map(|binding| Key::name(binding.atom)).collect()
    }

    /// Frees the slots whose names have died, and gives the bytes still in use.
    pub fn sweep_globals(&self) -> usize {
        let mut by_atom = self.globals.by_atom.borrow_mut();
        by_atom.retain(|&atom, &mut slot| {
            let is_live = atom < crate::string::names::FIRST_DYNAMIC || !self.atoms.cells.get(atom).is_empty();
            if !is_live {
                self.globals.set(slot, Binding::default());
                self.globals.free.borrow_mut().push(slot);
            }
            is_live
        });
        by_atom.len() * Globals::BYTES_PER_SLOT
    }

    pub fn is_global_lexical(&self, atom: u32) -> bool {
        self.globals.get(self.global_slot(atom)).lexical.is_some()
    }

    pub fn initialize_global<'h>(&'h self, slot: GlobalSlot, value: Raw<'h>) {
        let is_writable = self.globals.get(slot).lexical == Some(Lexical::Let);
        self.global_words().set(slot.0 as usize + GlobalSlot::VALUE, value, self);
        self.global_words().set(slot.0 as usize + GlobalSlot::IS_WRITABLE, is_writable.into(), self);
    }

    /// The checks and the bindings of `GlobalDeclarationInstantiation`, apart from its functions' values.
    pub fn declare_globals(&self, declared: &GlobalDeclarations) -> Js<()> {
        let slot_of = |name: &Text| self.global_slot(self.intern_units(name.into()));
        let binding_of = |name: &Text| self.globals.get(slot_of(name));
        let is_fixed = |binding: Binding| binding.property.is_some_and(|it| !it.has(Attributes::CONFIGURABLE));
        let is_extensible = !self.global_object().has_flag(crate::heap::flags::NOT_EXTENSIBLE);
        let can_declare = |name: &Text| is_extensible || binding_of(name).property.is_some();

        let lexicals = || {
            declared
                .lets
                .iter()
                .map(|it| (it, Lexical::Let))
                .chain(declared.constants.iter().map(|it| (it, Lexical::Const)))
        };
        let mut clashes = (lexicals()
            .map(|(name, _)| name)
            .filter(|name| binding_of(name).lexical.is_some() || is_fixed(binding_of(name))))
        .chain(declared.variables.iter().chain(&declared.functions).filter(|name| binding_of(name).lexical.is_some()));
        if let Some(name) = clashes.next() {
            return Err(self.syntax_error(format!("Identifier '{name}' has already been declared")));
        }
        let plain_variable = Attributes::ALL.with(Attributes::CONFIGURABLE, false);
        let blocks_function =
            |name: &Text| is_fixed(binding_of(name)) && binding_of(name).property != Some(plain_variable);
        let refused = declared.functions.iter().find(|name| !can_declare(name) || blocks_function(name));
        if let Some(name) = refused.or_else(|| declared.variables.iter().find(|name| !can_declare(name))) {
            return Err(self.type_error(format!("Cannot declare the global '{name}'")));
        }

        for name in declared.block_functions.iter().chain(&declared.functions).chain(&declared.variables) {
            let binding = binding_of(name);
            if binding.property.is_none() && binding.lexical.is_none() && is_extensible {
                let attributes = Attributes::ALL.with(Attributes::CONFIGURABLE, declared.deletable);
                self.put_global_property(Key::name(binding.atom), Raw::UNDEFINED, attributes);
            }
        }
        for (name, lexical) in lexicals() {
            let slot = slot_of(name);
            let property = self.property_in(slot).map_or(Raw::EMPTY, |(stored, _)| stored);
            self.initialize_global(slot, Raw::EMPTY);
            self.rebind(slot, Binding { lexical: Some(lexical), ..self.globals.get(slot) }, property);
        }
        Ok(())
    }
}

impl Vm {
    /// Reads a global whose slot is empty. `None` means that nothing binds the name.
    pub fn get_global(&mut self, slot: GlobalSlot) -> Js<Option<Value>> {
        let binding = self.globals.get(slot);
        let (key, global) = (Key::name(binding.atom), self.global_object().root(self));
        if binding.lexical.is_some() {
            return Err(self.uninitialized_error(&key.describe(self)));
        }
        if global.has(key, self)? { global.get(key, self).map(Some) } else { Ok(None) }
    }

    pub fn set_global(&mut self, slot: GlobalSlot, value: &Value, is_strict: bool) -> Js<()> {
        let binding = self.globals.get(slot);
        let (key, global) = (Key::name(binding.atom), self.global_object().root(self));
        if self.global_words().get(slot.0 as usize + GlobalSlot::IS_WRITABLE) == Raw::TRUE {
            self.global_words().set(slot.0 as usize + GlobalSlot::VALUE, value.raw(self), self);
            return Ok(());
        }
        if binding.lexical.is_some() {
            let is_ready = !self.global_words().get(slot.0 as usize).is_empty();
            let error = || self.uninitialized_error(&key.describe(self));
            return Err(if is_ready { self.type_error("Assignment to constant variable.") } else { error() });
        }
        if is_strict && !global.has(key, self)? {
            return Err(self.undefined_global_error(slot));
        }
        global.set_property(key, value, is_strict, self)
    }

    pub fn undefined_global_error(&self, slot: GlobalSlot) -> super::Throw {
        self.reference_error(format!("{} is not defined", Key::name(self.globals.get(slot).atom).describe(self)))
    }
}
