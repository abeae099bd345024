//! The global object, whose string-keyed properties live in `Globals`, where code reaches them by slot.
use super::{CachedAccess, Descriptor, Exotic, GlobalScope, InternalMethods, ShapeOps, ordinary};
use crate::agent::{Agent, Completion, ValueList};
use crate::cells::{Accessor, Attributes, GlobalObject, Key, Object};
use crate::code::{GlobalSlot, RealmId};
use crate::gc::{Raw, Value};
use crate::upcalls::Vm;
use easy_ext::ext;

/// Quick access to the data properties of a global object. Inline caches cannot hold them, since code assigns to their
/// slots directly. Each method takes a key that is a name, and returns `None` if the access needs the general steps.
#[ext(GlobalProperties)]
impl<'h> GlobalObject<'h> {
    #[inline]
    pub fn plain_slot(self, key: Key, agent: &Agent) -> Option<GlobalSlot> {
        agent.realm_with_id(RealmId(self.realm().get())).globals.plain_slot_of(key.atom_unchecked())
    }

    #[inline]
    pub fn try_get(self, key: Key, agent: &'h Agent) -> Option<Raw<'h>> {
        match agent.global_slots.word(self.plain_slot(key, agent)?, GlobalSlot::VALUE).get() {
            Raw::EMPTY => agent
                .load_through_cache(self.object().prototype(agent)?, key)
                .filter(|it| it.cast::<Accessor>().is_none()),
            value => Some(value),
        }
    }

    #[inline]
    pub fn try_set(self, key: Key, value: Raw<'h>, agent: &'h Agent) -> Option<()> {
        let (slot, slots) = (self.plain_slot(key, agent)?, &agent.global_slots);
        let is_writable = slots.word(slot, GlobalSlot::IS_WRITABLE).get() == Raw::TRUE;
        is_writable.then(|| slots.word(slot, GlobalSlot::VALUE).set(value, agent))
    }
}

fn view<'h>(global: &Object, agent: &'h Agent) -> GlobalObject<'h> {
    global.raw(agent).raw().expect()
}

pub struct GlobalExotic;

impl Exotic for GlobalExotic {
    fn intercepts(&self, key: Key, _: &Agent) -> bool {
        key.atom().is_some() && !key.is_symbol()
    }

    fn get_own(&self, global: &Object, key: Key, vm: &mut Vm) -> Completion<Option<Descriptor>> {
        let property = in_own_realm(global, vm, || vm.global_property(key));
        Ok(property.map(|(stored, attributes)| Descriptor::of_stored(stored, attributes, vm)))
    }

    fn has(&self, global: &Object, key: Key, vm: &mut Vm) -> Completion<bool> {
        let is_own = match view(global, vm).plain_slot(key, vm) {
            Some(slot) => !vm.global_slots.word(slot, GlobalSlot::VALUE).get().is_empty(),
            None => in_own_realm(global, vm, || vm.global_property(key)).is_some(),
        };
        Ok(is_own || ordinary::get_prototype(global, vm).map_or(Ok(false), |prototype| prototype.has(key, vm))?)
    }

    fn get(&self, global: &Object, key: Key, receiver: &Value, vm: &mut Vm) -> Completion {
        if let Some(value) = view(global, vm).try_get(key, vm) {
            return Ok(vm.root(value));
        }
        match in_own_realm(global, vm, || vm.global_property(key)) {
            Some((stored, attributes)) if !attributes.has(Attributes::ACCESSOR) => Ok(vm.root(stored)),
            _ => ordinary::get_by_descriptor(global, key, receiver, vm),
        }
    }

    fn set(&self, global: &Object, key: Key, value: &Value, receiver: &Value, vm: &mut Vm) -> Completion<bool> {
        if receiver.is(global) && view(global, vm).try_set(key, value.raw(vm), vm).is_some() {
            return Ok(true);
        }
        let replace = || {
            let (_, attributes) = vm.global_property(key)?;
            let is_plain = attributes.has(Attributes::WRITABLE) && !attributes.has(Attributes::ACCESSOR);
            is_plain.then(|| vm.put_global_property(key, value.raw(vm), attributes))
        };
        if receiver.is(global) && in_own_realm(global, vm, replace).is_some() {
            return Ok(true);
        }
        ordinary::set_by_descriptor(global, key, value, receiver, vm)
    }

    fn define_own(&self, global: &Object, key: Key, descriptor: &Descriptor, vm: &mut Vm) -> Completion<bool> {
        in_own_realm(global, vm, || {
            let current = vm.global_property(key);
            let applied =
                descriptor.apply(current, vm).filter(|_| current.is_some() || ordinary::is_extensible(global, vm));
            Ok(applied.map(|(stored, attributes)| vm.put_global_property(key, stored, attributes)).is_some())
        })
    }

    fn delete(&self, global: &Object, key: Key, vm: &mut Vm) -> Completion<bool> {
        in_own_realm(global, vm, || {
            let is_allowed =
                vm.global_property(key).is_none_or(|(_, attributes)| attributes.has(Attributes::CONFIGURABLE));
            if is_allowed {
                vm.remove_global_property(key);
            }
            Ok(is_allowed)
        })
    }

    fn own_keys(&self, global: &Object, vm: &mut Vm) -> Completion<ValueList> {
        ordinary::own_keys(global, 0, &in_own_realm(global, vm, || vm.global_property_keys()), vm)
    }
}

fn in_own_realm<T>(global: &Object, agent: &Agent, work: impl FnOnce() -> T) -> T {
    agent.in_realm(RealmId(view(global, agent).realm().get()), work)
}
