//! `ObjectModel`: how the collector finds the roots, and what each kind of cell keeps alive.
use super::{AnyCell, Collecting, Marker, Move, Raw, Slot, SlotTable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RootKind {
    Stack,
    /// An owned `Value`.
    Handle,
    /// A handle that only cells hold, which does not keep its value alive by itself.
    HeldHandle,
    /// A `NamedRoot`, or another root with a fixed purpose. Heap snapshots show the name.
    Named(&'static str),
}

/// The roots and tables outside the heap, and what each kind of cell keeps alive.
///
/// # Safety
/// Every word outside the heap that points into it must be visited by `visit_roots`, lie in one of `slot_tables`, or be
/// in the remembered set and be cleared by `begin_marking`. `mark_references` must mark all that a cell keeps alive,
/// and may clear a slot or call it weak only if undefined is valid there.
pub unsafe trait ObjectModel {
    /// The model's own state during one marking, or one slice of it.
    type Marking<'m>
    where
        Self: 'm;

    /// The tag of pointers to cells of this kind, if there is such a kind.
    fn tag_of(kind_number: u8) -> Option<u64>;

    /// Clears the roots that are no longer in use. Every collection begins with this.
    fn release_dead_roots(&self);

    /// Visits every root. No cell has moved when this starts, but `visit` may move cells, so it must read no cell after
    /// the first call of `visit`.
    fn visit_roots(&self, visit: impl FnMut(RootKind, &Slot));

    /// `visit_roots` for a minor collection, which may skip the roots that have not changed since the last one.
    fn visit_recent_roots(&self, visit: impl FnMut(&Slot));

    /// An estimate of how many bytes `visit_roots` visits.
    fn root_bytes(&self) -> usize;

    /// The tables of references by number. A minor collection keeps all their entries, and a major one clears those
    /// that are not marked.
    fn slot_tables(&self) -> [&SlotTable; 3];

    /// Empties caches, and marks what is alive without a root. After slices, that includes all of `mark_tables`.
    fn begin_marking<'m>(&'m self, marker: &mut Marker<'m>, collecting: &Collecting) -> Self::Marking<'m>;

    /// Whether the model can be marked in slices now. A marking that is under way is dropped once it cannot.
    fn allows_slices(&self) -> bool;

    /// Starts or stops recording the references that cells gain without the write barrier, for `mark_tables`.
    fn watch_uses(&self, is_on: bool);

    /// `begin_marking` for one slice. It empties no cache, and need mark nothing.
    fn begin_slice<'m>(&'m self, marker: &mut Marker<'m>) -> Self::Marking<'m>;

    /// Marks what the cells that earlier slices scanned now keep alive through the model's tables.
    fn mark_tables<'m>(&'m self, marking: &mut Self::Marking<'m>, marker: &mut Marker<'m>);

    /// Marks what a cell keeps alive. It is not called for tables of weak pairs, nor for large lists in a slice.
    fn mark_references<'m>(&'m self, cell: AnyCell<'m>, marking: &mut Self::Marking<'m>, marker: &mut Marker<'m>);

    /// Marks what `mark_references` has deferred. That must not reach a table of weak pairs, or a key of one.
    fn end_marking<'m>(&'m self, marking: &mut Self::Marking<'m>, marker: &mut Marker<'m>);

    /// Frees the entries of the model's tables that were not marked, and returns the bytes still in use.
    fn sweep(&self, marking: Self::Marking<'_>) -> usize;

    /// Reports that tracked cells have moved or died. It must not use the heap.
    fn moved(&self, moves: &[Move]);

    /// For the stress mode. Passes every stack word to `check` without relying on `visit_roots`, and checks the frames.
    fn verify_stack(&self, check: impl FnMut(&Slot));

    /// For the stress mode. Visits the address and the bits of each word outside the heap that relies on the
    /// remembered set.
    fn visit_cached_words(&self, visit: impl FnMut(*mut u64, u64));

    /// For the stress mode. Panics if a live cell breaks an invariant of its kind.
    fn verify_cell(&self, cell: Raw);
}
