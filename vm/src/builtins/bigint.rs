use crate::runtime::Builtin;

pub static PROTOTYPE: Builtin = Builtin::object("BigInt.prototype", &[]);
