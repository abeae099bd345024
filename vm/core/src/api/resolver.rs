//! Promises that the host settles later.
use super::{Context, Error, Result, ToValue, Value};
use crate::abstract_ops::{Promises, promise};

/// Settles one promise. Its callbacks then run in [`Context::run_jobs`].
///
/// ```
/// let mut vm = pellucid::Vm::new();
/// let (promise, resolver) = vm.promise()?;
/// vm.set_global("answer", &promise)?;
/// vm.eval("var seen; answer.then(value => seen = value)")?;
/// resolver.resolve(&mut vm, &42)?;
/// vm.run_jobs()?;
/// assert_eq!(vm.eval("seen")?.as_number(), Some(42.0));
/// # Ok::<(), pellucid::Error>(())
/// ```
#[derive(Debug)]
pub struct Resolver(Value);

impl Resolver {
    pub fn resolve(self, context: &mut Context, value: &(impl ToValue + ?Sized)) -> Result<()> {
        let value = value.to_value(context)?;
        let (promise, value) = (self.0.inner(context)?, value.inner(context)?);
        context.enter(|vm| promise::resolve(promise, value, vm))
    }

    /// Rejects the promise with what a host function that returned this error would have thrown.
    pub fn reject(self, context: &mut Context, error: &Error) -> Result<()> {
        let promise = self.0.inner(context)?;
        context.enter(|vm| promise::complete(promise, Err(error.throw(vm)), vm))
    }
}

impl Context {
    /// Makes a pending promise, and the `Resolver` that settles it.
    pub fn promise(&mut self) -> Result<(Value, Resolver)> {
        self.produce(|vm| Ok(vm.new_promise())).map(|promise| (promise.clone(), Resolver(promise)))
    }
}
