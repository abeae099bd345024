//! `vm disasm`.

use crate::output;
use crate::status::Status;
use pellucid_lang::bytecode::disassemble;
use pellucid_lang::compiler::{Options, compile_module, compile_script};
use pellucid_lang::diagnostic::{DiagnosticKind, StackLimit};
use std::io;
use std::path::PathBuf;

/// Print a script's bytecode
#[derive(clap::Args)]
pub struct Arguments {
    script: PathBuf,
}

pub fn run(arguments: &Arguments) -> io::Result<Status> {
    let path = &arguments.script;
    let text = std::fs::read_to_string(path).map_err(output::about(path))?;
    let source = text.strip_prefix('\u{FEFF}').unwrap_or(&text);
    let options = Options {
        stack_limit: StackLimit::below_here(crate::STACK_BYTES),
        is_encoded: false,
        coverage: false,
        lazy: false,
    };
    let as_module = || compile_module(source, options).map(|module| module.function);
    let compiled = match compile_script(source, options) {
        _ if path.extension().is_some_and(|ending| ending == "mjs") => as_module(),
        Err(diagnostic) if diagnostic.kind() == DiagnosticKind::ModuleSyntax => as_module(),
        script => script,
    };
    match compiled {
        Ok(function) => output::print(disassemble(&function, source)).map(|()| Status::SUCCESS),
        Err(diagnostic) => {
            let place = diagnostic.location(source);
            output::note(&format!(
                "{}:{}:{}: SyntaxError: {}",
                path.display(),
                place.line,
                place.column,
                diagnostic.message()
            ));
            Ok(Status::SCRIPT_FAILED)
        }
    }
}
