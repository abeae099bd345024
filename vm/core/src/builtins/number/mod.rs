//! [Number](https://tc39.es/ecma262/#sec-number-objects), and the global functions that read and test numbers.
mod format;
mod parse;

#[cfg(not(feature = "intl"))]
pub use format::to_thousandths;
pub use parse::{PARSE_FLOAT, PARSE_INT};

use crate::agent::{Agent, Completion};
use crate::cells::{Object, RawBigInt, Units, Wrapper};
use crate::gc::{Raw, Value};
use crate::object::{Args, BigIntOps, Builtin, Constructors, Conversions, Describing, Formula, PropertySpec};
use crate::string::Strings;
use crate::upcalls::Vm;
use num_traits::ToPrimitive;

const MAX_SAFE_INTEGER: f64 = ((1u64 << 53) - 1) as f64;

pub static CONSTRUCTOR: Builtin = Builtin::constructor("Number", 1, call, construct, &[STATICS]);
pub static PROTOTYPE: Builtin = Builtin::custom(
    "Number.prototype",
    |agent| Wrapper::new(&super::object::PROTOTYPE, Raw::int(0), agent).object(),
    &[METHODS],
);

/// A test that is false for anything but a number, unless `call` converts that.
macro_rules! predicate {
    ($name:literal, $holds:expr) => {
        predicate!($name, $holds, |_, args, _| Ok(args[0].as_number().is_some_and($holds).into()))
    };
    ($name:literal, $holds:expr, $call:expr) => {
        PropertySpec::with_formula($name, $call, Formula::Predicate(|number| $holds(number).into()))
    };
}

pub const IS_FINITE: PropertySpec =
    predicate!("isFinite", f64::is_finite, |_, args, vm| Ok(args[0].to_number(vm)?.is_finite().into()));
pub const IS_NAN: PropertySpec =
    predicate!("isNaN", f64::is_nan, |_, args, vm| Ok(args[0].to_number(vm)?.is_nan().into()));

static STATICS: &[PropertySpec] = &[
    PropertySpec::prototype(&PROTOTYPE),
    predicate!("isFinite", f64::is_finite),
    predicate!("isInteger", |number: f64| number.fract() == 0.0),
    predicate!("isNaN", f64::is_nan),
    predicate!("isSafeInteger", |number: f64| number.fract() == 0.0 && number.abs() <= MAX_SAFE_INTEGER),
    PropertySpec::object("parseFloat", &PARSE_FLOAT),
    PropertySpec::object("parseInt", &PARSE_INT),
    PropertySpec::Number("MAX_VALUE", f64::MAX),
    PropertySpec::Number("MIN_VALUE", f64::from_bits(1)),
    PropertySpec::Number("NaN", f64::NAN),
    PropertySpec::Number("NEGATIVE_INFINITY", f64::NEG_INFINITY),
    PropertySpec::Number("POSITIVE_INFINITY", f64::INFINITY),
    PropertySpec::Number("MAX_SAFE_INTEGER", MAX_SAFE_INTEGER),
    PropertySpec::Number("MIN_SAFE_INTEGER", -MAX_SAFE_INTEGER),
    PropertySpec::Number("EPSILON", f64::EPSILON),
];

static METHODS: &[PropertySpec] = &[
    PropertySpec::object("constructor", &CONSTRUCTOR),
    PropertySpec::method("toExponential", 1, to_exponential),
    PropertySpec::method("toFixed", 1, to_fixed),
    PropertySpec::method("toPrecision", 1, to_precision),
    PropertySpec::method("toString", 1, to_string),
    PropertySpec::method("valueOf", 0, |this, _, vm| this_number(this, vm).map(Value::from)),
    PropertySpec::method("toLocaleString", 0, to_locale_string),
];

fn call(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let numeric = args.0.first().map_or(Ok(0.into()), |value| value.to_numeric(vm))?;
    Ok(numeric.cast::<RawBigInt>(vm).and_then(|bigint| bigint.to_big().to_f64()).map_or(numeric, Value::from))
}

fn construct(new_target: &Object, args: &Args, vm: &mut Vm) -> Completion {
    let number = call(new_target, args, vm)?;
    let prototype = new_target.prototype_for_instance(&PROTOTYPE, vm)?;
    Ok(vm.root(Wrapper::new(&prototype, number.raw(vm), vm)))
}

/// The primitive inside a wrapper, or else the value itself.
pub fn unwrapped<'h>(value: &Value, agent: &'h Agent) -> Raw<'h> {
    value.cast::<Wrapper>(agent).map_or(value.raw(agent), |wrapper| wrapper.value().get())
}

fn this_number(this: &Value, agent: &Agent) -> Completion<f64> {
    unwrapped(this, agent).as_number().ok_or_else(|| agent.incompatible_receiver(this))
}

/// Converts and checks the radix argument of `toString`.
pub fn to_radix(radix: &Value, vm: &mut Vm) -> Completion<u32> {
    match if radix.is_undefined() { 10.0 } else { radix.to_integer(vm)? } {
        radix @ 2.0..=36.0 => Ok(radix as u32),
        _ => Err(vm.range_error("toString() radix must be between 2 and 36")),
    }
}

fn digit_count(count: f64, least: u8, what: &str, agent: &Agent) -> Completion<usize> {
    if (least.into()..=100.0).contains(&count) {
        Ok(count as usize)
    } else {
        Err(agent.range_error(format!("{what} must be between {least} and 100")))
    }
}

fn to_string(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (number, radix) = (this_number(this, vm)?, to_radix(&args[0], vm)?);
    if radix == 10 || !number.is_finite() {
        return Ok(vm.root(vm.number_string(number)));
    }
    if f64::from(number as u32) == number {
        return Ok(vm.root(vm.string_of(Units::Latin1(format::integer_in_radix(number as u32, radix, &mut [0; 32])))));
    }
    Ok(vm.root(vm.string_of(Units::Latin1(&format::in_radix(number, radix)))))
}

fn to_fixed(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let number = this_number(this, vm)?;
    let decimals = digit_count(args[0].to_integer(vm)?, 0, "toFixed() digits argument", vm)?;
    Ok(vm.string_value(ryu_js::Buffer::new().format_to_fixed(number, decimals as u8)))
}

fn to_exponential(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (number, decimals) = (this_number(this, vm)?, args[0].to_integer(vm)?);
    if !number.is_finite() {
        return Ok(vm.root(vm.number_string(number)));
    }
    let decimals = digit_count(decimals, 0, "toExponential() argument", vm)?;
    Ok(vm.string_value(&format::exponential(number, (!args[0].is_undefined()).then_some(decimals + 1))))
}

fn to_precision(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (number, precision) = (this_number(this, vm)?, args[0].to_integer(vm)?);
    if args[0].is_undefined() || !number.is_finite() {
        return Ok(vm.root(vm.number_string(number)));
    }
    Ok(vm.string_value(&format::with_precision(number, digit_count(precision, 1, "toPrecision() argument", vm)?)))
}

/// Formats in American English. Only the `minimumFractionDigits` and `maximumFractionDigits` options are read.
fn to_locale_string(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    super::intl::number_to_locale_string(&this_number(this, vm)?.into(), args, vm)
}
