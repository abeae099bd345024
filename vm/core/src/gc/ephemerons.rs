//! The values of weak tables that wait, during marking, for their keys to be marked.
use hashbrown::HashMap;

const NO_NEXT: usize = usize::MAX;

/// With this index, a chain of entries takes one pass in all, and not one pass for each link.
#[derive(Default)]
pub(super) struct Ephemerons {
    /// The place in `values` of the newest value that waits for each key.
    newest: HashMap<*mut u64, usize>,
    /// Each value, and the place of the one before it for the same key.
    values: Vec<(u64, usize)>,
}

impl Ephemerons {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.newest.is_empty()
    }

    pub fn add(&mut self, key: *mut u64, value: u64) {
        let earlier = self.newest.insert(key, self.values.len()).unwrap_or(NO_NEXT);
        self.values.push((value, earlier));
    }

    /// Gives one of the values that wait for this key, and forgets it.
    pub fn take(&mut self, key: *mut u64) -> Option<u64> {
        let (value, earlier) = self.values[self.newest.remove(&key)?];
        if earlier != NO_NEXT {
            self.newest.insert(key, earlier);
        }
        Some(value)
    }
}
