//! What the subcommands print. Nothing here panics on a closed pipe, as `println!` would.

use crate::status::Status;
use pellucid_profiler::text;
use serde::Serialize;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

/// Writes to standard output. A reader that has left, as `head` does, is no error and changes no exit status.
pub fn write(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.map_err(about(Path::new("standard output"))),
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
    // There is nowhere left to report a failure of standard error.
    let _ = writeln!(io::stderr(), "{}", text::printable(line));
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
