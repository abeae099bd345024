//! The memory of ArrayBuffers.
use crate::gc::Payload;
use std::cell::Cell;

/// An ArrayBuffer's memory. Scripts can write it at any time, so it is borrowed as a slice of `Cell`s.
pub struct Bytes {
    storage: Vec<Cell<u8>>,
    /// The address and the length of `storage`, in a layout that machine code can rely on.
    extent: [usize; 2],
    is_detached: bool,
    /// Whether it is the memory of a SharedArrayBuffer.
    pub is_shared: bool,
}

impl Payload for Bytes {
    const NAME: &'static str = "system / JSArrayBufferData";

    fn external_bytes(&self) -> usize {
        self.storage.capacity()
    }
}

impl Bytes {
    pub const MAX_LENGTH: usize = 1 << 33;
    pub const START_OFFSET: usize = std::mem::offset_of!(Bytes, extent);
    pub const LENGTH_OFFSET: usize = Self::START_OFFSET + size_of::<usize>();

    /// Takes over `bytes` without copying them.
    pub fn from_vec(bytes: Vec<u8>) -> Bytes {
        let (start, length, capacity) = bytes.into_raw_parts();
        // SAFETY: `Cell<u8>` has the layout of `u8`.
        Bytes {
            storage: unsafe { Vec::from_raw_parts(start.cast(), length, capacity) },
            extent: [start.expose_provenance(), length],
            is_detached: false,
            is_shared: false,
        }
    }

    pub fn into_vec(self) -> Vec<u8> {
        // Collecting reuses the allocation, and the loop compiles to nothing.
        self.storage.into_iter().map(Cell::into_inner).collect()
    }

    /// Returns `None` if the length is too large or the allocation fails.
    pub fn try_zeroed(length: usize) -> Option<Bytes> {
        // `calloc` is several times slower than `malloc` for a small block, and the compiler would turn a plain fill into it.
        if let Some(zeros) = std::hint::black_box(&[0; 512]).get(..length) {
            return Some(Bytes::from_vec(zeros.to_vec()));
        }
        // Try a large allocation first, because `vec!` aborts the process if it fails.
        let is_refused =
            length > Self::MAX_LENGTH || length > 1 << 26 && Vec::<u8>::new().try_reserve_exact(length).is_err();
        (!is_refused).then(|| Bytes::from_vec(vec![0; length]))
    }

    /// Takes the memory, and leaves these bytes detached.
    pub fn detach(&mut self) -> Bytes {
        std::mem::replace(self, Bytes { storage: Vec::new(), extent: [0; 2], is_detached: true, is_shared: false })
    }

    /// Returns false if the length is too large or the allocation fails.
    pub fn try_resize(&mut self, length: usize) -> bool {
        let fits =
            length <= Self::MAX_LENGTH && self.storage.try_reserve(length.saturating_sub(self.storage.len())).is_ok();
        if fits {
            self.storage.resize(length, Cell::new(0));
            self.extent = [self.storage.as_ptr().expose_provenance(), length];
        }
        fits
    }

    /// Empty once detached.
    #[inline(always)]
    pub fn as_slice(&self) -> &[Cell<u8>] {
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
