//! What the subcommands print. Nothing here panics on a closed pipe, as `println!` would.

use crate::sink::{self, Sink};
use crate::status::Status;
use pellucid_profiler::{files, text};
use serde::Serialize;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

static IS_ANY_LOST: AtomicBool = AtomicBool::new(false);

/// Whether a file or a report could not be written, which fails a command that had succeeded.
pub fn is_any_lost() -> bool {
    IS_ANY_LOST.load(Ordering::Relaxed)
}

fn buffered(sink: &mut Sink, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = io::BufWriter::new(sink);
    write(&mut out).and_then(|()| out.flush())
}

/// Writes to standard output.
pub fn write(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    printed(buffered(&mut sink::standard_output(), write))
}

/// The outcome of a write to standard output. A reader that has left, as `head` does, is no error.
pub fn printed(outcome: io::Result<()>) -> io::Result<()> {
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.map_err(about(Path::new("standard output"))),
    }
}

/// Writes a file whole or not at all, or else a FIFO or a device in place.
pub fn save(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    match Sink::special_file(path) {
        Some(mut sink) => buffered(&mut sink, write),
        None => files::write_whole(path, write),
    }
}

pub fn print(text: impl Display) -> io::Result<()> {
    write(|out| write!(out, "{text}"))
}

/// Prints a result as JSON or as text.
pub fn show(result: &(impl Serialize + Display), json: bool) -> io::Result<()> {
    if json { print(text::json(result)) } else { print(result) }
}

/// One line on standard error, made safe for a terminal.
pub fn note(line: &str) {
    let outcome = sink::standard_error().write_all(format!("{}\n", text::printable(line)).as_bytes());
    if outcome.is_err_and(|error| error.kind() != io::ErrorKind::BrokenPipe) {
        IS_ANY_LOST.store(true, Ordering::Relaxed);
    }
}

/// Says what became of a file. A failure stops nothing else.
pub fn saved(path: &Path, how_to_open: &str, outcome: io::Result<()>) {
    match outcome {
        Ok(()) => wrote(path, how_to_open),
        Err(error) => {
            IS_ANY_LOST.store(true, Ordering::Relaxed);
            note(&format!("error: could not write {}: {error}", path.display()));
        }
    }
}

pub fn wrote(path: &Path, how_to_open: &str) {
    note(&format!("Wrote {}; {how_to_open}.", path.display()));
}

/// A page's title, from the files that it was made of.
pub fn title(inputs: &[impl AsRef<Path>]) -> String {
    let first = inputs.first().map_or(Path::new(""), AsRef::as_ref);
    let name = first.file_name().unwrap_or(first.as_os_str()).to_string_lossy();
    if inputs.len() > 1 { format!("{name} and {} more", inputs.len() - 1) } else { name.into() }
}

pub fn fail(error: &io::Error) -> Status {
    note(&format!("error: {error}"));
    Status::USAGE
}

/// Puts a file's name in front of an error.
pub fn about(path: &Path) -> impl FnOnce(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

pub fn is_page(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "html")
}
