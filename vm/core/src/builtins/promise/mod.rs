//! `Promise`. <https://tc39.es/ecma262/#sec-promise-objects>
mod capability;
mod combinators;

use super::requires_new;
use crate::abstract_ops::{PromiseOps, Promises, promise};
use crate::agent::Completion;
use crate::cells::{Attributes, Object, PromiseObject, names};
use crate::gc::{List, Raw, Value};
use crate::object::{
    Args, Builtin, Calling, Constructors, Describing, Functions, Instantiating, NamedProperties, Native,
    PropertyAccess, PropertySpec, Receiver, TypeChecks,
};
use crate::upcalls::Vm;
use capability::Capability;
use combinators::{Combinator, combine};

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    "Promise",
    1,
    requires_new,
    construct,
    &[&[
        PropertySpec::prototype(&PROTOTYPE),
        PropertySpec::method("all", 1, |this, args, vm| combine(Combinator::All, this, &args[0], vm)),
        PropertySpec::method("allSettled", 1, |this, args, vm| combine(Combinator::AllSettled, this, &args[0], vm)),
        PropertySpec::method("any", 1, |this, args, vm| combine(Combinator::Any, this, &args[0], vm)),
        PropertySpec::method("resolve", 1, |this, args, vm| resolve(this.require_object(vm)?, &args[0], vm)),
        PropertySpec::method("withResolvers", 0, with_resolvers),
        PropertySpec::method("race", 1, |this, args, vm| combine(Combinator::Race, this, &args[0], vm)),
        PropertySpec::method("reject", 1, |this, args, vm| Capability::new(this, vm)?.settle(&args[0], true, vm)),
        PropertySpec::method("try", 1, attempt),
        PropertySpec::SPECIES,
    ]],
);

pub static PROTOTYPE: Builtin = Builtin::object(
    "Promise.prototype",
    &[&[
        PropertySpec::object("constructor", &CONSTRUCTOR),
        PropertySpec::method("then", 2, then),
        PropertySpec::method("catch", 1, |this, args, vm| {
            this.invoke(names::then, &[&Value::undefined(), &args[0]], vm)
        }),
        PropertySpec::method("finally", 1, finally),
        PropertySpec::tag("Promise"),
    ]],
);

fn construct(new_target: &Object, args: &Args, vm: &mut Vm) -> Completion {
    if !args[0].is_callable(vm) {
        return Err(vm.type_error(format!("Promise resolver {} is not a function", vm.describe(args[0].raw(vm)))));
    }
    let created = if vm.is_intrinsic(new_target.raw(vm), &CONSTRUCTOR) {
        vm.new_promise()
    } else {
        PromiseObject::pending(&new_target.prototype_for_instance(&PROTOTYPE, vm)?, vm).root(vm)
    };
    promise::run_executor(&created, &args[0], &Value::undefined(), vm).map(|()| created.into())
}

/// `PromiseResolve`.
fn resolve(constructor: &Value, value: &Value, vm: &mut Vm) -> Completion {
    if value.cast::<PromiseObject>(vm).is_some() && value.get_property(names::constructor, vm)?.is(constructor) {
        return Ok(value.dup(vm));
    }
    Capability::new(constructor, vm)?.settle(value, false, vm)
}

fn with_resolvers(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    let (promise, [resolve, reject]) = Capability::new(this, vm)?.into_parts(vm);
    let result = vm.new_object();
    for (key, value) in [(names::promise, promise), (names::resolve, resolve), (names::reject, reject)] {
        result.put(key, value.raw(vm), Attributes::ALL, vm);
    }
    Ok(vm.root(result))
}

fn attempt(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let capability = Capability::new(this, vm)?;
    match args[0].call_with(&Value::undefined(), args.from(1).len(), |index, agent| args[index + 1].raw(agent), vm) {
        Ok(value) => capability.settle(&value, false, vm),
        Err(throw) => capability.settle(&vm.catch(throw)?, true, vm),
    }
}

fn then(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let capability = if promise::pristine(this, vm).is_some()
        || vm.has_default_species(this.receiver::<PromiseObject>(vm)?.object(), &CONSTRUCTOR)
    {
        Capability::plain(vm)
    } else {
        Capability::new(&*this.require_object(vm)?.species_constructor(&CONSTRUCTOR, vm)?, vm)?
    };
    let handler = |index: usize| if args[index].is_callable(vm) { args[index].raw(vm) } else { Raw::UNDEFINED };
    this.receiver::<PromiseObject>(vm)?.then(handler(0), handler(1), capability.as_result(vm), vm);
    Ok(capability.promise)
}

fn finally(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    static RETURN: Native = Native::new("", 0, |_, _, vm| Ok(vm.root(vm.callee_data())));
    static THROW: Native = Native::new("", 0, |_, _, vm| Err(vm.throw(vm.callee_data())));
    static ON_FULFILLED: Native = Native::new("", 1, |_, args, vm| run_finally(&RETURN, &args[0], vm));
    static ON_REJECTED: Native = Native::new("", 1, |_, args, vm| run_finally(&THROW, &args[0], vm));

    let constructor = match this.require_object(vm)? {
        _ if promise::pristine(this, vm).is_some() => vm.intrinsic(&CONSTRUCTOR).root(vm),
        object => object.species_constructor(&CONSTRUCTOR, vm)?,
    };
    if !args[0].is_callable(vm) {
        return this.invoke(names::then, &[&args[0], &args[0]], vm);
    }
    let data = List::of(&[args[0].raw(vm), constructor.raw(vm).raw()], vm);
    let handlers = [&ON_FULFILLED, &ON_REJECTED].map(|native| vm.root(vm.native_closure(native, data)));
    invoke_then(this, &handlers, vm)
}

/// Calls the `finally` callback and waits for its result. `pass_on` then returns or throws the original outcome.
fn run_finally(pass_on: &'static Native, outcome: &Value, vm: &mut Vm) -> Completion {
    let [callback, constructor] = [0, 1].map(|index| vm.root(vm.callee_data().expect::<List>().get(index)));
    let result = callback.call(&Value::undefined(), &[], vm)?;
    let is_plain = vm.is_intrinsic(constructor.raw(vm), &CONSTRUCTOR);
    let promise = if is_plain { promise::coerce(&result, vm)? } else { resolve(&constructor, &result, vm)? };
    invoke_then(&promise, &[vm.root(vm.native_closure(pass_on, outcome.raw(vm)))], vm)
}

/// Calls a value's `then` with one or two functions, without a frame if that is the original method.
fn invoke_then(value: &Value, handlers: &[Value], vm: &mut Vm) -> Completion {
    let Some(promise) = promise::pristine(value, vm) else {
        let method = value.get_property(names::then, vm)?;
        return method.call_with(value, handlers.len(), |index, agent| handlers[index].raw(agent), vm);
    };
    let (result, handlers) = (vm.new_promise(), Args(handlers));
    promise.then(handlers[0].raw(vm), handlers[1].raw(vm), result.raw(vm).raw(), vm);
    Ok(result.into())
}
