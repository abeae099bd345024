//! Rust values inside cells, such as bytecode or a buffer. They move with their cell and are dropped when it dies. The
//! memory that they own (their external bytes) counts against the heap limit.
//!
//! ```text
//! header | references | vtable | the value ...
//! ```
use super::header::EXTERNAL_KIND;
use super::raw::{CELL_TAG, UNDEFINED, has_tag};
use super::{AnyCell, Cast, Field, Handle, Header, Heap, Raw, Value, Word};
use std::any::TypeId;
use std::marker::PhantomData;
use std::rc::Rc;

pub const VALUE_WORD: usize = 3;

/// A Rust value that can live in a cell. Its `Drop` must not use the VM. A root inside it keeps its target alive until
/// the cell dies.
pub trait Payload: 'static {
    /// What heap snapshots call the cell.
    const NAME: &'static str;
    /// Whether `unsafe` code relies on what the cell references, so that only such code may change it.
    const GUARDS_REFERENCES: bool = false;
    /// The memory that the value owns outside its cell.
    fn external_bytes(&self) -> usize;
    /// Reports each reference to a handle that the value alone owns, with the name of its field.
    fn visit_handles(&self, _: &mut HandleVisitor) {}
}

pub type HandleVisitor<'v> = dyn FnMut(&'static str, &Rc<Handle>) + 'v;

/// `Payload` without its type.
trait AnyPayload {
    fn owned_bytes(&self) -> usize;
    fn owned_handles(&self, visit: &mut HandleVisitor);
}

impl<T: Payload> AnyPayload for T {
    fn owned_bytes(&self) -> usize {
        self.external_bytes()
    }

    fn owned_handles(&self, visit: &mut HandleVisitor) {
        self.visit_handles(visit);
    }
}

struct Vtable {
    type_id: TypeId,
    name: &'static str,
    /// Turns the address of a cell into a pointer to its value.
    value_in: fn(*mut u64) -> *mut dyn AnyPayload,
}

fn vtable_of<T: Payload>() -> &'static Vtable {
    &const {
        Vtable { type_id: TypeId::of::<T>(), name: T::NAME, value_in: |cell| cell.wrapping_add(VALUE_WORD).cast::<T>() }
    }
}

/// The collector's entry for an `External` cell. It owns the value, and drops it when it is itself dropped.
pub(super) struct Owner {
    /// The collector keeps this up to date, and drops the owner before it reuses the cell's memory.
    pub cell: *mut u64,
    vtable: &'static Vtable,
}

impl Owner {
    pub fn external_bytes(&self) -> usize {
        // SAFETY: the value lives as long as its owner.
        unsafe { &*(self.vtable.value_in)(self.cell) }.owned_bytes()
    }

    pub fn cell<'h>(&self, _: &'h Heap) -> AnyCell<'h> {
        // SAFETY: the cell is intact until the collection that drops its owner.
        AnyCell(unsafe { Raw::from_bits(self.cell as u64 + CELL_TAG) })
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        // SAFETY: each value has one owner, which is dropped only once the cell is dead.
        unsafe { (self.vtable.value_in)(self.cell).drop_in_place() }
    }
}

#[repr(transparent)]
pub struct External<'h, T>(Raw<'h>, PhantomData<&'h T>);

impl<T> Clone for External<'_, T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for External<'_, T> {}

impl<'h, T: Payload> External<'h, T> {
    /// If a script controls the size of the value's external bytes, the caller must have reserved them.
    pub fn new(value: T, heap: &'h Heap) -> Self {
        const { assert!(align_of::<T>() <= 8 && size_of::<T>() < 1024) };
        let words = VALUE_WORD + size_of::<T>().div_ceil(8);
        let cell = heap.allocate_owner(words, value.external_bytes());
        // SAFETY: the cell has room for the value, which is aligned.
        unsafe {
            let header = Header::new(EXTERNAL_KIND, words, 0);
            cell.cast::<[u64; 3]>().write([header.bits(), UNDEFINED, std::ptr::from_ref(vtable_of::<T>()) as u64]);
            cell.add(VALUE_WORD).cast::<T>().write(value);
        }
        let owner = Owner { cell, vtable: vtable_of::<T>() };
        let view = External(owner.cell(heap).0, PhantomData);
        heap.externals.borrow_mut().push(owner);
        view
    }

    #[inline(always)]
    fn address(self) -> *mut u64 {
        (self.0.bits() - CELL_TAG) as usize as *mut u64
    }

    #[inline(always)]
    pub fn raw(self) -> Raw<'h> {
        self.0
    }

    #[inline(always)]
    pub fn get(self) -> &'h T {
        // SAFETY: the cell holds a `T`, and neither moves nor dies while the heap is borrowed.
        unsafe { &*self.address().add(VALUE_WORD).cast() }
    }

    /// The cell's only scanned word, which holds whatever the value needs kept alive.
    #[inline(always)]
    pub fn references(self) -> Field<'h> {
        const { assert!(!T::GUARDS_REFERENCES) };
        Field::of(&AnyCell(self.0).slots()[0])
    }

    /// # Safety
    /// Whatever is stored here must be what the type's `unsafe` code expects.
    #[inline(always)]
    pub unsafe fn guarded_references(self) -> Field<'h> {
        // SAFETY: every external cell has this word.
        unsafe { Field::at(self.address().add(1)) }
    }
}

impl<'h, T: Payload> Cast<'h> for External<'h, T> {
    #[inline]
    fn cast(raw: Raw<'h>) -> Option<Self> {
        let fits = has_tag(raw.bits(), CELL_TAG) && AnyCell(raw).vtable()?.type_id == TypeId::of::<T>();
        fits.then_some(External(raw, PhantomData))
    }
}

// SAFETY: the view is a `Raw`.
unsafe impl<'h, T> Word<'h> for External<'h, T> {
    #[inline(always)]
    fn to_bits(self) -> u64 {
        self.0.bits()
    }
    #[inline(always)]
    unsafe fn from_bits(bits: u64) -> Self {
        // SAFETY: passed on from the caller.
        let raw = unsafe { Raw::from_bits(bits) };
        debug_assert!(has_tag(bits, CELL_TAG) && AnyCell(raw).header().kind_number() == EXTERNAL_KIND);
        External(raw, PhantomData)
    }
}

impl<'h, T> From<External<'h, T>> for Raw<'h> {
    #[inline(always)]
    fn from(view: External<'h, T>) -> Self {
        view.0
    }
}

impl AnyCell<'_> {
    #[inline]
    fn vtable(self) -> Option<&'static Vtable> {
        // SAFETY: `External::new` stores a vtable in every cell of this kind.
        (self.header().kind_number() == EXTERNAL_KIND).then(|| unsafe { &*(*self.start().add(2) as *const Vtable) })
    }

    fn any_payload(&self) -> Option<(&'static str, &dyn AnyPayload)> {
        // SAFETY: a cell can be reached only until the collection that drops its value.
        self.vtable().map(|vtable| (vtable.name, unsafe { &*(vtable.value_in)(self.start()) }))
    }

    /// The name and the external bytes of the Rust value in this cell, if it has one.
    pub fn payload(self) -> Option<(&'static str, usize)> {
        self.any_payload().map(|(name, value)| (name, value.owned_bytes()))
    }

    /// Visits the handles of this heap that the Rust value in this cell holds.
    pub fn visit_handles(self, heap: &Heap, visit: &mut HandleVisitor) {
        let Some((_, value)) = self.any_payload() else { return };
        value.owned_handles(&mut |name, handle| {
            if handle.belongs_to(heap) {
                visit(name, handle);
            }
        });
    }
}

impl Heap {
    /// Every value of this type that has not been dropped, whether or not it is still reachable. The
    /// references of an unreachable one are still valid, since both die in the same collection.
    pub fn externals<T: Payload>(&self) -> Vec<External<'_, T>> {
        self.externals.borrow().iter().filter_map(|owner| owner.cell(self).cast()).collect()
    }

    /// Mutably borrows the value in the external cell that `find` selects from `owner`.
    pub fn external_mut<T: Payload>(&mut self, owner: &Value, find: impl FnOnce(Raw) -> External<T>) -> &mut T {
        let cell = find(owner.raw(self)).address();
        // SAFETY: the cell holds a `T`, and `&mut self` means that no view of it exists.
        unsafe { &mut *cell.add(VALUE_WORD).cast() }
    }
}
