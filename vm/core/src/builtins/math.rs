//! [Math](https://tc39.es/ecma262/#sec-math-object).
use crate::heap::Value;
use crate::object::{Args, FastCall};
use crate::runtime::{Builtin, IteratorRecord, Js, Row, Vm, operators};
use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};
use std::cell::Cell;
use std::f64::consts;
use std::hash::{BuildHasher, RandomState};

pub static MATH: Builtin = Builtin::object("Math", &[ROWS]);

macro_rules! unary {
    ($function:expr) => {
        |_, args, vm| Ok($function(args[0].to_number(vm)?).into())
    };
}

macro_rules! binary {
    ($function:expr) => {
        |_, args, vm| Ok($function(args[0].to_number(vm)?, args[1].to_number(vm)?).into())
    };
}

static ROWS: &[Row] = &[
    Row::fast("abs", 1, unary!(f64::abs), FastCall::MathAbs),
    Row::method("acos", 1, unary!(libm::acos)),
    Row::method("acosh", 1, unary!(acosh)),
    Row::method("asin", 1, unary!(libm::asin)),
    Row::method("asinh", 1, unary!(libm::asinh)),
    Row::method("atan", 1, unary!(libm::atan)),
    Row::method("atanh", 1, unary!(libm::atanh)),
    Row::method("atan2", 2, binary!(libm::atan2)),
    Row::method("cbrt", 1, unary!(libm::cbrt)),
    Row::method("ceil", 1, unary!(f64::ceil)),
    Row::method("clz32", 1, |_, args, vm| Ok(args[0].to_uint32(vm)?.leading_zeros().into())),
    Row::method("cos", 1, unary!(libm::cos)),
    Row::method("cosh", 1, unary!(libm::cosh)),
    Row::method("exp", 1, unary!(f64::exp)),
    Row::method("expm1", 1, unary!(libm::expm1)),
    Row::method("f16round", 1, unary!(f16round)),
    Row::fast("floor", 1, unary!(f64::floor), FastCall::MathFloor),
    Row::method("fround", 1, unary!(|number| f64::from(number as f32))),
    Row::method("hypot", 2, |_, args, vm| fold(args, 0.0, libm::hypot, vm)),
    Row::fast("imul", 2, imul, FastCall::MathImul),
    Row::method("log", 1, unary!(libm::log)),
    Row::method("log1p", 1, unary!(libm::log1p)),
    Row::method("log10", 1, unary!(libm::log10)),
    Row::method("log2", 1, unary!(libm::log2)),
    Row::fast("max", 2, |_, args, vm| fold(args, f64::NEG_INFINITY, maximum, vm), FastCall::MathMax),
    Row::fast("min", 2, |_, args, vm| fold(args, f64::INFINITY, |a, b| -maximum(-a, -b), vm), FastCall::MathMin),
    Row::method("pow", 2, binary!(operators::power)),
    Row::method("random", 0, |_, _, vm| Ok(vm.local::<Xorshift>().fraction().into())),
    Row::method("round", 1, unary!(round)),
    Row::method("sign", 1, unary!(|number: f64| if number == 0.0 { number } else { number.signum() })),
    Row::method("sin", 1, unary!(libm::sin)),
    Row::method("sinh", 1, unary!(libm::sinh)),
    Row::fast("sqrt", 1, unary!(f64::sqrt), FastCall::MathSqrt),
    Row::method("sumPrecise", 1, sum_precise),
    Row::method("tan", 1, unary!(libm::tan)),
    Row::method("tanh", 1, unary!(libm::tanh)),
    Row::method("trunc", 1, unary!(f64::trunc)),
    Row::Number("E", consts::E),
    Row::Number("LN10", consts::LN_10),
    Row::Number("LN2", consts::LN_2),
    Row::Number("LOG10E", consts::LOG10_E),
    Row::Number("LOG2E", consts::LOG2_E),
    Row::Number("PI", consts::PI),
    Row::Number("SQRT1_2", consts::FRAC_1_SQRT_2),
    Row::Number("SQRT2", consts::SQRT_2),
    Row::tag("Math"),
];

fn fold(args: &Args, first: f64, combine: impl Fn(f64, f64) -> f64, vm: &mut Vm) -> Js {
    args.0.iter().try_fold(first, |total, argument| Ok(combine(total, argument.to_number(vm)?))).map(Value::from)
}

/// Unlike `f64::max`, this passes NaN on and puts 0 above -0.
fn maximum(a: f64, b: f64) -> f64 {
    if a > b || a.is_nan() || a == b && b.is_sign_negative() { a } else { b }
}

fn imul(_: &Value, args: &Args, vm: &mut Vm) -> Js {
    Ok(args[0].to_int32(vm)?.wrapping_mul(args[1].to_int32(vm)?).into())
}

/// libm looks only at the magnitude of a large argument.
fn acosh(number: f64) -> f64 {
    if number < 1.0 { f64::NAN } else { libm::acosh(number) }
}

/// Halves go up. Adding a half first would round twice.
fn round(number: f64) -> f64 {
    let above = number.ceil();
    if above - 0.5 > number { above - 1.0 } else { above }
}

fn f16round(number: f64) -> f64 {
    if number.abs() >= 65520.0 {
        return number * f64::INFINITY;
    }
    let spacing = libm::scalbn(1.0, libm::ilogb(number).max(-14) - 10);
    (number / spacing).round_ties_even() * spacing
}

/// The state of xorshift128+.
struct Xorshift(Cell<[u64; 2]>);

impl Default for Xorshift {
    fn default() -> Xorshift {
        let seeds = RandomState::new();
        Xorshift(Cell::new([seeds.hash_one(0), seeds.hash_one(1) | 1]))
    }
}

impl Xorshift {
    fn fraction(&self) -> f64 {
        let [older, newer] = self.0.get();
        let mixed = older ^ older << 23;
        let next = mixed ^ mixed >> 17 ^ newer ^ newer >> 26;
        self.0.set([newer, next]);
        (next.wrapping_add(newer) >> 11) as f64 / (1u64 << 53) as f64
    }
}

/// Every finite double is a whole number of steps of 2 to this power, so their sum can be kept exactly.
const SMALLEST_EXPONENT: i32 = -1074;

fn sum_precise(_: &Value, args: &Args, vm: &mut Vm) -> Js {
    // `special` adds up the zeros, infinities and NaNs, which decide the result where the steps do not.
    let (mut steps, mut special) = (BigInt::ZERO, -0.0);
    IteratorRecord::new(&args[0], vm)?.for_each(vm, |item, vm| {
        let number = item.as_number().ok_or_else(|| vm.is_not(&item, "a number"))?;
        if number == 0.0 || !number.is_finite() {
            special += number;
        } else {
            let exponent = (libm::ilogb(number) - 52).max(SMALLEST_EXPONENT);
            steps += BigInt::from(libm::scalbn(number, -exponent) as i64) << (exponent - SMALLEST_EXPONENT);
            special += 0.0;
        }
        Ok(())
    })?;
    let Some(trailing_zeros) = steps.trailing_zeros().filter(|_| special == 0.0) else { return Ok(special.into()) };
    // The lowest bit that is kept stands for all that are dropped, so there is only one rounding.
    let dropped = steps.bits().saturating_sub(64);
    let kept = (steps.magnitude() >> dropped).to_u64().unwrap_or(u64::MAX) | u64::from(trailing_zeros < dropped);
    let magnitude = libm::scalbn(kept as f64, dropped as i32 + SMALLEST_EXPONENT);
    Ok(if steps.is_negative() { -magnitude } else { magnitude }.into())
}
