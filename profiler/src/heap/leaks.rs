//! The judgement of `vm leaks`: which lines' objects keep piling up, and what holds them.

use super::trend::{FEWEST_READINGS, Trend};
use super::{Analysis, HeapGraph, Query, Variable};
use crate::model::{IndexMap, StackIndex, Stacks};
use crate::record::AllocationTracker;
use crate::report::quote;
use crate::sources::Sources;
use crate::text::{self, bytes, counted};
use serde::Serialize;
use std::fmt;
use std::time::Duration;

/// At this many readings every other one is dropped, and from then on half as many are taken.
const MAX_READINGS: usize = 64;
/// The most sites that a report explains.
const MAX_LEAKS: usize = 20;

/// Live bytes by allocating line over a run. Take readings at even steps of allocation, after full collections.
#[derive(Debug, Default)]
pub struct LeakWatch {
    times: Vec<Duration>,
    sites: IndexMap<(String, u32), Site>,
    offered: u64,
    halvings: u32,
}

#[derive(Debug, Default)]
struct Site {
    /// One for each of the times.
    live: Vec<u64>,
    objects: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Leak,
    Clean,
    Inconclusive,
}

#[derive(Debug, Serialize)]
pub struct LeakReport {
    pub verdict: Verdict,
    /// The grounds, in a sentence.
    pub reason: String,
    /// The largest growth first. With an inconclusive verdict these are suspects.
    pub leaks: Vec<Leak>,
}

/// A line whose objects keep piling up. Sizes are bytes.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Leak {
    /// Empty for what was allocated while no script was running.
    pub url: String,
    pub line: u32,
    pub source: String,
    pub live: u64,
    pub objects: u64,
    /// Since the end of the run's first quarter, which is left for warming up.
    pub growth: u64,
    pub bytes_per_second: u64,
    /// The path that holds most of the objects. It is printable.
    pub held_by: Option<String>,
    pub variable: Option<Variable>,
}

impl LeakWatch {
    /// Whether the next reading would be kept. If not, call [`LeakWatch::skip`] and save the collection.
    pub fn wants_reading(&self) -> bool {
        self.offered.trailing_zeros() >= self.halvings
    }

    pub fn skip(&mut self) {
        self.offered += 1;
    }

    /// Takes a reading. `at` is the time since the run began.
    pub fn observe(&mut self, at: Duration, tracker: &AllocationTracker) {
        let live = tracker.stacks().iter().zip(tracker.values()).map(|(stack, values)| (stack, [values[2], values[3]]));
        self.read(at, tracker.stacks(), live);
    }

    /// Takes a reading from a snapshot that has allocation stacks.
    pub fn observe_snapshot(&mut self, at: Duration, graph: &HeapGraph) {
        let live = graph.nodes().filter_map(|node| Some((graph.allocation_stack(node)?, [1, graph.size(node)])));
        self.read(at, graph.stacks(), live);
    }

    fn read(&mut self, at: Duration, stacks: &Stacks, live: impl Iterator<Item = (StackIndex, [u64; 2])>) {
        let is_wanted = self.wants_reading();
        self.skip();
        if !is_wanted {
            return;
        }
        let mut by_place = IndexMap::<_, [u64; 2]>::default();
        for (stack, [objects, size]) in live.filter(|(_, [_, size])| *size != 0) {
            let place = stacks.site(stack).map_or(("", 0), |at| (stacks.function(at.function).url.as_str(), at.line));
            let sum = by_place.entry(place).or_default();
            *sum = [sum[0] + objects, sum[1] + size];
        }
        for ((url, line), [objects, size]) in by_place {
            let site = self.sites.entry((url.into(), line)).or_default();
            site.live.resize(self.times.len(), 0);
            site.live.push(size);
            site.objects = objects;
        }
        self.times.push(at);
        self.sites.values_mut().for_each(|site| site.live.resize(self.times.len(), 0));
        if self.times.len() > MAX_READINGS {
            self.times = self.times.iter().step_by(2).copied().collect();
            self.sites.values_mut().for_each(|site| site.live = site.live.iter().step_by(2).copied().collect());
            self.halvings += 1;
        }
    }

    /// Gives the verdict. `heap`, a snapshot with allocation stacks, adds the retaining paths, and `declared` says
    /// where a path's variable is declared, as `app.js:1`.
    pub fn judge(
        &self,
        heap: Option<&Analysis>,
        sources: &mut Sources,
        mut declared: impl FnMut(&Variable) -> Option<String>,
    ) -> LeakReport {
        let readings = counted(self.times.len() as u64, "reading");
        if self.times.len() < FEWEST_READINGS {
            let reason = format!("The run was too short to judge: {readings} of the {FEWEST_READINGS} needed.");
            return LeakReport { verdict: Verdict::Inconclusive, reason, leaks: Vec::new() };
        }
        let trends: Vec<_> = self.sites.iter().map(|(place, site)| (Trend::of(&site.live), place, site)).collect();
        let worst = trends.iter().map(|(trend, ..)| *trend).max().unwrap_or(Trend::Level);
        let guilty = trends.into_iter().filter(|(trend, ..)| *trend == worst && worst != Trend::Level);
        let mut leaks: Vec<_> = guilty.map(|(_, (url, line), site)| self.leak(url, *line, site, sources)).collect();
        leaks.sort_by_key(|leak| std::cmp::Reverse(leak.growth));
        let lines = counted(leaks.len() as u64, "line");
        let (verdict, reason) = match worst {
            Trend::Level => (Verdict::Clean, format!("No line's live memory kept growing over {readings}.")),
            Trend::Unsettled => {
                (Verdict::Inconclusive, format!("Memory from {lines} has not settled. Run for longer."))
            }
            Trend::Growing => (Verdict::Leak, format!("Memory from {lines} kept growing over {readings}.")),
        };
        leaks.truncate(MAX_LEAKS);
        for leak in &mut leaks {
            let query = Query { site: Some((&leak.url, leak.line)), ..Query::default() };
            let Some(path) = heap.and_then(|heap| heap.common_path(&heap.find(&query))) else { continue };
            let place = path.variable.as_ref().and_then(&mut declared);
            leak.held_by = Some(place.map_or_else(|| path.text.clone(), |place| path.text_with_declaration(&place)));
            leak.variable = path.variable;
        }
        LeakReport { verdict, reason, leaks }
    }

    fn leak(&self, url: &str, line: u32, site: &Site, sources: &mut Sources) -> Leak {
        let (first, last) = (self.times.len() / 4, self.times.len() - 1);
        let growth = site.live[last].saturating_sub(site.live[first]);
        let seconds = self.times[last].saturating_sub(self.times[first]).as_secs_f64().max(1e-6);
        Leak {
            url: url.into(),
            line,
            source: quote(sources, url, line),
            live: site.live[last],
            objects: site.objects,
            growth,
            bytes_per_second: (growth as f64 / seconds) as u64,
            held_by: None,
            variable: None,
        }
    }
}

impl Leak {
    pub(crate) fn pace(&self) -> String {
        let (live, objects) = (bytes(self.live), counted(self.objects, "object"));
        format!("{live} live in {objects}, growing by {} a second.", bytes(self.bytes_per_second))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Verdict::Leak => "Leak",
            Verdict::Clean => "Clean",
            Verdict::Inconclusive => "Inconclusive",
        })
    }
}

impl fmt::Display for LeakReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}. {}", self.verdict, self.reason)?;
        for leak in &self.leaks {
            let place = if leak.url.is_empty() { "(no script)".into() } else { text::location(&leak.url, leak.line) };
            let heading = text::printable(&format!("{place}  {}", leak.source));
            writeln!(f, "\n{}\n  {}", heading.trim_end(), leak.pace())?;
            leak.held_by.iter().try_for_each(|path| writeln!(f, "  Held by {path}"))?;
        }
        Ok(())
    }
}
