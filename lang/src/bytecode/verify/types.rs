//! What each register may hold at one point of the code.
use std::ops::BitOr;
use std::rc::Rc;

/// A set of the kinds of thing that a register can hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type(u16);

impl Type {
    /// Stale contents, from an earlier frame.
    pub const UNWRITTEN: Type = Type(1);
    pub const EMPTY: Type = Type(1 << 1);
    pub const BOX: Type = Type(1 << 2);
    pub const OVERFLOW_LIST: Type = Type(1 << 3);
    pub const COROUTINE: Type = Type(1 << 4);
    pub const FOR_IN_RECORD: Type = Type(1 << 5);
    pub const ITERATOR_RECORD: Type = Type(1 << 6);
    /// The second or third register of a record.
    pub const RECORD_REST: Type = Type(1 << 7);
    /// An array that this function's code made.
    pub const ARRAY_LITERAL: Type = Type(1 << 8);
    pub const ARGUMENTS: Type = Type(1 << 9);
    /// The object that a derived constructor may return.
    pub const DERIVED_RESULT: Type = Type(1 << 10);
    /// Anything that a script can see, including the three above.
    pub const VALUE: Type = Type(0b1111 << 8);
    pub const WRITTEN: Type = Type(!Type::UNWRITTEN.0);

    pub fn without(self, other: Type) -> Type {
        Type(self.0 & !other.0)
    }

    /// The name of one type in this set that is not in `allowed`, if there is one.
    pub fn outside(self, allowed: Type) -> Option<&'static str> {
        const NAMES: [&str; 8] = [
            "nothing yet",
            "the empty value",
            "a box",
            "an overflow list",
            "a coroutine",
            "a for...in record",
            "an iterator record",
            "part of a record",
        ];
        let wrong = self.without(allowed).0;
        (wrong != 0).then(|| NAMES.get(wrong.trailing_zeros() as usize).copied().unwrap_or("a value"))
    }
}

impl BitOr for Type {
    type Output = Type;
    fn bitor(self, other: Type) -> Type {
        Type(self.0 | other.0)
    }
}

const GROUP: usize = 64;

/// A type for each register. Copies share their unchanged groups, so a function with thousands of registers and
/// thousands of branches stays cheap.
#[derive(Clone, Default)]
pub struct Registers(Vec<Option<Rc<[Type; GROUP]>>>);

impl Registers {
    pub fn get(&self, register: usize) -> Type {
        self.0.get(register / GROUP).and_then(Option::as_ref).map_or(Type::UNWRITTEN, |group| group[register % GROUP])
    }

    pub fn set(&mut self, register: usize, held: Type) {
        if self.get(register) != held {
            self.0.resize(self.0.len().max(register / GROUP + 1), None);
            let group = self.0[register / GROUP].get_or_insert_with(|| Rc::new([Type::UNWRITTEN; GROUP]));
            Rc::make_mut(group)[register % GROUP] = held;
        }
    }

    pub fn forget_from(&mut self, first: usize) {
        (first..first.next_multiple_of(GROUP)).for_each(|register| self.set(register, Type::UNWRITTEN));
        self.0.truncate(first.div_ceil(GROUP));
    }

    /// Adds the types that `other` may hold, and returns whether anything changed.
    pub fn merge(&mut self, other: &Registers) -> bool {
        let address = |it: &Registers, group: usize| it.0.get(group).and_then(Option::as_ref).map(Rc::as_ptr);
        let mut has_changed = false;
        for group in 0..self.0.len().max(other.0.len()) {
            if address(self, group) == address(other, group) {
                continue;
            }
            for register in group * GROUP..(group + 1) * GROUP {
                let (known, merged) = (self.get(register), self.get(register) | other.get(register));
                has_changed |= merged != known;
                self.set(register, merged);
            }
        }
        has_changed
    }
}
