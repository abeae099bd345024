//! From Rust data to JavaScript values.
use super::lift;
use crate::api::{Error, Result};
use crate::heap::{ArrayObject, Bytes, Object, RawBigInt, TypedArrayObject, Value};
use crate::runtime::{ElementType, Js, Vm};
use num_bigint::BigInt;
use serde::ser::{self, Serialize};

const MAX_EXACT_INTEGER: u128 = 1 << 53;

pub struct Writer<'v>(pub &'v mut Vm);

impl<'v> Writer<'v> {
    fn make(self, make: impl FnOnce(&mut Vm) -> Js) -> Result<Value> {
        let made = make(self.0);
        lift(made, self.0)
    }

    fn begin(self, is_array: bool, variant: Option<&'static str>) -> Result<Compound<'v>> {
        let vm = self.0;
        lift(vm.check_stack(), vm)?;
        let object = if is_array { ArrayObject::empty(vm).object() } else { vm.new_object() }.root(vm);
        Ok(Compound { object, key: Value::undefined(), length: 0, variant, vm })
    }
}

macro_rules! direct {
    ($($method:ident($type:ty) as $wide:ty,)*) => {$(
        fn $method(self, value: $type) -> Result<Value> {
            Ok(<$wide>::from(value).into())
        }
    )*};
}

impl<'v> ser::Serializer for Writer<'v> {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = Compound<'v>;
    type SerializeTuple = Compound<'v>;
    type SerializeTupleStruct = Compound<'v>;
    type SerializeTupleVariant = Compound<'v>;
    type SerializeMap = Compound<'v>;
    type SerializeStruct = Compound<'v>;
    type SerializeStructVariant = Compound<'v>;

    direct! {
        serialize_bool(bool) as bool,
        serialize_i8(i8) as i32,
        serialize_i16(i16) as i32,
        serialize_i32(i32) as i32,
        serialize_u8(u8) as i32,
        serialize_u16(u16) as i32,
        serialize_u32(u32) as u32,
        serialize_f32(f32) as f64,
        serialize_f64(f64) as f64,
    }

    fn serialize_i64(self, value: i64) -> Result<Value> {
        self.serialize_i128(value.into())
    }

    fn serialize_u64(self, value: u64) -> Result<Value> {
        self.serialize_i128(value.into())
    }

    fn serialize_i128(self, value: i128) -> Result<Value> {
        let is_exact = value.unsigned_abs() <= MAX_EXACT_INTEGER;
        Ok(if is_exact { (value as f64).into() } else { self.0.root(RawBigInt::from_i128(value, self.0)) })
    }

    fn serialize_u128(self, value: u128) -> Result<Value> {
        match i128::try_from(value) {
            Ok(signed) => self.serialize_i128(signed),
            Err(_) => self.make(|vm| Ok(vm.root(RawBigInt::new(&BigInt::from(value), vm)?))),
        }
    }

    fn serialize_char(self, value: char) -> Result<Value> {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, value: &str) -> Result<Value> {
        self.make(|vm| Ok(vm.root(vm.try_string(value)?)))
    }

    fn serialize_bytes(self, value: &[u8]) -> Result<Value> {
        self.make(|vm| {
            vm.reserve(value.len())?;
            Ok(vm.root(TypedArrayObject::of_bytes(
                ElementType::Uint8.prototype(),
                ElementType::Uint8,
                Bytes::from_vec(value.into()),
                vm,
            )))
        })
    }

    fn serialize_none(self) -> Result<Value> {
        Ok(Value::null())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Value> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<Value> {
        Ok(Value::undefined())
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<Value> {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Result<Value> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Result<Value> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<Value> {
        let mut wrapper = self.begin(false, None)?;
        wrapper.field(variant, value)?;
        wrapper.finish()
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Compound<'v>> {
        self.begin(true, None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Compound<'v>> {
        self.begin(true, None)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Compound<'v>> {
        self.begin(true, None)
    }

    fn serialize_tuple_variant(self, _: &'static str, _: u32, variant: &'static str, _: usize) -> Result<Compound<'v>> {
        self.begin(true, Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Compound<'v>> {
        self.begin(false, None)
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Compound<'v>> {
        self.begin(false, None)
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Compound<'v>> {
        self.begin(false, Some(variant))
    }
}

/// An array or an object that is being filled.
pub struct Compound<'v> {
    object: Object,
    /// Where the next value goes.
    key: Value,
    length: usize,
    /// The enum variant to wrap it in.
    variant: Option<&'static str>,
    vm: &'v mut Vm,
}

impl Compound<'_> {
    fn value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        let value = value.serialize(Writer(self.vm))?;
        self.define(&value)
    }

    fn define(&mut self, value: &Value) -> Result<()> {
        let defined = self.key.to_key(self.vm).and_then(|key| self.object.create_data_property(&key, value, self.vm));
        let polled = defined.and_then(|()| self.vm.poll());
        lift(polled, self.vm)
    }

    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.key = self.length.into();
        self.length += 1;
        self.value(value)
    }

    fn field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<()> {
        self.key = self.vm.string_value(name);
        self.value(value)
    }

    fn finish(mut self) -> Result<Value> {
        if let Some(variant) = self.variant {
            let inner = std::mem::replace(&mut self.object, self.vm.new_object().root(self.vm));
            self.key = self.vm.string_value(variant);
            self.define(&inner)?;
        }
        Ok(self.object.into())
    }
}

macro_rules! compounds {
    ($($trait:ident: $method:ident($($name:ident)?) => $ours:ident,)*) => {$(
        impl ser::$trait for Compound<'_> {
            type Ok = Value;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Result<()> {
                self.$ours($($name,)? value)
            }

            fn end(self) -> Result<Value> {
                self.finish()
            }
        }
    )*};
}

compounds! {
    SerializeSeq: serialize_element() => item,
    SerializeTuple: serialize_element() => item,
    SerializeTupleStruct: serialize_field() => item,
    SerializeTupleVariant: serialize_field() => item,
    SerializeStruct: serialize_field(name) => field,
    SerializeStructVariant: serialize_field(name) => field,
}

impl ser::SerializeMap for Compound<'_> {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        self.key = key.serialize(Writer(self.vm))?;
        if self.key.is_object() {
            Err(Error::conversion("a map's keys must be strings or numbers".into()))
        } else {
            Ok(())
        }
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.value(value)
    }

    fn end(self) -> Result<Value> {
        self.finish()
    }
}
