//! The `caller` and `arguments` properties of sloppy functions. They are worked out from the stack when they are read,
//! so calls pay nothing for them.
use super::{Descriptor, Exotic, FastCall, Key, ordinary};
use crate::builtins::{EVAL, reflect};
use crate::heap::{ArgumentsObject, Closure, Heap, Kind, List, NativeFunction, Object, Raw, RawObject};
use crate::interpreter::Frame;
use crate::runtime::{Js, Vm};
use crate::string::names;
use pellucid_lang::bytecode::FunctionKind;

pub struct ClosureExotic;

/// Other functions inherit accessors that throw, and may be given ordinary properties of these names.
fn has_live_properties(function: &Object, heap: &Heap) -> bool {
    let info = &function.raw(heap).raw().expect::<Closure>().code().get().get().info;
    info.kind == FunctionKind::Normal && !info.is_strict
}

/// Whether a frame only passes a call on, or runs code that is no function's.
fn is_transparent(frame: &Frame, heap: &Heap) -> bool {
    if let Some(code) = frame.code() {
        return code.get().info.kind == FunctionKind::Script;
    }
    let forwards = |function: NativeFunction| {
        let (native, is_reflection) =
            (function.native().get(), std::ptr::eq(function.owner().get(), &reflect::REFLECT));
        matches!(native.fast, FastCall::FunctionCall | FastCall::FunctionApply)
            || is_reflection && matches!(native.name, "apply" | "construct")
    };
    let function = frame.function();
    function.kind() == Kind::ProxyObject || heap.is_intrinsic(function, &EVAL) || function.cast().is_some_and(forwards)
}

/// The property's value in the function's latest call. Strict functions and built-ins are never given away.
fn live_value<'h>(function: RawObject<'h>, key: Key, heap: &'h Heap) -> Option<Raw<'h>> {
    let mut frames = heap.frames().skip_while(|frame| frame.function() != function);
    let frame = frames.next()?;
    if key == names::arguments {
        return Some(ArgumentsObject::create(List::from_iter(frame.arguments(heap), heap), Some(function), heap).raw());
    }
    let caller = frames.find(|frame| !is_transparent(frame, heap))?;
    (!caller.code()?.get().info.is_strict).then(|| caller.function().raw())
}

impl Exotic for ClosureExotic {
    fn intercepts(&self, key: Key, _: &Heap) -> bool {
        key == names::caller || key == names::arguments
    }

    fn get_own(&self, function: &Object, key: Key, vm: &mut Vm) -> Js<Option<Descriptor>> {
        let mut own = ordinary::get_own(function, key, vm);
        if let Some(own) = own.as_mut().filter(|_| has_live_properties(function, vm)) {
            own.value = Some(vm.root(live_value(function.raw(vm), key, vm).unwrap_or(Raw::NULL)));
        }
        Ok(own)
    }

    fn define_own(&self, function: &Object, key: Key, descriptor: &Descriptor, vm: &mut Vm) -> Js<bool> {
        if !has_live_properties(function, vm) {
            return ordinary::define_own(function, key, descriptor, vm);
        }
        let current = live_value(function.raw(vm), key, vm).unwrap_or(Raw::NULL);
        Ok(descriptor.apply(Some((current, super::Attributes::NONE)), vm).is_some())
    }
}
