//! The abstract operations that the built-ins and the interpreter share, apart from those on objects.
pub mod async_generator;
mod compile;
pub mod disposal;
mod errors;
mod iterator;
mod jobs;
pub mod operators;
pub mod promise;
mod stack_trace;

pub use compile::Compiling;
pub use compile::IndirectEval;
pub use compile::ScriptText;
pub use errors::ErrorCreation;
pub use errors::throw_new_error;
pub use iterator::IteratorResults;
pub use iterator::IteratorToList;
pub use iterator::WrappedIterator;
pub use iterator::{IterationKind, IteratorRecord};
pub use jobs::RunningJobs;
pub use promise::PromiseOps;
pub use promise::Promises;
pub use stack_trace::StackTraceEntry;
pub use stack_trace::StackTraces;
