//! The global object, whose string-keyed properties live in `Globals`, where code reaches them by slot.
use super::{Attributes, Descriptor, Exotic, Key, ordinary};
use crate::heap::{Heap, Object, ValueList};
use crate::runtime::{Js, Vm};

pub struct GlobalExotic;

impl Exotic for GlobalExotic {
    fn intercepts(&self, key: Key, _: &Heap) -> bool {
        key.atom().is_some() && !key.is_symbol()
    }

    fn get_own(&self, _: &Object, key: Key, vm: &mut Vm) -> Js<Option<Descriptor>> {
        Ok(vm.global_property(key).map(|(stored, attributes)| Descriptor::of_stored(stored, attributes, vm)))
    }

    fn define_own(&self, global: &Object, key: Key, descriptor: &Descriptor, vm: &mut Vm) -> Js<bool> {
        let current = vm.global_property(key);
        let applied =
            descriptor.apply(current, vm).filter(|_| current.is_some() || ordinary::is_extensible(global, vm));
        Ok(applied.map(|(stored, attributes)| vm.put_global_property(key, stored, attributes)).is_some())
    }

    fn delete(&self, _: &Object, key: Key, vm: &mut Vm) -> Js<bool> {
        let is_allowed = vm.global_property(key).is_none_or(|(_, attributes)| attributes.has(Attributes::CONFIGURABLE));
        if is_allowed {
            vm.remove_global_property(key);
        }
        Ok(is_allowed)
    }

    fn own_keys(&self, global: &Object, vm: &mut Vm) -> Js<ValueList> {
        ordinary::own_keys(global, 0, &vm.global_property_keys(), vm)
    }
}
