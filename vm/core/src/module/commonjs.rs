//! Interoperation with CommonJS: the exports of an imported CommonJS file, and `require` of an ES module.
use super::synthetic::Synthetic;
use super::{EvaluatingModules, ModuleId, ModuleTable, Namespaces, RunningModules};
use crate::abstract_ops::PromiseOps;
use crate::abstract_ops::promise::PromiseState;
use crate::agent::{Agent, Completion, Safepoints};
use crate::cells::{AsObject, Key, Kind, Object, PromiseObject, ProxyObject, names};
use crate::gc::Value;
use crate::object::{InternalMethods, Keys, ListedKeys, TypeChecks, read_export};
use crate::string::Strings;
use crate::upcalls::Vm;
use easy_ext::ext;

/// The outcome of requiring an ES module.
pub enum Required {
    Exports(Value),
    Awaits,
    Cycle,
}

/// Whether every function or every array has this property, so that it is not one of the file's exports.
fn is_inherent(object: &Object, key: Key, vm: &Vm) -> bool {
    if object.is_callable(vm) {
        ["length", "name", "prototype", "arguments", "caller"].iter().any(|name| vm.key(name).key() == key)
    } else {
        object.raw(vm).kind() == Kind::ArrayObject && key == names::length
    }
}

/// The object behind any number of proxies, or `None` if one of them is revoked.
fn behind_proxies(object: &Object, agent: &Agent) -> Option<Object> {
    let mut inner = object.raw(agent).raw();
    while let Some(proxy) = inner.cast::<ProxyObject>() {
        inner = proxy.target().get()?.raw();
    }
    agent.root(inner).as_object().map(|object| object.dup(agent))
}

impl Synthetic {
    /// Exports `module.exports` as the default, and its properties by name.
    pub(super) fn export_commonjs(&self, exports: &Value, declared: &[String], vm: &mut Vm) -> Completion<()> {
        for name in declared.iter().filter(|name| *name != "default") {
            vm.poll()?;
            let key = vm.key(name);
            let is_own = match exports.as_object() {
                Some(object) => object.get_own(&key, vm)?.is_some(),
                None => false,
            };
            let value = if is_own { read_export(exports, &vm.string_value(name), vm)? } else { Value::undefined() };
            self.export(key.key(), &value, vm);
        }
        if let Some(object) = exports.as_object() {
            self.export_undeclared(object, vm)?;
        }
        self.export(names::default, exports, vm);
        Ok(())
    }

    /// Exports the own properties that the source does not declare. Node has no such exports, so they must not affect a
    /// program that does not use them: no getter or proxy trap runs, and `then` is left out because it would make
    /// `import()` treat the namespace as a promise.
    fn export_undeclared(&self, exports: &Object, vm: &mut Vm) -> Completion<()> {
        let Some(object) = behind_proxies(exports, vm) else { return Ok(()) };
        let (keys, is_plain) = (object.own_keys(vm)?, object.raw(vm).kind() == Kind::PlainObject);
        for index in 0..keys.len(vm) {
            vm.poll()?;
            let key = keys.key(index, vm);
            let is_element = !is_plain && key.key().index().is_some();
            let is_reserved = [names::default, names::then].contains(&key.key());
            if key.key().is_symbol() || is_element || is_reserved || self.declares_key(key.key(), vm) {
                continue;
            }
            match object.get_own(&key, vm)? {
                Some(own) if own.enumerable == Some(false) && is_inherent(&object, key.key(), vm) => {}
                Some(own) if own.is_accessor() || !object.is(exports) => self.export_lazily(key.key(), exports, vm),
                Some(_) => self.export(key.key(), &object.get(&key, vm)?, vm),
                None => {}
            }
        }
        Ok(())
    }
}

#[ext(RequiringModules)]
impl Vm {
    /// Runs a module and its imports synchronously. Nothing runs if one of them awaits or is already running.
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
