//! Builds a string outside the heap, so it can be kept over calls that collect.
use super::{Ropes, Strings};
use crate::agent::{Agent, Completion};
use crate::cells::{RawString, Units};

const FIRST_CAPACITY: usize = 496;

/// A string under construction, which stays Latin-1 until a wider unit is pushed. Only `push` and `check` enforce the
/// limits, so a loop that a script controls must call one of them.
#[derive(Default)]
pub struct StringBuilder {
    narrow: Vec<u8>,
    /// Once this is not empty, it holds the whole text.
    wide: Vec<u16>,
}

impl StringBuilder {
    /// Unlike `default`, this starts with room for most texts, which is much quicker than growing to it.
    #[inline]
    pub fn new() -> StringBuilder {
        StringBuilder { narrow: Vec::with_capacity(FIRST_CAPACITY), wide: Vec::new() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.narrow.len() + self.wide.len()
    }

    #[inline]
    pub fn units(&self) -> Units<'_> {
        if self.wide.is_empty() { Units::Latin1(&self.narrow) } else { Units::Utf16(&self.wide) }
    }

    #[inline]
    pub fn check(&self, agent: &Agent) -> Completion<()> {
        agent.reserve_string(self.len(), !self.wide.is_empty())
    }

    #[inline]
    pub fn push(&mut self, units: Units, agent: &Agent) -> Completion<()> {
        agent.reserve_string(self.len() + units.len(), !self.wide.is_empty())?;
        let (length, may_widen) = (self.len() + units.len(), matches!(units, Units::Utf16(_)));
        if length >= Agent::LARGE_SCRATCH && may_widen && self.wide.is_empty() && !units.fits_latin1() {
            agent.reserve_scratch(self.len() + 2 * length)?;
        }
        self.push_unchecked(units);
        Ok(())
    }

    #[inline]
    pub fn push_string<'h>(&mut self, string: RawString<'h>, agent: &'h Agent) -> Completion<()> {
        self.push(string.units(agent), agent)
    }

    #[inline]
    pub fn push_unchecked(&mut self, units: Units) {
        match units {
            Units::Latin1(bytes) if self.wide.is_empty() => self.narrow.extend_from_slice(bytes),
            Units::Latin1(bytes) => self.wide.extend(bytes.iter().map(|&byte| u16::from(byte))),
            Units::Utf16(wide) if self.wide.is_empty() && units.fits_latin1() => {
                self.narrow.extend(wide.iter().map(|&unit| unit as u8));
            }
            Units::Utf16(wide) => {
                if self.wide.is_empty() {
                    self.wide.reserve(FIRST_CAPACITY.max(self.narrow.len() + wide.len()));
                    self.wide.extend(std::mem::take(&mut self.narrow).into_iter().map(u16::from));
                }
                self.wide.extend_from_slice(wide);
            }
        }
    }

    #[inline]
    pub fn push_unit(&mut self, unit: u16) {
        match u8::try_from(unit) {
            Ok(byte) if self.wide.is_empty() => self.narrow.push(byte),
            _ if !self.wide.is_empty() => self.wide.push(unit),
            _ => self.push_unchecked(Units::Utf16(&[unit])),
        }
    }

    /// Pushes a few Latin-1 units, without a call to copy them.
    #[inline(always)]
    pub fn push_bytes<const N: usize>(&mut self, bytes: [u8; N]) {
        if self.wide.is_empty() {
            self.narrow.extend_from_slice(&bytes)
        } else {
            self.push_unchecked(Units::Latin1(&bytes))
        }
    }

    /// A surrogate is pushed as it is.
    #[inline]
    pub fn push_code_point(&mut self, code_point: u32) {
        match char::from_u32(code_point).filter(|_| code_point > 0xFFFF) {
            Some(astral) => self.push_unchecked(Units::Utf16(astral.encode_utf16(&mut [0; 2]))),
            None => self.push_unit(code_point as u16),
        }
    }

    #[inline]
    pub fn push_str(&mut self, text: &str) {
        if text.is_ascii() {
            self.push_unchecked(Units::Latin1(text.as_bytes()));
        } else {
            text.encode_utf16().for_each(|unit| self.push_unit(unit));
        }
    }

    pub fn truncate(&mut self, length: usize) {
        self.narrow.truncate(length);
        self.wide.truncate(length);
    }

    pub fn finish<'h>(&self, agent: &'h Agent) -> Completion<RawString<'h>> {
        self.check_copy(agent)?;
        Ok(agent.string_of(self.units()))
    }

    /// `check`, for text that is about to be copied into the heap, and so will exist twice.
    pub fn check_copy(&self, agent: &Agent) -> Completion<()> {
        self.check(agent)?;
        agent.reserve_scratch(2 * (self.narrow.len() + size_of_val(&*self.wide)))
    }
}
