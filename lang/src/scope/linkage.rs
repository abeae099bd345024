//! Finds what a script or a CommonJS file loads. Scope analysis does this, as it knows which names are free.
use super::analyzer::Analyzer;
use super::commonjs_exports::ExportNotes;
use super::hoist::{distinct_functions, for_each_lexical_name};
use super::{FunctionId, Kind};
use crate::ast::{ExpressionKind as E, *};
use hashbrown::HashSet;

#[derive(Debug, Default)]
pub struct Linkage {
    /// The specifier of each `require` and `import()`, or `None` where it is only known at run time.
    pub loads: Vec<Option<String>>,
    /// The names that node would detect as its exports.
    pub exports: Vec<String>,
    /// The specifiers of the files whose exports it passes on.
    pub reexports: Vec<String>,
}

#[derive(Default)]
pub(super) struct LinkageNotes {
    loads: Vec<Option<String>>,
    exports: ExportNotes,
    /// The functions and lexical variables at the top of a classic script. They are globals, so no lookup finds them.
    own_globals: HashSet<Name>,
    /// The offset of an identifier that the enclosing expression has already noted, so that it is not noted again.
    explained: Option<u32>,
    /// Whether `module` is used as a value. Any property named `require` may then be `module.require`.
    module_escapes: bool,
    reads_require_property: bool,
    /// A direct `eval` can reach `require`. Code that is compiled in any other way can only use `import()`.
    has_direct_eval: bool,
    compiles_code: bool,
    has_require_in_string: bool,
    has_import_in_string: bool,
}

impl LinkageNotes {
    pub fn for_script(body: &[Statement]) -> LinkageNotes {
        let functions = distinct_functions([body].into_iter());
        let mut own_globals: HashSet<Name> = functions.iter().filter_map(|it| Some(it.name?.name)).collect();
        for_each_lexical_name(body, |name, _| {
            own_globals.insert(name.name);
        });
        LinkageNotes { own_globals, ..LinkageNotes::default() }
    }

    pub fn finish(mut self) -> Linkage {
        if self.module_escapes && self.reads_require_property
            || self.has_direct_eval && self.has_require_in_string
            || self.compiles_code && self.has_import_in_string
        {
            self.loads.push(None);
        }
        Linkage { loads: self.loads, exports: self.exports.names, reexports: self.exports.reexports }
    }

    #[cold]
    fn search_string(&mut self, text: Text) {
        let text = spell(text);
        // A letter after the word means prose, as in "required" or "we require a name".
        self.has_require_in_string |= after_word(&text, "require").any(|rest| !rest.starts_with(char::is_alphanumeric));
        self.has_import_in_string |= after_word(&text, "import").any(|rest| rest.starts_with('('));
    }
}

pub(super) fn spell(text: Text) -> String {
    String::from_utf16_lossy(&text.units().collect::<Vec<_>>())
}

pub(super) fn literal(expression: &Expression) -> Option<String> {
    match expression.kind {
        E::String(text) => Some(spell(*text)),
        E::Template(Template { parts: [only], .. }) => only.cooked.map(spell),
        _ => None,
    }
}

/// The specifier, if the links start with a call that spells it out.
pub(super) fn specifier(links: &[Link]) -> Option<String> {
    match links.first()?.kind {
        LinkKind::Call([Element::Value(first), ..]) => literal(first),
        _ => None,
    }
}

pub(super) fn property(link: &Link, names: &Names) -> Option<String> {
    match link.kind {
        LinkKind::Name(name) => Some(names.text(name).into()),
        LinkKind::Index(key) => literal(key),
        _ => None,
    }
}

/// The text that follows each whole-word occurrence of `word`, without leading spaces.
fn after_word<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = &'t str> {
    let starts = text.match_indices(word).map(|(at, _)| at).filter(|&at| !text[..at].ends_with(char::is_alphanumeric));
    starts.map(|at| text[at + word.len()..].trim_start())
}

fn is_compiler(name: &str) -> bool {
    matches!(name, "eval" | "Function")
}

impl Analyzer<'_> {
    #[inline]
    fn note(&mut self, write: impl FnOnce(&mut LinkageNotes, &Names)) {
        if let Some(notes) = &mut self.linkage {
            write(notes, &self.result.names);
        }
    }

    /// Whether the name can hold a value from outside the file. A top-level `var require` declares nothing new, so it
    /// keeps the loader's function until it is assigned.
    fn is_external(&self, name: &Identifier) -> bool {
        match self.lookup(name.name) {
            None => self.linkage.as_ref().is_none_or(|notes| !notes.own_globals.contains(&name.name)),
            Some(id) => {
                (self.result[id].kind, self.result[id].owner) == (Kind::Var, FunctionId::ROOT)
                    && matches!(self.result.names.text(name.name), "require" | "module")
            }
        }
    }

    #[cold]
    pub(super) fn note_reference(&mut self, name: &Identifier) {
        if !self.is_external(name) {
            return;
        }
        self.note(|notes, names| match names.text(name.name) {
            _ if notes.explained == Some(name.span.start) => {}
            "require" => notes.loads.push(None),
            "module" => notes.module_escapes = true,
            other => notes.compiles_code |= is_compiler(other),
        });
    }

    /// Looks for source code that loads files, in case the string is compiled later.
    #[inline]
    pub(super) fn note_string(&mut self, text: Text) {
        self.note(|notes, _| notes.search_string(text));
    }

    pub(super) fn note_typeof(&mut self, name: &Identifier) {
        self.note(|notes, _| notes.explained = Some(name.span.start));
    }

    pub(super) fn note_import(&mut self, call: &ImportCall) {
        self.note(|notes, _| notes.loads.push(literal(&call.specifier)));
    }

    pub(super) fn note_destructured(&mut self, key: PropertyKey) {
        self.note(|notes, names| {
            notes.reads_require_property |= match key {
                PropertyKey::Name(name) => names.text(name) == "require",
                PropertyKey::String(text) => text.equals_ascii("require"),
                _ => false,
            };
        });
    }

    pub(super) fn note_assigned(&mut self, chain: &Chain) {
        self.note(|notes, names| notes.exports.note_assigned(chain, names));
    }

    pub(super) fn note_stored(&mut self, target: Pattern, value: &Expression) {
        self.note(|notes, names| notes.exports.note_stored(target, value, names));
    }

    #[cold]
    pub(super) fn note_chain(&mut self, base: &Expression, links: &[Link]) {
        let external = match base.kind {
            E::Identifier(name) if self.is_external(name) => Some(name),
            _ => None,
        };
        self.note(|notes, names| {
            notes.exports.note_chain(base, links, names);
            let require_at = links.iter().position(|link| property(link, names).as_deref() == Some("require"));
            notes.reads_require_property |= require_at.is_some();
            // Every function's `constructor` compiles code too.
            notes.compiles_code |=
                links.iter().filter_map(|link| property(link, names)).any(|it| is_compiler(&it) || it == "constructor");
            let Some(name) = external else { return };
            notes.explained = Some(name.span.start);
            notes.compiles_code |= is_compiler(names.text(name.name));
            let first = links.first().and_then(|link| property(link, names));
            match (names.text(name.name), first.as_deref(), require_at) {
                ("module", Some("exports"), _) | ("require", Some("main" | "cache" | "resolve"), None) => {}
                ("module", _, Some(at)) | ("require", Some("main" | "cache"), Some(at)) => {
                    notes.loads.push(specifier(&links[at + 1..]));
                }
                ("require", ..) => notes.loads.push(specifier(links)),
                ("eval", None, _) => notes.has_direct_eval = true,
                _ => {}
            }
        });
    }
}
