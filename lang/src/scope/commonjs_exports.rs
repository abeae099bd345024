//! Detects the exports of a CommonJS file from its syntax, by the patterns that node recognises.
//!
//! Scopes are ignored, because wrapper functions pass `exports` and `require` on under the same names.
use super::linkage::{literal, property, specifier, spell};
use crate::ast::{ExpressionKind as E, *};
use std::collections::HashMap;

#[derive(Default)]
pub(super) struct ExportNotes {
    pub names: Vec<String>,
    pub reexports: Vec<String>,
    /// The specifier of each variable that was set to the result of a `require`.
    required: HashMap<usize, String>,
    /// For the latest `Object.keys(required).forEach(...)`, the specifier and the offset where the call ends.
    key_loop: Option<(String, u32)>,
}

fn is_named(expression: &Expression, text: &str, names: &Names) -> bool {
    matches!(expression.kind, E::Identifier(name) if names.text(name.name) == text)
}

/// Whether the chain is `exports` or `module.exports`.
fn is_exports(base: &Expression, links: &[Link], names: &Names) -> bool {
    match (base.kind, links) {
        (E::Chain(chain), []) => !chain.links.is_empty() && is_exports(&chain.base, chain.links, names),
        (_, []) => is_named(base, "exports", names),
        (_, [link]) => is_named(base, "module", names) && property(link, names).as_deref() == Some("exports"),
        _ => false,
    }
}

/// The specifier, if the expression starts with `require("...")`.
fn required_file(expression: &Expression, names: &Names) -> Option<String> {
    match expression.kind {
        E::Chain(chain) if is_named(&chain.base, "require", names) => specifier(chain.links),
        _ => None,
    }
}

fn first_argument<'a>(link: &Link<'a>) -> Option<&'a Expression<'a>> {
    match link.kind {
        LinkKind::Call([Element::Value(first), ..]) => Some(first),
        _ => None,
    }
}

fn key_text(key: PropertyKey, names: &Names) -> Option<String> {
    match key {
        PropertyKey::Name(name) => Some(names.text(name).into()),
        PropertyKey::String(text) => Some(spell(*text)),
        _ => None,
    }
}

fn is_word(expression: &Expression) -> bool {
    matches!(expression.kind, E::Identifier(_) | E::Boolean(_) | E::Null | E::This)
}

fn starts_with_word(expression: &Expression) -> bool {
    match expression.kind {
        E::Chain(chain) => is_word(&chain.base),
        E::Function(function) => function.kind != FunctionKind::Arrow,
        _ => is_word(expression) || matches!(expression.kind, E::Class(_) | E::New(_)),
    }
}

/// Whether the function only returns a variable or one property of a variable, as the getters of transpilers do.
fn is_forwarding_getter(function: &Function, names: &Names) -> bool {
    let [Statement { kind: StatementKind::Return(Some(value)), .. }] = function.body else { return false };
    function.kind != FunctionKind::Arrow
        && match value.kind {
            E::Chain(Chain { base, links: [link] }) => is_word(base) && property(link, names).is_some(),
            _ => is_word(value),
        }
}

/// Whether the descriptor has a value or a forwarding getter. Any other getter may load files or print a warning.
fn is_safe_to_read(descriptor: &Expression, names: &Names) -> bool {
    let E::Object(descriptor) = descriptor.kind else { return false };
    let is = |key: &PropertyKey, text: &str| key_text(*key, names).as_deref() == Some(text);
    descriptor.properties.iter().any(|entry| match entry {
        Property::Method(key, getter) | Property::Value(key, Expression { kind: E::Function(getter), .. })
            if is(key, "get") =>
        {
            is_forwarding_getter(getter, names)
        }
        Property::Value(key, _) | Property::Method(key, _) => is(key, "value"),
        Property::Shorthand(name) => names.text(name.name) == "value",
        _ => false,
    })
}

impl ExportNotes {
    /// Notes `exports.name = ...`.
    #[cold]
    pub fn note_assigned(&mut self, Chain { base, links }: &Chain, names: &Names) {
        let Some((last, _)) = links.split_last().filter(|(_, owner)| is_exports(base, owner, names)) else { return };
        match property(last, names) {
            Some(name) => self.names.push(name),
            None => self.note_computed_export(last.span.start),
        }
    }

    /// Notes `module.exports = ...` and `variable = require(...)`.
    #[cold]
    pub fn note_stored(&mut self, target: Pattern, value: &Expression, names: &Names) {
        match (target, value.kind) {
            (Pattern::Identifier(variable), E::Chain(Chain { base, links })) => {
                let wrapped = links.first().filter(|_| is_named(base, "_interopRequireWildcard", names));
                let file = required_file(wrapped.and_then(first_argument).unwrap_or(value), names);
                self.required.extend(file.map(|file| (variable.name.index(), file)));
            }
            (Pattern::Expression(target), _) if is_exports(target, &[], names) && !is_word(target) => {
                self.reexports.clear();
                match value.kind {
                    E::Object(object) => self.note_object(object.properties, names),
                    _ => self.reexports.extend(required_file(value, names)),
                }
            }
            _ => {}
        }
    }

    /// Notes the keys of `module.exports = { ... }`. Like node, it stops at the first value that is more than a word.
    fn note_object(&mut self, properties: &[Property], names: &Names) {
        for entry in properties {
            match entry {
                Property::Shorthand(name) => self.names.push(names.text(name.name).into()),
                Property::Spread(value) => self.reexports.extend(required_file(value, names)),
                Property::Value(key, value) if is_word(value) => self.names.extend(key_text(*key, names)),
                Property::Value(key, value) if starts_with_word(value) => {
                    return self.names.extend(key_text(*key, names));
                }
                Property::Method(key, method) if method.kind == FunctionKind::Method && !method.is_async => {
                    return self.names.extend(key_text(*key, names));
                }
                _ => return,
            }
        }
    }

    /// Notes `Object.defineProperty(exports, ...)`, and the calls that TypeScript and Babel write for `export *`.
    pub fn note_chain(&mut self, base: &Expression, links: &[Link], names: &Names) {
        let (E::Identifier(object), [first, rest @ ..]) = (base.kind, links) else { return };
        let (object, method) = (names.text(object.name), property(first, names));
        match (object, method.as_deref(), rest) {
            ("__export" | "__exportStar", None, _) => self.note_star(first, names),
            (_, Some("__export" | "__exportStar"), [call, ..]) => self.note_star(call, names),
            ("Object", Some("defineProperty"), [call, ..]) => self.note_defined(call, names),
            ("Object", Some("keys"), [keys, each, call]) if property(each, names).as_deref() == Some("forEach") => {
                if let Some(Expression { kind: E::Identifier(variable), .. }) = first_argument(keys) {
                    self.key_loop = self.required.get(&variable.name.index()).map(|file| (file.clone(), call.span.end));
                }
            }
            _ => {}
        }
    }

    fn note_star(&mut self, call: &Link, names: &Names) {
        self.reexports.extend(first_argument(call).and_then(|argument| required_file(argument, names)));
    }

    fn note_defined(&mut self, call: &Link, names: &Names) {
        if let LinkKind::Call([Element::Value(object), Element::Value(key), Element::Value(descriptor)]) = call.kind
            && is_exports(object, &[], names)
        {
            match literal(key) {
                Some(name) if is_safe_to_read(descriptor, names) => self.names.push(name),
                Some(_) => {}
                None => self.note_computed_export(call.span.start),
            }
        }
    }

    /// Inside a loop over the keys of a required file, an export with a computed name passes that file's exports on.
    fn note_computed_export(&mut self, offset: u32) {
        self.reexports.extend(self.key_loop.take().filter(|(_, end)| offset < *end).map(|(file, _)| file));
    }
}
