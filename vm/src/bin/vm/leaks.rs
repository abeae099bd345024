//! `vm leaks`. It reaches the engine only through the public interface.

use crate::output;
use crate::run::{Ending, Entry, Invocation, Signal};
use crate::status::Status;
use pellucid::{LeakVerdict, Stream};
use pellucid_profiler::{Format, files};
use std::cell::Cell;
use std::io;
use std::path::{Path, PathBuf};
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
    /// Also write the report as a page: .html
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(Arguments { invocation, json, out }: &Arguments) -> io::Result<Status> {
    let entry = Entry::read(&invocation.command, &invocation.entry)?;
    out.iter().try_for_each(|path| check_page(path).map_err(output::about(path)))?;
    let (mut vm, report) = (invocation.build_vm(), Rc::new(Cell::new(None)));
    let signal = Signal::watch(vm.control(), true)?;
    vm.start_leak_watch()?;
    let judged = Rc::clone(&report);
    vm.on_shutdown(move |vm| judged.set(vm.stop_leak_watch()));
    let retainers = Rc::new(Cell::new(None));
    let at_limit = Rc::clone(&retainers);
    vm.on_heap_limit(move |heap| at_limit.set(Some(heap.summary())));
    invocation.start_clock(&mut vm);
    let status =
        entry.run_printing(Stream::Error, &mut vm).unwrap_or_else(|error| Ending::default().stopped_by(&error));
    drop(vm);
    retainers.take().iter().flat_map(|summary| summary.lines()).for_each(output::note);

    let report = report.take().ok_or_else(|| io::Error::other("the run ended without a verdict"))?;
    if *json { output::write(|out| report.write_json(out)) } else { output::print(&report) }?;
    if let Some(path) = out {
        let title = output::title(&invocation.command[..1]);
        files::write_whole(path, |out| report.write_page(&title, out)).map_err(output::about(path))?;
        output::wrote(path, Format::Page.how_to_open());
    }
    Ok(if report.verdict() == LeakVerdict::Leak { Status::CHECK_FAILED } else { signal.status_or(status) })
}

fn check_page(path: &Path) -> io::Result<()> {
    if !output::is_page(path) {
        return Err(io::Error::other("the report's name must end in .html"));
    }
    files::check_writable(path)
}
