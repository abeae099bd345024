use crate::heap::{Object, Value};
use crate::object::Args;
use crate::runtime::{Js, Vm};

/// `[[Call]]` of a proxy with the `CALLABLE` flag, which is `Heap::callee`.
pub fn call(_: &Value, _: &Args, vm: &mut Vm) -> Js {
    Err(vm.type_error("Proxies are not supported"))
}

/// `[[Construct]]` of a proxy with the `CONSTRUCTOR` flag, which is `Heap::callee`.
pub fn construct(_: &Object, _: &Args, vm: &mut Vm) -> Js {
    Err(vm.type_error("Proxies are not supported"))
}
