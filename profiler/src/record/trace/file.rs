use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

/// The width of the number that is overwritten as the trace grows.
pub(super) const DURATION_WIDTH: usize = 16;

/// A write that `kill -9` cuts short ends at a multiple of this in the file.
const PAGE: usize = 4096;
static BLANKS: [u8; 16 * PAGE] = [b' '; 16 * PAGE];

/// The array is open for an instant when its bracket moves, so a large write makes room for this many more.
const WRITES_AHEAD: usize = 16;
const LARGE_WRITE: usize = 512 << 10;

/// A JSON array on disk that is complete after every write, and also when a write is cut short.
///
/// The closing bracket moves out first, over blanks. Events then replace the blanks, and no event crosses a page
/// unless it is longer than one. Each event starts a line.
#[derive(Debug)]
pub(super) struct TraceFile {
    file: File,
    duration_at: u64,
    /// The end of the events that will never be overwritten.
    settled: u64,
    /// The end of all events. Blanks fill the file from here to the bracket.
    filled: u64,
    bracket_at: u64,
    pages: Vec<u8>,
}

impl TraceFile {
    /// `head` is the open array, with at least one event and room for a duration at `duration_at`.
    pub fn new(mut file: File, head: &[u8], duration_at: usize) -> io::Result<Self> {
        write_at(&mut file, 0, &[head, b"]"].concat())?;
        let settled = head.len() as u64;
        Ok(TraceFile {
            file,
            duration_at: duration_at as u64,
            settled,
            filled: settled,
            bracket_at: settled,
            pages: Vec::new(),
        })
    }

    /// Appends events. The next write replaces the `provisional` ones.
    pub fn write(&mut self, lasting: &[u8], provisional: &[u8], duration: u64) -> io::Result<()> {
        self.pages.clear();
        self.lay_out(lasting);
        let next_settled = self.end_of_pages();
        self.lay_out(provisional);
        let end = self.end_of_pages();
        if end > self.bracket_at {
            let ahead = if self.pages.len() >= LARGE_WRITE { WRITES_AHEAD * self.pages.len() } else { 0 };
            self.move_bracket(end + ahead as u64).or_else(|_| self.move_bracket(end))?;
        }
        self.filled = self.filled.max(end);
        // Padding covers a longer tail from last time.
        self.pages.resize((self.filled - self.settled) as usize, b' ');
        write_at(&mut self.file, self.duration_at, format!("{duration:DURATION_WIDTH$}").as_bytes())?;
        write_at(&mut self.file, self.settled, &self.pages)?;
        self.settled = next_settled;
        Ok(())
    }

    fn end_of_pages(&self) -> u64 {
        self.settled + self.pages.len() as u64
    }

    fn lay_out(&mut self, mut events: &[u8]) {
        loop {
            let room = PAGE - (self.end_of_pages() % PAGE as u64) as usize;
            if events.len() <= room {
                return self.pages.extend_from_slice(events);
            }
            let taken = match memchr::memrchr(b'\n', &events[1..=room]) {
                Some(length) => 1 + length,
                None if room < PAGE => 0,
                None => memchr::memchr(b'\n', &events[1..]).map_or(events.len(), |length| 1 + length),
            };
            self.pages.extend_from_slice(&events[..taken]);
            self.pages.extend_from_slice(&BLANKS[..room.saturating_sub(taken)]);
            events = &events[taken..];
        }
    }

    fn move_bracket(&mut self, to: u64) -> io::Result<()> {
        let length = self.bracket_at + 1;
        let grown = (length..=to).step_by(BLANKS.len()).try_for_each(|position| {
            write_at(&mut self.file, position, &BLANKS[..BLANKS.len().min((to + 1 - position) as usize)])
        });
        // The other outputs may need the space. The first error is the one worth reporting.
        grown.inspect_err(|_| drop(self.file.set_len(length)))?;
        write_at(&mut self.file, self.bracket_at, b" ")?;
        self.bracket_at = to;
        write_at(&mut self.file, to, b"]")
    }
}

impl Drop for TraceFile {
    fn drop(&mut self) {
        // The blanks are only untidy, so failing to remove them is no error.
        if self.filled < self.bracket_at && self.file.set_len(self.filled + 1).is_ok() {
            let _ = write_at(&mut self.file, self.filled, b"]");
        }
    }
}

fn write_at(file: &mut File, position: u64, bytes: &[u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(position))?;
    file.write_all(bytes)
}
