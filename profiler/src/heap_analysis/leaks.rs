//! Decides which lines' objects keep piling up, and finds what holds them, for `vm leaks`.

use super::trend::{FEWEST_READINGS, LEAST_GROWTH, Trend};
use super::{Analysis, Query, Variable};
use crate::model::{IndexMap, StackIndex};
use crate::recorders::AllocationTracker;
use crate::sources::Sources;
use crate::text::{self, bytes, counted};
use serde::Serialize;
use std::fmt;
use std::time::Duration;

/// At this many readings every other one is dropped, and from then on half as many are taken.
const MAX_READINGS: usize = 64;
/// The most sites that a report explains.
const MAX_LEAKS: usize = 20;
/// Growth that is spread over many lines counts as a leak from this many bytes on.
const LEAST_SCATTERED_GROWTH: i64 = 256 << 10;

/// A file and a line.
type Place = (String, u32);

/// Live bytes by allocating line over a run. Take readings at even steps of allocation, after full collections.
#[derive(Debug, Default)]
pub struct LeakWatch {
    times: Vec<Duration>,
    sites: IndexMap<Place, Site>,
    offered: u64,
    halvings: u32,
}

#[derive(Debug, Default)]
struct Site {
    /// One reading for each of [`LeakWatch::times`].
    readings: Vec<Reading>,
    objects: u64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Reading {
    live: u64,
    /// The live bytes without the spare capacity of arrays and tables. Unlike `live`, this grows evenly.
    filled: u64,
}

fn filled<'a>(readings: impl IntoIterator<Item = &'a Reading>) -> Vec<u64> {
    readings.into_iter().map(|reading| reading.filled).collect()
}

impl Site {
    /// The readings after the run's first quarter, which is left for warming up.
    fn warm(&self) -> &[Reading] {
        &self.readings[self.readings.len() / 4..]
    }

    /// The growth in bytes since the warm-up, which is negative if the site has shrunk.
    fn growth(&self) -> i64 {
        let warm = self.warm();
        warm[warm.len() - 1].filled as i64 - warm[0].filled as i64
    }

    fn trend(&self) -> Trend {
        // Filling capacity that was allocated at the start is not growth, so the live bytes must have grown too.
        let live = || self.warm().iter().map(|reading| reading.live);
        let has_grown = live().next_back() >= live().min().map(|least| least + LEAST_GROWTH);
        if has_grown { Trend::of(&filled(&self.readings)) } else { Trend::Level }
    }

    fn keeps_shrinking(&self) -> bool {
        self.growth() < 0 && Trend::of(&filled(self.warm().iter().rev())) == Trend::Growing
    }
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
    /// The reason for the verdict, in a sentence.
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
    /// The growth since the end of the run's first quarter, which is left for warming up.
    pub growth: u64,
    pub bytes_per_second: u64,
    /// The path that holds most of the objects. It is printable.
    pub held_by: Option<String>,
    pub variable: Option<Variable>,
}

impl LeakWatch {
    /// Whether the next reading would be kept. If not, call [`LeakWatch::skip`] instead, which needs no collection.
    pub fn wants_reading(&self) -> bool {
        self.offered.trailing_zeros() >= self.halvings
    }

    pub fn skip(&mut self) {
        self.offered += 1;
    }

    /// Takes a reading. `at` is the time since the run began, and `spare` gives the bytes of a stack's live arrays and
    /// tables that are still empty.
    pub fn observe(&mut self, at: Duration, tracker: &AllocationTracker, spare: impl Fn(StackIndex) -> u64) {
        let is_wanted = self.wants_reading();
        self.skip();
        if !is_wanted {
            return;
        }
        let stacks = tracker.stacks();
        let live = stacks.iter().zip(tracker.values()).map(|(stack, sums)| (stack, [sums[2], sums[3], spare(stack)]));
        let mut by_place = IndexMap::<_, [u64; 3]>::default();
        for (stack, values) in live.filter(|(_, [_, size, _])| *size != 0) {
            let place = stacks.site(stack).map_or(("", 0), |at| (stacks.function(at.function).url.as_str(), at.line));
            let sum = by_place.entry(place).or_default();
            *sum = std::array::from_fn(|at| sum[at] + values[at]);
        }
        for ((url, line), [objects, live, spare]) in by_place {
            let site = self.sites.entry((url.into(), line)).or_default();
            site.readings.resize(self.times.len(), Reading::default());
            site.readings.push(Reading { live, filled: live.saturating_sub(spare) });
            site.objects = objects;
        }
        self.times.push(at);
        self.sites.values_mut().for_each(|site| site.readings.resize(self.times.len(), Reading::default()));
        if self.times.len() > MAX_READINGS {
            self.times = self.times.iter().step_by(2).copied().collect();
            self.sites.values_mut().for_each(|site| site.readings = site.readings.iter().step_by(2).copied().collect());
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
        let (worst, suspects) = self.suspects();
        let mut leaks: Vec<_> =
            suspects.iter().map(|((url, line), site)| self.leak(url, *line, site, sources)).collect();
        leaks.sort_by_key(|leak| std::cmp::Reverse(leak.growth));
        let lines = counted(leaks.len() as u64, "line");
        let gained: i64 = suspects.iter().map(|(_, site)| site.growth()).sum();
        let lost: i64 = self.sites.values().filter(|site| site.keeps_shrinking()).map(|site| -site.growth()).sum();
        let (verdict, reason) = match worst {
            Trend::Level => (Verdict::Clean, format!("No line's live memory kept growing over {readings}.")),
            _ if (gained - lost).abs() < gained / 4 => {
                leaks.clear();
                (Verdict::Clean, format!("Objects from {lines} took the place of older ones over {readings}."))
            }
            _ if lost > gained => {
                (Verdict::Inconclusive, format!("Memory from {lines} grew, but other memory shrank by more."))
            }
            Trend::Unsettled => {
                (Verdict::Inconclusive, format!("Memory from {lines} has not settled. Run for longer."))
            }
            Trend::Growing => (Verdict::Leak, format!("Memory from {lines} kept growing over {readings}.")),
        };
        leaks.truncate(MAX_LEAKS);
        if let Some(heap) = heap {
            leaks.iter_mut().for_each(|leak| leak.find_holder(heap, &mut declared));
        }
        LeakReport { verdict, reason, leaks }
    }

    /// The worst trend, and the sites that have it.
    fn suspects(&self) -> (Trend, Vec<(&Place, &Site)>) {
        let worst = self.sites.values().map(Site::trend).max().unwrap_or(Trend::Level);
        // Check the total too: many lines may each add a little, or take turns at enlarging one array.
        let sum = |at: usize, part: fn(Reading) -> u64| self.sites.values().map(|site| part(site.readings[at])).sum();
        let readings =
            (0..self.times.len()).map(|at| Reading { live: sum(at, |it| it.live), filled: sum(at, |it| it.filled) });
        let total = Site { readings: readings.collect(), objects: 0 };
        if worst != Trend::Growing && total.trend() == Trend::Growing && total.growth() >= LEAST_SCATTERED_GROWTH {
            let most = self.sites.values().map(Site::growth).max().unwrap_or(0);
            return (Trend::Growing, self.sites.iter().filter(|(_, site)| site.growth() > most / 4).collect());
        }
        (worst, self.sites.iter().filter(|(_, site)| worst != Trend::Level && site.trend() == worst).collect())
    }

    fn leak(&self, url: &str, line: u32, site: &Site, sources: &mut Sources) -> Leak {
        let (first, last) = (self.times.len() / 4, self.times.len() - 1);
        let growth = site.growth().max(0) as u64;
        let seconds = self.times[last].saturating_sub(self.times[first]).as_secs_f64().max(1e-6);
        Leak {
            url: url.into(),
            line,
            source: sources.quote(url, line),
            live: site.readings[last].live,
            objects: site.objects,
            growth,
            bytes_per_second: (growth as f64 / seconds) as u64,
            held_by: None,
            variable: None,
        }
    }
}

impl Leak {
    /// Fills in what holds the objects. The arguments are those of [`LeakWatch::judge`].
    pub fn find_holder(&mut self, heap: &Analysis, declared: impl FnOnce(&Variable) -> Option<String>) {
        let query = Query { site: Some((&self.url, self.line)), ..Query::default() };
        let Some(path) = heap.common_path(&heap.find(&query)) else { return };
        let place = path.variable.as_ref().and_then(declared);
        self.held_by = Some(place.map_or_else(|| path.text.clone(), |place| path.text_with_declaration(&place)));
        self.variable = path.variable;
    }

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
