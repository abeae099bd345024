//! Lists: cells that hold a fixed number of values.
use super::field::cell_view;
use super::raw::{CELL_TAG, EMPTY};
use super::space::{Chunk, LARGE_WORDS, cell_words};
use super::{AnyCell, AnyValue, Field, Header, Heap, LIST_KIND, Raw, Slot, Value, WEAK_PAIRS_KIND};

/// With this limit, a length fits in a header and a size in bytes cannot overflow.
pub const MAX_LIST_LENGTH: usize = 1 << 30;

cell_view!(List, CELL_TAG, |kind| matches!(kind, LIST_KIND | WEAK_PAIRS_KIND), note_references);

impl<'h> From<List<'h>> for AnyValue<'h> {
    #[inline(always)]
    fn from(list: List<'h>) -> Self {
        list.as_cell().into()
    }
}

impl<'h> List<'h> {
    /// A list of holes. This does not check the heap limit, so `length` must be small or bounded by existing data.
    #[inline]
    pub fn new(length: usize, heap: &'h Heap) -> Self {
        Self::of_kind(LIST_KIND, length, heap)
    }

    /// A list of `pairs` weak keys, each followed by its value. When a key dies, a major collection sets it to null and
    /// its value to a hole.
    pub fn weak_pairs(pairs: usize, heap: &'h Heap) -> Self {
        Self::of_kind(WEAK_PAIRS_KIND, pairs.saturating_mul(2), heap)
    }

    #[inline]
    fn of_kind(kind: u8, length: usize, heap: &'h Heap) -> Self {
        assert!(length <= MAX_LIST_LENGTH);
        // SAFETY: the cell has a word for the header and one for each item.
        unsafe {
            let cell = heap.allocate(length + 1);
            *cell = Header::new(kind, length + 1, length as u32).bits();
            std::slice::from_raw_parts_mut(cell.add(1).cast::<std::mem::MaybeUninit<u64>>(), length)
                .fill(std::mem::MaybeUninit::new(EMPTY));
            Self::at(cell)
        }
    }

    #[inline]
    pub fn from_iter(items: impl ExactSizeIterator<Item = Raw<'h>>, heap: &'h Heap) -> Self {
        if items.len() == 0 {
            return heap.empty_list();
        }
        let list = Self::new(items.len(), heap);
        // No barrier is needed, since the next collection scans all of a new cell.
        list.slots().iter().zip(items).for_each(|(slot, item)| slot.store(item.bits()));
        list
    }

    #[inline]
    pub fn of(items: &[Raw<'h>], heap: &'h Heap) -> Self {
        Self::from_iter(items.iter().copied(), heap)
    }

    /// A copy of up to `length` items from `start`, padded with holes.
    pub fn copy(self, start: usize, length: usize, heap: &'h Heap) -> Self {
        let copy = Self::new(length, heap);
        let source = &self.slots()[start.min(self.len())..];
        let count = source.len().min(length);
        // No barrier is needed, since the next collection scans all of a new cell.
        Slot::copy(&copy.slots()[..count], &source[..count]);
        copy
    }

    #[inline(always)]
    pub fn as_cell(self) -> AnyCell<'h> {
        AnyCell(self.0)
    }

    #[inline(always)]
    fn slots(self) -> &'h [Slot] {
        // SAFETY: a list has a slot for each item, and nothing moves during `'h`.
        unsafe { Slot::run(self.address().wrapping_add(1), self.len()) }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.header().detail() as usize
    }

    #[inline(always)]
    pub fn field(self, index: usize) -> Option<Field<'h>> {
        if index < self.len() { Some(Field::of(&self.slots()[index])) } else { None }
    }

    /// # Safety
    /// `index` must be in range.
    #[inline(always)]
    pub unsafe fn field_unchecked(self, index: usize) -> Field<'h> {
        debug_assert!(index < self.len());
        // SAFETY: passed on from the caller.
        unsafe { Field::at(self.address().add(1 + index)) }
    }

    /// The item at `index`, or a hole if that is out of range.
    #[inline(always)]
    pub fn get(self, index: usize) -> Raw<'h> {
        match self.field(index) {
            Some(field) => field.get(),
            None => Raw::EMPTY,
        }
    }

    #[inline(always)]
    #[track_caller]
    pub fn set(self, index: usize, value: Raw<'h>, heap: &Heap) {
        self.field(index).expect("a list index is in range").set(value, heap);
    }

    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Raw<'h>> + DoubleEndedIterator {
        (0..self.len()).map(move |index| self.get(index))
    }

    /// The items in a range, which must lie within the list.
    #[inline]
    pub fn run(self, range: std::ops::Range<usize>) -> impl ExactSizeIterator<Item = Raw<'h>> + DoubleEndedIterator {
        self.slots()[range].iter().map(Slot::raw)
    }

    /// Whether any of the first `count` items is a hole, or lies beyond the end.
    #[inline]
    pub fn has_hole_before(self, count: usize) -> bool {
        count > self.len() || self.run(0..count).fold(false, |any, item| any | item.is_empty())
    }

    /// Copies `count` items from `source`, which may be this list.
    pub fn copy_from(self, to: usize, source: List<'h>, from: usize, count: usize, heap: &Heap) {
        assert!(count <= self.len().saturating_sub(to) && count <= source.len().saturating_sub(from));
        if count == 0 {
            return;
        }
        let (target, source) = (&self.slots()[to..to + count], &source.slots()[from..from + count]);
        // Few items need the barrier, so a quick scan for any of them usually avoids it for each slot.
        let any_needs_barrier = || source.iter().fold(false, |any, item| any | heap.needs_barrier(item.bits()));
        if !heap.is_young(self.address() as u64) && any_needs_barrier() {
            target.iter().zip(source).for_each(|(slot, item)| heap.write_barrier(slot, item.bits()));
        }
        Slot::copy(target, source);
    }

    #[inline(always)]
    fn is_large(self) -> bool {
        self.header().words() == 0
    }

    /// A large list counts in its flags how many references to it may ever have been stored, since moving its start
    /// would leave all but one of them dangling. A `Raw` counts as many, because it can be copied.
    #[inline(always)]
    fn note_references(self, count: u8) {
        if self.is_large() {
            // SAFETY: the count only grows, which is all that `is_unshared` relies on.
            unsafe { self.header().set_flags(self.header().flags().saturating_add(count)) }
        }
    }

    /// Whether the field that this large list was read from is the only reference to it.
    fn is_unshared(self) -> bool {
        self.header().flags() <= 1
    }

    /// The number of unused words in front of a large list, which stay allocated as long as the list does.
    #[inline]
    pub fn room_before(self) -> usize {
        if !self.is_large() {
            return 0;
        }
        // SAFETY: a large list is the only cell of a chunk.
        unsafe { self.address().offset_from_unsigned(Chunk::of(self.address()).first_cell()) }
    }

    /// Drops `change` items from the front in place, or adds holes there if it is negative.
    ///
    /// A small list can only lose one item, and its old header becomes that of an empty list. So other references to it
    /// stay valid, and a walk over newly allocated cells steps from one to the other.
    ///
    /// # Safety
    /// If the list is large, no other view of it or reference to it may be used again.
    unsafe fn with_start_moved(self, change: isize, heap: &Heap) -> Self {
        let (old, header) = (self.address(), self.header());
        let room = if self.is_large() { -(self.room_before() as isize)..=isize::MAX } else { 1..=1 };
        assert!(header.kind_number() == LIST_KIND && room.contains(&change) && change <= self.len() as isize);
        let (cell, length) = (old.wrapping_offset(change), self.len().wrapping_add_signed(-change));
        assert!(length <= MAX_LIST_LENGTH);
        heap.note_shift(old, cell);
        // SAFETY: the assertions keep the new start within the list, or in the dead words in front of it.
        unsafe {
            if self.is_large() {
                super::space::move_large_start(old, cell);
                *cell = Header::new(LIST_KIND, LARGE_WORDS, length as u32).bits();
                (1..=-change).for_each(|word| *cell.offset(word) = EMPTY);
            } else {
                (*old, *cell) =
                    (Header::new(LIST_KIND, 1, 0).bits(), Header::new(LIST_KIND, 1 + length, length as u32).bits());
            }
            debug_assert!(cell_words(cell) == 1 + length);
            Self::at(cell)
        }
    }
}

impl Heap {
    /// Drops the first item of a list, in constant time unless the list is large and shared. `find` selects the field
    /// that holds the list from `owner`.
    pub fn drop_first_item(&mut self, owner: &Value, find: impl FnOnce(Raw) -> Field<List>) {
        let field = find(owner.raw(self));
        let list = field.get();
        if list.is_large() && !list.is_unshared() {
            field.set(list.copy(1, list.len().saturating_sub(1), self), self);
        } else if list.len() > 0 {
            // SAFETY: `&mut self` rules out other views, and a large list has no reference but `field`.
            field.set(unsafe { list.with_start_moved(1, self) }, self);
        }
    }

    /// Puts `count` holes before the first `used` items of a list, in amortised constant time. The list must be large,
    /// since only a cell that never moves can keep room in front.
    pub fn prepend_holes(&mut self, owner: &Value, find: impl FnOnce(Raw) -> Field<List>, used: usize, count: usize) {
        assert!((LARGE_WORDS..=MAX_LIST_LENGTH).contains(&used) && count <= MAX_LIST_LENGTH);
        let field = find(owner.raw(self));
        let (mut list, mut change) = (field.get(), -(count as isize));
        if !list.is_large() || !list.is_unshared() || list.room_before() < count {
            let copy = List::new(used / 2 + count + used, self);
            copy.copy_from(used / 2 + count, list, 0, used, self);
            (list, change) = (copy, (used / 2) as isize);
        }
        // SAFETY: `&mut self` rules out other views, and the list is new or has no reference but `field`.
        field.set(unsafe { list.with_start_moved(change, self) }, self);
    }
}
