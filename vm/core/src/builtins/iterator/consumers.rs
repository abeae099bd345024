//! The iterator methods that consume an iterator eagerly.
use super::{abandon, check_count, receiver, source_for};
use crate::abstract_ops::IteratorRecord;
use crate::agent::{Agent, Completion};
use crate::cells::ArrayObject;
use crate::gc::Value;
use crate::object::{Args, ArrayOps, Calling, Conversions, Describing, Equality};
use crate::upcalls::Vm;

/// Calls the callback with each value, and stops at the first whose result, as a boolean, is `wanted`.
pub fn find(wanted: Option<bool>, this: &Value, args: &Args, vm: &mut Vm) -> Completion<Option<Value>> {
    let (mut source, mut index) = (source_for(this, &args[0], vm)?, 0u64);
    while let Some(value) = source.step(vm)? {
        let answer = args[0].call(&Value::undefined(), &[&value, &index.into()], vm);
        if Some(answer.map_err(|throw| source.close_after(throw, vm))?.to_boolean(vm)) == wanted {
            return source.close(vm).map(|()| Some(value));
        }
        index += 1;
    }
    Ok(None)
}

pub fn reduce(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let mut source = source_for(this, &args[0], vm)?;
    let (initial, mut index) = if args.len() > 1 { (Some(args[1].dup(vm)), 0u64) } else { (source.step(vm)?, 1) };
    let mut total = initial.ok_or_else(|| vm.type_error("Reduce of a done iterator with no initial value"))?;
    source.for_each(vm, |value, vm| {
        total = args[0].call(&Value::undefined(), &[&total, &value, &index.into()], vm)?;
        index += 1;
        Ok(())
    })?;
    Ok(total)
}

pub fn to_array(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    let values = IteratorRecord::direct(receiver(this, vm)?, vm)?.collect(vm)?;
    Ok(vm.root(ArrayObject::from_values(values, vm)))
}

fn skipped_count(count: &Value, agent: &Agent) -> Completion<f64> {
    match count.as_number().filter(|count| count.trunc() == *count) {
        Some(count) => check_count(count, agent),
        None if count.is_undefined() => Ok(0.0),
        None => Err(agent.is_not(count, "an integer")),
    }
}

pub fn includes(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let iterator = receiver(this, vm)?;
    let mut to_skip = skipped_count(&args[1], vm).map_err(|throw| abandon(this, throw, vm))?;
    let mut source = IteratorRecord::direct(iterator, vm)?;
    while let Some(value) = source.step(vm)? {
        if to_skip > 0.0 {
            to_skip -= 1.0;
        } else if vm.same_value_zero(value.raw(vm), args[0].raw(vm)) {
            return source.close(vm).map(|()| true.into());
        }
    }
    Ok(false.into())
}
