//! The interpreter: a handler for each instruction, and calls between scripts and Rust.
//!
//! It relies on everything that `pellucid_lang::bytecode::verify` checks, so code in this module may use a register or
//! a jump only as its instruction's operands allow. What the module exports is safe for any caller.
#![allow(unsafe_code)]

mod call;
mod coroutine;
mod debugging;
mod dispatch;
mod metering;
#[cfg(jit)]
pub mod nested;
mod ops;
mod prepare;
mod staged;
mod step;

pub use call::{call, construct};
pub use coroutine::resume;
#[cfg(feature = "inspector")]
pub use debugging::{MappedCode, next_opcode};
pub use dispatch::dispatch_table;
pub use metering::{charge_preparation, original_of, set_budget, set_metered};
pub use prepare::prepare;
