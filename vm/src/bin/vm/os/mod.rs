//! Everything that depends on the operating system: signals, limits on memory, and streams that can be waited for.

#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(not(unix), path = "other.rs")]
mod platform;

pub use platform::*;

/// A limit of the process, and how much of it is unused.
#[derive(Clone, Copy)]
pub struct MemoryLimit {
    /// The shell command that sets it.
    pub name: &'static str,
    pub bytes: u64,
    pub free_bytes: u64,
}
