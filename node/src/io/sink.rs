//! Writes to pipes, terminals and devices, without letting a slow reader delay a process that must stop.

use super::stop;
use crate::sys::Descriptor;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// The total time that each sink may still wait for its reader once the process has been told to stop.
const GRACE_PERIOD: Duration = Duration::from_millis(500);

/// An unbuffered writer that waits for its reader. Once the process has been told to stop, it waits only for a short
/// grace period, and then fails with `TimedOut`.
pub struct Sink {
    target: Target,
    grace_left: Duration,
}

enum Target {
    /// Opening a FIFO waits for its reader, so the first write opens it.
    Unopened(PathBuf),
    Open(Descriptor),
}

/// Locks the standard output of the process.
pub fn standard_output() -> MutexGuard<'static, Sink> {
    static SINK: LazyLock<Mutex<Sink>> = LazyLock::new(|| Sink::shared(Descriptor::standard_output()));
    SINK.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Locks the standard error of the process.
pub fn standard_error() -> MutexGuard<'static, Sink> {
    static SINK: LazyLock<Mutex<Sink>> = LazyLock::new(|| Sink::shared(Descriptor::standard_error()));
    SINK.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Sink {
    fn shared(descriptor: Descriptor) -> Mutex<Sink> {
        Mutex::new(Sink { target: Target::Open(descriptor), grace_left: GRACE_PERIOD })
    }

    /// Returns a sink if the path names a FIFO or a device, and otherwise `None`.
    pub fn special_file(path: &Path) -> Option<Sink> {
        let is_special = path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir());
        is_special.then(|| Sink { target: Target::Unopened(path.into()), grace_left: GRACE_PERIOD })
    }

    fn try_write(&mut self, bytes: &[u8]) -> io::Result<Option<usize>> {
        match &mut self.target {
            Target::Open(descriptor) => descriptor.write(bytes, stop::CHECK_INTERVAL),
            Target::Unopened(path) => {
                if let Some(descriptor) = Descriptor::open_to_write(path, stop::CHECK_INTERVAL)? {
                    self.target = Target::Open(descriptor);
                }
                Ok(None)
            }
        }
    }

    fn can_block(&self) -> bool {
        !matches!(&self.target, Target::Open(descriptor) if !descriptor.can_block())
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        while !self.grace_left.is_zero() {
            let started = (self.can_block() && stop::is_due()).then(Instant::now);
            let written = self.try_write(bytes)?;
            // Only real waits use up the grace period, so a large file still reaches a reader that keeps up.
            let waited = started.map(|started| started.elapsed()).filter(|waited| waited.as_millis() > 0);
            self.grace_left = self.grace_left.saturating_sub(waited.unwrap_or_default());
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
