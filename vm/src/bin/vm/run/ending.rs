//! How a run ended, and whether all of its files could be written.

use crate::output;
use crate::status::Status;
use pellucid::{Error, ErrorKind, Profile};
use std::cell::{Cell, RefCell};
use std::io;
use std::path::{Path, PathBuf};

/// Shared with the shutdown listeners, which write the files.
#[derive(Default)]
pub struct Ending {
    /// Why the script did not run to its end.
    pub reason: RefCell<Option<String>>,
    pub is_at_heap_limit: Cell<bool>,
    /// The CPU profile and the pages that are to show it. They wait for the allocations, which stop later.
    pub timed_pages: Cell<Option<(Profile, Vec<PathBuf>)>>,
    /// Each file's line waits for the end, so that it follows every report.
    files: RefCell<Vec<String>>,
    has_lost_a_file: Cell<bool>,
}

impl Ending {
    /// Says why the script stopped.
    pub fn stopped_by(&self, error: &Error) -> Status {
        let status = match error.kind() {
            ErrorKind::Exit(status) => return Status(status as u8),
            ErrorKind::Timeout => Status::TIMEOUT,
            ErrorKind::HeapLimit => Status::HEAP_LIMIT,
            _ => Status::SCRIPT_FAILED,
        };
        self.is_at_heap_limit.set(status == Status::HEAP_LIMIT);
        format!("{error:#}").split('\n').for_each(output::note);
        self.reason.replace(Some(format!("The run ended early. {error}")));
        status
    }

    /// Notes what became of a file. A failure stops nothing else.
    pub fn saved(&self, path: &Path, how_to_open: &str, outcome: io::Result<()>) {
        self.has_lost_a_file.update(|has| has || outcome.is_err());
        self.files.borrow_mut().push(match outcome {
            Ok(()) => format!("Wrote {}; {how_to_open}.", path.display()),
            Err(error) => format!("error: could not write {}: {error}", path.display()),
        });
    }

    /// Names the files. One that was lost fails a run that had succeeded.
    pub fn conclude(&self, status: Status) -> Status {
        self.files.take().iter().for_each(|line| output::note(line));
        if status == Status::SUCCESS && self.has_lost_a_file.get() { Status::USAGE } else { status }
    }
}
