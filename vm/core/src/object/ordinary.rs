//! The ordinary internal methods, which exotic objects build on.
use super::{Calling, Descriptor, Elements, Instantiating, InternalMethods, KeyConversions, NamedProperties, ShapeOps};
use crate::agent::{Agent, Completion, ValueList, VectorOps};
use crate::cells::{ArrayObject, AsObject, Attributes, Key, Kind, Object, RawObject, flags};
use crate::gc::Value;
use crate::realm::Intrinsic;
use crate::upcalls::Vm;

pub fn get_own(object: &Object, key: Key, agent: &Agent) -> Option<Descriptor> {
    object.raw(agent).stored(key, agent).map(|(stored, attributes)| Descriptor::of_stored(stored, attributes, agent))
}

/// Whether the object can gain this key.
pub fn accepts(object: RawObject, key: Key) -> bool {
    let is_past_fixed_end = |array: ArrayObject| key.array_index().is_some_and(|index| index >= array.length().get());
    !(object.has_flag(flags::NOT_EXTENSIBLE)
        || object.has_flag(flags::FIXED_LENGTH) && object.cast().is_some_and(is_past_fixed_end))
}

pub fn define_own(object: &Object, key: Key, descriptor: &Descriptor, agent: &Agent) -> Completion<bool> {
    let object = object.raw(agent);
    let current = object.stored(key, agent);
    match descriptor.apply(current, agent) {
        Some((stored, attributes)) if current.is_some() || accepts(object, key) => {
            object.store(key, stored, attributes, agent)?
        }
        _ => return Ok(false),
    }
    Ok(true)
}

pub fn delete(object: &Object, key: Key, agent: &Agent) -> bool {
    let object = object.raw(agent);
    let is_allowed = object.stored(key, agent).is_none_or(|(_, attributes)| attributes.has(Attributes::CONFIGURABLE));
    if is_allowed {
        object.remove(key, agent);
    }
    is_allowed
}

pub fn has_by_descriptor(object: &Object, key: Key, vm: &mut Vm) -> Completion<bool> {
    if object.get_own(key, vm)?.is_some() {
        return Ok(true);
    }
    object.get_prototype(vm)?.map_or(Ok(false), |prototype| prototype.has(key, vm))
}

pub fn get_by_descriptor(object: &Object, key: Key, receiver: &Value, vm: &mut Vm) -> Completion {
    match object.get_own(key, vm)? {
        Some(Descriptor { value: Some(value), .. }) => Ok(value),
        Some(Descriptor { getter: Some(getter), .. }) if !getter.is_undefined() => getter.call(receiver, &[], vm),
        Some(_) => Ok(Value::undefined()),
        None => object.get_prototype(vm)?.map_or(Ok(Value::undefined()), |it| it.get_with_receiver(key, receiver, vm)),
    }
}

pub fn set_by_descriptor(object: &Object, key: Key, value: &Value, receiver: &Value, vm: &mut Vm) -> Completion<bool> {
    match object.get_own(key, vm)? {
        Some(Descriptor { setter: Some(setter), .. }) => call_setter(&setter, value, receiver, vm),
        Some(Descriptor { writable: Some(false), .. }) => Ok(false),
        Some(_) => set_on_receiver(key, value, receiver, vm),
        None => match object.get_prototype(vm)? {
            Some(prototype) => prototype.try_set(key, value, receiver, vm),
            None => set_on_receiver(key, value, receiver, vm),
        },
    }
}

pub fn call_setter(setter: &Value, value: &Value, receiver: &Value, vm: &mut Vm) -> Completion<bool> {
    if setter.is_undefined() { Ok(false) } else { setter.call(receiver, &[value], vm).map(|_| true) }
}

/// The last steps of `OrdinarySet`, once the prototype chain has no setter or read-only property for the key.
pub fn set_on_receiver(key: Key, value: &Value, receiver: &Value, vm: &mut Vm) -> Completion<bool> {
    let Some(receiver) = receiver.as_object() else { return Ok(false) };
    let descriptor = match receiver.get_own(key, vm)? {
        Some(own) if own.writable != Some(true) => return Ok(false),
        Some(_) => Descriptor { value: Some(value.dup(vm)), ..Descriptor::default() },
        None => Descriptor::data(value.dup(vm), Attributes::ALL),
    };
    receiver.define_own(key, &descriptor, vm)
}

/// The keys in the specification's order. An exotic object adds the indices below `virtual_indices`,
/// and `virtual_names` before its other strings.
pub fn own_keys(
    object: &Object,
    virtual_indices: usize,
    virtual_names: &[Key],
    agent: &Agent,
) -> Completion<ValueList> {
    let (object, keys) = (object.raw(agent), ValueList::new(agent));
    let list = keys.raw(agent);
    object.materialize(agent);
    let dense = object.elements(agent).iter().enumerate().filter(|(_, element)| !element.is_empty());
    for index in (0..virtual_indices).chain(dense.map(|(index, _)| index)) {
        agent.poll_without_collecting()?;
        list.push(index.into(), agent)?;
    }
    let mut named = virtual_names.to_vec();
    object.each_named(agent, |key, _, _| named.extend((!key.is_private()).then_some(key)));
    if object.has_flag(flags::SPARSE) || named.iter().any(|key| key.is_symbol()) {
        named.sort_by_key(|key| (key.is_symbol(), key.array_index().unwrap_or(u32::MAX)));
    }
    named.into_iter().try_for_each(|key| list.push(key.to_listed(agent), agent))?;
    Ok(keys)
}

pub fn get_prototype(object: &Object, agent: &Agent) -> Option<Object> {
    object.raw(agent).prototype(agent).map(|prototype| prototype.root(agent))
}

pub fn is_extensible(object: &Object, agent: &Agent) -> bool {
    !object.raw(agent).has_flag(flags::NOT_EXTENSIBLE)
}

pub fn set_prototype(object: &Object, prototype: Option<&Object>, agent: &Agent) -> bool {
    let (object, prototype) = (object.raw(agent), prototype.map(|prototype| prototype.raw(agent)));
    if object.prototype(agent) == prototype {
        return true;
    }
    let mut ancestors =
        std::iter::successors(prototype, |it| it.prototype(agent).filter(|_| it.kind() != Kind::ProxyObject));
    // Every prototype has a dictionary shape, so no other object can be in the chain.
    let is_cycle = prototype == Some(object) || object.has_dictionary_shape(agent) && ancestors.any(|it| it == object);
    if is_cycle
        || object.has_flag(flags::NOT_EXTENSIBLE)
        || agent.is_intrinsic_of_any_realm(object, Intrinsic::ObjectPrototype.builtin())
    {
        return false;
    }
    object.replace_prototype(prototype, agent);
    true
}
