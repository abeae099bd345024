//! What the host can do with a VM, from outside it or from a host function.
use super::boundary::outermost_call;
use super::convert::charge_text;
use super::host_data::measure_changed;
use super::thrown::release_dropped;
use super::{Control, Error, Result, TaskPhase, Value};
use crate::abstract_ops::{Compiling, RunningJobs};
use crate::agent::{Completion, Safepoints, Throw};
use crate::code::{Closure, Script};
use crate::gc;
use crate::object::{Calling, Conversions, Equality, Functions, GlobalScope, Instantiating, Keys, PropertyAccess};
use crate::string::Strings;
use crate::vm::Vm as Engine;
use pellucid_lang::bytecode::Function;
use pellucid_lang::compiler::compile_script;
use pellucid_lang::debug::Origin;
use std::rc::Rc;

/// A borrowed [`Vm`](super::Vm). Host functions get one too.
#[repr(transparent)]
pub struct Context([Engine]);

impl Context {
    #[inline]
    pub(crate) fn engine(&self) -> &Engine {
        &self.0[0]
    }

    #[inline]
    pub(crate) fn engine_mut(&mut self) -> &mut Engine {
        &mut self.0[0]
    }

    /// Every call into the engine that can fail passes through here.
    pub(crate) fn enter<T>(&mut self, work: impl FnOnce(&mut Engine) -> Completion<T>) -> Result<T> {
        let is_nested = self.engine().is_entered.get();
        self.as_one_call(|context| {
            let vm = context.engine_mut();
            release_dropped(vm);
            let outcome = if vm.termination.get().is_some() {
                // A host function may have ignored a termination. No script may run until that has unwound.
                Err(Throw::in_flight())
            } else {
                // The host's code can recurse through here without ever calling a script.
                let has_room = if is_nested { vm.check_stack() } else { Ok(()) };
                has_room.and_then(|()| measure_changed(vm)).and_then(|()| vm.poll()).and_then(|()| work(vm))
            };
            outcome.map_err(|throw| Error::caught(throw, vm))
        })
    }

    /// Runs `work` under one time limit and one stack allowance, however often it enters the engine.
    pub(crate) fn as_one_call<T>(&mut self, work: impl FnOnce(&mut Context) -> Result<T>) -> Result<T> {
        if self.engine().scripts_forbidden.get() {
            Err(Error::usage("Only instruments can be used inside Control::run"))
        } else if self.engine().is_entered.get() {
            work(self)
        } else {
            outermost_call(self, work)
        }
    }

    /// `enter`, for work that returns a value.
    pub(crate) fn produce<T: Into<gc::Value>>(
        &mut self,
        work: impl FnOnce(&mut Engine) -> Completion<T>,
    ) -> Result<Value> {
        self.enter(|vm| Ok(Value::new(work(vm)?.into(), vm)))
    }

    /// Runs a classic script, and returns the value of its last statement.
    pub fn eval(&mut self, source: &str) -> Result<Value> {
        self.eval_script("<script>", source)
    }

    /// `eval`, with the name that errors and profiles show, such as a path.
    pub fn eval_script(&mut self, name: &str, source: &str) -> Result<Value> {
        let script = Script::new(name, source);
        script.set_origin(Origin::Script);
        self.as_one_call(|context| {
            let compiled = context.enter(|vm| vm.run_compiler(&script, source.len(), compile_script))?;
            let function = compiled.map_err(|diagnostic| Error::syntax(&diagnostic, &script))?;
            context.run_compiled(function, &script)
        })
    }

    pub(super) fn run_compiled(&mut self, function: Function, script: &Rc<Script>) -> Result<Value> {
        self.produce(|vm| {
            let closure = vm.root(Closure::new(vm.new_code(function, script), |_| gc::Raw::UNDEFINED, vm));
            closure.call(&vm.root(vm.global_object()), &[], vm)
        })
    }

    /// Runs promise callbacks and other microtasks until none is left.
    pub fn run_jobs(&mut self) -> Result<()> {
        if self.engine().host.reports_rejections.get() {
            self.run_tasks(TaskPhase::Microtasks)
        } else {
            self.enter(Engine::run_jobs)
        }
    }

    /// Makes another realm in this VM, and returns its global object. The realm has its own standard library, and is
    /// freed once nothing uses it. Objects can pass freely between realms, and its `eval` runs code in it.
    ///
    /// ```
    /// let mut vm = pellucid::Vm::new();
    /// let other = vm.create_realm()?;
    /// vm.set_global("other", &other)?;
    /// assert_eq!(vm.eval("other.eval('[]') instanceof Array")?.as_bool(), Some(false));
    /// # Ok::<(), pellucid::Error>(())
    /// ```
    pub fn create_realm(&mut self) -> Result<Value> {
        self.produce(|vm| {
            Ok(vm.in_realm(vm.add_realm(), || {
                vm.add_global_table(&crate::web::PURE_GLOBALS);
                vm.root(vm.global_object())
            }))
        })
    }

    /// `globalThis`.
    pub fn global(&self) -> Value {
        Value::new(self.engine().root(self.engine().global_object()), self.engine())
    }

    pub fn string(&mut self, text: &str) -> Result<Value> {
        charge_text(text.len(), self.engine());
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
        let args: Vec<&gc::Value> = args.iter().map(|argument| argument.inner(self)).collect::<Result<_>>()?;
        self.produce(|vm| function.call(this, &args, vm))
    }

    /// `new constructor(...args)`.
    pub fn construct(&mut self, constructor: &Value, args: &[Value]) -> Result<Value> {
        let constructor = constructor.inner(self)?;
        let args: Vec<&gc::Value> = args.iter().map(|argument| argument.inner(self)).collect::<Result<_>>()?;
        self.produce(|vm| constructor.construct(&args, constructor, vm))
    }

    /// `a === b`.
    pub fn equals(&mut self, a: &Value, b: &Value) -> Result<bool> {
        let (a, b) = (a.inner(self)?, b.inner(self)?);
        self.enter(|vm| Ok(vm.strictly_equal(a.raw(vm), b.raw(vm))))
    }

    /// The value that a script of this VM threw, if that is what the error is.
    pub fn thrown(&self, error: &Error) -> Option<Value> {
        error.thrown_in(self.engine()).map(|thrown| Value::new(thrown, self.engine()))
    }

    /// The bytes that count against the heap limit now, garbage included.
    pub fn heap_bytes(&self) -> usize {
        self.engine().used_bytes()
    }

    /// The part of [`heap_bytes`](Context::heap_bytes) that is machine code of functions, with its tables. It is 0 until
    /// a function has become hot.
    #[cfg(feature = "jit")]
    pub fn compiled_bytes(&self) -> usize {
        self.engine().compiler.get().map_or(0, |compiler| compiler.code_bytes())
    }

    /// What [`Builder::heap_limit`](super::Builder::heap_limit) set.
    pub fn heap_limit(&self) -> usize {
        self.engine().heap_limit()
    }

    /// The value converted to a string, which may run its `toString`. Lone surrogates are replaced.
    pub fn to_text(&mut self, value: &Value) -> Result<String> {
        let value = value.inner(self)?;
        self.enter(|vm| value.to_rust_string(vm).inspect(|text| charge_text(text.len(), vm)))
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
