//! Property caches. An instruction has one entry of its own, and behind those stand two tables that all
//! instructions share, so a site that sees many shapes costs one hash more than a site that sees one.
//!
//! Caches keep nothing alive for long: a major collection empties them all.
use super::code::Linked;
use super::frame::{Fp, Pc};
use crate::heap::{Heap, List, Raw, RawObject, Value, flags};
use crate::object::{Key, Load, MAX_SHARED_COMPUTED_KEYS, Place, ShapeId, Store};
use hashbrown::{HashMap, HashSet};
use pellucid_lang::bytecode::{Cache, Instruction, Operand};
use std::cell::{Cell, RefCell, UnsafeCell};
use std::rc::Rc;

const LOAD_ENTRIES: usize = 4096;
const STORE_ENTRIES: usize = 1024;
/// Added to an atom in the table of stores, to tell a definition from an assignment.
pub(super) const DEFINITION: u32 = 1 << 31;

/// What to do for one shape: an inherited value or `Accessor`, or else an action.
///
/// ```text
/// action:  0xFFFF | mode (3 bits) | the shape after adding (29) | word or index (16)
/// ```
#[derive(Clone, Copy)]
pub(super) struct Answer(pub u64);

impl Answer {
    const ACTION: u64 = 0xFFFF << 48;
    /// The slot is in the object's `extra` list.
    pub const EXTRA: u64 = 1 << 45;
    pub const ACCESSOR: u64 = 1 << 46;
    pub const ADD: u64 = 1 << 47;

    fn action(place: Place, mode: u64, shape: ShapeId) -> Option<Answer> {
        let (index, mode) = match place {
            Place::Inline(word) => (word, mode),
            Place::Extra(index) => (index, mode | Answer::EXTRA),
        };
        (index < 1 << 16 && shape.0 < 1 << 29)
            .then(|| Answer(Answer::ACTION | mode | u64::from(shape.0) << 16 | index as u64))
    }

    pub fn of_load(load: Load) -> Option<Answer> {
        match load {
            Load::Own { place, is_accessor } => {
                Answer::action(place, if is_accessor { Answer::ACCESSOR } else { 0 }, ShapeId::NONE)
            }
            Load::Inherited(stored) => Some(Answer(stored.bits())),
        }
    }

    pub fn of_store(store: Store) -> Option<Answer> {
        match store {
            Store::Own(place) => Answer::action(place, 0, ShapeId::NONE),
            Store::Add(place, shape) => Answer::action(place, Answer::ADD, shape),
            Store::Inherited(accessor) => Some(Answer(accessor.bits())),
        }
    }

    #[inline(always)]
    pub fn is_action(self) -> bool {
        self.0 >= Answer::ACTION
    }

    #[inline(always)]
    pub fn has(self, mode: u64) -> bool {
        self.0 & mode != 0
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as u16 as usize
    }

    #[inline(always)]
    pub fn new_shape(self) -> ShapeId {
        ShapeId((self.0 >> 16) as u32 & ((1 << 29) - 1))
    }

    pub fn place(self) -> Place {
        if self.has(Answer::EXTRA) { Place::Extra(self.index()) } else { Place::Inline(self.index()) }
    }

    /// Only for an answer that is no action, from a cache that still holds it.
    #[inline(always)]
    pub fn inherited<'h>(self) -> Raw<'h> {
        // SAFETY: minor collections update caches, and major ones empty them.
        unsafe { Raw::from_bits(self.0) }
    }

    /// Carries out a store, unless that needs a setter or the object refuses new properties.
    #[inline]
    pub fn store<'h>(self, object: RawObject<'h>, value: Raw<'h>, heap: &'h Heap) -> bool {
        if !self.is_action() || self.has(Answer::ADD) && object.has_flag(flags::NOT_EXTENSIBLE) {
            return false;
        }
        if self.has(Answer::ADD) {
            object.add_planned(self.place(), self.new_shape(), value, heap);
        } else {
            object.slot(self.place()).set(value, heap);
        }
        true
    }

    /// What the slot holds, for an object of the shape that this answer is for.
    #[inline(always)]
    pub fn load(self, object: RawObject) -> Raw {
        if !self.is_action() {
            self.inherited()
        } else if self.has(Answer::EXTRA) {
            // SAFETY: every object of the shape has this slot.
            unsafe { object.extra_slot_unchecked(self.index()).get() }
        } else {
            // SAFETY: as above.
            unsafe { object.inline_slot_unchecked(self.index()).get() }
        }
    }
}

#[repr(C, packed(2))]
struct SiteData {
    /// 0 until it is filled, which also lists it to be emptied.
    misses: u16,
    shape: u32,
    answer: u64,
}

/// The cache in an instruction.
#[derive(Clone, Copy)]
pub(super) struct Site(*mut SiteData);

impl Site {
    /// `I` must be the instruction at `pc`, and end with a cache.
    #[inline(always)]
    pub fn of<I: Instruction>(pc: Pc) -> Site {
        const { assert!(size_of::<SiteData>() == 2 * Cache::UNITS) };
        Site(pc.plus(I::UNITS - Cache::UNITS).0.cast_mut().cast())
    }

    #[inline(always)]
    pub fn shape(self) -> ShapeId {
        // SAFETY: the site lies in live bytecode, here and below.
        ShapeId(unsafe { (*self.0).shape })
    }

    #[inline(always)]
    pub fn answer(self) -> Answer {
        // SAFETY: as in `shape`.
        Answer(unsafe { (*self.0).answer })
    }

    /// Whether it has missed too often for a change of phase to explain.
    pub fn is_polymorphic(self) -> bool {
        // SAFETY: as in `shape`.
        unsafe { (*self.0).misses >= 256 }
    }

    /// Counts a miss, unless it is time to fill the site afresh. That comes ever more rarely, so a site
    /// follows a program whose shapes change, but does not thrash.
    #[inline(always)]
    pub fn tolerates_miss(self) -> bool {
        // SAFETY: as in `shape`.
        unsafe {
            let misses = (*self.0).misses;
            let is_due = misses & misses.wrapping_add(1) == 0;
            if !is_due {
                (*self.0).misses = misses + 1;
            }
            !is_due
        }
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Entry {
    /// The shape in the low half, and the atom in the high half.
    key: u64,
    answer: u64,
}

pub(super) struct Table<const N: usize>(Box<UnsafeCell<[Entry; N]>>);

impl<const N: usize> Table<N> {
    fn new() -> Self {
        // SAFETY: a zeroed entry is an empty one.
        Table(unsafe { Box::new_zeroed().assume_init() })
    }

    #[inline(always)]
    fn entry(&self, shape: ShapeId, atom: u32) -> (*mut Entry, u64) {
        let index = atom.wrapping_mul(0x9E5).wrapping_add(shape.0) as usize % N;
        (self.0.get().cast::<Entry>().wrapping_add(index), u64::from(atom) << 32 | u64::from(shape.0))
    }

    #[inline(always)]
    pub fn find(&self, shape: ShapeId, atom: u32) -> Option<Answer> {
        let (entry, key) = self.entry(shape, atom);
        // SAFETY: the entry is in the table, which is never borrowed.
        unsafe { if (*entry).key == key { Some(Answer((*entry).answer)) } else { None } }
    }

    /// `dependency` is the atom whose change on a prototype would outdate the answer.
    pub fn fill(&self, shape: ShapeId, atom: u32, answer: Answer, dependency: Option<u32>, heap: &Heap) {
        let (entry, key) = self.entry(shape, atom);
        // SAFETY: as in `find`.
        unsafe {
            *entry = Entry { key, answer: answer.0 };
            heap.note_filled(entry.cast(), &raw mut (*entry).answer, answer, dependency);
        }
    }

    fn answer_slots(&self) -> impl Iterator<Item = *mut u64> {
        let entries = (0..N).map(|index| self.0.get().cast::<Entry>().wrapping_add(index));
        // SAFETY: as in `find`.
        entries.filter_map(|entry| unsafe { ((*entry).key != 0).then_some(&raw mut (*entry).answer) })
    }

    fn clear(&self) {
        // SAFETY: as in `find`.
        unsafe { self.0.get().write_bytes(0, 1) }
    }
}

pub struct Caches {
    pub(super) loads: Table<LOAD_ENTRIES>,
    pub(super) stores: Table<STORE_ENTRIES>,
    /// No standard prototype has an element, so a hole in a plain array is undefined.
    pub holes_are_plain: Cell<bool>,
    sites: RefCell<Vec<Site>>,
    /// Keeps the memory of `sites` valid, even if their code dies.
    owners: RefCell<Vec<Rc<Linked>>>,
    epoch: Cell<u64>,
    /// For each name, the shape fields of the entries that rely on prototypes to have or lack it.
    dependents: RefCell<HashMap<u32, HashSet<*mut u32>>>,
    /// `RawObject::enumerable_keys`, for each shared shape.
    pub enumerations: RefCell<HashMap<ShapeId, Value>>,
}

impl Caches {
    pub fn new() -> Caches {
        Caches {
            loads: Table::new(),
            stores: Table::new(),
            holes_are_plain: Cell::new(true),
            sites: RefCell::default(),
            owners: RefCell::default(),
            epoch: Cell::new(1),
            dependents: RefCell::default(),
            enumerations: RefCell::default(),
        }
    }

    /// Visits the word of each filled entry that may point to a cell. It need not be aligned.
    pub fn visit_answers(&self, visit: impl FnMut(*mut u64)) {
        let sites = self.sites.borrow();
        // SAFETY: `owners` keeps every listed site's bytecode allocated.
        let in_sites = sites.iter().map(|site| unsafe { &raw mut (*site.0).answer });
        self.loads.answer_slots().chain(self.stores.answer_slots()).chain(in_sites).for_each(visit);
    }

    pub fn clear(&self, heap: &Heap) {
        self.loads.clear();
        self.stores.clear();
        // SAFETY: `owners` keeps every listed site's bytecode allocated.
        self.sites.take().into_iter().for_each(|site| unsafe { site.0.write_bytes(0, 1) });
        self.dependents.take();
        // A `for...in` that is under way holds one of these lists, and the shape's number may soon mean another shape.
        for keys in self.enumerations.take().values() {
            keys.raw(heap).expect::<List>().set(0, Raw::int(ShapeId::NONE.0 as i32), heap);
        }
    }

    /// Only a collection may do this, since until one the barrier's log can point into the bytecode.
    pub fn clear_and_release(&self, heap: &Heap) {
        self.clear(heap);
        self.owners.take();
        self.epoch.update(|epoch| epoch + 1);
    }

    /// A prototype's property of this name is about to change.
    pub fn invalidate(&self, atom: u32) {
        let dependents = self.dependents.borrow_mut().remove(&atom);
        // SAFETY: each points into a table, or into bytecode that `owners` keeps allocated.
        dependents.into_iter().flatten().for_each(|shape| unsafe { shape.write_unaligned(ShapeId::NONE.0) });
    }
}

/// The atom whose change on a prototype would outdate a store's answer.
pub(super) fn store_dependency(answer: Answer, atom: u32, flavor: u32) -> Option<u32> {
    (flavor != DEFINITION && (!answer.is_action() || answer.has(Answer::ADD))).then_some(atom)
}

impl Heap {
    fn note_filled(&self, shape: *mut u32, slot: *mut u64, answer: Answer, dependency: Option<u32>) {
        if self.is_young(answer.0) {
            self.remember(slot);
        }
        if let Some(atom) = dependency {
            self.caches.dependents.borrow_mut().entry(atom).or_default().insert(shape);
        }
    }

    /// Fills a site in the code that `frame` runs. `dependency` is as for `Table::fill`.
    pub(super) fn fill_site(&self, site: Site, frame: Fp, shape: ShapeId, answer: Answer, dependency: Option<u32>) {
        let (caches, linked) = (&self.caches, frame.code().linked().expect("running code is linked"));
        if linked.shared_in.replace(caches.epoch.get()) != caches.epoch.get() {
            caches.owners.borrow_mut().push(Rc::clone(linked));
        }
        // SAFETY: the site lies in live bytecode.
        unsafe {
            let misses = (*site.0).misses;
            if misses == 0 {
                caches.sites.borrow_mut().push(site);
            }
            *site.0 = SiteData { misses: misses.checked_add(1).unwrap_or(1 << 15), shape: shape.0, answer: answer.0 };
            self.note_filled(&raw mut (*site.0).shape, &raw mut (*site.0).answer, answer, dependency);
        }
    }

    /// Works out a load, and files it in the shared table.
    pub(super) fn learn_load<'h>(&'h self, object: RawObject<'h>, key: Key) -> Option<Answer> {
        let (atom, answer) = (key.atom()?, Answer::of_load(object.plan_load(key, self)?)?);
        object.note_cached(self);
        self.caches.loads.fill(object.shape(), atom, answer, (!answer.is_action()).then_some(atom), self);
        Some(answer)
    }

    /// The answer for a store, which is then in the shared table. `flavor` is 0 or `DEFINITION`.
    pub(super) fn learn_store<'h>(&'h self, object: RawObject<'h>, key: Key, flavor: u32) -> Option<Answer> {
        let (atom, stores) = (key.atom()?, &self.caches.stores);
        stores.find(object.shape(), atom | flavor).or_else(|| {
            let plan = object.plan_store(key, flavor == DEFINITION, self)?;
            let answer = Answer::of_store(plan).filter(|_| !(key.is_private() && matches!(plan, Store::Own(_))))?;
            object.note_cached(self);
            stores.fill(object.shape(), atom | flavor, answer, store_dependency(answer, atom, flavor), self);
            Some(answer)
        })
    }

    /// Assigns or defines a named property, if that runs no script and the object is no dictionary.
    #[inline]
    pub fn store_through_cache<'h>(
        &'h self,
        object: RawObject<'h>,
        key: Key,
        value: Raw<'h>,
        is_definition: bool,
    ) -> bool {
        let (Some(atom), flavor) = (key.atom(), if is_definition { DEFINITION } else { 0 }) else { return false };
        let is_record =
            || !object.has_unique_shape(self) && object.named_count(self) < MAX_SHARED_COMPUTED_KEYS as usize;
        let learn = || if is_record() { self.learn_store(object, key, flavor) } else { None };
        self.caches
            .stores
            .find(object.shape(), atom | flavor)
            .or_else(learn)
            .is_some_and(|answer| answer.store(object, value, self))
    }

    /// What the object or its prototypes hold for a named key: a value, an `Accessor`, or undefined.
    /// `None` means that it takes the general path to find out.
    #[inline]
    pub fn load_through_cache<'h>(&'h self, object: RawObject<'h>, key: Key) -> Option<Raw<'h>> {
        let answer = self.caches.loads.find(object.shape(), key.atom()?).or_else(|| self.learn_load(object, key))?;
        Some(answer.load(object))
    }
}
