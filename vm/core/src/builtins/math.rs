//! [Math](https://tc39.es/ecma262/#sec-math-object).
use crate::abstract_ops::{IteratorRecord, operators};
use crate::agent::Completion;
use crate::gc::Value;
use crate::object::{Args, Builtin, Conversions, Describing, FastCall, PropertySpec};
use crate::upcalls::Vm;
use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};
use std::cell::Cell;
use std::f64::consts;
use std::hash::{BuildHasher, RandomState};

pub static MATH: Builtin = Builtin::object("Math", &[PROPERTIES]);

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

static PROPERTIES: &[PropertySpec] = &[
    PropertySpec::fast("abs", 1, unary!(f64::abs), FastCall::MathAbs),
    PropertySpec::method("acos", 1, unary!(libm::acos)),
    PropertySpec::method("acosh", 1, unary!(acosh)),
    PropertySpec::method("asin", 1, unary!(libm::asin)),
    PropertySpec::method("asinh", 1, unary!(libm::asinh)),
    PropertySpec::method("atan", 1, unary!(libm::atan)),
    PropertySpec::method("atanh", 1, unary!(libm::atanh)),
    PropertySpec::method("atan2", 2, binary!(libm::atan2)),
    PropertySpec::method("cbrt", 1, unary!(libm::cbrt)),
    PropertySpec::method("ceil", 1, unary!(f64::ceil)),
    PropertySpec::method("clz32", 1, |_, args, vm| Ok(args[0].to_uint32(vm)?.leading_zeros().into())),
    PropertySpec::method("cos", 1, unary!(libm::cos)),
    PropertySpec::method("cosh", 1, unary!(libm::cosh)),
    PropertySpec::method("exp", 1, unary!(f64::exp)),
    PropertySpec::method("expm1", 1, unary!(libm::expm1)),
    PropertySpec::method("f16round", 1, unary!(f16round)),
    PropertySpec::fast("floor", 1, unary!(f64::floor), FastCall::MathFloor),
    PropertySpec::method("fround", 1, unary!(|number| f64::from(number as f32))),
    PropertySpec::method("hypot", 2, |_, args, vm| fold(args, 0.0, libm::hypot, vm)),
    PropertySpec::fast("imul", 2, imul, FastCall::MathImul),
    PropertySpec::method("log", 1, unary!(libm::log)),
    PropertySpec::method("log1p", 1, unary!(libm::log1p)),
    PropertySpec::method("log10", 1, unary!(libm::log10)),
    PropertySpec::method("log2", 1, unary!(libm::log2)),
    PropertySpec::fast("max", 2, |_, args, vm| fold(args, f64::NEG_INFINITY, maximum, vm), FastCall::MathMax),
    PropertySpec::fast(
        "min",
        2,
        |_, args, vm| fold(args, f64::INFINITY, |a, b| -maximum(-a, -b), vm),
        FastCall::MathMin,
    ),
    PropertySpec::method("pow", 2, binary!(operators::power)),
    PropertySpec::method("random", 0, |_, _, vm| Ok(vm.builtins.random.get().fraction().into())),
    PropertySpec::method("round", 1, unary!(round)),
    PropertySpec::method("sign", 1, unary!(|number: f64| if number == 0.0 { number } else { number.signum() })),
    PropertySpec::method("sin", 1, unary!(libm::sin)),
    PropertySpec::method("sinh", 1, unary!(libm::sinh)),
    PropertySpec::fast("sqrt", 1, unary!(f64::sqrt), FastCall::MathSqrt),
    PropertySpec::method("sumPrecise", 1, sum_precise),
    PropertySpec::method("tan", 1, unary!(libm::tan)),
    PropertySpec::method("tanh", 1, unary!(libm::tanh)),
    PropertySpec::method("trunc", 1, unary!(f64::trunc)),
    PropertySpec::Number("E", consts::E),
    PropertySpec::Number("LN10", consts::LN_10),
    PropertySpec::Number("LN2", consts::LN_2),
    PropertySpec::Number("LOG10E", consts::LOG10_E),
    PropertySpec::Number("LOG2E", consts::LOG2_E),
    PropertySpec::Number("PI", consts::PI),
    PropertySpec::Number("SQRT1_2", consts::FRAC_1_SQRT_2),
    PropertySpec::Number("SQRT2", consts::SQRT_2),
    PropertySpec::tag("Math"),
];

fn fold(args: &Args, first: f64, combine: impl Fn(f64, f64) -> f64, vm: &mut Vm) -> Completion {
    args.0.iter().try_fold(first, |total, argument| Ok(combine(total, argument.to_number(vm)?))).map(Value::from)
}

/// Unlike `f64::max`, this propagates NaN and treats 0 as greater than -0.
fn maximum(a: f64, b: f64) -> f64 {
    if a > b || a.is_nan() || a == b && b.is_sign_negative() { a } else { b }
}

fn imul(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    Ok(args[0].to_int32(vm)?.wrapping_mul(args[1].to_int32(vm)?).into())
}

/// Checks the domain first, because libm ignores the sign of a large argument.
fn acosh(number: f64) -> f64 {
    if number < 1.0 { f64::NAN } else { libm::acosh(number) }
}

/// `Math.round`: ties round up. Adding 0.5 and flooring would round twice.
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
pub struct Xorshift(Cell<[u64; 2]>);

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

/// Every finite double is an integer multiple of 2 to this power, so a sum can be kept exactly as a big integer.
const SMALLEST_EXPONENT: i32 = -1074;

fn sum_precise(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    // `special` sums the zeros, infinities and NaNs, which `steps` cannot represent.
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
    // Fold the dropped bits into a sticky lowest bit, so that the result is rounded only once.
    let dropped = steps.bits().saturating_sub(64);
    let kept = (steps.magnitude() >> dropped).to_u64().unwrap_or(u64::MAX) | u64::from(trailing_zeros < dropped);
    let magnitude = libm::scalbn(kept as f64, dropped as i32 + SMALLEST_EXPONENT);
    Ok(if steps.is_negative() { -magnitude } else { magnitude }.into())
}
