//! Linux, macOS and the BSDs.

mod limits;
mod signals;
mod stream;

pub use limits::{adapt_to_memory_limit, memory_limit, stack_limit};
pub use signals::{asks_to_quit, die_by, on_ending_signal, on_snapshot_signal};
pub use stream::{Stream, is_same_file};

/// What Linux says about this process. Elsewhere it has no fields.
struct ProcessStatus(String);

impl ProcessStatus {
    fn read() -> ProcessStatus {
        ProcessStatus(String::from_utf8_lossy(&std::fs::read("/proc/self/status").unwrap_or_default()).into())
    }

    /// The value without its unit.
    fn field(&self, name: &str) -> Option<&str> {
        self.0.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')?.split_whitespace().next())
    }
}
