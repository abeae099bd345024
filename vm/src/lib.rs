//! Pellucid, a JavaScript VM whose profiler is part of the engine.
#![deny(unsafe_code)]

mod api;
mod builtins;
mod heap;
mod host;
mod instruments;
mod interpreter;
mod module;
mod object;
mod regexp;
mod runtime;
mod string;

pub use api::*;
