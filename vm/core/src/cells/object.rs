//! The layout that all objects share.
//!
//! ```text
//! header | extra | the kind's own fields ... | inline property slots ...
//! extra:   an identity hash, or a list of  hash | elements | further property slots ...
//! ```
use super::{Kind, ObjectHeader, ShapeId, Shapes, cell_fields};
use crate::gc::raw::{OBJECT_TAG, UNDEFINED};
use crate::gc::{Field, Heap, List, Raw, Word, cell_view};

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
    /// Adding an element needs the slow path: this is the prototype of objects, strings or arrays, or an array that
    /// does not inherit directly from the last.
    pub const SLOW_ELEMENT_ADD: u8 = 1 << 7;
}

const OUT_OF_LINE_HASH: usize = 0;
pub const OUT_OF_LINE_ELEMENTS: usize = 1;
const OUT_OF_LINE_FIRST_SLOT: usize = 2;
/// The out-of-line word (`extra`) of a new object: no list, and no hash yet.
pub const NO_OUT_OF_LINE: u64 = Raw::int(0).bits();

/// Where a property's value lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// An inline slot, by its word in the object's cell.
    Inline(usize),
    /// An out-of-line slot, by its index in the `extra` list.
    OutOfLine(usize),
}

impl Place {
    /// Where the property at this position of a shape lies, if the shape has this many inline slots.
    #[inline(always)]
    pub fn of(position: usize, kind: Kind, inline_slots: usize) -> Place {
        match position.checked_sub(inline_slots) {
            Some(beyond) => Place::OutOfLine(OUT_OF_LINE_FIRST_SLOT + beyond),
            None => Place::Inline(kind.first_inline_word() + position),
        }
    }
}

/// A source of the header for a new object, such as a prototype or a ready header.
pub trait Blueprint<'h> {
    type Context: AsRef<Heap> + 'h;
    fn header(self, kind: Kind, context: &'h Self::Context) -> ObjectHeader<'h>;
}

cell_view!(RawObject, OBJECT_TAG, |_| true);
cell_fields! { RawObject, 1,
    /// The identity hash as an integer, or the list of out-of-line storage.
    out_of_line: Raw<'h>,
}

impl<'h> RawObject<'h> {
    #[inline(always)]
    pub fn kind(self) -> Kind {
        Kind::of(self.header().kind_number())
    }

    #[inline(always)]
    pub fn shape(self) -> ShapeId {
        ShapeId(self.header().detail())
    }

    /// The number of inline slots. A closure has none: it keeps its captures there.
    #[inline]
    fn inline_room(self) -> usize {
        if self.kind() <= Kind::ClassConstructor { 0 } else { self.header().words() - self.kind().first_inline_word() }
    }

    /// Whether the object is of the shape's kind and has its inline slots, as inline caches assume.
    #[inline]
    pub fn fits(self, shape: ShapeId, shapes: &Shapes) -> bool {
        shapes
            .layout(shape)
            .is_some_and(|(kind, inline_slots)| kind == self.kind() && inline_slots <= self.inline_room())
    }

    #[inline]
    pub fn set_shape(self, shape: ShapeId, shapes: &Shapes) {
        assert!(self.fits(shape, shapes), "an object fits its new shape");
        shapes.used.note(shape.0);
        // SAFETY: the assertion shows that the cell fits the shape.
        unsafe { self.header().set_detail(shape.0) }
    }

    #[inline(always)]
    pub fn flags(self) -> u8 {
        self.header().flags()
    }

    /// Whether any of these flags is set.
    #[inline(always)]
    pub fn has_flag(self, flags: u8) -> bool {
        self.flags() & flags != 0
    }

    #[inline]
    fn set_flags(self, flags: u8) {
        // SAFETY: an object's flags decide how it behaves, but never how it is laid out.
        unsafe { self.header().set_flags(flags) }
    }

    #[inline]
    pub fn add_flags(self, flags: u8) {
        self.set_flags(self.flags() | flags);
    }

    pub fn remove_flags(self, flags: u8) {
        self.set_flags(self.flags() & !flags);
    }

    #[inline(always)]
    pub fn out_of_line_list(self) -> Option<List<'h>> {
        let out_of_line = self.out_of_line().get();
        // SAFETY: only this file writes the word, and it writes an integer or a list.
        if out_of_line.is_number() { None } else { Some(unsafe { List::from_bits(out_of_line.bits()) }) }
    }

    /// The out-of-line list, grown to at least this length.
    fn grow_extra(self, length: usize, heap: &'h Heap) -> List<'h> {
        let old = self.out_of_line_list();
        if let Some(out_of_line) = old.filter(|out_of_line| out_of_line.len() >= length) {
            return out_of_line;
        }
        let spare = if length > OUT_OF_LINE_FIRST_SLOT { 2.max((length - OUT_OF_LINE_FIRST_SLOT) / 2) } else { 0 };
        let out_of_line = List::new(length + spare, heap);
        match old {
            Some(old) => out_of_line.copy_from(0, old, 0, old.len(), heap),
            None => out_of_line.set(OUT_OF_LINE_HASH, self.out_of_line().get(), heap),
        }
        self.out_of_line().set(out_of_line.raw(), heap);
        out_of_line
    }

    /// Shrinks the out-of-line list if it has far more than `count` property slots.
    pub fn shrink_extra(self, count: usize, heap: &'h Heap) {
        let length = OUT_OF_LINE_FIRST_SLOT + count;
        if let Some(old) = self.out_of_line_list().filter(|out_of_line| out_of_line.len() > 4 * length + 64) {
            let out_of_line = List::new(2 * length, heap);
            out_of_line.copy_from(0, old, 0, length, heap);
            self.out_of_line().set(out_of_line.raw(), heap);
        }
    }

    /// The dense elements of an object whose kind has no field for them.
    #[inline(always)]
    pub fn extra_elements(self) -> Option<List<'h>> {
        self.out_of_line_list()?.get(OUT_OF_LINE_ELEMENTS).cast()
    }

    pub fn set_out_of_line_elements(self, elements: List<'h>, heap: &'h Heap) {
        self.grow_extra(OUT_OF_LINE_FIRST_SLOT, heap).set(OUT_OF_LINE_ELEMENTS, elements.raw(), heap);
    }

    /// The identity hash, which stays the same when the object moves, or `None` if it has not been assigned.
    #[inline]
    pub fn known_identity_hash(self) -> Option<u32> {
        let word =
            self.out_of_line_list().map_or(self.out_of_line().get(), |out_of_line| out_of_line.get(OUT_OF_LINE_HASH));
        word.as_int().map(|hash| hash as u32).filter(|&hash| hash != 0)
    }

    pub fn set_identity_hash(self, hash: u32, heap: &'h Heap) {
        let field = self
            .out_of_line_list()
            .and_then(|out_of_line| out_of_line.field(OUT_OF_LINE_HASH))
            .unwrap_or(self.out_of_line());
        field.set(Raw::int(hash as i32), heap);
    }

    #[inline(always)]
    pub fn place_within(self, position: usize, inline_slots: usize) -> Place {
        Place::of(position, self.kind(), inline_slots)
    }

    #[inline(always)]
    pub fn slot(self, place: Place) -> Field<'h> {
        match place {
            Place::Inline(word) => self.fixed_slot(word.wrapping_sub(self.kind().first_inline_word())),
            Place::OutOfLine(index) => {
                self.out_of_line_list().and_then(|out_of_line| out_of_line.field(index)).expect("the slot exists")
            }
        }
    }

    /// Like `slot`, but first grows the out-of-line list if it is too short.
    #[inline]
    pub fn make_slot(self, place: Place, heap: &'h Heap) -> Field<'h> {
        if let Place::OutOfLine(index) = place
            && self.out_of_line_list().is_none_or(|out_of_line| out_of_line.len() <= index)
        {
            self.grow_extra(index + 1, heap);
        }
        self.slot(place)
    }

    /// The inline slot at this position, for an object made from a `Template` or `header_with_keys`.
    #[inline(always)]
    pub fn fixed_slot(self, position: usize) -> Field<'h> {
        assert!(position < self.inline_room());
        // SAFETY: the assertion shows that the object has this inline slot.
        unsafe { self.inline_slot_unchecked(self.kind().first_inline_word() + position) }
    }

    /// # Safety
    /// The object must have a property slot at this word.
    #[inline(always)]
    pub unsafe fn inline_slot_unchecked(self, word: usize) -> Field<'h> {
        debug_assert!(word.wrapping_sub(self.kind().first_inline_word()) < self.inline_room());
        // SAFETY: passed on from the caller.
        unsafe { Field::at(self.address().add(word)) }
    }
}

/// # Safety
/// `fields` must be the fields of the header's kind.
#[inline(always)]
pub(super) unsafe fn allocate<const N: usize>(header: ObjectHeader, fields: [u64; N], heap: &Heap) -> *mut u64 {
    debug_assert!(header.kind().fields().len() == N && header.words() >= 2 + N);
    // SAFETY: the header's size covers the out-of-line word, the kind's fields and the inline slots.
    unsafe {
        let cell = heap.allocate(header.words());
        cell.cast::<[u64; 2]>().write([header.bits(), NO_OUT_OF_LINE]);
        cell.add(2).cast::<[u64; N]>().write(fields);
        for word in 2 + N..header.words() {
            // The write is volatile so that the compiler does not turn these few stores into a vector loop.
            cell.add(word).write_volatile(UNDEFINED);
        }
        cell
    }
}
