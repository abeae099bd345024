//! A CPU profile that is being recorded, with the other data that its report shows.
use super::remarks::CompilerRemarks;
use super::sampling::Charge;
use super::{CounterSession, Sample, Walker};
use crate::agent::Agent;
use crate::code::Script;
use hashbrown::{HashMap, HashSet};
use pellucid_profiler::{
    Collection, CollectionStats, Counters, CpuRecorder, Function, FunctionId, HeapHistory, Profile, Sources,
};
use std::io;
use std::rc::Rc;
use std::time::{Duration, Instant};

/// Limits the source text that a profile keeps for quoting, however many scripts it samples.
const MAX_SOURCE_BYTES: usize = 64 << 20;
const MAX_MAP_NOTES: usize = 5;

pub struct CpuResults {
    pub profile: Profile,
    pub counters: Counters,
    pub collections: CollectionStats,
    pub history: HeapHistory,
    pub sources: Sources,
}

impl CpuResults {
    pub fn merge(&mut self, other: CpuResults) -> io::Result<()> {
        self.counters.merge(other.counters);
        self.collections.merge(&other.collections);
        self.history.append(other.history);
        self.sources.merge(other.sources);
        self.profile.merge(&other.profile)
    }
}

pub enum Recipient {
    /// The host, which stops the profile itself.
    Host,
    /// Another thread, which is sent the results at the given time.
    Remote(Option<Instant>, Box<dyn FnOnce(CpuResults)>),
}

/// The scripts that samples were taken in, by url.
#[derive(Default)]
pub struct SampledScripts {
    /// `None` where different sources share a name, since a quotation could then come from the wrong one.
    by_url: HashMap<Rc<str>, Option<Rc<Script>>>,
    /// The original sources that sampled functions are in. Only their files are read.
    originals: HashSet<String>,
    bytes: usize,
}

impl SampledScripts {
    /// Describes a function from the latest stack walk, and keeps its script.
    pub fn describe(&mut self, id: FunctionId, walker: &Walker, agent: &Agent) -> Function {
        let (function, script) = walker.describe_with_script(id, agent);
        if let Some(script) = script {
            self.originals.extend(script.source_map().map(|_| function.url.clone()));
            self.add(script);
        }
        function
    }

    pub fn iter(&self) -> impl Iterator<Item = &Rc<Script>> {
        self.by_url.values().flatten()
    }

    fn add(&mut self, script: Rc<Script>) {
        if let Some(known) = self.by_url.get_mut(script.name()) {
            known.take_if(|known| !Rc::ptr_eq(known, &script) && known.source != script.source);
        } else if self.bytes < MAX_SOURCE_BYTES {
            self.bytes += script.source.len();
            self.by_url.insert(script.name().clone(), Some(script));
        }
    }

    pub fn sources(&self) -> Sources {
        let mut sources = Sources::default();
        self.iter().for_each(|script| script.add_sources(|url| self.originals.contains(url), &mut sources));
        sources
    }

    /// Tells the profile's readers of each sampled script whose source map is missing or broken.
    pub fn with_notes(&self, mut profile: Profile) -> Profile {
        let mut problems: Vec<_> =
            self.iter().filter_map(|script| Some((script.is_in_package(), script.source_map_problem()?))).collect();
        problems.sort_unstable();
        problems.into_iter().take(MAX_MAP_NOTES).for_each(|(_, problem)| profile.add_note(problem));
        profile
    }
}

pub struct CpuSession {
    pub recipient: Recipient,
    pub recorder: CpuRecorder,
    counters: CounterSession,
    collections: CollectionStats,
    history: HeapHistory,
    allocated_before: u64,
    scripts: SampledScripts,
    remarks: CompilerRemarks,
}

impl CpuSession {
    pub fn start(recipient: Recipient, interval: Duration, is_recording: bool, agent: &Agent) -> CpuSession {
        let now = Instant::now();
        let mut history = HeapHistory::new(now);
        history.observe(now, agent.used_bytes() as u64);
        CpuSession {
            recipient,
            recorder: CpuRecorder::new(now, interval),
            counters: CounterSession::start("", is_recording, agent),
            collections: CollectionStats::default(),
            history,
            allocated_before: agent.allocated_bytes(),
            scripts: SampledScripts::default(),
            remarks: CompilerRemarks::default(),
        }
    }

    pub fn is_due(&self, now: Instant) -> bool {
        matches!(self.recipient, Recipient::Remote(Some(end), _) if end <= now)
    }

    pub fn sample(&mut self, sample: &Sample, agent: &Agent) {
        sample.record_in(&mut self.recorder, |id| self.scripts.describe(id, sample.walker, agent));
        if matches!(sample.charge, Charge::Running) {
            self.remarks.sample(sample.ticks, agent);
        }
    }

    pub fn collected(&mut self, collection: &Collection) {
        self.collections.record(collection);
        self.history.record(collection);
    }

    pub fn set_recording(&mut self, is_on: bool, agent: &Agent) {
        self.counters.set_counting(is_on, agent);
        if !is_on {
            self.recorder.pause(Instant::now());
        }
    }

    pub fn finish(mut self, agent: &Agent) -> (Recipient, CpuResults) {
        let (now, used) = (Instant::now(), agent.used_bytes() as u64);
        self.collections.observe_heap(agent.allocated_bytes() - self.allocated_before, used);
        self.history.observe(now, used);
        let mut profile = self.scripts.with_notes(self.recorder.finish(now));
        self.remarks.add_to(&mut profile, agent);
        let results = CpuResults {
            profile,
            counters: self.counters.finish(agent),
            collections: self.collections,
            history: self.history,
            sources: self.scripts.sources(),
        };
        (self.recipient, results)
    }
}
