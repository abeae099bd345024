//! The functions of `Object` that enumerate an object's own properties.
use super::is_all_stored;
use crate::abstract_ops::IterationKind;
use crate::agent::{Agent, Completion, LimitedList, Safepoints, ValueList, VectorOps, price};
use crate::cells::{ArrayObject, Attributes, Key, Object, RawObject, Vector, flags};
use crate::gc::{List, Raw, Value};
use crate::object::{
    Args, ArrayOps, CachedAccess, Conversions, Elements, Enumeration, ExoticBehaviour, Instantiating, InternalMethods,
    KeyConversions, Keys, ListedKeys, NamedProperties,
};
use crate::upcalls::Vm;

/// The value of an own property, if there is one and it is enumerable.
pub fn enumerable_value(object: &Object, key: Key, vm: &mut Vm) -> Completion<Option<Value>> {
    let raw = object.raw(vm);
    if raw.exotic_for(key, vm).is_none()
        && let Some((value, Attributes::ALL)) = raw.stored(key, vm)
    {
        return Ok(Some(vm.root(value)));
    }
    if object.own_is_enumerable(key, vm)? == Some(true) { object.get(key, vm).map(Some) } else { Ok(None) }
}

#[inline]
fn item<'h>(kind: IterationKind, key: Key, value: Raw<'h>, agent: &'h Agent) -> Raw<'h> {
    match kind {
        IterationKind::Keys => key.to_raw(agent),
        IterationKind::Values => value,
        IterationKind::Entries => ArrayObject::pair(key.to_raw(agent), value, agent).raw(),
    }
}

fn charge_items(count: usize, kind: IterationKind, agent: &Agent) {
    agent.charge(price::LISTED_KEY, count * if kind == IterationKind::Entries { 4 } else { 1 });
}

/// Reads the items straight from storage, unless they need sorting or a script has to run.
fn stored_items<'h>(object: RawObject<'h>, kind: IterationKind, agent: &'h Agent) -> Completion<Option<Vector<'h>>> {
    if !is_all_stored(object) || object.has_flag(flags::SPARSE) {
        return Ok(None);
    }
    object.materialize(agent);
    let elements = object.elements(agent);
    let indexed = || elements.iter().enumerate().filter(|(_, element)| !element.is_empty());
    let items = List::try_new(indexed().count() + object.named_count(agent), agent)?;
    charge_items(items.len(), kind, agent);
    agent.charge(price::INTEGER_TEXT, if kind == IterationKind::Values { 0 } else { elements.len() });
    let (mut count, mut has_getter) = (0, false);
    for (index, element) in indexed() {
        items.set(count, item(kind, index.into(), element, agent), agent);
        agent.poll_without_collecting()?;
        count += 1;
    }
    object.each_named(agent, |key, attributes, place| {
        if attributes.has(Attributes::ENUMERABLE) && !key.is_symbol() {
            has_getter |= attributes.has(Attributes::ACCESSOR);
            items.set(count, item(kind, key, object.slot(place).get(), agent), agent);
            count += 1;
        }
    });
    Ok((kind == IterationKind::Keys || !has_getter).then(|| Vector::new(items, count as u32, agent)))
}

/// `EnumerableOwnProperties`.
fn enumerable_own(object: &Object, kind: IterationKind, vm: &mut Vm) -> Completion<ValueList> {
    if let Some(items) = stored_items(object.raw(vm), kind, vm)? {
        return Ok(ValueList::of(items, vm));
    }
    let items = ValueList::new(vm);
    object.own_keys(vm)?.for_each_key(vm, |key, vm| {
        let value = match kind {
            _ if key.is_symbol() => None,
            IterationKind::Keys => (object.own_is_enumerable(key, vm)? == Some(true)).then(Value::undefined),
            _ => enumerable_value(object, key, vm)?,
        };
        value.map_or(Ok(()), |value| items.raw(vm).push(item(kind, key, value.raw(vm), vm), vm))
    })?;
    Ok(items)
}

#[inline]
fn array_of_keys<'h>(keys: List<'h>, agent: &'h Agent) -> Value {
    agent.charge(price::COPIED_ELEMENT, keys.len());
    agent.root(ArrayObject::of_list(keys.copy(1, keys.len() - 1, agent), agent))
}

pub fn list(value: &Value, kind: IterationKind, vm: &mut Vm) -> Completion {
    if kind == IterationKind::Keys
        && let Some(keys) = value.cast::<RawObject>(vm).and_then(|object| object.enumerable_keys(vm))
    {
        return Ok(array_of_keys(keys, vm));
    }
    if let Some(entries) = value.cast::<RawObject>(vm).and_then(|object| object.plain_entries(vm)) {
        vm.reserve(entries.len() * if kind == IterationKind::Entries { 64 } else { 8 })?;
        charge_items(entries.len(), kind, vm);
        let items = List::from_iter(entries.map(|(key, value)| item(kind, key, value, vm)), vm);
        return Ok(vm.root(ArrayObject::of_list(items, vm)));
    }
    let items = enumerable_own(&value.to_object(vm)?, kind, vm)?;
    Ok(vm.root(ArrayObject::from_values(items, vm)))
}

/// The object's own keys that are strings, or symbols, or both.
pub fn own_keys_of_type(value: &Value, [wants_strings, wants_symbols]: [bool; 2], vm: &mut Vm) -> Completion {
    let object = value.to_object(vm)?;
    // Deleted keys keep a dictionary from the fast path, and whether an object is one depends on a cache.
    let has_names_only = object.raw(vm).enumerable_keys(vm).is_some();
    if let Some(keys) = object.raw(vm).only_enumerable_keys(vm) {
        return Ok(if wants_strings { array_of_keys(keys, vm) } else { vm.root(ArrayObject::empty(vm)) });
    }
    let keys = object.own_keys(vm)?;
    let (keys, mut count) = (keys.raw(vm), 0);
    if !has_names_only {
        vm.charge(price::PIECE, keys.len());
    }
    let matching = List::try_new(keys.len(), vm)?;
    for key in keys.iter().filter(|key| if key.is_symbol() { wants_symbols } else { wants_strings }) {
        matching.set(count, if key.is_number() { vm.listed_key(key).to_raw(vm) } else { key }, vm);
        count += 1;
        vm.poll_without_collecting()?;
    }
    if has_names_only && wants_strings {
        vm.charge(price::LISTED_KEY, (count + 1) / 4);
    }
    Ok(vm.root(ArrayObject::new(vm.array_header(), matching, count as u32, vm)))
}

pub fn assign(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let target = args[0].to_object(vm)?;
    for source in args.from(1).iter().filter(|source| !source.is_nullish()) {
        let source = source.to_object(vm)?;
        // These stores run no script, so if one needs the slow path, it is safe to start again from the first.
        let store = |(key, value)| vm.store_through_cache(target.raw(vm), key, value, false);
        source.raw(vm).charge_copy(vm);
        if source.raw(vm).plain_entries(vm).is_some_and(|mut entries| entries.all(store)) {
            continue;
        }
        // Whether the stores above succeed depends on a cache, so named properties must cost nothing more here.
        let keys = source.own_keys(vm)?;
        vm.charge(price::VISITED_KEY, keys.len(vm).saturating_sub(source.raw(vm).named_count(vm)));
        for index in 0..keys.len(vm) {
            let key = keys.key(index, vm);
            enumerable_value(&source, key.key(), vm)?.map_or(Ok(()), |value| target.set(&key, &value, vm))?;
            vm.poll()?;
        }
    }
    Ok(target.into())
}
