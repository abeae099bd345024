//! `ObjectModel`: how the collector finds the roots, and what each kind of cell keeps alive.
use super::{Collecting, Marker, Move, Raw, SlotTable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RootKind {
    Stack,
    /// An owned `Value`.
    Handle,
    /// A `NamedRoot`, or another root with a fixed purpose. Heap snapshots show the name.
    Named(&'static str),
}

/// The roots and tables outside the heap, and what each kind of cell keeps alive.
///
/// # Safety
/// Every word outside the heap that points into it must be visited by `visit_roots`, lie in one of `slot_tables`, or be
/// in the remembered set and be cleared by `begin_marking`. `mark_references` must mark all that a cell keeps alive.
pub unsafe trait ObjectModel {
    /// The model's own state during one marking.
    type Marking;

    /// The tag of pointers to cells of this kind, if there is such a kind.
    fn tag_of(kind_number: u8) -> Option<u64>;

    /// Clears the roots that are no longer in use. Every collection begins with this.
    fn release_dead_roots(&self);

    /// Visits every root. No cell has moved when this starts, but `visit` may move cells, so it must read no cell after
    /// the first call of `visit`.
    fn visit_roots(&self, visit: impl FnMut(RootKind, *mut u64));

    /// An estimate of how many bytes `visit_roots` visits.
    fn root_bytes(&self) -> usize;

    /// The tables of references by number. A minor collection keeps all their entries, and a major one clears those
    /// that are not marked.
    fn slot_tables(&self) -> [&SlotTable; 2];

    /// Empties caches, and marks what is alive without a root.
    fn begin_marking(&self, marker: &mut Marker, collecting: &Collecting) -> Self::Marking;

    /// # Safety
    /// `cell` must be a live cell, and must not be a table of weak pairs.
    unsafe fn mark_references(&self, cell: *mut u64, marking: &mut Self::Marking, marker: &mut Marker);

    /// Marks what `mark_references` has deferred. That must not reach a table of weak pairs, or a key of one.
    fn end_marking(&self, marking: &mut Self::Marking, marker: &mut Marker);

    /// Frees the entries of the model's tables that were not marked, and returns the bytes still in use.
    fn sweep(&self, marking: Self::Marking) -> usize;

    /// Reports that tracked cells have moved or died. It must not use the heap.
    fn moved(&self, moves: &[Move]);

    /// For the stress mode. Passes every stack word to `check` without relying on `visit_roots`, and checks the frames.
    fn verify_stack(&self, check: impl FnMut(*mut u64));

    /// For the stress mode. Visits the words outside the heap that rely on the remembered set.
    fn visit_cached_words(&self, visit: impl FnMut(*mut u64));

    /// For the stress mode. Panics if a live cell breaks an invariant of its kind.
    fn verify_cell(&self, cell: Raw);
}
