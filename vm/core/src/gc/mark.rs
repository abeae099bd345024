//! The marking phase of a major collection: it finds the live cells, and clears weak references to the rest. The
//! nursery is empty throughout.
use super::ephemerons::Ephemerons;
use super::handle::HeldHandles;
use super::pages::prefetch;
use super::raw::{EMPTY, NULL, UNDEFINED};
use super::space::{CHUNK_BYTES, Chunk};
use super::{AnyCell, AnyValue, Collecting, Heap, LIST_KIND, ObjectModel, Slot, WEAK_PAIRS_KIND};

const FETCHED_AHEAD: usize = 32;
/// Marking calls `must_stop` each time that it has scanned this many words.
const WORDS_PER_POLL: usize = 1 << 14;
/// A marking in slices scans this many items of a large list at a time.
const ITEMS_PER_STEP: usize = 1 << 10;

/// What a marking has yet to do, and what it has found out besides the mark bits.
#[derive(Default)]
pub(super) struct Progress<'a> {
    work: Vec<AnyCell<'a>>,
    /// The chunks of large lists, each with the address of the next item to scan. Such a list's start may move.
    lists: Vec<(*const Chunk, *mut u64)>,
    weak_slots: Vec<&'a Slot>,
    weak_tables: Vec<AnyCell<'a>>,
    /// The indices of the next weak table to look at, and of the next pair in it.
    next_pair: (usize, usize),
    ephemerons: Ephemerons<'a>,
    deferred: Vec<AnyCell<'a>>,
}

/// It exists only during a major collection or a slice, and only the `ObjectModel` is given it.
pub struct Marker<'a> {
    heap: &'a Heap,
    progress: Progress<'a>,
    is_sliced: bool,
    /// A ring buffer of prefetched cells. `fetched` and `visited` count the cells that have entered and left it.
    ahead: [AnyCell<'a>; FETCHED_AHEAD],
    fetched: usize,
    visited: usize,
    /// How many words may be scanned before the next poll, and how many after that.
    words_to_poll: isize,
    words_left: usize,
    must_stop: fn(&Heap) -> bool,
}

impl<'a> Marker<'a> {
    /// `earlier` is the progress of a marking in slices.
    pub(super) fn new(heap: &'a Heap, earlier: Option<Progress<'static>>, must_stop: fn(&Heap) -> bool) -> Self {
        Marker {
            heap,
            is_sliced: earlier.is_some(),
            progress: earlier.unwrap_or_default(),
            ahead: [heap.empty_list().as_cell(); FETCHED_AHEAD],
            fetched: 0,
            visited: 0,
            words_to_poll: WORDS_PER_POLL as isize,
            words_left: usize::MAX,
            must_stop,
        }
    }

    /// Makes marking stop after about this many bytes of cells.
    pub(super) fn limit_to(&mut self, bytes: usize) {
        (self.words_to_poll, self.words_left) = (0, bytes / 8);
    }

    /// # Safety
    /// No old cell may move or be freed while the result exists.
    pub(super) unsafe fn suspend(mut self) -> Progress<'static> {
        self.progress.work.extend((self.visited..self.fetched).map(|index| self.ahead[index % FETCHED_AHEAD]));
        // SAFETY: passed on from the caller. A small list that loses its first item leaves a valid cell behind.
        unsafe { std::mem::transmute::<Progress<'a>, Progress<'static>>(self.progress) }
    }

    pub fn heap(&self) -> &'a Heap {
        self.heap
    }

    #[inline(always)]
    fn chunk_of(&self, cell: AnyCell<'a>) -> &Chunk {
        // SAFETY: the nursery is empty during marking, so every cell is in a chunk. Changing one takes `&mut self`.
        unsafe { Chunk::of(cell.start()) }
    }

    #[inline(always)]
    fn chunk_mut(&mut self, cell: AnyCell<'a>) -> &mut Chunk {
        // SAFETY: as in `chunk_of`.
        unsafe { Chunk::of(cell.start()) }
    }

    /// The value's cell, if it has one that is not marked.
    #[inline(always)]
    fn unmarked(&self, value: AnyValue<'a>) -> Option<AnyCell<'a>> {
        value.cell().filter(|&cell| !self.chunk_of(cell).is_marked(cell.start()))
    }

    #[inline(always)]
    pub fn is_marked(&self, value: impl Into<AnyValue<'a>>) -> bool {
        self.unmarked(value.into()).is_none()
    }

    /// Registers a weak slot, which is set to undefined if nothing else keeps its target alive.
    pub fn add_weak_slot(&mut self, slot: &'a Slot) {
        self.progress.weak_slots.push(slot);
    }

    /// Keeps a marked cell for `ObjectModel::end_marking`.
    pub fn defer(&mut self, cell: AnyCell<'a>) {
        self.progress.deferred.push(cell);
    }

    pub fn take_deferred(&mut self) -> Vec<AnyCell<'a>> {
        std::mem::take(&mut self.progress.deferred)
    }

    /// Sets a slot that only caches something to undefined.
    #[inline(always)]
    pub fn clear(&self, slot: &Slot) {
        slot.store(UNDEFINED);
    }

    /// Allocates a cell in the old generation during marking. This collection frees it unless it is marked.
    ///
    /// # Safety
    /// The memory must be filled with a cell of this size that holds no pointers.
    pub unsafe fn allocate(&mut self, words: usize) -> *mut u64 {
        self.heap.old.borrow_mut().allocate(words)
    }

    #[inline(always)]
    pub fn mark(&mut self, value: impl Into<AnyValue<'a>>) {
        let Some(cell) = value.into().cell() else { return };
        let chunk = self.chunk_of(cell);
        let index = cell.address() % CHUNK_BYTES / 8;
        let Some(marks) = chunk.marks.get(index / 64).filter(|_| chunk.large_cell.is_none()) else {
            return self.mark_rarely(cell);
        };
        if marks.get() >> (index % 64) & 1 == 0 {
            marks.set(marks.get() | 1 << (index % 64));
            self.progress.work.push(cell);
        }
    }

    /// Marks a large cell, or a cell of a chunk that has no marks yet.
    #[cold]
    fn mark_rarely(&mut self, cell: AnyCell<'a>) {
        let chunk = self.chunk_mut(cell);
        if !chunk.marks.is_empty() {
            return;
        }
        chunk.make_mark_bits();
        let (index, is_large) = (chunk.index_of(cell.start()), chunk.large_cell.is_some());
        chunk.marks[index / 64].set(1 << (index % 64));
        let list = (std::ptr::from_ref(chunk), cell.start());
        if is_large && self.is_sliced && cell.header().kind_number() == LIST_KIND {
            self.progress.lists.push(list);
        } else {
            self.progress.work.push(cell);
        }
    }

    /// Cells pass from the mark stack through a short queue, so that each is prefetched before it is scanned.
    #[inline(always)]
    fn next_cell(&mut self) -> Option<AnyCell<'a>> {
        while self.fetched - self.visited < FETCHED_AHEAD
            && let Some(cell) = self.progress.work.pop()
        {
            // Most cells end in the next cache line.
            prefetch(cell.start());
            prefetch(cell.start().wrapping_add(8));
            self.ahead[self.fetched % FETCHED_AHEAD] = cell;
            self.fetched += 1;
        }
        (self.visited < self.fetched).then(|| {
            self.visited += 1;
            self.ahead[(self.visited - 1) % FETCHED_AHEAD]
        })
    }

    /// Returns `None` if marking must stop here.
    #[inline(always)]
    fn poll(&mut self) -> Option<()> {
        if self.words_to_poll > 0 { Some(()) } else { self.renew_allowance() }
    }

    #[cold]
    fn renew_allowance(&mut self) -> Option<()> {
        let left = self.words_left.saturating_add_signed(self.words_to_poll);
        let words = left.min(WORDS_PER_POLL);
        (self.words_to_poll, self.words_left) = (words as isize, left - words);
        (words != 0 && !(self.must_stop)(self.heap)).then_some(())
    }

    fn drain<M: ObjectModel>(&mut self, model: &'a M, marking: &mut M::Marking<'a>) -> Option<()> {
        loop {
            self.poll()?;
            let Some(cell) = self.next_cell() else {
                if self.scan_part_of_list() {
                    continue;
                }
                return Some(());
            };
            self.mark_body(cell);
            while !self.progress.ephemerons.is_empty()
                && let Some(value) = self.progress.ephemerons.take(cell)
            {
                self.mark(value);
            }
            if cell.header().kind_number() == WEAK_PAIRS_KIND {
                self.progress.weak_tables.push(cell);
            } else {
                model.mark_references(cell, marking, self);
            }
        }
    }

    /// Returns false if no large list is waiting.
    #[inline(never)]
    fn scan_part_of_list(&mut self) -> bool {
        let Some((chunk, next)) = self.progress.lists.pop() else { return false };
        // SAFETY: the chunk lives until the marking has ended. Its list's items lie between the header and the top.
        let (items, rest) = unsafe {
            let first = next.max((*chunk).large_cell.expect("the chunk is large").add(1));
            let items = Slot::run(first, (*chunk).top.offset_from_unsigned(first));
            items.split_at(items.len().min(ITEMS_PER_STEP))
        };
        self.progress.lists.extend(rest.first().map(|next| (chunk, next.address())));
        self.words_to_poll -= items.len() as isize;
        items.iter().for_each(|item| self.mark(item.value()));
        true
    }

    /// Marks all of a small cell's words, so that the bits show the holes, and compaction can count live words.
    #[inline(always)]
    fn mark_body(&mut self, cell: AnyCell<'a>) {
        let (mut index, mut words) = (cell.address() % CHUNK_BYTES / 8, cell.header().words());
        self.words_to_poll -= words.max(2) as isize;
        let chunk = self.chunk_mut(cell);
        chunk.live_words += words;
        while words > 0 {
            let count = words.min(64 - index % 64);
            chunk.marks[index / 64].update(|marks| marks | (u64::MAX >> (64 - count)) << (index % 64));
            (index, words) = (index + count, words - count);
        }
    }

    /// Marks `value` now if `key` is marked, and otherwise when that happens.
    fn mark_with(&mut self, key: AnyValue<'a>, value: AnyValue<'a>) {
        match (self.unmarked(key), self.unmarked(value)) {
            (Some(key), Some(value)) => self.progress.ephemerons.add(key, value),
            _ => self.mark(value),
        }
    }

    pub(super) fn mark_roots(&mut self, model: &impl ObjectModel, held: &HeldHandles<'a>) {
        let heap = self.heap;
        held.iter().for_each(|(holder, slot)| self.mark_with(holder.into(), slot.raw_in(heap).into()));
        heap.visit_roots(model, |_, slot| {
            if !held.contains(slot) {
                self.mark(slot.raw_in(heap));
            }
        });
    }

    /// Marks everything that the marked cells keep alive, or returns `None` if it must stop before that.
    pub(super) fn mark_reachable<M: ObjectModel>(&mut self, model: &'a M, marking: &mut M::Marking<'a>) -> Option<()> {
        self.drain(model, marking)?;
        while let Some(&table) = self.progress.weak_tables.get(self.progress.next_pair.0) {
            for [key, value] in &table.slots().as_chunks().0[self.progress.next_pair.1..] {
                self.poll()?;
                self.mark_with(key.value(), value.value());
                self.words_to_poll -= 2;
                self.progress.next_pair.1 += 1;
            }
            self.progress.next_pair = (self.progress.next_pair.0 + 1, 0);
            self.drain(model, marking)?;
        }
        Some(())
    }

    fn finish<M: ObjectModel>(&mut self, model: &'a M, marking: &mut M::Marking<'a>) -> Option<()> {
        self.mark_reachable(model, marking)?;
        model.end_marking(marking, self);
        self.drain(model, marking)
    }

    fn clear_weak_references(&self, model: &impl ObjectModel) {
        let is_dead = |slot: &Slot| !self.is_marked(slot.raw_in(self.heap));
        for [key, value] in self.progress.weak_tables.iter().flat_map(|table| table.slots().as_chunks().0) {
            if is_dead(key) {
                key.store(NULL);
                value.store(EMPTY);
            }
        }
        self.progress.weak_slots.iter().filter(|slot| is_dead(slot)).for_each(|slot| slot.store(UNDEFINED));
        for table in model.slot_tables() {
            table.visit_all(|slot| slot.store(if is_dead(slot) { EMPTY } else { slot.bits() }));
        }
    }
}

impl Heap {
    /// Marks the live cells that no slice has marked, then drops dead external values and table entries. The mark bits
    /// stay for `reclaim`. If `must_stop` ends the marking, this frees nothing and returns false.
    pub(super) fn mark_and_sweep(&mut self, model: &impl ObjectModel, must_stop: fn(&Heap) -> bool) -> bool {
        // Weak tables may have changed since a slice looked at them.
        let look_again = |earlier| Progress { next_pair: (0, 0), ephemerons: Ephemerons::default(), ..earlier };
        let earlier = self.take_progress().map(look_again);
        let held = HeldHandles::find(self);
        let mut marker = Marker::new(self, earlier, must_stop);
        let mut marking = model.begin_marking(&mut marker, &Collecting(()));
        held.iter().for_each(|(_, slot)| marker.add_weak_slot(slot));
        marker.mark_roots(model, &held);
        if marker.finish(model, &mut marking).is_none() {
            drop(marking);
            drop(held);
            self.cancel_marking(model);
            return false;
        }
        model.watch_uses(false);
        marker.clear_weak_references(model);
        self.externals.borrow_mut().retain(|owner| marker.is_marked(owner.cell(self)));
        let external_bytes: usize = self.externals.borrow().iter().map(|owner| owner.external_bytes()).sum();
        let table_bytes = model.sweep(marking);
        drop(held);
        self.roots.release_empty_pages();
        self.external_bytes.set(external_bytes + table_bytes + self.roots.bytes());
        self.tenured_externals = self.externals.get_mut().len();
        true
    }
}
