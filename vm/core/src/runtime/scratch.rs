//! Bounds the memory that built-ins use outside the heap while they work. No collection sees it.
use super::{Js, Termination};
use crate::heap::{Heap, RawString};
use crate::string::Units;

/// The process may take twice the heap limit plus 32 MiB. The rest of that is for the program, its stacks and the
/// nursery.
const HEADROOM_BYTES: usize = 8 << 20;

impl Heap {
    /// Less than this is not worth checking.
    pub const LARGE_SCRATCH: usize = 1 << 18;

    /// Stops at the heap limit if this much memory, on top of all that the heap holds, would take the process past
    /// its bound. `bytes` is everything that the work will hold at once.
    #[inline]
    pub fn reserve_scratch(&self, bytes: usize) -> Js<()> {
        if self.has_scratch_room(bytes) { Ok(()) } else { Err(self.terminate(Termination::HeapLimit)) }
    }

    #[inline]
    pub fn has_scratch_room(&self, bytes: usize) -> bool {
        let bound = || self.heap_limit().saturating_mul(2).saturating_add(HEADROOM_BYTES);
        bytes < Heap::LARGE_SCRATCH || self.used_bytes().saturating_add(bytes) <= bound()
    }
}

impl<'h> RawString<'h> {
    /// Appends a string of any length to Rust text, with each lone surrogate replaced.
    pub fn append_to(self, text: &mut String, heap: &'h Heap) -> Js<()> {
        let units = self.units(heap);
        if let Units::Latin1(bytes) = units
            && bytes.is_ascii()
            && let Ok(ascii) = str::from_utf8(bytes)
        {
            return heap.reserve_scratch(text.len() + ascii.len()).map(|()| text.push_str(ascii));
        }
        let characters = || char::decode_utf16(units.iter()).map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER));
        let bytes: usize = characters().map(char::len_utf8).sum();
        heap.reserve_scratch(text.len() + bytes)?;
        text.reserve(bytes);
        text.extend(characters());
        Ok(())
    }
}
