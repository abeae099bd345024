use hashbrown::{DefaultHashBuilder, HashTable};
use std::hash::BuildHasher;

/// Many strings in one allocation.
#[derive(Debug, Default)]
pub(crate) struct StringList {
    text: String,
    ends: Vec<usize>,
}

impl StringList {
    pub fn push(&mut self, text: &str) -> u32 {
        self.text.push_str(text);
        self.ends.push(self.text.len());
        self.ends.len() as u32 - 1
    }

    #[inline]
    pub fn get(&self, index: u32) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.text[start..self.ends[index as usize]]
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }
}

/// A [`StringList`] that can find its strings again.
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
