//! Whether the process has been told to stop, by a signal or by `--timeout`.

use crate::os;
use pellucid::Control;
use std::io;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

/// How often a wait looks whether it should end.
pub const CHECK_INTERVAL: Duration = Duration::from_millis(20);
/// Supervisors such as `timeout` signal the process and then its group, which is not a second request.
const ECHO: Duration = Duration::from_millis(50);

/// The first signal, and when it arrived.
static SIGNAL: OnceLock<(i32, Instant)> = OnceLock::new();
static DEADLINE: Mutex<Option<Instant>> = Mutex::new(None);

/// Makes signals interrupt the script, so that its files are still written. A second Ctrl-C does not wait for them.
pub fn catch_signals(control: Control) -> io::Result<()> {
    os::on_ending_signal(move |signal| {
        let is_first = SIGNAL.set((signal, Instant::now())).is_ok();
        if is_first {
            control.interrupt();
        } else if os::asks_to_quit(signal) && SIGNAL.get().is_some_and(|(_, arrived)| arrived.elapsed() > ECHO) {
            os::die_by(signal);
        }
    })
}

/// The signal that the process is to die by.
pub fn signal() -> Option<i32> {
    SIGNAL.get().map(|&(signal, _)| signal)
}

pub fn set_deadline(deadline: Option<Instant>) {
    *DEADLINE.lock().unwrap_or_else(PoisonError::into_inner) = deadline;
}

/// When the process was told to stop, or else when its time will be up.
pub fn due() -> Option<Instant> {
    let deadline = *DEADLINE.lock().unwrap_or_else(PoisonError::into_inner);
    SIGNAL.get().map(|&(_, arrived)| arrived).into_iter().chain(deadline).min()
}

pub fn is_due() -> bool {
    due().is_some_and(|due| due <= Instant::now())
}
