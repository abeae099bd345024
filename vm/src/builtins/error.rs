use crate::object::{Attributes, Native};
use crate::runtime::{Builtin, Row};

pub static CONSTRUCTOR: Builtin =
    Builtin::function(Native::new("Error", 1, super::requires_new), &[&[Row::Number("stackTraceLimit", 10.0)]]);
pub static TYPE_PROTOTYPE: Builtin =
    Builtin::object("TypeError.prototype", &[&[Row::Text("name", "TypeError", Attributes::HIDDEN)]]);
pub static RANGE_PROTOTYPE: Builtin = Builtin::object("RangeError.prototype", &[]);
pub static SYNTAX_PROTOTYPE: Builtin = Builtin::object("SyntaxError.prototype", &[]);
pub static REFERENCE_PROTOTYPE: Builtin = Builtin::object("ReferenceError.prototype", &[]);
