//! Instructions for `for...in` and the iteration protocol. Each keeps its record in three registers:
//!
//! ```text
//! for...in:   object   | its shape, then its keys | the next key's index
//! iterating:  array    | undefined                | the next index
//!             iterator | next                     | undefined
//! finished:   anything | anything                 | null
//! ```
use super::{next_if, require};
use crate::abstract_ops::{IteratorRecord, IteratorResults, async_generator};
use crate::agent::{Agent, Completion, LimitedList, Safepoints, ValueList, VectorOps, price};
use crate::cells::{ArrayObject, Key, Kind, Object, RawObject, RawString, ShapeId, names};
use crate::code::presence_of;
use crate::gc::{List, Raw, Value};
use crate::interpreter::dispatch::{Execute, Flow};
use crate::interpreter::step::{FastStep, Step};
use crate::object::{
    ArrayOps, CachedAccess, Conversions, Elements, Enumeration, ExoticBehaviour, InternalMethods, KeyConversions, Keys,
    ListedKeys, NamedProperties, PropertyAccess, ShapeOps,
};
use crate::string::Strings;
use crate::upcalls::Vm;
use pellucid_lang::bytecode::{Register, op};

const MOST_LISTED_PROTOTYPES: usize = 16;

/// The keys of an object that inherits nothing enumerable and has only ordinary named properties.
fn plain_keys<'h>(object: RawObject<'h>, agent: &'h Agent) -> Option<List<'h>> {
    let mut prototypes = std::iter::successors(object.prototype(agent), |it| it.prototype(agent));
    require(!prototypes.any(|prototype| prototype.may_have_enumerable(agent)))?;
    object.enumerable_keys(agent)
}

/// The keys of an object whose prototypes may have some too, if all of them have only ordinary named properties.
fn inherited_keys<'h>(object: RawObject<'h>, agent: &'h Agent) -> Option<List<'h>> {
    let chain = || std::iter::successors(Some(object), |it| it.prototype(agent));
    require(chain().nth(MOST_LISTED_PROTOTYPES).is_none())?;
    let mut keys = Vec::with_capacity(32);
    keys.push(Raw::int(ShapeId::NONE.0 as i32));
    for (depth, holder) in chain().enumerate().filter(|(_, holder)| holder.may_have_enumerable(agent)) {
        let is_shadowed = |name: Raw<'h>| {
            let key = agent.listed_key(name);
            chain().take(depth).any(|nearer| nearer.find_position(key, agent).is_some())
        };
        // An exotic object may shadow a key that it does not store.
        require(chain().take(depth).all(|nearer| nearer.exotic().is_none()))?;
        keys.extend(holder.enumerable_keys(agent)?.iter().skip(1).filter(|&name| !is_shadowed(name)));
    }
    agent.charge(price::VISITED_KEY, keys.len() - 1);
    Some(List::of(&keys, agent))
}

/// `EnumerateObjectProperties`, collected eagerly. Indices stay numbers until the loop reaches them.
fn all_keys(object: &Object, vm: &mut Vm) -> Completion {
    let (keys, visited) = (ValueList::new(vm), ValueList::new(vm));
    keys.push(&Value::from(ShapeId::NONE.0), vm)?;
    let mut current = Some(object.dup(vm));
    while let Some(holder) = current {
        let raw = holder.raw(vm);
        if visited.len(vm) == 0
            && matches!(raw.kind(), Kind::ArrayObject | Kind::PlainObject)
            && raw.named_count(vm) == 0
            && raw.pending_builtin(vm).is_none()
        {
            for (index, _) in raw.elements(vm).iter().enumerate().filter(|(_, element)| !element.is_empty()) {
                vm.charge(price::VISITED_KEY, 1);
                keys.raw(vm).push(index.into(), vm)?;
                vm.poll_without_collecting()?;
            }
        } else if raw.may_have_enumerable(vm) {
            let own = holder.own_keys(vm)?;
            for index in 0..own.len(vm) {
                let key = own.key(index, vm);
                if !key.key().is_symbol()
                    && holder.own_is_enumerable(key.key(), vm)? == Some(true)
                    && !is_shadowed(key.key(), &visited, vm)?
                {
                    vm.charge(price::VISITED_KEY, 1);
                    keys.raw(vm).push(key.key().to_listed(vm), vm)?;
                }
                vm.poll()?;
            }
        }
        visited.push(&holder, vm)?;
        current = holder.get_prototype(vm)?;
        vm.poll()?;
    }
    Ok(vm.root(keys.raw(vm).items().get().resized(0, keys.len(vm), vm)?))
}

fn is_shadowed(key: Key, nearer: &ValueList, vm: &mut Vm) -> Completion<bool> {
    for index in 0..nearer.len(vm) {
        if nearer.get(index, vm).to_object(vm)?.own_is_enumerable(key, vm)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The next element of an array that is iterated directly, or `Some(None)` at its end.
#[inline(always)]
fn try_step<'h>(at: FastStep<'h>, record: Register) -> Option<Option<Raw<'h>>> {
    let (index, array) = (at.item(record, 2).as_int()?, at.item(record, 0).cast::<ArrayObject>()?);
    let element = array.elements().get().get(index as u32 as usize);
    if element.is_empty() {
        require(index as usize >= array.len())?;
        at.set_item(record, 2, Raw::NULL);
        return Some(None);
    }
    at.set_item(record, 2, Raw::int(index + 1));
    Some(Some(element))
}

/// Reads an iterator record from its registers, and marks it finished. Returns `None` if it already was.
fn take_record(at: Step, record: Register, agent: &Agent) -> Option<IteratorRecord> {
    let state = at.get(record.plus(2), agent);
    at.set(record.plus(2), Raw::NULL, agent);
    (!state.is_null()).then(|| IteratorRecord {
        iterator: at.value(record).dup(agent),
        next: at.value(record.plus(1)).dup(agent),
        index: state.as_number().map(|index| index as u32),
    })
}

fn put_record(at: Step, register: Register, record: &IteratorRecord, agent: &Agent) -> Completion<Flow> {
    at.set(register, record.iterator.raw(agent), agent);
    at.set(register.plus(1), record.next.raw(agent), agent);
    at.put(register.plus(2), record.index.map_or(Raw::UNDEFINED, Raw::from), agent)
}

#[inline(always)]
fn step(at: Step, record: Register, reads_value: bool, vm: &mut Vm) -> Completion<Option<Value>> {
    if at.value(record.plus(2)).is_undefined() {
        at.set(record.plus(2), Raw::NULL, vm);
        let value = IteratorRecord::step_of(at.value(record), at.value(record.plus(1)), reads_value, vm)?;
        return Ok(value.inspect(|_| at.set(record.plus(2), Raw::UNDEFINED, vm)));
    }
    let Some(mut taken) = take_record(at, record, vm) else { return Ok(None) };
    Ok(taken.step(vm)?.inspect(|_| _ = put_record(at, record, &taken, vm)))
}

impl Execute for op::ForInStart {
    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        let (object, keys) = if at.value(self.object).is_nullish() {
            (Value::undefined(), vm.root(vm.empty_list()))
        } else {
            let object = at.value(self.object).to_object(vm)?;
            let keys = plain_keys(object.raw(vm), vm)
                .or_else(|| inherited_keys(object.raw(vm), vm))
                .map(|keys| vm.root(keys))
                .map_or_else(|| all_keys(&object, vm), Ok)?;
            (object.into(), keys)
        };
        at.set(self.record, object.raw(vm), vm);
        vm.charge(price::LISTED_KEY, keys.cast::<List>(vm).map_or(0, List::len) / 4);
        at.set(self.record.plus(1), keys.raw(vm), vm);
        at.put(self.record.plus(2), 1, vm)
    }
}

impl Execute for op::ForInNext {
    const HAS_SECOND: bool = true;

    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        let record = self.record;
        let (keys, index) = (at.item(record, 1).cast::<List>()?, at.item(record, 2).as_int()?);
        let Some(key) = keys.field(index as usize) else { return Some(Flow::Next) };
        require(keys.get(0) == Raw::int(at.item(record, 0).cast::<RawObject>()?.shape().0 as i32))?;
        at.set_item(record, 2, Raw::int(index + 1));
        at.set(self.dst, key.get());
        Some(Flow::Jump(self.target))
    }

    #[inline(always)]
    fn second(self, at: FastStep) -> Option<Flow> {
        let (object, index) = (at.item(self.record, 0).cast::<RawObject>()?, at.item(self.record, 2).as_int()?);
        let key = at.item(self.record, 1).cast::<List>()?.get(index as usize).cast::<RawString>()?;
        require(at.agent.caches.find_load(object, presence_of(key.known_atom()))?.load()? == Raw::TRUE)?;
        at.set_item(self.record, 2, Raw::int(index + 1));
        at.set(self.dst, key.raw());
        Some(Flow::Jump(self.target))
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        // The object may have changed, so skip the keys that have been deleted.
        loop {
            let index = at.value(self.record.plus(2)).as_int().unwrap_or(i32::MAX);
            let Some(key) = at.get(self.record.plus(1), vm).expect::<List>().field(index as usize) else {
                return Ok(Flow::Next);
            };
            if let Some((number, object)) = key.get().as_int().zip(at.get(self.record, vm).cast::<RawObject>())
                && !object.elements(vm).get(number as usize).is_empty()
            {
                at.set(self.record.plus(2), Raw::int(index + 1), vm);
                at.set(self.dst, vm.number_string(number.into()).raw(), vm);
                return Ok(Flow::Jump(self.target));
            }
            let (key, object) = (vm.listed_key(key.get()).root(vm), at.value(self.record).to_object(vm)?);
            at.set(self.record.plus(2), Raw::int(index + 1), vm);
            if object.raw(vm).kind() == Kind::ProxyObject
                || vm.resolve_presence(object.raw(vm), key.key()).map_or_else(|| object.has(&key, vm), Ok)?
            {
                at.set(self.dst, key.key().to_raw(vm), vm);
                return Ok(Flow::Jump(self.target));
            }
            vm.poll()?;
        }
    }
}

impl Execute for op::IteratorStart {
    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        if let Some(array) = vm.plainly_iterable(at.get(self.iterable, vm)) {
            at.set(self.record, array.raw(), vm);
            at.set(self.record.plus(1), Raw::UNDEFINED, vm);
            return at.put(self.record.plus(2), 0, vm);
        }
        let record = IteratorRecord::with_iterator(at.value(self.iterable), vm)?;
        put_record(at, self.record, &record, vm)
    }
}

impl Execute for op::IteratorNext {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        let Some(element) = try_step(at, self.record)? else { return Some(Flow::Next) };
        at.set(self.dst, element);
        Some(Flow::Jump(self.target))
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        let Some(value) = step(at, self.record, true, vm)? else { return Ok(Flow::Next) };
        at.set(self.dst, value.raw(vm), vm);
        Ok(Flow::Jump(self.target))
    }
}

impl Execute for op::IteratorTake {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        at.put(self.dst, try_step(at, self.record)?.unwrap_or(Raw::UNDEFINED))
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        let value = step(at, self.record, !self.skip, vm)?;
        at.put_value(self.dst, value.unwrap_or(Value::undefined()), vm)
    }
}

impl Execute for op::IteratorRest {
    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        let values = take_record(at, self.record, vm).map(|mut record| record.collect(vm)).transpose()?;
        at.put(
            self.dst,
            values.map_or_else(|| ArrayObject::empty(vm), |values| ArrayObject::from_values(values, vm)),
            vm,
        )
    }
}

impl Execute for op::IteratorClose {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        next_if(at.get(self.record.plus(2)).is_null())
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        match take_record(at, self.record, vm).map(|record| record.close(vm)) {
            Some(Err(throw)) if self.throwing => vm.catch(throw).map(|_| Flow::Next),
            closed => closed.transpose().map(|_| Flow::Next),
        }
    }
}

impl Execute for op::GetIterator {
    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        let iterable = at.value(self.iterable);
        let method = if self.is_async && !iterable.is_nullish() {
            iterable.get_method(names::symbol_async_iterator, vm)?
        } else {
            None
        };
        let record = match method {
            Some(method) => IteratorRecord::from_method(iterable, &method, vm)?,
            None if self.is_async => {
                async_generator::iterator_from_sync(IteratorRecord::with_iterator(iterable, vm)?, vm)?
            }
            None => IteratorRecord::with_iterator(iterable, vm)?,
        };
        at.set(self.record, record.iterator.raw(vm), vm);
        at.put_value(self.record.plus(1), record.next, vm)
    }
}

impl Execute for op::RequireIteratorResult {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        next_if(at.get(self.value).is_object())
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        IteratorRecord::require_result(at.value(self.value), vm).map(|_| Flow::Next)
    }
}
