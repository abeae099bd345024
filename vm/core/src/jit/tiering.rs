//! Decides when a function gets feedback, when it is compiled, and when its code has exited too often.
use super::bytecode::{Bytecode, entry_offsets};
use super::feedback::{Function, Refusal, seen};
use super::ir::Purpose;
use super::unit::{Record, Unit};
use super::{Compiler, record, runtime};
use crate::agent::Agent;
use crate::code::{Closure, Code, CodeData, Fp, Frame, Pc};
use crate::gc::Word;
use crate::upcalls::Vm;
use std::cell::Cell;
use std::rc::Rc;

/// A function gets feedback after this many calls and iterations, and is compiled after so many more.
const WARM: u32 = 200;
const HOT: u32 = 1500;
/// They are counted this many at a time.
const BATCH: u16 = 16;
/// After its code is discarded it waits this long, for each time that that has happened.
const REHEAT: u32 = 150;
/// A loop gets code of its own once it has run this often within one call.
const LONG_LOOP: u32 = 500;
/// A small one must also have run about this many instructions, which take as long as compiling it.
const LONG_LOOP_WORK: u32 = 40_000;
/// Code is discarded after this many exits, and one more for every few nodes. That doubles with each of the first discards.
const TOLERATED_EXITS: u32 = 12;
const NODES_PER_EXIT: u32 = 4;
const MAX_DISCARDS: u32 = 40;
const MAX_INSTRUCTIONS: u16 = 20_000;
const MAX_REGISTERS: usize = 1024;

/// The seeded choices of `--jit-stress`.
pub struct Stress {
    pub seed: u64,
    random: Cell<u64>,
    /// Machine code counts this down, and exits when it runs out.
    pub countdown: Cell<i64>,
}

impl Stress {
    pub fn new(seed: u64) -> Stress {
        Stress { seed, random: Cell::new(seed), countdown: Cell::new(seed as i64 % 7) }
    }

    pub fn below(&self, limit: u64) -> u64 {
        self.random.update(|it| it.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407));
        (self.random.get() >> 33) % limit
    }
}

/// Returns false if the interpreter must run the instruction. Otherwise machine code has run, and has saved the next step.
///
/// # Safety
/// The instruction must be the next of the top frame, and be watched.
#[inline(never)]
pub unsafe fn watch_instruction(pc: Pc, fp: Fp, vm: &mut Vm) -> bool {
    // SAFETY: only a VM's compiler watches instructions, and the frame runs bytecode. An entry is valid until it is removed.
    unsafe {
        let (compiler, frame) = (runtime::compiler_of(vm), fp.frame(vm));
        let code = Closure::from_bits(frame.callee().bits()).code();
        let may_enter = compiler.skipped.replace(Pc::NONE) != pc;
        let (tier, is_call) = (&code.get().tier, may_enter && pc == code.get().object_entry());
        let mut entry = if is_call { tier.started_entry.get() } else { 0 };
        if entry == 0 {
            if is_call && tier.unobserved_calls.get() != 0 {
                tier.unobserved_calls.update(|calls| calls - 1);
                return false;
            }
            if let (head, left @ 1..) = tier.unobserved_iterations.get() {
                tier.unobserved_iterations.set((head, left - 1));
                if head == pc.as_ptr().addr() && may_enter {
                    return false;
                }
            }
            entry = compiler.observe(pc, frame, code, may_enter, vm).unwrap_or(0);
        }
        let enters = entry != 0 && runtime::has_room(code.get().register_count(), fp, vm);
        if enters {
            runtime::run(entry, pc, fp, vm);
        }
        enters
    }
}

impl Compiler {
    pub(super) fn function_of(&self, code: &CodeData) -> Option<Rc<Function>> {
        self.functions.borrow().get(code.tier.feedback.get().wrapping_sub(1)).cloned()
    }

    /// Watches the places where machine code could take over. There must be no breakpoints.
    pub(super) fn watch_entries(&self, code: &CodeData, is_watched: bool) {
        let Some(prepared) = code.prepared() else { return };
        for offset in entry_offsets(prepared).chain([code.offset_of(code.object_entry()) as usize]) {
            // SAFETY: instructions start there, and the caller knows that none has a breakpoint.
            unsafe { prepared.set_watched(offset, is_watched) };
        }
    }

    /// Returns the machine code that takes over here, if there is any.
    #[inline(never)]
    fn observe(&self, pc: Pc, frame: Frame, code: Code, may_enter: bool, agent: &Agent) -> Option<usize> {
        let data = code.get();
        if self.is_suspended.get() {
            self.stop_watching(pc, data, agent);
            return None;
        }
        let function = self.function_of(data).or_else(|| self.warm_up(code, pc, agent))?;
        let index = function.bytecode.index_at(data.offset_of(pc) as usize);
        let find = || function.entries.borrow().iter().find(|entry| entry.index == index).map(|entry| entry.address);
        if let Some(address) = find().filter(|_| may_enter) {
            return Some(address);
        }
        let site = &function.sites[index];
        let is_steady = site.is_entry.get() && may_enter && site.stable_runs.get() > record::STABLE_RUNS;
        let weight = if is_steady { self.count_ahead(data, pc) } else { 1 };
        function.calls.update(|calls| calls.saturating_add(if index == function.start { weight } else { 0 }));
        record::record(self, &function, index, frame, agent);
        let may_compile = function.sites[index].is_entry.get() && may_enter;
        (may_compile && self.is_hot(&function, index, weight) && agent.stack.has_room_for_machine_code())
            .then_some(())?;
        // SAFETY: this is the top frame, and the position lies in its instruction.
        unsafe { agent.stack.save(frame.fp(), pc.plus(1)) };
        self.compile(&function, code, index, agent);
        find()
    }

    #[cold]
    fn stop_watching(&self, pc: Pc, code: &CodeData, agent: &Agent) {
        if let Some(prepared) = code.prepared().filter(|_| agent.debugging.breakpoints.is_empty()) {
            // SAFETY: an instruction starts there, and none has a breakpoint.
            unsafe { prepared.set_watched(code.offset_of(pc) as usize, false) };
            self.has_lost_watches.set(true);
        }
    }

    /// Counts a batch of the calls or iterations that start here in advance, and returns their number.
    fn count_ahead(&self, code: &CodeData, pc: Pc) -> u32 {
        match code.tier.unobserved_iterations.get() {
            _ if self.stress.is_some() => return 1,
            _ if pc == code.object_entry() => code.tier.unobserved_calls.set(BATCH - 1),
            (_, 0) => code.tier.unobserved_iterations.set((pc.as_ptr().addr(), BATCH - 1)),
            _ => return 1,
        }
        BATCH.into()
    }

    fn warm_up(&self, code: Code, pc: Pc, agent: &Agent) -> Option<Rc<Function>> {
        let data = code.get();
        let weight = self.count_ahead(data, pc);
        data.tier.heat.update(|heat| heat.saturating_add(weight));
        if data.tier.heat.get() < WARM && self.stress.is_none() {
            return None;
        }
        data.tier.heat.set(0);
        data.tier.unobserved_calls.set(0);
        data.tier.unobserved_iterations.take();
        self.has_memory_to_spare(agent).then_some(())?;
        let Some(bytecode) =
            Bytecode::new(data.prepared()?, MAX_INSTRUCTIONS).filter(|_| data.register_count() <= MAX_REGISTERS)
        else {
            data.tier.is_too_large.set(true);
            self.watch_entries(data, false);
            return None;
        };
        let function = Rc::new(Function::new(self.weak_cell(code.raw(), agent), data, bytecode));
        function.set_all_watched(true);
        self.note_bytes(function.bytes(), agent);
        self.functions.borrow_mut().push(Rc::clone(&function));
        data.tier.feedback.set(self.functions.borrow().len());
        Some(function)
    }

    /// Counts a call or an iteration.
    fn is_hot(&self, function: &Function, index: usize, weight: u32) -> bool {
        let (is_start, runs, discards) =
            (index == function.start, function.sites[index].runs.get(), function.discards.get());
        function.heat.update(|heat| heat.saturating_add(weight));
        function.reentries.update(|count| if is_start { 0 } else { count.saturating_add(weight) });
        if let Some(stress) = &self.stress {
            return stress.seed == 0 || runs > 2 && function.heat.get() > 2 + discards;
        }
        // A loop may have warmed the function, and then what comes before that loop has no feedback yet.
        let is_worth_entering = match function.bytecode.prepared.coroutine {
            _ if is_start => runs > 1,
            Some(_) => runs > 4 * record::STABLE_RUNS,
            None => function.reentries.get() >= LONG_LOOP.max(LONG_LOOP_WORK / function.size.get().max(1) as u32),
        };
        is_worth_entering && function.heat.get() >= if discards == 0 { HOT } else { REHEAT * discards }
    }

    pub(super) fn refuse(&self, function: &Function, refusal: Refusal) {
        function.refusal.set(Some(refusal));
        if !self.is_suspended.get() {
            function.set_all_watched(false);
        }
    }

    /// Discards code because of something that may happen to it again.
    pub(super) fn discard_for_cause(&self, unit: &Unit, agent: &Agent) {
        if unit.is_discarded() {
            return;
        }
        self.discard(unit, agent);
        let function = unit.function();
        function.discards.update(|discards| discards + 1);
        if function.discards.get() >= MAX_DISCARDS {
            self.refuse(function, Refusal::KeptChanging);
        }
    }

    pub(super) fn count_exit(&self, unit: &Unit, record: &Record, agent: &Agent) {
        let (function, index) = (&unit.functions[usize::from(record.function)], usize::from(record.index));
        record.exits.update(|exits| exits.saturating_add(1));
        unit.exits.update(|exits| exits + 1);
        unit.function().reentries.set(0);
        if record.purpose == Purpose::Guess {
            function.note_exit(index);
        }
        // What has surprised this instruction is likely to surprise those after it.
        match record.exits.get() {
            _ if function.refusal.get().is_some() => {}
            1 => function.set_all_watched(true),
            _ => function.set_watched(index, true),
        }
        let tolerated = if self.stress.is_some() {
            2
        } else {
            (TOLERATED_EXITS + unit.nodes / NODES_PER_EXIT) << unit.function().discards.get().min(5)
        };
        if unit.exits.get() < tolerated {
            return;
        }
        let is_frequent = |record: &&Record| u32::from(record.exits.get()) >= (tolerated / 4).max(2);
        for record in unit.records().records.iter().filter(|it| it.purpose == Purpose::Guess).filter(is_frequent) {
            let site = &unit.functions[usize::from(record.function)].sites[usize::from(record.index)];
            if site.version.get() == record.version {
                site.feedback.update(|mut feedback| {
                    feedback.flags |= seen::FAILED_GUESS;
                    feedback
                });
            }
        }
        self.discard_for_cause(unit, agent);
    }

    /// Follows an exit that the stress mode has caused.
    pub(super) fn rewind_countdown(&self, agent: &Agent) {
        let Some(stress) = &self.stress else { return };
        stress.countdown.set(stress.below(1 << stress.below(12)) as i64);
        if stress.below(64) == 0 {
            let units = self.units.borrow();
            self.discard(&units[units.len() - 1 - stress.below(units.len().min(8) as u64) as usize], agent);
        }
    }
}
