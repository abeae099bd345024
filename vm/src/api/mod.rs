//! The embedding interface. Nothing else in the crate is public, and every item here is kept for good.
mod context;
mod control;
mod counters;
mod error;
mod events;
mod function;
mod module;
mod profile;
mod time;
mod trace;
mod value;
mod vm;

pub use context::Context;
pub use control::Control;
pub use counters::{Counters, Coverage, FunctionCounts, SourceFunction};
pub use error::{Error, ErrorKind, Result};
pub use events::Collection;
pub use function::Call;
pub(crate) use function::HostFunction;
pub use module::{ModuleLoader, ModuleSource};
pub use profile::{FunctionTime, Profile, ProfileFormat};
pub use trace::TraceOptions;
pub use value::Value;
pub use vm::{Builder, Vm};
