use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

/// The width of the number that is overwritten as the trace grows.
pub(super) const DURATION_WIDTH: usize = 16;

/// A JSON array on disk that is complete after every write.
#[derive(Debug)]
pub(super) struct TraceFile {
    file: File,
    duration_at: u64,
    /// The end of the events that will never be overwritten.
    settled: u64,
    length: u64,
}

impl TraceFile {
    /// `head` is the open array, with at least one event and room for a duration at `duration_at`.
    pub fn new(mut file: File, head: &[u8], duration_at: usize) -> io::Result<Self> {
        file.rewind()?;
        file.write_all(&[head, b"]"].concat())?;
        let settled = head.len() as u64;
        Ok(TraceFile { file, duration_at: duration_at as u64, settled, length: settled + 1 })
    }

    /// Appends `events` and empties it. The next write replaces what lies past its first `lasting` bytes.
    pub fn write(&mut self, events: &mut Vec<u8>, lasting: usize, duration: u64) -> io::Result<()> {
        // Padding covers a longer tail from last time, so that one write does it all.
        events.resize(events.len().max((self.length - self.settled - 1) as usize), b' ');
        events.push(b']');
        let result = self
            .write_at(self.duration_at, format!("{duration:DURATION_WIDTH$}").as_bytes())
            .and_then(|()| self.write_at(self.settled, events));
        if result.is_ok() {
            self.length = self.settled + events.len() as u64;
            self.settled += lasting as u64;
        } else {
            // Closing the array again needs no new space. The first error is the one worth reporting.
            let _ = self.write_at(self.settled, b"]").and_then(|()| self.file.set_len(self.settled + 1));
        }
        events.clear();
        result
    }

    fn write_at(&mut self, position: u64, bytes: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(position))?;
        self.file.write_all(bytes)
    }
}
