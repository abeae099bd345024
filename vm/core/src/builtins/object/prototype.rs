//! `Object.prototype`. <https://tc39.es/ecma262/#sec-properties-of-the-object-prototype-object>
use super::{CONSTRUCTOR, prototype_of, require_coercible, set_prototype_of};
use crate::abstract_ops::operators;
use crate::agent::{Agent, Completion, Safepoints};
use crate::builtins::array::is_array;
use crate::cells::{AsObject, Attributes, Kind, Object, PlainObject, RawObject, RawString, Wrapper, flags, names};
use crate::gc::Value;
use crate::object::{
    Args, Builtin, Conversions, Descriptor, ExoticBehaviour, InternalMethods, Keys, NamedProperties, Native,
    PropertyAccess, PropertySpec, TypeChecks,
};
use crate::string::{Ropes, Strings};
use crate::upcalls::Vm;

pub static PROTOTYPE: Builtin = Builtin::custom(
    "Object.prototype",
    make,
    &[&[
        PropertySpec::object("constructor", &CONSTRUCTOR),
        PropertySpec::method("__defineGetter__", 2, |this, args, vm| {
            define_accessor(this, args, |it| &mut it.getter, vm)
        }),
        PropertySpec::method("__defineSetter__", 2, |this, args, vm| {
            define_accessor(this, args, |it| &mut it.setter, vm)
        }),
        PropertySpec::method("hasOwnProperty", 1, |this, args, vm| {
            Ok(own_enumerability(this, &args[0], vm)?.is_some().into())
        }),
        PropertySpec::method("__lookupGetter__", 1, |this, args, vm| {
            look_up_accessor(this, args, |it| &mut it.getter, vm)
        }),
        PropertySpec::method("__lookupSetter__", 1, |this, args, vm| {
            look_up_accessor(this, args, |it| &mut it.setter, vm)
        }),
        PropertySpec::method("isPrototypeOf", 1, is_prototype_of),
        PropertySpec::method("propertyIsEnumerable", 1, property_is_enumerable),
        PropertySpec::method("toString", 0, to_string),
        PropertySpec::method("valueOf", 0, |this, _, vm| this.to_object(vm).map(Value::from)),
        PropertySpec::Accessor(
            Native::new("get __proto__", 0, |this, _, vm| prototype_of(this, vm)),
            Some(Native::new("set __proto__", 1, set_proto)),
        ),
        PropertySpec::method("toLocaleString", 0, |this, _, vm| this.invoke(names::to_string, &[], vm)),
    ]],
);

fn make(agent: &Agent) -> RawObject<'_> {
    let prototype = PlainObject::new(None::<RawObject>, agent).object();
    prototype.add_flags(flags::SLOW_ELEMENT_ADD);
    prototype
}

/// Whether an own property is enumerable, or `None` if there is none. The key is converted first.
#[inline]
pub fn own_enumerability(holder: &Value, key: &Value, vm: &mut Vm) -> Completion<Option<bool>> {
    if let (Some(object), Some(key)) = (holder.cast::<RawObject>(vm), vm.key_of(key.raw(vm)))
        && object.exotic_for(key, vm).is_none()
    {
        return Ok(object.stored(key, vm).map(|(_, attributes)| attributes.has(Attributes::ENUMERABLE)));
    }
    let key = key.to_key(vm)?;
    holder.to_object(vm)?.own_is_enumerable(key.key(), vm)
}

fn property_is_enumerable(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    Ok((own_enumerability(this, &args[0], vm)? == Some(true)).into())
}

fn is_prototype_of(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let Some(object) = args[0].as_object() else { return Ok(false.into()) };
    operators::inherits_from(object, &this.to_object(vm)?, vm).map(Value::from)
}

fn set_proto(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    require_coercible(this, vm)?;
    if args[0].is_object() || args[0].is_null() {
        set_prototype_of(this, &Args(&[this.dup(vm), args[0].dup(vm)]), vm)?;
    }
    Ok(Value::undefined())
}

/// Picks a descriptor's getter or its setter.
type Half = fn(&mut Descriptor) -> &mut Option<Value>;

fn define_accessor(this: &Value, args: &Args, half: Half, vm: &mut Vm) -> Completion {
    let object = this.to_object(vm)?;
    let mut descriptor = Descriptor { enumerable: Some(true), configurable: Some(true), ..Descriptor::default() };
    *half(&mut descriptor) = Some(args[1].require_callable(vm)?.dup(vm).into());
    object.define(&args[0].to_key(vm)?, &descriptor, vm)?;
    Ok(Value::undefined())
}

fn look_up_accessor(this: &Value, args: &Args, half: Half, vm: &mut Vm) -> Completion {
    let (mut holder, key) = (Some(this.to_object(vm)?), args[0].to_key(vm)?);
    while let Some(object) = holder {
        if let Some(mut own) = object.get_own(&key, vm)? {
            return Ok(half(&mut own).take().unwrap_or(Value::undefined()));
        }
        holder = object.get_prototype(vm)?;
        vm.poll()?;
    }
    Ok(Value::undefined())
}

fn builtin_text(object: &Object, agent: &Agent) -> Completion<&'static str> {
    let wrapped = object.cast::<Wrapper>(agent).map(|wrapper| wrapper.value().get());
    Ok(match (object.raw(agent).kind(), wrapped) {
        _ if is_array(object, agent)? => "[object Array]",
        _ if object.is_callable(agent) => "[object Function]",
        (Kind::ArgumentsObject, _) => "[object Arguments]",
        (Kind::ErrorObject, _) => "[object Error]",
        (Kind::DateObject, _) => "[object Date]",
        (Kind::RegExpObject, _) => "[object RegExp]",
        (_, Some(value)) if value.is_string() => "[object String]",
        (_, Some(value)) if value.is_number() => "[object Number]",
        (_, Some(value)) if value.is_boolean() => "[object Boolean]",
        _ => "[object Object]",
    })
}

pub fn to_string(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    if this.is_nullish() {
        return Ok(vm.string_value(if this.is_null() { "[object Null]" } else { "[object Undefined]" }));
    }
    let object = this.to_object(vm)?;
    let text = builtin_text(&object, vm)?;
    match object.get(names::symbol_to_string_tag, vm)?.cast::<RawString>(vm) {
        Some(tag) => Ok(vm.root(vm.string("[object ").concat(tag, vm)?.concat(vm.string("]"), vm)?)),
        None => Ok(vm.string_value(text)),
    }
}
