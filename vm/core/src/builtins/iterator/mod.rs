//! `Iterator`, whose prototype all built-in iterators inherit from. <https://tc39.es/ecma262/#sec-iterator-objects>
mod consumers;
mod grouping;
mod helpers;
mod zip;

use super::requires_new;
use crate::abstract_ops::{IteratorRecord, IteratorResults, WrappedIterator, operators};
use crate::agent::{Agent, Completion, Throw};
use crate::cells::{AsObject, Key, Object, PlainObject, WrappedIteratorObject, names};
use crate::gc::Value;
use crate::object::{
    Args, Builtin, Calling, Constructors, Describing, Instantiating, InternalMethods, KeyConversions, Native,
    PropertyAccess, PropertySpec, Receiver, TypeChecks,
};
use crate::string::Strings;
use crate::upcalls::Vm;
use helpers::Operation;

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    "Iterator",
    0,
    requires_new,
    construct,
    &[&[
        PropertySpec::prototype(&PROTOTYPE),
        PropertySpec::method("from", 1, from),
        PropertySpec::method("concat", 0, helpers::concat),
        PropertySpec::method("zip", 1, zip::zip),
        PropertySpec::method("zipKeyed", 1, zip::zip_keyed),
    ]],
);

pub static PROTOTYPE: Builtin = Builtin::object(
    "Iterator.prototype",
    &[&[
        PropertySpec::Accessor(
            Native::new("get constructor", 0, |_, _, vm| Ok(vm.root(vm.intrinsic(&CONSTRUCTOR)))),
            Some(Native::new("set constructor", 1, |this, args, vm| shadow(this, names::constructor, &args[0], vm))),
        ),
        PropertySpec::method("reduce", 1, consumers::reduce),
        PropertySpec::method("toArray", 0, consumers::to_array),
        PropertySpec::method("forEach", 1, |this, args, vm| {
            consumers::find(None, this, args, vm).map(|_| Value::undefined())
        }),
        PropertySpec::method("some", 1, |this, args, vm| {
            Ok(consumers::find(Some(true), this, args, vm)?.is_some().into())
        }),
        PropertySpec::method("every", 1, |this, args, vm| {
            Ok(consumers::find(Some(false), this, args, vm)?.is_none().into())
        }),
        PropertySpec::method("find", 1, |this, args, vm| {
            Ok(consumers::find(Some(true), this, args, vm)?.unwrap_or(Value::undefined()))
        }),
        PropertySpec::method("map", 1, |this, args, vm| helpers::with_callback(Operation::Map, this, &args[0], vm)),
        PropertySpec::method("filter", 1, |this, args, vm| {
            helpers::with_callback(Operation::Filter, this, &args[0], vm)
        }),
        PropertySpec::method("take", 1, |this, args, vm| helpers::with_limit(Operation::Take, this, &args[0], vm)),
        PropertySpec::method("drop", 1, |this, args, vm| helpers::with_limit(Operation::Drop, this, &args[0], vm)),
        PropertySpec::method("flatMap", 1, |this, args, vm| {
            helpers::with_callback(Operation::FlatMap, this, &args[0], vm)
        }),
        PropertySpec::method("chunks", 1, grouping::chunks),
        PropertySpec::method("windows", 1, grouping::windows),
        PropertySpec::method("includes", 1, consumers::includes),
        PropertySpec::method("@@iterator", 0, |this, _, vm| Ok(this.dup(vm))),
        PropertySpec::method("@@dispose", 0, |this, _, vm| call_return(this, vm).map(|_| Value::undefined())),
        PropertySpec::Accessor(
            Native::new("get @@toStringTag", 0, |_, _, vm| Ok(vm.string_value("Iterator"))),
            Some(Native::new("set @@toStringTag", 1, |this, args, vm| {
                shadow(this, names::symbol_to_string_tag, &args[0], vm)
            })),
        ),
    ]],
);

static WRAPPER_PROTOTYPE: Builtin = Builtin::object(
    "WrapForValidIterator.prototype",
    &[&[
        PropertySpec::method("next", 0, |this, _, vm| {
            let record = this.receiver::<WrappedIteratorObject>(vm)?.record(vm);
            record.next.call(&record.iterator, &[], vm)
        }),
        PropertySpec::method("return", 0, |this, _, vm| {
            let record = this.receiver::<WrappedIteratorObject>(vm)?.record(vm);
            Ok(call_return(&record.iterator, vm)?.unwrap_or_else(|| vm.step_result(None)))
        }),
    ]],
)
.inheriting(&PROTOTYPE);

fn construct(new_target: &Object, _: &Args, vm: &mut Vm) -> Completion {
    if vm.is_intrinsic(new_target.raw(vm), &CONSTRUCTOR) {
        return Err(vm.type_error("Abstract class Iterator not directly constructable"));
    }
    let prototype = new_target.prototype_for_instance(&PROTOTYPE, vm)?;
    Ok(vm.root(PlainObject::new(&prototype, vm)))
}

fn from(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    if !args[0].is_string() {
        args[0].require_object(vm)?;
    }
    let record = flattenable(&args[0], vm)?;
    if operators::ordinary_has_instance(&vm.root(vm.intrinsic(&CONSTRUCTOR)), &record.iterator, vm)? {
        return Ok(record.iterator);
    }
    Ok(vm.root(WrappedIteratorObject::new(&WRAPPER_PROTOTYPE, record.iterator.raw(vm), record.next.raw(vm), vm)))
}

/// `GetIteratorFlattenable`: the iterator of an iterable, or else the object itself as an iterator.
fn flattenable(source: &Value, vm: &mut Vm) -> Completion<IteratorRecord> {
    match source.get_method(names::symbol_iterator, vm)? {
        Some(method) => IteratorRecord::from_method(source, &method, vm),
        None => IteratorRecord::direct(source.require_object(vm)?, vm),
    }
}

/// Calls an iterator's `return` method, if it has one.
fn call_return(iterator: &Value, vm: &mut Vm) -> Completion<Option<Value>> {
    iterator.get_method(names::return_, vm)?.map(|method| method.call(iterator, &[], vm)).transpose()
}

fn receiver<'a>(this: &'a Value, agent: &Agent) -> Completion<&'a Object> {
    this.as_object().ok_or_else(|| agent.incompatible_receiver(this))
}

/// `SetterThatIgnoresPrototypeProperties`: lets an inheriting object assign as if the accessor were a data property.
fn shadow(this: &Value, key: Key, value: &Value, vm: &mut Vm) -> Completion {
    let heir = receiver(this, vm)?;
    if vm.is_intrinsic(heir.raw(vm), &PROTOTYPE) {
        return Err(vm.type_error(format!("Cannot assign to property '{}' of Iterator.prototype", key.describe(vm))));
    }
    match heir.get_own(key, vm)? {
        Some(_) => heir.set(key, value, vm)?,
        None => heir.create_data_property(key, value, vm)?,
    }
    Ok(Value::undefined())
}

/// Checks that a count is a non-negative safe integer, or infinity.
fn check_count(count: f64, agent: &Agent) -> Completion<f64> {
    if count == f64::INFINITY || (0.0..(1u64 << 53) as f64).contains(&count) {
        return Ok(count);
    }
    Err(agent.range_error(format!("{} is not a valid number of values", agent.describe(count.into()))))
}

/// Closes an iterator after an exception, and rethrows that exception.
fn abandon(iterator: &Value, throw: Throw, vm: &mut Vm) -> Throw {
    IteratorRecord { iterator: iterator.dup(vm), next: Value::undefined(), index: None }.close_after(throw, vm)
}

/// The receiver of a method that takes a callback. It is closed if the callback is not a function.
fn source_for(this: &Value, callback: &Value, vm: &mut Vm) -> Completion<IteratorRecord> {
    let iterator = receiver(this, vm)?;
    callback.require_callable(vm).map_err(|throw| abandon(this, throw, vm))?;
    IteratorRecord::direct(iterator, vm)
}
