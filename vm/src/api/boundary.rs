//! Running the host's code from inside the engine. A panic must not unwind through the interpreter or the
//! collector, whose state it would leave half changed.
use super::{Context, Result};
use crate::heap::{Heap, lend_context_mut};
use crate::runtime::{Js, Termination, Throw, Vm};
use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

#[derive(Default)]
struct PendingPanic(Cell<Option<Box<dyn Any + Send>>>);

/// An error is thrown in the script. A panic stops the script, and goes on from the host's outermost call.
pub(crate) fn in_host<T>(vm: &mut Vm, work: impl FnOnce(&mut Context) -> Result<T>) -> Js<T> {
    match catch_unwind(AssertUnwindSafe(|| work(lend_context_mut(vm)))) {
        Err(panic) => {
            vm.local::<PendingPanic>().0.set(Some(panic));
            Err(vm.terminate(Termination::Interrupt))
        }
        Ok(_) if vm.termination.get().is_some() => Err(Throw::in_flight()),
        Ok(result) => result.map_err(|error| error.throw(vm)),
    }
}

pub(super) fn resume_pending_panic(heap: &Heap) {
    if let Some(panic) = heap.local::<PendingPanic>().0.take() {
        resume_unwind(panic);
    }
}

/// Host data in the heap, which a collection may drop. A panic in its destructor is reported by the panic
/// hook, and goes no further.
pub(super) struct HostOwned<T>(Option<T>);

impl<T> HostOwned<T> {
    pub fn new(data: T) -> HostOwned<T> {
        HostOwned(Some(data))
    }

    pub fn get(&self) -> &T {
        self.0.as_ref().expect("only dropping takes the data")
    }
}

impl<T> Drop for HostOwned<T> {
    fn drop(&mut self) {
        contain_panic(|| drop(self.0.take()));
    }
}

/// For the host's code where the engine cannot stop. A panic is reported by the panic hook, and goes no further.
pub(super) fn contain_panic(work: impl FnOnce()) {
    // The panic's own payload could panic again if it were dropped.
    let _ = catch_unwind(AssertUnwindSafe(work)).map_err(std::mem::forget);
}
