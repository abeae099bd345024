//! The readers of profiles, traces, counters and heap snapshots, both ours and V8's.

mod cpuprofile;
mod recording;
mod snapshot;
mod surrogates;
mod trace;

pub use recording::Recording;
pub use snapshot::{open_snapshot, read_snapshot};
