//! Shows one function's callers, callees and annotated source.

use super::summary::milliseconds;
use crate::files::invalid;
use crate::model::{Function, FunctionIndex, Metric, Profile, StackIndex, Totals};
use crate::read::Recording;
use crate::sources::Sources;
use crate::text;
use crate::text::table::Column::{Number, Path, Text};
use crate::text::table::Table;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::{fmt, io};

/// The lines shown on each side of one that has samples.
const CONTEXT_LINES: u32 = 2;

/// One function's callers, callees and source.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FunctionDetails {
    #[serde(flatten)]
    pub function: Function,
    pub self_ms: f64,
    pub total_ms: f64,
    pub callers: Vec<Neighbour>,
    pub callees: Vec<Neighbour>,
    pub lines: Vec<AnnotatedLine>,
}

/// A caller or a callee, and the time during which that call was on the stack.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Neighbour {
    #[serde(flatten)]
    pub function: Function,
    pub total_ms: f64,
}

/// A line and its time. A line has no total, since files do not say which line made a call.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AnnotatedLine {
    pub line: u32,
    pub self_ms: f64,
    pub source: Option<String>,
}

/// The `limit` hottest functions that `wanted` names: as `Class.method`, as `method`, or as `file.js:line`.
pub fn details(
    recording: &Recording,
    wanted: &str,
    limit: usize,
    sources: &mut Sources,
) -> io::Result<Vec<FunctionDetails>> {
    let profile = recording.profile.as_ref().ok_or_else(|| invalid("counters have no callers, callees or lines"))?;
    let ends_at = |whole: &str, separator| {
        whole.strip_suffix(wanted).is_some_and(|rest| rest.is_empty() || rest.ends_with(separator))
    };
    let rows = profile.by_function(Metric::Time).into_iter().filter(|&(index, _)| {
        let function = profile.stacks.function(index);
        ends_at(&function.label(), '.') || ends_at(&format!("{}:{}", function.url, function.line), '/')
    });
    let found: Vec<_> = rows.take(limit).map(|(index, totals)| details_of(profile, index, totals, sources)).collect();
    if found.is_empty() { Err(invalid(format!("no sampled function matches {wanted:?}"))) } else { Ok(found) }
}

fn details_of(profile: &Profile, index: FunctionIndex, totals: Totals, sources: &mut Sources) -> FunctionDetails {
    let (stacks, own) = (&profile.stacks, profile.own_values(Metric::Time));
    let function_of = |stack| stacks.frame(stack).function;
    let neighbours = |pick: &dyn Fn(StackIndex, StackIndex) -> Option<FunctionIndex>| {
        let mut rows = profile.totals_by(own.clone(), |callee| pick(stacks.parent(callee), callee));
        rows.sort_by_key(|(_, totals)| std::cmp::Reverse(totals.total));
        let neighbour = |(other, totals): (FunctionIndex, Totals)| Neighbour {
            function: stacks.function(other).clone(),
            total_ms: milliseconds(totals.total),
        };
        rows.into_iter().map(neighbour).collect()
    };

    let function = stacks.function(index);
    let mut time_at = BTreeMap::<u32, u64>::new();
    for (stack, &time) in stacks.iter().zip(&own).filter(|&(stack, &time)| time != 0 && function_of(stack) == index) {
        let sum = time_at.entry(stacks.frame(stack).line).or_default();
        *sum = sum.saturating_add(time);
    }
    let around =
        |&line: &u32| line.saturating_sub(CONTEXT_LINES).max(function.line)..=line.saturating_add(CONTEXT_LINES);
    let sampled = time_at.keys().filter(|&&line| line != 0);
    let shown: BTreeSet<u32> =
        sampled.clone().flat_map(around).chain(sampled.copied()).chain([function.line]).collect();
    let lines = shown.into_iter().filter_map(|line| {
        let source = sources.line(&function.url, line).map(|source| text::clip(source, 200));
        let time = time_at.get(&line).copied().filter(|_| line != 0);
        (source.is_some() || time.is_some()).then(|| AnnotatedLine {
            line,
            self_ms: milliseconds(time.unwrap_or(0)),
            source,
        })
    });

    FunctionDetails {
        function: function.clone(),
        self_ms: milliseconds(totals.own),
        total_ms: milliseconds(totals.total),
        callers: neighbours(&|caller, callee| (function_of(callee) == index).then(|| function_of(caller))),
        callees: neighbours(&|caller, callee| (function_of(caller) == index).then(|| function_of(callee))),
        lines: lines.collect(),
    }
}

impl fmt::Display for FunctionDetails {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let time = |milliseconds: f64| text::time((milliseconds * 1e6).round() as u64);
        let name = format!("{} {}", self.function.label(), self.function.location());
        writeln!(
            f,
            "{}: {} self, {} total",
            text::printable(name.trim_end()),
            time(self.self_ms),
            time(self.total_ms)
        )?;
        for (title, neighbours) in [("Called by", &self.callers), ("Calls", &self.callees)] {
            let mut table = Table::new(&[Number("total"), Text("function", 40), Path("where", 40)]);
            for Neighbour { function, total_ms } in neighbours {
                table.row([time(*total_ms), function.label(), function.location()]);
            }
            f.write_str(&table.section(title))?;
        }
        let mut table = Table::new(&[Number("self"), Number("line"), Text("source", 100)]);
        for line in &self.lines {
            let own = if line.self_ms > 0.0 { time(line.self_ms) } else { String::new() };
            table.row([own, line.line.to_string(), line.source.as_deref().unwrap_or_default().replace('\t', "  ")]);
        }
        f.write_str(&table.section("Source"))
    }
}
