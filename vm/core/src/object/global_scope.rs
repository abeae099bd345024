//! Declaring, reading and writing the global variables of the current realm.
use super::{Builtin, Instantiating, InternalMethods, KeyConversions, NamedProperties, PropertyAccess, ShapeOps};
use crate::agent::{Agent, Completion, Throw};
use crate::cells::{Attributes, Key, Kind, RawObject, flags};
use crate::code::GlobalSlot;
use crate::gc::{Raw, Value};
use crate::realm::{Binding, Globals, Intrinsic, Lexical};
use crate::string::{Interning, StringOps, Strings};
use crate::upcalls::Vm;
use easy_ext::ext;
use pellucid_lang::bytecode::{GlobalDeclarations, Text};

#[ext(GlobalScope)]
impl Agent {
    pub fn global_object(&self) -> RawObject<'_> {
        self.intrinsic(Intrinsic::Global.builtin())
    }

    /// The slot of a global name, allocated on first use. It stays valid for as long as the atom is alive.
    pub fn global_slot(&self, atom: u32) -> GlobalSlot {
        let globals = &self.realm().globals;
        globals.slot_of(atom).unwrap_or_else(|| {
            let slot = self.global_slots.allocate(self);
            self.note_external_bytes(Globals::BYTES_PER_SLOT);
            globals.add(atom, slot);
            self.bind_builtin(slot, globals.tables());
            slot
        })
    }

    /// Adds a table of globals, each created on first use. A name that a script has already bound keeps its binding.
    pub fn add_global_table(&self, table: &'static Builtin) {
        let globals = &self.realm().globals;
        if globals.add_table(table) {
            let unbound = globals.all().into_iter().filter(|(_, binding)| !binding.is_bound());
            unbound.for_each(|(slot, _)| self.bind_builtin(slot, [table]));
        }
    }

    pub fn global_property(&self, key: Key) -> Option<(Raw<'_>, Attributes)> {
        self.property_in(self.global_slot(key.atom_unchecked()))
    }

    pub fn put_global_property<'h>(&'h self, key: Key, stored: Raw<'h>, attributes: Attributes) {
        let slot = self.global_slot(key.atom_unchecked());
        let mut binding = self.realm().globals.get(slot);
        if binding.property.replace(attributes).is_none() {
            binding.order = self.realm().globals.next_order();
        }
        self.rebind(slot, binding, stored);
    }

    pub fn remove_global_property(&self, key: Key) {
        let slot = self.global_slot(key.atom_unchecked());
        self.rebind(slot, Binding { property: None, ..self.realm().globals.get(slot) }, Raw::EMPTY);
    }

    pub fn global_property_keys(&self) -> Vec<Key<'_>> {
        let rows = self.realm().globals.tables().into_iter().flat_map(Builtin::rows);
        let builtins = rows.map(|row| self.realm().globals.get(self.global_slot(self.intern(self.string(row.name())))));
        let mut bindings: Vec<Binding> = builtins.filter(|binding| binding.order == 0).collect();
        bindings.extend(
            self.realm().globals.all().into_iter().map(|(_, binding)| binding).filter(|binding| binding.order != 0),
        );
        bindings.sort_by_key(|binding| binding.order);
        bindings.iter().filter(|binding| binding.property.is_some()).map(|binding| Key::name(binding.atom)).collect()
    }

    pub fn is_global_lexical(&self, atom: u32) -> bool {
        self.realm().globals.get(self.global_slot(atom)).lexical.is_some()
    }

    pub fn initialize_global<'h>(&'h self, slot: GlobalSlot, value: Raw<'h>) {
        let is_writable = self.realm().globals.get(slot).lexical == Some(Lexical::Let);
        self.global_slots.word(slot, GlobalSlot::VALUE).set(value, self);
        self.global_slots.word(slot, GlobalSlot::IS_WRITABLE).set(is_writable.into(), self);
    }

    /// The checks and the bindings of `GlobalDeclarationInstantiation`, apart from its functions' values.
    pub fn declare_globals(&self, declared: &GlobalDeclarations) -> Completion<()> {
        let slot_of = |name: &Text| self.global_slot(self.intern_units(name.into()));
        let binding_of = |name: &Text| self.realm().globals.get(slot_of(name));
        let is_fixed = |binding: Binding| binding.property.is_some_and(|it| !it.has(Attributes::CONFIGURABLE));
        let is_extensible = !self.global_object().has_flag(flags::NOT_EXTENSIBLE);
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
            self.rebind(slot, Binding { lexical: Some(lexical), ..self.realm().globals.get(slot) }, property);
        }
        Ok(())
    }
}

#[ext]
impl Agent {
    fn bind_builtin(&self, slot: GlobalSlot, tables: impl IntoIterator<Item = &'static Builtin>) {
        let atom = self.realm().globals.get(slot).atom;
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

    /// Sets a slot's binding and its global object property. The value of a `let` or `const` is not changed.
    fn rebind<'h>(&'h self, slot: GlobalSlot, binding: Binding, property: Raw<'h>) {
        let set = |word: usize, value: Raw<'h>| self.global_slots.word(slot, word).set(value, self);
        self.realm().globals.set(slot, binding);
        set(GlobalSlot::SHADOWED, if binding.is_parked() { property } else { Raw::EMPTY });
        if binding.lexical.is_none() {
            set(GlobalSlot::VALUE, if binding.is_parked() { Raw::EMPTY } else { property });
            set(GlobalSlot::IS_WRITABLE, binding.property.is_some_and(|it| it.has(Attributes::WRITABLE)).into());
        }
    }

    fn property_in(&self, slot: GlobalSlot) -> Option<(Raw<'_>, Attributes)> {
        let binding = self.realm().globals.get(slot);
        let word = if binding.is_parked() { GlobalSlot::SHADOWED } else { GlobalSlot::VALUE };
        Some((self.global_slots.word(slot, word).get(), binding.property?))
    }
}

#[ext(GlobalAccess)]
impl Vm {
    /// Reads a global whose slot is empty. `None` means that nothing binds the name.
    pub fn get_global(&mut self, slot: GlobalSlot) -> Completion<Option<Value>> {
        let binding = self.realm().globals.get(slot);
        let (key, global) = (Key::name(binding.atom), self.global_object().root(self));
        if binding.lexical.is_some() {
            return Err(self.uninitialized_error(&key.describe(self)));
        }
        if binding.property.is_none()
            && global.raw(self).prototype(self).is_some_and(|it| {
                it.kind() == Kind::PlainObject && it.prototype(self).is_none() && it.find_position(key, self).is_none()
            })
        {
            return Ok(None);
        }
        if global.has(key, self)? { global.get(key, self).map(Some) } else { Ok(None) }
    }

    pub fn set_global(&mut self, slot: GlobalSlot, value: &Value, is_strict: bool) -> Completion<()> {
        let binding = self.realm().globals.get(slot);
        let (key, global) = (Key::name(binding.atom), self.global_object().root(self));
        if self.global_slots.word(slot, GlobalSlot::IS_WRITABLE).get() == Raw::TRUE {
            self.global_slots.word(slot, GlobalSlot::VALUE).set(value.raw(self), self);
            return Ok(());
        }
        if binding.lexical.is_some() {
            let is_ready = !self.global_slots.word(slot, GlobalSlot::VALUE).get().is_empty();
            let error = || self.uninitialized_error(&key.describe(self));
            return Err(if is_ready { self.type_error("Assignment to constant variable.") } else { error() });
        }
        if is_strict && !global.has(key, self)? {
            return Err(self.undefined_global_error(slot));
        }
        global.set_property(key, value, is_strict, self)
    }

    pub fn undefined_global_error(&self, slot: GlobalSlot) -> Throw {
        self.reference_error(format!(
            "{} is not defined",
            Key::name(self.realm().globals.get(slot).atom).describe(self)
        ))
    }
}
