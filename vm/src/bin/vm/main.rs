//! The `vm` command. Each subcommand has a file with its arguments and a `run` that returns the exit status.

mod disasm;
mod heap;
mod leaks;
mod output;
mod report;
mod run;
mod status;

use clap::{Parser, Subcommand};
use std::process::ExitCode;

/// How much of the main thread's stack the engine may use. Windows gives that thread 1 MiB, and the others 8.
const STACK_BYTES: usize = if cfg!(windows) { 800 << 10 } else { 4 << 20 };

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
    let outcome = match Cli::parse().command {
        Command::Run(arguments) => run::run(&arguments),
        Command::Disasm(arguments) => disasm::run(&arguments),
        Command::Report(arguments) => report::run(&arguments),
        Command::Heap(arguments) => heap::run(&arguments),
        Command::Leaks(arguments) => leaks::run(&arguments),
    };
    outcome.unwrap_or_else(|error| output::fail(&error)).into()
}
