//! Getting modules from the host, and compiling them.
use super::given::{Given, Maker};
use super::{Module, ModuleId, Modules};
use crate::builtins::{error, json};
use crate::heap::{Heap, List, Raw, RawObject, Value, VariableBox};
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
    /// JSON that is parsed already.
    JsonValue(Value),
    /// A function that gives `module.exports`, and the names that the file's source assigns.
    CommonJs(Value, Vec<String>),
}

impl Source {
    fn is_json(&self) -> bool {
        matches!(self, Source::Json(_) | Source::JsonValue(_))
    }
}

pub trait Loader {
    /// The one name of the module that `specifier` means in `referrer`.
    fn resolve(&self, specifier: &str, referrer: &str, vm: &mut Vm) -> Js<String>;
    fn load(&self, name: &str, vm: &mut Vm) -> Js<Source>;
    /// What errors and profiles call the module.
    fn file_name(&self, name: &str, vm: &mut Vm) -> Js<String>;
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
pub fn parse_json<'h>(file_name: &str, source: &str, heap: &'h Heap) -> Js<Raw<'h>> {
    let text = heap.try_string(source.strip_prefix('\u{FEFF}').unwrap_or(source))?;
    json::parse::value(text, heap).or_else(|throw| {
        let error = heap.catch(throw)?;
        let message = error.cast::<RawObject>(heap).and_then(|error| error.peek(names::message, heap));
        let message = message.map(|message| heap.describe(message)).unwrap_or_default();
        let position = message.rsplit_once("at position ").and_then(|(_, digits)| digits.parse().ok());
        let before = text.units(heap).slice(0..position.unwrap_or(text.len()).min(text.len()));
        let script = Script::new(file_name, source);
        let offset = script.source.floor_char_boundary(before.to_string().len());
        Err(heap.syntax_error_at(&script, offset as u32, &format!("{file_name}: {message}")))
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
            resolved: Default::default(),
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
    pub fn add_module(&mut self, name: &str, file_name: &str, source: Source) -> Js<ModuleId> {
        let mut given = Given::default();
        given.is_json = source.is_json();
        let script = |text: &str| Script::of_module(file_name, name, text);
        match source {
            Source::JavaScript(text) => return Ok(self.register(Module::compiled(script(&text), self)?)),
            Source::Json(text) => {
                given.export(names::default, &self.root(parse_json(file_name, &text, self)?), self);
                given.complete(self);
            }
            Source::JsonValue(value) => {
                given.export(names::default, &value, self);
                given.complete(self);
            }
            Source::Exports(object) => {
                given.export_properties(&object, self)?;
                given.complete(self);
            }
            Source::Deferred(function) => given.maker.set(Some(Maker::Exports(function))),
            Source::CommonJs(function, declared) => given.maker.set(Some(Maker::CommonJs(function, declared))),
        }
        Ok(self.register(Module { given: Some(given), ..Module::new(script(""), 0, self) }))
    }

    fn register(&self, module: Module) -> ModuleId {
        self.local::<Modules>().registry.borrow_mut().add(module)
    }

    /// The module that a specifier means, which is loaded if it is new.
    pub fn find_module(&mut self, specifier: &str, referrer: &str, wants_json: bool) -> Js<ModuleId> {
        // A loader may import modules itself.
        self.check_stack()?;
        let modules = self.local::<Modules>();
        let loader = modules.loader.borrow().clone();
        let name =
            loader.as_ref().map_or_else(|| Ok(specifier.into()), |loader| loader.resolve(specifier, referrer, self))?;
        let check_type = |is_json: bool, vm: &Vm| match wants_json && !is_json {
            true => Err(vm.type_error(format!("The module '{specifier}' is not JSON"))),
            false => Ok(()),
        };
        if let Some(known) = modules.registry.borrow().find(&name) {
            return check_type(self.module(known).given.as_ref().is_some_and(|given| given.is_json), self)
                .map(|()| known);
        }
        let Some(loader) = loader else {
            let message = format!("Cannot find module '{specifier}': this VM has no module loader");
            return Err(self.throw_error(&error::PROTOTYPE, &message));
        };
        let (source, file_name) = (loader.load(&name, self)?, loader.file_name(&name, self)?);
        check_type(source.is_json(), self)?;
        self.add_module(&name, &file_name, source)
    }

    /// Loads all that a module depends on, and gives those modules that are not linked yet.
    pub(super) fn load_graph(&mut self, root: ModuleId) -> Js<Vec<Rc<Module>>> {
        let (mut graph, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![(root, self.module(root))]);
        while let Some((id, module)) = pending.pop() {
            if module.is_linked.get() || !seen.insert(id) {
                continue;
            }
            if module.dependencies.get().is_none() {
                // The loader may replace a module that was found earlier, which must not be freed then.
                let (mut found, mut in_use) = (Vec::new(), Vec::new());
                for request in &module.requests {
                    let attributes = request.attributes.iter().map(|(key, value)| (key.to_string(), value.to_string()));
                    let wants_json = is_json(attributes)
                        .map_err(|why| self.syntax_error_at(&module.script, request.position, &why))?;
                    let dependency =
                        self.find_module(&request.specifier.to_string(), &module.script.referrer, wants_json)?;
                    found.push(dependency);
                    in_use.push(self.module(dependency));
                }
                module.dependencies.get_or_init(|| found);
            }
            // What `export *` passes on has to be known before linking.
            module.star_exports.iter().try_for_each(|&star| self.run_deferred(module.dependencies()[star as usize]))?;
            // Loading may have run code that imported this module.
            if !module.is_linked.get() {
                pending.extend(module.dependencies().iter().rev().map(|&id| (id, self.module(id))));
                graph.push(module);
            }
            self.poll()?;
        }
        Ok(graph)
    }
}
