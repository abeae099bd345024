//! Everything that depends on the operating system: signals, memory limits, and I/O with a timeout.
//!
//! `unix/` and `other.rs` define the same items. Only x86-64 Linux is built and tested.

#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(not(unix), path = "other.rs")]
mod platform;

pub(crate) use platform::{Descriptor, is_quit_request, on_fatal_signal};
pub use platform::{adapt_to_memory_limit, die_by, is_same_file, memory_limit, on_snapshot_signal, stack_limit};

/// A limit on the process's memory, and how much of it is unused.
#[derive(Clone, Copy)]
pub struct MemoryLimit {
    /// The shell command that sets the limit.
    pub name: &'static str,
    pub bytes: u64,
    pub free_bytes: u64,
}

/// Whether an absolute path starts with a drive, such as `C:`.
pub(crate) const HAS_DRIVE_LETTERS: bool = cfg!(windows);

/// Returns node's name for the operating system.
pub(crate) fn platform_name() -> &'static str {
    match std::env::consts::OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    }
}
