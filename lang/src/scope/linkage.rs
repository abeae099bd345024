//! Finds what a script or a CommonJS file loads and exports. Scope analysis does this, as it knows which names are
//! free.
use super::analyzer::Analyzer;
use crate::ast::{ExpressionKind as E, *};

#[derive(Debug, Default)]
pub struct Linkage {
    /// The specifier of each `require` and `import()`, or `None` where it is only known at run time.
    pub loads: Vec<Option<String>>,
    /// The properties of `exports` and `module.exports` that it assigns or defines anywhere.
    pub exports: Vec<String>,
}

#[derive(Default)]
pub(super) struct LinkageNotes {
    found: Linkage,
    /// The offset of an identifier that the enclosing expression has already noted, so that it is not noted again.
    explained: Option<u32>,
    /// Whether `module` is used as a value. Any property named `require` may then be `module.require`.
    module_escapes: bool,
    reads_require_property: bool,
}

impl LinkageNotes {
    pub fn finish(mut self) -> Linkage {
        if self.module_escapes && self.reads_require_property {
            self.found.loads.push(None);
        }
        self.found
    }
}

fn spell(text: Text) -> String {
    String::from_utf16_lossy(&text.units().collect::<Vec<_>>())
}

fn literal(expression: &Expression) -> Option<String> {
    match expression.kind {
        E::String(text) => Some(spell(*text)),
        E::Template(Template { parts: [only], .. }) => only.cooked.map(spell),
        _ => None,
    }
}

/// The specifier, if the links start with a call that spells it out.
fn specifier(links: &[Link]) -> Option<String> {
    match links.first()?.kind {
        LinkKind::Call([Element::Value(first), ..]) => literal(first),
        _ => None,
    }
}

fn property(link: &Link, names: &Names) -> Option<String> {
    match link.kind {
        LinkKind::Name(name) => Some(names.text(name).into()),
        LinkKind::Index(key) => literal(key),
        _ => None,
    }
}

fn is_named(expression: &Expression, text: &str, names: &Names) -> bool {
    matches!(expression.kind, E::Identifier(name) if names.text(name.name) == text)
}

/// Whether the chain is `exports` or `module.exports`. Scopes are ignored, because wrapper functions pass `exports` on
/// under the same name.
fn is_exports(base: &Expression, links: &[Link], names: &Names) -> bool {
    match (base.kind, links) {
        (E::Chain(chain), []) => !chain.links.is_empty() && is_exports(&chain.base, chain.links, names),
        (_, []) => is_named(base, "exports", names),
        (_, [link]) => is_named(base, "module", names) && property(link, names).as_deref() == Some("exports"),
        _ => false,
    }
}

impl Analyzer<'_> {
    #[inline]
    fn note(&mut self, write: impl FnOnce(&mut LinkageNotes, &Names)) {
        if let Some(notes) = &mut self.linkage {
            write(notes, &self.result.names);
        }
    }

    pub(super) fn note_free_name(&mut self, name: &Identifier) {
        self.note(|notes, names| match names.text(name.name) {
            _ if notes.explained == Some(name.span.start) => {}
            "require" => notes.found.loads.push(None),
            "module" => notes.module_escapes = true,
            _ => {}
        });
    }

    pub(super) fn note_typeof(&mut self, name: &Identifier) {
        self.note(|notes, _| notes.explained = Some(name.span.start));
    }

    pub(super) fn note_import(&mut self, call: &ImportCall) {
        self.note(|notes, _| notes.found.loads.push(literal(&call.specifier)));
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

    pub(super) fn note_assigned(&mut self, Chain { base, links }: &Chain) {
        self.note(|notes, names| {
            let export = links.split_last().filter(|(_, owner)| is_exports(base, owner, names));
            notes.found.exports.extend(export.and_then(|(last, _)| property(last, names)));
        });
    }

    #[cold]
    pub(super) fn note_chain(&mut self, base: &Expression, links: &[Link]) {
        let free = match base.kind {
            E::Identifier(name) if self.lookup(name.name).is_none() => Some(name),
            _ => None,
        };
        self.note(|notes, names| {
            let require_at = links.iter().position(|link| property(link, names).as_deref() == Some("require"));
            notes.reads_require_property |= require_at.is_some();
            let Some(name) = free else { return };
            notes.explained = Some(name.span.start);
            let first = links.first().and_then(|link| property(link, names));
            match (names.text(name.name), first.as_deref(), require_at) {
                ("module", Some("exports"), _) | ("require", Some("main" | "cache" | "resolve"), None) => {}
                ("module", _, Some(at)) | ("require", Some("main" | "cache"), Some(at)) => {
                    notes.found.loads.push(specifier(&links[at + 1..]));
                }
                ("require", ..) => notes.found.loads.push(specifier(links)),
                ("Object", Some("defineProperty"), _) => {
                    if let Some(LinkKind::Call([Element::Value(object), Element::Value(key), ..])) =
                        links.get(1).map(|link| link.kind)
                        && is_exports(object, &[], names)
                    {
                        notes.found.exports.extend(literal(key));
                    }
                }
                _ => {}
            }
        });
    }
}
