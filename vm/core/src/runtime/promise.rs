//! The core of promises, which `await` and the `Promise` built-in share.
use super::{Js, Vm};
use crate::builtins::{async_generator, promise};
use crate::heap::{
    AsyncGeneratorObject, Coroutine, Heap, List, Named, Object, PromiseObject, Raw, Reaction, Value, VariableBox,
    Vector,
};
use crate::interpreter::Resumption;
use crate::object::{Args, Blueprint, Native};
use crate::string::names;

/// How many unhandled rejections a VM remembers from one turn to the next. Only the oldest is ever reported, but the
/// host may still handle some.
const REMEMBERED_REJECTIONS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PromiseState {
    Pending,
    Fulfilled,
    Rejected,
}

impl<'h> PromiseObject<'h> {
    pub fn pending(prototype: impl Blueprint<'h>, heap: &'h Heap) -> Self {
        PromiseObject::new(prototype, PromiseState::Pending as u32, Raw::UNDEFINED, false, heap)
    }

    pub fn status(self) -> PromiseState {
        [PromiseState::Pending, PromiseState::Fulfilled, PromiseState::Rejected][self.state().get() as usize]
    }

    /// Fulfils or rejects a promise with exactly this value. One that has settled is left alone.
    pub fn settle(self, value: Raw<'h>, is_rejection: bool, heap: &'h Heap) -> Js<()> {
        if self.status() != PromiseState::Pending {
            return Ok(());
        }
        let (mut newest, mut oldest) = (self.value().get().cast::<Reaction>(), None);
        while let Some(reaction) = newest {
            newest = reaction.next().get();
            reaction.next().set(oldest.replace(reaction), heap);
        }
        self.state().set(if is_rejection { PromiseState::Rejected } else { PromiseState::Fulfilled } as u32, heap);
        self.value().set(value, heap);
        while let Some(reaction) = oldest {
            oldest = reaction.next().get();
            reaction.next().set(None, heap);
            heap.enqueue_job([reaction.raw(), value, is_rejection.into()]);
        }
        if is_rejection && !self.is_handled().get() { heap.note_unhandled(self) } else { Ok(()) }
    }

    /// `PerformPromiseThen`. A handler is callable or undefined, and `result` is as in `Reaction`.
    pub fn then(self, on_fulfilled: Raw<'h>, on_rejected: Raw<'h>, result: Raw<'h>, heap: &'h Heap) {
        self.is_handled().set(true, heap);
        let reaction = |next| Reaction::new(on_fulfilled, on_rejected, result, next, heap).raw();
        match self.status() {
            PromiseState::Pending => self.value().set(reaction(self.value().get().cast()), heap),
            state => {
                let target = if on_fulfilled.cast::<Coroutine>().is_some() { on_fulfilled } else { reaction(None) };
                heap.enqueue_job([target, self.value().get(), (state == PromiseState::Rejected).into()]);
            }
        }
    }
}

impl Heap {
    /// A pending promise.
    pub fn new_promise(&self) -> Object {
        PromiseObject::pending(&promise::PROTOTYPE, self).root(self)
    }

    fn note_unhandled<'h>(&'h self, promise: PromiseObject<'h>) -> Js<()> {
        let mut rejected =
            self.named(Named::UnhandledRejections).cast::<Vector>().unwrap_or_else(|| Vector::empty(self));
        // Most are handled at once, so a long run of jobs must not keep them all.
        if rejected.len() >= 64 && rejected.len() == rejected.items().get().len() {
            let unhandled: Vec<Raw> = self.unhandled_rejections().map(PromiseObject::raw).collect();
            let items = List::of(&unhandled, self).resized(0, unhandled.len() * 2, self)?;
            rejected = Vector::new(items, unhandled.len() as u32, self);
        }
        self.set_named(Named::UnhandledRejections, rejected.raw());
        rejected.push(promise.raw(), self)
    }

    fn unhandled_rejections(&self) -> impl Iterator<Item = PromiseObject<'_>> {
        let rejected = self.named(Named::UnhandledRejections).cast::<Vector>().into_iter().flat_map(Vector::iter);
        rejected.map(Raw::expect::<PromiseObject>).filter(|promise| !promise.is_handled().get())
    }

    /// The reason of the oldest rejection that nothing has handled since the last call.
    pub fn take_unhandled_rejection(&self) -> Option<Value> {
        let oldest = self.unhandled_rejections().next().map(|promise| self.root(promise.value().get()));
        self.set_named(Named::UnhandledRejections, Raw::UNDEFINED);
        oldest
    }

    /// A host without an event loop never takes the rejections, so all but the oldest few must go.
    pub(super) fn trim_rejections(&self) {
        let Some(rejected) = self.named(Named::UnhandledRejections).cast::<Vector>() else { return };
        let kept = || self.unhandled_rejections().take(REMEMBERED_REJECTIONS).map(PromiseObject::raw);
        if kept().count() < rejected.len() {
            let items = List::of(&kept().collect::<Vec<_>>(), self);
            self.set_named(Named::UnhandledRejections, Vector::new(items, items.len() as u32, self).raw());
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

fn settle_once(settle: fn(&Value, &Value, &mut Vm) -> Js<()>, args: &Args, vm: &mut Vm) -> Js {
    let shared = vm.callee_data().expect::<VariableBox>().value();
    let promise = vm.root(shared.get());
    shared.set(Raw::UNDEFINED, vm);
    if promise.is_object() {
        settle(&promise, &args[0], vm)?;
    }
    Ok(Value::undefined())
}

/// `promise` must be a `PromiseObject`, as everywhere in this file.
pub fn reject(promise: &Value, reason: &Value, vm: &mut Vm) -> Js<()> {
    promise.raw(vm).expect::<PromiseObject>().settle(reason.raw(vm), true, vm)
}

/// What a promise's resolve function does.
pub fn resolve(promise: &Value, resolution: &Value, vm: &mut Vm) -> Js<()> {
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
pub fn complete(promise: &Value, outcome: Js, vm: &mut Vm) -> Js<()> {
    match outcome {
        Ok(value) => resolve(promise, &value, vm),
        Err(throw) => reject(promise, &vm.catch(throw)?, vm),
    }
}

/// `PromiseResolve` for the realm's own `Promise`.
pub fn coerce(value: &Value, vm: &mut Vm) -> Js {
    if value.cast::<PromiseObject>(vm).is_some() {
        let constructor = value.get_property(names::constructor, vm)?;
        if vm.is_intrinsic(constructor.raw(vm), &promise::CONSTRUCTOR) {
            return Ok(value.dup(vm));
        }
    }
    let promise = vm.new_promise();
    resolve(&promise, value, vm)?;
    Ok(promise.into())
}

/// `Await`: has the coroutine resumed once `value` has settled.
pub fn wait_for(value: &Value, coroutine: &Value, vm: &mut Vm) -> Js<()> {
    if value.is_object() {
        let promise = coerce(value, vm)?;
        promise.raw(vm).expect::<PromiseObject>().then(coroutine.raw(vm), Raw::UNDEFINED, Raw::UNDEFINED, vm);
    } else {
        vm.enqueue_job([coroutine.raw(vm), value.raw(vm), Raw::FALSE]);
    }
    Ok(())
}

pub(super) fn resume_awaiter(coroutine: &Value, value: &Value, is_rejection: bool, vm: &mut Vm) -> Js<()> {
    let how = if is_rejection { Resumption::Throw } else { Resumption::Next };
    let owner = coroutine.raw(vm).expect::<Coroutine>().owner().get();
    match owner.cast::<AsyncGeneratorObject>() {
        Some(generator) => async_generator::resume(&generator.root(vm), how, value, vm),
        None => vm.resume(coroutine, how, value).map(drop),
    }
}

pub(super) fn run_reaction(reaction: &Value, value: &Value, is_rejection: bool, vm: &mut Vm) -> Js<()> {
    let reaction = reaction.raw(vm).expect::<Reaction>();
    if reaction.on_fulfilled().get().cast::<Coroutine>().is_some() {
        return resume_awaiter(&vm.root(reaction.on_fulfilled().get()), value, is_rejection, vm);
    }
    let handler = vm.root(if is_rejection { reaction.on_rejected() } else { reaction.on_fulfilled() }.get());
    let result = vm.root(reaction.result().get());
    let (outcome, is_rejection) = if handler.is_undefined() {
        (value.dup(vm), is_rejection)
    } else {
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

pub(super) fn run_thenable_job(promise: &Value, thenable: &Value, then: &Value, vm: &mut Vm) -> Js<()> {
    match promise::plainly_thenable(thenable, then, vm) {
        Some(thenable) => thenable.then(Raw::UNDEFINED, Raw::UNDEFINED, promise.raw(vm), vm),
        None => run_executor(promise, then, thenable, vm)?,
    }
    Ok(())
}

/// Calls a function with a promise's resolving functions. What it throws rejects the promise.
pub fn run_executor(promise: &Value, executor: &Value, this: &Value, vm: &mut Vm) -> Js<()> {
    let [on_fulfilled, on_rejected] = vm.resolving_functions(promise);
    if let Err(throw) = executor.call(this, &[&on_fulfilled, &on_rejected], vm) {
        on_rejected.call(&Value::undefined(), &[&vm.catch(throw)?], vm)?;
    }
    Ok(())
}
