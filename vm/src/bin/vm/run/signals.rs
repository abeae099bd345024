//! SIGINT and SIGTERM stop the script as an interrupt does, so that its files are still written.

use crate::status::Status;
use pellucid::Control;
use std::io;
use std::sync::{Arc, OnceLock};

/// The first signal that has arrived.
#[derive(Clone, Default)]
pub struct Signal(Arc<OnceLock<i32>>);

impl Signal {
    /// The status that it gives the run, or else `status`.
    pub fn status_or(&self, status: Status) -> Status {
        self.0.get().map_or(status, |&number| Status(128 + number as u8))
    }

    #[cfg(not(unix))]
    pub fn watch(_: Control, _: bool) -> io::Result<Signal> {
        Ok(Signal::default())
    }

    /// A second Ctrl-C exits at once. With no files to write, the first does too if the script is slow to stop.
    #[cfg(unix)]
    pub fn watch(control: Control, has_files: bool) -> io::Result<Signal> {
        use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
        use signal_hook::low_level::exit;
        use std::time::{Duration, Instant};

        /// Supervisors such as `timeout` signal the process and then its group, which is not a second request.
        const ECHO: Duration = Duration::from_millis(50);
        /// Enough to flush the script's output, unless it is blocked on a terminal or a pipe.
        const PATIENCE: Duration = Duration::from_millis(500);

        // With a handler, a file that outgrows `ulimit -f` is a failed write, and not the end of the process.
        signal_hook::flag::register(SIGXFSZ, Arc::default())?;
        let (signal, mut arrivals) = (Signal::default(), signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?);
        let first = Arc::clone(&signal.0);
        std::thread::Builder::new().name("signals".into()).spawn(move || {
            let mut arrivals = arrivals.forever();
            let Some(number) = arrivals.next() else { return };
            let arrived = Instant::now();
            first.get_or_init(|| number);
            control.interrupt();
            if !has_files {
                std::thread::sleep(PATIENCE);
                exit(128 + number);
            }
            if let Some(number) = arrivals.find(|_| arrived.elapsed() > ECHO) {
                exit(128 + number);
            }
        })?;
        Ok(signal)
    }
}
