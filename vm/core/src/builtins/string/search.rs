//! Finding one string in another, in linear time.
use super::{clamped, this_string};
use crate::agent::{Agent, Completion, price};
use crate::builtins::regexp::is_regexp;
use crate::cells::{JsString, Units};
use crate::gc::Value;
use crate::object::{Args, Conversions, Describing, PropertySpec};
use crate::string::Ropes;
use crate::upcalls::Vm;
use memchr::memmem;
use std::borrow::Cow;

pub static METHODS: &[PropertySpec] = &[
    PropertySpec::method("endsWith", 1, ends_with),
    PropertySpec::method("includes", 1, includes),
    PropertySpec::method("indexOf", 1, index_of),
    PropertySpec::method("lastIndexOf", 1, last_index_of),
    PropertySpec::method("startsWith", 1, starts_with),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Forwards,
    Backwards,
}

/// Preparing `memmem` takes as long as trying this many places.
const FIRST_CANDIDATES: usize = 6;

/// Tries the first few places that have the needle's first byte, and only then prepares a search in linear time.
#[inline]
fn find_forwards(text: &[u8], needle: &[u8]) -> Option<usize> {
    let (Some(&first), Some(&last)) = (needle.first(), needle.last()) else { return Some(0) };
    let (starts, mut from) = (text.get(..(text.len() + 1).checked_sub(needle.len())?)?, 0);
    for _ in 0..FIRST_CANDIDATES {
        let start = from + memchr::memchr(first, &starts[from..])?;
        if text[start + needle.len() - 1] == last && text[start..].starts_with(needle) {
            return Some(start);
        }
        from = start + 1;
    }
    memmem::find(&text[from..], needle).map(|found| from + found)
}

#[inline]
fn find_bytes(text: &[u8], needle: &[u8], direction: Direction) -> Option<usize> {
    match (direction, needle) {
        (Direction::Forwards, &[byte]) => memchr::memchr(byte, text),
        (Direction::Backwards, &[byte]) => memchr::memrchr(byte, text),
        (Direction::Forwards, _) => find_forwards(text, needle),
        (Direction::Backwards, _) => memmem::rfind(text, needle),
    }
}

/// Searches UTF-16 text as bytes, skipping matches that are not aligned to a code unit.
fn find_wide(text: &[u16], needle: Units, direction: Direction, agent: &Agent) -> Completion<Option<usize>> {
    if needle.len() == 1 && direction == Direction::Forwards {
        let wanted = needle.at(0);
        return Ok(text.iter().position(|&unit| unit == wanted));
    }
    let needle = if let Units::Utf16(wide) = needle { Cow::Borrowed(wide) } else { Cow::Owned(needle.to_vec()) };
    let (text, needle): (&[u8], &[u8]) = (bytemuck::cast_slice(text), bytemuck::cast_slice(&needle));
    let mut window = 0..text.len();
    while let Some(offset) = find_bytes(&text[window.clone()], needle, direction).map(|found| window.start + found) {
        match direction {
            _ if offset % 2 == 0 => return Ok(Some(offset / 2)),
            Direction::Forwards => window.start = offset + 1,
            Direction::Backwards => window.end = offset + needle.len() - 1,
        }
        agent.poll_without_collecting()?;
    }
    Ok(None)
}

#[inline]
fn find_towards(text: Units, needle: Units, direction: Direction, agent: &Agent) -> Completion<Option<usize>> {
    let found = match (text, needle) {
        _ if needle.len() > text.len() => None,
        (Units::Latin1(text), Units::Latin1(needle)) => find_bytes(text, needle, direction),
        (Units::Latin1(text), _) if needle.fits_latin1() => {
            find_bytes(text, &needle.iter().map(|unit| unit as u8).collect::<Vec<_>>(), direction)
        }
        (Units::Latin1(_), _) => None,
        (Units::Utf16(text), _) => find_wide(text, needle, direction, agent)?,
    };
    let is_bulk = matches!(text, Units::Latin1(_)) || needle.len() > 1;
    let passed = found.map_or(text.len(), |at| if direction == Direction::Forwards { at } else { text.len() - at });
    agent.charge(if is_bulk { price::BULK_BYTE } else { price::SCANNED_UNIT }, passed + needle.len());
    Ok(found)
}

/// `StringIndexOf`.
#[inline]
pub fn find(text: Units, needle: Units, from: usize, agent: &Agent) -> Completion<Option<usize>> {
    if from > text.len() {
        return Ok(None);
    }
    Ok(find_towards(text.slice(from..text.len()), needle, Direction::Forwards, agent)?.map(|offset| from + offset))
}

fn find_from(string: &JsString, needle: &JsString, position: &Value, vm: &mut Vm) -> Completion<Option<usize>> {
    let from = clamped(position, string.raw(vm).len(), 0, vm)?;
    find(string.raw(vm).units(vm), needle.raw(vm).units(vm), from, vm)
}

fn index_of(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (string, needle) = (this_string(this, vm)?, args[0].to_js_string(vm)?);
    Ok(find_from(&string, &needle, &args[1], vm)?.map_or((-1).into(), Value::from))
}

fn last_index_of(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (string, needle, position) = (this_string(this, vm)?, args[0].to_js_string(vm)?, args[1].to_number(vm)?);
    let (text, needle) = (string.raw(vm).units(vm), needle.raw(vm).units(vm));
    let latest = if position.is_nan() { usize::MAX } else { position as usize };
    let text = text.slice(0..latest.saturating_add(needle.len()).min(text.len()));
    Ok(find_towards(text, needle, Direction::Backwards, vm)?.map_or((-1).into(), Value::from))
}

/// `this` and the text to look for, which must not be a regular expression.
#[inline]
fn plain_operands(this: &Value, args: &Args, vm: &mut Vm) -> Completion<(JsString, JsString)> {
    let string = this_string(this, vm)?;
    if is_regexp(&args[0], vm)? {
        let method = vm.display_name(vm.callee().raw());
        return Err(vm.type_error(format!("First argument to {method} must not be a regular expression")));
    }
    Ok((string, args[0].to_js_string(vm)?))
}

fn includes(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (string, needle) = plain_operands(this, args, vm)?;
    Ok(find_from(&string, &needle, &args[1], vm)?.is_some().into())
}

fn starts_with(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (string, needle) = plain_operands(this, args, vm)?;
    let start = clamped(&args[1], string.raw(vm).len(), 0, vm)?;
    let (text, needle) = (string.raw(vm).units(vm), needle.raw(vm).units(vm));
    vm.charge(price::BULK_BYTE, needle.len());
    Ok((text.slice(start..text.len().min(start + needle.len())) == needle).into())
}

fn ends_with(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (string, needle) = plain_operands(this, args, vm)?;
    let length = string.raw(vm).len();
    let end = clamped(&args[1], length, length, vm)?;
    let (text, needle) = (string.raw(vm).units(vm), needle.raw(vm).units(vm));
    vm.charge(price::BULK_BYTE, needle.len());
    Ok((text.slice(end.saturating_sub(needle.len())..end) == needle).into())
}
