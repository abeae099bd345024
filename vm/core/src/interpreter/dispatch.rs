//! Getting from one instruction to the next.
//!
//! Each opcode has a handler that ends by calling the next one's, through the table that `Switch` points
//! to. Pointing it at a table of traps makes every instruction a safepoint, at the cost of one load.
//!
//! A handler runs its instruction's *fast* half, which makes no call, so it needs no stack frame and
//! keeps its state in machine registers. If that declines, a *second* half of the same kind may try,
//! and then the *slow* half, which saves the state and may do anything.
use super::frame::{Fp, Pc, link};
use super::ops::specialized;
use crate::heap::{Heap, Named, Raw, Value};
use crate::runtime::{Js, Vm};
use pellucid_lang::bytecode::{Instruction, Offset, Opcode, Register, Role, op};
use std::cell::Cell;
use std::hint::cold_path;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

/// Linking adds this to the opcode of a backward jump, whose handler counts a loop when it is taken.
pub(super) const BACKWARD: u16 = 1 << 8;

pub(super) type Handler = fn(Pc, Fp, &mut Vm, &Switch);
type Table = [Handler; 2 * BACKWARD as usize];

pub struct Switch(AtomicPtr<Table>);

impl Default for Switch {
    fn default() -> Switch {
        Switch(AtomicPtr::new((&raw const HANDLERS).cast_mut()))
    }
}

impl Switch {
    #[inline]
    pub fn trap(&self) {
        self.0.store((&raw const TRAPS).cast_mut(), std::sync::atomic::Ordering::Release);
    }

    pub fn resume(&self) {
        self.0.store((&raw const HANDLERS).cast_mut(), SeqCst);
    }

    #[inline(always)]
    fn handler(&self, pc: Pc) -> Handler {
        let table = self.0.load(Relaxed).cast_const();
        debug_assert!(usize::from(pc.opcode()) < HANDLERS.len());
        // SAFETY: the switch points at one of two static tables, which have an entry for every opcode.
        unsafe { *(*table).get_unchecked(usize::from(pc.opcode())) }
    }
}

pub(super) enum Flow {
    Next,
    Jump(Offset),
    Goto(Pc, Fp),
    /// Hands the rest of the work to another handler.
    Continue(Handler, Pc, Fp),
    /// Returns to Rust.
    Exit,
}

/// What a fast half works with. The stack's saved frame is out of date meanwhile.
#[derive(Clone, Copy)]
pub(super) struct Machine<'h> {
    pub pc: Pc,
    pub fp: Fp,
    pub heap: &'h Heap,
}

impl<'h> Machine<'h> {
    #[inline(always)]
    pub fn get(self, register: Register) -> Raw<'h> {
        self.fp.get(register)
    }

    #[inline(always)]
    pub fn put(self, register: Register, value: impl Into<Raw<'h>>) -> Option<Flow> {
        self.fp.set(register, value.into());
        Some(Flow::Next)
    }
}

/// What a slow half works with, beside the VM.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub pc: Pc,
    pub fp: Fp,
}

impl Step {
    #[inline(always)]
    pub fn value(&self, register: Register) -> &Value {
        &self.fp.lend(register.0.into(), 1)[0]
    }

    #[inline(always)]
    pub fn values(&self, first: Register, count: u16) -> &[Value] {
        self.fp.lend(first.0.into(), count.into())
    }

    #[inline(always)]
    pub fn put<'h>(self, register: Register, value: impl Into<Raw<'h>>) -> Js<Flow> {
        self.fp.set(register, value.into());
        Ok(Flow::Next)
    }

    #[inline(always)]
    pub fn put_value(self, register: Register, value: impl Into<Value>, heap: &Heap) -> Js<Flow> {
        self.put(register, value.into().raw(heap))
    }

    pub fn is_strict(self) -> bool {
        self.fp.code().info.is_strict
    }
}

#[inline(always)]
pub(super) fn count(counter: &Cell<u64>, amount: u64) {
    counter.update(|total| total + amount);
}

#[inline(always)]
pub(super) fn branch(is_taken: bool, target: Offset) -> Flow {
    if is_taken { Flow::Jump(target) } else { Flow::Next }
}

pub(super) trait Execute: Instruction {
    const HAS_SECOND: bool = false;

    /// Like `second`, it must change nothing if it gives `None`.
    #[inline(always)]
    fn fast(self, _: Machine) -> Option<Flow> {
        None
    }

    #[inline(always)]
    fn second(self, _: Machine) -> Option<Flow> {
        None
    }

    /// An instruction without one declines only operands that the compiler never gives it.
    fn slow(self, _: Step, vm: &mut Vm) -> Js<Flow> {
        Err(vm.type_error("Invalid bytecode"))
    }
}

/// Implements `Execute`. The halves see the operands, the `Machine` or `Step`, and the VM under the
/// three names given.
macro_rules! handlers {
    (|$op:ident, $at:ident, $vm:ident| $($name:ident $(fast $fast:block)? $(second $second:block)? $(slow $slow:block)?;)*) => {$(
        impl $crate::interpreter::dispatch::Execute for pellucid_lang::bytecode::op::$name {
            $(
                #[inline(always)]
                fn fast(self, $at: $crate::interpreter::dispatch::Machine) -> Option<$crate::interpreter::dispatch::Flow> {
                    let $op = self;
                    let _ = ($op, $at);
                    $fast
                }
            )?
            $(
                const HAS_SECOND: bool = true;
                #[inline(always)]
                fn second(self, $at: $crate::interpreter::dispatch::Machine) -> Option<$crate::interpreter::dispatch::Flow> {
                    let $op = self;
                    let _ = ($op, $at);
                    $second
                }
            )?
            $(
                #[inline(always)]
                fn slow(
                    self,
                    $at: $crate::interpreter::dispatch::Step,
                    $vm: &mut $crate::runtime::Vm,
                ) -> $crate::runtime::Js<$crate::interpreter::dispatch::Flow> {
                    let $op = self;
                    let _ = ($op, $at, &$vm);
                    $slow
                }
            )?
        }
    )*};
}
pub(super) use handlers;

/// Runs from `pc` until an `ENTRY` frame is left. `Pc::NONE` means that it has been left already.
#[inline(always)]
pub(super) fn run(pc: Pc, fp: Fp, vm: &mut Vm) {
    // SAFETY: the switch is in an `Arc` that the VM keeps for life, and is only ever shared.
    let switch = unsafe { &*std::ptr::from_ref(&vm.requests.switch) };
    proceed_or_exit(pc, fp, vm, switch);
    while !cfg!(tail_calls) && vm.stack.pc.get() != Pc::NONE {
        let (pc, fp) = (vm.stack.pc.get(), vm.stack.frame.get());
        switch.handler(pc)(pc, fp, vm, switch);
    }
}

#[inline(always)]
pub(super) fn proceed(pc: Pc, fp: Fp, vm: &mut Vm, switch: &Switch) {
    if cfg!(tail_calls) { switch.handler(pc)(pc, fp, vm, switch) } else { vm.stack.save(fp, pc) }
}

#[inline(always)]
fn exit(vm: &Vm) {
    if !cfg!(tail_calls) {
        vm.stack.pc.set(Pc::NONE);
    }
}

#[inline(always)]
pub(super) fn proceed_or_exit(pc: Pc, fp: Fp, vm: &mut Vm, switch: &Switch) {
    if pc == Pc::NONE { exit(vm) } else { proceed(pc, fp, vm, switch) }
}

#[inline(always)]
pub(super) fn follow<I: Instruction, const LOOPS: bool>(flow: Flow, pc: Pc, fp: Fp, vm: &mut Vm, switch: &Switch) {
    match flow {
        Flow::Next => proceed(pc.plus(I::UNITS), fp, vm, switch),
        Flow::Jump(offset) => {
            if LOOPS {
                count(&fp.code().loops, 1);
            }
            // Or the two ways share a conditional move, and the next opcode waits for the comparison.
            // SAFETY: this is empty.
            #[cfg(tail_calls)]
            unsafe {
                std::arch::asm!("", options(nomem, nostack, preserves_flags))
            };
            proceed(pc.jump(offset), fp, vm, switch);
        }
        Flow::Goto(pc, fp) => proceed(pc, fp, vm, switch),
        Flow::Continue(handler, pc, fp) => handler(pc, fp, vm, switch),
        Flow::Exit => exit(vm),
    }
}

#[inline(never)]
pub(super) fn handler<I: Execute, const LOOPS: bool>(pc: Pc, fp: Fp, vm: &mut Vm, switch: &Switch) {
    let Some(flow) = pc.read::<I>().fast(Machine { pc, fp, heap: vm }) else {
        cold_path();
        return if I::HAS_SECOND {
            second_handler::<I, LOOPS>(pc, fp, vm, switch)
        } else {
            slow_handler::<I>(pc, fp, vm, switch)
        };
    };
    follow::<I, LOOPS>(flow, pc, fp, vm, switch);
}

#[inline(never)]
fn second_handler<I: Execute, const LOOPS: bool>(pc: Pc, fp: Fp, vm: &mut Vm, switch: &Switch) {
    match pc.read::<I>().second(Machine { pc, fp, heap: vm }) {
        Some(flow) => follow::<I, LOOPS>(flow, pc, fp, vm, switch),
        None => slow_handler::<I>(pc, fp, vm, switch),
    }
}

#[inline(never)]
fn slow_handler<I: Execute>(pc: Pc, fp: Fp, vm: &mut Vm, switch: &Switch) {
    let (pc, fp) = run_slow_half::<I>(pc, fp, vm);
    proceed_or_exit(pc, fp, vm, switch);
}

/// Apart from its handler, since a function whose locals escape cannot end in a jump.
#[inline(never)]
fn run_slow_half<I: Execute>(pc: Pc, fp: Fp, vm: &mut Vm) -> (Pc, Fp) {
    debug_assert!(vm.stack.holds(fp, pc), "a frame has left the stack or its code");
    vm.stack.save(fp, pc.plus(1));
    let flow = pc.read::<I>().slow(Step { pc, fp }, vm);
    // The next trap would charge this instruction's time to the one after it.
    vm.take_sample(None);
    match flow {
        Ok(Flow::Next) => (pc.plus(I::UNITS), fp),
        Ok(Flow::Jump(offset)) => {
            count(&fp.code().loops, u64::from(offset.0 <= 0));
            (pc.jump(offset), fp)
        }
        Ok(Flow::Goto(pc, fp)) => (pc, fp),
        Ok(Flow::Exit) => (Pc::NONE, fp),
        Ok(Flow::Continue(..)) => unreachable!("only fast halves continue"),
        Err(_) => unwind(vm),
    }
}

#[inline(never)]
fn trap_handler(pc: Pc, fp: Fp, vm: &mut Vm, switch: &Switch) {
    vm.stack.save(fp, pc.plus(1));
    if vm.serve_requests().is_ok() {
        // Not through the switch, so that the script gets on however often it is trapped.
        return HANDLERS[usize::from(pc.opcode()) % HANDLERS.len()](pc, fp, vm, switch);
    }
    let (pc, fp) = unwind(vm);
    proceed_or_exit(pc, fp, vm, switch);
}

/// Pops frames up to a handler for the exception in flight, and gives its place. At an `ENTRY` frame
/// without one, it gives `Pc::NONE`.
#[cold]
#[inline(never)]
pub(super) fn unwind(vm: &mut Vm) -> (Pc, Fp) {
    loop {
        let (frame, pc) = (vm.stack.frame.get(), vm.stack.pc.get());
        if frame.running_code().is_some() {
            vm.report_limit_if_owed();
        }
        if let Some(code) = frame.running_code().filter(|_| vm.termination.get().is_none()).map(|code| code.get()) {
            let (offset, handlers) = (code.offset_of(pc) - 1, code.linked().map_or(&[][..], |linked| &linked.handlers));
            if let Some(handler) = handlers.iter().find(|handler| (handler.start..handler.end).contains(&offset)) {
                frame.set(handler.exception, vm.named(Named::Exception));
                vm.set_named(Named::Exception, Raw::UNDEFINED);
                return (code.entry.get().plus(handler.target as usize), frame);
            }
        }
        vm.note_exit(frame);
        vm.stack.save(frame.caller(), frame.return_pc());
        if frame.has(link::ENTRY) {
            vm.stack.result.set(Raw::EMPTY.bits());
            return (Pc::NONE, frame);
        }
    }
}

const fn jumps(opcode: Opcode) -> bool {
    matches!(opcode.operands(), [.., last] if matches!(last.role, Role::Target))
}

macro_rules! declare_table {
    ($($(#[$doc:meta])* $name:ident { $($operands:tt)* })*) => {
        static HANDLERS: Table = {
            assert!(Opcode::ALL.len() + specialized::HANDLERS.len() <= BACKWARD as usize);
            let mut table = [trap_handler as Handler; _];
            $(
                table[Opcode::$name as usize] = handler::<op::$name, false>;
                table[Opcode::$name as usize + BACKWARD as usize] = handler::<op::$name, { jumps(Opcode::$name) }>;
            )*
            let (_, spare) = table.split_at_mut(Opcode::ALL.len());
            spare.split_at_mut(specialized::HANDLERS.len()).0.copy_from_slice(specialized::HANDLERS);
            table
        };
    };
}
pellucid_lang::for_each_opcode!(declare_table);

static TRAPS: Table = [trap_handler; _];
