//! The options that `vm run`, `vm leaks` and `vm top` share, which name the script and set up its VM.

use super::ending::Ending;
use super::heap_limit::HeapLimit;
use super::{entry, quantities};
use crate::output;
use clap::CommandFactory;
use pellucid::Vm;
use pellucid_node::Entry;
use pellucid_node::io::{read_all, stop};
use pellucid_profiler::source_maps::SourceMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

// This struct has no doc comment, because clap would show it as the subcommand's description.
#[derive(clap::Args)]
pub struct Invocation {
    /// The script and its arguments. Without one, or with -, it is read from piped standard input
    #[arg(value_name = "SCRIPT", trailing_var_arg = true)]
    pub command: Vec<OsString>,
    #[command(flatten)]
    entry: entry::Options,
    /// Run this code instead of a script
    #[arg(short, long, value_name = "CODE", allow_hyphen_values = true)]
    eval: Option<String>,
    /// Run this code instead of a script, and print its value
    #[arg(short, long, value_name = "CODE", num_args = 0..=1, default_missing_value = "")]
    print: Option<String>,
    /// Read, evaluate and print what is typed, even if standard input is no terminal
    #[arg(short, long, conflicts_with_all = ["eval", "print"])]
    pub interactive: bool,
    /// Load a module with require() before the script; repeatable
    #[arg(short, long, value_name = "MODULE")]
    require: Vec<String>,
    /// Load a module with import before the script; repeatable
    #[arg(long, value_name = "MODULE")]
    import: Vec<String>,
    /// Stop the script when it keeps more than this alive, as in 64M [default: 4G]
    #[arg(long, value_name = "SIZE", value_parser = quantities::size)]
    max_heap: Option<usize>,
    /// Stop the script after this long, as in 200ms
    #[arg(long, value_name = "TIME", value_parser = quantities::time)]
    pub timeout: Option<Duration>,
    /// Define gc()
    #[arg(long)]
    expose_gc: bool,
    /// Collect far more often than needed, at moments that SEED picks, and verify the heap [default seed: 1]
    #[arg(long, value_name = "SEED", num_args = 0..=1, require_equals = true, default_missing_value = "1")]
    gc_stress: Option<u64>,
    /// Run everything in the interpreter, and compile nothing to machine code
    #[arg(long)]
    no_jit: bool,
    /// Test the compiler: seed 0 compiles at once, 1 after two runs, and others also exit at random [default seed: 1]
    #[arg(long, value_name = "SEED", num_args = 0..=1, require_equals = true, default_missing_value = "1")]
    #[arg(conflicts_with = "no_jit")]
    jit_stress: Option<u64>,
    /// Name the compiled functions for Linux's perf, in /tmp/perf-PID.map
    #[arg(long, conflicts_with = "no_jit")]
    perf_map: bool,
    #[arg(skip)]
    located: OnceLock<Option<PathBuf>>,
}

impl Invocation {
    /// Returns the script's path, or `None` if it comes from standard input.
    pub fn script(&self) -> Option<&Path> {
        let typed = entry::script_file(&self.command).filter(|_| self.needs_script())?;
        Some(self.located.get_or_init(|| Entry::locate(typed)).as_deref().unwrap_or(typed))
    }

    /// Whether the code comes from a file or standard input, and not from the command line or the REPL.
    pub fn needs_script(&self) -> bool {
        self.eval.is_none() && self.print.is_none() && !self.interactive
    }

    /// Makes the VM, has signals interrupt it, and starts the timeout.
    pub fn start_vm(&self, tracks_allocations: bool) -> io::Result<(Vm, Ending)> {
        let limit = HeapLimit::choose(self.max_heap, tracks_allocations)?;
        let builder = Vm::builder().stack_bytes(crate::STACK_BYTES).heap_limit(limit.bytes).expose_gc(self.expose_gc);
        let builder = builder.locale(super::locale::from_environment()).shrink_when_idle(false);
        let builder = self.jit_stress.into_iter().fold(builder.jit(!self.no_jit), |it, seed| it.jit_stress_seed(seed));
        let builder = builder.perf_map(self.perf_map);
        let mut vm = self.gc_stress.into_iter().fold(builder, |builder, seed| builder.gc_stress_seed(seed)).build();
        vm.follow_source_maps(SourceMap::read_file);
        stop::catch_signals(vm.control())?;
        self.start_timeout(&mut vm);
        Ok((vm, Ending::new(limit.explanation())))
    }

    /// Starts counting `--timeout` from now.
    pub fn start_timeout(&self, vm: &mut Vm) {
        set_deadline(self.timeout.and_then(|timeout| Instant::now().checked_add(timeout)), vm);
    }

    /// Reads the script. The inner error is a limit or a signal during the read, which the caller reports as it would
    /// one during the run.
    pub fn read_entry(&self, vm: &mut Vm) -> io::Result<pellucid::Result<Entry>> {
        let name = self.script().unwrap_or(Path::new("stdin"));
        let arguments = || self.command.iter().map(|argument| argument.to_string_lossy().into()).collect();
        let entry = match self.eval.as_ref().or(self.print.as_ref()) {
            Some(code) => Entry::eval(code.clone(), self.print.is_some()).arguments(arguments()),
            None if self.interactive => Entry::repl().arguments(arguments()),
            None => match read_all(self.script(), vm) {
                Ok(bytes) => self.entry.entry(self.script(), &self.command, bytes.map_err(output::about(name))?)?,
                Err(stopped) => return Ok(Err(stopped)),
            },
        };
        Ok(Ok(entry.preload(self.require.clone(), self.import.clone())))
    }

    /// Warns about options of `subcommand` that follow the script's name, since the script gets them instead. A `--`
    /// shows that the user intends this, and turns the warning off.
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

/// Sets the deadline for both the script and blocked I/O.
pub fn set_deadline(deadline: Option<Instant>, vm: &mut Vm) {
    vm.set_deadline(deadline);
    stop::set_deadline(deadline);
}

/// Returns a long option's name, such as `trace` for both `--trace` and `--trace=out.json`.
fn long_option(argument: &OsString) -> Option<&str> {
    argument.to_str()?.strip_prefix("--")?.split('=').next()
}
