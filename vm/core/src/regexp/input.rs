//! Reads Latin-1 and UTF-16 text in place.

use pellucid_lang::regexp::program::{Assertion, Class, Filter, Landmark, Needles};

/// A code unit: `u8` for Latin-1 and `u16` for UTF-16.
pub trait Unit: Copy + Eq + Into<u32> {
    const IS_WIDE: bool;

    /// The text as bytes, if it is Latin-1.
    fn as_bytes(text: &[Self]) -> Option<&[u8]>;
}

impl Unit for u8 {
    const IS_WIDE: bool = false;

    #[inline(always)]
    fn as_bytes(text: &[u8]) -> Option<&[u8]> {
        Some(text)
    }
}

impl Unit for u16 {
    const IS_WIDE: bool = true;

    #[inline(always)]
    fn as_bytes(_: &[u16]) -> Option<&[u8]> {
        None
    }
}

/// The bit of a [`Filter`] that stands for what is at `position`.
#[inline(always)]
pub fn filter_bit<U: Unit>(input: &[U], position: usize) -> usize {
    input.get(position).map_or(Filter::END, |&unit| (unit.into() as usize).min(Filter::WIDE))
}

#[inline(always)]
pub fn admits<U: Unit>(filter: &Filter, input: &[U], position: usize) -> bool {
    filter.has(filter_bit(input, position))
}

/// Whether `position` lies between the halves of a surrogate pair.
#[inline(always)]
pub fn splits_pair<U: Unit>(input: &[U], position: usize) -> bool {
    let is_half = |index: usize, base| input.get(index).is_some_and(|&unit| unit.into() & 0xFC00 == base);
    U::IS_WIDE && is_half(position, 0xDC00) && is_half(position.wrapping_sub(1), 0xD800)
}

/// The character at `position`, and where it ends.
#[inline(always)]
pub fn read<U: Unit>(input: &[U], position: usize, pairs: bool) -> Option<(u32, usize)> {
    let unit = (*input.get(position)?).into();
    if pairs && splits_pair(input, position + 1) {
        return Some((0x10000 + ((unit & 0x3FF) << 10 | input[position + 1].into() & 0x3FF), position + 2));
    }
    Some((unit, position + 1))
}

/// Where the member of `class` at `position` ends.
#[inline(always)]
pub fn consume<U: Unit>(class: &Class, input: &[U], position: usize) -> Option<usize> {
    let (character, end) = read(input, position, class.reads_pairs)?;
    class.contains(character).then_some(end)
}

/// Where the member of `class` that ends at `position` starts.
pub fn consume_backward<U: Unit>(class: &Class, input: &[U], position: usize) -> Option<usize> {
    let last = position.checked_sub(1)?;
    let start = last - usize::from(class.reads_pairs && splits_pair(input, last));
    consume(class, input, start).map(|_| start)
}

/// The offset of the first unit that is `wanted`. In Latin-1 text those are the `needles`.
#[inline(always)]
pub fn find_unit<U: Unit>(text: &[U], needles: Needles, wanted: impl Fn(u32) -> bool) -> Option<usize> {
    /// Below this length, setting up a vector search costs more than it saves.
    const SHORT: usize = 8;
    match (U::as_bytes(text).filter(|bytes| bytes.len() >= SHORT), needles) {
        (Some(_), Needles::Zero) => None,
        (Some(bytes), Needles::One(a)) => memchr::memchr(a, bytes),
        (Some(bytes), Needles::Two(a, b)) => memchr::memchr2(a, b, bytes),
        (Some(bytes), Needles::Three(a, b, c)) => memchr::memchr3(a, b, c, bytes),
        _ => text.iter().position(|&unit| wanted(unit.into())),
    }
}

/// The first offset below `limit` that is close enough before the landmark for a match to start there.
#[inline]
pub fn find_landmark<U: Unit>(text: &[U], limit: usize, landmark: &Landmark) -> Option<usize> {
    let (needle, max_offset) = (landmark.finder.needle(), landmark.max_offset as usize);
    let text = &text[..text.len().min(limit + max_offset + needle.len() - 1)];
    let found = match U::as_bytes(text) {
        Some(bytes) => landmark.finder.find(bytes),
        None => text.windows(needle.len()).position(|window| {
            let agrees = |index: usize| window[index].into() == u32::from(needle[index]);
            agrees(0) && (1..needle.len()).all(agrees)
        }),
    };
    found.map(|found| found.saturating_sub(max_offset))
}

#[inline(always)]
pub fn holds<U: Unit>(assertion: Assertion, input: &[U], position: usize) -> bool {
    let unit = |index: usize| input.get(index).map(|&unit| unit.into());
    let ends_line = |index| matches!(unit(index), None | Some(0x0A | 0x0D | 0x2028 | 0x2029));
    match assertion {
        Assertion::InputStart => position == 0,
        Assertion::InputEnd => position == input.len(),
        Assertion::LineStart => ends_line(position.wrapping_sub(1)),
        Assertion::LineEnd => ends_line(position),
        Assertion::WordBoundary { negated, folded } => {
            let is_word = |index| match unit(index) {
                Some(0x30..=0x39 | 0x41..=0x5A | 0x5F | 0x61..=0x7A) => true,
                Some(0x17F | 0x212A) => folded,
                _ => false,
            };
            (is_word(position.wrapping_sub(1)) == is_word(position)) == negated
        }
    }
}
