//! Checks the early errors of exports.
use super::{Checked, Checker};
use crate::ast::{StatementKind as S, *};

impl Checker<'_> {
    #[inline(never)]
    pub(super) fn export(&mut self, export: &Export, start: u32) -> Checked {
        match export {
            Export::Declaration(declaration) => {
                self.statement(declaration)?;
                declared_by(declaration).iter().try_for_each(|name| self.add_export(name.name, name.span.start))
            }
            Export::DefaultDeclaration(declaration) => {
                self.add_export(Name::DEFAULT, start)?;
                self.statement(declaration)
            }
            Export::DefaultExpression(_, value) => {
                self.add_export(Name::DEFAULT, start)?;
                self.expression(value)
            }
            Export::Local(specifiers) | Export::From(specifiers, _) => specifiers
                .iter()
                .try_for_each(|specifier| self.add_export(specifier.exported, specifier.local.span.start)),
            Export::All(name, _) => name.map_or(Ok(()), |name| self.add_export(name, start)),
        }
    }

    fn add_export(&mut self, name: Name, offset: u32) -> Checked {
        if self.exported.insert(name) { Ok(()) } else { Err(self.about(name, offset, "is exported twice")) }
    }

    /// Runs once the module's scope holds all of its declarations.
    pub(super) fn require_exports_declared(&self, body: &[Statement]) -> Checked {
        let mut specifiers = body.iter().flat_map(|statement| match statement.kind {
            S::Export(Export::Local(specifiers)) => *specifiers,
            _ => &[],
        });
        match specifiers.find(|specifier| !self.declarations.has(specifier.local.name)) {
            Some(ExportSpecifier { local, .. }) => {
                Err(self.about(local.name, local.span.start, "is exported but not declared"))
            }
            None => Ok(()),
        }
    }
}

fn declared_by<'a>(declaration: &Statement<'a>) -> Vec<&'a Identifier> {
    let mut names = Vec::new();
    match declaration.kind {
        S::Function(Function { name, .. }) | S::Class(Class { name, .. }) => names.extend(name),
        S::Variables(variables) => {
            for declarator in variables.declarators {
                declarator.target.for_each_identifier(|name| names.push(name));
            }
        }
        _ => {}
    }
    names
}
