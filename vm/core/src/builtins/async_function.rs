//! `AsyncFunction`. <https://tc39.es/ecma262/#sec-async-function-objects>
use super::function;
use super::function::hidden_constructor;
use crate::cells::Attributes;
use crate::object::{Builtin, PropertySpec};

static CONSTRUCTOR: Builtin = hidden_constructor!("AsyncFunction", "async function", PROTOTYPE);

pub static PROTOTYPE: Builtin = Builtin::object(
    "AsyncFunction.prototype",
    &[&[
        PropertySpec::Object("constructor", &CONSTRUCTOR, Attributes::CONFIGURABLE),
        PropertySpec::tag("AsyncFunction"),
    ]],
)
.inheriting(&function::PROTOTYPE);
