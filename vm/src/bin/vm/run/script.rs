//! Reading the entry script, giving it its host, and running it to the end.

use crate::output;
use crate::status::Status;
use pellucid::{Value, Vm};
use std::ffi::OsString;
use std::io;
use std::path::Path;

pub struct Entry {
    name: String,
    source: String,
}

impl Entry {
    /// `command` is the script and its arguments.
    pub fn read(command: &[OsString]) -> io::Result<Entry> {
        match command.first().filter(|script| *script != "-").map(Path::new) {
            Some(path) => Ok(Entry {
                name: path.display().to_string(),
                source: std::fs::read_to_string(path).map_err(output::about(path))?,
            }),
            None => Ok(Entry { name: "stdin".into(), source: io::read_to_string(io::stdin())? }),
        }
    }

    pub fn run(&self, vm: &mut Vm) -> pellucid::Result<Status> {
        let (global, console) = (vm.global(), vm.object()?);
        let log = vm.function("log", |vm, call| {
            let parts: Vec<String> =
                call.args().iter().map(|value| vm.to_text(value)).collect::<pellucid::Result<_>>()?;
            output::print(parts.join(" ") + "\n").map_err(pellucid::Error::new)?;
            Ok(Value::undefined())
        })?;
        vm.set(&console, "log", &log)?;
        vm.set(&global, "console", &console)?;
        vm.eval_script(&self.name, &self.source)?;
        vm.run_jobs().map(|()| Status::SUCCESS)
    }
}
