//! What a script reads and writes through the system. Output is buffered unless a person is watching it.

use crate::sink::{self, Sink};
use crate::status::Status;
use crate::{os, output, stop};
use pellucid::{Context, Error, Result, Stream};
use std::cell::{Cell, RefCell};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::Path;
use std::time::{Duration, Instant};

const BUFFER_BYTES: usize = 32 << 10;
const READ_BYTES: usize = 64 << 10;
/// No string is this long, and a device such as `/dev/zero` never ends.
const MAX_FILE_BYTES: u64 = 1 << 31;

pub struct Streams {
    /// Where the script's standard output goes.
    output: Stream,
    is_buffered: bool,
    waiting: RefCell<Vec<u8>>,
    /// A reader kept the script waiting until the run was stopped.
    has_stalled: Cell<bool>,
}

impl Streams {
    pub fn new(output: Stream) -> Streams {
        let is_buffered = !io::stdout().is_terminal();
        Streams { output, is_buffered, waiting: RefCell::default(), has_stalled: Cell::new(false) }
    }

    pub fn is_terminal(&self, stream: Stream) -> bool {
        if self.is_standard_output(stream) { !self.is_buffered } else { io::stderr().is_terminal() }
    }

    fn is_standard_output(&self, stream: Stream) -> bool {
        stream == Stream::Output && self.output == Stream::Output
    }

    pub fn write(&self, stream: Stream, bytes: &[u8]) -> Result<()> {
        let is_output = self.is_standard_output(stream);
        if is_output && self.is_buffered && self.waiting.borrow().len() + bytes.len() <= BUFFER_BYTES {
            self.waiting.borrow_mut().extend(bytes);
            return Ok(());
        }
        // The two streams may lead to the same place, and must stay in order.
        self.send_waiting()?;
        self.send(is_output, bytes)
    }

    /// Fails if any output has been lost.
    pub fn flush(&self) -> Result<()> {
        self.send_waiting()?;
        if self.has_stalled.get() { Err(Error::exit(Status::TIMEOUT.0.into())) } else { Ok(()) }
    }

    fn send_waiting(&self) -> Result<()> {
        let mut waiting = self.waiting.borrow_mut();
        let outcome = if waiting.is_empty() { Ok(()) } else { self.send(true, &waiting) };
        waiting.clear();
        outcome
    }

    fn send(&self, is_output: bool, bytes: &[u8]) -> Result<()> {
        let outcome = if is_output { sink::standard_output() } else { sink::standard_error() }.write_all(bytes);
        let Err(error) = outcome else { return Ok(()) };
        let complain = || output::note(&format!("error: the script's output could not be written: {error}"));
        match error.kind() {
            // A reader that has left, as `head` does, wants no more.
            ErrorKind::BrokenPipe if is_output => Err(Error::exit(0)),
            // Nobody reads the warnings, but the script's real work goes on.
            ErrorKind::BrokenPipe if !os::Stream::standard_error().is_same(&os::Stream::standard_output()) => Ok(()),
            // The VM has been told to stop as well, and says where the script was.
            ErrorKind::TimedOut if stop::is_due() => {
                if !self.has_stalled.replace(true) {
                    complain();
                }
                Ok(())
            }
            _ => {
                complain();
                Err(Error::exit(Status::USAGE.0.into()))
            }
        }
    }
}

/// Reads a file, or else standard input, leaving room in memory for one copy. The outer error ends the script.
pub fn read_all(path: Option<&Path>, vm: &mut Context) -> Result<io::Result<Vec<u8>>> {
    let mut source = match path.map_or_else(|| Ok(os::Stream::standard_input()), os::Stream::reading) {
        Ok(source) => source,
        Err(error) => return Ok(Err(error)),
    };
    let (mut bytes, mut piece) = (Vec::new(), vec![0; READ_BYTES]);
    let (mut expected, mut count) = (source.size(), 0);
    loop {
        if expected >= MAX_FILE_BYTES {
            return Ok(Err(io::Error::new(ErrorKind::FileTooLarge, "it is 2 GiB or more")));
        }
        // This is also where a timeout or an interrupt ends the wait.
        vm.reserve_memory((expected as usize).saturating_mul(2))?;
        if let Err(error) = bytes.try_reserve(expected as usize - bytes.len()) {
            return Ok(Err(error.into()));
        }
        bytes.extend_from_slice(&piece[..count]);
        let is_wait = source.can_block();
        let mut read = || source.read(&mut piece, stop::CHECK_INTERVAL);
        count = match if is_wait { vm.idle(read) } else { read() } {
            Ok(Some(0)) => return Ok(Ok(bytes)),
            Ok(count) => count.unwrap_or(0),
            Err(error) => return Ok(Err(error)),
        };
        expected = expected.max((bytes.len() + count) as u64);
    }
}

/// Writes to a FIFO or a device. The outer error ends the script.
pub fn write_special(mut sink: Sink, bytes: &[u8], vm: &mut Context) -> Result<io::Result<()>> {
    let outcome = vm.idle(|| sink.write_all(bytes).and_then(|()| sink.flush()));
    if outcome.is_err() && stop::is_due() {
        // The timeout or the interrupt ends this at once, so that the script gets no error that it could catch.
        vm.sleep_until(Instant::now() + Duration::from_secs(1))?;
    }
    Ok(outcome)
}
