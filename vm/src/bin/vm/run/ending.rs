//! How a run ended, and what became of its files.

use crate::output;
use crate::status::Status;
use pellucid::{Error, ErrorKind, Profile};
use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Shared with the shutdown listeners, which write the files.
#[derive(Default)]
pub struct Ending {
    /// Why the script did not run to its end.
    pub reason: RefCell<Option<String>>,
    pub is_at_heap_limit: Cell<bool>,
    /// The CPU profile and the pages that are to show it. They wait for the allocations, which stop later.
    pub timed_pages: Cell<Option<(Profile, Vec<PathBuf>)>>,
    /// Whether the report at the heap limit must leave out the script's data.
    pub redacts: Cell<bool>,
    /// Why the heap limit is lower than the user expects.
    heap_limit_note: Option<String>,
    /// Each file is named at the end, after every report.
    files: RefCell<Vec<(PathBuf, &'static str, io::Result<()>)>>,
}

impl Ending {
    pub fn new(heap_limit_note: Option<String>) -> Ending {
        Ending { heap_limit_note, ..Ending::default() }
    }

    /// Says why the script stopped.
    pub fn stopped_by(&self, error: &Error) -> Status {
        let status = match error.kind() {
            ErrorKind::Exit(status) => return Status(status as u8),
            ErrorKind::Timeout => Status::TIMEOUT,
            ErrorKind::HeapLimit => Status::HEAP_LIMIT,
            ErrorKind::Usage => Status::USAGE,
            _ => Status::SCRIPT_FAILED,
        };
        let is_at_heap_limit = status == Status::HEAP_LIMIT;
        self.is_at_heap_limit.set(is_at_heap_limit);
        let message = if is_at_heap_limit && self.redacts.get() { error.to_string() } else { format!("{error:#}") };
        message.split('\n').for_each(output::note);
        self.heap_limit_note.iter().filter(|_| is_at_heap_limit).for_each(|note| output::note(note));
        self.reason.replace(Some(format!("The run ended early. {error}")));
        status
    }

    pub fn save(&self, path: &Path, how_to_open: &'static str, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        self.saved(path, how_to_open, output::save(path, write));
    }

    /// Notes what became of a file.
    pub fn saved(&self, path: &Path, how_to_open: &'static str, outcome: io::Result<()>) {
        self.files.borrow_mut().push((path.into(), how_to_open, outcome));
    }

    pub fn name_files(&self) {
        self.files
            .take()
            .into_iter()
            .for_each(|(path, how_to_open, outcome)| output::saved(&path, how_to_open, outcome));
    }
}
