//! The `vm` command. Each subcommand has a file with its arguments and a `run` that returns the exit status.

mod disasm;
mod heap;
mod leaks;
mod os;
mod output;
mod report;
mod run;
mod sink;
mod status;
mod stop;

use clap::{Parser, Subcommand};
use status::Status;
use std::io;
use std::process::ExitCode;

/// How much of its thread's stack the engine may use.
const STACK_BYTES: usize = 4 << 20;
/// The rest is for errors and host functions, and on the main thread for the arguments and the environment.
const THREAD_STACK_BYTES: usize = 6 << 20;

/// Pellucid: a JavaScript VM whose profiler is part of the engine
#[derive(Parser)]
#[command(name = "vm", version, max_term_width = 110, after_long_help = status::HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Arguments),
    Report(report::Arguments),
    Heap(heap::Arguments),
    Leaks(leaks::Arguments),
    Disasm(disasm::Arguments),
}

fn main() -> ExitCode {
    os::adapt_to_memory_limit();
    let status = with_enough_stack(run_command).unwrap_or_else(|error| output::fail(&error));
    if let Some(signal) = stop::signal() {
        os::die_by(signal);
    }
    if status == Status::SUCCESS && output::is_any_lost() { Status::USAGE } else { status }.into()
}

/// Moves to another thread if the main one has a small stack.
fn with_enough_stack(work: fn() -> io::Result<Status>) -> io::Result<Status> {
    if os::stack_limit() >= THREAD_STACK_BYTES as u64 {
        return work();
    }
    let thread = std::thread::Builder::new().stack_size(THREAD_STACK_BYTES).spawn(work).map_err(|error| {
        io::Error::other(format!("the stack is too small, and a thread with a larger one cannot start: {error}"))
    })?;
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

// Inlined, its frame would be on the small stack too.
#[inline(never)]
fn run_command() -> io::Result<Status> {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(usage) if usage.use_stderr() => usage.exit(),
        Err(help) => return output::printed(help.print()).map(|()| Status::SUCCESS),
    };
    match cli.command {
        Command::Run(arguments) => run::run(&arguments),
        Command::Disasm(arguments) => disasm::run(&arguments),
        Command::Report(arguments) => report::run(&arguments),
        Command::Heap(arguments) => heap::run(&arguments),
        Command::Leaks(arguments) => leaks::run(&arguments),
    }
}
