//! The syntax tree's import and export nodes. A name written as a string is well-formed Unicode, so it is a [`Name`].
use super::{Expression, Identifier, Name, Statement, Text};
use crate::span::Span;

#[derive(Debug)]
pub struct ModuleRequest<'a> {
    pub specifier: Text<'a>,
    pub attributes: &'a [ImportAttribute<'a>],
    /// The specifier's string literal.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct ImportAttribute<'a> {
    pub key: Text<'a>,
    pub value: Text<'a>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Import<'a> {
    pub bindings: &'a [ImportBinding<'a>],
    pub request: &'a ModuleRequest<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct ImportBinding<'a> {
    /// This is `None` for `* as local`.
    pub imported: Option<Name>,
    pub local: &'a Identifier,
}

#[derive(Debug)]
pub enum Export<'a> {
    /// `export` before variables, a function or a class.
    Declaration(Statement<'a>),
    /// `export default` before a function or class declaration. If that has no name, it is given the binding
    /// [`Name::DEFAULT_EXPORT`], and its `name` property must be `"default"`.
    DefaultDeclaration(Statement<'a>),
    /// `export default value`, with a binding named [`Name::DEFAULT_EXPORT`].
    DefaultExpression(&'a Identifier, Expression<'a>),
    /// `export { local as exported }`
    Local(&'a [ExportSpecifier<'a>]),
    /// `export { local as exported } from "m"`, where `local` is a name in the other module and not a reference.
    From(&'a [ExportSpecifier<'a>], &'a ModuleRequest<'a>),
    /// `export * from "m"` or `export * as name from "m"`
    All(Option<Name>, &'a ModuleRequest<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct ExportSpecifier<'a> {
    pub local: &'a Identifier,
    pub exported: Name,
}
