//! The layout that all objects share.
//!
//! ```text
//! header | extra | the kind's own fields ... | inline property slots ...
//! extra:   an identity hash, or a list of  hash | elements | further property slots ...
//! ```
use super::cell::{cell_view, kind_at};
use super::layout::{FieldInfo, field_accessors};
use super::raw::{OBJECT_TAG, UNDEFINED};
use super::{Field, Header, Heap, Kind, List, Raw, Word};
use crate::interpreter::Code;
use crate::object::ShapeId;

/// The bits of an object's header flags.
pub mod flags {
    pub const CALLABLE: u8 = 1;
    pub const CONSTRUCTOR: u8 = 1 << 1;
    pub const NOT_EXTENSIBLE: u8 = 1 << 2;
    /// The dense elements are not configurable.
    pub const SEALED: u8 = 1 << 3;
    /// The dense elements are not writable either.
    pub const FROZEN: u8 = 1 << 4;
    /// Indexed properties are kept in the shape, like named ones, and there are no dense elements.
    pub const SPARSE: u8 = 1 << 5;
    /// An array whose length cannot be written.
    pub const FIXED_LENGTH: u8 = 1 << 6;
    /// Adding an element needs the general path: this is `Object.prototype`, `Array.prototype`, or
    /// an array that does not inherit straight from the latter.
    pub const UNUSUAL: u8 = 1 << 7;
}

pub const EXTRA_HASH: usize = 0;
pub const EXTRA_ELEMENTS: usize = 1;
pub const EXTRA_FIRST_SLOT: usize = 2;
/// The `extra` word of a new object: no list, and no hash yet.
pub const NO_EXTRA: u64 = Raw::int(0).bits();

cell_view!(RawObject, OBJECT_TAG, |_| true);

impl Kind {
    /// The index of the first word after an object's own fields.
    #[inline]
    pub const fn first_inline_word(self) -> usize {
        2 + self.fields().len()
    }
}

impl Header {
    /// The header of an object with `inline_slots` property slots in its own cell.
    pub fn of_object(kind: Kind, inline_slots: u8, shape: ShapeId) -> Header {
        assert!(kind >= Kind::Closure);
        Header::new(kind, kind.first_inline_word() + usize::from(inline_slots), shape.0)
    }
}

impl<'h> RawObject<'h> {
    #[inline(always)]
    pub fn kind(self) -> Kind {
        // SAFETY: this is a live cell.
        unsafe { kind_at(self.address()) }
    }

    #[inline(always)]
    pub fn shape(self) -> ShapeId {
        // SAFETY: the header's low half is the shape.
        ShapeId(unsafe { *self.address().cast::<u32>() })
    }

    #[inline(always)]
    pub fn set_shape(self, shape: ShapeId) {
        // SAFETY: as in `shape`. Unchecked slot accesses rely on caches, which check the cell's size
        // when they are filled.
        unsafe { *self.address().cast::<u32>() = shape.0 }
    }

    #[inline(always)]
    pub fn flags(self) -> u8 {
        // SAFETY: the header's seventh byte is the flags.
        unsafe { *self.address().cast::<u8>().add(6) }
    }

    /// Whether any of these flags is set.
    #[inline(always)]
    pub fn has_flag(self, flags: u8) -> bool {
        self.flags() & flags != 0
    }

    #[inline]
    pub fn add_flags(self, flags: u8) {
        // SAFETY: as in `flags`.
        unsafe { *self.address().cast::<u8>().add(6) |= flags }
    }

    pub fn remove_flags(self, flags: u8) {
        // SAFETY: as in `flags`.
        unsafe { *self.address().cast::<u8>().add(6) &= !flags }
    }

    #[inline(always)]
    pub fn cast<T: super::Cast<'h>>(self) -> Option<T> {
        // SAFETY: this view is an object, which lets the compiler drop the cast's test of the tag.
        unsafe { std::hint::assert_unchecked(self.0.is_object()) };
        self.0.cast()
    }

    #[inline(always)]
    pub fn extra(self) -> Field<'h> {
        // SAFETY: every object has this word.
        unsafe { Field::at(self.address().add(1)) }
    }

    #[inline(always)]
    pub fn extra_list(self) -> Option<List<'h>> {
        let extra = self.extra().get();
        // SAFETY: `extra` is an integer or a list.
        if extra.is_number() { None } else { Some(unsafe { List::from_bits(extra.bits()) }) }
    }

    /// The property slot at this word of the cell.
    #[inline]
    pub fn inline_slot(self, word: usize) -> Field<'h> {
        // SAFETY: the assertion keeps the word inside the cell and clear of the typed fields.
        unsafe {
            assert!(word >= self.kind().first_inline_word() && word < Header(*self.address()).words());
            self.inline_slot_unchecked(word)
        }
    }

    /// # Safety
    /// The object's shape must have a property at this word.
    #[inline(always)]
    pub unsafe fn inline_slot_unchecked(self, word: usize) -> Field<'h> {
        // SAFETY: passed on from the caller.
        unsafe {
            debug_assert!(self.kind().first_inline_word() <= word && word < Header(*self.address()).words());
            Field::at(self.address().add(word))
        }
    }

    /// # Safety
    /// The object's shape must have a property at this index of `extra`.
    #[inline(always)]
    pub unsafe fn extra_slot_unchecked(self, index: usize) -> Field<'h> {
        // SAFETY: passed on from the caller.
        unsafe { List::from_bits(self.extra().get().bits()).field_unchecked(index) }
    }
}

cell_view! {
    /// A function written in JavaScript. Its captures follow its fields.
    Closure, OBJECT_TAG, |kind| matches!(kind, Kind::Closure | Kind::ClassConstructor)
}
field_accessors! { Closure, 2,
    code: Code<'h>,
    /// The header that `new` gives its objects, until `prototype` changes.
    instance: Option<Header>,
}

impl<'h> Closure<'h> {
    pub const FIRST_CAPTURE_WORD: usize = 4;

    /// `header` comes from `Heap::closure_header`.
    pub fn new(header: Header, code: Code<'h>, mut capture: impl FnMut(usize) -> Raw<'h>, heap: &'h Heap) -> Self {
        assert!(matches!(header.kind(), Kind::Closure | Kind::ClassConstructor));
        let words = Self::FIRST_CAPTURE_WORD + code.get().info.captures.len();
        let cell = heap.allocate(words);
        // SAFETY: every word is initialised before anything can collect.
        unsafe {
            *cell = Header::new(header.kind(), words, header.detail()).with_flags(header.flags()).bits();
            cell.add(1).cast::<[u64; 3]>().write([NO_EXTRA, code.to_bits(), UNDEFINED]);
            for word in Self::FIRST_CAPTURE_WORD..words {
                *cell.add(word) = capture(word - Self::FIRST_CAPTURE_WORD).bits();
            }
            Self::at(cell)
        }
    }

    #[inline(always)]
    pub fn object(self) -> RawObject<'h> {
        RawObject(self.0)
    }

    pub fn capture(self, index: usize) -> Raw<'h> {
        assert!(index < self.code().get().get().info.captures.len());
        // SAFETY: the index was just checked.
        unsafe { self.capture_unchecked(index) }
    }

    /// # Safety
    /// The closure must have this capture.
    #[inline(always)]
    pub unsafe fn capture_unchecked(self, index: usize) -> Raw<'h> {
        debug_assert!(index < self.code().get().get().info.captures.len());
        // SAFETY: passed on from the caller.
        unsafe { Raw::from_bits(*self.address().add(Self::FIRST_CAPTURE_WORD + index)) }
    }
}

impl Heap {
    /// # Safety
    /// `fields` must be the fields of the header's kind.
    #[inline(always)]
    pub(super) unsafe fn allocate_object<const N: usize>(&self, header: Header, fields: [u64; N]) -> *mut u64 {
        debug_assert!(header.kind().fields().len() == N && header.words() >= 2 + N);
        let cell = self.allocate(header.words());
        // SAFETY: an object's header counts `extra`, the kind's fields and the inline slots.
        unsafe {
            *cell = header.bits();
            *cell.add(1) = NO_EXTRA;
            cell.add(2).cast::<[u64; N]>().write(fields);
            for word in 2 + N..header.words() {
                cell.add(word).write_volatile(UNDEFINED); // Volatile, or the few stores become a vector loop.
            }
        }
        cell
    }
}
