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
use crate::agent::{Agent, Completion, LimitedList, price};
use crate::cells::OrderedTable;
use crate::gc::{List, Raw};
use crate::object::Equality;
use easy_ext::ext;

const KEY: usize = 1;
const MIN_CAPACITY: usize = 4;
/// The items that a table is made from may all be the same.
const MOST_PRESIZED: usize = 1024;
/// Ends a bucket's chain. No entry has position 0, since the buckets come first.
const END: usize = 0;

/// Packs a hash and a position, 31 bits each, into the bits of a double. The result is never a NaN.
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

/// The position of an iteration.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    /// No entry with this ordinal or a later one has been visited.
    pub ordinal: u64,
    /// The index of the next entry, unless the table has been rebuilt.
    pub index: u32,
}

#[ext(OrderedTableOps)]
impl<'h> OrderedTable<'h> {
    pub fn empty(has_values: bool, agent: &'h Agent) -> Self {
        OrderedTable::new(agent.empty_list(), 0, 2 + u32::from(has_values), 0, 0, 0, agent.empty_list(), 0, agent)
    }

    #[inline]
    pub fn len(self) -> usize {
        self.size().get() as usize
    }

    #[inline]
    pub fn get(self, key: Raw<'h>, agent: &'h Agent) -> Option<Raw<'h>> {
        let key = canonical(key);
        let (position, _) = self.find(key, known_hash(key, agent)?, agent)?;
        Some(self.slots().get().get(self.value_slot(position)))
    }

    #[inline]
    pub fn has(self, key: Raw<'h>, agent: &'h Agent) -> bool {
        self.get(key, agent).is_some()
    }

    /// Adds an entry or replaces its value. A set ignores the value.
    #[inline]
    pub fn insert(self, key: Raw<'h>, value: Raw<'h>, agent: &'h Agent) -> Completion<()> {
        agent.charge(price::TABLE_INSERTION, 1);
        let key = canonical(key);
        let hash = hash(key, agent);
        let position = match self.find(key, hash, agent) {
            Some((position, _)) => position,
            None => self.append(key, hash, agent)?,
        };
        if self.value_slot(position) != position + KEY {
            self.slots().get().set(self.value_slot(position), value, agent);
        }
        Ok(())
    }

    pub fn remove(self, key: Raw<'h>, agent: &'h Agent) -> Completion<bool> {
        let key = canonical(key);
        let Some((position, previous)) = known_hash(key, agent).and_then(|hash| self.find(key, hash, agent)) else {
            return Ok(false);
        };
        let slots = self.slots().get();
        let (hash, next) = read_link(slots.get(position));
        match previous {
            END => slots.set(self.bucket(hash), Raw::int(next as i32), agent),
            _ => slots.set(previous, link(read_link(slots.get(previous)).0, next), agent),
        }
        slots.set(position + KEY, Raw::EMPTY, agent);
        slots.set(self.value_slot(position), Raw::EMPTY, agent);
        self.size().set(self.size().get() - 1, agent);
        if self.len() + MIN_CAPACITY < self.capacity().get() as usize / 8 {
            self.rebuild(agent)?;
        }
        Ok(true)
    }

    pub fn clear(self, agent: &'h Agent) {
        self.size().set(0, agent);
        self.adopt(agent.empty_list(), 0, agent.empty_list(), agent);
    }

    /// Makes an independent table with the same entries.
    pub fn copy(self, agent: &'h Agent) -> Completion<OrderedTable<'h>> {
        agent.charge(price::COPIED_TABLE_ENTRY, self.len());
        let slots = self.slots().get().resized(0, self.slots().get().len(), agent)?;
        let [capacity, stride, used, size] =
            [self.capacity(), self.stride(), self.used(), self.size()].map(|it| it.get());
        Ok(OrderedTable::new(slots, capacity, stride, used, size, 0, agent.empty_list(), 0, agent))
    }

    /// The next key and value.
    #[inline(always)]
    pub fn advance(self, cursor: &mut Cursor, agent: &'h Agent) -> Option<(Raw<'h>, Raw<'h>)> {
        let leading_gaps = self.leading_gaps().get() as usize;
        let start = self.seek(*cursor).max(leading_gaps);
        let index = (start..self.used().get() as usize).find(|&index| !self.key_at(index).is_empty())?;
        if start == leading_gaps {
            // Remember the leading gaps, so that a cache which keeps evicting its oldest entry does not rescan them.
            self.leading_gaps().set(index as u32, agent);
        }
        *cursor = Cursor { ordinal: self.ordinal(index) + 1, index: index as u32 + 1 };
        Some((self.key_at(index), self.slots().get().get(self.value_slot(self.position(index)))))
    }

    /// The keys, or else the values, of the entries from the cursor on.
    pub fn list_from(self, cursor: Cursor, wants_keys: bool, agent: &'h Agent) -> Completion<List<'h>> {
        let word = if wants_keys { 0 } else { self.value_slot(0) - KEY };
        let (slots, stride, start) = (self.slots().get(), self.stride().get() as usize, self.seek(cursor));
        let (mut at, end) = (
            self.position(start.max(self.leading_gaps().get() as usize)) + KEY,
            self.position(self.used().get() as usize),
        );
        let count = if start == 0 {
            self.len()
        } else {
            (at..end).step_by(stride).filter(|&at| !slots.get(at).is_empty()).count()
        };
        agent.reserve(8 * count)?;
        agent.charge(price::SCANNED_ELEMENT, 2 * count);
        let next = |_| {
            while slots.get(at).is_empty() && at < end {
                at += stride;
            }
            at += stride;
            slots.get(at - stride + word)
        };
        Ok(List::from_iter((0..count).map(next), agent))
    }

    /// Makes room for this many entries in a table that has never had any.
    pub fn presize(self, count: usize, agent: &'h Agent) {
        if self.capacity().get() == 0 && count > MIN_CAPACITY {
            let capacity = count.min(MOST_PRESIZED).next_power_of_two();
            self.adopt(
                List::new(capacity * (1 + self.stride().get() as usize), agent),
                capacity,
                agent.empty_list(),
                agent,
            );
        }
    }

    /// The keys and values, oldest first.
    pub fn entries(self, agent: &'h Agent) -> impl Iterator<Item = (Raw<'h>, Raw<'h>)> {
        let mut cursor = Cursor::default();
        std::iter::from_fn(move || self.advance(&mut cursor, agent))
    }
}

#[ext]
impl<'h> OrderedTable<'h> {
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

    /// The index of an entry's value. In a set, that is its key.
    #[inline(always)]
    fn value_slot(self, position: usize) -> usize {
        position + self.stride().get() as usize - 1
    }

    /// The position of a canonical key's entry, and that of the entry before it in the bucket.
    #[inline(always)]
    fn find(self, key: Raw<'h>, hash: u32, agent: &'h Agent) -> Option<(usize, usize)> {
        let slots = self.slots().get();
        let (mut position, mut previous) = (read_bucket(slots.get(self.bucket(hash))), END);
        while position != END {
            let ((stored_hash, next), stored) = (read_link(slots.get(position)), slots.get(position + KEY));
            if stored == key || stored_hash == hash && agent.strictly_equal(stored, key) {
                return Some((position, previous));
            }
            (position, previous) = (next, position);
        }
        None
    }

    #[inline]
    fn append(self, key: Raw<'h>, hash: u32, agent: &'h Agent) -> Completion<usize> {
        if self.used().get() == self.capacity().get() {
            self.rebuild(agent)?;
        }
        let (slots, position) = (self.slots().get(), self.position(self.used().get() as usize));
        chain(slots, self.bucket(hash), position, hash, agent);
        slots.set(position + KEY, key, agent);
        self.used().set(self.used().get() + 1, agent);
        self.size().set(self.size().get() + 1, agent);
        Ok(position)
    }

    /// Installs new lists that hold the entries without gaps.
    fn adopt(self, slots: List<'h>, capacity: usize, ordinals: List<'h>, agent: &'h Agent) {
        self.closed_gaps().set(self.closed_gaps().get() + u64::from(self.used().get() - self.size().get()), agent);
        self.slots().set(slots, agent);
        self.capacity().set(capacity as u32, agent);
        self.ordinals().set(ordinals, agent);
        self.used().set(self.size().get(), agent);
        self.leading_gaps().set(0, agent);
    }

    /// Closes the gaps, and makes room for at least 50% more entries.
    #[inline(never)]
    fn rebuild(self, agent: &'h Agent) -> Completion<()> {
        let (old, stride, used) = (self.slots().get(), self.stride().get() as usize, self.used().get() as usize);
        let capacity = (self.len() + self.len() / 2 + 1).next_power_of_two().max(MIN_CAPACITY);
        let slots = List::try_new(capacity * (1 + stride), agent)?;
        let has_gaps = used > self.len();
        let ordinals = if has_gaps { List::try_new(self.len(), agent)? } else { self.ordinals().get() };
        for (new_index, index) in (0..used).filter(|&index| !self.key_at(index).is_empty()).enumerate() {
            let (from, to) = (self.position(index), capacity + new_index * stride);
            let (hash, _) = read_link(old.get(from));
            chain(slots, hash as usize & (capacity - 1), to, hash, agent);
            (KEY..stride).for_each(|word| slots.set(to + word, old.get(from + word), agent));
            if has_gaps {
                ordinals.set(new_index, self.ordinal(index).into(), agent);
            }
            agent.poll_without_collecting()?;
        }
        self.adopt(slots, capacity, ordinals, agent);
        Ok(())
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
}

/// Makes the entry at `position` the newest of its bucket.
#[inline(always)]
fn chain<'h>(slots: List<'h>, bucket: usize, position: usize, hash: u32, agent: &'h Agent) {
    slots.set(position, link(hash, read_bucket(slots.get(bucket))), agent);
    slots.set(bucket, Raw::int(position as i32), agent);
}
