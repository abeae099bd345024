//! `Map` and its iterator.
use super::hash::canonical;
use super::iterate::Walk;
use super::populate;
use crate::builtins::{iterator, object, requires_new};
use crate::heap::{ArrayObject, Heap, MapIteratorObject, MapObject, Object, OrderedTable, Raw, TableCursor, Value};
use crate::object::Args;
use crate::runtime::{Builtin, IterationKind, Js, Row, Vm};
use crate::string::names;

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    "Map",
    0,
    requires_new,
    construct,
    &[&[Row::prototype(&PROTOTYPE), Row::method("groupBy", 2, group_by), Row::SPECIES]],
);

pub static PROTOTYPE: Builtin = Builtin::object(
    "Map.prototype",
    &[&[
        Row::object("constructor", &CONSTRUCTOR),
        Row::method("get", 1, |this, args, vm| {
            Ok(vm.root(table(this, vm)?.get(args[0].raw(vm), vm).unwrap_or(Raw::UNDEFINED)))
        }),
        Row::method("set", 2, set),
        Row::method("has", 1, |this, args, vm| Ok(table(this, vm)?.has(args[0].raw(vm), vm).into())),
        Row::method("delete", 1, |this, args, vm| table(this, vm)?.remove(args[0].raw(vm), vm).map(Value::from)),
        Row::method("clear", 0, |this, _, vm| {
            table(this, vm).map(|table| table.clear(vm)).map(|()| Value::undefined())
        }),
        Row::method("entries", 0, |this, _, vm| iterate(this, IterationKind::Entries, vm)),
        Row::method("forEach", 1, |this, args, vm| Walk::new(table(this, vm)?, vm).for_each(this, args, vm)),
        Row::method("keys", 0, |this, _, vm| iterate(this, IterationKind::Keys, vm)),
        Row::getter("get size", |this, _, vm| Ok(table(this, vm)?.len().into())),
        Row::method("values", 0, |this, _, vm| iterate(this, IterationKind::Values, vm)),
        Row::method("getOrInsert", 2, |this, args, vm| get_or_insert(this, &args[0], vm, |_, vm| Ok(args[1].dup(vm)))),
        Row::method("getOrInsertComputed", 2, get_or_insert_computed),
        Row::tag("Map"),
        Row::Alias("@@iterator", "entries"),
    ]],
);

static ITERATOR_PROTOTYPE: Builtin = Builtin::object(
    "MapIterator.prototype",
    &[&[Row::next(|this, _, vm| step(this, vm).map(|entry| vm.step_result(entry)), step), Row::tag("Map Iterator")]],
)
.inheriting(&iterator::PROTOTYPE);

#[inline(always)]
fn table<'h>(this: &Value, heap: &'h Heap) -> Js<OrderedTable<'h>> {
    Ok(this.receiver::<MapObject>(heap)?.table().get())
}

fn construct(new_target: &Object, args: &Args, vm: &mut Vm) -> Js {
    let prototype = new_target.prototype_for_instance(&PROTOTYPE, vm)?;
    populate(
        MapObject::new(&prototype, OrderedTable::empty(true, vm), vm).root(vm),
        &PROTOTYPE,
        names::set,
        &args[0],
        vm,
    )
}

fn group_by(_: &Value, args: &Args, vm: &mut Vm) -> Js {
    let groups = vm.root(MapObject::new(&PROTOTYPE, OrderedTable::empty(true, vm), vm));
    object::for_each_grouped(args, vm, |key, item, vm| {
        let group = get_or_insert(&groups, key, vm, |_, vm| Ok(vm.root(ArrayObject::empty(vm))))?;
        group.raw(vm).expect::<ArrayObject>().push(item.raw(vm), vm)
    })?;
    Ok(groups)
}

fn set(this: &Value, args: &Args, vm: &mut Vm) -> Js {
    table(this, vm)?.insert(args[0].raw(vm), args[1].raw(vm), vm)?;
    Ok(this.dup(vm))
}

fn get_or_insert(this: &Value, key: &Value, vm: &mut Vm, make: impl FnOnce(&Value, &mut Vm) -> Js) -> Js {
    if let Some(value) = table(this, vm)?.get(key.raw(vm), vm) {
        return Ok(vm.root(value));
    }
    let value = make(&vm.root(canonical(key.raw(vm))), vm)?;
    table(this, vm)?.insert(key.raw(vm), value.raw(vm), vm)?;
    Ok(value)
}

fn get_or_insert_computed(this: &Value, args: &Args, vm: &mut Vm) -> Js {
    table(this, vm)?;
    let callback = args[1].require_callable(vm)?;
    get_or_insert(this, &args[0], vm, |key, vm| callback.call(&Value::undefined(), &[key], vm))
}

fn iterate(this: &Value, kind: IterationKind, heap: &Heap) -> Js {
    Ok(heap.root(MapIteratorObject::new(&ITERATOR_PROTOTYPE, TableCursor::start(table(this, heap)?, kind, heap), heap)))
}

fn step(this: &Value, vm: &mut Vm) -> Js<Option<Value>> {
    Ok(this.receiver::<MapIteratorObject>(vm)?.cursor().get().step(vm))
}
