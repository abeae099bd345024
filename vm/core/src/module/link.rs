//! Connecting imports to exports. Every box exists from loading on, so the order of modules does not matter.
use super::{Module, ModuleId, ModuleTable, Namespaces, is_default};
use crate::abstract_ops::Compiling;
use crate::agent::{Completion, Safepoints};
use crate::cells::VariableBox;
use crate::code::{Closure, Code, CodeCell};
use crate::gc::{List, Raw, Value};
use crate::interpreter::prepare;
use crate::object::read_lazy_export;
use crate::upcalls::Vm;
use easy_ext::ext;
use hashbrown::HashSet;
use pellucid_lang::bytecode::{CaptureSource, ExportSource, Text};
use std::rc::Rc;

/// What `ResolveExport` finds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Resolution {
    Cell(ModuleId, u32),
    Namespace(ModuleId),
    Missing,
    Ambiguous,
}

#[ext(ResolvingExports)]
impl Vm {
    pub fn resolve_export(
        &self,
        id: ModuleId,
        name: &Text,
        visited: &mut HashSet<(ModuleId, Text)>,
    ) -> Completion<Resolution> {
        self.check_stack()?;
        self.poll_without_collecting()?;
        if !visited.insert((id, name.clone())) {
            return Ok(Resolution::Missing);
        }
        let module = self.module(id);
        if let Some(synthetic) = &module.synthetic {
            return Ok(synthetic
                .position_of(name, self)
                .map_or(Resolution::Missing, |cell| Resolution::Cell(id, cell)));
        }
        if let Some(&known) = module.resolved.borrow().get(name) {
            return Ok(known);
        }
        let requested = |request: u32| module.dependencies()[request as usize];
        match module.exports.get(name).map(|export| &export.source) {
            Some(ExportSource::Indirect { request, name: Some(name) }) => {
                return self.resolve_export(requested(*request), name, visited);
            }
            Some(ExportSource::Indirect { request, name: None }) => {
                return Ok(Resolution::Namespace(requested(*request)));
            }
            Some(&ExportSource::Local(cell)) => return Ok(Resolution::Cell(id, cell)),
            None if is_default(name, self) => return Ok(Resolution::Missing),
            None => {}
        }
        let mut found = Resolution::Missing;
        for &request in &module.star_exports {
            match self.resolve_export(requested(request), name, visited)? {
                Resolution::Missing => {}
                other if other != Resolution::Ambiguous && [Resolution::Missing, other].contains(&found) => {
                    found = other
                }
                _ => return Ok(Resolution::Ambiguous),
            }
        }
        Ok(found)
    }

    pub fn box_of(&self, resolution: Resolution) -> Completion<Option<VariableBox<'_>>> {
        Ok(match resolution {
            Resolution::Cell(id, cell) => Some(self.module(id).cell(cell, self)),
            Resolution::Namespace(id) => self.namespace_of(id).map(|_| self.module(id).namespace.cast(self))?,
            Resolution::Missing | Resolution::Ambiguous => None,
        })
    }

    pub fn lazy_export(&self, resolution: Resolution) -> Option<Value> {
        let Resolution::Cell(id, cell) = resolution else { return None };
        self.module(id).synthetic.as_ref()?.lazy_export(cell, self)
    }

    /// Gives the lazy exports that it imports, which must be read before it runs.
    pub fn connect(&self, module: &Module) -> Completion<Vec<Value>> {
        let mut lazy_exports = Vec::new();
        for export in module.exports.values() {
            if let ExportSource::Indirect { request, name } = &export.source {
                let resolution = self.require_binding(module, *request, name, export.position)?;
                // A module that has yet to give its exports may turn out to lack the name.
                if !matches!(resolution, Resolution::Cell(id, _) if self.module(id).synthetic.as_ref().is_some_and(|synthetic| !synthetic.is_complete()))
                {
                    module.resolved.borrow_mut().insert(export.name.clone(), resolution);
                }
            }
        }
        for import in &module.imports {
            let resolution = self.require_binding(module, import.request, &import.name, import.position)?;
            lazy_exports.extend(self.lazy_export(resolution));
            let cell = self.box_of(resolution)?;
            module.cells.raw(self).expect::<List>().set(
                import.box_index as usize,
                cell.map_or(Raw::EMPTY, VariableBox::raw),
                self,
            );
        }
        module.function.borrow().cast::<Code>(self).map_or(Ok(()), |code| prepare(code, self))?;
        Ok(lazy_exports)
    }
}

#[ext]
impl Vm {
    /// What an import or a re-export of `module` refers to, or the SyntaxError that says why there is nothing.
    fn require_binding(
        &self,
        module: &Module,
        request: u32,
        name: &Option<Text>,
        position: u32,
    ) -> Completion<Resolution> {
        let (target, specifier) =
            (module.dependencies()[request as usize], &module.requests[request as usize].specifier);
        let Some(name) = name else { return Ok(Resolution::Namespace(target)) };
        let problem = match self.resolve_export(target, name, &mut HashSet::new())? {
            Resolution::Missing => "does not provide an export named",
            Resolution::Ambiguous => "contains conflicting star exports for the name",
            found => return Ok(found),
        };
        Err(self.syntax_error_at(
            &module.script,
            position,
            &format!("The requested module '{specifier}' {problem} '{name}'"),
        ))
    }

    fn instantiate(&self, module: &Module) {
        module.is_linked.set(true);
        let Some(code) = module.function.borrow().cast::<Code>(self) else { return };
        for &(cell, constant) in &module.hoisted_functions {
            let inner = code.constant(constant).expect::<Code>();
            let function = Closure::new(
                inner,
                |index| match inner.get().info.captures[index].source {
                    CaptureSource::Outer(cell) => module.cell(cell, self).raw(),
                    _ => unreachable!("a hoisted function captures only cells"),
                },
                self,
            );
            module.cell(cell, self).value().set(function.raw(), self);
        }
        module.function.replace(self.root(Closure::new(code, |cell| module.cell(cell as u32, self).raw(), self)));
    }
}

#[ext(LinkingModules)]
impl Vm {
    /// Links all of these modules, or none.
    pub fn link_modules(&mut self, graph: &[Rc<Module>]) -> Completion<()> {
        let mut lazy_exports = Vec::new();
        for module in graph.iter().rev().filter(|module| !module.is_linked.get()) {
            lazy_exports.extend(self.connect(module)?);
            self.poll()?;
        }
        graph.iter().for_each(|module| self.instantiate(module));
        lazy_exports.iter().try_for_each(|lazy| read_lazy_export(lazy, self).map(drop))
    }
}
