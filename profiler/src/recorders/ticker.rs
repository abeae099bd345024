//! A thread that ticks at a fixed interval.

use std::io;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// A thread that reports the passing of each interval. Dropping it stops and joins the thread at once.
///
/// Ticks are counted from the start, so they do not drift. When the thread wakes late, the callback gets all the
/// ticks that have passed, and the sum of its arguments stays true to the clock.
#[derive(Debug)]
pub struct Ticker {
    stop: Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Ticker {
    /// Starts the thread. `interval` must be at least a microsecond.
    pub fn start(interval: Duration, mut on_ticks: impl FnMut(u32) + Send + 'static) -> io::Result<Ticker> {
        if interval < Duration::from_micros(1) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "the interval must be at least a microsecond"));
        }
        let (stop, stopped) = mpsc::channel();
        let (start, interval) = (Instant::now(), interval.as_nanos());
        let thread = thread::Builder::new().name("pellucid-ticker".into()).spawn(move || {
            let mut reported = 0;
            loop {
                let wait = ((reported + 1) * interval).saturating_sub(start.elapsed().as_nanos());
                let wait = Duration::from_nanos(wait.try_into().unwrap_or(u64::MAX));
                if stopped.recv_timeout(wait) != Err(RecvTimeoutError::Timeout) {
                    return;
                }
                let due = start.elapsed().as_nanos() / interval;
                if due > reported {
                    on_ticks((due - reported).try_into().unwrap_or(u32::MAX));
                    reported = due;
                }
            }
        });
        let thread = thread.map_err(super::thread_failure)?;
        Ok(Ticker { stop, thread: Some(thread) })
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        // Either step fails only if the callback panicked, and that panic has been reported already.
        let _ = self.stop.send(());
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}
