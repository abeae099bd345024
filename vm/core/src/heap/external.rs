//! Rust values inside cells: bytecode, compiled patterns, buffers and host data. They move with
//! their cell, are dropped when it dies, and what they own outside counts against the heap limit.
//!
//! ```text
//! header | references | vtable | the value ...
//! ```
use super::cell::kind_at;
use super::raw::{CELL_TAG, UNDEFINED, has_tag};
use super::{AnyCell, Cast, Field, Header, Heap, Kind, Raw, Value, Word};
use crate::runtime::Js;
use std::any::TypeId;
use std::cell::Cell;
use std::marker::PhantomData;

const VALUE_WORD: usize = 3;

/// Dropping one must not use the VM. A root inside one keeps its target until the cell dies.
pub trait Payload: 'static {
    /// What heap snapshots call the cell.
    const NAME: &'static str;
    /// The memory that the value owns outside its cell.
    fn outside_bytes(&self) -> usize;
}

struct Vtable {
    type_id: TypeId,
    name: &'static str,
    outside_bytes: unsafe fn(*mut u64) -> usize,
    drop: unsafe fn(*mut u64),
}

fn vtable_of<T: Payload>() -> &'static Vtable {
    &const {
        Vtable {
            type_id: TypeId::of::<T>(),
            name: T::NAME,
            // SAFETY: the vtable is only ever stored beside a `T`.
            outside_bytes: |value| unsafe { (*value.cast::<T>()).outside_bytes() },
            // SAFETY: as above.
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
pub(super) unsafe fn outside_bytes(cell: *mut u64) -> usize {
    // SAFETY: passed on from the caller.
    unsafe { (vtable(cell).outside_bytes)(cell.add(VALUE_WORD)) }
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
    /// The caller has reserved the value's outside bytes if a script chose their number.
    pub fn new(value: T, heap: &'h Heap) -> Self {
        const { assert!(align_of::<T>() <= 8 && size_of::<T>() < 1024) };
        let words = VALUE_WORD + size_of::<T>().div_ceil(8);
        let cell = heap.allocate_owner(words, value.outside_bytes());
        heap.externals.borrow_mut().push(cell);
        // SAFETY: the cell has room for the value, which is aligned, and is now listed to be dropped.
        unsafe {
            let header = Header::new(Kind::External, words, 0);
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

    /// The one traced word, for whatever the value needs kept alive.
    #[inline(always)]
    pub fn references(self) -> Field<'h> {
        // SAFETY: every external cell has this word.
        unsafe { Field::at(self.address().add(1)) }
    }
}

impl<'h, T: Payload> Cast<'h> for External<'h, T> {
    #[inline]
    fn cast(raw: Raw<'h>) -> Option<Self> {
        let view = External(raw, PhantomData);
        // SAFETY: each test makes the next one's read valid.
        let fits = has_tag(raw.bits(), CELL_TAG)
            && unsafe {
                kind_at(view.address()) == Kind::External && vtable(view.address()).type_id == TypeId::of::<T>()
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
            debug_assert!(has_tag(bits, CELL_TAG) && kind_at(super::raw::address_of(bits)) == Kind::External);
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
    /// The name and the outside bytes of the Rust value in this cell, if it has one.
    pub fn payload(self) -> Option<(&'static str, usize)> {
        let cell = self.address() as *mut u64;
        // SAFETY: this is a live cell of the right kind.
        (self.kind() == Kind::External).then(|| unsafe { (vtable(cell).name, outside_bytes(cell)) })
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
}

/// An ArrayBuffer's memory. Scripts can write it at any time, so it is lent as cells.
pub struct Bytes {
    storage: Vec<Cell<u8>>,
    is_detached: bool,
}

impl Payload for Bytes {
    const NAME: &'static str = "system / JSArrayBufferData";

    fn outside_bytes(&self) -> usize {
        self.storage.capacity()
    }
}

impl Bytes {
    pub const MAX_LENGTH: usize = 1 << 33;

    /// Takes over `bytes` without copying them.
    pub fn from_vec(bytes: Vec<u8>) -> Bytes {
        let (start, length, capacity) = bytes.into_raw_parts();
        // SAFETY: `Cell<u8>` has the layout of `u8`.
        Bytes { storage: unsafe { Vec::from_raw_parts(start.cast(), length, capacity) }, is_detached: false }
    }

    pub fn zeroed(length: usize, heap: &Heap) -> Js<Bytes> {
        let failed = || heap.range_error("Array buffer allocation failed");
        if length > Self::MAX_LENGTH {
            return Err(failed());
        }
        heap.reserve(length)?;
        // Probing first turns a refusal by the system into an error, where `vec!` would abort.
        if length > 1 << 26 && Vec::<u8>::new().try_reserve_exact(length).is_err() {
            return Err(failed());
        }
        Ok(Bytes::from_vec(vec![0; length]))
    }

    /// Empty once detached.
    #[inline(always)]
    pub fn cells(&self) -> &[Cell<u8>] {
        &self.storage
    }

    #[inline(always)]
    pub fn is_detached(&self) -> bool {
        self.is_detached
    }

    /// The first `N` bytes, in one load.
    #[inline(always)]
    pub fn read<const N: usize>(cells: &[Cell<u8>]) -> Option<[u8; N]> {
        // SAFETY: the bytes are in the slice, and only this thread uses them.
        if cells.len() >= N { Some(unsafe { cells.as_ptr().cast::<[u8; N]>().read() }) } else { None }
    }

    #[inline(always)]
    pub fn write<const N: usize>(cells: &[Cell<u8>], bytes: [u8; N]) -> Option<()> {
        if cells.len() < N {
            return None;
        }
        // SAFETY: the bytes are in the slice, and cells may be written through shared references.
        unsafe { cells.as_ptr().cast::<[u8; N]>().cast_mut().write(bytes) };
        Some(())
    }

    /// `memmove` between two runs of equal length, which may overlap.
    pub fn copy(target: &[Cell<u8>], source: &[Cell<u8>]) {
        assert_eq!(target.len(), source.len());
        // SAFETY: cells may be written through shared references, and `copy` allows overlap.
        unsafe { std::ptr::copy(source.as_ptr().cast::<u8>(), target.as_ptr().cast::<u8>().cast_mut(), source.len()) }
    }
}

impl Heap {
    fn bytes_mut(&mut self, buffer: &Value) -> &mut Bytes {
        let cell = buffer.raw(self).expect::<super::ArrayBufferObject>().bytes().get().address();
        // SAFETY: the cell holds `Bytes`, and `&mut self` means that no view of them exists.
        unsafe { &mut *cell.add(VALUE_WORD).cast() }
    }

    /// Detaches an ArrayBuffer, and gives its memory.
    pub fn detach_buffer(&mut self, buffer: &Value) -> Bytes {
        std::mem::replace(self.bytes_mut(buffer), Bytes { storage: Vec::new(), is_detached: true })
    }

    /// Detaches an ArrayBuffer, and gives its memory to an empty one.
    pub fn move_buffer(&mut self, from: &Value, to: &Value) {
        *self.bytes_mut(to) = self.detach_buffer(from);
    }

    pub fn resize_buffer(&mut self, buffer: &Value, length: usize) -> Js<()> {
        let growth = length.saturating_sub(self.bytes_mut(buffer).storage.len());
        self.reserve(growth)?;
        if length > Bytes::MAX_LENGTH || self.bytes_mut(buffer).storage.try_reserve(growth).is_err() {
            return Err(self.range_error("Array buffer allocation failed"));
        }
        self.bytes_mut(buffer).storage.resize(length, Cell::new(0));
        self.note_outside_bytes(growth);
        Ok(())
    }
}
