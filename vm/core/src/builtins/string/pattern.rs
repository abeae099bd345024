//! The methods that take a pattern. They delegate to the pattern's symbol method, such as `@@replace`, if it has one.
use super::require_coercible;
use super::search::find;
use super::substitution::{Pieces, Replacer, Splice, expand};
use crate::agent::{Agent, Completion, LimitedList, Safepoints, price};
use crate::builtins::regexp;
use crate::cells::{ArrayObject, Atoms, Key, Units, names};
use crate::gc::{List, Value};
use crate::object::{Args, ArrayOps, Calling, Conversions, Describing, PropertyAccess, PropertySpec, TypeChecks};
use crate::string::{Interning, Ropes, Strings};
use crate::upcalls::Vm;
use pellucid_lang::regexp::Flags;

/// The size of a string of one code unit.
const UNIT_STRING_BYTES: usize = 32;
const MOST_UNPOLLED_UNITS: usize = 1 << 14;

pub static METHODS: &[PropertySpec] = &[
    PropertySpec::method("match", 1, |this, args, vm| {
        through_regexp(this, &args[0], names::symbol_match, Flags::default(), vm)
    }),
    PropertySpec::method("matchAll", 1, match_all),
    PropertySpec::method("replace", 2, |this, args, vm| replace(this, args, false, vm)),
    PropertySpec::method("replaceAll", 2, replace_all),
    PropertySpec::method("search", 1, |this, args, vm| {
        through_regexp(this, &args[0], names::symbol_search, Flags::default(), vm)
    }),
    PropertySpec::method("split", 2, split),
];

/// Calls the pattern's `symbol` method, if it has one. `operands` starts with `this`.
#[inline]
fn delegate(pattern: &Value, symbol: Key, operands: &[&Value], vm: &mut Vm) -> Completion<Option<Value>> {
    require_coercible(operands[0], vm)?;
    if !pattern.is_object() {
        return Ok(None);
    }
    pattern.get_method(symbol, vm)?.map(|method| method.call(pattern, operands, vm)).transpose()
}

fn through_regexp(this: &Value, pattern: &Value, symbol: Key, flags: Flags, vm: &mut Vm) -> Completion {
    if let Some(result) = delegate(pattern, symbol, &[this], vm)? {
        return Ok(result);
    }
    let string = this.to_js_string(vm)?;
    regexp::create(pattern, flags, vm)?.invoke(symbol, &[&string], vm)
}

fn require_global(this: &Value, pattern: &Value, vm: &mut Vm) -> Completion<()> {
    require_coercible(this, vm)?;
    if regexp::is_regexp(pattern, vm)? && !regexp::flags_of(pattern.require_object(vm)?, vm)?.has(Flags::GLOBAL) {
        let method = vm.display_name(vm.callee().raw());
        return Err(vm.type_error(format!("{method} called with a non-global RegExp argument")));
    }
    Ok(())
}

fn match_all(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    require_global(this, &args[0], vm)?;
    through_regexp(this, &args[0], names::symbol_match_all, Flags::GLOBAL, vm)
}

fn replace_all(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    require_global(this, &args[0], vm)?;
    replace(this, args, true, vm)
}

fn replace(this: &Value, args: &Args, replaces_all: bool, vm: &mut Vm) -> Completion {
    if let Some(result) = delegate(&args[0], names::symbol_replace, &[this, &args[1]], vm)? {
        return Ok(result);
    }
    let (string, needle) = (this.to_js_string(vm)?, args[0].to_js_string(vm)?);
    let (replacer, length) = (Replacer::new(&args[1], vm)?, needle.raw(vm).len());
    if let Replacer::Template(template) = &replacer
        && !replaces_all
        && template.raw(vm).len() <= MOST_UNPOLLED_UNITS
        && !template.raw(vm).units(vm).iter().any(|unit| unit == u16::from(b'$'))
    {
        let subject = string.raw(vm);
        let Some(start) = find(subject.units(vm), needle.raw(vm).units(vm), 0, vm)? else { return Ok(string.into()) };
        let head = subject.substring(0..start, vm).concat(template.raw(vm), vm)?;
        return Ok(vm.root(head.concat(subject.substring(start + length..subject.len(), vm), vm)?));
    }
    let (mut splice, mut from) = (Splice::new(&string), 0);
    while let Some(start) = find(string.raw(vm).units(vm), needle.raw(vm).units(vm), from, vm)? {
        let matched = start..start + length;
        splice.cut(matched.clone(), vm)?;
        match &replacer {
            Replacer::Function(function) => {
                let result = function.call(Value::undefined_ref(), &[&needle, &start.into(), &string], vm)?;
                splice.output.push_string(result.to_js_string(vm)?.raw(vm), vm)?;
            }
            Replacer::Template(template) => {
                let (template, place) = (template.raw(vm).units(vm), (string.raw(vm).units(vm), matched.clone()));
                expand(template, Pieces::new(1, false), place, |_| Some(matched.clone()), &mut splice.output, vm)?;
            }
        }
        vm.charge(price::PIECE, 1);
        if !replaces_all {
            break;
        }
        from = start + length.max(1);
        vm.poll()?;
    }
    splice.finish(vm)
}

/// A string for each code unit.
pub(super) fn list_of_units<'h>(text: Units, agent: &'h Agent) -> Completion<List<'h>> {
    // Only Latin-1 characters have strings that exist already.
    agent.reserve(if text.fits_latin1() { 0 } else { text.len() * UNIT_STRING_BYTES })?;
    agent.charge(price::SCANNED_STRING, text.len());
    if let Units::Latin1(bytes) = text
        && bytes.len() <= MOST_UNPOLLED_UNITS
    {
        return Ok(List::from_iter(bytes.iter().map(|&byte| agent.atom_cell(Atoms::of_byte(byte))), agent));
    }
    let parts = List::try_new(text.len(), agent)?;
    for (index, unit) in text.iter().enumerate() {
        parts.set(index, agent.unit_string(unit).raw(), agent);
        agent.poll_without_collecting()?;
    }
    Ok(parts)
}

fn split(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    if let Some(result) = delegate(&args[0], names::symbol_split, &[this, &args[1]], vm)? {
        return Ok(result);
    }
    let (string, limit) = (this.to_js_string(vm)?, regexp::split_limit(&args[1], vm)?);
    let separator = args[0].to_js_string(vm)?;
    let (length, separator_length) = (string.raw(vm).len(), separator.raw(vm).len());
    if separator_length == 0 && !args[0].is_undefined() {
        let parts = list_of_units(string.raw(vm).units(vm).slice(0..length.min(limit as usize)), vm)?;
        return Ok(vm.root(ArrayObject::of_list(parts, vm)));
    }
    let (parts, mut start) = (vm.root(ArrayObject::empty(vm)), 0);
    for _ in 0..limit {
        let string = string.raw(vm);
        let end =
            if args[0].is_undefined() { None } else { find(string.units(vm), separator.raw(vm).units(vm), start, vm)? };
        vm.charge(price::PIECE, 1);
        parts.raw(vm).expect::<ArrayObject>().push(string.substring(start..end.unwrap_or(length), vm).raw(), vm)?;
        let Some(end) = end else { break };
        start = end + separator_length;
        vm.poll()?;
    }
    Ok(parts)
}
