//! `import` from files and packages.

use super::commonjs::{Compiled, folder_of};
use super::files::Request;
use super::{Host, add_method, add_text, text_argument};
use pellucid::{Context, ErrorKind, ModuleLoader, ModuleSource, Result, Value};
use std::fmt::Write;
use std::rc::Rc;

pub struct Imports(pub Rc<Host>);

/// A CommonJS value as a module's exports: its properties by name, and itself as the default.
fn as_exports(value: &Value, vm: &mut Context) -> Result<Value> {
    let exports = vm.object()?;
    for name in if value.is_object() { vm.keys(value)? } else { Vec::new() } {
        // A getter that throws, as for something deprecated, must not fail an import of other names.
        let unless_thrown =
            |error: pellucid::Error| (error.kind() == ErrorKind::Thrown).then(Value::undefined).ok_or(error);
        let export = vm.get(value, &name).or_else(unless_thrown)?;
        vm.set(&exports, &name, &export)?;
    }
    vm.set(&exports, "default", value).map(|()| exports)
}

fn url_of(name: &str) -> String {
    if name.starts_with("node:") {
        return name.into();
    }
    let mut url = String::from(if name.starts_with('/') { "file://" } else { "file:///" });
    for byte in name.replace(std::path::MAIN_SEPARATOR, "/").bytes() {
        let is_plain = byte.is_ascii_graphic() && !b"\"#%<>?\\`{}".contains(&byte);
        _ = if is_plain { url.write_char(byte.into()) } else { write!(url, "%{byte:02X}") };
    }
    url
}

impl ModuleLoader for Imports {
    fn resolve(&self, vm: &mut Context, specifier: &str, referrer: &str) -> Result<String> {
        self.0.files.resolve(Request::Import, specifier, referrer, vm)
    }

    fn load(&self, vm: &mut Context, name: &str) -> Result<ModuleSource> {
        if let Some(name) = name.strip_prefix("node:") {
            return as_exports(&self.0.node_module(name, vm)?, vm).map(ModuleSource::Exports);
        }
        Ok(match self.0.compile(name, vm)? {
            Compiled::Module(source) => ModuleSource::JavaScript(source),
            Compiled::Json(text) => ModuleSource::Json(text),
            Compiled::CommonJs(body) => {
                let (host, path) = (Rc::clone(&self.0), name.to_owned());
                let run = move |vm: &mut Context, _: &_| as_exports(&host.require(&path, Some(body.clone()), vm)?, vm);
                ModuleSource::Deferred(vm.function("import", run)?)
            }
        })
    }

    fn fill_meta(&self, vm: &mut Context, name: &str, meta: &Value) -> Result<()> {
        add_text(meta, "dirname", folder_of(name), vm)?;
        add_text(meta, "filename", name, vm)?;
        vm.set(meta, "main", &(self.0.command[0] == name).into())?;
        let (host, referrer) = (Rc::clone(&self.0), name.to_owned());
        add_method(meta, "resolve", vm, move |vm, call| {
            let specifier = text_argument(&call.arg(0), "specifier", vm)?;
            let found = host.files.resolve(Request::Import, &specifier, &referrer, vm)?;
            vm.string(&url_of(&found))
        })?;
        add_text(meta, "url", &url_of(name), vm)
    }
}
