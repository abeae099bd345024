//! Roots that are known to hold an object or a string.
use super::{RawObject, RawString};
use crate::gc::{Heap, Value, Word};
use easy_ext::ext;
use std::ops::Deref;

macro_rules! typed_roots {
    ($($(#[$doc:meta])* $name:ident($raw:ident, $is:ident, $as:ident, $into:ident, $narrowing:ident);)*) => {$(
        $(#[$doc])*
        #[repr(transparent)]
        pub struct $name(Value);

        impl $name {
            #[inline(always)]
            pub fn raw<'h>(&self, _: &'h Heap) -> $raw<'h> {
                // SAFETY: the type was checked when this root was made, and a root never changes.
                unsafe { Word::from_bits(self.0.bits()) }
            }

            #[inline]
            pub fn dup(&self, heap: &Heap) -> $name {
                $name(self.0.dup(heap))
            }
        }

        impl $raw<'_> {
            #[inline]
            pub fn root(self, heap: &Heap) -> $name {
                $name(heap.root(self))
            }
        }

        #[ext($narrowing)]
        pub impl Value {
            #[inline(always)]
            fn $as(&self) -> Option<&$name> {
                // SAFETY: the wrapper is transparent, and a register is not written while it is borrowed as a `Value`.
                self.$is().then(|| unsafe { &*std::ptr::from_ref(self).cast::<$name>() })
            }

            #[inline(always)]
            #[allow(dead_code, reason = "not every type needs every conversion")]
            fn $into(self) -> Result<$name, Value> {
                if self.$is() { Ok($name(self)) } else { Err(self) }
            }
        }

        impl Deref for $name {
            type Target = Value;
            #[inline(always)]
            fn deref(&self) -> &Value {
                &self.0
            }
        }

        impl From<$name> for Value {
            #[inline(always)]
            fn from(typed: $name) -> Value {
                typed.0
            }
        }
    )*};
}

typed_roots! {
    /// A `Value` known to be an object.
    Object(RawObject, is_object, as_object, into_object, AsObject);
    /// A `Value` known to be a string.
    JsString(RawString, is_string, as_string, into_string, AsString);
}
