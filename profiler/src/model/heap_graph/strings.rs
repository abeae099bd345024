//! Compact string tables for heap snapshots.

use hashbrown::{DefaultHashBuilder, HashTable};
use std::hash::BuildHasher;

/// Many strings in one allocation.
#[derive(Debug, Default)]
pub(crate) struct StringList {
    text: String,
    /// The low 32 bits of each string's end offset.
    ends: Vec<u32>,
    /// For each 4 GiB of text, the first string that ends beyond it.
    carries: Vec<u32>,
}

impl StringList {
    pub fn push(&mut self, text: &str) -> u32 {
        self.text.push_str(text);
        let index = self.ends.len() as u32;
        self.ends.push(self.text.len() as u32);
        self.carries.resize((self.text.len() as u64 >> 32) as usize, index);
        index
    }

    #[inline]
    pub fn get(&self, index: u32) -> &str {
        &self.text[index.checked_sub(1).map_or(0, |before| self.end(before))..self.end(index)]
    }

    #[inline]
    fn end(&self, index: u32) -> usize {
        let high = self.carries.partition_point(|&first| first <= index) as u64;
        (high << 32 | u64::from(self.ends[index as usize])) as usize
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }
}

/// A [`StringList`] with a hash index, for interning.
#[derive(Debug, Default)]
pub(crate) struct StringSet {
    pub list: StringList,
    table: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl StringSet {
    #[inline]
    pub fn find(&self, text: &str) -> Option<u32> {
        self.table.find(self.hasher.hash_one(text), |&index| self.list.get(index) == text).copied()
    }

    pub fn intern(&mut self, text: &str) -> u32 {
        self.find(text).unwrap_or_else(|| {
            let index = self.list.push(text);
            let rehash = |&index: &u32| self.hasher.hash_one(self.list.get(index));
            self.table.insert_unique(self.hasher.hash_one(text), index, rehash);
            index
        })
    }
}
