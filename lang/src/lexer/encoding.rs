//! Carries UTF-16 source that may hold lone surrogates through the UTF-8 lexer.
//!
//! The last 2,048 code points, which are for private use, stand in for the 2,048 surrogates. A real character in that
//! range is written as the stand-ins of its two surrogates, so every source round-trips. Neither surrogates nor
//! private-use characters can be part of a name.

const FIRST_STAND_IN: u32 = 0x10_F800;
const FIRST_SURROGATE: u32 = 0xD800;

/// Converts source for parsing with [`ParseOptions::is_encoded`](crate::parser::ParseOptions::is_encoded).
pub fn encode_source(units: &[u16]) -> String {
    let stand_in = |unit: u16| char::from_u32(FIRST_STAND_IN + u32::from(unit) - FIRST_SURROGATE);
    let mut source = String::with_capacity(units.len());
    for decoded in char::decode_utf16(units.iter().copied()) {
        match decoded {
            Ok(c) if u32::from(c) < FIRST_STAND_IN => source.push(c),
            Ok(c) => source.extend(c.encode_utf16(&mut [0; 2]).iter().copied().filter_map(stand_in)),
            Err(lone) => source.extend(stand_in(lone.unpaired_surrogate())),
        }
    }
    source
}

/// The inverse of [`encode_source`], for the whole of its result or any part.
pub fn decode_source(source: &str) -> Vec<u16> {
    let mut units = Vec::with_capacity(source.len());
    source.chars().for_each(|c| push_source_char(&mut units, c, true));
    units
}

pub(crate) fn push_source_char(units: &mut Vec<u16>, c: char, is_encoded: bool) {
    match u32::from(c).checked_sub(FIRST_STAND_IN) {
        Some(index) if is_encoded => units.push((FIRST_SURROGATE + index) as u16),
        _ => units.extend_from_slice(c.encode_utf16(&mut [0; 2])),
    }
}
