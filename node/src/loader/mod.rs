//! Finds, reads and runs the files that a program loads with `require` and `import`.

mod commonjs;
mod entry_form;
mod imports;
mod require;
mod resolve;
mod source;
mod url;

pub use commonjs::COMMONJS_PARAMETERS;
pub use entry_form::{EntryForm, EntryKind};
pub use source::source_text;

use crate::environment::Environment;
use pellucid_core::Context;
use std::cell::RefCell;
use std::rc::Rc;

pub struct Loader {
    env: Rc<Environment>,
    formats: source::ModuleFormats,
    resolver: resolve::Resolver,
    /// The paths of the CommonJS files, and of a classic entry, whose top level is running. The innermost is last.
    loading: RefCell<Vec<String>>,
}

impl Loader {
    /// Makes a loader, and has the VM use it for `import`.
    pub fn install(env: Rc<Environment>, vm: &mut Context) -> Rc<Loader> {
        let loader = Rc::new(Loader {
            env,
            formats: Default::default(),
            resolver: Default::default(),
            loading: Default::default(),
        });
        vm.set_module_loader(imports::Imports(Rc::clone(&loader)));
        loader
    }
}
