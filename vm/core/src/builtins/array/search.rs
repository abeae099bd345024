//! The methods that look for an element.
use super::access::{dense_of_length, element, object_and_length, present};
use super::callbacks::Direction;
use crate::agent::price::Price;
use crate::agent::{Agent, Completion, price};
use crate::cells::{Object, RawString};
use crate::gc::{List, Raw, Value};
use crate::object::{Args, Conversions, Equality};
use crate::string::StringOps;
use crate::upcalls::Vm;
use std::ops::Range;

const BLOCK: usize = 32;
/// Comparing with a text this long may flatten a large rope, so the limits are checked after each.
const LONG_TEXT: usize = 1024;

/// Resolves an index that counts from the end if it is negative. Returns `None` if it is out of range.
pub fn resolve_index(index: &Value, length: u64, vm: &mut Vm) -> Completion<Option<u64>> {
    let relative = index.to_integer(vm)? as i64;
    let index = if relative < 0 { length.checked_add_signed(relative) } else { Some(relative as u64) };
    Ok(index.filter(|&index| index < length))
}

pub fn at(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (object, length) = object_and_length(this, vm)?;
    resolve_index(&args[0], length, vm)?.map_or(Ok(Value::undefined()), |index| element(&object, index, vm))
}

/// Searches block by block, and polls in between. `find` gives the position of a match among a block's items.
#[inline(always)]
fn scan(
    range: Range<usize>,
    direction: Direction,
    (price, block_size): (Price, usize),
    agent: &Agent,
    find: impl Fn(Range<usize>) -> Option<usize>,
) -> Completion<Option<u64>> {
    let mut passed = 0;
    while passed < range.len() {
        let size = block_size.min(range.len() - passed);
        let start = if direction == Direction::Forward { range.start + passed } else { range.end - passed - size };
        if let Some(index) = find(start..start + size).map(|at| start + at) {
            agent.charge(
                price,
                if direction == Direction::Forward { index - range.start } else { range.end - 1 - index },
            );
            return Ok(Some(index as u64));
        }
        passed += size;
        agent.poll_without_collecting()?;
    }
    agent.charge(price, passed);
    Ok(None)
}

#[inline(always)]
fn find_in<'h>(
    list: List<'h>,
    block: Range<usize>,
    direction: Direction,
    matches: impl Fn(Raw<'h>) -> bool,
) -> Option<usize> {
    match direction {
        Direction::Forward => list.run(block).position(matches),
        Direction::Backward => list.run(block).rposition(matches),
    }
}

/// `find_in`, for a test of bits alone. It first tests all items folded to 32 bits, which takes vector instructions.
#[inline(always)]
fn find_word<'h, const N: usize>(
    list: List<'h>,
    block: Range<usize>,
    direction: Direction,
    words: [Raw<'h>; N],
) -> Option<usize> {
    let is_alike =
        |item: Raw, word: Raw| (item.bits() ^ item.bits() >> 32) as u32 == (word.bits() ^ word.bits() >> 32) as u32;
    let may_have = list
        .run(block.clone())
        .fold(false, |any, item| words.iter().fold(any, |any, &word| any | is_alike(item, word)));
    if may_have { find_in(list, block, direction, |item| words.contains(&item)) } else { None }
}

/// The first or the last index in a range whose element is present and strictly equal to `wanted`.
#[inline]
fn position(
    object: &Object,
    length: u64,
    wanted: &Value,
    (range, direction): (Range<u64>, Direction),
    vm: &mut Vm,
) -> Completion<Option<u64>> {
    if let Some(array) = dense_of_length(object, length, vm) {
        let (list, wanted, range) = (array.elements().get(), wanted.raw(vm), range.start as usize..range.end as usize);
        return match (wanted.as_number(), wanted.cast::<RawString>()) {
            (Some(number), _) if number == 0.0 || number.is_nan() => {
                scan(range, direction, (price::SCANNED_ELEMENT, BLOCK), vm, |block| {
                    find_in(list, block, direction, |item| item.as_number() == Some(number))
                })
            }
            // A whole number may be boxed in either way.
            (Some(number), _) => {
                let words = [Raw::number(number), Raw::double(number)];
                scan(range, direction, (price::COMPARED_WORD, BLOCK), vm, |block| {
                    find_word(list, block, direction, words)
                })
            }
            (_, Some(text)) => scan(
                range,
                direction,
                (price::SCANNED_STRING, if text.len() < LONG_TEXT { BLOCK } else { 1 }),
                vm,
                |block| {
                    find_in(list, block, direction, |item| {
                        item.cast::<RawString>().is_some_and(|item| item.equals(text, vm))
                    })
                },
            ),
            _ if wanted.is_bigint() => scan(range, direction, (price::SCANNED_STRING, 1), vm, |block| {
                find_in(list, block, direction, |item| vm.strictly_equal(item, wanted))
            }),
            _ => scan(range, direction, (price::COMPARED_WORD, BLOCK), vm, |block| {
                find_word(list, block, direction, [wanted])
            }),
        };
    }
    let indices = range
        .clone()
        .map(|index| if direction == Direction::Forward { index } else { range.start + range.end - 1 - index });
    for index in indices {
        if present(object, index, vm)?.is_some_and(|item| vm.strictly_equal(item.raw(vm), wanted.raw(vm))) {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

fn index_or_minus_one(index: Option<u64>) -> Value {
    index.map_or((-1).into(), Value::from)
}

/// The receiver, its length, and where a forward search starts.
#[inline]
fn forward_search(this: &Value, from: &Value, vm: &mut Vm) -> Completion<(Object, u64, u64)> {
    let (object, length) = object_and_length(this, vm)?;
    Ok((object, length, if length == 0 { 0 } else { from.to_relative_index(length, 0, vm)? }))
}

pub fn index_of(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (object, length, start) = forward_search(this, &args[1], vm)?;
    position(&object, length, &args[0], (start..length, Direction::Forward), vm).map(index_or_minus_one)
}

pub fn last_index_of(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (object, length) = object_and_length(this, vm)?;
    let mut end = length;
    if length > 0 && args.len() > 1 {
        let last = args[1].to_integer(vm)? as i64;
        end = if last < 0 { length.saturating_add_signed(last + 1) } else { length.min(last as u64 + 1) };
    }
    position(&object, length, &args[0], (0..end, Direction::Backward), vm).map(index_or_minus_one)
}

pub fn includes(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let ((object, length, start), wanted) = (forward_search(this, &args[1], vm)?, &args[0]);
    // `includes` differs from `indexOf` only for undefined and NaN.
    let is_special = wanted.is_undefined() || wanted.as_number().is_some_and(f64::is_nan);
    if !is_special && dense_of_length(&object, length, vm).is_some() {
        return Ok(position(&object, length, wanted, (start..length, Direction::Forward), vm)?.is_some().into());
    }
    for index in start..length {
        let item = element(&object, index, vm)?;
        if vm.same_value_zero(item.raw(vm), wanted.raw(vm)) {
            return Ok(true.into());
        }
    }
    Ok(false.into())
}
