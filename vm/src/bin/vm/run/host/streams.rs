//! The script's standard streams. Output is buffered unless a person is watching it.

use crate::output;
use crate::status::Status;
use pellucid::{Error, Result, Stream};
use std::cell::RefCell;
use std::io::{self, IsTerminal, Read, Write};

const BUFFER_BYTES: usize = 32 << 10;

pub struct Streams {
    /// Where the script's standard output goes.
    output: Stream,
    is_buffered: bool,
    waiting: RefCell<Vec<u8>>,
}

/// A reader that has left, as `head` does, ends the run quietly.
fn send(mut sink: impl Write, bytes: &[u8]) -> Result<()> {
    sink.write_all(bytes).and_then(|()| sink.flush()).map_err(|error| {
        if error.kind() == io::ErrorKind::BrokenPipe {
            return Error::exit(0);
        }
        output::note(&format!("error: the script's output could not be written: {error}"));
        Error::exit(Status::USAGE.0.into())
    })
}

impl Streams {
    pub fn new(output: Stream) -> Streams {
        Streams { output, is_buffered: !io::stdout().is_terminal(), waiting: RefCell::default() }
    }

    pub fn is_terminal(&self, stream: Stream) -> bool {
        if self.is_standard_output(stream) { !self.is_buffered } else { io::stderr().is_terminal() }
    }

    fn is_standard_output(&self, stream: Stream) -> bool {
        stream == Stream::Output && self.output == Stream::Output
    }

    pub fn write(&self, stream: Stream, bytes: &[u8]) -> Result<()> {
        if !self.is_standard_output(stream) {
            // The two may lead to the same place, and must stay in order.
            return self.flush().and_then(|()| send(io::stderr(), bytes));
        }
        if self.is_buffered && self.waiting.borrow().len() + bytes.len() <= BUFFER_BYTES {
            self.waiting.borrow_mut().extend(bytes);
            return Ok(());
        }
        self.flush().and_then(|()| send(io::stdout(), bytes))
    }

    pub fn flush(&self) -> Result<()> {
        let mut waiting = self.waiting.borrow_mut();
        let outcome = if waiting.is_empty() { Ok(()) } else { send(io::stdout(), &waiting) };
        waiting.clear();
        outcome
    }
}

pub fn read_standard_input() -> io::Result<Vec<u8>> {
    super::files::read_all(io::stdin().by_ref())
}
