//! `Boolean`. <https://tc39.es/ecma262/#sec-boolean-objects>
use super::object;
use crate::agent::{Agent, Completion};
use crate::cells::{Object, Wrapper};
use crate::gc::{Raw, Value};
use crate::object::{Args, Builtin, Constructors, Conversions, Describing, Instantiating, PropertySpec};
use crate::upcalls::Vm;

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    "Boolean",
    1,
    |_, args, vm| Ok(args[0].to_boolean(vm).into()),
    construct,
    &[&[PropertySpec::prototype(&PROTOTYPE)]],
);

pub static PROTOTYPE: Builtin = Builtin::custom(
    "Boolean.prototype",
    |agent| Wrapper::new(agent.intrinsic(&object::PROTOTYPE), Raw::FALSE, agent).object(),
    &[&[
        PropertySpec::object("constructor", &CONSTRUCTOR),
        PropertySpec::method("toString", 0, |this, _, vm| this_boolean(this, vm)?.to_js_string(vm).map(Value::from)),
        PropertySpec::method("valueOf", 0, |this, _, vm| this_boolean(this, vm)),
    ]],
);

fn construct(new_target: &Object, args: &Args, vm: &mut Vm) -> Completion {
    let prototype = new_target.prototype_for_instance(&PROTOTYPE, vm)?;
    Ok(vm.root(Wrapper::new(&prototype, args[0].to_boolean(vm).into(), vm)))
}

fn this_boolean(this: &Value, agent: &Agent) -> Completion {
    let value = this.cast::<Wrapper>(agent).map_or(this.raw(agent), |wrapper| wrapper.value().get());
    value.as_boolean().map(Value::from).ok_or_else(|| agent.incompatible_receiver(this))
}
