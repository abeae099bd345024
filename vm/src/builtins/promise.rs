use crate::object::Native;
use crate::runtime::Builtin;

pub static CONSTRUCTOR: Builtin = Builtin::function(Native::new("Promise", 1, super::requires_new), &[]);
pub static PROTOTYPE: Builtin = Builtin::object("Promise.prototype", &[]);
