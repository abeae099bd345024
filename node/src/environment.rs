//! The state that one run shares among the loader and the built-in modules.

use crate::io::stdio::{OutputOptions, Stdio};
use pellucid_core::{Error, Result, Value};
use std::cell::RefCell;
use std::collections::HashMap;

pub struct Environment {
    /// The entry's absolute path.
    pub entry_path: String,
    /// The arguments that follow the entry in `process.argv`.
    pub arguments: Vec<String>,
    pub stdio: Stdio,
    /// The objects that exist once in a run, such as the built-in modules. Each is made on first use.
    singletons: RefCell<HashMap<&'static str, Value>>,
}

impl Environment {
    pub fn new(entry_path: String, arguments: Vec<String>, output: OutputOptions) -> Environment {
        Environment { entry_path, arguments, stdio: Stdio::new(output), singletons: RefCell::default() }
    }

    /// Returns the object called `name`, and calls `make` if there is none yet. `make` may ask for other singletons.
    pub fn singleton(&self, name: &'static str, make: impl FnOnce() -> Result<Value>) -> Result<Value> {
        if let Some(existing) = self.existing_singleton(name) {
            return Ok(existing);
        }
        let made = make()?;
        Ok(self.singletons.borrow_mut().entry(name).or_insert(made).clone())
    }

    pub fn existing_singleton(&self, name: &str) -> Option<Value> {
        self.singletons.borrow().get(name).cloned()
    }

    pub fn remove_singleton(&self, name: &str) {
        self.singletons.borrow_mut().remove(name);
    }
}

pub fn current_folder() -> Result<String> {
    Ok(std::env::current_dir().map_err(Error::new)?.to_string_lossy().into())
}
