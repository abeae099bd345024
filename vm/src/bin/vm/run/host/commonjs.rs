//! `require`, `module` and `exports`.

use super::files::{Format, Request, read_source};
use super::{Host, add_method, add_text, call_global, text_argument, throw_coded};
use pellucid::{Context, Result, Value};
use std::path::Path;
use std::rc::Rc;

const PARAMETERS: [&str; 5] = ["exports", "require", "module", "__filename", "__dirname"];

pub(super) enum Compiled {
    /// A function of `PARAMETERS`.
    CommonJs(Value),
    Module(String),
    Json(String),
}

pub(super) fn folder_of(path: &str) -> &str {
    Path::new(path).parent().and_then(Path::to_str).unwrap_or(path)
}

impl Host {
    /// Gives a classic script the names that a CommonJS file has, as globals, and returns them.
    pub fn expose_commonjs(self: &Rc<Self>, script: &Path, vm: &mut Context) -> Result<[&'static str; 5]> {
        let (global, path) = (vm.global(), script.to_string_lossy());
        for name in ["exports", "require", "module"] {
            let (host, path) = (Rc::clone(self), path.to_string());
            vm.set_lazy(&global, name, move |vm| {
                let main = host.once("main", || host.new_module(&path, true, vm))?;
                if name == "module" { Ok(main) } else { vm.get(&main, name) }
            })?;
        }
        add_text(&global, "__filename", &path, vm)?;
        add_text(&global, "__dirname", folder_of(&path), vm).map(|()| PARAMETERS)
    }

    /// `require.cache`.
    fn cache(&self, vm: &mut Context) -> Result<Value> {
        self.once("cache", || vm.object())
    }

    /// A module with no exports yet, which is put in the cache.
    fn new_module(self: &Rc<Self>, path: &str, is_main: bool, vm: &mut Context) -> Result<Value> {
        let (module, exports, cache) = (vm.object()?, vm.object()?, self.cache(vm)?);
        add_text(&module, "id", if is_main { "." } else { path }, vm)?;
        add_text(&module, "path", folder_of(path), vm)?;
        vm.set(&module, "exports", &exports)?;
        add_text(&module, "filename", path, vm)?;
        vm.set(&module, "loaded", &false.into())?;

        let (host, referrer) = (Rc::clone(self), path.to_owned());
        let resolve = Rc::new(move |vm: &mut Context, call: &pellucid::Call| {
            host.files.resolve(Request::Require, &text_argument(&call.arg(0), "id", vm)?, &referrer, vm)
        });
        let (host, find) = (Rc::clone(self), Rc::clone(&resolve));
        let require = vm.function("require", move |vm, call| host.require(&find(vm, call)?, None, vm))?;
        add_method(&require, "resolve", vm, move |vm, call| resolve(vm, call).and_then(|path| vm.string(&path)))?;
        let main = if is_main { Some(module.clone()) } else { self.if_made("main") };
        vm.set(&require, "main", &main.unwrap_or_else(Value::undefined))?;
        vm.set(&require, "cache", &cache)?;
        vm.set(&module, "require", &require)?;
        vm.set(&cache, path, &module).map(|()| module)
    }

    pub(super) fn compile(&self, path: &str, vm: &mut Context) -> Result<Compiled> {
        let source = read_source(path)?;
        match self.files.format_of(Path::new(path)) {
            Format::Module => Ok(Compiled::Module(source)),
            Format::Json => Ok(Compiled::Json(source)),
            format => match vm.compile_function(path, &PARAMETERS, &source) {
                Err(error) if error.needs_module() && format == Format::Either => Ok(Compiled::Module(source)),
                outcome => outcome.map(Compiled::CommonJs),
            },
        }
    }

    /// The exports of a file or a node module. `body` is the file's function, if that has been compiled.
    pub(super) fn require(self: &Rc<Self>, path: &str, body: Option<Value>, vm: &mut Context) -> Result<Value> {
        if let Some(name) = path.strip_prefix("node:") {
            return self.node_module(name, vm);
        }
        let cache = self.cache(vm)?;
        let mut module = vm.get(&cache, path)?;
        if !module.is_object() {
            let compiled = body.map_or_else(|| self.compile(path, vm), |body| Ok(Compiled::CommonJs(body)))?;
            module = self.new_module(path, false, vm)?;
            run(compiled, &module, path, vm).inspect_err(|_| _ = vm.delete(&cache, path))?;
            vm.set(&module, "loaded", &true.into())?;
        }
        vm.get(&module, "exports")
    }
}

fn run(compiled: Compiled, module: &Value, path: &str, vm: &mut Context) -> Result<()> {
    let exports = match compiled {
        Compiled::CommonJs(body) => {
            let (exports, require) = (vm.get(module, "exports")?, vm.get(module, "require")?);
            let args = [exports.clone(), require, module.clone(), vm.string(path)?, vm.string(folder_of(path))?];
            return vm.call(&body, &exports, &args).map(drop);
        }
        Compiled::Json(text) => match call_global("JSON.parse", &[vm.string(text.trim_start_matches('\u{FEFF}'))?], vm)
        {
            Ok(value) => value,
            Err(error) => {
                let thrown = vm.thrown(&error).ok_or(error)?;
                let message = vm.get(&thrown, "message").and_then(|message| vm.to_text(&message))?;
                add_text(&thrown, "message", &format!("{path}: {message}"), vm)?;
                return vm.throw(&thrown);
            }
        },
        Compiled::Module(_) => {
            let exports = vm.import(path, path)?;
            let message = format!("{path} awaits at its top level, so it needs import() rather than require()");
            vm.settled(&exports)?.map_or_else(|| throw_coded("ERR_REQUIRE_ASYNC_MODULE", &message, vm), Ok)?
        }
    };
    vm.set(module, "exports", &exports)
}
