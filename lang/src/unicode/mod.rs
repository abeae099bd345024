//! Unicode's properties, case folding and normalisation.
//!
//! The tables are in `generated/`, as text, which has no pointers to relocate at start-up. Each is parsed on first use.
//! `tests/generated/` writes them from ICU4X, whose two dozen crates a small program then does without.
mod normalize;
mod properties;

pub use normalize::{Form, Normalizer, StableUnits, is_combining, normalize};
pub use properties::{CodePoints, PropertyKind, is_case_ignorable, is_cased, terminal_columns};

use hashbrown::HashMap;
use std::sync::LazyLock;

/// A table with a line of hexadecimal numbers for each character, which is the first of them.
fn rows(table: &'static str) -> impl Iterator<Item = (char, impl Iterator<Item = char>)> {
    table.lines().filter_map(|line| {
        let mut row = line.split(' ').filter_map(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?));
        Some((row.next()?, row))
    })
}

/// The simple case folding.
pub fn fold_case(character: char) -> char {
    static FOLDED: LazyLock<HashMap<char, char>> = LazyLock::new(|| {
        let rows = rows(include_str!("../../generated/case_folding.txt"));
        rows.filter_map(|(character, mut folded)| Some((character, folded.next()?))).collect()
    });
    if character.is_ascii() { character.to_ascii_lowercase() } else { *FOLDED.get(&character).unwrap_or(&character) }
}
