//! Calling and constructing from Rust. The interpreter does the work.
use super::{Describing, TypeChecks};
use crate::agent::{Agent, Completion};
use crate::cells::{AsObject, Object};
use crate::gc::{Raw, Value};
use crate::upcalls;
use crate::upcalls::Vm;
use easy_ext::ext;

#[ext(Calling)]
impl Value {
    #[inline(always)]
    pub fn call(&self, this: &Value, args: &[&Value], vm: &mut Vm) -> Completion {
        self.call_with(this, args.len(), |index, agent| args[index].raw(agent), vm)
    }

    /// `call`, with arguments that `argument` gives by index.
    #[inline(always)]
    pub fn call_with(
        &self,
        this: &Value,
        count: usize,
        argument: impl for<'h> Fn(usize, &'h Agent) -> Raw<'h>,
        vm: &mut Vm,
    ) -> Completion {
        upcalls::call(self, this, count, argument, vm)
    }

    #[inline]
    pub fn construct(&self, args: &[&Value], new_target: &Value, vm: &mut Vm) -> Completion<Object> {
        self.construct_with(args.len(), |index, agent| args[index].raw(agent), new_target, vm)
    }

    /// `construct`, with arguments that `argument` gives by index.
    pub fn construct_with(
        &self,
        count: usize,
        argument: impl for<'h> Fn(usize, &'h Agent) -> Raw<'h>,
        new_target: &Value,
        vm: &mut Vm,
    ) -> Completion<Object> {
        new_target.require_constructor(vm)?;
        let result = upcalls::construct(self, new_target, count, argument, vm)?;
        result.into_object().map_err(|result| vm.is_not(&result, "an object"))
    }
}
