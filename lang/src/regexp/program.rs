//! The compiled form of a pattern, as the matcher reads it.

use super::Flags;
use super::char_set::CharSet;
use memchr::memmem::Finder;

/// The `max` of a repeat that has no upper bound.
pub const UNBOUNDED: u32 = u32::MAX;

macro_rules! indices {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

indices! {
    /// A place in [`Program::code`].
    Address,
    /// An entry of [`Program::classes`].
    ClassIndex,
    /// An entry of [`Program::filters`].
    FilterIndex,
    /// A capture group. Zero is the whole match.
    GroupIndex,
    /// An entry of [`Program::names`].
    NameIndex,
    /// A word of matcher state. Group `n` owns registers `2n` and `2n + 1`; loops and lookarounds own the rest.
    Register,
}

#[derive(Clone, Copy, Debug)]
pub enum Op {
    /// Consumes one code unit.
    Unit(u16),
    /// Consumes a run of [`Program::literals`].
    Literal {
        start: u32,
        length: u32,
    },
    /// Consumes one member of a class.
    Class(ClassIndex),
    /// Consumes one member of a class leftwards, in a lookbehind.
    ClassBackward(ClassIndex),
    /// Consumes as many members as it can, and never backtracks.
    Possessive(Span),
    /// Consumes as many members as it can, and one fewer each time it backtracks.
    Greedy(Span),
    /// Consumes as few members as it can, and one more each time it backtracks.
    Lazy(Span),
    Assert(Assertion),
    /// Consumes the text of a capture again.
    BackReference {
        target: Reference,
        ignore_case: bool,
        backward: bool,
    },
    /// Tries the next instruction and then `other`, skipping a path whose filter rules it out.
    Fork {
        filter: FilterIndex,
        other: Address,
        other_filter: FilterIndex,
    },
    Jump(Address),
    /// Jumps back to the head of a loop, which counts as a step towards the next poll.
    Again(Address),
    /// Stores the position.
    Save(Register),
    /// Unsets the registers from `start` up to `end`.
    Clear {
        start: Register,
        end: Register,
    },
    /// Zeroes a loop's counter.
    ResetCounter(Register),
    /// Skips the following `fork_length` instructions below `min` iterations, and leaves at `max`.
    CheckCounter {
        counter: Register,
        min: u32,
        max: u32,
        fork_length: u8,
        exit: Address,
    },
    Increment(Register),
    /// Fails if nothing was consumed since `mark` was saved, unless the counter is below its given minimum.
    CheckProgress {
        mark: Register,
        required: Option<(Register, u32)>,
    },
    /// Notes the backtrack depth in the register and the position in the one after it.
    LookStart(Register),
    /// Drops the choices made since `LookStart` and returns to its position.
    LookAccept(Register),
    /// Undoes everything since `LookStart` and fails.
    LookReject(Register),
    Match,
}

/// A loop over single characters, which needs one backtrack entry however long it runs.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub class: ClassIndex,
    pub min: u32,
    pub max: u32,
    /// The filter for what follows the loop, which shows where the rest of the pattern could match.
    pub follow: FilterIndex,
}

#[derive(Clone, Copy, Debug)]
pub enum Assertion {
    InputStart,
    InputEnd,
    LineStart,
    LineEnd,
    /// With `folded`, the two characters that fold to ASCII letters are word characters too.
    WordBoundary {
        negated: bool,
        folded: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Reference {
    Group(GroupIndex),
    Name(NameIndex),
}

/// A name and the groups that bear it, of which at most one takes part in a match.
#[derive(Debug)]
pub struct GroupName {
    pub name: String,
    pub groups: Vec<GroupIndex>,
}

/// What may come next: a bit for each Latin-1 unit, one for all wider units, and one for the end of the input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Filter([u64; 5]);

impl Filter {
    pub const WIDE: usize = 256;
    pub const END: usize = 257;
    pub(super) const NOTHING: Self = Self([0; 5]);
    pub(super) const ANYTHING: Self = Self([!0, !0, !0, !0, 0b11]);
    pub(super) const ONLY_END: Self = Self([0, 0, 0, 0, 0b10]);

    #[inline(always)]
    pub fn has(&self, bit: usize) -> bool {
        self.0[bit / 64] >> (bit % 64) & 1 != 0
    }

    pub(super) fn of(ranges: &[(u32, u32)]) -> Self {
        let mut filter = Self::default();
        for &(first, last) in ranges.iter().take_while(|range| range.0 <= 0xFF) {
            for word in first / 64..=last.min(0xFF) / 64 {
                let (low, high) = (first.saturating_sub(64 * word), (last - 64 * word).min(63));
                filter.0[word as usize] |= u64::MAX << low & u64::MAX >> (63 - high);
            }
        }
        filter.0[4] = ranges.last().is_some_and(|range| range.1 > 0xFF).into();
        filter
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub(super) fn overlaps(self, other: Self) -> bool {
        self.0.iter().zip(other.0).any(|(left, right)| left & right != 0)
    }

    /// Lists the Latin-1 units that are, or are not, admitted.
    pub(super) fn needles(&self, admitted: bool) -> Needles {
        let mut bytes = (0..4).flat_map(|word| {
            let bits = if admitted { self.0[word] } else { !self.0[word] };
            let rests = std::iter::successors(Some(bits), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| 64 * word as u8 + rest.trailing_zeros() as u8)
        });
        match [bytes.next(), bytes.next(), bytes.next(), bytes.next()] {
            [None, ..] => Needles::Zero,
            [Some(a), None, ..] => Needles::One(a),
            [Some(a), Some(b), None, _] => Needles::Two(a, b),
            [Some(a), Some(b), Some(c), None] => Needles::Three(a, b, c),
            _ => Needles::Many,
        }
    }
}

/// The bytes that a scan of Latin-1 text looks for, when they are few enough for `memchr`.
#[derive(Clone, Copy, Debug)]
pub enum Needles {
    Zero,
    One(u8),
    Two(u8, u8),
    Three(u8, u8, u8),
    Many,
}

/// A character set prepared for matching.
#[derive(Debug)]
pub struct Class {
    narrow: Filter,
    wide: Box<[(u32, u32)]>,
    /// The Latin-1 units that end a run of members.
    pub outsiders: Needles,
    /// Whether surrogate pairs must be decoded to test membership.
    pub reads_pairs: bool,
}

impl Class {
    pub(super) fn new(set: &CharSet, unicode: bool) -> Self {
        let narrow = Filter::of(set.ranges());
        let wide: Box<[_]> = set.ranges().iter().copied().filter(|range| range.1 > 0xFF).collect();
        let reads_pairs =
            unicode && wide.iter().any(|&(first, last)| last > 0xFFFF || (first <= 0xDFFF && last >= 0xD800));
        Self { narrow, wide, outsiders: narrow.needles(false), reads_pairs }
    }

    #[inline(always)]
    pub fn contains(&self, character: u32) -> bool {
        if character <= 0xFF { self.narrow.has(character as usize) } else { self.contains_wide(character) }
    }

    #[inline]
    /// The ranges that have members beyond Latin-1, in order.
    pub fn wide_ranges(&self) -> &[(u32, u32)] {
        &self.wide
    }

    fn contains_wide(&self, character: u32) -> bool {
        if self.wide.len() <= 4 {
            return self.wide.iter().any(|range| (range.0..=range.1).contains(&character));
        }
        self.wide.get(self.wide.partition_point(|range| range.1 < character)).is_some_and(|range| range.0 <= character)
    }
}

/// Latin-1 text that every match contains, at most `max_offset` code units from its start.
#[derive(Debug)]
pub struct Landmark {
    pub finder: Finder<'static>,
    pub max_offset: u32,
}

/// How to find the places where a match could start.
#[derive(Debug)]
pub struct Start {
    /// Whether every match starts at the start of the input.
    pub anchored: bool,
    /// No match has fewer code units.
    pub min_length: u32,
    pub filter: Filter,
    /// The Latin-1 units that `filter` admits.
    pub needles: Needles,
    pub landmark: Option<Box<Landmark>>,
    /// The class of a leading unbounded loop such as `.*`. After a failed attempt, no match can start in the same run
    /// of members.
    pub leading_run: Option<ClassIndex>,
}

#[derive(Debug)]
pub struct Program {
    pub flags: Flags,
    pub code: Box<[Op]>,
    pub literals: Box<[u16]>,
    pub classes: Box<[Class]>,
    pub filters: Box<[Filter]>,
    /// In order of first mention; [`Program::group_names`] has the order that scripts see.
    pub names: Box<[GroupName]>,
    pub register_count: u32,
    pub start: Start,
    pub(super) capture_count: u32,
    pub(super) name_order: Box<[NameIndex]>,
}

impl Program {
    /// The number of captures, counting the whole match.
    #[inline]
    pub fn capture_count(&self) -> usize {
        self.capture_count as usize
    }

    /// Each distinct name, in the order of its first group.
    pub fn group_names(&self) -> impl ExactSizeIterator<Item = &GroupName> {
        self.name_order.iter().map(|name| &self.names[name.index()])
    }

    /// The bytes that the program owns outside its own struct.
    pub fn heap_size(&self) -> usize {
        let classes: usize = self.classes.iter().map(|class| size_of::<Class>() + size_of_val(&*class.wide)).sum();
        let name_size = |name: &GroupName| name.name.capacity() + name.groups.capacity() * size_of::<GroupIndex>();
        let names = size_of_val(&*self.names) + self.names.iter().map(name_size).sum::<usize>();
        let landmark =
            self.start.landmark.as_ref().map_or(0, |mark| size_of::<Landmark>() + mark.finder.needle().len());
        let tables = size_of_val(&*self.literals) + size_of_val(&*self.filters) + size_of_val(&*self.name_order);
        size_of_val(&*self.code) + tables + classes + names + landmark
    }
}
