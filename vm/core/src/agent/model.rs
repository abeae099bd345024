//! The agent's `ObjectModel`. It creates and visits every part of the agent that points into the heap without a root.
use super::realm_marking::RealmMarking;
use super::realms::Realms;
use super::{Agent, CompilerHooks, ExecutionHooks, deadline, jobs};
use crate::cells::{Atoms, CellMarking, Kind, RawObject, RawString, Shapes};
use crate::code::{Caches, Closure, GlobalSlots, RealmId, Stack};
use crate::gc::{
    Allocated, AnyCell, Collecting, Collection, Heap, Interest, LiveCells, Marker, Move, NamedRoot, ObjectModel, Raw,
    RootKind, RootSlot, Slot, SlotTable,
};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// Once a marking in slices has kept more shapes than this that may be dead, the next one runs in a single pause.
const MOST_DOUBTFUL_SHAPES: usize = 1 << 16;

struct Model<'a> {
    stack: &'a Stack,
    global_slots: &'a GlobalSlots,
    caches: &'a Caches,
    atoms: &'a Atoms,
    shapes: &'a Shapes,
    weak_cells: &'a SlotTable,
    compiler: Option<&'a dyn CompilerHooks>,
    realms: &'a Realms,
    hooks: Option<Rc<dyn ExecutionHooks>>,
    /// What a major collection that finished has found.
    dead_realms: Cell<Option<Vec<RealmId>>>,
}

/// Builds the `Model`. It is a macro because a method would also borrow the heap.
macro_rules! model_of {
    ($agent:ident) => {
        Model {
            stack: &$agent.stack,
            global_slots: &$agent.global_slots,
            caches: &$agent.caches,
            atoms: &$agent.atoms,
            shapes: &$agent.shapes,
            weak_cells: &$agent.weak_cells,
            compiler: $agent.compiler.get().map(|compiler| &**compiler),
            realms: &$agent.realms,
            hooks: $agent.hooks(),
            dead_realms: Cell::new(None),
        }
    };
}

impl Model<'_> {
    fn named_roots(&self) -> [(&'static str, &Slot); 2] {
        [("New target", self.stack.new_target_root()), (GlobalSlots::ROOT_NAME, self.global_slots.root())]
    }
}

// SAFETY: these are all the fields of `Agent` that point into the heap without a root, and each is handled as its
// constructor's safety section requires.
unsafe impl ObjectModel for Model<'_> {
    type Marking<'m>
        = RealmMarking<'m>
    where
        Self: 'm;

    fn tag_of(kind_number: u8) -> Option<u64> {
        Kind::from_number(kind_number).map(Kind::tag)
    }

    fn release_dead_roots(&self) {
        // SAFETY: a collection needs `&mut Agent`, and code that builds a frame keeps the agent borrowed until it is
        // whole.
        unsafe { self.stack.release_dead_words() }
    }

    fn visit_roots(&self, mut visit: impl FnMut(RootKind, &Slot)) {
        // The stack is first, since it reads the top frame's size from a cell.
        self.stack.visit(|slot| visit(RootKind::Stack, slot));
        self.named_roots().into_iter().for_each(|(name, slot)| visit(RootKind::Named(name), slot));
    }

    fn visit_recent_roots(&self, mut visit: impl FnMut(&Slot)) {
        self.stack.visit_recent(&mut visit);
        self.named_roots().into_iter().for_each(|(_, slot)| visit(slot));
    }

    fn root_bytes(&self) -> usize {
        self.stack.used_bytes()
    }

    fn slot_tables(&self) -> [&SlotTable; 3] {
        [&self.atoms.cells, &self.shapes.prototypes, self.weak_cells]
    }

    fn begin_marking<'m>(&'m self, marker: &mut Marker<'m>, collecting: &Collecting) -> RealmMarking<'m> {
        self.caches.clear_and_release(collecting, marker.heap());
        self.shapes.kept_in_doubt.set(0);
        let mut marking = self.begin_slice(marker);
        marking.cells.mark_permanent_atoms(marker);
        if self.shapes.used.is_on() {
            marking.cells.mark_used(marker);
            marking.cells.mark_transitions(marker);
        }
        marking
    }

    fn allows_slices(&self) -> bool {
        // Finding the dead realms takes their intrinsics out of their roots, which no script may see.
        self.realms.id_limit() == 1 && self.shapes.kept_in_doubt.get() <= MOST_DOUBTFUL_SHAPES
    }

    fn watch_uses(&self, is_on: bool) {
        self.atoms.used.reset(is_on);
        self.shapes.used.reset(is_on);
    }

    fn begin_slice<'m>(&'m self, marker: &mut Marker<'m>) -> RealmMarking<'m> {
        let cells = CellMarking::new(self.atoms, self.shapes);
        RealmMarking::begin(cells, (self.realms, self.global_slots, self.shapes), marker)
    }

    fn mark_tables<'m>(&'m self, marking: &mut RealmMarking<'m>, marker: &mut Marker<'m>) {
        marking.cells.mark_used(marker);
    }

    #[inline(always)]
    fn mark_references<'m>(&'m self, cell: AnyCell<'m>, marking: &mut RealmMarking<'m>, marker: &mut Marker<'m>) {
        marking.mark_references(cell, marker);
    }

    fn end_marking<'m>(&'m self, marking: &mut RealmMarking<'m>, marker: &mut Marker<'m>) {
        self.compiler.inspect(|compiler| compiler.visit_shapes(&mut |shape| marking.cells.spare_shape(shape, marker)));
        marking.cells.end(marker);
    }

    fn sweep(&self, mut marking: RealmMarking<'_>) -> usize {
        let dead = marking.take_dead();
        dead.iter().for_each(|&id| self.realms.get(id).globals.free_all(self.global_slots));
        self.dead_realms.set(Some(dead));
        // SAFETY: the collector has finished marking, and `begin_marking` emptied the caches.
        let tables = unsafe { marking.cells.sweep() } + self.compiler.map_or(0, CompilerHooks::bytes);
        tables + self.realms.iter().map(|realm| realm.globals.sweep(self.atoms, self.global_slots)).sum::<usize>()
    }

    fn moved(&self, moves: &[Move]) {
        self.hooks.iter().for_each(|hooks| hooks.moved(moves));
    }

    fn verify_stack(&self, check: impl FnMut(&Slot)) {
        self.stack.verify(check);
    }

    fn visit_cached_words(&self, visit: impl FnMut(*mut u64, u64)) {
        self.caches.visit_words(visit);
    }

    fn verify_cell(&self, cell: Raw) {
        let fits = |object: RawObject| object.fits(object.shape(), self.shapes);
        assert!(cell.cast().is_none_or(fits), "an object has lost its shape, or is smaller than it");
        let has_atom = |string: RawString| self.atoms.is_live(string.known_atom());
        assert!(cell.cast().is_none_or(has_atom), "a string has lost its atom");
        let instance = cell.cast().and_then(Closure::instance_header);
        assert!(instance.is_none_or(|it| self.shapes.is_alive(it.shape())), "a constructor has lost its shape");
    }
}

/// # Safety
/// `heap` must be the field of an agent whose provenance has been exposed.
unsafe fn report_allocation(heap: &Heap, what: Allocated, bytes: usize) -> Option<Interest> {
    let address = std::ptr::from_ref(heap).addr() - std::mem::offset_of!(Agent, heap);
    // SAFETY: the heap is a field of an agent. The reference to it came from a shared borrow of that whole agent.
    let agent = unsafe { &*std::ptr::with_exposed_provenance::<Agent>(address) };
    Some(agent.hooks.borrow().as_ref()?.allocated(what, bytes, agent))
}

impl Agent {
    /// `native_stack_bytes` is how much of the calling thread's stack the VM may use.
    pub fn new(heap: Heap, native_stack_bytes: usize) -> Agent {
        // SAFETY: `Model` visits each of these parts as its constructor requires, and they are borrowed only with the
        // agent. The heap is a private field, and never leaves the agent.
        unsafe {
            Agent {
                hooks: RefCell::new(None),
                stack: Stack::new(native_stack_bytes),
                global_slots: GlobalSlots::new(RootSlot::new(Raw::UNDEFINED), &heap),
                caches: Caches::new(),
                atoms: Atoms::new(SlotTable::new()),
                shapes: Shapes::new(SlotTable::new()),
                compiler: Default::default(),
                weak_cells: SlotTable::new(),
                keeps_counts: Cell::new(false),
                realms: Realms::new(),
                jobs: jobs::JobQueue::new(),
                deadline: deadline::Deadline::default(),
                timer: Default::default(),
                scripts: Rc::default(),
                symbol_registry: NamedRoot::new("Symbol registry"),
                exception: NamedRoot::new("Exception"),
                throw_site: NamedRoot::new("Throw trace"),
                latest_syntax_error: RefCell::new(None),
                termination: Cell::new(None),
                owes_limit_report: Cell::new(false),
                is_sampled: Cell::new(false),
                idle_ticks: Cell::new(0),
                has_paused: Cell::new(false),
                sampled_thread: Cell::new(0),
                meter: Default::default(),
                debugging: Default::default(),
                is_entered: Cell::new(false),
                scripts_forbidden: Cell::new(false),
                next_function_id: Cell::new(1),
                identity_hashes: Cell::new(0),
                heap,
            }
        }
    }

    pub(super) fn collect_heap(&mut self, force_major: bool, must_stop: fn(&Heap) -> bool) -> Collection {
        let model = model_of!(self);
        let collection = self.heap.collect(&model, force_major, must_stop);
        if let Some(dead) = model.dead_realms.into_inner() {
            dead.iter().for_each(|id| self.shapes.unpin(id.0));
            self.realms.release(dead);
        }
        self.tell_compiler(|compiler| compiler.collected(collection.is_major, self));
        collection
    }

    /// Reports the allocation that contains the byte `skip_bytes` from now to the hooks. `None` stops the reports.
    pub fn watch_allocations(&self, skip_bytes: Option<u64>) {
        // `report_allocation` recovers the agent from its heap's address, which needs the provenance exposed.
        std::ptr::from_ref(self).expose_provenance();
        // SAFETY: the heap is a private field of this agent, and never leaves it.
        unsafe { self.heap.watch_allocations(skip_bytes, report_allocation) };
        self.instruments_changed();
    }

    pub fn live_cells(&self) -> LiveCells<'_> {
        LiveCells::of(self, &model_of!(self))
    }

    pub fn each_root<'h>(&'h self, visit: impl FnMut(RootKind, AnyCell<'h>)) {
        self.heap.each_root(&model_of!(self), visit);
    }

    /// The strings and symbols of atoms, and the prototypes of shapes.
    pub fn each_numbered_cell<'h>(&'h self, visit: impl FnMut(AnyCell<'h>)) {
        self.heap.each_numbered_cell(&model_of!(self), visit);
    }
}
