//! Modules whose exports the host gives: JSON, its own libraries, and CommonJS.
//!
//! The names of a deferred one are not known until it has run, which is after linking. So every name that is asked
//! for gets a box, and importers check their names again before they start.
use super::ModuleId;
use crate::heap::{Heap, List, Object, Raw, RawString, Value, VariableBox};
use crate::object::Key;
use crate::runtime::{Js, Vm};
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
pub(super) struct Given {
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

fn text_of(key: Key, heap: &Heap) -> Text {
    let units = key.to_raw(heap).expect::<RawString>().units(heap);
    if units.fits_latin1() {
        Text::Latin1(units.iter().map(|unit| unit as u8).collect())
    } else {
        Text::Utf16(units.iter().collect())
    }
}

impl Given {
    pub fn cell<'h>(&self, position: u32, heap: &'h Heap) -> VariableBox<'h> {
        self.boxes.borrow()[position as usize].raw(heap).expect()
    }

    /// What `Vm::read_lazy_export` takes, if a getter provides this export.
    pub fn lazy_export(&self, position: u32, heap: &Heap) -> Option<Value> {
        self.lazy_exports.borrow().get(&position).map(|lazy| lazy.dup(heap))
    }

    pub fn position_of(&self, name: &Text, heap: &Heap) -> Option<u32> {
        if self.is_complete.get() { self.positions.borrow().get(name).copied() } else { Some(self.reserve(name, heap)) }
    }

    pub fn is_complete(&self) -> bool {
        self.is_complete.get()
    }

    pub fn names(&self) -> Vec<Text> {
        self.positions.borrow().keys().filter(|_| self.is_complete.get()).cloned().collect()
    }

    fn reserve(&self, name: &Text, heap: &Heap) -> u32 {
        *self.positions.borrow_mut().entry(name.clone()).or_insert_with(|| {
            let mut boxes = self.boxes.borrow_mut();
            boxes.push(heap.root(VariableBox::new(Raw::EMPTY, heap)));
            boxes.len() as u32 - 1
        })
    }

    pub fn export(&self, key: Key, value: &Value, heap: &Heap) {
        self.cell(self.reserve(&text_of(key, heap), heap), heap).value().set(value.raw(heap), heap);
    }

    pub fn export_lazily(&self, key: Key, object: &Object, heap: &Heap) {
        let position = self.reserve(&text_of(key, heap), heap);
        let cell = self.cell(position, heap);
        cell.value().set(Raw::EMPTY, heap);
        let lazy = List::of(&[cell.raw(), object.raw(heap).raw(), key.to_raw(heap)], heap);
        self.lazy_exports.borrow_mut().insert(position, heap.root(lazy));
    }

    /// Exports the object's own enumerable properties.
    pub fn export_properties(&self, exports: &Value, vm: &mut Vm) -> Js<()> {
        let exports = exports.require_object(vm)?;
        let keys = exports.enumerable_names(vm)?;
        for index in 0..keys.len(vm) {
            let key = keys.key(index, vm);
            self.export(key.key(), &exports.get(&key, vm)?, vm);
        }
        Ok(())
    }

    /// Forgets the names that were asked for but not exported.
    pub fn complete(&self, heap: &Heap) {
        self.positions.borrow_mut().retain(|_, position| {
            !self.cell(*position, heap).value().get().is_empty() || self.lazy_exports.borrow().contains_key(position)
        });
        self.is_complete.set(true);
    }

    fn make(&self, maker: &Maker, vm: &mut Vm) -> Js<()> {
        let (Maker::Exports(function) | Maker::CommonJs(function, _)) = maker;
        let made = function.call(&Value::undefined(), &[], vm)?;
        // So far, only names that are imported have boxes.
        let imported = self.boxes.borrow().len() as u32;
        match maker {
            Maker::Exports(_) => self.export_properties(&made, vm)?,
            Maker::CommonJs(_, declared) => self.export_commonjs(&made, declared, vm)?,
        }
        for position in 0..imported {
            self.lazy_export(position, vm).iter().try_for_each(|lazy| vm.read_lazy_export(lazy).map(drop))?;
        }
        self.complete(vm);
        Ok(())
    }
}

impl Vm {
    /// Runs a deferred module if it has not run. Any other module is left alone.
    pub(super) fn run_deferred(&mut self, id: ModuleId) -> Js<()> {
        let module = self.module(id);
        let Some((given, maker)) = module.given.as_ref().and_then(|given| Some((given, given.maker.take()?))) else {
            return Ok(());
        };
        given.make(&maker, self).inspect_err(|_| given.maker.set(Some(maker)))?;
        module.namespace_if_made(self).map_or(Ok(()), |namespace| self.fill_namespace(id, namespace))
    }

    /// Runs the export's getter the first time. As in node, one that throws gives undefined.
    pub(super) fn read_lazy_export(&mut self, lazy: &Value) -> Js {
        let [cell, object, name] = [0, 1, 2].map(|index| self.root(lazy.raw(self).expect::<List>().get(index)));
        if cell.raw(self).expect::<VariableBox>().value().get().is_empty() {
            let read = object.get_property(&name.to_key(self)?, self);
            let value = read.or_else(|throw| self.catch(throw).map(|_| Value::undefined()))?;
            cell.raw(self).expect::<VariableBox>().value().set(value.raw(self), self);
        }
        Ok(self.root(cell.raw(self).expect::<VariableBox>().value().get()))
    }
}
