//! The slow path of a call, which handles any callee, and calls from Rust.
//!
//! A caller first stages a frame: it writes the header, `this` and the arguments. `enter` then makes that frame run.
use super::staged::{Staged, pop};
use super::step::Step;
use super::{dispatch, prepare};
use crate::abstract_ops::IteratorToList;
use crate::agent::{Agent, Completion, Safepoints, Throw};
use crate::cells::{ArgumentsObject, ArrayObject, BoundFunction, Kind, NativeFunction, PlainObject, RawObject, flags};
use crate::code::frame_flags::{CONSTRUCT, ENTRY};
use crate::code::{Activation, Closure, Frame};
use crate::gc::{List, Raw, RootSlot, Value};
use crate::object::{
    ArgumentsOps, ArrayOps, Constructors, Describing, FastCall, InitialShapes, NativeConstructor, NativeFn, proxy,
};
use crate::realm::Intrinsic;
use crate::upcalls::Vm;
use pellucid_lang::bytecode::FunctionKind;

/// Limits a chain of `apply` calls, which can be made to loop forever without growing the stack.
const MAX_FORWARDINGS: usize = 10_000;

pub(super) enum Entered {
    /// The frame is ready to run bytecode from here.
    Running(Step),
    Returned(Value),
}

/// Starts a staged frame. It becomes the top frame, and stays so on an error. For `new`, the caller must have set
/// `Stack::new_target`.
pub(super) fn enter(staged: Staged, vm: &mut Vm) -> Completion<Entered> {
    staged.push(vm);
    let is_construct = staged.frame(vm).has(CONSTRUCT);
    let mut forwardings = 0;
    loop {
        let (frame, needed) = (staged.frame(vm), if is_construct { flags::CONSTRUCTOR } else { flags::CALLABLE });
        let Some(callee) = frame.callee().cast::<RawObject>().filter(|callee| callee.has_flag(needed)) else {
            return Err(not_callable(frame, vm));
        };
        if let Some(function) = callee.cast::<NativeFunction>() {
            let native = function.native().get();
            match native.fast {
                // Another realm's `call` or `apply` keeps its frame, since its errors belong to that realm.
                FastCall::FunctionCall | FastCall::FunctionApply if !vm.is_in_current_realm(function) => {
                    return run_native(staged, native.call, None, vm).map(Entered::Returned);
                }
                FastCall::FunctionCall => staged.forward_call(vm),
                FastCall::FunctionApply if forwardings > MAX_FORWARDINGS => return Err(vm.stack_overflow()),
                FastCall::FunctionApply => forward_apply(staged, vm).inspect(|()| forwardings += 1)?,
                _ => return run_native(staged, native.call, native.construct, vm).map(Entered::Returned),
            }
        } else if let Some(bound) = callee.cast::<BoundFunction>() {
            staged.forward_bound(bound, vm)?;
            if is_construct && vm.stack.new_target() == bound.raw() {
                vm.stack.set_new_target(bound.target().get().raw());
            }
        } else if callee.kind() == Kind::ProxyObject {
            return run_native(staged, proxy::call, Some(proxy::construct), vm).map(Entered::Returned);
        } else {
            return enter_closure(staged, vm).map(Entered::Running);
        }
        vm.poll_without_collecting()?;
    }
}

fn closure_of(staged: Staged, agent: &Agent) -> Closure<'_> {
    staged.frame(agent).callee().expect()
}

fn enter_closure(staged: Staged, vm: &mut Vm) -> Completion<Step> {
    let closure = closure_of(staged, vm);
    let code = closure.code().get();
    if staged.frame(vm).has(CONSTRUCT) {
        if code.info.kind == FunctionKind::DerivedConstructor {
            staged.set_this(Raw::EMPTY, vm);
        } else {
            make_instance(staged, vm)?;
        }
    } else if closure.object().kind() == Kind::ClassConstructor {
        let message = format!("Class constructor {} cannot be invoked without 'new'", code.name());
        return Err(vm.in_realm(code.realm, || vm.type_error(message)));
    }
    let code = closure_of(staged, vm).code();
    if code.get().prepared().is_none() {
        prepare(code, vm)?;
    }
    let step = staged.call(vm).make_ready(vm)?.start(true, vm);
    staged.unflag(vm);
    step.save(1, &vm.stack);
    vm.note_entry();
    Ok(step)
}

/// `OrdinaryCreateFromConstructor`, for the frame's `this`. It caches the header in `new.target`, for the fast path.
fn make_instance(staged: Staged, vm: &mut Vm) -> Completion<()> {
    if let Some(header) = vm.stack.new_target().cast::<Closure>().and_then(Closure::instance_header) {
        staged.set_this(PlainObject::new(header, vm).raw(), vm);
        return Ok(());
    }
    let target = vm.stack.new_target().expect::<RawObject>().root(vm);
    let prototype = target.prototype_for_instance(Intrinsic::ObjectPrototype.builtin(), vm)?;
    vm.stack.set_new_target(target.raw(vm).raw());
    let closure = target.cast::<Closure>(vm);
    let expected = |closure: Closure| closure.code().get().info.expected_properties;
    let (header, is_final) =
        vm.constructed_header(prototype.raw(vm), closure.map_or(0, expected).max(expected(closure_of(staged, vm))));
    if let Some(closure) = closure.filter(|_| is_final) {
        closure.set_instance_header(Some(header), vm);
    }
    staged.set_this(PlainObject::new(header, vm).raw(), vm);
    Ok(())
}

fn run_native(staged: Staged, call: NativeFn, construct: Option<NativeConstructor>, vm: &mut Vm) -> Completion {
    staged.unflag(vm);
    if vm.debugging.is_single_stepping.get() {
        std::hint::cold_path();
        vm.debug_hooks().map_or(Ok(()), |hooks| hooks.built_in(vm))?;
    }
    vm.note_entry();
    let construct = construct.filter(|_| staged.frame(vm).has(CONSTRUCT));
    let result = staged.run_native(vm, |this, args, vm| match construct {
        Some(construct) => construct(&vm.stack.new_target().expect::<RawObject>().root(vm), args, vm),
        None => call(this, args, vm),
    });
    vm.note_exit();
    result
}

/// Turns `f.apply(this, list)` into a call of `f`.
fn forward_apply(staged: Staged, vm: &mut Vm) -> Completion<()> {
    fn passed(staged: Staged, index: usize, agent: &Agent) -> Raw<'_> {
        staged.passed(agent).get(index).map_or(Raw::UNDEFINED, RootSlot::get)
    }
    if !passed(staged, 0, vm).cast::<RawObject>().is_some_and(|function| function.has_flag(flags::CALLABLE)) {
        return Err(vm.is_not(&vm.root(passed(staged, 0, vm)), "a function"));
    }
    let (list, count) = match dense_arguments(passed(staged, 2, vm), vm) {
        Some(dense) => dense,
        None => {
            vm.root(passed(staged, 2, vm)).to_list(vm).map(|values| (values.raw(vm).items().get(), values.len(vm)))?
        }
    };
    staged.redirect([passed(staged, 0, vm), passed(staged, 1, vm)], list, count, vm)
}

/// The elements and the length of an argument list that can be read without running a script.
fn dense_arguments<'h>(list: Raw<'h>, agent: &'h Agent) -> Option<(List<'h>, usize)> {
    if let Some(array) = list.cast::<ArrayObject>() {
        return array.is_simple(agent).then(|| (array.elements().get(), array.len()));
    }
    let elements = if list.is_nullish() {
        agent.empty_list()
    } else {
        list.cast::<ArgumentsObject>()?.untouched_elements(agent)?
    };
    Some((elements, elements.len()))
}

#[cold]
fn not_callable(frame: Frame, agent: &Agent) -> Throw {
    let spelled = if frame.has(ENTRY) { None } else { agent.frames().next().and_then(spelling_of_callee) };
    let name = spelled.unwrap_or_else(|| agent.describe(frame.callee()));
    agent.type_error(format!("{name} is not a {}", if frame.has(CONSTRUCT) { "constructor" } else { "function" }))
}

/// The source text of the callee, such as `a.b.c`, at the call that this frame is making.
fn spelling_of_callee(frame: Activation) -> Option<String> {
    let code = frame.code()?.get();
    let (before, after) = code.script.source.split_at_checked(code.source_offset(frame.offset()) as usize)?;
    let is_part = |it: char| it.is_alphanumeric() || "_$#.".contains(it);
    let after = after.strip_prefix("new ").unwrap_or(after);
    let (start, end) = (before.trim_end_matches(is_part).len(), after.len() - after.trim_start_matches(is_part).len());
    let name = format!("{}{}", &before[start..], &after[..end]);
    let name = name.trim_start_matches("...");
    (end > 0 && name.len() < 200)
        .then(|| if name.starts_with('.') { format!("(intermediate value){name}") } else { name.into() })
}

/// Runs an `ENTRY` frame from `step` until it returns, suspends or throws.
#[inline(always)]
pub(super) fn run_from_rust(staged: Staged, step: Step, vm: &mut Vm) -> Completion {
    dispatch::run(step, vm);
    // SAFETY: nothing has been collected since the frame stored its result.
    leave_to_rust(staged, unsafe { vm.stack.result() }, vm)
}

/// The result is empty if the frame threw.
#[inline(always)]
fn leave_to_rust<'h>(staged: Staged, result: Raw<'h>, vm: &'h Vm) -> Completion {
    pop(staged.frame(vm), &vm.stack);
    if result.is_empty() { Err(Throw::in_flight()) } else { Ok(vm.root(result)) }
}

#[inline(never)]
fn call_staged(staged: Staged, vm: &mut Vm) -> Completion {
    let frame = staged.frame(vm);
    if let Some(callee) = frame.callee().cast::<Closure>()
        && callee.object().kind() == Kind::Closure
        && !frame.has(CONSTRUCT)
        && let Some(ready) = staged.call(vm).ready(vm)
    {
        let (code, step) = (ready.code(), ready.start(!staged.passed_or_last(0, vm).is_object(), vm));
        #[cfg(jit)]
        if let (entry @ 1.., true) = (code.tier.started_entry.get(), step.pc() == code.object_entry())
            // SAFETY: the frame has just started there.
            && let Some(result) = unsafe { crate::upcalls::call_machine_code(entry, code.register_count(), step.fp(), vm) }
        {
            // SAFETY: nothing has been collected since the code returned it.
            return leave_to_rust(staged, unsafe { Raw::from_bits(result) }, vm);
        }
        #[cfg(not(jit))]
        let _ = code;
        return run_from_rust(staged, step, vm);
    }
    let result = match enter(staged, vm) {
        Ok(Entered::Running(step)) => return run_from_rust(staged, step, vm),
        Ok(Entered::Returned(value)) => Ok(value),
        Err(throw) => Err(throw),
    };
    pop(staged.frame(vm), &vm.stack);
    // Poll here, because a built-in that calls built-ins in a loop reaches no other safepoint.
    result.and_then(|value| vm.poll().map(|()| value))
}

#[inline(always)]
fn stage(
    function: &Value,
    flags: u32,
    this: &Value,
    count: usize,
    argument: impl for<'h> Fn(usize, &'h Agent) -> Raw<'h>,
    vm: &Vm,
) -> Completion<Staged> {
    let staged = Staged::from_rust(function.raw(vm), flags, count, 0, vm)?;
    let passed = staged.passed(vm);
    passed[0].set(this.raw(vm));
    (0..count).for_each(|index| passed[1 + index].set(argument(index, vm).or_undefined()));
    Ok(staged)
}

/// Calls a function with arguments that `argument` gives by index.
#[inline(always)]
pub fn call(
    function: &Value,
    this: &Value,
    count: usize,
    argument: impl for<'h> Fn(usize, &'h Agent) -> Raw<'h>,
    vm: &mut Vm,
) -> Completion {
    call_staged(stage(function, 0, this, count, argument, vm)?, vm)
}

pub fn construct(
    constructor: &Value,
    new_target: &Value,
    count: usize,
    argument: impl for<'h> Fn(usize, &'h Agent) -> Raw<'h>,
    vm: &mut Vm,
) -> Completion {
    let staged = stage(constructor, CONSTRUCT, Value::undefined_ref(), count, argument, vm)?;
    vm.stack.set_new_target(new_target.raw(vm));
    call_staged(staged, vm)
}
