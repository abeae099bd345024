//! The `caller` and `arguments` properties of sloppy functions. They are computed from the stack when they are read, so
//! calls pay nothing for them. They are accessors, since the value of a read-only data property must never change.
use super::{ArgumentsOps, Builtin, FastCall, Instantiating, NamedProperties, Native};
use crate::agent::{Agent, Completion};
use crate::cells::{Accessor, ArgumentsObject, Attributes, Key, Kind, NativeFunction, RawObject, VariableBox, names};
use crate::code::{Activation, Closure};
use crate::gc::{List, Raw, Value};
use crate::realm::Intrinsic;
use pellucid_lang::bytecode::FunctionKind;

static GET_ARGUMENTS: Builtin =
    Builtin::function(Native::new("get arguments", 0, |this, _, vm| read(this, names::arguments, vm)), &[]);
static GET_CALLER: Builtin =
    Builtin::function(Native::new("get caller", 0, |this, _, vm| read(this, names::caller, vm)), &[]);

pub(super) fn add_live_properties<'h>(function: RawObject<'h>, agent: &'h Agent) {
    for (key, getter) in [(names::arguments, &GET_ARGUMENTS), (names::caller, &GET_CALLER)] {
        let accessor = Accessor::new(agent.intrinsic(getter).raw(), Raw::UNDEFINED, agent);
        function.add_named(key, accessor.raw(), Attributes::ACCESSOR.with(Attributes::CONFIGURABLE, true), agent);
    }
}

/// Null unless `this` is an ordinary sloppy function that is running. Any object can inherit the getter.
fn read(this: &Value, key: Key, agent: &Agent) -> Completion {
    let function = this.cast::<Closure>(agent).filter(|closure| {
        let info = &closure.code().get().info;
        info.kind == FunctionKind::Normal && !info.is_strict
    });
    Ok(agent.root(function.and_then(|it| live_value(it.object(), key, agent)).unwrap_or(Raw::NULL)))
}

/// Whether `caller` skips this frame, because it only forwards a call or runs top-level or `eval` code.
fn is_transparent(frame: &Activation, agent: &Agent) -> bool {
    if let Some(code) = frame.code() {
        return code.get().info.kind == FunctionKind::Script;
    }
    let forwards = |function: NativeFunction| {
        let (native, is_reflection) =
            (function.native().get(), std::ptr::eq(function.owner().get(), Intrinsic::Reflect.builtin()));
        matches!(native.fast, FastCall::FunctionCall | FastCall::FunctionApply)
            || is_reflection && matches!(native.name, "apply" | "construct")
    };
    let function = frame.function();
    function.kind() == Kind::ProxyObject
        || agent.is_intrinsic(function, Intrinsic::Eval.builtin())
        || function.cast().is_some_and(forwards)
}

/// The arguments of a call, as far as its frame still has them. A parameter has its current value. Variables overwrite
/// the extra arguments, so those are undefined unless the `arguments` object has them.
fn passed_arguments<'h>(call: Activation<'h>, agent: &'h Agent) -> impl ExactSizeIterator<Item = Raw<'h>> {
    let code = call.code().expect("the frame runs bytecode").get();
    let unboxed = move |register: usize| {
        let word = call.register(register).unwrap_or(Raw::UNDEFINED);
        word.cast::<VariableBox>().map_or(word, |it| it.value().get()).or_undefined()
    };
    let object = code.arguments_register().and_then(|register| unboxed(register).cast::<ArgumentsObject>());
    (0..call.argument_count()).map(move |index| match object.and_then(|it| it.object().stored(index.into(), agent)) {
        _ if 1 + index < code.first_variable() => unboxed(1 + index),
        Some((value, attributes)) if !attributes.has(Attributes::ACCESSOR) => value,
        _ => Raw::UNDEFINED,
    })
}

/// The property's value for the function's most recent call. `caller` never reveals a strict function or a built-in.
fn live_value<'h>(function: RawObject<'h>, key: Key, agent: &'h Agent) -> Option<Raw<'h>> {
    let mut frames = agent.frames().skip_while(|frame| frame.function() != function);
    let frame = frames.next()?;
    if key == names::arguments {
        return Some(
            ArgumentsObject::create(List::from_iter(passed_arguments(frame, agent), agent), Some(function), agent)
                .raw(),
        );
    }
    let caller = frames.find(|frame| !is_transparent(frame, agent))?;
    (!caller.code()?.get().info.is_strict).then(|| caller.function().raw())
}
