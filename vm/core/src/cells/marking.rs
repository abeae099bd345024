//! What each kind of cell keeps alive in a major collection.
use super::{Atoms, CellKind, Kind, RawString, ShapeId, Shapes, names, slices};
use crate::gc::raw::UNDEFINED;
use crate::gc::{AnyCell, Header, Marker, Slot};

/// The slot of a closure that holds the header of its instances.
const INSTANCE_SLOT: usize = 2;

pub struct CellMarking<'h> {
    atoms: &'h Atoms,
    shapes: &'h Shapes,
    live_shapes: Vec<bool>,
}

impl<'h> CellMarking<'h> {
    pub fn new(atoms: &'h Atoms, shapes: &'h Shapes) -> Self {
        CellMarking { atoms, shapes, live_shapes: vec![false; shapes.id_limit()] }
    }

    pub fn mark_permanent_atoms(&self, marker: &mut Marker<'h>) {
        (1..names::FIRST_DYNAMIC).for_each(|atom| self.mark_atom(atom, marker));
    }

    /// Marks the atoms and shapes that the cells which earlier slices scanned may have now.
    pub fn mark_used(&mut self, marker: &mut Marker<'h>) {
        let shapes = self.shapes;
        self.atoms.used.numbers().into_iter().for_each(|atom| self.mark_atom(atom, marker));
        // A dictionary may have changed since it was marked, or have given up its number.
        for shape in shapes.used.numbers().into_iter().map(ShapeId).filter(|&shape| shapes.is_alive(shape)) {
            self.mark_shape(shape, marker);
        }
    }

    /// Marks the shapes that transitions lead to from the marked ones. Inline caches and machine code follow those
    /// without a record, so a cell that an earlier slice scanned may have any of them.
    pub fn mark_transitions(&mut self, marker: &mut Marker<'h>) {
        let shapes = self.shapes;
        for shape in (0..shapes.id_limit() as u32).map(ShapeId).filter(|&shape| shapes.is_alive(shape)) {
            if !self.live_shapes[shape.0 as usize] && self.live_shapes[shapes.get(shape).root().0 as usize] {
                shapes.kept_in_doubt.update(|count| count + 1);
                self.mark_shape(shape, marker);
            }
        }
    }

    pub fn mark_pinned_shapes(&mut self, realm: u32, marker: &mut Marker<'h>) {
        let shapes = self.shapes;
        shapes.visit_pinned(realm, |shape| self.mark_shape(shape, marker));
    }

    #[inline]
    pub fn mark_atom(&self, atom: u32, marker: &mut Marker<'h>) {
        marker.mark(self.atoms.cells.get(atom));
    }

    #[inline(never)]
    fn mark_shape(&mut self, mut shape: ShapeId, marker: &mut Marker<'h>) {
        while !std::mem::replace(&mut self.live_shapes[shape.0 as usize], true) {
            self.shapes.used.note(shape.0);
            marker.mark(self.shapes.prototypes.get(shape.0));
            shape = self.shapes.visit_keys(shape, |atom| self.mark_atom(atom, marker));
        }
    }

    /// The cached instance header does not keep its shape alive, so it is cleared. A slice empties no cache, though.
    #[inline(always)]
    fn mark_instance(&mut self, slot: &Slot, marker: &mut Marker<'h>) {
        if !self.shapes.used.is_on() {
            marker.clear(slot);
        } else if slot.bits() != UNDEFINED {
            self.mark_shape(ShapeId(Header(slot.bits()).detail()), marker);
        }
    }

    #[inline(always)]
    pub fn mark_references(&mut self, cell: AnyCell<'h>, marker: &mut Marker<'h>) {
        let (kind, slots) = (cell.kind(), cell.slots());
        if kind >= Kind::Closure {
            let shape = ShapeId(cell.header().detail());
            if !self.live_shapes[shape.0 as usize] {
                self.mark_shape(shape, marker);
            }
            if kind <= Kind::ClassConstructor {
                self.mark_instance(&slots[INSTANCE_SLOT], marker);
            }
        } else if let Some(string) = cell.cast::<RawString>() {
            if string.known_atom() != 0 {
                self.mark_atom(string.known_atom(), marker);
            }
            if kind == Kind::Slice && slices::is_short(string, marker) {
                // `end` decides whether to mark the parent or to copy the text.
                return marker.defer(cell);
            }
        }
        if !kind.has_weak_field() {
            return slots.iter().for_each(|slot| marker.mark(slot.value()));
        }
        for (index, slot) in slots.iter().enumerate() {
            if kind.field_at(index).is_some_and(|field| field.is_weak) {
                marker.add_weak_slot(slot);
            } else {
                marker.mark(slot.value());
            }
        }
    }

    /// Keeps a shape that no object has now, if that keeps nothing else alive. Compiled code that makes short-lived
    /// objects would otherwise be discarded at every major collection.
    pub fn spare_shape(&mut self, shape: ShapeId, marker: &Marker<'h>) {
        if !self.shapes.is_alive(shape) || self.shapes.get(shape).is_dictionary {
            return;
        }
        let (mut current, mut unmarked) = (shape, Vec::new());
        let mut is_free = marker.is_marked(self.shapes.prototypes.get(shape.0));
        while is_free && !self.live_shapes[current.0 as usize] && unmarked.last() != Some(&current) {
            unmarked.push(current);
            current = self.shapes.visit_keys(current, |atom| is_free &= marker.is_marked(self.atoms.cells.get(atom)));
        }
        unmarked.iter().filter(|_| is_free).for_each(|shape| self.live_shapes[shape.0 as usize] = true);
    }

    pub fn end(&mut self, marker: &mut Marker<'h>) {
        slices::mark_parents(marker.take_deferred().into_iter().filter_map(AnyCell::cast).collect(), marker);
    }

    /// Frees the atoms and shapes that were not marked, and returns the bytes still in use.
    ///
    /// # Safety
    /// Every live cell must have been marked, and the inline caches must be empty.
    pub unsafe fn sweep(&self) -> usize {
        self.shapes.sweep(&self.live_shapes) + self.atoms.sweep()
    }
}
