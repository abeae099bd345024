//! The lazy iterator helpers that `map`, `filter`, `take`, `drop`, `flatMap`, `Iterator.concat` and others return.
use super::zip::Inputs;
use super::{abandon, check_count, flattenable, grouping, receiver, source_for};
use crate::abstract_ops::{IteratorRecord, IteratorResults};
use crate::agent::{Agent, Completion, Safepoints};
use crate::cells::{IteratorHelperObject, Zip, names};
use crate::code::CoroutineState;
use crate::gc::{List, Raw, Value};
use crate::object::{
    Args, Builtin, Calling, Conversions, Describing, NativeStep, PropertyAccess, PropertySpec, Receiver, TypeChecks,
};
use crate::upcalls::Vm;

static PROTOTYPE: Builtin = Builtin::object(
    "IteratorHelper.prototype",
    &[&[
        PropertySpec::next(|this, _, vm| step(this, vm).map(|step| vm.step_result(step)), step),
        PropertySpec::method("return", 0, close),
        PropertySpec::tag("Iterator Helper"),
    ]],
)
.inheriting(&super::PROTOTYPE);

#[derive(Clone, Copy)]
pub enum Operation {
    Map,
    Filter,
    Take,
    Drop,
    FlatMap,
    Concat,
    Chunks,
    Windows,
    FullWindows,
    Zip,
}

/// In the order of `Operation`.
const OPERATIONS: &[NativeStep] = &[
    next_mapped,
    next_accepted,
    next_taken,
    next_kept,
    next_flattened,
    next_concatenated,
    grouping::next_chunk,
    |helper, vm| grouping::next_window(true, helper, vm),
    |helper, vm| grouping::next_window(false, helper, vm),
    |helper, vm| Inputs(vm.root(view(helper, vm).argument().get())).next(vm),
];

const START: u32 = CoroutineState::Start as u32;
const YIELDED: u32 = CoroutineState::Yielded as u32;
const RUNNING: u32 = CoroutineState::Running as u32;
const DONE: u32 = CoroutineState::Done as u32;

pub fn create<'h>(operation: Operation, source: Option<IteratorRecord>, argument: Raw<'h>, agent: &'h Agent) -> Value {
    let none = Raw::UNDEFINED;
    let (iterator, next) = source.map_or((none, none), |source| (source.iterator.raw(agent), source.next.raw(agent)));
    agent.root(IteratorHelperObject::new(
        &PROTOTYPE,
        operation as u32,
        START,
        iterator,
        next,
        argument,
        0,
        none,
        none,
        agent,
    ))
}

pub fn with_callback(operation: Operation, this: &Value, callback: &Value, vm: &mut Vm) -> Completion {
    let source = source_for(this, callback, vm)?;
    Ok(create(operation, Some(source), callback.raw(vm), vm))
}

pub fn with_limit(operation: Operation, this: &Value, limit: &Value, vm: &mut Vm) -> Completion {
    let iterator = receiver(this, vm)?;
    let limit = limit.to_number(vm).and_then(|number| check_count(number.trunc(), vm));
    let limit = limit.map_err(|throw| abandon(this, throw, vm))?;
    let source = IteratorRecord::direct(iterator, vm)?;
    Ok(create(operation, Some(source), limit.into(), vm))
}

pub fn concat(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let pairs = vm.root(List::new(2 * args.len(), vm));
    for (index, iterable) in args.0.iter().enumerate() {
        let method = iterable.require_object(vm)?.get_method(names::symbol_iterator, vm)?;
        let method = method.ok_or_else(|| vm.is_not(iterable, "iterable"))?;
        let pairs = pairs.raw(vm).expect::<List>();
        pairs.set(2 * index, iterable.raw(vm), vm);
        pairs.set(2 * index + 1, method.raw(vm), vm);
    }
    Ok(create(Operation::Concat, None, pairs.raw(vm), vm))
}

#[inline]
pub fn view<'h>(helper: &Value, agent: &'h Agent) -> IteratorHelperObject<'h> {
    helper.raw(agent).expect()
}

/// The receiver as a helper. Throws if it is already running.
#[inline]
fn idle<'h>(this: &Value, agent: &'h Agent) -> Completion<IteratorHelperObject<'h>> {
    let helper = this.receiver::<IteratorHelperObject>(agent)?;
    if helper.state().get() == RUNNING { Err(agent.type_error("Generator is already running")) } else { Ok(helper) }
}

fn finish<'h>(helper: IteratorHelperObject<'h>, agent: &'h Agent) {
    helper.state().set(DONE, agent);
    for field in [helper.source(), helper.source_next(), helper.argument(), helper.inner(), helper.inner_next()] {
        field.set(Raw::UNDEFINED, agent);
    }
}

#[inline]
pub fn record<'h>(iterator: Raw<'h>, next: Raw<'h>, agent: &'h Agent) -> IteratorRecord {
    IteratorRecord { iterator: agent.root(iterator), next: agent.root(next), index: None }
}

#[inline]
pub fn source(helper: &Value, agent: &Agent) -> IteratorRecord {
    record(view(helper, agent).source().get(), view(helper, agent).source_next().get(), agent)
}

fn inner(helper: &Value, agent: &Agent) -> Option<IteratorRecord> {
    let helper = view(helper, agent);
    helper.inner().get().is_object().then(|| record(helper.inner().get(), helper.inner_next().get(), agent))
}

fn set_inner(helper: &Value, inner: IteratorRecord, agent: &Agent) {
    view(helper, agent).inner().set(inner.iterator.raw(agent), agent);
    view(helper, agent).inner_next().set(inner.next.raw(agent), agent);
}

/// Returns the helper's counter, and then increments it.
#[inline]
fn count(helper: &Value, agent: &Agent) -> u64 {
    let field = view(helper, agent).count();
    field.set(field.get() + 1, agent);
    field.get() - 1
}

fn step(this: &Value, vm: &mut Vm) -> Completion<Option<Value>> {
    let helper = idle(this, vm)?;
    if helper.state().get() == DONE {
        return Ok(None);
    }
    helper.state().set(RUNNING, vm);
    let result = OPERATIONS[helper.operation().get() as usize](this, vm);
    match result {
        Ok(Some(_)) => view(this, vm).state().set(YIELDED, vm),
        _ => finish(view(this, vm), vm),
    }
    result
}

fn close(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    let helper = idle(this, vm)?;
    let (inner, source) = (inner(this, vm), Some(source(this, vm)).filter(|source| source.iterator.is_object()));
    let zipped = helper.argument().get().cast::<Zip>().map(|zip| Inputs(vm.root(zip)));
    let has_started = helper.state().get() == YIELDED;
    finish(helper, vm);
    helper.state().set(if has_started { RUNNING } else { DONE }, vm);
    let closed = match (inner.map_or(Ok(()), |inner| inner.close(vm)), source) {
        (Ok(()), Some(source)) => source.close(vm),
        (Err(throw), Some(source)) => Err(source.close_after(throw, vm)),
        (closed, None) => closed.and_then(|()| zipped.map_or(Ok(()), |inputs| inputs.close(Ok(()), vm))),
    };
    view(this, vm).state().set(DONE, vm);
    closed.map(|()| vm.step_result(None))
}

/// The source's next value, and the callback's result for it.
#[inline]
fn visit(helper: &Value, vm: &mut Vm) -> Completion<Option<(Value, Value)>> {
    let mut source = source(helper, vm);
    let Some(value) = source.step(vm)? else { return Ok(None) };
    let callback = vm.root(view(helper, vm).argument().get());
    let result = callback.call(&Value::undefined(), &[&value, &count(helper, vm).into()], vm);
    Ok(Some((value, result.map_err(|throw| source.close_after(throw, vm))?)))
}

fn next_mapped(helper: &Value, vm: &mut Vm) -> Completion<Option<Value>> {
    Ok(visit(helper, vm)?.map(|(_, mapped)| mapped))
}

fn next_accepted(helper: &Value, vm: &mut Vm) -> Completion<Option<Value>> {
    while let Some((value, answer)) = visit(helper, vm)? {
        if answer.to_boolean(vm) {
            return Ok(Some(value));
        }
    }
    Ok(None)
}

/// Counts one more value, and returns whether it is within the limit.
fn is_within_limit(helper: &Value, agent: &Agent) -> bool {
    Some(count(helper, agent) as f64) < view(helper, agent).argument().get().as_number()
}

fn next_taken(helper: &Value, vm: &mut Vm) -> Completion<Option<Value>> {
    let mut source = source(helper, vm);
    if is_within_limit(helper, vm) { source.step(vm) } else { source.close(vm).map(|()| None) }
}

fn next_kept(helper: &Value, vm: &mut Vm) -> Completion<Option<Value>> {
    let mut source = source(helper, vm);
    while is_within_limit(helper, vm) {
        vm.poll()?;
        if IteratorRecord::step_of(&source.iterator, &source.next, false, vm)?.is_none() {
            return Ok(None);
        }
    }
    source.step(vm)
}

fn next_flattened(helper: &Value, vm: &mut Vm) -> Completion<Option<Value>> {
    let close_source = |throw, vm: &mut Vm| source(helper, vm).close_after(throw, vm);
    loop {
        if let Some(mut inner) = inner(helper, vm)
            && let Some(value) = inner.step(vm).map_err(|throw| close_source(throw, vm))?
        {
            return Ok(Some(value));
        }
        let Some((_, mapped)) = visit(helper, vm)? else { return Ok(None) };
        let inner = mapped.require_object(vm).and_then(|mapped| flattenable(mapped, vm));
        set_inner(helper, inner.map_err(|throw| close_source(throw, vm))?, vm);
    }
}

fn next_concatenated(helper: &Value, vm: &mut Vm) -> Completion<Option<Value>> {
    loop {
        if let Some(value) = inner(helper, vm).map_or(Ok(None), |mut inner| inner.step(vm))? {
            return Ok(Some(value));
        }
        let (pairs, index) = (view(helper, vm).argument().get().expect::<List>(), 2 * count(helper, vm) as usize);
        if index == pairs.len() {
            return Ok(None);
        }
        set_inner(
            helper,
            IteratorRecord::from_method(&vm.root(pairs.get(index)), &vm.root(pairs.get(index + 1)), vm)?,
            vm,
        );
    }
}
