//! The prototype of async iterators, and the adapter that lets `for await` read a plain iterator.
//! <https://tc39.es/ecma262/#sec-async-from-sync-iterator-objects>
use crate::abstract_ops::{IteratorRecord, IteratorResults, PromiseOps, WrappedIterator, promise};
use crate::agent::Completion;
use crate::cells::{PromiseObject, WrappedIteratorObject, names};
use crate::code::Resumption;
use crate::gc::{Raw, Value};
use crate::object::{
    Args, Builtin, Calling, Conversions, Functions, InternalMethods, Native, PropertyAccess, PropertySpec, Receiver,
};
use crate::upcalls::Vm;

pub static PROTOTYPE: Builtin = Builtin::object(
    "AsyncIterator.prototype",
    &[&[
        PropertySpec::method("@@asyncIterator", 0, |this, _, vm| Ok(this.dup(vm))),
        PropertySpec::method("@@asyncDispose", 0, dispose),
    ]],
);

pub static FROM_SYNC_PROTOTYPE: Builtin = Builtin::object(
    "AsyncFromSyncIterator.prototype",
    &[&[
        PropertySpec::method("next", 1, |this, args, vm| forward(this, Resumption::Next, args, vm)),
        PropertySpec::method("return", 1, |this, args, vm| forward(this, Resumption::Return, args, vm)),
        PropertySpec::method("throw", 1, |this, args, vm| forward(this, Resumption::Throw, args, vm)),
    ]],
)
.inheriting(&PROTOTYPE);

fn dispose(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    static DISCARD: Native = Native::new("", 1, super::do_nothing);
    promise::promise_from(vm, |answer, vm| {
        let Some(method) = this.get_method(names::return_, vm)? else {
            return promise::resolve(answer, &Value::undefined(), vm);
        };
        let closed = promise::coerce(&method.call(this, &[], vm)?, vm)?;
        let discard = vm.native_closure(&DISCARD, Raw::UNDEFINED).raw();
        closed.raw(vm).expect::<PromiseObject>().then(discard, Raw::UNDEFINED, answer.raw(vm), vm);
        Ok(())
    })
}

fn forward(this: &Value, how: Resumption, args: &Args, vm: &mut Vm) -> Completion {
    let record = this.receiver::<WrappedIteratorObject>(vm)?.record(vm);
    promise::promise_from(vm, |answer, vm| {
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
fn await_result(
    adapter: &Value,
    result: &Value,
    closes_on_rejection: bool,
    answer: &Value,
    vm: &mut Vm,
) -> Completion<()> {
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
