//! `DisposableStack`, `AsyncDisposableStack`, and what `using` needs at run time.
//! <https://tc39.es/proposal-explicit-resource-management/>
use super::async_iterator::promise_from;
use super::{error, requires_new};
use crate::heap::{DisposableStackObject, Disposal, Heap, Object, PromiseObject, Raw, Resource, Value};
use crate::object::{Args, Attributes, Native};
use crate::runtime::{Builtin, Js, Row, Vm, promise};
use crate::string::names;

macro_rules! stack_class {
    ($name:literal, $constructor:ident, $prototype:ident, $is_async:literal, $dispose:literal, $symbol:literal, $run:ident) => {
        pub static $constructor: Builtin =
            Builtin::constructor($name, 0, requires_new, construct::<$is_async>, &[&[Row::prototype(&$prototype)]]);

        static $prototype: Builtin = Builtin::object(
            concat!($name, ".prototype"),
            &[&[
                Row::object("constructor", &$constructor),
                Row::method("use", 1, use_resource::<$is_async>),
                Row::method($dispose, 0, $run),
                Row::method("adopt", 2, |this, args, vm| add_callback(this, $is_async, &args[1], Some(&args[0]), vm)),
                Row::method("defer", 1, |this, args, vm| add_callback(this, $is_async, &args[0], None, vm)),
                Row::method("move", 0, move_resources::<$is_async>),
                Row::getter("get disposed", |this, _, vm| Ok(stack(this, $is_async, vm)?.is_disposed().get().into())),
                Row::Alias($symbol, $dispose),
                Row::tag($name),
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

/// `GetDisposeMethod`, which gives undefined for a value that is nullish, and so needs no disposal.
pub fn dispose_method(value: &Value, is_async: bool, vm: &mut Vm) -> Js {
    /// Stands in for an async method: what the plain one returns is not awaited, and what it throws is.
    static CALL_PLAIN: Native = Native::new("", 0, |this, _, vm| {
        let method = vm.root(vm.callee_data());
        promise_from(vm, |done, vm| {
            method.call(this, &[], vm).and_then(|_| promise::resolve(done, &Value::undefined(), vm))
        })
    });
    if value.is_nullish() {
        return Ok(Value::undefined());
    }
    value.require_object(vm)?;
    if is_async && let Some(method) = value.get_method(names::symbol_async_dispose, vm)? {
        return Ok(method);
    }
    let method = value.get_method(names::symbol_dispose, vm)?.ok_or_else(|| vm.is_not(value, "disposable"))?;
    Ok(if is_async { vm.root(vm.native_closure(&CALL_PLAIN, method.raw(vm))) } else { method })
}

/// The error for a disposal that failed while another error was on its way.
pub fn suppress(error: &Value, suppressed: &Value, heap: &Heap) -> Js {
    let message = heap.string("An error was suppressed during disposal");
    let both = heap.new_error(&error::SUPPRESSED_PROTOTYPE, Some(message), None).object();
    both.put(&heap.key("error"), error.raw(heap), Attributes::HIDDEN, heap);
    both.put(&heap.key("suppressed"), suppressed.raw(heap), Attributes::HIDDEN, heap);
    Ok(heap.root(both))
}

fn prototype(is_async: bool) -> &'static Builtin {
    if is_async { &ASYNC_PROTOTYPE } else { &PROTOTYPE }
}

fn stack<'h>(this: &Value, is_async: bool, heap: &'h Heap) -> Js<DisposableStackObject<'h>> {
    let stack = this.cast::<DisposableStackObject>(heap).filter(|stack| stack.is_async().get() == is_async);
    stack.ok_or_else(|| heap.incompatible_receiver(this))
}

fn open_stack<'h>(this: &Value, is_async: bool, heap: &'h Heap) -> Js<DisposableStackObject<'h>> {
    let stack = Some(stack(this, is_async, heap)?).filter(|stack| !stack.is_disposed().get());
    stack.ok_or_else(|| heap.reference_error("The stack has already been disposed"))
}

impl<'h> DisposableStackObject<'h> {
    fn push(self, method: Raw<'h>, this: Raw<'h>, argument: Raw<'h>, heap: &'h Heap) {
        self.newest().set(Some(Resource::new(method, this, argument, self.newest().get(), heap)), heap);
    }

    /// Marks it disposed, and gives up its resources.
    fn take(self, heap: &'h Heap) -> Option<Resource<'h>> {
        let newest = self.newest().get().filter(|_| !self.is_disposed().get());
        self.newest().set(None, heap);
        self.is_disposed().set(true, heap);
        newest
    }
}

fn construct<const IS_ASYNC: bool>(new_target: &Object, _: &Args, vm: &mut Vm) -> Js {
    let prototype = new_target.prototype_for_instance(prototype(IS_ASYNC), vm)?;
    Ok(vm.root(DisposableStackObject::new(&prototype, None, IS_ASYNC, false, vm)))
}

fn use_resource<const IS_ASYNC: bool>(this: &Value, args: &Args, vm: &mut Vm) -> Js {
    open_stack(this, IS_ASYNC, vm)?;
    let method = dispose_method(&args[0], IS_ASYNC, vm)?;
    if IS_ASYNC || !method.is_undefined() {
        stack(this, IS_ASYNC, vm)?.push(method.raw(vm), args[0].raw(vm), Raw::EMPTY, vm);
    }
    Ok(args[0].dup(vm))
}

fn add_callback(this: &Value, is_async: bool, callback: &Value, argument: Option<&Value>, heap: &Heap) -> Js {
    let (stack, argument) = (open_stack(this, is_async, heap)?, argument.map_or(Raw::EMPTY, |value| value.raw(heap)));
    stack.push(callback.require_callable(heap)?.raw(heap).raw(), Raw::UNDEFINED, argument, heap);
    Ok(heap.root(argument.or_undefined()))
}

fn move_resources<const IS_ASYNC: bool>(this: &Value, _: &Args, vm: &mut Vm) -> Js {
    let newest = open_stack(this, IS_ASYNC, vm)?.take(vm);
    Ok(vm.root(DisposableStackObject::new(prototype(IS_ASYNC), newest, IS_ASYNC, false, vm)))
}

fn view<'h>(disposal: &Value, heap: &'h Heap) -> Disposal<'h> {
    disposal.raw(heap).expect()
}

fn note_failure(disposal: &Value, error: Value, heap: &Heap) -> Js<()> {
    let earlier = heap.root(view(disposal, heap).error().get());
    let error = if earlier.is_empty() { error } else { suppress(&error, &earlier, heap)? };
    view(disposal, heap).error().set(error.raw(heap), heap);
    Ok(())
}

/// Disposes of resources until one's method returns, and gives what it returned. `None` means that all are done.
fn dispose_next(disposal: &Value, vm: &mut Vm) -> Js<Option<Value>> {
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

fn outcome(disposal: &Value, heap: &Heap) -> Js {
    let error = view(disposal, heap).error().get();
    if error.is_empty() { Ok(Value::undefined()) } else { Err(heap.throw(error)) }
}

fn begin(stack: DisposableStackObject, promise: &Value, heap: &Heap) -> Value {
    heap.root(Disposal::new(promise.raw(heap), stack.take(heap), Raw::EMPTY, false, false, heap))
}

fn dispose(this: &Value, _: &Args, vm: &mut Vm) -> Js {
    let disposal = begin(stack(this, false, vm)?, &Value::undefined(), vm);
    while dispose_next(&disposal, vm)?.is_some() {}
    outcome(&disposal, vm)
}

fn dispose_async(this: &Value, _: &Args, vm: &mut Vm) -> Js {
    promise_from(vm, |done, vm| proceed(&begin(stack(this, true, vm)?, done, vm), vm).map(drop))
}

/// Goes on with an async disposal until it has to wait, or is over.
fn proceed(disposal: &Value, vm: &mut Vm) -> Js {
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
