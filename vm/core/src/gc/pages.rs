//! Memory from the operating system. Nothing else in the collector depends on the system.
use memmap2::MmapMut;
use std::sync::{Arc, Mutex};

/// A few mappings of one size, which the VMs of a process pass among themselves to save system calls and page faults.
/// Nobody waits for the lock, which a fork may have left taken.
pub struct SparePages(Mutex<Vec<Pages>>, usize);

impl SparePages {
    pub const fn at_most(count: usize) -> SparePages {
        SparePages(Mutex::new(Vec::new()), count)
    }

    /// Pages that hold whatever their last user has left in them.
    pub fn take(&self) -> Option<Pages> {
        self.0.try_lock().ok()?.pop()
    }

    /// Moves the memory out of `pages`, if there is room for it.
    ///
    /// # Safety
    /// The owner of `pages` must never use that memory again.
    pub unsafe fn keep(&self, pages: &mut Pages) {
        if let Some(mut spare) = self.0.try_lock().ok().filter(|spare| spare.len() < self.1) {
            spare.push(Pages { mapping: pages.mapping.take(), ..*pages });
        }
    }
}

/// Zeroed pages, which take memory only once they are used, and go back to the system when this is dropped.
pub struct Pages {
    /// The two halves of a huge page share theirs.
    mapping: Option<Arc<MmapMut>>,
    start: *mut u64,
    bytes: usize,
}

// SAFETY: `start` points into the mapping, whose `bytes` from there this owns and any thread may use.
unsafe impl Send for Pages {}

impl Pages {
    pub fn map(bytes: usize) -> Pages {
        let mut mapping = MmapMut::map_anon(bytes).unwrap_or_else(|_| {
            std::alloc::handle_alloc_error(std::alloc::Layout::array::<u8>(bytes).expect("sizes are bounded"))
        });
        Pages { start: mapping.as_mut_ptr().cast(), bytes, mapping: Some(Arc::new(mapping)) }
    }

    /// Pages that start at a multiple of `alignment`.
    ///
    /// Padding every mapping would double the address space that the heap takes, which `ulimit -v` counts. The system
    /// puts each mapping right below the last, so once one starts on a boundary, those after it do too.
    pub fn map_aligned(bytes: usize, alignment: usize) -> Pages {
        let (bytes, mut padding) = (bytes.next_multiple_of(alignment), 0);
        for _ in 0..2 {
            let pages = Pages::map(bytes + padding);
            padding = pages.start as usize % alignment;
            if padding == 0 {
                return pages;
            }
        }
        let mut pages = Pages::map(bytes + alignment);
        (pages.start, pages.bytes) = ((pages.start as usize).next_multiple_of(alignment) as *mut u64, bytes);
        pages
    }

    /// Two aligned blocks of this size, which the system is asked to back with one huge page.
    pub fn map_huge_halves(bytes: usize) -> [Pages; 2] {
        let mut first = Pages::map_aligned(2 * bytes, 2 * bytes);
        // A system without huge pages refuses, and uses small ones.
        #[cfg(target_os = "linux")]
        first.mapping.iter().for_each(|mapping| _ = mapping.advise(memmap2::Advice::HugePage));
        first.bytes = bytes;
        let second = Pages { mapping: first.mapping.clone(), start: first.start.wrapping_byte_add(bytes), bytes };
        [first, second]
    }

    pub fn start(&self) -> *mut u64 {
        self.start
    }

    /// Gives the whole pages from `address` on back to the system. Each word there stays as it is, or becomes zero.
    ///
    /// # Safety
    /// Nothing may rely on those words, unless they are zero.
    pub unsafe fn release_from(&self, address: *mut u64) {
        #[cfg(target_os = "linux")]
        if let Some(mapping) = &self.mapping {
            // SAFETY: this only reads a setting.
            let page_bytes = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
            let offset = (address.addr() - mapping.as_ptr().addr()).next_multiple_of(page_bytes);
            let end = self.start.addr() + self.bytes - mapping.as_ptr().addr();
            if let Some(bytes) = end.checked_sub(offset).filter(|&bytes| bytes != 0) {
                // A failure leaves the pages as they were.
                // SAFETY: passed on from the caller.
                let _ = unsafe { mapping.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, offset, bytes) };
            }
        }
        #[cfg(not(target_os = "linux"))]
        let _ = address;
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        if self.mapping.as_ref().is_some_and(|mapping| Arc::strong_count(mapping) > 1) {
            // SAFETY: this half ends here, although the other keeps the mapping.
            unsafe { self.release_from(self.start) }
        }
    }
}

/// Starts to bring a word into the cache. Any address will do.
#[inline(always)]
pub(super) fn prefetch(_word: *mut u64) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch cannot fault, and every x86-64 processor has SSE.
    unsafe {
        std::arch::x86_64::_mm_prefetch(_word.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
}
