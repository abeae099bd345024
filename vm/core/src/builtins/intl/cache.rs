//! The latest locales and formatters. A loop or a sort that calls a `toLocale…` method asks for the same few each time.
use super::negotiation::Match;
use super::{collator, date_time, number};
use crate::agent::Completion;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

const CAPACITY: usize = 16;

#[derive(Default)]
pub struct Caches {
    pub(super) default_locale: OnceCell<Rc<Match>>,
    /// By the tag as the script spelled it.
    pub(super) locales: Recent<String, Match>,
    /// For `localeCompare` without a locale or options.
    pub(super) default_collator: OnceCell<Rc<collator::Collator>>,
    pub(super) collators: Recent<collator::Request, collator::Collator>,
    pub(super) number_formats: Recent<number::Request, number::NumberFormat>,
    pub(super) date_time_formats: Recent<date_time::Request, date_time::DateTimeFormat>,
    /// For `Date.prototype.toString`.
    pub(super) zone_names: Recent<date_time::NamedSpan, Option<String>>,
}

/// A few entries, from the newest to the oldest.
pub struct Recent<K, V>(RefCell<Vec<(K, Rc<V>)>>);

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Recent(RefCell::default())
    }
}

impl<K, V> Recent<K, V> {
    pub fn find(&self, is_wanted: impl Fn(&K) -> bool) -> Option<Rc<V>> {
        self.0.borrow().iter().find(|(key, _)| is_wanted(key)).map(|(_, value)| Rc::clone(value))
    }

    pub fn insert(&self, key: K, value: Rc<V>) -> Rc<V> {
        let mut entries = self.0.borrow_mut();
        entries.truncate(CAPACITY - 1);
        entries.insert(0, (key, Rc::clone(&value)));
        value
    }

    pub fn get_or_make(&self, key: K, make: impl FnOnce(&K) -> Completion<V>) -> Completion<Rc<V>>
    where
        K: PartialEq,
    {
        match self.find(|known| *known == key) {
            Some(value) => Ok(value),
            None => make(&key).map(|value| self.insert(key, Rc::new(value))),
        }
    }
}
