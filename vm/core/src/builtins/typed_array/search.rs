//! Finding elements by position and by value.
use super::bits::with_size;
use super::{Direction, bits, element_at, validate, view};
use crate::agent::{Agent, Completion, price};
use crate::builtins::array_buffer::BLOCK;
use crate::gc::Value;
use crate::object::{Args, Conversions, Equality, TypedElements};
use crate::upcalls::Vm;
use std::cell::Cell;
use std::ops::Range;

pub fn index_or_minus_one(index: Option<usize>) -> Value {
    index.map_or((-1).into(), Value::from)
}

/// Resolves an index that counts from the end if it is negative. Returns `None` if it is before the start.
pub fn absolute_index(relative: &Value, length: usize, vm: &mut Vm) -> Completion<Option<usize>> {
    let relative = relative.to_integer(vm)?;
    Ok(if relative < 0.0 { length.checked_sub(-relative as usize) } else { Some(relative as usize) })
}

pub fn at(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (_, length) = validate(this, vm)?;
    let index = absolute_index(&args[0], length, vm)?.filter(|&index| index < length);
    index.map_or(Ok(Value::undefined()), |index| element_at(this, index, vm))
}

/// Finds an element that equals `wanted` by `SameValueZero`.
fn position(
    this: &Value,
    wanted: &Value,
    range: Range<usize>,
    direction: Direction,
    agent: &Agent,
) -> Completion<Option<usize>> {
    let (array, wanted, pattern) = (view(this, agent)?, wanted.raw(agent), <[Cell<u8>; 8]>::default());
    let element = array.element();
    let stored = element.store(&pattern, wanted).and_then(|()| element.load(&pattern, agent));
    if !stored.is_some_and(|stored| agent.same_value_zero(stored, wanted)) {
        return Ok(None);
    }
    let (pattern, magnitude) = (bits::read(&pattern), bits::sign_bit(element) - 1);
    let (mask, matches) = match bits::infinity(element) {
        Some(infinity) if pattern & magnitude > infinity => (magnitude, infinity + 1..=magnitude),
        Some(_) if pattern & magnitude == 0 => (magnitude, 0..=0),
        _ => (u64::MAX, pattern..=pattern),
    };
    with_size!(element, |SIZE| {
        let elements = array.as_slice().unwrap_or_default().as_chunks::<SIZE>().0;
        let elements = elements.get(range.start..range.end.min(elements.len())).unwrap_or_default();
        let (least, spread) = (*matches.start(), matches.end() - matches.start());
        let is_match = |element: &[Cell<u8>; SIZE]| (bits::read(element) & mask).wrapping_sub(least) <= spread;
        let is_forward = matches!(direction, Direction::Forward);
        for start in direction.indices(elements.len().div_ceil(BLOCK)).map(|block| block * BLOCK) {
            let mut block = elements[start..elements.len().min(start + BLOCK)].iter();
            if let Some(index) =
                if is_forward { block.position(is_match) } else { block.rposition(is_match) }.map(|at| start + at)
            {
                agent.charge(price::SCANNED_ELEMENT, if is_forward { index } else { elements.len() - 1 - index });
                return Ok(Some(range.start + index));
            }
            agent.poll_without_collecting()?;
        }
        agent.charge(price::SCANNED_ELEMENT, elements.len());
    });
    Ok(None)
}

fn strict_position(
    this: &Value,
    wanted: &Value,
    range: Range<usize>,
    direction: Direction,
    agent: &Agent,
) -> Completion {
    let is_nan = wanted.as_number().is_some_and(f64::is_nan);
    Ok(index_or_minus_one(if is_nan { None } else { position(this, wanted, range, direction, agent)? }))
}

fn forward_range(this: &Value, start: &Value, vm: &mut Vm) -> Completion<Range<usize>> {
    let (_, length) = validate(this, vm)?;
    Ok(if length == 0 { 0..0 } else { start.to_relative_index(length as u64, 0, vm)? as usize..length })
}

pub fn includes(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let range = forward_range(this, &args[1], vm)?;
    if args[0].is_undefined() {
        // If converting the start index shrank the array, the lost elements read as undefined.
        return Ok((!range.is_empty() && view(this, vm)?.len() < range.end).into());
    }
    Ok(position(this, &args[0], range, Direction::Forward, vm)?.is_some().into())
}

pub fn index_of(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let range = forward_range(this, &args[1], vm)?;
    strict_position(this, &args[0], range, Direction::Forward, vm)
}

pub fn last_index_of(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (_, mut end) = validate(this, vm)?;
    if end > 0 && args.len() > 1 {
        end = absolute_index(&args[1], end, vm)?.map_or(0, |last| last.min(end - 1) + 1);
    }
    strict_position(this, &args[0], 0..end, Direction::Backward, vm)
}
