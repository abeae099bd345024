//! Rust values inside cells, such as bytecode or a buffer. They move with their cell and are dropped when it dies. The
//! memory that they own (their external bytes) counts against the heap limit.
//!
//! ```text
//! header | references | vtable | the value ...
//! ```
use super::header::{EXTERNAL_KIND, kind_number_at};
use super::raw::{CELL_TAG, UNDEFINED, has_tag};
use super::{AnyCell, Cast, Field, Header, Heap, Raw, Value, Word};
use std::any::TypeId;
use std::marker::PhantomData;

const VALUE_WORD: usize = 3;

/// A Rust value that can live in a cell. Its `Drop` must not use the VM. A root inside it keeps its target alive until
/// the cell dies.
pub trait Payload: 'static {
    /// What heap snapshots call the cell.
    const NAME: &'static str;
    /// Whether `unsafe` code relies on what the cell references, so that only such code may change it.
    const GUARDS_REFERENCES: bool = false;
    /// The memory that the value owns outside its cell.
    fn external_bytes(&self) -> usize;
}

struct Vtable {
    type_id: TypeId,
    name: &'static str,
    external_bytes: unsafe fn(*mut u64) -> usize,
    drop: unsafe fn(*mut u64),
}

fn vtable_of<T: Payload>() -> &'static Vtable {
    &const {
        Vtable {
            type_id: TypeId::of::<T>(),
            name: T::NAME,
            // SAFETY: the vtable is only ever stored beside a `T`.
            external_bytes: |value| unsafe { (*value.cast::<T>()).external_bytes() },
            // SAFETY: the vtable is only ever stored beside a `T`, and `drop_value` runs once for each cell.
            drop: |value| unsafe { value.cast::<T>().drop_in_place() },
        }
    }
}

/// # Safety
/// `cell` must be an `External` whose value has not been dropped.
#[inline]
unsafe fn vtable(cell: *mut u64) -> &'static Vtable {
    // SAFETY: passed on from the caller.
    unsafe { &*(*cell.add(2) as usize as *const Vtable) }
}

/// # Safety
/// As for `vtable`.
pub(super) unsafe fn external_bytes(cell: *mut u64) -> usize {
    // SAFETY: passed on from the caller.
    unsafe { (vtable(cell).external_bytes)(cell.add(VALUE_WORD)) }
}

/// # Safety
/// As for `vtable`, and the cell must never be used again.
pub(super) unsafe fn drop_value(cell: *mut u64) {
    // SAFETY: passed on from the caller.
    unsafe { (vtable(cell).drop)(cell.add(VALUE_WORD)) }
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
        heap.externals.borrow_mut().push(cell);
        // SAFETY: the cell has room for the value, which is aligned, and is now listed to be dropped.
        unsafe {
            let header = Header::new(EXTERNAL_KIND, words, 0);
            cell.cast::<[u64; 3]>().write([header.bits(), UNDEFINED, std::ptr::from_ref(vtable_of::<T>()) as u64]);
            cell.add(VALUE_WORD).cast::<T>().write(value);
            Self::from_bits(cell as u64 + CELL_TAG)
        }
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
        // SAFETY: nothing relies on this type's references.
        unsafe { self.guarded_references() }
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
        let view = External(raw, PhantomData);
        // SAFETY: the tag shows that this is a cell, and the kind shows that it has a vtable.
        let fits = has_tag(raw.bits(), CELL_TAG)
            && unsafe {
                kind_number_at(view.address()) == EXTERNAL_KIND && vtable(view.address()).type_id == TypeId::of::<T>()
            };
        fits.then_some(view)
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
        unsafe {
            debug_assert!(has_tag(bits, CELL_TAG) && kind_number_at(super::raw::address_of(bits)) == EXTERNAL_KIND);
            External(Raw::from_bits(bits), PhantomData)
        }
    }
}

impl<'h, T> From<External<'h, T>> for Raw<'h> {
    #[inline(always)]
    fn from(view: External<'h, T>) -> Self {
        view.0
    }
}

impl AnyCell<'_> {
    /// The name and the external bytes of the Rust value in this cell, if it has one.
    pub fn payload(self) -> Option<(&'static str, usize)> {
        let cell = self.address() as *mut u64;
        // SAFETY: this is a live cell of the right kind.
        (self.kind_number() == EXTERNAL_KIND).then(|| unsafe { (vtable(cell).name, external_bytes(cell)) })
    }
}

impl Heap {
    /// Every value of this type that has not been dropped, whether or not it is still reachable. The
    /// references of an unreachable one are still valid, since both die in the same collection.
    pub fn externals<T: Payload>(&self) -> Vec<External<'_, T>> {
        // SAFETY: listed cells are intact until the collection that drops them.
        let raw = |cell: &*mut u64| unsafe { Raw::from_bits(*cell as u64 + CELL_TAG) };
        self.externals.borrow().iter().filter_map(|cell| raw(cell).cast()).collect()
    }

    /// Mutably borrows the value in the external cell that `find` selects from `owner`.
    pub fn external_mut<T: Payload>(&mut self, owner: &Value, find: impl FnOnce(Raw) -> External<T>) -> &mut T {
        let cell = find(owner.raw(self)).address();
        // SAFETY: the cell holds a `T`, and `&mut self` means that no view of it exists.
        unsafe { &mut *cell.add(VALUE_WORD).cast() }
    }
}
