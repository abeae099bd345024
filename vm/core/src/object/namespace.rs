//! The internal methods of module namespace objects.
use super::{Conversions, Descriptor, Equality, Exotic, KeyConversions, NamedProperties, PropertyAccess};
use crate::agent::{Agent, Completion, ValueList, VectorOps};
use crate::cells::{Attributes, Key, NamespaceObject, Object, VariableBox, names};
use crate::gc::{List, Raw, Value};
use crate::upcalls::Vm;

const EXPORT: Attributes = Attributes::ALL.with(Attributes::CONFIGURABLE, false);

/// Reads a property of `module.exports`. As in node, a getter that throws gives undefined.
pub fn read_export(exports: &Value, name: &Value, vm: &mut Vm) -> Completion {
    let read = exports.get_property(&name.to_key(vm)?, vm);
    read.or_else(|throw| vm.catch(throw).map(|_| Value::undefined()))
}

/// Returns the value of a lazy export, and runs its getter if this is the first use.
pub fn read_lazy_export(lazy: &Value, vm: &mut Vm) -> Completion {
    let [cell, object, name] = [0, 1, 2].map(|index| vm.root(lazy.raw(vm).expect::<List>().get(index)));
    if cell.raw(vm).expect::<VariableBox>().value().get().is_empty() {
        let value = read_export(&object, &name, vm)?;
        cell.raw(vm).expect::<VariableBox>().value().set(value.raw(vm), vm);
    }
    Ok(vm.root(cell.raw(vm).expect::<VariableBox>().value().get()))
}

/// What the namespace stores for an export: its box, or the `List` of a lazy export.
pub fn namespace_binding<'h>(namespace: &Object, key: Key, agent: &'h Agent) -> Option<Raw<'h>> {
    Some(namespace.cast::<NamespaceObject>(agent)?.bindings().get().stored(key, agent)?.0)
}

fn read(namespace: &Object, key: Key, vm: &mut Vm) -> Completion<Option<Value>> {
    let Some(binding) = namespace_binding(namespace, key, vm) else { return Ok(None) };
    match binding.cast::<VariableBox>().map(|cell| cell.value().get()) {
        Some(value) if value.is_empty() => Err(vm.uninitialized_error(&key.describe(vm))),
        Some(value) => Ok(Some(vm.root(value))),
        None => read_lazy_export(&vm.root(binding), vm).map(Some),
    }
}

pub struct NamespaceExotic;

impl Exotic for NamespaceExotic {
    fn intercepts(&self, key: Key, _: &Agent) -> bool {
        !key.is_symbol()
    }

    fn get_own(&self, namespace: &Object, key: Key, vm: &mut Vm) -> Completion<Option<Descriptor>> {
        Ok(read(namespace, key, vm)?.map(|value| Descriptor::data(value, EXPORT)))
    }

    /// Listing the exports runs no getter.
    fn own_is_enumerable(&self, namespace: &Object, key: Key, vm: &mut Vm) -> Completion<Option<bool>> {
        let is_lazy = namespace_binding(namespace, key, vm).is_some_and(|binding| binding.cast::<List>().is_some());
        Ok((is_lazy || read(namespace, key, vm)?.is_some()).then_some(true))
    }

    fn define_own(&self, namespace: &Object, key: Key, wanted: &Descriptor, vm: &mut Vm) -> Completion<bool> {
        let Some(value) = read(namespace, key, vm)? else { return Ok(false) };
        let applied = wanted.apply(Some((value.raw(vm), EXPORT)), vm);
        Ok(applied.is_some_and(|(stored, attributes)| attributes == EXPORT && vm.same_value(stored, value.raw(vm))))
    }

    fn delete(&self, namespace: &Object, key: Key, vm: &mut Vm) -> Completion<bool> {
        Ok(namespace_binding(namespace, key, vm).is_none())
    }

    fn has(&self, namespace: &Object, key: Key, vm: &mut Vm) -> Completion<bool> {
        Ok(namespace_binding(namespace, key, vm).is_some())
    }

    fn get(&self, namespace: &Object, key: Key, _: &Value, vm: &mut Vm) -> Completion {
        Ok(read(namespace, key, vm)?.unwrap_or(Value::undefined()))
    }

    fn set(&self, _: &Object, _: Key, _: &Value, _: &Value, _: &mut Vm) -> Completion<bool> {
        Ok(false)
    }

    fn own_keys(&self, namespace: &Object, vm: &mut Vm) -> Completion<ValueList> {
        let (keys, exported) = (ValueList::new(vm), namespace.raw(vm).raw().expect::<NamespaceObject>().names().get());
        exported
            .iter()
            .chain([names::symbol_to_string_tag.to_raw(vm)])
            .try_for_each(|key| keys.raw(vm).push(key, vm))?;
        Ok(keys)
    }
}
