//! A hash table whose entries are removed when their keys die. It probes linearly through a list of weak pairs, in
//! which a hole is a free slot and null is a key that was removed or collected.
use super::hash::{hash, known_hash};
use crate::agent::{Agent, Completion, LimitedList};
use crate::cells::WeakTable;
use crate::gc::{List, Raw};
use easy_ext::ext;

/// The indices that a search for this hash probes, in order.
#[inline]
fn probes(pairs: List, hash: u32) -> impl Iterator<Item = usize> + use<> {
    let length = pairs.len();
    (0..length / 2).map(move |step| (2 * (hash as usize + step)) & (length - 1))
}

fn is_live(key: Raw) -> bool {
    !key.is_empty() && !key.is_null()
}

fn place<'h>(pairs: List<'h>, key: Raw<'h>, value: Raw<'h>, agent: &'h Agent) {
    let index =
        probes(pairs, hash(key, agent)).find(|&index| !is_live(pairs.get(index))).expect("a table is never full");
    pairs.set(index, key, agent);
    pairs.set(index + 1, value, agent);
}

#[ext(WeakTableOps)]
impl<'h> WeakTable<'h> {
    pub fn empty(agent: &'h Agent) -> Self {
        WeakTable::new(agent.empty_list(), 0, agent)
    }

    /// The key with this hash for which `matches` holds. `matches` also sees the nulls of removed keys.
    pub fn find_key(self, hash: u32, matches: impl Fn(Raw<'h>) -> bool) -> Option<Raw<'h>> {
        self.search(hash, matches).map(|index| self.pairs().get().get(index))
    }

    #[inline]
    pub fn get(self, key: Raw<'h>, agent: &'h Agent) -> Option<Raw<'h>> {
        self.index_of(key, agent).map(|index| self.pairs().get().get(index + 1))
    }

    /// The key must be an object or a symbol.
    pub fn insert(self, key: Raw<'h>, value: Raw<'h>, agent: &'h Agent) -> Completion<()> {
        if let Some(index) = self.index_of(key, agent) {
            self.pairs().get().set(index + 1, value, agent);
            return Ok(());
        }
        if self.room().get() == 0 {
            self.rebuild(agent)?;
        }
        self.room().set(self.room().get() - 1, agent);
        place(self.pairs().get(), key, value, agent);
        Ok(())
    }

    pub fn remove(self, key: Raw<'h>, agent: &'h Agent) -> bool {
        let Some(index) = self.index_of(key, agent) else { return false };
        self.pairs().get().set(index, Raw::NULL, agent);
        self.pairs().get().set(index + 1, Raw::EMPTY, agent);
        true
    }
}

#[ext]
impl<'h> WeakTable<'h> {
    #[inline]
    fn search(self, hash: u32, matches: impl Fn(Raw<'h>) -> bool) -> Option<usize> {
        let pairs = self.pairs().get();
        probes(pairs, hash).take_while(|&index| !pairs.get(index).is_empty()).find(|&index| matches(pairs.get(index)))
    }

    #[inline]
    fn index_of(self, key: Raw<'h>, agent: &'h Agent) -> Option<usize> {
        self.search(known_hash(key, agent).filter(|_| is_live(key))?, |stored| stored == key)
    }

    /// Moves the living entries to a list that is at most half full.
    #[inline(never)]
    fn rebuild(self, agent: &'h Agent) -> Completion<()> {
        let old = self.pairs().get();
        let living = || (0..old.len()).step_by(2).filter(|&index| is_live(old.get(index)));
        let count = living().count();
        let capacity = (2 * count).next_power_of_two().max(4);
        let pairs = List::try_weak_pairs(capacity, agent)?;
        for index in living() {
            place(pairs, old.get(index), old.get(index + 1), agent);
            agent.poll_without_collecting()?;
        }
        self.pairs().set(pairs, agent);
        self.room().set((capacity / 4 * 3 - count) as u32, agent);
        Ok(())
    }
}
