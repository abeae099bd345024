//! Runs a program: sets up its globals, runs its entry, and then runs the event loop until no work is left.

use crate::builtin_modules;
use crate::environment::Environment;
use crate::io::stdio::OutputOptions;
use crate::loader::{self, EntryForm, EntryKind, Loader};
use pellucid_core::{Context, Error, ErrorKind, PendingScript, Result, Value};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Instant;

/// The first file of a program, and the program's arguments.
pub struct Entry {
    /// The name in messages and profiles: `stdin`, or the absolute path, so that profiles of the same file merge
    /// however its path was typed.
    name: String,
    /// The absolute path, without symbolic links. Standard input counts as a file in the current folder.
    path: PathBuf,
    source: String,
    arguments: Vec<String>,
    is_classic: bool,
}

impl Entry {
    /// Takes the contents of `file`, or of standard input if that is `None`. Fails if they are not UTF-8.
    pub fn new(file: Option<&Path>, contents: Vec<u8>) -> io::Result<Entry> {
        let name = file.unwrap_or(Path::new("stdin"));
        let source = loader::source_text(contents)?;
        let path = file.and_then(|file| file.canonicalize().ok()).or_else(|| std::path::absolute(name).ok());
        let path = path.unwrap_or_else(|| name.into());
        let name = if file.is_some() { &path } else { name }.display().to_string();
        Ok(Entry { name, path, source, arguments: Vec::new(), is_classic: false })
    }

    /// Sets the arguments that follow the entry in `process.argv`.
    pub fn arguments(self, arguments: Vec<String>) -> Entry {
        Entry { arguments, ..self }
    }

    /// Sets whether to run the entry as a classic script, whatever its name and its source suggest.
    pub fn classic(self, is_classic: bool) -> Entry {
        Entry { is_classic, ..self }
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// Decides how the entry is compiled, without running it.
    pub fn form(&self, vm: &mut Context) -> Result<EntryForm> {
        self.prepare(vm).map(|(form, _)| form)
    }

    fn prepare(&self, vm: &mut Context) -> Result<(EntryForm, Option<PendingScript>)> {
        if self.is_classic {
            Ok((EntryForm::SCRIPT, None))
        } else {
            EntryForm::of(&self.path, &self.name, &self.source, vm)
        }
    }

    /// Runs the program to its end, and returns `process.exitCode`.
    ///
    /// `process.exit()` and lost output end the run with [`ErrorKind::Exit`].
    pub fn run(&self, output: OutputOptions, vm: &mut Context) -> Result<i32> {
        let env = Rc::new(Environment::new(self.path.to_string_lossy().into(), self.arguments.clone(), output));
        install_globals(&env, vm)?;
        let outcome = self.run_to_end(&env, vm);
        // A failed flush fails a run that had succeeded, but never hides the run's own failure.
        match (outcome, env.stdio.flush()) {
            (Ok(0), Err(lost)) => Err(lost),
            (Err(ended), Err(lost)) if ended.kind() == ErrorKind::Exit(0) => Err(lost),
            (outcome, _) => outcome,
        }
    }

    fn run_to_end(&self, env: &Rc<Environment>, vm: &mut Context) -> Result<i32> {
        let finished = self.start(&Loader::install(Rc::clone(env), vm), vm)?;
        run_event_loop(env, vm)?;
        if vm.settled(&finished)?.is_none() {
            return Err(Error::new(format!("{}: a top-level await can never finish", self.name)));
        }
        builtin_modules::exit_code(env, vm)
    }

    /// Runs the top level. For an ES module, returns a promise that settles when its top level finishes.
    fn start(&self, loader: &Rc<Loader>, vm: &mut Context) -> Result<Value> {
        let (form, compiled) = self.prepare(vm)?;
        let outcome = match form.kind {
            EntryKind::Script => loader.run_classic_entry(vm, |vm| match compiled {
                Some(script) => script.run(vm, &Value::undefined(), &[]),
                None => vm.eval_script(&self.name, &self.source),
            }),
            EntryKind::CommonJs => loader.run_commonjs_entry(&self.name, &self.source, compiled, vm),
            EntryKind::Module => return self.start_module(vm),
        };
        match outcome {
            Err(error) if error.needs_module() && form.may_be_module => self.start_module(vm),
            outcome => outcome.map(|()| Value::undefined()),
        }
    }

    fn start_module(&self, vm: &mut Context) -> Result<Value> {
        let finished = vm.eval_module(&self.path.to_string_lossy(), &self.source)?;
        // Node runs a module inside a microtask, so the microtasks that it queues run before `nextTick` callbacks.
        vm.run_jobs().map(|()| finished)
    }
}

fn install_globals(env: &Rc<Environment>, vm: &mut Context) -> Result<()> {
    let (global, for_console, for_process) = (vm.global(), Rc::clone(env), Rc::clone(env));
    vm.set_console(move |stream, text| for_console.stdio.write(stream, text.as_bytes()));
    vm.enable_timers();
    vm.set_lazy(&global, "process", move |vm| builtin_modules::load("process", &for_process, vm))?;
    vm.set(&global, "global", &global)
}

fn run_event_loop(env: &Environment, vm: &mut Context) -> Result<()> {
    while let Some(next) = vm.run_due_tasks()? {
        if next > Instant::now() {
            env.stdio.flush()?;
            vm.sleep_until(next)?;
        }
    }
    Ok(())
}
