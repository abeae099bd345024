//! The usual cases of a few tiny built-ins, carried out without a call.
use super::arithmetic::{computed, ints};
use super::elements::character;
use super::require;
use crate::agent::Agent;
use crate::cells::{ArrayObject, RawString, TypedArrayObject};
use crate::gc::Raw;
use crate::object::{ArrayOps, FastCall, TypedElements};

#[inline(always)]
fn simple_array<'h>(value: Raw<'h>, agent: &Agent) -> Option<ArrayObject<'h>> {
    let array = value.cast::<ArrayObject>()?;
    if array.is_simple(agent) { Some(array) } else { None }
}

/// `try_fast_call`, which declines once a sample is due. The call is then made in full, and sampled in its own frame.
#[inline(always)]
pub(in crate::interpreter) fn try_unsampled_fast_call<'h>(
    which: FastCall,
    this: Raw<'h>,
    count: usize,
    args: [Raw<'h>; 2],
    agent: &'h Agent,
) -> Option<Raw<'h>> {
    // Looking afterwards also catches the ticks that arrive during the work, but is too late if that changed anything.
    if matches!(which, FastCall::ArrayPush | FastCall::ArrayPop) {
        require(!agent.interrupts.has_ticks())?;
        return try_fast_call(which, this, count, args, agent);
    }
    let result = try_fast_call(which, this, count, args, agent)?;
    require(!agent.interrupts.has_ticks()).map(|()| result)
}

/// The result of a call with `count` arguments, which start with those given. It changes nothing if it gives `None`.
#[inline(always)]
fn try_fast_call<'h>(
    which: FastCall,
    this: Raw<'h>,
    count: usize,
    [a, b]: [Raw<'h>; 2],
    agent: &'h Agent,
) -> Option<Raw<'h>> {
    let only = if count == 1 { Some(a) } else { None };
    Some(match which {
        FastCall::StringCharCodeAt => {
            Raw::int(this.cast::<RawString>()?.flat_units()?.get(only?.as_int()? as usize)?.into())
        }
        FastCall::StringCharAt => character(this.cast()?, only?.as_int()? as usize, agent)?,
        FastCall::ArrayPush => {
            let array = simple_array(this, agent)?;
            require(array.elements().get().field(array.len())?.try_set(only?, agent))?;
            array.length().set(array.length().get() + 1, agent);
            Raw::int(array.len() as i32)
        }
        FastCall::ArrayPop => {
            let array = simple_array(this, agent)?;
            let (list, rest) = (array.elements().get(), array.len().checked_sub(1)?);
            require(!ArrayObject::should_shrink(list.len(), rest))?;
            let last = list.field(rest)?;
            let value = last.get().or_undefined();
            require(last.try_set(Raw::EMPTY, agent))?;
            array.length().set(array.length().get() - 1, agent);
            value
        }
        FastCall::MathAbs => match only?.as_int() {
            Some(int) => Raw::int(int.checked_abs()?),
            None => computed(only?.as_number()?.abs()),
        },
        FastCall::MathFloor if only?.as_int().is_some() => only?,
        FastCall::MathFloor => {
            let number =
                only?.as_number().filter(|number| number.abs() < 2e9 && number.to_bits() != (-0f64).to_bits())?;
            Raw::int(number as i32 - i32::from(f64::from(number as i32) > number))
        }
        FastCall::MathMax | FastCall::MathMin => {
            require(count == 2)?;
            let is_less = match ints(a, b) {
                Some((a, b)) => a < b,
                // Equal doubles may be zeros of different signs.
                None => a.as_number()?.partial_cmp(&b.as_number()?).filter(|order| order.is_ne())?.is_lt(),
            };
            if is_less == (which == FastCall::MathMin) { a } else { b }
        }
        FastCall::MathSqrt => computed(only?.as_number()?.sqrt()),
        FastCall::MathImul => ints(a, b).filter(|_| count == 2).map(|(a, b)| Raw::int(a.wrapping_mul(b)))?,
        FastCall::TypedArrayLength => Raw::int(i32::try_from(this.cast::<TypedArrayObject>()?.len()).ok()?),
        FastCall::None | FastCall::FunctionCall | FastCall::FunctionApply => return None,
    })
}
