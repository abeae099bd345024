//! The garbage collector: it allocates, roots, moves and frees cells. `ObjectModel` tells it what they mean.
//!
//! **A shared borrow never collects, and an exclusive one may.** A `Raw`, and any view of a cell, borrows the heap, so
//! the compiler refuses to keep one over a call that can collect. A `Value` is a root, and can be kept over anything.
#![allow(unsafe_code)]

mod allocate;
mod any;
mod collect;
mod compact;
mod ephemerons;
mod external;
mod field;
mod handle;
mod header;
mod holes;
mod id_log;
mod idle;
mod incremental;
mod list;
mod live;
mod mark;
mod minor;
mod model;
mod nursery;
mod pages;
pub mod raw;
mod root;
mod slot;
mod slot_table;
mod space;
mod stress;
mod tracking;
mod verify;

pub use any::{AnyCell, AnyValue};
pub use collect::{Collecting, Collection};
pub use external::{External, HandleVisitor, Payload, VALUE_WORD};
pub(crate) use field::cell_view;
pub use field::{Cast, Field, Weak, Word};
pub use handle::Handle;
pub use header::{EXTERNAL_KIND, Header, HeaderInPlace, LIST_KIND, WEAK_PAIRS_KIND};
pub use id_log::IdLog;
pub use list::{List, MAX_LIST_LENGTH};
pub use live::LiveCells;
pub use mark::Marker;
pub use model::{ObjectModel, RootKind};
pub use nursery::YOUNG_BYTES;
pub use pages::{Pages, SparePages};
pub use raw::Raw;
pub use root::{NamedRoot, Value};
pub use slot::{RootSlot, Slot};
pub use slot_table::SlotTable;
pub use space::LARGE_WORDS;
pub use tracking::{Allocated, Interest, Move, Tracked};

use crate::interrupts::Interrupts;
use root::RootKeeper;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

const INITIAL_REMEMBERED: usize = 256;

#[derive(Default)]
struct Totals {
    allocated_in_nursery: u64,
    allocated_outside_nursery: Cell<u64>,
    major_collections: u64,
    /// The value of `allocated_bytes` at the last major collection.
    allocated_at_major: u64,
}

pub struct Heap {
    nursery: nursery::Nursery,
    barrier: allocate::Barrier,
    /// `None` if the heap keeps its memory between calls.
    idling: Option<idle::Idling>,
    old: RefCell<space::OldSpace>,
    /// The slots outside the nursery that may point into it, or that a marking in slices must look at again.
    remembered: RefCell<Vec<*mut u64>>,
    pub interrupts: Arc<Interrupts>,
    /// The root of the shared empty list.
    empty_list: Slot,
    /// Every `External` cell. Those from `tenured_externals` on are new since the last collection.
    externals: RefCell<Vec<external::Owner>>,
    tenured_externals: usize,
    /// Memory outside the heap that counts against its limit.
    external_bytes: Cell<usize>,
    young_external_bytes: Cell<usize>,
    live_bytes: usize,
    major_threshold: Cell<usize>,
    /// The live bytes are steady but major collections are costly, so the heap may grow further than usual.
    is_roomy: bool,
    limit: usize,
    stress: Option<stress::Stress>,
    /// The last major collection was abandoned for a timeout or a cancellation, so the next one must finish.
    abandoned_marking: bool,
    /// The marking in slices that is under way.
    slices: Option<Box<incremental::Slices>>,
    /// An instrument has asked for the next major collection, to learn what is alive.
    wants_exact_major: Cell<bool>,
    totals: Totals,
    tracking: tracking::Tracking,
    roots: root::RootTable,
    /// Identifies this heap, and keeps its root table for as long as the host has handles.
    root_keeper: Rc<RootKeeper>,
}

impl Heap {
    /// `stress_seed` turns the stress mode on.
    ///
    /// # Safety
    /// No value of another heap may ever be used with this one, nor one of this heap with another. The dispatch table
    /// of `interrupts` must be the interpreter's.
    pub unsafe fn new(limit: usize, stress_seed: Option<u64>, shrinks_when_idle: bool, interrupts: Interrupts) -> Heap {
        let stress = stress_seed.map(stress::Stress::new);
        let idling = (shrinks_when_idle && stress.is_none()).then(idle::Idling::new);
        let usual_bytes = if idling.is_some() { nursery::SMALL_NURSERY_BYTES } else { nursery::MIN_NURSERY_BYTES };
        let nursery_bytes = stress.as_ref().map_or(usual_bytes, |stress| stress.nursery_bytes(0));
        let mut heap = Heap {
            nursery: nursery::Nursery::new(nursery_bytes.min(limit / 8) & !7),
            barrier: allocate::Barrier::ALL_POINTERS,
            idling,
            old: RefCell::new(space::OldSpace::new()),
            remembered: RefCell::new(Vec::with_capacity(INITIAL_REMEMBERED)),
            interrupts: Arc::new(interrupts),
            empty_list: Slot::new(Raw::UNDEFINED),
            externals: RefCell::default(),
            tenured_externals: 0,
            external_bytes: Cell::new(0),
            young_external_bytes: Cell::new(0),
            live_bytes: 0,
            major_threshold: collect::MIN_MAJOR_THRESHOLD.min(limit).into(),
            is_roomy: false,
            limit,
            stress,
            abandoned_marking: false,
            slices: None,
            wants_exact_major: Cell::new(false),
            totals: Totals::default(),
            tracking: tracking::Tracking::new(),
            roots: root::RootTable::new(),
            root_keeper: Rc::default(),
        };
        heap.set_barrier();
        heap.empty_list.store(List::new(0, &heap).to_bits());
        heap
    }

    #[inline(always)]
    pub fn empty_list(&self) -> List<'_> {
        // SAFETY: this root holds a list, and the collector keeps it up to date.
        unsafe { List::from_bits(self.empty_list.bits()) }
    }

    pub fn heap_limit(&self) -> usize {
        self.limit
    }

    /// The number of major collections so far. Only those clear weak references.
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

    fn visit_roots(&self, model: &impl ObjectModel, mut visit: impl FnMut(RootKind, &Slot)) {
        model.visit_roots(&mut visit);
        self.visit_own_roots(visit);
    }

    fn visit_own_roots(&self, mut visit: impl FnMut(RootKind, &Slot)) {
        visit(RootKind::Named("Empty list"), &self.empty_list);
        self.roots.visit_named(|name, slot| visit(RootKind::Named(name), slot));
        self.roots.visit(|slot| visit(RootKind::Handle, slot));
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        // The values lie in the cells, so they must go before the memory does.
        self.externals.get_mut().clear();
        if self.idling.as_ref().is_some_and(idle::Idling::uses_own_nursery) {
            // SAFETY: nothing reads a cell without borrowing the heap, which ends here.
            unsafe { self.nursery.give_away_if_small() }
        }
        // SAFETY: nothing reads a cell without borrowing the heap, which ends here.
        unsafe { self.old.get_mut().give_away_if_small() };
        self.root_keeper.0.set(Some(std::mem::replace(&mut self.roots, root::RootTable::new())));
    }
}
