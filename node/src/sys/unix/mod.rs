//! The implementation for Unix systems.

mod descriptor;
mod limits;
mod signals;

pub use descriptor::{Descriptor, is_same_file};
pub use limits::{adapt_to_memory_limit, memory_limit, stack_limit};
pub use signals::{die_by, is_quit_request, on_fatal_signal, on_snapshot_signal};

/// The text of `/proc/self/status`. It is empty on systems other than Linux.
struct ProcessStatus(String);

impl ProcessStatus {
    fn read() -> ProcessStatus {
        ProcessStatus(String::from_utf8_lossy(&std::fs::read("/proc/self/status").unwrap_or_default()).into())
    }

    /// Returns a field's value without its unit.
    fn field(&self, name: &str) -> Option<&str> {
        self.0.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')?.split_whitespace().next())
    }
}
