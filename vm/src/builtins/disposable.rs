use crate::heap::Value;
use crate::runtime::{Js, Vm};

/// `Runtime::GetDisposeMethod`.
pub fn dispose_method(_: &Value, _: bool, vm: &mut Vm) -> Js {
    Err(vm.type_error("using is not supported"))
}

/// `Runtime::SuppressError`.
pub fn suppress(_: &Value, _: &Value, vm: &mut Vm) -> Js {
    Err(vm.type_error("using is not supported"))
}
