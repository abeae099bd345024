//! One match at a time: `exec`, `test`, and the steps that the other methods are made of.
use super::pattern::{Captures, Searcher};
use super::{pristine, this_object};
use crate::builtins::array;
use crate::builtins::string::code_point_at;
use crate::heap::{
    ArrayObject, Heap, JsString, List, Object, PlainObject, Raw, RawObject, RawString, RegExpObject, Value,
};
use crate::object::{Args, Attributes};
use crate::runtime::{Js, Template, Vm};
use crate::string::{Units, names};
use pellucid_lang::regexp::{Flags, Program};
use std::ops::Range;

static RESULT: Template = Template::new(
    &array::PROTOTYPE,
    &[(names::index, Attributes::ALL), (names::input, Attributes::ALL), (names::groups, Attributes::ALL)],
);

#[inline]
pub fn set_last_index(regexp: &Object, index: usize, vm: &mut Vm) -> Js<()> {
    match pristine::with_usual_shape(regexp, vm) {
        Some(regexp) => regexp.object().fixed_slot(0).set(index.into(), vm),
        None => regexp.set(names::last_index, &index.into(), vm)?,
    }
    Ok(())
}

/// `AdvanceStringIndex`.
#[inline]
pub fn advance(text: Units, index: usize, flags: Flags) -> usize {
    code_point_at(text, index).filter(|_| flags.is_unicode()).map_or(index + 1, |(_, end)| end)
}

/// Where a global search goes on after a match.
#[inline]
pub fn resume_after(matched: Range<usize>, text: Units, flags: Flags) -> usize {
    if matched.is_empty() { advance(text, matched.end, flags) } else { matched.end }
}

/// The matched text of a result. If that is empty, `lastIndex` is moved on so that a global search ends.
pub fn step_over_empty(regexp: &Object, result: &Object, subject: &JsString, flags: Flags, vm: &mut Vm) -> Js {
    let matched = result.get(0u32, vm)?.to_js_string(vm)?;
    if matched.raw(vm).len() == 0 {
        let index = regexp.get(names::last_index, vm)?.to_length(vm)? as usize;
        set_last_index(regexp, advance(subject.raw(vm).units(vm), index, flags), vm)?;
    }
    Ok(matched.into())
}

/// `RegExpBuiltinExec` without the result array. `regexp` must be a real one.
#[inline]
pub fn search_once(regexp: &Object, subject: &JsString, searcher: &Searcher, vm: &mut Vm) -> Js<Option<Range<usize>>> {
    let last_index = regexp.raw(vm).fixed_slot(0).get();
    let start = match last_index.as_int() {
        Some(index) => index.max(0) as usize,
        None => vm.root(last_index).to_length(vm)? as usize,
    };
    let program = regexp.receiver::<RegExpObject>(vm)?.program();
    let resumes = program.flags.has(Flags::GLOBAL) || program.flags.has(Flags::STICKY);
    let matched = searcher.find(program, subject.raw(vm), if resumes { start } else { 0 }, vm)?;
    if resumes {
        set_last_index(regexp, matched.as_ref().map_or(0, |matched| matched.end), vm)?;
    }
    Ok(matched)
}

/// The `groups` object, with `item` of each named group, or undefined if the pattern has no names.
#[inline]
pub fn groups_object<'h>(
    program: &Program,
    captures: Captures,
    item: impl Fn(usize) -> Raw<'h>,
    heap: &'h Heap,
) -> Raw<'h> {
    if program.names.is_empty() {
        return Raw::UNDEFINED;
    }
    let groups = PlainObject::new(None::<RawObject>, heap).object();
    for name in program.group_names() {
        groups.add_named(heap.key(&name.name).key(), item(captures.group_named(name)), Attributes::ALL, heap);
    }
    groups.raw()
}

fn indices_array<'h>(program: &Program, captures: Captures, heap: &'h Heap) -> Raw<'h> {
    let pair = |range: Range<usize>| ArrayObject::of(&[range.start.into(), range.end.into()], heap).raw();
    let pairs: Vec<_> = (0..captures.count()).map(|group| captures.range(group).map_or(Raw::UNDEFINED, pair)).collect();
    let (indices, groups) =
        (ArrayObject::of(&pairs, heap), groups_object(program, captures, |group| pairs[group], heap));
    indices.object().add_named(names::groups, groups, Attributes::ALL, heap);
    indices.raw()
}

fn result_array<'h>(program: &Program, captures: Captures, subject: RawString<'h>, heap: &'h Heap) -> RawObject<'h> {
    let items = List::new(captures.count(), heap);
    (0..items.len()).for_each(|group| items.set(group, captures.text(group, subject, heap), heap));
    let result = ArrayObject::new(&RESULT, items, items.len() as u32, heap).object();
    result.fixed_slot(0).set(captures.0[0].into(), heap);
    result.fixed_slot(1).set(subject.raw(), heap);
    result.fixed_slot(2).set(groups_object(program, captures, |group| items.get(group), heap), heap);
    if program.flags.has(Flags::HAS_INDICES) {
        result.add_named(names::indices, indices_array(program, captures, heap), Attributes::ALL, heap);
    }
    result
}

/// `RegExpBuiltinExec`.
fn builtin_exec(regexp: &Object, subject: &JsString, vm: &mut Vm) -> Js<Option<Object>> {
    let searcher = vm.local::<Searcher>();
    if search_once(regexp, subject, &searcher, vm)?.is_none() {
        return Ok(None);
    }
    let (program, last) = (regexp.receiver::<RegExpObject>(vm)?.program(), searcher.last.borrow());
    Ok(Some(result_array(program, Captures(&last.offsets), subject.raw(vm), vm).root(vm)))
}

/// `RegExpExec`.
pub fn regexp_exec(regexp: &Object, subject: &JsString, vm: &mut Vm) -> Js<Option<Object>> {
    if !pristine::has_original_exec(regexp, vm) {
        let exec = regexp.get(names::exec, vm)?;
        if exec.is_callable(vm) {
            return match exec.call(regexp, &[subject], vm)?.into_object() {
                Ok(result) => Ok(Some(result)),
                Err(other) if other.is_null() => Ok(None),
                Err(other) => Err(vm.is_not(&other, "an object or null")),
            };
        }
        regexp.receiver::<RegExpObject>(vm)?;
    }
    builtin_exec(regexp, subject, vm)
}

pub fn exec(this: &Value, args: &Args, vm: &mut Vm) -> Js {
    this.receiver::<RegExpObject>(vm)?;
    let (regexp, subject) = (this_object(this, vm)?, args[0].to_js_string(vm)?);
    Ok(builtin_exec(regexp, &subject, vm)?.map_or(Value::null(), Value::from))
}

pub fn test(this: &Value, args: &Args, vm: &mut Vm) -> Js {
    let (regexp, subject) = (this_object(this, vm)?, args[0].to_js_string(vm)?);
    if pristine::has_original_exec(regexp, vm) {
        return Ok(search_once(regexp, &subject, &vm.local(), vm)?.is_some().into());
    }
    Ok(regexp_exec(regexp, &subject, vm)?.is_some().into())
}
