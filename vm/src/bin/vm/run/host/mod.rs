//! What the command line gives a script: its streams, `process`, modules, and a little of node's library.

mod commonjs;
mod entry;
mod files;
mod fs;
mod imports;
mod path;
mod process;
mod require;
mod resolve;
mod streams;
mod url;

pub use commonjs::PARAMETERS;
pub use entry::{EntryForm, EntryKind};
pub use files::source_text;
pub use streams::read_all;

use pellucid::{Call, Context, Error, Result, Stream, Value};
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

pub struct Host {
    pub streams: streams::Streams,
    files: files::Files,
    resolver: resolve::Resolver,
    /// The files whose top level is running, other than through `import`.
    loading: RefCell<Vec<String>>,
    /// `process.argv` without the program.
    command: Vec<String>,
    /// The objects that exist once, such as node's modules. Each is made when first needed.
    made: RefCell<HashMap<&'static str, Value>>,
}

impl Host {
    pub fn install(script: &Path, arguments: &[String], output: Stream, vm: &mut Context) -> Result<Rc<Host>> {
        let command = [&[script.to_string_lossy().into()], arguments].concat();
        let streams = streams::Streams::new(output);
        let host = Rc::new(Host {
            streams,
            files: Default::default(),
            resolver: Default::default(),
            loading: Default::default(),
            command,
            made: Default::default(),
        });
        let (global, for_console, for_process) = (vm.global(), Rc::clone(&host), Rc::clone(&host));
        vm.set_console(move |stream, text| for_console.streams.write(stream, text.as_bytes()));
        vm.enable_timers();
        vm.set_module_loader(imports::Imports(Rc::clone(&host)));
        vm.set_lazy(&global, "process", move |vm| for_process.node_module("process", vm))?;
        vm.set(&global, "global", &global)?;
        Ok(host)
    }

    fn once(&self, name: &'static str, make: impl FnOnce() -> Result<Value>) -> Result<Value> {
        if let Some(known) = self.if_made(name) {
            return Ok(known);
        }
        let made = make()?;
        Ok(self.made.borrow_mut().entry(name).or_insert(made).clone())
    }

    fn if_made(&self, name: &str) -> Option<Value> {
        self.made.borrow().get(name).cloned()
    }

    /// `name` has no `node:` in front.
    fn node_module(self: &Rc<Self>, name: &str, vm: &mut Context) -> Result<Value> {
        match name {
            "fs" => self.once("fs", || fs::module(self, vm)),
            "path" | "path/posix" => self.once("path", || path::module(vm)),
            "process" => self.once("process", || process::object(self, vm)),
            _ => {
                let message = format!(
                    "The module 'node:{name}' is not available. Pellucid has node:fs, node:path and node:process"
                );
                throw_coded("ERR_UNKNOWN_BUILTIN_MODULE", &message, vm)
            }
        }
    }
}

fn add_method(
    object: &Value,
    name: &str,
    vm: &mut Context,
    body: impl Fn(&mut Context, &Call) -> Result<Value> + 'static,
) -> Result<()> {
    let function = vm.function(name, body)?;
    vm.set(object, name, &function)
}

fn add_text(object: &Value, name: &str, text: &str, vm: &mut Context) -> Result<()> {
    let text = vm.string(text)?;
    vm.set(object, name, &text)
}

/// Calls a function of the standard library, such as `TypeError`.
fn call_global(path: &str, args: &[Value], vm: &mut Context) -> Result<Value> {
    let function = path.split('.').try_fold(vm.global(), |object, name| vm.get(&object, name))?;
    vm.call(&function, &Value::undefined(), args)
}

/// Throws an error with one of node's codes, of the class that node gives that code.
fn throw_coded<T>(code: &str, message: &str, vm: &mut Context) -> Result<T> {
    let class = match code {
        "ERR_INVALID_ARG_TYPE"
        | "ERR_INVALID_ARG_VALUE"
        | "ERR_INVALID_FILE_URL_HOST"
        | "ERR_INVALID_MODULE_SPECIFIER"
        | "ERR_PACKAGE_IMPORT_NOT_DEFINED" => "TypeError",
        _ => "Error",
    };
    let message = vm.string(message)?;
    let error = call_global(class, &[message], vm)?;
    add_text(&error, "code", code, vm)?;
    vm.throw(&error)
}

/// An argument that must be a string already.
fn text_argument(value: &Value, name: &str, vm: &mut Context) -> Result<String> {
    if value.is_string() {
        return vm.to_text(value);
    }
    throw_coded("ERR_INVALID_ARG_TYPE", &format!("The \"{name}\" argument must be a string"), vm)
}

/// A string as UTF-8, or the bytes of a typed array.
fn bytes_argument(value: &Value, vm: &mut Context) -> Result<Vec<u8>> {
    if value.is_string() {
        Ok(vm.to_text(value)?.into())
    } else {
        Ok(vm.read::<serde_bytes::ByteBuf>(value)?.into_vec())
    }
}

fn current_folder() -> Result<String> {
    Ok(std::env::current_dir().map_err(Error::new)?.to_string_lossy().into())
}
