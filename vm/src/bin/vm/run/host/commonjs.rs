//! CommonJS modules: making them, running them, and keeping them in `require.cache`.

use super::files::{Format, folder_of, read_source};
use super::require::Requirer;
use super::resolve::package_folders;
use super::{Host, add_text, call_global, throw_coded};
use pellucid::{Context, Required, Result, Value};
use std::path::Path;
use std::rc::Rc;

pub const PARAMETERS: [&str; 5] = ["exports", "require", "module", "__filename", "__dirname"];

pub(super) enum Compiled {
    /// A function of `PARAMETERS`.
    CommonJs(Value),
    Module,
    Json(Value),
}

/// The values of `PARAMETERS`.
fn arguments(module: &Value, path: &str, vm: &mut Context) -> Result<[Value; 5]> {
    let (exports, require) = (vm.get(module, "exports")?, vm.get(module, "require")?);
    Ok([exports, require, module.clone(), vm.string(path)?, vm.string(folder_of(path))?])
}

impl Host {
    /// Runs the entry as a classic script, with the names that a CommonJS file has as globals.
    pub fn run_classic_entry(self: &Rc<Self>, name: &str, source: &str, vm: &mut Context) -> Result<()> {
        let (global, path) = (vm.global(), &self.command[0]);
        for name in ["exports", "require", "module"] {
            let host = Rc::clone(self);
            vm.set_lazy(&global, name, move |vm| {
                let main = host.main_module(vm)?;
                if name == "module" { Ok(main) } else { vm.get(&main, name) }
            })?;
        }
        add_text(&global, "__filename", path, vm)?;
        add_text(&global, "__dirname", folder_of(path), vm)?;
        match self.while_loading(path, || vm.eval_script(name, source)) {
            Err(error) if error.needs_module() => {
                PARAMETERS.iter().try_for_each(|name| vm.delete(&global, name)).and(Err(error))
            }
            Err(error) => Err(error),
            Ok(_) => self.if_made("main").map_or(Ok(()), |main| mark_loaded(&main, vm)),
        }
    }

    /// Runs the entry as a CommonJS file whose top-level variables stay alive.
    pub fn run_commonjs_entry(self: &Rc<Self>, name: &str, source: &str, vm: &mut Context) -> Result<()> {
        let (main, path) = (self.main_module(vm)?, &self.command[0]);
        vm.set(&main, "loaded", &false.into())?;
        let args: Vec<_> = PARAMETERS.into_iter().zip(arguments(&main, path, vm)?).collect();
        match self.while_loading(path, || vm.eval_scoped_script(name, source, &args[0].1, &args)) {
            Err(error) if error.needs_module() => {
                self.made.borrow_mut().remove("main");
                self.forget(path, vm).and(Err(error))
            }
            outcome => outcome.and_then(|_| mark_loaded(&main, vm)),
        }
    }

    fn main_module(self: &Rc<Self>, vm: &mut Context) -> Result<Value> {
        self.once("main", || {
            let main = self.new_module(&self.command[0], vm.object()?, &Value::null(), vm)?;
            let require = vm.get(&main, "require")?;
            add_text(&main, "id", ".", vm)?;
            // A classic script may first ask for its module after its top level has run.
            vm.set(&main, "loaded", &(!self.is_loading(&self.command[0])).into())?;
            vm.set(&require, "main", &main).map(|()| main)
        })
    }

    /// `require.cache`.
    fn cache(&self, vm: &mut Context) -> Result<Value> {
        self.once("cache", || vm.object())
    }

    pub(super) fn cached(&self, path: &str, vm: &mut Context) -> Result<Option<Value>> {
        let cache = self.cache(vm)?;
        Ok(Some(vm.get(&cache, path)?).filter(Value::is_object))
    }

    fn forget(&self, path: &str, vm: &mut Context) -> Result<()> {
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

    /// A module that has yet to run, which is put in the cache.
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
        vm.set(&require, "main", &self.if_made("main").unwrap_or_else(Value::undefined))?;
        vm.set(&require, "cache", &cache)?;
        vm.set_hidden(&module, "parent", parent)?;
        vm.set_hidden(&module, "require", &require)?;
        vm.set(&cache, path, &module).map(|()| module)
    }

    pub(super) fn compile(&self, path: &str, source: &str, vm: &mut Context) -> Result<Compiled> {
        match self.files.format_of(Path::new(path)) {
            Format::Module => Ok(Compiled::Module),
            Format::Json => vm.parse_json(path, source).map(Compiled::Json),
            format => match vm.compile_function(path, &PARAMETERS, source) {
                Err(error) if error.needs_module() && format == Format::Either => Ok(Compiled::Module),
                Err(error) if error.needs_module() => {
                    let reason = error.to_string();
                    let message = vm.string(&format!("{path}: {}", reason.trim_start_matches("SyntaxError: ")))?;
                    call_global("SyntaxError", &[message], vm).and_then(|error| vm.throw(&error))
                }
                outcome => outcome.map(Compiled::CommonJs),
            },
        }
    }

    /// The exports of a file or a node module. An `import` has no `requirer`, and may have compiled the file.
    pub(super) fn require(
        self: &Rc<Self>,
        path: &str,
        requirer: Option<&Requirer>,
        compiled: Option<Compiled>,
        vm: &mut Context,
    ) -> Result<Value> {
        if let Some(name) = path.strip_prefix("node:") {
            return self.node_module(name, vm);
        }
        if let Some(module) = self.cached(path, vm)? {
            requirer.map_or(Ok(()), |requirer| requirer.add_child(&module, path, vm))?;
            return vm.get(&module, "exports");
        }
        let compiled = compiled.map_or_else(|| self.compile(path, &read_source(path, vm)?, vm), Ok)?;
        // An ES module has no exports until it has run, so a cycle must not find it in the cache.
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
            // The module's own error matters more than a failure to tidy up.
            _ = self.forget(path, vm);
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
