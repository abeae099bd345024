//! The iterator over a string's code points.
use super::{code_point_at, this_string};
use crate::abstract_ops::IteratorResults;
use crate::agent::{Agent, Completion};
use crate::builtins::iterator;
use crate::cells::StringIteratorObject;
use crate::gc::{List, Raw, Value};
use crate::object::{Args, Builtin, PropertySpec, Receiver};
use crate::string::{Ropes, Strings};
use crate::upcalls::Vm;

static PROTOTYPE: Builtin = Builtin::object("StringIterator.prototype", &[PROPERTIES]).inheriting(&iterator::PROTOTYPE);

static PROPERTIES: &[PropertySpec] = &[
    PropertySpec::next_or_rest(|this, _, vm| step(this, vm).map(|step| vm.step_result(step)), step, rest),
    PropertySpec::tag("String Iterator"),
];

pub fn create(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    let string = this_string(this, vm)?;
    Ok(vm.root(StringIteratorObject::new(&PROTOTYPE, string.raw(vm), 0, vm)))
}

fn step(this: &Value, vm: &mut Vm) -> Completion<Option<Value>> {
    let iterator = this.receiver::<StringIteratorObject>(vm)?;
    let (units, index) = (iterator.string().get().units(vm), iterator.index().get() as usize);
    let Some((_, end)) = code_point_at(units, index) else {
        iterator.string().set(vm.empty_string(), vm);
        return Ok(None);
    };
    iterator.index().set(end as u32, vm);
    Ok(Some(vm.root(vm.string_of(units.slice(index..end)))))
}

/// Only Latin-1 characters have strings that exist already, so other text is left to `step`.
fn rest<'h>(this: Raw<'h>, agent: &'h Agent) -> Completion<Option<List<'h>>> {
    let Some(iterator) = this.cast::<StringIteratorObject>() else { return Ok(None) };
    let units = iterator.string().get().units(agent);
    let units = units.slice(units.len().min(iterator.index().get() as usize)..units.len());
    if !units.fits_latin1() {
        return Ok(None);
    }
    let characters = super::pattern::list_of_units(units, agent)?;
    iterator.string().set(agent.empty_string(), agent);
    Ok(Some(characters))
}
