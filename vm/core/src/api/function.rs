//! Functions that the host writes in Rust.
use super::boundary::{HostOwned, in_host};
use super::{Context, Result, Value};
use crate::agent::Completion;
use crate::gc;
use crate::gc::External;
use crate::object::{Args, FunctionProperties, Functions, HostFunction, Native};
use crate::string::Strings;
use crate::vm::Vm as Engine;
use std::rc::Rc;

/// What a script passed to a host function.
pub struct Call {
    this: Value,
    args: Vec<Value>,
}

impl Call {
    pub fn this(&self) -> &Value {
        &self.this
    }

    pub fn args(&self) -> &[Value] {
        &self.args
    }

    /// An argument, or undefined if it was not passed.
    pub fn arg(&self, index: usize) -> Value {
        self.args.get(index).cloned().unwrap_or_else(Value::undefined)
    }
}

type Body = dyn Fn(&mut Context, &Call) -> Result<Value>;

static HOST_FUNCTION: Native = Native::new("", 0, call_host);

fn call_host(this: &gc::Value, args: &Args, vm: &mut Engine) -> Completion {
    let body = vm.callee_data().expect::<External<HostFunction>>().get().body.downcast_ref::<HostOwned<Rc<Body>>>();
    let body = Rc::clone(body.expect("this file makes every host function").get());
    let handle = |value: &gc::Value| Value::new(value.dup(vm), vm);
    let call = Call { this: handle(this), args: args.from(0).iter().map(handle).collect() };
    in_host(vm, |context| Ok(body(context, &call)?.inner(context)?.dup(context.engine())))
}

impl Context {
    /// A function that runs `body`. Profiles and stack traces show it under `name`, and an error that it
    /// returns is thrown in the script.
    pub fn function(
        &mut self,
        name: &str,
        body: impl Fn(&mut Context, &Call) -> Result<Value> + 'static,
    ) -> Result<Value> {
        self.produce(|vm| {
            let (body_bytes, body) = (size_of_val(&body), Box::new(HostOwned::<Rc<Body>>::new(Rc::new(body))));
            let host = HostFunction { name: name.into(), id: vm.new_function_id(), body, body_bytes };
            let function = vm.native_closure(&HOST_FUNCTION, External::new(host, vm));
            function.put_length_and_name(0.into(), vm.try_string(name)?, vm);
            Ok(function.root(vm))
        })
    }
}
