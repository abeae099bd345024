//! The [normalisation forms](https://www.unicode.org/reports/tr15/). Only a run of combining marks is buffered.
use super::rows;
use hashbrown::{HashMap, HashSet};
use std::collections::VecDeque;
use std::iter::from_fn;
use std::sync::{LazyLock, OnceLock};

/// No character before this one is a combining mark, or composes with the one before it.
const FIRST_MARK: char = '\u{300}';

/// Hangul syllables are made by arithmetic from a leading consonant, a vowel and perhaps a trailing consonant.
mod hangul {
    pub const SYLLABLES: std::ops::Range<u32> = 0xAC00..0xD7A4;
    pub const LEADS: std::ops::Range<u32> = 0x1100..0x1113;
    pub const VOWELS: std::ops::Range<u32> = 0x1161..0x1176;
    /// The first stands for none.
    pub const TRAILS: std::ops::Range<u32> = 0x11A7..0x11C3;
    pub const VOWEL_COUNT: u32 = VOWELS.end - VOWELS.start;
    pub const TRAIL_COUNT: u32 = TRAILS.end - TRAILS.start;
}

type Decompositions = HashMap<char, Box<[char]>>;

fn decompositions(table: &'static str) -> Decompositions {
    rows(table).map(|(character, parts)| (character, parts.collect())).collect()
}

static CANONICAL: LazyLock<Decompositions> =
    LazyLock::new(|| decompositions(include_str!("../../generated/canonical_decompositions.txt")));
/// Only those that differ from the canonical ones.
static COMPATIBLE: LazyLock<Decompositions> =
    LazyLock::new(|| decompositions(include_str!("../../generated/compatibility_decompositions.txt")));
static COMPOSED: LazyLock<HashMap<(char, char), char>> = LazyLock::new(|| {
    let rows = rows(include_str!("../../generated/compositions.txt"));
    rows.filter_map(|(composed, mut parts)| Some(((parts.next()?, parts.next()?), composed))).collect()
});
static CLASSES: LazyLock<HashMap<char, u8>> = LazyLock::new(|| {
    let rows = rows(include_str!("../../generated/combining_classes.txt"));
    rows.filter_map(|(mark, mut class)| Some((mark, u8::try_from(class.next()?).ok()?))).collect()
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Nfc,
    Nfd,
    Nfkc,
    Nfkd,
}

impl Form {
    pub fn composes(self) -> bool {
        matches!(self, Form::Nfc | Form::Nfkc)
    }

    fn is_compatible(self) -> bool {
        matches!(self, Form::Nfkc | Form::Nfkd)
    }
}

/// A character's canonical combining class, which is 0 for a starter, and the character.
type Classified = (u8, char);

fn classify(character: char) -> Classified {
    /// The classes of the combining diacritical marks, which are by far the most common.
    static COMMON: LazyLock<[u8; 0x70]> = LazyLock::new(|| {
        std::array::from_fn(|index| char::from_u32(FIRST_MARK as u32 + index as u32).map_or(0, class_in_table))
    });
    fn class_in_table(character: char) -> u8 {
        *CLASSES.get(&character).unwrap_or(&0)
    }
    let class = match character {
        ..FIRST_MARK | '\u{370}'..'\u{483}' => 0,
        FIRST_MARK..'\u{370}' => COMMON[character as usize - FIRST_MARK as usize],
        _ => class_in_table(character),
    };
    (class, character)
}

fn decompose(character: char, is_compatible: bool, mut emit: impl FnMut(char)) {
    use hangul::*;
    if character.is_ascii() {
        return emit(character);
    }
    if SYLLABLES.contains(&character.into()) {
        let index = u32::from(character) - SYLLABLES.start;
        let (pair, trail) = (index / TRAIL_COUNT, index % TRAIL_COUNT);
        let parts = [LEADS.start + pair / VOWEL_COUNT, VOWELS.start + pair % VOWEL_COUNT, TRAILS.start + trail];
        return parts.into_iter().take(if trail == 0 { 2 } else { 3 }).filter_map(char::from_u32).for_each(emit);
    }
    let compatible = if is_compatible { COMPATIBLE.get(&character) } else { None };
    match compatible.or_else(|| CANONICAL.get(&character)) {
        Some(parts) => parts.iter().copied().for_each(emit),
        None => emit(character),
    }
}

fn compose(starter: char, next: char) -> Option<char> {
    use hangul::*;
    let (first, second) = (u32::from(starter), u32::from(next));
    // Nor does a Greek or a Cyrillic letter compose with what comes before it.
    if matches!(next, ..FIRST_MARK | '\u{370}'..'\u{483}') {
        None
    } else if LEADS.contains(&first) && VOWELS.contains(&second) {
        char::from_u32(SYLLABLES.start + ((first - LEADS.start) * VOWEL_COUNT + second - VOWELS.start) * TRAIL_COUNT)
    } else if SYLLABLES.contains(&first) && TRAILS.contains(&second) && second != TRAILS.start {
        char::from_u32(first + second - TRAILS.start).filter(|_| (first - SYLLABLES.start).is_multiple_of(TRAIL_COUNT))
    } else {
        COMPOSED.get(&(starter, next)).copied()
    }
}

/// Whether the character, in some form, lengthens a run that `normalize` must buffer.
pub fn is_combining(character: char) -> bool {
    let mut has_starter = false;
    decompose(character, true, |part| has_starter |= classify(part).0 == 0);
    !has_starter
}

/// Normalises characters as they are pushed.
pub struct Normalizer {
    form: Form,
    /// The last starter, if there has been one, and the marks after it. They must wait, since more marks may follow.
    pending: Vec<Classified>,
}

impl Normalizer {
    pub fn new(form: Form) -> Normalizer {
        Normalizer { form, pending: Vec::new() }
    }

    #[inline]
    pub fn push(&mut self, character: char, emit: &mut impl FnMut(char)) {
        decompose(character, self.form.is_compatible(), |part| {
            let (class, part) = classify(part);
            if class == 0 {
                self.settle();
                if let [(0, starter)] = &mut self.pending[..]
                    && self.form.composes()
                    && let Some(composed) = compose(*starter, part)
                {
                    return *starter = composed;
                }
                self.drain(emit);
            }
            self.pending.push((class, part));
        });
    }

    /// Emits what is waiting. Nothing that is pushed later combines with it.
    #[inline]
    pub fn flush(&mut self, emit: &mut impl FnMut(char)) {
        self.settle();
        self.drain(emit);
    }

    #[inline]
    fn drain(&mut self, emit: &mut impl FnMut(char)) {
        self.pending.iter().for_each(|&(_, character)| emit(character));
        self.pending.clear();
    }

    /// Puts the marks in their canonical order, and lets the starter absorb those that it can.
    #[inline]
    fn settle(&mut self) {
        if self.pending.len() < 2 {
            return;
        }
        self.pending.sort_by_key(|&(class, _)| class);
        if !self.form.composes() || self.pending[0].0 != 0 {
            return;
        }
        let mut kept = 1;
        for index in 1..self.pending.len() {
            let ((class, mark), before) = (self.pending[index], self.pending[kept - 1].0);
            match if before < class { compose(self.pending[0].1, mark) } else { None } {
                Some(composed) => self.pending[0].1 = composed,
                None => {
                    self.pending[kept] = (class, mark);
                    kept += 1;
                }
            }
        }
        self.pending.truncate(kept);
    }
}

pub fn normalize(text: impl Iterator<Item = char>, form: Form) -> impl Iterator<Item = char> {
    let (mut text, mut normalizer, mut ready) = (text.fuse(), Normalizer::new(form), VecDeque::new());
    from_fn(move || {
        while ready.is_empty() {
            let Some(character) = text.next() else {
                normalizer.flush(&mut |part| ready.push_back(part));
                break;
            };
            normalizer.push(character, &mut |part| ready.push_back(part));
        }
        ready.pop_front()
    })
}

/// The UTF-16 units that a form leaves as they are, and that never change what comes before them. Text may be cut in
/// front of each. In a composing form, what follows one may still change it.
pub struct StableUnits(Box<[u8; 1 << 13]>);

impl StableUnits {
    pub fn of(form: Form) -> &'static StableUnits {
        static BY_FORM: [OnceLock<StableUnits>; 4] = [const { OnceLock::new() }; 4];
        BY_FORM[form as usize].get_or_init(|| StableUnits::find(form))
    }

    #[inline]
    pub fn has(&self, unit: u16) -> bool {
        self.0[usize::from(unit >> 3)] & 1 << (unit & 7) != 0
    }

    fn find(form: Form) -> StableUnits {
        use hangul::*;
        let mut joiners: HashSet<char> = CLASSES.keys().copied().collect();
        let mut decomposable: Vec<char> = CANONICAL.keys().copied().collect();
        if form.is_compatible() {
            decomposable.extend(COMPATIBLE.keys());
        }
        if form.composes() {
            joiners.extend(COMPOSED.keys().map(|&(_, second)| second));
            joiners.extend(VOWELS.chain(TRAILS).filter_map(char::from_u32));
        }
        let is_unstable = |&character: &char| {
            let mut first = None;
            decompose(character, form.is_compatible(), |part| _ = first.get_or_insert(part));
            first.is_some_and(|first| joiners.contains(&first))
                || normalize([character].into_iter(), form).ne([character])
        };
        let listed =
            decomposable.into_iter().filter(|&it| it <= '\u{FFFF}').filter(is_unstable).chain(joiners.iter().copied());
        let (syllables, surrogates) = (if form.composes() { 0..0 } else { SYLLABLES }, 0xD800..0xE000);
        let mut bits = Box::new([u8::MAX; _]);
        for point in listed.map(u32::from).chain(syllables).chain(surrogates).filter(|&point| point <= 0xFFFF) {
            bits[point as usize >> 3] &= !(1 << (point & 7));
        }
        StableUnits(bits)
    }
}
