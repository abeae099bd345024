//! The core of promises, which `await` and the `Promise` built-in share.
use super::async_generator;
use crate::agent::{Agent, Completion, LimitedList, VectorOps};
use crate::cells::{
    AsObject, AsyncGeneratorObject, Blueprint, NativeFunction, Object, PromiseObject, RawObject, Reaction, VariableBox,
    Vector, names,
};
use crate::code::{Coroutine, Resumption};
use crate::gc::{List, Raw, Value};
use crate::object::{
    Args, CachePlanning, CachedAccess, Calling, Functions, Instantiating, InternalMethods, NamedProperties, Native,
    PropertyAccess, ShapeOps, TypeChecks,
};
use crate::realm::Intrinsic;
use crate::upcalls;
use crate::upcalls::Vm;
use easy_ext::ext;

/// How many unhandled rejections a VM remembers from one turn to the next. Only the oldest is ever reported, but the
/// host may still handle some.
const REMEMBERED_REJECTIONS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PromiseState {
    Pending,
    Fulfilled,
    Rejected,
}

#[ext(PromiseOps)]
impl<'h> PromiseObject<'h> {
    pub fn pending(prototype: impl Blueprint<'h, Context = Agent>, agent: &'h Agent) -> Self {
        PromiseObject::new(prototype, PromiseState::Pending as u32, Raw::UNDEFINED, false, agent)
    }

    #[inline]
    pub fn status(self) -> PromiseState {
        [PromiseState::Pending, PromiseState::Fulfilled, PromiseState::Rejected][self.state().get() as usize]
    }

    /// Fulfils or rejects a promise with exactly this value. One that has settled is left alone.
    pub fn settle(self, value: Raw<'h>, is_rejection: bool, agent: &'h Agent) -> Completion<()> {
        if self.status() != PromiseState::Pending {
            return Ok(());
        }
        let (mut newest, mut oldest) = (self.value().get().cast::<Reaction>(), None);
        while let Some(reaction) = newest {
            newest = reaction.next().get();
            reaction.next().set(oldest.replace(reaction), agent);
        }
        self.state().set(if is_rejection { PromiseState::Rejected } else { PromiseState::Fulfilled } as u32, agent);
        self.value().set(value, agent);
        while let Some(reaction) = oldest {
            oldest = reaction.next().get();
            reaction.next().set(None, agent);
            agent.enqueue_job_in(reaction.context().get(), [reaction.raw(), value, is_rejection.into()]);
        }
        if is_rejection && !self.is_handled().get() { agent.note_unhandled(self) } else { Ok(()) }
    }

    /// `PerformPromiseThen`. A handler is callable or undefined, and `result` is as in `Reaction`.
    pub fn then(self, on_fulfilled: Raw<'h>, on_rejected: Raw<'h>, result: Raw<'h>, agent: &'h Agent) {
        self.is_handled().set(true, agent);
        let reaction =
            |next| Reaction::new(on_fulfilled, on_rejected, result, next, agent.async_context(), agent).raw();
        match self.status() {
            PromiseState::Pending => self.value().set(reaction(self.value().get().cast()), agent),
            state => {
                let target = if on_fulfilled.cast::<Coroutine>().is_some() { on_fulfilled } else { reaction(None) };
                agent.enqueue_job([target, self.value().get(), (state == PromiseState::Rejected).into()]);
            }
        }
    }
}

#[ext(Promises)]
impl Agent {
    /// A pending promise.
    pub fn new_promise(&self) -> Object {
        PromiseObject::pending(Intrinsic::PromisePrototype.builtin(), self).root(self)
    }

    /// The promises that were rejected since the last call and that nothing has handled, oldest first. Each comes
    /// with the async context in which it was rejected.
    pub fn take_unhandled_rejections(&self) -> Vec<[Value; 2]> {
        let promises = self.unhandled_rejections().map(|entry| split_entry(entry).map(|it| self.root(it))).collect();
        self.jobs.unhandled_rejections.clear();
        promises
    }

    /// Drops all but the oldest few unhandled rejections, since a host without an event loop never takes them.
    pub fn trim_rejections(&self) {
        let Some(rejected) = self.jobs.unhandled_rejections.get(self).cast::<Vector>() else { return };
        let kept = || self.unhandled_rejections().take(REMEMBERED_REJECTIONS);
        if kept().count() < rejected.len() {
            let items = List::of(&kept().collect::<Vec<_>>(), self);
            self.jobs.unhandled_rejections.set(Vector::new(items, items.len() as u32, self), self);
        }
    }

    /// `CreateResolvingFunctions`. They share a box, which holds the promise until one is called.
    pub fn resolving_functions(&self, promise: &Value) -> [Value; 2] {
        static RESOLVE: Native = Native::new("", 1, |_, args, vm| settle_once(resolve, args, vm));
        static REJECT: Native = Native::new("", 1, |_, args, vm| settle_once(reject, args, vm));
        let shared = VariableBox::new(promise.raw(self), self);
        [&RESOLVE, &REJECT].map(|native| self.root(self.native_closure(native, shared)))
    }
}

#[ext]
impl Agent {
    fn note_unhandled<'h>(&'h self, promise: PromiseObject<'h>) -> Completion<()> {
        let mut rejected =
            self.jobs.unhandled_rejections.get(self).cast::<Vector>().unwrap_or_else(|| Vector::empty(self));
        // Most rejections are handled soon. Drop those before growing the list, so that a long run of jobs does not
        // keep them all.
        if rejected.len() >= 64 && rejected.len() == rejected.items().get().len() {
            let unhandled: Vec<Raw> = self.unhandled_rejections().collect();
            let items = List::of(&unhandled, self).resized(0, unhandled.len() * 2, self)?;
            rejected = Vector::new(items, unhandled.len() as u32, self);
        }
        self.jobs.unhandled_rejections.set(rejected, self);
        let context = self.async_context();
        rejected.push(
            if context.is_undefined() { promise.raw() } else { List::of(&[promise.raw(), context], self).raw() },
            self,
        )
    }

    fn unhandled_rejections(&self) -> impl Iterator<Item = Raw<'_>> {
        let rejected = self.jobs.unhandled_rejections.get(self).cast::<Vector>().into_iter().flat_map(Vector::iter);
        rejected.filter(|&entry| !split_entry(entry)[0].expect::<PromiseObject>().is_handled().get())
    }
}

/// An entry of the unhandled rejections is a promise, or a list of a promise and its async context.
fn split_entry(entry: Raw<'_>) -> [Raw<'_>; 2] {
    entry.cast::<List>().map_or([entry, Raw::UNDEFINED], |pair| [pair.get(0), pair.get(1)])
}

fn settle_once(settle: fn(&Value, &Value, &mut Vm) -> Completion<()>, args: &Args, vm: &mut Vm) -> Completion {
    let shared = vm.callee_data().expect::<VariableBox>().value();
    let promise = vm.root(shared.get());
    shared.set(Raw::UNDEFINED, vm);
    if promise.is_object() {
        settle(&promise, &args[0], vm)?;
    }
    Ok(Value::undefined())
}

/// `promise` must be a `PromiseObject`, as everywhere in this file.
pub fn reject(promise: &Value, reason: &Value, vm: &mut Vm) -> Completion<()> {
    if let Some(hooks) = vm.throw_watcher() {
        hooks.rejecting(promise, reason, vm)?;
    }
    promise.raw(vm).expect::<PromiseObject>().settle(reason.raw(vm), true, vm)
}

/// What a promise's resolve function does.
pub fn resolve(promise: &Value, resolution: &Value, vm: &mut Vm) -> Completion<()> {
    let then = match resolution.as_object() {
        Some(_) if resolution.is(promise) => Err(vm.type_error("Chaining cycle detected for promise #<Promise>")),
        Some(thenable) => thenable.get(names::then, vm),
        None => Ok(Value::undefined()),
    };
    match then {
        Ok(then) if then.is_callable(vm) => vm.enqueue_job([promise.raw(vm), resolution.raw(vm), then.raw(vm)]),
        Ok(_) => promise.raw(vm).expect::<PromiseObject>().settle(resolution.raw(vm), false, vm)?,
        Err(throw) => reject(promise, &vm.catch(throw)?, vm)?,
    }
    Ok(())
}

/// Resolves a promise with a result, or rejects it with the exception.
pub fn complete(promise: &Value, outcome: Completion, vm: &mut Vm) -> Completion<()> {
    match outcome {
        Ok(value) => resolve(promise, &value, vm),
        Err(throw) => reject(promise, &vm.catch(throw)?, vm),
    }
}

/// `PromiseResolve` for the realm's own `Promise`.
pub fn coerce(value: &Value, vm: &mut Vm) -> Completion {
    if pristine(value, vm).is_some() {
        return Ok(value.dup(vm));
    }
    if value.cast::<PromiseObject>(vm).is_some() {
        let constructor = value.get_property(names::constructor, vm)?;
        if vm.is_intrinsic(constructor.raw(vm), Intrinsic::Promise.builtin()) {
            return Ok(value.dup(vm));
        }
    }
    let promise = vm.new_promise();
    resolve(&promise, value, vm)?;
    Ok(promise.into())
}

/// `Await`: arranges to resume the coroutine once `value` has settled.
pub fn wait_for(value: &Value, coroutine: &Value, vm: &mut Vm) -> Completion<()> {
    if value.is_object() {
        let promise = coerce(value, vm)?;
        promise.raw(vm).expect::<PromiseObject>().then(coroutine.raw(vm), Raw::UNDEFINED, Raw::UNDEFINED, vm);
    } else {
        vm.enqueue_job([coroutine.raw(vm), value.raw(vm), Raw::FALSE]);
    }
    Ok(())
}

pub(super) fn resume_awaiter(coroutine: &Value, value: &Value, is_rejection: bool, vm: &mut Vm) -> Completion<()> {
    let how = if is_rejection { Resumption::Throw } else { Resumption::Next };
    let owner = coroutine.raw(vm).expect::<Coroutine>().owner().get();
    match owner.cast::<AsyncGeneratorObject>() {
        Some(generator) => async_generator::resume(&generator.root(vm), how, value, vm),
        None => upcalls::resume(coroutine, how, value, vm).map(drop),
    }
}

pub(super) fn run_reaction(reaction: &Value, value: &Value, is_rejection: bool, vm: &mut Vm) -> Completion<()> {
    let reaction = reaction.raw(vm).expect::<Reaction>();
    if reaction.on_fulfilled().get().cast::<Coroutine>().is_some() {
        return resume_awaiter(&vm.root(reaction.on_fulfilled().get()), value, is_rejection, vm);
    }
    let handler = vm.root(if is_rejection { reaction.on_rejected() } else { reaction.on_fulfilled() }.get());
    let result = vm.root(reaction.result().get());
    let (outcome, is_rejection) = if handler.is_undefined() {
        (value.dup(vm), is_rejection)
    } else {
        vm.throw_watcher().inspect(|hooks| hooks.reacting(&handler, &result, vm));
        match handler.call(&Value::undefined(), &[value], vm) {
            Ok(outcome) => (outcome, false),
            Err(throw) if result.is_undefined() => return Err(throw),
            Err(throw) => (vm.catch(throw)?, true),
        }
    };
    match result.cast::<List>(vm) {
        Some(capability) => {
            vm.root(capability.get(1 + usize::from(is_rejection))).call(&Value::undefined(), &[&outcome], vm).map(drop)
        }
        None if result.is_undefined() => Ok(()),
        None if is_rejection => reject(&result, &outcome, vm),
        None => resolve(&result, &outcome, vm),
    }
}

pub(super) fn run_thenable_job(promise: &Value, thenable: &Value, then: &Value, vm: &mut Vm) -> Completion<()> {
    match plainly_thenable(thenable, then, vm) {
        Some(thenable) => thenable.then(Raw::UNDEFINED, Raw::UNDEFINED, promise.raw(vm), vm),
        None => run_executor(promise, then, thenable, vm)?,
    }
    Ok(())
}

/// Calls a function with a promise's resolving functions. What it throws rejects the promise.
pub fn run_executor(promise: &Value, executor: &Value, this: &Value, vm: &mut Vm) -> Completion<()> {
    let [on_fulfilled, on_rejected] = vm.resolving_functions(promise);
    if let Err(throw) = executor.call(this, &[&on_fulfilled, &on_rejected], vm) {
        on_rejected.call(&Value::undefined(), &[&vm.catch(throw)?], vm)?;
    }
    Ok(())
}

/// Returns a new promise, which `start` arranges to settle. It is rejected if `start` throws.
pub fn promise_from(vm: &mut Vm, start: impl FnOnce(&Value, &mut Vm) -> Completion<()>) -> Completion {
    let answer = Value::from(vm.new_promise());
    start(&answer, vm).or_else(|throw| complete(&answer, Err(throw), vm)).map(|()| answer)
}

/// The promise, if calling this `then` on it would do no more than add a reaction and make a plain promise.
pub fn plainly_thenable<'h>(value: &Value, then: &Value, agent: &'h Agent) -> Option<PromiseObject<'h>> {
    let (promise, then) = (value.cast::<PromiseObject>(agent)?, then.cast::<NativeFunction>(agent)?);
    let is_original = std::ptr::eq(then.owner().get(), Intrinsic::PromisePrototype.builtin())
        && then.native().get().name == "then"
        && agent.is_in_current_realm(then);
    let is_known = || agent.caches.find_load(promise.object(), pristine_number(agent)).is_some();
    (is_original && (is_known() || agent.has_default_species(promise.object(), Intrinsic::Promise.builtin())))
        .then_some(promise)
}

/// The number under which the cache of loads says that a promise is `pristine` in this realm. No atom is this high.
#[inline]
fn pristine_number(agent: &Agent) -> u32 {
    1 << 31 | agent.realm().id.0
}

/// The value as a promise, if it has no properties of its own and `plainly_thenable` holds for the `then` that it inherits.
#[inline]
pub fn pristine<'h>(value: &Value, agent: &'h Agent) -> Option<PromiseObject<'h>> {
    let (promise, number) = (value.cast::<PromiseObject>(agent)?, pristine_number(agent));
    (agent.caches.find_load(promise.object(), number).is_some() || check_pristine(value, number, agent).is_some())
        .then_some(promise)
}

#[inline(never)]
fn check_pristine(value: &Value, number: u32, agent: &Agent) -> Option<()> {
    let is_bare = |it: &RawObject| !it.has_dictionary_shape(agent) && it.named_count(agent) == 0;
    let promise = value.cast(agent).filter(is_bare)?;
    plainly_thenable(value, &agent.root(agent.load_through_cache(promise, names::then)?), agent)?;
    agent.intrinsic(Intrinsic::Promise.builtin()).watch_chain(names::symbol_species, agent)?;
    agent.remember_verdict(promise, number, true, [names::then, names::constructor, names::symbol_species]);
    Some(())
}
