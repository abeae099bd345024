//! The iterator over arrays, typed arrays and array-likes. <https://tc39.es/ecma262/#sec-array-iterator-objects>
use super::{array, iterator};
use crate::abstract_ops::{IterationKind, IteratorResults};
use crate::agent::{Agent, Completion, price};
use crate::cells::{ArrayIteratorObject, ArrayObject, Object, RawObject, TypedArrayObject};
use crate::gc::{List, Raw, Value};
use crate::object::{ArrayOps, Builtin, Conversions, InternalMethods, Native, PropertySpec, Receiver, TypedElements};
use crate::upcalls::Vm;

pub static PROTOTYPE: Builtin = Builtin::object(
    "ArrayIterator.prototype",
    &[&[PropertySpec::object("next", &NEXT), PropertySpec::tag("Array Iterator")]],
)
.inheriting(&iterator::PROTOTYPE);

pub static NEXT: Builtin = Builtin::function(
    Native {
        step: Some(step),
        rest: Some(rest),
        ..Native::new("next", 0, |this, _, vm| step(this, vm).map(|it| vm.step_result(it)))
    },
    &[],
);

/// `CreateArrayIterator`.
pub fn create(target: &Value, kind: IterationKind, agent: &Agent) -> Completion {
    let target = target.to_object(agent)?.raw(agent);
    Ok(agent.root(ArrayIteratorObject::new(&PROTOTYPE, Some(target), 0, kind as u32, agent)))
}

fn current_length(target: &Object, vm: &mut Vm) -> Completion<u64> {
    match target.cast::<TypedArrayObject>(vm) {
        Some(typed) if typed.as_slice().is_none() => {
            Err(vm.type_error("Cannot iterate over a detached or out-of-bounds typed array"))
        }
        Some(typed) => Ok(typed.len() as u64),
        None => target.length(vm),
    }
}

fn step(this: &Value, vm: &mut Vm) -> Completion<Option<Value>> {
    let iterator = this.receiver::<ArrayIteratorObject>(vm)?;
    let Some(target) = iterator.target().get() else { return Ok(None) };
    let (target, index, kind) =
        (target.root(vm), iterator.index().get(), IterationKind::from_field(iterator.kind().get()));
    let length = current_length(&target, vm)?;
    let iterator = this.raw(vm).expect::<ArrayIteratorObject>();
    if index >= length {
        iterator.target().set(None, vm);
        return Ok(None);
    }
    iterator.index().set(index + 1, vm);
    if kind == IterationKind::Keys {
        return Ok(Some(index.into()));
    }
    let value = match target.cast::<TypedArrayObject>(vm).and_then(|typed| typed.get(index as usize, vm)) {
        Some(element) => vm.root(element),
        None => array::element(&target, index, vm)?,
    };
    Ok(Some(if kind == IterationKind::Values {
        value
    } else {
        vm.root(ArrayObject::pair(index.into(), value.raw(vm), vm))
    }))
}

fn rest<'h>(this: Raw<'h>, agent: &'h Agent) -> Completion<Option<List<'h>>> {
    let is_at_start =
        |it: &ArrayIteratorObject| it.index().get() == 0 && it.kind().get() == IterationKind::Values as u32;
    let Some(iterator) = this.cast().filter(is_at_start) else { return Ok(None) };
    let Some(typed) = iterator.target().get().and_then(RawObject::cast::<TypedArrayObject>) else { return Ok(None) };
    Ok(typed.to_list(agent)?.inspect(|items| {
        agent.charge(price::SCANNED_ELEMENT, items.len());
        iterator.target().set(None, agent);
    }))
}
