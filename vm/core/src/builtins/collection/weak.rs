//! `WeakMap` and `WeakSet`.
use super::populate;
use crate::agent::{Agent, Completion};
use crate::builtins::collection::WeakTableOps;
use crate::builtins::requires_new;
use crate::cells::{Object, Symbol, WeakMapObject, WeakSetObject, WeakTable, names};
use crate::gc::{Raw, Value};
use crate::object::{Args, Builtin, Calling, Constructors, PropertySpec, Receiver, TypeChecks};
use crate::upcalls::Vm;

pub static MAP: Builtin =
    Builtin::constructor("WeakMap", 0, requires_new, construct_map, &[&[PropertySpec::prototype(&MAP_PROTOTYPE)]]);

static MAP_PROTOTYPE: Builtin = Builtin::object(
    "WeakMap.prototype",
    &[&[
        PropertySpec::object("constructor", &MAP),
        PropertySpec::method("delete", 1, |this, args, vm| Ok(entries(this, vm)?.remove(args[0].raw(vm), vm).into())),
        PropertySpec::method("get", 1, |this, args, vm| {
            Ok(vm.root(entries(this, vm)?.get(args[0].raw(vm), vm).unwrap_or(Raw::UNDEFINED)))
        }),
        PropertySpec::method("set", 2, |this, args, vm| set(this, &args[0], &args[1], vm).map(|()| this.dup(vm))),
        PropertySpec::method("has", 1, |this, args, vm| {
            Ok(entries(this, vm)?.get(args[0].raw(vm), vm).is_some().into())
        }),
        PropertySpec::method("getOrInsert", 2, |this, args, vm| {
            get_or_insert(this, &args[0], vm, |vm| Ok(args[1].dup(vm)))
        }),
        PropertySpec::method("getOrInsertComputed", 2, get_or_insert_computed),
        PropertySpec::tag("WeakMap"),
    ]],
);

pub static SET: Builtin =
    Builtin::constructor("WeakSet", 0, requires_new, construct_set, &[&[PropertySpec::prototype(&SET_PROTOTYPE)]]);

static SET_PROTOTYPE: Builtin = Builtin::object(
    "WeakSet.prototype",
    &[&[
        PropertySpec::object("constructor", &SET),
        PropertySpec::method("delete", 1, |this, args, vm| Ok(members(this, vm)?.remove(args[0].raw(vm), vm).into())),
        PropertySpec::method("has", 1, |this, args, vm| {
            Ok(members(this, vm)?.get(args[0].raw(vm), vm).is_some().into())
        }),
        PropertySpec::method("add", 1, add),
        PropertySpec::tag("WeakSet"),
    ]],
);

/// `CanBeHeldWeakly`.
pub fn can_be_held_weakly(value: Raw) -> bool {
    value.is_object() || value.cast::<Symbol>().is_some_and(|symbol| !symbol.is_registered().get())
}

fn require_weak<'h>(key: &Value, usage: &str, agent: &'h Agent) -> Completion<Raw<'h>> {
    let key = key.raw(agent);
    if can_be_held_weakly(key) { Ok(key) } else { Err(agent.type_error(format!("Invalid value used {usage}"))) }
}

#[inline]
fn entries<'h>(this: &Value, agent: &'h Agent) -> Completion<WeakTable<'h>> {
    Ok(this.receiver::<WeakMapObject>(agent)?.table().get())
}

#[inline]
fn members<'h>(this: &Value, agent: &'h Agent) -> Completion<WeakTable<'h>> {
    Ok(this.receiver::<WeakSetObject>(agent)?.table().get())
}

fn construct_map(new_target: &Object, args: &Args, vm: &mut Vm) -> Completion {
    let prototype = new_target.prototype_for_instance(&MAP_PROTOTYPE, vm)?;
    populate(
        WeakMapObject::new(&prototype, WeakTable::empty(vm), vm).root(vm),
        &MAP_PROTOTYPE,
        names::set,
        &args[0],
        vm,
    )
}

fn construct_set(new_target: &Object, args: &Args, vm: &mut Vm) -> Completion {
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

fn set(this: &Value, key: &Value, value: &Value, agent: &Agent) -> Completion<()> {
    entries(this, agent)?.insert(require_weak(key, AS_KEY, agent)?, value.raw(agent), agent)
}

fn add(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    members(this, vm)?.insert(require_weak(&args[0], "in weak set", vm)?, Raw::TRUE, vm)?;
    Ok(this.dup(vm))
}

fn get_or_insert(this: &Value, key: &Value, vm: &mut Vm, make: impl FnOnce(&mut Vm) -> Completion) -> Completion {
    match entries(this, vm)?.get(require_weak(key, AS_KEY, vm)?, vm) {
        Some(value) => Ok(vm.root(value)),
        None => make(vm).and_then(|value| set(this, key, &value, vm).map(|()| value)),
    }
}

fn get_or_insert_computed(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let callback = args[1].require_callable(vm)?;
    get_or_insert(this, &args[0], vm, |vm| callback.call(&Value::undefined(), &[&args[0]], vm))
}
