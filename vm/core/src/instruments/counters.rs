//! Collects call and loop counts, and the exact cost. A function reports them when it is freed, or when recording stops.
use crate::agent::Agent;
use crate::agent::price::GRAINS_PER_UNIT;
use crate::code::{CodeData, CountCollector, describe_code};
use crate::interpreter::{charge_preparation, set_metered};
use hashbrown::HashMap;
use pellucid_lang::bytecode::Heading;
use pellucid_profiler::{Counters, Counts, Fingerprint, Function, FunctionId};
use std::cell::RefCell;
use std::rc::Rc;

/// The counts that functions had when a recording began.
#[derive(Default)]
pub struct Baseline(HashMap<FunctionId, Counts>);

fn counts_of(code: &CodeData) -> Counts {
    // A moved body is reported as the function that it came from, which has counted the call.
    let [calls, loops, _] = code.counts();
    Counts { calls: if code.info.moved_from.is_some() { 0 } else { calls }, loops, cost: code.total_cost() }
}

impl Baseline {
    pub fn now(agent: &Agent) -> Baseline {
        let living = agent.externals::<CodeData>().into_iter().map(|code| (code.get().id, counts_of(code.get())));
        Baseline(living.filter(|(_, counts)| !counts.is_empty()).collect())
    }

    /// The cost is in grains.
    pub fn counts_since(&self, code: &CodeData) -> Counts {
        let (before, now) = (self.0.get(&code.id).copied().unwrap_or_default(), counts_of(code));
        Counts {
            calls: now.calls - before.calls,
            loops: now.loops - before.loops,
            cost: now.cost.wrapping_sub(before.cost),
        }
    }
}

/// Every counter as it was before a debugger ran code of its own.
#[cfg_attr(not(feature = "inspector"), allow(dead_code))]
pub struct SavedCounts {
    /// Calls, loops and cost, and then the coverage counters, of each function that was prepared.
    functions: HashMap<FunctionId, ([u64; 3], Vec<u64>)>,
    unowned_cost: u64,
}

#[cfg_attr(not(feature = "inspector"), allow(dead_code))]
impl SavedCounts {
    /// Returns `None` if no instrument is counting.
    pub fn new(agent: &Agent) -> Option<SavedCounts> {
        let save = |code: &CodeData| {
            let coverage = code.prepared()?.coverage.iter().map(|(_, count)| count.get()).collect();
            Some((code.id, (code.counts(), coverage)))
        };
        agent.scripts.has_collectors().then(|| SavedCounts {
            functions: agent.externals::<CodeData>().into_iter().filter_map(|code| save(code.get())).collect(),
            unowned_cost: agent.meter.unowned.get(),
        })
    }

    pub fn restore(mut self, agent: &Agent) {
        for code in agent.externals::<CodeData>().into_iter().map(|code| code.get()) {
            let Some(prepared) = code.prepared() else { continue };
            let saved = self.functions.remove(&code.id);
            let is_new = saved.is_none();
            let (counts, coverage) = saved.unwrap_or_default();
            code.set_counts(counts);
            let coverage = coverage.into_iter().chain(std::iter::repeat(0));
            prepared.coverage.iter().zip(coverage).for_each(|((_, counter), count)| counter.set(count));
            // The program will not prepare it again, and must pay for that as it would have.
            if is_new && !code.script.is_evaluated() {
                charge_preparation(code, agent);
            }
        }
        agent.meter.unowned.set(self.unowned_cost);
    }
}

#[derive(Default)]
struct Hotness {
    /// `None` while paused.
    baseline: Option<Baseline>,
    counters: Counters,
    /// `None` unless the cost is counted. It is the cost in grains that belongs to no function of the program.
    library_cost: Option<u64>,
}

impl CountCollector for Hotness {
    fn add(&mut self, code: &CodeData) {
        let counts = self.baseline.as_ref().map(|baseline| baseline.counts_since(code));
        let Some(mut counts) = counts else { return };
        if code.script.is_library() {
            return self.library_cost.iter_mut().for_each(|cost| *cost = cost.wrapping_add(counts.cost));
        }
        counts.cost = if self.library_cost.is_some() { counts.cost / GRAINS_PER_UNIT } else { 0 };
        if !counts.is_empty() {
            let span = Heading::of(&code.info).span;
            let source = code.script.source.get(span.start as usize..span.end as usize);
            self.counters.add(Function { fingerprint: source.map(Fingerprint::of), ..describe_code(code) }, counts);
        }
    }
}

/// Counts calls and loop iterations while it is not paused.
pub struct CounterSession(Rc<RefCell<Hotness>>);

impl CounterSession {
    pub fn start(app: &str, is_counting: bool, agent: &Agent) -> CounterSession {
        let session =
            CounterSession(Rc::new(RefCell::new(Hotness { counters: Counters::new(app), ..Hotness::default() })));
        agent.scripts.subscribe(&session.0);
        agent.instruments_changed();
        session.set_counting(is_counting, agent);
        session
    }

    /// Starts a session that also counts the exact cost. A VM has at most one.
    pub fn start_metered(app: &str, agent: &Agent) -> CounterSession {
        set_metered(true, agent);
        agent.meter.unowned.set(0);
        let session = CounterSession::start(app, true, agent);
        session.0.borrow_mut().library_cost = Some(0);
        session
    }

    pub fn set_counting(&self, is_on: bool, agent: &Agent) {
        let mut hotness = self.0.borrow_mut();
        if hotness.baseline.is_some() {
            hotness.add_living(agent);
        }
        hotness.baseline = is_on.then(|| Baseline::now(agent));
    }

    pub fn finish(self, agent: &Agent) -> Counters {
        self.set_counting(false, agent);
        let Hotness { mut counters, library_cost, .. } = self.0.take();
        if let Some(grains) = library_cost {
            set_metered(false, agent);
            let cost = grains.wrapping_add(agent.meter.unowned.get()) / GRAINS_PER_UNIT;
            counters.add(Function::builtin("(library and event loop)"), Counts { cost, ..Counts::default() });
        }
        counters
    }
}
