//! Builds the nodes of imports and exports.
use hashbrown::HashSet;

use super::{Builder, List};
use crate::ast::*;
use crate::lexer::{Token, TokenKind, is_reserved_word};
use crate::span::Span;

impl<'a> Builder<'a> {
    pub fn import(
        &self,
        keyword: Token,
        bindings: List<ImportBinding<'a>>,
        request: &'a ModuleRequest<'a>,
    ) -> Statement<'a> {
        self.statement(keyword, StatementKind::Import(self.alloc(Import { bindings: self.slice(bindings), request })))
    }

    pub fn import_binding(&self, imported: Option<Name>, local: Token) -> ImportBinding<'a> {
        ImportBinding { imported, local: self.identifier(local) }
    }

    pub fn module_request(
        &self,
        specifier: Token,
        attributes: Option<List<ImportAttribute<'a>>>,
    ) -> &'a ModuleRequest<'a> {
        let attributes = attributes.map_or(&[][..], |list| self.slice(list));
        let mut keys = HashSet::new();
        for attribute in attributes {
            self.require(keys.insert(attribute.key), attribute.span.start, "this import attribute is given twice");
        }
        self.alloc(ModuleRequest { specifier: self.string(specifier), attributes, span: specifier.span() })
    }

    pub fn import_attribute(&self, key: Token, value: Token) -> ImportAttribute<'a> {
        let text = match key.kind {
            TokenKind::String => self.string(key),
            _ => self.decode(|units| units.extend(self.name_text(key).encode_utf16())).0,
        };
        ImportAttribute { key: text, value: self.string(value), span: self.span_from(key.start) }
    }

    pub fn export_name(&self, token: Token) -> Name {
        if token.kind != TokenKind::String {
            return self.name(token);
        }
        let text: Result<String, _> = char::decode_utf16(self.string(token).units()).collect();
        self.require(text.is_ok(), token.start, "an import or export name cannot hold a lone surrogate");
        self.intern(self.arena.alloc_str(&text.unwrap_or_default()))
    }

    pub fn export_specifier(&self, local: Token, exported: Token) -> ExportSpecifier<'a> {
        let local = self.synthetic_identifier(self.export_name(local), local.span());
        ExportSpecifier { local, exported: self.export_name(exported) }
    }

    pub fn local_exports(&self, specifiers: List<ExportSpecifier<'a>>) -> Export<'a> {
        let specifiers = self.slice(specifiers);
        for ExportSpecifier { local, .. } in specifiers {
            let is_string = local.span.text(self.source).starts_with(['"', '\'']);
            let is_variable = !is_string && !is_reserved_word(self.notes.borrow().names.text(local.name));
            self.require(is_variable, local.span.start, "only a variable can be exported without `from`");
        }
        Export::Local(specifiers)
    }

    pub fn default_binding(&self, position: u32) -> &'a Identifier {
        self.synthetic_identifier(Name::DEFAULT_EXPORT, Span::new(position, position))
    }
}
