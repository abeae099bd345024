//! `Promise.all`, `allSettled`, `any` and `race`.
//!
//! Each function that waits for one input closes over a `CombinedInput`, which leads to the combined promise.
use super::{CONSTRUCTOR, Capability};
use crate::abstract_ops::promise::{coerce, plainly_thenable, pristine};
use crate::abstract_ops::{ErrorCreation, IteratorRecord, PromiseOps};
use crate::agent::{Agent, Completion, VectorOps};
use crate::builtins::{error, object};
use crate::cells::{
    ArrayObject, Attributes, Combination, CombinedInput, Key, NativeFunction, PlainObject, Vector, names,
};
use crate::gc::{Raw, Value};
use crate::object::{
    Calling, Functions, Instantiating, KeyConversions, Keys, NamedProperties, Native, PropertyAccess, Template,
    TypeChecks,
};
use crate::string::Strings;
use crate::upcalls::Vm;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Combinator {
    All,
    AllSettled,
    Any,
    Race,
}

static KEEP: Native = Native::new("", 1, |_, args, vm| record(&args[0], vm));
static KEEP_FULFILLED: Native = Native::new("", 1, |_, args, vm| record(&report(&args[0], false, vm), vm));
static KEEP_REJECTED: Native = Native::new("", 1, |_, args, vm| record(&report(&args[0], true, vm), vm));

impl Combinator {
    /// The functions that record an input's value and its reason. `None` means that this outcome settles the combined
    /// promise at once.
    fn recorders(self) -> [Option<&'static Native>; 2] {
        match self {
            Combinator::All => [Some(&KEEP), None],
            Combinator::AllSettled => [Some(&KEEP_FULFILLED), Some(&KEEP_REJECTED)],
            Combinator::Any => [None, Some(&KEEP)],
            Combinator::Race => [None, None],
        }
    }
}

pub fn combine(combinator: Combinator, constructor: &Value, iterable: &Value, vm: &mut Vm) -> Completion {
    let (promise, functions) = Capability::new(constructor, vm)?.into_parts(vm);
    let rejects = combinator == Combinator::Any;
    let finish = functions[usize::from(rejects)].raw(vm);
    // Start the count at 1, so that it cannot reach 0 before the loop over the inputs has ended.
    let combination = vm.root(Combination::new(promise.raw(vm), finish, rejects, Vector::empty(vm), 1, vm));
    let outcome = subscribe(combinator, constructor, iterable, &combination, &functions, vm).and_then(|()| {
        match count_down(combination.raw(vm).expect(), vm).filter(|_| combinator != Combinator::Race) {
            Some(error) if rejects => Err(vm.throw(error.raw(vm))),
            Some(values) => functions[0].call(&Value::undefined(), &[&values], vm).map(drop),
            None => Ok(()),
        }
    });
    if let Err(throw) = outcome {
        functions[1].call(&Value::undefined(), &[&vm.catch(throw)?], vm)?;
    }
    Ok(promise)
}

fn subscribe(
    combinator: Combinator,
    constructor: &Value,
    iterable: &Value,
    combination: &Value,
    functions: &[Value; 2],
    vm: &mut Vm,
) -> Completion<()> {
    let resolve = constructor.get_property(names::resolve, vm)?;
    resolve.require_callable(vm)?;
    // Another class's functions might throw, which would reject the promise that `then` makes.
    let is_plain = vm.is_intrinsic(constructor.raw(vm), &CONSTRUCTOR);
    let is_original = |it: NativeFunction| {
        std::ptr::eq(it.owner().get(), &CONSTRUCTOR)
            && it.native().get().name == "resolve"
            && vm.is_in_current_realm(it)
    };
    let only_coerces = is_plain && resolve.cast(vm).is_some_and(is_original);
    IteratorRecord::new(iterable, vm)?.for_each(vm, |item, vm| {
        let promise = if only_coerces { coerce(&item, vm)? } else { resolve.call(constructor, &[&item], vm)? };
        let combination = combination.raw(vm).expect::<Combination>();
        let input = CombinedInput::new(combination, combination.outcomes().get().length().get(), false, vm);
        combination.outcomes().get().push(Raw::UNDEFINED, vm)?;
        combination.remaining().set(combination.remaining().get() + 1, vm);
        let [on_fulfilled, on_rejected] = [0, 1].map(|side| match combinator.recorders()[side] {
            Some(recorder) => vm.root(vm.native_closure(recorder, input)),
            None => functions[side].dup(vm),
        });
        if let Some(promise) = pristine(&promise, vm).filter(|_| is_plain) {
            promise.then(on_fulfilled.raw(vm), on_rejected.raw(vm), Raw::UNDEFINED, vm);
            return Ok(());
        }
        let then = promise.get_property(names::then, vm)?;
        match plainly_thenable(&promise, &then, vm).filter(|_| is_plain) {
            Some(promise) => promise.then(on_fulfilled.raw(vm), on_rejected.raw(vm), Raw::UNDEFINED, vm),
            None => drop(then.call(&promise, &[&on_fulfilled, &on_rejected], vm)?),
        }
        Ok(())
    })
}

/// Counts one input as settled. After the last one, returns the value or the error for the combined promise.
fn count_down<'h>(combination: Combination<'h>, agent: &'h Agent) -> Option<Value> {
    combination.remaining().set(combination.remaining().get() - 1, agent);
    if combination.remaining().get() > 0 {
        return None;
    }
    let outcomes = combination.outcomes().get();
    let array = ArrayObject::new(agent.array_header(), outcomes.items().get(), outcomes.length().get(), agent);
    if !combination.rejects().get() {
        return Some(agent.root(array));
    }
    let error = agent.new_error(&error::AGGREGATE_PROTOTYPE, Some(agent.string("All promises were rejected")), None);
    error.object().put(&agent.key("errors"), array, Attributes::NON_ENUMERABLE, agent);
    Some(agent.root(error))
}

fn record(outcome: &Value, vm: &mut Vm) -> Completion {
    let input = vm.callee_data().expect::<CombinedInput>();
    if input.has_settled().get() {
        return Ok(Value::undefined());
    }
    input.has_settled().set(true, vm);
    let combination = input.combination().get();
    combination.outcomes().get().items().get().set(input.index().get() as usize, outcome.raw(vm), vm);
    match count_down(combination, vm) {
        Some(result) => vm.root(combination.finish().get()).call(&Value::undefined(), &[&result], vm),
        None => Ok(Value::undefined()),
    }
}

/// An item in the result of `allSettled`.
fn report(outcome: &Value, is_rejection: bool, agent: &Agent) -> Value {
    const STATUS: (Key, Attributes) = (names::status, Attributes::ALL);
    static FULFILLED: Template = Template::new(&object::PROTOTYPE, &[STATUS, (names::value, Attributes::ALL)]);
    static REJECTED: Template = Template::new(&object::PROTOTYPE, &[STATUS, (names::reason, Attributes::ALL)]);
    let (template, status) = if is_rejection { (&REJECTED, names::rejected) } else { (&FULFILLED, names::fulfilled) };
    let report = PlainObject::new(template, agent).object();
    report.fixed_slot(0).set(status.to_raw(agent), agent);
    report.fixed_slot(1).set(outcome.raw(agent), agent);
    agent.root(report)
}
