//! `WeakMap` and `WeakSet`.
use super::populate;
use crate::builtins::requires_new;
use crate::heap::{Heap, Object, Raw, Symbol, Value, WeakMapObject, WeakSetObject, WeakTable};
use crate::object::Args;
use crate::runtime::{Builtin, Js, Row, Vm};
use crate::string::names;

pub static MAP: Builtin =
    Builtin::constructor("WeakMap", 0, requires_new, construct_map, &[&[Row::prototype(&MAP_PROTOTYPE)]]);

static MAP_PROTOTYPE: Builtin = Builtin::object(
    "WeakMap.prototype",
    &[&[
        Row::object("constructor", &MAP),
        Row::method("delete", 1, |this, args, vm| Ok(entries(this, vm)?.remove(args[0].raw(vm), vm).into())),
        Row::method("get", 1, |this, args, vm| {
            Ok(vm.root(entries(this, vm)?.get(args[0].raw(vm), vm).unwrap_or(Raw::UNDEFINED)))
        }),
        Row::method("set", 2, |this, args, vm| set(this, &args[0], &args[1], vm).map(|()| this.dup(vm))),
        Row::method("has", 1, |this, args, vm| Ok(entries(this, vm)?.get(args[0].raw(vm), vm).is_some().into())),
        Row::method("getOrInsert", 2, |this, args, vm| get_or_insert(this, &args[0], vm, |vm| Ok(args[1].dup(vm)))),
        Row::method("getOrInsertComputed", 2, get_or_insert_computed),
        Row::tag("WeakMap"),
    ]],
);

pub static SET: Builtin =
    Builtin::constructor("WeakSet", 0, requires_new, construct_set, &[&[Row::prototype(&SET_PROTOTYPE)]]);

static SET_PROTOTYPE: Builtin = Builtin::object(
    "WeakSet.prototype",
    &[&[
        Row::object("constructor", &SET),
        Row::method("delete", 1, |this, args, vm| Ok(members(this, vm)?.remove(args[0].raw(vm), vm).into())),
        Row::method("has", 1, |this, args, vm| Ok(members(this, vm)?.get(args[0].raw(vm), vm).is_some().into())),
        Row::method("add", 1, add),
        Row::tag("WeakSet"),
    ]],
);

/// `CanBeHeldWeakly`.
pub fn can_be_held_weakly(value: Raw) -> bool {
    value.is_object() || value.cast::<Symbol>().is_some_and(|symbol| !symbol.is_registered().get())
}

fn require_weak<'h>(key: &Value, usage: &str, heap: &'h Heap) -> Js<Raw<'h>> {
    let key = key.raw(heap);
    if can_be_held_weakly(key) { Ok(key) } else { Err(heap.type_error(format!("Invalid value used {usage}"))) }
}

#[inline]
fn entries<'h>(this: &Value, heap: &'h Heap) -> Js<WeakTable<'h>> {
    Ok(this.receiver::<WeakMapObject>(heap)?.table().get())
}

#[inline]
fn members<'h>(this: &Value, heap: &'h Heap) -> Js<WeakTable<'h>> {
    Ok(this.receiver::<WeakSetObject>(heap)?.table().get())
}

fn construct_map(new_target: &Object, args: &Args, vm: &mut Vm) -> Js {
    let prototype = new_target.prototype_for_instance(&MAP_PROTOTYPE, vm)?;
    populate(
        WeakMapObject::new(&prototype, WeakTable::empty(vm), vm).root(vm),
        &MAP_PROTOTYPE,
        names::set,
        &args[0],
        vm,
    )
}

fn construct_set(new_target: &Object, args: &Args, vm: &mut Vm) -> Js {
    let prototype = new_target.prototype_for_instance(&SET_PROTOTYPE, vm)?;
    populate(
        WeakSetObject::new(&prototype, WeakTable::empty(vm), vm).root(vm),
        &SET_PROTOTYPE,
        names::add,
        &args[0],
        vm,
    )
}

const AS_KEY: &str = "as weak map key";

fn set(this: &Value, key: &Value, value: &Value, heap: &Heap) -> Js<()> {
    entries(this, heap)?.insert(require_weak(key, AS_KEY, heap)?, value.raw(heap), heap)
}

fn add(this: &Value, args: &Args, vm: &mut Vm) -> Js {
    members(this, vm)?.insert(require_weak(&args[0], "in weak set", vm)?, Raw::TRUE, vm)?;
    Ok(this.dup(vm))
}

fn get_or_insert(this: &Value, key: &Value, vm: &mut Vm, make: impl FnOnce(&mut Vm) -> Js) -> Js {
    match entries(this, vm)?.get(require_weak(key, AS_KEY, vm)?, vm) {
        Some(value) => Ok(vm.root(value)),
        None => make(vm).and_then(|value| set(this, key, &value, vm).map(|()| value)),
    }
}

fn get_or_insert_computed(this: &Value, args: &Args, vm: &mut Vm) -> Js {
    let callback = args[1].require_callable(vm)?;
    get_or_insert(this, &args[0], vm, |vm| callback.call(&Value::undefined(), &[&args[0]], vm))
}
