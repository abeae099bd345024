//! Tells a program's own names from its users' data, so that the data can be left out of files.

mod identifiers;

use crate::model::{Frame, Function, Profile, TOP_LEVEL};
use hashbrown::HashSet;
use identifiers::identifiers;

/// The text that replaces redacted data.
pub const REDACTED: &str = "(redacted)";

/// The names that a program spells out in its code. Any other name may have been made from data.
#[derive(Debug, Default)]
pub struct Vocabulary {
    identifiers: HashSet<Box<str>>,
    /// The identifiers that are written as `.name`, `#name` or `name:`.
    properties: HashSet<Box<str>>,
}

impl Vocabulary {
    /// Adds a file's identifiers. Do not add code that a script generated, since it may contain data.
    pub fn add_source(&mut self, source: &str) {
        for range in identifiers(source) {
            let name = &source[range.clone()];
            self.identifiers.get_or_insert_with(name, |name| name.into());
            if source[..range.start].ends_with(['.', '#']) || source[range.end..].starts_with(':') {
                self.properties.get_or_insert_with(name, |name| name.into());
            }
        }
    }

    pub fn has_identifier(&self, name: &str) -> bool {
        self.identifiers.contains(name.trim_start_matches('#'))
    }

    pub fn has_property(&self, name: &str) -> bool {
        self.properties.contains(name.trim_start_matches('#'))
    }

    /// Whether a function's name is made of identifiers, as `draw`, `get size` and `[Symbol.iterator]` are.
    pub fn has_function(&self, name: &str) -> bool {
        let key = ["get ", "set "].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
        match key.strip_prefix('[').and_then(|key| key.strip_suffix(']')) {
            Some(computed) => computed.split('.').all(|part| self.has_identifier(part)),
            None => name.is_empty() || name == TOP_LEVEL || self.has_identifier(key),
        }
    }

    pub fn redact_function(&self, function: &Function) -> Function {
        let shown = |name: &str| if !function.has_source() || self.has_function(name) { name } else { REDACTED }.into();
        let (name, class) = (shown(&function.name), function.class.as_deref().map(shown));
        Function { name, class, url: redact_url(&function.url).into(), ..*function }
    }

    pub fn redact_profile(&self, profile: &mut Profile) {
        profile.map_frames(|old, new, frame| Frame {
            function: new.intern(self.redact_function(old.function(frame.function))),
            ..frame
        });
    }
}

/// A module's name without its query, or without the source that a `data:` url holds.
pub fn redact_url(url: &str) -> &str {
    if url.starts_with("data:") {
        return "data:";
    }
    let url = url.split_once('?').map_or(url, |(path, _)| path);
    // A folder may have `#` in its name.
    url.rfind('#').filter(|&at| !url[at..].contains(['/', '\\'])).map_or(url, |at| &url[..at])
}
