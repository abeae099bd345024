//! Property caches. Each instruction has an inline cache with one entry. A miss falls back on one of two megamorphic
//! caches that all instructions share, so seeing many shapes costs only one more hash lookup.
//!
//! A major collection empties all caches, so they keep nothing alive for long.
use super::cache_handler::CacheHandler;
use super::{CacheHit, Frame, Pc, PreparedCode};
use crate::cells::{ObjectHeader, RawObject, ShapeId};
use crate::gc::{Collecting, Heap, List, Pages, Raw, SparePages, Value};
use hashbrown::{HashMap, HashSet};
use pellucid_lang::bytecode::{Cache, Instruction, Operand};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

const LOAD_ENTRIES: usize = 4096;
const STORE_ENTRIES: usize = 1024;
const ATOM_SPREAD: u32 = 0x9E5;
/// Added to the atom in the megamorphic store cache, to distinguish a definition from an assignment.
pub const DEFINITION: u32 = 1 << 31;

/// The number under which the megamorphic load cache says whether objects have a property. It is no atom, and falls on
/// another entry than the atom does.
#[inline(always)]
pub fn presence_of(atom: u32) -> u32 {
    atom ^ (1 << 30 | (LOAD_ENTRIES / 2) as u32)
}

/// Each listing is a root, which every minor collection visits.
const MOST_LISTINGS: usize = 4096;
const VOLATILE_ASSIGNMENTS: u8 = 32;

/// A field in bytecode, which is aligned to two bytes only.
#[derive(Clone, Copy)]
#[repr(C, packed(2))]
struct Unaligned<T: Copy>(T);

#[repr(C)]
struct InlineEntry {
    /// The miss count, which is 0 until the first fill. That fill also adds the entry to `Caches::filled`.
    misses: Cell<u16>,
    shape: Cell<Unaligned<u32>>,
    handler: Cell<Unaligned<u64>>,
}

/// The inline cache of an instruction in a running frame.
#[derive(Clone, Copy)]
pub struct InlineCache<'h> {
    entry: &'h InlineEntry,
    frame: Frame<'h>,
}

impl<'h> InlineCache<'h> {
    /// # Safety
    /// `I` must be the instruction at `pc` in the code that `frame` runs, and end with a cache. One instruction's cache
    /// must hold either headers or handlers, and handlers only for objects or under `ShapeId::STRING`.
    #[inline(always)]
    pub unsafe fn of<I: Instruction>(pc: Pc, frame: Frame<'h>) -> Self {
        const { assert!(size_of::<InlineEntry>() == 2 * Cache::UNITS) };
        // SAFETY: passed on from the caller. The frame keeps its code alive.
        InlineCache { entry: unsafe { &*pc.plus(I::UNITS - Cache::UNITS).0.cast() }, frame }
    }

    #[inline(always)]
    pub fn shape(self) -> ShapeId {
        ShapeId(self.entry.shape.get().0)
    }

    #[inline(always)]
    pub fn find(self, object: RawObject<'h>) -> Option<CacheHit<'h>> {
        // SAFETY: `fill` stored this handler for this shape.
        if object.shape() == self.shape() {
            Some(unsafe { CacheHit::new(object, CacheHandler(self.entry.handler.get().0)) })
        } else {
            None
        }
    }

    /// The cached value that strings inherit under the instruction's property name.
    #[inline(always)]
    pub fn find_for_string(self) -> Option<Raw<'h>> {
        // SAFETY: no object has this shape, so `fill_for_string` stored the word. Minor collections update it.
        if self.shape() == ShapeId::STRING { Some(unsafe { Raw::from_bits(self.entry.handler.get().0) }) } else { None }
    }

    /// The cached header for the objects that a literal makes.
    #[inline(always)]
    pub fn header(self) -> Option<ObjectHeader<'h>> {
        // SAFETY: `fill_header` stored the word, and its shape can be freed only after the caches have been emptied.
        if self.shape() != ShapeId::NONE {
            Some(unsafe { ObjectHeader::from_bits(self.entry.handler.get().0) })
        } else {
            None
        }
    }

    /// Whether the cache has missed so often that the instruction must be seeing several shapes.
    pub fn is_polymorphic(self) -> bool {
        self.entry.misses.get() >= 256
    }

    /// Counts a miss and returns true, or returns false when the cache should be refilled. The gaps between refills
    /// double, so a cache follows a program whose shapes change but does not thrash.
    #[inline(always)]
    pub fn tolerates_miss(self) -> bool {
        let misses = self.entry.misses.get();
        let is_due = misses & misses.wrapping_add(1) == 0;
        if !is_due {
            self.entry.misses.set(misses + 1);
        }
        !is_due
    }

    /// `dependency` is the atom of the prototype property whose change would invalidate the handler.
    pub fn fill(self, hit: CacheHit<'h>, dependency: Option<u32>, caches: &Caches, heap: &Heap) {
        self.write(hit.shape, hit.handler.0, dependency, caches, heap);
    }

    pub fn fill_for_string(self, inherited: Raw<'h>, atom: u32, caches: &Caches, heap: &Heap) {
        self.write(ShapeId::STRING, inherited.bits(), Some(atom), caches, heap);
    }

    pub fn fill_header(self, header: ObjectHeader<'h>, caches: &Caches, heap: &Heap) {
        self.write(header.shape(), header.bits(), None, caches, heap);
    }

    fn write(self, shape: ShapeId, word: u64, dependency: Option<u32>, caches: &Caches, heap: &Heap) {
        let prepared = self.frame.running_code().and_then(|code| code.get().prepared()).expect("the frame is running");
        if prepared.shared_in.replace(caches.epoch.get()) != caches.epoch.get() {
            caches.owners.borrow_mut().push(Rc::clone(prepared));
        }
        let InlineEntry { misses, shape: shape_field, handler } = self.entry;
        if misses.replace(misses.get().checked_add(1).unwrap_or(1 << 15)) == 0 {
            caches.filled.borrow_mut().push(self.entry);
        }
        shape_field.set(Unaligned(shape.0));
        handler.set(Unaligned(word));
        caches.note_filled(shape_field.as_ptr(), handler.as_ptr(), dependency, heap);
    }
}

/// A key and a handler. The key has the shape in its low half and the atom in its high half. An empty entry is all
/// zeros.
type Entry = [Cell<u64>; 2];

/// The caches of dropped VMs that were empty, so all zeros. Each has room for the larger kind.
static SPARE: SparePages = SparePages::at_most(8);

struct MegamorphicCache<const N: usize> {
    /// Zeroed pages take no memory until they are used.
    pages: Pages,
    /// Whether any entry may have been filled. Clearing an empty cache would bring its pages into memory.
    is_used: Cell<bool>,
}

impl<const N: usize> MegamorphicCache<N> {
    fn new() -> Self {
        const { assert!(N <= LOAD_ENTRIES) };
        let pages = SPARE.take().unwrap_or_else(|| Pages::map(size_of::<[Entry; LOAD_ENTRIES]>()));
        MegamorphicCache { pages, is_used: Cell::new(false) }
    }

    #[inline(always)]
    fn entries(&self) -> &[Entry; N] {
        // SAFETY: the pages have room for the entries, and any bits are a valid entry.
        unsafe { &*self.pages.start().cast() }
    }

    #[inline(always)]
    fn entry(&self, shape: ShapeId, atom: u32) -> (&Entry, u64) {
        let index = atom.wrapping_mul(ATOM_SPREAD).wrapping_add(shape.0) as usize % N;
        (&self.entries()[index], u64::from(atom) << 32 | u64::from(shape.0))
    }

    #[inline(always)]
    fn find_word(&self, shape: ShapeId, atom: u32) -> Option<u64> {
        let ([key, word], wanted) = self.entry(shape, atom);
        if key.get() == wanted { Some(word.get()) } else { None }
    }

    #[inline(always)]
    fn find<'h>(&self, object: RawObject<'h>, atom: u32) -> Option<CacheHit<'h>> {
        // SAFETY: the word was stored from a hit for this shape.
        Some(unsafe { CacheHit::new(object, CacheHandler(self.find_word(object.shape(), atom)?)) })
    }

    fn fill(&self, (shape, atom): (ShapeId, u32), word: u64, dependency: Option<u32>, caches: &Caches, heap: &Heap) {
        let (entry, key) = self.entry(shape, atom);
        self.is_used.set(true);
        entry[0].set(key);
        entry[1].set(word);
        caches.note_filled(entry[0].as_ptr().cast(), entry[1].as_ptr().cast(), dependency, heap);
    }

    fn words(&self) -> impl Iterator<Item = &Cell<u64>> {
        self.entries().iter().filter(|[key, _]| key.get() != 0).map(|[_, word]| word)
    }

    fn clear(&self) {
        if self.is_used.take() {
            self.entries().as_flattened().iter().for_each(|word| word.set(0));
        }
    }

    fn release_if_unused(&self) {
        if !self.is_used.get() {
            // SAFETY: every word is zero.
            unsafe { self.pages.release_from(self.pages.start()) };
        }
    }
}

impl<const N: usize> Drop for MegamorphicCache<N> {
    fn drop(&mut self) {
        if !self.is_used.get() {
            // SAFETY: the cache ends here, and so does the heap whose remembered set may point into it.
            unsafe { SPARE.keep(&mut self.pages) }
        }
    }
}

/// The shape under which the megamorphic cache stores a realm's string properties. No object's shape number is this
/// high.
fn string_shape(realm: super::RealmId) -> ShapeId {
    ShapeId(1 << 31 | realm.0)
}

/// What enumerating the objects of a shape finds.
pub struct Listing {
    /// A list of the shape and then its enumerable keys.
    pub keys: Value,
    /// Whether those are all its keys, and name data properties.
    pub is_plain: bool,
    /// The shape of a copy that spreading has made, or `ShapeId::NONE`.
    pub copy: Cell<ShapeId>,
}

impl Listing {
    /// Clears the shape in the list. A running `for...in` may still hold the list, and that number may be reused.
    fn disown(&self, heap: &Heap) {
        self.keys.raw(heap).expect::<List>().set(0, Raw::int(ShapeId::NONE.0 as i32), heap);
    }
}

pub struct Caches {
    loads: MegamorphicCache<LOAD_ENTRIES>,
    stores: MegamorphicCache<STORE_ENTRIES>,
    /// No standard prototype of any realm has an element, so what a plain array or a string lacks reads as undefined.
    pub holes_are_plain: Cell<bool>,
    filled: RefCell<Vec<*const InlineEntry>>,
    /// Keeps the bytecode that `filled` points into allocated, even if its function dies.
    owners: RefCell<Vec<Rc<PreparedCode>>>,
    epoch: Cell<u64>,
    /// For each atom, the shape fields of the entries that depend on whether prototypes have that property.
    dependents: RefCell<HashMap<u32, HashSet<*mut Unaligned<u32>>>>,
    /// How often assigning to a prototype's property has invalidated entries, by the prototype's shape and the atom.
    assignments: RefCell<HashMap<(ShapeId, u32), u8>>,
    /// The enumerable keys of each shape.
    pub enumerations: RefCell<HashMap<ShapeId, Listing>>,
}

impl Caches {
    /// # Safety
    /// They must be used with one heap and outlive its collections, and each major one must begin with
    /// `clear_and_release`.
    pub unsafe fn new() -> Caches {
        Caches {
            loads: MegamorphicCache::new(),
            stores: MegamorphicCache::new(),
            holes_are_plain: Cell::new(true),
            filled: RefCell::default(),
            owners: RefCell::default(),
            epoch: Cell::new(1),
            dependents: RefCell::default(),
            assignments: RefCell::default(),
            enumerations: RefCell::default(),
        }
    }

    #[inline(always)]
    pub fn find_load<'h>(&self, object: RawObject<'h>, atom: u32) -> Option<CacheHit<'h>> {
        self.loads.find(object, atom)
    }

    /// For machine code: the address of the cache of loads, what to add to a shape for this atom, and the mask that
    /// turns the sum into an entry's index.
    pub fn load_probe(&self, atom: u32) -> (usize, u32, u32) {
        (self.loads.pages.start().expose_provenance(), atom.wrapping_mul(ATOM_SPREAD), LOAD_ENTRIES as u32 - 1)
    }

    /// `DEFINITION` may have been added to the atom.
    #[inline(always)]
    pub fn find_store<'h>(&self, object: RawObject<'h>, atom: u32) -> Option<CacheHit<'h>> {
        self.stores.find(object, atom)
    }

    /// The cached value that a realm's strings inherit under this name.
    #[inline(always)]
    pub fn find_for_string(&self, realm: super::RealmId, atom: u32) -> Option<Raw<'_>> {
        // SAFETY: no object has this shape, so `fill_for_string` stored the word. Minor collections update it.
        Some(unsafe { Raw::from_bits(self.loads.find_word(string_shape(realm), atom)?) })
    }

    /// `dependency` is the atom of the prototype property whose change would invalidate the handler.
    pub fn fill_load(&self, hit: CacheHit, atom: u32, dependency: Option<u32>, heap: &Heap) {
        self.loads.fill((hit.shape, atom), hit.handler.0, dependency, self, heap);
    }

    pub fn fill_store(&self, hit: CacheHit, atom: u32, dependency: Option<u32>, heap: &Heap) {
        self.stores.fill((hit.shape, atom), hit.handler.0, dependency, self, heap);
    }

    pub fn fill_for_string(&self, realm: super::RealmId, atom: u32, inherited: Raw, heap: &Heap) {
        self.loads.fill((string_shape(realm), atom), inherited.bits(), Some(atom), self, heap);
    }

    fn note_filled(&self, shape: *mut Unaligned<u32>, word: *mut Unaligned<u64>, dependency: Option<u32>, heap: &Heap) {
        // SAFETY: the word lies in a megamorphic cache, or in bytecode that `owners` keeps until a major collection.
        unsafe {
            if heap.is_young((*word).0) {
                heap.remember(word.cast());
            }
        }
        if let Some(atom) = dependency {
            self.dependents.borrow_mut().entry(atom).or_default().insert(shape);
        }
    }

    fn each_inline_entry(&self, visit: impl FnMut(&InlineEntry)) {
        // SAFETY: `owners` keeps every listed entry's bytecode allocated.
        self.filled.borrow().iter().map(|&entry| unsafe { &*entry }).for_each(visit);
    }

    /// Visits the address and the bits of each filled entry's handler, which may point to a cell.
    pub fn visit_words(&self, mut visit: impl FnMut(*mut u64, u64)) {
        self.loads.words().chain(self.stores.words()).for_each(|word| visit(word.as_ptr(), word.get()));
        self.each_inline_entry(|entry| visit(entry.handler.as_ptr().cast(), entry.handler.get().0));
    }

    pub fn clear(&self, heap: &Heap) {
        self.loads.clear();
        self.stores.clear();
        self.each_inline_entry(|entry| {
            entry.misses.set(0);
            entry.shape.set(Unaligned(ShapeId::NONE.0));
            entry.handler.set(Unaligned(0));
        });
        self.filled.take();
        self.dependents.take();
        self.assignments.take();
        self.forget_all_keys(heap);
    }

    fn forget_all_keys(&self, heap: &Heap) {
        self.enumerations.take().values().for_each(|listing| listing.disown(heap));
    }

    pub fn remember_keys(&self, shape: ShapeId, listing: Listing, heap: &Heap) {
        if self.enumerations.borrow().len() >= MOST_LISTINGS {
            self.forget_all_keys(heap);
        }
        self.enumerations.borrow_mut().insert(shape, listing);
    }

    /// Drops the keys of a dictionary shape that is about to change.
    pub fn forget_keys(&self, shape: ShapeId, heap: &Heap) {
        self.enumerations.borrow_mut().remove(&shape).inspect(|listing| listing.disown(heap));
    }

    /// Empties the caches, and frees dead bytecode. That is only safe during a major collection: at other times the
    /// remembered set may point into the bytecode.
    pub fn clear_and_release(&self, _: &Collecting, heap: &Heap) {
        self.clear(heap);
        self.owners.take();
        self.epoch.update(|epoch| epoch + 1);
    }

    /// Gives the pages of the shared caches back to the system, if they have stayed empty since they were cleared.
    pub fn release_if_unused(&self) {
        self.loads.release_if_unused();
        self.stores.release_if_unused();
    }

    /// Whether entries depend on so many names that more would only push others out.
    pub fn is_crowded(&self) -> bool {
        self.dependents.borrow().len() >= LOAD_ENTRIES
    }

    /// Counts an assignment to a watched object's property, if it is about to invalidate entries.
    #[inline]
    pub fn note_assignment(&self, holder: ShapeId, atom: u32) {
        if self.dependents.borrow().contains_key(&atom) {
            self.assignments
                .borrow_mut()
                .entry((holder, atom))
                .and_modify(|count| *count = count.saturating_add(1))
                .or_default();
        }
    }

    /// Whether a prototype's property changes too often to be worth caching, as a counter on a base class does.
    #[inline]
    pub fn is_volatile(&self, holder: ShapeId, atom: u32) -> bool {
        self.assignments.borrow().get(&(holder, atom)).is_some_and(|&count| count >= VOLATILE_ASSIGNMENTS)
    }

    /// Invalidates the entries that depend on a prototype's property of this name, which is about to change.
    pub fn invalidate(&self, atom: u32) {
        let dependents = self.dependents.borrow_mut().remove(&atom);
        // SAFETY: each points into a megamorphic cache, or into bytecode that `owners` keeps allocated.
        dependents.into_iter().flatten().for_each(|shape| unsafe { *shape = Unaligned(ShapeId::NONE.0) });
    }
}
