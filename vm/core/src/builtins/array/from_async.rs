//! `Array.fromAsync`: the specification's async function, written out as a state machine.
use super::access::{define, element, object_and_length, set_length};
use super::construct::instantiate;
use crate::abstract_ops::async_generator::iterator_from_sync;
use crate::abstract_ops::{IteratorRecord, PromiseOps, Promises, promise};
use crate::agent::{Agent, Completion, Throw};
use crate::cells::{AsyncCollector, Object, PromiseObject, names};
use crate::gc::{Field, Raw, Value};
use crate::object::{Args, Calling, Conversions, Functions, Native, PropertyAccess, TypeChecks};
use crate::upcalls::Vm;

/// What the collector is waiting for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    IteratorResult,
    Element,
    /// The value to store. A failure here closes the iterator.
    Mapped,
    Closed,
}

/// A rooted `AsyncCollector`.
struct Collector(Value);

pub fn from_async(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (promise, unset) = (vm.new_promise(), Raw::UNDEFINED);
    let (mapper, mapper_this) = (args[1].raw(vm), args[2].raw(vm));
    let state = AsyncCollector::new(promise.raw(vm).raw(), mapper, mapper_this, unset, unset, unset, unset, 0, 0, vm);
    let collector = Collector(vm.root(state));
    collector.start(this, args, vm).or_else(|throw| collector.fail(throw, vm))?;
    Ok(promise.into())
}

fn open_iterator(items: &Value, vm: &mut Vm) -> Completion<Option<IteratorRecord>> {
    if let Some(method) = items.get_method(names::symbol_async_iterator, vm)? {
        return IteratorRecord::from_method(items, &method, vm).map(Some);
    }
    let Some(method) = items.get_method(names::symbol_iterator, vm)? else { return Ok(None) };
    iterator_from_sync(IteratorRecord::from_method(items, &method, vm)?, vm).map(Some)
}

fn wake(args: &Args, is_rejection: bool, vm: &mut Vm) -> Completion {
    let collector = Collector(vm.root(vm.callee_data()));
    let outcome = if is_rejection { Err(vm.throw(args[0].raw(vm))) } else { collector.receive(&args[0], vm) };
    outcome.or_else(|throw| collector.fail(throw, vm))?;
    Ok(Value::undefined())
}

impl Collector {
    fn state<'h>(&self, agent: &'h Agent) -> AsyncCollector<'h> {
        self.0.raw(agent).expect()
    }

    fn read<'h>(&self, field: fn(AsyncCollector<'h>) -> Field<'h>, agent: &'h Agent) -> Value {
        agent.root(field(self.state(agent)).get())
    }

    fn result(&self, agent: &Agent) -> Completion<Object> {
        self.read(AsyncCollector::result, agent).to_object(agent)
    }

    fn stage(&self, agent: &Agent) -> Stage {
        [Stage::IteratorResult, Stage::Element, Stage::Mapped, Stage::Closed][self.state(agent).stage().get() as usize]
    }

    fn enter(&self, stage: Stage, agent: &Agent) {
        self.state(agent).stage().set(stage as u32, agent);
    }

    fn start(&self, constructor: &Value, args: &Args, vm: &mut Vm) -> Completion<()> {
        if !args[1].is_undefined() {
            args[1].require_callable(vm)?;
        }
        let (source, next, length) = match open_iterator(&args[0], vm)? {
            Some(record) => (record.iterator, record.next, None),
            None => object_and_length(&args[0], vm)
                .map(|(object, length)| (object.into(), Value::undefined(), Some(length)))?,
        };
        let result = instantiate(constructor, length, vm)?;
        let state = self.state(vm);
        state.source().set(source.raw(vm), vm);
        state.next().set(next.raw(vm), vm);
        state.result().set(result.raw(vm).raw(), vm);
        state.length().set(length.map_or(Raw::UNDEFINED, Raw::from), vm);
        self.request(vm)
    }

    fn wait_for(&self, value: &Value, vm: &mut Vm) -> Completion<()> {
        static FULFILLED: Native = Native::new("", 1, |_, args, vm| wake(args, false, vm));
        static REJECTED: Native = Native::new("", 1, |_, args, vm| wake(args, true, vm));
        let promise = promise::coerce(value, vm)?;
        let [fulfilled, rejected] =
            [&FULFILLED, &REJECTED].map(|native| vm.native_closure(native, self.0.raw(vm)).raw());
        promise.raw(vm).expect::<PromiseObject>().then(fulfilled, rejected, Raw::UNDEFINED, vm);
        Ok(())
    }

    fn request(&self, vm: &mut Vm) -> Completion<()> {
        let (source, index) = (self.read(AsyncCollector::source, vm), self.state(vm).index().get());
        let length = self.state(vm).length().get().as_number();
        self.enter(if length.is_some() { Stage::Element } else { Stage::IteratorResult }, vm);
        match length {
            Some(length) if index >= length as u64 => self.finish(vm),
            Some(_) => self.wait_for(&element(&source.to_object(vm)?, index, vm)?, vm),
            None => self.wait_for(&self.read(AsyncCollector::next, vm).call(&source, &[], vm)?, vm),
        }
    }

    fn receive(&self, value: &Value, vm: &mut Vm) -> Completion<()> {
        match self.stage(vm) {
            Stage::IteratorResult => match IteratorRecord::read_result(value, true, vm)? {
                Some(item) => self.map(&item, vm),
                None => self.finish(vm),
            },
            Stage::Element => self.map(value, vm),
            Stage::Mapped => self.store(value, vm),
            Stage::Closed => self.reject(vm),
        }
    }

    fn map(&self, item: &Value, vm: &mut Vm) -> Completion<()> {
        self.enter(Stage::Mapped, vm);
        let (mapper, index) = (self.read(AsyncCollector::mapper, vm), self.state(vm).index().get());
        if mapper.is_undefined() {
            return self.store(item, vm);
        }
        self.wait_for(&mapper.call(&self.read(AsyncCollector::mapper_this, vm), &[item, &index.into()], vm)?, vm)
    }

    fn store(&self, item: &Value, vm: &mut Vm) -> Completion<()> {
        let index = self.state(vm).index().get();
        define(&self.result(vm)?, index, item, vm)?;
        self.state(vm).index().set(index + 1, vm);
        self.request(vm)
    }

    fn finish(&self, vm: &mut Vm) -> Completion<()> {
        let result = self.result(vm)?;
        set_length(&result, self.state(vm).index().get(), vm)?;
        promise::resolve(&self.read(AsyncCollector::promise, vm), &result, vm)
    }

    /// Rejects the promise with the first exception, after `AsyncIteratorClose` if the iterator needs it.
    fn fail(&self, throw: Throw, vm: &mut Vm) -> Completion<()> {
        let (exception, stage) = (vm.catch(throw)?, self.stage(vm));
        if stage != Stage::Closed {
            self.state(vm).result().set(exception.raw(vm), vm);
        }
        if stage != Stage::Mapped || self.state(vm).length().get().is_number() {
            return self.reject(vm);
        }
        self.enter(Stage::Closed, vm);
        self.close(vm).or_else(|throw| self.fail(throw, vm))
    }

    fn close(&self, vm: &mut Vm) -> Completion<()> {
        let iterator = self.read(AsyncCollector::source, vm);
        match iterator.get_method(names::return_, vm)? {
            Some(method) => self.wait_for(&method.call(&iterator, &[], vm)?, vm),
            None => self.reject(vm),
        }
    }

    fn reject(&self, vm: &mut Vm) -> Completion<()> {
        promise::reject(&self.read(AsyncCollector::promise, vm), &self.read(AsyncCollector::result, vm), vm)
    }
}
