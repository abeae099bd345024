//! Formats text for reports: escaped names, and numbers with their units.

pub(crate) mod paths;
pub(crate) mod surrogates;
pub(crate) mod table;

use serde::Serialize;
use std::fmt::Write;
use std::path::Path;

/// How the note begins that a run was stopped or failed. Readers and the page know it by this.
pub const ENDED_EARLY: &str = "The run ended early.";

/// Starts each note on code that the compiler tier could not make fast.
pub const COMPILER_NOTE: &str = "Compiler: ";

/// Whether a character can move the cursor, start an escape sequence, or reorder the text around it.
fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        || matches!(c, '\u{fffe}' | '\u{ffff}')
}

/// The text with control characters written as escapes, fit for a terminal or for XML.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe(c) { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    safe
}

/// Indented JSON and a newline, with everything that [`printable`] would escape written as a JSON escape.
pub fn json(value: &impl Serialize) -> String {
    // Serialising fails only for maps whose keys are not strings, and no report has one.
    escape_json(&serde_json::to_string_pretty(value).unwrap_or_default()) + "\n"
}

/// Like [`json`], on one line.
pub(crate) fn compact_json(value: &impl Serialize) -> String {
    escape_json(&serde_json::to_string(value).unwrap_or_default())
}

fn escape_json(plain: &str) -> String {
    let mut safe = String::with_capacity(plain.len() + 1);
    for c in plain.chars() {
        if c != '\n' && is_unsafe(c) {
            let _ = write!(safe, "\\u{:04x}", u32::from(c));
        } else {
            safe.push(c);
        }
    }
    safe
}

/// At most `width` characters from the start.
pub fn clip(text: &str, width: usize) -> String {
    if text.chars().nth(width).is_none() {
        return text.into();
    }
    text.chars().take(width.saturating_sub(1)).chain(['…']).collect()
}

/// At most `width` characters from the end, which is the most useful part of a path.
pub(crate) fn clip_start(text: &str, width: usize) -> String {
    let length = text.chars().count();
    if length <= width {
        text.into()
    } else {
        ['…'].into_iter().chain(text.chars().skip(length + 1 - width)).collect()
    }
}

/// `file:line`, relative to the current folder where the file is inside it.
pub fn location(url: &str, line: u32) -> String {
    let path = crate::files::path_of(url);
    let here = std::env::current_dir().ok().filter(|here| here != Path::new("/"));
    let path = here.and_then(|here| path.strip_prefix(here).ok()).unwrap_or(&path).display();
    if line == 0 || url.is_empty() { path.to_string() } else { format!("{path}:{line}") }
}

/// `file:line:column`, or [`location`] if the column is 0.
pub fn position(url: &str, line: u32, column: u32) -> String {
    let place = location(url, line);
    if url.is_empty() || line == 0 || column == 0 { place } else { format!("{place}:{column}") }
}

/// `1,234,567`.
pub fn count(value: u64) -> String {
    let digits = value.to_string();
    let mut grouped = String::new();
    for (position, digit) in digits.chars().enumerate() {
        if position > 0 && (digits.len() - position).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// `1 sample` or `2,000 samples`.
pub fn counted(value: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(value), if value == 1 { "" } else { "s" })
}

/// `512 B` or `1.5 MiB`.
pub fn bytes(value: u64) -> String {
    let units = [("TiB", 40), ("GiB", 30), ("MiB", 20), ("KiB", 10)];
    match units.into_iter().find(|&(_, shift)| value >> shift != 0) {
        Some((unit, shift)) => format!("{:.1} {unit}", value as f64 / (1u64 << shift) as f64),
        None => format!("{value} B"),
    }
}

/// `250 µs`, `12.0 ms` or `3.25 s`.
pub fn time(nanoseconds: u64) -> String {
    match nanoseconds {
        0 => "0 ms".into(),
        1..1_000_000 => format!("{} µs", nanoseconds.div_ceil(1000)),
        1_000_000..1_000_000_000 => format!("{:.1} ms", nanoseconds as f64 / 1e6),
        _ => format!("{:.2} s", nanoseconds as f64 / 1e9),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Count,
    Nanoseconds,
    Bytes,
}

pub fn quantity(value: u64, unit: Unit) -> String {
    match unit {
        Unit::Count => count(value),
        Unit::Nanoseconds => time(value),
        Unit::Bytes => bytes(value),
    }
}

/// The difference from `before` to `after`, with its sign.
pub fn change(before: u64, after: u64, unit: Unit) -> String {
    let sign = ["-", "", "+"][(after.cmp(&before) as i8 + 1) as usize];
    format!("{sign}{}", quantity(before.abs_diff(after), unit))
}

pub fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

pub(crate) fn nanoseconds(duration: std::time::Duration) -> u64 {
    duration.as_nanos().try_into().unwrap_or(u64::MAX)
}
