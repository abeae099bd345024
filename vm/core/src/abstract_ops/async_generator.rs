//! Serves an async generator's queue of requests, and adapts a sync iterator for `for await`.
use super::{IteratorRecord, IteratorResults, Promises, promise};
use crate::agent::{Agent, Completion, Safepoints};
use crate::cells::{AsyncGeneratorObject, GeneratorRequest, Object, WrappedIteratorObject};
use crate::code::{Coroutine, CoroutineState, Resumption};
use crate::gc::Value;
use crate::object::Receiver;
use crate::realm::Intrinsic;
use crate::upcalls;
use crate::upcalls::Vm;

fn view<'h>(generator: &Value, agent: &'h Agent) -> AsyncGeneratorObject<'h> {
    generator.raw(agent).expect()
}

fn coroutine_of<'h>(generator: &Value, agent: &'h Agent) -> Coroutine<'h> {
    view(generator, agent).coroutine().get().expect()
}

/// `AsyncGeneratorEnqueue`. Returns the request's promise.
pub fn enqueue(this: &Value, how: Resumption, value: &Value, vm: &mut Vm) -> Completion {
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
fn serve(generator: &Value, vm: &mut Vm) -> Completion<()> {
    while let Some(request) = view(generator, vm).first_request().get() {
        let how = [Resumption::Next, Resumption::Throw, Resumption::Return][request.resumption().get() as usize];
        let (value, coroutine) = (vm.root(request.value().get()), coroutine_of(generator, vm));
        if how == Resumption::Return && matches!(coroutine.status(), CoroutineState::Start | CoroutineState::Done) {
            // No body is running to await the value, so this file's `resume` receives it instead.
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

/// Runs the body, and returns whether it got far enough to answer the first request.
fn advance(generator: &Value, how: Resumption, value: &Value, vm: &mut Vm) -> Completion<bool> {
    let outcome = upcalls::resume(&vm.root(coroutine_of(generator, vm)), how, value, vm);
    let coroutine = coroutine_of(generator, vm);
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
fn answer(generator: &Value, outcome: Completion, vm: &mut Vm) -> Completion<()> {
    let generator = view(generator, vm);
    let Some(request) = generator.first_request().get() else { return outcome.map(drop) };
    generator.first_request().set(request.next().get(), vm);
    if request.next().get().is_none() {
        generator.last_request().set(None, vm);
    }
    let is_done = generator.coroutine().get().expect::<Coroutine>().status() == CoroutineState::Done;
    let result = outcome.map(|value| vm.iterator_result(&value, is_done));
    promise::complete(&vm.root(request.promise().get()), result, vm)
}

/// Resumes the generator after the value that it awaited has settled.
pub fn resume(generator: &Object, how: Resumption, value: &Value, vm: &mut Vm) -> Completion<()> {
    let is_returning = coroutine_of(generator, vm).status() == CoroutineState::Done;
    let how = if is_returning && how == Resumption::Next { Resumption::Return } else { how };
    if advance(generator, how, value, vm)? { serve(generator, vm) } else { Ok(()) }
}

/// `CreateAsyncFromSyncIterator`. The record must have an iterator object.
pub fn iterator_from_sync(record: IteratorRecord, vm: &mut Vm) -> Completion<IteratorRecord> {
    let adapter = WrappedIteratorObject::new(
        Intrinsic::AsyncFromSyncIteratorPrototype.builtin(),
        record.iterator.raw(vm),
        record.next.raw(vm),
        vm,
    );
    IteratorRecord::direct(&adapter.root(vm), vm)
}
