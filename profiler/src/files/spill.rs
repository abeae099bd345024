//! A byte buffer that moves to a temporary file as it grows.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};

const SPILL_BYTES: usize = 1 << 20;

/// Bytes that are appended and later read in order. All but the last mebibyte lives in an unnamed temporary file.
///
/// If writing to disk fails, the bytes stay in memory, so that the profile is not lost.
#[derive(Debug, Default)]
pub(crate) struct SpillBuffer {
    file: Option<File>,
    spilled: u64,
    recent: Vec<u8>,
    /// The length of `recent` when a write last failed. Each failure doubles the wait before the next attempt.
    refused: usize,
}

impl SpillBuffer {
    pub fn append(&mut self, bytes: &[u8]) {
        self.recent.extend_from_slice(bytes);
        if self.recent.len() >= SPILL_BYTES + 2 * self.refused {
            self.refused = if self.spill().is_ok() { 0 } else { self.recent.len() };
        }
    }

    fn spill(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            empty => empty.insert(tempfile::tempfile()?),
        };
        file.seek(SeekFrom::Start(self.spilled))?;
        file.write_all(&self.recent)?;
        self.spilled += self.recent.len() as u64;
        self.recent.clear();
        Ok(())
    }

    pub fn reader(&self) -> io::Result<impl Read> {
        let older: Box<dyn Read> = match self.file.as_ref() {
            Some(mut file) => {
                file.rewind()?;
                Box::new(file.take(self.spilled))
            }
            None => Box::new(io::empty()),
        };
        Ok(BufReader::with_capacity(1 << 16, older.chain(self.recent.as_slice())))
    }
}
