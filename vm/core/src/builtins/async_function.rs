//! `AsyncFunction`. <https://tc39.es/ecma262/#sec-async-function-objects>
use super::function::{self, hidden_constructor};
use crate::object::Attributes;
use crate::runtime::{Builtin, Row};

static CONSTRUCTOR: Builtin = hidden_constructor!("AsyncFunction", "async function", PROTOTYPE);

pub static PROTOTYPE: Builtin = Builtin::object(
    "AsyncFunction.prototype",
    &[&[Row::Object("constructor", &CONSTRUCTOR, Attributes::CONFIGURABLE), Row::tag("AsyncFunction")]],
)
.inheriting(&function::PROTOTYPE);
