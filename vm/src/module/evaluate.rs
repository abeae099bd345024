//! Evaluating a linked graph, with its cycles and top-level awaits.
//! <https://tc39.es/ecma262/#sec-moduleevaluation>
use super::{Module, ModuleId, Modules};
use crate::heap::{Closure, Heap, PromiseObject, Raw, Value};
use crate::object::Native;
use crate::runtime::{Js, Vm, promise};
use pellucid_lang::bytecode::FunctionKind;
use std::cell::{Cell, OnceCell, RefCell};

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
    /// The lowest depth-first index that it leads back to.
    ancestor_index: Cell<u32>,
    cycle_root: Cell<Option<ModuleId>>,
    /// Set while it waits for its own `await` or for a dependency's.
    async_order: Cell<Option<u64>>,
    pending_dependencies: Cell<u32>,
    waiting_parents: RefCell<Vec<ModuleId>>,
    promise: OnceCell<Value>,
}

impl Module {
    fn has_await(&self, heap: &Heap) -> bool {
        self.function
            .borrow()
            .cast::<Closure>(heap)
            .is_some_and(|it| it.code().get().get().info.kind == FunctionKind::Async)
    }

    fn execute(&self, vm: &mut Vm) -> Js {
        let function = self.function.borrow().dup(vm);
        if function.is_undefined() { Ok(function) } else { function.call(&Value::undefined(), &[], vm) }
    }

    fn finish(&self, error: Option<&Value>, vm: &mut Vm) -> Js<()> {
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

fn callee_module(heap: &Heap) -> ModuleId {
    ModuleId(heap.callee_data().as_int().unwrap_or(0) as u32)
}

impl Vm {
    pub(super) fn evaluate_module(&mut self, id: ModuleId) -> Js {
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
        match self.visit_module(id, &mut stack, &mut 0) {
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
                stack.into_iter().chain([id]).try_for_each(|failed| self.module(failed).finish(Some(&error), self))?;
                caught?;
            }
        }
        Ok(promise.dup(self))
    }

    /// `InnerModuleEvaluation`.
    fn visit_module(&mut self, id: ModuleId, stack: &mut Vec<ModuleId>, count: &mut u32) -> Js<()> {
        self.check_stack()?;
        let module = self.module(id);
        let state = &module.evaluation;
        if state.status.get() != Status::Unevaluated {
            return state.error.get().map_or(Ok(()), |error| Err(self.throw(error.raw(self))));
        }
        let index = std::mem::replace(count, *count + 1);
        state.status.set(Status::Evaluating);
        state.ancestor_index.set(index);
        stack.push(id);
        for &dependency in module.dependencies() {
            self.visit_module(dependency, stack, count)?;
            let mut required = self.module(dependency);
            if required.evaluation.status.get() == Status::Evaluating {
                state.ancestor_index.update(|own| own.min(required.evaluation.ancestor_index.get()));
            } else {
                required = self.module(required.evaluation.cycle_root.get().unwrap_or(dependency));
                required.evaluation.error.get().map_or(Ok(()), |error| Err(self.throw(error.raw(self))))?;
            }
            if required.evaluation.async_order.get().is_some() {
                state.pending_dependencies.update(|pending| pending + 1);
                required.evaluation.waiting_parents.borrow_mut().push(id);
            }
        }
        if state.pending_dependencies.get() > 0 || module.has_await(self) {
            let order = &self.local::<Modules>().async_order;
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

    /// Runs a module's body. One that awaits reports back when it has finished.
    fn start_module(&mut self, id: ModuleId) -> Js<()> {
        static FULFILLED: Native =
            Native::new("", 0, |_, _, vm| vm.module_fulfilled(callee_module(vm)).map(|()| Value::undefined()));
        static REJECTED: Native = Native::new("", 1, |_, args, vm| {
            vm.module_rejected(callee_module(vm), &args[0]).map(|()| Value::undefined())
        });
        let module = self.module(id);
        self.run_deferred(id)?;
        if module.dependencies().iter().any(|&dependency| self.module(dependency).given.is_some()) {
            self.connect(&module)?;
        }
        let result = module.execute(self)?;
        if let Some(promise) = result.cast::<PromiseObject>(self).filter(|_| module.has_await(self)) {
            promise.then(
                self.native_closure(&FULFILLED, id.0).raw(),
                self.native_closure(&REJECTED, id.0).raw(),
                Raw::UNDEFINED,
                self,
            );
        }
        Ok(())
    }

    fn module_fulfilled(&mut self, id: ModuleId) -> Js<()> {
        if self.module(id).evaluation.status.get() == Status::Evaluated {
            return Ok(());
        }
        self.module(id).finish(None, self)?;
        // `GatherAvailableAncestors`.
        let (mut ready, mut finished) = (Vec::new(), vec![id]);
        while let Some(child) = finished.pop() {
            for &parent_id in self.module(child).evaluation.waiting_parents.borrow().iter() {
                let parent = self.module(parent_id);
                let (state, root) =
                    (&parent.evaluation, self.module(parent.evaluation.cycle_root.get().unwrap_or(parent_id)));
                let pending = state.pending_dependencies.get();
                if pending > 0
                    && root.evaluation.error.get().is_none()
                    && state.pending_dependencies.replace(pending - 1) == 1
                {
                    ready.push((state.async_order.get(), parent_id));
                    finished.extend((!parent.has_await(self)).then_some(parent_id));
                }
            }
        }
        ready.sort_by_key(|(order, _)| *order);
        for (_, id) in ready {
            let module = self.module(id);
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

    fn module_rejected(&mut self, id: ModuleId, error: &Value) -> Js<()> {
        let mut pending = vec![id];
        while let Some(module) = pending.pop().map(|id| self.module(id)) {
            if module.evaluation.status.get() != Status::Evaluated {
                module.finish(Some(error), self)?;
                pending.extend(module.evaluation.waiting_parents.borrow().iter().rev());
            }
        }
        Ok(())
    }
}
