//! Pellucid's recorders, file formats, reports and analyses. This crate is internal; the supported interface is the
//! `pellucid` crate. It sees ids and names, never heap pointers, and has no global state.
//!
//! # A CPU profile from end to end
//!
//! ```
//! use pellucid_profiler::*;
//! use std::sync::{Arc, atomic::{AtomicU32, Ordering}};
//! use std::time::{Duration, Instant};
//!
//! // The thread only counts ticks. A VM also raises its request word here.
//! let interval = Duration::from_millis(1);
//! let pending = Arc::new(AtomicU32::new(0));
//! let shared = pending.clone();
//! let mut recorder = CpuRecorder::new(Instant::now(), interval);
//! let ticker = Ticker::start(interval, move |ticks| {
//!     shared.fetch_add(ticks, Ordering::SeqCst);
//! })?;
//!
//! // At a safepoint the VM takes the ticks and walks its stack, leaf first.
//! // It is asked to describe only the functions that are new to the recorder.
//! while pending.load(Ordering::SeqCst) == 0 {}
//! let describe = |id: FunctionId| match id.0 {
//!     1 => Function::new("main", "app.js", 1, 1),
//!     _ => Function::new("spin", "app.js", 2, 1),
//! };
//! let walk = [
//!     VmFrame { function: FunctionId(2), line: 2, column: 19 },
//!     VmFrame { function: FunctionId(1), line: 1, column: 19 },
//! ];
//! recorder.sample(Instant::now(), pending.swap(0, Ordering::SeqCst), &walk, describe);
//!
//! // At shutdown.
//! drop(ticker);
//! let profile = recorder.finish(Instant::now());
//! let mut counters = Counters::new("app.js");
//! counters.add(describe(FunctionId(2)), Counts { calls: 1, loops: 90_000 });
//! let mut sources = Sources::default();
//! sources.insert("app.js", "function main() { spin(); }\nfunction spin() { while (busy()); }");
//! let report = RunReport { counters: Some(&counters), ..RunReport::new(&profile) }.render(&mut sources);
//! assert!(report.contains("while (busy());"));
//! profile.write(Format::CpuProfile, &mut std::io::sink())?; // Or `profile.save(path)`.
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! # What serves each option
//!
//! | Option | While running | At the end |
//! |---|---|---|
//! | `--profile`, `--profile-out` | [`Ticker`], [`CpuRecorder`] | [`RunReport`], [`Profile::save`] |
//! | `--hotness` | [`Counters::add`] for each function that dies | the same for the rest, [`Counters::save`] |
//! | `--coverage` | | [`Coverage`] |
//! | `--trace` | [`TraceWriter`], flushed on a timer | [`TraceWriter::finish`] |
//! | `--heap-profile` | [`AllocationSampler`] | [`allocation_report`], [`Profile::save`] |
//! | `--track-allocations` | [`AllocationTracker`] | [`snapshot::SnapshotOptions::tracker`] |
//! | `--heap-snapshot` | | [`snapshot`], inside [`files::write_whole`] |
//! | `vm leaks` | [`AllocationTracker`], `heap::LeakWatch::observe` | `heap::LeakWatch::judge` |
//!
//! [`CollectionStats`] gives the report its last lines. For [`Format::Page`], fill a `Page` with everything that was
//! recorded, [`HeapHistory`] included, and save that: [`Profile::save`] would show one profile and no source.
//!
//! Check output paths before the run with [`Format::for_path`] and [`files::check_writable`]. Print an error, or any
//! other text that a script or a file chose, through [`text::printable`].
//!
//! # Rules for the VM
//!
//! - Lines and columns are 1-based everywhere, and 0 when unknown. Stacks are given leaf first, and whole.
//! - Names are Rust strings: replace lone surrogates first.
//! - Take the pending ticks just before a built-in, a collection or a wait, and again just after it. The first lot
//!   belongs to the script's line, the second to the built-in or to an [`Activity`].
//! - When sampling pauses, call [`CpuRecorder::pause`], and drop the ticks that arrive until it resumes.
//! - Collect before asking an allocation recorder what is live.
//!
//! # Features
//!
//! Both are on by default.
//!
//! - `source-maps`: `SourceMaps`. Register each script, then apply the maps to the profile and to the counters
//!   before reporting. Give coverage mapped functions, and lines by `Coverage::add_mapped_line`.
//!   A trace is written as it goes, so map its functions in `describe`, and the position of each
//!   sample's leaf, with the calls that also serve stack traces.
//! - `analysis`: `recording` is behind `vm report`, and `heap` behind `vm heap`, `vm leaks` and the report at the heap
//!   limit. It also brings the report page, `Page`. Results print with `Display` and become JSON with [`text::json`].

mod export;
pub mod files;
#[cfg(feature = "analysis")]
pub mod heap;
mod model;
#[cfg(feature = "analysis")]
mod page;
mod record;
#[cfg(feature = "analysis")]
pub mod recording;
pub mod redaction;
mod report;
pub mod snapshot;
#[cfg(feature = "source-maps")]
mod source_maps;
mod sources;
mod spill;
#[cfg(feature = "analysis")]
mod surrogates;
pub mod text;

pub use export::Format;
pub use model::{
    Activity, Counters, Counts, Frame, Function, FunctionId, FunctionIndex, LabelSet, Metric, Profile, ProfileKind,
    SourceLine, StackIndex, Stacks, TOP_LEVEL, Totals, Unit, Values,
};
#[cfg(feature = "analysis")]
pub use page::Page;
pub use record::{
    AllocationSampler, AllocationTracker, Collection, CollectionKind, CollectionStats, Coverage, CpuRecorder,
    HeapHistory, HeapUsage, IntervalChange, MAX_DEPTH, ObjectId, SampledAllocation, Ticker, TraceOptions, TraceWriter,
    VmFrame,
};
pub use report::{RunReport, allocation_report, collection_report};
#[cfg(feature = "source-maps")]
pub use source_maps::{OriginalPosition, SourceMaps};
pub use sources::Sources;
