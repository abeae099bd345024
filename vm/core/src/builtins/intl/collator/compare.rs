//! Comparing two strings with a collator, within the limits on time and memory.
use crate::agent::{Agent, Completion, price};
use crate::builtins::string::code_points;
use crate::cells::Units;
use crate::string::StringBuilder;
use icu_collator::CollatorBorrowed as Collator;
use icu_normalizer::DecomposingNormalizerBorrowed as Decomposer;
use icu_properties::props::{BinaryProperty, CanonicalCombiningClass, EnumeratedProperty, GraphemeExtend};
use std::cmp::Ordering;

/// A comparison buffers 8-byte collation elements and the characters that it has read ahead, in vectors that double.
const SCRATCH_PER_CHARACTER: usize = 32;
/// The most characters that one decomposes to, which U+FDFA does.
const LONGEST_DECOMPOSITION: usize = 18;
/// The longest run of combining marks in [stream-safe text](https://www.unicode.org/reports/tr15/#Stream_Safe_Text_Format).
const MAX_MARKS: usize = 30;
/// A string up to this long compares quickly whatever it holds.
const SHORT_LENGTH: usize = 256;

pub fn compare(collator: &Collator, a: Units, b: Units, agent: &Agent) -> Completion<Ordering> {
    agent.charge(price::COLLATION, 1);
    agent.charge(price::SCANNED_UNIT, (a.len() + b.len()).saturating_sub(price::SHORT_COLLATION));
    reserve_buffers(a, b, agent)?;
    if has_long_run_of_marks(a) || has_long_run_of_marks(b) {
        return Ok(compare_units(collator, stream_safe(a, agent)?.units(), stream_safe(b, agent)?.units()));
    }
    Ok(compare_units(collator, a, b))
}

fn characters(text: Units) -> impl Iterator<Item = char> {
    code_points(text).map(|point| point.unwrap_or(char::REPLACEMENT_CHARACTER))
}

fn is_mark(character: char) -> bool {
    GraphemeExtend::for_char(character)
        || CanonicalCombiningClass::for_char(character) != CanonicalCombiningClass::NotReordered
}

/// The collator can take quadratic time over a run of combining marks, and a timeout cannot interrupt it.
fn has_long_run_of_marks(text: Units) -> bool {
    let mut run = 0;
    matches!(text, Units::Utf16(units) if units.len() > SHORT_LENGTH)
        && characters(text).any(|character| {
            run = if is_mark(character) { run + 1 } else { 0 };
            run > MAX_MARKS
        })
}

/// Breaks up long runs of marks with U+034F, which has no weight. Decomposing first keeps equivalent strings equal.
fn stream_safe(text: Units, agent: &Agent) -> Completion<StringBuilder> {
    let (mut safe, mut run) = (StringBuilder::new(), 0);
    for character in Decomposer::new_nfd().normalize_iter(characters(text)) {
        run = if is_mark(character) { run + 1 } else { 0 };
        if run > MAX_MARKS {
            safe.push_unit(0x034F);
            run = 1;
        }
        safe.push_code_point(character.into());
        agent.poll_without_collecting()?;
    }
    Ok(safe)
}

fn compare_units(collator: &Collator, a: Units, b: Units) -> Ordering {
    match (a, b) {
        (Units::Latin1(a), Units::Latin1(b)) => collator.compare_latin1(a, b),
        (Units::Latin1(a), Units::Utf16(b)) => collator.compare_latin1_utf16(a, b),
        (Units::Utf16(a), Units::Latin1(b)) => collator.compare_latin1_utf16(b, a).reverse(),
        (Units::Utf16(a), Units::Utf16(b)) => collator.compare_utf16(a, b),
    }
}

/// Stops at the heap limit unless there is room to buffer both strings, as the collator does if their letters match.
fn reserve_buffers(a: Units, b: Units, agent: &Agent) -> Completion<()> {
    if agent.has_scratch_room((a.len() + b.len()).saturating_mul(LONGEST_DECOMPOSITION * SCRATCH_PER_CHARACTER)) {
        return Ok(());
    }
    let mut bytes = 0usize;
    for _ in Decomposer::new_nfkd().normalize_iter(characters(a).chain(characters(b))) {
        bytes = bytes.saturating_add(SCRATCH_PER_CHARACTER);
        agent.reserve_scratch(bytes)?;
        agent.poll_without_collecting()?;
    }
    Ok(())
}
