//! Converting between Rust data and JavaScript values, through serde.
mod failure;
mod parts;
mod read;
mod source;
mod write;

use super::{Context, Error, Result, Value};
use crate::agent::{Completion, Throw};
use crate::gc;
use crate::string::Strings;
use crate::vm::Vm;
use failure::{Failure, Outcome};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// What can be read from a JavaScript value: a [`Value`] itself, or any type that serde can deserialize.
pub trait FromValue: Sized {
    fn from_value(context: &mut Context, value: &Value) -> Result<Self>;
}

/// What can become a JavaScript value: a [`Value`] itself, or any type that serde can serialize.
pub trait ToValue {
    fn to_value(&self, context: &mut Context) -> Result<Value>;
}

impl FromValue for Value {
    fn from_value(_: &mut Context, value: &Value) -> Result<Value> {
        Ok(value.clone())
    }
}

impl ToValue for Value {
    fn to_value(&self, _: &mut Context) -> Result<Value> {
        Ok(self.clone())
    }
}

impl<T: DeserializeOwned> FromValue for T {
    fn from_value(context: &mut Context, value: &Value) -> Result<T> {
        let value = value.inner(context)?;
        context.enter(|vm| {
            let (value, key) = (value.dup(vm), vm.root(vm.empty_string()));
            conclude(T::deserialize(read::Reader::new(value, &key, 0, &mut source::Source::new(vm))), vm)
        })?
    }
}

impl<T: Serialize + ?Sized> ToValue for T {
    fn to_value(&self, context: &mut Context) -> Result<Value> {
        // serde serialises both `()` and JSON's null as a unit. Only `()` has size zero, and it becomes undefined.
        let unit = if size_of_val(self) == 0 { gc::Value::undefined() } else { gc::Value::null() };
        context.enter(|vm| conclude(self.serialize(write::Writer { vm, unit }).map(|it| Value::new(it, vm)), vm))?
    }
}

/// Finishes a conversion. A termination ends the call, even if the host's `Serialize` or `Deserialize` ignored it.
fn conclude<T>(outcome: Outcome<T>, vm: &Vm) -> Completion<Result<T>> {
    if vm.termination.get().is_some() { Err(Throw::in_flight()) } else { Ok(outcome.map_err(Failure::into_error)) }
}

impl Context {
    /// Makes a JavaScript value of Rust data. Structs and maps become objects, sequences become arrays, `None`
    /// and JSON's null become null, and an integer beyond 2^53 a BigInt. `()` is undefined by itself, and null inside
    /// other data. Enums are as in JSON.
    ///
    /// ```
    /// #[derive(serde::Serialize, serde::Deserialize, Debug, PartialEq)]
    /// struct Order { item: String, count: u32 }
    ///
    /// let mut vm = pellucid::Vm::new();
    /// let double = vm.eval("order => ({ ...order, count: order.count * 2 })")?;
    /// let order = vm.to_value(&Order { item: "tea".into(), count: 2 })?;
    /// let doubled = vm.call(&double, &pellucid::Value::undefined(), &[order])?;
    /// assert_eq!(vm.read::<Order>(&doubled)?, Order { item: "tea".into(), count: 4 });
    /// # Ok::<(), pellucid::Error>(())
    /// ```
    pub fn to_value(&mut self, data: &(impl ToValue + ?Sized)) -> Result<Value> {
        data.to_value(self)
    }

    /// Reads Rust data from a JavaScript value, which may run its getters and its `toJSON`. What would not arrive
    /// unchanged is an error that gives the path to it. A result larger than the heap limit is refused.
    pub fn read<T: FromValue>(&mut self, value: &Value) -> Result<T> {
        T::from_value(self, value)
    }
}

impl serde::ser::Error for Error {
    fn custom<T: std::fmt::Display>(message: T) -> Error {
        Error::conversion(message.to_string())
    }
}

impl serde::de::Error for Error {
    fn custom<T: std::fmt::Display>(message: T) -> Error {
        Error::conversion(message.to_string())
    }
}
