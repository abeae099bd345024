//! The report of the sites that allocate the most.

use crate::model::{IndexMap, Metric, Profile, Values};
use crate::sources::Sources;
use crate::text::table::Column::{Number, Path, Text};
use crate::text::table::Table;
use crate::text::{self, bytes, count};
use std::cmp::Reverse;

/// The `limit` sites that allocated the most, and those that keep the most alive, by function and line.
pub fn allocation_report(profile: &Profile, sources: &mut Sources, limit: usize) -> String {
    let stacks = &profile.stacks;
    let mut sites = IndexMap::<_, Values>::default();
    for (stack, _, values) in profile.rows() {
        let frame = stacks.site(stack).unwrap_or(stacks.frame(stack));
        for (sum, value) in sites.entry((frame.function, frame.line)).or_default().iter_mut().zip(values) {
            *sum = sum.saturating_add(*value);
        }
    }
    let precision = match profile.period {
        0 => "counted exactly".into(),
        gap => format!("estimated from one sample in about {}", bytes(gap)),
    };
    let (allocated, live) = (profile.total(Metric::AllocatedBytes), profile.total(Metric::LiveBytes));
    let mut report = format!("Allocations: {} in all, {} still live, {precision}\n", bytes(allocated), bytes(live));
    for (title, objects, size, whole) in [("Most allocated", 0, 1, allocated), ("Most still live", 2, 3, live)] {
        sites.sort_by_cached_key(|_, values| Reverse(values[size]));
        let mut table = Table::new(&[
            Number("bytes"),
            Number("%"),
            Number("objects"),
            Text("function", 24),
            Path("where", 28),
            Text("source", 40),
        ]);
        for (&(function, line), values) in sites.iter().filter(|(_, values)| values[size] != 0).take(limit) {
            let function = stacks.function(function);
            table.row([
                bytes(values[size]),
                text::percent(values[size], whole),
                count(values[objects]),
                function.label(),
                text::location(&function.url, line),
                sources.quote(&function.url, line),
            ]);
        }
        report += &table.section(title);
    }
    report
}
