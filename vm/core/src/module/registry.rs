//! The modules of one VM, by id and by name. A module that has been replaced is freed once no other module needs it.
use super::{Module, ModuleId};
use hashbrown::HashMap;
use std::rc::Rc;

#[derive(Default)]
pub(super) struct Registry {
    slots: Vec<Option<Rc<Module>>>,
    free_slots: Vec<ModuleId>,
    by_name: HashMap<Rc<str>, ModuleId>,
}

impl Registry {
    pub fn get(&self, id: ModuleId) -> Rc<Module> {
        self.slots[id.0 as usize].clone().expect("a module that is in use is not freed")
    }

    pub fn find(&self, name: &str) -> Option<ModuleId> {
        self.by_name.get(name).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Rc<Module>> {
        self.slots.iter().flatten()
    }

    /// Registers a module. This replaces any module of the same name and may free it, so code that keeps a `ModuleId`
    /// across a call to the host or to a script must also hold that module's `Rc`, or that of a module that needs it.
    pub fn add(&mut self, module: Module) -> ModuleId {
        let id = self.free_slots.pop().unwrap_or_else(|| {
            self.slots.push(None);
            ModuleId(self.slots.len() as u32 - 1)
        });
        let replaced = self.by_name.insert(Rc::clone(&module.script.referrer), id);
        self.slots[id.0 as usize] = Some(Rc::new(module));
        if replaced.is_some() {
            self.free_unused();
        }
        id
    }

    /// Frees the replaced modules that nothing needs. Their functions and namespace objects keep working, because
    /// they hold the boxes of the variables directly.
    fn free_unused(&mut self) {
        let is_busy = |module: &Rc<Module>| Rc::strong_count(module) > 1 || module.evaluation.is_suspended();
        let busy = (0..).map(ModuleId).zip(&self.slots).filter(|(_, slot)| slot.as_ref().is_some_and(is_busy));
        let mut pending: Vec<ModuleId> = busy.map(|(id, _)| id).chain(self.by_name.values().copied()).collect();
        let mut is_needed = vec![false; self.slots.len()];
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut is_needed[id.0 as usize], true) {
                self.get(id).list_needed(&mut pending);
            }
        }
        for (index, slot) in self.slots.iter_mut().enumerate() {
            if !is_needed[index] && slot.take().is_some() {
                self.free_slots.push(ModuleId(index as u32));
            }
        }
    }
}

impl Module {
    /// A module that has run needs its dependencies only to resolve what it re-exports.
    fn list_needed(&self, needed: &mut Vec<ModuleId>) {
        self.evaluation.list_needed(needed);
        if self.evaluation.has_finished() {
            needed.extend(self.reexported_requests().map(|request| self.dependencies()[request as usize]));
        } else {
            needed.extend(self.dependencies());
        }
    }
}
