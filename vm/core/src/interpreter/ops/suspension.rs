//! Generators and async functions. A function's coroutine register holds its `Coroutine`; in an async
//! function that has not awaited yet, it holds only the promise.
use super::calls::leave;
use crate::builtins::{async_generator, generator};
use crate::heap::{AsyncGeneratorObject, Coroutine, GeneratorObject, Heap, Raw};
use crate::interpreter::CoroutineState;
use crate::interpreter::dispatch::{Flow, Step, handlers};
use crate::runtime::{Js, promise};
use pellucid_lang::bytecode::{FunctionKind, Register};

fn state_register(at: Step) -> Register {
    at.fp.code().linked().and_then(|linked| linked.coroutine).expect("a function that suspends has the register")
}

fn suspend(at: Step, state: CoroutineState, live: u16, result: Raw, heap: &Heap) -> Js<Flow> {
    at.fp.get(state_register(at)).expect::<Coroutine>().suspend(state, at.fp, at.pc, live, heap);
    Ok(leave(at.fp, result, heap))
}

handlers! { |op, at, vm|
    StartGenerator slow {
        let is_async = at.fp.code().info.kind == FunctionKind::AsyncGenerator;
        let default = if is_async { &async_generator::PROTOTYPE } else { &generator::PROTOTYPE };
        let prototype = at.fp.closure().object().root(vm).prototype_for_instance(default, vm)?;
        let coroutine = Coroutine::of_frame(at.fp, Raw::UNDEFINED, vm);
        let owner = if is_async {
            AsyncGeneratorObject::new(&prototype, coroutine, None, None, false, vm).raw()
        } else {
            GeneratorObject::new(&prototype, coroutine, vm).raw()
        };
        coroutine.owner().set(owner, vm);
        at.fp.set(state_register(at), coroutine.raw());
        suspend(at, CoroutineState::Start, op.live, owner, vm)
    };
    StartAsync slow { at.put_value(state_register(at), vm.new_promise(), vm) };
    FinishAsync slow {
        let state = at.fp.get(state_register(at));
        let promise = vm.root(state.cast::<Coroutine>().map_or(state, |coroutine| coroutine.owner().get()));
        let settle = if op.rejected { promise::reject } else { promise::resolve };
        settle(&promise, at.value(op.value), vm)?;
        Ok(leave(at.fp, promise.raw(vm), vm))
    };
    Await slow {
        let register = state_register(at);
        if at.value(register).is_object() {
            at.fp.set(register, Coroutine::of_frame(at.fp, at.fp.get(register), vm).raw());
        }
        promise::wait_for(at.value(op.value), at.value(register), vm)?;
        suspend(at, CoroutineState::Awaiting, op.live, at.fp.get(register).expect::<Coroutine>().owner().get(), vm)
    };
    Yield slow { suspend(at, CoroutineState::Yielded, op.live, at.fp.get(op.value), vm) };
    YieldDelegated slow { suspend(at, CoroutineState::Delegated, op.live, at.fp.get(op.value), vm) };
}
