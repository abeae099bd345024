//! Chooses a heap limit that fits in the memory that the process may use.

use pellucid_node::sys::{self, MemoryLimit};
use pellucid_profiler::text;
use std::io;

const DEFAULT_BYTES: u64 = if usize::BITS > 32 { 4 << 30 } else { 1 << 30 };
/// The memory that does not grow with the heap: the nursery, the stacks, and the instruments' buffers.
const FIXED_BYTES: u64 = 56 << 20;
/// The part of `FIXED_BYTES` that even the smallest script needs, without instruments.
const ESSENTIAL_BYTES: u64 = 36 << 20;
const SMALLEST_BYTES: u64 = 1 << 20;
/// The memory to allow for each byte of the limit. The heap can reach twice its limit, and the report at the limit or
/// a built-in's scratch space needs more.
const BYTES_PER_HEAP_BYTE: u64 = 4;
/// The same when allocations are tracked. An object's record is several times as large as a small object.
const BYTES_PER_TRACKED_BYTE: u64 = 12;

pub struct HeapLimit {
    pub bytes: usize,
    /// The process's memory limit, if it forced a lower heap limit than the one requested.
    cause: Option<MemoryLimit>,
}

impl HeapLimit {
    pub fn choose(requested: Option<usize>, tracks_allocations: bool) -> io::Result<HeapLimit> {
        let requested = HeapLimit { bytes: requested.unwrap_or(DEFAULT_BYTES as usize), cause: None };
        let Some(process) = sys::memory_limit() else { return Ok(requested) };
        let least = if tracks_allocations { FIXED_BYTES } else { ESSENTIAL_BYTES };
        if process.free_bytes < least {
            let needed = process.bytes - process.free_bytes + least;
            let (name, allowed, needed) = (process.name, text::bytes(process.bytes), text::bytes(needed));
            return Err(io::Error::other(format!("`{name}` allows {allowed} of memory, and this run needs {needed}")));
        }
        let factor = if tracks_allocations { BYTES_PER_TRACKED_BYTE } else { BYTES_PER_HEAP_BYTE };
        let affordable = (process.free_bytes.saturating_sub(FIXED_BYTES) / factor).max(SMALLEST_BYTES);
        let fits = requested.bytes as u64 <= affordable;
        Ok(if fits { requested } else { HeapLimit { bytes: affordable as usize, cause: Some(process) } })
    }

    /// Explains why the limit is lower than the one requested, if it is.
    pub fn explanation(&self) -> Option<String> {
        let MemoryLimit { name, bytes, .. } = self.cause?;
        let (limit, allowed) = (text::bytes(self.bytes as u64), text::bytes(bytes));
        Some(format!("The heap limit was {limit}, because `{name}` allows the process only {allowed} of memory."))
    }
}
