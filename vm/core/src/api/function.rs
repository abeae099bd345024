//! Functions that the host writes in Rust.
use super::boundary::{HostOwned, in_host};
use super::{Context, Result, Value};
use crate::heap::{self, External, NativeFunction, Payload};
use crate::object::{Args, Native};
use crate::runtime::{self, Js};
use pellucid_profiler::FunctionId;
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

pub(crate) struct HostFunction {
    body: HostOwned<Rc<Body>>,
    /// What profiles know it by, whatever a script does to its `name`.
    pub name: Box<str>,
    pub id: FunctionId,
}

impl HostFunction {
    pub fn behind(function: NativeFunction<'_>) -> Option<&HostFunction> {
        function.data().get().cast::<External<HostFunction>>().map(External::get)
    }
}

impl Payload for HostFunction {
    const NAME: &'static str = "system / HostFunction";

    fn outside_bytes(&self) -> usize {
        size_of_val(&**self.body.get()) + self.name.len()
    }
}

static HOST_FUNCTION: Native = Native::new("", 0, call_host);

fn call_host(this: &heap::Value, args: &Args, vm: &mut runtime::Vm) -> Js {
    let body = Rc::clone(vm.callee_data().expect::<External<HostFunction>>().get().body.get());
    let handle = |value: &heap::Value| Value::new(value.dup(vm), vm);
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
            let host =
                HostFunction { body: HostOwned::new(Rc::new(body)), name: name.into(), id: vm.new_function_id() };
            let function = vm.native_closure(&HOST_FUNCTION, External::new(host, vm));
            function.put_length_and_name(0.into(), vm.try_string(name)?, vm);
            Ok(function.root(vm))
        })
    }
}
