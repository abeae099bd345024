//! Node's built-in modules. To add one, give it a file or a folder here and a row in `MODULES`.

mod fs;
mod path;
mod process;

pub use process::exit_code;

use crate::binding::throw_coded;
use crate::environment::Environment;
use pellucid_core::{Context, Result, Value};
use std::rc::Rc;

type MakeExports = fn(&Rc<Environment>, &mut Context) -> Result<Value>;

const MODULES: &[(&str, MakeExports)] = &[("fs", fs::exports), ("path", path::exports), ("process", process::exports)];

/// Returns a module's exports, which are made on first use. `name` has no `node:` prefix.
pub fn load(name: &str, env: &Rc<Environment>, vm: &mut Context) -> Result<Value> {
    let canonical = if name == "path/posix" { "path" } else { name };
    if let Some((name, make)) = MODULES.iter().find(|(name, _)| *name == canonical) {
        return env.singleton(name, || make(env, vm));
    }
    let mut available: Vec<_> = MODULES.iter().map(|(name, _)| format!("node:{name}")).collect();
    let last = available.pop().unwrap_or_default();
    let message =
        format!("The module 'node:{name}' is not available. Pellucid has {} and {last}", available.join(", "));
    throw_coded("ERR_UNKNOWN_BUILTIN_MODULE", &message, vm)
}
