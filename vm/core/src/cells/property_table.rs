//! The keys of a shape, in order of creation. A key's position is its slot number.
use super::{Attributes, Key};
use hashbrown::HashTable;

/// A table with at most this many keys is searched linearly, without a hash index.
const MAX_UNINDEXED: usize = 8;
const MOST_SPARE: usize = 32;
const KEY_BITS: u64 = (1 << 56) - 1;
const DELETED: u64 = KEY_BITS;

/// Shapes along a chain of transitions share one table, and each sees only its first entries.
#[derive(Clone, Default)]
pub struct PropertyTable {
    /// A key, with its attributes in the top byte.
    entries: Vec<u64>,
    positions: HashTable<u32>,
    pub deleted: usize,
}

#[inline]
fn hash(key_bits: u64) -> u64 {
    let product = u128::from(key_bits) * 0x9E37_79B9_7F4A_7C15;
    product as u64 ^ (product >> 64) as u64
}

impl PropertyTable {
    /// The approximate size of a table, with its `Rc` and its first few entries.
    pub const BYTES: usize = size_of::<PropertyTable>() + 80;
    pub const BYTES_PER_ENTRY: usize = 16;

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline(always)]
    pub fn find(&self, key: Key, count: usize) -> Option<(usize, Attributes)> {
        let position = if count <= MAX_UNINDEXED {
            self.entries[..count].iter().position(|entry| entry & KEY_BITS == key.bits())?
        } else {
            let matches = |position: &u32| self.entries[*position as usize] & KEY_BITS == key.bits();
            Some(*self.positions.find(hash(key.bits()), matches)? as usize).filter(|&position| position < count)?
        };
        Some((position, Attributes((self.entries[position] >> 56) as u8)))
    }

    /// `None` where a key was deleted.
    #[inline]
    pub fn get(&self, position: usize) -> Option<(Key<'static>, Attributes)> {
        let entry = self.entries[position];
        (entry != DELETED).then_some((Key::from_bits(entry & KEY_BITS), Attributes((entry >> 56) as u8)))
    }

    pub fn push(&mut self, key: Key, attributes: Attributes) {
        self.entries.push(key.bits() | u64::from(attributes.0) << 56);
        let first_unindexed = match self.entries.len() {
            ..=MAX_UNINDEXED => return,
            length if length == MAX_UNINDEXED + 1 => 0,
            length => length - 1,
        };
        let Self { entries, positions, .. } = self;
        let hash_at = |position: &u32| hash(entries[*position as usize] & KEY_BITS);
        for position in (first_unindexed as u32..entries.len() as u32).filter(|&at| entries[at as usize] != DELETED) {
            positions.insert_unique(hash_at(&position), position, hash_at);
        }
    }

    pub fn set_attributes(&mut self, position: usize, attributes: Attributes) {
        self.entries[position] = self.entries[position] & KEY_BITS | u64::from(attributes.0) << 56;
    }

    pub fn delete(&mut self, position: usize) {
        let key_hash = hash(self.entries[position] & KEY_BITS);
        if let Ok(entry) = self.positions.find_entry(key_hash, |&at| at as usize == position) {
            entry.remove();
        }
        self.entries[position] = DELETED;
        self.deleted += 1;
    }

    /// A table of the first `count` entries, without the deleted ones.
    pub fn prefix(&self, count: usize) -> PropertyTable {
        // Most copies are made in order to add to them.
        let live = count - self.deleted.min(count);
        let room = live + live.min(MOST_SPARE) + 1;
        let positions = HashTable::with_capacity(if live > MAX_UNINDEXED { room } else { 0 });
        let mut copy = PropertyTable { entries: Vec::with_capacity(room), positions, deleted: 0 };
        (0..count).filter_map(|position| self.get(position)).for_each(|(key, attributes)| copy.push(key, attributes));
        copy
    }
}
