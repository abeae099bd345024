//! The state that all realms of a VM share, and the hooks through which instruments watch it.
//!
//! Code that has only `&Agent` can neither collect nor run a script. Running a script takes `&mut Vm`.
mod compiler_hooks;
mod completion;
mod deadline;
mod debugging;
mod hooks;
mod idling;
mod jobs;
mod lazy;
mod limits;
mod meter;
#[allow(unsafe_code, reason = "this is the collector's view of the agent")]
mod model;
pub mod price;
mod realm_marking;
mod realms;
mod recurring;
mod safepoints;
mod stack_trace;
mod storage;

pub use compiler_hooks::{CompilerHooks, Remark};
pub use completion::{Completion, Termination, Throw};
#[cfg(feature = "inspector")]
pub use debugging::DebugHooks;
pub use debugging::Debugging;
pub use hooks::{ExecutionHooks, GcHooks};
pub use lazy::LazyRc;
pub use meter::Meter;
pub use realms::own_realm;
pub use recurring::{Recurring, unseeded_hash};
pub use safepoints::Safepoints;
pub use stack_trace::{STACK_TRACE_LIMIT, StackTrace, TracedCall, call_flags};
pub use storage::LimitedList;
pub use storage::ValueList;
pub use storage::VectorOps;

use crate::cells::{Atoms, RawObject, Shapes};
use crate::code::{Activation, Caches, GlobalSlots, Script, ScriptRegistry, Stack};
use crate::gc::{Heap, NamedRoot, SlotTable, Value};
use crate::timer::Timer;
use pellucid_profiler::FunctionId;
use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Deref;
use std::rc::Rc;

pub struct Agent {
    hooks: RefCell<Option<Rc<dyn ExecutionHooks>>>,
    pub stack: Stack,
    pub global_slots: GlobalSlots,
    pub caches: Caches,
    pub atoms: Atoms,
    pub shapes: Shapes,
    pub compiler: OnceCell<Rc<dyn CompilerHooks>>,
    /// The cells that machine code and its feedback name. It keeps none of them alive.
    pub weak_cells: SlotTable,
    /// Whether machine code must count calls and loops although no collector of counts is running.
    pub keeps_counts: Cell<bool>,
    realms: realms::Realms,
    pub jobs: jobs::JobQueue,
    pub deadline: deadline::Deadline,
    pub timer: Timer,
    pub scripts: Rc<ScriptRegistry>,
    /// A `WeakTable` of the symbols that `Symbol.for` has made.
    pub symbol_registry: NamedRoot,

    pub exception: NamedRoot,
    /// Where the exception or termination in flight was raised, as in `ErrorObject::trace`.
    pub throw_site: NamedRoot,
    /// The latest syntax error that knows its place, with its script and its offset.
    pub latest_syntax_error: RefCell<Option<(Value, Rc<Script>, u32)>>,
    /// Set while the stack unwinds for a reason that scripts cannot catch.
    pub termination: Cell<Option<Termination>>,
    /// The termination is for the heap limit, and `ExecutionHooks::heap_limit` has not been called yet.
    owes_limit_report: Cell<bool>,

    /// Whether samples are being recorded.
    pub is_sampled: Cell<bool>,
    /// Counts the sampler's ticks that came while no script was running. It wraps around.
    pub idle_ticks: Cell<u32>,
    /// Whether the VM has waited, or been left by the host, since the last sample.
    pub has_paused: Cell<bool>,
    /// The number of the thread whose CPU clock the sampler has last read.
    sampled_thread: Cell<u64>,
    pub meter: Meter,
    pub debugging: Debugging,
    /// Whether the host is inside a call into the VM.
    pub is_entered: Cell<bool>,
    /// Whether host code is running in the middle of an instruction or a built-in, where no script may run.
    pub scripts_forbidden: Cell<bool>,
    next_function_id: Cell<u32>,
    identity_hashes: Cell<u32>,
    /// Declared last, so that it is dropped after every root in the fields above.
    heap: Heap,
}

impl Deref for Agent {
    type Target = Heap;

    #[inline(always)]
    fn deref(&self) -> &Heap {
        &self.heap
    }
}

impl AsRef<Heap> for Agent {
    #[inline(always)]
    fn as_ref(&self) -> &Heap {
        &self.heap
    }
}

impl Agent {
    /// The calls in progress, newest first.
    #[inline]
    pub fn frames(&self) -> impl Iterator<Item = Activation<'_>> {
        self.stack.activations()
    }

    /// The function that is running.
    #[inline]
    pub fn callee(&self) -> RawObject<'_> {
        self.stack.top().callee().expect()
    }

    pub fn new_function_id(&self) -> FunctionId {
        FunctionId(self.next_function_id.replace(self.next_function_id.get().saturating_add(1)))
    }

    /// A new identity hash: 31 bits, and never 0.
    pub fn next_identity_hash(&self) -> u32 {
        self.identity_hashes.update(|count| count.wrapping_add(1));
        (self.identity_hashes.get().wrapping_mul(0x9E37_79B1) >> 1).max(1)
    }
}
