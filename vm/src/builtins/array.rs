use crate::heap::{ArrayObject, flags};
use crate::object::Native;
use crate::runtime::Builtin;

pub static PROTOTYPE: Builtin = Builtin::custom(
    "Array.prototype",
    |heap| {
        let prototype =
            ArrayObject::new(heap.intrinsic(&super::object::PROTOTYPE), heap.empty_list(), 0, heap).object();
        prototype.add_flags(flags::UNUSUAL);
        prototype
    },
    &[],
);
pub static VALUES: Builtin = Builtin::function(Native::new("values", 0, super::requires_new), &[]);
