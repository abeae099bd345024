//! The iterator over arrays, typed arrays and array-likes. <https://tc39.es/ecma262/#sec-array-iterator-objects>
use super::{array, iterator};
use crate::abstract_ops::{IterationKind, IteratorResults};
use crate::agent::{Agent, Completion};
use crate::cells::{ArrayIteratorObject, ArrayObject, Object, TypedArrayObject};
use crate::gc::Value;
use crate::object::{ArrayOps, Builtin, Conversions, InternalMethods, Native, PropertySpec, Receiver, TypedElements};
use crate::upcalls::Vm;

pub static PROTOTYPE: Builtin = Builtin::object(
    "ArrayIterator.prototype",
    &[&[PropertySpec::object("next", &NEXT), PropertySpec::tag("Array Iterator")]],
)
.inheriting(&iterator::PROTOTYPE);

pub static NEXT: Builtin = Builtin::function(
    Native { step: Some(step), ..Native::new("next", 0, |this, _, vm| step(this, vm).map(|it| vm.step_result(it))) },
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
        vm.root(ArrayObject::of(&[index.into(), value.raw(vm)], vm))
    }))
}
