//! The `vm` binary, run as a user would.
//!
//! `samples/` has one file of each format that Pellucid writes and reads back. Users keep such files as baselines, so
//! the samples are never regenerated: a change of format adds a new one.

mod bench;
mod common;
mod compare;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod compiler;
mod cost;
mod coverage;
mod entry;
mod environment;
mod evaluated;
mod heap;
mod inspect;
mod json_fields;
mod leaks;
mod library;
mod locale;
mod memory;
mod modules;
mod page;
mod peak;
mod process;
mod report;
mod run_endings;
mod run_outputs;
mod sampling;
mod source_maps;
#[cfg(unix)]
mod top;
mod typescript;
