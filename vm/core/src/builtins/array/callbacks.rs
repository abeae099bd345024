//! The methods that call a function for each element.
use super::access::{define, element, object_and_length, present};
use super::construct::species_create;
use crate::agent::Completion;
use crate::cells::Object;
use crate::gc::Value;
use crate::object::{Args, Calling, Conversions, TypeChecks};
use crate::upcalls::Vm;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

/// A method's receiver and its callback, checked in the specification's order.
struct Visit<'a> {
    object: Object,
    length: u64,
    callback: &'a Value,
    callback_this: &'a Value,
}

impl<'a> Visit<'a> {
    #[inline]
    fn new(this: &Value, args: &'a Args, vm: &mut Vm) -> Completion<Self> {
        let (object, length) = object_and_length(this, vm)?;
        Ok(Visit { object, length, callback: args[0].require_callable(vm)?, callback_this: &args[1] })
    }

    #[inline]
    fn indices(&self, direction: Direction) -> impl Iterator<Item = u64> {
        (0..self.length).map(move |step| match direction {
            Direction::Forward => step,
            Direction::Backward => self.length - 1 - step,
        })
    }

    #[inline(always)]
    fn call(&self, item: &Value, index: u64, vm: &mut Vm) -> Completion {
        self.callback.call(self.callback_this, &[item, &index.into(), &self.object], vm)
    }

    /// Calls `take` with the index of each element that is present, the element, and the callback's result.
    #[inline(always)]
    fn each(&self, vm: &mut Vm, mut take: impl FnMut(u64, Value, Value, &mut Vm) -> Completion<()>) -> Completion<()> {
        for index in 0..self.length {
            if let Some(item) = present(&self.object, index, vm)? {
                let result = self.call(&item, index, vm)?;
                take(index, item, result, vm)?;
            }
        }
        Ok(())
    }
}

pub fn for_each(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    Visit::new(this, args, vm)?.each(vm, |_, _, _, _| Ok(()))?;
    Ok(Value::undefined())
}

pub fn map(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let visit = Visit::new(this, args, vm)?;
    let mapped = species_create(&visit.object, visit.length, vm)?;
    visit.each(vm, |index, _, result, vm| define(&mapped, index, &result, vm))?;
    Ok(mapped.into())
}

pub fn filter(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let visit = Visit::new(this, args, vm)?;
    let (kept, mut count) = (species_create(&visit.object, 0, vm)?, 0);
    visit.each(vm, |_, item, verdict, vm| {
        if verdict.to_boolean(vm) {
            define(&kept, count, &item, vm)?;
            count += 1;
        }
        Ok(())
    })?;
    Ok(kept.into())
}

/// Whether the callback's result, as a boolean, equals `verdict` for any element.
pub fn any_gives(verdict: bool, this: &Value, args: &Args, vm: &mut Vm) -> Completion<bool> {
    let visit = Visit::new(this, args, vm)?;
    for index in 0..visit.length {
        if let Some(item) = present(&visit.object, index, vm)?
            && visit.call(&item, index, vm)?.to_boolean(vm) == verdict
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// `FindViaPredicate`: the index and the element.
pub fn find(this: &Value, args: &Args, direction: Direction, vm: &mut Vm) -> Completion<(Value, Value)> {
    let visit = Visit::new(this, args, vm)?;
    for index in visit.indices(direction) {
        let item = element(&visit.object, index, vm)?;
        if visit.call(&item, index, vm)?.to_boolean(vm) {
            return Ok((index.into(), item));
        }
    }
    Ok(((-1).into(), Value::undefined()))
}

pub fn reduce(this: &Value, args: &Args, direction: Direction, vm: &mut Vm) -> Completion {
    let visit = Visit::new(this, args, vm)?;
    let mut total = args.0.get(1).map(|initial| initial.dup(vm));
    for index in visit.indices(direction) {
        let Some(item) = present(&visit.object, index, vm)? else { continue };
        total = Some(match &total {
            Some(total) => {
                visit.callback.call(&Value::undefined(), &[total, &item, &index.into(), &visit.object], vm)?
            }
            None => item,
        });
    }
    total.ok_or_else(|| vm.type_error("Reduce of empty array with no initial value"))
}
