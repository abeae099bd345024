//! The `vm` command. Each subcommand has a file with its arguments and a `run` that returns the exit status.

mod heap;
mod output;
mod report;
mod status;

use clap::{Parser, Subcommand};
use std::process::ExitCode;

/// Pellucid: a JavaScript VM whose profiler is part of the engine
#[derive(Parser)]
#[command(name = "vm", version, max_term_width = 110, after_long_help = status::HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Report(report::Arguments),
    Heap(heap::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Report(arguments) => report::run(&arguments),
        Command::Heap(arguments) => heap::run(&arguments),
    };
    outcome.unwrap_or_else(|error| output::fail(&error)).into()
}
