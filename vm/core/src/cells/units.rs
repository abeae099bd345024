//! A borrowed run of code units of either width.
use pellucid_lang::bytecode::Text;
use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::ops::Range;

/// `Utf16` does not imply a character above Latin-1: a slice of a wide string may have none.
#[derive(Clone, Copy)]
pub enum Units<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

/// Evaluates the body once for each width, with the name bound to a `&[u8]` or a `&[u16]`.
macro_rules! with_units {
    ($units:expr, |$slice:ident| $body:expr) => {
        match $units {
            $crate::cells::Units::Latin1($slice) => $body,
            $crate::cells::Units::Utf16($slice) => $body,
        }
    };
}
pub(crate) use with_units;

impl<'a> Units<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        with_units!(self, |slice| slice.len())
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<u16> {
        match self {
            Units::Latin1(bytes) if index < bytes.len() => Some(bytes[index] as u16),
            Units::Utf16(units) if index < units.len() => Some(units[index]),
            _ => None,
        }
    }

    #[inline]
    pub fn at(self, index: usize) -> u16 {
        self.get(index).expect("a string index is in range")
    }

    #[inline]
    pub fn slice(self, range: Range<usize>) -> Units<'a> {
        match self {
            Units::Latin1(bytes) => Units::Latin1(&bytes[range]),
            Units::Utf16(units) => Units::Utf16(&units[range]),
        }
    }

    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = u16> + ExactSizeIterator + Clone {
        (0..self.len()).map(move |index| self.at(index))
    }

    /// The text for Rust, which is borrowed if it is ASCII.
    #[inline]
    pub fn to_str(self) -> Cow<'a, str> {
        match self {
            Units::Latin1(bytes) if bytes.is_ascii() => str::from_utf8(bytes).unwrap_or_default().into(),
            _ => self.to_string().into(),
        }
    }

    pub fn to_vec(self) -> Vec<u16> {
        match self {
            Units::Latin1(bytes) => bytes.iter().map(|&byte| byte.into()).collect(),
            Units::Utf16(units) => units.to_vec(),
        }
    }

    #[inline]
    pub fn fits_latin1(self) -> bool {
        match self {
            Units::Latin1(_) => true,
            Units::Utf16(units) => units.chunks(64).all(|chunk| chunk.iter().fold(0, |all, unit| all | unit) < 256),
        }
    }

    /// The integer of which this text is the canonical decimal form, if it is from 0 to 2^53 - 1.
    #[inline]
    pub fn as_index(self) -> Option<u64> {
        let digit = |unit: u16| Some(u64::from(unit.wrapping_sub(b'0'.into()))).filter(|&digit| digit < 10);
        let first = digit(self.get(0)?)?;
        if self.len() > 16 || first == 0 && self.len() > 1 {
            return None;
        }
        self.iter().try_fold(0, |number, unit| Some(number * 10 + digit(unit)?)).filter(|&number| number < 1 << 53)
    }

    pub fn compare(self, other: Units) -> Ordering {
        match (self, other) {
            (Units::Latin1(a), Units::Latin1(b)) => a.cmp(b),
            (Units::Utf16(a), Units::Utf16(b)) => a.cmp(b),
            _ => self.iter().cmp(other.iter()),
        }
    }
}

impl PartialEq for Units<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Units::Latin1(a), Units::Latin1(b)) => a == b,
            (Units::Utf16(a), Units::Utf16(b)) => a == b,
            (Units::Latin1(narrow), Units::Utf16(wide)) | (Units::Utf16(wide), Units::Latin1(narrow)) => {
                narrow.len() == wide.len() && narrow.iter().zip(wide).all(|(&a, &b)| u16::from(a) == b)
            }
        }
    }
}

impl fmt::Display for Units<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Units::Latin1(bytes) => match std::str::from_utf8(bytes) {
                Ok(text) if text.is_ascii() => out.write_str(text),
                _ => bytes.iter().try_for_each(|&byte| out.write_char(byte.into())),
            },
            Units::Utf16(units) => out.write_str(&String::from_utf16_lossy(units)),
        }
    }
}

impl<'a> From<&'a Text> for Units<'a> {
    fn from(text: &'a Text) -> Self {
        match text {
            Text::Latin1(bytes) => Units::Latin1(bytes),
            Text::Utf16(units) => Units::Utf16(units),
        }
    }
}

/// A code unit of either width, for the body of `with_units`.
#[inline(always)]
pub fn widen(unit: impl Into<u16>) -> u16 {
    unit.into()
}
