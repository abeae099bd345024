//! The attributes of a property.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attributes(pub(super) u8);

impl Attributes {
    pub const NONE: Attributes = Attributes(0);
    pub const WRITABLE: Attributes = Attributes(1);
    pub const ENUMERABLE: Attributes = Attributes(2);
    pub const CONFIGURABLE: Attributes = Attributes(4);
    /// The slot holds an `Accessor` cell.
    pub const ACCESSOR: Attributes = Attributes(8);
    /// The attributes of a property created by assignment.
    pub const ALL: Attributes = Attributes(7);
    /// The attributes of a class's or a built-in's method: writable and configurable.
    pub const NON_ENUMERABLE: Attributes = Attributes(5);

    #[inline]
    pub const fn has(self, other: Attributes) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub const fn with(self, other: Attributes, present: bool) -> Attributes {
        Attributes(if present { self.0 | other.0 } else { self.0 & !other.0 })
    }
}
