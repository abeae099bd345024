//! Resuming the frames of generators and async functions.
use super::call::run_from_rust;
use super::dispatch::BACKWARD;
use super::staged::Staged;
use super::step::{FastStep, Step};
use super::{debugging, dispatch};
use crate::agent::Completion;
use crate::code::{Coroutine, CoroutineState, Resumption, WATCHED};
use crate::gc::{Raw, Value};
use crate::upcalls::Vm;
use pellucid_lang::bytecode::{Instruction, Opcode, op};

/// Runs a suspended coroutine until it yields, awaits or ends. Its `status` then says which.
pub fn resume(coroutine: &Value, how: Resumption, value: &Value, vm: &mut Vm) -> Completion {
    let state = coroutine.raw(vm).expect::<Coroutine>();
    match (state.status(), how) {
        (CoroutineState::Running, _) => return Err(vm.type_error("Generator is already running")),
        (CoroutineState::Done, Resumption::Next) => return Ok(Value::undefined()),
        (CoroutineState::Start | CoroutineState::Done, Resumption::Throw | Resumption::Return) => {
            state.finish(vm);
            return if how == Resumption::Throw { Err(vm.throw(value.raw(vm))) } else { Ok(value.dup(vm)) };
        }
        _ => {}
    }
    let code = state.function().code().get();
    let staged = Staged::from_rust(state.function().raw(), 0, 0, code.register_count(), vm)?;
    let frame = staged.frame(vm);
    // SAFETY: the frame has room for its code's registers, and gets back those that `Coroutine::suspend` saved here.
    let step = unsafe {
        state.restore(frame);
        Step::new(code.entry().plus(state.offset() as usize), frame.fp())
    };
    let is_awaiting = state.status() == CoroutineState::Awaiting;
    state.mark_running(vm);
    step.save(1, &vm.stack);
    if is_awaiting && state.idle_since().get() != vm.idle_ticks.get() {
        vm.hooks().inspect(|hooks| hooks.awaited(vm.idle_ticks.get().wrapping_sub(state.idle_since().get()), vm));
    }
    vm.note_entry();

    let next = deliver(step.with(vm), how, value.raw(vm)).unwrap_or_else(|| {
        let _ = vm.throw(value.raw(vm));
        dispatch::unwind(vm)
    });
    let result = run_from_rust(staged, next, vm);
    let state = coroutine.raw(vm).expect::<Coroutine>();
    if state.status() == CoroutineState::Running {
        state.finish(vm);
    }
    result
}

/// Completes the instruction that suspended a frame. Returns the next step, or `None` if it must throw.
fn deliver<'h>(at: FastStep<'h>, how: Resumption, value: Raw<'h>) -> Option<Step> {
    let step = at.step();
    // Only a breakpoint's opcode is missing from the list.
    let listed = Opcode::ALL.get(usize::from(step.opcode() & !(BACKWARD | WATCHED)));
    let opcode = listed.copied().unwrap_or_else(|| debugging::opcode_under_breakpoint(at));
    match (opcode, how) {
        (Opcode::YieldDelegated, _) => {
            let op::YieldDelegated { dst, mode, .. } = step.read();
            at.set(dst, value);
            at.set(mode, Raw::int(how as i32));
        }
        (_, Resumption::Throw) => return None,
        (Opcode::Await, _) => at.set(step.read::<op::Await>().dst, value),
        (Opcode::Yield, _) => {
            let op::Yield { dst, target, .. } = step.read();
            at.set(dst, value);
            return Some(if how == Resumption::Return { step.jump(target) } else { step.skip(op::Yield::UNITS) });
        }
        _ => {}
    }
    Some(step.skip(opcode.units()))
}
