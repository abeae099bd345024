//! ES modules: loading a graph, linking it, and evaluating it. A module lives as long as its VM.
mod evaluate;
mod given;
mod link;
mod load;
mod namespace;

pub use load::{Loader, Source};
pub use namespace::NamespaceExotic;

use crate::heap::{
    AnyCell, Closure, Heap, List, NamespaceObject, PlainObject, PromiseObject, Raw, RawObject, Value, VariableBox,
};
use crate::interpreter::{Code, CodeData};
use crate::object::{Args, Native};
use crate::runtime::{Js, Script, Vm, promise};
use crate::string::names;
use hashbrown::HashMap;
use pellucid_lang::bytecode::{ConstantIndex, Export, Import, ModuleRequest};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

/// A module's place in `Modules::all`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModuleId(u32);

struct Module {
    script: Rc<Script>,
    /// Its `Code`, and once linked its closure. A module of given exports has undefined.
    function: RefCell<Value>,
    /// A `List` with a box for each top-level binding.
    cells: Value,
    /// A box for the namespace object, which is empty until something needs that.
    namespace: Value,
    meta: OnceCell<Value>,
    requests: Vec<ModuleRequest>,
    /// What each request led to, once the module's graph has been loaded.
    dependencies: OnceCell<Vec<ModuleId>>,
    imports: Vec<Import>,
    exports: HashMap<pellucid_lang::bytecode::Text, Export>,
    star_exports: Vec<u32>,
    hoisted_functions: Vec<(u32, ConstantIndex)>,
    given: Option<given::Given>,
    is_linked: Cell<bool>,
    evaluation: evaluate::State,
}

impl Module {
    fn cell<'h>(&self, index: u32, heap: &'h Heap) -> VariableBox<'h> {
        let compiled = || self.cells.raw(heap).expect::<List>().get(index as usize).expect();
        self.given.as_ref().map_or_else(compiled, |given| given.cell(index, heap))
    }

    fn namespace_if_made<'h>(&self, heap: &'h Heap) -> Option<NamespaceObject<'h>> {
        self.namespace.cast::<VariableBox>(heap)?.value().get().cast()
    }

    fn dependencies(&self) -> &[ModuleId] {
        self.dependencies.get().map_or(&[], Vec::as_slice)
    }
}

#[derive(Default)]
struct Modules {
    all: RefCell<Vec<Rc<Module>>>,
    by_name: RefCell<HashMap<Rc<str>, ModuleId>>,
    loader: RefCell<Option<Rc<dyn Loader>>>,
    async_order: Cell<u64>,
}

impl Heap {
    fn module(&self, id: ModuleId) -> Rc<Module> {
        Rc::clone(&self.local::<Modules>().all.borrow()[id.0 as usize])
    }

    /// Each module's name, the list of its variables, and the code whose captures name them.
    pub fn each_module_scope<'h>(&'h self, mut visit: impl FnMut(&str, AnyCell<'h>, Option<&'h CodeData>)) {
        for module in self.local::<Modules>().all.borrow().iter() {
            let function = module.function.borrow().raw(self);
            let code = function.cast::<Closure>().map(|closure| closure.code().get()).or_else(|| function.cast());
            visit(&module.script.url, module.cells.raw(self).expect(), code.map(Code::get));
        }
    }

    pub fn set_module_loader(&self, loader: Rc<dyn Loader>) {
        self.local::<Modules>().loader.replace(Some(loader));
    }
}

impl Vm {
    /// Loads and links a module's graph, and starts to evaluate it. The promise is for undefined, and counts
    /// as handled.
    pub fn run_module(&mut self, id: ModuleId) -> Js {
        let graph = self.load_graph(id)?;
        self.link_modules(&graph)?;
        self.evaluate_module(id)
    }
}

/// `import(specifier, options)`.
pub fn dynamic_import(referrer: &Rc<Script>, specifier: &Value, options: &Value, vm: &mut Vm) -> Js {
    static START: Native = Native::new("import", 0, start_import);
    let result = vm.new_promise();
    let request = specifier.to_js_string(vm).and_then(|specifier| Ok((specifier, wants_json(options, vm)?)));
    match request {
        Ok((specifier, is_json)) => {
            let words =
                [result.raw(vm).raw(), specifier.raw(vm).raw(), vm.string(&referrer.referrer).raw(), is_json.into()];
            vm.enqueue_call(vm.native_closure(&START, List::of(&words, vm)).raw(), None);
        }
        Err(throw) => promise::complete(&result, Err(throw), vm)?,
    }
    Ok(result.into())
}

fn wants_json(options: &Value, vm: &mut Vm) -> Js<bool> {
    let given = if options.is_undefined() {
        Value::undefined()
    } else {
        options.require_object(vm)?.get(&vm.key("with"), vm)?
    };
    let mut attributes = Vec::new();
    if !given.is_undefined() {
        let given = given.require_object(vm)?;
        let keys = given.enumerable_names(vm)?;
        for index in 0..keys.len(vm) {
            let key = keys.key(index, vm);
            let value = given.get(&key, vm)?;
            let text = value.as_string().ok_or_else(|| vm.is_not(&value, "a string"))?;
            attributes.push((key.key().describe(vm), text.raw(vm).to_rust(vm)));
        }
    }
    load::is_json(attributes.into_iter()).map_err(|message| vm.type_error(message))
}

fn start_import(_: &Value, _: &Args, vm: &mut Vm) -> Js {
    static FINISH: Native =
        Native::new("", 0, |_, _, vm| vm.namespace_of(ModuleId(vm.callee_data().as_int().unwrap_or(0) as u32)));
    let words = vm.callee_data().expect::<List>();
    let text = |index| words.get(index).expect::<crate::heap::RawString>().to_rust(vm);
    let (result, specifier, referrer, is_json) = (vm.root(words.get(0)), text(1), text(2), words.get(3) == Raw::TRUE);
    match vm.find_module(&specifier, &referrer, is_json).and_then(|id| Ok((id, vm.run_module(id)?))) {
        Ok((id, evaluated)) => {
            let finish = vm.native_closure(&FINISH, id.0).raw();
            evaluated.raw(vm).expect::<PromiseObject>().then(finish, Raw::UNDEFINED, result.raw(vm), vm);
        }
        Err(throw) => promise::complete(&result, Err(throw), vm)?,
    }
    Ok(Value::undefined())
}

/// `import.meta` of the module with this source.
pub fn import_meta(script: &Rc<Script>, vm: &mut Vm) -> Js {
    let modules = vm.local::<Modules>();
    let module = modules.by_name.borrow().get(&script.url).map(|&id| vm.module(id));
    let module = module.ok_or_else(|| vm.syntax_error("Cannot use 'import.meta' outside a module"))?;
    if module.meta.get().is_none() {
        let (meta, loader) = (vm.root(PlainObject::new(None::<RawObject>, vm)), modules.loader.borrow().clone());
        loader.map_or(Ok(()), |loader| loader.fill_meta(&script.url, &meta, vm))?;
        module.meta.get_or_init(|| meta);
    }
    Ok(module.meta.get().map_or_else(Value::undefined, |meta| meta.dup(vm)))
}

/// The name that `export *` leaves out.
fn is_default(name: &pellucid_lang::bytecode::Text, heap: &Heap) -> bool {
    heap.key_of_units(name.into()) == names::default
}
