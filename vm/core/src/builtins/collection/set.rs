//! `Set` and its iterator.
use super::iterate::Walk;
use super::{populate, set_algebra};
use crate::abstract_ops::{IterationKind, IteratorResults};
use crate::agent::{Agent, Completion};
use crate::builtins::collection::{CursorOps, OrderedTableOps};
use crate::builtins::{iterator, requires_new};
use crate::cells::{Object, OrderedTable, SetIteratorObject, SetObject, TableCursor, names};
use crate::gc::{Raw, Value};
use crate::object::{Args, Builtin, Constructors, PropertySpec, Receiver};
use crate::upcalls::Vm;

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    "Set",
    0,
    requires_new,
    construct,
    &[&[PropertySpec::prototype(&PROTOTYPE), PropertySpec::SPECIES]],
);

pub static PROTOTYPE: Builtin = Builtin::object(
    "Set.prototype",
    &[&[
        PropertySpec::object("constructor", &CONSTRUCTOR),
        PropertySpec::method("has", 1, |this, args, vm| has(this, &args[0], vm).map(Value::from)),
        PropertySpec::method("add", 1, |this, args, vm| add(this, &args[0], vm).map(|()| this.dup(vm))),
        PropertySpec::method("delete", 1, |this, args, vm| remove(this, &args[0], vm).map(Value::from)),
        PropertySpec::method("clear", 0, |this, _, vm| {
            members(this, vm).map(|it| it.clear(vm)).map(|()| Value::undefined())
        }),
        PropertySpec::method("entries", 0, |this, _, vm| iterate(this, IterationKind::Entries, vm)),
        PropertySpec::method("forEach", 1, |this, args, vm| Walk::new(members(this, vm)?, vm).for_each(this, args, vm)),
        PropertySpec::getter("get size", |this, _, vm| Ok(members(this, vm)?.len().into())),
        PropertySpec::method("values", 0, |this, _, vm| iterate(this, IterationKind::Values, vm)),
        PropertySpec::Alias("keys", "values"),
        PropertySpec::method("union", 1, set_algebra::union),
        PropertySpec::method("intersection", 1, set_algebra::intersection),
        PropertySpec::method("difference", 1, set_algebra::difference),
        PropertySpec::method("symmetricDifference", 1, set_algebra::symmetric_difference),
        PropertySpec::method("isSubsetOf", 1, set_algebra::is_subset_of),
        PropertySpec::method("isSupersetOf", 1, set_algebra::is_superset_of),
        PropertySpec::method("isDisjointFrom", 1, set_algebra::is_disjoint_from),
        PropertySpec::tag("Set"),
        PropertySpec::Alias("@@iterator", "values"),
    ]],
);

static ITERATOR_PROTOTYPE: Builtin = Builtin::object(
    "SetIterator.prototype",
    &[&[
        PropertySpec::next_or_rest(
            |this, _, vm| step(this, vm).map(|member| vm.step_result(member)),
            step,
            |this, agent| this.cast::<SetIteratorObject>().map(|it| it.cursor().get().rest(agent)).transpose(),
        ),
        PropertySpec::tag("Set Iterator"),
    ]],
)
.inheriting(&iterator::PROTOTYPE);

#[inline(always)]
pub(super) fn members<'h>(set: &Value, agent: &'h Agent) -> Completion<OrderedTable<'h>> {
    Ok(set.receiver::<SetObject>(agent)?.table().get())
}

#[inline]
pub(super) fn has(set: &Value, member: &Value, agent: &Agent) -> Completion<bool> {
    Ok(members(set, agent)?.has(member.raw(agent), agent))
}

#[inline]
pub(super) fn add(set: &Value, member: &Value, agent: &Agent) -> Completion<()> {
    members(set, agent)?.insert(member.raw(agent), Raw::UNDEFINED, agent)
}

pub(super) fn remove(set: &Value, member: &Value, agent: &Agent) -> Completion<bool> {
    members(set, agent)?.remove(member.raw(agent), agent)
}

fn construct(new_target: &Object, args: &Args, vm: &mut Vm) -> Completion {
    let prototype = new_target.prototype_for_instance(&PROTOTYPE, vm)?;
    let set = SetObject::new(&prototype, OrderedTable::empty(false, vm), vm).root(vm);
    populate(set, &PROTOTYPE, names::add, &args[0], vm)
}

fn iterate(set: &Value, kind: IterationKind, agent: &Agent) -> Completion {
    let cursor = TableCursor::start(members(set, agent)?, kind, agent);
    Ok(agent.root(SetIteratorObject::new(&ITERATOR_PROTOTYPE, cursor, agent)))
}

fn step(this: &Value, vm: &mut Vm) -> Completion<Option<Value>> {
    Ok(this.receiver::<SetIteratorObject>(vm)?.cursor().get().step(vm))
}
