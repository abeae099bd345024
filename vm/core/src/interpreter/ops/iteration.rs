//! `for...in`, and the iteration protocol.
//!
//! ```text
//! for...in:   object   | its shape, then its keys | the next key's index
//! iterating:  array    | undefined                | the next index
//!             iterator | next                     | undefined
//! finished:   anything | anything                 | null
//! ```
use super::{next_if, require};
use crate::builtins::async_generator;
use crate::heap::{ArrayObject, Heap, Kind, List, Object, Raw, RawObject, Value, ValueList};
use crate::interpreter::dispatch::{Flow, Machine, Step, handlers};
use crate::object::{Key, ShapeId};
use crate::runtime::{IteratorRecord, Js, Vm};
use crate::string::names;
use pellucid_lang::bytecode::Register;

/// The keys of an object that inherits nothing enumerable and has only ordinary named properties.
fn plain_keys<'h>(object: RawObject<'h>, heap: &'h Heap) -> Option<List<'h>> {
    let mut prototypes = std::iter::successors(object.prototype(heap), |it| it.prototype(heap));
    require(!prototypes.any(|prototype| prototype.may_have_enumerable(heap)))?;
    object.enumerable_keys(heap)
}

/// `EnumerateObjectProperties`, all at once. Indices stay numbers until they are reached.
fn all_keys(object: &Object, vm: &mut Vm) -> Js {
    let (keys, visited) = (ValueList::new(vm), ValueList::new(vm));
    keys.push(&Value::from(ShapeId::NONE.0), vm)?;
    let mut current = Some(object.dup(vm));
    while let Some(holder) = current {
        if holder.raw(vm).may_have_enumerable(vm) {
            let own = holder.own_keys(vm)?;
            for index in 0..own.len(vm) {
                let key = own.key(index, vm);
                if !key.key().is_symbol()
                    && holder.own_is_enumerable(key.key(), vm)? == Some(true)
                    && !is_shadowed(key.key(), &visited, vm)?
                {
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

fn is_shadowed(key: Key, nearer: &ValueList, vm: &mut Vm) -> Js<bool> {
    for index in 0..nearer.len(vm) {
        if nearer.get(index, vm).to_object(vm)?.own_is_enumerable(key, vm)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The next element of a record that runs over an array, or `Some(None)` at its end.
#[inline(always)]
fn try_step<'h>(at: Machine<'h>, record: Register) -> Option<Option<Raw<'h>>> {
    let record = at.fp.plus(record.0.into());
    let (index, array) = (record.word(2).as_int()?, record.word(0).cast::<ArrayObject>()?);
    let element = array.elements().get().get(index as u32 as usize);
    if element.is_empty() {
        require(index as usize >= array.len())?;
        record.set_word(2, Raw::NULL);
        return Some(None);
    }
    record.set_word(2, Raw::int(index + 1));
    Some(Some(element))
}

/// Reads a record out of its registers, and leaves them finished. `None` if they were already.
fn take_record(at: Step, record: Register, heap: &Heap) -> Option<IteratorRecord> {
    let state = at.fp.get(record.plus(2));
    at.fp.set(record.plus(2), Raw::NULL);
    (!state.is_null()).then(|| IteratorRecord {
        iterator: at.value(record).dup(heap),
        next: at.value(record.plus(1)).dup(heap),
        index: state.as_number().map(|index| index as u32),
    })
}

fn put_record(at: Step, register: Register, record: &IteratorRecord, heap: &Heap) -> Js<Flow> {
    at.fp.set(register, record.iterator.raw(heap));
    at.fp.set(register.plus(1), record.next.raw(heap));
    at.put(register.plus(2), record.index.map_or(Raw::UNDEFINED, Raw::from))
}

#[inline(always)]
fn step(at: Step, record: Register, reads_value: bool, vm: &mut Vm) -> Js<Option<Value>> {
    if at.value(record.plus(2)).is_undefined() {
        at.fp.set(record.plus(2), Raw::NULL);
        let value = IteratorRecord::step_of(at.value(record), at.value(record.plus(1)), reads_value, vm)?;
        return Ok(value.inspect(|_| at.fp.set(record.plus(2), Raw::UNDEFINED)));
    }
    let Some(mut taken) = take_record(at, record, vm) else { return Ok(None) };
    Ok(taken.step(vm)?.inspect(|_| _ = put_record(at, record, &taken, vm)))
}

handlers! { |op, at, vm|
    ForInStart slow {
        let (object, keys) = if at.value(op.object).is_nullish() {
            (Value::undefined(), vm.root(vm.empty_list()))
        } else {
            let object = at.value(op.object).to_object(vm)?;
            let keys = plain_keys(object.raw(vm), vm).map(|keys| vm.root(keys)).map_or_else(|| all_keys(&object, vm), Ok)?;
            (object.into(), keys)
        };
        at.fp.set(op.record, object.raw(vm));
        at.fp.set(op.record.plus(1), keys.raw(vm));
        at.put(op.record.plus(2), 1)
    };
    ForInNext
        fast {
            let record = at.fp.plus(op.record.0.into());
            let (keys, index) = (record.word(1).cast::<List>()?, record.word(2).as_int()?);
            let Some(key) = keys.field(index as usize) else { return Some(Flow::Next) };
            require(keys.get(0) == Raw::int(record.word(0).cast::<RawObject>()?.shape().0 as i32))?;
            record.set_word(2, Raw::int(index + 1));
            at.fp.set(op.dst, key.get());
            Some(Flow::Jump(op.target))
        }
        slow {
            // The object may have changed, so each key is checked for having been deleted.
            loop {
                let index = at.value(op.record.plus(2)).as_int().unwrap_or(i32::MAX);
                let Some(key) = at.fp.get(op.record.plus(1)).expect::<List>().field(index as usize) else { return Ok(Flow::Next) };
                let (key, object) = (vm.listed_key(key.get()).root(vm), at.value(op.record).to_object(vm)?);
                at.fp.set(op.record.plus(2), Raw::int(index + 1));
                if object.raw(vm).kind() == Kind::ProxyObject || object.has(&key, vm)? {
                    at.fp.set(op.dst, key.key().to_raw(vm));
                    return Ok(Flow::Jump(op.target));
                }
                vm.poll()?;
            }
        };

    IteratorStart slow {
        if let Some(array) = vm.plainly_iterable(at.fp.get(op.iterable)) {
            at.fp.set(op.record, array.raw());
            at.fp.set(op.record.plus(1), Raw::UNDEFINED);
            return at.put(op.record.plus(2), 0);
        }
        let record = IteratorRecord::with_iterator(at.value(op.iterable), vm)?;
        put_record(at, op.record, &record, vm)
    };
    IteratorNext
        fast {
            let Some(element) = try_step(at, op.record)? else { return Some(Flow::Next) };
            at.fp.set(op.dst, element);
            Some(Flow::Jump(op.target))
        }
        slow {
            let Some(value) = step(at, op.record, true, vm)? else { return Ok(Flow::Next) };
            at.fp.set(op.dst, value.raw(vm));
            Ok(Flow::Jump(op.target))
        };
    IteratorTake
        fast { at.put(op.dst, try_step(at, op.record)?.unwrap_or(Raw::UNDEFINED)) }
        slow {
            let value = step(at, op.record, !op.skip, vm)?;
            at.put_value(op.dst, value.unwrap_or(Value::undefined()), vm)
        };
    IteratorRest slow {
        let values = take_record(at, op.record, vm).map(|mut record| record.collect(vm)).transpose()?;
        at.put(op.dst, values.map_or_else(|| ArrayObject::empty(vm), |values| ArrayObject::from_values(values, vm)))
    };
    IteratorClose
        fast { next_if(at.get(op.record.plus(2)).is_null()) }
        slow {
            match take_record(at, op.record, vm).map(|record| record.close(vm)) {
                Some(Err(throw)) if op.throwing => vm.catch(throw).map(|_| Flow::Next),
                closed => closed.transpose().map(|_| Flow::Next),
            }
        };
    GetIterator slow {
        let iterable = at.value(op.iterable);
        let method = if op.is_async && !iterable.is_nullish() { iterable.get_method(names::symbol_async_iterator, vm)? } else { None };
        let record = match method {
            Some(method) => IteratorRecord::from_method(iterable, &method, vm)?,
            None if op.is_async => async_generator::iterator_from_sync(IteratorRecord::with_iterator(iterable, vm)?, vm)?,
            None => IteratorRecord::with_iterator(iterable, vm)?,
        };
        at.fp.set(op.record, record.iterator.raw(vm));
        at.put_value(op.record.plus(1), record.next, vm)
    };
    RequireIteratorResult
        fast { next_if(at.get(op.value).is_object()) }
        slow { IteratorRecord::require_result(at.value(op.value), vm).map(|_| Flow::Next) };
}
