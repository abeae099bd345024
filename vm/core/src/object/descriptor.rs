//! Property attributes and descriptors.
use crate::heap::{Accessor, Heap, Raw, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attributes(pub(super) u8);

impl Attributes {
    pub const NONE: Attributes = Attributes(0);
    pub const WRITABLE: Attributes = Attributes(1);
    pub const ENUMERABLE: Attributes = Attributes(2);
    pub const CONFIGURABLE: Attributes = Attributes(4);
    /// The slot holds an `Accessor` cell.
    pub const ACCESSOR: Attributes = Attributes(8);
    /// What an assignment makes.
    pub const ALL: Attributes = Attributes(7);
    /// What a method of a class or a built-in has.
    pub const HIDDEN: Attributes = Attributes(5);

    #[inline]
    pub const fn has(self, other: Attributes) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub const fn with(self, other: Attributes, present: bool) -> Attributes {
        Attributes(if present { self.0 | other.0 } else { self.0 & !other.0 })
    }
}

/// A property descriptor, in which any field may be absent.
#[derive(Default)]
pub struct Descriptor {
    pub value: Option<Value>,
    pub getter: Option<Value>,
    pub setter: Option<Value>,
    pub writable: Option<bool>,
    pub enumerable: Option<bool>,
    pub configurable: Option<bool>,
}

impl Descriptor {
    pub fn data(value: Value, attributes: Attributes) -> Descriptor {
        Descriptor {
            value: Some(value),
            getter: None,
            setter: None,
            writable: Some(attributes.has(Attributes::WRITABLE)),
            enumerable: Some(attributes.has(Attributes::ENUMERABLE)),
            configurable: Some(attributes.has(Attributes::CONFIGURABLE)),
        }
    }

    /// The complete descriptor of a slot's contents.
    pub fn of_stored<'h>(stored: Raw<'h>, attributes: Attributes, heap: &'h Heap) -> Descriptor {
        match stored.cast::<Accessor>() {
            Some(accessor) => Descriptor {
                value: None,
                writable: None,
                getter: Some(heap.root(accessor.getter().get())),
                setter: Some(heap.root(accessor.setter().get())),
                ..Descriptor::data(Value::undefined(), attributes)
            },
            None => Descriptor::data(heap.root(stored), attributes),
        }
    }

    pub fn is_accessor(&self) -> bool {
        self.getter.is_some() || self.setter.is_some()
    }

    pub fn is_data(&self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }

    /// The core of `ValidateAndApplyPropertyDescriptor`: what a slot holds after this is applied to
    /// it, or `None` if that is not allowed.
    pub fn apply<'h>(&self, current: Option<(Raw<'h>, Attributes)>, heap: &'h Heap) -> Option<(Raw<'h>, Attributes)> {
        let (stored, old) = current.unwrap_or((Raw::UNDEFINED, Attributes::NONE));
        let accessor = stored.cast::<Accessor>();
        let becomes_accessor = self.is_accessor() || accessor.is_some() && !self.is_data();
        let or_old = |new: &Option<Value>, old: Raw<'h>| new.as_ref().map_or(old, |value| value.raw(heap));
        let (old_getter, old_setter) =
            accessor.map_or((Raw::UNDEFINED, Raw::UNDEFINED), |it| (it.getter().get(), it.setter().get()));
        let (getter, setter) = (or_old(&self.getter, old_getter), or_old(&self.setter, old_setter));
        let value = or_old(&self.value, if accessor.is_some() { Raw::UNDEFINED } else { stored });
        let flag = |new: Option<bool>, which: Attributes| new.unwrap_or(old.has(which));
        let new = Attributes::NONE
            .with(Attributes::ACCESSOR, becomes_accessor)
            .with(Attributes::WRITABLE, !becomes_accessor && flag(self.writable, Attributes::WRITABLE))
            .with(Attributes::ENUMERABLE, flag(self.enumerable, Attributes::ENUMERABLE))
            .with(Attributes::CONFIGURABLE, flag(self.configurable, Attributes::CONFIGURABLE));

        if current.is_some() && !old.has(Attributes::CONFIGURABLE) {
            if !old.has(Attributes::WRITABLE) {
                let same = if becomes_accessor {
                    getter == old_getter && setter == old_setter
                } else {
                    heap.same_value(value, stored)
                };
                return (new == old && same).then_some((stored, old));
            }
            if new.with(Attributes::WRITABLE, true) != old {
                return None;
            }
        }
        Some((if becomes_accessor { Accessor::new(getter, setter, heap).raw() } else { value }, new))
    }
}
