//! Modules whose exports the host gives: JSON, its own libraries, and CommonJS.
//!
//! The names of a deferred one are not known until it has run, which is after linking. So every name that is asked
//! for gets a box, and importers check their names again before they start.
use super::{ModuleId, ModuleTable, Namespaces};
use crate::agent::{Agent, Completion};
use crate::cells::{Key, Object, RawString, VariableBox};
use crate::gc::{List, Raw, Value};
use crate::object::{Calling, InternalMethods, KeyConversions, ListedKeys, TypeChecks, read_lazy_export};
use crate::string::Ropes;
use crate::upcalls::Vm;
use easy_ext::ext;
use hashbrown::HashMap;
use pellucid_lang::bytecode::Text;
use std::cell::{Cell, RefCell};

/// A function that is called when the module's turn to run comes.
pub(super) enum Maker {
    /// It gives an object of exports.
    Exports(Value),
    /// It gives `module.exports`. The names are those that the file's source assigns.
    CommonJs(Value, Vec<String>),
}

#[derive(Default)]
pub(super) struct Synthetic {
    /// Taken while it is running, and once it has run.
    pub maker: Cell<Option<Maker>>,
    pub is_json: bool,
    is_complete: Cell<bool>,
    boxes: RefCell<Vec<Value>>,
    positions: RefCell<HashMap<Text, u32>>,
    /// By position, a `List` of the box, the object and the name of each export that a getter provides. The box is
    /// empty until something uses that export, because such a getter may load files or print a warning.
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
    pub fn cell<'h>(&self, position: u32, agent: &'h Agent) -> VariableBox<'h> {
        self.boxes.borrow()[position as usize].raw(agent).expect()
    }

    /// What `read_lazy_export` takes, if a getter provides this export.
    pub fn lazy_export(&self, position: u32, agent: &Agent) -> Option<Value> {
        self.lazy_exports.borrow().get(&position).map(|lazy| lazy.dup(agent))
    }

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

    pub fn names(&self) -> Vec<Text> {
        self.positions.borrow().keys().filter(|_| self.is_complete.get()).cloned().collect()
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

    /// Forgets the names that were asked for but not exported.
    pub fn complete(&self, agent: &Agent) {
        self.positions.borrow_mut().retain(|_, position| {
            !self.cell(*position, agent).value().get().is_empty() || self.lazy_exports.borrow().contains_key(position)
        });
        self.is_complete.set(true);
    }

    fn make(&self, maker: &Maker, vm: &mut Vm) -> Completion<()> {
        let (Maker::Exports(function) | Maker::CommonJs(function, _)) = maker;
        let made = function.call(&Value::undefined(), &[], vm)?;
        // So far, only names that are imported have boxes.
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
        module.namespace_if_made(self).map_or(Ok(()), |namespace| self.fill_namespace(id, namespace))
    }
}
