//! Property descriptors as scripts see them, and the functions of `Object` that take or give them.
use super::PROTOTYPE;
use crate::heap::{Heap, Object, PlainObject, Raw, Value};
use crate::object::{Args, Attributes, Descriptor, Key};
use crate::runtime::{Js, Template, Vm};
use crate::string::names;

fn field(object: &Object, key: Key, vm: &mut Vm) -> Js<Option<Value>> {
    if object.has(key, vm)? { object.get(key, vm).map(Some) } else { Ok(None) }
}

fn flag(object: &Object, key: Key, vm: &mut Vm) -> Js<Option<bool>> {
    Ok(field(object, key, vm)?.map(|value| value.to_boolean(vm)))
}

fn accessor(object: &Object, key: Key, role: &str, vm: &mut Vm) -> Js<Option<Value>> {
    match field(object, key, vm)? {
        Some(function) if !function.is_undefined() && !function.is_callable(vm) => {
            Err(vm.type_error(format!("{role} must be a function: {}", vm.describe(function.raw(vm)))))
        }
        function => Ok(function),
    }
}

/// `ToPropertyDescriptor`.
pub fn to_descriptor(value: &Value, vm: &mut Vm) -> Js<Descriptor> {
    let Some(object) = value.as_object() else {
        return Err(vm.type_error(format!("Property description must be an object: {}", vm.describe(value.raw(vm)))));
    };
    let descriptor = Descriptor {
        enumerable: flag(object, names::enumerable, vm)?,
        configurable: flag(object, names::configurable, vm)?,
        value: field(object, names::value, vm)?,
        writable: flag(object, names::writable, vm)?,
        getter: accessor(object, names::get, "Getter", vm)?,
        setter: accessor(object, names::set, "Setter", vm)?,
    };
    if descriptor.is_accessor() && descriptor.is_data() {
        return Err(vm.type_error(
            "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute",
        ));
    }
    Ok(descriptor)
}

static DATA: Template = Template::new(
    &PROTOTYPE,
    &[
        (names::value, Attributes::ALL),
        (names::writable, Attributes::ALL),
        (names::enumerable, Attributes::ALL),
        (names::configurable, Attributes::ALL),
    ],
);

/// `FromPropertyDescriptor`.
pub fn from_descriptor(descriptor: &Descriptor, heap: &Heap) -> Value {
    let raw = |value: &Value| value.raw(heap);
    let fields = [
        (names::value, descriptor.value.as_ref().map(raw)),
        (names::writable, descriptor.writable.map(Raw::from)),
        (names::get, descriptor.getter.as_ref().map(raw)),
        (names::set, descriptor.setter.as_ref().map(raw)),
        (names::enumerable, descriptor.enumerable.map(Raw::from)),
        (names::configurable, descriptor.configurable.map(Raw::from)),
    ];
    let present = || fields.into_iter().filter_map(|(key, value)| Some((key, value?)));
    if descriptor.is_data() && present().count() == 4 {
        let object = PlainObject::new(&DATA, heap).object();
        present().enumerate().for_each(|(position, (_, value))| object.fixed_slot(position).set(value, heap));
        return heap.root(object);
    }
    let object = heap.new_object();
    present().for_each(|(key, value)| object.add_named(key, value, Attributes::ALL, heap));
    heap.root(object)
}

pub fn get_own_property_descriptor(_: &Value, args: &Args, vm: &mut Vm) -> Js {
    let own = args[0].to_object(vm)?.get_own(&args[1].to_key(vm)?, vm)?;
    Ok(own.map_or(Value::undefined(), |own| from_descriptor(&own, vm)))
}

pub fn get_own_property_descriptors(_: &Value, args: &Args, vm: &mut Vm) -> Js {
    let (object, descriptors) = (args[0].to_object(vm)?, vm.new_object().root(vm));
    object.own_keys(vm)?.for_each_key(vm, |key, vm| match object.get_own(key, vm)? {
        Some(own) => descriptors.create_data_property(key, &from_descriptor(&own, vm), vm),
        None => Ok(()),
    })?;
    Ok(descriptors.into())
}

fn require_target<'v>(target: &'v Value, method: &str, heap: &Heap) -> Js<&'v Object> {
    target.as_object().ok_or_else(|| heap.type_error(format!("Object.{method} called on non-object")))
}

pub fn define_property(_: &Value, args: &Args, vm: &mut Vm) -> Js {
    require_target(&args[0], "defineProperty", vm)?.define(&args[1].to_key(vm)?, &to_descriptor(&args[2], vm)?, vm)?;
    Ok(args[0].dup(vm))
}

pub fn define_properties(_: &Value, args: &Args, vm: &mut Vm) -> Js {
    define_all(require_target(&args[0], "defineProperties", vm)?, &args[1], vm)?;
    Ok(args[0].dup(vm))
}

/// `ObjectDefineProperties`.
pub fn define_all(object: &Object, properties: &Value, vm: &mut Vm) -> Js<()> {
    let (properties, mut descriptors) = (properties.to_object(vm)?, Vec::new());
    properties.own_keys(vm)?.for_each_key(vm, |key, vm| {
        if let Some(value) = super::enumerate::enumerable_value(&properties, key, vm)? {
            descriptors.push((key.root(vm), to_descriptor(&value, vm)?));
        }
        // Their roots take about as much again.
        vm.reserve_scratch(2 * size_of_val(&*descriptors))
    })?;
    descriptors.iter().try_for_each(|(key, descriptor)| object.define(key, descriptor, vm).and_then(|()| vm.poll()))
}
