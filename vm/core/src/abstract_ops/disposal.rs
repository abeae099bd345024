//! The operations that `using` and `DisposableStack` share.
use super::{ErrorCreation, promise};
use crate::agent::{Agent, Completion};
use crate::cells::{Attributes, names};
use crate::gc::Value;
use crate::object::{Calling, Describing, Functions, Keys, NamedProperties, Native, PropertyAccess, TypeChecks};
use crate::realm::Intrinsic;
use crate::string::Strings;
use crate::upcalls::Vm;

/// `GetDisposeMethod`. Returns undefined for a nullish value, which needs no disposal.
pub fn dispose_method(value: &Value, is_async: bool, vm: &mut Vm) -> Completion {
    /// Wraps a sync dispose method as an async one. Its result is not awaited, and an exception becomes a rejection.
    static CALL_PLAIN: Native = Native::new("", 0, |this, _, vm| {
        let method = vm.root(vm.callee_data());
        promise::promise_from(vm, |done, vm| {
            method.call(this, &[], vm).and_then(|_| promise::resolve(done, &Value::undefined(), vm))
        })
    });
    if value.is_nullish() {
        return Ok(Value::undefined());
    }
    value.require_object(vm)?;
    if is_async && let Some(method) = value.get_method(names::symbol_async_dispose, vm)? {
        return Ok(method);
    }
    let method = value.get_method(names::symbol_dispose, vm)?.ok_or_else(|| vm.is_not(value, "disposable"))?;
    Ok(if is_async { vm.root(vm.native_closure(&CALL_PLAIN, method.raw(vm))) } else { method })
}

/// Makes the `SuppressedError` for a disposal that threw while another error was propagating.
pub fn suppress(error: &Value, suppressed: &Value, agent: &Agent) -> Completion {
    let message = agent.string("An error was suppressed during disposal");
    let both = agent.new_error(Intrinsic::SuppressedErrorPrototype.builtin(), Some(message), None).object();
    both.put(&agent.key("error"), error.raw(agent), Attributes::NON_ENUMERABLE, agent);
    both.put(&agent.key("suppressed"), suppressed.raw(agent), Attributes::NON_ENUMERABLE, agent);
    Ok(agent.root(both))
}
