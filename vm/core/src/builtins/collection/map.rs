//! `Map` and its iterator.
use super::hash::canonical;
use super::iterate::Walk;
use super::populate;
use crate::abstract_ops::{IterationKind, IteratorRecord, IteratorResults};
use crate::agent::{Agent, Completion};
use crate::builtins::collection::{CursorOps, OrderedTableOps};
use crate::builtins::{iterator, object, requires_new};
use crate::cells::{
    ArrayObject, MapIteratorObject, MapObject, NativeFunction, Object, OrderedTable, TableCursor, names,
};
use crate::gc::{List, Raw, Value};
use crate::object::{Args, ArrayOps, Builtin, Calling, Constructors, PropertySpec, Receiver, TypeChecks};
use crate::upcalls::Vm;

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    "Map",
    0,
    requires_new,
    construct,
    &[&[PropertySpec::prototype(&PROTOTYPE), PropertySpec::method("groupBy", 2, group_by), PropertySpec::SPECIES]],
);

pub static PROTOTYPE: Builtin = Builtin::object(
    "Map.prototype",
    &[&[
        PropertySpec::object("constructor", &CONSTRUCTOR),
        PropertySpec::method("get", 1, |this, args, vm| {
            Ok(vm.root(table(this, vm)?.get(args[0].raw(vm), vm).unwrap_or(Raw::UNDEFINED)))
        }),
        PropertySpec::method("set", 2, set),
        PropertySpec::method("has", 1, |this, args, vm| Ok(table(this, vm)?.has(args[0].raw(vm), vm).into())),
        PropertySpec::method("delete", 1, |this, args, vm| {
            table(this, vm)?.remove(args[0].raw(vm), vm).map(Value::from)
        }),
        PropertySpec::method("clear", 0, |this, _, vm| {
            table(this, vm).map(|table| table.clear(vm)).map(|()| Value::undefined())
        }),
        PropertySpec::method("entries", 0, |this, _, vm| iterate(this, IterationKind::Entries, vm)),
        PropertySpec::method("forEach", 1, |this, args, vm| Walk::new(table(this, vm)?, vm).for_each(this, args, vm)),
        PropertySpec::method("keys", 0, |this, _, vm| iterate(this, IterationKind::Keys, vm)),
        PropertySpec::getter("get size", |this, _, vm| Ok(table(this, vm)?.len().into())),
        PropertySpec::method("values", 0, |this, _, vm| iterate(this, IterationKind::Values, vm)),
        PropertySpec::method("getOrInsert", 2, |this, args, vm| {
            get_or_insert(this, &args[0], vm, |_, vm| Ok(args[1].dup(vm)))
        }),
        PropertySpec::method("getOrInsertComputed", 2, get_or_insert_computed),
        PropertySpec::tag("Map"),
        PropertySpec::Alias("@@iterator", "entries"),
    ]],
);

static ITERATOR_PROTOTYPE: Builtin = Builtin::object(
    "MapIterator.prototype",
    &[&[
        PropertySpec::next_or_rest(
            |this, _, vm| step(this, vm).map(|entry| vm.step_result(entry)),
            step,
            |this, agent| this.cast::<MapIteratorObject>().map(|it| it.cursor().get().rest(agent)).transpose(),
        ),
        PropertySpec::tag("Map Iterator"),
    ]],
)
.inheriting(&iterator::PROTOTYPE);

#[inline(always)]
fn table<'h>(this: &Value, agent: &'h Agent) -> Completion<OrderedTable<'h>> {
    Ok(this.receiver::<MapObject>(agent)?.table().get())
}

fn construct(new_target: &Object, args: &Args, vm: &mut Vm) -> Completion {
    let prototype = new_target.prototype_for_instance(&PROTOTYPE, vm)?;
    populate(
        MapObject::new(&prototype, OrderedTable::empty(true, vm), vm).root(vm),
        &PROTOTYPE,
        names::set,
        &args[0],
        vm,
    )
}

fn group_by(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let groups = vm.root(MapObject::new(&PROTOTYPE, OrderedTable::empty(true, vm), vm));
    object::for_each_grouped(args, vm, |key, item, vm| {
        let group = get_or_insert(&groups, key, vm, |_, vm| Ok(vm.root(ArrayObject::empty(vm))))?;
        group.raw(vm).expect::<ArrayObject>().push(item.raw(vm), vm)
    })?;
    Ok(groups)
}

fn set(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    table(this, vm)?.insert(args[0].raw(vm), args[1].raw(vm), vm)?;
    Ok(this.dup(vm))
}

fn get_or_insert(
    this: &Value,
    key: &Value,
    vm: &mut Vm,
    make: impl FnOnce(&Value, &mut Vm) -> Completion,
) -> Completion {
    if let Some(value) = table(this, vm)?.get(key.raw(vm), vm) {
        return Ok(vm.root(value));
    }
    let value = make(&vm.root(canonical(key.raw(vm))), vm)?;
    table(this, vm)?.insert(key.raw(vm), value.raw(vm), vm)?;
    Ok(value)
}

fn get_or_insert_computed(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    table(this, vm)?;
    let callback = args[1].require_callable(vm)?;
    get_or_insert(this, &args[0], vm, |key, vm| callback.call(&Value::undefined(), &[key], vm))
}

fn iterate(this: &Value, kind: IterationKind, agent: &Agent) -> Completion {
    Ok(agent.root(MapIteratorObject::new(
        &ITERATOR_PROTOTYPE,
        TableCursor::start(table(this, agent)?, kind, agent),
        agent,
    )))
}

fn step(this: &Value, vm: &mut Vm) -> Completion<Option<Value>> {
    Ok(this.receiver::<MapIteratorObject>(vm)?.cursor().get().step(vm))
}

/// Finishes an iterator over a map's entries and returns the keys and the values that it had left, if its `next` is
/// the original one.
pub(super) fn take_entries<'h>(record: &IteratorRecord, agent: &'h Agent) -> Completion<Option<[List<'h>; 2]>> {
    let is_original = record
        .next
        .cast::<NativeFunction>(agent)
        .is_some_and(|next| std::ptr::eq(next.owner().get(), &ITERATOR_PROTOTYPE));
    let cursor = record.iterator.cast::<MapIteratorObject>(agent).map(|iterator| iterator.cursor().get());
    let cursor = cursor.filter(|cursor| is_original && cursor.gives().get() == IterationKind::Entries as u32);
    let Some((cursor, table)) = cursor.and_then(|cursor| Some((cursor, cursor.table().get()?))) else {
        return Ok(None);
    };
    let lists = [table.list_from(cursor.place(), true, agent)?, table.list_from(cursor.place(), false, agent)?];
    cursor.table().set(None, agent);
    Ok(Some(lists))
}
