//! `Proxy`. Its internal methods are in `object::proxy`. <https://tc39.es/ecma262/#sec-proxy-objects>
use super::requires_new;
use crate::agent::{Agent, Completion};
use crate::cells::{Attributes, NativeFunction, ProxyObject, RawObject, flags};
use crate::gc::{Raw, Value};
use crate::object::{Args, Builtin, Functions, Instantiating, Keys, NamedProperties, Native, PropertySpec};
use crate::upcalls::Vm;

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    "Proxy",
    2,
    requires_new,
    |_, args, vm| create(args, vm).map(|proxy| vm.root(proxy)),
    &[&[PropertySpec::method("revocable", 2, revocable)]],
);

fn create<'h>(args: &Args, agent: &'h Agent) -> Completion<ProxyObject<'h>> {
    let (Some(target), Some(handler)) = (args[0].cast::<RawObject>(agent), args[1].cast(agent)) else {
        return Err(agent.type_error("Cannot create proxy with a non-object as target or handler"));
    };
    let proxy = ProxyObject::new(None::<RawObject>, Some(target), Some(handler), agent);
    proxy.object().add_flags(target.flags() & (flags::CALLABLE | flags::CONSTRUCTOR));
    Ok(proxy)
}

fn revocable(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    static REVOKE: Native = Native::new("", 0, revoke);
    let (proxy, result) = (create(args, vm)?, vm.new_object());
    result.put(&vm.key("proxy"), proxy, Attributes::ALL, vm);
    result.put(&vm.key("revoke"), vm.native_closure(&REVOKE, proxy), Attributes::ALL, vm);
    Ok(vm.root(result))
}

fn revoke(_: &Value, _: &Args, vm: &mut Vm) -> Completion {
    if let Some(proxy) = vm.callee_data().cast::<ProxyObject>() {
        proxy.target().set(None, vm);
        proxy.handler().set(None, vm);
        vm.callee().raw().expect::<NativeFunction>().data().set(Raw::UNDEFINED, vm);
    }
    Ok(Value::undefined())
}
