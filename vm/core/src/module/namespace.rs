//! Module namespace objects.
use super::{ModuleId, is_default};
use crate::heap::{
    Heap, List, NamespaceObject, Object, PlainObject, Raw, RawObject, RawString, Value, ValueList, VariableBox,
};
use crate::object::{Attributes, Descriptor, Exotic, Key};
use crate::runtime::{Js, Vm};
use crate::string::{Units, names};
use hashbrown::HashSet;
use pellucid_lang::bytecode::Text;

const EXPORT: Attributes = Attributes::ALL.with(Attributes::CONFIGURABLE, false);

impl Heap {
    /// `GetExportedNames`, sorted.
    fn exported_names(&self, root: ModuleId) -> Vec<Text> {
        let (mut names, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![root]);
        while let Some(id) = pending.pop() {
            let module = self.module(id);
            if seen.insert(id) {
                let own = module.exports.keys().cloned().chain(module.given.iter().flat_map(|given| given.names()));
                names.extend(own.filter(|name| id == root || !is_default(name, self)));
                pending.extend(module.star_exports.iter().map(|&request| module.dependencies()[request as usize]));
            }
        }
        names.sort_by(|a, b| Units::from(a).compare(b.into()));
        names.dedup();
        names
    }

    /// The module's graph must have been loaded.
    pub fn namespace_of(&self, id: ModuleId) -> Js {
        let slot = self.module(id).namespace.raw(self).expect::<VariableBox>().value();
        if slot.get().is_empty() {
            let namespace = self.empty_namespace();
            // First, since a module can export its own namespace.
            slot.set(namespace.raw(), self);
            self.fill_namespace(id, namespace).inspect_err(|_| slot.set(Raw::EMPTY, self))?;
        }
        Ok(self.root(slot.get()))
    }

    pub(super) fn fill_namespace<'h>(&'h self, id: ModuleId, namespace: NamespaceObject<'h>) -> Js<()> {
        let mut listed = Vec::new();
        for name in self.exported_names(id) {
            let resolution = self.resolve_export(id, &name, &mut HashSet::new())?;
            if let Some(cell) = self.box_of(resolution)? {
                let key = self.key_of_units((&name).into());
                let binding = self.lazy_export(resolution).map_or(cell.raw(), |lazy| lazy.raw(self));
                namespace.bindings().get().store(key, binding, Attributes::ALL, self)?;
                listed.push(key.to_raw(self));
            }
        }
        namespace.names().set(List::of(&listed, self), self);
        Ok(())
    }

    fn empty_namespace(&self) -> NamespaceObject<'_> {
        let bindings = PlainObject::new(None::<RawObject>, self).object();
        let namespace = NamespaceObject::new(None::<RawObject>, self.empty_list(), bindings, self);
        namespace.object().put(names::symbol_to_string_tag, self.string("Module"), Attributes::NONE, self);
        namespace.object().forbid_extensions(self);
        namespace
    }

    /// A namespace with the live bindings of `original`, and one more export.
    pub(super) fn namespace_with(&self, original: &Object, key: Key, value: &Value) -> Js {
        let namespace = self.empty_namespace();
        let mut listed: Vec<Raw> = original.raw(self).raw().expect::<NamespaceObject>().names().get().iter().collect();
        listed.push(key.to_raw(self));
        listed.sort_by(|a, b| a.expect::<RawString>().units(self).compare(b.expect::<RawString>().units(self)));
        for name in &listed {
            let key = self.key_of_string(name.expect());
            let binding = binding(original, key, self).unwrap_or_else(|| VariableBox::new(value.raw(self), self).raw());
            namespace.bindings().get().store(key, binding, Attributes::ALL, self)?;
        }
        namespace.names().set(List::of(&listed, self), self);
        Ok(self.root(namespace.raw()))
    }
}

/// A box, or a lazy export.
fn binding<'h>(namespace: &Object, key: Key, heap: &'h Heap) -> Option<Raw<'h>> {
    Some(namespace.cast::<NamespaceObject>(heap)?.bindings().get().stored(key, heap)?.0)
}

fn read(namespace: &Object, key: Key, vm: &mut Vm) -> Js<Option<Value>> {
    let Some(binding) = binding(namespace, key, vm) else { return Ok(None) };
    match binding.cast::<VariableBox>().map(|cell| cell.value().get()) {
        Some(value) if value.is_empty() => Err(vm.uninitialized_error(&key.describe(vm))),
        Some(value) => Ok(Some(vm.root(value))),
        None => vm.read_lazy_export(&vm.root(binding)).map(Some),
    }
}

pub struct NamespaceExotic;

impl Exotic for NamespaceExotic {
    fn intercepts(&self, key: Key, _: &Heap) -> bool {
        !key.is_symbol()
    }

    fn get_own(&self, namespace: &Object, key: Key, vm: &mut Vm) -> Js<Option<Descriptor>> {
        Ok(read(namespace, key, vm)?.map(|value| Descriptor::data(value, EXPORT)))
    }

    /// Listing the exports runs no getter.
    fn own_is_enumerable(&self, namespace: &Object, key: Key, vm: &mut Vm) -> Js<Option<bool>> {
        let is_lazy = binding(namespace, key, vm).is_some_and(|binding| binding.cast::<List>().is_some());
        Ok((is_lazy || read(namespace, key, vm)?.is_some()).then_some(true))
    }

    fn define_own(&self, namespace: &Object, key: Key, wanted: &Descriptor, vm: &mut Vm) -> Js<bool> {
        let Some(value) = read(namespace, key, vm)? else { return Ok(false) };
        let applied = wanted.apply(Some((value.raw(vm), EXPORT)), vm);
        Ok(applied.is_some_and(|(stored, attributes)| attributes == EXPORT && vm.same_value(stored, value.raw(vm))))
    }

    fn delete(&self, namespace: &Object, key: Key, vm: &mut Vm) -> Js<bool> {
        Ok(binding(namespace, key, vm).is_none())
    }

    fn has(&self, namespace: &Object, key: Key, vm: &mut Vm) -> Js<bool> {
        Ok(binding(namespace, key, vm).is_some())
    }

    fn get(&self, namespace: &Object, key: Key, _: &Value, vm: &mut Vm) -> Js {
        Ok(read(namespace, key, vm)?.unwrap_or(Value::undefined()))
    }

    fn set(&self, _: &Object, _: Key, _: &Value, _: &Value, _: &mut Vm) -> Js<bool> {
        Ok(false)
    }

    fn own_keys(&self, namespace: &Object, vm: &mut Vm) -> Js<ValueList> {
        let (keys, exported) = (ValueList::new(vm), namespace.raw(vm).raw().expect::<NamespaceObject>().names().get());
        exported
            .iter()
            .chain([names::symbol_to_string_tag.to_raw(vm)])
            .try_for_each(|key| keys.raw(vm).push(key, vm))?;
        Ok(keys)
    }
}
