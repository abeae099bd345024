//! The embedding interface. Nothing else in the crate is public, and every item here is kept for good.
mod context;
mod control;
mod error;
mod function;
mod module;
mod value;
mod vm;

pub use context::Context;
pub use control::Control;
pub use error::{Error, ErrorKind, Result};
pub use function::Call;
pub use module::{ModuleLoader, ModuleSource};
pub use value::Value;
pub use vm::{Builder, Vm};
