//! Property keys.
use crate::heap::{Heap, Raw, RawString, Symbol, Value};
use crate::string::Units;
use std::marker::PhantomData;

/// An integer from 0 to 2^53 - 1, or an atom. A string that spells such an integer is always the
/// integer. The lifetime is that of whatever keeps the atom alive; a key itself never moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key<'a>(u64, PhantomData<&'a ()>);

const ATOM: u64 = 1 << 53;
const SYMBOL: u64 = 1 << 32;
const PRIVATE: u64 = 1 << 33;

impl<'a> Key<'a> {
    /// The atom must be a string that is not an index.
    #[inline(always)]
    pub const fn name(atom: u32) -> Self {
        Key(ATOM | atom as u64, PhantomData)
    }

    #[inline]
    pub const fn symbol(atom: u32) -> Self {
        Key(ATOM | SYMBOL | atom as u64, PhantomData)
    }

    #[inline]
    pub(crate) const fn from_bits(bits: u64) -> Self {
        Key(bits, PhantomData)
    }

    /// The low 54 bits identify the key.
    #[inline]
    pub(crate) const fn bits(self) -> u64 {
        self.0
    }

    #[inline]
    pub fn index(self) -> Option<u64> {
        (self.0 < ATOM).then_some(self.0)
    }

    /// An index that counts towards an array's length.
    #[inline]
    pub fn array_index(self) -> Option<u32> {
        (self.0 < u32::MAX.into()).then_some(self.0 as u32)
    }

    #[inline]
    pub fn atom(self) -> Option<u32> {
        (self.0 >= ATOM).then_some(self.0 as u32)
    }

    /// For a key that is known not to be an index.
    #[inline(always)]
    pub const fn atom_unchecked(self) -> u32 {
        self.0 as u32
    }

    #[inline]
    pub fn is_symbol(self) -> bool {
        self.0 >= ATOM | SYMBOL
    }

    #[inline]
    pub fn is_private(self) -> bool {
        self.0 >= ATOM | PRIVATE
    }

    /// The string or symbol that a script sees.
    #[inline]
    pub fn to_raw(self, heap: &Heap) -> Raw<'_> {
        match self.atom() {
            Some(atom) => heap.atom_cell(atom),
            None => heap.string(itoa::Buffer::new().format(self.0)).raw(),
        }
    }

    pub fn to_value(self, heap: &Heap) -> Value {
        heap.root(self.to_raw(heap))
    }

    /// Like `to_raw`, but an index stays a number. Lists of keys hold these.
    #[inline]
    pub fn to_listed(self, heap: &Heap) -> Raw<'_> {
        self.atom().map_or_else(|| self.0.into(), |atom| heap.atom_cell(atom))
    }

    #[inline]
    pub fn root(self, heap: &Heap) -> PropertyKey {
        PropertyKey { key: Key::from_bits(self.0), _atom: heap.root(self.to_listed(heap)) }
    }

    /// For messages: `name`, `#name` or `Symbol(description)`.
    pub fn describe(self, heap: &Heap) -> String {
        heap.describe(self.to_raw(heap))
    }
}

macro_rules! keys_from_indices {
    ($($type:ty),*) => {$(
        impl From<$type> for Key<'_> {
            /// The index must be below 2^53.
            #[inline(always)]
            fn from(index: $type) -> Self {
                Key::from_bits(index as u64 & (ATOM - 1))
            }
        }
    )*};
}
keys_from_indices!(u32, u64, usize);

impl<'h> From<Symbol<'h>> for Key<'h> {
    #[inline]
    fn from(symbol: Symbol<'h>) -> Self {
        Key(Key::symbol(symbol.atom().get()).0 | if symbol.is_private().get() { PRIVATE } else { 0 }, PhantomData)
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

impl Heap {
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

    /// `ToPropertyKey` for anything but an object, which gives `None`.
    #[inline]
    pub fn key_of<'h>(&'h self, value: Raw<'h>) -> Option<Key<'h>> {
        if let Some(string) = value.cast() {
            return Some(self.key_of_string(string));
        }
        match value.as_number() {
            Some(number) if number as u64 as f64 == number && number < ATOM as f64 => Some((number as u64).into()),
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
