//! BigInt conversions and arithmetic, on num-bigint.
use super::convert::split_radix;
use super::{Conversions, Describing, Hint};
use crate::agent::{Agent, Completion, Throw};
use crate::cells::{RawBigInt, RawString, Units};
use crate::gc::{Raw, Value};
use crate::string::Ropes;
use crate::upcalls::Vm;
use easy_ext::ext;
use num_bigint::{BigInt, BigUint, Sign};
use num_traits::{Euclid, FromPrimitive, Signed, ToPrimitive, Zero};
use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
}

/// Small enough that one operation, which cannot be interrupted, takes tens of milliseconds at most.
pub const MAX_BIGINT_BITS: u64 = 1 << 20;

#[ext(BigIntOps)]
impl<'h> RawBigInt<'h> {
    pub fn from_big(value: &BigInt, agent: &'h Agent) -> Completion<RawBigInt<'h>> {
        if value.bits() > MAX_BIGINT_BITS {
            return Err(too_big(agent));
        }
        Ok(RawBigInt::from_digits(value.is_negative(), value.iter_u64_digits(), agent))
    }

    pub fn from_i128(value: i128, agent: &'h Agent) -> Self {
        let magnitude = value.unsigned_abs();
        let (digits, count) =
            ([magnitude as u64, (magnitude >> 64) as u64], (128 - magnitude.leading_zeros()).div_ceil(64));
        RawBigInt::from_digits(value < 0, digits.into_iter().take(count as usize), agent)
    }

    pub fn to_big(self) -> BigInt {
        let halves = self.digits().iter().flat_map(|&digit| [digit as u32, (digit >> 32) as u32]);
        BigInt::new(if self.is_negative() { Sign::Minus } else { Sign::Plus }, halves.collect())
    }

    /// The value modulo 2^64.
    pub fn low_bits(self) -> u64 {
        let low = self.digits().first().copied().unwrap_or(0);
        if self.is_negative() { low.wrapping_neg() } else { low }
    }

    pub fn compare(self, other: Self) -> Ordering {
        let (a, b) = (self.digits(), other.digits());
        let magnitudes = a.len().cmp(&b.len()).then_with(|| a.iter().rev().cmp(b.iter().rev()));
        other.is_negative().cmp(&self.is_negative()).then(if self.is_negative() {
            magnitudes.reverse()
        } else {
            magnitudes
        })
    }

    pub fn compare_to_number(self, number: f64) -> Option<Ordering> {
        match BigInt::from_f64(number.trunc()) {
            Some(whole) => Some(self.to_big().cmp(&whole).then(0.0.partial_cmp(&number.fract())?)),
            None => 0.0.partial_cmp(&number),
        }
    }

    /// Parses digits that have already been validated, with an optional sign.
    pub fn from_text(digits: &str, radix: u32, agent: &'h Agent) -> Completion<RawBigInt<'h>> {
        if digits.trim_start_matches(['+', '-', '0']).len() as u64 * u64::from(radix.ilog2()) > MAX_BIGINT_BITS + 8 {
            return Err(too_big(agent));
        }
        let sign = if digits.starts_with('-') { Sign::Minus } else { Sign::Plus };
        let magnitude = read_digits(digits.trim_start_matches(['+', '-', '0']).as_bytes(), radix);
        RawBigInt::from_big(&BigInt::from_biguint(sign, magnitude), agent)
    }

    /// Formats the number in this radix. This is by far the slowest operation, so it polls.
    pub fn to_text(self, radix: u32, agent: &Agent) -> Completion<String> {
        let mut text = String::from(if self.is_negative() { "-" } else { "" });
        write_digits(self.to_big().magnitude(), radix, 0, &mut text, agent).map(|()| text)
    }

    /// `StringToBigInt`.
    pub fn parse(units: Units, agent: &'h Agent) -> Completion<Option<RawBigInt<'h>>> {
        let (radix, text) = split_radix(units);
        let unsigned = text.strip_prefix(['+', '-']).filter(|rest| radix == 10 && !rest.is_empty()).unwrap_or(&text);
        unsigned
            .chars()
            .all(|digit| digit.is_digit(radix))
            .then(|| RawBigInt::from_text(&text, radix, agent))
            .transpose()
    }

    pub fn apply(self, operator: Arithmetic, other: Self, agent: &'h Agent) -> Completion<RawBigInt<'h>> {
        if let Some(result) = self.small().zip(other.small()).and_then(|(a, b)| apply_small(operator, a, b)) {
            return Ok(RawBigInt::from_i128(result, agent));
        }
        let (a, b) = (self.to_big(), other.to_big());
        let result = match operator {
            Arithmetic::Add => a + b,
            Arithmetic::Subtract => a - b,
            Arithmetic::Multiply if a.bits() + b.bits() > MAX_BIGINT_BITS + 1 => return Err(too_big(agent)),
            Arithmetic::Multiply => a * b,
            Arithmetic::Divide | Arithmetic::Remainder if b.is_zero() => {
                return Err(agent.range_error("Division by zero"));
            }
            Arithmetic::Divide => a / b,
            Arithmetic::Remainder => a % b,
            Arithmetic::Power if b.is_negative() => return Err(agent.range_error("Exponent must be non-negative")),
            Arithmetic::Power if a.bits() <= 1 && !b.is_zero() => a.pow(2 - u32::from(b.bit(0))),
            Arithmetic::Power => {
                let fits = |exponent: &u32| a.bits().saturating_sub(1) * u64::from(*exponent) <= MAX_BIGINT_BITS;
                a.pow(b.to_u32().filter(fits).ok_or_else(|| too_big(agent))?)
            }
            Arithmetic::BitAnd => a & b,
            Arithmetic::BitOr => a | b,
            Arithmetic::BitXor => a ^ b,
            Arithmetic::ShiftLeft | Arithmetic::ShiftRight => {
                let distance = b.magnitude().to_u64().unwrap_or(u64::MAX).min(MAX_BIGINT_BITS + 1);
                if (operator == Arithmetic::ShiftLeft) != b.is_negative() { a << distance } else { a >> distance }
            }
            Arithmetic::ShiftRightUnsigned => {
                return Err(agent.type_error("BigInts have no unsigned right shift, use >> instead"));
            }
        };
        RawBigInt::from_big(&result, agent)
    }
}

#[ext]
impl<'h> RawBigInt<'h> {
    /// The value as an `i128`, if it fits.
    #[inline]
    fn small(self) -> Option<i128> {
        let magnitude = match *self.digits() {
            [] => 0,
            [low] => i128::from(low),
            [low, high] => i128::from(i64::try_from(high).ok()?) << 64 | i128::from(low),
            _ => return None,
        };
        Some(if self.is_negative() { -magnitude } else { magnitude })
    }
}

/// Numbers with more digits than this are converted in halves, which is several times faster and allows polling.
const MAX_DIRECT_DIGITS: usize = 4096;

fn read_digits(digits: &[u8], radix: u32) -> BigUint {
    if digits.len() <= MAX_DIRECT_DIGITS || radix.is_power_of_two() {
        return BigUint::parse_bytes(digits, radix).unwrap_or_default();
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    read_digits(high, radix) * BigUint::from(radix).pow(low.len() as u32) + read_digits(low, radix)
}

/// Appends the digits of `value`, padded with zeros to `width`.
fn write_digits(value: &BigUint, radix: u32, width: usize, text: &mut String, agent: &Agent) -> Completion<()> {
    let count = (value.bits() as f64 / f64::from(radix).log2()) as usize;
    if count <= MAX_DIRECT_DIGITS || radix.is_power_of_two() {
        let digits = value.to_str_radix(radix);
        text.extend(std::iter::repeat_n('0', width.saturating_sub(digits.len())));
        text.push_str(&digits);
        return Ok(());
    }
    let (high, low) = value.div_rem_euclid(&BigUint::from(radix).pow(count as u32 / 2));
    agent.poll_without_collecting()?;
    write_digits(&high, radix, width.saturating_sub(count / 2), text, agent)?;
    write_digits(&low, radix, count / 2, text, agent)
}

fn apply_small(operator: Arithmetic, a: i128, b: i128) -> Option<i128> {
    match operator {
        Arithmetic::Add => a.checked_add(b),
        Arithmetic::Subtract => a.checked_sub(b),
        Arithmetic::Multiply => a.checked_mul(b),
        Arithmetic::Divide => a.checked_div(b),
        Arithmetic::Remainder => a.checked_rem(b),
        Arithmetic::BitAnd => Some(a & b),
        Arithmetic::BitOr => Some(a | b),
        Arithmetic::BitXor => Some(a ^ b),
        Arithmetic::ShiftLeft if (0..127).contains(&b) => a.checked_mul(1 << b),
        Arithmetic::ShiftRight if (0..127).contains(&b) => Some(a >> b),
        _ => None,
    }
}

fn too_big(agent: &Agent) -> Throw {
    agent.range_error("Maximum BigInt size exceeded")
}

#[ext(ToBigInt)]
impl Value {
    /// `ToBigInt`.
    pub fn to_bigint(&self, vm: &mut Vm) -> Completion {
        let primitive = self.to_primitive(Hint::Number, vm)?;
        let raw: Raw = primitive.raw(vm);
        let message = || format!("Cannot convert {} to a BigInt", vm.describe(raw));
        match (raw.as_boolean(), raw.cast::<RawString>()) {
            _ if raw.is_bigint() => Ok(primitive),
            (Some(boolean), _) => Ok(vm.root(RawBigInt::from_i128(boolean.into(), vm))),
            (_, Some(text)) => {
                RawBigInt::parse(text.units(vm), vm)?.map(|it| vm.root(it)).ok_or_else(|| vm.syntax_error(message()))
            }
            _ => Err(vm.type_error(message())),
        }
    }
}
