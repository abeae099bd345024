use crate::heap::Value;
use crate::runtime::{Js, Script, Vm};
use std::rc::Rc;

pub fn dynamic_import(_: &Rc<Script>, _: &Value, _: &Value, vm: &mut Vm) -> Js {
    Err(vm.type_error("Modules are not supported"))
}

pub fn import_meta(_: &Rc<Script>, vm: &mut Vm) -> Js {
    Err(vm.type_error("Modules are not supported"))
}
