//! Instructions for calls, returns and the prologue. Every call first stages its frame. What follows depends only on
//! the callee, so all call instructions share the handlers for the uncommon cases.
use super::fast_calls::try_unsampled_fast_call;
use super::literals::{close_over, try_new_array, try_new_object};
use super::quickened::quicken_call;
use super::{next_if, require};
use crate::abstract_ops::{CachedEvaluation, Compiling, ErrorCreation, Evaluation, ScriptText};
use crate::agent::{Agent, Completion};
use crate::cells::{ArgumentsObject, ArrayObject, Kind, NativeFunction, RawObject, RawString, flags};
use crate::code::frame_flags::{CONSTRUCT, ENTRY, NESTED, TRACED};
use crate::code::{Closure, Pc, Script};
use crate::gc::{External, List, Raw, Value, Word};
use crate::interpreter::call::{Entered, enter};
use crate::interpreter::dispatch::{Execute, Flow, branch};
use crate::interpreter::staged::{Call, Staged, hand_back};
use crate::interpreter::step::{FastStep, Step};
use crate::interpreter::{dispatch, staged};
use crate::interrupts::DispatchTable;
use crate::object::{ArgumentsOps, ArrayOps, Calling, Conversions, FastCall, GlobalScope, Instantiating};
use crate::realm::Intrinsic;
use crate::string::Ropes;
use crate::upcalls::Vm;
use pellucid_lang::bytecode::{ErrorKind, EvalSite, FunctionKind, Instruction, Register, op};
use pellucid_lang::compiler::compile_eval;
use pellucid_lang::debug::Origin;
use std::sync::Arc;

#[inline(always)]
fn try_start<'h>(call: Call<'h>, this: Raw<'h>, agent: &'h Agent) -> Option<Step> {
    require(call.callee().cast::<RawObject>()?.kind() == Kind::Closure)?;
    Some(call.ready(agent)?.start(!this.is_object(), agent))
}

#[inline(always)]
fn call<'h, I: Instruction, const N: usize>(
    at: FastStep<'h>,
    [dst, base, callee]: [Register; 3],
    this: Raw<'h>,
    args: [Register; N],
    count: usize,
) -> Option<Flow> {
    let callee = [at.get(callee), this];
    let call = Staged::by_instruction(at, at.step().pc().plus(I::UNITS), base, dst.0.into(), callee, args, count);
    Some(match try_start(call, this, at.agent) {
        Some(step) => Flow::Goto(step),
        None => Flow::Call(other_call_handler, call.staged()),
    })
}

#[inline(always)]
fn construct<I: Instruction, const N: usize>(
    at: FastStep,
    [dst, base, callee]: [Register; 3],
    target: Register,
    args: [Register; N],
    count: usize,
) -> Option<Flow> {
    let (callee, target, return_pc) = (at.get(callee), at.get(target), at.step().pc().plus(I::UNITS));
    at.agent.stack.set_new_target(target);
    let call = Staged::by_instruction(
        at,
        return_pc,
        base,
        u32::from(dst.0) | CONSTRUCT,
        [callee, Raw::UNDEFINED],
        args,
        count,
    );
    Some(match try_construct(call, target, at.agent) {
        Some(step) => Flow::Goto(step),
        None => Flow::Call(general_call_handler, call.staged()),
    })
}

#[inline(always)]
fn try_construct<'h>(call: Call<'h>, target: Raw<'h>, agent: &'h Agent) -> Option<Step> {
    require(call.callee().cast::<Closure>()?.object().has_flag(flags::CONSTRUCTOR))?;
    let ready = call.ready(agent)?;
    let this = match ready.code().info.kind {
        FunctionKind::DerivedConstructor => Raw::EMPTY,
        _ => try_new_object(target.cast::<Closure>()?.instance_header()?, |_| Raw::UNDEFINED, agent)?.raw(),
    };
    call.staged().set_this(this, agent);
    Some(ready.start(false, agent))
}

/// Ends the instruction `I` by calling a getter, or a setter if there is an argument.
#[inline(always)]
pub(super) fn call_accessor<'h, I: Instruction>(
    at: FastStep<'h>,
    dst: Option<Register>,
    function_and_this: [Raw<'h>; 2],
    argument: Option<Raw<'h>>,
) -> Option<Flow> {
    let staged = Staged::for_accessor(at, at.step().pc().plus(I::UNITS), dst, function_and_this, argument)?;
    Some(Flow::Call(staged_call_handler, staged))
}

#[inline(never)]
fn staged_call_handler(pc: Pc, staged: Staged, vm: &mut Vm, table: &DispatchTable) {
    match try_start(staged.call(vm), staged.passed_or_last(0, vm), vm) {
        Some(step) => dispatch::proceed(step, vm, table),
        None => other_call_handler(pc, staged, vm, table),
    }
}

/// Handles a staged frame whose callee is not a closure that is ready to start.
#[inline(never)]
fn other_call_handler(pc: Pc, staged: Staged, vm: &mut Vm, table: &DispatchTable) {
    let frame = staged.frame(vm);
    let Some(function) = frame.callee().cast::<NativeFunction>().filter(|_| !vm.stack.is_tracing()) else {
        return general_call_handler(pc, staged, vm, table);
    };
    match function.native().get().fast {
        FastCall::None => native_call_handler(pc, staged, vm, table),
        FastCall::FunctionApply => general_call_handler(pc, staged, vm, table),
        FastCall::FunctionCall if staged.passed_or_last(0, vm).cast::<Closure>().is_none() => {
            general_call_handler(pc, staged, vm, table)
        }
        FastCall::FunctionCall => {
            staged.forward_call(vm);
            staged_call_handler(pc, staged, vm, table);
        }
        fast => {
            let args = [staged.passed_or_last(1, vm), staged.passed_or_last(2, vm)];
            match try_unsampled_fast_call(fast, staged.passed_or_last(0, vm), frame.argument_count(), args, vm) {
                Some(result) => {
                    // SAFETY: the caller's frame runs bytecode, and is at the call instruction `pc`.
                    quicken_call(unsafe { Step::new(pc, frame.caller().fp()) }, fast);
                    dispatch::proceed(hand_back(frame, result), vm, table);
                }
                None => native_call_handler(pc, staged, vm, table),
            }
        }
    }
}

#[inline(never)]
fn native_call_handler(_: Pc, staged: Staged, vm: &mut Vm, table: &DispatchTable) {
    let next = call_native(staged, vm);
    dispatch::proceed_or_exit(next, vm, table);
}

#[inline(never)]
fn call_native(staged: Staged, vm: &mut Vm) -> Step {
    // SAFETY: `other_call_handler` has seen that the callee is a built-in.
    let function: NativeFunction = unsafe { Word::from_bits(staged.frame(vm).callee().bits()) };
    let call = function.native().get().call;
    match staged.run_native(vm, call) {
        Ok(result) => hand_back(staged.frame(vm), result.raw(vm)),
        Err(_) => dispatch::unwind(vm),
    }
}

#[inline(never)]
fn general_call_handler(_: Pc, staged: Staged, vm: &mut Vm, table: &DispatchTable) {
    let next = call_any(staged, vm);
    dispatch::proceed_or_exit(next, vm, table);
}

#[inline(never)]
fn call_any(staged: Staged, vm: &mut Vm) -> Step {
    match enter(staged, vm) {
        Ok(Entered::Running(step)) => step,
        Ok(Entered::Returned(result)) => hand_back(staged.frame(vm), result.raw(vm)),
        Err(_) => dispatch::unwind(vm),
    }
}

#[inline(always)]
pub(in crate::interpreter) fn try_leave<'h>(at: FastStep<'h>, mut result: Raw<'h>) -> Option<Flow> {
    let frame = at.frame();
    if frame.flags() > 0xFFFF {
        require(!frame.has(TRACED))?;
        if frame.has(CONSTRUCT) && !result.is_object() {
            result = at.get(Register::THIS);
        }
        if frame.has(ENTRY | NESTED) {
            at.agent.stack.set_result(result);
            return Some(Flow::Exit);
        }
    }
    Some(Flow::Goto(hand_back(frame, result)))
}

/// Returns from, or suspends, the top frame.
pub(in crate::interpreter) fn leave<'h>(at: FastStep<'h>, result: Raw<'h>) -> Flow {
    at.agent.take_sample(None);
    at.agent.note_exit();
    staged::pop(at.frame(), &at.agent.stack);
    try_leave(at, result).expect("the frame is no longer traced")
}

/// Calls with spread arguments. The register `arguments` holds an array literal, and `this` is `None` for `new`.
fn call_spread<I: Instruction>(
    at: Step,
    [base, callee, arguments]: [Register; 3],
    flags: u32,
    this: Option<Register>,
    vm: &mut Vm,
) -> Completion<Flow> {
    let callee = [at.get(callee, vm), this.map_or(Raw::UNDEFINED, |this| at.get(this, vm))];
    let arguments = at.get(arguments, vm).expect::<ArrayObject>();
    let staged = Staged::by_instruction(at.with(vm), at.pc().plus(I::UNITS), base, flags, callee, [], 0).staged();
    staged.redirect(callee, arguments.elements().get(), arguments.len(), vm)?;
    Ok(Flow::Goto(match enter(staged, vm)? {
        Entered::Running(step) => step,
        Entered::Returned(result) => {
            staged::pop(staged.frame(vm), &vm.stack);
            hand_back(staged.frame(vm), result.raw(vm))
        }
    }))
}

fn arguments_from(at: FastStep<'_>, skip: usize) -> List<'_> {
    List::from_iter(at.arguments().skip(skip), at.agent)
}

macro_rules! fixed_calls {
    ($($count:literal: $call:ident, $method:ident, $new:ident;)*) => {$(
        impl Execute for op::$call {
            #[inline(always)]
            fn fast(self, at: FastStep) -> Option<Flow> {
                call::<Self, $count>(at, [self.dst, self.base, self.callee], Raw::UNDEFINED, self.args, $count)
            }
        }

        impl Execute for op::$method {
            #[inline(always)]
            fn fast(self, at: FastStep) -> Option<Flow> {
                call::<Self, $count>(at, [self.dst, self.base, self.callee], at.get(self.this), self.args, $count)
            }
        }

        impl Execute for op::$new {
            #[inline(always)]
            fn fast(self, at: FastStep) -> Option<Flow> {
                construct::<Self, $count>(at, [self.dst, self.base, self.callee], self.callee, self.args, $count)
            }
        }
    )*};
}

fixed_calls! {
    0: Call0, CallMethod0, New0;
    1: Call1, CallMethod1, New1;
    2: Call2, CallMethod2, New2;
    3: Call3, CallMethod3, New3;
}

impl Execute for op::Call {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        call::<Self, 0>(at, [self.dst, self.base, self.callee], Raw::UNDEFINED, [], self.count.into())
    }
}

impl Execute for op::CallMethod {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        call::<Self, 0>(at, [self.dst, self.base, self.callee], at.get(self.this), [], self.count.into())
    }
}

impl Execute for op::New {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        construct::<Self, 0>(at, [self.dst, self.base, self.callee], self.new_target, [], self.count.into())
    }
}

impl Execute for op::CallSpread {
    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        call_spread::<Self>(at, [self.base, self.callee, self.arguments], self.dst.0.into(), Some(self.this), vm)
    }
}

impl Execute for op::NewSpread {
    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        vm.stack.set_new_target(at.get(self.new_target, vm));
        call_spread::<Self>(at, [self.base, self.callee, self.arguments], u32::from(self.dst.0) | CONSTRUCT, None, vm)
    }
}

impl Execute for op::JumpIfNotEval {
    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        Ok(branch(!vm.is_intrinsic(at.get(self.callee, vm), Intrinsic::Eval.builtin()), self.target))
    }
}

impl Execute for op::DirectEval {
    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        let argument = at.get(self.arguments, vm).expect::<ArrayObject>().elements().get().get(0).or_undefined();
        let Some(source) = argument.cast::<RawString>() else { return at.put(self.dst, argument, vm) };
        let text = source.units(vm);
        let code = vm.code_of_text(text, Evaluation::Direct, || {
            let site = at.with(vm).constant(self.site).expect::<External<Arc<EvalSite>>>().get();
            let script = Script::from_units("<eval>", text, vm)?;
            script.set_origin(Origin::Eval(Some(Arc::clone(site))));
            vm.compile_code(&script, |source, options| compile_eval(source, Some(site), options))
        })?;
        let result = vm.root(close_over(at.with(vm), code)).call(&Value::undefined(), &[], vm)?;
        at.put_value(self.dst, result, vm)
    }
}

impl Execute for op::Return {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        try_leave(at, at.get(self.value))
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        Ok(leave(at.with(vm), at.get(self.value, vm)))
    }
}

impl Execute for op::ReturnUndefined {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        try_leave(at, Raw::UNDEFINED)
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        Ok(leave(at.with(vm), Raw::UNDEFINED))
    }
}

impl Execute for op::Throw {
    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        Err(vm.throw(at.get(self.value, vm)))
    }
}

impl Execute for op::ThrowError {
    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        let prototype = match self.kind {
            ErrorKind::Type => Intrinsic::TypeErrorPrototype.builtin(),
            ErrorKind::Reference => Intrinsic::ReferenceErrorPrototype.builtin(),
        };
        Err(vm.throw(vm.new_error(prototype, at.with(vm).constant(self.message).cast(), None)))
    }
}

impl Execute for op::CoerceThis {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        next_if(at.get(Register::THIS).is_object())
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        let this = at.value(Register::THIS);
        let object = if this.is_nullish() { vm.global_object() } else { this.to_object(vm)?.raw(vm) };
        at.put(Register::THIS, object, vm)
    }
}

impl Execute for op::NewArguments {
    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        at.put(
            self.dst,
            ArgumentsObject::create(
                arguments_from(at.with(vm), 0),
                self.sloppy.then(|| at.with(vm).closure().object()),
                vm,
            ),
            vm,
        )
    }
}

impl Execute for op::NewRest {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        let (first, count) = (1 + usize::from(self.skip), at.frame().argument_count().saturating_sub(self.skip.into()));
        at.put(self.dst, try_new_array(at, count, |index| at.item(Register::THIS, first + index))?)
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        at.put(self.dst, ArrayObject::of_list(arguments_from(at.with(vm), self.skip.into()), vm), vm)
    }
}

impl Execute for op::LoadNewTarget {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        at.put(self.dst, if at.frame().has(CONSTRUCT) { at.agent.stack.new_target() } else { Raw::UNDEFINED })
    }
}
