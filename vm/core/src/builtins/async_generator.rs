//! Async generators and `AsyncGeneratorFunction`. <https://tc39.es/ecma262/#sec-asyncgenerator-objects>
use super::async_iterator;
pub use super::async_iterator::iterator_from_sync;
use super::function::{self, hidden_constructor};
use crate::heap::{AsyncGeneratorObject, GeneratorRequest, Heap, Object, Value};
use crate::interpreter::{CoroutineState, Resumption};
use crate::object::Attributes;
use crate::runtime::{Builtin, Js, Row, Vm, promise};

static FUNCTION: Builtin = hidden_constructor!("AsyncGeneratorFunction", "async function*", FUNCTION_PROTOTYPE);

pub static FUNCTION_PROTOTYPE: Builtin = Builtin::object(
    "AsyncGeneratorFunction.prototype",
    &[&[
        Row::Object("prototype", &PROTOTYPE, Attributes::CONFIGURABLE),
        Row::Object("constructor", &FUNCTION, Attributes::CONFIGURABLE),
        Row::tag("AsyncGeneratorFunction"),
    ]],
)
.inheriting(&function::PROTOTYPE);

pub static PROTOTYPE: Builtin = Builtin::object(
    "AsyncGenerator.prototype",
    &[&[
        Row::Object("constructor", &FUNCTION_PROTOTYPE, Attributes::CONFIGURABLE),
        Row::method("next", 1, |this, args, vm| enqueue(this, Resumption::Next, &args[0], vm)),
        Row::method("return", 1, |this, args, vm| enqueue(this, Resumption::Return, &args[0], vm)),
        Row::method("throw", 1, |this, args, vm| enqueue(this, Resumption::Throw, &args[0], vm)),
        Row::tag("AsyncGenerator"),
    ]],
)
.inheriting(&async_iterator::PROTOTYPE);

fn view<'h>(generator: &Value, heap: &'h Heap) -> AsyncGeneratorObject<'h> {
    generator.raw(heap).expect()
}

fn enqueue(this: &Value, how: Resumption, value: &Value, vm: &mut Vm) -> Js {
    let answer = Value::from(vm.new_promise());
    let generator = match this.receiver::<AsyncGeneratorObject>(vm) {
        Ok(generator) => generator,
        Err(throw) => return promise::complete(&answer, Err(throw), vm).map(|()| answer),
    };
    let request = Some(GeneratorRequest::new(answer.raw(vm), how as u32, value.raw(vm), None, vm));
    generator.last_request().get().map_or(generator.first_request(), GeneratorRequest::next).set(request, vm);
    generator.last_request().set(request, vm);
    if !generator.is_busy().get() {
        generator.is_busy().set(true, vm);
        serve(this, vm)?;
    }
    Ok(answer)
}

/// Answers requests until there are no more, or until one has to wait.
fn serve(generator: &Value, vm: &mut Vm) -> Js<()> {
    while let Some(request) = view(generator, vm).first_request().get() {
        let how = [Resumption::Next, Resumption::Throw, Resumption::Return][request.resumption().get() as usize];
        let (value, coroutine) = (vm.root(request.value().get()), view(generator, vm).coroutine().get());
        if how == Resumption::Return && matches!(coroutine.status(), CoroutineState::Start | CoroutineState::Done) {
            // There is no body to await the value, so `resume` receives it on the body's behalf.
            coroutine.finish(vm);
            match promise::wait_for(&value, &vm.root(coroutine), vm) {
                Ok(()) => return Ok(()),
                Err(throw) => answer(generator, Err(throw), vm)?,
            }
        } else if !advance(generator, how, &value, vm)? {
            return Ok(());
        }
        vm.poll()?;
    }
    view(generator, vm).is_busy().set(false, vm);
    Ok(())
}

/// Runs the body, and says whether it got far enough to answer the first request.
fn advance(generator: &Value, how: Resumption, value: &Value, vm: &mut Vm) -> Js<bool> {
    let outcome = vm.resume(&vm.root(view(generator, vm).coroutine().get()), how, value);
    let coroutine = view(generator, vm).coroutine().get();
    if outcome.is_err() {
        // The stack may have overflowed before the body could run.
        coroutine.finish(vm);
    }
    if coroutine.status() == CoroutineState::Awaiting {
        Ok(false)
    } else {
        answer(generator, outcome, vm).map(|()| true)
    }
}

/// `AsyncGeneratorCompleteStep`.
fn answer(generator: &Value, outcome: Js, vm: &mut Vm) -> Js<()> {
    let generator = view(generator, vm);
    let Some(request) = generator.first_request().get() else { return outcome.map(drop) };
    generator.first_request().set(request.next().get(), vm);
    if request.next().get().is_none() {
        generator.last_request().set(None, vm);
    }
    let is_done = generator.coroutine().get().status() == CoroutineState::Done;
    let result = outcome.map(|value| vm.iterator_result(&value, is_done));
    promise::complete(&vm.root(request.promise().get()), result, vm)
}

/// Goes on after what the generator was waiting for has settled.
pub fn resume(generator: &Object, how: Resumption, value: &Value, vm: &mut Vm) -> Js<()> {
    let is_returning = view(generator, vm).coroutine().get().status() == CoroutineState::Done;
    let how = if is_returning && how == Resumption::Next { Resumption::Return } else { how };
    if advance(generator, how, value, vm)? { serve(generator, vm) } else { Ok(()) }
}
