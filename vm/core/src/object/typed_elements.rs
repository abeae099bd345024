//! Reading and writing the elements of typed arrays.
use super::{BigIntOps, Conversions, ToBigInt, wrap_to_int32};
use crate::agent::{Agent, Completion};
use crate::cells::{Bytes, RawBigInt, TypedArrayObject};
use crate::gc::{List, MAX_LIST_LENGTH, Raw, Value};
use crate::upcalls::Vm;
use bytemuck::Pod;
use easy_ext::ext;
use num_traits::AsPrimitive;
use std::cell::Cell;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ElementType {
    Int8,
    Uint8,
    Uint8Clamped,
    Int16,
    Uint16,
    Float16,
    Int32,
    Uint32,
    Float32,
    Float64,
    BigInt64,
    BigUint64,
}

#[inline(always)]
fn load<const N: usize>(cells: &[Cell<u8>]) -> Option<[u8; N]> {
    Bytes::read(cells)
}

#[inline(always)]
fn store<const N: usize>(cells: &[Cell<u8>], bytes: [u8; N]) -> Option<()> {
    Bytes::write(cells, bytes)
}

#[inline(always)]
fn truncated(value: Raw) -> Option<i32> {
    if value.as_int().is_some() { value.as_int() } else { Some(wrap_to_int32(value.as_number()?)) }
}

/// Rounds to the nearest half-precision number, with ties to even.
fn to_half(number: f64) -> u16 {
    let (sign, magnitude) = (u16::from(number.is_sign_negative()) << 15, number.abs());
    if number.is_nan() || magnitude >= 65520.0 {
        return if number.is_nan() { 0x7E00 } else { sign | 0x7C00 };
    }
    let exponent = ((magnitude.to_bits() >> 52) as i32 - 1023).max(-14);
    // The leading bit, and any carry from the rounding, overflow into the exponent field.
    sign | ((((exponent + 14) as u16) << 10) + (magnitude * 2f64.powi(10 - exponent)).round_ties_even() as u16)
}

fn from_half(bits: u16) -> f64 {
    let fraction = f64::from(bits & 0x3FF);
    let magnitude = match i32::from(bits >> 10 & 0x1F) {
        0 => fraction * 2f64.powi(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        exponent => (1024.0 + fraction) * 2f64.powi(exponent - 25),
    };
    if bits >> 15 == 0 { magnitude } else { -magnitude }
}

impl ElementType {
    #[inline(always)]
    pub fn from_field(field: u32) -> ElementType {
        use ElementType::*;
        match field {
            0 => Int8,
            1 => Uint8,
            2 => Uint8Clamped,
            3 => Int16,
            4 => Uint16,
            5 => Float16,
            6 => Int32,
            7 => Uint32,
            8 => Float32,
            9 => Float64,
            10 => BigInt64,
            _ => BigUint64,
        }
    }

    /// In bytes.
    #[inline(always)]
    pub const fn size(self) -> usize {
        match self {
            Self::Int8 | Self::Uint8 | Self::Uint8Clamped => 1,
            Self::Int16 | Self::Uint16 | Self::Float16 => 2,
            Self::Int32 | Self::Uint32 | Self::Float32 => 4,
            Self::Float64 | Self::BigInt64 | Self::BigUint64 => 8,
        }
    }

    pub fn is_bigint(self) -> bool {
        matches!(self, Self::BigInt64 | Self::BigUint64)
    }

    /// `ToNumber` or `ToBigInt`, whichever gives a value that `store` takes.
    #[inline]
    pub fn convert(self, value: &Value, vm: &mut Vm) -> Completion {
        match self.is_bigint() {
            true => value.to_bigint(vm),
            // Do not convert a number, so that a NaN is stored with the same bits on every path.
            false if value.is_number() => Ok(value.dup(vm)),
            false => value.to_number(vm).map(Value::from),
        }
    }

    /// The little-endian element at the start of `cells`, for the types that need no call.
    #[inline(always)]
    pub fn load_plain<'h>(self, cells: &[Cell<u8>]) -> Option<Raw<'h>> {
        Some(match self {
            Self::Int8 => Raw::int(i8::from_le_bytes(load(cells)?).into()),
            Self::Uint8 | Self::Uint8Clamped => Raw::int(u8::from_le_bytes(load(cells)?).into()),
            Self::Int16 => Raw::int(i16::from_le_bytes(load(cells)?).into()),
            Self::Uint16 => Raw::int(u16::from_le_bytes(load(cells)?).into()),
            Self::Int32 => Raw::int(i32::from_le_bytes(load(cells)?)),
            Self::Uint32 => u32::from_le_bytes(load(cells)?).into(),
            Self::Float32 => Raw::double(f32::from_le_bytes(load(cells)?).into()),
            Self::Float64 => Raw::double(f64::from_le_bytes(load(cells)?)),
            Self::Float16 | Self::BigInt64 | Self::BigUint64 => return None,
        })
    }

    /// Stores a number, for the cases that need no call.
    #[inline(always)]
    pub fn store_plain(self, cells: &[Cell<u8>], value: Raw) -> Option<()> {
        match self {
            Self::Int8 | Self::Uint8 => store(cells, [truncated(value)? as u8]),
            Self::Uint8Clamped => store(cells, [value.as_int()?.clamp(0, 255) as u8]),
            Self::Int16 | Self::Uint16 => store(cells, (truncated(value)? as u16).to_le_bytes()),
            Self::Int32 | Self::Uint32 => store(cells, truncated(value)?.to_le_bytes()),
            Self::Float32 => store(cells, (value.as_number()? as f32).to_le_bytes()),
            Self::Float64 => store(cells, value.as_number()?.to_le_bytes()),
            Self::Float16 | Self::BigInt64 | Self::BigUint64 => None,
        }
    }

    /// The little-endian element at the start of `cells`, or `None` if they are too few.
    #[inline]
    pub fn load<'h>(self, cells: &[Cell<u8>], agent: &'h Agent) -> Option<Raw<'h>> {
        match self {
            Self::Float16 => Some(Raw::number(from_half(u16::from_le_bytes(load(cells)?)))),
            Self::BigInt64 => Some(RawBigInt::from_i128(i64::from_le_bytes(load(cells)?).into(), agent).raw()),
            Self::BigUint64 => Some(RawBigInt::from_i128(u64::from_le_bytes(load(cells)?).into(), agent).raw()),
            _ => self.load_plain(cells),
        }
    }

    /// Stores a number, or a BigInt for the BigInt types. Returns `None` if `cells` is too short or the value has the
    /// wrong type.
    #[inline]
    pub fn store(self, cells: &[Cell<u8>], value: Raw) -> Option<()> {
        match self {
            Self::Uint8Clamped => store(cells, [value.as_number()?.round_ties_even() as u8]),
            Self::Float16 => store(cells, to_half(value.as_number()?).to_le_bytes()),
            Self::BigInt64 | Self::BigUint64 => store(cells, value.cast::<RawBigInt>()?.low_bits().to_le_bytes()),
            _ => self.store_plain(cells, value),
        }
    }
}

/// Evaluates the body with the element type as a constant, so that each type gets specialised code.
macro_rules! for_plain_type {
    ($field:expr, |$element:ident| $body:expr) => {
        for_plain_type!($field, $element, $body; Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32 Float32 Float64)
    };
    ($field:expr, $element:ident, $body:expr; $($name:ident)*) => {
        match $field {
            $(field if field == ElementType::$name as u32 => {
                let $element = ElementType::$name;
                $body
            })*
            _ => None,
        }
    };
}

impl ElementType {
    /// The most elements that `convert_run` takes.
    pub const RUN: usize = 256;

    /// Converts elements to another type, in loops that are specialised for the two. Returns `None` if it cannot load
    /// this type.
    pub fn convert_run(self, source: &[Cell<u8>], to: ElementType, target: &[Cell<u8>]) -> Option<()> {
        if self.cast_run(source, to, target).is_some() {
            return Some(());
        }
        let mut values = [Raw::UNDEFINED; Self::RUN];
        let values = &mut values[..source.len() / self.size()];
        for_plain_type!(self as u32, |from| {
            let mut pairs = values.iter_mut().zip(source.chunks_exact(from.size()));
            pairs.try_for_each(|(value, cells)| from.load_plain(cells).map(|loaded| *value = loaded))
        })?;
        let plainly = for_plain_type!(to as u32, |to| {
            target.chunks_exact(to.size()).zip(&*values).try_for_each(|(cells, &value)| to.store_plain(cells, value))
        });
        plainly
            .or_else(|| target.chunks_exact(to.size()).zip(&*values).try_for_each(|(cells, &it)| to.store(cells, it)))
    }

    /// `convert_run`, for the pairs of types between which Rust's `as` gives what JavaScript does.
    fn cast_run(self, source: &[Cell<u8>], to: ElementType, target: &[Cell<u8>]) -> Option<()> {
        macro_rules! from_integer {
            ($from:ty) => {
                match to {
                    Self::Int8 | Self::Uint8 => cast::<$from, u8, 1>,
                    Self::Int16 | Self::Uint16 => cast::<$from, u16, 2>,
                    Self::Int32 | Self::Uint32 => cast::<$from, u32, 4>,
                    Self::Float32 => cast::<$from, f32, 4>,
                    Self::Float64 => cast::<$from, f64, 8>,
                    _ => return None,
                }
            };
        }
        let convert: fn(&[Cell<u8>], &[Cell<u8>]) = match (self, to) {
            _ if cfg!(target_endian = "big") => return None,
            (Self::Int8, _) => from_integer!(i8),
            (Self::Uint8 | Self::Uint8Clamped, _) => from_integer!(u8),
            (Self::Int16, _) => from_integer!(i16),
            (Self::Uint16, _) => from_integer!(u16),
            (Self::Int32, _) => from_integer!(i32),
            (Self::Uint32, _) => from_integer!(u32),
            (Self::Float32, Self::Float64) => cast::<f32, f64, 8>,
            (Self::Float64, Self::Float32) => cast::<f64, f32, 4>,
            _ => return None,
        };
        convert(source, target);
        Some(())
    }
}

/// Casts up to `ElementType::RUN` elements to a type of `SIZE` bytes. It reads a copy, which the compiler knows to be
/// apart from the target, so that the loop takes vector instructions.
fn cast<A: Pod + AsPrimitive<B>, B: Pod, const SIZE: usize>(source: &[Cell<u8>], target: &[Cell<u8>]) {
    let mut given = [A::zeroed(); ElementType::RUN];
    let given = &mut given[..source.len() / size_of::<A>()];
    let copy = Cell::from_mut(bytemuck::cast_slice_mut(given)).as_slice_of_cells();
    Bytes::copy(copy, &source[..copy.len()]);
    for (place, number) in target.as_chunks::<SIZE>().0.iter().zip(&*given) {
        store::<SIZE>(place, bytemuck::bytes_of(&number.as_()).try_into().unwrap_or([0; SIZE]));
    }
}

#[ext(TypedElements)]
impl<'h> TypedArrayObject<'h> {
    #[inline(always)]
    pub fn element(self) -> ElementType {
        ElementType::from_field(self.element_type().get())
    }

    /// The bytes of all its elements, or `None` if it is detached or out of bounds.
    #[inline(always)]
    pub fn as_slice(self) -> Option<&'h [Cell<u8>]> {
        let (bytes, size) = (self.bytes().get().get(), self.element().size());
        let rest = bytes.as_slice().get(self.byte_offset().get() as usize..).filter(|_| !bytes.is_detached())?;
        rest.get(
            ..if self.tracks_length().get() {
                rest.len() & !(size - 1)
            } else {
                self.fixed_length().get() as usize * size
            },
        )
    }

    /// In elements; 0 if it is detached or out of bounds.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.as_slice().map_or(0, |cells| cells.len() >> self.element().size().trailing_zeros())
    }

    /// The bytes of one element of an array of fixed length, if it is in bounds.
    #[inline(always)]
    pub fn element_bytes(self, index: usize, size: usize) -> Option<&'h [Cell<u8>]> {
        let (cells, start, length) = (
            self.bytes().get().get().as_slice(),
            self.byte_offset().get() as usize,
            self.fixed_length().get() as usize,
        );
        if self.tracks_length().get() || index >= length || start + length * size > cells.len() {
            return None;
        }
        cells.get(start + index * size..)
    }

    /// `get`, for the cases that need no call.
    #[inline(always)]
    pub fn try_get(self, index: usize) -> Option<Raw<'h>> {
        for_plain_type!(self.element_type().get(), |element| element
            .load_plain(self.element_bytes(index, element.size())?))
    }

    /// A new list of the elements, unless the array is out of bounds or its elements need a call.
    pub fn to_list(self, agent: &'h Agent) -> Completion<Option<List<'h>>> {
        let Some(cells) = self.as_slice().filter(|_| self.len() <= MAX_LIST_LENGTH) else { return Ok(None) };
        agent.reserve(8 * self.len())?;
        Ok(for_plain_type!(self.element_type().get(), |element| {
            let items =
                cells.chunks_exact(element.size()).map(|cells| element.load_plain(cells).unwrap_or(Raw::UNDEFINED));
            Some(List::from_iter(items, agent))
        }))
    }

    /// `set`, for the cases that need no call.
    #[inline(always)]
    pub fn try_set(self, index: usize, value: Raw) -> Option<()> {
        for_plain_type!(self.element_type().get(), |element| element
            .store_plain(self.element_bytes(index, element.size())?, value))
    }

    #[inline]
    pub fn get(self, index: usize, agent: &'h Agent) -> Option<Raw<'h>> {
        self.element().load(self.as_slice()?.get(index.checked_mul(self.element().size())?..)?, agent)
    }

    /// Stores a value that has been converted already, unless the index is out of bounds.
    #[inline]
    pub fn set(self, index: usize, value: Raw) {
        let cells =
            self.as_slice().zip(index.checked_mul(self.element().size())).and_then(|(cells, start)| cells.get(start..));
        cells.and_then(|cells| self.element().store(cells, value));
    }
}
