//! Gathers the counters that every function keeps: from the dead as they go, and from the rest at the end.
use super::{Scripts, describe_code};
use crate::heap::Heap;
use crate::interpreter::CodeData;
use hashbrown::HashMap;
use pellucid_profiler::{Counters, Counts, FunctionId};
use std::cell::RefCell;
use std::rc::Rc;

pub trait Tally {
    /// Takes a function's counts. Each is given once.
    fn add(&mut self, code: &CodeData);

    fn add_living(&mut self, heap: &Heap) {
        heap.externals::<CodeData>().into_iter().for_each(|code| self.add(code.get()));
    }
}

/// The counts that functions had when a recording began.
#[derive(Default)]
pub struct Baseline(HashMap<FunctionId, Counts>);

fn counts_of(code: &CodeData) -> Counts {
    Counts { calls: code.calls.get(), loops: code.loops.get() }
}

impl Baseline {
    pub fn now(heap: &Heap) -> Baseline {
        let living = heap.externals::<CodeData>().into_iter().map(|code| (code.get().id, counts_of(code.get())));
        Baseline(living.filter(|(_, counts)| counts.hotness() != 0).collect())
    }

    pub fn counts_since(&self, code: &CodeData) -> Counts {
        let (before, now) = (self.0.get(&code.id).copied().unwrap_or_default(), counts_of(code));
        Counts { calls: now.calls - before.calls, loops: now.loops - before.loops }
    }
}

#[derive(Default)]
struct Hotness {
    /// `None` while paused.
    baseline: Option<Baseline>,
    counters: Counters,
}

impl Tally for Hotness {
    fn add(&mut self, code: &CodeData) {
        let counts = self.baseline.as_ref().map(|baseline| baseline.counts_since(code));
        if let Some(counts) = counts.filter(|counts| counts.hotness() != 0) {
            self.counters.add(describe_code(code), counts);
        }
    }
}

/// Calls and loop iterations over the stretches in which it is not paused.
pub struct CounterSession(Rc<RefCell<Hotness>>);

impl CounterSession {
    pub fn start(app: &str, is_counting: bool, heap: &Heap) -> CounterSession {
        let session = CounterSession(Rc::new(RefCell::new(Hotness { baseline: None, counters: Counters::new(app) })));
        heap.local::<Scripts>().subscribe(&session.0);
        session.set_counting(is_counting, heap);
        session
    }

    pub fn set_counting(&self, is_on: bool, heap: &Heap) {
        let mut hotness = self.0.borrow_mut();
        if hotness.baseline.is_some() {
            hotness.add_living(heap);
        }
        hotness.baseline = is_on.then(|| Baseline::now(heap));
    }

    pub fn finish(self, heap: &Heap) -> Counters {
        self.set_counting(false, heap);
        self.0.take().counters
    }
}
