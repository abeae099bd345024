//! Enumerates and numbers the live cells, for heap snapshots. It uses 1.5 bits for each word of the heap.
use super::handle::HeldHandles;
use super::space::{CHUNK_BYTES, CHUNK_WORDS};
use super::{AnyCell, Header, Heap, ObjectModel, Raw, RootKind, Slot};
use hashbrown::HashMap;
use std::cell::Cell;
use std::marker::PhantomData;

/// A row describes 64 words, and a block of rows describes one chunk's worth of addresses.
const ROWS_PER_BLOCK: usize = CHUNK_WORDS / 64;
const RECENT_BLOCKS: usize = 256;
/// The search looks at this many words of a list at a time, which bounds the work that waits.
const WORDS_PER_VISIT: usize = 256;

pub struct LiveCells<'h> {
    /// The first address of each block.
    bases: Vec<usize>,
    by_base: Box<HashMap<usize, usize>>,
    /// A cache of `by_base`, by the base's low bits.
    recent: Box<[Cell<(usize, usize)>; RECENT_BLOCKS]>,
    /// For each row, a bit for the first word of each cell.
    starts: Vec<u64>,
    /// The number of the first cell in each row.
    first_numbers: Vec<u32>,
    count: u32,
    /// The tag of a pointer to each kind of cell.
    tags: Box<[u8; 256]>,
    heap: PhantomData<&'h Heap>,
}

impl<'h> LiveCells<'h> {
    /// Finds the reachable cells. It follows weak references too, so the result is free of garbage only right after a
    /// major collection.
    pub fn of<M: ObjectModel>(heap: &'h Heap, model: &M) -> Self {
        let old = heap.old.borrow();
        let mut cells = LiveCells {
            bases: Vec::new(),
            by_base: Box::default(),
            recent: Box::new([const { Cell::new((usize::MAX, 0)) }; RECENT_BLOCKS]),
            starts: Vec::with_capacity((old.chunks.len() + old.large.len()) * ROWS_PER_BLOCK),
            first_numbers: Vec::new(),
            count: 0,
            tags: Box::new(std::array::from_fn(|kind| M::tag_of(kind as u8).unwrap_or(0) as u8)),
            heap: PhantomData,
        };
        // The order of the chunks is roughly that of allocation.
        old.chunks.iter().for_each(|chunk| _ = cells.add_block(chunk.base as usize));
        let mut work = Vec::new();
        heap.each_root(model, |_, cell| cells.insert(cell, &mut work));
        heap.each_numbered_cell(model, |cell| cells.insert(cell, &mut work));
        while let Some(slots) = work.pop() {
            let (now, later) = slots.split_at(slots.len().min(WORDS_PER_VISIT));
            work.extend(Some(later).filter(|later| !later.is_empty()));
            now.iter().filter_map(|slot| slot.value().cell()).for_each(|cell| cells.insert(cell, &mut work));
        }
        cells.first_numbers.reserve_exact(cells.starts.len());
        for starts in &cells.starts {
            cells.first_numbers.push(cells.count);
            cells.count += starts.count_ones();
        }
        cells
    }

    #[cold]
    fn add_block(&mut self, address: usize) -> usize {
        let base = address & !(CHUNK_BYTES - 1);
        self.by_base.insert(base, self.bases.len());
        self.bases.push(base);
        self.starts.resize(self.bases.len() * ROWS_PER_BLOCK, 0);
        (self.bases.len() - 1) * ROWS_PER_BLOCK + address % CHUNK_BYTES / 8 / 64
    }

    #[inline(always)]
    fn row_of(&self, address: usize) -> Option<usize> {
        let (base, recent) = (address & !(CHUNK_BYTES - 1), &self.recent[address / CHUNK_BYTES % RECENT_BLOCKS]);
        if recent.get().0 != base {
            recent.set((base, self.block_at(base)?));
        }
        Some(recent.get().1 * ROWS_PER_BLOCK + address % CHUNK_BYTES / 8 / 64)
    }

    #[cold]
    fn block_at(&self, base: usize) -> Option<usize> {
        self.by_base.get(&base).copied()
    }

    /// Adds the cell to the set, and its words to `work` if it was not there yet.
    #[inline]
    fn insert(&mut self, cell: AnyCell<'h>, work: &mut Vec<&'h [Slot]>) {
        let row = self.row_of(cell.address()).unwrap_or_else(|| self.add_block(cell.address()));
        if self.starts[row] & bit_of(cell.address()) == 0 {
            self.starts[row] |= bit_of(cell.address());
            work.extend(Some(cell.slots()).filter(|slots| !slots.is_empty()));
        }
    }

    pub fn count(&self) -> usize {
        self.count as usize
    }

    /// The number of the cell that starts at this address, which is its position in `iter`.
    #[inline(always)]
    pub fn number_at(&self, address: usize) -> Option<usize> {
        let (row, bit) = (self.row_of(address)?, bit_of(address));
        let starts = self.starts[row];
        (starts & bit != 0).then(|| (self.first_numbers[row] + (starts & (bit - 1)).count_ones()) as usize)
    }

    #[inline(always)]
    pub fn number(&self, cell: AnyCell<'h>) -> usize {
        self.number_at(cell.address()).expect("what a live cell refers to is live")
    }

    #[cfg(feature = "analysis")]
    pub fn with_number(&self, number: usize) -> Option<AnyCell<'h>> {
        let row = self.first_numbers.partition_point(|&first| first as usize <= number).checked_sub(1)?;
        self.cells_from(row).nth(number - self.first_numbers[row] as usize)
    }

    pub fn iter(&self) -> impl Iterator<Item = AnyCell<'h>> {
        self.cells_from(0)
    }

    fn cells_from(&self, mut next_row: usize) -> impl Iterator<Item = AnyCell<'h>> {
        let (mut rest, mut row_address) = (0u64, 0);
        std::iter::from_fn(move || {
            while rest == 0 {
                rest = *self.starts.get(next_row)?;
                row_address = self.bases[next_row / ROWS_PER_BLOCK] + next_row % ROWS_PER_BLOCK * 64 * 8;
                next_row += 1;
            }
            let address = row_address + rest.trailing_zeros() as usize * 8;
            rest &= rest - 1;
            // SAFETY: a bit is set only for a cell that was reached during `'h`.
            let raw = unsafe {
                let tag = self.tags[usize::from(Header(*(address as *const u64)).kind_number())];
                Raw::from_bits(address as u64 | u64::from(tag))
            };
            Some(raw.expect())
        })
    }
}

/// An address's bit in its row.
#[inline(always)]
fn bit_of(address: usize) -> u64 {
    1 << (address / 8 % 64)
}

impl Heap {
    pub fn each_root<'h>(&'h self, model: &impl ObjectModel, mut visit: impl FnMut(RootKind, AnyCell<'h>)) {
        let held = HeldHandles::find(self);
        self.visit_roots(model, |kind, slot| {
            let kind = if held.contains(slot) { RootKind::HeldHandle } else { kind };
            slot.raw_in(self).cast().into_iter().for_each(|cell| visit(kind, cell));
        });
    }

    /// The cells in the model's slot tables, apart from the last, which only refers to cells that others keep.
    pub fn each_numbered_cell<'h>(&'h self, model: &impl ObjectModel, mut visit: impl FnMut(AnyCell<'h>)) {
        let mut cells = Vec::new();
        let [tables @ .., _] = model.slot_tables();
        for table in tables {
            table.visit_all(|slot| cells.extend(slot.raw_in(self).cast::<AnyCell>()));
        }
        cells.into_iter().for_each(&mut visit);
    }
}
