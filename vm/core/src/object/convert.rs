//! The specification's type conversions.
use super::{
    BigIntOps, Calling, InternalMethods, KeyConversions, Keys, PrimitivePrototypes, PropertyAccess, PropertyKey,
    TypeChecks,
};
use crate::agent::{Agent, Completion, price};
use crate::cells::{
    AsObject, AsString, JsString, Key, Object, RawBigInt, RawObject, RawString, Units, Wrapper, flags, names,
};
use crate::gc::{Raw, Value};
use crate::interrupts::Interrupt;
use crate::string::{AppendTo, Interning, Ropes, Strings};
use crate::upcalls::Vm;
use easy_ext::ext;
use num_bigint::BigUint;
use num_traits::ToPrimitive;
use std::borrow::Cow;

const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hint {
    Default,
    Number,
    String,
}

/// `ToInt32` of a number. It makes no call, so the interpreter can use it.
#[inline(always)]
pub fn wrap_to_int32(number: f64) -> i32 {
    let bits = number.to_bits();
    // How far the 53-bit integer significand is shifted to the left.
    let shift = (bits >> 52 & 0x7FF) as i32 - 1075;
    let significand = bits & ((1 << 52) - 1) | 1 << 52;
    let magnitude = match shift {
        -52..0 => significand >> -shift,
        0..32 => significand << shift,
        _ => 0,
    } as i32;
    if (bits as i64) < 0 { magnitude.wrapping_neg() } else { magnitude }
}

/// White space or a line terminator.
pub fn is_white_space(unit: u16) -> bool {
    matches!(unit, 0x09..=0x0D | 0x20 | 0xA0 | 0x1680 | 0x2000..=0x200A | 0x2028 | 0x2029 | 0x202F | 0x205F | 0x3000 | 0xFEFF)
}

/// Trims a numeric string, and returns its radix and the text after any radix prefix.
pub(super) fn split_radix(units: Units<'_>) -> (u32, Cow<'_, str>) {
    let start = units.iter().position(|unit| !is_white_space(unit)).unwrap_or(units.len());
    let end = units.iter().rposition(|unit| !is_white_space(unit)).map_or(start, |last| last + 1);
    let text = units.slice(start..end);
    let radix =
        match [0, 1].map(|index| text.get(index).filter(|_| text.len() > 2).and_then(|unit| u8::try_from(unit).ok())) {
            [Some(b'0'), Some(b'x' | b'X')] => 16,
            [Some(b'0'), Some(b'o' | b'O')] => 8,
            [Some(b'0'), Some(b'b' | b'B')] => 2,
            _ => return (10, text.to_str()),
        };
    (radix, text.slice(2..text.len()).to_str())
}

/// `StringToNumber`.
pub fn parse_number(units: Units) -> f64 {
    if let Some(index) = units.as_index() {
        return index as f64;
    }
    let (radix, text) = split_radix(units);
    if radix != 10 {
        let whole =
            text.chars().all(|digit| digit.is_digit(radix)).then(|| BigUint::parse_bytes(text.as_bytes(), radix));
        return whole.flatten().and_then(|whole| whole.to_f64()).unwrap_or(f64::NAN);
    }
    match &*text {
        "" => 0.0,
        "Infinity" | "+Infinity" => f64::INFINITY,
        "-Infinity" => f64::NEG_INFINITY,
        // Rust's parser would also accept words such as "inf".
        _ if text.bytes().any(|byte| byte.is_ascii_alphabetic() && byte | 0x20 != b'e') => f64::NAN,
        _ => text.parse().unwrap_or(f64::NAN),
    }
}

#[ext(RawConversions)]
impl Raw<'_> {
    #[inline(always)]
    pub fn to_boolean(self) -> bool {
        if self == Raw::TRUE || self.is_object() {
            true
        } else if self.bits() <= Raw::FALSE.bits() {
            false
        } else if let Some(int) = self.as_int() {
            int != 0
        } else if let Some(number) = self.as_number() {
            number.abs() > 0.0
        } else if let Some(string) = self.cast::<RawString>() {
            string.len() != 0
        } else if let Some(bigint) = self.cast::<RawBigInt>() {
            !bigint.digits().is_empty()
        } else {
            self.is_symbol()
        }
    }

    /// The result of `typeof`.
    #[inline(always)]
    pub fn type_name(self) -> Key<'static> {
        match self.cast::<RawObject>() {
            Some(object) if object.has_flag(flags::CALLABLE) => names::function,
            Some(_) => names::object,
            None if self.is_number() => names::number,
            None if self.is_string() => names::string,
            None if self.is_boolean() => names::boolean,
            None if self.is_null() => names::object,
            None if self.is_symbol() => names::symbol,
            None if self.is_bigint() => names::bigint,
            None => names::undefined,
        }
    }
}

#[ext(PrimitiveStrings)]
impl Agent {
    /// `ToString`, for anything but an object or a symbol.
    #[inline(always)]
    pub fn primitive_string<'h>(&'h self, value: Raw<'h>) -> Option<RawString<'h>> {
        value.cast().or_else(|| self.spell_primitive(value))
    }
}

#[ext]
impl Agent {
    fn spell_primitive<'h>(&'h self, value: Raw<'h>) -> Option<RawString<'h>> {
        let name = |key: Key| Some(self.atom_string(key.atom_unchecked()));
        match value {
            _ if value.is_number() => value.as_number().map(|number| {
                self.charge(if number.fract() == 0.0 { price::INTEGER_TEXT } else { price::DOUBLE_TEXT }, 1);
                self.number_string(number)
            }),
            Raw::UNDEFINED => name(names::undefined),
            Raw::NULL => name(names::null),
            Raw::TRUE => name(names::true_),
            Raw::FALSE => name(names::false_),
            _ => value.cast::<RawBigInt>().map(|bigint| self.spell_bigint(bigint)),
        }
    }

    fn spell_bigint<'h>(&'h self, bigint: RawBigInt<'h>) -> RawString<'h> {
        self.string(&bigint.to_text(10, self).unwrap_or_else(|_| {
            // Only a termination makes this fail. It cannot be passed on from here, so the next safepoint resumes it.
            self.interrupts.raise(Interrupt::OVERRUN);
            "(interrupted)".into()
        }))
    }
}

#[ext(OrdinaryToPrimitive)]
impl Object {
    /// `OrdinaryToPrimitive`.
    pub fn ordinary_to_primitive(&self, hint: Hint, vm: &mut Vm) -> Completion {
        let order = if hint == Hint::String {
            [names::to_string, names::value_of]
        } else {
            [names::value_of, names::to_string]
        };
        for name in order {
            let method = self.get(name, vm)?;
            if method.is_callable(vm) {
                let result = method.call(self, &[], vm)?;
                if !result.is_object() {
                    return Ok(result);
                }
            }
        }
        Err(vm.type_error("Cannot convert object to primitive value"))
    }
}

#[ext(Conversions)]
impl Value {
    #[inline]
    pub fn to_boolean(&self, agent: &Agent) -> bool {
        self.raw(agent).to_boolean()
    }

    pub fn to_primitive(&self, hint: Hint, vm: &mut Vm) -> Completion {
        let Some(object) = self.as_object() else { return Ok(self.dup(vm)) };
        let Some(method) = self.get_method(names::symbol_to_primitive, vm)? else {
            return object.ordinary_to_primitive(hint, vm);
        };
        let hint = match hint {
            Hint::Default => names::default,
            Hint::Number => names::number,
            Hint::String => names::string,
        };
        let result = method.call(self, &[&hint.to_value(vm)], vm)?;
        if result.is_object() { Err(vm.type_error("Cannot convert object to primitive value")) } else { Ok(result) }
    }

    #[inline]
    pub fn to_number(&self, vm: &mut Vm) -> Completion<f64> {
        self.as_number().map_or_else(|| self.convert_to_number(vm), Ok)
    }

    /// `ToNumeric`: the result is a number or a BigInt.
    pub fn to_numeric(&self, vm: &mut Vm) -> Completion {
        let primitive = self.to_primitive(Hint::Number, vm)?;
        if primitive.is_bigint() { Ok(primitive) } else { primitive.to_number(vm).map(Value::from) }
    }

    /// `ToIntegerOrInfinity`.
    #[inline]
    pub fn to_integer(&self, vm: &mut Vm) -> Completion<f64> {
        match self.as_int() {
            Some(int) => Ok(int.into()),
            None => self.to_number(vm).map(|number| if number.is_nan() { 0.0 } else { number.trunc() + 0.0 }),
        }
    }

    #[inline]
    pub fn to_int32(&self, vm: &mut Vm) -> Completion<i32> {
        self.as_int().map_or_else(|| self.to_number(vm).map(wrap_to_int32), Ok)
    }

    #[inline]
    pub fn to_uint32(&self, vm: &mut Vm) -> Completion<u32> {
        self.to_int32(vm).map(|int| int as u32)
    }

    #[inline]
    pub fn to_length(&self, vm: &mut Vm) -> Completion<u64> {
        self.to_integer(vm).map(|integer| integer.min(MAX_SAFE_INTEGER) as u64)
    }

    /// `ToIndex`, with the RangeError "Invalid `what`".
    pub fn to_index(&self, what: &str, vm: &mut Vm) -> Completion<u64> {
        let integer = self.to_integer(vm)?;
        if (0.0..=MAX_SAFE_INTEGER).contains(&integer) {
            Ok(integer as u64)
        } else {
            Err(vm.range_error(format!("Invalid {what}")))
        }
    }

    /// A position in `0..=length` as `slice` takes it: from the end if negative, and `default` if undefined.
    #[inline]
    pub fn to_relative_index(&self, length: u64, default: u64, vm: &mut Vm) -> Completion<u64> {
        let relative = match self.as_int() {
            Some(int) => i64::from(int),
            None if self.is_undefined() => return Ok(default),
            None => self.to_integer(vm)? as i64,
        };
        Ok(if relative < 0 { length.saturating_sub(relative.unsigned_abs()) } else { length.min(relative as u64) })
    }

    /// `ToString`.
    #[inline]
    pub fn to_js_string(&self, vm: &mut Vm) -> Completion<JsString> {
        match self.as_string() {
            Some(string) => Ok(string.dup(vm)),
            None => self.convert_to_string(vm),
        }
    }

    /// `ToString`, as a Rust `String`.
    pub fn to_rust_string(&self, vm: &mut Vm) -> Completion<String> {
        let mut text = String::new();
        self.to_js_string(vm)?.raw(vm).append_to(&mut text, vm).map(|()| text)
    }

    /// `ToPropertyKey`.
    #[inline]
    pub fn to_key(&self, vm: &mut Vm) -> Completion<PropertyKey> {
        match vm.key_of(self.raw(vm)) {
            Some(key) => Ok(key.root(vm)),
            None => self.to_primitive(Hint::String, vm).map(|primitive| vm.listed_key(primitive.raw(vm)).root(vm)),
        }
    }

    #[inline]
    pub fn to_object(&self, agent: &Agent) -> Completion<Object> {
        if let Some(object) = self.as_object() {
            return Ok(object.dup(agent));
        }
        match agent.prototype_of_primitive(self.raw(agent)) {
            Some(prototype) => Ok(Wrapper::new(prototype, self.raw(agent), agent).root(agent)),
            None => Err(agent.type_error("Cannot convert undefined or null to object")),
        }
    }
}

#[ext]
impl Value {
    #[inline(never)]
    fn convert_to_number(&self, vm: &mut Vm) -> Completion<f64> {
        if let Some(string) = self.cast::<RawString>(vm) {
            vm.charge(price::SCANNED_UNIT, string.len());
            return Ok(parse_number(string.units(vm)));
        }
        match self.raw(vm) {
            Raw::UNDEFINED => Ok(f64::NAN),
            Raw::NULL | Raw::FALSE => Ok(0.0),
            Raw::TRUE => Ok(1.0),
            _ if self.is_object() => self.to_primitive(Hint::Number, vm)?.to_number(vm),
            _ if self.is_bigint() => Err(vm.type_error("Cannot convert a BigInt value to a number")),
            _ => Err(vm.type_error("Cannot convert a Symbol value to a number")),
        }
    }

    #[inline(never)]
    fn convert_to_string(&self, vm: &mut Vm) -> Completion<JsString> {
        let primitive = self.to_primitive(Hint::String, vm)?;
        if let Some(bigint) = primitive.cast::<RawBigInt>(vm) {
            return Ok(vm.string(&bigint.to_text(10, vm)?).root(vm));
        }
        let string = vm.primitive_string(primitive.raw(vm));
        string.map(|string| string.root(vm)).ok_or_else(|| vm.type_error("Cannot convert a Symbol value to a string"))
    }
}
