//! Keeps a trace file a closed JSON array between writes, and the start of one during a write.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

/// The width of the number that is overwritten as the trace grows.
pub(super) const DURATION_WIDTH: usize = 16;

/// A trace on disk: the settled events, then a tail that the next write replaces.
#[derive(Debug)]
pub(super) struct TraceFile {
    file: File,
    duration_at: u64,
    tail_at: u64,
    /// The spans of the calls that are still running, and the closing bracket.
    tail: Vec<u8>,
}

impl TraceFile {
    /// `head` is the open array, with at least one event and room for a duration at `duration_at`.
    pub fn new(mut file: File, head: &[u8], duration_at: usize) -> io::Result<Self> {
        write_at(&mut file, 0, &[head, b"]"].concat())?;
        Ok(TraceFile { file, duration_at: duration_at as u64, tail_at: head.len() as u64, tail: b"]".into() })
    }

    /// Replaces the tail with `text` in one write. The first `settled` bytes stay, and the rest is the new tail.
    pub fn write(&mut self, text: &[u8], settled: usize, duration: u64) -> io::Result<()> {
        write_at(&mut self.file, self.duration_at, format!("{duration:DURATION_WIDTH$}").as_bytes())?;
        // `kill -9` can stop a write halfway. Old spans are removed first, so that half a new event is never joined
        // to half an old one.
        if self.tail != b"]" {
            self.file.set_len(self.tail_at)?;
        }
        write_at(&mut self.file, self.tail_at, text).inspect_err(|_| drop(self.restore_tail()))?;
        self.tail_at += settled as u64;
        self.tail = text[settled..].into();
        Ok(())
    }

    /// Undoes a failed write, so that a full disk leaves a valid trace and gets its space back.
    fn restore_tail(&mut self) -> io::Result<()> {
        self.file.set_len(self.tail_at + self.tail.len() as u64)?;
        write_at(&mut self.file, self.tail_at, &self.tail)
    }
}

fn write_at(file: &mut File, position: u64, bytes: &[u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(position))?;
    file.write_all(bytes)
}
