//! Blocking reads and writes that a signal or a timeout can still end.

mod file;
mod sink;
pub(crate) mod stdio;
pub mod stop;

pub use file::read_all;
pub(crate) use file::write_special_file;
pub use sink::{Sink, standard_error, standard_output};
