//! Timers and the event loop, which a VM has only if the host enables them.
use super::{Context, Result, Value};
use crate::agent::Completion;
use crate::cells::{Accessor, Attributes, RawObject};
use crate::gc;
use crate::gc::List;
use crate::object::{Args, Calling, Descriptor, Functions, InternalMethods, KeyConversions, Keys, Native, TypeChecks};
use crate::vm::Vm as Engine;
use crate::web::Tasks;
use std::time::Instant;

impl Context {
    /// Defines `setTimeout`, `setInterval`, `setImmediate`, the functions that clear them, and `performance`.
    /// Timers fire only inside [`run_event_loop`](Self::run_event_loop) or [`run_due_tasks`](Self::run_due_tasks).
    pub fn enable_timers(&mut self) {
        self.engine().enable_timers();
    }

    /// Runs microtasks and timers until none is left, and sleeps in between. An exception in one, or a rejection
    /// that nothing handles, ends it with that error; the other tasks stay queued. The timeout covers the whole
    /// loop.
    ///
    /// ```
    /// let mut vm = pellucid::Vm::new();
    /// vm.enable_timers();
    /// vm.eval("var done = false; setTimeout(() => done = true, 5)")?;
    /// vm.run_event_loop()?;
    /// assert_eq!(vm.eval("done")?.as_bool(), Some(true));
    /// # Ok::<(), pellucid::Error>(())
    /// ```
    pub fn run_event_loop(&mut self) -> Result<()> {
        self.as_one_call(|context| {
            while let Some(next) = context.run_due_tasks()? {
                context.sleep_until(next)?;
            }
            Ok(())
        })
    }

    /// Runs one round of the event loop, for a host that does its own waiting. It never sleeps, and returns the time at
    /// which to call it again, or `None` if only timers that were `unref`ed are left.
    pub fn run_due_tasks(&mut self) -> Result<Option<Instant>> {
        self.enter(Engine::run_due_tasks)
    }

    /// Queues a function for the event loop to call before the microtasks, as node's `process.nextTick` does.
    pub fn next_tick(&mut self, function: &Value, args: &[Value]) -> Result<()> {
        let args: Vec<_> = args.iter().map(|it| Ok(it.inner(self)?.dup(self.engine()))).collect::<Result<_>>()?;
        let function = function.inner(self)?;
        self.enter(|vm| vm.enqueue_tick(function, &args))
    }

    /// Defines a property whose value is made when a script first reads it. Until then it is an accessor.
    pub fn set_lazy(
        &mut self,
        object: &Value,
        name: &str,
        make: impl Fn(&mut Context) -> Result<Value> + 'static,
    ) -> Result<()> {
        static GET: Native = Native::new("", 0, |_, _, vm| {
            let make = vm.root(vm.callee_data().expect::<List>().get(2));
            become_plain(&make.call(&gc::Value::undefined(), &[], vm)?, vm)
        });
        static SET: Native = Native::new("", 1, |_, args: &Args, vm| become_plain(&args[0], vm));
        let make = self.function(name, move |context, _| make(context))?;
        let (object, make) = (object.inner(self)?, make.inner(self)?);
        self.enter(|vm| {
            let (object, key) = (object.require_object(vm)?, vm.key(name));
            let data = List::of(&[object.raw(vm).raw(), key.key().to_raw(vm), make.raw(vm)], vm);
            let accessor = Accessor::new(vm.native_closure(&GET, data).raw(), vm.native_closure(&SET, data).raw(), vm);
            object.define(&key, &Descriptor::of_stored(accessor.raw(), Attributes::ALL, vm), vm)
        })
    }
}

/// Replaces the running `set_lazy` accessor with a data property. On a frozen object the accessor stays.
fn become_plain(value: &gc::Value, vm: &mut Engine) -> Completion {
    let data = vm.callee_data().expect::<List>();
    let (object, key) = (data.get(0).expect::<RawObject>().root(vm), vm.listed_key(data.get(1)).root(vm));
    object.define_own(&key, &Descriptor::data(value.dup(vm), Attributes::ALL), vm).map(|_| value.dup(vm))
}
