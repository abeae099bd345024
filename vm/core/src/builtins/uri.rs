//! Percent-encoding: [the URI functions](https://tc39.es/ecma262/#sec-uri-handling-functions), `escape` and `unescape`.
use super::error::URI_PROTOTYPE;
use super::string::code_point_at;
use crate::abstract_ops::throw_new_error;
use crate::agent::{Agent, Completion, price};
use crate::cells::Units;
use crate::gc::Value;
use crate::object::{Args, Conversions};
use crate::string::{Ropes, StringBuilder};
use crate::upcalls::Vm;

/// The characters that delimit the parts of a URI.
const RESERVED: &[u8] = b";/?:@&=+$,#";
/// How many units are converted between two checks of the limits.
const BLOCK: usize = 1 << 12;

/// A set of ASCII characters.
#[derive(Clone, Copy)]
struct Ascii([bool; 128]);

impl Ascii {
    const ALPHANUMERIC: Ascii =
        Ascii([false; _]).and(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789");
    const UNRESERVED: Ascii = Ascii::ALPHANUMERIC.and(b"-_.!~*'()");

    const fn and(mut self, mut more: &[u8]) -> Ascii {
        while let [first, rest @ ..] = more {
            (self.0[*first as usize], more) = (true, rest);
        }
        self
    }

    #[inline]
    fn has(&self, unit: u16) -> bool {
        self.0.get(usize::from(unit)) == Some(&true)
    }
}

fn is_not_percent(unit: u16) -> bool {
    unit != u16::from(b'%')
}

pub fn encode_uri(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    static KEPT: Ascii = Ascii::UNRESERVED.and(RESERVED);
    transcode(&args[0], |unit| KEPT.has(unit), encode, vm)
}

pub fn encode_component(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    static KEPT: Ascii = Ascii::UNRESERVED;
    transcode(&args[0], |unit| KEPT.has(unit), encode, vm)
}

pub fn decode_uri(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    transcode(&args[0], is_not_percent, |text, at, output| decode(text, at, RESERVED, output), vm)
}

pub fn decode_component(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    transcode(&args[0], is_not_percent, |text, at, output| decode(text, at, b"", output), vm)
}

pub fn escape(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    static KEPT: Ascii = Ascii::ALPHANUMERIC.and(b"@*_+-./");
    transcode(&args[0], |unit| KEPT.has(unit), escape_unit, vm)
}

pub fn unescape(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    transcode(&args[0], is_not_percent, unescape_unit, vm)
}

/// Converts a string piece by piece. `step` converts the piece at an index whose unit is not kept, and returns the index
/// after it, or `None` if it is malformed.
fn transcode(
    text: &Value,
    is_kept: impl Fn(u16) -> bool,
    step: impl Fn(Units, usize, &mut StringBuilder) -> Option<usize>,
    vm: &mut Vm,
) -> Completion {
    let (string, agent): (_, &Agent) = (text.to_js_string(vm)?, vm);
    let (text, mut output, mut index) = (string.raw(agent).units(agent), StringBuilder::new(), 0);
    agent.charge(price::CONVERTED_CHARACTER, text.len() * 2 / 3);
    while index < text.len() {
        let end = text.len().min(index + BLOCK);
        while index < end {
            let unit = text.at(index);
            index = if is_kept(unit) {
                output.push_unit(unit);
                index + 1
            } else {
                step(text, index, &mut output).ok_or_else(|| throw_new_error(&URI_PROTOTYPE, "URI malformed", agent))?
            };
        }
        output.check(agent)?;
        agent.poll_without_collecting()?;
    }
    Ok(agent.root(output.finish(agent)?))
}

const HEX: &[u8; 16] = b"0123456789ABCDEF";

#[inline(always)]
fn hex_pair(byte: u8) -> [u8; 2] {
    [HEX[usize::from(byte >> 4)], HEX[usize::from(byte & 0xF)]]
}

#[inline(always)]
fn push_escaped(byte: u8, output: &mut StringBuilder) {
    let [high, low] = hex_pair(byte);
    output.push_bytes([b'%', high, low]);
}

/// The value of the hexadecimal digits that follow a prefix.
#[inline(always)]
fn read_hex(prefix: &[u8], digits: usize, text: Units, at: usize) -> Option<u16> {
    let start = at + prefix.len();
    if prefix.iter().zip(at..).any(|(&byte, index)| text.get(index) != Some(byte.into())) {
        return None;
    }
    static VALUES: [u8; 128] = {
        let (mut values, mut digit) = ([u8::MAX; 128], 0);
        while digit < 16 {
            values[HEX[digit] as usize] = digit as u8;
            values[HEX[digit].to_ascii_lowercase() as usize] = digit as u8;
            digit += 1;
        }
        values
    };
    let digit = |index| VALUES.get(usize::from(text.get(index)?)).filter(|&&value| value < 16);
    (start..start + digits).try_fold(0, |value, index| Some(value << 4 | u16::from(*digit(index)?)))
}

#[inline]
fn encode(text: Units, at: usize, output: &mut StringBuilder) -> Option<usize> {
    let (point, end) = code_point_at(text, at)?;
    char::from_u32(point)?.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| push_escaped(byte, output));
    Some(end)
}

#[inline]
fn decode(text: Units, at: usize, kept: &[u8], output: &mut StringBuilder) -> Option<usize> {
    let first = read_hex(b"%", 2, text, at)? as u8;
    let (length, least) = match first {
        _ if kept.contains(&first) => {
            output.push_unchecked(text.slice(at..at + 3));
            return Some(at + 3);
        }
        0x00..0x80 => (1, 0),
        0xC0..0xE0 => (2, 0x80),
        0xE0..0xF0 => (3, 0x800),
        0xF0..0xF8 => (4, 0x10000),
        _ => return None,
    };
    let mut point = u32::from(first & 0xFF >> length);
    for index in 1..length {
        let byte = read_hex(b"%", 2, text, at + 3 * index).filter(|byte| byte & 0xC0 == 0x80)?;
        point = point << 6 | u32::from(byte & 0x3F);
    }
    output.push_code_point(char::from_u32(point).filter(|_| point >= least)?.into());
    Some(at + 3 * length)
}

#[inline]
fn escape_unit(text: Units, at: usize, output: &mut StringBuilder) -> Option<usize> {
    let unit = text.get(at)?;
    match unit.to_be_bytes() {
        [0, byte] => push_escaped(byte, output),
        [high, low] => {
            let ([a, b], [c, d]) = (hex_pair(high), hex_pair(low));
            output.push_bytes([b'%', b'u', a, b, c, d]);
        }
    }
    Some(at + 1)
}

#[inline]
fn unescape_unit(text: Units, at: usize, output: &mut StringBuilder) -> Option<usize> {
    let (unit, length) = match (read_hex(b"%u", 4, text, at), read_hex(b"%", 2, text, at)) {
        (Some(wide), _) => (wide, 6),
        (_, Some(narrow)) => (narrow, 3),
        _ => (text.get(at)?, 1),
    };
    output.push_unit(unit);
    Some(at + length)
}
