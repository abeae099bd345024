//! `vm run`. It reaches the engine only through the public interface.

mod ending;
mod heap_limit;
mod host;
mod inspect;
mod invocation;
mod memory;
mod quantities;
mod script;
mod time;

pub use ending::Ending;
pub use host::{EntryKind, PARAMETERS as COMMONJS_PARAMETERS};
pub use invocation::Invocation;
pub use script::{Entry, Options as EntryOptions};

use crate::status::Status;
use crate::{output, stop};
use clap::CommandFactory;
use pellucid::InspectorOptions;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::rc::Rc;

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

pub fn run(arguments: &Arguments) -> io::Result<Status> {
    let invocation = &arguments.invocation;
    if invocation.command.is_empty() && io::stdin().is_terminal() {
        print_usage();
        return Ok(Status::USAGE);
    }
    let name = invocation.script().unwrap_or(Path::new("stdin"));
    let time = arguments.time.for_script(&name.file_stem().unwrap_or_default().to_string_lossy());
    let outputs: Vec<PathBuf> = time.paths().chain(arguments.memory.paths()).cloned().collect();
    invocation.note_misplaced_options("run");
    // DevTools can start tracking allocations at any time.
    let (mut vm, ending) = invocation.start_vm(arguments.memory.tracks() || arguments.inspect.is_on())?;
    let (ending, entry) = (Rc::new(ending), invocation.read_entry(&mut vm)?);
    check_distinct(invocation.script(), &outputs)?;
    time.check()?;
    arguments.memory.check()?;

    let options = InspectorOptions::new(&name.to_string_lossy()).redact(arguments.memory.redact);
    // First, so that a port in use leaves an earlier trace as it was.
    let inspector = arguments.inspect.start(options, &mut vm)?;
    time.start(&name.to_string_lossy(), &ending, &mut vm)?;
    arguments.memory.clone().start(&ending, &mut vm)?;
    let outcome = entry.and_then(|entry| {
        if let Some(inspector) = &inspector {
            invocation.set_clock(false, &mut vm);
            inspector.before_script(&mut vm)?;
            invocation.set_clock(true, &mut vm);
        }
        entry.run(&mut vm)
    });
    let status = outcome.unwrap_or_else(|error| ending.stopped_by(&error));
    if let Some(inspector) = inspector.as_ref().filter(|_| stop::signal().is_none()) {
        inspector.after_script(&mut vm);
    }
    // The shutdown event, at which each instrument writes its files.
    drop(vm);
    ending.name_files();
    Ok(status)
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
