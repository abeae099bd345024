//! The fallback for systems other than Unix. It catches no signals, and its reads and writes have no timeout.

use crate::sys::MemoryLimit;
use std::fs::{File, Metadata};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;

/// Assumes the size that Windows gives the main thread's stack.
pub fn stack_limit() -> u64 {
    1 << 20
}

pub fn memory_limit() -> Option<MemoryLimit> {
    None
}

pub fn adapt_to_memory_limit(_: i32) {}

pub fn on_fatal_signal(_: impl FnMut(i32) + Send + 'static) -> io::Result<()> {
    Ok(())
}

pub fn on_snapshot_signal(_: impl FnMut() + Send + 'static) -> io::Result<()> {
    Ok(())
}

pub fn is_quit_request(_: i32) -> bool {
    true
}

pub fn die_by(signal: i32) -> ! {
    std::process::exit(128 + signal)
}

pub fn is_same_file(one: &Metadata, other: &Metadata) -> bool {
    one.len() == other.len() && one.created().ok() == other.created().ok()
}

pub struct Descriptor {
    source: Box<dyn Read + Send>,
    sink: Box<dyn Write + Send>,
}

impl Descriptor {
    fn new(source: impl Read + Send + 'static, sink: impl Write + Send + 'static) -> Descriptor {
        Descriptor { source: Box::new(source), sink: Box::new(sink) }
    }

    pub fn standard_input() -> Descriptor {
        Descriptor::new(io::stdin(), io::sink())
    }

    pub fn standard_output() -> Descriptor {
        Descriptor::new(io::empty(), io::stdout())
    }

    pub fn standard_error() -> Descriptor {
        Descriptor::new(io::empty(), io::stderr())
    }

    pub fn open_to_read(path: &Path) -> io::Result<Descriptor> {
        Ok(Descriptor::new(File::open(path)?, io::sink()))
    }

    pub fn open_to_write(path: &Path, _: Duration) -> io::Result<Option<Descriptor>> {
        Ok(Some(Descriptor::new(io::empty(), File::options().write(true).open(path)?)))
    }

    pub fn size(&self) -> u64 {
        0
    }

    pub fn can_block(&self) -> bool {
        false
    }

    pub fn is_same(&self, _: &Descriptor) -> bool {
        false
    }

    pub fn read(&mut self, buffer: &mut [u8], _: Duration) -> io::Result<Option<usize>> {
        self.source.read(buffer).map(Some)
    }

    pub fn write(&mut self, bytes: &[u8], _: Duration) -> io::Result<Option<usize>> {
        self.sink.write_all(bytes).and_then(|()| self.sink.flush()).map(|()| Some(bytes.len()))
    }
}
