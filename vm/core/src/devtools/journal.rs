//! Keeps recent scripts and console messages for a client that attaches later or reads slowly.

use crate::api::Stream;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

const MAX_MESSAGE_BYTES: usize = 64 << 10;
const MAX_CONSOLE_BYTES: usize = 1 << 20;
const MAX_SOURCE_BYTES: usize = 128 << 20;
/// Each entry counts as this much on top of its text, so that the number of empty entries is limited too.
const ENTRY_BYTES: usize = 128;

pub struct Script {
    pub id: u32,
    pub url: String,
    pub source: String,
}

pub struct Message {
    pub stream: Stream,
    pub text: String,
    pub time: SystemTime,
}

/// A list of entries, numbered from 0. It drops the oldest to stay within `MAX_BYTES`.
pub struct Log<T, const MAX_BYTES: usize>(Mutex<Entries<T>>);

struct Entries<T> {
    kept: VecDeque<(Arc<T>, usize)>,
    forgotten: u64,
    bytes: usize,
}

impl<T, const MAX_BYTES: usize> Default for Log<T, MAX_BYTES> {
    fn default() -> Self {
        Log(Mutex::new(Entries { kept: VecDeque::new(), forgotten: 0, bytes: 0 }))
    }
}

impl<T, const MAX_BYTES: usize> Log<T, MAX_BYTES> {
    fn entries(&self) -> MutexGuard<'_, Entries<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, entry: T, text_bytes: usize) {
        let (mut entries, bytes) = (self.entries(), text_bytes + ENTRY_BYTES);
        while entries.bytes + bytes > MAX_BYTES
            && let Some((_, freed)) = entries.kept.pop_front()
        {
            entries.bytes -= freed;
            entries.forgotten += 1;
        }
        entries.bytes += bytes;
        entries.kept.push_back((Arc::new(entry), bytes));
    }

    /// Returns the entries from number `next` on, and how many of those were dropped. Advances `next` to the end.
    pub fn read(&self, next: &mut u64) -> (Vec<Arc<T>>, u64) {
        let entries = self.entries();
        let (missed, seen) = (entries.forgotten.saturating_sub(*next), next.saturating_sub(entries.forgotten));
        *next = entries.forgotten + entries.kept.len() as u64;
        (entries.kept.iter().skip(seen as usize).map(|(entry, _)| Arc::clone(entry)).collect(), missed)
    }

    pub fn clear(&self) {
        let mut entries = self.entries();
        entries.forgotten += entries.kept.len() as u64;
        entries.kept.clear();
        entries.bytes = 0;
    }
}

#[derive(Default)]
pub struct Journal {
    pub scripts: Log<Script, MAX_SOURCE_BYTES>,
    pub messages: Log<Message, MAX_CONSOLE_BYTES>,
}

impl Journal {
    pub fn add_script(&self, id: u32, url: &str, source: &str) {
        self.scripts.add(Script { id, url: url.into(), source: source.into() }, url.len() + source.len());
    }

    pub fn add_message(&self, stream: Stream, line: &str) {
        let line = line.strip_suffix('\n').unwrap_or(line);
        let (kept, rest) = line.split_at(line.floor_char_boundary(MAX_MESSAGE_BYTES));
        let text = if rest.is_empty() { kept.into() } else { format!("{kept}... {} more bytes", rest.len()) };
        self.messages.add(Message { stream, text, time: SystemTime::now() }, kept.len());
    }
}
