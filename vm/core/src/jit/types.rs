//! Sets of the types that a value may have. Feedback records them, and the compiler tracks them.
use crate::cells::{Kind, RawObject};
use crate::gc::Raw;
use std::ops::{BitAnd, BitOr, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Type(u16);

impl Type {
    pub const NONE: Type = Type(0);
    /// A number that is boxed as an integer. A whole number may also be boxed as a double.
    pub const INT: Type = Type(1);
    pub const DOUBLE: Type = Type(1 << 1);
    pub const STRING: Type = Type(1 << 2);
    pub const SYMBOL: Type = Type(1 << 3);
    pub const BIGINT: Type = Type(1 << 4);
    pub const UNDEFINED: Type = Type(1 << 5);
    pub const NULL: Type = Type(1 << 6);
    pub const BOOLEAN: Type = Type(1 << 7);
    pub const ARRAY: Type = Type(1 << 8);
    /// A closure that may be called without `new`.
    pub const CLOSURE: Type = Type(1 << 9);
    pub const TYPED_ARRAY: Type = Type(1 << 10);
    pub const ARGUMENTS: Type = Type(1 << 11);
    pub const OTHER_OBJECT: Type = Type(1 << 12);
    pub const EMPTY: Type = Type(1 << 13);
    /// A cell that scripts never see.
    pub const INTERNAL: Type = Type(1 << 14);
    pub const ANY: Type = Type((1 << 15) - 1);

    pub const NUMBER: Type = Type(Type::INT.0 | Type::DOUBLE.0);
    pub const NULLISH: Type = Type(Type::UNDEFINED.0 | Type::NULL.0);
    pub const ODDBALL: Type = Type(Type::NULLISH.0 | Type::BOOLEAN.0);
    pub const OBJECT: Type = Type(Type::EMPTY.0 - Type::ARRAY.0);
    /// The values that `===` compares by their bits, and that one test recognises.
    pub const BY_IDENTITY: Type = Type(Type::OBJECT.0 | Type::ODDBALL.0 | Type::EMPTY.0);
    /// What a script can see.
    pub const VALUE: Type = Type(Type::EMPTY.0 - 1);

    pub const KINDS: [(Type, Kind); 4] = [
        (Type::ARRAY, Kind::ArrayObject),
        (Type::CLOSURE, Kind::Closure),
        (Type::TYPED_ARRAY, Kind::TypedArrayObject),
        (Type::ARGUMENTS, Kind::ArgumentsObject),
    ];

    #[inline]
    pub fn of(value: Raw) -> Type {
        match value {
            _ if value.as_int().is_some() => Type::INT,
            _ if value.is_number() => Type::DOUBLE,
            _ if let Some(object) = value.cast::<RawObject>() => Type::of_kind(object.kind()),
            _ if value.is_string() => Type::STRING,
            Raw::UNDEFINED => Type::UNDEFINED,
            Raw::NULL => Type::NULL,
            Raw::TRUE | Raw::FALSE => Type::BOOLEAN,
            Raw::EMPTY => Type::EMPTY,
            _ if value.is_symbol() => Type::SYMBOL,
            _ if value.is_bigint() => Type::BIGINT,
            _ => Type::INTERNAL,
        }
    }

    #[inline]
    pub fn of_kind(kind: Kind) -> Type {
        Type::KINDS.iter().find(|&&(_, listed)| listed == kind).map_or(Type::OTHER_OBJECT, |&(found, _)| found)
    }

    pub const fn with(self, other: Type) -> Type {
        Type(self.0 | other.0)
    }

    pub fn is_within(self, other: Type) -> bool {
        self.0 & !other.0 == 0
    }

    /// Whether it has some type, and all of them are in `other`.
    pub fn is_only(self, other: Type) -> bool {
        self != Type::NONE && self.is_within(other)
    }

    pub fn may_be(self, other: Type) -> bool {
        self.0 & other.0 != 0
    }

    /// The types of an equal value that may be boxed in the other way.
    pub fn in_either_box(self) -> Type {
        if self.may_be(Type::NUMBER) { self | Type::NUMBER } else { self }
    }

    pub fn may_be_cell(self) -> bool {
        !self.is_within(Type::NUMBER | Type::ODDBALL | Type::EMPTY)
    }
}

impl BitOr for Type {
    type Output = Type;
    fn bitor(self, other: Type) -> Type {
        Type(self.0 | other.0)
    }
}

impl BitAnd for Type {
    type Output = Type;
    fn bitand(self, other: Type) -> Type {
        Type(self.0 & other.0)
    }
}

impl Sub for Type {
    type Output = Type;
    fn sub(self, other: Type) -> Type {
        Type(self.0 & !other.0)
    }
}
