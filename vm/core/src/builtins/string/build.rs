//! The functions that build a new string, including Annex B's HTML methods.
use super::this_string;
use crate::agent::{Agent, Completion, Safepoints, price};
use crate::cells::{RawString, Unit, Units, names, with_units};
use crate::gc::Value;
use crate::object::{Args, Conversions, Describing, InternalMethods, PropertySpec};
use crate::string::{Ropes, StringBuilder, Strings};
use crate::upcalls::Vm;

macro_rules! html {
    ($name:literal, $tag:literal) => {
        PropertySpec::method($name, 0, |this, _, vm| wrap_in_tag(this, $tag, None, vm))
    };
    ($name:literal, $tag:literal, $attribute:literal) => {
        PropertySpec::method($name, 1, |this, args, vm| wrap_in_tag(this, $tag, Some(($attribute, &args[0])), vm))
    };
}

pub static METHODS: &[PropertySpec] = &[
    PropertySpec::method("concat", 1, concat),
    PropertySpec::method("padEnd", 1, |this, args, vm| pad(this, args, false, vm)),
    PropertySpec::method("padStart", 1, |this, args, vm| pad(this, args, true, vm)),
    PropertySpec::method("repeat", 1, repeat),
    html!("anchor", "a", "name"),
    html!("big", "big"),
    html!("blink", "blink"),
    html!("bold", "b"),
    html!("fixed", "tt"),
    html!("fontcolor", "font", "color"),
    html!("fontsize", "font", "size"),
    html!("italics", "i"),
    html!("link", "a", "href"),
    html!("small", "small"),
    html!("strike", "strike"),
    html!("sub", "sub"),
    html!("sup", "sup"),
];

/// The codes must be integers.
fn string_of_codes<'h>(codes: &[Value], agent: &'h Agent) -> RawString<'h> {
    fn fill<U: Unit>(target: &mut [U], codes: impl Iterator<Item = u16>) {
        target.iter_mut().zip(codes).for_each(|(to, unit)| *to = U::truncate(unit));
    }
    let units = || codes.iter().map(|code| code.as_int().unwrap_or(0) as u16);
    if units().all(|unit| unit < 256) {
        RawString::flat::<u8>(codes.len(), |target| fill(target, units()), agent)
    } else {
        RawString::flat::<u16>(codes.len(), |target| fill(target, units()), agent)
    }
}

pub fn from_char_code(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    if let [only] = args.0 {
        let unit = only.to_int32(vm)? as u16;
        return Ok(vm.root(vm.unit_string(unit)));
    }
    if args.len() > 1 && args.0.iter().all(|code| code.as_int().is_some()) {
        vm.charge(price::SCANNED_ELEMENT, 2 * args.len());
        return Ok(vm.root(string_of_codes(args.0, vm)));
    }
    vm.charge(price::VISITED_ELEMENT, args.len() / 2);
    let mut units = Vec::with_capacity(args.len());
    for code in args.0 {
        units.push(code.to_int32(vm)? as u16);
    }
    Ok(vm.root(vm.string_of(Units::Utf16(&units))))
}

pub fn from_code_point(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let mut text = StringBuilder::new();
    for argument in args.0 {
        let number = argument.to_number(vm)?;
        if f64::from(number as u32) != number || number as u32 > char::MAX.into() {
            return Err(vm.range_error(format!("Invalid code point {}", vm.describe(number.into()))));
        }
        text.push_code_point(number as u32);
    }
    Ok(vm.root(text.finish(vm)?))
}

pub fn raw(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let literals = args[0].to_object(vm)?.get(names::raw, vm)?.to_object(vm)?;
    let (count, mut text) = (literals.length(vm)?, StringBuilder::new());
    for index in 0..count {
        if let Some(substitution) = args.0.get(index as usize).filter(|_| index > 0) {
            text.push_string(substitution.to_js_string(vm)?.raw(vm), vm)?;
        }
        text.push_string(literals.get(index, vm)?.to_js_string(vm)?.raw(vm), vm)?;
        vm.poll()?;
    }
    Ok(vm.root(text.finish(vm)?))
}

fn concat(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let mut whole = this_string(this, vm)?;
    for argument in args.0 {
        let next = argument.to_js_string(vm)?;
        whole = whole.raw(vm).concat(next.raw(vm), vm)?.root(vm);
    }
    Ok(whole.into())
}

/// A string of `length` units that repeats `motif`, which is not empty.
fn cycle<'h>(motif: Units, length: usize, agent: &'h Agent) -> Completion<RawString<'h>> {
    fn fill<U: Unit>(target: &mut [U], motif: &[U]) {
        let mut filled = motif.len();
        target[..filled].copy_from_slice(motif);
        while filled < target.len() {
            let count = filled.min(target.len() - filled);
            target.copy_within(..count, filled);
            filled += count;
        }
    }
    if length <= motif.len() {
        return Ok(agent.string_of(motif.slice(0..length)));
    }
    agent.reserve_string(length, matches!(motif, Units::Utf16(_)))?;
    agent.charge(price::NEW_BYTE, length);
    Ok(with_units!(motif, |motif| RawString::flat(length, |target| fill(target, motif), agent)))
}

fn pad(this: &Value, args: &Args, at_start: bool, vm: &mut Vm) -> Completion {
    let (string, wanted) = (this_string(this, vm)?, args[0].to_length(vm)? as usize);
    let missing = wanted.saturating_sub(string.raw(vm).len());
    let filler = (missing > 0 && !args[1].is_undefined()).then(|| args[1].to_js_string(vm)).transpose()?;
    let filler = filler.map_or(Units::Latin1(b" "), |filler| filler.raw(vm).units(vm));
    if missing == 0 || filler.is_empty() {
        return Ok(string.into());
    }
    let (string, padding) = (string.raw(vm), cycle(filler, missing, vm)?);
    Ok(vm.root(if at_start { padding.concat(string, vm)? } else { string.concat(padding, vm)? }))
}

fn repeat(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (string, count) = (this_string(this, vm)?, args[0].to_integer(vm)?);
    if count < 0.0 || count.is_infinite() {
        return Err(vm.range_error(format!("Invalid count value: {}", vm.describe(args[0].raw(vm)))));
    }
    let units = string.raw(vm).units(vm);
    Ok(vm.root(cycle(units, units.len().saturating_mul(count as usize), vm)?))
}

/// `CreateHTML`.
fn wrap_in_tag(this: &Value, tag: &str, attribute: Option<(&str, &Value)>, vm: &mut Vm) -> Completion {
    let (content, mut html) = (this_string(this, vm)?, StringBuilder::new());
    html.push_str(&format!("<{tag}"));
    if let Some((name, value)) = attribute {
        html.push_str(&format!(" {name}=\""));
        for unit in value.to_js_string(vm)?.raw(vm).units(vm).iter() {
            let plain = [unit];
            html.push(if unit == u16::from(b'"') { Units::Latin1(b"&quot;") } else { Units::Utf16(&plain) }, vm)?;
            vm.poll_without_collecting()?;
        }
        html.push_str("\"");
    }
    html.push_str(">");
    html.push_string(content.raw(vm), vm)?;
    html.push_str(&format!("</{tag}>"));
    Ok(vm.root(html.finish(vm)?))
}
