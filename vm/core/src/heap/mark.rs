//! The first half of a major collection: finding what is live, and clearing weak references to the
//! rest. The nursery is empty throughout.
use super::cell::{kind_at, traced_slots};
use super::ephemerons::Ephemerons;
use super::raw::{EMPTY, NULL, UNDEFINED, address_of, is_pointer};
use super::space::{Chunk, cell_words};
use super::{Header, Heap, Kind, external, slices};
use crate::object::ShapeId;

const FETCHED_AHEAD: usize = 16;
/// Marking asks whether to give up once in this many steps.
const STEPS_PER_POLL: usize = 1 << 12;

struct Marker<'a> {
    heap: &'a Heap,
    work: Vec<*mut u64>,
    /// A ring of the cells that have left `work`, and how many have entered and left it.
    ahead: [*mut u64; FETCHED_AHEAD],
    fetched: usize,
    visited: usize,
    live_shapes: Vec<bool>,
    weak_slots: Vec<*mut u64>,
    weak_tables: Vec<*mut u64>,
    ephemerons: Ephemerons,
    /// Slices whose parents are marked last, if at all.
    short_slices: Vec<*mut u64>,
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
/// `bits` must be a traced word, during a major collection.
#[inline]
unsafe fn is_dead(bits: u64) -> bool {
    // SAFETY: every cell is in a chunk now.
    is_pointer(bits) && !unsafe { Chunk::of(address_of(bits)) }.is_marked(address_of(bits))
}

impl Marker<'_> {
    #[inline(always)]
    fn mark(&mut self, bits: u64) {
        if is_pointer(bits) {
            let cell = address_of(bits);
            // SAFETY: every cell is in a chunk now.
            let chunk = unsafe { Chunk::of(cell) };
            let index = chunk.index_of(cell);
            let marks = &mut chunk.marks[index / 64];
            if *marks >> (index % 64) & 1 == 0 {
                *marks |= 1 << (index % 64);
                self.work.push(cell);
            }
        }
    }

    fn mark_atom(&mut self, atom: u32) {
        self.mark(self.heap.atoms.cells.get(atom).bits());
    }

    #[inline(never)]
    fn mark_shape(&mut self, mut shape: ShapeId) {
        while !std::mem::replace(&mut self.live_shapes[shape.0 as usize], true) {
            let heap = self.heap;
            self.mark(heap.shapes.prototypes.get(shape.0).bits());
            shape = heap.shapes.visit_keys(shape, |atom| self.mark_atom(atom));
        }
    }

    /// Cells wait a few turns between the stack and their visit, in which the processor fetches them.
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

    /// `None` means that marking is given up.
    #[inline(always)]
    fn poll(&self, step: usize) -> Option<()> {
        (!step.is_multiple_of(STEPS_PER_POLL) || !(self.must_stop)(self.heap)).then_some(())
    }

    fn drain(&mut self) -> Option<()> {
        while let Some(cell) = self.next_cell() {
            self.poll(self.visited)?;
            // SAFETY: only live cells are pushed.
            unsafe {
                let header = Header(*cell);
                Self::mark_body(cell, header.words());
                let kind = header.kind();
                if kind >= Kind::Closure {
                    if !self.live_shapes[header.detail() as usize] {
                        self.mark_shape(ShapeId(header.detail()));
                    }
                    // A closure's `instance` names a shape without keeping it.
                    if kind <= Kind::ClassConstructor {
                        *cell.add(3) = UNDEFINED;
                    }
                } else if matches!(kind, Kind::Latin1 | Kind::Utf16 | Kind::Rope | Kind::Slice) {
                    if *cell.add(1) as u32 != 0 {
                        self.mark_atom(*cell.add(1) as u32);
                    }
                    if kind == Kind::Slice && is_dead(slices::parent_of(cell)) && slices::is_short(cell) {
                        self.short_slices.push(cell);
                        continue;
                    }
                } else if kind == Kind::WeakPairs {
                    self.weak_tables.push(cell);
                    continue;
                }
                while !self.ephemerons.is_empty()
                    && let Some(value) = self.ephemerons.take(cell)
                {
                    self.mark(value);
                }
                if kind.has_weak_field() {
                    self.trace_with_weak_fields(cell);
                } else {
                    for slot in traced_slots(cell) {
                        self.mark(*slot);
                    }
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

    /// # Safety
    /// `cell` must be a live cell.
    unsafe fn trace_with_weak_fields(&mut self, cell: *mut u64) {
        // SAFETY: passed on from the caller.
        unsafe {
            let kind = kind_at(cell);
            for (index, slot) in traced_slots(cell).enumerate() {
                if kind.field_at(index).is_some_and(|field| field.is_weak) {
                    self.weak_slots.push(slot);
                } else {
                    self.mark(*slot);
                }
            }
        }
    }

    fn pairs(table: *mut u64) -> impl Iterator<Item = (*mut u64, *mut u64)> {
        // SAFETY: only live tables are listed.
        (1..unsafe { cell_words(table) })
            .step_by(2)
            .map(move |word| (table.wrapping_add(word), table.wrapping_add(word + 1)))
    }

    /// Marks everything that the marked cells keep alive.
    fn finish(&mut self) -> Option<()> {
        self.drain()?;
        let mut seen = 0;
        // SAFETY: the listed tables and slices are live cells.
        unsafe {
            while let Some(&table) = self.weak_tables.get(seen) {
                for (step, (key, value)) in (1..).zip(Self::pairs(table)) {
                    self.poll(step)?;
                    if !is_dead(*key) {
                        self.mark(*value);
                    } else if is_dead(*value) {
                        self.ephemerons.add(address_of(*key), *value);
                    }
                }
                self.drain()?;
                seen += 1;
            }
            let mut short_slices = std::mem::take(&mut self.short_slices);
            short_slices.retain(|&slice| is_dead(slices::parent_of(slice)));
            slices::copy_out(&short_slices, &mut self.heap.old.borrow_mut());
            self.heap.old.borrow_mut().make_mark_bits();
            short_slices.iter().for_each(|&slice| self.mark(slices::parent_of(slice)));
        }
        self.drain()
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

impl Kind {
    /// The declaration of a cell's traced word with this index, counted from after the header.
    pub fn field_at(self, index: usize) -> Option<&'static super::layout::FieldInfo> {
        self.fields().get(index.checked_sub(usize::from(self >= Kind::Closure))?)
    }
}

impl Heap {
    /// Leaves the marks in the chunks, and frees whatever the dead own outside the heap. If `must_stop` says so while
    /// it marks, it frees nothing and gives false.
    pub(super) fn mark_and_sweep(&mut self, must_stop: fn(&Heap) -> bool) -> bool {
        self.caches.clear_and_release(self);
        self.old.get_mut().make_mark_bits();
        let mut marker = Marker {
            heap: self,
            work: Vec::new(),
            ahead: [std::ptr::null_mut(); FETCHED_AHEAD],
            fetched: 0,
            visited: 0,
            live_shapes: vec![false; self.shapes.id_limit()],
            weak_slots: Vec::new(),
            weak_tables: Vec::new(),
            ephemerons: Ephemerons::default(),
            short_slices: Vec::new(),
            must_stop,
        };
        // SAFETY: roots hold traced words.
        self.visit_roots(|_, slot| marker.mark(unsafe { *slot }));
        self.visit_permanent_atoms(|atom| marker.mark_atom(atom));
        self.intrinsics.visit_shapes(|shape| marker.mark_shape(shape));
        if marker.finish().is_none() {
            self.old.get_mut().all_chunks().for_each(|chunk| chunk.marks = Vec::new());
            return false;
        }
        marker.clear_weak_references();
        let live_shapes = marker.live_shapes;

        // SAFETY: the tables hold traced words, and dead cells stay intact until compaction.
        unsafe {
            for table in [&self.atoms.cells, &self.shapes.prototypes] {
                table.visit_all(|slot| *slot = if is_dead(*slot) { EMPTY } else { *slot });
            }
            let mut outside_bytes = 0;
            self.externals.get_mut().retain(|&cell| {
                let is_live = Chunk::of(cell).is_marked(cell);
                if is_live {
                    outside_bytes += external::outside_bytes(cell);
                } else {
                    external::drop_value(cell);
                }
                is_live
            });
            self.outside_bytes.set(outside_bytes);
        }
        self.tenured_externals = self.externals.get_mut().len();
        let tables = self.shapes.sweep(&live_shapes) + self.atoms.sweep() + self.sweep_globals() + self.roots.bytes();
        self.outside_bytes.update(|bytes| bytes + tables);
        true
    }
}
