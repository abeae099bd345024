//! A script's source text, which the VM keeps for lazy compilation and for positions.
use super::registry::Registration;
use pellucid_lang::span::{LineIndex, Location};
use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

pub struct Script {
    /// A path, or a name such as `<eval>`.
    pub url: Rc<str>,
    /// The script or module that its imports are relative to. For `eval` code, that is the one that ran it.
    pub referrer: Rc<str>,
    /// Shared with the profiles that quote it, which may go to other threads.
    pub source: Arc<str>,
    /// Whether the source went through `encode_source`, to keep its lone surrogates.
    pub is_encoded: bool,
    pub registration: Registration,
    lines: OnceCell<LineIndex>,
}

impl Script {
    /// Makes a script from a file's text. A byte order mark is dropped, so that it shifts no column.
    pub fn new(url: &str, source: &str) -> Rc<Script> {
        Script::of_module(url, url, source)
    }

    /// `new`, for a module whose name may differ from that of its file.
    pub fn of_module(url: &str, name: &str, source: &str) -> Rc<Script> {
        let source = source.strip_prefix('\u{FEFF}').unwrap_or(source);
        Script::with_encoding(url, (name != url).then(|| name.into()), source.into(), false)
    }

    pub fn with_encoding(url: &str, referrer: Option<Rc<str>>, source: Arc<str>, is_encoded: bool) -> Rc<Script> {
        let (url, registration) = (Rc::<str>::from(url), Registration::default());
        let referrer = referrer.unwrap_or_else(|| Rc::clone(&url));
        Rc::new(Script { url, referrer, source, is_encoded, registration, lines: OnceCell::new() })
    }

    pub fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.source))
    }

    pub fn locate(&self, offset: u32) -> Location {
        self.lines().locate(&self.source, offset)
    }

    /// `file:line:column`, in the original source if the script has a map.
    pub fn describe_place(&self, location: Location) -> String {
        let (url, Location { line, column }) = self.original_place(location);
        format!("{url}:{line}:{column}")
    }
}
