//! Promise capabilities: a promise of any class, with its resolve and reject functions.
use super::CONSTRUCTOR;
use crate::abstract_ops::{Promises, promise};
use crate::agent::{Agent, Completion};
use crate::gc::{List, Raw, Value};
use crate::object::{Args, Calling, Functions, Instantiating, Native, TypeChecks};
use crate::upcalls::Vm;

pub struct Capability {
    pub promise: Value,
    /// The resolve and reject functions. For a plain promise, they are made only if a script could see them.
    functions: Option<[Value; 2]>,
}

impl Capability {
    pub fn plain(agent: &Agent) -> Capability {
        Capability { promise: agent.new_promise().into(), functions: None }
    }

    /// `NewPromiseCapability`.
    pub fn new(constructor: &Value, vm: &mut Vm) -> Completion<Capability> {
        static EXECUTOR: Native = Native::new("", 2, receive_functions);
        if vm.is_intrinsic(constructor.raw(vm), &CONSTRUCTOR) {
            return Ok(Capability::plain(vm));
        }
        let received = vm.root(List::of(&[Raw::UNDEFINED; 2], vm));
        let executor = vm.root(vm.native_closure(&EXECUTOR, received.raw(vm)));
        let promise = constructor.construct(&[&executor], constructor, vm)?.into();
        let functions = [0, 1].map(|index| vm.root(received.raw(vm).expect::<List>().get(index)));
        if !functions.iter().all(|function| function.is_callable(vm)) {
            return Err(vm.type_error("Promise resolve or reject function is not callable"));
        }
        Ok(Capability { promise, functions: Some(functions) })
    }

    pub fn into_parts(self, agent: &Agent) -> (Value, [Value; 2]) {
        let functions = self.functions.unwrap_or_else(|| agent.resolving_functions(&self.promise));
        (self.promise, functions)
    }

    /// This capability in the form of a `Reaction`'s `result` field.
    pub fn as_result<'h>(&self, agent: &'h Agent) -> Raw<'h> {
        match &self.functions {
            Some([resolve, reject]) => List::of(&[&self.promise, resolve, reject].map(|it| it.raw(agent)), agent).raw(),
            None => self.promise.raw(agent),
        }
    }

    /// Resolves or rejects the promise, and returns it.
    pub fn settle(self, value: &Value, is_rejection: bool, vm: &mut Vm) -> Completion {
        match &self.functions {
            Some(functions) => drop(functions[usize::from(is_rejection)].call(&Value::undefined(), &[value], vm)?),
            None if is_rejection => promise::reject(&self.promise, value, vm)?,
            None => promise::resolve(&self.promise, value, vm)?,
        }
        Ok(self.promise)
    }
}

fn receive_functions(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let received = vm.callee_data().expect::<List>();
    if !received.iter().all(|function| function.is_undefined()) {
        return Err(vm.type_error("Promise executor has already been invoked with non-undefined arguments"));
    }
    (0..2).for_each(|index| received.set(index, args[index].raw(vm), vm));
    Ok(Value::undefined())
}
