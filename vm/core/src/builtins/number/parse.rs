//! `parseInt` and `parseFloat`, which read as much of a string as looks like a number.
use crate::agent::Completion;
use crate::builtins::string::leading_space;
use crate::cells::Units;
use crate::gc::Value;
use crate::object::{Args, Builtin, Conversions, Native};
use crate::string::Ropes;
use crate::upcalls::Vm;
use num_bigint::BigUint;
use num_traits::ToPrimitive;

pub static PARSE_INT: Builtin = Builtin::function(Native::new("parseInt", 2, parse_int), &[]);
pub static PARSE_FLOAT: Builtin = Builtin::function(Native::new("parseFloat", 1, parse_float), &[]);

/// An integer with this many significant digits overflows to infinity in any radix.
const INFINITE_DIGITS: usize = 1025;

/// Skips leading white space, and returns the sign and the text after it.
fn split_sign(text: Units) -> (f64, Units) {
    let start = leading_space(text);
    match ascii_at(text, start) {
        b'-' => (-1.0, text.slice(start + 1..text.len())),
        b'+' => (1.0, text.slice(start + 1..text.len())),
        _ => (1.0, text.slice(start..text.len())),
    }
}

/// The ASCII character at `index`, or 0 if there is none.
fn ascii_at(text: Units, index: usize) -> u8 {
    text.get(index).filter(|&unit| unit < 0x80).unwrap_or(0) as u8
}

fn parse_int(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    if let Some(int) = args[0].as_int().filter(|_| args[1].is_undefined() || args[1].as_int() == Some(10)) {
        return Ok(int.into());
    }
    let (text, radix) = (args[0].to_js_string(vm)?, args[1].to_uint32(vm)?);
    let (sign, text) = split_sign(text.raw(vm).units(vm));
    let (radix, start) = match radix {
        0 | 16 if ascii_at(text, 0) == b'0' && ascii_at(text, 1) | 0x20 == b'x' => (16, 2),
        0 => (10, 0),
        2..=36 => (radix, 0),
        _ => return Ok(f64::NAN.into()),
    };
    let digits = (start..).map_while(|index| char::from(ascii_at(text, index)).to_digit(radix));
    if digits.clone().next().is_none() {
        return Ok(f64::NAN.into());
    }
    let small = digits.clone().try_fold(0u64, |sum, digit| sum.checked_mul(radix.into())?.checked_add(digit.into()));
    let magnitude = small.map(|small| small as f64).or_else(|| {
        let significant = digits.skip_while(|&digit| digit == 0).take(INFINITE_DIGITS);
        BigUint::from_radix_be(&significant.map(|digit| digit as u8).collect::<Vec<_>>(), radix)?.to_f64()
    });
    Ok((sign * magnitude.unwrap_or(f64::INFINITY)).into())
}

fn parse_float(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let text = args[0].to_js_string(vm)?;
    let (sign, text) = split_sign(text.raw(vm).units(vm));
    if text.slice(0..text.len().min(8)) == Units::Latin1(b"Infinity") {
        return Ok((sign * f64::INFINITY).into());
    }
    let skip_digits = |start: usize| start + (start..).take_while(|&at| ascii_at(text, at).is_ascii_digit()).count();
    let mut end = skip_digits(0);
    if ascii_at(text, end) == b'.' {
        end = skip_digits(end + 1);
    }
    if ascii_at(text, end) | 0x20 == b'e' {
        let exponent = end + 1 + usize::from(matches!(ascii_at(text, end + 1), b'+' | b'-'));
        if ascii_at(text, exponent).is_ascii_digit() {
            end = skip_digits(exponent);
        }
    }
    Ok((sign * text.slice(0..end).to_str().parse().unwrap_or(f64::NAN)).into())
}
