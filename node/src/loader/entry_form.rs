//! Decides whether the entry is a classic script, a CommonJS file or an ES module.

use super::COMMONJS_PARAMETERS;
use super::resolve::is_builtin_module;
use super::source::{ModuleFormat, ModuleFormats};
use pellucid_core::{Context, ErrorKind, Linkage, PendingScript, Result};
use std::path::Path;

/// The ways to compile and run an entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    Script,
    CommonJs,
    Module,
}

/// How an entry is compiled.
#[derive(Clone, Copy)]
pub struct EntryForm {
    /// The kind to try first.
    pub kind: EntryKind,
    /// Whether to try again as an ES module if the source has syntax that only modules allow.
    pub may_be_module: bool,
}

impl EntryForm {
    pub(crate) const SCRIPT: EntryForm = EntryForm { kind: EntryKind::Script, may_be_module: false };

    /// An entry that loads other files runs as CommonJS. As a classic script, its top-level names would be globals,
    /// and those files would see them. An entry that had to be parsed to decide comes back compiled.
    pub(crate) fn of(
        path: &Path,
        name: &str,
        source: &str,
        vm: &mut Context,
    ) -> Result<(EntryForm, Option<PendingScript>)> {
        let format = ModuleFormats::default().format_of(path);
        let kind_for = |is_scoped| if is_scoped { EntryKind::CommonJs } else { EntryKind::Script };
        let (kind, compiled) = match format {
            ModuleFormat::Module => (EntryKind::Module, None),
            ModuleFormat::CommonJs => (EntryKind::CommonJs, None),
            ModuleFormat::Json | ModuleFormat::Ambiguous => {
                match vm.prepare_script(name, source, &COMMONJS_PARAMETERS, loads_files) {
                    Ok(script) => (kind_for(script.is_scoped()), Some(script)),
                    // CommonJS allows more, such as a `return` at the top level.
                    Err(error) if error.kind() == ErrorKind::Syntax => {
                        (kind_for(loads_files(&vm.linkage(source)?)), None)
                    }
                    Err(error) => return Err(error),
                }
            }
        };
        let form = EntryForm { kind, may_be_module: format == ModuleFormat::Ambiguous };
        Ok((form, compiled))
    }
}

/// Whether the source may load anything other than node's built-in modules.
fn loads_files(linkage: &Linkage) -> bool {
    !linkage.loads.iter().all(|specifier| specifier.as_deref().is_some_and(is_builtin_module))
}
