//! `DisposableStack`, `AsyncDisposableStack`, and what `using` needs at run time.
//! <https://tc39.es/proposal-explicit-resource-management/>
use super::requires_new;
use crate::abstract_ops::disposal::{dispose_method, suppress};
use crate::abstract_ops::promise::promise_from;
use crate::abstract_ops::{PromiseOps, promise};
use crate::agent::{Agent, Completion, Safepoints};
use crate::cells::{DisposableStackObject, Disposal, Object, PromiseObject, Resource};
use crate::gc::{Raw, Value};
use crate::object::{Args, Builtin, Calling, Constructors, Describing, Functions, Native, PropertySpec, TypeChecks};
use crate::upcalls::Vm;
use easy_ext::ext;

macro_rules! stack_class {
    ($name:literal, $constructor:ident, $prototype:ident, $is_async:literal, $dispose:literal, $symbol:literal, $run:ident) => {
        pub static $constructor: Builtin = Builtin::constructor(
            $name,
            0,
            requires_new,
            construct::<$is_async>,
            &[&[PropertySpec::prototype(&$prototype)]],
        );

        static $prototype: Builtin = Builtin::object(
            concat!($name, ".prototype"),
            &[&[
                PropertySpec::object("constructor", &$constructor),
                PropertySpec::method("use", 1, use_resource::<$is_async>),
                PropertySpec::method($dispose, 0, $run),
                PropertySpec::method("adopt", 2, |this, args, vm| {
                    add_callback(this, $is_async, &args[1], Some(&args[0]), vm)
                }),
                PropertySpec::method("defer", 1, |this, args, vm| add_callback(this, $is_async, &args[0], None, vm)),
                PropertySpec::method("move", 0, move_resources::<$is_async>),
                PropertySpec::getter("get disposed", |this, _, vm| {
                    Ok(stack(this, $is_async, vm)?.is_disposed().get().into())
                }),
                PropertySpec::Alias($symbol, $dispose),
                PropertySpec::tag($name),
            ]],
        );
    };
}

stack_class!("DisposableStack", STACK, PROTOTYPE, false, "dispose", "@@dispose", dispose);
stack_class!(
    "AsyncDisposableStack",
    ASYNC_STACK,
    ASYNC_PROTOTYPE,
    true,
    "disposeAsync",
    "@@asyncDispose",
    dispose_async
);

fn prototype(is_async: bool) -> &'static Builtin {
    if is_async { &ASYNC_PROTOTYPE } else { &PROTOTYPE }
}

fn stack<'h>(this: &Value, is_async: bool, agent: &'h Agent) -> Completion<DisposableStackObject<'h>> {
    let stack = this.cast::<DisposableStackObject>(agent).filter(|stack| stack.is_async().get() == is_async);
    stack.ok_or_else(|| agent.incompatible_receiver(this))
}

fn open_stack<'h>(this: &Value, is_async: bool, agent: &'h Agent) -> Completion<DisposableStackObject<'h>> {
    let stack = Some(stack(this, is_async, agent)?).filter(|stack| !stack.is_disposed().get());
    stack.ok_or_else(|| agent.reference_error("The stack has already been disposed"))
}

#[ext]
impl<'h> DisposableStackObject<'h> {
    fn push(self, method: Raw<'h>, this: Raw<'h>, argument: Raw<'h>, agent: &'h Agent) {
        self.newest().set(Some(Resource::new(method, this, argument, self.newest().get(), agent)), agent);
    }

    /// Marks the stack disposed, and returns its list of resources.
    fn take(self, agent: &'h Agent) -> Option<Resource<'h>> {
        let newest = self.newest().get().filter(|_| !self.is_disposed().get());
        self.newest().set(None, agent);
        self.is_disposed().set(true, agent);
        newest
    }
}

fn construct<const IS_ASYNC: bool>(new_target: &Object, _: &Args, vm: &mut Vm) -> Completion {
    let prototype = new_target.prototype_for_instance(prototype(IS_ASYNC), vm)?;
    Ok(vm.root(DisposableStackObject::new(&prototype, None, IS_ASYNC, false, vm)))
}

fn use_resource<const IS_ASYNC: bool>(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    open_stack(this, IS_ASYNC, vm)?;
    let method = dispose_method(&args[0], IS_ASYNC, vm)?;
    if IS_ASYNC || !method.is_undefined() {
        stack(this, IS_ASYNC, vm)?.push(method.raw(vm), args[0].raw(vm), Raw::EMPTY, vm);
    }
    Ok(args[0].dup(vm))
}

fn add_callback(this: &Value, is_async: bool, callback: &Value, argument: Option<&Value>, agent: &Agent) -> Completion {
    let (stack, argument) = (open_stack(this, is_async, agent)?, argument.map_or(Raw::EMPTY, |value| value.raw(agent)));
    stack.push(callback.require_callable(agent)?.raw(agent).raw(), Raw::UNDEFINED, argument, agent);
    Ok(agent.root(argument.or_undefined()))
}

fn move_resources<const IS_ASYNC: bool>(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    let newest = open_stack(this, IS_ASYNC, vm)?.take(vm);
    Ok(vm.root(DisposableStackObject::new(prototype(IS_ASYNC), newest, IS_ASYNC, false, vm)))
}

fn view<'h>(disposal: &Value, agent: &'h Agent) -> Disposal<'h> {
    disposal.raw(agent).expect()
}

fn note_failure(disposal: &Value, error: Value, agent: &Agent) -> Completion<()> {
    let earlier = agent.root(view(disposal, agent).error().get());
    let error = if earlier.is_empty() { error } else { suppress(&error, &earlier, agent)? };
    view(disposal, agent).error().set(error.raw(agent), agent);
    Ok(())
}

/// Disposes of resources until one's method returns normally, and returns that result. Returns `None` when all are
/// done.
fn dispose_next(disposal: &Value, vm: &mut Vm) -> Completion<Option<Value>> {
    while let Some(resource) = view(disposal, vm).remaining().get() {
        view(disposal, vm).remaining().set(resource.older().get(), vm);
        let [method, this, argument] =
            [resource.method(), resource.this(), resource.argument()].map(|it| vm.root(it.get()));
        vm.poll()?;
        if method.is_undefined() {
            view(disposal, vm).needs_await().set(true, vm);
            continue;
        }
        match method.call(&this, &[&argument][..usize::from(!argument.is_empty())], vm) {
            Ok(result) => return Ok(Some(result)),
            Err(throw) => note_failure(disposal, vm.catch(throw)?, vm)?,
        }
    }
    Ok(None)
}

fn outcome(disposal: &Value, agent: &Agent) -> Completion {
    let error = view(disposal, agent).error().get();
    if error.is_empty() { Ok(Value::undefined()) } else { Err(agent.throw(error)) }
}

fn begin(stack: DisposableStackObject, promise: &Value, agent: &Agent) -> Value {
    agent.root(Disposal::new(promise.raw(agent), stack.take(agent), Raw::EMPTY, false, false, agent))
}

fn dispose(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    let disposal = begin(stack(this, false, vm)?, &Value::undefined(), vm);
    while dispose_next(&disposal, vm)?.is_some() {}
    outcome(&disposal, vm)
}

fn dispose_async(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    promise_from(vm, |done, vm| proceed(&begin(stack(this, true, vm)?, done, vm), vm).map(drop))
}

/// Continues an async disposal until it has to await, or has finished.
fn proceed(disposal: &Value, vm: &mut Vm) -> Completion {
    static ON_FULFILLED: Native = Native::new("", 1, |_, _, vm| proceed(&vm.root(vm.callee_data()), vm));
    static ON_REJECTED: Native = Native::new("", 1, |_, args, vm| {
        let disposal = vm.root(vm.callee_data());
        note_failure(&disposal, args[0].dup(vm), vm).and_then(|()| proceed(&disposal, vm))
    });
    loop {
        let result = dispose_next(disposal, vm)?;
        let state = view(disposal, vm);
        let owes_await = state.needs_await().get() && !state.has_awaited().get();
        let Some(result) = result.or(owes_await.then(Value::undefined)) else {
            promise::complete(&vm.root(state.promise().get()), outcome(disposal, vm), vm)?;
            return Ok(Value::undefined());
        };
        state.has_awaited().set(true, vm);
        match promise::coerce(&result, vm) {
            Ok(awaited) => {
                let handler = |native| vm.native_closure(native, disposal.raw(vm)).raw();
                awaited.raw(vm).expect::<PromiseObject>().then(
                    handler(&ON_FULFILLED),
                    handler(&ON_REJECTED),
                    Raw::UNDEFINED,
                    vm,
                );
                return Ok(Value::undefined());
            }
            Err(throw) => note_failure(disposal, vm.catch(throw)?, vm)?,
        }
    }
}
