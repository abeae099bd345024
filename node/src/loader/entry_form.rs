//! Decides whether the entry is a classic script, a CommonJS file or an ES module.

use super::resolve::is_builtin_module;
use super::source::{ModuleFormat, ModuleFormats};
use pellucid_core::{Context, Result};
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
    /// and those files would see them.
    pub(crate) fn of(path: &Path, source: &str, vm: &mut Context) -> Result<EntryForm> {
        let format = ModuleFormats::default().format_of(path);
        let kind = match format {
            ModuleFormat::Module => EntryKind::Module,
            ModuleFormat::CommonJs => EntryKind::CommonJs,
            ModuleFormat::Json | ModuleFormat::Ambiguous if loads_files(source, vm)? => EntryKind::CommonJs,
            ModuleFormat::Json | ModuleFormat::Ambiguous => EntryKind::Script,
        };
        Ok(EntryForm { kind, may_be_module: format == ModuleFormat::Ambiguous })
    }
}

/// Whether the source may load anything other than node's built-in modules.
fn loads_files(source: &str, vm: &mut Context) -> Result<bool> {
    Ok(!vm.linkage(source)?.loads.iter().all(|specifier| specifier.as_deref().is_some_and(is_builtin_module)))
}
