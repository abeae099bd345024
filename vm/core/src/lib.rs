//! The engine of Pellucid. The crate `pellucid` exports all that is public here, and is the one to depend on.
//!
//! The modules are layers, listed from the bottom up. Each may use only those before it, and `upcalls`.
//! docs/architecture.md describes them.
#![deny(unsafe_code)]
#![cfg_attr(not(feature = "profiler"), allow(dead_code, unused_imports, reason = "lower layers serve the instruments"))]
#![cfg_attr(not(jit), allow(dead_code, unused_imports, reason = "lower layers serve the compiler tier"))]
#![allow(clippy::wrong_self_convention, reason = "views are `Copy`, which an extension trait cannot show")]

#[forbid(unsafe_code)]
mod interrupts;

#[forbid(unsafe_code)]
mod timer;

mod gc;

mod cells;

mod code;

#[forbid(unsafe_code)]
mod realm;

mod agent;

#[forbid(unsafe_code)]
mod regexp;

#[forbid(unsafe_code)]
mod string;

#[forbid(unsafe_code)]
mod object;

#[forbid(unsafe_code)]
mod abstract_ops;

mod interpreter;

#[cfg(jit)]
mod jit;

#[forbid(unsafe_code)]
mod builtins;

#[forbid(unsafe_code)]
mod module;

#[forbid(unsafe_code)]
mod web;

#[forbid(unsafe_code)]
mod internals;

#[forbid(unsafe_code)]
#[cfg_attr(not(feature = "profiler"), path = "instruments/without_profiler.rs")]
mod instruments;

#[forbid(unsafe_code)]
mod vm;

mod api;

#[cfg(feature = "inspector")]
#[forbid(unsafe_code)]
mod devtools;

#[forbid(unsafe_code)]
mod upcalls;

#[cfg(misuse)]
mod misuse;

pub use api::*;
#[cfg(feature = "inspector")]
pub use devtools::{Inspector, InspectorOptions};
