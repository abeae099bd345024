//! What a host needs to load code of its own kind, such as CommonJS.
use super::{Context, Error, Result, Value};
use crate::heap::{self, PromiseObject};
use crate::runtime::Script;
use crate::runtime::promise::PromiseState;
use pellucid_lang::compiler::compile_function_body;
use pellucid_lang::diagnostic::DiagnosticKind;

impl Context {
    /// A function with these parameters, whose body is the file `name`. Positions count from the start of `body`.
    pub fn compile_function(&mut self, name: &str, parameters: &[&str], body: &str) -> Result<Value> {
        let script = Script::new(name, body);
        let compile = |source: &str, options| compile_function_body(source, parameters, options);
        match self.enter(|vm| vm.run_compiler(&script, body.len(), compile))? {
            Ok(function) => {
                self.produce(|vm| Ok(vm.root(vm.new_closure(vm.new_code(function, &script), |_| heap::Raw::UNDEFINED))))
            }
            Err(diagnostic) if diagnostic.kind() == DiagnosticKind::ModuleSyntax => {
                Err(Error::syntax(&diagnostic, &script))
            }
            // Thrown, so that it keeps its place on its way through the script that asked for the file.
            Err(diagnostic) => self.enter(|vm| Err(vm.throw_diagnostic_in(&script, &diagnostic))),
        }
    }

    /// What a promise was fulfilled with, or `None` while it is pending. A rejection is given as the error, and
    /// counts as handled. Any other value is given as it is.
    pub fn settled(&mut self, promise: &Value) -> Result<Option<Value>> {
        let inner = promise.inner(self)?;
        self.enter(|vm| {
            let Some(view) = inner.cast::<PromiseObject>(vm) else { return Ok(Some(promise.clone())) };
            match view.status() {
                PromiseState::Pending => Ok(None),
                PromiseState::Fulfilled => Ok(Some(Value::new(vm.root(view.value().get()), vm))),
                PromiseState::Rejected => {
                    view.is_handled().set(true, vm);
                    Err(vm.throw(view.value().get()))
                }
            }
        })
    }

    /// Throws a value. A host function passes the error on with `?`.
    pub fn throw<T>(&mut self, value: &Value) -> Result<T> {
        let value = value.inner(self)?;
        self.enter(|vm| Err(vm.throw(value.raw(vm))))
    }

    /// `Object.keys(object)`.
    pub fn keys(&mut self, object: &Value) -> Result<Vec<String>> {
        let object = object.inner(self)?;
        self.enter(|vm| {
            let names = object.to_object(vm)?.enumerable_names(vm)?;
            (0..names.len(vm)).map(|index| names.get(index, vm).to_rust_string(vm)).collect()
        })
    }

    /// `delete object[name]`, as in strict code.
    pub fn delete(&mut self, object: &Value, name: &str) -> Result<()> {
        let object = object.inner(self)?;
        self.enter(|vm| object.to_object(vm)?.delete(&vm.key(name), vm))
    }
}
