//! Supplies the lines of source that reports quote.

use crate::files;
use hashbrown::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

/// A source counts as changed only if it is this much newer than the recording, because files that are copied together
/// get their dates in any order.
const DATE_SLACK: Duration = Duration::from_secs(1);

/// A script's text, cut into lines as JavaScript counts them.
#[derive(Debug)]
pub(crate) struct SourceText {
    text: Arc<str>,
    /// The offset of each line. It is computed on first use, since a report quotes from few of a run's scripts.
    starts: OnceLock<Vec<usize>>,
}

const LINE_BREAKS: [&str; 5] = ["\r\n", "\n", "\r", "\u{2028}", "\u{2029}"];

impl SourceText {
    pub fn new(text: Arc<str>) -> Self {
        SourceText { text, starts: OnceLock::new() }
    }

    fn find_starts(&self) -> Vec<usize> {
        let mut starts = vec![0];
        // U+2028 and U+2029 begin with the byte E2.
        for at in memchr::memchr3_iter(b'\n', b'\r', 0xE2, self.text.as_bytes()) {
            let line_break = LINE_BREAKS.iter().find(|line_break| self.text[at..].starts_with(**line_break));
            starts.extend(line_break.map(|line_break| at + line_break.len()).filter(|end| starts.last() != Some(end)));
        }
        starts
    }

    pub fn line(&self, line: u32) -> Option<&str> {
        let starts = self.starts.get_or_init(|| self.find_starts());
        let start = *starts.get((line as usize).checked_sub(1)?)?;
        let text = &self.text[start..starts.get(line as usize).copied().unwrap_or(self.text.len())];
        Some(LINE_BREAKS.iter().find_map(|line_break| text.strip_suffix(line_break)).unwrap_or(text))
    }
}

/// The source text that reports quote, by url.
#[derive(Debug, Default)]
pub struct Sources {
    texts: HashMap<String, Option<SourceText>>,
    /// When the recording was made, if files may be read.
    recorded: Option<SystemTime>,
    changed: Vec<String>,
}

impl Sources {
    /// Sources that read a local file when they were given no text for its url. The default never touches the disk.
    pub fn reading_files(recorded: SystemTime) -> Self {
        Sources { recorded: Some(recorded), ..Sources::default() }
    }

    /// The files that were read although they are newer than the recording.
    pub fn changed(&self) -> &[String] {
        &self.changed
    }

    pub fn extend(&mut self, other: Sources) {
        self.texts.extend(other.texts.into_iter().filter(|(_, text)| text.is_some()));
    }

    pub fn insert(&mut self, url: &str, text: impl Into<Arc<str>>) {
        self.texts.insert(url.into(), Some(SourceText::new(text.into())));
    }

    /// Each url whose text is loaded, with that text.
    pub fn texts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.texts.iter().filter_map(|(url, text)| Some((url.as_str(), &*text.as_ref()?.text)))
    }

    /// A line of source without its indentation, or an empty string if the text is unavailable.
    pub(crate) fn quote(&mut self, url: &str, line: u32) -> String {
        crate::text::clip(self.line(url, line).unwrap_or_default().trim(), 200).replace('\t', " ")
    }

    /// The text of a 1-based line.
    pub fn line(&mut self, url: &str, line: u32) -> Option<&str> {
        let text = self.texts.entry_ref(url).or_insert_with(|| {
            let (recorded, path) = (self.recorded?, files::path_of(url));
            let bytes = files::read_regular(&path).ok()?;
            if path.metadata().and_then(|file| file.modified()).is_ok_and(|date| date > recorded + DATE_SLACK) {
                self.changed.push(url.into());
            }
            Some(SourceText::new(String::from_utf8_lossy(&bytes).into()))
        });
        text.as_ref()?.line(line)
    }
}
