//! Instructions for arithmetic, conversions and string concatenation.
use super::require;
use crate::abstract_ops::operators::{arithmetic, with_constant};
use crate::agent::{Agent, Completion};
use crate::cells::{RawString, Unit};
use crate::gc::raw::NUMBER_TAG;
use crate::gc::{Raw, Value};
use crate::interpreter::dispatch::{Execute, Flow};
use crate::interpreter::step::{FastStep, Step};
use crate::object::{Arithmetic, Conversions, KeyConversions, PrimitiveStrings, RawConversions, wrap_to_int32};
use crate::string::{Ropes, Strings, copy_units};
use crate::upcalls::Vm;
use pellucid_lang::bytecode::{Register, op};

/// A template up to this long is copied into one string, and a longer one becomes a rope.
const MAX_FLAT_TEMPLATE: usize = 256;

#[inline(always)]
pub(super) fn ints(a: Raw, b: Raw) -> Option<(i32, i32)> {
    if a.bits() & b.bits() >= NUMBER_TAG { Some((a.bits() as i32, b.bits() as i32)) } else { None }
}

#[inline(always)]
pub(super) fn computed<'h>(result: f64) -> Raw<'h> {
    // SAFETY: every caller passes the result of arithmetic on boxed numbers.
    unsafe { Raw::computed(result) }
}

#[inline(always)]
fn truncated(value: Raw) -> Option<i32> {
    value.as_int().or_else(|| value.as_number().map(wrap_to_int32))
}

/// The first fast path of an operator: integers, and the four basic operations on doubles. `second` has the other cases
/// that need no call.
#[inline(always)]
fn fast<'h>(operator: Arithmetic, a: Raw<'h>, b: Raw<'h>) -> Option<Raw<'h>> {
    if let Some((a, b)) = ints(a, b) {
        return on_ints(operator, a, b);
    }
    // These are so common on doubles that they should not pay for the jump to the second path.
    let is_plain =
        matches!(operator, Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply | Arithmetic::Divide);
    if is_plain { second(operator, a, b) } else { None }
}

#[inline(always)]
fn on_ints<'h>(operator: Arithmetic, a: i32, b: i32) -> Option<Raw<'h>> {
    Some(Raw::int(match operator {
        Arithmetic::Add => a.checked_add(b)?,
        Arithmetic::Subtract => a.checked_sub(b)?,
        // A zero product with a negative operand is -0, which is not an integer.
        Arithmetic::Multiply => a.checked_mul(b).filter(|&product| product != 0 || a | b >= 0)?,
        Arithmetic::Divide => return Some(Raw::number(f64::from(a) / f64::from(b))),
        Arithmetic::Remainder if a >= 0 && b > 0 => (a as u32 % b as u32) as i32,
        Arithmetic::Remainder | Arithmetic::Power => return None,
        Arithmetic::BitAnd => a & b,
        Arithmetic::BitOr => a | b,
        Arithmetic::BitXor => a ^ b,
        Arithmetic::ShiftLeft => a.wrapping_shl(b as u32),
        Arithmetic::ShiftRight => a.wrapping_shr(b as u32),
        Arithmetic::ShiftRightUnsigned => return Some((a as u32).wrapping_shr(b as u32).into()),
    }))
}

#[inline(always)]
fn second<'h>(operator: Arithmetic, a: Raw<'h>, b: Raw<'h>) -> Option<Raw<'h>> {
    Some(computed(match operator {
        Arithmetic::Add => a.as_number()? + b.as_number()?,
        Arithmetic::Subtract => a.as_number()? - b.as_number()?,
        Arithmetic::Multiply => a.as_number()? * b.as_number()?,
        Arithmetic::Divide => a.as_number()? / b.as_number()?,
        Arithmetic::Remainder | Arithmetic::Power => return None,
        _ => return on_ints(operator, truncated(a)?, truncated(b)?),
    }))
}

#[inline(always)]
fn slow(operator: Arithmetic, at: Step, dst: Register, a: &Value, b: &Value, vm: &mut Vm) -> Completion<Flow> {
    if operator == Arithmetic::Add
        && let Some(text) = vm.join_with_integer(a.raw(vm), b.raw(vm))
    {
        return at.put(dst, text, vm);
    }
    if operator == Arithmetic::Add
        && (a.is_string() || b.is_string())
        && !(a.raw(vm).is_bigint() || b.raw(vm).is_bigint())
        && let (Some(a), Some(b)) = (vm.primitive_string(a.raw(vm)), vm.primitive_string(b.raw(vm)))
    {
        return at.put(dst, a.concat(b, vm)?, vm);
    }
    let result = arithmetic(operator, a, b, vm)?;
    at.put_value(dst, result, vm)
}

macro_rules! binary_operators {
    ($($name:ident $(and $with_int:ident)?,)*) => {$(
        impl Execute for op::$name {
            const HAS_SECOND: bool = true;

            #[inline(always)]
            fn fast(self, at: FastStep) -> Option<Flow> {
                at.put(self.dst, fast(Arithmetic::$name, at.get(self.a), at.get(self.b))?)
            }

            #[inline(always)]
            fn second(self, at: FastStep) -> Option<Flow> {
                at.put(self.dst, second(Arithmetic::$name, at.get(self.a), at.get(self.b))?)
            }

            fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
                slow(Arithmetic::$name, at, self.dst, at.value(self.a), at.value(self.b), vm)
            }
        }

        $(impl Execute for op::$with_int {
            const HAS_SECOND: bool = true;

            #[inline(always)]
            fn fast(self, at: FastStep) -> Option<Flow> {
                at.put(self.dst, on_ints(Arithmetic::$name, at.get(self.a).as_int()?, self.b)?)
            }

            #[inline(always)]
            fn second(self, at: FastStep) -> Option<Flow> {
                at.put(self.dst, second(Arithmetic::$name, at.get(self.a), Raw::int(self.b))?)
            }

            fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
                slow(Arithmetic::$name, at, self.dst, at.value(self.a), &self.b.into(), vm)
            }
        })?
    )*};
}

binary_operators! {
    Add and AddInt,
    Subtract and SubtractInt,
    Multiply and MultiplyInt,
    Divide and DivideInt,
    Remainder and RemainderInt,
    Power,
    BitAnd and BitAndInt,
    BitOr and BitOrInt,
    BitXor and BitXorInt,
    ShiftLeft and ShiftLeftInt,
    ShiftRight and ShiftRightInt,
    ShiftRightUnsigned and ShiftRightUnsignedInt,
}

macro_rules! unary_operators {
    ($($name:ident: $operator:ident $constant:literal,)*) => {$(
        impl Execute for op::$name {
            const HAS_SECOND: bool = true;

            #[inline(always)]
            fn fast(self, at: FastStep) -> Option<Flow> {
                at.put(self.dst, on_ints(Arithmetic::$operator, at.get(self.src).as_int()?, $constant)?)
            }

            #[inline(always)]
            fn second(self, at: FastStep) -> Option<Flow> {
                at.put(self.dst, second(Arithmetic::$operator, at.get(self.src), Raw::int($constant))?)
            }

            fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
                let result = with_constant(Arithmetic::$operator, at.value(self.src), $constant, vm)?;
                at.put_value(self.dst, result, vm)
            }
        }
    )*};
}

unary_operators! {
    Increment: Add 1,
    Decrement: Add -1,
    Negate: Multiply -1,
    BitNot: BitXor -1,
}

macro_rules! postfix_operators {
    ($($name:ident: $step:literal,)*) => {$(
        impl Execute for op::$name {
            #[inline(always)]
            fn fast(self, at: FastStep) -> Option<Flow> {
                let old = at.get(self.variable);
                at.set(self.variable, Raw::int(old.as_int()?.checked_add($step)?));
                at.put(self.dst, old)
            }

            fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
                let old = at.value(self.variable).to_numeric(vm)?;
                let new = with_constant(Arithmetic::Add, &old, $step, vm)?;
                at.set(self.variable, new.raw(vm), vm);
                at.put_value(self.dst, old, vm)
            }
        }
    )*};
}

postfix_operators! {
    PostIncrement: 1,
    PostDecrement: -1,
}

fn join<'h>(parts: impl Iterator<Item = RawString<'h>> + Clone, agent: &'h Agent) -> Completion<RawString<'h>> {
    fn copy<'h, U: Unit>(parts: impl Iterator<Item = RawString<'h>>, mut target: &mut [U], agent: &'h Agent) {
        for part in parts {
            let (head, rest) = target.split_at_mut(part.len());
            copy_units(head, part.units(agent));
            target = rest;
        }
    }
    let length: usize = parts.clone().map(RawString::len).sum();
    if !(2..=MAX_FLAT_TEMPLATE).contains(&length) {
        return parts.into_iter().try_fold(agent.empty_string(), |text, part| text.concat(part, agent));
    }
    Ok(if parts.clone().any(RawString::is_wide) {
        RawString::flat::<u16>(length, |target| copy(parts, target, agent), agent)
    } else {
        RawString::flat::<u8>(length, |target| copy(parts, target, agent), agent)
    })
}

impl Execute for op::Not {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        at.put(self.dst, !at.get(self.src).to_boolean())
    }
}

impl Execute for op::TypeOf {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        let name = at.agent.atoms.cells.get(at.get(self.src).type_name().atom_unchecked());
        require(!name.is_empty())?;
        at.put(self.dst, name)
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        at.put(self.dst, at.get(self.src, vm).type_name().to_raw(vm), vm)
    }
}

impl Execute for op::ToNumber {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        at.put(self.dst, Some(at.get(self.src)).filter(Raw::is_number)?)
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        at.put(self.dst, at.value(self.src).to_number(vm)?, vm)
    }
}

impl Execute for op::ToPropertyKey {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        at.put(self.dst, Some(at.get(self.src)).filter(|key| !key.is_object())?)
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        let key = at.value(self.src).to_key(vm)?;
        at.put(self.dst, key.key().to_listed(vm), vm)
    }
}

impl Execute for op::ToText {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        at.put(self.dst, Some(at.get(self.src)).filter(Raw::is_string)?)
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        let text = at.value(self.src).to_js_string(vm)?;
        at.put_value(self.dst, text, vm)
    }
}

impl Execute for op::Concatenate {
    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        let registers = (0..self.count).map(|index| self.first.plus(index));
        for register in registers.clone().filter(|&register| !at.value(register).is_string()) {
            let text = at.value(register).to_js_string(vm)?;
            at.set(register, text.raw(vm).raw(), vm);
        }
        at.put(self.dst, join(registers.map(|register| at.get(register, vm).expect()), vm)?, vm)
    }
}
