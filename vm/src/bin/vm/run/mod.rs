//! `vm run`. It reaches the engine only through the public interface.

mod script;

use crate::output;
use crate::status::Status;
use pellucid::{Error, ErrorKind, Vm};
use script::Entry;
use std::io;

/// Run a script
#[derive(clap::Args)]
pub struct Arguments {
    /// Define gc()
    #[arg(long)]
    expose_gc: bool,
    /// Collect at every opportunity and verify the heap
    #[arg(long)]
    gc_stress: bool,
    /// The script and its arguments. Without one, or with -, it is read from piped standard input
    #[arg(value_name = "SCRIPT", trailing_var_arg = true)]
    command: Vec<std::ffi::OsString>,
}

pub fn run(arguments: &Arguments) -> io::Result<Status> {
    let entry = Entry::read(&arguments.command)?;
    let builder = Vm::builder().stack_bytes(crate::STACK_BYTES).expose_gc(arguments.expose_gc);
    let mut vm = builder.gc_stress(arguments.gc_stress).build();
    Ok(entry.run(&mut vm).unwrap_or_else(|error| report(&error)))
}

/// Says why the script stopped.
fn report(error: &Error) -> Status {
    let status = match error.kind() {
        ErrorKind::Exit(status) => return Status(status as u8),
        ErrorKind::Timeout => Status::TIMEOUT,
        ErrorKind::HeapLimit => Status::HEAP_LIMIT,
        _ => Status::SCRIPT_FAILED,
    };
    format!("{error:#}").split('\n').for_each(output::note);
    status
}
