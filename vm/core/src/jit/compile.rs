//! One compilation, from bytecode and feedback to code that is ready to run.
use super::Compiler;
use super::allocate::allocate;
use super::build::build;
use super::feedback::{Entry, Function, Refusal};
use super::memory::Executable;
use super::runtime::THROWN;
use super::unit::{Body, Unit};
use super::x64::{self, Surroundings};
use crate::agent::{Agent, CompilerHooks};
use crate::code::Code;
use std::cell::{Cell, OnceCell};
use std::io::Write;
use std::rc::Rc;

/// What profiles call the time of compiling.
pub const FRAME_NAME: &str = "(optimize)";
/// Entering and leaving machine code takes as long as interpreting about this many instructions.
const MIN_WORK_BETWEEN_SUSPENSIONS: usize = 40;

impl Compiler {
    /// Compiles the function from one of its entries. The top frame must have been saved.
    #[inline(never)]
    pub(super) fn compile(&self, function: &Rc<Function>, code: Code, entry: usize, agent: &Agent) {
        function.reentries.set(0);
        // The library's cost goes to whichever function has called it, which only the interpreter looks up.
        let is_allowed =
            !(self.mode.get().is_metered && code.get().script.is_library()) && function.refusal.get().is_none();
        if !is_allowed || !self.has_memory_to_spare(agent) {
            return function.heat.set(0);
        }
        agent.take_sample(None);
        agent.in_realm(code.get().realm, || agent.unmetered(|| self.compile_in_realm(function, code, entry, agent)));
        agent.take_sample_within(FRAME_NAME);
    }

    /// Makes code executable. If the system refuses, the interpreter runs everything from then on.
    pub(super) fn install_code(&self, code: &[u8], name: impl FnOnce() -> String, agent: &Agent) -> Option<Executable> {
        let Ok(executable) = self.space.add(code) else {
            self.is_refused_memory.set(true);
            self.instruments_changed(agent);
            return None;
        };
        if self.writes_perf_map {
            add_to_perf_map(&executable, &name());
        }
        Some(executable)
    }

    fn compile_in_realm<'h>(&'h self, function: &Rc<Function>, code: Code<'h>, entry: usize, agent: &'h Agent) {
        let Some(built) = build(self, function, code, entry, agent) else {
            return self.refuse(function, Refusal::TooLarge);
        };
        let is_brief = built.work < MIN_WORK_BETWEEN_SUSPENSIONS && self.stress.is_none();
        if is_brief && function.bytecode.prepared.coroutine.is_some() {
            return function.sites[entry].is_entry.set(false);
        }
        let allocation = allocate(&built.graph, x64::REGISTERS);
        let unit = Rc::new(Unit {
            attention_limit: Cell::new(THROWN),
            functions: built.functions,
            entry,
            cells: built.cells.iter().map(|&cell| (self.weak_cell(cell, agent), Cell::new(cell.bits()))).collect(),
            shapes: built.shapes.into(),
            exits: Cell::new(0),
            nodes: built.graph.nodes.len() as u32,
            body: OnceCell::new(),
        });
        let calls = &function.bytecode.prepared.compiled_counts[0];
        let surroundings = Surroundings {
            agent,
            vm: self.vm,
            callable: built.is_callable.then(|| code.get()),
            call_counter: self.mode.get().counts.then(|| calls.as_ptr().expose_provenance()),
            countdown: self.stress.as_ref().map_or(0, |stress| stress.countdown.as_ptr().expose_provenance()),
            assumes_far_addresses: self.stress.as_ref().is_some_and(|stress| stress.seed > 1 && stress.below(2) == 0),
        };
        let assembled = x64::assemble(&built.graph, &allocation, &unit, &surroundings);
        let name = || {
            let code = code.get();
            format!("JS:{} {}:{}", code.name(), code.script.name(), code.script.locate(code.info.position).line)
        };
        let Some(executable) = self.install_code(&assembled.code, name, agent) else { return };
        let (start, tier) = (executable.address(), &code.get().tier);
        unit.body.get_or_init(|| Body { code: executable, records: assembled.records });
        self.adopt(&unit, &built.properties, agent);
        function.entries.borrow_mut().push(Entry { index: entry, address: start + assembled.started_entry });
        if entry == function.start {
            tier.started_entry.set(start + assembled.started_entry);
            tier.call_entry.set(if built.is_callable { start + assembled.call_entry } else { 0 });
        }
    }
}

/// A failure is ignored, since the script must not stop for it.
fn add_to_perf_map(code: &Executable, name: &str) {
    let line = format!("{:x} {:x} {}\n", code.address(), code.bytes, name.replace(char::is_control, " "));
    let mut options = std::fs::OpenOptions::new();
    // Anyone can write to that folder, and could have put a link there.
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NOFOLLOW).append(true).create(true);
    let _ = options
        .open(format!("/tmp/perf-{}.map", std::process::id()))
        .and_then(|mut file| file.write_all(line.as_bytes()));
}
