//! `Proxy`. Its internal methods are in `object::proxy`. <https://tc39.es/ecma262/#sec-proxy-objects>
use super::requires_new;
use crate::heap::{ArrayObject, Heap, List, NativeFunction, Object, ProxyObject, Raw, RawObject, Value, flags};
use crate::object::{Args, Attributes, Native, Trap};
use crate::runtime::{Builtin, Js, Row, Vm};
use crate::string::names;

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    "Proxy",
    2,
    requires_new,
    |_, args, vm| create(args, vm).map(|proxy| vm.root(proxy)),
    &[&[Row::method("revocable", 2, revocable)]],
);

fn create<'h>(args: &Args, heap: &'h Heap) -> Js<ProxyObject<'h>> {
    let (Some(target), Some(handler)) = (args[0].cast::<RawObject>(heap), args[1].cast(heap)) else {
        return Err(heap.type_error("Cannot create proxy with a non-object as target or handler"));
    };
    let proxy = ProxyObject::new(None::<RawObject>, Some(target), Some(handler), heap);
    proxy.object().add_flags(target.flags() & (flags::CALLABLE | flags::CONSTRUCTOR));
    Ok(proxy)
}

fn revocable(_: &Value, args: &Args, vm: &mut Vm) -> Js {
    static REVOKE: Native = Native::new("", 0, revoke);
    let (proxy, result) = (create(args, vm)?, vm.new_object());
    result.put(&vm.key("proxy"), proxy, Attributes::ALL, vm);
    result.put(&vm.key("revoke"), vm.native_closure(&REVOKE, proxy), Attributes::ALL, vm);
    Ok(vm.root(result))
}

fn revoke(_: &Value, _: &Args, vm: &mut Vm) -> Js {
    if let Some(proxy) = vm.callee_data().cast::<ProxyObject>() {
        proxy.target().set(None, vm);
        proxy.handler().set(None, vm);
        vm.callee().raw().expect::<NativeFunction>().data().set(Raw::UNDEFINED, vm);
    }
    Ok(Value::undefined())
}

fn array_of(args: &Args, heap: &Heap) -> Value {
    heap.root(ArrayObject::of_list(List::from_iter(args.0.iter().map(|argument| argument.raw(heap)), heap), heap))
}

/// `[[Call]]` of a proxy with the `CALLABLE` flag, which is `Heap::callee`.
pub fn call(this: &Value, args: &Args, vm: &mut Vm) -> Js {
    let trap = Trap::find(&vm.callee().root(vm), names::apply, vm)?;
    match trap.call(&[this, &array_of(args, vm)], vm)? {
        Some(result) => Ok(result),
        None => trap.target.call_with(this, args.len(), |index, heap| args[index].raw(heap), vm),
    }
}

/// `[[Construct]]` of a proxy with the `CONSTRUCTOR` flag, which is `Heap::callee`.
pub fn construct(new_target: &Object, args: &Args, vm: &mut Vm) -> Js {
    let trap = Trap::find(&vm.callee().root(vm), names::construct, vm)?;
    match trap.call(&[&array_of(args, vm), new_target], vm)? {
        Some(result) => trap.require(result.is_object(), "returned a non-object", vm).map(|()| result),
        None => Ok(trap.target.construct_with(args.len(), |index, heap| args[index].raw(heap), new_target, vm)?.into()),
    }
}
