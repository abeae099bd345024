//! Systems other than Unix. No signal is caught, and a read or a write takes as long as it takes.

use crate::os::MemoryLimit;
use std::fs::{File, Metadata};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;

/// Windows gives the main thread this much.
pub fn stack_limit() -> u64 {
    1 << 20
}

pub fn memory_limit() -> Option<MemoryLimit> {
    None
}

pub fn adapt_to_memory_limit() {}

pub fn on_ending_signal(_: impl FnMut(i32) + Send + 'static) -> io::Result<()> {
    Ok(())
}

pub fn on_snapshot_signal(_: impl FnMut() + Send + 'static) -> io::Result<()> {
    Ok(())
}

pub fn asks_to_quit(_: i32) -> bool {
    true
}

pub fn die_by(signal: i32) -> ! {
    std::process::exit(128 + signal)
}

pub fn is_same_file(one: &Metadata, other: &Metadata) -> bool {
    one.len() == other.len() && one.created().ok() == other.created().ok()
}

pub struct Stream {
    source: Box<dyn Read + Send>,
    sink: Box<dyn Write + Send>,
}

impl Stream {
    fn new(source: impl Read + Send + 'static, sink: impl Write + Send + 'static) -> Stream {
        Stream { source: Box::new(source), sink: Box::new(sink) }
    }

    pub fn standard_input() -> Stream {
        Stream::new(io::stdin(), io::sink())
    }

    pub fn standard_output() -> Stream {
        Stream::new(io::empty(), io::stdout())
    }

    pub fn standard_error() -> Stream {
        Stream::new(io::empty(), io::stderr())
    }

    pub fn reading(path: &Path) -> io::Result<Stream> {
        Ok(Stream::new(File::open(path)?, io::sink()))
    }

    pub fn writing(path: &Path, _: Duration) -> io::Result<Option<Stream>> {
        Ok(Some(Stream::new(io::empty(), File::options().write(true).open(path)?)))
    }

    pub fn size(&self) -> u64 {
        0
    }

    pub fn can_block(&self) -> bool {
        false
    }

    pub fn is_same(&self, _: &Stream) -> bool {
        false
    }

    pub fn read(&mut self, buffer: &mut [u8], _: Duration) -> io::Result<Option<usize>> {
        self.source.read(buffer).map(Some)
    }

    pub fn write(&mut self, bytes: &[u8], _: Duration) -> io::Result<Option<usize>> {
        self.sink.write_all(bytes).and_then(|()| self.sink.flush()).map(|()| Some(bytes.len()))
    }
}
