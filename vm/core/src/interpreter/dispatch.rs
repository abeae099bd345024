//! Instruction dispatch: the handler tables, the main loop and exception unwinding.
//!
//! Each opcode has a handler that ends by calling the next one's, through the `DispatchTable`. A handler first tries
//! its instruction's fast path, which makes no call, so it needs no stack frame and keeps its state in machine
//! registers. If that declines, a second fast path may try. The slow path saves the state, and may do anything.
use super::debugging::breakpoint_handler;
use super::metering::{self, METERED};
use super::ops::quickened;
use super::staged::{Staged, pop};
use super::step::{FastStep, Step};
use crate::agent::{Completion, Safepoints};
use crate::code::frame_flags::{ENTRY, NESTED};
use crate::code::{BREAKPOINT, Pc, WATCHED};
use crate::gc::Raw;
use crate::interrupts::{DispatchTable, Interrupt};
use crate::upcalls::Vm;
use pellucid_lang::bytecode::{Instruction, Offset, Opcode, Role, op};
use std::hint::cold_path;

/// Preparing adds this to the opcode of a backward jump, whose handler counts a loop when it is taken.
pub(super) const BACKWARD: u16 = 1 << 8;

pub(super) type Handler = fn(Step, &mut Vm, &DispatchTable);
/// Takes over a call whose frame is staged. The `Pc` is the instruction that makes the call.
pub(super) type CallHandler = fn(Pc, Staged, &mut Vm, &DispatchTable);
pub(super) type Table = [Handler; UNWATCHED_OPCODES + WATCHED as usize];
const UNWATCHED_OPCODES: usize = 2 * BACKWARD as usize;

pub fn dispatch_table() -> DispatchTable {
    let [plain, metered, traps] = [&HANDLERS, &METERED, &TRAPS].map(|it| std::ptr::from_ref(it).expose_provenance());
    DispatchTable::new(plain, metered, traps)
}

#[inline(always)]
fn handler_at(step: Step, table: &DispatchTable) -> Handler {
    debug_assert!(usize::from(step.opcode()) < HANDLERS.len());
    // SAFETY: the address is that of one of three static tables, which have an entry for every opcode.
    unsafe { *(*std::ptr::with_exposed_provenance::<Table>(table.address())).get_unchecked(usize::from(step.opcode())) }
}

/// Where execution goes after an instruction.
pub(super) enum Flow {
    Next,
    Jump(Offset),
    Goto(Step),
    /// Passes the instruction to another handler. Only a fast path may return this or `Call`.
    Retry(Handler),
    Call(CallHandler, Staged),
    /// Returns to Rust.
    Exit,
}

#[inline(always)]
pub(super) fn branch(is_taken: bool, target: Offset) -> Flow {
    if is_taken { Flow::Jump(target) } else { Flow::Next }
}

/// What an instruction does. Its fast paths must be `#[inline(always)]`.
pub(super) trait Execute: Instruction {
    const HAS_SECOND: bool = false;

    /// The fast path. Like `second`, it must change nothing if it returns `None`.
    #[inline(always)]
    fn fast(self, _: FastStep) -> Option<Flow> {
        None
    }

    #[inline(always)]
    fn second(self, _: FastStep) -> Option<Flow> {
        None
    }

    /// The slow path. The default is for instructions whose fast paths handle all operands that the compiler emits.
    fn slow(self, _: Step, vm: &mut Vm) -> Completion<Flow> {
        Err(vm.type_error("Invalid bytecode"))
    }
}

/// Runs from `step` until an `ENTRY` frame is left. `step` may already be an exit.
#[inline(always)]
pub(super) fn run(step: Step, vm: &mut Vm) {
    // SAFETY: the table is in an `Arc` that the VM keeps for life, and is only ever shared.
    let table = unsafe { &*std::ptr::from_ref(&vm.interrupts.dispatch_table) };
    proceed_or_exit(step, vm, table);
    while !cfg!(tail_calls) && vm.stack.pc() != Pc::NONE {
        // SAFETY: `proceed` has saved the next step.
        let step = unsafe { Step::new(vm.stack.pc(), vm.stack.top().fp()) };
        handler_at(step, table)(step, vm, table);
    }
}

#[inline(always)]
pub(super) fn proceed(step: Step, vm: &mut Vm, table: &DispatchTable) {
    if cfg!(tail_calls) { handler_at(step, table)(step, vm, table) } else { step.save(0, &vm.stack) }
}

#[inline(always)]
fn exit(vm: &Vm) {
    if !cfg!(tail_calls) {
        // SAFETY: this ends the loop in `run`, whose caller saves the right pc next.
        unsafe { vm.stack.set_pc(Pc::NONE) }
    }
}

#[inline(always)]
pub(super) fn proceed_or_exit(step: Step, vm: &mut Vm, table: &DispatchTable) {
    if step.is_exit() { exit(vm) } else { proceed(step, vm, table) }
}

#[inline(always)]
fn follow<I: Instruction, const LOOPS: bool>(flow: Flow, step: Step, vm: &mut Vm, table: &DispatchTable) {
    match flow {
        Flow::Next => proceed(step.skip(I::UNITS), vm, table),
        Flow::Jump(offset) => {
            if LOOPS {
                step.with(vm).code().loops.update(|loops| loops + 1);
            }
            // This empty `asm!` keeps the jump a real branch. Without it, the compiler picks the next pc with a
            // conditional move, and dispatch stalls on the comparison.
            // SAFETY: the assembly has no instructions.
            #[cfg(tail_calls)]
            unsafe {
                std::arch::asm!("", options(nomem, nostack, preserves_flags))
            };
            proceed(step.jump(offset), vm, table);
        }
        Flow::Goto(step) => proceed(step, vm, table),
        Flow::Retry(handler) => handler(step, vm, table),
        Flow::Call(handler, staged) => handler(step.pc(), staged, vm, table),
        Flow::Exit => exit(vm),
    }
}

#[inline(never)]
pub(super) fn handler<I: Execute, const LOOPS: bool>(step: Step, vm: &mut Vm, table: &DispatchTable) {
    let Some(flow) = step.read::<I>().fast(step.with(vm)) else {
        cold_path();
        return if I::HAS_SECOND {
            second_handler::<I, LOOPS>(step, vm, table)
        } else {
            slow_handler::<I>(step, vm, table)
        };
    };
    follow::<I, LOOPS>(flow, step, vm, table);
}

#[inline(never)]
fn second_handler<I: Execute, const LOOPS: bool>(step: Step, vm: &mut Vm, table: &DispatchTable) {
    match step.read::<I>().second(step.with(vm)) {
        Some(flow) => follow::<I, LOOPS>(flow, step, vm, table),
        None => slow_handler::<I>(step, vm, table),
    }
}

#[inline(never)]
fn slow_handler<I: Execute>(step: Step, vm: &mut Vm, table: &DispatchTable) {
    let next = run_slow_path::<I>(step, vm);
    proceed_or_exit(next, vm, table);
}

/// Runs an instruction's slow path. It is not inlined, since a handler whose locals escape cannot end in a tail call.
#[inline(never)]
pub(super) fn run_slow_path<I: Execute>(step: Step, vm: &mut Vm) -> Step {
    match slow_flow::<I>(step, vm) {
        Ok(flow) => step_after::<I>(flow, step, vm),
        Err(_) => unwind(vm),
    }
}

#[inline(always)]
pub(super) fn slow_flow<I: Execute>(step: Step, vm: &mut Vm) -> Completion<Flow> {
    step.save(1, &vm.stack);
    debug_assert!(vm.stack.holds(vm.stack.top(), vm.stack.pc()), "a frame has left the stack or its code");
    let flow = step.read::<I>().slow(step, vm);
    // Take the sample now. The next trap would charge this instruction's time to the one after it.
    vm.take_sample(None);
    flow
}

#[inline(always)]
pub(super) fn step_after<I: Instruction>(flow: Flow, step: Step, vm: &Vm) -> Step {
    match flow {
        Flow::Next => step.skip(I::UNITS),
        Flow::Jump(offset) => {
            step.with(vm).code().loops.update(|loops| loops + u64::from(offset.0 <= 0));
            step.jump(offset)
        }
        Flow::Goto(next) => next,
        Flow::Exit => Step::exit(step.fp()),
        Flow::Retry(_) | Flow::Call(..) => unreachable!("only a fast path hands over"),
    }
}

/// Shows the instruction to the compiler tier, which may run machine code in its place.
#[cfg(jit)]
#[inline(never)]
fn watched_handler(step: Step, vm: &mut Vm, table: &DispatchTable) {
    // SAFETY: the step is the top frame's next instruction.
    if !unsafe { crate::upcalls::watch_instruction(step.pc(), step.fp(), vm) } {
        let handlers = if vm.meter.is_on.get() { &METERED } else { &HANDLERS };
        return handlers[step.unwatched_opcode()](step, vm, table);
    }
    // SAFETY: after machine code has run, the stack holds the next step or an exit.
    let next = unsafe { Step::new(vm.stack.pc(), vm.stack.top().fp()) };
    proceed_or_exit(next, vm, table);
}

#[inline(never)]
fn trap_handler(step: Step, vm: &mut Vm, table: &DispatchTable) {
    step.save(1, &vm.stack);
    if vm.serve_interrupts().is_ok() {
        let is_debugged = vm.interrupts.has(Interrupt::DEBUG);
        return if is_debugged { breakpoint_handler(step, vm, table) } else { run_untrapped(step, vm, table) };
    }
    let next = unwind(vm);
    proceed_or_exit(next, vm, table);
}

/// Bypasses the traps for one instruction, so that the script makes progress however often it is interrupted.
#[inline(always)]
pub(super) fn run_untrapped(step: Step, vm: &mut Vm, table: &DispatchTable) {
    let handlers = if vm.meter.is_on.get() { &METERED } else { &HANDLERS };
    handlers[usize::from(step.opcode()) % HANDLERS.len()](step, vm, table);
}

/// Pops frames until one has a handler for the exception in flight, and returns that handler's step. At an `ENTRY`
/// frame without one, it returns an exit.
#[cold]
#[inline(never)]
pub(super) fn unwind(vm: &mut Vm) -> Step {
    let mut watcher = vm.throw_watcher();
    loop {
        if vm.stack.top().running_code().is_some() {
            vm.report_limit_if_owed();
            if let Some(hooks) = watcher.take().filter(|_| vm.termination.get().is_none()) {
                hooks.thrown(vm);
            }
        }
        let frame = vm.stack.top();
        if let Some(code) = frame.running_code().filter(|_| vm.termination.get().is_none()).map(|code| code.get()) {
            let (offset, handlers) =
                (code.offset_of(vm.stack.pc()) - 1, code.prepared().map_or(&[][..], |it| &it.handlers));
            if let Some(handler) = handlers.iter().find(|handler| (handler.start..handler.end).contains(&offset)) {
                // SAFETY: the exception handler belongs to the frame's code, and covers its current instruction.
                let step = unsafe { Step::new(code.entry().plus(handler.target as usize), frame.fp()) };
                step.set(handler.exception, vm.exception.get(vm), vm);
                vm.exception.clear();
                metering::charge_catch(step, vm);
                return step;
            }
        }
        frame.running_code().inspect(|code| metering::pay_for_calls(code.get(), vm));
        vm.note_exit();
        pop(frame, &vm.stack);
        if frame.has(ENTRY | NESTED) {
            vm.stack.set_result(Raw::EMPTY);
            return Step::exit(frame.fp());
        }
    }
}

pub(super) const fn jumps(opcode: Opcode) -> bool {
    matches!(opcode.operands(), [.., last] if matches!(last.role, Role::Target))
}

macro_rules! declare_table {
    ($($(#[$doc:meta])* $name:ident { $($operands:tt)* })*) => {
        pub(super) static HANDLERS: Table = {
            assert!(Opcode::ALL.len() + quickened::HANDLERS.len() <= BREAKPOINT as usize && BREAKPOINT < BACKWARD);
            let mut table = [trap_handler as Handler; _];
            $(
                table[Opcode::$name as usize] = handler::<op::$name, false>;
                table[Opcode::$name as usize + BACKWARD as usize] = handler::<op::$name, { jumps(Opcode::$name) }>;
            )*
            table[BREAKPOINT as usize] = breakpoint_handler;
            #[cfg(jit)]
            table.split_at_mut(UNWATCHED_OPCODES).1.copy_from_slice(&[watched_handler as Handler; UNWATCHED_OPCODES]);
            let (_, spare) = table.split_at_mut(Opcode::ALL.len());
            spare.split_at_mut(quickened::HANDLERS.len()).0.copy_from_slice(quickened::HANDLERS);
            table
        };
    };
}
pellucid_lang::for_each_opcode!(declare_table);

static TRAPS: Table = [trap_handler; _];
