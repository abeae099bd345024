//! Decodes the values of names, numbers, strings and templates from text that the lexer has matched.
use std::borrow::Cow;
use std::str::Chars;

use unicode_id_start::{is_id_continue, is_id_start};

use super::encoding::push_source_char;

/// Replaces the escapes in a name. It fails if one is not a Unicode scalar value.
pub fn decode_name(text: &str) -> Option<Cow<'_, str>> {
    if !text.contains('\\') {
        return Some(Cow::Borrowed(text));
    }
    let (mut name, mut chars) = (String::new(), text.chars());
    while let Some(c) = chars.next() {
        name.push(if c == '\\' { chars.next().and_then(|_| char::from_u32(unicode_escape(&mut chars)?))? } else { c });
    }
    Some(Cow::Owned(name))
}

pub fn is_name(text: &str) -> bool {
    let mut chars = text.chars();
    chars.next().is_some_and(|c| is_id_start(c) || matches!(c, '$' | '_'))
        && chars.all(|c| is_id_continue(c) || matches!(c, '$' | '_' | '\u{200C}' | '\u{200D}'))
}

/// Splits a numeric literal into its radix and its digits, which have no separators.
pub fn split_radix(text: &str) -> (u32, Cow<'_, str>) {
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'o' | b'O', ..] => (8, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        [b'0', rest @ ..] if rest.iter().all(|digit| (b'0'..=b'7').contains(digit)) => (8, text),
        _ => (10, text),
    };
    (radix, if digits.contains('_') { Cow::Owned(digits.replace('_', "")) } else { Cow::Borrowed(digits) })
}

pub fn number_value(text: &str) -> f64 {
    if let &[digit] = text.as_bytes() {
        return f64::from(digit - b'0');
    }
    let (radix, digits) = split_radix(text);
    if radix == 10 {
        return digits.parse().unwrap_or(f64::NAN);
    }
    // Digits that do not fit are folded into one sticky bit, so that the final conversion rounds correctly.
    let bits = radix.trailing_zeros();
    let (mut leading, mut scale) = (0u64, 1.0);
    for digit in digits.chars().filter_map(|c| c.to_digit(radix)) {
        if leading.leading_zeros() >= bits {
            leading = leading << bits | u64::from(digit);
        } else {
            leading |= u64::from(digit != 0);
            scale *= f64::from(radix);
        }
    }
    leading as f64 * scale
}

/// The offsets of the first escapes in a literal that are invalid, or are allowed only in sloppy code.
#[derive(Default)]
pub struct EscapeProblems {
    pub invalid: Option<usize>,
    /// An octal escape, `\8` or `\9`, which only the strings of sloppy code allow.
    pub legacy: Option<usize>,
}

/// Appends `text` as it is written, except that every line ends in a line feed.
pub fn decode_raw(text: &str, is_encoded: bool, units: &mut Vec<u16>) {
    let mut chars = text.chars();
    while let Some(c) = next_normalized(&mut chars) {
        push_source_char(units, c, is_encoded);
    }
}

/// Appends the value of the text between a string's or a template part's delimiters.
pub fn decode_cooked(text: &str, is_encoded: bool, units: &mut Vec<u16>) -> EscapeProblems {
    let mut problems = EscapeProblems::default();
    let mut chars = text.chars();
    while let Some(c) = next_normalized(&mut chars) {
        if c != '\\' {
            push_source_char(units, c, is_encoded);
            continue;
        }
        let offset = text.len() - chars.as_str().len() - 1;
        let code = match next_normalized(&mut chars) {
            None | Some('\n' | '\u{2028}' | '\u{2029}') => continue,
            Some('b') => Some(8),
            Some('t') => Some(9),
            Some('n') => Some(10),
            Some('v') => Some(11),
            Some('f') => Some(12),
            Some('r') => Some(13),
            Some('x') => hex_digits(&mut chars, 2),
            Some('u') => unicode_escape(&mut chars),
            Some('0') if !chars.as_str().starts_with(|next: char| next.is_ascii_digit()) => Some(0),
            Some(digit @ '0'..='9') => {
                problems.legacy.get_or_insert(offset);
                Some(digit.to_digit(8).map_or(digit.into(), |first| octal_escape(first, &mut chars)))
            }
            Some(other) => {
                push_source_char(units, other, is_encoded);
                continue;
            }
        };
        let Some(code) = code else { return EscapeProblems { invalid: Some(offset), ..problems } };
        match char::from_u32(code) {
            Some(c) => push_source_char(units, c, false),
            None => units.push(code as u16),
        }
    }
    problems
}

fn next_normalized(chars: &mut Chars) -> Option<char> {
    match chars.next()? {
        '\r' if chars.as_str().starts_with('\n') => chars.next(),
        '\r' => Some('\n'),
        other => Some(other),
    }
}

fn hex_digits(chars: &mut Chars, count: usize) -> Option<u32> {
    (0..count).try_fold(0, |code, _| Some(code * 16 + chars.next()?.to_digit(16)?).filter(|&code| code <= 0x10_FFFF))
}

/// Reads what follows `\u`.
fn unicode_escape(chars: &mut Chars) -> Option<u32> {
    let Some(rest) = chars.as_str().strip_prefix('{') else { return hex_digits(chars, 4) };
    let count = rest.bytes().take_while(u8::is_ascii_hexdigit).count();
    *chars = rest.chars();
    hex_digits(chars, count).filter(|_| count > 0 && chars.next() == Some('}'))
}

fn octal_escape(first: u32, chars: &mut Chars) -> u32 {
    let mut code = first;
    for _ in 0..if first < 4 { 2 } else { 1 } {
        let Some(digit) = chars.clone().next().and_then(|c| c.to_digit(8)) else { break };
        chars.next();
        code = code * 8 + digit;
    }
    code
}
