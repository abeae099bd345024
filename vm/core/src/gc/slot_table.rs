//! Tables outside the heap that map a number to a heap reference. A minor collection treats the entries as roots. A
//! major one clears those whose target is not marked.
use super::raw::EMPTY;
use super::{Heap, Raw};
use std::cell::{RefCell, UnsafeCell};

pub struct SlotTable {
    slots: UnsafeCell<Vec<u64>>,
    young: RefCell<Vec<u32>>,
}

impl SlotTable {
    /// # Safety
    /// The table must be one of `ObjectModel::slot_tables` in every collection, and be borrowed only with its heap.
    pub unsafe fn new() -> SlotTable {
        SlotTable { slots: UnsafeCell::default(), young: RefCell::default() }
    }

    /// Returns a hole if the slot was never set, or if its target has died.
    #[inline(always)]
    pub fn get(&self, index: u32) -> Raw<'_> {
        // SAFETY: no borrow of the vector outlives a method, and the collector keeps its words valid.
        unsafe {
            let slots = &*self.slots.get();
            Raw::from_bits(if (index as usize) < slots.len() { slots[index as usize] } else { EMPTY })
        }
    }

    pub fn set(&self, index: u32, value: Raw, heap: &Heap) {
        // SAFETY: no borrow of the vector outlives a method.
        let slots = unsafe { &mut *self.slots.get() };
        if slots.len() <= index as usize {
            slots.resize(index as usize + 1, EMPTY);
        }
        slots[index as usize] = value.bits();
        if heap.is_young(value.bits()) {
            self.young.borrow_mut().push(index);
        }
    }

    pub fn clear(&self, index: u32) {
        // SAFETY: no borrow of the vector outlives a method.
        unsafe { &mut *self.slots.get() }.get_mut(index as usize).into_iter().for_each(|slot| *slot = EMPTY);
    }

    pub(super) fn drain_young(&self, mut visit: impl FnMut(*mut u64)) {
        // SAFETY: only indices that `set` has written are listed.
        self.young
            .borrow_mut()
            .drain(..)
            .for_each(|index| visit(unsafe { (*self.slots.get()).as_mut_ptr().add(index as usize) }));
    }

    /// The slots that `drain_young` would visit.
    pub(super) fn young_slots(&self) -> Vec<*mut u64> {
        // SAFETY: no borrow of the vector outlives a method.
        let first = unsafe { (*self.slots.get()).as_mut_ptr() };
        self.young.borrow().iter().map(|&index| first.wrapping_add(index as usize)).collect()
    }

    pub(super) fn visit_all(&self, mut visit: impl FnMut(*mut u64)) {
        // SAFETY: the collector does not use the table while it visits it.
        unsafe { &mut *self.slots.get() }.iter_mut().for_each(|slot| visit(slot));
    }
}
