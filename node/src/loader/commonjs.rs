//! CommonJS modules: making them, running them, and keeping them in `require.cache`.

use super::Loader;
use super::require::Requirer;
use super::resolve::package_folders;
use super::source::{ModuleFormat, folder_of, read_source};
use crate::binding::{add_text, call_global, throw_coded};
use crate::builtin_modules;
use pellucid_core::{Context, PendingScript, Required, Result, Value};
use std::path::Path;
use std::rc::Rc;

/// The name of the singleton that is the entry's `module`.
const MAIN_MODULE: &str = "require.main";

/// The names that node puts in the scope of a CommonJS file.
pub const COMMONJS_PARAMETERS: [&str; 5] = ["exports", "require", "module", "__filename", "__dirname"];

pub(super) enum Compiled {
    /// The file's body, as a function that takes `COMMONJS_PARAMETERS`.
    CommonJs(Value),
    /// An ES module, which the engine compiles when it loads it.
    Module,
    Json(Value),
}

/// Returns the values of `COMMONJS_PARAMETERS` for a module.
fn arguments(module: &Value, path: &str, vm: &mut Context) -> Result<[Value; 5]> {
    let (exports, require) = (vm.get(module, "exports")?, vm.get(module, "require")?);
    Ok([exports, require, module.clone(), vm.string(path)?, vm.string(folder_of(path))?])
}

impl Loader {
    /// Runs the entry as a classic script, with `require`, `module` and the other CommonJS names as globals.
    pub fn run_classic_entry(
        self: &Rc<Self>,
        vm: &mut Context,
        run: impl FnOnce(&mut Context) -> Result<Value>,
    ) -> Result<()> {
        let (global, path) = (vm.global(), &self.env.entry_path);
        for name in ["exports", "require", "module"] {
            let loader = Rc::clone(self);
            vm.set_lazy(&global, name, move |vm| {
                let main = loader.main_module(vm)?;
                if name == "module" { Ok(main) } else { vm.get(&main, name) }
            })?;
        }
        add_text(&global, "__filename", path, vm)?;
        add_text(&global, "__dirname", folder_of(path), vm)?;
        match self.while_loading(path, || run(vm)) {
            Err(error) if error.needs_module() => {
                COMMONJS_PARAMETERS.iter().try_for_each(|name| vm.delete(&global, name)).and(Err(error))
            }
            Err(error) => Err(error),
            Ok(_) => self.env.existing_singleton(MAIN_MODULE).map_or(Ok(()), |main| mark_loaded(&main, vm)),
        }
    }

    /// Runs the entry as a CommonJS file. Its top-level variables stay alive, so that heap snapshots show them.
    pub fn run_commonjs_entry(
        self: &Rc<Self>,
        name: &str,
        source: &str,
        compiled: Option<PendingScript>,
        vm: &mut Context,
    ) -> Result<()> {
        let (main, path) = (self.main_module(vm)?, &self.env.entry_path);
        vm.set(&main, "loaded", &false.into())?;
        let args = arguments(&main, path, vm)?;
        let run = || match compiled {
            Some(script) => script.run(vm, &args[0], &args),
            None => vm.eval_scoped_script(
                name,
                source,
                &args[0],
                &Vec::from_iter(COMMONJS_PARAMETERS.into_iter().zip(args.clone())),
            ),
        };
        match self.while_loading(path, run) {
            Err(error) if error.needs_module() => {
                self.env.remove_singleton(MAIN_MODULE);
                self.uncache(path, vm).and(Err(error))
            }
            outcome => outcome.and_then(|_| mark_loaded(&main, vm)),
        }
    }

    fn main_module(self: &Rc<Self>, vm: &mut Context) -> Result<Value> {
        self.env.singleton(MAIN_MODULE, || {
            let main = self.new_module(&self.env.entry_path, vm.object()?, &Value::null(), vm)?;
            let require = vm.get(&main, "require")?;
            add_text(&main, "id", ".", vm)?;
            // A classic script's `module` is made on first use, which may be after its top level has finished.
            vm.set(&main, "loaded", &(!self.is_loading(&self.env.entry_path)).into())?;
            vm.set(&require, "main", &main).map(|()| main)
        })
    }

    /// Returns `require.cache`.
    fn cache(&self, vm: &mut Context) -> Result<Value> {
        self.env.singleton("require.cache", || vm.object())
    }

    pub(super) fn cached(&self, path: &str, vm: &mut Context) -> Result<Option<Value>> {
        let cache = self.cache(vm)?;
        Ok(Some(vm.get(&cache, path)?).filter(Value::is_object))
    }

    fn uncache(&self, path: &str, vm: &mut Context) -> Result<()> {
        let cache = self.cache(vm)?;
        vm.delete(&cache, path)
    }

    pub(super) fn is_loading(&self, path: &str) -> bool {
        self.loading.borrow().iter().any(|loading| loading == path)
    }

    fn while_loading<T>(&self, path: &str, run: impl FnOnce() -> T) -> T {
        self.loading.borrow_mut().push(path.into());
        let outcome = run();
        self.loading.borrow_mut().pop();
        outcome
    }

    /// Makes the `module` object of a file that has not run yet, and puts it in the cache.
    fn new_module(self: &Rc<Self>, path: &str, exports: Value, parent: &Value, vm: &mut Context) -> Result<Value> {
        let (module, cache) = (vm.object()?, self.cache(vm)?);
        let properties = [
            ("id", vm.string(path)?),
            ("path", vm.string(folder_of(path))?),
            ("exports", exports),
            ("filename", vm.string(path)?),
            ("loaded", false.into()),
            ("children", vm.to_value(&Vec::<String>::new())?),
            ("paths", vm.to_value(&package_folders(folder_of(path).as_ref()))?),
        ];
        properties.iter().try_for_each(|(name, value)| vm.set(&module, name, value))?;
        let require = self.new_require(&module, path, vm)?;
        vm.set(&require, "main", &self.env.existing_singleton(MAIN_MODULE).unwrap_or_else(Value::undefined))?;
        vm.set(&require, "cache", &cache)?;
        vm.set_hidden(&module, "parent", parent)?;
        vm.set_hidden(&module, "require", &require)?;
        vm.set(&cache, path, &module).map(|()| module)
    }

    pub(super) fn compile(&self, path: &str, source: &str, vm: &mut Context) -> Result<Compiled> {
        match self.formats.format_of(Path::new(path)) {
            ModuleFormat::Module => Ok(Compiled::Module),
            ModuleFormat::Json => vm.parse_json(path, source).map(Compiled::Json),
            format => match vm.compile_function(path, &COMMONJS_PARAMETERS, source) {
                Err(error) if error.needs_module() && format == ModuleFormat::Ambiguous => Ok(Compiled::Module),
                Err(error) if error.needs_module() => {
                    let reason = error.to_string();
                    let message = vm.string(&format!("{path}: {}", reason.trim_start_matches("SyntaxError: ")))?;
                    call_global("SyntaxError", &[message], vm).and_then(|error| vm.throw(&error))
                }
                outcome => outcome.map(Compiled::CommonJs),
            },
        }
    }

    /// Returns the exports of a file or a built-in module, loading it if it is not in the cache.
    ///
    /// An `import` passes no `requirer`, and passes `compiled` if it has compiled the file already.
    pub(super) fn require(
        self: &Rc<Self>,
        path: &str,
        requirer: Option<&Requirer>,
        compiled: Option<Compiled>,
        vm: &mut Context,
    ) -> Result<Value> {
        if let Some(name) = path.strip_prefix("node:") {
            return builtin_modules::load(name, &self.env, vm);
        }
        if let Some(module) = self.cached(path, vm)? {
            requirer.map_or(Ok(()), |requirer| requirer.add_child(&module, path, vm))?;
            return vm.get(&module, "exports");
        }
        let compiled = compiled.map_or_else(|| self.compile(path, &read_source(path, vm)?, vm), Ok)?;
        // An ES module runs before it is cached, since a cycle would otherwise find it there without its exports.
        let (body, exports) = match compiled {
            Compiled::CommonJs(body) => (Some(body), vm.object()?),
            Compiled::Module => (None, require_es_module(path, vm)?),
            Compiled::Json(exports) => (None, exports),
        };
        let parent = requirer.map_or_else(Value::undefined, |requirer| requirer.module.clone());
        let module = self.new_module(path, exports, &parent, vm)?;
        let added = requirer.map_or(Ok(()), |requirer| requirer.add_child(&module, path, vm));
        if let Err(error) =
            added.and_then(|()| body.map_or(Ok(()), |body| self.while_loading(path, || run(&body, &module, path, vm))))
        {
            // Ignore failures in this cleanup, so that the caller sees the module's own error.
            _ = self.uncache(path, vm);
            _ = requirer.map(|requirer| requirer.remove_child(path, vm));
            return Err(error);
        }
        mark_loaded(&module, vm)?;
        vm.get(&module, "exports")
    }
}

fn mark_loaded(module: &Value, vm: &mut Context) -> Result<()> {
    vm.set(module, "loaded", &true.into())
}

pub(super) fn refuse_cycle<T>(path: &str, vm: &mut Context) -> Result<T> {
    let message = format!("{path} is in a cycle that goes through both require() and import");
    throw_coded("ERR_REQUIRE_CYCLE_MODULE", &message, vm)
}

fn run(body: &Value, module: &Value, path: &str, vm: &mut Context) -> Result<()> {
    let args = arguments(module, path, vm)?;
    vm.call(body, &args[0], &args).map(drop)
}

fn require_es_module(path: &str, vm: &mut Context) -> Result<Value> {
    match vm.require_module(&super::url::of_file(path, ""), path)? {
        Required::Exports(exports) => Ok(exports),
        Required::Cycle => refuse_cycle(path, vm),
        Required::Awaits => {
            let message = format!("{path} awaits at its top level, so it needs import() rather than require()");
            throw_coded("ERR_REQUIRE_ASYNC_MODULE", &message, vm)
        }
    }
}
