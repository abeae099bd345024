//! Turning values into property keys and back.
use super::{Describing, PrimitiveStrings};
use crate::agent::Agent;
use crate::cells::{Key, RawString, Symbol, Units};
use crate::gc::{Raw, Value};
use crate::string::{Interning, Ropes, Strings};
use easy_ext::ext;

#[ext(KeyConversions)]
impl Key<'_> {
    /// The string or symbol that a script sees.
    #[inline]
    pub fn to_raw(self, agent: &Agent) -> Raw<'_> {
        match self.atom() {
            Some(atom) => agent.atom_cell(atom),
            None => agent.string(itoa::Buffer::new().format(self.bits())).raw(),
        }
    }

    pub fn to_value(self, agent: &Agent) -> Value {
        agent.root(self.to_raw(agent))
    }

    /// Like `to_raw`, but an index stays a number. Lists of keys hold these.
    #[inline]
    pub fn to_listed(self, agent: &Agent) -> Raw<'_> {
        self.atom().map_or_else(|| self.bits().into(), |atom| agent.atom_cell(atom))
    }

    #[inline]
    pub fn root(self, agent: &Agent) -> PropertyKey {
        PropertyKey { key: Key::from_bits(self.bits()), _atom: agent.root(self.to_listed(agent)) }
    }

    /// For messages: `name`, `#name` or `Symbol(description)`.
    pub fn describe(self, agent: &Agent) -> String {
        agent.describe(self.to_raw(agent))
    }
}

/// A key with a root for its atom.
pub struct PropertyKey {
    key: Key<'static>,
    _atom: Value,
}

impl PropertyKey {
    #[inline]
    pub fn key(&self) -> Key<'_> {
        self.key
    }
}

impl<'a> From<&'a PropertyKey> for Key<'a> {
    #[inline]
    fn from(owned: &'a PropertyKey) -> Self {
        owned.key
    }
}

#[ext(Keys)]
impl Agent {
    pub fn key(&self, name: &str) -> PropertyKey {
        if name.is_ascii() {
            self.key_of_units(Units::Latin1(name.as_bytes()))
        } else {
            self.key_of_string(self.string(name))
        }
        .root(self)
    }

    #[inline]
    pub fn key_of_units(&self, units: Units) -> Key<'_> {
        units.as_index().map_or_else(|| Key::name(self.intern_units(units)), Key::from)
    }

    #[inline]
    pub fn key_of_string<'h>(&'h self, string: RawString<'h>) -> Key<'h> {
        string.units(self).as_index().map_or_else(|| Key::name(self.intern(string)), Key::from)
    }

    /// `ToPropertyKey` for a primitive. Returns `None` for an object.
    #[inline]
    pub fn key_of<'h>(&'h self, value: Raw<'h>) -> Option<Key<'h>> {
        if let Some(string) = value.cast() {
            return Some(self.key_of_string(string));
        }
        match value.as_number() {
            Some(number) if number as u64 as f64 == number && number < Key::INDEX_LIMIT as f64 => {
                Some((number as u64).into())
            }
            _ => value
                .cast::<Symbol>()
                .map(Key::from)
                .or_else(|| Some(self.key_of_string(self.primitive_string(value)?))),
        }
    }

    /// The key for an item of `Object::own_keys`.
    #[inline]
    pub fn listed_key<'h>(&'h self, item: Raw<'h>) -> Key<'h> {
        self.key_of(item).expect("a list of keys holds no objects")
    }
}
