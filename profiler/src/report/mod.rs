//! Reports for a terminal. All of them are plain text in which names cannot carry control characters.

mod allocations;
mod run;
pub(crate) mod table;

pub use allocations::allocation_report;
#[cfg(feature = "analysis")]
pub(crate) use run::FEW_SAMPLES;
pub use run::{RunReport, collection_report};

use crate::sources::Sources;

/// A line of source without its indentation, or nothing when the text is not at hand.
pub(crate) fn quote(sources: &mut Sources, url: &str, line: u32) -> String {
    crate::text::clip(sources.line(url, line).unwrap_or_default().trim(), 200).replace('\t', " ")
}
