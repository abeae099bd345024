//! Getting modules from the host, and compiling them.
use super::given::Given;
use super::{Module, ModuleId, Modules};
use crate::builtins::{error, json};
use crate::heap::{Heap, List, Raw, RawObject, Value, VariableBox};
use crate::object::Attributes;
use crate::runtime::{Js, Script, Vm};
use crate::string::names;
use hashbrown::HashSet;
use pellucid_lang::compiler::compile_module;
use std::rc::Rc;

pub enum Source {
    JavaScript(String),
    Json(String),
    /// An object, whose own enumerable properties are the exports.
    Exports(Value),
    /// A function that gives such an object.
    Deferred(Value),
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

/// A mistake is thrown with its place in the file, as one in JavaScript is.
fn parse_json<'h>(script: &Rc<Script>, heap: &'h Heap) -> Js<Raw<'h>> {
    let text = heap.try_string(&script.source)?;
    json::parse::value(text, heap).or_else(|throw| {
        let error = heap.catch(throw)?;
        let message = error.cast::<RawObject>(heap).and_then(|error| error.peek(names::message, heap));
        let message = message.map(|message| heap.describe(message)).unwrap_or_default();
        let position = message.rsplit_once("at position ").and_then(|(_, digits)| digits.parse().ok());
        let before = text.units(heap).slice(0..position.unwrap_or(text.len()).min(text.len()));
        let offset = script.source.floor_char_boundary(before.to_string().len());
        Err(heap.syntax_error_at(script, offset as u32, &message))
    })
}

impl Module {
    fn new(script: Rc<Script>, cell_count: usize, heap: &Heap) -> Module {
        let cells = List::from_iter((0..cell_count).map(|_| VariableBox::new(Raw::EMPTY, heap).raw()), heap);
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
            given: None,
            is_linked: false.into(),
            evaluation: Default::default(),
        }
    }

    fn compiled(script: Rc<Script>, heap: &Heap) -> Js<Module> {
        let compiled = heap.run_compiler(&script, script.source.len(), compile_module)?;
        let compiled = compiled.map_err(|diagnostic| heap.throw_diagnostic_in(&script, &diagnostic))?;
        let module = Module::new(Rc::clone(&script), compiled.function.info.captures.len(), heap);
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
}

impl Vm {
    /// Compiles a module, and makes it the one that its name stands for.
    pub fn add_module(&mut self, name: &str, source: Source) -> Js<ModuleId> {
        let given = Given::default();
        let compiled = match source {
            Source::JavaScript(text) => Some(Module::compiled(Script::new(name, &text), self)?),
            Source::Json(text) => {
                let (value, exports) = (parse_json(&Script::new(name, &text), self)?, self.new_object());
                exports.put(names::default, value, Attributes::ALL, self);
                given.complete(&self.root(exports), self).map(|()| None)?
            }
            Source::Exports(object) => given.complete(&object, self).map(|()| None)?,
            Source::Deferred(maker) => {
                given.maker.set(Some(maker));
                None
            }
        };
        let module =
            compiled.unwrap_or_else(|| Module { given: Some(given), ..Module::new(Script::new(name, ""), 0, self) });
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
            // What `export *` passes on has to be known before linking.
            module.star_exports.iter().try_for_each(|&star| self.run_deferred(module.dependencies()[star as usize]))?;
            pending.extend(module.dependencies().iter().rev());
            graph.push(id);
            self.poll()?;
        }
        Ok(graph)
    }
}
