//! Arithmetic, conversions and joining strings.
use super::require;
use crate::heap::raw::NUMBER_TAG;
use crate::heap::{Heap, Raw, RawString, Unit, Value};
use crate::interpreter::dispatch::{Flow, Step, handlers};
use crate::runtime::operators::{Arithmetic, arithmetic, with_constant};
use crate::runtime::{Js, Vm, wrap_to_int32};
use crate::string::copy_units;
use pellucid_lang::bytecode::Register;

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

/// The cases of an operator that need no call: `fast` for integers, and `second` for the rest.
#[inline(always)]
fn fast<'h>(operator: Arithmetic, a: Raw<'h>, b: Raw<'h>) -> Option<Raw<'h>> {
    if let Some((a, b)) = ints(a, b) {
        return on_ints(operator, a, b);
    }
    // These are common enough on doubles to save them the jump.
    let is_plain =
        matches!(operator, Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply | Arithmetic::Divide);
    if is_plain { second(operator, a, b) } else { None }
}

#[inline(always)]
fn on_ints<'h>(operator: Arithmetic, a: i32, b: i32) -> Option<Raw<'h>> {
    Some(Raw::int(match operator {
        Arithmetic::Add => a.checked_add(b)?,
        Arithmetic::Subtract => a.checked_sub(b)?,
        // A zero product of a negative number is -0.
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
fn slow(operator: Arithmetic, at: Step, dst: Register, a: &Value, b: &Value, vm: &mut Vm) -> Js<Flow> {
    if operator == Arithmetic::Add
        && (a.is_string() || b.is_string())
        && !(a.raw(vm).is_bigint() || b.raw(vm).is_bigint())
        && let (Some(a), Some(b)) = (vm.primitive_string(a.raw(vm)), vm.primitive_string(b.raw(vm)))
    {
        return at.put(dst, a.concat(b, vm)?);
    }
    let result = arithmetic(operator, a, b, vm)?;
    at.put_value(dst, result, vm)
}

macro_rules! binary_operators {
    ($($name:ident $(and $with_int:ident)?,)*) => {$(
        handlers! { |op, at, vm|
            $name
                fast { at.put(op.dst, fast(Arithmetic::$name, at.get(op.a), at.get(op.b))?) }
                second { at.put(op.dst, second(Arithmetic::$name, at.get(op.a), at.get(op.b))?) }
                slow { slow(Arithmetic::$name, at, op.dst, at.value(op.a), at.value(op.b), vm) };
            $($with_int
                fast { at.put(op.dst, on_ints(Arithmetic::$name, at.get(op.a).as_int()?, op.b)?) }
                second { at.put(op.dst, second(Arithmetic::$name, at.get(op.a), Raw::int(op.b))?) }
                slow { slow(Arithmetic::$name, at, op.dst, at.value(op.a), &op.b.into(), vm) };
            )?
        }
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
    ($($name:ident: $operator:ident $constant:literal,)*) => {
        handlers! { |op, at, vm| $($name
            fast { at.put(op.dst, on_ints(Arithmetic::$operator, at.get(op.src).as_int()?, $constant)?) }
            second { at.put(op.dst, second(Arithmetic::$operator, at.get(op.src), Raw::int($constant))?) }
            slow {
                let result = with_constant(Arithmetic::$operator, at.value(op.src), $constant, vm)?;
                at.put_value(op.dst, result, vm)
            };
        )* }
    };
}

unary_operators! {
    Increment: Add 1,
    Decrement: Add -1,
    Negate: Multiply -1,
    BitNot: BitXor -1,
}

macro_rules! postfix_operators {
    ($($name:ident: $step:literal,)*) => {
        handlers! { |op, at, vm| $($name
            fast {
                let old = at.get(op.variable);
                at.fp.set(op.variable, Raw::int(old.as_int()?.checked_add($step)?));
                at.put(op.dst, old)
            }
            slow {
                let old = at.value(op.variable).to_numeric(vm)?;
                at.fp.set(op.variable, with_constant(Arithmetic::Add, &old, $step, vm)?.raw(vm));
                at.put_value(op.dst, old, vm)
            };
        )* }
    };
}

postfix_operators! {
    PostIncrement: 1,
    PostDecrement: -1,
}

fn join<'h>(parts: impl Iterator<Item = RawString<'h>> + Clone, heap: &'h Heap) -> Js<RawString<'h>> {
    fn copy<'h, U: Unit>(parts: impl Iterator<Item = RawString<'h>>, mut target: &mut [U], heap: &'h Heap) {
        for part in parts {
            let (head, rest) = target.split_at_mut(part.len());
            copy_units(head, part.units(heap));
            target = rest;
        }
    }
    let length: usize = parts.clone().map(RawString::len).sum();
    if !(2..=MAX_FLAT_TEMPLATE).contains(&length) {
        return parts.into_iter().try_fold(heap.empty_string(), |text, part| text.concat(part, heap));
    }
    Ok(if parts.clone().any(RawString::is_wide) {
        RawString::flat::<u16>(length, |target| copy(parts, target, heap), heap)
    } else {
        RawString::flat::<u8>(length, |target| copy(parts, target, heap), heap)
    })
}

handlers! { |op, at, vm|
    Not fast { at.put(op.dst, !at.get(op.src).to_boolean()) };
    TypeOf
        fast {
            let name = at.heap.atoms.cells.get(at.get(op.src).type_name().atom_unchecked());
            require(!name.is_empty())?;
            at.put(op.dst, name)
        }
        slow { at.put(op.dst, at.fp.get(op.src).type_name().to_raw(vm)) };
    ToNumber
        fast { at.put(op.dst, Some(at.get(op.src)).filter(Raw::is_number)?) }
        slow { at.put(op.dst, at.value(op.src).to_number(vm)?) };
    ToPropertyKey
        fast { at.put(op.dst, Some(at.get(op.src)).filter(|key| !key.is_object())?) }
        slow {
            let key = at.value(op.src).to_key(vm)?;
            at.put(op.dst, key.key().to_listed(vm))
        };
    ToText
        fast { at.put(op.dst, Some(at.get(op.src)).filter(Raw::is_string)?) }
        slow {
            let text = at.value(op.src).to_js_string(vm)?;
            at.put_value(op.dst, text, vm)
        };
    Concatenate slow {
        let registers = (0..op.count).map(|index| op.first.plus(index));
        for register in registers.clone().filter(|&register| !at.value(register).is_string()) {
            let text = at.value(register).to_js_string(vm)?;
            at.fp.set(register, text.raw(vm).raw());
        }
        at.put(op.dst, join(registers.map(|register| at.fp.get(register).expect()), vm)?)
    };
}
