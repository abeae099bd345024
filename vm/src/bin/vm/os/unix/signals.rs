//! Catching signals, and dying by them.

use super::ProcessStatus;
use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR2, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::{flag, low_level};
use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::Arc;

/// Of the signals that end a process, those that it can go on after. A fault such as SIGSEGV would only repeat.
fn ending_signals() -> impl Iterator<Item = i32> {
    use libc::{SIGABRT, SIGALRM, SIGPROF, SIGSYS, SIGTRAP, SIGUSR1, SIGVTALRM, SIGXCPU};
    let signals = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGABRT, SIGALRM, SIGPROF, SIGSYS, SIGTRAP, SIGUSR1, SIGVTALRM];
    let signals = signals.into_iter().chain([SIGXCPU]);
    #[cfg(target_os = "linux")]
    let signals =
        signals.chain([libc::SIGIO, libc::SIGPWR, libc::SIGSTKFLT]).chain(libc::SIGRTMIN()..=libc::SIGRTMAX());
    signals
}

/// A bit for each signal that is ignored, as under `nohup`, or that has a handler already.
fn claimed_signals() -> u128 {
    let status = ProcessStatus::read();
    let mask = |name| u128::from_str_radix(status.field(name)?, 16).ok();
    // Where the system does not tell, `nohup` must still work.
    mask("SigIgn").zip(mask("SigCgt")).map_or(1 << (SIGHUP - 1), |(ignored, caught)| ignored | caught)
}

fn listen(signals: impl Iterator<Item = i32>, mut handle: impl FnMut(i32) + Send + 'static) -> io::Result<()> {
    let listening = Signals::new(signals).and_then(|mut arrivals| {
        std::thread::Builder::new().name("signals".into()).spawn(move || arrivals.forever().for_each(&mut handle))
    });
    let explain = |error: io::Error| format!("cannot start the thread that handles signals: {error}");
    listening.map(drop).map_err(|error| io::Error::other(explain(error)))
}

/// Has another thread call `handle` with each signal that would have ended the process.
pub fn on_ending_signal(handle: impl FnMut(i32) + Send + 'static) -> io::Result<()> {
    let claimed = claimed_signals();
    // With a handler, a file that outgrows `ulimit -f` is a failed write, and a request for a snapshot is harmless.
    for signal in [SIGXFSZ, SIGUSR2] {
        flag::register(signal, Arc::default())?;
    }
    listen(ending_signals().filter(|signal| claimed >> (signal - 1) & 1 == 0), handle)
}

/// Has another thread call `handle` after SIGUSR2.
pub fn on_snapshot_signal(mut handle: impl FnMut() + Send + 'static) -> io::Result<()> {
    listen([SIGUSR2].into_iter(), move |_| handle())
}

/// Whether a person or a supervisor sends this signal. Others, such as SIGXCPU, repeat by themselves.
pub fn asks_to_quit(signal: i32) -> bool {
    matches!(signal, SIGINT | SIGTERM | SIGQUIT)
}

/// Ends the process as if the signal had never been caught.
pub fn die_by(signal: i32) -> ! {
    let _ = low_level::emulate_default_handler(signal);
    // That knows only the portable signals. Replacing the program removes the handlers of the others too.
    let _ = Command::new("/bin/sh").args(["-c", &format!("kill -{signal} $$")]).exec();
    low_level::exit(128 + signal)
}
