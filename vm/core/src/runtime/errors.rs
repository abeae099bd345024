//! Throwing and catching, and the errors that the engine makes.
use super::{Builtin, Js, TRACE_LIMIT, Termination, Throw};
use crate::builtins::error;
use crate::heap::{ErrorObject, Heap, Kind, Named, Raw, RawObject, RawString, Symbol, Value, flags};
use crate::object::{Attributes, Blueprint};
use crate::string::names;

/// Messages quote no more of a string than this.
const MAX_DESCRIBED_UNITS: usize = 200;

impl Heap {
    pub fn throw<'h>(&'h self, exception: impl Into<Raw<'h>>) -> Throw {
        let exception = exception.into();
        // An error knows where it was made. For anything else, only this can say where it came from.
        let trace = exception
            .cast::<ErrorObject>()
            .map_or_else(|| self.capture_trace(None, TRACE_LIMIT), |it| it.trace().get());
        if self.termination.get().is_none() {
            self.set_named(Named::Exception, exception);
            self.set_named(Named::ThrowTrace, trace.raw());
        }
        Throw(())
    }

    #[cold]
    pub fn terminate(&self, reason: Termination) -> Throw {
        if self.termination.get().is_none() {
            self.termination.set(Some(reason));
            self.owes_limit_report.set(matches!(reason, Termination::HeapLimit));
            self.set_named(Named::ThrowTrace, self.capture_trace(None, TRACE_LIMIT).raw());
        }
        Throw(())
    }

    /// Lets scripts run again, and says whether they had been stopped.
    pub fn end_termination(&self) -> bool {
        self.owes_limit_report.set(false);
        self.set_named(Named::Exception, Raw::UNDEFINED);
        self.set_named(Named::ThrowTrace, Raw::UNDEFINED);
        self.termination.take().is_some()
    }

    /// Takes the exception in flight. A termination goes on unwinding.
    pub fn catch(&self, throw: Throw) -> Js {
        if self.termination.get().is_some() {
            return Err(throw);
        }
        let exception = self.root(self.named(Named::Exception));
        self.set_named(Named::Exception, Raw::UNDEFINED);
        self.set_named(Named::ThrowTrace, Raw::UNDEFINED);
        Ok(exception)
    }

    /// An error with its `stack`, which leaves out the frames down to `hidden`, a constructor say.
    pub fn new_error<'h>(
        &'h self,
        prototype: impl Blueprint<'h>,
        message: Option<RawString<'h>>,
        hidden: Option<RawObject<'h>>,
    ) -> ErrorObject<'h> {
        let error = ErrorObject::new(prototype, self.capture_trace(hidden, self.stack_trace_limit()), self);
        error.object().add_named(names::stack, Raw::UNDEFINED, Attributes::HIDDEN, self);
        if let Some(message) = message {
            error.object().add_named(names::message, message.raw(), Attributes::HIDDEN, self);
        }
        error.object().put(
            names::stack,
            self.stack_text(error.object(), error.trace().get()),
            Attributes::HIDDEN,
            self,
        );
        error
    }

    #[cold]
    #[inline(never)]
    pub fn throw_error(&self, prototype: &'static Builtin, message: &str) -> Throw {
        self.throw(self.new_error(prototype, Some(self.string(message)), None))
    }

    pub fn type_error(&self, message: impl AsRef<str>) -> Throw {
        self.throw_error(&error::TYPE_PROTOTYPE, message.as_ref())
    }

    pub fn range_error(&self, message: impl AsRef<str>) -> Throw {
        self.throw_error(&error::RANGE_PROTOTYPE, message.as_ref())
    }

    pub fn syntax_error(&self, message: impl AsRef<str>) -> Throw {
        self.throw_error(&error::SYNTAX_PROTOTYPE, message.as_ref())
    }

    pub fn reference_error(&self, message: impl AsRef<str>) -> Throw {
        self.throw_error(&error::REFERENCE_PROTOTYPE, message.as_ref())
    }

    pub fn stack_overflow(&self) -> Throw {
        self.range_error("Maximum call stack size exceeded")
    }

    #[cold]
    pub fn uninitialized_error(&self, name: &str) -> Throw {
        self.reference_error(match name {
            "this" => "Must call super constructor in derived class before accessing 'this' or returning from derived constructor".into(),
            _ => format!("Cannot access '{name}' before initialization"),
        })
    }

    /// The TypeError "`value` is not `what`".
    #[cold]
    pub fn is_not(&self, value: &Value, what: &str) -> Throw {
        self.type_error(format!("{} is not {what}", self.describe(value.raw(self))))
    }

    /// The TypeError of the running built-in for a `this` of the wrong kind.
    #[cold]
    pub fn incompatible_receiver(&self, this: &Value) -> Throw {
        let is_native = self.frames().next().is_some_and(|frame| frame.code().is_none());
        let method = if is_native { self.trace_name(self.callee().raw()) } else { "next".into() };
        let receiver = self.describe(this.raw(self));
        self.type_error(format!("{method} called on incompatible receiver {receiver}"))
    }

    /// A value for a message. It runs no script.
    pub fn describe<'h>(&'h self, value: Raw<'h>) -> String {
        if let Some(string) = self.primitive_string(value) {
            let units = string.units(self);
            let ellipsis = if units.len() > MAX_DESCRIBED_UNITS { "..." } else { "" };
            return format!("{}{ellipsis}", units.slice(0..units.len().min(MAX_DESCRIBED_UNITS)));
        }
        if let Some(symbol) = value.cast::<Symbol>() {
            let description = symbol.description().get().map(|text| self.describe(text.raw())).unwrap_or_default();
            return if symbol.is_private().get() { description } else { format!("Symbol({description})") };
        }
        match value.cast::<RawObject>() {
            Some(object) if object.has_flag(flags::CALLABLE) => format!("function {}", self.trace_name(value)),
            Some(object) if object.kind() == Kind::ArrayObject => "[object Array]".into(),
            Some(object) => format!("#<{}>", self.constructor_name(object).unwrap_or_else(|| "Object".into())),
            None => "undefined".into(),
        }
    }

    /// `object.constructor.name`, if that runs no script and is not empty.
    pub fn constructor_name<'h>(&'h self, object: RawObject<'h>) -> Option<String> {
        let name = object.peek(names::constructor, self)?.cast::<RawObject>()?.peek(names::name, self)?;
        name.cast::<RawString>().filter(|name| name.len() > 0).map(|name| self.describe(name.raw()))
    }
}

impl Value {
    /// `this` as the kind of object that the running built-in needs.
    #[inline]
    pub fn receiver<'h, T: crate::heap::Cast<'h>>(&self, heap: &'h Heap) -> Js<T> {
        self.cast(heap).ok_or_else(|| heap.incompatible_receiver(self))
    }
}
