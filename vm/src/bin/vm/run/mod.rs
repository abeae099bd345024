//! `vm run`. It reaches the engine only through the public interface.

mod ending;
mod host;
mod inspect;
mod memory;
mod quantities;
mod script;
mod signals;
mod time;

pub use ending::Ending;
pub use host::{EntryKind, PARAMETERS as COMMONJS_PARAMETERS};
pub use script::{Entry, Options as EntryOptions};
pub use signals::Signal;

use crate::output;
use crate::status::Status;
use clap::CommandFactory;
use pellucid::{InspectorOptions, Vm};
use pellucid_profiler::SourceMaps;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

/// Run a script
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    invocation: Invocation,
    #[command(flatten)]
    time: time::Options,
    #[command(flatten)]
    memory: memory::Options,
    #[command(flatten)]
    inspect: inspect::Options,
}

// The script and its VM, which `vm leaks` takes too. Clap would show a doc comment as the command's own.
#[derive(clap::Args)]
pub struct Invocation {
    /// The script and its arguments. Without one, or with -, it is read from piped standard input
    #[arg(value_name = "SCRIPT", trailing_var_arg = true)]
    pub command: Vec<std::ffi::OsString>,
    #[command(flatten)]
    pub entry: script::Options,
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
    fn script(&self) -> Option<&Path> {
        self.command.first().filter(|script| *script != "-").map(Path::new)
    }

    /// The timeout counts from now.
    pub fn start_clock(&self, vm: &mut Vm) {
        vm.set_deadline(self.timeout.and_then(|timeout| Instant::now().checked_add(timeout)));
    }

    pub fn build_vm(&self) -> Vm {
        let builder = Vm::builder().stack_bytes(crate::STACK_BYTES).expose_gc(self.expose_gc);
        let builder = self.gc_stress.into_iter().fold(builder, |builder, seed| builder.gc_stress_seed(seed));
        let mut vm = self.max_heap.into_iter().fold(builder, |builder, bytes| builder.heap_limit(bytes)).build();
        vm.follow_source_maps(SourceMaps::read_file);
        vm
    }
}

pub fn run(arguments: &Arguments) -> io::Result<Status> {
    let invocation = &arguments.invocation;
    if invocation.command.is_empty() && io::stdin().is_terminal() {
        print_usage();
        return Ok(Status::USAGE);
    }
    let name = invocation.script().unwrap_or(Path::new("stdin"));
    let time = arguments.time.for_script(&name.file_stem().unwrap_or_default().to_string_lossy());
    let outputs: Vec<PathBuf> = time.paths().chain(arguments.memory.paths()).cloned().collect();
    let entry = Entry::read(&invocation.command, &invocation.entry)?;
    check_distinct(invocation.script(), &outputs)?;
    time.check()?;
    arguments.memory.check()?;

    let (mut vm, ending) = (invocation.build_vm(), Rc::new(Ending::default()));
    let signal = Signal::watch(vm.control(), !outputs.is_empty())?;
    let options = InspectorOptions::new(&name.to_string_lossy()).redact(arguments.memory.redact);
    // First, so that a port in use leaves an earlier trace as it was.
    let inspector = arguments.inspect.start(options, &mut vm)?;
    time.start(&name.to_string_lossy(), &ending, &mut vm)?;
    arguments.memory.clone().start(&ending, &mut vm)?;
    let outcome = inspector.iter().try_for_each(|inspector| inspector.before_script(&mut vm)).and_then(|()| {
        invocation.start_clock(&mut vm);
        entry.run(&mut vm)
    });
    let status = outcome.unwrap_or_else(|error| ending.stopped_by(&error));
    if let Some(inspector) = inspector.as_ref().filter(|_| signal.status_or(status) == status) {
        inspector.after_script(&mut vm);
    }
    // The shutdown event, at which each instrument writes its files.
    drop(vm);
    Ok(ending.conclude(signal.status_or(status)))
}

fn print_usage() {
    let mut command = crate::Cli::command();
    command.build();
    let help = command.find_subcommand_mut("run").map(|run| run.render_help().to_string());
    help.unwrap_or_default().lines().for_each(output::note);
}

/// Refuses an output that would overwrite the script, or another output.
fn check_distinct(script: Option<&Path>, outputs: &[PathBuf]) -> io::Result<()> {
    let identity = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path));
    let mut taken: Vec<PathBuf> = script.and_then(|script| identity(script).ok()).into_iter().collect();
    for path in outputs.iter().filter(|path| path.is_file() || !path.exists()) {
        // As in `--coverage app.js`, where the output's name was forgotten.
        if path.extension().is_some_and(|ending| ["js", "mjs", "cjs"].iter().any(|it| ending == *it)) {
            return Err(output::about(path)(io::Error::other("an output cannot be a script; is its name missing?")));
        }
        let file = identity(path).map_err(output::about(path))?;
        if taken.contains(&file) {
            return Err(output::about(path)(io::Error::other("this would overwrite the script or another output")));
        }
        taken.push(file);
    }
    Ok(())
}
