//! Source text, with time and allocation beside each line.

use super::Page;
use super::document::{Column, Document, Listing, name};
use crate::model::Metric;
use crate::sources::Sources;
use crate::text;
use hashbrown::HashMap;

/// A file with more lines than this is shown in excerpts.
const WHOLE_FILE: u32 = 2000;
/// The number of lines that an excerpt shows on each side of a linked line.
const CONTEXT: u32 = 6;

/// Adds the source listings. Call it last, after every link to a line has been made.
pub(super) fn add(page: &Page, document: &mut Document, sources: &mut Sources) {
    // Totals by line need the lines of call sites. A profile that was read from a file has only its leaves' lines.
    let with_call_sites =
        page.cpu.filter(|cpu| cpu.stacks.iter().any(|at| cpu.stacks.frame(cpu.stacks.parent(at)).line != 0));
    let margins = [
        (page.cpu, Metric::Time, "Self", false),
        (with_call_sites, Metric::Time, "Total", true),
        (page.allocations, Metric::AllocatedBytes, "Allocated", false),
        (page.allocations, Metric::LiveBytes, "Live", false),
    ];
    let width = margins.iter().filter(|(profile, ..)| profile.is_some()).count();
    let mut values = HashMap::new();
    for (profile, metric, title, is_total) in margins {
        let Some(profile) = profile else { continue };
        for (at, totals) in profile.by_line(metric) {
            let entries = values.entry(document.place(at.url, at.line)).or_insert_with(|| vec![0; width]);
            entries[document.margins.len()] = if is_total { totals.total } else { totals.own };
        }
        document.margins.push(Column::share(title, metric.unit().into(), profile.busy(metric)));
    }
    for (file, (url, linked)) in document.linked.iter().enumerate() {
        let mut shown = linked.clone();
        if sources.line(url, WHOLE_FILE + 1).is_some() {
            shown.extend(linked.iter().flat_map(|line| line.saturating_sub(CONTEXT)..=line.saturating_add(CONTEXT)));
        } else if sources.line(url, 1).is_some() {
            shown.extend(1..=WHOLE_FILE);
        }
        let lines = shown.into_iter().filter_map(|line| {
            let source = sources.line(url, line).map(|source| name(&source.replace('\t', "    ")));
            let entries = values.remove(&Some((file, line))).unwrap_or_default();
            (source.is_some() || linked.contains(&line)).then_some((line, source, entries))
        });
        document.files.push(Listing { name: name(&text::location(url, 0)), lines: lines.collect() });
    }
}
