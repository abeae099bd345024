//! The interpreter's side of debugging: stopping before an instruction, and changing a frame's variables.
#![cfg_attr(not(feature = "inspector"), allow(dead_code))]
use super::dispatch::{Execute, Flow, proceed_or_exit, run_untrapped, unwind};
use super::metering::original_of;
use super::step::{FastStep, Step};
use crate::agent::{Agent, Completion};
use crate::cells::VariableBox;
use crate::code::{Activation, Closure, CodeData, PreparedCode};
use crate::gc::{List, Value};
use crate::interrupts::{DispatchTable, Interrupt};
use crate::upcalls::Vm;
use pellucid_lang::bytecode::{CaptureSource, Opcode, Register, Role, op};
use pellucid_lang::debug::{FunctionMap, State, Variable};
use std::rc::Rc;

#[inline(never)]
pub(super) fn breakpoint_handler(step: Step, vm: &mut Vm, table: &DispatchTable) {
    if call_hook(step, vm) {
        return run_untrapped(step, vm, table);
    }
    let next = unwind(vm);
    proceed_or_exit(next, vm, table);
}

/// Returns whether the script goes on. It is not inlined, since a handler whose locals escape cannot end in a tail call.
#[inline(never)]
fn call_hook(step: Step, vm: &mut Vm) -> bool {
    step.save(1, &vm.stack);
    vm.debugging.breakpoints.put_back();
    vm.interrupts.withdraw(Interrupt::DEBUG);
    // A constructor may not have read `new.target` yet, and the hook may construct something else.
    let new_target = vm.root(vm.stack.new_target());
    let outer = vm.debugging.stopped_frame.replace(vm.frames().next().map_or(0, Activation::address));
    let outcome = vm.debug_hooks().map_or(Ok(()), |hooks| hooks.instruction(vm));
    vm.debugging.stopped_frame.set(outer);
    vm.stack.set_new_target(new_target.raw(vm));
    vm.continue_single_stepping();
    if outcome.is_ok() && vm.debugging.breakpoints.lift(step.pc()) {
        // The next safepoint puts the breakpoint back. No instruction quickens itself after it has reached one.
        vm.interrupts.raise_without_waking(Interrupt::DEBUG);
    }
    outcome.is_ok()
}

impl Execute for op::Debugger {
    fn slow(self, _: Step, vm: &mut Vm) -> Completion<Flow> {
        vm.debug_hooks().map_or(Ok(()), |hooks| hooks.debugger_statement(vm)).map(|()| Flow::Next)
    }
}

fn opcode_at(code: &PreparedCode, offset: u32, agent: &Agent) -> Option<Opcode> {
    agent.debugging.breakpoints.opcode_at(code, offset as usize).map(original_of)
}

#[cold]
#[inline(never)]
pub(super) fn opcode_under_breakpoint(at: FastStep) -> Opcode {
    let opcode = at.code().prepared().and_then(|code| opcode_at(code, at.code().offset_of(at.step().pc()), at.agent));
    opcode.expect("a breakpoint keeps its instruction's opcode")
}

/// The instruction that the top frame is about to run, during `DebugHooks::instruction`.
pub fn next_opcode(agent: &Agent) -> Option<Opcode> {
    let frame = agent.frames().next().filter(|frame| frame.address() == agent.debugging.stopped_frame.get())?;
    opcode_at(frame.code()?.get().prepared()?, frame.offset(), agent)
}

/// Prepared code, with a map that has been checked against it.
pub struct MappedCode {
    code: Rc<PreparedCode>,
    map: Rc<FunctionMap>,
}

impl MappedCode {
    /// Returns `None` unless the map has the same instructions, with the same registers and jumps.
    pub fn new(code: &CodeData, map: &Rc<FunctionMap>, agent: &Agent) -> Option<MappedCode> {
        let (prepared, units) = (code.prepared()?, map.units());
        let is_same = |&offset: &u32| {
            let compiled = Opcode::from_unit(units[offset as usize]);
            let is_quickened =
                |live: Opcode| live as u16 >= Opcode::GetInlineSlot as u16 && live.units() == compiled.units();
            let mut next = offset as usize + 1;
            opcode_at(prepared, offset, agent).is_some_and(|live| live == compiled || is_quickened(live))
                && compiled.operands().iter().all(|operand| {
                    let mut range = next..next + operand.units;
                    next = range.end;
                    // Preparing has replaced names, and running has filled caches.
                    matches!(operand.role, Role::Name | Role::Global | Role::Cache)
                        || range.all(|at| prepared.unit(at) == Some(units[at]))
                })
        };
        (prepared.unit_count() == units.len() && map.instruction_offsets().iter().all(is_same))
            .then(|| MappedCode { code: Rc::clone(prepared), map: Rc::clone(map) })
    }

    pub fn map(&self) -> &FunctionMap {
        &self.map
    }

    /// Sets a breakpoint on the instruction that contains the unit at `offset`.
    pub fn set_breakpoint(&self, offset: u32, agent: &Agent) {
        // SAFETY: `new` has checked that the map's instructions start where the code's do.
        unsafe { agent.debugging.breakpoints.set(&self.code, self.map.instruction_around(offset) as usize) };
        agent.instruments_changed();
    }

    /// Changes a variable that is not boxed, in a frame of this code. Returns false if the code cannot allow that here.
    pub fn write(&self, frame: Activation, variable: &Variable, value: &Value, agent: &Agent) -> bool {
        let prepared = frame.code().and_then(|code| code.get().prepared());
        if !prepared.is_some_and(|prepared| Rc::ptr_eq(prepared, &self.code)) || !variable.is_mutable() {
            return false;
        }
        agent.discard_compiled_code();
        let (offset, value) = (self.map.instruction_around(frame.offset()), value.raw(agent));
        let has_started = frame.address() != agent.debugging.stopped_frame.get();
        let has = |register: Register| frame.registers().nth(register.0.into());
        match variable.place {
            CaptureSource::Register(it) if has(it).is_some() && self.map.allows_write(it, offset, has_started) => {
                // SAFETY: the register lies in the frame. The verifier accepts the code with any value in it from here
                // on, and the instruction in progress has not borrowed it.
                unsafe { frame.frame().set_word(it.0.into(), value) };
                agent.stack.drop_watermark();
            }
            CaptureSource::Outer(index) => {
                frame.function().raw().expect::<Closure>().set_capture(index as usize, value, agent)
            }
            CaptureSource::Overflow(list, index) if self.map.state_of(variable, offset) == State::Stored => {
                // SAFETY: the verifier has found the overflow list in this register, which therefore lies in the frame.
                let list = unsafe { frame.frame().word(list.0.into()) }.expect::<List>();
                if list.get(index as usize).cast::<VariableBox>().is_some() {
                    return false;
                }
                list.set(index as usize, value, agent);
            }
            _ => return false,
        }
        true
    }
}
