//! Modules whose exports come from the host: JSON, built-in libraries and CommonJS files.
//!
//! A deferred module runs after linking, and its full list of names is not known until then. Linking therefore reserves
//! a box for every name that is imported from it, and each importer checks its names again just before it runs.
use super::{ModuleId, ModuleTable, Namespaces};
use crate::agent::{Agent, Completion};
use crate::cells::{Key, Object, RawString, VariableBox};
use crate::gc::{List, Raw, Value};
use crate::object::{Calling, InternalMethods, KeyConversions, Keys, ListedKeys, TypeChecks, read_lazy_export};
use crate::string::Ropes;
use crate::upcalls::Vm;
use easy_ext::ext;
use hashbrown::{HashMap, HashSet};
use pellucid_lang::bytecode::Text;
use std::cell::{Cell, RefCell};

/// The host function that runs a deferred module. It is called when evaluation reaches the module.
pub(super) enum Maker {
    /// Returns an object of exports.
    Exports(Value),
    /// Returns `module.exports`. The names are the exports that the file's source declares.
    CommonJs(Value, Vec<String>),
}

#[derive(Default)]
pub(super) struct Synthetic {
    /// `None` while the module is running, and after it has run.
    pub maker: Cell<Option<Maker>>,
    pub is_json: bool,
    /// For a CommonJS file, the exports that its source declares.
    declared: Option<HashSet<Text>>,
    /// Whether all the exports are known.
    is_complete: Cell<bool>,
    boxes: RefCell<Vec<Value>>,
    positions: RefCell<HashMap<Text, u32>>,
    /// The exports that are read on first use, because their getters may load files or print warnings. Each is a
    /// `List` of the export's box, the object and the name, keyed by the box's position. The box is empty until then.
    lazy_exports: RefCell<HashMap<u32, Value>>,
}

fn text_of(key: Key, agent: &Agent) -> Text {
    let units = key.to_raw(agent).expect::<RawString>().units(agent);
    if units.fits_latin1() {
        Text::Latin1(units.iter().map(|unit| unit as u8).collect())
    } else {
        Text::Utf16(units.iter().collect())
    }
}

impl Synthetic {
    /// Makes this the deferred module of a CommonJS file.
    pub fn defer_commonjs(&mut self, run: Value, mut names: Vec<String>, agent: &Agent) {
        let mut declared = HashSet::new();
        names.retain(|name| declared.insert(text_of(agent.key(name).key(), agent)));
        self.declared = Some(declared);
        self.maker.set(Some(Maker::CommonJs(run, names)));
    }

    pub fn is_commonjs(&self) -> bool {
        self.declared.is_some()
    }

    /// Whether the name is one that only running the CommonJS file could reveal.
    pub fn is_undeclared(&self, name: &Text) -> bool {
        self.declared.as_ref().is_some_and(|declared| !declared.contains(name))
    }

    pub fn declares_key(&self, key: Key, agent: &Agent) -> bool {
        !self.is_undeclared(&text_of(key, agent))
    }

    pub fn cell<'h>(&self, position: u32, agent: &'h Agent) -> VariableBox<'h> {
        self.boxes.borrow()[position as usize].raw(agent).expect()
    }

    /// The argument for `read_lazy_export`, if this export is read on first use.
    pub fn lazy_export(&self, position: u32, agent: &Agent) -> Option<Value> {
        self.lazy_exports.borrow().get(&position).map(|lazy| lazy.dup(agent))
    }

    /// The position of the export's box. Until all the exports are known, any name gets one.
    pub fn position_of(&self, name: &Text, agent: &Agent) -> Option<u32> {
        if self.is_complete.get() {
            self.positions.borrow().get(name).copied()
        } else {
            Some(self.reserve(name, agent))
        }
    }

    pub fn is_complete(&self) -> bool {
        self.is_complete.get()
    }

    /// The exports that are known so far.
    pub fn names(&self) -> Vec<Text> {
        match self.is_complete.get() {
            true => self.positions.borrow().keys().cloned().collect(),
            false => self.declared.iter().flatten().cloned().collect(),
        }
    }

    fn reserve(&self, name: &Text, agent: &Agent) -> u32 {
        *self.positions.borrow_mut().entry(name.clone()).or_insert_with(|| {
            let mut boxes = self.boxes.borrow_mut();
            boxes.push(agent.root(VariableBox::new(Raw::EMPTY, agent)));
            boxes.len() as u32 - 1
        })
    }

    pub fn export(&self, key: Key, value: &Value, agent: &Agent) {
        self.cell(self.reserve(&text_of(key, agent), agent), agent).value().set(value.raw(agent), agent);
    }

    pub fn export_lazily(&self, key: Key, object: &Object, agent: &Agent) {
        let position = self.reserve(&text_of(key, agent), agent);
        let cell = self.cell(position, agent);
        cell.value().set(Raw::EMPTY, agent);
        let lazy = List::of(&[cell.raw(), object.raw(agent).raw(), key.to_raw(agent)], agent);
        self.lazy_exports.borrow_mut().insert(position, agent.root(lazy));
    }

    /// Exports the object's own enumerable properties.
    pub fn export_properties(&self, exports: &Value, vm: &mut Vm) -> Completion<()> {
        let exports = exports.require_object(vm)?;
        let keys = exports.enumerable_names(vm)?;
        for index in 0..keys.len(vm) {
            let key = keys.key(index, vm);
            self.export(key.key(), &exports.get(&key, vm)?, vm);
        }
        Ok(())
    }

    /// Marks the exports as known, and drops the names that were imported but not exported.
    pub fn complete(&self, agent: &Agent) {
        self.positions.borrow_mut().retain(|_, position| {
            !self.cell(*position, agent).value().get().is_empty() || self.lazy_exports.borrow().contains_key(position)
        });
        self.is_complete.set(true);
    }

    fn make(&self, maker: &Maker, vm: &mut Vm) -> Completion<()> {
        let (Maker::Exports(function) | Maker::CommonJs(function, _)) = maker;
        let made = function.call(&Value::undefined(), &[], vm)?;
        // The boxes that exist at this point are those that linking reserved for importers.
        let imported = self.boxes.borrow().len() as u32;
        match maker {
            Maker::Exports(_) => self.export_properties(&made, vm)?,
            Maker::CommonJs(_, declared) => self.export_commonjs(&made, declared, vm)?,
        }
        for position in 0..imported {
            self.lazy_export(position, vm).iter().try_for_each(|lazy| read_lazy_export(lazy, vm).map(drop))?;
        }
        self.complete(vm);
        Ok(())
    }
}

#[ext(DeferredModules)]
impl Vm {
    /// Runs a deferred module if it has not run. Any other module is left alone.
    pub fn run_deferred(&mut self, id: ModuleId) -> Completion<()> {
        let module = self.module(id);
        let Some((synthetic, maker)) =
            module.synthetic.as_ref().and_then(|synthetic| Some((synthetic, synthetic.maker.take()?)))
        else {
            return Ok(());
        };
        synthetic.make(&maker, self).inspect_err(|_| synthetic.maker.set(Some(maker)))?;
        self.update_namespace(id)
    }
}
