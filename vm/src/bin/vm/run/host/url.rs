//! `file:` URLs, which are what `import` makes of its specifiers.

use percent_encoding::percent_decode_str;
use std::fmt::Write;

/// The part before any query or fragment, and the rest.
pub fn split_suffix(specifier: &str) -> (&str, &str) {
    let (path, suffix) = specifier.split_at(specifier.find(['?', '#']).unwrap_or(specifier.len()));
    (path, if matches!(suffix, "?" | "#" | "?#") { "" } else { suffix })
}

/// The scheme, and what follows its colon. One letter is a Windows drive instead.
pub fn split_scheme(specifier: &str) -> Option<(&str, &str)> {
    specifier.split_once(':').filter(|(scheme, _)| {
        let is_valid = scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
        is_valid && scheme.len() > 1 && scheme.starts_with(|first: char| first.is_ascii_alphabetic())
    })
}

/// The path in what follows `file:`, unless it is on another host.
pub fn local_path(rest: &str) -> Option<&str> {
    let path = rest.strip_prefix("//").map_or(rest, |after| after.strip_prefix("localhost").unwrap_or(after));
    let has_drive = cfg!(windows) && path.get(2..3) == Some(":");
    path.starts_with('/').then(|| &path[usize::from(has_drive)..])
}

/// `None` if it has an escaped separator, or escapes that are not UTF-8.
pub fn decode(path: &str) -> Option<String> {
    let lowercase = path.to_ascii_lowercase();
    if ["%2f", "%5c", "%00"].iter().any(|escape| lowercase.contains(escape)) {
        return None;
    }
    percent_decode_str(&path.replace('\\', "/")).decode_utf8().ok().map(Into::into)
}

fn encode(text: &str, escaped: &[u8]) -> String {
    let mut encoded = String::new();
    for byte in text.bytes() {
        let is_plain = byte.is_ascii_graphic() && !escaped.contains(&byte);
        _ = if is_plain { encoded.write_char(byte.into()) } else { write!(encoded, "%{byte:02X}") };
    }
    encoded
}

pub fn encode_suffix(suffix: &str) -> String {
    encode(suffix, b"\"<>")
}

pub fn of_file(path: &str, suffix: &str) -> String {
    let start = if path.starts_with('/') { "file://" } else { "file:///" };
    let path = encode(&path.replace(std::path::MAIN_SEPARATOR, "/"), b"\"#%<>?\\`{}");
    format!("{start}{path}{}", encode_suffix(suffix))
}
