//! The functions of `Object` that take or return property descriptors.
use crate::agent::{Agent, Completion, Safepoints};
use crate::cells::{AsObject, Object};
use crate::gc::Value;
use crate::object::{
    Args, Conversions, Instantiating, InternalMethods, KeyConversions, ListedKeys, from_descriptor, to_descriptor,
};
use crate::upcalls::Vm;

pub fn get_own_property_descriptor(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let own = args[0].to_object(vm)?.get_own(&args[1].to_key(vm)?, vm)?;
    Ok(own.map_or(Value::undefined(), |own| from_descriptor(&own, vm)))
}

pub fn get_own_property_descriptors(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (object, descriptors) = (args[0].to_object(vm)?, vm.new_object().root(vm));
    object.own_keys(vm)?.for_each_key(vm, |key, vm| match object.get_own(key, vm)? {
        Some(own) => descriptors.create_data_property(key, &from_descriptor(&own, vm), vm),
        None => Ok(()),
    })?;
    Ok(descriptors.into())
}

fn require_target<'v>(target: &'v Value, method: &str, agent: &Agent) -> Completion<&'v Object> {
    target.as_object().ok_or_else(|| agent.type_error(format!("Object.{method} called on non-object")))
}

pub fn define_property(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    require_target(&args[0], "defineProperty", vm)?.define(&args[1].to_key(vm)?, &to_descriptor(&args[2], vm)?, vm)?;
    Ok(args[0].dup(vm))
}

pub fn define_properties(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    define_all(require_target(&args[0], "defineProperties", vm)?, &args[1], vm)?;
    Ok(args[0].dup(vm))
}

/// `ObjectDefineProperties`.
pub fn define_all(object: &Object, properties: &Value, vm: &mut Vm) -> Completion<()> {
    let (properties, mut descriptors) = (properties.to_object(vm)?, Vec::new());
    properties.own_keys(vm)?.for_each_key(vm, |key, vm| {
        if let Some(value) = super::enumerate::enumerable_value(&properties, key, vm)? {
            descriptors.push((key.root(vm), to_descriptor(&value, vm)?));
        }
        // Double the size, to allow for the descriptors' roots.
        vm.reserve_scratch(2 * size_of_val(&*descriptors))
    })?;
    descriptors.iter().try_for_each(|(key, descriptor)| object.define(key, descriptor, vm).and_then(|()| vm.poll()))
}
