//! The report of a run: where its time went, and what it waited for and collected.

use super::layout::{Calls, Layout, has_percent};
use super::tables::{Locator, Tables};
use crate::model::{Activity, Counters, Metric, Origin, Profile, Scope};
use crate::recorders::CollectionStats;
use crate::sources::Sources;
use crate::text::{self, bytes, counted, nanoseconds, time};

/// With fewer samples, a share of one half is uncertain by more than ten points.
pub(crate) const FEW_SAMPLES: u64 = 100;

/// Waiting, collecting and the code of others get a table when they have this share.
pub(crate) const MATTERS_PERCENT: u64 = 10;

/// Notes beyond these follow the tables, so that they do not fill the first screen.
const LEADING_NOTES: usize = 3;

/// The report of `vm run --profile` and of `vm report`. With the default layout it fits one screen.
#[derive(Clone, Copy, Debug)]
pub struct RunReport<'a> {
    pub profile: &'a Profile,
    /// Gives the column of exact calls.
    pub counters: Option<&'a Counters>,
    pub collections: Option<&'a CollectionStats>,
    pub layout: Layout,
}

impl<'a> RunReport<'a> {
    pub fn new(profile: &'a Profile) -> Self {
        RunReport { profile, counters: None, collections: None, layout: Layout::default() }
    }

    pub fn render(&self, sources: &mut Sources) -> String {
        let (locator, calls) = (Locator::new(self.profile, sources), Calls::new(self.counters));
        let tables = |metric| Tables::new(metric, &locator, &calls, self.layout);
        let metric = self.layout.view.unwrap_or(self.profile.shown);
        let main = tables(metric);
        let (mut body, overall) = self.main_tables(&main, sources);
        if metric == Metric::Time {
            let busy = self.profile.total(Metric::Time);
            let waiting = self.profile.site_values(Metric::Waiting).into_iter().skip(1).fold(0, u64::saturating_add);
            if waiting != 0 && has_percent(waiting, busy, MATTERS_PERCENT) {
                let table = tables(Metric::Waiting).causes("Waiting, by the await or call that waited", sources);
                body = if waiting > busy { table + &body } else { body + &table };
            }
            let collecting = self.profile.total(Metric::Collecting);
            if has_percent(collecting, busy, MATTERS_PERCENT / 2) {
                body += &tables(Metric::Collecting).causes("Collecting, by the code that allocated", sources);
            }
        }
        let mut report = self.heading(metric, main.breakdown.whole) + &body + &overall;
        let remarks = self.profile.notes.iter().filter_map(|note| note.strip_prefix(text::COMPILER_NOTE));
        let remarks: String = remarks.map(|remark| format!("  {}\n", text::printable(remark))).collect();
        if !remarks.is_empty() {
            report = report + "\nWhat kept hot code from running at full speed\n" + &remarks;
        }
        if let Some(collections) = self.collections {
            report = report + "\n" + &collection_report(collections);
        }
        let notes = self.profile.notes.iter().filter(|note| !note.starts_with(text::COMPILER_NOTE));
        with_notes(report, &notes.cloned().collect::<Vec<_>>())
    }

    fn heading(&self, metric: Metric, whole: u64) -> String {
        if metric != Metric::Time {
            let (whole, what) = (text::quantity(whole, metric.unit()), metric.description());
            return format!("Profile of {what}: {whole} in all\n");
        }
        let [busy, samples, waiting] =
            [Metric::Time, Metric::Samples, Metric::Waiting].map(|it| self.profile.total(it));
        let descheduled = self.profile.total_of(Metric::Waiting, Activity::Descheduled);
        let mut heading = match (busy, samples) {
            (0, 0) => "Profile: no samples".into(),
            (_, 0) => format!("Profile: {} busy", time(busy)),
            _ => format!("Profile: {} busy in {}", time(busy), counted(samples, "sample")),
        };
        for (value, what) in [(waiting - descheduled, "waiting"), (descheduled, "descheduled")] {
            if value != 0 {
                heading += &format!(", {} {what}", time(value));
            }
        }
        match (busy, samples) {
            (0, 0) => heading + "\nNo code that is shown here worked for a whole sampling interval.\n",
            (_, 1..FEW_SAMPLES) => {
                heading + "\nWith so few samples the shares are rough. Run for longer, or lower --sample-interval.\n"
            }
            _ => heading + "\n",
        }
    }

    /// The tables of packages and of the user's code, and those of all code.
    fn main_tables(&self, tables: &Tables, sources: &mut Sources) -> (String, String) {
        let (breakdown, is_custom) = (&tables.breakdown, self.layout.is_custom());
        let matters = |value| has_percent(value, breakdown.whole, MATTERS_PERCENT);
        let sum = |values: &mut dyn Iterator<Item = u64>| values.fold(0, u64::saturating_add);
        let users = breakdown.user_functions();
        let in_user_code = sum(&mut users.iter().map(|row| row.folded));
        let mut user_lines = tables.places(Scope::User);
        user_lines.retain(|(place, row)| place.line != 0 && tables.is_users(row));
        let on_user_lines = sum(&mut user_lines.iter().map(|(_, row)| row.folded));
        // Profiles of other engines lack the lines of calls, so there the functions have to name what they called.
        let has_call_sites = has_percent(on_user_lines, in_user_code, 80);

        let mut report = tables.packages();
        if is_custom || matters(in_user_code) {
            report += &tables.user_functions(!has_call_sites);
        }
        if is_custom || matters(on_user_lines) {
            report += &tables.lines("Hottest lines in your code", user_lines, sources);
        }
        let (functions, mut overall) = (breakdown.functions(), String::new());
        let others = functions.iter().filter(|&&(index, _)| {
            let function = self.profile.stacks.function(index);
            breakdown.origin(index) != Origin::User && !function.is(Activity::GarbageCollector)
        });
        let in_others = sum(&mut others.map(|(_, totals)| totals.own));
        // A tool that is run from `node_modules`, or through a line or two of the user's, is what the user asks about.
        let is_tool = !matters(in_user_code) || users.len() == 1 && has_percent(in_others, breakdown.whole, 50);
        if is_custom || is_tool || matters(in_others) {
            overall += &tables.functions(if is_tool { 10 } else { 5 });
        }
        let mut lines = tables.places(Scope::Scripts);
        lines.retain(|(place, _)| place.line != 0);
        if (is_custom || is_tool || !matters(on_user_lines)) && lines.iter().any(|(_, row)| !tables.is_users(row)) {
            overall += &tables.lines("Hottest lines overall", lines, sources);
        }
        (report, overall)
    }
}

/// One line for each note.
pub(super) fn note_lines(notes: &[String]) -> String {
    notes.iter().map(|note| format!("Note: {}\n", text::printable(note))).collect()
}

pub(super) fn with_notes(report: String, notes: &[String]) -> String {
    let (leading, trailing) = notes.split_at(notes.len().min(LEADING_NOTES));
    note_lines(leading) + &report + if trailing.is_empty() { "" } else { "\n" } + &note_lines(trailing)
}

/// Two lines on what the collector did.
pub fn collection_report(stats: &CollectionStats) -> String {
    let collections = match stats.minor.saturating_add(stats.major) {
        0 => "none".into(),
        _ => format!(
            "{} minor and {} major, pausing {} in all and {} at most",
            text::count(stats.minor),
            text::count(stats.major),
            time(nanoseconds(stats.total_pause)),
            time(nanoseconds(stats.longest_pause))
        ),
    };
    let (allocated, moved, peak) = (bytes(stats.allocated), bytes(stats.moved), bytes(stats.peak_heap));
    format!("Collections: {collections}\nMemory: {allocated} allocated, {moved} moved, peak heap {peak}\n")
}
