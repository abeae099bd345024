//! Drives the watch for leaks: when to read the heap, and when to search it for holders.
use super::analyses::must_stop;
use super::declarations::GlobalDeclarations;
use super::edges::Label;
use super::naming::key_text;
use super::source_words::live_scripts;
use super::tracked::TrackedCells;
use super::{Memory, Recorders, collect_all, compiler_bytes};
use crate::agent::{Agent, Completion, Safepoints};
use crate::builtins::collection::OrderedTableOps;
use crate::cells::{Bytes, CellKind, Kind, OrderedTable};
use crate::code::{CodeData, Script, describe_code, is_top_level};
use crate::gc::{AnyCell, External};
use crate::interrupts::Interrupt;
use crate::upcalls::Vm;
use hashbrown::{HashMap, HashSet};
use pellucid_profiler::heap_analysis::{LeakReport, LeakWatch, Measurement, Survivor};
use pellucid_profiler::{Counts, Function, ObjectId, Profile, Sources, StackIndex, Stacks};
use std::cell::LazyCell;
use std::io;
use std::time::Instant;

/// A step of the watch is an iteration, or else the allocation of a 32nd of the heap, within these bounds.
const STEP_BYTES: (u64, u64) = (48 << 10, 2 << 20);
/// An iteration is a step only once this part of the heap has been allocated, since a large heap is slow to read.
const HEAP_PER_ITERATION: u64 = 4096;
/// Smaller lists and buffers count as full.
const LARGE_BYTES: usize = 4096;

pub struct LeakSession {
    watch: LeakWatch,
    started: Instant,
    files: HashSet<String>,
    step_bytes: u64,
    /// The allocation totals from which the next step is due, and from which an iteration makes it so.
    next_byte: u64,
    next_iteration_byte: u64,
}

impl LeakSession {
    #[inline]
    pub fn request_reading_if_due(&self, agent: &Agent) {
        if agent.allocated_bytes() >= self.next_byte {
            agent.interrupts.raise(Interrupt::SERVICE);
        }
    }

    fn note_files(&mut self, agent: &Agent) {
        live_scripts(agent)
            .filter_map(|it| file_of(it))
            .for_each(|it| _ = self.files.get_or_insert_with(it, str::to_owned));
    }

    /// A file that no reading has seen, and whose top level is running.
    fn starting_file<'h>(&self, agent: &'h Agent) -> Option<&'h Script> {
        let running = agent.frames().filter_map(|frame| Some(frame.code()?.get()));
        let mut top_levels = running.filter(|code| is_top_level(&code.info, &code.script)).map(|code| &*code.script);
        top_levels.find(|script| file_of(script).is_some_and(|file| !self.files.contains(file)))
    }

    fn begin_step(&mut self, agent: &Agent) {
        if self.watch.is_starting() {
            // A small heap limit shortens the step, so that there are enough readings before the limit is hit.
            let step = (script_bytes(agent) / 32).clamp(STEP_BYTES.0, STEP_BYTES.1);
            self.step_bytes = step.min(agent.heap_limit() as u64 / 64);
        }
        self.next_byte = agent.allocated_bytes() + self.step_bytes;
        self.next_iteration_byte = agent.allocated_bytes() + script_bytes(agent) / HEAP_PER_ITERATION;
    }
}

fn script_bytes(agent: &Agent) -> u64 {
    (agent.used_bytes() as u64).saturating_sub(compiler_bytes(agent))
}

/// Importing a file again under another query is a way to leak, and no part of loading.
fn file_of(script: &Script) -> Option<&str> {
    script.url.split('?').next().filter(|url| !Script::is_generated_url(url))
}

fn is_own(script: &Script) -> bool {
    !script.is_library() && !script.is_in_package()
}

/// A watch that has stopped, and is yet to be judged.
pub struct StoppedWatch {
    watch: LeakWatch,
    stacks: Stacks,
    allocations: Profile,
    pub sources: Sources,
    is_cut_short: bool,
}

impl StoppedWatch {
    pub fn judge(mut self) -> (LeakReport, Profile, Sources) {
        let mut report = self.watch.judge(&self.stacks, &mut self.sources);
        if self.is_cut_short && report.leaks.iter().any(|leak| leak.held_by.is_none()) {
            report.reason += " The search for what holds it was stopped.";
        }
        (report, self.allocations, self.sources)
    }
}

/// The unused capacity of large lists and buffers, by allocation stack. Call it only right after `collect_all`.
fn spare_bytes(followed: &mut TrackedCells, agent: &Agent) -> HashMap<StackIndex, u64> {
    // Growth leaves at most about half empty. Any more than that was requested by the script, and counts as used.
    let spare = |empty: usize, size: usize| if empty <= size * 3 / 5 { empty as u64 } else { 0 };
    let of_list = |list: AnyCell| spare(8 * list.words().filter(|word| word.is_empty()).count(), list.bytes());
    let (mut by_address, mut tables) = (HashMap::new(), Vec::new());
    for cell in agent.live_cells().iter() {
        if cell.kind() == Kind::List && cell.bytes() >= LARGE_BYTES {
            by_address.insert(cell.address(), of_list(cell));
        } else if cell.kind() == Kind::WeakPairs && cell.bytes() >= LARGE_BYTES {
            // The table is sized for the keys that die between two collections too, and those get further apart.
            let unused = cell.words().step_by(2).filter(|key| key.cell().is_none()).count();
            by_address.insert(cell.address(), 16 * unused as u64);
        } else if let Some(table) = cell.cast::<OrderedTable>() {
            tables.push(table);
        } else if let Some((_, size)) = cell.payload().filter(|(_, size)| *size >= LARGE_BYTES)
            && let Some(buffer) = cell.cast::<External<Bytes>>()
        {
            let bytes = buffer.get().as_slice();
            let zeros = bytes.iter().rev().take(size * 3 / 5 + 1).take_while(|byte| byte.get() == 0).count();
            let unused = size - bytes.len();
            by_address.insert(cell.address(), spare(unused + zeros, size).max(unused as u64));
        }
    }
    // For a `Map` or `Set`, use its size instead, since deleted entries leave words behind in its lists.
    for table in tables {
        let (list, capacity) = (table.slots().get().as_cell(), table.capacity().get() as usize);
        let spare = || list.bytes() / capacity * (capacity - table.len());
        by_address.entry(list.address()).and_modify(|known| *known = spare() as u64);
        let traces = table.ordinals().get().as_cell();
        by_address.entry(traces.address()).and_modify(|known| *known = traces.bytes() as u64);
    }
    let mut by_stack = HashMap::new();
    for cell in agent.tracked_cells().iter() {
        // A buffer that has been resized has several records, of which one has its whole size.
        let record = followed.record(cell.tag);
        if record.size >= LARGE_BYTES as u64
            && let Some((spare, (_, stack))) = by_address.get(&cell.address).zip(record.tracked)
        {
            *by_stack.entry(stack).or_default() += spare;
        }
    }
    by_stack
}

/// The counters of the functions that are not the library's or a package's, and that have repeated something.
fn own_counts(agent: &Agent) -> Vec<(Function, Counts)> {
    let codes = agent.externals::<CodeData>().into_iter().map(|code| code.get());
    let own = codes.map(|code| (code, code.counts())).filter(|(code, _)| is_own(&code.script));
    let repeated = own.filter(|&(_, [calls, loops, _])| calls > 1 || loops > 1);
    repeated.map(|(code, [calls, loops, _])| (describe_code(code), Counts { calls, loops, cost: 0 })).collect()
}

impl Memory {
    pub fn start_leak_watch(&self, agent: &Agent) -> io::Result<()> {
        agent.keeps_counts.set(true);
        agent.instruments_changed();
        self.start_tracking(agent)?;
        self.leaks.borrow_mut().get_or_insert_with(|| {
            let (watch, started) = (LeakWatch::default(), Instant::now());
            let mut session = LeakSession {
                watch,
                started,
                files: HashSet::new(),
                step_bytes: 0,
                next_byte: 0,
                next_iteration_byte: 0,
            };
            session.begin_step(agent);
            session
        });
        Ok(())
    }

    pub fn count_iteration(&self, name: &str, agent: &Agent) {
        if let Some(session) = &mut *self.leaks.borrow_mut()
            && session.watch.count_iteration(name)
            && session.next_iteration_byte <= agent.allocated_bytes()
        {
            session.next_byte = 0;
            session.request_reading_if_due(agent);
        }
    }

    pub(super) fn take_reading_if_due(&self, vm: &mut Vm) -> Completion<()> {
        let Some(mut session) = self.leaks.borrow_mut().take_if(|session| session.next_byte <= vm.allocated_bytes())
        else {
            return Ok(());
        };
        if session.starting_file(vm).is_some_and(|it| session.watch.waits_for_file(is_own(it))) {
            // The next reading tells what the file has added.
        } else if session.watch.wants_reading() {
            collect_all(vm);
            session.note_files(vm);
            if let Recorders { followed, tracking: Some(tracking), .. } = &mut *self.recorders.borrow_mut() {
                session.watch.observe(Measurement {
                    at: session.started.elapsed(),
                    tracker: &tracking.tracker,
                    heap_bytes: script_bytes(vm),
                    files: session.files.len(),
                    spare: spare_bytes(followed, vm),
                    counts: own_counts(vm),
                });
            }
            if session.watch.wants_search() || vm.is_over_limit() && session.watch.has_suspects() {
                self.search_for_holders(&mut session.watch, vm);
            }
        } else {
            session.watch.skip();
        }
        session.begin_step(vm);
        self.leaks.replace(Some(session));
        if vm.is_over_limit() { vm.collect_garbage(true) } else { Ok(()) }
    }

    /// Call it only right after `collect_all`.
    fn search_for_holders(&self, watch: &mut LeakWatch, vm: &Vm) {
        let Ok((heap, graph)) = self.graph_in_memory(None, false, vm) else { return watch.skip_search() };
        let followed = &mut self.recorders.borrow_mut().followed;
        let (mut survivors, mut born, is_suspect) = (Vec::new(), ObjectId(0), watch.suspect_stacks());
        for cell in vm.tracked_cells().iter() {
            let record = followed.record(cell.tag);
            let Some((object, stack)) = record.tracked else { continue };
            // Memory that a cell has gained has no id of its own.
            born = born.max(object);
            let node = graph.node_at(cell.address).filter(|_| record.size != 0 && is_suspect.contains(&stack));
            survivors.extend(node.map(|node| Survivor { node, stack, born, bytes: record.size }));
        }
        let globals = LazyCell::new(|| GlobalDeclarations::new(&graph.past_scripts, |_| true, vm));
        watch.search(&heap, &survivors, &|owner, position| match graph.label_of(owner, position)? {
            Label::Variable(name, declaration) => declaration.place(&name.to_string()),
            Label::Global(key, true) => {
                let name = key_text(key, vm);
                globals.get(&name)?.place(&name)
            }
            _ => None,
        });
    }

    pub fn stop_leak_watch(&self, vm: &mut Vm) -> Option<StoppedWatch> {
        let mut watch = self.leaks.take()?.watch;
        watch.end(own_counts(vm));
        if watch.has_suspects() && !must_stop(vm) {
            collect_all(vm);
            self.search_for_holders(&mut watch, vm);
        }
        let is_cut_short = must_stop(vm);
        let stacks = self.recorders.borrow().tracking.as_ref()?.tracker.stacks().clone();
        let (allocations, sources) = self.stop_tracking(vm)?;
        Some(StoppedWatch { watch, stacks, allocations, sources, is_cut_short })
    }
}
