//! The limits that `ulimit` sets on memory.

use super::ProcessStatus;
use crate::os::MemoryLimit;
use crate::status::Status;
use rustix::process::{Resource, getrlimit};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::Arc;

/// Under a larger limit, the memory that the C library reserves for threads does not matter.
const AMPLE_ADDRESS_SPACE: u64 = 16 << 30;
/// What the process is taken to use where the system does not tell.
const ASSUMED_USE: u64 = 32 << 20;

/// The size of the main thread's stack.
pub fn stack_limit() -> u64 {
    getrlimit(Resource::Stack).current.unwrap_or(u64::MAX)
}

/// The limit that leaves the least room, if there is one.
pub fn memory_limit() -> Option<MemoryLimit> {
    let kinds = [("ulimit -v", Resource::As, "VmSize"), ("ulimit -d", Resource::Data, "VmData")];
    let limits = kinds.into_iter().filter_map(|(name, resource, usage)| {
        let bytes = getrlimit(resource).current?;
        let used_kib = ProcessStatus::read().field(usage).and_then(|kib| kib.parse::<u64>().ok());
        let free_bytes = bytes.saturating_sub(used_kib.map_or(ASSUMED_USE, |kib| kib << 10));
        Some(MemoryLimit { name, bytes, free_bytes })
    });
    limits.min_by_key(|limit| limit.free_bytes)
}

/// Call this first of all, since it may start the program again.
pub fn adapt_to_memory_limit() {
    if getrlimit(Resource::As).current.is_some_and(|bytes| bytes < AMPLE_ADDRESS_SPACE) {
        restart_with_one_arena();
    }
    if memory_limit().is_some() {
        // When an allocation fails, Rust prints its size and aborts. The heap limit normally strikes long before.
        let status = Status::HEAP_LIMIT.0.into();
        let _ = signal_hook::flag::register_conditional_shutdown(libc::SIGABRT, status, Arc::new(true.into()));
    }
}

/// glibc reserves 64 MiB of address space for each thread that allocates, unless the environment forbids it at start.
fn restart_with_one_arena() {
    const ARENAS: &str = "MALLOC_ARENA_MAX";
    if cfg!(target_env = "gnu")
        && std::env::var_os(ARENAS).is_none_or(|count| count != "1")
        && let Ok(program) = std::env::current_exe()
    {
        let mut arguments = std::env::args_os();
        // If this fails, the program goes on as it is.
        let _ =
            Command::new(program).arg0(arguments.next().unwrap_or_default()).args(arguments).env(ARENAS, "1").exec();
    }
}
