//! The methods that make a new array from the elements of others.
use super::access::{
    check_length, define, dense, dense_of_length, element, is_array, object_and_length, present, set_length,
};
use super::construct::{create, has_default_species, species_create};
use super::search::resolve_index;
use crate::agent::{Agent, Completion, LimitedList, price};
use crate::cells::{ArgumentsObject, ArrayObject, AsObject, Object, names};
use crate::gc::{List, Raw, Value};
use crate::object::{
    Args, ArgumentsOps, ArrayOps, CachedAccess, Calling, Conversions, Describing, InternalMethods, TypeChecks,
};
use crate::upcalls::Vm;
use std::ops::Range;

/// Defines the elements that `source` has in `range` on `target`, from `start` on.
fn copy_present(source: &Object, range: Range<u64>, target: &Object, start: u64, vm: &mut Vm) -> Completion<()> {
    range
        .zip(start..)
        .try_for_each(|(from, to)| present(source, from, vm)?.map_or(Ok(()), |item| define(target, to, &item, vm)))
}

/// Copies a range of elements and holes to a new array of the object's species.
pub fn copy_range(object: &Object, range: Range<u64>, vm: &mut Vm) -> Completion {
    let count = range.end.saturating_sub(range.start);
    vm.charge(price::COPIED_ELEMENT, count as usize);
    if let Some(array) = dense(object, vm).filter(|&array| has_default_species(array, vm)) {
        return Ok(vm.root(ArrayObject::of_list(
            array.elements().get().resized(range.start as usize, count as usize, vm)?,
            vm,
        )));
    }
    let copy = species_create(object, count, vm)?;
    copy_present(object, range, &copy, 0, vm)?;
    set_length(&copy, count, vm)?;
    Ok(copy.into())
}

pub fn slice(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    if let Some(elements) = this.cast::<ArgumentsObject>(vm).and_then(|arguments| arguments.untouched_elements(vm))
        && args[1].is_undefined()
        && let Some(start) =
            if args[0].is_undefined() { Some(0) } else { args[0].as_int().and_then(|it| usize::try_from(it).ok()) }
    {
        vm.charge(price::COPIED_ELEMENT, elements.len());
        return Ok(
            vm.root(ArrayObject::of_list(elements.resized(start, elements.len().saturating_sub(start), vm)?, vm))
        );
    }
    let (object, length) = object_and_length(this, vm)?;
    copy_range(&object, args[0].to_relative_index(length, 0, vm)?..args[1].to_relative_index(length, length, vm)?, vm)
}

/// The elements that the arguments of `splice` or `toSpliced` remove.
pub fn splice_range(args: &Args, length: u64, vm: &mut Vm) -> Completion<Range<u64>> {
    let start = args[0].to_relative_index(length, 0, vm)?;
    let count = if args.len() == 1 { length - start } else { args[1].to_length(vm)?.min(length - start) };
    check_length(length - count + args.from(2).len() as u64, vm)?;
    Ok(start..start + count)
}

/// How many elements `concat` takes from an item, if finding that out and reading them runs no script.
fn plain_length(item: &Value, agent: &Agent) -> Option<usize> {
    let Some(object) = item.as_object() else { return Some(1) };
    if agent.load_through_cache(object.raw(agent), names::symbol_is_concat_spreadable)? != Raw::UNDEFINED {
        return None;
    }
    if item.cast::<ArrayObject>(agent).is_some() { dense(item, agent).map(ArrayObject::len) } else { Some(1) }
}

fn concat_dense<'v>(items: impl Iterator<Item = &'v Value>, length: usize, agent: &Agent) -> Completion {
    agent.charge(price::COPIED_ELEMENT, length);
    let (list, mut end) = (List::try_new(length, agent)?, 0);
    for item in items {
        if let Some(array) = item.cast::<ArrayObject>(agent) {
            list.copy_from(end, array.elements().get(), 0, array.len(), agent);
            end += array.len();
        } else {
            list.set(end, item.raw(agent), agent);
            end += 1;
        }
    }
    Ok(agent.root(ArrayObject::of_list(list, agent)))
}

fn is_spreadable(object: &Object, vm: &mut Vm) -> Completion<bool> {
    let spreadable = object.get(names::symbol_is_concat_spreadable, vm)?;
    if spreadable.is_undefined() { is_array(object, vm) } else { Ok(spreadable.to_boolean(vm)) }
}

pub fn concat(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let object = this.to_object(vm)?;
    let items = || std::iter::once(&*object).chain(args.0);
    if object.cast(vm).is_some_and(|array| has_default_species(array, vm))
        && let Some(length) = items().map(|item| plain_length(item, vm)).sum()
    {
        return concat_dense(items(), length, vm);
    }
    let (result, mut end) = (species_create(&object, 0, vm)?, 0);
    for item in items() {
        let start = end;
        match item.as_object() {
            Some(source) if is_spreadable(source, vm)? => {
                end = check_length(start + source.length(vm)?, vm)?;
                copy_present(source, 0..end - start, &result, start, vm)?;
            }
            _ => {
                end = check_length(start + 1, vm)?;
                define(&result, start, item, vm)?;
            }
        }
    }
    set_length(&result, end, vm)?;
    Ok(result.into())
}

/// `FlattenIntoArray`.
struct Flattener {
    target: Object,
    length: u64,
}

impl Flattener {
    fn add(&mut self, item: &Value, depth: u64, vm: &mut Vm) -> Completion<()> {
        match item.as_object() {
            Some(source) if depth > 0 && is_array(source, vm)? => {
                self.add_all(source, source.length(vm)?, depth - 1, vm)
            }
            _ => {
                self.length += 1;
                define(&self.target, self.length - 1, item, vm)
            }
        }
    }

    fn add_all(&mut self, source: &Object, length: u64, depth: u64, vm: &mut Vm) -> Completion<()> {
        vm.check_stack()?;
        (0..length).try_for_each(|index| present(source, index, vm)?.map_or(Ok(()), |item| self.add(&item, depth, vm)))
    }
}

pub fn flat(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (object, length) = object_and_length(this, vm)?;
    let depth = if args[0].is_undefined() { 1 } else { args[0].to_length(vm)? };
    let mut flattener = Flattener { target: species_create(&object, 0, vm)?, length: 0 };
    flattener.add_all(&object, length, depth, vm)?;
    Ok(flattener.target.into())
}

pub fn flat_map(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (object, length) = object_and_length(this, vm)?;
    let mapper = args[0].require_callable(vm)?;
    let mut flattener = Flattener { target: species_create(&object, 0, vm)?, length: 0 };
    for index in 0..length {
        if let Some(item) = present(&object, index, vm)? {
            flattener.add(&mapper.call(&args[1], &[&item, &index.into(), &object], vm)?, 1, vm)?;
        }
    }
    Ok(flattener.target.into())
}

/// Makes a plain array of this length, with `item_at` for each element.
#[inline]
fn tabulate(length: u64, vm: &mut Vm, mut item_at: impl FnMut(u64, &mut Vm) -> Completion) -> Completion {
    let array = create(length, vm)?;
    (0..length).try_for_each(|index| define(&array, index, &item_at(index, vm)?, vm))?;
    Ok(array.into())
}

pub fn to_reversed(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    let (object, length) = object_and_length(this, vm)?;
    tabulate(length, vm, |index, vm| element(&object, length - 1 - index, vm))
}

fn with_replaced(object: &Object, length: u64, range: Range<u64>, items: &[Value], vm: &mut Vm) -> Completion {
    let items_end = range.start + items.len() as u64;
    if let Some(array) = dense_of_length(object, length, vm) {
        let (source, start, end) = (array.elements().get(), range.start as usize, range.end as usize);
        let copy = List::try_new(items_end as usize + (array.len() - end), vm)?;
        vm.charge(price::SCANNED_ELEMENT, copy.len());
        copy.copy_from(0, source, 0, start, vm);
        (start..).zip(items).for_each(|(index, item)| copy.set(index, item.raw(vm), vm));
        copy.copy_from(items_end as usize, source, end, array.len() - end, vm);
        if copy.has_hole_before(copy.len()) {
            (0..copy.len()).for_each(|index| copy.set(index, copy.get(index).or_undefined(), vm));
        }
        return Ok(vm.root(ArrayObject::of_list(copy, vm)));
    }
    tabulate(items_end + (length - range.end), vm, |index, vm| match index {
        _ if index < range.start => element(object, index, vm),
        _ if index < items_end => Ok(items[(index - range.start) as usize].dup(vm)),
        _ => element(object, index - items_end + range.end, vm),
    })
}

pub fn to_spliced(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (object, length) = object_and_length(this, vm)?;
    with_replaced(&object, length, splice_range(args, length, vm)?, args.from(2), vm)
}

pub fn with(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (object, length) = object_and_length(this, vm)?;
    let index = resolve_index(&args[0], length, vm)?;
    let index = index.ok_or_else(|| vm.range_error(format!("Invalid index : {}", vm.describe(args[0].raw(vm)))))?;
    with_replaced(&object, length, index..index + 1, std::slice::from_ref(&args[1]), vm)
}
