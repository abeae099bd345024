//! Links each import to the box of the export that it names. The boxes exist as soon as their modules are loaded, so
//! modules can be linked in any order.
use super::synthetic::Synthetic;
use super::{DeferredModules, Module, ModuleId, ModuleTable, Namespaces, is_default};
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

/// The result of `ResolveExport`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Resolution {
    Cell(ModuleId, u32),
    Namespace(ModuleId),
    Missing,
    Ambiguous,
}

/// Which exports of a CommonJS file an `export *` passes on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum StarNames {
    /// Those that its source declares, as in node.
    Declared,
    /// Also those that were found by running it.
    All,
}

type Visited = HashSet<(ModuleId, Text, StarNames)>;

#[ext(ResolvingExports)]
impl Vm {
    pub fn resolve_export(&self, id: ModuleId, name: &Text) -> Completion<Resolution> {
        self.resolve_named(id, name, &mut HashSet::new())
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

    /// Points the module's imports at their boxes. Returns the lazy exports among them, which must be read before the
    /// module runs.
    pub fn connect(&self, module: &Module) -> Completion<Vec<Value>> {
        let mut lazy_exports = Vec::new();
        for export in module.exports.values() {
            if let ExportSource::Indirect { request, name } = &export.source {
                let resolution = self.require_binding(module, *request, name, export.position)?;
                // A deferred module that has not run may turn out to lack the name, so that result is not cached.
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
    /// Runs the CommonJS files behind an `export *` ahead of their turn, if `module` asks for a name that nothing
    /// declares. Only running them can show which one has it.
    fn discover_missing_names(&mut self, module: &Module) -> Completion<()> {
        let reexports = module.exports.values().filter_map(|export| match &export.source {
            ExportSource::Indirect { request, name } => Some((*request, name)),
            ExportSource::Local(_) => None,
        });
        for (request, name) in module.imports.iter().map(|import| (import.request, &import.name)).chain(reexports) {
            let target = module.dependencies()[request as usize];
            if let Some(name) = name
                && self.resolve_export(target, name)? == Resolution::Missing
            {
                self.run_star_targets(target)?;
            }
        }
        Ok(())
    }

    /// Runs each deferred module that `root` re-exports with `export *`, directly or through other modules.
    fn run_star_targets(&mut self, root: ModuleId) -> Completion<()> {
        let (mut seen, mut pending) = (HashSet::new(), vec![root]);
        while let Some(module) = pending.pop().map(|id| self.module(id)) {
            let requested = |request: u32| module.dependencies()[request as usize];
            module.star_exports.iter().try_for_each(|&request| self.run_deferred(requested(request)))?;
            pending.extend(module.reexported_requests().map(requested).filter(|&id| seen.insert(id)));
        }
        Ok(())
    }

    /// An undeclared CommonJS export is only a fallback, so it never hides a declared export or conflicts with one.
    fn resolve_named(&self, id: ModuleId, name: &Text, visited: &mut Visited) -> Completion<Resolution> {
        if visited.contains(&(id, name.clone(), StarNames::Declared)) {
            return Ok(Resolution::Missing);
        }
        match self.search_exports(id, name, StarNames::Declared, visited)? {
            Resolution::Missing => self.search_exports(id, name, StarNames::All, visited),
            found => Ok(found),
        }
    }

    /// `ResolveExport`.
    fn search_exports(
        &self,
        id: ModuleId,
        name: &Text,
        stars: StarNames,
        visited: &mut Visited,
    ) -> Completion<Resolution> {
        self.check_stack()?;
        self.poll_without_collecting()?;
        if !visited.insert((id, name.clone(), stars)) {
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
                return self.resolve_named(requested(*request), name, visited);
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
            let target = self.module(requested(request));
            let is_hidden = |synthetic: &Synthetic| {
                synthetic.is_undeclared(name) && (stars == StarNames::Declared || !synthetic.is_complete())
            };
            if target.synthetic.as_ref().is_some_and(is_hidden) {
                continue;
            }
            match self.search_exports(requested(request), name, stars, visited)? {
                Resolution::Missing => {}
                other if other != Resolution::Ambiguous && [Resolution::Missing, other].contains(&found) => {
                    found = other
                }
                _ => return Ok(Resolution::Ambiguous),
            }
        }
        Ok(found)
    }

    /// Resolves an import or a re-export of `module`. Throws a SyntaxError if the name is missing or ambiguous.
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
        let problem = match self.resolve_export(target, name)? {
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
    /// Links all of these modules. If one fails, none is marked as linked.
    pub fn link_modules(&mut self, graph: &[Rc<Module>]) -> Completion<()> {
        let mut lazy_exports = Vec::new();
        let has_commonjs = graph.iter().any(|module| module.synthetic.as_ref().is_some_and(Synthetic::is_commonjs));
        for module in graph.iter().rev().filter(|module| !module.is_linked.get()) {
            if has_commonjs {
                self.discover_missing_names(module)?;
            }
            lazy_exports.extend(self.connect(module)?);
            self.poll()?;
        }
        graph.iter().for_each(|module| self.instantiate(module));
        lazy_exports.iter().try_for_each(|lazy| read_lazy_export(lazy, self).map(drop))
    }
}
