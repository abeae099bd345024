//! Crossing between the host's code and the engine. A panic must not unwind through the interpreter or the
//! collector, whose state it would leave half changed.
use super::thrown::release_dropped;
use super::{Context, Error, Result};
use crate::heap::{Heap, lend_context_mut};
use crate::instruments::Deadline;
use crate::runtime::{Js, Termination, Throw, Vm};
use std::any::Any;
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

type Panic = Box<dyn Any + Send>;

/// The first panic of the call in progress, kept until the script has unwound.
#[derive(Default)]
struct PendingPanic(RefCell<Option<Panic>>);

impl PendingPanic {
    fn keep(&self, panic: Panic) {
        if self.0.borrow().is_none() {
            self.0.replace(Some(panic));
        } else {
            contain_panic(|| drop(panic));
        }
    }
}

/// Runs a call that no other is beneath. However it ends, it leaves nothing behind that could strike the next.
pub(super) fn outermost_call<T>(context: &mut Context, work: impl FnOnce(&mut Context) -> Result<T>) -> Result<T> {
    let deadline = begin_call(context.engine())?;
    // The work can be the host's own code, such as a `Serialize`.
    let outcome = catch_unwind(AssertUnwindSafe(|| work(context)));
    let pending = end_call(&deadline, context.engine());
    match (outcome, pending) {
        (Ok(outcome), None) => outcome,
        (_, Some(panic)) | (Err(panic), None) => resume_unwind(panic),
    }
}

fn begin_call(heap: &Heap) -> Result<Rc<Deadline>> {
    let deadline = heap.local::<Deadline>();
    deadline.arm(&heap.requests).map_err(|error| Error::usage(&format!("The time limit cannot be kept: {error}")))?;
    heap.stack.anchor();
    heap.settle_ticks();
    heap.is_entered.set(true);
    Ok(deadline)
}

fn end_call(deadline: &Deadline, heap: &Heap) -> Option<Panic> {
    deadline.disarm(&heap.requests);
    heap.settle_ticks();
    heap.is_entered.set(false);
    heap.release_if_turn_is_over();
    // A pending panic always comes with a termination.
    heap.end_termination().then(|| heap.local::<PendingPanic>().0.take()).flatten()
}

/// An error is thrown in the script. A panic stops the script, and goes on from the host's outermost call.
pub(crate) fn in_host<T>(vm: &mut Vm, work: impl FnOnce(&mut Context) -> Result<T>) -> Js<T> {
    let outcome = match catch_unwind(AssertUnwindSafe(|| work(lend_context_mut(vm)))) {
        Err(panic) => {
            vm.local::<PendingPanic>().keep(panic);
            Err(vm.terminate(Termination::Interrupt))
        }
        Ok(_) if vm.termination.get().is_some() => Err(Throw::in_flight()),
        Ok(result) => result.map_err(|error| error.throw(vm)),
    };
    release_dropped(vm);
    outcome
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
