//! The checks that keep a script within its memory and its Rust stack.
use super::{Agent, Completion, Termination};

/// The process may use twice the heap limit plus 32 MiB. Scratch memory gets this much of those 32 MiB, and the rest is
/// for the program, its stacks and the nursery.
const HEADROOM_BYTES: usize = 8 << 20;

impl Agent {
    /// Checks a script-controlled size before it is allocated, inside or outside the heap. This cannot collect, so it
    /// only refuses a size that no collection could make room for.
    #[inline]
    pub fn reserve(&self, bytes: usize) -> Completion<()> {
        if bytes < 4096 || self.could_hold(bytes) { Ok(()) } else { Err(self.terminate(Termination::HeapLimit)) }
    }

    /// Throws a `RangeError` if the native stack is nearly full. Every Rust recursion that a script can drive must call
    /// this.
    #[inline(always)]
    pub fn check_stack(&self) -> Completion<()> {
        let marker = 0u8;
        if (std::ptr::from_ref(&marker) as usize) < self.stack.native_limit().0 {
            Err(self.stack_overflow())
        } else {
            Ok(())
        }
    }

    /// Scratch memory smaller than this is not checked against the limit.
    pub const LARGE_SCRATCH: usize = 1 << 18;

    /// Terminates with `HeapLimit` if this much temporary memory, added to the heap's, would take the process past its
    /// bound. `bytes` is the peak that the work will hold at once.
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
