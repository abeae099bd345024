//! The methods that call a function for each element.
use super::construct::species_of_length;
use super::search::index_or_minus_one;
use super::{Direction, assign, element_at, validate};
use crate::agent::{Agent, Completion, ValueList};
use crate::gc::Value;
use crate::object::{Args, Calling, Conversions, TypeChecks};
use crate::upcalls::Vm;

fn checked_length(this: &Value, args: &Args, agent: &Agent) -> Completion<usize> {
    let (_, length) = validate(this, agent)?;
    args[0].require_callable(agent).map(|_| length)
}

/// An element, and the callback's result for it.
#[inline]
fn visit(this: &Value, index: usize, args: &Args, vm: &mut Vm) -> Completion<(Value, Value)> {
    let element = element_at(this, index, vm)?;
    let result = args[0].call(&args[1], &[&element, &index.into(), this], vm)?;
    Ok((element, result))
}

/// The index and the value of the first element for which the callback's result, as a boolean, is `wanted`.
pub fn find(
    wanted: bool,
    direction: Direction,
    this: &Value,
    args: &Args,
    vm: &mut Vm,
) -> Completion<Option<(usize, Value)>> {
    for index in direction.indices(checked_length(this, args, vm)?) {
        let (element, answer) = visit(this, index, args, vm)?;
        if answer.to_boolean(vm) == wanted {
            return Ok(Some((index, element)));
        }
    }
    Ok(None)
}

pub fn find_value(direction: Direction, this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    Ok(find(true, direction, this, args, vm)?.map_or(Value::undefined(), |(_, element)| element))
}

pub fn find_index(direction: Direction, this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    Ok(index_or_minus_one(find(true, direction, this, args, vm)?.map(|(index, _)| index)))
}

pub fn for_each(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    (0..checked_length(this, args, vm)?).try_for_each(|index| visit(this, index, args, vm).map(drop))?;
    Ok(Value::undefined())
}

pub fn map(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let length = checked_length(this, args, vm)?;
    let mapped = species_of_length(this, length, vm)?;
    (0..length).try_for_each(|index| assign(&mapped, index, &visit(this, index, args, vm)?.1, vm))?;
    Ok(mapped)
}

pub fn filter(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let kept = ValueList::new(vm);
    for index in 0..checked_length(this, args, vm)? {
        let (element, answer) = visit(this, index, args, vm)?;
        if answer.to_boolean(vm) {
            kept.push(&element, vm)?;
        }
    }
    let filtered = species_of_length(this, kept.len(vm), vm)?;
    (0..kept.len(vm)).try_for_each(|index| assign(&filtered, index, &kept.get(index, vm), vm))?;
    Ok(filtered)
}

pub fn reduce(direction: Direction, this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let mut indices = direction.indices(checked_length(this, args, vm)?);
    let initial = if args.len() > 1 {
        args[1].dup(vm)
    } else {
        let first = indices.next().ok_or_else(|| vm.type_error("Reduce of empty array with no initial value"))?;
        element_at(this, first, vm)?
    };
    indices.try_fold(initial, |total, index| {
        args[0].call(&Value::undefined(), &[&total, &element_at(this, index, vm)?, &index.into(), this], vm)
    })
}
