//! Frees long strings that only short slices still use, by giving each slice a copy of its own text.
//!
//! Copying when a slice is made would be simpler, but a parser that takes `source.slice(position)` at every token
//! would then take quadratic time.
use super::raw::{STRING_TAG, address_of};
use super::space::{OldSpace, cell_words};
use super::{RawString, Word};
use hashbrown::HashMap;

/// A parent with fewer code units than this is not worth the bookkeeping.
const MIN_PARENT_LENGTH: usize = 256;
const PARENT_WORD: usize = 2;

/// # Safety
/// `cell` must be a live string.
unsafe fn view<'h>(cell: *mut u64) -> RawString<'h> {
    // SAFETY: passed on from the caller.
    unsafe { RawString::from_bits(cell as u64 + STRING_TAG) }
}

/// # Safety
/// `slice` must be a live slice.
#[inline]
pub(super) unsafe fn parent_of(slice: *mut u64) -> u64 {
    // SAFETY: passed on from the caller.
    unsafe { *slice.add(PARENT_WORD) }
}

/// Whether the slice has so little of its parent that marking should put the parent off.
///
/// # Safety
/// `slice` must be a live slice.
#[inline]
pub(super) unsafe fn is_short(slice: *mut u64) -> bool {
    // SAFETY: passed on from the caller.
    let (length, parent_length) = unsafe { (view(slice).len(), view(address_of(parent_of(slice))).len()) };
    parent_length >= MIN_PARENT_LENGTH && length < parent_length / 4
}

/// Gives each slice a new parent where that at least halves the memory that the old one takes. The caller must then
/// mark the parent of every slice.
///
/// # Safety
/// The slices must be live, and nothing else may keep their parents alive.
pub(super) unsafe fn copy_out(slices: &[*mut u64], old: &mut OldSpace) {
    let mut copied_words: HashMap<u64, usize> = HashMap::new();
    // SAFETY: passed on from the caller. Each copy gets as many words as it asks for.
    unsafe {
        for &slice in slices {
            *copied_words.entry(parent_of(slice)).or_default() += view(slice).words_when_flat();
        }
        for &slice in slices {
            let parent = parent_of(slice);
            if 2 * copied_words[&parent] <= cell_words(address_of(parent)) {
                view(slice).reparent_to_copy(old.allocate(view(slice).words_when_flat()));
            }
        }
    }
}
