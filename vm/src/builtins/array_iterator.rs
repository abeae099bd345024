use crate::object::Native;
use crate::runtime::Builtin;

pub static PROTOTYPE: Builtin = Builtin::object("ArrayIterator.prototype", &[]);
pub static NEXT: Builtin = Builtin::function(Native::new("next", 0, super::requires_new), &[]);
