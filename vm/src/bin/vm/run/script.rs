//! Reading the entry script, giving it its host, and running it to the end.

use super::host::{self, EntryForm, EntryKind, Host};
use crate::output;
use crate::status::Status;
use pellucid::{Error, Result, Value, Vm};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

#[derive(clap::Args)]
#[group(id = "entry")]
pub struct Options {
    /// Run the entry as a classic script, whose top-level names are global, whatever it loads
    #[arg(long = "script")]
    is_classic: bool,
}

pub struct Entry {
    /// What messages and profiles call it: `stdin`, or its path, so that runs merge however that was typed.
    name: String,
    /// Absolute, without symbolic links. Standard input counts as a file in the current folder.
    path: PathBuf,
    source: String,
    arguments: Vec<String>,
    is_classic: bool,
}

impl Entry {
    /// `command` is the script and its arguments, and `bytes` is what the script holds.
    pub fn new(command: &[OsString], bytes: Vec<u8>, options: &Options) -> io::Result<Entry> {
        let file = command.first().filter(|script| *script != "-").map(Path::new);
        let name = file.unwrap_or(Path::new("stdin"));
        let source = host::source_text(bytes).map_err(output::about(name))?;
        let path = file.and_then(|file| file.canonicalize().ok()).or_else(|| std::path::absolute(name).ok());
        let arguments = command.iter().skip(1).map(|argument| argument.to_string_lossy().into()).collect();
        let path = path.unwrap_or_else(|| name.into());
        Ok(Entry {
            name: if file.is_some() { &path } else { name }.display().to_string(),
            path,
            source,
            arguments,
            is_classic: options.is_classic,
        })
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn form(&self, vm: &mut Vm) -> Result<EntryForm> {
        if self.is_classic { Ok(EntryForm::SCRIPT) } else { EntryForm::of(&self.path, &self.source, vm) }
    }

    pub fn run(&self, vm: &mut Vm) -> Result<Status> {
        self.run_printing(pellucid::Stream::Output, vm)
    }

    /// `run`, with the script's standard output going to `output`.
    pub fn run_printing(&self, output: pellucid::Stream, vm: &mut Vm) -> Result<Status> {
        let host = Host::install(&self.path, &self.arguments, output, vm)?;
        let outcome = self.run_to_end(&host, vm);
        let flushed = host.streams.flush();
        // A closed pipe changes no status, but output that was lost does.
        match (outcome, flushed) {
            (Ok(0), Err(lost)) => Err(lost),
            (Err(ended), Err(lost)) if ended.kind() == pellucid::ErrorKind::Exit(0) => Err(lost),
            (outcome, _) => outcome.map(|status| Status(status as u8)),
        }
    }

    fn run_to_end(&self, host: &Rc<Host>, vm: &mut Vm) -> Result<i32> {
        let finished = self.start(host, vm)?;
        while let Some(next) = vm.run_due_tasks()? {
            if next > std::time::Instant::now() {
                host.streams.flush()?;
                vm.sleep_until(next)?;
            }
        }
        if vm.settled(&finished)?.is_none() {
            return Err(Error::new(format!("{}: a top-level await can never finish", self.name)));
        }
        host.exit_code(vm)
    }

    /// Runs the top level, and gives a promise for its end if it is a module.
    fn start(&self, host: &Rc<Host>, vm: &mut Vm) -> Result<Value> {
        let form = self.form(vm)?;
        let outcome = match form.kind {
            EntryKind::Script => host.run_classic_entry(&self.name, &self.source, vm),
            EntryKind::CommonJs => host.run_commonjs_entry(&self.name, &self.source, vm),
            EntryKind::Module => return self.start_module(vm),
        };
        match outcome {
            Err(error) if error.needs_module() && form.may_be_module => self.start_module(vm),
            outcome => outcome.map(|()| Value::undefined()),
        }
    }

    fn start_module(&self, vm: &mut Vm) -> Result<Value> {
        let finished = vm.eval_module(&self.path.to_string_lossy(), &self.source)?;
        // In node a module runs as a microtask, so its own microtasks come before its ticks.
        vm.run_jobs().map(|()| finished)
    }
}
