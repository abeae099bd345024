//! The VM itself, and the specification's abstract operations that built-ins and the interpreter share.
mod bigint;
mod builtin;
mod convert;
mod errors;
mod globals;
mod iterator;
mod jobs;
pub mod operators;
pub mod promise;
mod requests;
mod scratch;
mod script;
mod trace;
mod typed;

pub use bigint::MAX_BIGINT_BITS;
pub use builtin::{Builtin, Intrinsics, Row, Template};
pub use convert::{Hint, is_white_space, parse_number, wrap_to_int32};
pub use globals::{GlobalSlot, Globals};
pub use iterator::{IterationKind, IteratorRecord};
pub use jobs::JobQueue;
pub use requests::{Observer, Request, Requests};
pub use script::Script;
pub use trace::{TRACE_LIMIT, TraceEntry};
pub use typed::ElementType;

use crate::heap::Heap;
use std::any::{Any, TypeId};
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

/// Proof that an exception or a termination is in flight. The heap holds which.
#[must_use]
#[derive(Debug)]
pub struct Throw(());

impl Throw {
    /// For the interpreter, which passes on what the frames that it ran have thrown.
    pub fn in_flight() -> Throw {
        Throw(())
    }
}

pub type Js<T = crate::heap::Value> = Result<T, Throw>;

/// A reason to unwind that no `catch` or `finally` sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Termination {
    HeapLimit,
    Timeout,
    Interrupt,
    /// The host asked to end the run with this status.
    Exit(i32),
}

/// The right to run scripts, and so to collect. Everything else is in the `Heap`.
#[repr(transparent)]
pub struct Vm(Heap);

impl Vm {
    /// `native_stack_bytes` is how much of the calling thread's stack the VM may use.
    pub fn new(heap_limit: usize, stress_seed: Option<u64>, native_stack_bytes: usize) -> Box<Vm> {
        Box::new(Vm(Heap::new(heap_limit, stress_seed, native_stack_bytes)))
    }
}

impl Deref for Vm {
    type Target = Heap;
    #[inline(always)]
    fn deref(&self) -> &Heap {
        &self.0
    }
}

impl DerefMut for Vm {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Heap {
        &mut self.0
    }
}

impl Heap {
    /// This VM's one value of a type, made when first asked for. It may hold roots.
    pub fn local<T: Any + Default>(&self) -> Rc<T> {
        let known =
            self.locals.borrow().iter().find(|(id, _)| *id == TypeId::of::<T>()).map(|(_, local)| Rc::clone(local));
        known.and_then(|local| local.downcast().ok()).unwrap_or_else(|| {
            let local = Rc::<T>::default();
            self.locals.borrow_mut().push((TypeId::of::<T>(), local.clone()));
            local
        })
    }
}
