//! The last phase of a major collection. It leaves the holes between the live cells to be filled, or if there are too
//! many it compacts: live cells slide down within the existing chunks, so no second copy of the heap is needed. A cell's new address follows from counting the mark bits before it, so one pass can both move
//! cells and update their pointers.
use super::header::scanned_slots;
use super::holes::Hole;
use super::raw::{TAG_MASK, address_of, is_pointer};
use super::space::{CHUNK_WORDS, Chunk, ChunkBox};
use super::stress::POISON;
use super::{Heap, ObjectModel, Slot};
use std::cell::Cell;

/// A chunk with at least this many live words is left alone: its holes are not worth closing or filling.
const DENSE_WORDS: usize = CHUNK_WORDS / 16 * 15;

/// Fewer live bytes than this fit in the processor's cache, where sliding them costs no more than filling holes does.
const SMALL_HEAP_BYTES: usize = 16 << 20;

/// When a major collection moves cells. Moving any cell means visiting every pointer.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Compaction {
    /// Every cell slides, for the stress mode.
    Always,
    /// Memory is to be given back, so only small holes may stay.
    Tight,
    /// The holes may be somewhat more than the script will fill before the next major collection.
    #[default]
    Usual,
    /// The pause would be long, or the heap is meant to be roomy, so only if most of the heap is holes.
    Reluctant,
    /// For the stress mode.
    Never,
}

impl Compaction {
    fn is_due(self, hole_bytes: usize, live_bytes: usize, limit: usize) -> bool {
        // Holes do not count against the limit, and the script's new cells may not fit them.
        let most = limit / 8 * 5;
        match self {
            Compaction::Always => true,
            Compaction::Usual | Compaction::Reluctant if live_bytes < SMALL_HEAP_BYTES => {
                Compaction::Tight.is_due(hole_bytes, live_bytes, limit)
            }
            Compaction::Tight => hole_bytes > live_bytes / 8,
            Compaction::Usual => hole_bytes > most.min(live_bytes + live_bytes / 2),
            Compaction::Reluctant => hole_bytes > most.min(live_bytes.saturating_mul(3)),
            Compaction::Never => false,
        }
    }
}

/// Where a chunk's cells move: the first `split` live words to `first`, and the rest to `second`.
#[derive(Default)]
pub struct Plan {
    /// The live words before each 64-word block. Empty if the cells stay.
    live_before: Vec<u32>,
    split: usize,
    first: usize,
    second: usize,
}

/// # Safety
/// `cell` must be marked, and its chunk planned.
#[inline(always)]
unsafe fn destination(cell: *mut u64) -> *mut u64 {
    // SAFETY: passed on from the caller.
    let chunk = unsafe { &*Chunk::of(cell) };
    debug_assert!(chunk.is_marked(cell), "a live word points to a dead cell");
    let (plan, index) = (&chunk.plan, chunk.index_of(cell));
    let Some(&before) = plan.live_before.get(index / 64) else { return cell };
    let before = before as usize + (chunk.marks[index / 64].get() & ((1 << (index % 64)) - 1)).count_ones() as usize;
    (if before < plan.split { plan.first + before * 8 } else { plan.second + (before - plan.split) * 8 }) as *mut u64
}

/// # Safety
/// `slot` must hold an immediate or a marked cell, and be updated only once.
#[inline(always)]
unsafe fn update(slot: &Slot) {
    if is_pointer(slot.bits()) {
        // SAFETY: passed on from the caller.
        slot.store(unsafe { destination(address_of(slot.bits())) } as u64 | slot.bits() & TAG_MASK);
    }
}

/// Plans the moves, and returns the unused end of each chunk that will hold cells.
fn plan(chunks: &mut [ChunkBox]) -> Vec<Hole> {
    let Some(first) = chunks.first() else { return Vec::new() };
    let mut ends = Vec::new();
    let (mut target, mut cursor) = (0, first.first_cell());
    for source in 0..chunks.len() {
        let mut live = 0;
        let count = |bits: &Cell<u64>| {
            let before = live;
            live += bits.get().count_ones();
            before
        };
        let live_before = chunks[source].marks.iter().map(count).collect();
        let (live, room) = (live as usize, (chunks[target].end() as usize - cursor as usize) / 8);
        let mut plan = Plan { live_before, split: live, first: cursor as usize, second: 0 };
        if live > room {
            plan.split = 0;
            chunks[source].each_marked(|_, words| {
                let fits = plan.split + words <= room;
                plan.split += if fits { words } else { 0 };
                fits
            });
            ends.push(Hole { start: cursor.wrapping_add(plan.split), end: chunks[target].end() });
            target += 1;
            plan.second = chunks[target].first_cell() as usize;
            cursor = chunks[target].first_cell().wrapping_add(live - plan.split);
        } else {
            cursor = cursor.wrapping_add(live);
        }
        chunks[source].plan = plan;
    }
    ends.push(Hole { start: cursor, end: chunks[target].end() });
    ends
}

/// # Safety
/// The hole must lie in a chunk.
unsafe fn poison(hole: Hole) {
    // SAFETY: passed on from the caller.
    unsafe { std::slice::from_raw_parts_mut(hole.start, hole.words()).fill(POISON) }
}

impl Heap {
    /// Updates every pointer, moves the cells of the sparse chunks, and returns the number of words moved.
    ///
    /// # Safety
    /// These must be all the small chunks that hold live cells, marked and planned, and none of their cells may have moved.
    unsafe fn slide(&mut self, model: &impl ObjectModel, dense: &[ChunkBox], sparse: &[ChunkBox]) -> usize {
        let mut moved_words = 0;
        // SAFETY: everything that is updated is live, and is visited once. Cells move only downwards
        // and in order, so none is overwritten before its turn.
        unsafe {
            self.visit_roots(model, |_, slot| update(slot));
            model.slot_tables().into_iter().for_each(|table| table.visit_all(|slot| update(slot)));
            self.externals.get_mut().iter_mut().for_each(|owner| owner.cell = destination(owner.cell));
            for chunk in dense.iter().chain(&self.old.get_mut().large).chain(sparse) {
                chunk.each_marked(|cell, words| {
                    for slot in scanned_slots(cell) {
                        update(slot);
                    }
                    let target = destination(cell);
                    if target != cell {
                        target.copy_from(cell, words);
                        moved_words += words;
                    }
                    true
                });
            }
        }
        moved_words
    }

    /// Frees the memory of the unmarked cells, and returns the number of bytes moved.
    pub(super) fn reclaim(&mut self, model: &impl ObjectModel, compaction: Compaction) -> usize {
        let old = self.old.get_mut();
        let (mut staying, mut emptied): (Vec<_>, Vec<_>) = old.chunks.drain(..).partition(|it| it.live_words != 0);
        old.small_bytes = 8 * staying.iter().map(|chunk| chunk.live_words).sum::<usize>();
        let hole_bytes = staying.len() * CHUNK_WORDS * 8 - old.small_bytes;
        let moves_cells = compaction.is_due(hole_bytes, old.small_bytes, self.limit);
        let moves =
            |it: &mut ChunkBox| moves_cells && (compaction == Compaction::Always || it.live_words < DENSE_WORDS);
        let mut moving: Vec<_> = staying.extract_if(.., moves).collect();
        let ends = plan(&mut moving);
        // SAFETY: each chunk is marked and planned.
        let destination_of = |cell| unsafe { Chunk::of(cell).is_marked(cell).then(|| destination(cell)) };
        self.relocate_tracked(model, true, destination_of);
        // SAFETY: the same, and no cell has moved yet.
        let moved_words = if moving.is_empty() { 0 } else { unsafe { self.slide(model, &staying, &moving) } };
        emptied.extend(moving.drain(ends.len()..));

        if self.is_stressed() {
            let whole = emptied.iter().map(|chunk| Hole { start: chunk.first_cell(), end: chunk.end() });
            // SAFETY: no live cell lies in any of these.
            unsafe {
                whole.chain(ends.iter().copied()).for_each(|hole| poison(hole));
                staying.iter().for_each(|chunk| chunk.each_hole(&chunk.marks, |hole| poison(hole)));
            }
        }

        let old = self.old.get_mut();
        old.large.retain(|chunk| !chunk.marks.is_empty());
        old.large_bytes = old.large.iter().map(|chunk| chunk.top as usize - chunk.first_cell() as usize).sum();
        for chunk in &mut staying {
            let has_holes = chunk.live_words < DENSE_WORDS;
            chunk.settle(has_holes);
        }
        moving.iter_mut().chain(&mut emptied).chain(&mut old.large).for_each(|chunk| chunk.settle(false));
        old.spare.append(&mut emptied);
        staying.append(&mut moving);
        old.chunks = staying;
        old.restart(ends.last().copied().unwrap_or(Hole::NONE));
        moved_words * 8
    }
}
