//! Writing to pipes, terminals and devices, without letting their readers hold up a process that must stop.

use crate::{os, stop};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How long a process that was told to stop still waits for each reader, in all.
const PATIENCE: Duration = Duration::from_millis(500);

/// An unbuffered writer. It waits for room, and fails with `TimedOut` once its patience is used up.
pub struct Sink {
    target: Target,
    patience: Duration,
}

enum Target {
    /// Opening a FIFO waits for its reader, so that is left to the first write.
    Unopened(PathBuf),
    Open(os::Stream),
}

pub fn standard_output() -> MutexGuard<'static, Sink> {
    static SINK: LazyLock<Mutex<Sink>> = LazyLock::new(|| Sink::shared(os::Stream::standard_output()));
    SINK.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn standard_error() -> MutexGuard<'static, Sink> {
    static SINK: LazyLock<Mutex<Sink>> = LazyLock::new(|| Sink::shared(os::Stream::standard_error()));
    SINK.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Sink {
    fn shared(stream: os::Stream) -> Mutex<Sink> {
        Mutex::new(Sink { target: Target::Open(stream), patience: PATIENCE })
    }

    /// `None` unless the path names a FIFO or a device.
    pub fn special_file(path: &Path) -> Option<Sink> {
        let is_special = path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir());
        is_special.then(|| Sink { target: Target::Unopened(path.into()), patience: PATIENCE })
    }

    fn try_write(&mut self, bytes: &[u8]) -> io::Result<Option<usize>> {
        match &mut self.target {
            Target::Open(stream) => stream.write(bytes, stop::CHECK_INTERVAL),
            Target::Unopened(path) => {
                if let Some(stream) = os::Stream::writing(path, stop::CHECK_INTERVAL)? {
                    self.target = Target::Open(stream);
                }
                Ok(None)
            }
        }
    }

    fn can_block(&self) -> bool {
        !matches!(&self.target, Target::Open(stream) if !stream.can_block())
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        while !self.patience.is_zero() {
            let started = (self.can_block() && stop::is_due()).then(Instant::now);
            let written = self.try_write(bytes)?;
            // Writes that find room at once cost no patience, so a large file still reaches a reader that keeps up.
            let waited = started.map(|started| started.elapsed()).filter(|waited| waited.as_millis() > 0);
            self.patience = self.patience.saturating_sub(waited.unwrap_or_default());
            if let Some(count) = written {
                return Ok(count);
            }
        }
        Err(io::Error::new(io::ErrorKind::TimedOut, "the run was stopped before its reader took all of it"))
    }

    fn flush(&mut self) -> io::Result<()> {
        // The reader of a FIFO waits for it to be opened, even if there is nothing to write.
        if let Target::Unopened(_) = self.target { self.write(&[]).map(drop) } else { Ok(()) }
    }
}
