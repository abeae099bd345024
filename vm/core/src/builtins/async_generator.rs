//! Async generators and `AsyncGeneratorFunction`. <https://tc39.es/ecma262/#sec-asyncgenerator-objects>
use super::function::hidden_constructor;
use super::{async_iterator, function};
use crate::abstract_ops::async_generator::enqueue;
use crate::cells::Attributes;
use crate::code::Resumption;
use crate::object::{Builtin, PropertySpec};

static FUNCTION: Builtin = hidden_constructor!("AsyncGeneratorFunction", "async function*", FUNCTION_PROTOTYPE);

pub static FUNCTION_PROTOTYPE: Builtin = Builtin::object(
    "AsyncGeneratorFunction.prototype",
    &[&[
        PropertySpec::Object("prototype", &PROTOTYPE, Attributes::CONFIGURABLE),
        PropertySpec::Object("constructor", &FUNCTION, Attributes::CONFIGURABLE),
        PropertySpec::tag("AsyncGeneratorFunction"),
    ]],
)
.inheriting(&function::PROTOTYPE);

pub static PROTOTYPE: Builtin = Builtin::object(
    "AsyncGenerator.prototype",
    &[&[
        PropertySpec::Object("constructor", &FUNCTION_PROTOTYPE, Attributes::CONFIGURABLE),
        PropertySpec::method("next", 1, |this, args, vm| enqueue(this, Resumption::Next, &args[0], vm)),
        PropertySpec::method("return", 1, |this, args, vm| enqueue(this, Resumption::Return, &args[0], vm)),
        PropertySpec::method("throw", 1, |this, args, vm| enqueue(this, Resumption::Throw, &args[0], vm)),
        PropertySpec::tag("AsyncGenerator"),
    ]],
)
.inheriting(&async_iterator::PROTOTYPE);
