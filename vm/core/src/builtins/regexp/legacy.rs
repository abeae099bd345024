//! `RegExp.$1` and the other old properties that describe the latest match.
use super::CONSTRUCTOR;
use super::pattern::{Captures, Searcher};
use crate::heap::{Heap, RawString, Value};
use crate::object::{Args, Native};
use crate::runtime::{Js, Row, Vm};
use std::ops::Range;

macro_rules! group {
    ($name:literal, $group:literal) => {
        Row::getter($name, |this, _, vm| part(this, |captures, _| captures.range($group), vm))
    };
}

pub static ROWS: &[Row] = &[
    Row::Accessor(Native::new("get input", 0, input), Some(Native::new("set input", 1, set_input))),
    Row::Alias("$_", "input"),
    group!("get lastMatch", 0),
    Row::Alias("$&", "lastMatch"),
    Row::getter("get lastParen", |this, _, vm| part(this, |it, _| it.range(it.count().max(2) - 1), vm)),
    Row::Alias("$+", "lastParen"),
    Row::getter("get leftContext", |this, _, vm| part(this, |captures, _| Some(0..captures.range(0)?.start), vm)),
    Row::Alias("$`", "leftContext"),
    Row::getter("get rightContext", |this, _, vm| part(this, |captures, end| Some(captures.range(0)?.end..end), vm)),
    Row::Alias("$'", "rightContext"),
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

fn require_constructor(this: &Value, heap: &Heap) -> Js<()> {
    if heap.is_intrinsic(this.raw(heap), &CONSTRUCTOR) { Ok(()) } else { Err(heap.incompatible_receiver(this)) }
}

/// The stretch of the latest subject that `choose` picks, given its length.
fn part(this: &Value, choose: fn(Captures, usize) -> Option<Range<usize>>, heap: &Heap) -> Js {
    require_constructor(this, heap)?;
    let searcher = heap.local::<Searcher>();
    let last = searcher.last.borrow();
    let subject = last.subject.as_ref().and_then(|it| it.cast::<RawString>(heap)).unwrap_or(heap.empty_string());
    Ok(heap.root(subject.substring(choose(Captures(&last.offsets), subject.len()).unwrap_or_default(), heap)))
}

fn input(this: &Value, _: &Args, vm: &mut Vm) -> Js {
    let subject = part(this, |_, length| Some(0..length), vm)?;
    Ok(vm.local::<Searcher>().last.borrow().input.as_ref().map_or(subject, |assigned| assigned.dup(vm)))
}

fn set_input(this: &Value, args: &Args, vm: &mut Vm) -> Js {
    require_constructor(this, vm)?;
    let input = args[0].to_js_string(vm)?;
    vm.local::<Searcher>().last.borrow_mut().input = Some(input.into());
    Ok(Value::undefined())
}
