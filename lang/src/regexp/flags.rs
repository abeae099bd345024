//! The letters after a pattern.

use super::Error;
use std::fmt::{self, Write};

/// A set of flags. It displays as `RegExp.prototype.flags` does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u8);

/// The letter of each bit, lowest first.
const LETTERS: &str = "dgimsuvy";

impl Flags {
    pub const HAS_INDICES: Self = Self(1);
    pub const GLOBAL: Self = Self(1 << 1);
    pub const IGNORE_CASE: Self = Self(1 << 2);
    pub const MULTILINE: Self = Self(1 << 3);
    pub const DOT_ALL: Self = Self(1 << 4);
    pub const UNICODE: Self = Self(1 << 5);
    pub const UNICODE_SETS: Self = Self(1 << 6);
    pub const STICKY: Self = Self(1 << 7);

    /// Refuses unknown letters, repeated letters, and `u` together with `v`.
    pub fn parse(letters: &str) -> Result<Self, Error> {
        let mut flags = Self::default();
        for letter in letters.chars() {
            let flag = Self::from_letter(letter).filter(|&flag| !flags.has(flag));
            flags = flags.with(flag.ok_or(Error::InvalidFlags)?, true);
        }
        if flags.has(Self::UNICODE) && flags.has(Self::UNICODE_SETS) { Err(Error::InvalidFlags) } else { Ok(flags) }
    }

    /// A number that differs for each set of flags.
    pub fn bits(self) -> u8 {
        self.0
    }

    #[inline]
    pub fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }

    /// Whether `u` or `v` makes the pattern work on code points.
    pub fn is_unicode(self) -> bool {
        self.has(Self::UNICODE) || self.has(Self::UNICODE_SETS)
    }

    /// These flags with one switched on or off.
    pub fn with(self, flag: Self, enabled: bool) -> Self {
        Self(if enabled { self.0 | flag.0 } else { self.0 & !flag.0 })
    }

    /// The letter of each flag that is set.
    #[inline]
    pub fn letters(self) -> impl Iterator<Item = u8> {
        LETTERS.bytes().enumerate().filter(move |&(bit, _)| self.has(Self(1 << bit))).map(|(_, letter)| letter)
    }

    pub fn from_letter(letter: char) -> Option<Self> {
        LETTERS.find(letter).map(|bit| Self(1 << bit))
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.letters().try_for_each(|letter| formatter.write_char(letter.into()))
    }
}
