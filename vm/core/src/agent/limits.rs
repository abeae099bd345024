//! The checks that keep a script within its memory and its Rust stack.
use super::{Agent, Completion, Termination};

/// The process may take twice the heap limit plus 32 MiB. The rest of that is for the program, its stacks and the
/// nursery.
const HEADROOM_BYTES: usize = 8 << 20;

impl Agent {
    /// Checks a size that a script chose, before it is allocated inside or outside the heap. Nothing can be collected
    /// here, so this only refuses what no collection could make room for.
    #[inline]
    pub fn reserve(&self, bytes: usize) -> Completion<()> {
        if bytes < 4096 || self.could_hold(bytes) { Ok(()) } else { Err(self.terminate(Termination::HeapLimit)) }
    }

    /// Every recursion in Rust that a script can drive must pass through here.
    #[inline(always)]
    pub fn check_stack(&self) -> Completion<()> {
        let marker = 0u8;
        if (std::ptr::from_ref(&marker) as usize) < self.stack.native_limit().0 {
            Err(self.stack_overflow())
        } else {
            Ok(())
        }
    }

    /// Less than this is not worth checking.
    pub const LARGE_SCRATCH: usize = 1 << 18;

    /// Stops at the heap limit if this much memory, on top of all that the heap holds, would take the process past
    /// its bound. `bytes` is everything that the work will hold at once.
    #[inline]
    pub fn reserve_scratch(&self, bytes: usize) -> Completion<()> {
        if self.has_scratch_room(bytes) { Ok(()) } else { Err(self.terminate(Termination::HeapLimit)) }
    }

    #[inline]
    pub fn has_scratch_room(&self, bytes: usize) -> bool {
        let bound = || self.heap_limit().saturating_mul(2).saturating_add(HEADROOM_BYTES);
        bytes < Agent::LARGE_SCRATCH || self.used_bytes().saturating_add(bytes) <= bound()
    }
}
