//! [Math](https://tc39.es/ecma262/#sec-math-object).
use crate::abstract_ops::{IteratorRecord, operators};
use crate::agent::Completion;
use crate::gc::Value;
use crate::object::{
    Args, Builtin, Conversions, Describing, FastCall, Formula, Native, NativeFn, PropertySpec, wrap_to_int32,
};
use crate::upcalls::Vm;
use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};
use std::cell::Cell;
use std::f64::consts;
use std::hash::{BuildHasher, RandomState};

pub static MATH: Builtin = Builtin::object("Math", &[PROPERTIES]);

const fn with_formula(name: &'static str, call: NativeFn, formula: Formula, fast: FastCall) -> PropertySpec {
    let length = if matches!(formula, Formula::Binary(_)) { 2 } else { 1 };
    PropertySpec::Method(Native { fast, formula, ..Native::new(name, length, call) })
}

macro_rules! unary {
    ($name:literal, $function:expr) => {
        unary!($name, $function, FastCall::None)
    };
    ($name:literal, $function:expr, $fast:expr) => {
        with_formula(
            $name,
            |_, args, vm| Ok($function(args[0].to_number(vm)?).into()),
            Formula::Unary($function),
            $fast,
        )
    };
}

macro_rules! binary {
    ($name:literal, $function:expr) => {
        with_formula(
            $name,
            |_, args, vm| Ok($function(args[0].to_number(vm)?, args[1].to_number(vm)?).into()),
            Formula::Binary($function),
            FastCall::None,
        )
    };
}

static PROPERTIES: &[PropertySpec] = &[
    unary!("abs", f64::abs, FastCall::MathAbs),
    unary!("acos", libm::acos),
    unary!("acosh", acosh),
    unary!("asin", libm::asin),
    unary!("asinh", libm::asinh),
    unary!("atan", libm::atan),
    unary!("atanh", libm::atanh),
    binary!("atan2", libm::atan2),
    unary!("cbrt", libm::cbrt),
    unary!("ceil", f64::ceil),
    unary!("clz32", |number| f64::from(wrap_to_int32(number).leading_zeros())),
    unary!("cos", libm::cos),
    unary!("cosh", libm::cosh),
    unary!("exp", f64::exp),
    unary!("expm1", libm::expm1),
    unary!("f16round", f16round),
    unary!("floor", f64::floor, FastCall::MathFloor),
    unary!("fround", |number| f64::from(number as f32)),
    PropertySpec::method("hypot", 2, |_, args, vm| fold(args, 0.0, libm::hypot, vm)),
    PropertySpec::fast("imul", 2, imul, FastCall::MathImul),
    unary!("log", libm::log),
    unary!("log1p", libm::log1p),
    unary!("log10", libm::log10),
    unary!("log2", libm::log2),
    with_formula(
        "max",
        |_, args, vm| fold(args, -f64::INFINITY, maximum, vm),
        Formula::Binary(maximum),
        FastCall::MathMax,
    ),
    with_formula(
        "min",
        |_, args, vm| fold(args, f64::INFINITY, minimum, vm),
        Formula::Binary(minimum),
        FastCall::MathMin,
    ),
    binary!("pow", operators::power),
    PropertySpec::method("random", 0, |_, _, vm| Ok(vm.builtins.random.get().fraction().into())),
    unary!("round", round),
    unary!("sign", |number: f64| if number == 0.0 { number } else { number.signum() }),
    unary!("sin", libm::sin),
    unary!("sinh", libm::sinh),
    unary!("sqrt", f64::sqrt, FastCall::MathSqrt),
    PropertySpec::method("sumPrecise", 1, sum_precise),
    unary!("tan", libm::tan),
    unary!("tanh", libm::tanh),
    unary!("trunc", f64::trunc),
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

fn minimum(a: f64, b: f64) -> f64 {
    -maximum(-a, -b)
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
