//! `Boolean`. <https://tc39.es/ecma262/#sec-boolean-objects>
use super::object;
use crate::heap::{Heap, Object, Raw, Value, Wrapper};
use crate::object::Args;
use crate::runtime::{Builtin, Js, Row, Vm};

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    "Boolean",
    1,
    |_, args, vm| Ok(args[0].to_boolean(vm).into()),
    construct,
    &[&[Row::prototype(&PROTOTYPE)]],
);

pub static PROTOTYPE: Builtin = Builtin::custom(
    "Boolean.prototype",
    |heap| Wrapper::new(heap.intrinsic(&object::PROTOTYPE), Raw::FALSE, heap).object(),
    &[&[
        Row::object("constructor", &CONSTRUCTOR),
        Row::method("toString", 0, |this, _, vm| this_boolean(this, vm)?.to_js_string(vm).map(Value::from)),
        Row::method("valueOf", 0, |this, _, vm| this_boolean(this, vm)),
    ]],
);

fn construct(new_target: &Object, args: &Args, vm: &mut Vm) -> Js {
    let prototype = new_target.prototype_for_instance(&PROTOTYPE, vm)?;
    Ok(vm.root(Wrapper::new(&prototype, args[0].to_boolean(vm).into(), vm)))
}

fn this_boolean(this: &Value, heap: &Heap) -> Js {
    let value = this.cast::<Wrapper>(heap).map_or(this.raw(heap), |wrapper| wrapper.value().get());
    value.as_boolean().map(Value::from).ok_or_else(|| heap.incompatible_receiver(this))
}
