//! BigInt conversions and arithmetic, on num-bigint.
mod large;
mod transform;

use super::convert::split_radix;
use super::{Conversions, Describing, Hint};
use crate::agent::{Agent, Completion, Throw, price};
use crate::cells::{RawBigInt, RawString, Units};
use crate::gc::{Raw, Value};
use crate::string::{Ropes, Strings};
use crate::upcalls::Vm;
use easy_ext::ext;
use large::Calculator;
use num_bigint::{BigInt, Sign};
use num_traits::{FromPrimitive, Signed, ToPrimitive, Zero};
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

/// The same as in V8.
pub const MAX_BIGINT_BITS: u64 = 1 << 30;

#[ext(BigIntOps)]
impl<'h> RawBigInt<'h> {
    pub fn from_big(value: &BigInt, agent: &'h Agent) -> Completion<RawBigInt<'h>> {
        RawBigInt::reserve(value.bits(), agent)?;
        Ok(RawBigInt::from_digits(value.is_negative(), value.iter_u64_digits(), agent))
    }

    /// Checks that a result of this size is allowed, and that the heap can hold it.
    pub fn reserve(bits: u64, agent: &Agent) -> Completion<()> {
        if bits > MAX_BIGINT_BITS { Err(too_big(agent)) } else { agent.reserve((bits / 8) as usize) }
    }

    /// The number of bits in the magnitude.
    pub fn bit_length(self) -> u64 {
        self.digits().last().map_or(0, |last| 64 * self.digits().len() as u64 - u64::from(last.leading_zeros()))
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
        if number.is_finite() && self.bit_length() > f64::MAX_EXP as u64 {
            return Some(if self.is_negative() { Ordering::Less } else { Ordering::Greater });
        }
        match BigInt::from_f64(number.trunc()) {
            Some(whole) => Some(self.to_big().cmp(&whole).then(0.0.partial_cmp(&number.fract())?)),
            None => 0.0.partial_cmp(&number),
        }
    }

    /// Parses digits that have already been validated, with an optional sign.
    pub fn from_text(digits: &str, radix: u32, agent: &'h Agent) -> Completion<RawBigInt<'h>> {
        let sign = if digits.starts_with('-') { Sign::Minus } else { Sign::Plus };
        let digits = digits.trim_start_matches(['+', '-', '0']).as_bytes();
        let digit = |byte: &u8| char::from(*byte).to_digit(radix).map(i128::from);
        let add = |sum: i128, byte| (sum < 1 << 120).then(|| Some(sum * i128::from(radix) + digit(byte)?))?;
        if let Some(small) = digits.iter().try_fold(0, add) {
            agent.charge(price::BIGINT_DIGIT, digits.len());
            return Ok(RawBigInt::from_i128(if sign == Sign::Minus { -small } else { small }, agent));
        }
        let fewest_bits = (digits.len().saturating_sub(1) as f64 * f64::from(radix).log2()) as u64;
        RawBigInt::reserve(fewest_bits, agent)?;
        agent.charge(price::BIGINT_PRODUCT, 100 + digits.len() + digit_products(digits.len() / 19, digits.len() / 19));
        let magnitude = Calculator::for_bits(fewest_bits, agent)?.read(digits, radix)?;
        RawBigInt::from_big(&BigInt::from_biguint(sign, magnitude), agent)
    }

    pub fn to_text(self, radix: u32, agent: &Agent) -> Completion<String> {
        if let Some(small) = self.small().filter(|_| radix == 10) {
            agent.charge(price::DOUBLE_TEXT, 1);
            return Ok(itoa::Buffer::new().format(small).into());
        }
        let most_digits = (self.bit_length() as f64 / f64::from(radix).log2()) as usize + 2;
        agent.reserve_string(most_digits, false)?;
        let calculator = Calculator::for_bits(self.bit_length(), agent)?;
        agent.charge(price::BIGINT_DIGIT, 25 + most_digits);
        agent.charge(price::BIGINT_PRODUCT, 4 * digit_products(self.digits().len(), self.digits().len()));
        let mut text = String::with_capacity(most_digits);
        text.extend(self.is_negative().then_some('-'));
        calculator.write(self.to_big().magnitude(), radix, most_digits, &mut text).map(|()| text)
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
        agent.charge(price::SMALL_BIGINT, 1);
        if let Some(result) = self.small().zip(other.small()).and_then(|(a, b)| apply_small(operator, a, b)) {
            return Ok(RawBigInt::from_i128(result, agent));
        }
        let result_bits = self.fewest_result_bits(operator, other);
        RawBigInt::reserve(result_bits, agent)?;
        let calculator = Calculator::for_bits(result_bits.max(self.bit_length()).max(other.bit_length()), agent)?;
        self.charge_arithmetic(operator, other, result_bits, agent);
        let (a, b) = (self.to_big(), other.to_big());
        let result = match operator {
            Arithmetic::Add => a + b,
            Arithmetic::Subtract => a - b,
            Arithmetic::Multiply => {
                BigInt::from_biguint(a.sign() * b.sign(), calculator.multiply(a.magnitude(), b.magnitude())?)
            }
            Arithmetic::Divide | Arithmetic::Remainder if b.is_zero() => {
                return Err(agent.range_error("Division by zero"));
            }
            Arithmetic::Divide => {
                BigInt::from_biguint(a.sign() * b.sign(), calculator.divide(a.magnitude(), b.magnitude())?.0)
            }
            Arithmetic::Remainder => BigInt::from_biguint(a.sign(), calculator.divide(a.magnitude(), b.magnitude())?.1),
            Arithmetic::Power if b.is_negative() => return Err(agent.range_error("Exponent must be non-negative")),
            Arithmetic::Power if a.bits() <= 1 && !b.is_zero() => a.pow(2 - u32::from(b.bit(0))),
            Arithmetic::Power => {
                let magnitude = calculator.power(a.magnitude(), b.to_u32().ok_or_else(|| too_big(agent))?)?;
                BigInt::from_biguint(if b.bit(0) { a.sign() } else { Sign::Plus }, magnitude)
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
    /// A close lower bound on the size of a result that can be much larger than its operands. It is 0 for the others.
    fn fewest_result_bits(self, operator: Arithmetic, other: Self) -> u64 {
        let Some(&leading) = self.digits().last() else { return 0 };
        let amount = if other.digits().len() > 1 { u64::MAX } else { other.digits().first().copied().unwrap_or(0) };
        match (operator, other.is_negative()) {
            (Arithmetic::Multiply, _) if amount != 0 => self.bit_length() + other.bit_length() - 1,
            (Arithmetic::Power, false) => {
                let logarithm = (leading as f64).log2() + 64.0 * (self.digits().len() - 1) as f64;
                (logarithm * amount as f64) as u64
            }
            (Arithmetic::ShiftLeft, false) | (Arithmetic::ShiftRight, true) => self.bit_length().saturating_add(amount),
            _ => 0,
        }
    }

    fn charge_arithmetic(self, operator: Arithmetic, other: Self, result_bits: u64, agent: &Agent) {
        let (a, b, result) = (self.digits().len(), other.digits().len(), (result_bits / 64) as usize);
        agent.charge(price::BIGINT_DIGIT, 15 + a + b + result / 2);
        agent.charge_with(price::BIGINT_PRODUCT, || match operator {
            Arithmetic::Multiply => digit_products(a, b),
            Arithmetic::Divide | Arithmetic::Remainder => 2 * digit_products(a.saturating_sub(b) + 1, b + 2),
            Arithmetic::Power => digit_products(result / 2, result / 2),
            _ => 0,
        });
    }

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

/// About how many products of digits it takes to multiply numbers of these lengths. Long ones are split.
fn digit_products(a: usize, b: usize) -> usize {
    let shorter = a.min(b);
    a.max(b) * shorter.min((32 * shorter).isqrt())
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
