//! Finding the file that a specifier means, reading it, and telling what kind of module it is.

use super::throw_coded;
use oxc_resolver::{ResolveError, ResolveOptions, Resolver};
use pellucid::{Context, Error, Result};
use percent_encoding::percent_decode_str;
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// No string is this long, and a device such as `/dev/zero` never ends.
const MAX_FILE_BYTES: u64 = 1 << 31;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Module,
    CommonJs,
    Json,
    /// A module if it has syntax that only modules may have.
    Either,
}

#[derive(Clone, Copy)]
pub enum Request {
    Import,
    Require,
}

#[derive(Default)]
pub struct Files {
    /// By `Request`.
    resolvers: [OnceCell<Resolver>; 2],
    /// Whether each folder lies in a package of `"type": "module"`.
    module_folders: RefCell<HashMap<PathBuf, bool>>,
}

pub fn read_all(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let length = source.take(MAX_FILE_BYTES).read_to_end(&mut bytes)? as u64;
    if length < MAX_FILE_BYTES {
        Ok(bytes)
    } else {
        Err(io::Error::new(io::ErrorKind::FileTooLarge, "it is 2 GiB or more"))
    }
}

pub fn source_text(bytes: Vec<u8>) -> io::Result<String> {
    String::from_utf8(bytes).map_err(|error| {
        let line = 1 + error.as_bytes()[..error.utf8_error().valid_up_to()].iter().filter(|&&it| it == b'\n').count();
        io::Error::new(io::ErrorKind::InvalidData, format!("line {line} is not valid UTF-8"))
    })
}

pub fn read_source(path: &str) -> Result<String> {
    std::fs::read(path).and_then(source_text).map_err(|error| Error::new(format!("{path}: {error}")))
}

/// The `type` of the package whose root is this folder, if it is one.
fn is_module_package(folder: &Path) -> Option<bool> {
    #[derive(serde::Deserialize)]
    struct Package {
        r#type: Option<String>,
    }
    let text = std::fs::read_to_string(folder.join("package.json")).ok()?;
    let package = serde_json::from_str::<Package>(text.trim_start_matches('\u{FEFF}'));
    Some(package.is_ok_and(|package| package.r#type.as_deref() == Some("module")))
}

impl Files {
    pub fn format_of(&self, path: &Path) -> Format {
        match path.extension().and_then(|ending| ending.to_str()) {
            Some("mjs") => Format::Module,
            Some("cjs") => Format::CommonJs,
            Some("json") => Format::Json,
            Some("js") if path.parent().is_some_and(|folder| self.is_in_module_package(folder)) => Format::Module,
            _ => Format::Either,
        }
    }

    fn is_in_module_package(&self, folder: &Path) -> bool {
        *self.module_folders.borrow_mut().entry(folder.into()).or_insert_with(|| {
            folder.ancestors().take_while(|it| !it.ends_with("node_modules")).find_map(is_module_package) == Some(true)
        })
    }

    /// An absolute path, or a name such as `node:fs`.
    pub fn resolve(&self, request: Request, specifier: &str, referrer: &str, vm: &mut Context) -> Result<String> {
        let (condition, not_found) = match request {
            Request::Import => ("import", "ERR_MODULE_NOT_FOUND"),
            Request::Require => ("require", "MODULE_NOT_FOUND"),
        };
        let resolver = self.resolvers[request as usize].get_or_init(|| {
            Resolver::new(ResolveOptions {
                condition_names: ["node", "module-sync", condition].map(String::from).into(),
                extensions: [".js", ".json"].map(String::from).into(),
                builtin_modules: true,
                ..ResolveOptions::default()
            })
        });
        // Standard input resolves from the current folder.
        let file = Path::new(referrer).canonicalize().or_else(|_| std::path::absolute(referrer)).map_err(Error::new)?;
        // To `import`, a relative specifier is a URL.
        let is_url = matches!(request, Request::Import) && specifier.starts_with(['.', '/']);
        let specifier = &*if is_url { percent_decode_str(specifier).decode_utf8_lossy() } else { specifier.into() };
        let attempt = || resolver.resolve(file.parent().unwrap_or(&file), specifier);
        // The script may have written the file since the resolver last looked.
        let outcome = attempt().or_else(|error| {
            matches!(error, ResolveError::NotFound(_))
                .then(|| resolver.clear_cache())
                .map_or(Err(error), |()| attempt())
        });
        let (code, why) = match outcome {
            Ok(found) => return Ok(found.path().to_string_lossy().into()),
            Err(ResolveError::Builtin { resolved, .. }) => return Ok(resolved),
            Err(_) if specifier.starts_with("node:") => return Ok(specifier.into()),
            Err(ResolveError::NotFound(_)) => (not_found, String::new()),
            Err(error @ ResolveError::PackagePathNotExported { .. }) => {
                ("ERR_PACKAGE_PATH_NOT_EXPORTED", format!(": {error}"))
            }
            Err(error) => (not_found, format!(": {error}")),
        };
        throw_coded(code, &format!("Cannot find module '{specifier}' from {referrer}{why}"), vm)
    }
}
