//! The operators, for operands of any type. The interpreter comes here when its fast paths do not apply.
use crate::agent::{Completion, Safepoints};
use crate::cells::{AsObject, BoundFunction, Kind, Object, RawBigInt, RawObject, RawString, names};
use crate::gc::Value;
use crate::object::{
    Arithmetic, BigIntOps, Calling, Conversions, Describing, Equality, Hint, Instantiating, InternalMethods,
    PropertyAccess, ShapeOps, TypeChecks, wrap_to_int32,
};
use crate::realm::Intrinsic;
use crate::string::Ropes;
use crate::string::StringOps;
use crate::upcalls::Vm;
use std::cmp::Ordering;

/// `Number::exponentiate`, which differs from C's `pow` for a base of 1 or -1.
pub fn power(base: f64, exponent: f64) -> f64 {
    if base.abs() == 1.0 && !exponent.is_finite() { f64::NAN } else { base.powf(exponent) }
}

pub fn remainder(a: f64, b: f64) -> f64 {
    // Whole numbers are common, as in random number generators, and `fmod` is slow.
    let (whole_a, whole_b) = (a as i64, b as i64);
    let is_whole = whole_a > 0 && whole_b > 0 && a.max(b) < 9e18 && whole_a as f64 == a && whole_b as f64 == b;
    if is_whole { (whole_a % whole_b) as f64 } else { a % b }
}

fn apply_to_numbers(operator: Arithmetic, a: f64, b: f64) -> f64 {
    let ints = |apply: fn(i32, i32) -> i32| f64::from(apply(wrap_to_int32(a), wrap_to_int32(b)));
    match operator {
        Arithmetic::Add => a + b,
        Arithmetic::Subtract => a - b,
        Arithmetic::Multiply => a * b,
        Arithmetic::Divide => a / b,
        Arithmetic::Remainder => remainder(a, b),
        Arithmetic::Power => power(a, b),
        Arithmetic::BitAnd => ints(|a, b| a & b),
        Arithmetic::BitOr => ints(|a, b| a | b),
        Arithmetic::BitXor => ints(|a, b| a ^ b),
        Arithmetic::ShiftLeft => ints(|a, b| a.wrapping_shl(b as u32)),
        Arithmetic::ShiftRight => ints(|a, b| a.wrapping_shr(b as u32)),
        Arithmetic::ShiftRightUnsigned => (wrap_to_int32(a) as u32).wrapping_shr(wrap_to_int32(b) as u32).into(),
    }
}

pub fn arithmetic(operator: Arithmetic, a: &Value, b: &Value, vm: &mut Vm) -> Completion {
    if let (Some(a), Some(b)) = (a.as_number(), b.as_number()) {
        return Ok(apply_to_numbers(operator, a, b).into());
    }
    if let (Some(a), Some(b)) = (a.cast::<RawBigInt>(vm), b.cast::<RawBigInt>(vm)) {
        return Ok(vm.root(a.apply(operator, b, vm)?));
    }
    if operator == Arithmetic::Add {
        if a.is_object() || b.is_object() {
            return arithmetic(operator, &a.to_primitive(Hint::Default, vm)?, &b.to_primitive(Hint::Default, vm)?, vm);
        }
        if a.is_string() || b.is_string() {
            let (a, b) = (a.to_js_string(vm)?, b.to_js_string(vm)?);
            return Ok(vm.root(a.raw(vm).concat(b.raw(vm), vm)?));
        }
    }
    let (a, b) = (a.to_numeric(vm)?, b.to_numeric(vm)?);
    if a.is_bigint() != b.is_bigint() {
        return Err(vm.type_error("Cannot mix BigInt and other types, use explicit conversions"));
    }
    arithmetic(operator, &a, &b, vm)
}

/// Applies an operator to a value and a constant of the same numeric type, which is how `++`, `--`,
/// `-` and `~` work on both numbers and BigInts.
pub fn with_constant(operator: Arithmetic, value: &Value, constant: i32, vm: &mut Vm) -> Completion {
    let value = value.to_numeric(vm)?;
    let constant = if value.is_bigint() { vm.root(RawBigInt::from_i128(constant.into(), vm)) } else { constant.into() };
    arithmetic(operator, &value, &constant, vm)
}

/// The ordering for the relational operators, or `None` if they are all false.
pub fn compare(a: &Value, b: &Value, vm: &mut Vm) -> Completion<Option<Ordering>> {
    if let (Some(a), Some(b)) = (a.cast::<RawString>(vm), b.cast::<RawString>(vm)) {
        a.charge_comparison(b, vm);
        return Ok(Some(a.units(vm).compare(b.units(vm))));
    }
    if a.is_object() || b.is_object() {
        return compare(&a.to_primitive(Hint::Number, vm)?, &b.to_primitive(Hint::Number, vm)?, vm);
    }
    if !a.is_bigint() && b.is_bigint() {
        return Ok(compare(b, a, vm)?.map(Ordering::reverse));
    }
    if !a.is_bigint() {
        return Ok(a.to_number(vm)?.partial_cmp(&b.to_number(vm)?));
    }
    let other = match b.cast::<RawString>(vm) {
        Some(text) => RawBigInt::parse(text.units(vm), vm)?,
        None if b.is_bigint() => b.cast(vm),
        None => return b.to_number(vm).map(|number| a.raw(vm).expect::<RawBigInt>().compare_to_number(number)),
    };
    Ok(other.map(|other| a.raw(vm).expect::<RawBigInt>().compare(other)))
}

/// `==`.
pub fn loosely_equal(a: &Value, b: &Value, vm: &mut Vm) -> Completion<bool> {
    match (a.is_object(), b.is_object()) {
        _ if a.is_nullish() || b.is_nullish() => Ok(a.is_nullish() && b.is_nullish()),
        (true, true) => Ok(a.is(b)),
        (true, false) => loosely_equal(&a.to_primitive(Hint::Default, vm)?, b, vm),
        (false, true) => loosely_equal(a, &b.to_primitive(Hint::Default, vm)?, vm),
        _ if a.is_symbol() || b.is_symbol() || a.is_string() && b.is_string() => {
            Ok(vm.strictly_equal(a.raw(vm), b.raw(vm)))
        }
        _ => Ok(compare(a, b, vm)? == Some(Ordering::Equal)),
    }
}

/// `instanceof`.
pub fn instance_of(value: &Value, constructor: &Value, vm: &mut Vm) -> Completion<bool> {
    if !constructor.is_object() {
        return Err(vm.type_error("Right-hand side of 'instanceof' is not an object"));
    }
    match constructor.get_method(names::symbol_has_instance, vm)? {
        Some(method) if vm.is_intrinsic(method.raw(vm), Intrinsic::HasInstance.builtin()) => {}
        Some(method) => return Ok(method.call(constructor, &[value], vm)?.to_boolean(vm)),
        None if constructor.is_callable(vm) => {}
        None => return Err(vm.type_error("Right-hand side of 'instanceof' is not callable")),
    }
    ordinary_has_instance(constructor, value, vm)
}

pub fn ordinary_has_instance(constructor: &Value, value: &Value, vm: &mut Vm) -> Completion<bool> {
    if let Some(bound) = constructor.cast::<BoundFunction>(vm) {
        vm.check_stack()?;
        return instance_of(value, &vm.root(bound.target().get()), vm);
    }
    let Some(object) = value.as_object().filter(|_| constructor.is_callable(vm)) else { return Ok(false) };
    match constructor.get_property(names::prototype, vm)?.into_object() {
        Ok(prototype) => inherits_from(object, &prototype, vm),
        Err(other) => Err(vm.type_error(format!(
            "Function has non-object prototype '{}' in instanceof check",
            vm.describe(other.raw(vm))
        ))),
    }
}

/// Whether `ancestor` is on the object's prototype chain.
pub fn inherits_from(object: &Object, ancestor: &Object, vm: &mut Vm) -> Completion<bool> {
    let mut current: RawObject = object.raw(vm);
    // Only a proxy can make the chain endless, so only those steps need a safepoint.
    loop {
        let next = if current.kind() == Kind::ProxyObject {
            let next = current.root(vm).get_prototype(vm)?;
            vm.poll()?;
            next.map(|next| next.raw(vm))
        } else {
            current.prototype(vm)
        };
        match next {
            Some(next) if next != ancestor.raw(vm) => current = next,
            found => return Ok(found.is_some()),
        }
    }
}
