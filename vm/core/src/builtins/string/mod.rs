//! [String](https://tc39.es/ecma262/#sec-string-objects): the constructor, and the methods for indexing and slicing.
mod build;
mod iterator;
mod pattern;
mod search;
pub mod substitution;
mod unicode;

pub use unicode::{code_point_at, code_points, to_lower_case, to_upper_case};

use super::number::unwrapped;
use crate::agent::{Agent, Completion, price};
use crate::cells::{JsString, Object, RawString, Symbol, Units, Wrapper, flags};
use crate::gc::Value;
use crate::object::{Args, Builtin, Constructors, Conversions, Describing, FastCall, PropertySpec, is_white_space};
use crate::string::{Ropes, StringBuilder, Strings};
use crate::upcalls::Vm;
use std::ops::Range;

pub static CONSTRUCTOR: Builtin = Builtin::constructor("String", 1, call, construct, &[STATICS]);
pub static PROTOTYPE: Builtin = Builtin::custom(
    "String.prototype",
    |agent| {
        let prototype = Wrapper::new(&super::object::PROTOTYPE, agent.empty_string().raw(), agent).object();
        prototype.add_flags(flags::SLOW_ELEMENT_ADD);
        prototype
    },
    &[METHODS, search::METHODS, pattern::METHODS, build::METHODS, unicode::METHODS],
);

static STATICS: &[PropertySpec] = &[
    PropertySpec::prototype(&PROTOTYPE),
    PropertySpec::method("fromCharCode", 1, build::from_char_code),
    PropertySpec::method("fromCodePoint", 1, build::from_code_point),
    PropertySpec::method("raw", 1, build::raw),
];

static METHODS: &[PropertySpec] = &[
    PropertySpec::object("constructor", &CONSTRUCTOR),
    PropertySpec::method("at", 1, at),
    PropertySpec::fast("charAt", 1, char_at, FastCall::StringCharAt),
    PropertySpec::fast("charCodeAt", 1, char_code_at, FastCall::StringCharCodeAt),
    PropertySpec::method("codePointAt", 1, code_point),
    PropertySpec::method("localeCompare", 1, super::intl::locale_compare),
    PropertySpec::method("slice", 2, slice),
    PropertySpec::method("substr", 2, substr),
    PropertySpec::method("substring", 2, substring),
    PropertySpec::method("toString", 0, value_of),
    PropertySpec::method("trim", 0, |this, _, vm| trim(this, true, true, vm)),
    PropertySpec::method("trimStart", 0, |this, _, vm| trim(this, true, false, vm)),
    PropertySpec::Alias("trimLeft", "trimStart"),
    PropertySpec::method("trimEnd", 0, |this, _, vm| trim(this, false, true, vm)),
    PropertySpec::Alias("trimRight", "trimEnd"),
    PropertySpec::method("valueOf", 0, value_of),
    PropertySpec::method("@@iterator", 0, iterator::create),
];

fn call(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let Some(symbol) = args[0].cast::<Symbol>(vm) else { return first_as_string(args, vm).map(Value::from) };
    let mut text = StringBuilder::new();
    text.push_str("Symbol(");
    text.push_string(symbol.description().get().unwrap_or(vm.empty_string()), vm)?;
    text.push_str(")");
    Ok(vm.root(text.finish(vm)?))
}

fn construct(new_target: &Object, args: &Args, vm: &mut Vm) -> Completion {
    let string = first_as_string(args, vm)?;
    let prototype = new_target.prototype_for_instance(&PROTOTYPE, vm)?;
    Ok(vm.root(Wrapper::new(&prototype, string.raw(vm).raw(), vm)))
}

fn first_as_string(args: &Args, vm: &mut Vm) -> Completion<JsString> {
    match args.0.first() {
        Some(value) => value.to_js_string(vm),
        None => Ok(vm.empty_string().root(vm)),
    }
}

fn value_of(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    unwrapped(this, vm).cast::<RawString>().map(|string| vm.root(string)).ok_or_else(|| vm.incompatible_receiver(this))
}

#[inline]
fn require_coercible(this: &Value, agent: &Agent) -> Completion<()> {
    if this.is_nullish() {
        return Err(
            agent.type_error(format!("{} called on null or undefined", agent.display_name(agent.callee().raw())))
        );
    }
    Ok(())
}

#[inline]
pub(super) fn this_string(this: &Value, vm: &mut Vm) -> Completion<JsString> {
    require_coercible(this, vm)?;
    this.to_js_string(vm)
}

/// A position in `0..=length`, which is `default` if the value is undefined.
#[inline]
fn clamped(position: &Value, length: usize, default: usize, vm: &mut Vm) -> Completion<usize> {
    match position.as_int() {
        Some(int) => Ok((int.max(0) as usize).min(length)),
        None if position.is_undefined() => Ok(default),
        None => Ok((position.to_integer(vm)? as usize).min(length)),
    }
}

/// The receiver as a string, and the index argument. A negative index becomes `usize::MAX`, which is out of range.
#[inline]
fn string_and_index(this: &Value, args: &Args, vm: &mut Vm) -> Completion<(JsString, usize)> {
    Ok((this_string(this, vm)?, usize::try_from(args[0].to_integer(vm)? as i64).unwrap_or(usize::MAX)))
}

fn at(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (string, relative) = (this_string(this, vm)?, args[0].to_integer(vm)? as i64);
    let units = string.raw(vm).units(vm);
    let index = usize::try_from(if relative < 0 { relative + units.len() as i64 } else { relative }).ok();
    Ok(index.and_then(|index| units.get(index)).map_or(Value::undefined(), |unit| vm.root(vm.unit_string(unit))))
}

fn char_at(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (string, index) = string_and_index(this, args, vm)?;
    Ok(vm.root(string.raw(vm).units(vm).get(index).map_or_else(|| vm.empty_string(), |unit| vm.unit_string(unit))))
}

fn char_code_at(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (string, index) = string_and_index(this, args, vm)?;
    Ok(string.raw(vm).units(vm).get(index).map_or(f64::NAN.into(), |unit| i32::from(unit).into()))
}

fn code_point(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (string, index) = string_and_index(this, args, vm)?;
    Ok(code_point_at(string.raw(vm).units(vm), index).map_or(Value::undefined(), |(point, _)| point.into()))
}

#[inline]
fn cut(string: &JsString, range: Range<usize>, agent: &Agent) -> Completion {
    Ok(agent.root(string.raw(agent).substring(range, agent)))
}

fn slice(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let string = this_string(this, vm)?;
    let length = string.raw(vm).len() as u64;
    let (start, end) = (args[0].to_relative_index(length, 0, vm)?, args[1].to_relative_index(length, length, vm)?);
    cut(&string, start as usize..end.max(start) as usize, vm)
}

fn substr(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let string = this_string(this, vm)?;
    let length = string.raw(vm).len();
    let start = args[0].to_relative_index(length as u64, 0, vm)? as usize;
    cut(&string, start..start + clamped(&args[1], length - start, length - start, vm)?, vm)
}

fn substring(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let string = this_string(this, vm)?;
    let length = string.raw(vm).len();
    let (start, end) = (clamped(&args[0], length, 0, vm)?, clamped(&args[1], length, length, vm)?);
    cut(&string, start.min(end)..start.max(end), vm)
}

/// How many units of white space the text starts with.
pub fn leading_space(text: Units) -> usize {
    text.iter().take_while(|&unit| is_white_space(unit)).count()
}

fn trim(this: &Value, at_start: bool, at_end: bool, vm: &mut Vm) -> Completion {
    let string = this_string(this, vm)?;
    let units = string.raw(vm).units(vm);
    let start = if at_start { leading_space(units) } else { 0 };
    let trailing = units.slice(start..units.len()).iter().rev().take_while(|&unit| at_end && is_white_space(unit));
    let end = units.len() - trailing.count();
    vm.charge(price::SCANNED_UNIT, start + units.len() - end);
    cut(&string, start..end, vm)
}
