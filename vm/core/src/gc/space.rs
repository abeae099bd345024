//! The old generation: fixed-size chunks whose holes are filled by bump allocation, and a chunk for each large cell.
use super::Header;
use super::holes::{Hole, Holes};
use super::pages::{Pages, SparePages};
use super::raw::{FOREIGN_TAG, has_tag};
use std::cell::Cell;
use std::ops::Range;

pub const CHUNK_BYTES: usize = 1 << 20;
pub const CHUNK_WORDS: usize = CHUNK_BYTES / 8;
/// A cell of at least this many words gets a chunk of its own, and never moves.
pub const LARGE_WORDS: usize = CHUNK_WORDS / 4;
/// When no hole fits a cell, this much fresh memory is used before the next chunk is swept. That bounds the sweeping
/// that one collection can do.
const FRESH_PIECE_WORDS: usize = 2 << 10;
/// From this many chunks on, new ones come in huge pages, which spares page faults and misses of the TLB.
const CHUNKS_BEFORE_HUGE_PAGES: usize = 32;

/// The chunks that idle VMs have emptied.
static SPARE: SparePages = SparePages::at_most(4);
/// The only chunks of dropped VMs. A VM for each request would otherwise fault in its libraries' pages each time.
static INHERITED: SparePages = SparePages::at_most(2);

/// Describes an aligned block of memory. The block's first word (its link) points to this struct, so the chunk can be
/// found from any cell's address.
pub struct Chunk {
    pages: Pages,
    pub base: *mut u64,
    /// The end of a large chunk's cell.
    pub top: *mut u64,
    /// A large chunk's cell, which `move_large_start` can shift.
    pub large_cell: Option<*mut u64>,
    /// During marking, a bit for every word of every live cell. It is empty until a cell is marked.
    pub marks: Vec<Cell<u64>>,
    /// How many words of small cells are marked.
    pub live_words: usize,
    /// The bits of the last marking, until the holes between them have been listed.
    unswept: Vec<Cell<u64>>,
    pub plan: super::compact::Plan,
}

impl Chunk {
    fn allocate(words: usize) -> *mut Chunk {
        Chunk::in_pages(Pages::map_aligned(words * 8, CHUNK_BYTES))
    }

    fn in_pages(pages: Pages) -> *mut Chunk {
        let base = pages.start();
        let chunk = Box::into_raw(Box::new(Chunk {
            pages,
            base,
            top: base.wrapping_add(1),
            large_cell: None,
            marks: Vec::new(),
            live_words: 0,
            unswept: Vec::new(),
            plan: Default::default(),
        }));
        // SAFETY: the pages are not empty.
        unsafe { *base = chunk as u64 | FOREIGN_TAG };
        chunk
    }

    #[inline(always)]
    fn link_of(cell: *mut u64) -> *mut u64 {
        // Subtract a word, because a trimmed large list can start exactly on a boundary. Its link is then at the
        // previous boundary.
        ((cell as usize - 8) & !(CHUNK_BYTES - 1)) as *mut u64
    }

    /// # Safety
    /// `cell` must be in the old generation, and no other reference to its chunk may be in use.
    #[inline(always)]
    pub unsafe fn of<'a>(cell: *mut u64) -> &'a mut Chunk {
        // SAFETY: passed on from the caller.
        unsafe {
            debug_assert!(has_tag(*Chunk::link_of(cell), FOREIGN_TAG), "a cell lies in no chunk");
            &mut *((*Chunk::link_of(cell) - FOREIGN_TAG) as usize as *mut Chunk)
        }
    }

    #[inline(always)]
    pub fn first_cell(&self) -> *mut u64 {
        self.base.wrapping_add(1)
    }

    #[inline(always)]
    pub fn end(&self) -> *mut u64 {
        self.base.wrapping_add(CHUNK_WORDS)
    }

    #[cold]
    pub fn make_mark_bits(&mut self) {
        self.marks = vec![Cell::new(0); if self.large_cell.is_some() { 1 } else { CHUNK_WORDS / 64 }];
    }

    pub fn clear_marks(&mut self) {
        (self.marks, self.live_words, self.plan) = Default::default();
    }

    /// Ends a major collection. With `has_holes`, the unmarked words will be reused.
    pub fn settle(&mut self, has_holes: bool) {
        self.unswept = if has_holes { std::mem::take(&mut self.marks) } else { Vec::new() };
        self.clear_marks();
    }

    /// Calls `visit` with each run of words whose bits are clear.
    #[inline]
    pub fn each_hole(&self, bits: &[Cell<u64>], mut visit: impl FnMut(Hole)) {
        // The link counts as marked.
        let (mut start, mut previous) = (None, 1);
        for (row, bits) in bits.iter().enumerate() {
            let bits = bits.get() | u64::from(row == 0);
            let mut edges = bits ^ (bits << 1 | previous);
            while edges != 0 {
                let edge = self.base.wrapping_add(row * 64 + edges.trailing_zeros() as usize);
                match start.take() {
                    Some(start) => visit(Hole { start, end: edge }),
                    None => start = Some(edge),
                }
                edges &= edges - 1;
            }
            previous = bits >> 63;
        }
        start.into_iter().for_each(|start| visit(Hole { start, end: self.end() }));
    }

    /// The index of the cell's first mark bit. It is 0 for a large cell, wherever that starts.
    #[inline(always)]
    pub fn index_of(&self, cell: *mut u64) -> usize {
        if self.large_cell.is_some() { 0 } else { (cell as usize - self.base as usize) / 8 }
    }

    #[inline(always)]
    pub fn is_marked(&self, cell: *mut u64) -> bool {
        let index = self.index_of(cell);
        self.marks.get(index / 64).is_some_and(|bits| bits.get() >> (index % 64) & 1 != 0)
    }

    /// Calls `visit` with each marked cell and its size, in order, until it returns false. `visit` may move the cell.
    #[inline]
    pub fn each_marked(&self, mut visit: impl FnMut(*mut u64, usize) -> bool) {
        let mut index = 0;
        while let Some(bits) = self.marks.get(index / 64).map(Cell::get) {
            let rest = bits >> (index % 64);
            if rest == 0 {
                index = (index / 64 + 1) * 64;
                continue;
            }
            index += rest.trailing_zeros() as usize;
            let cell = self.large_cell.unwrap_or(self.base.wrapping_add(index));
            // SAFETY: the first marked word after a cell's end is the start of a live cell.
            let words = unsafe { cell_words(cell) };
            if !visit(cell, words) {
                return;
            }
            index += words;
        }
    }
}

/// # Safety
/// `cell` must be a live cell that has not been forwarded.
#[inline(always)]
pub unsafe fn cell_words(cell: *mut u64) -> usize {
    // SAFETY: passed on from the caller; a large cell ends at its chunk's top.
    unsafe {
        match Header(*cell).words() {
            0 => ((*((*Chunk::link_of(cell) - FOREIGN_TAG) as usize as *const Chunk)).top as usize - cell as usize) / 8,
            words => words,
        }
    }
}

/// Moves the start of a large cell.
///
/// # Safety
/// `cell` must be large, `start` must lie in its chunk, and the words before `start` must be dead.
pub unsafe fn move_large_start(cell: *mut u64, start: *mut u64) {
    // SAFETY: the link's new place is its old one, or a dead word.
    unsafe {
        Chunk::of(cell).large_cell = Some(start);
        *Chunk::link_of(start) = *Chunk::link_of(cell);
    }
}

/// Owns a chunk through a raw pointer, because cells reach the same chunk through their link.
pub struct ChunkBox(*mut Chunk);

impl std::ops::Deref for ChunkBox {
    type Target = Chunk;
    #[inline(always)]
    fn deref(&self) -> &Chunk {
        // SAFETY: the box owns the chunk.
        unsafe { &*self.0 }
    }
}

impl std::ops::DerefMut for ChunkBox {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Chunk {
        // SAFETY: the box owns the chunk.
        unsafe { &mut *self.0 }
    }
}

impl Drop for ChunkBox {
    fn drop(&mut self) {
        // SAFETY: the pointer came from `Box::into_raw`.
        drop(unsafe { Box::from_raw(self.0) });
    }
}

pub struct OldSpace {
    /// The chunks of small cells.
    pub chunks: Vec<ChunkBox>,
    /// The hole that is being filled.
    pub current: Hole,
    holes: Holes,
    /// The unused end of the newest chunk.
    fresh: Hole,
    /// The chunks before this index may have holes that are not listed yet.
    unswept_chunks: usize,
    /// Emptied chunks, kept for as much growth as is expected before the next major collection.
    pub spare: Vec<ChunkBox>,
    pub large: Vec<ChunkBox>,
    /// The runs of cells that were initialised without a write barrier. The next minor collection scans these, and
    /// `large` from `unscanned_large`.
    pub unscanned: Vec<Range<*mut u64>>,
    pub unscanned_large: usize,
    pub small_bytes: usize,
    pub large_bytes: usize,
    /// The first chunk is a dropped VM's, and may have more pages in memory than this one uses.
    pub has_inherited_pages: bool,
}

impl OldSpace {
    pub fn new() -> OldSpace {
        OldSpace {
            chunks: Vec::new(),
            current: Hole::NONE,
            holes: Holes::new(),
            fresh: Hole::NONE,
            unswept_chunks: 0,
            spare: Vec::new(),
            large: Vec::new(),
            unscanned: Vec::new(),
            unscanned_large: 0,
            small_bytes: 0,
            large_bytes: 0,
            has_inherited_pages: false,
        }
    }

    pub fn allocate(&mut self, words: usize) -> *mut u64 {
        if words >= LARGE_WORDS {
            let mut chunk = ChunkBox(Chunk::allocate(1 + words));
            let cell = chunk.first_cell();
            (chunk.large_cell, chunk.top) = (Some(cell), cell.wrapping_add(words));
            self.large.push(chunk);
            self.large_bytes += words * 8;
            return cell;
        }
        self.small_bytes += words * 8;
        let cell = self.take_words(words);
        match self.unscanned.last_mut() {
            Some(run) if run.end == cell => run.end = cell.wrapping_add(words),
            _ => self.unscanned.push(cell..cell.wrapping_add(words)),
        }
        cell
    }

    /// Room for a small cell, which the caller must count and scan.
    #[inline(always)]
    pub fn take_words(&mut self, words: usize) -> *mut u64 {
        if self.current.words() < words {
            // SAFETY: the rest of the current hole is unused, and is replaced here.
            unsafe { self.holes.add(self.current) };
            self.current = self.holes.take(words).unwrap_or_else(|| self.find_hole(words));
        }
        self.current.split_off(words).start
    }

    #[cold]
    fn find_hole(&mut self, words: usize) -> Hole {
        self.sweep_next_chunk();
        if let Some(hole) = self.holes.take(words) {
            return hole;
        }
        if self.fresh.words() < words {
            // SAFETY: the words are unused, and `start_chunk` replaces them.
            unsafe { self.holes.add(self.fresh) };
            self.start_chunk();
        }
        let wanted = if self.unswept_chunks == 0 { usize::MAX } else { words.max(FRESH_PIECE_WORDS) };
        self.fresh.split_off(wanted.min(self.fresh.words()))
    }

    fn sweep_next_chunk(&mut self) {
        let next = self.chunks[..self.unswept_chunks].iter().rposition(|chunk| !chunk.unswept.is_empty());
        self.unswept_chunks = next.unwrap_or(0);
        let Some(chunk) = next.map(|index| &mut self.chunks[index]) else { return };
        let bits = std::mem::take(&mut chunk.unswept);
        // SAFETY: the words were dead at the last major collection, and the chunk has gained no cell since.
        chunk.each_hole(&bits, |hole| unsafe { self.holes.add(hole) });
    }

    fn start_chunk(&mut self) {
        let mut shared = || match self.chunks.is_empty() {
            true => INHERITED.take().inspect(|_| self.has_inherited_pages = true),
            false => SPARE.take(),
        };
        let chunk = self.spare.pop().or_else(|| shared().map(|pages| ChunkBox(Chunk::in_pages(pages))));
        let chunk = chunk.unwrap_or_else(|| self.map_chunk());
        self.fresh = Hole { start: chunk.first_cell(), end: chunk.end() };
        self.chunks.push(chunk);
    }

    fn map_chunk(&mut self) -> ChunkBox {
        if self.chunks.len() < CHUNKS_BEFORE_HUGE_PAGES {
            return ChunkBox(Chunk::allocate(CHUNK_WORDS));
        }
        let [first, second] = Pages::map_huge_halves(CHUNK_BYTES).map(|pages| ChunkBox(Chunk::in_pages(pages)));
        self.spare.push(second);
        first
    }

    /// Starts allocation afresh after a major collection, which has settled every chunk. `fresh` is the unused end of
    /// one that it compacted.
    pub fn restart(&mut self, fresh: Hole) {
        (self.current, self.holes, self.fresh) = (Hole::NONE, Holes::new(), fresh);
        self.unswept_chunks = self.chunks.len();
        self.unscanned = Vec::new();
        self.unscanned_large = self.large.len();
    }

    /// Gives back the pages that hold no cell, apart from room for `kept_bytes` of growth.
    pub fn release_vacant_pages(&mut self, kept_bytes: usize) {
        for mut chunk in self.spare.drain(self.spare.len().min(kept_bytes / CHUNK_BYTES)..) {
            // SAFETY: the chunk holds no cell, and ends here.
            unsafe { SPARE.keep(&mut chunk.pages) }
        }
        for hole in [self.current, self.fresh].into_iter().filter(|hole| hole.words() != 0) {
            // SAFETY: a hole lies in a chunk. These two are in no list, so nothing relies on their words.
            unsafe {
                let chunk = Chunk::of(hole.start);
                if hole.end == chunk.end() {
                    chunk.pages.release_from(hole.start.wrapping_byte_add(kept_bytes));
                }
            }
        }
    }

    /// Leaves a small heap's chunk to the next new VM.
    ///
    /// # Safety
    /// Neither this space nor its cells may be used again.
    pub unsafe fn give_away_if_small(&mut self) {
        if let [only] = &mut self.chunks[..] {
            // SAFETY: passed on from the caller.
            unsafe { INHERITED.keep(&mut only.pages) }
        }
    }

    pub fn all_chunks(&mut self) -> impl Iterator<Item = &mut ChunkBox> {
        self.chunks.iter_mut().chain(&mut self.large)
    }
}
