//! Node's library, module resolution and I/O, built on Pellucid's public API.
//!
//! An [`Entry`] is a program's first file. Running it gives the VM `process`, a console, timers, `require` and
//! `import`, and with them access to the file system.
//!
//! ```
//! use pellucid_core::{Stream, Vm};
//! use pellucid_node::{Entry, OutputOptions};
//!
//! let source = "process.exitCode = require('node:path').basename(process.argv[2]).length";
//! let entry = Entry::new(None, source.into())?.arguments(vec!["docs/a.md".into()]);
//! let output = OutputOptions {
//!     stdout: Stream::Output,
//!     report_failure: |error| eprintln!("output was lost: {error}"),
//!     failed_status: 2,
//!     stalled_status: 3,
//! };
//! assert_eq!(entry.run(output, &mut Vm::new())?, 4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`io`] and [`sys`] are public because the program that runs a script shares its standard streams, signals and
//! memory limits with that script.
#![forbid(unsafe_code)]

// Each module imports only from the groups below its own.
mod entry;

mod loader;

mod builtin_modules;

mod encoding;
mod environment;

mod binding;
pub mod io;

pub mod sys;

pub use entry::Entry;
pub use io::stdio::OutputOptions;
pub use loader::{COMMONJS_PARAMETERS, EntryForm, EntryKind};
