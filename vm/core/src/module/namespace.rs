//! Creates the namespace object of a module.
use super::{ModuleId, ModuleTable, ResolvingExports, is_default};
use crate::agent::Completion;
use crate::cells::{
    Attributes, Key, NamespaceObject, Object, PlainObject, RawObject, RawString, Units, VariableBox, names,
};
use crate::gc::{List, Raw, Value};
use crate::object::{KeyConversions, Keys, NamedProperties, namespace_binding};
use crate::string::{Ropes, Strings};
use crate::upcalls::Vm;
use easy_ext::ext;
use hashbrown::HashSet;
use pellucid_lang::bytecode::Text;

#[ext(Namespaces)]
impl Vm {
    /// Returns the module's namespace object, creating it on first use. The module's graph must have been loaded.
    pub fn namespace_of(&self, id: ModuleId) -> Completion {
        let slot = self.module(id).namespace.raw(self).expect::<VariableBox>().value();
        if slot.get().is_empty() {
            let namespace = self.empty_namespace();
            // Store it before filling it, because a module can export its own namespace.
            slot.set(namespace.raw(), self);
            self.fill_namespace(id, namespace).inspect_err(|_| slot.set(Raw::EMPTY, self))?;
        }
        Ok(self.root(slot.get()))
    }

    /// Adds the exports of deferred modules that have run since the namespace object was created.
    pub fn update_namespace(&self, id: ModuleId) -> Completion<()> {
        let module = self.module(id);
        let namespace = module.namespace_if_made(self).filter(|_| module.is_namespace_partial.get());
        namespace.map_or(Ok(()), |namespace| self.fill_namespace(id, namespace))
    }

    /// A namespace with the live bindings of `original`, and one more export.
    pub fn namespace_with(&self, original: &Object, key: Key, value: &Value) -> Completion {
        let namespace = self.empty_namespace();
        let mut listed: Vec<Raw> = original.raw(self).raw().expect::<NamespaceObject>().names().get().iter().collect();
        listed.push(key.to_raw(self));
        listed.sort_by(|a, b| a.expect::<RawString>().units(self).compare(b.expect::<RawString>().units(self)));
        for name in &listed {
            let key = self.key_of_string(name.expect());
            let binding =
                namespace_binding(original, key, self).unwrap_or_else(|| VariableBox::new(value.raw(self), self).raw());
            namespace.bindings().get().store(key, binding, Attributes::ALL, self)?;
        }
        namespace.names().set(List::of(&listed, self), self);
        Ok(self.root(namespace.raw()))
    }
}

#[ext]
impl Vm {
    fn fill_namespace<'h>(&'h self, id: ModuleId, namespace: NamespaceObject<'h>) -> Completion<()> {
        let ((exported, is_partial), mut listed) = (self.exported_names(id), Vec::new());
        self.module(id).is_namespace_partial.set(is_partial);
        for name in exported {
            let resolution = self.resolve_export(id, &name)?;
            if let Some(cell) = self.box_of(resolution)? {
                let key = self.key_of_units((&name).into());
                let binding = self.lazy_export(resolution).map_or(cell.raw(), |lazy| lazy.raw(self));
                namespace.bindings().get().store(key, binding, Attributes::ALL, self)?;
                listed.push(key.to_raw(self));
            }
        }
        namespace.names().set(List::of(&listed, self), self);
        Ok(())
    }

    /// `GetExportedNames`, sorted, and whether a deferred module that has not run may add more.
    fn exported_names(&self, root: ModuleId) -> (Vec<Text>, bool) {
        let mut is_partial = false;
        let (mut names, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![root]);
        while let Some(id) = pending.pop() {
            let module = self.module(id);
            if seen.insert(id) {
                is_partial |= module.synthetic.as_ref().is_some_and(|synthetic| !synthetic.is_complete());
                let own = module
                    .exports
                    .keys()
                    .cloned()
                    .chain(module.synthetic.iter().flat_map(|synthetic| synthetic.names()));
                names.extend(own.filter(|name| id == root || !is_default(name, self)));
                pending.extend(module.star_exports.iter().map(|&request| module.dependencies()[request as usize]));
            }
        }
        names.sort_by(|a, b| Units::from(a).compare(b.into()));
        names.dedup();
        (names, is_partial)
    }

    fn empty_namespace(&self) -> NamespaceObject<'_> {
        let bindings = PlainObject::new(None::<RawObject>, self).object();
        let namespace = NamespaceObject::new(None::<RawObject>, self.empty_list(), bindings, self);
        namespace.object().put(names::symbol_to_string_tag, self.string("Module"), Attributes::NONE, self);
        namespace.object().forbid_extensions(self);
        namespace
    }
}
