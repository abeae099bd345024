//! The `caller` and `arguments` properties of sloppy functions. They are computed from the stack when they are read, so
//! calls pay nothing for them.
use super::{ArgumentsOps, Descriptor, Exotic, FastCall, Instantiating, NamedProperties, ordinary};
use crate::agent::{Agent, Completion};
use crate::cells::{ArgumentsObject, Attributes, Key, Kind, NativeFunction, Object, RawObject, VariableBox, names};
use crate::code::{Activation, Closure};
use crate::gc::{List, Raw};
use crate::realm::Intrinsic;
use crate::upcalls::Vm;
use pellucid_lang::bytecode::FunctionKind;

pub struct ClosureExotic;

/// Whether this is an ordinary sloppy function. Other functions inherit accessors that throw, and may be given ordinary
/// properties of these names.
fn has_live_properties(function: &Object, agent: &Agent) -> bool {
    let info = &function.raw(agent).raw().expect::<Closure>().code().get().info;
    info.kind == FunctionKind::Normal && !info.is_strict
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

impl Exotic for ClosureExotic {
    fn intercepts(&self, key: Key, _: &Agent) -> bool {
        key == names::caller || key == names::arguments
    }

    fn get_own(&self, function: &Object, key: Key, vm: &mut Vm) -> Completion<Option<Descriptor>> {
        let mut own = ordinary::get_own(function, key, vm);
        if let Some(own) = own.as_mut().filter(|_| has_live_properties(function, vm)) {
            own.value = Some(vm.root(live_value(function.raw(vm), key, vm).unwrap_or(Raw::NULL)));
        }
        Ok(own)
    }

    fn define_own(&self, function: &Object, key: Key, descriptor: &Descriptor, vm: &mut Vm) -> Completion<bool> {
        if !has_live_properties(function, vm) {
            return ordinary::define_own(function, key, descriptor, vm);
        }
        let current = live_value(function.raw(vm), key, vm).unwrap_or(Raw::NULL);
        Ok(descriptor.apply(Some((current, crate::cells::Attributes::NONE)), vm).is_some())
    }
}
