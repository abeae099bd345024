//! Maps positions and names in generated scripts back to their original sources.

use crate::files::{self, invalid};
use crate::model::Function;
use crate::sources::{SourceText, Sources};
use hashbrown::HashMap;
use sourcemap::{DecodedMap, SourceMap, Token};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// How far from a function's position its name is looked for, as in `async function* name` or `name = async (`.
const NAME_REACH: u32 = 24;

/// A 1-based place in an original source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OriginalPosition<'a> {
    pub url: &'a str,
    pub line: u32,
    pub column: u32,
}

/// The source maps of the scripts that have one, by the scripts' urls. Columns count UTF-16 units, as maps do.
#[derive(Debug, Default)]
pub struct SourceMaps {
    scripts: HashMap<String, MappedScript>,
}

#[derive(Debug)]
struct MappedScript {
    map: SourceMap,
    /// The map's sources, resolved against the map's own place.
    urls: Vec<String>,
    /// Each name in the map, with its position and spelling in the generated script, sorted by position.
    renamings: Vec<Renaming>,
    /// The renamings that name a class.
    classes: Vec<Renaming>,
}

type Renaming = ((u32, u32), Box<str>, u32);

impl SourceMaps {
    /// Follows the `sourceMappingURL` comment at the end of a script, and says whether it had one.
    ///
    /// `read` gets the path of a map that is not inline; pass [`SourceMaps::read_file`] to allow the disk.
    pub fn register(
        &mut self,
        url: &str,
        source: &str,
        read: impl FnOnce(&Path) -> io::Result<Vec<u8>>,
    ) -> io::Result<bool> {
        let comments = source.lines().rev().map(str::trim).take_while(|line| line.is_empty() || line.starts_with("//"));
        let mut references = comments.filter_map(|line| line.get(3..)?.strip_prefix(" sourceMappingURL="));
        let Some(reference) = references.next() else { return Ok(false) };
        let (decoded, map_url) = if reference.starts_with("data:") {
            // The decoder accepts only one spelling of the media type, but tools often add a character set. So rebuild
            // the url.
            let (_, data) = reference.split_once(";base64,").ok_or_else(|| invalid("the inline map is not base64"))?;
            (sourcemap::decode_data_url(&format!("data:application/json;base64,{data}")), url.to_string())
        } else {
            let map_url = resolve(url, &percent_encoding::percent_decode_str(reference).decode_utf8_lossy());
            (sourcemap::decode_slice(&read(&files::path_of(&map_url))?), map_url)
        };
        let map = decoded.and_then(|decoded| match decoded {
            DecodedMap::Regular(map) => Ok(map),
            DecodedMap::Index(index) => index.flatten(),
            DecodedMap::Hermes(hermes) => Ok(SourceMap::clone(&hermes)),
        });
        let map = map.map_err(|error| invalid(format!("bad source map: {error}")))?;
        let urls = map.sources().map(|source| resolve(&map_url, source)).collect();
        let (renamings, classes) = renamings(&map, &SourceText::new(source.into()));
        self.scripts.insert(url.into(), MappedScript { map, urls, renamings, classes });
        Ok(true)
    }

    /// Reads a map from a regular file.
    pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
        files::read_regular(path)
    }

    /// Where a 1-based position in a script came from, if its map says.
    pub fn position(&self, url: &str, line: u32, column: u32) -> Option<OriginalPosition<'_>> {
        let script = self.scripts.get(url)?;
        let token = script.token(line.checked_sub(1)?, column.saturating_sub(1))?;
        Some(OriginalPosition {
            url: script.urls.get(token.get_src_id() as usize)?,
            line: token.get_src_line().saturating_add(1),
            column: token.get_src_col().saturating_add(1),
        })
    }

    /// The text of the original line that a position came from, if the map carries it.
    pub fn original_line(&self, url: &str, line: u32, column: u32) -> Option<&str> {
        let script = self.scripts.get(url)?;
        let token = script.token(line.checked_sub(1)?, column.saturating_sub(1))?;
        script.map.get_source_view(token.get_src_id())?.get_line(token.get_src_line())
    }

    /// The function with its original place and name. One that no map covers is returned as it is.
    pub fn function(&self, mut function: Function) -> Function {
        let Some(original) = self.position(&function.url, function.line, function.column) else { return function };
        if let Some(name) = self.scripts.get(&function.url).and_then(|script| script.original_name(&function)) {
            function.name = name.into();
        }
        if let Some(class) = self.scripts.get(&function.url).and_then(|script| script.original_class(&function)) {
            function.class = Some(class.into());
        }
        Function { url: original.url.into(), line: original.line, column: original.column, ..function }
    }

    /// Adds the original sources that the maps carry, for reports to quote.
    pub fn add_sources(&self, sources: &mut Sources) {
        self.originals().for_each(|(url, text)| sources.insert(url, Arc::<str>::from(text)));
    }

    /// The url and the text of each original source that the maps carry.
    pub fn originals(&self) -> impl Iterator<Item = (&str, &str)> {
        let sources = self.scripts.values().flat_map(|script| script.urls.iter().zip(script.map.source_contents()));
        sources.filter_map(|(url, text)| Some((&**url, text?)))
    }
}

impl MappedScript {
    /// The mapping that covers a 0-based position. A mapping from an earlier line does not count.
    fn token(&self, line: u32, column: u32) -> Option<Token<'_>> {
        self.map.lookup_token(line, column).filter(|token| token.get_dst_line() == line)
    }

    /// The function's original name. It comes from the nearest mapping whose generated text is the function's name.
    fn original_name(&self, function: &Function) -> Option<&str> {
        let (line, column) = (function.line.saturating_sub(1), function.column.saturating_sub(1));
        let first = self.renamings.partition_point(|(at, ..)| *at < (line, column.saturating_sub(NAME_REACH)));
        let near =
            self.renamings[first..].iter().take_while(|(at, ..)| *at <= (line, column.saturating_add(NAME_REACH)));
        let namesakes = near.filter(|(_, spelling, _)| **spelling == function.name);
        self.map.get_name(namesakes.min_by_key(|((_, at), ..)| at.abs_diff(column))?.2)
    }

    /// The original name of a method's class. Minifiers reuse short names, so this takes the last class of that
    /// spelling before the method.
    fn original_class(&self, method: &Function) -> Option<&str> {
        let (class, place) =
            (method.class.as_deref()?, (method.line.saturating_sub(1), method.column.saturating_sub(1)));
        let before = &self.classes[..self.classes.partition_point(|(at, ..)| *at <= place)];
        self.map.get_name(before.iter().rfind(|(_, spelling, _)| **spelling == *class)?.2)
    }
}

/// Whether the text after a name shows it to be a class's: `A {`, `A extends`, `A = class` or `A.prototype`.
fn follows_class_name(text: &str) -> bool {
    let text = text.trim_start_matches(' ');
    ["{", "extends ", "=class", "= class", ".prototype"].iter().any(|sequel| text.starts_with(sequel))
}

fn renamings(map: &SourceMap, generated: &SourceText) -> (Vec<Renaming>, Vec<Renaming>) {
    let mut places: Vec<_> = map.tokens().filter(Token::has_name).map(|at| (at.get_dst(), at.get_name_id())).collect();
    places.sort_unstable();
    let (mut found, mut classes) = (Vec::new(), Vec::new());
    for on_line in places.chunk_by(|a, b| a.0.0 == b.0.0) {
        let mut rest = generated.line(on_line[0].0.0.saturating_add(1)).unwrap_or_default().chars();
        let mut column = 0;
        for &(place, name) in on_line {
            while column < place.1
                && let Some(skipped) = rest.next()
            {
                column += skipped.len_utf16() as u32;
            }
            let word = rest.clone().take_while(|&c| c.is_alphanumeric() || c == '_' || c == '$').take(100);
            let word: Box<str> = word.collect();
            if follows_class_name(&rest.as_str()[word.len()..]) {
                classes.push((place, word.clone(), name));
            }
            found.push((place, word, name));
        }
    }
    (found, classes)
}

/// Resolves `reference` against the folder of `base`, keeping a `file://` prefix if `base` has one.
fn resolve(base: &str, reference: &str) -> String {
    if reference.contains("://") {
        return reference.into();
    }
    let (scheme, base) = base.strip_prefix("file://").map_or(("", base), |path| ("file://", path));
    let mut path = PathBuf::new();
    for component in Path::new(base).with_file_name("").join(reference).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if path.file_name().is_some() => drop(path.pop()),
            other => path.push(other),
        }
    }
    format!("{scheme}{}", path.display())
}
