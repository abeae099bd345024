//! The macro behind `cells.rs`. One declaration gives a cell its kind, its typed view, its
//! constructor, and the field list that both the collector and heap snapshots read.

#[derive(Clone, Copy, Debug)]
pub struct FieldInfo {
    pub name: &'static str,
    pub is_weak: bool,
}

pub(super) const fn has_weak_field(fields: &[FieldInfo]) -> bool {
    match fields {
        [] => false,
        [first, rest @ ..] => first.is_weak || has_weak_field(rest),
    }
}

macro_rules! field_accessors {
    ($name:ident, $first:expr, $($(#[$doc:meta])* $field:ident: $type:ty,)*) => {
        impl<'h> $name<'h> {
            pub const FIELDS: &'static [FieldInfo] =
                &[$(FieldInfo { name: stringify!($field), is_weak: <$type as Word<'h>>::IS_WEAK },)*];
        }
        field_accessors!(@next $name, $first, $($(#[$doc])* $field: $type,)*);
    };
    (@next $name:ident, $index:expr,) => {};
    (@next $name:ident, $index:expr, $(#[$doc:meta])* $field:ident: $type:ty, $($rest:tt)*) => {
        impl<'h> $name<'h> {
            $(#[$doc])*
            #[inline(always)]
            pub fn $field(self) -> Field<'h, $type> {
                // SAFETY: the constructor put a value of this type here, and `Field` keeps it so.
                unsafe { Field::at(self.address().add($index)) }
            }
        }
        field_accessors!(@next $name, $index + 1, $($rest)*);
    };
}

macro_rules! declare_cells {
    (
        fixed { $($(#[$doc:meta])* $name:ident($tag:ident) { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })* }
        objects {
            $($(#[$object_doc:meta])* $object:ident($slots:literal)
                { $($(#[$member_doc:meta])* $member:ident: $member_type:ty,)* })*
        }
    ) => {
        /// The order matters: untraced kinds, then `External`, then traced kinds, with objects last.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Kind {
            Latin1 = 1,
            Utf16,
            BigInt,
            External,
            List,
            /// A list of key and value pairs, in which a value lives only as long as its key.
            WeakPairs,
            Rope,
            Slice,
            $($name,)*
            Closure,
            /// A closure that cannot be called without `new`, so that calls need no test for it.
            ClassConstructor,
            $($object,)*
        }

        impl Kind {
            /// In order, from the kind with the number 1.
            pub(super) const ALL: &[Kind] = {
                use Kind::*;
                &[
                    Latin1, Utf16, BigInt, External, List, WeakPairs, Rope, Slice, $($name,)*
                    Closure, ClassConstructor, $($object,)*
                ]
            };

            #[inline(always)]
            pub(super) const fn is_valid(byte: u8) -> bool {
                byte != 0 && byte as usize <= Kind::ALL.len()
            }

            /// The named words, which start after the header, and in an object after `extra`.
            #[inline]
            pub const fn fields(self) -> &'static [FieldInfo] {
                match self {
                    Kind::Latin1 | Kind::Utf16 | Kind::BigInt | Kind::List | Kind::WeakPairs => &[],
                    Kind::External => &[FieldInfo { name: "references", is_weak: false }],
                    Kind::Rope => super::string::ROPE_FIELDS,
                    Kind::Slice => super::string::SLICE_FIELDS,
                    Kind::Closure | Kind::ClassConstructor => super::Closure::FIELDS,
                    $(Kind::$name => $name::FIELDS,)*
                    $(Kind::$object => $object::FIELDS,)*
                }
            }

            #[inline(always)]
            pub(super) const fn has_weak_field(self) -> bool {
                match self {
                    $(Kind::$name => const { has_weak_field($name::FIELDS) },)*
                    $(Kind::$object => const { has_weak_field($object::FIELDS) },)*
                    _ => false,
                }
            }

            /// How many properties a new object of this kind has room for in its own cell.
            pub const fn usual_inline_slots(self) -> u8 {
                match self {
                    $(Kind::$object => $slots,)*
                    _ => 0,
                }
            }
        }

        $(
            cell_view!($(#[$doc])* $name, $tag, |kind| kind == Kind::$name);
            field_accessors!($name, 1, $($(#[$field_doc])* $field: $type,)*);

            impl<'h> $name<'h> {
                #[inline]
                #[allow(clippy::too_many_arguments)]
                pub fn new($($field: $type,)* heap: &'h Heap) -> Self {
                    let fields = [$(Word::to_bits($field),)*];
                    // SAFETY: the words are this kind's fields, in order.
                    unsafe { Self::at(heap.allocate_fixed(Kind::$name, fields)) }
                }
            }
        )*

        $(
            cell_view!($(#[$object_doc])* $object, OBJECT_TAG, |kind| kind == Kind::$object);
            field_accessors!($object, 2, $($(#[$member_doc])* $member: $member_type,)*);

            impl<'h> $object<'h> {
                #[inline]
                #[allow(clippy::too_many_arguments)]
                pub fn new(prototype: impl Blueprint<'h>, $($member: $member_type,)* heap: &'h Heap) -> Self {
                    let header = prototype.header(Kind::$object, heap);
                    assert!(header.kind() == Kind::$object);
                    // SAFETY: the header is of this kind, and the words are its fields, in order.
                    unsafe { Self::at(heap.allocate_object(header, [$(Word::to_bits($member),)*])) }
                }

                #[inline(always)]
                #[allow(dead_code, reason = "not every type needs every conversion")]
                pub fn object(self) -> RawObject<'h> {
                    // SAFETY: this kind is an object.
                    unsafe { RawObject::at(self.address()) }
                }

                #[inline]
                #[allow(dead_code, reason = "not every type needs every conversion")]
                pub fn root(self, heap: &Heap) -> Object {
                    self.object().root(heap)
                }
            }
        )*
    };
}
pub(super) use {declare_cells, field_accessors};
