//! Converting between Rust data and JavaScript values, through serde.
mod read;
mod write;

use super::{Context, Error, Result, Value};
use crate::heap::Heap;
use crate::runtime::Js;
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
            let mut source = read::Source { budget: vm.heap_limit(), vm };
            Ok(T::deserialize(read::Reader { value, source: &mut source }))
        })?
    }
}

impl<T: Serialize + ?Sized> ToValue for T {
    fn to_value(&self, context: &mut Context) -> Result<Value> {
        context.enter(|vm| Ok(self.serialize(write::Writer(vm)).map(|value| Value::new(value, vm))))?
    }
}

impl Context {
    /// Makes a JavaScript value of Rust data. Structs and maps become objects, sequences become arrays, `None`
    /// becomes null, `()` undefined, and an integer beyond 2^53 a BigInt. Enums are as in JSON.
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

    /// Reads Rust data from a JavaScript value, which may run its getters. A result that would be larger than the
    /// heap limit is refused.
    pub fn read<T: FromValue>(&mut self, value: &Value) -> Result<T> {
        T::from_value(self, value)
    }
}

fn lift<T>(outcome: Js<T>, heap: &Heap) -> Result<T> {
    outcome.map_err(|throw| Error::caught(throw, heap))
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
