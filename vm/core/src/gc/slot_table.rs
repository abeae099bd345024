//! Tables outside the heap that map a number to a heap reference. A minor collection treats the entries as roots. A
//! major one clears those whose target is not marked.
use super::raw::EMPTY;
use super::{Heap, Raw, Slot};
use std::cell::{Cell, RefCell};

pub struct SlotTable {
    slots: RefCell<Vec<Slot>>,
    young: RefCell<Vec<u32>>,
    /// The address of the first slot, for machine code.
    start: Cell<usize>,
}

impl SlotTable {
    /// # Safety
    /// The table must be one of `ObjectModel::slot_tables` in every collection, and be borrowed only with its heap.
    pub unsafe fn new() -> SlotTable {
        SlotTable { slots: RefCell::default(), young: RefCell::default(), start: Cell::new(0) }
    }

    /// The address of the word that holds the address of the first slot.
    pub fn start_address(&self) -> usize {
        self.start.as_ptr().expose_provenance()
    }

    /// How many slots the table has room for. It never shrinks.
    pub fn len(&self) -> usize {
        self.slots.borrow().len()
    }

    /// Returns a hole if the slot was never set, or if its target has died.
    #[inline(always)]
    pub fn get(&self, index: u32) -> Raw<'_> {
        // SAFETY: `set` is not running, and the collector keeps the words valid. Tracking the borrow would slow the
        // interpreter's fast paths.
        unsafe {
            let slots = &*self.slots.as_ptr();
            Raw::from_bits(if (index as usize) < slots.len() { slots[index as usize].bits() } else { EMPTY })
        }
    }

    pub fn set(&self, index: u32, value: Raw, heap: &Heap) {
        let mut slots = self.slots.borrow_mut();
        if slots.len() <= index as usize {
            slots.resize_with(index as usize + 1, || Slot::new(Raw::EMPTY));
            self.start.set(slots.as_ptr().expose_provenance());
        }
        slots[index as usize].store(value.bits());
        if heap.is_young(value.bits()) {
            self.young.borrow_mut().push(index);
        }
    }

    pub fn clear(&self, index: u32) {
        self.slots.borrow().get(index as usize).inspect(|slot| slot.store(EMPTY));
    }

    /// Visits the slots that may point into the nursery.
    pub(super) fn visit_young(&self, mut visit: impl FnMut(&Slot)) {
        let slots = self.slots.borrow();
        self.young.borrow().iter().for_each(|&index| visit(&slots[index as usize]));
    }

    pub(super) fn drain_young(&self, visit: impl FnMut(&Slot)) {
        self.visit_young(visit);
        self.young.borrow_mut().clear();
    }

    pub(super) fn visit_all(&self, visit: impl FnMut(&Slot)) {
        self.slots.borrow().iter().for_each(visit);
    }
}
