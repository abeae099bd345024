//! The insertion-ordered hash table behind `Map` and `Set`.
//!
//! ```text
//! slots:  a bucket for each entry there is room for ... | the entries, oldest first ...
//! entry:  link | key | value (only in a map)
//! ```
//! A bucket holds the position of its newest entry, and a link holds the key's hash and the position of the
//! bucket's next entry. A removed entry stays as a gap until the table is rebuilt.
//!
//! Rebuilding moves entries, and the table does not know its iterators. So each entry has an *ordinal*, the
//! number of insertions before its own, by which an iterator finds its place again. Ordinals are stored only
//! for the entries that were there when gaps were last closed.
use super::hash::{canonical, hash, known_hash};
use crate::heap::{Heap, List, OrderedTable, Raw};
use crate::runtime::Js;

const KEY: usize = 1;
const MIN_CAPACITY: usize = 4;
/// No entry starts here, since the buckets come first.
const END: usize = 0;

/// Two 31-bit numbers as the bits of a double, which are then never those of a NaN.
#[inline(always)]
fn link<'h>(hash: u32, next: usize) -> Raw<'h> {
    Raw::double(f64::from_bits(u64::from(hash) << 31 | next as u64))
}

#[inline(always)]
fn read_link(link: Raw) -> (u32, usize) {
    let bits = link.as_number().map_or(0, f64::to_bits);
    ((bits >> 31) as u32, bits as usize & ((1 << 31) - 1))
}

#[inline(always)]
fn read_bucket(bucket: Raw) -> usize {
    bucket.as_int().map_or(END, |position| position as usize)
}

/// Where an iteration has got to.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    /// No entry with this ordinal or a later one has been visited.
    pub ordinal: u64,
    /// The index of the next entry, unless the table has been rebuilt.
    pub index: u32,
}

impl<'h> OrderedTable<'h> {
    pub fn empty(has_values: bool, heap: &'h Heap) -> Self {
        OrderedTable::new(heap.empty_list(), 0, 2 + u32::from(has_values), 0, 0, 0, heap.empty_list(), 0, heap)
    }

    #[inline]
    pub fn len(self) -> usize {
        self.size().get() as usize
    }

    #[inline(always)]
    fn position(self, index: usize) -> usize {
        self.capacity().get() as usize + index * self.stride().get() as usize
    }

    #[inline(always)]
    fn bucket(self, hash: u32) -> usize {
        (hash & self.capacity().get().wrapping_sub(1)) as usize
    }

    #[inline(always)]
    fn key_at(self, index: usize) -> Raw<'h> {
        self.slots().get().get(self.position(index) + KEY)
    }

    /// Where an entry's value is, which in a set is its key.
    #[inline(always)]
    fn value_slot(self, position: usize) -> usize {
        position + self.stride().get() as usize - 1
    }

    /// The position of a canonical key's entry, and that of the entry before it in the bucket.
    #[inline(always)]
    fn find(self, key: Raw<'h>, hash: u32, heap: &'h Heap) -> Option<(usize, usize)> {
        let slots = self.slots().get();
        let (mut position, mut previous) = (read_bucket(slots.get(self.bucket(hash))), END);
        while position != END {
            let ((stored_hash, next), stored) = (read_link(slots.get(position)), slots.get(position + KEY));
            if stored == key || stored_hash == hash && heap.strictly_equal(stored, key) {
                return Some((position, previous));
            }
            (position, previous) = (next, position);
        }
        None
    }

    #[inline]
    pub fn get(self, key: Raw<'h>, heap: &'h Heap) -> Option<Raw<'h>> {
        let key = canonical(key);
        let (position, _) = self.find(key, known_hash(key, heap)?, heap)?;
        Some(self.slots().get().get(self.value_slot(position)))
    }

    #[inline]
    pub fn has(self, key: Raw<'h>, heap: &'h Heap) -> bool {
        self.get(key, heap).is_some()
    }

    /// Adds an entry or replaces its value. A set ignores the value.
    #[inline]
    pub fn insert(self, key: Raw<'h>, value: Raw<'h>, heap: &'h Heap) -> Js<()> {
        let key = canonical(key);
        let hash = hash(key, heap);
        let position = match self.find(key, hash, heap) {
            Some((position, _)) => position,
            None => self.append(key, hash, heap)?,
        };
        if self.value_slot(position) != position + KEY {
            self.slots().get().set(self.value_slot(position), value, heap);
        }
        Ok(())
    }

    #[inline]
    fn append(self, key: Raw<'h>, hash: u32, heap: &'h Heap) -> Js<usize> {
        if self.used().get() == self.capacity().get() {
            self.rebuild(heap)?;
        }
        let (slots, position) = (self.slots().get(), self.position(self.used().get() as usize));
        chain(slots, self.bucket(hash), position, hash, heap);
        slots.set(position + KEY, key, heap);
        self.used().set(self.used().get() + 1, heap);
        self.size().set(self.size().get() + 1, heap);
        Ok(position)
    }

    pub fn remove(self, key: Raw<'h>, heap: &'h Heap) -> Js<bool> {
        let key = canonical(key);
        let Some((position, previous)) = known_hash(key, heap).and_then(|hash| self.find(key, hash, heap)) else {
            return Ok(false);
        };
        let slots = self.slots().get();
        let (hash, next) = read_link(slots.get(position));
        match previous {
            END => slots.set(self.bucket(hash), Raw::int(next as i32), heap),
            _ => slots.set(previous, link(read_link(slots.get(previous)).0, next), heap),
        }
        slots.set(position + KEY, Raw::EMPTY, heap);
        slots.set(self.value_slot(position), Raw::EMPTY, heap);
        self.size().set(self.size().get() - 1, heap);
        if self.len() + MIN_CAPACITY < self.capacity().get() as usize / 8 {
            self.rebuild(heap)?;
        }
        Ok(true)
    }

    pub fn clear(self, heap: &'h Heap) {
        self.size().set(0, heap);
        self.adopt(heap.empty_list(), 0, heap.empty_list(), heap);
    }

    /// Takes lists that hold the entries without gaps.
    fn adopt(self, slots: List<'h>, capacity: usize, ordinals: List<'h>, heap: &'h Heap) {
        self.closed_gaps().set(self.closed_gaps().get() + u64::from(self.used().get() - self.size().get()), heap);
        self.slots().set(slots, heap);
        self.capacity().set(capacity as u32, heap);
        self.ordinals().set(ordinals, heap);
        self.used().set(self.size().get(), heap);
        self.leading_gaps().set(0, heap);
    }

    /// Closes the gaps, and leaves room for at least half as many entries again.
    #[cold]
    fn rebuild(self, heap: &'h Heap) -> Js<()> {
        let (old, stride, used) = (self.slots().get(), self.stride().get() as usize, self.used().get() as usize);
        let capacity = (self.len() + self.len() / 2 + 1).next_power_of_two().max(MIN_CAPACITY);
        let slots = List::try_new(capacity * (1 + stride), heap)?;
        let has_gaps = used > self.len();
        let ordinals = if has_gaps { List::try_new(self.len(), heap)? } else { self.ordinals().get() };
        for (new_index, index) in (0..used).filter(|&index| !self.key_at(index).is_empty()).enumerate() {
            let (from, to) = (self.position(index), capacity + new_index * stride);
            let (hash, _) = read_link(old.get(from));
            chain(slots, hash as usize & (capacity - 1), to, hash, heap);
            (KEY..stride).for_each(|word| slots.set(to + word, old.get(from + word), heap));
            if has_gaps {
                ordinals.set(new_index, self.ordinal(index).into(), heap);
            }
            heap.poll_without_collecting()?;
        }
        self.adopt(slots, capacity, ordinals, heap);
        Ok(())
    }

    /// A table of its own with the same entries.
    pub fn copy(self, heap: &'h Heap) -> Js<Self> {
        let slots = self.slots().get().resized(0, self.slots().get().len(), heap)?;
        let [capacity, stride, used, size] =
            [self.capacity(), self.stride(), self.used(), self.size()].map(|it| it.get());
        Ok(OrderedTable::new(slots, capacity, stride, used, size, 0, heap.empty_list(), 0, heap))
    }

    #[inline(always)]
    fn ordinal(self, index: usize) -> u64 {
        self.ordinals()
            .get()
            .get(index)
            .as_number()
            .map_or(self.closed_gaps().get() + index as u64, |stored| stored as u64)
    }

    /// The index of the first entry that the cursor has not passed.
    #[inline(always)]
    fn seek(self, cursor: Cursor) -> usize {
        let (index, used) = (cursor.index as usize, self.used().get() as usize);
        if index == 0 || index <= used && self.ordinal(index - 1) + 1 == cursor.ordinal {
            return index;
        }
        let (mut low, mut high) = (0, used);
        while low < high {
            let middle = low.midpoint(high);
            if self.ordinal(middle) < cursor.ordinal { low = middle + 1 } else { high = middle }
        }
        low
    }

    /// The next key and value.
    #[inline]
    pub fn advance(self, cursor: &mut Cursor, heap: &'h Heap) -> Option<(Raw<'h>, Raw<'h>)> {
        let leading_gaps = self.leading_gaps().get() as usize;
        let start = self.seek(*cursor).max(leading_gaps);
        let index = (start..self.used().get() as usize).find(|&index| !self.key_at(index).is_empty())?;
        if start == leading_gaps {
            // A cache that keeps evicting its oldest entry must not cross the same gaps each time.
            self.leading_gaps().set(index as u32, heap);
        }
        *cursor = Cursor { ordinal: self.ordinal(index) + 1, index: index as u32 + 1 };
        Some((self.key_at(index), self.slots().get().get(self.value_slot(self.position(index)))))
    }

    /// The keys and values, oldest first.
    pub fn entries(self, heap: &'h Heap) -> impl Iterator<Item = (Raw<'h>, Raw<'h>)> {
        let mut cursor = Cursor::default();
        std::iter::from_fn(move || self.advance(&mut cursor, heap))
    }
}

/// Makes the entry at `position` the newest of its bucket.
#[inline(always)]
fn chain<'h>(slots: List<'h>, bucket: usize, position: usize, hash: u32, heap: &'h Heap) {
    slots.set(position, link(hash, read_bucket(slots.get(bucket))), heap);
    slots.set(bucket, Raw::int(position as i32), heap);
}
