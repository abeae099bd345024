//! `Map`, `Set`, `WeakMap` and `WeakSet`. <https://tc39.es/ecma262/#sec-keyed-collections>
mod hash;
mod iterate;
pub mod map;
pub mod set;
mod set_algebra;
mod table;
pub mod weak;
mod weak_table;

use super::array;
use super::object::for_each_entry;
use crate::abstract_ops::IteratorRecord;
use crate::agent::{Agent, Completion};
use crate::cells::{Key, MapObject, NativeFunction, Object, OrderedTable, RawObject, SetObject, names};
use crate::gc::{List, Value};
use crate::object::{Args, ArrayOps, Builtin, Calling, InternalMethods, TypeChecks};
use crate::upcalls::Vm;
pub use iterate::CursorOps;
pub use table::Cursor;
pub use table::OrderedTableOps;
pub use weak_table::WeakTableOps;

/// The entries of a Map or a Set.
pub fn table_of(object: RawObject<'_>) -> Option<OrderedTable<'_>> {
    let of_map = object.cast::<MapObject>().map(|map| map.table().get());
    of_map.or_else(|| object.cast::<SetObject>().map(|set| set.table().get()))
}

/// Fills a new collection from a constructor's argument, through its `set` or its `add`.
fn populate(collection: Object, prototype: &'static Builtin, method: Key, iterable: &Value, vm: &mut Vm) -> Completion {
    if iterable.is_nullish() {
        return Ok(collection.into());
    }
    let adder = collection.get(method, vm)?;
    adder.require_callable(vm)?;
    // The built-in `set` and `add` do not use their frame, so they can be called directly.
    let own = adder
        .cast::<NativeFunction>(vm)
        .filter(|&it| std::ptr::eq(it.owner().get(), prototype) && vm.is_in_current_realm(it));
    let direct = own.map(|adder| adder.native().get()).filter(|native| matches!(native.name, "set" | "add"));
    let add = |items: &[Value], vm: &mut Vm| match direct {
        Some(native) => (native.call)(&collection, &Args(items), vm).map(drop),
        None => adder.call_with(&collection, items.len(), |index, agent| items[index].raw(agent), vm).map(drop),
    };
    let mut record = IteratorRecord::new(iterable, vm)?;
    if let Some(table) = table_of(collection.raw(vm)).filter(|_| direct.is_some())
        && fill_directly(table, method == names::set, &record, vm)?
    {
        return Ok(collection.into());
    }
    if method == names::set {
        for_each_entry(record, vm, |key, value, vm| add(&[key.dup(vm), value.dup(vm)], vm))?;
    } else {
        record.for_each(vm, |item, vm| add(&[item], vm))?;
    }
    Ok(collection.into())
}

/// Inserts all that an iterator has left, if that runs no script, and says whether it did.
fn fill_directly<'h>(
    table: OrderedTable<'h>,
    is_map: bool,
    record: &IteratorRecord,
    agent: &'h Agent,
) -> Completion<bool> {
    let insert_all = |keys: List<'h>, values: List<'h>, count: usize| {
        table.presize(count, agent);
        for index in 0..count {
            table.insert(keys.get(index).or_undefined(), values.get(index), agent)?;
            agent.poll_without_collecting()?;
        }
        Ok(true)
    };
    if is_map {
        let entries = map::take_entries(record, agent)?;
        return entries.map_or(Ok(false), |[keys, values]| insert_all(keys, values, keys.len()));
    }
    match array::dense(&record.iterator, agent).filter(|_| record.index.is_some()) {
        Some(array) => insert_all(array.elements().get(), agent.empty_list(), array.len()),
        None => record.take_rest(agent)?.map_or(Ok(false), |items| insert_all(items, agent.empty_list(), items.len())),
    }
}
