//! The internal methods that a kind of object can override. Each defaults to the ordinary one.
use super::{Descriptor, NamedProperties, ordinary};
use crate::agent::{Agent, Completion, ValueList};
use crate::cells::{Key, Kind, Object, RawObject};
use crate::gc::Value;
use crate::upcalls::Vm;
use easy_ext::ext;

pub trait Exotic: Sync {
    /// Whether the methods below that take a key apply to this one. Any other key is treated as
    /// ordinary, and may be cached, so the answer must be the same for all objects of the kind.
    fn intercepts(&self, key: Key, agent: &Agent) -> bool;

    fn get_own(&self, object: &Object, key: Key, vm: &mut Vm) -> Completion<Option<Descriptor>> {
        Ok(ordinary::get_own(object, key, vm))
    }

    fn own_is_enumerable(&self, object: &Object, key: Key, vm: &mut Vm) -> Completion<Option<bool>> {
        Ok(self.get_own(object, key, vm)?.map(|own| own.enumerable == Some(true)))
    }

    fn define_own(&self, object: &Object, key: Key, descriptor: &Descriptor, vm: &mut Vm) -> Completion<bool> {
        ordinary::define_own(object, key, descriptor, vm)
    }

    fn delete(&self, object: &Object, key: Key, vm: &mut Vm) -> Completion<bool> {
        Ok(ordinary::delete(object, key, vm))
    }

    fn has(&self, object: &Object, key: Key, vm: &mut Vm) -> Completion<bool> {
        ordinary::has_by_descriptor(object, key, vm)
    }

    fn get(&self, object: &Object, key: Key, receiver: &Value, vm: &mut Vm) -> Completion {
        ordinary::get_by_descriptor(object, key, receiver, vm)
    }

    fn set(&self, object: &Object, key: Key, value: &Value, receiver: &Value, vm: &mut Vm) -> Completion<bool> {
        ordinary::set_by_descriptor(object, key, value, receiver, vm)
    }

    /// `[[OwnPropertyKeys]]`. Each item is a result of `Key::to_listed` or `Key::to_raw`.
    fn own_keys(&self, object: &Object, vm: &mut Vm) -> Completion<ValueList> {
        ordinary::own_keys(object, 0, &[], vm)
    }

    fn get_prototype(&self, object: &Object, vm: &mut Vm) -> Completion<Option<Object>> {
        Ok(ordinary::get_prototype(object, vm))
    }

    fn set_prototype(&self, object: &Object, prototype: Option<&Object>, vm: &mut Vm) -> Completion<bool> {
        Ok(ordinary::set_prototype(object, prototype, vm))
    }

    fn is_extensible(&self, object: &Object, vm: &mut Vm) -> Completion<bool> {
        Ok(ordinary::is_extensible(object, vm))
    }

    fn prevent_extensions(&self, object: &Object, vm: &mut Vm) -> Completion<bool> {
        object.raw(vm).forbid_extensions(vm);
        Ok(true)
    }
}

#[inline]
pub fn exotic_of(kind: Kind) -> Option<&'static dyn Exotic> {
    Some(match kind {
        Kind::ArrayObject => &super::array::ArrayExotic,
        Kind::ArgumentsObject => &super::arguments::ArgumentsExotic,
        Kind::GlobalObject => &super::global::GlobalExotic,
        Kind::ProxyObject => &super::proxy::ProxyExotic,
        Kind::TypedArrayObject => &super::typed_array::TypedArrayExotic,
        Kind::NamespaceObject => &super::namespace::NamespaceExotic,
        Kind::Wrapper => &super::wrapper::WrapperExotic,
        _ => return None,
    })
}

#[ext(ExoticBehaviour)]
impl RawObject<'_> {
    #[inline]
    pub fn exotic(self) -> Option<&'static dyn Exotic> {
        exotic_of(self.kind())
    }

    /// The overrides that apply to this key. Private names are ordinary on every object.
    #[inline]
    pub fn exotic_for(self, key: Key, agent: &Agent) -> Option<&'static dyn Exotic> {
        self.exotic().filter(|exotic| !key.is_private() && exotic.intercepts(key, agent))
    }
}
