//! `vm leaks`. It reaches the engine only through the public interface.

use crate::output;
use crate::run::{Ending, Entry, Invocation, Signal};
use crate::status::Status;
use pellucid::{LeakVerdict, Stream};
use std::cell::Cell;
use std::io;
use std::rc::Rc;

/// Run a script, and say what keeps growing, where it is made and what holds it
///
/// The script's own output goes to standard error. A verdict is also given after Ctrl-C or at a limit. The exit
/// status is 5 for a leak, and otherwise that of the run.
#[derive(clap::Args)]
#[command(mut_arg("command", |script| script.required(true)))]
pub struct Arguments {
    #[command(flatten)]
    invocation: Invocation,
    /// Print JSON, whose verdict is leak, clean or inconclusive
    #[arg(long)]
    json: bool,
}

pub fn run(Arguments { invocation, json }: &Arguments) -> io::Result<Status> {
    let entry = Entry::read(&invocation.command)?;
    let (mut vm, report) = (invocation.build_vm(), Rc::new(Cell::new(None)));
    let signal = Signal::watch(vm.control(), true)?;
    vm.start_leak_watch()?;
    let judged = Rc::clone(&report);
    vm.on_shutdown(move |vm| judged.set(vm.stop_leak_watch()));
    invocation.start_clock(&mut vm);
    let status =
        entry.run_printing(Stream::Error, &mut vm).unwrap_or_else(|error| Ending::default().stopped_by(&error));
    drop(vm);

    let report = report.take().ok_or_else(|| io::Error::other("the run ended without a verdict"))?;
    if *json { output::write(|out| report.write_json(out)) } else { output::print(&report) }?;
    Ok(if report.verdict() == LeakVerdict::Leak { Status::CHECK_FAILED } else { signal.status_or(status) })
}
