//! Records whether a signal or a deadline has told the process to stop, so that blocked reads and writes can give up.

use crate::sys;
use pellucid_core::Control;
use std::io;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

/// How often a blocked read or write checks whether the process must stop.
pub(super) const CHECK_INTERVAL: Duration = Duration::from_millis(20);
/// A signal this soon after the first is a duplicate: supervisors such as `timeout` signal the process and its group.
const DUPLICATE_WINDOW: Duration = Duration::from_millis(50);

/// The first signal, and when it arrived.
static SIGNAL: OnceLock<(i32, Instant)> = OnceLock::new();
static DEADLINE: Mutex<Option<Instant>> = Mutex::new(None);

/// Makes a fatal signal interrupt the script instead, so that the caller can still write its files. A second Ctrl-C
/// ends the process at once.
pub fn catch_signals(control: Control) -> io::Result<()> {
    sys::on_fatal_signal(move |signal| {
        let is_first = SIGNAL.set((signal, Instant::now())).is_ok();
        if is_first {
            control.interrupt();
        } else if sys::is_quit_request(signal)
            && SIGNAL.get().is_some_and(|(_, arrived)| arrived.elapsed() > DUPLICATE_WINDOW)
        {
            sys::die_by(signal);
        }
    })
}

/// Returns the first signal that was caught. The caller should end the process with [`sys::die_by`].
pub fn signal() -> Option<i32> {
    SIGNAL.get().map(|&(signal, _)| signal)
}

/// Sets when blocked reads and writes give up. Give the VM the same deadline.
pub fn set_deadline(deadline: Option<Instant>) {
    *DEADLINE.lock().unwrap_or_else(PoisonError::into_inner) = deadline;
}

/// Returns when the process must stop: the arrival of the first signal or the deadline, whichever is earlier.
pub fn due() -> Option<Instant> {
    let deadline = *DEADLINE.lock().unwrap_or_else(PoisonError::into_inner);
    SIGNAL.get().map(|&(_, arrived)| arrived).into_iter().chain(deadline).min()
}

pub(super) fn is_due() -> bool {
    due().is_some_and(|due| due <= Instant::now())
}
