//! What the host can do with a VM, from outside it or from a host function.
use super::{Control, Error, Result, Value};
use crate::heap;
use crate::instruments::Deadline;
use crate::runtime::{self, Js, Script};
use pellucid_lang::compiler::compile_script;
use pellucid_profiler::Activity;

/// A borrowed [`Vm`](super::Vm). Host functions get one too.
#[repr(transparent)]
pub struct Context([runtime::Vm]);

impl Context {
    pub(crate) fn engine(&self) -> &runtime::Vm {
        &self.0[0]
    }

    pub(crate) fn engine_mut(&mut self) -> &mut runtime::Vm {
        &mut self.0[0]
    }

    /// Every call into the engine that can fail passes through here.
    pub(crate) fn enter<T>(&mut self, work: impl FnOnce(&mut runtime::Vm) -> Js<T>) -> Result<T> {
        let vm = self.engine_mut();
        if vm.is_lent.get() {
            return Err(Error::usage("Only instruments can be used inside Control::run"));
        }
        let is_outermost = vm.stack.is_empty();
        let deadline = is_outermost.then(|| vm.local::<Deadline>());
        if let Some(deadline) = &deadline {
            vm.stack.anchor();
            vm.take_sample(Some(Activity::Idle));
            deadline
                .arm(&vm.requests)
                .map_err(|error| Error::usage(&format!("The time limit cannot be kept: {error}")))?;
        }
        // A host function that ignores a termination must not let scripts run on.
        let outcome = if vm.termination.get().is_some() {
            Err(runtime::Throw::in_flight())
        } else {
            vm.poll().and_then(|()| work(vm))
        };
        let outcome = outcome.map_err(|throw| Error::caught(throw, vm));
        if let Some(deadline) = deadline {
            deadline.disarm(&vm.requests);
            vm.take_sample(None);
            vm.termination.set(None);
            vm.owes_limit_report.set(false);
            if outcome.is_err() {
                super::boundary::resume_pending_panic(vm);
            }
        }
        outcome
    }

    /// `enter`, for work that gives a value.
    pub(crate) fn produce<T: Into<heap::Value>>(
        &mut self,
        work: impl FnOnce(&mut runtime::Vm) -> Js<T>,
    ) -> Result<Value> {
        self.enter(|vm| Ok(Value::new(work(vm)?.into(), vm)))
    }

    /// Runs a classic script, and gives the value of its last statement.
    pub fn eval(&mut self, source: &str) -> Result<Value> {
        self.eval_script("<script>", source)
    }

    /// `eval`, with the name that errors and profiles show, such as a path.
    pub fn eval_script(&mut self, name: &str, source: &str) -> Result<Value> {
        let script = Script::new(name, source);
        let compiled = self.enter(|vm| vm.run_compiler(&script, source.len(), compile_script))?;
        let function = compiled.map_err(|diagnostic| Error::syntax(&diagnostic, &script))?;
        self.produce(|vm| {
            let closure = vm.root(vm.new_closure(vm.new_code(function, &script), |_| heap::Raw::UNDEFINED));
            closure.call(&vm.root(vm.global_object()), &[], vm)
        })
    }

    /// Runs promise callbacks and other microtasks until none is left.
    pub fn run_jobs(&mut self) -> Result<()> {
        self.enter(runtime::Vm::run_jobs)
    }

    /// `globalThis`.
    pub fn global(&self) -> Value {
        Value::new(self.engine().root(self.engine().global_object()), self.engine())
    }

    pub fn string(&mut self, text: &str) -> Result<Value> {
        self.produce(|vm| Ok(vm.root(vm.try_string(text)?)))
    }

    /// `{}`.
    pub fn object(&mut self) -> Result<Value> {
        self.produce(|vm| Ok(vm.root(vm.new_object())))
    }

    /// `object[name]`.
    pub fn get(&mut self, object: &Value, name: &str) -> Result<Value> {
        let object = object.inner(self)?;
        self.produce(|vm| object.get_property(&vm.key(name), vm))
    }

    /// `object[name] = value`, as in strict code.
    pub fn set(&mut self, object: &Value, name: &str, value: &Value) -> Result<()> {
        let (object, value) = (object.inner(self)?, value.inner(self)?);
        self.enter(|vm| object.set_property(vm.key(name).key(), value, true, vm))
    }

    /// `function.call(this, ...args)`.
    pub fn call(&mut self, function: &Value, this: &Value, args: &[Value]) -> Result<Value> {
        let (function, this) = (function.inner(self)?, this.inner(self)?);
        let args: Vec<&heap::Value> = args.iter().map(|argument| argument.inner(self)).collect::<Result<_>>()?;
        self.produce(|vm| function.call(this, &args, vm))
    }

    /// `new constructor(...args)`.
    pub fn construct(&mut self, constructor: &Value, args: &[Value]) -> Result<Value> {
        let constructor = constructor.inner(self)?;
        let args: Vec<&heap::Value> = args.iter().map(|argument| argument.inner(self)).collect::<Result<_>>()?;
        self.produce(|vm| constructor.construct(&args, constructor, vm))
    }

    /// The value that a script of this VM threw, if that is what the error is.
    pub fn thrown(&self, error: &Error) -> Option<Value> {
        error.thrown_in(self.engine()).map(|thrown| Value::new(thrown, self.engine()))
    }

    /// The bytes that count against the heap limit now, garbage included.
    pub fn heap_bytes(&self) -> usize {
        self.engine().used_bytes()
    }

    /// The value converted to a string, which may run its `toString`. Lone surrogates are replaced.
    pub fn to_text(&mut self, value: &Value) -> Result<String> {
        let value = value.inner(self)?;
        self.enter(|vm| value.to_rust_string(vm))
    }

    /// Collects all garbage now.
    pub fn collect_garbage(&mut self) -> Result<()> {
        self.enter(|vm| vm.collect_garbage(true))
    }

    /// A handle through which other threads reach this VM.
    pub fn control(&self) -> Control {
        Control::new(self.engine())
    }
}
