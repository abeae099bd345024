//! The interpreter: one stack of register frames, and a handler for each instruction.
//!
//! It trusts the compiler. Registers lie inside their frame, jumps land on instructions, and an
//! operand that must be a box or a constant of some kind is one.
#![allow(unsafe_code)]

mod caches;
mod call;
mod code;
mod coroutine;
mod dispatch;
mod frame;
mod link;
mod ops;
mod stack;

pub use caches::Caches;
pub use code::{Code, CodeData};
pub use coroutine::{CoroutineState, Resumption};
pub use dispatch::Switch;
pub use stack::{Frame, Stack};
