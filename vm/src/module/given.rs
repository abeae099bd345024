//! Modules whose exports the host gives: JSON, its own libraries, and CommonJS.
//!
//! The names of a deferred one are not known until it has run, which is after linking. So every name that is asked
//! for gets a box, and importers check their names again before they start.
use super::ModuleId;
use crate::heap::{Heap, Raw, RawString, Value, VariableBox};
use crate::runtime::{Js, Vm};
use crate::string::Units;
use hashbrown::HashMap;
use pellucid_lang::bytecode::Text;
use std::cell::{Cell, RefCell};

#[derive(Default)]
pub(super) struct Given {
    /// The function that gives the exports, unless it is running or has run.
    pub maker: Cell<Option<Value>>,
    is_complete: Cell<bool>,
    boxes: RefCell<Vec<Value>>,
    positions: RefCell<HashMap<Text, u32>>,
}

fn text_of(units: Units) -> Text {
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

    pub fn position_of(&self, name: &Text, heap: &Heap) -> Option<u32> {
        if self.is_complete.get() { self.positions.borrow().get(name).copied() } else { Some(self.reserve(name, heap)) }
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

    /// Takes the object's own enumerable properties as the exports.
    pub fn complete(&self, exports: &Value, vm: &mut Vm) -> Js<()> {
        let exports = exports.require_object(vm)?;
        let keys = exports.enumerable_names(vm)?;
        for index in 0..keys.len(vm) {
            let key = keys.key(index, vm);
            let value = exports.get(&key, vm)?;
            let name = text_of(key.key().to_raw(vm).expect::<RawString>().units(vm));
            self.cell(self.reserve(&name, vm), vm).value().set(value.raw(vm), vm);
        }
        self.positions.borrow_mut().retain(|_, &mut position| !self.cell(position, vm).value().get().is_empty());
        self.is_complete.set(true);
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
        let outcome = maker.call(&Value::undefined(), &[], self).and_then(|exports| given.complete(&exports, self));
        outcome.inspect_err(|_| given.maker.set(Some(maker)))?;
        module.namespace_if_made(self).map_or(Ok(()), |namespace| self.fill_namespace(id, namespace))
    }
}
