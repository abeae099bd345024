//! What machine code asks of the interpreter: to run one instruction, to start a call, and to finish a frame.
//!
//! Each function here needs every frame on the stack to be whole, as the interpreter would have left it. A step that is
//! *saved* is in the stack's `top` and `pc`, and its instruction has not begun.
use super::call::{Entered, enter};
use super::dispatch::{self, Execute, Flow, slow_flow};
use super::metering;
use super::ops::calls::{leave, try_leave};
use super::ops::fast_calls::try_unsampled_fast_call;
use super::staged::{Staged, hand_back};
use super::step::Step;
use crate::agent::{Agent, Completion, Safepoints};
use crate::cells::{Kind, NativeFunction};
use crate::code::frame_flags::{CONSTRUCT, NESTED};
use crate::code::{Closure, Fp, Pc};
use crate::gc::{Raw, Value, Word};
use crate::object::FastCall;
use crate::upcalls::Vm;
use pellucid_lang::bytecode::{Offset, Opcode};

pub enum Executed {
    Next,
    Jumped(i64),
    /// It has staged this frame, whose result ends the instruction.
    Staged(Fp),
    /// It has started this frame, whose first step is saved.
    Started(Fp),
    /// Its frame has suspended or ended, with this result.
    Left(u64),
    Threw,
}

pub trait Executable {
    /// Runs one instruction, and counts no loop.
    ///
    /// # Safety
    /// The instruction must be of this opcode, and be the next of the top frame. It must be one that the bytecode
    /// compiler writes, and no `Switch`, `Return` or call without a spread.
    unsafe fn execute(pc: Pc, fp: Fp, vm: &mut Vm) -> Executed;
}

impl<I: Execute> Executable for I {
    #[inline(always)]
    unsafe fn execute(pc: Pc, fp: Fp, vm: &mut Vm) -> Executed {
        // SAFETY: passed on from the caller.
        unsafe { execute::<I>(pc, fp, vm) }
    }
}

#[inline(always)]
pub const fn leaves_frame(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, StartGenerator | FinishAsync | Await | Yield | YieldDelegated)
}

#[inline(always)]
unsafe fn execute<I: Execute>(pc: Pc, fp: Fp, vm: &mut Vm) -> Executed {
    // SAFETY: passed on from the caller.
    let step = unsafe { Step::new(pc, fp) };
    metering::charge_operands::<I>(step, vm);
    let (instruction, at) = (step.read::<I>(), step.with(vm));
    let flags = at.frame().flags();
    // SAFETY: machine code takes the frame's result, and the flags are put back before anything else returns from it.
    let set_flags = |flags, vm: &Vm| unsafe { fp.frame(vm).set_flags(flags) };
    if leaves_frame(I::OPCODE) {
        set_flags(flags | NESTED, vm);
    }
    let fast = instruction.fast(at).or_else(|| instruction.second(at));
    let flow = match fast {
        Some(flow) => Ok(flow),
        None => slow_flow::<I>(step, vm),
    };
    if leaves_frame(I::OPCODE) {
        set_flags(step.with(vm).frame().flags() & !NESTED | flags & NESTED, vm);
    }
    match flow {
        Ok(Flow::Next) => Executed::Next,
        Ok(Flow::Jump(offset)) => Executed::Jumped(offset.0.into()),
        Ok(Flow::Goto(next)) if next.fp() == fp => Executed::Next,
        Ok(Flow::Goto(next)) => {
            next.save(0, &vm.stack);
            Executed::Started(next.fp())
        }
        Ok(Flow::Call(_, staged)) => Executed::Staged(staged.frame(vm).fp()),
        // SAFETY: the instruction has just stored the result.
        Ok(Flow::Exit) => Executed::Left(unsafe { vm.stack.result() }.bits()),
        Ok(Flow::Retry(_)) => unreachable!("only a quickened opcode retries"),
        Err(_) => Executed::Threw,
    }
}

/// Saves the step after an instruction that has run, and counts a jump as the interpreter would have.
///
/// # Safety
/// The instruction at `pc` must have just run in this frame, and have taken `jump` if there is one.
pub unsafe fn save_step_after(pc: Pc, fp: Fp, jump: Option<i32>, agent: &Agent) {
    // SAFETY: passed on from the caller.
    let step = unsafe { Step::new(pc, fp) };
    let code = step.with(agent).code();
    let unit = code.prepared().and_then(|it| agent.debugging.breakpoints.opcode_at(it, code.offset_of(pc) as usize));
    let opcode = metering::original_of(unit.expect("the frame is at an instruction"));
    let next = jump.map_or(step.skip(opcode.units()), |offset| step.jump(Offset(offset)));
    code.loops.update(|loops| loops + u64::from(jump.is_some_and(|offset| offset <= 0)));
    if agent.meter.is_on.get() && metering::is_metered_jump(opcode) {
        metering::charge_run(next, agent);
    }
    next.save(0, &agent.stack);
}

/// Starts a staged frame. A built-in gives its result, and a closure `None` and a saved step.
///
/// # Safety
/// The frame must be staged. Under `new`, an object in its register 0 must be the instance for a prepared closure.
#[inline(always)]
pub unsafe fn start_call(fp: Fp, vm: &mut Vm) -> Completion<Option<u64>> {
    // SAFETY: passed on from the caller.
    let staged = unsafe { Staged::at(fp) };
    let (frame, this) = (staged.frame(vm), staged.passed_or_last(0, vm));
    let is_construct = frame.has(CONSTRUCT);
    if let Some(function) = frame.callee().cast::<NativeFunction>().filter(|_| !is_construct) {
        let native = function.native().get();
        if !matches!(native.fast, FastCall::FunctionCall | FastCall::FunctionApply) {
            let args = [staged.passed_or_last(1, vm), staged.passed_or_last(2, vm)];
            if native.fast != FastCall::None
                && let Some(result) = try_unsampled_fast_call(native.fast, this, frame.argument_count(), args, vm)
            {
                return Ok(Some(result.bits()));
            }
            // SAFETY: the frame is staged, and its callee is a built-in.
            return unsafe { call_native(fp, vm) }.map(Some);
        }
    } else if let Some(closure) = frame.callee().cast::<Closure>()
        && if is_construct { this.is_object() } else { closure.object().kind() == Kind::Closure }
        && closure.code().get().prepared().is_some()
        && vm.stack.make_room(fp, closure.code().get().register_count())
        && let Some(ready) = staged.call(vm).ready(vm)
    {
        ready.start(!this.is_object(), vm).save(0, &vm.stack);
        return Ok(None);
    }
    match enter(staged, vm)? {
        Entered::Returned(result) => after_safepoint(result, vm).map(Some),
        Entered::Running(step) => {
            step.save(0, &vm.stack);
            Ok(None)
        }
    }
}

/// # Safety
/// The frame must be staged without `new`, for a built-in other than `call` and `apply`.
#[inline(always)]
pub unsafe fn call_native(fp: Fp, vm: &mut Vm) -> Completion<u64> {
    // SAFETY: passed on from the caller.
    let (staged, function) = unsafe { (Staged::at(fp), NativeFunction::from_bits(fp.frame(vm).callee().bits())) };
    let call = function.native().get().call;
    let result = staged.run_native(vm, call)?;
    after_safepoint(result, vm)
}

/// Machine code polls only in loops and on entry, and the interpreter would stop at the next instruction.
#[inline(always)]
fn after_safepoint(result: Value, vm: &mut Vm) -> Completion<u64> {
    vm.poll()?;
    Ok(result.raw(vm).bits())
}

/// Runs the interpreter until the frame ends, and returns its result. That is empty if it threw.
///
/// # Safety
/// Machine code must have made the frame. A step in it or above it must be saved, or else be throwing.
pub unsafe fn finish_frame(fp: Fp, is_throwing: bool, vm: &mut Vm) -> u64 {
    // SAFETY: passed on from the caller. The flag makes the frame's end return here, with its result.
    unsafe {
        fp.frame(vm).set_flags(fp.frame(vm).flags() | NESTED);
        let step = if is_throwing { dispatch::unwind(vm) } else { Step::new(vm.stack.pc(), vm.stack.top().fp()) };
        if step.is_exit() {
            return Raw::EMPTY.bits();
        }
        dispatch::run(step, vm);
        let result = vm.stack.result();
        if result.is_empty() {
            super::staged::pop(fp.frame(vm), &vm.stack);
        }
        result.bits()
    }
}

/// Stores the result of a frame that machine code made in its caller's register, and saves the caller's next step.
///
/// # Safety
/// The frame must have just ended with this result.
pub unsafe fn hand_to_caller(fp: Fp, result: u64, agent: &Agent) {
    // SAFETY: passed on from the caller.
    let (frame, result) = unsafe { (fp.frame(agent), Raw::from_bits(result)) };
    // SAFETY: every frame has a register 0.
    let result = if frame.has(CONSTRUCT) && !result.is_object() { unsafe { frame.word(0) } } else { result };
    hand_back(frame, result).save(0, &agent.stack);
}

/// Returns from a frame that the interpreter passed to machine code, and saves the next step or an exit.
///
/// # Safety
/// The frame must have just ended with this result.
#[inline(always)]
pub unsafe fn return_from(pc: Pc, fp: Fp, result: u64, agent: &Agent) {
    // SAFETY: passed on from the caller.
    let (step, result) = unsafe { (Step::new(pc, fp), Raw::from_bits(result)) };
    let flow = try_leave(step.with(agent), result).unwrap_or_else(|| {
        step.save(1, &agent.stack);
        leave(step.with(agent), result)
    });
    match flow {
        Flow::Goto(next) => next.save(0, &agent.stack),
        _ => Step::exit(fp).save(0, &agent.stack),
    }
}

/// Unwinds the exception in flight, and saves the step of its handler or an exit.
///
/// # Safety
/// The top frame and its position must have been saved when the exception was thrown.
pub unsafe fn unwind(vm: &mut Vm) {
    dispatch::unwind(vm).save(0, &vm.stack);
}
