//! The marking phase of a major collection: it finds the live cells, and clears weak references to the rest. The
//! nursery is empty throughout.
use super::ephemerons::Ephemerons;
use super::raw::{EMPTY, NULL, UNDEFINED, address_of, is_pointer};
use super::space::{Chunk, cell_words};
use super::{Collecting, Header, Heap, ObjectModel, Raw, WEAK_PAIRS_KIND, external};

const FETCHED_AHEAD: usize = 16;
/// Marking calls `must_stop` once in this many steps.
const STEPS_PER_POLL: usize = 1 << 12;

pub struct Marker<'a> {
    heap: &'a Heap,
    work: Vec<*mut u64>,
    /// A ring buffer of prefetched cells. `fetched` and `visited` count the cells that have entered and left it.
    ahead: [*mut u64; FETCHED_AHEAD],
    fetched: usize,
    visited: usize,
    weak_slots: Vec<*mut u64>,
    weak_tables: Vec<*mut u64>,
    ephemerons: Ephemerons,
    must_stop: fn(&Heap) -> bool,
}

#[inline(always)]
fn prefetch(_cell: *mut u64) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch cannot fault, and every x86-64 processor has SSE.
    unsafe {
        std::arch::x86_64::_mm_prefetch(_cell.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
}

/// # Safety
/// `bits` must be a scanned word, during a major collection.
#[inline]
unsafe fn is_dead(bits: u64) -> bool {
    // SAFETY: the nursery is empty during marking, so every cell is in a chunk.
    is_pointer(bits) && !unsafe { Chunk::of(address_of(bits)) }.is_marked(address_of(bits))
}

impl<'a> Marker<'a> {
    pub fn heap(&self) -> &'a Heap {
        self.heap
    }

    #[inline(always)]
    pub fn is_marked(&self, value: Raw) -> bool {
        // SAFETY: a marker exists only during a major collection.
        !unsafe { is_dead(value.bits()) }
    }

    /// Registers a weak slot, which is set to undefined if nothing else keeps its target alive.
    ///
    /// # Safety
    /// `slot` must be a scanned word of a live cell.
    pub unsafe fn add_weak_slot(&mut self, slot: *mut u64) {
        self.weak_slots.push(slot);
    }

    /// Allocates a cell in the old generation during marking. This collection frees it unless it is marked.
    ///
    /// # Safety
    /// The memory must be filled with a cell of this size that holds no pointers.
    pub unsafe fn allocate(&mut self, words: usize) -> *mut u64 {
        let mut old = self.heap.old.borrow_mut();
        let cell = old.allocate(words);
        // SAFETY: the cell was just allocated in a chunk.
        unsafe { Chunk::of(cell) }.make_mark_bits();
        cell
    }

    #[inline(always)]
    pub fn mark(&mut self, value: Raw) {
        let bits = value.bits();
        if is_pointer(bits) {
            let cell = address_of(bits);
            // SAFETY: the nursery is empty during marking, so every cell is in a chunk.
            let chunk = unsafe { Chunk::of(cell) };
            let index = chunk.index_of(cell);
            let marks = &mut chunk.marks[index / 64];
            if *marks >> (index % 64) & 1 == 0 {
                *marks |= 1 << (index % 64);
                self.work.push(cell);
            }
        }
    }

    /// # Safety
    /// `slot` must hold a scanned word.
    #[inline(always)]
    pub unsafe fn mark_slot(&mut self, slot: *const u64) {
        // SAFETY: passed on from the caller.
        self.mark(unsafe { Raw::from_bits(*slot) });
    }

    /// Cells pass from the mark stack through a short queue, so that each is prefetched before it is scanned.
    #[inline(always)]
    fn next_cell(&mut self) -> Option<*mut u64> {
        while self.fetched - self.visited < FETCHED_AHEAD
            && let Some(cell) = self.work.pop()
        {
            prefetch(cell);
            self.ahead[self.fetched % FETCHED_AHEAD] = cell;
            self.fetched += 1;
        }
        (self.visited < self.fetched).then(|| {
            self.visited += 1;
            self.ahead[(self.visited - 1) % FETCHED_AHEAD]
        })
    }

    /// Returns `None` if marking must be abandoned.
    #[inline(always)]
    fn poll(&self, step: usize) -> Option<()> {
        (!step.is_multiple_of(STEPS_PER_POLL) || !(self.must_stop)(self.heap)).then_some(())
    }

    fn drain<M: ObjectModel>(&mut self, model: &M, marking: &mut M::Marking) -> Option<()> {
        while let Some(cell) = self.next_cell() {
            self.poll(self.visited)?;
            // SAFETY: only live cells are pushed, and `ephemerons` holds only scanned words.
            unsafe {
                let header = Header(*cell);
                Self::mark_body(cell, header.words());
                while !self.ephemerons.is_empty()
                    && let Some(value) = self.ephemerons.take(cell)
                {
                    self.mark_slot(&value);
                }
                if header.kind_number() == WEAK_PAIRS_KIND {
                    self.weak_tables.push(cell);
                } else {
                    model.mark_references(cell, marking, self);
                }
            }
        }
        Some(())
    }

    /// Marks all of a small cell's words, so that compaction can count live words with the bits.
    ///
    /// # Safety
    /// `cell` must be a live cell of this size.
    #[inline(always)]
    unsafe fn mark_body(cell: *mut u64, mut words: usize) {
        // SAFETY: passed on from the caller.
        let chunk = unsafe { Chunk::of(cell) };
        let mut index = chunk.index_of(cell);
        while words > 0 {
            let count = words.min(64 - index % 64);
            chunk.marks[index / 64] |= (u64::MAX >> (64 - count)) << (index % 64);
            (index, words) = (index + count, words - count);
        }
    }

    fn pairs(table: *mut u64) -> impl Iterator<Item = (*mut u64, *mut u64)> {
        // SAFETY: only live tables are listed.
        (1..unsafe { cell_words(table) })
            .step_by(2)
            .map(move |word| (table.wrapping_add(word), table.wrapping_add(word + 1)))
    }

    /// Marks everything that the marked cells keep alive.
    fn finish<M: ObjectModel>(&mut self, model: &M, marking: &mut M::Marking) -> Option<()> {
        self.drain(model, marking)?;
        let mut seen = 0;
        // SAFETY: the listed tables are live cells.
        unsafe {
            while let Some(&table) = self.weak_tables.get(seen) {
                for (step, (key, value)) in (1..).zip(Self::pairs(table)) {
                    self.poll(step)?;
                    if !is_dead(*key) {
                        self.mark_slot(value);
                    } else if is_dead(*value) {
                        self.ephemerons.add(address_of(*key), *value);
                    }
                }
                self.drain(model, marking)?;
                seen += 1;
            }
        }
        model.end_marking(marking, self);
        self.drain(model, marking)
    }

    fn clear_weak_references(&self) {
        // SAFETY: the listed tables and slots belong to live cells.
        unsafe {
            for (key, value) in self.weak_tables.iter().flat_map(|&table| Self::pairs(table)) {
                if is_dead(*key) {
                    (*key, *value) = (NULL, EMPTY);
                }
            }
            self.weak_slots.iter().filter(|&&slot| is_dead(*slot)).for_each(|&slot| *slot = UNDEFINED);
        }
    }
}

impl Heap {
    /// Marks the live cells, then drops dead external values and table entries. The mark bits stay for compaction. If
    /// `must_stop` ends the marking, this frees nothing and returns false.
    pub(super) fn mark_and_sweep(&mut self, model: &impl ObjectModel, must_stop: fn(&Heap) -> bool) -> bool {
        self.old.get_mut().all_chunks().for_each(|chunk| chunk.make_mark_bits());
        let mut marker = Marker {
            heap: self,
            work: Vec::new(),
            ahead: [std::ptr::null_mut(); FETCHED_AHEAD],
            fetched: 0,
            visited: 0,
            weak_slots: Vec::new(),
            weak_tables: Vec::new(),
            ephemerons: Ephemerons::default(),
            must_stop,
        };
        let mut marking = model.begin_marking(&mut marker, &Collecting(()));
        // SAFETY: roots hold scanned words.
        self.visit_roots(model, |_, slot| unsafe { marker.mark_slot(slot) });
        if marker.finish(model, &mut marking).is_none() {
            self.old.get_mut().all_chunks().for_each(|chunk| chunk.marks = Vec::new());
            return false;
        }
        marker.clear_weak_references();

        // SAFETY: the tables hold scanned words, and dead cells stay intact until compaction.
        unsafe {
            for table in model.slot_tables() {
                table.visit_all(|slot| *slot = if is_dead(*slot) { EMPTY } else { *slot });
            }
            let mut external_bytes = 0;
            self.externals.get_mut().retain(|&cell| {
                let is_live = Chunk::of(cell).is_marked(cell);
                if is_live {
                    external_bytes += external::external_bytes(cell);
                } else {
                    external::drop_value(cell);
                }
                is_live
            });
            self.external_bytes.set(external_bytes);
        }
        self.tenured_externals = self.externals.get_mut().len();
        let tables = model.sweep(marking) + self.roots.bytes();
        self.external_bytes.update(|bytes| bytes + tables);
        true
    }
}
