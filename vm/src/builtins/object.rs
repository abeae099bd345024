use crate::heap::{PlainObject, RawObject, flags};
use crate::runtime::Builtin;

pub static PROTOTYPE: Builtin = Builtin::custom(
    "Object.prototype",
    |heap| {
        let prototype = PlainObject::new(None::<RawObject>, heap).object();
        prototype.add_flags(flags::UNUSUAL);
        prototype
    },
    &[],
);
