//! The methods that combine or compare a set with anything that has `size`, `has` and `keys`.
use super::iterate::Walk;
use super::set::{PROTOTYPE, add, has, members, remove};
use crate::abstract_ops::IteratorRecord;
use crate::agent::{Agent, Completion};
use crate::builtins::collection::OrderedTableOps;
use crate::cells::{Object, OrderedTable, SetObject};
use crate::gc::Value;
use crate::object::{Args, Calling, Conversions, InternalMethods, Keys, TypeChecks};
use crate::upcalls::Vm;

/// A Set Record.
struct SetLike<'a> {
    object: &'a Object,
    size: f64,
    has: Object,
    keys: Object,
}

impl<'a> SetLike<'a> {
    /// Checks the receiver, and then does `GetSetRecord`.
    fn new(this: &Value, args: &'a Args, vm: &mut Vm) -> Completion<Self> {
        members(this, vm)?;
        let object = args[0].require_object(vm)?;
        let size = object.get(&vm.key("size"), vm)?.to_number(vm)?.trunc();
        if size.is_nan() {
            return Err(vm.type_error("The 'size' property must be a number"));
        }
        if size < 0.0 {
            return Err(vm.range_error(format!("'{size}' is an invalid size")));
        }
        let mut method = |name| Ok(object.get(&vm.key(name), vm)?.require_callable(vm)?.dup(vm));
        Ok(SetLike { object, size, has: method("has")?, keys: method("keys")? })
    }

    fn is_smaller_than(&self, set: &Value, agent: &Agent) -> Completion<bool> {
        Ok(self.size < members(set, agent)?.len() as f64)
    }

    fn keys(&self, vm: &mut Vm) -> Completion<IteratorRecord> {
        IteratorRecord::from_method(self.object, &self.keys, vm)
    }

    /// The walk's next member for which the other set's `has` returns `verdict`.
    fn next_member(&self, walk: &mut Walk, verdict: bool, vm: &mut Vm) -> Completion<Option<Value>> {
        while let Some((member, _)) = walk.next(vm)? {
            if self.has.call(self.object, &[&member], vm)?.to_boolean(vm) == verdict {
                return Ok(Some(member));
            }
        }
        Ok(None)
    }

    /// Whether the other set's `has` returns `verdict` for any member of `set`.
    fn judges_any(&self, set: &Value, verdict: bool, vm: &mut Vm) -> Completion<bool> {
        Ok(self.next_member(&mut Walk::new(members(set, vm)?, vm), verdict, vm)?.is_some())
    }

    /// Whether any of the other set's keys is in `set`, or, if `is_member` is false, is not in it.
    fn any_key(&self, set: &Value, is_member: bool, vm: &mut Vm) -> Completion<bool> {
        let mut keys = self.keys(vm)?;
        while let Some(key) = keys.step(vm)? {
            if has(set, &key, vm)? == is_member {
                return keys.close(vm).map(|()| true);
            }
        }
        Ok(false)
    }
}

fn copy(set: &Value, agent: &Agent) -> Completion {
    Ok(agent.root(SetObject::new(&PROTOTYPE, members(set, agent)?.copy(agent)?, agent)))
}

pub fn union(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (mut keys, result) = (SetLike::new(this, args, vm)?.keys(vm)?, copy(this, vm)?);
    keys.for_each(vm, |key, vm| add(&result, &key, vm))?;
    Ok(result)
}

pub fn intersection(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let other = SetLike::new(this, args, vm)?;
    let result = vm.root(SetObject::new(&PROTOTYPE, OrderedTable::empty(false, vm), vm));
    if other.is_smaller_than(this, vm)? {
        other.keys(vm)?.for_each(vm, |key, vm| if has(this, &key, vm)? { add(&result, &key, vm) } else { Ok(()) })?;
    } else {
        let mut walk = Walk::new(members(this, vm)?, vm);
        while let Some(shared) = other.next_member(&mut walk, true, vm)? {
            add(&result, &shared, vm)?;
        }
    }
    Ok(result)
}

pub fn difference(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (other, result) = (SetLike::new(this, args, vm)?, copy(this, vm)?);
    if other.is_smaller_than(this, vm)? {
        other.keys(vm)?.for_each(vm, |key, vm| remove(&result, &key, vm).map(drop))?;
    } else {
        let mut walk = Walk::new(members(&result, vm)?, vm);
        while let Some(shared) = other.next_member(&mut walk, true, vm)? {
            remove(&result, &shared, vm)?;
        }
    }
    Ok(result)
}

pub fn symmetric_difference(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (mut keys, result) = (SetLike::new(this, args, vm)?.keys(vm)?, copy(this, vm)?);
    keys.for_each(
        vm,
        |key, vm| if has(this, &key, vm)? { remove(&result, &key, vm).map(drop) } else { add(&result, &key, vm) },
    )?;
    Ok(result)
}

pub fn is_subset_of(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let other = SetLike::new(this, args, vm)?;
    Ok((!other.is_smaller_than(this, vm)? && !other.judges_any(this, false, vm)?).into())
}

pub fn is_superset_of(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let other = SetLike::new(this, args, vm)?;
    Ok((members(this, vm)?.len() as f64 >= other.size && !other.any_key(this, false, vm)?).into())
}

pub fn is_disjoint_from(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let other = SetLike::new(this, args, vm)?;
    let overlaps = if other.is_smaller_than(this, vm)? {
        other.any_key(this, true, vm)?
    } else {
        other.judges_any(this, true, vm)?
    };
    Ok((!overlaps).into())
}
