//! `Set` and its iterator.
use super::iterate::Walk;
use super::{populate, set_algebra};
use crate::builtins::{iterator, requires_new};
use crate::heap::{Heap, Object, OrderedTable, Raw, SetIteratorObject, SetObject, TableCursor, Value};
use crate::object::Args;
use crate::runtime::{Builtin, IterationKind, Js, Row, Vm};
use crate::string::names;

pub static CONSTRUCTOR: Builtin =
    Builtin::constructor("Set", 0, requires_new, construct, &[&[Row::prototype(&PROTOTYPE), Row::SPECIES]]);

pub static PROTOTYPE: Builtin = Builtin::object(
    "Set.prototype",
    &[&[
        Row::object("constructor", &CONSTRUCTOR),
        Row::method("has", 1, |this, args, vm| has(this, &args[0], vm).map(Value::from)),
        Row::method("add", 1, |this, args, vm| add(this, &args[0], vm).map(|()| this.dup(vm))),
        Row::method("delete", 1, |this, args, vm| remove(this, &args[0], vm).map(Value::from)),
        Row::method("clear", 0, |this, _, vm| members(this, vm).map(|it| it.clear(vm)).map(|()| Value::undefined())),
        Row::method("entries", 0, |this, _, vm| iterate(this, IterationKind::Entries, vm)),
        Row::method("forEach", 1, |this, args, vm| Walk::new(members(this, vm)?, vm).for_each(this, args, vm)),
        Row::getter("get size", |this, _, vm| Ok(members(this, vm)?.len().into())),
        Row::method("values", 0, |this, _, vm| iterate(this, IterationKind::Values, vm)),
        Row::Alias("keys", "values"),
        Row::method("union", 1, set_algebra::union),
        Row::method("intersection", 1, set_algebra::intersection),
        Row::method("difference", 1, set_algebra::difference),
        Row::method("symmetricDifference", 1, set_algebra::symmetric_difference),
        Row::method("isSubsetOf", 1, set_algebra::is_subset_of),
        Row::method("isSupersetOf", 1, set_algebra::is_superset_of),
        Row::method("isDisjointFrom", 1, set_algebra::is_disjoint_from),
        Row::tag("Set"),
        Row::Alias("@@iterator", "values"),
    ]],
);

static ITERATOR_PROTOTYPE: Builtin = Builtin::object(
    "SetIterator.prototype",
    &[&[Row::next(|this, _, vm| step(this, vm).map(|member| vm.step_result(member)), step), Row::tag("Set Iterator")]],
)
.inheriting(&iterator::PROTOTYPE);

#[inline(always)]
pub(super) fn members<'h>(set: &Value, heap: &'h Heap) -> Js<OrderedTable<'h>> {
    Ok(set.receiver::<SetObject>(heap)?.table().get())
}

#[inline]
pub(super) fn has(set: &Value, member: &Value, heap: &Heap) -> Js<bool> {
    Ok(members(set, heap)?.has(member.raw(heap), heap))
}

#[inline]
pub(super) fn add(set: &Value, member: &Value, heap: &Heap) -> Js<()> {
    members(set, heap)?.insert(member.raw(heap), Raw::UNDEFINED, heap)
}

pub(super) fn remove(set: &Value, member: &Value, heap: &Heap) -> Js<bool> {
    members(set, heap)?.remove(member.raw(heap), heap)
}

fn construct(new_target: &Object, args: &Args, vm: &mut Vm) -> Js {
    let prototype = new_target.prototype_for_instance(&PROTOTYPE, vm)?;
    let set = SetObject::new(&prototype, OrderedTable::empty(false, vm), vm).root(vm);
    populate(set, &PROTOTYPE, names::add, &args[0], vm)
}

fn iterate(set: &Value, kind: IterationKind, heap: &Heap) -> Js {
    let cursor = TableCursor::start(members(set, heap)?, kind, heap);
    Ok(heap.root(SetIteratorObject::new(&ITERATOR_PROTOTYPE, cursor, heap)))
}

fn step(this: &Value, vm: &mut Vm) -> Js<Option<Value>> {
    Ok(this.receiver::<SetIteratorObject>(vm)?.cursor().get().step(vm))
}
