//! Objects that wrap a primitive. A wrapped string has its characters and length as properties.
use super::{Attributes, Descriptor, Exotic, Key, ordinary};
use crate::builtins::{bigint, boolean, number, string, symbol};
use crate::heap::{Heap, Object, Raw, RawObject, RawString, ValueList, Wrapper};
use crate::runtime::{Js, Vm};
use crate::string::names;

impl Heap {
    /// `None` for undefined, null and objects.
    pub fn prototype_of_primitive(&self, value: Raw) -> Option<RawObject<'_>> {
        Some(self.intrinsic(match () {
            () if value.is_string() => &string::PROTOTYPE,
            () if value.is_number() => &number::PROTOTYPE,
            () if value.is_boolean() => &boolean::PROTOTYPE,
            () if value.is_symbol() => &symbol::PROTOTYPE,
            () if value.is_bigint() => &bigint::PROTOTYPE,
            () => return None,
        }))
    }
}

pub(super) fn string_property<'h>(string: RawString<'h>, key: Key, heap: &'h Heap) -> Option<Raw<'h>> {
    match key.array_index() {
        Some(index) => string.units(heap).get(index as usize).map(|unit| heap.unit_string(unit).raw()),
        None => (key == names::length).then(|| string.len().into()),
    }
}

fn wrapped_string<'h>(wrapper: &Object, heap: &'h Heap) -> Option<RawString<'h>> {
    wrapper.cast::<Wrapper>(heap)?.value().get().cast()
}

fn virtual_property<'h>(wrapper: &Object, key: Key, heap: &'h Heap) -> Option<(Raw<'h>, Attributes)> {
    let value = string_property(wrapped_string(wrapper, heap)?, key, heap)?;
    Some((value, Attributes::NONE.with(Attributes::ENUMERABLE, key != names::length)))
}

pub struct WrapperExotic;

impl Exotic for WrapperExotic {
    fn intercepts(&self, key: Key, _: &Heap) -> bool {
        key == names::length || key.array_index().is_some()
    }

    fn get_own(&self, wrapper: &Object, key: Key, vm: &mut Vm) -> Js<Option<Descriptor>> {
        Ok(match virtual_property(wrapper, key, vm) {
            Some((value, attributes)) => Some(Descriptor::of_stored(value, attributes, vm)),
            None => ordinary::get_own(wrapper, key, vm),
        })
    }

    fn define_own(&self, wrapper: &Object, key: Key, descriptor: &Descriptor, vm: &mut Vm) -> Js<bool> {
        match virtual_property(wrapper, key, vm) {
            Some(current) => Ok(descriptor.apply(Some(current), vm).is_some()),
            None => ordinary::define_own(wrapper, key, descriptor, vm),
        }
    }

    fn delete(&self, wrapper: &Object, key: Key, vm: &mut Vm) -> Js<bool> {
        Ok(virtual_property(wrapper, key, vm).is_none() && ordinary::delete(wrapper, key, vm))
    }

    fn own_keys(&self, wrapper: &Object, vm: &mut Vm) -> Js<ValueList> {
        match wrapped_string(wrapper, vm) {
            Some(string) => ordinary::own_keys(wrapper, string.len(), &[names::length], vm),
            None => ordinary::own_keys(wrapper, 0, &[], vm),
        }
    }
}
