//! Property keys.
use super::Symbol;
use std::marker::PhantomData;

/// A property key: an integer from 0 to 2^53 - 1, or an atom. A string that is the canonical form of such an integer is
/// always keyed as the integer. The lifetime is that of whatever keeps the atom alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key<'a>(u64, PhantomData<&'a ()>);

const ATOM: u64 = 1 << 53;
const SYMBOL: u64 = 1 << 32;
const PRIVATE: u64 = 1 << 33;

impl<'a> Key<'a> {
    /// Integers from here on are keyed by their text.
    pub const INDEX_LIMIT: u64 = ATOM;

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
    pub const fn from_bits(bits: u64) -> Self {
        Key(bits, PhantomData)
    }

    /// The low 54 bits identify the key.
    #[inline]
    pub const fn bits(self) -> u64 {
        self.0
    }

    #[inline]
    pub fn index(self) -> Option<u64> {
        (self.0 < ATOM).then_some(self.0)
    }

    /// The key as an array index, which is an integer below 2^32 - 1.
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
