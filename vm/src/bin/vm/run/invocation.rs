//! The script and its VM, which `vm run` and `vm leaks` set up alike.

use super::heap_limit::HeapLimit;
use super::{Ending, Entry, quantities, script};
use crate::{output, stop};
use clap::CommandFactory;
use pellucid::Vm;
use pellucid_profiler::SourceMaps;
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

// Clap would show a doc comment as the command's own.
#[derive(clap::Args)]
pub struct Invocation {
    /// The script and its arguments. Without one, or with -, it is read from piped standard input
    #[arg(value_name = "SCRIPT", trailing_var_arg = true)]
    pub command: Vec<OsString>,
    #[command(flatten)]
    entry: script::Options,
    /// Stop the script when it keeps more than this alive, as in 64M [default: 4G]
    #[arg(long, value_name = "SIZE", value_parser = quantities::size)]
    max_heap: Option<usize>,
    /// Stop the script after this long, as in 200ms
    #[arg(long, value_name = "TIME", value_parser = quantities::time)]
    timeout: Option<Duration>,
    /// Define gc()
    #[arg(long)]
    expose_gc: bool,
    /// Collect far more often than needed, at moments that SEED picks, and verify the heap [default seed: 1]
    #[arg(long, value_name = "SEED", num_args = 0..=1, require_equals = true, default_missing_value = "1")]
    gc_stress: Option<u64>,
}

impl Invocation {
    /// `None` for standard input.
    pub fn script(&self) -> Option<&Path> {
        self.command.first().filter(|script| *script != "-").map(Path::new)
    }

    /// A VM that signals interrupt, and whose time is running.
    pub fn start_vm(&self, tracks_allocations: bool) -> io::Result<(Vm, Ending)> {
        let limit = HeapLimit::choose(self.max_heap, tracks_allocations)?;
        let builder = Vm::builder().stack_bytes(crate::STACK_BYTES).heap_limit(limit.bytes).expose_gc(self.expose_gc);
        let mut vm = self.gc_stress.into_iter().fold(builder, |builder, seed| builder.gc_stress_seed(seed)).build();
        vm.follow_source_maps(SourceMaps::read_file);
        stop::catch_signals(vm.control())?;
        self.set_clock(true, &mut vm);
        Ok((vm, Ending::new(limit.explanation())))
    }

    /// Starts the timeout afresh, or suspends it.
    pub fn set_clock(&self, is_running: bool, vm: &mut Vm) {
        let deadline = self.timeout.filter(|_| is_running).and_then(|timeout| Instant::now().checked_add(timeout));
        vm.set_deadline(deadline);
        stop::set_deadline(deadline);
    }

    /// The inner error is a limit or a signal, which ends the run like any other.
    pub fn read_entry(&self, vm: &mut Vm) -> io::Result<pellucid::Result<Entry>> {
        let name = self.script().unwrap_or(Path::new("stdin"));
        match super::host::read_all(self.script(), vm) {
            Ok(bytes) => Entry::new(&self.command, bytes.map_err(output::about(name))?, &self.entry).map(Ok),
            Err(stopped) => Ok(Err(stopped)),
        }
    }

    /// Points out options of `subcommand` that follow the script, and so go to the script. `--` says that this is meant.
    pub fn note_misplaced_options(&self, subcommand: &str) {
        let all: Vec<_> = std::env::args_os().collect();
        let (own, passed) = (&all[..all.len() - self.command.len()], self.command.get(1..).unwrap_or_default());
        let mut options: Vec<_> = passed.iter().take_while(|it| *it != "--").filter_map(long_option).collect();
        if options.is_empty() || own.iter().any(|argument| argument == "--") {
            return;
        }
        let cli = crate::Cli::command();
        let known = || cli.find_subcommand(subcommand).into_iter().flat_map(clap::Command::get_arguments);
        options.retain(|&option| {
            known().any(|it| it.get_long() == Some(option)) && !own.iter().any(|it| long_option(it) == Some(option))
        });
        if !options.is_empty() {
            let options = options.join(", --");
            output::note(&format!(
                "Note: passing --{options} to the script. Options of `vm {subcommand}` go before its name."
            ));
        }
    }
}

/// `trace` for `--trace` and for `--trace=out.json`.
fn long_option(argument: &OsString) -> Option<&str> {
    argument.to_str()?.strip_prefix("--")?.split('=').next()
}
