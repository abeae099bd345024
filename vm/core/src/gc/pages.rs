//! Memory from the operating system. Nothing else in the collector depends on the system.
use memmap2::MmapMut;

/// Zeroed pages, which take memory only once they are used, and go back to the system when this is dropped.
pub struct Pages {
    _mapping: MmapMut,
    start: *mut u64,
}

impl Pages {
    pub fn map(bytes: usize) -> Pages {
        let mut mapping = MmapMut::map_anon(bytes).unwrap_or_else(|_| {
            std::alloc::handle_alloc_error(std::alloc::Layout::array::<u8>(bytes).expect("sizes are bounded"))
        });
        Pages { start: mapping.as_mut_ptr().cast(), _mapping: mapping }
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
        let pages = Pages::map(bytes + alignment);
        Pages { start: (pages.start as usize).next_multiple_of(alignment) as *mut u64, ..pages }
    }

    pub fn start(&self) -> *mut u64 {
        self.start
    }
}
