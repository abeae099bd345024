//! Making arrays: the `Array` constructor, its static methods, and species.
use super::access::{define, dense, element, is_array, object_and_length, set_length};
use super::{CONSTRUCTOR, PROTOTYPE};
use crate::abstract_ops::{IteratorRecord, IteratorResults};
use crate::agent::{Agent, Completion, LimitedList, price};
use crate::cells::{Accessor, ArrayObject, AsObject, Blueprint, NativeFunction, Object, names};
use crate::gc::{List, Value};
use crate::object::{
    Args, ArrayOps, CachedAccess, Calling, Constructors, Describing, Instantiating, InternalMethods, PropertyAccess,
    PropertySpec, TypeChecks,
};
use crate::upcalls::Vm;

/// An array that is longer than this starts without storage, since it may never be filled.
const MAX_PREALLOCATED: usize = 1 << 25;

fn with_holes<'h>(
    prototype: impl Blueprint<'h, Context = Agent>,
    length: u64,
    agent: &'h Agent,
) -> Completion<ArrayObject<'h>> {
    let length = u32::try_from(length).map_err(|_| agent.range_error("Invalid array length"))?;
    let is_moderate = (1..=MAX_PREALLOCATED.min(agent.heap_limit() / 32)).contains(&(length as usize));
    agent.charge(price::COPIED_ELEMENT, if is_moderate { length as usize } else { 0 });
    let elements = if is_moderate { List::try_new(length as usize, agent)? } else { agent.empty_list() };
    Ok(ArrayObject::new(prototype, elements, length, agent))
}

/// `ArrayCreate`.
pub fn create(length: u64, agent: &Agent) -> Completion<Object> {
    Ok(with_holes(agent.array_header(), length, agent)?.root(agent))
}

fn from_arguments<'h>(prototype: impl Blueprint<'h, Context = Agent>, args: &Args, agent: &'h Agent) -> Completion {
    if let Some(length) = args[0].as_number().filter(|_| args.len() == 1) {
        let whole = if length as u64 as f64 == length { length as u64 } else { u64::MAX };
        return Ok(agent.root(with_holes(prototype, whole, agent)?));
    }
    let elements = List::from_iter(args.0.iter().map(|item| item.raw(agent)), agent);
    Ok(agent.root(ArrayObject::new(prototype, elements, args.len() as u32, agent)))
}

pub fn call(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    from_arguments(vm.array_header(), args, vm)
}

pub fn construct(new_target: &Object, args: &Args, vm: &mut Vm) -> Completion {
    if vm.is_intrinsic(new_target.raw(vm), &CONSTRUCTOR) {
        return call(new_target, args, vm);
    }
    from_arguments(&new_target.prototype_for_instance(&PROTOTYPE, vm)?, args, vm)
}

/// Whether `species_create` would make a plain array, and run no script.
#[inline]
pub fn has_default_species<'h>(array: ArrayObject<'h>, agent: &'h Agent) -> bool {
    let getter_name = || {
        let constructor = agent.load_through_cache(array.object(), names::constructor)?;
        let constructor = constructor.cast().filter(|_| agent.is_intrinsic(constructor, &CONSTRUCTOR))?;
        let species = agent.load_through_cache(constructor, names::symbol_species)?.cast::<Accessor>()?;
        Some(species.getter().get().cast::<NativeFunction>()?.native().get().name)
    };
    // Every built-in getter of this name returns its receiver.
    matches!(&PropertySpec::SPECIES, PropertySpec::Accessor(getter, _) if getter_name() == Some(getter.name))
}

/// `ArraySpeciesCreate`.
pub fn species_create(original: &Object, length: u64, vm: &mut Vm) -> Completion<Object> {
    if original.cast(vm).is_some_and(|array| has_default_species(array, vm)) || !is_array(original, vm)? {
        return create(length, vm);
    }
    let mut constructor = original.get(names::constructor, vm)?;
    if let Some(function) = constructor.as_object().filter(|function| function.is_constructor(vm))
        && function.function_realm(vm)? != vm.realm().id
        && vm.is_intrinsic_of_any_realm(function.raw(vm), &CONSTRUCTOR)
    {
        return create(length, vm);
    }
    if constructor.is_object() {
        constructor = constructor.get_property(names::symbol_species, vm)?;
        if constructor.is_null() {
            return create(length, vm);
        }
    }
    if constructor.is_undefined() {
        create(length, vm)
    } else {
        constructor.construct(&[&length.into()], &constructor, vm)
    }
}

/// Makes the result of `Array.from` or `Array.of`: an instance of `this` if that is a constructor, or else an array.
pub fn instantiate(this: &Value, length: Option<u64>, vm: &mut Vm) -> Completion<Object> {
    match length {
        _ if vm.is_intrinsic(this.raw(vm), &CONSTRUCTOR) || !this.is_constructor(vm) => create(length.unwrap_or(0), vm),
        Some(length) => this.construct(&[&length.into()], this, vm),
        None => this.construct(&[], this, vm),
    }
}

pub fn from(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (items, mapper) = (&args[0], &args[1]);
    if !mapper.is_undefined() {
        mapper.require_callable(vm)?;
    } else if let Some(array) = dense(items, vm)
        && vm.is_intrinsic(this.raw(vm), &CONSTRUCTOR)
        && vm.plainly_iterable(array.raw()).is_some()
    {
        let elements = array.elements().get().iter().take(array.len());
        vm.charge(price::COPIED_ELEMENT, array.len());
        vm.reserve(array.len() * 8)?;
        return Ok(vm.root(ArrayObject::of_list(List::from_iter(elements.map(|it| it.or_undefined()), vm), vm)));
    }
    if items.is_nullish() {
        return Err(vm.is_not(items, "iterable"));
    }
    let mut count = 0u64;
    let mut add = |result: &Object, item: Value, vm: &mut Vm| {
        let item = if mapper.is_undefined() { item } else { mapper.call(&args[2], &[&item, &count.into()], vm)? };
        count += 1;
        define(result, count - 1, &item, vm)
    };
    let result;
    if let Some(method) = items.get_method(names::symbol_iterator, vm)? {
        result = instantiate(this, None, vm)?;
        let mut record = IteratorRecord::from_method(items, &method, vm)?;
        // No script has seen the result, so another array can take its place.
        if mapper.is_undefined()
            && vm.is_intrinsic(this.raw(vm), &CONSTRUCTOR)
            && let Some(items) = record.take_rest(vm)?
        {
            return Ok(vm.root(ArrayObject::of_list(items, vm)));
        }
        record.for_each(vm, |item, vm| add(&result, item, vm))?;
    } else {
        let (source, length) = object_and_length(items, vm)?;
        result = instantiate(this, Some(length), vm)?;
        (0..length).try_for_each(|index| add(&result, element(&source, index, vm)?, vm))?;
    }
    set_length(&result, count, vm)?;
    Ok(result.into())
}

pub fn of(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let result = instantiate(this, Some(args.len() as u64), vm)?;
    (0..).zip(args.0).try_for_each(|(index, item)| define(&result, index, item, vm))?;
    set_length(&result, args.len() as u64, vm)?;
    Ok(result.into())
}
