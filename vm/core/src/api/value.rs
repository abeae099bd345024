//! The host's handles to JavaScript values.
use super::{Context, Error, Result};
use crate::agent::Agent;
use crate::gc;
use crate::gc::{RootKeeper, raw};
use std::fmt;
use std::rc::Rc;

/// A JavaScript value, which is kept alive as long as this handle is. A string or an object belongs to its
/// VM, and using it with another is an error.
#[derive(Clone)]
pub struct Value(Rc<Handle>);

struct Handle {
    value: gc::Value,
    /// Identifies the VM, unless the value is an immediate. It keeps the root table alive, so it must be dropped after
    /// `value`.
    owner: Option<Rc<RootKeeper>>,
}

impl Value {
    pub(crate) fn new(value: gc::Value, agent: &Agent) -> Value {
        let owner = raw::is_pointer(value.bits()).then(|| Rc::clone(agent.root_keeper()));
        Value(Rc::new(Handle { value, owner }))
    }

    fn immediate(value: gc::Value) -> Value {
        Value(Rc::new(Handle { value, owner: None }))
    }

    /// The engine's value, if it belongs to this VM.
    pub(crate) fn inner(&self, context: &Context) -> Result<&gc::Value> {
        let is_foreign = self.0.owner.as_ref().is_some_and(|owner| !Rc::ptr_eq(owner, context.engine().root_keeper()));
        if is_foreign { Err(Error::usage("the value belongs to another VM")) } else { Ok(&self.0.value) }
    }

    pub fn undefined() -> Value {
        Value::immediate(gc::Value::undefined())
    }

    pub fn null() -> Value {
        Value::immediate(gc::Value::null())
    }

    pub fn is_undefined(&self) -> bool {
        self.0.value.is_undefined()
    }

    pub fn is_null(&self) -> bool {
        self.0.value.is_null()
    }

    pub fn is_string(&self) -> bool {
        self.0.value.is_string()
    }

    /// True for functions and arrays too.
    pub fn is_object(&self) -> bool {
        self.0.value.is_object()
    }

    pub fn as_number(&self) -> Option<f64> {
        self.0.value.as_number()
    }

    pub fn as_bool(&self) -> Option<bool> {
        self.0.value.as_boolean()
    }
}

macro_rules! from_primitives {
    ($($type:ty),*) => {$(
        impl From<$type> for Value {
            fn from(primitive: $type) -> Value {
                Value::immediate(primitive.into())
            }
        }
    )*};
}
from_primitives!(bool, i32, u32, f64);

impl fmt::Debug for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.as_number(), self.as_bool()) {
            (Some(number), _) => number.fmt(out),
            (_, Some(boolean)) => boolean.fmt(out),
            _ if self.is_undefined() => out.write_str("undefined"),
            _ if self.is_null() => out.write_str("null"),
            _ if self.is_string() => out.write_str("<string>"),
            _ if self.is_object() => out.write_str("<object>"),
            _ => out.write_str("<symbol or BigInt>"),
        }
    }
}
