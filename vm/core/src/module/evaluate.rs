//! Evaluates a linked module graph, including its cycles and top-level awaits.
//! <https://tc39.es/ecma262/#sec-moduleevaluation>
use super::{DeferredModules, Module, ModuleId, ModuleTable, Namespaces, Required, ResolvingExports};
use crate::abstract_ops::{ErrorCreation, PromiseOps, Promises, promise};
use crate::agent::{Agent, Completion};
use crate::cells::PromiseObject;
use crate::code::Closure;
use crate::gc::{Raw, Value};
use crate::object::{Calling, Functions, Native};
use crate::string::Strings;
use crate::upcalls::Vm;
use easy_ext::ext;
use hashbrown::HashSet;
use pellucid_lang::bytecode::FunctionKind;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Status {
    #[default]
    Unevaluated,
    Evaluating,
    Waiting,
    Evaluated,
}

#[derive(Default)]
pub(super) struct State {
    status: Cell<Status>,
    error: OnceCell<Value>,
    /// The lowest depth-first index that is reachable from this module. It identifies the root of a cycle.
    ancestor_index: Cell<u32>,
    cycle_root: Cell<Option<ModuleId>>,
    /// Set while the module waits for its own `await` or for a dependency's. Ready modules run in this order.
    async_order: Cell<Option<u64>>,
    pending_dependencies: Cell<u32>,
    waiting_parents: RefCell<Vec<ModuleId>>,
    promise: OnceCell<Value>,
    /// Whether the body is paused at an `await`. The module must stay registered, as its callbacks hold its id.
    is_suspended: Cell<bool>,
    /// Whether the module or one of its dependencies has a top-level `await`. Valid once it has been visited.
    is_async_graph: Cell<bool>,
}

impl State {
    pub fn is_suspended(&self) -> bool {
        self.is_suspended.get()
    }

    pub fn has_finished(&self) -> bool {
        self.status.get() == Status::Evaluated
    }

    /// Adds the modules that evaluation may still reach from this one, apart from its dependencies.
    pub fn list_needed(&self, needed: &mut Vec<ModuleId>) {
        needed.extend(self.cycle_root.get());
        needed.extend(self.waiting_parents.borrow().iter());
    }
}

/// A module whose dependencies the depth-first walk is going through.
struct Visit {
    id: ModuleId,
    module: Rc<Module>,
    index: u32,
    next_dependency: usize,
}

impl Module {
    fn has_await(&self, agent: &Agent) -> bool {
        self.function.borrow().cast::<Closure>(agent).is_some_and(|it| it.code().get().info.kind == FunctionKind::Async)
    }

    fn execute(&self, vm: &mut Vm) -> Completion {
        let function = self.function.borrow().dup(vm);
        if function.is_undefined() { Ok(function) } else { function.call(&Value::undefined(), &[], vm) }
    }

    fn finish(&self, error: Option<&Value>, vm: &mut Vm) -> Completion<()> {
        let state = &self.evaluation;
        state.status.set(Status::Evaluated);
        state.async_order.set(None);
        match (error.map(|error| state.error.get_or_init(|| error.dup(vm))), state.promise.get()) {
            (Some(error), Some(promise)) => promise::reject(promise, error, vm),
            (None, Some(promise)) => promise::resolve(promise, &Value::undefined(), vm),
            (_, None) => Ok(()),
        }
    }
}

/// Passes the module whose body has just ended to `report`.
fn report_end(vm: &mut Vm, report: impl FnOnce(&mut Vm, ModuleId) -> Completion<()>) -> Completion {
    let id = ModuleId(vm.callee_data().as_int().unwrap_or(0) as u32);
    let module = vm.module(id);
    module.evaluation.is_suspended.set(false);
    report(vm, id).map(|()| Value::undefined())
}

#[ext(EvaluatingModules)]
impl Vm {
    pub fn evaluate_module(&mut self, id: ModuleId) -> Completion {
        if self.module(id).evaluation.status.get() == Status::Evaluating {
            return Err(self.type_error("A module cannot be imported synchronously while it is being evaluated"));
        }
        let id = self.module(id).evaluation.cycle_root.get().unwrap_or(id);
        let (module, mut stack) = (self.module(id), Vec::new());
        if let Some(promise) = module.evaluation.promise.get() {
            return Ok(promise.dup(self));
        }
        let promise = module.evaluation.promise.get_or_init(|| self.new_promise().into());
        promise.raw(self).expect::<PromiseObject>().is_handled().set(true, self);
        match self.visit_graph(id, &mut stack) {
            Ok(()) if module.evaluation.status.get() == Status::Evaluated => module.finish(None, self)?,
            Ok(()) => {}
            Err(throw) => {
                let caught = self.catch(throw);
                let stopped = || {
                    self.root(self.new_error(
                        &crate::builtins::error::PROTOTYPE,
                        Some(self.string("The module was stopped")),
                        None,
                    ))
                };
                let error = caught.as_ref().map_or_else(|_| stopped(), |error| error.dup(self));
                let failed: Vec<_> = stack.into_iter().chain([id]).map(|failed| self.module(failed)).collect();
                failed.iter().try_for_each(|failed| failed.finish(Some(&error), self))?;
                caught?;
            }
        }
        Ok(promise.dup(self))
    }

    /// Returns the reason that a linked graph cannot be evaluated synchronously, if there is one.
    pub fn obstacle_to_require(&self, root: ModuleId) -> Option<Required> {
        let (mut seen, mut pending) = (HashSet::new(), vec![root]);
        while let Some(module) = pending.pop().map(|id| self.module(id)) {
            match module.evaluation.status.get() {
                _ if module.evaluation.is_async_graph.get() || module.has_await(self) => return Some(Required::Awaits),
                Status::Evaluating => return Some(Required::Cycle),
                Status::Unevaluated => pending.extend(module.dependencies().iter().filter(|&&id| seen.insert(id))),
                Status::Waiting | Status::Evaluated => {}
            }
        }
        None
    }
}

#[ext]
impl Vm {
    fn rethrow_failure(&self, module: &Module) -> Completion<()> {
        module.evaluation.error.get().map_or(Ok(()), |error| Err(self.throw(error.raw(self))))
    }

    /// `InnerModuleEvaluation`, without recursion, so that a chain of imports may have any length.
    fn visit_graph(&mut self, root: ModuleId, stack: &mut Vec<ModuleId>) -> Completion<()> {
        let (mut visits, mut count, mut next) = (Vec::new(), 0, Some(root));
        loop {
            let visited = if let Some(id) = next {
                let module = self.module(id);
                if module.evaluation.status.get() == Status::Unevaluated {
                    module.evaluation.status.set(Status::Evaluating);
                    module.evaluation.ancestor_index.set(count);
                    stack.push(id);
                    visits.push(Visit { id, module, index: count, next_dependency: 0 });
                    count += 1;
                    None
                } else {
                    self.rethrow_failure(&module).map(|()| Some(id))?
                }
            } else {
                visits.pop().map(|visit| self.leave_module(&visit, stack).map(|()| visit.id)).transpose()?
            };
            let Some(parent) = visits.last_mut() else { return Ok(()) };
            visited.into_iter().try_for_each(|dependency| self.join_dependency(parent, dependency))?;
            next = parent.module.dependencies().get(parent.next_dependency).copied();
            parent.next_dependency += 1;
        }
    }

    /// Updates a parent after visiting its dependency, which may be in a cycle, have failed or still be waiting.
    fn join_dependency(&self, parent: &Visit, dependency: ModuleId) -> Completion<()> {
        let (state, mut required) = (&parent.module.evaluation, self.module(dependency));
        if required.evaluation.status.get() == Status::Evaluating {
            state.ancestor_index.update(|own| own.min(required.evaluation.ancestor_index.get()));
        } else {
            required = self.module(required.evaluation.cycle_root.get().unwrap_or(dependency));
            self.rethrow_failure(&required)?;
        }
        state.is_async_graph.update(|own| own || required.evaluation.is_async_graph.get());
        if required.evaluation.async_order.get().is_some() {
            state.pending_dependencies.update(|pending| pending + 1);
            required.evaluation.waiting_parents.borrow_mut().push(parent.id);
        }
        Ok(())
    }

    /// Starts a module whose dependencies have all been visited, and closes its cycle if it is the root of one.
    fn leave_module(&mut self, visit: &Visit, stack: &mut Vec<ModuleId>) -> Completion<()> {
        let &Visit { id, ref module, index, .. } = visit;
        let state = &module.evaluation;
        state.is_async_graph.update(|own| own || module.has_await(self));
        if state.pending_dependencies.get() > 0 || module.has_await(self) {
            let order = &self.modules.get().async_order;
            state.async_order.set(Some(order.replace(order.get() + 1)));
        }
        if state.pending_dependencies.get() == 0 {
            self.start_module(id)?;
        }
        while state.ancestor_index.get() == index
            && let Some(member) = stack.pop()
        {
            let member_state = &self.module(member).evaluation;
            member_state.status.set(if member_state.async_order.get().is_some() {
                Status::Waiting
            } else {
                Status::Evaluated
            });
            member_state.cycle_root.set(Some(id));
            if member == id {
                break;
            }
        }
        Ok(())
    }

    /// Runs a module's body. If it awaits, `module_fulfilled` or `module_rejected` is called when it ends.
    fn start_module(&mut self, id: ModuleId) -> Completion<()> {
        static FULFILLED: Native = Native::new("", 0, |_, _, vm| report_end(vm, Vm::module_fulfilled));
        static REJECTED: Native =
            Native::new("", 1, |_, args, vm| report_end(vm, |vm, id| vm.module_rejected(id, &args[0])));
        let module = self.module(id);
        self.run_deferred(id)?;
        self.update_namespace(id)?;
        if module.dependencies().iter().any(|&dependency| self.module(dependency).synthetic.is_some()) {
            self.connect(&module)?;
        }
        let result = module.execute(self)?;
        if let Some(promise) = result.cast::<PromiseObject>(self).filter(|_| module.has_await(self)) {
            module.evaluation.is_suspended.set(true);
            promise.then(
                self.native_closure(&FULFILLED, id.0).raw(),
                self.native_closure(&REJECTED, id.0).raw(),
                Raw::UNDEFINED,
                self,
            );
        }
        Ok(())
    }

    fn module_fulfilled(&mut self, id: ModuleId) -> Completion<()> {
        if self.module(id).evaluation.status.get() == Status::Evaluated {
            return Ok(());
        }
        self.module(id).finish(None, self)?;
        // `GatherAvailableAncestors`.
        let (mut ready, mut finished) = (Vec::new(), vec![id]);
        while let Some(child) = finished.pop() {
            for parent_id in self.module(child).evaluation.waiting_parents.take() {
                let parent = self.module(parent_id);
                let (state, root) =
                    (&parent.evaluation, self.module(parent.evaluation.cycle_root.get().unwrap_or(parent_id)));
                let pending = state.pending_dependencies.get();
                if pending > 0
                    && root.evaluation.error.get().is_none()
                    && state.pending_dependencies.replace(pending - 1) == 1
                {
                    ready.push((state.async_order.get(), parent_id, Rc::clone(&parent)));
                    finished.extend((!parent.has_await(self)).then_some(parent_id));
                }
            }
        }
        ready.sort_by_key(|(order, ..)| *order);
        for (_, id, module) in ready {
            if module.evaluation.status.get() != Status::Evaluated {
                match self.start_module(id) {
                    Ok(()) if module.has_await(self) => {}
                    Ok(()) => module.finish(None, self)?,
                    Err(throw) => self.module_rejected(id, &self.catch(throw)?)?,
                }
            }
        }
        Ok(())
    }

    fn module_rejected(&mut self, id: ModuleId, error: &Value) -> Completion<()> {
        let mut pending = vec![self.module(id)];
        while let Some(module) = pending.pop() {
            if module.evaluation.status.get() != Status::Evaluated {
                module.finish(Some(error), self)?;
                pending.extend(module.evaluation.waiting_parents.take().into_iter().rev().map(|id| self.module(id)));
            }
        }
        Ok(())
    }
}
