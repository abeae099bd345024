//! Where CommonJS meets the module system: what a CommonJS file exports, and requiring an ES module.
use super::synthetic::Synthetic;
use super::{EvaluatingModules, ModuleId, ModuleTable, Namespaces, RunningModules};
use crate::abstract_ops::PromiseOps;
use crate::abstract_ops::promise::PromiseState;
use crate::agent::{Completion, Safepoints};
use crate::cells::{AsObject, Key, Kind, Object, PromiseObject, names};
use crate::gc::Value;
use crate::object::{InternalMethods, Keys, ListedKeys, TypeChecks};
use crate::upcalls::Vm;
use easy_ext::ext;

/// The outcome of requiring an ES module.
pub enum Required {
    Exports(Value),
    Awaits,
    Cycle,
}

/// Whether the language gives this property to every object of its kind, unless a script has made it enumerable.
fn is_inherent(object: &Object, key: Key, vm: &Vm) -> bool {
    if object.is_callable(vm) {
        ["length", "name", "prototype", "arguments", "caller"].iter().any(|name| vm.key(name).key() == key)
    } else {
        object.raw(vm).kind() == Kind::ArrayObject && key == names::length
    }
}

impl Synthetic {
    /// Exports the value as the default, and its own properties by name. `declared` are further names, for
    /// properties that the file has not assigned yet.
    pub(super) fn export_commonjs(&self, exports: &Value, declared: &[String], vm: &mut Vm) -> Completion<()> {
        declared.iter().for_each(|name| self.export(vm.key(name).key(), &Value::undefined(), vm));
        if let Some(object) = exports.as_object() {
            let (keys, is_plain) = (object.own_keys(vm)?, object.raw(vm).kind() == Kind::PlainObject);
            for index in 0..keys.len(vm) {
                vm.poll()?;
                let key = keys.key(index, vm);
                if key.key().is_symbol() || key.key() == names::default || !is_plain && key.key().index().is_some() {
                    continue;
                }
                match object.get_own(&key, vm)? {
                    Some(own) if own.enumerable == Some(false) && is_inherent(object, key.key(), vm) => {}
                    Some(own) if own.is_accessor() => self.export_lazily(key.key(), object, vm),
                    Some(_) => self.export(key.key(), &object.get(&key, vm)?, vm),
                    None => {}
                }
            }
        }
        self.export(names::default, exports, vm);
        Ok(())
    }
}

#[ext(RequiringModules)]
impl Vm {
    /// Runs a module's graph, unless that could not finish before this call returns.
    pub fn require_module(&mut self, id: ModuleId) -> Completion<Required> {
        let _in_use = self.module(id);
        self.load_and_link(id)?;
        if let Some(obstacle) = self.obstacle_to_require(id) {
            return Ok(obstacle);
        }
        let evaluated = self.evaluate_module(id)?;
        let evaluated = evaluated.raw(self).expect::<PromiseObject>();
        match evaluated.status() {
            PromiseState::Rejected => return Err(self.throw(evaluated.value().get())),
            PromiseState::Pending => return Ok(Required::Awaits),
            PromiseState::Fulfilled => {}
        }
        let namespace = self.namespace_of(id)?;
        let (object, whole, marker) =
            (namespace.require_object(self)?, self.key("module.exports"), self.key("__esModule"));
        Ok(Required::Exports(if object.has(&whole, self)? {
            object.get(&whole, self)?
        } else if object.has(names::default, self)? && !object.has(&marker, self)? {
            // Code that was transpiled to CommonJS looks for this before it uses `default`.
            self.namespace_with(object, marker.key(), &true.into())?
        } else {
            namespace
        }))
    }
}
