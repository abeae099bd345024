//! `chunks` and `windows`. <https://tc39.es/proposal-iterator-chunking/>
use super::helpers::{Operation, source, view};
use super::{abandon, helpers, receiver};
use crate::abstract_ops::IteratorRecord;
use crate::agent::{Agent, Completion, ValueList, VectorOps};
use crate::builtins::OptionsBag;
use crate::cells::ArrayObject;
use crate::gc::{List, Raw, Value};
use crate::object::{Args, ArrayOps, Describing};
use crate::upcalls::Vm;

fn group_size(size: &Value, agent: &Agent) -> Completion<u32> {
    let size = size.as_number().filter(|size| size.fract() == 0.0).ok_or_else(|| agent.is_not(size, "an integer"))?;
    let size = u32::try_from(size as i64).ok().filter(|&size| size > 0);
    size.ok_or_else(|| agent.range_error("The size must be between 1 and 2^32 - 1"))
}

fn create(
    this: &Value,
    size: &Value,
    operation: impl FnOnce(&Agent) -> Completion<Operation>,
    vm: &mut Vm,
) -> Completion {
    let iterator = receiver(this, vm)?;
    let checked = group_size(size, vm).and_then(|size| Ok((size, operation(vm)?)));
    let (size, operation) = checked.map_err(|throw| abandon(this, throw, vm))?;
    let source = IteratorRecord::direct(iterator, vm)?;
    Ok(helpers::create(operation, Some(source), size.into(), vm))
}

pub fn chunks(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    create(this, &args[0], |_| Ok(Operation::Chunks), vm)
}

pub fn windows(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    const CHOICES: &[(&str, Operation)] =
        &[("only-full", Operation::FullWindows), ("allow-partial", Operation::Windows)];
    create(this, &args[0], |agent| args[1].word_among("undersized", CHOICES, agent), vm)
}

/// Reads values into a group, and returns whether it is full. The helper drops its source once that has ended.
fn fill(helper: &Value, group: &ValueList, vm: &mut Vm) -> Completion<bool> {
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

pub fn next_chunk(helper: &Value, vm: &mut Vm) -> Completion<Option<Value>> {
    let chunk = ValueList::new(vm);
    fill(helper, &chunk, vm)?;
    Ok((chunk.len(vm) > 0).then(|| vm.root(ArrayObject::from_values(chunk, vm))))
}

/// The next window. With `allows_partial`, a source that is too short for even one window yields a partial one.
pub fn next_window(allows_partial: bool, helper: &Value, vm: &mut Vm) -> Completion<Option<Value>> {
    let (window, shared) = (ValueList::new(vm), view(helper, vm).inner().get().cast::<List>());
    shared.into_iter().flat_map(List::iter).try_for_each(|value| window.raw(vm).push(value, vm))?;
    let may_be_partial = allows_partial && shared.is_none();
    if !(fill(helper, &window, vm)? || may_be_partial && window.len(vm) > 0) {
        return Ok(None);
    }
    view(helper, vm).inner().set(List::from_iter(window.raw(vm).iter().skip(1), vm).raw(), vm);
    Ok(Some(vm.root(ArrayObject::from_values(window, vm))))
}
