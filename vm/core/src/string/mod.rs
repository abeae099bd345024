//! Making, comparing, joining and interning strings.
mod builder;
mod intern;
mod rope;

use crate::agent::{Agent, Completion, price};
use crate::cells::{Atoms, MAX_STRING_LENGTH, RawString, Unit, Units, names};
use crate::gc::{Raw, Value};
pub use builder::StringBuilder;
use easy_ext::ext;
pub use intern::Interning;
pub use rope::Ropes;
pub use rope::copy_units;

/// Work on a shorter string is too little to count.
const MIN_CHARGED_LENGTH: usize = 64;

/// Copies 1 to 12 bytes with moves that may overlap, which is quicker than a loop or a call.
#[inline(always)]
fn copy_short(target: &mut [u8], source: &[u8]) {
    let (length, target) = (source.len(), &mut target[..source.len()]);
    if length < 4 {
        for index in [0, length / 2, length - 1] {
            target[index] = source[index];
        }
    } else {
        for start in [0, (length - 4) / 2, length - 4] {
            target[start..start + 4].copy_from_slice(&source[start..start + 4]);
        }
    }
}

#[ext(Strings)]
impl Agent {
    /// Refuses a string that is too long for the language or for the heap.
    #[inline]
    pub fn reserve_string(&self, length: usize, is_wide: bool) -> Completion<()> {
        if length > MAX_STRING_LENGTH {
            return Err(self.range_error("Invalid string length"));
        }
        self.reserve(length << usize::from(is_wide))
    }

    /// Copies text into a string, as Latin-1 if possible. This checks no limit, so the text must be short, or no longer
    /// than an existing string.
    pub fn string_of(&self, units: Units) -> RawString<'_> {
        // Short strings are also made for caches, and are covered by their makers' prices.
        if units.len() >= MIN_CHARGED_LENGTH {
            self.charge(price::NEW_BYTE, units.len());
        }
        match units {
            _ if units.is_empty() => self.empty_string(),
            _ if units.len() == 1 => self.unit_string(units.at(0)),
            Units::Latin1(bytes) => RawString::flat(bytes.len(), |text| text.copy_from_slice(bytes), self),
            Units::Utf16(wide) if units.fits_latin1() => {
                let narrow =
                    |text: &mut [u8]| text.iter_mut().zip(wide).for_each(|(to, &unit)| *to = u8::truncate(unit));
                RawString::flat(wide.len(), narrow, self)
            }
            Units::Utf16(wide) => RawString::flat(wide.len(), |text| text.copy_from_slice(wide), self),
        }
    }

    /// Makes a string from text of any length, checking the limits.
    pub fn try_string(&self, text: &str) -> Completion<RawString<'_>> {
        if text.is_ascii() {
            self.reserve_string(text.len(), false)?;
            return Ok(self.string_of(Units::Latin1(text.as_bytes())));
        }
        self.reserve_string(text.encode_utf16().count(), true)?;
        Ok(self.string_of(Units::Utf16(&text.encode_utf16().collect::<Vec<_>>())))
    }

    /// Makes a string for a name or a message. Text that is too long for a string is truncated.
    pub fn string(&self, text: &str) -> RawString<'_> {
        let text = &text[..text.floor_char_boundary(MAX_STRING_LENGTH)];
        if text.is_ascii() {
            self.string_of(Units::Latin1(text.as_bytes()))
        } else {
            self.string_of(Units::Utf16(&text.encode_utf16().collect::<Vec<_>>()))
        }
    }

    /// `string`, rooted.
    pub fn string_value(&self, text: &str) -> Value {
        self.root(self.string(text))
    }

    pub fn empty_string(&self) -> RawString<'_> {
        self.atom_string(names::empty.atom_unchecked())
    }

    #[inline]
    pub fn unit_string(&self, unit: u16) -> RawString<'_> {
        match u8::try_from(unit) {
            Ok(byte) => self.atom_string(Atoms::of_byte(byte)),
            Err(_) => RawString::flat(1, |text| text[0] = unit, self),
        }
    }

    /// `a + b` for an integer and a short Latin-1 string in either order, without a string for the integer alone.
    #[inline]
    pub fn join_with_integer<'h>(&'h self, a: Raw<'h>, b: Raw<'h>) -> Option<RawString<'h>> {
        let (int, string) = a.as_int().zip(b.cast::<RawString>()).or_else(|| b.as_int().zip(a.cast()))?;
        let Units::Latin1(text) = Some(string).filter(|it| (1..=12).contains(&it.len()))?.flat_units()? else {
            return None;
        };
        self.charge(price::INTEGER_TEXT, 1);
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(int).as_bytes();
        let (first, second) = if a.is_string() { (text, digits) } else { (digits, text) };
        let fill = |target: &mut [u8]| {
            let (head, tail) = target.split_at_mut(first.len());
            copy_short(head, first);
            copy_short(tail, second);
        };
        Some(RawString::flat(first.len() + second.len(), fill, self))
    }

    pub fn number_string(&self, number: f64) -> RawString<'_> {
        if number as i32 as f64 == number {
            return self.string_of(Units::Latin1(itoa::Buffer::new().format(number as i32).as_bytes()));
        }
        self.string(ryu_js::Buffer::new().format(number))
    }
}

#[ext(StringOps)]
impl<'h> RawString<'h> {
    #[inline]
    pub fn equals(self, other: Self, agent: &'h Agent) -> bool {
        if self == other {
            return true;
        }
        if self.known_atom() != 0 && other.known_atom() != 0 {
            return self.known_atom() == other.known_atom();
        }
        if self.len() != other.len() {
            return false;
        }
        if self.len() >= MIN_CHARGED_LENGTH {
            // Which keys of a table are compared depends on the seed of the hash, so those must cost nothing.
            if self.known_hash() != other.known_hash() && self.known_hash() != 0 && other.known_hash() != 0 {
                return false;
            }
            self.charge_comparison(other, agent);
        }
        let (a, b) = (self.units(agent), other.units(agent));
        // Texts of one length often differ at their end, and a test there saves a call.
        let last = self.len().wrapping_sub(1);
        a.get(last) == b.get(last) && a == b
    }

    /// Charges for the text that two strings have in common at their start.
    pub fn charge_comparison(self, other: Self, agent: &'h Agent) {
        agent.charge_with(price::BULK_BYTE, || {
            let (a, b, length) = (self.units(agent), other.units(agent), self.len().min(other.len()));
            let mut blocks = (0..length).step_by(256).map(|start| start..length.min(start + 256));
            blocks.find(|block| a.slice(block.clone()) != b.slice(block.clone())).map_or(length, |block| block.start)
        });
    }

    /// A hash of the text that is never 0, and is kept in the string.
    #[inline]
    pub fn hash(self, agent: &'h Agent) -> u32 {
        if self.known_hash() == 0 {
            if self.len() >= MIN_CHARGED_LENGTH {
                agent.charge(price::SCANNED_UNIT, self.len() / 2);
            }
            self.remember_identity(agent.atoms.hash(self.units(agent)), 0, &agent.atoms);
        }
        self.known_hash()
    }

    /// The text for Rust, with each lone surrogate replaced.
    pub fn to_rust(self, agent: &'h Agent) -> String {
        self.units(agent).to_string()
    }
}

#[ext(AppendTo)]
impl<'h> RawString<'h> {
    /// Appends a string of any length to Rust text, with each lone surrogate replaced.
    pub fn append_to(self, text: &mut String, agent: &'h Agent) -> Completion<()> {
        let units = self.units(agent);
        if let Units::Latin1(bytes) = units
            && bytes.is_ascii()
            && let Ok(ascii) = str::from_utf8(bytes)
        {
            agent.charge(price::NEW_BYTE, ascii.len());
            return agent.reserve_scratch(text.len() + ascii.len()).map(|()| text.push_str(ascii));
        }
        let characters = || char::decode_utf16(units.iter()).map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER));
        let bytes: usize = characters().map(char::len_utf8).sum();
        agent.charge(price::CONVERTED_CHARACTER, units.len());
        agent.reserve_scratch(text.len() + bytes)?;
        text.reserve(bytes);
        text.extend(characters());
        Ok(())
    }
}
