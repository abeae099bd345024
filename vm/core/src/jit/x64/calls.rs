//! Emits the ways into and out of a function, and the routines through which it calls Rust.
use super::assembler::{Width::*, *};
use super::emitter::{Emitter, Routine};
use super::values::slot;
use super::{FIRST_FLOAT, FRAME, GENERAL, SAVED_FLOATS, SAVED_WORDS, VM};
use crate::code::{CodeData, Pc, frame_flags, header_words};
use crate::gc::raw::UNDEFINED;
use crate::jit::allocate::Location;
use crate::jit::ir::{Callee, NodeId};
use crate::jit::layout::{CALL_ENTRY, CLOSURE_CODE, FRAME_ARGUMENT_COUNT, FRAME_FLAGS};
use crate::jit::runtime;
use crate::jit::types::Type;
use pellucid_lang::bytecode::Opcode;

impl Emitter<'_> {
    /// With the return address, this keeps the native stack aligned for calls.
    fn native_frame_bytes(&self) -> i32 {
        8 * (self.allocation.spill_words | 1) as i32
    }

    pub fn leave(&mut self) {
        self.asm.alu(Alu::Add, B64, RSP, self.native_frame_bytes());
        self.asm.ret();
    }

    /// The entry for a frame that has not started, and the one for a frame that has.
    pub fn entries(&mut self) -> [Label; 2] {
        let call_entry = self.asm.here();
        if let Some(code) = self.surroundings.callable {
            self.start_frame(code);
        }
        let started_entry = self.asm.here();
        self.asm.alu(Alu::Sub, B64, RSP, self.native_frame_bytes());
        [call_entry, started_entry]
    }

    /// The graph knows that variables start undefined, so only missing arguments are filled in.
    fn start_frame(&mut self, code: &CodeData) {
        let (general, stack) = (self.routine(Routine::GeneralCall), self.surroundings.agent.stack.addresses());
        let machine_limit = self.absolute(stack.machine_limit, RCX);
        self.asm.cmp(B64, RSP, machine_limit);
        self.asm.jump_if(Cc::BELOW, general);
        self.asm.lea(B64, RAX, slot(self.graph.extent as i32));
        let limit = self.absolute(stack.limit, RCX);
        self.asm.cmp(B64, RAX, limit);
        self.asm.jump_if(Cc::ABOVE, general);
        if code.entry() != code.object_entry() {
            self.asm.mov(B64, RCX, slot(0));
            self.jump_on_type(RCX, Type::OBJECT, Type::ANY, false, general);
        }
        let end = code.registers_to_clear(0).map_or(0, |registers| registers.end.min(code.first_variable()));
        if end > 1 {
            let count_word = |count: usize| (header_words(Pc::NONE, 0, count)[1] >> 32) as i32;
            self.asm.cmp(B32, FRAME.at(FRAME_ARGUMENT_COUNT), count_word(end - 1));
            self.detour_here(Cc::BELOW, |this| {
                this.asm.mov(B32, RAX, FRAME.at(FRAME_ARGUMENT_COUNT));
                this.asm.alu(Alu::Sub, B32, RAX, count_word(0));
                let next = this.asm.here();
                this.asm.alu(Alu::Add, B32, RAX, 1);
                this.asm.mov(B64, FRAME.indexed(RAX, 8, 0), UNDEFINED as i32);
                this.asm.cmp(B32, RAX, end as i32 - 1);
                this.asm.jump_if(Cc::BELOW, next);
            });
        }
        self.surroundings.call_counter.into_iter().for_each(|counter| self.count(counter, 1));
    }

    pub fn call(&mut self, id: NodeId, frame: i32, callee: Callee, constructs: bool) {
        let (node, general, found) = (&self.graph[id], self.routine(Routine::GeneralCall), self.asm.label());
        if matches!(callee, Callee::Closure | Callee::Unknown) {
            let no_entry = self.cold(|this| {
                this.asm.lea_label(RAX, general);
                this.asm.jump(found);
            });
            let mut code = self.general(node.inputs[0], RCX);
            if callee == Callee::Unknown {
                self.jump_on_type(code, Type::CLOSURE, node.input_type, false, no_entry);
                self.asm.mov(B64, RAX, code.at(CLOSURE_CODE));
                code = RAX;
            }
            self.asm.mov(B64, RAX, code.at(CALL_ENTRY));
            self.asm.test(B64, RAX, RAX);
            self.asm.jump_if(Cc::EQUAL, no_entry);
        }
        self.asm.bind(found);
        if callee == Callee::Native {
            self.asm.lea(B64, RDI, slot(frame));
            self.asm.mov(B64, RSI, VM);
            self.asm.mov_bits(RAX, (runtime::call_native as *const ()).expose_provenance() as u64);
            self.asm.call_to(RAX);
        } else {
            self.asm.alu(Alu::Add, B64, FRAME, 8 * frame);
            if callee == Callee::Other {
                self.asm.call(general)
            } else {
                self.asm.call_to(RAX)
            }
            self.asm.alu(Alu::Sub, B64, FRAME, 8 * frame);
        }
        let limit = self.absolute(self.unit.attention_limit.as_ptr().expose_provenance(), RCX);
        self.asm.cmp(B64, RAX, limit);
        self.detour_here(Cc::BELOW_OR_EQUAL, |this| {
            let finish = this.routine(Routine::FinishCall);
            this.asm.lea(B64, RSI, slot(frame));
            this.asm.call(finish);
            this.leave_on_signal();
        });
        if constructs {
            self.test_tag(RAX, 0, RCX);
            self.asm.cmov(Cc::NOT_EQUAL, B64, RAX, slot(frame));
        }
        self.set_result(id, RAX);
    }

    pub fn execute(&mut self, id: NodeId, frame: i32, pc: usize, opcode: Opcode) {
        self.asm.mov_bits(RDI, pc as u64);
        self.asm.lea(B64, RSI, slot(frame));
        self.pass_on(runtime::executor(opcode));
        self.asm.call_to(RAX);
        self.leave_on_signal();
        self.set_result(id, RAX);
    }

    pub fn save_step(&mut self, frame: i32, pc: usize) {
        let stack = self.surroundings.agent.stack.addresses();
        self.asm.lea(B64, RAX, slot(frame));
        let top = self.absolute(stack.top, RCX);
        self.asm.mov(B64, top, RAX);
        self.asm.mov_bits(RAX, pc as u64);
        let position = self.absolute(stack.pc, RCX);
        self.asm.mov(B64, position, RAX);
    }

    pub fn new_target(&mut self, id: NodeId) {
        let word = self.absolute(self.surroundings.agent.stack.addresses().new_target, RCX);
        self.asm.mov(B32, RAX, UNDEFINED as i32);
        self.asm.test(B32, FRAME.at(FRAME_FLAGS), frame_flags::CONSTRUCT as i32);
        self.asm.cmov(Cc::NOT_EQUAL, B64, RAX, word);
        self.set_result(id, RAX);
    }

    /// Calls the function in `RDX`, and saves the registers that the unit uses.
    fn preserving_call(&mut self, saves_all: bool) {
        let is_used = |location| self.allocation.locations.contains(&location);
        let general =
            (if saves_all { 0 } else { 3 }..GENERAL.len()).filter(|&index| is_used(Location::General(index as u8)));
        let general: Vec<Reg> = general.map(|index| GENERAL[index]).chain(saves_all.then_some(FRAME)).collect();
        let floats: Vec<u8> =
            (FIRST_FLOAT..16).filter(|number| is_used(Location::Float(number - FIRST_FLOAT))).collect();
        let saved = |word: usize| RSP.at(8 * word as i32);
        self.asm.alu(Alu::Sub, B64, RSP, 8 * SAVED_WORDS as i32);
        general.iter().for_each(|&reg| self.asm.mov(B64, saved(reg.0.into()), reg));
        floats
            .iter()
            .for_each(|&number| self.asm.store_float(B64, saved(SAVED_FLOATS + usize::from(number)), Xmm(number)));
        for (to, from) in [(RDI, RAX), (RSI, RCX), (RAX, RDX), (RDX, VM), (RCX, RSP)] {
            self.asm.mov(B64, to, from);
        }
        self.asm.call_to(RAX);
        general.iter().for_each(|&reg| self.asm.mov(B64, reg, saved(reg.0.into())));
        floats
            .iter()
            .for_each(|&number| self.asm.sse(Sse::Load, Xmm(number), saved(SAVED_FLOATS + usize::from(number))));
        self.asm.alu(Alu::Add, B64, RSP, 8 * SAVED_WORDS as i32);
        self.asm.ret();
    }

    /// Puts a function in `RAX`, and the VM and the unit in its third and fourth arguments.
    fn pass_on(&mut self, function: *const ()) {
        self.asm.mov(B64, RDX, VM);
        self.asm.mov_bits(RCX, std::ptr::from_ref(self.unit).expose_provenance() as u64);
        self.asm.mov_bits(RAX, function.expose_provenance() as u64);
    }

    pub fn emit_routines(&mut self) {
        use Routine::*;
        for routine in [Exit, Leave, Service, Helper, GeneralCall, FinishCall] {
            let Some(label) = self.routines[routine as usize] else { continue };
            self.asm.bind(label);
            match routine {
                Exit => {
                    self.call_routine(Service, runtime::exit as _);
                    self.leave();
                }
                Leave => self.leave(),
                Service => {
                    self.asm.mov_bits(RCX, std::ptr::from_ref(self.unit).expose_provenance() as u64);
                    self.preserving_call(true);
                }
                Helper => self.preserving_call(false),
                GeneralCall => self.general_call(),
                FinishCall => {
                    self.asm.mov(B64, RDI, RAX);
                    self.pass_on(runtime::finish_call as _);
                    self.asm.jump_to(RAX);
                }
            }
        }
    }

    /// It takes the place of the callee's entry. If it is reached from that entry, the callee's frame keeps this code.
    fn general_call(&mut self) {
        let returns = self.asm.label();
        self.asm.alu(Alu::Sub, B64, RSP, 8);
        self.asm.mov(B64, RDI, FRAME);
        self.asm.mov(B64, RSI, VM);
        self.asm.mov_bits(RAX, (runtime::general_call as *const ()).expose_provenance() as u64);
        self.asm.call_to(RAX);
        self.asm.alu(Alu::Add, B64, RSP, 8);
        self.asm.test(B64, RDX, RDX);
        self.asm.jump_if(Cc::EQUAL, returns);
        self.asm.jump_to(RDX);
        self.asm.bind(returns);
        self.asm.ret();
    }
}
