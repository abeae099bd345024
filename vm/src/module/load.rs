//! Getting modules from the host, and compiling them.
use super::{Module, ModuleId, Modules};
use crate::builtins::{error, json};
use crate::heap::{Heap, List, Raw, RawString, Value, VariableBox};
use crate::runtime::{Js, Script, Vm};
use crate::string::Units;
use hashbrown::HashSet;
use pellucid_lang::bytecode::{Export, ExportSource, Text};
use pellucid_lang::compiler::compile_module;
use std::rc::Rc;

pub enum Source {
    JavaScript(String),
    Json(String),
    /// An object, whose own enumerable properties are the exports.
    Exports(Value),
}

pub trait Loader {
    /// The one name of the module that `specifier` means in `referrer`.
    fn resolve(&self, specifier: &str, referrer: &str, vm: &mut Vm) -> Js<String>;
    fn load(&self, name: &str, vm: &mut Vm) -> Js<Source>;
    fn fill_meta(&self, name: &str, meta: &Value, vm: &mut Vm) -> Js<()>;
}

/// Whether import attributes ask for JSON, or why they cannot be met.
pub(super) fn is_json(mut attributes: impl Iterator<Item = (String, String)>) -> Result<bool, String> {
    attributes.try_fold(false, |_, (key, value)| match (key.as_str(), value.as_str()) {
        ("type", "json") => Ok(true),
        _ => Err(format!("The import attribute {key}: \"{value}\" is not supported")),
    })
}

fn text_of(units: Units) -> Text {
    if units.fits_latin1() {
        Text::Latin1(units.iter().map(|unit| unit as u8).collect())
    } else {
        Text::Utf16(units.iter().collect())
    }
}

impl Module {
    fn new<'h>(script: Rc<Script>, values: impl ExactSizeIterator<Item = Raw<'h>>, heap: &'h Heap) -> Module {
        let cells = List::new(values.len(), heap);
        values.enumerate().for_each(|(index, value)| cells.set(index, VariableBox::new(value, heap).raw(), heap));
        Module {
            script,
            function: Value::undefined().into(),
            cells: heap.root(cells),
            namespace: heap.root(VariableBox::new(Raw::EMPTY, heap)),
            meta: Default::default(),
            requests: Vec::new(),
            dependencies: Default::default(),
            imports: Vec::new(),
            exports: Default::default(),
            star_exports: Vec::new(),
            hoisted_functions: Vec::new(),
            is_linked: false.into(),
            evaluation: Default::default(),
        }
    }

    fn compiled(script: Rc<Script>, heap: &Heap) -> Js<Module> {
        let compiled = heap.run_compiler(&script, script.source.len(), compile_module)?;
        let compiled = compiled.map_err(|diagnostic| heap.throw_diagnostic_in(&script, &diagnostic))?;
        let module = Module::new(Rc::clone(&script), compiled.function.info.captures.iter().map(|_| Raw::EMPTY), heap);
        compiled.variables.iter().for_each(|&cell| module.cell(cell, heap).value().set(Raw::UNDEFINED, heap));
        Ok(Module {
            function: heap.root(heap.new_code(compiled.function, &script)).into(),
            requests: compiled.requests,
            imports: compiled.imports,
            exports: compiled.exports.into_iter().map(|export| (export.name.clone(), export)).collect(),
            star_exports: compiled.star_exports,
            hoisted_functions: compiled.hoisted_functions,
            ..module
        })
    }

    fn of_exports(name: &str, exports: Vec<(Text, Value)>, heap: &Heap) -> Module {
        let module = Module::new(Script::new(name, ""), exports.iter().map(|(_, value)| value.raw(heap)), heap);
        let export = |(cell, (name, _)): (u32, (Text, Value))| {
            (name.clone(), Export { name, source: ExportSource::Cell(cell), position: 0 })
        };
        Module { exports: (0..).zip(exports).map(export).collect(), ..module }
    }
}

impl Vm {
    /// Compiles a module, and makes it the one that its name stands for.
    pub fn add_module(&mut self, name: &str, source: Source) -> Js<ModuleId> {
        let without_mark = |text: &str| Box::<str>::from(text.strip_prefix('\u{FEFF}').unwrap_or(text));
        let module = match source {
            Source::JavaScript(text) => Module::compiled(Script::new(name, without_mark(&text)), self)?,
            Source::Json(text) => {
                let value = self.root(json::parse::value(self.try_string(&without_mark(&text))?, self)?);
                Module::of_exports(name, vec![(text_of(Units::Latin1(b"default")), value)], self)
            }
            Source::Exports(object) => {
                let (object, mut exports) = (object.require_object(self)?, Vec::new());
                let keys = object.own_keys(self)?;
                for index in 0..keys.len(self) {
                    let key = keys.key(index, self);
                    if !key.key().is_symbol() && object.own_is_enumerable(key.key(), self)? == Some(true) {
                        let name = text_of(key.key().to_raw(self).expect::<RawString>().units(self));
                        exports.push((name, object.get(&key, self)?));
                    }
                }
                Module::of_exports(name, exports, self)
            }
        };
        let modules = self.local::<Modules>();
        let id = ModuleId(modules.all.borrow().len() as u32);
        modules.by_name.borrow_mut().insert(Rc::clone(&module.script.url), id);
        modules.all.borrow_mut().push(Rc::new(module));
        Ok(id)
    }

    /// The module that a specifier means, which is loaded if it is new.
    pub fn find_module(&mut self, specifier: &str, referrer: &str, wants_json: bool) -> Js<ModuleId> {
        let modules = self.local::<Modules>();
        let loader = modules.loader.borrow().clone();
        let name =
            loader.as_ref().map_or_else(|| Ok(specifier.into()), |loader| loader.resolve(specifier, referrer, self))?;
        if let Some(&known) = modules.by_name.borrow().get(name.as_str()) {
            return Ok(known);
        }
        let missing = || {
            self.throw_error(
                &error::PROTOTYPE,
                &format!("Cannot find module '{specifier}': this VM has no module loader"),
            )
        };
        let source = loader.ok_or_else(missing)?.load(&name, self)?;
        if wants_json && !matches!(source, Source::Json(_)) {
            return Err(self.type_error(format!("The module '{specifier}' is not JSON")));
        }
        self.add_module(&name, source)
    }

    /// Loads all that a module depends on, and gives those modules that are not linked yet.
    pub(super) fn load_graph(&mut self, root: ModuleId) -> Js<Vec<ModuleId>> {
        let (mut graph, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![root]);
        while let Some(id) = pending.pop() {
            let module = self.module(id);
            if module.is_linked.get() || !seen.insert(id) {
                continue;
            }
            if module.dependencies.get().is_none() {
                let mut found = Vec::new();
                for request in &module.requests {
                    let attributes = request.attributes.iter().map(|(key, value)| (key.to_string(), value.to_string()));
                    let wants_json = is_json(attributes)
                        .map_err(|why| self.syntax_error_at(&module.script, request.position, &why))?;
                    found.push(self.find_module(&request.specifier.to_string(), &module.script.url, wants_json)?);
                }
                module.dependencies.get_or_init(|| found);
            }
            pending.extend(module.dependencies().iter().rev());
            graph.push(id);
            self.poll()?;
        }
        Ok(graph)
    }
}
