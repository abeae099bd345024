//! The error objects that the engine makes.
use super::StackTraces;
use crate::agent::{Agent, Throw};
use crate::cells::{Attributes, Blueprint, ErrorObject, RawObject, RawString, names};
use crate::gc::Raw;
use crate::object::{Builtin, NamedProperties};
use crate::string::Strings;
use easy_ext::ext;

#[ext(ErrorCreation)]
impl Agent {
    /// Makes an error with its `stack`. The trace omits the frames down to `hidden`, such as the error's constructor.
    pub fn new_error<'h>(
        &'h self,
        prototype: impl Blueprint<'h, Context = Agent>,
        message: Option<RawString<'h>>,
        hidden: Option<RawObject<'h>>,
    ) -> ErrorObject<'h> {
        let error = ErrorObject::new(prototype, self.capture_stack_trace(hidden, self.stack_trace_limit()), self);
        error.object().add_named(names::stack, Raw::UNDEFINED, Attributes::NON_ENUMERABLE, self);
        if let Some(message) = message {
            error.object().add_named(names::message, message.raw(), Attributes::NON_ENUMERABLE, self);
        }
        error.object().put(
            names::stack,
            self.stack_text(error.object(), error.trace().get()),
            Attributes::NON_ENUMERABLE,
            self,
        );
        error
    }
}

#[cold]
#[inline(never)]
pub fn throw_new_error(prototype: &'static Builtin, message: &str, agent: &Agent) -> Throw {
    agent.throw(agent.new_error(prototype, Some(agent.string(message)), None))
}
