//! Deciding whether the entry is a classic script, a CommonJS file or an ES module.

use super::files::{Files, Format};
use super::resolve::is_built_in;
use pellucid::{Context, Result};
use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    Script,
    CommonJs,
    Module,
}

#[derive(Clone, Copy)]
pub struct EntryForm {
    pub kind: EntryKind,
    /// It is a module after all if it has syntax that only modules may have.
    pub may_be_module: bool,
}

impl EntryForm {
    pub const SCRIPT: EntryForm = EntryForm { kind: EntryKind::Script, may_be_module: false };

    /// A classic script's top-level names are global, so one that loads other files would change their globals.
    pub fn of(path: &Path, source: &str, vm: &mut Context) -> Result<EntryForm> {
        let format = Files::default().format_of(path);
        let kind = match format {
            Format::Module => EntryKind::Module,
            Format::CommonJs => EntryKind::CommonJs,
            Format::Json | Format::Either if loads_files(source, vm)? => EntryKind::CommonJs,
            Format::Json | Format::Either => EntryKind::Script,
        };
        Ok(EntryForm { kind, may_be_module: format == Format::Either })
    }
}

/// Node's own modules are not files.
fn loads_files(source: &str, vm: &mut Context) -> Result<bool> {
    Ok(!vm.linkage(source)?.loads.iter().all(|specifier| specifier.as_deref().is_some_and(is_built_in)))
}
