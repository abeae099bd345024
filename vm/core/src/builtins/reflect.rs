//! `Reflect`. <https://tc39.es/ecma262/#sec-reflect-object>
use crate::abstract_ops::IteratorToList;
use crate::agent::{Agent, Completion, VectorOps};
use crate::cells::{AsObject, Object};
use crate::gc::Value;
use crate::object::{
    Args, Builtin, Calling, Conversions, Describing, InternalMethods, PropertyKey, PropertySpec, TypeChecks,
    from_descriptor, to_descriptor,
};
use crate::upcalls::Vm;

pub static REFLECT: Builtin = Builtin::object(
    "Reflect",
    &[&[
        PropertySpec::method("defineProperty", 3, define_property),
        PropertySpec::method("deleteProperty", 2, |_, args, vm| {
            property(args, vm).and_then(|(target, key)| Ok(target.try_delete(key.key(), vm)?.into()))
        }),
        PropertySpec::method("apply", 3, apply),
        PropertySpec::method("construct", 2, construct),
        PropertySpec::method("get", 2, |_, args, vm| {
            property(args, vm).and_then(|(target, key)| target.get_with_receiver(key.key(), or_target(args, 2), vm))
        }),
        PropertySpec::method("getOwnPropertyDescriptor", 2, get_own_property_descriptor),
        PropertySpec::method("getPrototypeOf", 1, |_, args, vm| {
            Ok(target(args, vm)?.get_prototype(vm)?.map_or(Value::null(), Value::from))
        }),
        PropertySpec::method("has", 2, |_, args, vm| {
            property(args, vm).and_then(|(target, key)| Ok(target.has(&key, vm)?.into()))
        }),
        PropertySpec::method("isExtensible", 1, |_, args, vm| Ok(target(args, vm)?.is_extensible(vm)?.into())),
        PropertySpec::method("ownKeys", 1, own_keys),
        PropertySpec::method("preventExtensions", 1, |_, args, vm| {
            Ok(target(args, vm)?.prevent_extensions(vm)?.into())
        }),
        PropertySpec::method("set", 3, set),
        PropertySpec::method("setPrototypeOf", 2, set_prototype_of),
        PropertySpec::tag("Reflect"),
    ]],
);

fn target<'a>(args: &'a Args, agent: &Agent) -> Completion<&'a Object> {
    let refuse = || agent.type_error(format!("{} called on non-object", agent.display_name(agent.callee().raw())));
    args[0].as_object().ok_or_else(refuse)
}

fn property<'a>(args: &'a Args, vm: &mut Vm) -> Completion<(&'a Object, PropertyKey)> {
    Ok((target(args, vm)?, args[1].to_key(vm)?))
}

/// The receiver argument at `index`, or the target if it was not passed.
fn or_target<'a>(args: &'a Args, index: usize) -> &'a Value {
    args.0.get(index).unwrap_or(&args[0])
}

fn apply(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (function, list) = (args[0].require_callable(vm)?, args[2].to_list(vm)?);
    function.call_with(&args[1], list.len(vm), |index, agent| list.raw(agent).get(index), vm)
}

fn construct(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (constructor, new_target) = (args[0].require_constructor(vm)?, or_target(args, 2).require_constructor(vm)?);
    let list = args[1].to_list(vm)?;
    Ok(constructor.construct_with(list.len(vm), |index, agent| list.raw(agent).get(index), new_target, vm)?.into())
}

fn define_property(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (target, key) = property(args, vm)?;
    Ok(target.define_own(&key, &to_descriptor(&args[2], vm)?, vm)?.into())
}

fn get_own_property_descriptor(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (target, key) = property(args, vm)?;
    Ok(target.get_own(&key, vm)?.map_or(Value::undefined(), |own| from_descriptor(&own, vm)))
}

fn own_keys(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    super::object::own_keys_of_type(target(args, vm)?, [true; 2], vm)
}

fn set(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (target, key) = property(args, vm)?;
    Ok(target.try_set(key.key(), &args[2], or_target(args, 3), vm)?.into())
}

fn set_prototype_of(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let target = target(args, vm)?;
    if !args[1].is_object() && !args[1].is_null() {
        return Err(vm.is_not(&args[1], "an object or null"));
    }
    Ok(target.set_prototype(args[1].as_object(), vm)?.into())
}
