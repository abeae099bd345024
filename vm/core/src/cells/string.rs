//! The layout of strings and BigInts. `crate::string` builds the operations on this.
//!
//! ```text
//! Latin1, Utf16:  header | identity | code units ...
//! Rope:           header | identity | first | second
//! Slice:          header | identity | parent | offset      (the parent is always flat)
//! ```
//! The header holds the length, and `identity` the hash and the atom, each 0 until known.
use super::{FieldInfo, Kind, Units, cell_fields};
use crate::gc::raw::{BIGINT_TAG, STRING_TAG};
use crate::gc::{AnyCell, Header, Heap, MAX_LIST_LENGTH, Word, cell_view};
use std::slice;

pub const MAX_STRING_LENGTH: usize = (1 << 29) - 24;

/// Set on a rope or slice whose text needs 16-bit units, and on every `Utf16` cell.
const WIDE: u8 = 1;
/// A flat string that only slices point to, and that may be appended to in place.
const BUFFER: u8 = 1 << 1;
/// The word of an `identity` of 0.
const NO_IDENTITY: u64 = 1 << 63;

pub(super) const ROPE_FIELDS: &[FieldInfo] =
    &[FieldInfo::strong("identity"), FieldInfo::strong("first"), FieldInfo::strong("second")];
pub(super) const SLICE_FIELDS: &[FieldInfo] =
    &[FieldInfo::strong("identity"), FieldInfo::strong("parent"), FieldInfo::strong("offset")];

cell_view!(RawString, STRING_TAG, |_| true);
cell_fields!(RawString, 1, identity: u64,);

cell_view!(Rope, STRING_TAG, |kind| kind == Kind::Rope as u8);
cell_fields!(Rope, 2, first: RawString<'h>, second: RawString<'h>,);

cell_view!(Slice, STRING_TAG, |kind| kind == Kind::Slice as u8);
cell_fields!(Slice, 2, parent: RawString<'h>, offset: u32,);

/// A code unit: `u8` for Latin-1 or `u16`.
pub trait Unit: Copy + Default + Ord + Into<u16> + sealed::Sealed + 'static {
    const IS_WIDE: bool;
    fn truncate(unit: u16) -> Self;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for u8 {}
    impl Sealed for u16 {}
}

impl Unit for u8 {
    const IS_WIDE: bool = false;
    #[inline(always)]
    fn truncate(unit: u16) -> u8 {
        unit as u8
    }
}

impl Unit for u16 {
    const IS_WIDE: bool = true;
    #[inline(always)]
    fn truncate(unit: u16) -> u16 {
        unit
    }
}

impl<'h> RawString<'h> {
    /// A flat string whose units `fill` writes. The caller must have reserved the memory.
    #[inline]
    pub fn flat<U: Unit>(length: usize, fill: impl FnOnce(&mut [U]), heap: &'h Heap) -> Self {
        Self::with_capacity(length, length, 0, fill, heap)
    }

    /// A flat string with spare capacity for appending. It must only be used as the parent of slices.
    pub fn buffer<U: Unit>(length: usize, capacity: usize, fill: impl FnOnce(&mut [U]), heap: &'h Heap) -> Self {
        Self::with_capacity(length, capacity, BUFFER, fill, heap)
    }

    #[inline(always)]
    fn with_capacity<U: Unit>(
        length: usize,
        capacity: usize,
        flags: u8,
        fill: impl FnOnce(&mut [U]),
        heap: &'h Heap,
    ) -> Self {
        assert!(length <= MAX_STRING_LENGTH && length <= capacity && capacity <= 2 * MAX_STRING_LENGTH);
        let words = 2 + (capacity * size_of::<U>()).div_ceil(8);
        let (kind, flags) = if U::IS_WIDE { (Kind::Utf16, flags | WIDE) } else { (Kind::Latin1, flags) };
        // SAFETY: the cell has room for the units. The heap's pages are mapped zeroed and only ever
        // hold plain words, so the units are initialised memory, and nothing else sees them yet.
        unsafe {
            let cell = heap.allocate(words);
            *cell = Header::new(kind as u8, words, length as u32).with_flags(flags).bits();
            *cell.add(1) = NO_IDENTITY;
            fill(slice::from_raw_parts_mut(cell.add(2).cast(), length));
            Self::at(cell)
        }
    }

    pub fn is_buffer(self) -> bool {
        self.header().flags() & BUFFER != 0
    }

    /// Appends `count` units in place, if this is a buffer of this width with room for them.
    pub fn try_append<U: Unit>(self, count: usize, fill: impl FnOnce(&mut [U])) -> bool {
        let length = self.len();
        let room = (self.raw().expect::<AnyCell>().bytes() - 16) / size_of::<U>();
        let fits = self.is_buffer() && self.is_wide() == U::IS_WIDE && count <= room - length;
        if fits {
            // SAFETY: the new units lie inside the cell, beyond every slice that was handed out.
            unsafe {
                fill(slice::from_raw_parts_mut(self.address().add(2).cast::<U>().add(length), count));
                self.header().set_detail((length + count) as u32);
            }
        }
        fits
    }

    #[inline]
    pub fn rope(first: Self, second: Self, heap: &'h Heap) -> Self {
        let length = first.len() + second.len();
        assert!(length <= MAX_STRING_LENGTH);
        let wide = (first.header().flags() | second.header().flags()) & WIDE;
        let header = Header::new(Kind::Rope as u8, 4, length as u32).with_flags(wide);
        Self::linked([header.bits(), NO_IDENTITY, first.to_bits(), second.to_bits()], heap)
    }

    #[inline]
    pub fn slice_of(parent: Self, offset: usize, length: usize, heap: &'h Heap) -> Self {
        Self::linked(
            [parent.slice_header(offset, length), NO_IDENTITY, parent.to_bits(), (offset as u32).to_bits()],
            heap,
        )
    }

    #[inline(always)]
    fn slice_header(self, offset: usize, length: usize) -> u64 {
        assert!(self.kind() <= Kind::Utf16 && offset <= self.len() && length <= self.len() - offset);
        Header::new(Kind::Slice as u8, 4, length as u32).with_flags(self.header().flags() & WIDE).bits()
    }

    #[inline(always)]
    fn linked(words: [u64; 4], heap: &'h Heap) -> Self {
        // SAFETY: the words are a whole rope or slice.
        unsafe {
            let cell = heap.allocate(4);
            cell.cast::<[u64; 4]>().write(words);
            Self::at(cell)
        }
    }

    /// The size of a flat string with this text.
    pub fn words_when_flat(self) -> usize {
        2 + (self.len() << usize::from(self.is_wide())).div_ceil(8)
    }

    /// Makes a flat copy of a slice's text in `cell`, and makes that the slice's parent.
    ///
    /// # Safety
    /// This must be a slice, `cell` must be old and have `words_when_flat` words, and no view of the text may exist.
    pub(super) unsafe fn reparent_to_copy(self, cell: *mut u64) {
        debug_assert!(self.kind() == Kind::Slice);
        let (parent, offset) = self.storage().expect("a slice has a parent");
        let header = Header::new(parent.kind() as u8, self.words_when_flat(), self.len() as u32);
        let width = if self.is_wide() { 2 } else { 1 };
        // SAFETY: the slice lies within its parent, and the cell has room for its text.
        unsafe {
            cell.cast::<[u64; 2]>().write([header.with_flags(self.header().flags() & WIDE).bits(), NO_IDENTITY]);
            let text = parent.address().add(2).cast::<u8>().add(offset * width);
            cell.add(2).cast::<u8>().copy_from_nonoverlapping(text, self.len() * width);
            self.address().add(2).cast::<[u64; 2]>().write([Self::at(cell).to_bits(), 0u32.to_bits()]);
        }
    }

    /// Turns a rope into a slice of its flattened text.
    pub fn become_slice(self, parent: Self, offset: usize, heap: &Heap) {
        assert!(self.kind() == Kind::Rope);
        // SAFETY: a rope and a slice have the same size, and the header checks the range.
        let slice = unsafe {
            *self.address() = parent.slice_header(offset, self.len());
            Slice::at(self.address())
        };
        slice.parent().set(parent, heap);
        slice.offset().set_immediate(offset as u32);
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        Kind::of(self.header().kind_number())
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.header().detail() as usize
    }

    #[inline(always)]
    pub fn is_wide(self) -> bool {
        self.header().flags() & WIDE != 0
    }

    #[inline(always)]
    pub fn halves(self) -> Option<(Self, Self)> {
        let rope = self.cast::<Rope>()?;
        Some((rope.first().get(), rope.second().get()))
    }

    /// The flat string that holds the text and where the text starts in it, unless this is a rope.
    #[inline(always)]
    pub fn storage(self) -> Option<(Self, usize)> {
        if self.kind() <= Kind::Utf16 {
            return Some((self, 0));
        }
        let slice = self.cast::<Slice>()?;
        Some((slice.parent().get(), slice.offset().get() as usize))
    }

    /// The text, unless this is a rope.
    #[inline(always)]
    pub fn flat_units(self) -> Option<Units<'h>> {
        let (flat, offset) = self.storage()?;
        debug_assert!(flat.kind() <= Kind::Utf16 && offset + self.len() <= flat.len());
        // SAFETY: slices are checked against their parent when made, and written units never change.
        Some(unsafe {
            let units = flat.address().add(2);
            if flat.kind() == Kind::Latin1 {
                Units::Latin1(slice::from_raw_parts(units.cast::<u8>().add(offset), self.len()))
            } else {
                Units::Utf16(slice::from_raw_parts(units.cast::<u16>().add(offset), self.len()))
            }
        })
    }

    /// The atom with this text, or 0 if that is not known.
    #[inline(always)]
    pub fn known_atom(self) -> u32 {
        self.identity().get() as u32
    }

    /// The 31-bit hash, or 0 if that is not known.
    #[inline(always)]
    pub fn known_hash(self) -> u32 {
        (self.identity().get() >> 32) as u32
    }

    #[inline]
    pub fn remember_identity(self, hash: u32, atom: u32, atoms: &super::Atoms) {
        atoms.used.note(atom);
        self.identity().set_immediate(u64::from(hash) << 32 | u64::from(atom));
    }
}

cell_view! {
    /// A sign in the header's flags, then the magnitude's digits from the lowest, with no leading zero.
    RawBigInt, BIGINT_TAG, |_| true
}

impl<'h> RawBigInt<'h> {
    pub fn from_digits(is_negative: bool, digits: impl ExactSizeIterator<Item = u64>, heap: &'h Heap) -> Self {
        let count = digits.len();
        assert!(count <= MAX_LIST_LENGTH);
        // SAFETY: the cell has a word for each digit, and none of them is scanned.
        unsafe {
            let cell = heap.allocate(1 + count);
            *cell = Header::new(Kind::BigInt as u8, 1 + count, count as u32).with_flags(is_negative.into()).bits();
            (1..=count).zip(digits).for_each(|(word, digit)| *cell.add(word) = digit);
            Self::at(cell)
        }
    }

    pub fn is_negative(self) -> bool {
        self.header().flags() != 0
    }

    #[inline]
    pub fn digits(self) -> &'h [u64] {
        // SAFETY: the header holds the number of digits, which never change.
        unsafe { slice::from_raw_parts(self.address().add(1), self.header().detail() as usize) }
    }
}
