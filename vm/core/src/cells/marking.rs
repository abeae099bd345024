//! What each kind of cell keeps alive in a major collection.
use super::{Atoms, Kind, RawString, ShapeId, Shapes, names, slices};
use crate::gc::raw::UNDEFINED;
use crate::gc::{Header, Marker, scanned_slots};

/// The word of a closure that holds the header of its instances.
const INSTANCE_WORD: usize = 3;

pub struct CellMarking<'h> {
    atoms: &'h Atoms,
    shapes: &'h Shapes,
    live_shapes: Vec<bool>,
    /// Short slices of long strings. `end` decides whether to mark their parents or to copy their text.
    short_slices: Vec<RawString<'h>>,
}

impl<'h> CellMarking<'h> {
    /// Marks the atoms and shapes that are permanent.
    pub fn begin(atoms: &'h Atoms, shapes: &'h Shapes, marker: &mut Marker) -> Self {
        let mut marking =
            CellMarking { atoms, shapes, live_shapes: vec![false; shapes.id_limit()], short_slices: Vec::new() };
        (1..names::FIRST_DYNAMIC).for_each(|atom| marking.mark_atom(atom, marker));
        shapes.visit_pinned(|shape| marking.mark_shape(shape, marker));
        marking
    }

    #[inline]
    pub fn mark_atom(&self, atom: u32, marker: &mut Marker) {
        marker.mark(self.atoms.cells.get(atom));
    }

    #[inline(never)]
    fn mark_shape(&mut self, mut shape: ShapeId, marker: &mut Marker) {
        while !std::mem::replace(&mut self.live_shapes[shape.0 as usize], true) {
            marker.mark(self.shapes.prototypes.get(shape.0));
            shape = self.shapes.visit_keys(shape, |atom| self.mark_atom(atom, marker));
        }
    }

    /// # Safety
    /// `cell` must be a live cell, and must not be a table of weak pairs.
    #[inline(always)]
    pub unsafe fn mark_references(&mut self, cell: *mut u64, marker: &mut Marker) {
        // SAFETY: passed on from the caller. Each view is made only for its own kind.
        unsafe {
            let header = Header(*cell);
            let kind = Kind::of(header.kind_number());
            if kind >= Kind::Closure {
                if !self.live_shapes[header.detail() as usize] {
                    self.mark_shape(ShapeId(header.detail()), marker);
                }
                // The cached instance header does not keep its shape alive, so clear it.
                if kind <= Kind::ClassConstructor {
                    *cell.add(INSTANCE_WORD) = UNDEFINED;
                }
            } else if matches!(kind, Kind::Latin1 | Kind::Utf16 | Kind::Rope | Kind::Slice) {
                let string = RawString::at(cell);
                if string.known_atom() != 0 {
                    self.mark_atom(string.known_atom(), marker);
                }
                if kind == Kind::Slice && slices::is_short(string, marker) {
                    return self.short_slices.push(string);
                }
            }
            if !kind.has_weak_field() {
                return scanned_slots(cell).for_each(|slot| marker.mark_slot(slot));
            }
            for (index, slot) in scanned_slots(cell).enumerate() {
                if kind.field_at(index).is_some_and(|field| field.is_weak) {
                    marker.add_weak_slot(slot);
                } else {
                    marker.mark_slot(slot);
                }
            }
        }
    }

    pub fn end(&mut self, marker: &mut Marker) {
        slices::mark_parents(std::mem::take(&mut self.short_slices), marker);
    }

    /// Frees the atoms and shapes that were not marked, and returns the bytes still in use.
    ///
    /// # Safety
    /// Every live cell must have been marked, and the inline caches must be empty.
    pub unsafe fn sweep(self) -> usize {
        self.shapes.sweep(&self.live_shapes) + self.atoms.sweep()
    }
}
