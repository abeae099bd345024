//! Objects that wrap a primitive. A wrapped string has its characters and length as properties.
use super::{Descriptor, Exotic, Instantiating, ordinary};
use crate::agent::{Agent, Completion, ValueList};
use crate::cells::{Attributes, Key, Object, RawObject, RawString, Wrapper, names};
use crate::gc::Raw;
use crate::realm::Intrinsic;
use crate::string::{Ropes, Strings};
use crate::upcalls::Vm;
use easy_ext::ext;

#[ext(PrimitivePrototypes)]
impl Agent {
    /// `None` for undefined, null and objects.
    pub fn prototype_of_primitive(&self, value: Raw) -> Option<RawObject<'_>> {
        Some(self.intrinsic(match () {
            () if value.is_string() => Intrinsic::StringPrototype.builtin(),
            () if value.is_number() => Intrinsic::NumberPrototype.builtin(),
            () if value.is_boolean() => Intrinsic::BooleanPrototype.builtin(),
            () if value.is_symbol() => Intrinsic::SymbolPrototype.builtin(),
            () if value.is_bigint() => Intrinsic::BigIntPrototype.builtin(),
            () => return None,
        }))
    }
}

pub(super) fn string_property<'h>(string: RawString<'h>, key: Key, agent: &'h Agent) -> Option<Raw<'h>> {
    match key.array_index() {
        Some(index) => string.units(agent).get(index as usize).map(|unit| agent.unit_string(unit).raw()),
        None => (key == names::length).then(|| string.len().into()),
    }
}

fn wrapped_string<'h>(wrapper: &Object, agent: &'h Agent) -> Option<RawString<'h>> {
    wrapper.cast::<Wrapper>(agent)?.value().get().cast()
}

fn virtual_property<'h>(wrapper: &Object, key: Key, agent: &'h Agent) -> Option<(Raw<'h>, Attributes)> {
    let value = string_property(wrapped_string(wrapper, agent)?, key, agent)?;
    Some((value, Attributes::NONE.with(Attributes::ENUMERABLE, key != names::length)))
}

pub struct WrapperExotic;

impl Exotic for WrapperExotic {
    fn intercepts(&self, key: Key, _: &Agent) -> bool {
        key == names::length || key.array_index().is_some()
    }

    fn get_own(&self, wrapper: &Object, key: Key, vm: &mut Vm) -> Completion<Option<Descriptor>> {
        Ok(match virtual_property(wrapper, key, vm) {
            Some((value, attributes)) => Some(Descriptor::of_stored(value, attributes, vm)),
            None => ordinary::get_own(wrapper, key, vm),
        })
    }

    fn define_own(&self, wrapper: &Object, key: Key, descriptor: &Descriptor, vm: &mut Vm) -> Completion<bool> {
        match virtual_property(wrapper, key, vm) {
            Some(current) => Ok(descriptor.apply(Some(current), vm).is_some()),
            None => ordinary::define_own(wrapper, key, descriptor, vm),
        }
    }

    fn delete(&self, wrapper: &Object, key: Key, vm: &mut Vm) -> Completion<bool> {
        Ok(virtual_property(wrapper, key, vm).is_none() && ordinary::delete(wrapper, key, vm))
    }

    fn own_keys(&self, wrapper: &Object, vm: &mut Vm) -> Completion<ValueList> {
        match wrapped_string(wrapper, vm) {
            Some(string) => ordinary::own_keys(wrapper, string.len(), &[names::length], vm),
            None => ordinary::own_keys(wrapper, 0, &[], vm),
        }
    }
}
