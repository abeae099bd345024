//! ES modules, and the host's part in loading them.
use super::boundary::in_host;
use super::{Context, Result, Value};
use crate::heap::{self, PromiseObject, Raw};
use crate::module::{Loader, ModuleId, Source};
use crate::object::Native;
use crate::runtime::promise::PromiseState;
use crate::runtime::{self, Js};
use std::rc::Rc;

/// What a module is made from.
#[derive(Debug)]
#[non_exhaustive]
pub enum ModuleSource {
    JavaScript(String),
    /// Its value is the default export.
    Json(String),
    /// An object, whose own enumerable properties become the exports.
    Exports(Value),
    /// A function that gives such an object, and is called when the module's turn to run comes.
    Deferred(Value),
}

/// Finds and reads the modules that scripts import. Without one, they can import only modules that the host has
/// evaluated, by their exact names.
///
/// ```
/// use pellucid::{Context, Error, ModuleLoader, ModuleSource, Result, Vm};
///
/// struct Library;
///
/// impl ModuleLoader for Library {
///     fn load(&self, _: &mut Context, name: &str) -> Result<ModuleSource> {
///         match name {
///             "prices" => Ok(ModuleSource::JavaScript("export const tax = 0.2;".into())),
///             _ => Err(Error::new(format!("there is no module named {name}"))),
///         }
///     }
/// }
///
/// let mut vm = Vm::new();
/// vm.set_module_loader(Library);
/// vm.eval_module("main", "import { tax } from 'prices'; globalThis.total = 50 * (1 + tax);")?;
/// assert_eq!(vm.eval("total")?.as_number(), Some(60.0));
/// # Ok::<(), Error>(())
/// ```
pub trait ModuleLoader: 'static {
    /// The name of the module that `specifier` means in the script or module named `referrer`. Each name is
    /// loaded once. By default it is the specifier itself.
    fn resolve(&self, context: &mut Context, specifier: &str, referrer: &str) -> Result<String> {
        let _ = (context, referrer);
        Ok(specifier.into())
    }

    fn load(&self, context: &mut Context, name: &str) -> Result<ModuleSource>;

    /// Gives a module's `import.meta` its properties, when it is first used.
    fn fill_meta(&self, context: &mut Context, name: &str, meta: &Value) -> Result<()> {
        let _ = (context, name, meta);
        Ok(())
    }
}

struct HostLoader<L>(L);

impl<L: ModuleLoader> Loader for HostLoader<L> {
    fn resolve(&self, specifier: &str, referrer: &str, vm: &mut runtime::Vm) -> Js<String> {
        in_host(vm, |context| self.0.resolve(context, specifier, referrer))
    }

    fn load(&self, name: &str, vm: &mut runtime::Vm) -> Js<Source> {
        in_host(vm, |context| {
            Ok(match self.0.load(context, name)? {
                ModuleSource::JavaScript(text) => Source::JavaScript(text),
                ModuleSource::Json(text) => Source::Json(text),
                ModuleSource::Deferred(maker) => Source::Deferred(maker.inner(context)?.dup(context.engine())),
                ModuleSource::Exports(object) => Source::Exports(object.inner(context)?.dup(context.engine())),
            })
        })
    }

    fn fill_meta(&self, name: &str, meta: &heap::Value, vm: &mut runtime::Vm) -> Js<()> {
        let meta = Value::new(meta.dup(vm), vm);
        in_host(vm, |context| self.0.fill_meta(context, name, &meta))
    }
}

/// Runs a module, and gives a promise for its namespace. A failure that is known already is thrown instead.
fn run(id: ModuleId, vm: &mut runtime::Vm) -> Js {
    static GIVE_DATA: Native = Native::new("", 0, |_, _, vm| Ok(vm.root(vm.callee_data())));
    let evaluated = vm.run_module(id)?;
    let (evaluated, namespace) = (evaluated.raw(vm).expect::<PromiseObject>(), vm.namespace_of(id)?);
    let result = vm.new_promise();
    match evaluated.status() {
        PromiseState::Rejected => return Err(vm.throw(evaluated.value().get())),
        PromiseState::Fulfilled => {
            result.raw(vm).raw().expect::<PromiseObject>().settle(namespace.raw(vm), false, vm)?
        }
        PromiseState::Pending => evaluated.then(
            vm.native_closure(&GIVE_DATA, namespace.raw(vm)).raw(),
            Raw::UNDEFINED,
            result.raw(vm).raw(),
            vm,
        ),
    }
    Ok(result.into())
}

impl Context {
    pub fn set_module_loader(&mut self, loader: impl ModuleLoader) {
        self.engine().set_module_loader(Rc::new(HostLoader(loader)));
    }

    /// Runs a module and all that it imports, and gives a promise for its exports. That is fulfilled already
    /// unless a module awaits at its top level; then [`run_jobs`](Self::run_jobs) takes it further.
    pub fn eval_module(&mut self, name: &str, source: &str) -> Result<Value> {
        self.produce(|vm| run(vm.add_module(name, Source::JavaScript(source.into()))?, vm))
    }

    /// `eval_module`, for the module that the loader finds for `specifier` in `referrer`.
    pub fn import(&mut self, specifier: &str, referrer: &str) -> Result<Value> {
        self.produce(|vm| run(vm.find_module(specifier, referrer, false)?, vm))
    }
}
