//! `RegExp.$1` and the other legacy properties that describe the latest match.
use super::CONSTRUCTOR;
use super::Searcher;
use super::pattern::Captures;
use crate::agent::{Agent, Completion};
use crate::cells::RawString;
use crate::gc::Value;
use crate::object::{Args, Conversions, Describing, Instantiating, Native, PropertySpec};
use crate::string::{Ropes, Strings};
use crate::upcalls::Vm;
use std::ops::Range;

macro_rules! group {
    ($name:literal, $group:literal) => {
        PropertySpec::getter($name, |this, _, vm| part(this, |captures, _| captures.range($group), vm))
    };
}

pub static PROPERTIES: &[PropertySpec] = &[
    PropertySpec::Accessor(Native::new("get input", 0, input), Some(Native::new("set input", 1, set_input))),
    PropertySpec::Alias("$_", "input"),
    group!("get lastMatch", 0),
    PropertySpec::Alias("$&", "lastMatch"),
    PropertySpec::getter("get lastParen", |this, _, vm| part(this, |it, _| it.range(it.count().max(2) - 1), vm)),
    PropertySpec::Alias("$+", "lastParen"),
    PropertySpec::getter("get leftContext", |this, _, vm| {
        part(this, |captures, _| Some(0..captures.range(0)?.start), vm)
    }),
    PropertySpec::Alias("$`", "leftContext"),
    PropertySpec::getter("get rightContext", |this, _, vm| {
        part(this, |captures, end| Some(captures.range(0)?.end..end), vm)
    }),
    PropertySpec::Alias("$'", "rightContext"),
    group!("get $1", 1),
    group!("get $2", 2),
    group!("get $3", 3),
    group!("get $4", 4),
    group!("get $5", 5),
    group!("get $6", 6),
    group!("get $7", 7),
    group!("get $8", 8),
    group!("get $9", 9),
];

fn require_constructor(this: &Value, agent: &Agent) -> Completion<()> {
    if agent.is_intrinsic(this.raw(agent), &CONSTRUCTOR) { Ok(()) } else { Err(agent.incompatible_receiver(this)) }
}

/// The substring of the latest subject that `choose` selects, given the captures and the subject's length.
fn part(this: &Value, choose: fn(Captures, usize) -> Option<Range<usize>>, vm: &Vm) -> Completion {
    require_constructor(this, vm)?;
    let searcher = Searcher::of(vm);
    let last = searcher.last.borrow();
    let subject = last.subject.as_ref().and_then(|it| it.cast::<RawString>(vm)).unwrap_or(vm.empty_string());
    Ok(vm.root(subject.substring(choose(Captures(&last.offsets), subject.len()).unwrap_or_default(), vm)))
}

fn input(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    let subject = part(this, |_, length| Some(0..length), vm)?;
    Ok(Searcher::of(vm).last.borrow().input.as_ref().map_or(subject, |assigned| assigned.dup(vm)))
}

fn set_input(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    require_constructor(this, vm)?;
    let input = args[0].to_js_string(vm)?;
    Searcher::of(vm).last.borrow_mut().input = Some(input.into());
    Ok(Value::undefined())
}
