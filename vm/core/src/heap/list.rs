//! Runs of values in the heap: `List` has a fixed length, and `Vector` grows.
use super::cell::cell_view;
use super::raw::{CELL_TAG, EMPTY};
use super::space::{Chunk, LARGE_WORDS};
use super::{Field, Header, Heap, Kind, Raw, Value, Vector};
use crate::runtime::Js;

/// Lengths fit a header, and sizes in bytes cannot overflow.
pub const MAX_LIST_LENGTH: usize = 1 << 30;

cell_view!(List, CELL_TAG, |kind| matches!(kind, Kind::List | Kind::WeakPairs));

impl<'h> List<'h> {
    /// A list of holes, for a length that is small or no larger than something that already exists.
    #[inline]
    pub fn new(length: usize, heap: &'h Heap) -> Self {
        Self::of_kind(Kind::List, length, heap)
    }

    /// A list of holes, for a length that a script chose.
    #[inline]
    pub fn try_new(length: usize, heap: &'h Heap) -> Js<Self> {
        Self::reserve(length, heap)?;
        Ok(Self::new(length, heap))
    }

    /// Room for `pairs` keys, each followed by its value. When a key dies, a major collection sets
    /// it to null and its value to a hole.
    pub fn weak_pairs(pairs: usize, heap: &'h Heap) -> Js<Self> {
        Self::reserve(pairs.saturating_mul(2), heap)?;
        Ok(Self::of_kind(Kind::WeakPairs, pairs * 2, heap))
    }

    #[inline]
    fn reserve(length: usize, heap: &Heap) -> Js<()> {
        if length > MAX_LIST_LENGTH {
            return Err(heap.range_error("Invalid array length"));
        }
        heap.reserve(length * 8)
    }

    #[inline]
    fn of_kind(kind: Kind, length: usize, heap: &'h Heap) -> Self {
        assert!(length <= MAX_LIST_LENGTH);
        let cell = heap.allocate(length + 1);
        // SAFETY: the cell has a word for the header and one for each item.
        unsafe {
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
            // SAFETY: the index is in range, and the next collection scans a new cell whole.
            unsafe { *list.address().add(1 + index) = item.bits() }
        }
        list
    }

    #[inline]
    pub fn of(items: &[Raw<'h>], heap: &'h Heap) -> Self {
        Self::from_iter(items.iter().copied(), heap)
    }

    /// A copy of up to `length` items from `start`, padded with holes.
    pub fn resized(self, start: usize, length: usize, heap: &'h Heap) -> Js<Self> {
        Self::reserve(length, heap)?;
        let copy = Self::new(length, heap);
        let count = self.len().saturating_sub(start).min(length);
        // SAFETY: both ranges are in bounds, and the next collection scans a new cell whole.
        unsafe { copy.address().add(1).copy_from_nonoverlapping(self.address().add(1 + start.min(self.len())), count) }
        Ok(copy)
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        // SAFETY: the header's low half is the length.
        unsafe { *self.address().cast::<u32>() as usize }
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

    /// Beyond the end there are only holes.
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
            // Young items are rare in an old list, and looking for any at all is much the quicker loop.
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

    /// Moves the header of a large list, which keeps its end.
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

    /// The list without its first item, made in place in constant time.
    ///
    /// # Safety
    /// The list must not be empty, and no other view of it or reference to it may be used again.
    pub(super) unsafe fn without_first(self) -> Self {
        debug_assert!(self.len() > 0);
        // SAFETY: the first item's word becomes the header. The old header stays, still covering the
        // same end, so a walk over newly allocated cells steps over both.
        unsafe {
            let (old, cell) = (Header(*self.address()), self.address().add(1));
            if old.words() == 0 {
                return self.starting_at(cell);
            }
            *cell = old.bits() - 1 - (1 << 32);
            Self::at(cell)
        }
    }
}

impl Heap {
    /// Drops a dense array's first element in constant time, leaving its length to the caller.
    pub fn drop_first_element(&mut self, array: &Value) {
        if let Some(array) = array.cast::<super::ArrayObject>(self)
            && array.elements().get().len() > 0
        {
            // SAFETY: an array's elements are never shared, and `&mut self` rules out other views.
            let (from, rest) = (array.elements().get().address(), unsafe { array.elements().get().without_first() });
            self.note_shift(from, rest.address());
            array.elements().set(rest, self);
        }
    }

    /// Puts `count` holes before a dense array's elements in amortised constant time, leaving its length to the
    /// caller. Only a large list, which never moves, can keep room in front, so this declines a shorter array.
    pub fn prepend_holes(&mut self, array: &Value, count: usize) -> Js<bool> {
        let Some(array) = array.cast::<super::ArrayObject>(self).filter(|array| array.len() >= LARGE_WORDS) else {
            return Ok(false);
        };
        let mut list = array.elements().get();
        // SAFETY: an array's elements are never shared, and `&mut self` rules out other views. A large list's
        // chunk has nothing live before it, so the list can start anywhere there.
        unsafe {
            if Header(*list.address()).words() != 0
                || list.address().offset_from_unsigned(Chunk::of(list.address()).first_cell()) < count
            {
                let room = count + array.len() / 2;
                let copy = List::try_new(room + array.len(), self)?;
                copy.copy_from(room, list, 0, array.len(), self);
                list = copy.starting_at(copy.address().add(room));
                self.note_shift(copy.address(), list.address());
            }
            self.note_shift(list.address(), list.address().sub(count));
            list = list.starting_at(list.address().sub(count));
            std::slice::from_raw_parts_mut(list.address().add(1), count).fill(EMPTY);
        }
        array.elements().set(list, self);
        Ok(true)
    }
}

impl<'h> Vector<'h> {
    pub fn empty(heap: &'h Heap) -> Self {
        Vector::new(heap.empty_list(), 0, heap)
    }

    #[inline]
    pub fn len(self) -> usize {
        self.length().get() as usize
    }

    /// Beyond the end there are only holes.
    #[inline]
    pub fn get(self, index: usize) -> Raw<'h> {
        self.items().get().get(index)
    }

    #[inline]
    pub fn push(self, value: Raw<'h>, heap: &'h Heap) -> Js<()> {
        let length = self.len();
        if length == self.items().get().len() {
            self.items().set(self.items().get().resized(0, length * 2 + 4, heap)?, heap);
        }
        self.items().get().set(length, value, heap);
        self.length().set(length as u32 + 1, heap);
        Ok(())
    }

    pub fn iter(self) -> impl ExactSizeIterator<Item = Raw<'h>> + DoubleEndedIterator {
        (0..self.len()).map(move |index| self.get(index))
    }
}

/// A rooted `Vector`. Built-ins keep bulk data here, since each `Value` takes a root of its own.
pub struct ValueList(Value);

impl ValueList {
    pub fn new(heap: &Heap) -> ValueList {
        ValueList(heap.root(Vector::empty(heap)))
    }

    pub fn of(values: Vector, heap: &Heap) -> ValueList {
        ValueList(heap.root(values))
    }

    #[inline]
    pub fn raw<'h>(&self, heap: &'h Heap) -> Vector<'h> {
        self.0.raw(heap).expect()
    }

    #[inline]
    pub fn len(&self, heap: &Heap) -> usize {
        self.raw(heap).len()
    }

    #[inline]
    pub fn get(&self, index: usize, heap: &Heap) -> Value {
        heap.root(self.raw(heap).get(index).or_undefined())
    }

    #[inline]
    pub fn push(&self, value: &Value, heap: &Heap) -> Js<()> {
        self.raw(heap).push(value.raw(heap), heap)
    }
}
