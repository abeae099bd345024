//! Lists: cells that hold a fixed number of values.
use super::field::cell_view;
use super::raw::{CELL_TAG, EMPTY};
use super::space::{Chunk, LARGE_WORDS};
use super::{Field, Header, Heap, LIST_KIND, Raw, Value, WEAK_PAIRS_KIND};

/// With this limit, a length fits in a header and a size in bytes cannot overflow.
pub const MAX_LIST_LENGTH: usize = 1 << 30;

cell_view!(List, CELL_TAG, |kind| matches!(kind, LIST_KIND | WEAK_PAIRS_KIND));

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
        for (index, item) in (0..list.len()).zip(items) {
            // SAFETY: the index is in range. No barrier is needed, since the next collection scans all of a new cell.
            unsafe { *list.address().add(1 + index) = item.bits() }
        }
        list
    }

    #[inline]
    pub fn of(items: &[Raw<'h>], heap: &'h Heap) -> Self {
        Self::from_iter(items.iter().copied(), heap)
    }

    /// A copy of up to `length` items from `start`, padded with holes.
    pub fn copy(self, start: usize, length: usize, heap: &'h Heap) -> Self {
        let copy = Self::new(length, heap);
        let count = self.len().saturating_sub(start).min(length);
        // SAFETY: both ranges are in bounds. No barrier is needed, since the next collection scans all of a new cell.
        unsafe { copy.address().add(1).copy_from_nonoverlapping(self.address().add(1 + start.min(self.len())), count) }
        copy
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.header().detail() as usize
    }

    #[inline(always)]
    pub fn field(self, index: usize) -> Option<Field<'h>> {
        // SAFETY: the index is in range.
        if index < self.len() { Some(unsafe { self.field_unchecked(index) }) } else { None }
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

    /// Copies `count` items from `source`, which may be this list.
    pub fn copy_from(self, to: usize, source: List<'h>, from: usize, count: usize, heap: &Heap) {
        assert!(count <= self.len().saturating_sub(to) && count <= source.len().saturating_sub(from));
        if count == 0 {
            return;
        }
        // SAFETY: both ranges are in bounds, and the barrier runs for every slot of an old list.
        unsafe {
            let (target, origin) = (self.address().add(1 + to), source.address().add(1 + from));
            // Young items are rare, so a quick scan for any of them usually avoids the barrier for each slot.
            let has_young =
                || std::slice::from_raw_parts(origin, count).iter().fold(false, |any, &item| any | heap.is_young(item));
            if !heap.is_young(target as u64) && has_young() {
                for index in (0..count).filter(|&index| heap.must_remember(target.add(index), *origin.add(index))) {
                    heap.remember(target.add(index));
                }
            }
            target.copy_from(origin, count);
        }
    }

    /// Moves the header of a large list to `cell`. The end stays in place, so the length changes.
    ///
    /// # Safety
    /// `cell` must be in the list's chunk, and the old view must not be used again.
    unsafe fn starting_at(self, cell: *mut u64) -> Self {
        // SAFETY: passed on from the caller.
        unsafe {
            let header = (*self.address()).wrapping_add_signed(self.address().offset_from(cell) as i64);
            super::space::move_large_start(self.address(), cell);
            *cell = header;
            Self::at(cell)
        }
    }

    /// The number of unused words in front of a large list, which stay allocated as long as the list does.
    #[inline]
    pub fn room_before(self) -> usize {
        if self.header().words() != 0 {
            return 0;
        }
        // SAFETY: only a large list has no size in its header, and it is the only cell of its chunk.
        unsafe { self.address().offset_from_unsigned(Chunk::of(self.address()).first_cell()) }
    }

    /// The list without its first item, made in place in constant time.
    ///
    /// # Safety
    /// The list must not be empty, and no other view of it or reference to it may be used again.
    pub(super) unsafe fn without_first(self) -> Self {
        debug_assert!(self.len() > 0);
        // SAFETY: the first item's word becomes the header. The old header becomes an empty list's, so a walk over
        // newly allocated cells steps from one to the other.
        unsafe {
            let (old, cell) = (Header(*self.address()), self.address().add(1));
            if old.words() == 0 {
                return self.starting_at(cell);
            }
            (*self.address(), *cell) = (Header::new(LIST_KIND, 1, 0).bits(), old.bits() - 1 - (1 << 32));
            Self::at(cell)
        }
    }
}

impl Heap {
    /// Drops the first item of a list in constant time. `find` selects the field that holds the list from `owner`.
    ///
    /// # Safety
    /// Nothing but that field may refer to the list, unless it is empty.
    pub unsafe fn drop_first_item(&mut self, owner: &Value, find: impl FnOnce(Raw) -> Field<List>) {
        let field = find(owner.raw(self));
        if field.get().len() > 0 {
            // SAFETY: `&mut self` rules out other views.
            let (from, rest) = (field.get().address(), unsafe { field.get().without_first() });
            self.note_shift(from, rest.address());
            field.set(rest, self);
        }
    }

    /// Puts `count` holes before the first `used` items of a list, in amortised constant time. The list must be large,
    /// since only a cell that never moves can keep room in front.
    ///
    /// # Safety
    /// As for `drop_first_item`.
    pub unsafe fn prepend_holes(
        &mut self,
        owner: &Value,
        find: impl FnOnce(Raw) -> Field<List>,
        used: usize,
        count: usize,
    ) {
        assert!(used >= LARGE_WORDS);
        let field = find(owner.raw(self));
        let mut list = field.get();
        // SAFETY: `&mut self` rules out other views. A large list's chunk has nothing live before it, so the list can
        // start anywhere there.
        unsafe {
            if list.header().words() != 0
                || list.address().offset_from_unsigned(Chunk::of(list.address()).first_cell()) < count
            {
                let room = count + used / 2;
                let copy = List::new(room + used, self);
                copy.copy_from(room, list, 0, used, self);
                list = copy.starting_at(copy.address().add(room));
                self.note_shift(copy.address(), list.address());
            }
            self.note_shift(list.address(), list.address().sub(count));
            list = list.starting_at(list.address().sub(count));
            std::slice::from_raw_parts_mut(list.address().add(1), count).fill(EMPTY);
        }
        field.set(list, self);
    }
}
