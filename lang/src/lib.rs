//! Internal to Pellucid. The supported interface is the `pellucid` crate.
pub mod ast;
pub mod compiler;
pub mod diagnostic;
mod lexer;
pub mod parser;
mod scope;
pub mod span;
pub mod watch;

pub use bumpalo::Bump;
pub mod bytecode;
pub mod regexp;
