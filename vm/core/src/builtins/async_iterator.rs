//! The prototype of async iterators, and the adapter that lets `for await` read a plain iterator.
//! <https://tc39.es/ecma262/#sec-async-from-sync-iterator-objects>
use crate::heap::{PromiseObject, Raw, Value, WrappedIteratorObject};
use crate::interpreter::Resumption;
use crate::object::{Args, Native};
use crate::runtime::{Builtin, IteratorRecord, Js, Row, Vm, promise};
use crate::string::names;

pub static PROTOTYPE: Builtin = Builtin::object(
    "AsyncIterator.prototype",
    &[&[Row::method("@@asyncIterator", 0, |this, _, vm| Ok(this.dup(vm))), Row::method("@@asyncDispose", 0, dispose)]],
);

static FROM_SYNC_PROTOTYPE: Builtin = Builtin::object(
    "AsyncFromSyncIterator.prototype",
    &[&[
        Row::method("next", 1, |this, args, vm| forward(this, Resumption::Next, args, vm)),
        Row::method("return", 1, |this, args, vm| forward(this, Resumption::Return, args, vm)),
        Row::method("throw", 1, |this, args, vm| forward(this, Resumption::Throw, args, vm)),
    ]],
)
.inheriting(&PROTOTYPE);

/// `CreateAsyncFromSyncIterator`. The record must have an iterator object.
pub fn iterator_from_sync(record: IteratorRecord, vm: &mut Vm) -> Js<IteratorRecord> {
    let adapter = WrappedIteratorObject::new(&FROM_SYNC_PROTOTYPE, record.iterator.raw(vm), record.next.raw(vm), vm);
    IteratorRecord::direct(&adapter.root(vm), vm)
}

/// Gives a new promise, which `start` arranges to settle, and which is rejected if `start` throws.
pub fn promise_from(vm: &mut Vm, start: impl FnOnce(&Value, &mut Vm) -> Js<()>) -> Js {
    let answer = Value::from(vm.new_promise());
    start(&answer, vm).or_else(|throw| promise::complete(&answer, Err(throw), vm)).map(|()| answer)
}

fn dispose(this: &Value, _: &Args, vm: &mut Vm) -> Js {
    static DISCARD: Native = Native::new("", 1, super::do_nothing);
    promise_from(vm, |answer, vm| {
        let Some(method) = this.get_method(names::return_, vm)? else {
            return promise::resolve(answer, &Value::undefined(), vm);
        };
        let closed = promise::coerce(&method.call(this, &[], vm)?, vm)?;
        let discard = vm.native_closure(&DISCARD, Raw::UNDEFINED).raw();
        closed.raw(vm).expect::<PromiseObject>().then(discard, Raw::UNDEFINED, answer.raw(vm), vm);
        Ok(())
    })
}

fn forward(this: &Value, how: Resumption, args: &Args, vm: &mut Vm) -> Js {
    let record = this.receiver::<WrappedIteratorObject>(vm)?.record(vm);
    promise_from(vm, |answer, vm| {
        let method = match how {
            Resumption::Next => Some(record.next.dup(vm)),
            Resumption::Throw => record.iterator.get_method(names::throw, vm)?,
            Resumption::Return => record.iterator.get_method(names::return_, vm)?,
        };
        let result = match method {
            Some(method) => method.call(&record.iterator, &[&args[0]][..args.len().min(1)], vm)?,
            None if how == Resumption::Return => {
                return promise::resolve(answer, &vm.iterator_result(&args[0], true), vm);
            }
            None => return record.close(vm).and_then(|()| Err(vm.type_error("The iterator has no 'throw' method"))),
        };
        await_result(this, &result, how != Resumption::Return, answer, vm)
    })
}

/// `AsyncFromSyncIteratorContinuation`.
fn await_result(adapter: &Value, result: &Value, closes_on_rejection: bool, answer: &Value, vm: &mut Vm) -> Js<()> {
    static WRAP: Native =
        Native::new("", 1, |_, args, vm| Ok(vm.iterator_result(&args[0], vm.callee_data() == Raw::TRUE)));
    static CLOSE: Native = Native::new("", 1, |_, args, vm| {
        let record = vm.callee_data().expect::<WrappedIteratorObject>().record(vm);
        Err(record.close_after(vm.throw(args[0].raw(vm)), vm))
    });

    let result = IteratorRecord::require_result(result, vm)?;
    let is_done = result.get(names::done, vm)?.to_boolean(vm);
    let closes = closes_on_rejection && !is_done;
    let value = match promise::coerce(&result.get(names::value, vm)?, vm) {
        Err(throw) if closes => {
            Err(adapter.raw(vm).expect::<WrappedIteratorObject>().record(vm).close_after(throw, vm))
        }
        value => value,
    }?;
    let on_rejected = if closes { vm.native_closure(&CLOSE, adapter.raw(vm)).raw() } else { Raw::UNDEFINED };
    value.raw(vm).expect::<PromiseObject>().then(
        vm.native_closure(&WRAP, is_done).raw(),
        on_rejected,
        answer.raw(vm),
        vm,
    );
    Ok(())
}
