//! The collected heap, and the types that make it safe to use.
//!
//! **`&Heap` never collects, and `&mut Vm` may.** A `Raw`, and any view of a cell, borrows the heap,
//! so the compiler refuses to keep one over a call that can collect. A `Value` is a root, and can be
//! kept over anything.
#![allow(unsafe_code)]

mod allocate;
mod cell;
mod cells;
mod collect;
mod compact;
mod ephemerons;
mod events;
mod external;
mod layout;
mod lend;
mod list;
mod live;
mod mark;
mod minor;
#[cfg(misuse)]
mod misuse;
mod object;
pub mod raw;
mod root;
mod slices;
mod slot_table;
mod space;
mod stress;
mod string;
mod verify;

pub use cell::{AnyCell, Cast, Field, Header, Weak, Word};
pub use cells::*;
pub use events::{Collection, Interest, Move, Tracked};
pub use external::{Bytes, External, Payload};
pub use lend::{lend_context, lend_context_mut};
pub use list::{List, ValueList};
pub use live::LiveCells;
pub use object::{Closure, EXTRA_ELEMENTS, EXTRA_FIRST_SLOT, EXTRA_HASH, NO_EXTRA, RawObject, flags};
pub use raw::Raw;
pub use root::{JsString, Object, RootKeeper, Value};
pub use slot_table::SlotTable;
pub use string::{MAX_STRING_LENGTH, RawBigInt, RawString, Unit};

use crate::interpreter::{Caches, Stack};
use crate::object::Shapes;
use crate::runtime::{Globals, Intrinsics, JobQueue, Observer, Requests, Termination};
use crate::string::Atoms;
use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell, UnsafeCell};
use std::rc::Rc;
use std::sync::Arc;

/// The roots that the engine reaches by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Named {
    EmptyList,
    /// The list behind `Globals`.
    GlobalSlots,
    /// The list behind `Intrinsics`.
    Intrinsics,
    Exception,
    /// Where the exception or termination in flight was raised, as in `ErrorObject::trace`.
    ThrowTrace,
    /// Passed from `new` to the first instructions of a constructor.
    NewTarget,
    Microtasks,
    /// The three queues of the event loop.
    Timers,
    Immediates,
    Ticks,
    /// Tables of the host globals, each made when first needed.
    TimersByNumber,
    PerformanceMarks,
    ConsoleCounts,
    ConsoleTimes,
    /// The targets of the `WeakRef`s that were made or read since the jobs last ran out.
    KeptObjects,
    /// A `WeakSlot` for each.
    FinalizationRegistries,
    /// Rejected promises that have had no handler so far.
    UnhandledRejections,
}

impl Named {
    pub const ALL: [Named; 17] = [
        Named::EmptyList,
        Named::GlobalSlots,
        Named::Intrinsics,
        Named::Exception,
        Named::ThrowTrace,
        Named::NewTarget,
        Named::Microtasks,
        Named::Timers,
        Named::Immediates,
        Named::Ticks,
        Named::TimersByNumber,
        Named::PerformanceMarks,
        Named::ConsoleCounts,
        Named::ConsoleTimes,
        Named::KeptObjects,
        Named::FinalizationRegistries,
        Named::UnhandledRejections,
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RootKind {
    Stack,
    /// An owned `Value`.
    Handle,
    Named(Named),
}

#[derive(Default)]
struct Totals {
    allocated_in_nursery: u64,
    allocated_outside_nursery: Cell<u64>,
    major_collections: u64,
}

/// Everything that code which cannot collect may use. The fields that the interpreter reads come
/// first, so that it reaches them with short offsets.
#[repr(C)]
pub struct Heap {
    nursery: allocate::Nursery,
    named: [Cell<u64>; Named::ALL.len()],
    pub stack: Stack,
    pub caches: Caches,
    remembered: UnsafeCell<Vec<*mut u64>>,
    pub requests: Arc<Requests>,
    pub atoms: Atoms,
    pub shapes: Shapes,
    pub globals: Globals,
    pub intrinsics: Intrinsics,
    pub jobs: JobQueue,
    /// See `Heap::local`.
    pub locals: RefCell<Vec<(TypeId, Rc<dyn Any>)>>,
    /// Whether new code counts its statements. Such code is compiled whole, so that unused lines show.
    pub compiles_coverage: Cell<bool>,
    /// Whether samples are being recorded.
    pub is_sampled: Cell<bool>,
    /// Whether a call of the host's is in progress. The stack cannot tell: a module loader runs while it is empty.
    pub is_entered: Cell<bool>,
    /// Whether the host has the VM in the middle of an instruction or a built-in, where no script may run.
    pub is_lent: Cell<bool>,
    /// The next `FunctionId`.
    pub function_ids: Cell<u32>,
    /// Set while the stack unwinds for a reason that scripts cannot catch.
    pub termination: Cell<Option<Termination>>,
    /// The termination is the heap limit, and the observer has yet to see the heap.
    pub owes_limit_report: Cell<bool>,

    old: RefCell<space::OldSpace>,
    /// Every `External` cell. Those from `tenured_externals` on are new since the last collection.
    externals: RefCell<Vec<*mut u64>>,
    tenured_externals: usize,
    outside_bytes: Cell<usize>,
    young_outside_bytes: Cell<usize>,
    live_bytes: usize,
    major_threshold: usize,
    limit: usize,
    stress: Option<stress::Stress>,
    /// The last major collection was given up for a timeout or an interrupt, so the next must finish.
    abandoned_marking: bool,
    totals: Totals,

    observer: RefCell<Option<Rc<dyn Observer>>>,
    /// The observer sees the allocation that takes `allocated_bytes` past this.
    watched_byte: Cell<u64>,
    /// In order of allocation. Entries from `tenured_tracked` on are new since the last collection.
    tracked: RefCell<Vec<Tracked>>,
    tenured_tracked: Cell<usize>,
    /// Where `tracked` may have each list whose start has moved in place, by where it starts now.
    shifted: RefCell<hashbrown::HashMap<usize, usize>>,
    roots: root::RootTable,
    /// Last, so that it outlives every `Value` in the fields above.
    pub root_keeper: Rc<RootKeeper>,
}

impl Heap {
    /// `stress_seed` turns the stress mode on.
    pub fn new(limit: usize, stress_seed: Option<u64>, native_stack_bytes: usize) -> Heap {
        let stress = stress_seed.map(stress::Stress::new);
        let nursery_bytes = stress.as_ref().map_or(allocate::MIN_NURSERY_BYTES, |stress| stress.nursery_bytes(0));
        let heap = Heap {
            nursery: allocate::Nursery::new(nursery_bytes.min(limit / 8) & !7),
            named: [const { Cell::new(raw::UNDEFINED) }; _],
            stack: Stack::new(native_stack_bytes),
            caches: Caches::new(),
            remembered: UnsafeCell::new(Vec::with_capacity(256)),
            requests: Arc::default(),
            atoms: Atoms::new(),
            shapes: Shapes::new(),
            globals: Globals::default(),
            intrinsics: Intrinsics::default(),
            jobs: JobQueue::default(),
            locals: RefCell::default(),
            compiles_coverage: Cell::new(false),
            is_sampled: Cell::new(false),
            is_entered: Cell::new(false),
            is_lent: Cell::new(false),
            function_ids: Cell::new(1),
            termination: Cell::new(None),
            owes_limit_report: Cell::new(false),
            old: RefCell::new(space::OldSpace::new()),
            externals: RefCell::default(),
            tenured_externals: 0,
            outside_bytes: Cell::new(0),
            young_outside_bytes: Cell::new(0),
            live_bytes: 0,
            major_threshold: collect::MIN_MAJOR_THRESHOLD.min(limit),
            limit,
            stress,
            abandoned_marking: false,
            totals: Totals::default(),
            observer: RefCell::new(None),
            watched_byte: Cell::new(u64::MAX),
            tracked: RefCell::default(),
            tenured_tracked: Cell::new(0),
            shifted: RefCell::default(),
            roots: root::RootTable::new(),
            root_keeper: Rc::default(),
        };
        let empty = List::new(0, &heap).raw();
        for name in [Named::EmptyList, Named::GlobalSlots, Named::Intrinsics, Named::Microtasks] {
            heap.set_named(name, empty);
        }
        heap
    }

    #[inline(always)]
    pub fn named(&self, name: Named) -> Raw<'_> {
        // SAFETY: the collector keeps these words up to date.
        unsafe { Raw::from_bits(self.named[name as usize].get()) }
    }

    #[inline(always)]
    pub fn set_named(&self, name: Named, value: Raw) {
        self.named[name as usize].set(value.bits());
    }

    #[inline(always)]
    pub fn empty_list(&self) -> List<'_> {
        self.named(Named::EmptyList).expect()
    }

    pub fn heap_limit(&self) -> usize {
        self.limit
    }

    /// Weak references can only have been cleared when this has changed.
    pub fn major_collections(&self) -> u64 {
        self.totals.major_collections
    }

    pub fn is_stressed(&self) -> bool {
        self.stress.is_some()
    }

    /// Whether the stress mode wants a requested collection to wait for a later safepoint.
    pub fn postpones_collection(&self) -> bool {
        self.stress.as_ref().is_some_and(stress::Stress::postpones)
    }

    /// Only a constructor's first instructions read `Named::NewTarget`. At other times it must not keep a class alive.
    pub fn release_new_target(&self) {
        if !self.stack.is_constructing() {
            self.set_named(Named::NewTarget, Raw::UNDEFINED);
        }
    }

    fn visit_roots(&self, mut visit: impl FnMut(RootKind, *mut u64)) {
        // The stack is first. It reads the top frame's size from the function's cell, which a collection is about to move.
        self.stack.visit(|slot| visit(RootKind::Stack, slot));
        for (name, slot) in Named::ALL.into_iter().zip(&self.named) {
            visit(RootKind::Named(name), slot.as_ptr());
        }
        self.roots.visit(|slot| visit(RootKind::Handle, slot));
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        self.observer.take();
        self.locals.take();
        // SAFETY: each listed value is dropped once, while its cell's memory is still mapped.
        self.externals.get_mut().drain(..).for_each(|cell| unsafe { external::drop_value(cell) });
        self.root_keeper.0.set(Some(std::mem::replace(&mut self.roots, root::RootTable::new())));
    }
}
