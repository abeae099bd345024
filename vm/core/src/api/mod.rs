//! The embedding interface. Nothing else in the crate is public, and every item here is kept for good.
mod allocations;
mod boundary;
mod class;
mod commonjs;
mod context;
mod control;
mod convert;
mod counters;
mod error;
mod events;
mod function;
mod heap;
mod host;
#[cfg(feature = "inspector")]
mod inspector;
#[cfg(feature = "analysis")]
mod leaks;
mod loading;
mod module;
mod profile;
mod resolver;
mod thrown;
mod time;
mod trace;
mod typed;
mod value;
mod vm;

pub use allocations::{Allocation, AllocationProfile, AllocationSite, ObjectMove, Space, TimelineStep};
pub(crate) use boundary::in_host;
pub use class::Class;
pub(crate) use class::HostData;
pub use commonjs::{Linkage, Required};
pub use context::Context;
pub use control::Control;
pub use convert::{FromValue, ToValue};
pub use counters::{Counters, Coverage, FunctionCounts, SourceFunction};
pub use error::{Error, ErrorKind, Result};
pub use events::Collection;
pub use function::Call;
pub(crate) use function::HostFunction;
pub use heap::LiveHeap;
pub use host::Stream;
#[cfg(feature = "inspector")]
pub use inspector::{Inspector, InspectorOptions};
#[cfg(feature = "analysis")]
pub use leaks::{LeakReport, LeakVerdict};
pub use module::{ModuleLoader, ModuleSource};
pub use profile::{FunctionTime, Profile, ProfileFormat};
pub use resolver::Resolver;
pub use trace::TraceOptions;
pub use typed::{TypedFunction, TypedMethod};
pub use value::Value;
pub use vm::{Builder, Vm};
