//! From JavaScript values to Rust data.
use super::lift;
use crate::api::{Error, Result};
use crate::builtins::{array, object};
use crate::heap::{ArrayBufferObject, Kind, RawBigInt, RawObject, RawString, TypedArrayObject, Value, ValueList};
use crate::runtime::{IterationKind, IteratorRecord, Js, Termination, Vm};
use num_traits::ToPrimitive;
use serde::de::{self, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};
use std::cell::Cell;

/// What an item is taken to cost in the host's memory, beside its text.
const ITEM_BYTES: usize = 16;

pub struct Source<'v> {
    pub vm: &'v mut Vm,
    /// A sparse array, or one object shared many times, is small in the heap but not once it is copied out.
    pub budget: usize,
}

impl Source<'_> {
    fn run<T>(&mut self, work: impl FnOnce(&mut Vm) -> Js<T>) -> Result<T> {
        let outcome = work(self.vm);
        lift(outcome, self.vm)
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        let left = self.budget.checked_sub(bytes);
        self.budget = self.run(|vm| left.ok_or_else(|| vm.terminate(Termination::HeapLimit)))?;
        self.run(|vm| vm.check_stack().and_then(|()| vm.poll()))
    }
}

pub struct Reader<'a, 'v> {
    pub value: &'a Value,
    pub source: &'a mut Source<'v>,
}

impl<'a, 'v> Reader<'a, 'v> {
    fn kind(&self) -> Option<Kind> {
        self.value.cast::<RawObject>(self.source.vm).map(RawObject::kind)
    }

    /// The entries of a Map, or the enumerable properties of any other object.
    fn entries(self) -> Result<Entries<'a, 'v>> {
        let is_map = self.kind() == Some(Kind::MapObject);
        let pairs = self.source.run(|vm| match is_map {
            true => IteratorRecord::new(self.value, vm)?.collect(vm),
            false => object::enumerable_own(self.value.require_object(vm)?, IterationKind::Entries, vm),
        })?;
        Ok(Entries { pairs, taken: 0, source: self.source })
    }
}

impl<'de> Deserializer<'de> for Reader<'_, '_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let value = self.value;
        self.source.spend(ITEM_BYTES + value.cast::<RawString>(self.source.vm).map_or(0, RawString::len))?;
        let vm = &*self.source.vm;
        if let Some(number) = value.as_number() {
            let is_whole = (number as i64 as f64).to_bits() == number.to_bits() && number.abs() < 2f64.powi(63);
            return if is_whole { visitor.visit_i64(number as i64) } else { visitor.visit_f64(number) };
        }
        if let Some(whole) = value.cast::<RawBigInt>(vm).map(RawBigInt::to_big) {
            return match (whole.to_i64(), whole.to_u64(), whole.to_i128(), whole.to_u128()) {
                (Some(small), ..) => visitor.visit_i64(small),
                (_, Some(unsigned), ..) => visitor.visit_u64(unsigned),
                (.., Some(large), _) => visitor.visit_i128(large),
                (.., unsigned) => {
                    visitor.visit_u128(unsigned.ok_or_else(|| Error::conversion("the BigInt is too large".into()))?)
                }
            };
        }
        match (value.as_boolean(), value.cast::<RawString>(vm), self.kind()) {
            _ if value.is_nullish() => visitor.visit_unit(),
            (Some(boolean), ..) => visitor.visit_bool(boolean),
            (_, Some(text), _) => visitor.visit_string(text.to_rust(vm)),
            _ if value.is_symbol() || value.is_callable(vm) => {
                Err(de::Error::invalid_type(de::Unexpected::Other(&vm.describe(value.raw(vm))), &visitor))
            }
            (.., kind)
                if matches!(kind, Some(Kind::SetObject | Kind::TypedArrayObject))
                    || lift(array::is_array(value, vm), vm)? =>
            {
                let record = self.source.run(|vm| IteratorRecord::new(value, vm))?;
                visitor.visit_seq(Items { record, source: self.source })
            }
            _ => visitor.visit_map(self.entries()?),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.source.spend(ITEM_BYTES)?;
        if self.value.is_nullish() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        match self.value.cast::<RawString>(self.source.vm) {
            Some(variant) => visitor.visit_enum(variant.to_rust(self.source.vm).into_deserializer()),
            None if self.value.is_object() => {
                de::value::MapAccessDeserializer::new(self.entries()?).deserialize_enum(name, variants, visitor)
            }
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let vm = &*self.source.vm;
        let viewed = self.value.cast::<TypedArrayObject>(vm).and_then(TypedArrayObject::cells);
        let Some(cells) = viewed.or_else(|| self.value.cast::<ArrayBufferObject>(vm).map(ArrayBufferObject::cells))
        else {
            return self.deserialize_any(visitor);
        };
        let bytes: Vec<u8> = cells.iter().map(Cell::get).collect();
        self.source.spend(bytes.len())?;
        visitor.visit_byte_buf(bytes)
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_bytes(visitor)
    }

    /// A field that the Rust type lacks may hold anything, even a function or a cycle.
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string unit unit_struct seq tuple tuple_struct map struct identifier
    }
}

struct Items<'a, 'v> {
    record: IteratorRecord,
    source: &'a mut Source<'v>,
}

impl<'de> de::SeqAccess<'de> for Items<'_, '_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let item = self.source.run(|vm| self.record.step(vm))?;
        item.map(|value| seed.deserialize(Reader { value: &value, source: self.source })).transpose()
    }
}

struct Entries<'a, 'v> {
    pairs: ValueList,
    taken: usize,
    source: &'a mut Source<'v>,
}

impl Entries<'_, '_> {
    fn half(&mut self, index: u32) -> Result<Value> {
        self.source.run(|vm| self.pairs.get(self.taken.wrapping_sub(1), vm).get_property(index, vm))
    }
}

impl<'de> de::MapAccess<'de> for Entries<'_, '_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        if self.taken == self.pairs.len(self.source.vm) {
            return Ok(None);
        }
        self.taken += 1;
        seed.deserialize(KeyReader(Reader { value: &self.half(0)?, source: self.source })).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(Reader { value: &self.half(1)?, source: self.source })
    }
}

/// A property's name is always a string, but a map may want a number.
struct KeyReader<'a, 'v>(Reader<'a, 'v>);

macro_rules! numeric_keys {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            let vm = &*self.0.source.vm;
            match self.0.value.cast::<RawString>(vm).and_then(|name| name.to_rust(vm).parse().ok()) {
                Some(number) => visitor.visit_i64(number),
                None => self.0.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for KeyReader<'_, '_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.0.deserialize_any(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.0.deserialize_enum(name, variants, visitor)
    }

    numeric_keys! { deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 }

    serde::forward_to_deserialize_any! {
        bool i128 u128 f32 f64 char str string bytes byte_buf option unit unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}
