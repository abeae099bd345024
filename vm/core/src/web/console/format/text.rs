//! Primitives and property names as text.
use super::Inspector;
use crate::agent::Agent;
use crate::cells::{Key, RawBigInt, RawString, Units};
use crate::gc::Raw;
use crate::object::{Describing, KeyConversions, PrimitiveStrings};
use crate::string::{Ropes, StringOps};
use icu_properties::CodePointMapData;
use icu_properties::props::{EastAsianWidth, GeneralCategory};
use std::fmt::Write;

const MAX_SHOWN_UNITS: usize = 10_000;
/// A string this short is never broken into lines.
const SHORT_STRING: usize = 16;

/// How many columns of a terminal the text takes.
pub fn width(text: &str) -> usize {
    use GeneralCategory::{Control, EnclosingMark, Format, NonspacingMark};
    let columns = |character: char| match character {
        ' '..='~' => 1,
        _ => {
            match (CodePointMapData::<GeneralCategory>::new().get(character), CodePointMapData::new().get(character)) {
                (Control | EnclosingMark | Format | NonspacingMark, _) => 0,
                (_, EastAsianWidth::Wide | EastAsianWidth::Fullwidth) => 2,
                _ => 1,
            }
        }
    };
    text.chars().map(columns).sum()
}

/// The note on how many items a limit left out.
pub fn more(count: usize, noun: &str) -> String {
    format!("... {count} more {noun}{}", if count == 1 { "" } else { "s" })
}

/// Quotes a string, with the first kind of quote that needs no escapes.
fn quoted(units: Units) -> String {
    let has = |character: char| units.iter().any(|unit| unit == character as u16);
    let interpolates = || units.iter().zip(units.iter().skip(1)).any(|pair| pair == (b'$'.into(), b'{'.into()));
    let quote = ['\'', '"', '`'].into_iter().find(|&it| !(has(it) || it == '`' && interpolates())).unwrap_or('\'');
    let mut text = String::from(quote);
    for character in char::decode_utf16(units.iter()) {
        _ = match character {
            Ok('\n') => text.write_str("\\n"),
            Ok('\t') => text.write_str("\\t"),
            Ok('\r') => text.write_str("\\r"),
            Ok('\u{8}') => text.write_str("\\b"),
            Ok('\u{C}') => text.write_str("\\f"),
            Ok(special) if special == quote || special == '\\' => write!(text, "\\{special}"),
            Ok(control) if control.is_control() => write!(text, "\\x{:02X}", control as u32),
            Ok(plain) => text.write_char(plain),
            Err(lone) => write!(text, "\\u{:04x}", lone.unpaired_surrogate()),
        };
    }
    text.push(quote);
    text
}

pub fn property_name(key: Key, is_enumerable: bool, agent: &Agent) -> String {
    let Some(name) = agent.primitive_string(key.to_raw(agent)).map(|name| name.units(agent)) else {
        return format!("[{}]", agent.describe(key.to_raw(agent)));
    };
    let plain = name.to_string();
    let is_word = plain.starts_with(|first: char| !first.is_ascii_digit())
        && plain.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    match plain.as_str() {
        "__proto__" => "['__proto__']".into(),
        _ if !is_enumerable => format!("[{plain}]"),
        _ if is_word => plain,
        _ => quoted(name),
    }
}

impl Inspector {
    pub(super) fn primitive<'h>(&self, value: Raw<'h>, agent: &'h Agent) -> String {
        match (value.cast::<RawString>(), agent.primitive_string(value)) {
            (Some(string), _) => self.string(string.units(agent)),
            _ if value.as_number().is_some_and(|number| number == 0.0 && number.is_sign_negative()) => "-0".into(),
            (_, Some(digits)) if value.cast::<RawBigInt>().is_some() => digits.to_rust(agent) + "n",
            _ => agent.describe(value),
        }
    }

    fn string(&self, all: Units) -> String {
        let units = all.slice(0..all.len().min(MAX_SHOWN_UNITS));
        let is_long = units.len() > SHORT_STRING && units.len() + self.margin + 4 > self.options.line_width;
        let breaks = (1..units.len()).filter(|&end| is_long && units.at(end - 1) == u16::from(b'\n'));
        let mut start = 0;
        let lines = breaks.chain([units.len()]).map(|end| quoted(units.slice(std::mem::replace(&mut start, end)..end)));
        let text = lines.collect::<Vec<_>>().join(&self.indented(" +\n  "));
        if all.len() > units.len() { text + &more(all.len() - units.len(), "character") } else { text }
    }
}
