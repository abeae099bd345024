//! The engine of Pellucid. The crate `pellucid` exports all that is public here, and is the one to depend on.
#![deny(unsafe_code)]

mod api;
mod builtins;
mod heap;
mod host;
#[cfg(feature = "inspector")]
mod inspector;
mod instruments;
mod interpreter;
mod module;
mod object;
mod regexp;
mod runtime;
mod string;

pub use api::*;
