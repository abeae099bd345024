//! `chunks` and `windows`. <https://tc39.es/proposal-iterator-chunking/>
use super::helpers::{self, Operation, source, view};
use super::{abandon, receiver};
use crate::heap::{ArrayObject, Heap, List, Raw, Value, ValueList};
use crate::object::Args;
use crate::runtime::{IteratorRecord, Js, Vm};

fn group_size(size: &Value, heap: &Heap) -> Js<u32> {
    let size = size.as_number().filter(|size| size.fract() == 0.0).ok_or_else(|| heap.is_not(size, "an integer"))?;
    let size = u32::try_from(size as i64).ok().filter(|&size| size > 0);
    size.ok_or_else(|| heap.range_error("The size must be between 1 and 2^32 - 1"))
}

fn create(this: &Value, size: &Value, operation: impl FnOnce(&Heap) -> Js<Operation>, vm: &mut Vm) -> Js {
    let iterator = receiver(this, vm)?;
    let checked = group_size(size, vm).and_then(|size| Ok((size, operation(vm)?)));
    let (size, operation) = checked.map_err(|throw| abandon(this, throw, vm))?;
    let source = IteratorRecord::direct(iterator, vm)?;
    Ok(helpers::create(operation, Some(source), size.into(), vm))
}

pub fn chunks(this: &Value, args: &Args, vm: &mut Vm) -> Js {
    create(this, &args[0], |_| Ok(Operation::Chunks), vm)
}

pub fn windows(this: &Value, args: &Args, vm: &mut Vm) -> Js {
    const CHOICES: &[(&str, Operation)] =
        &[("only-full", Operation::FullWindows), ("allow-partial", Operation::Windows)];
    create(this, &args[0], |heap| args[1].word_among("undersized", CHOICES, heap), vm)
}

/// Reads values into a group, and says whether that filled it. The helper lets go of a source that has ended.
fn fill(helper: &Value, group: &ValueList, vm: &mut Vm) -> Js<bool> {
    let (mut source, size) = (source(helper, vm), view(helper, vm).argument().get().as_number());
    while source.iterator.is_object()
        && let Some(value) = source.step(vm)?
    {
        group.push(&value, vm)?;
        if Some(group.len(vm) as f64) == size {
            return Ok(true);
        }
    }
    view(helper, vm).source().set(Raw::UNDEFINED, vm);
    Ok(false)
}

pub fn next_chunk(helper: &Value, vm: &mut Vm) -> Js<Option<Value>> {
    let chunk = ValueList::new(vm);
    fill(helper, &chunk, vm)?;
    Ok((chunk.len(vm) > 0).then(|| vm.root(ArrayObject::from_values(chunk, vm))))
}

/// With `allows_partial`, a source that is too short for even one window gives what it has.
pub fn next_window(allows_partial: bool, helper: &Value, vm: &mut Vm) -> Js<Option<Value>> {
    let (window, shared) = (ValueList::new(vm), view(helper, vm).inner().get().cast::<List>());
    shared.into_iter().flat_map(List::iter).try_for_each(|value| window.raw(vm).push(value, vm))?;
    let may_be_partial = allows_partial && shared.is_none();
    if !(fill(helper, &window, vm)? || may_be_partial && window.len(vm) > 0) {
        return Ok(None);
    }
    view(helper, vm).inner().set(List::from_iter(window.raw(vm).iter().skip(1), vm).raw(), vm);
    Ok(Some(vm.root(ArrayObject::from_values(window, vm))))
}
