//! Storage for global variables, which prepared code addresses by slot number. All realms share one list, so that an
//! access need not find its realm first.
use crate::gc::{Field, Heap, List, Raw, Word};
use std::cell::{Cell, RefCell};

/// The index of a slot's first word.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GlobalSlot(pub u32);

impl GlobalSlot {
    /// The variable's value, or empty if reading it needs the slow path.
    pub const VALUE: usize = 0;
    /// True if an assignment only has to store to `VALUE`.
    pub const IS_WRITABLE: usize = 1;
    /// The global object's property when it cannot be in `VALUE`: it is an accessor, or a `let` or `const` shadows it.
    pub const SHADOWED: usize = 2;
    pub const WORDS: usize = 3;
}

pub struct GlobalSlots {
    /// A list that never shrinks.
    list: Cell<u64>,
    used_words: Cell<usize>,
    free: RefCell<Vec<GlobalSlot>>,
}

impl GlobalSlots {
    pub const ROOT_NAME: &str = "Global slots";

    /// # Safety
    /// Every collection of this heap must visit `root`, and the slots must be borrowed only with the heap.
    pub unsafe fn new(heap: &Heap) -> GlobalSlots {
        GlobalSlots { list: Cell::new(heap.empty_list().to_bits()), used_words: Cell::new(0), free: RefCell::default() }
    }

    pub fn root(&self) -> *mut u64 {
        self.list.as_ptr()
    }

    #[inline(always)]
    pub fn list(&self) -> List<'_> {
        // SAFETY: the word holds a list, and the collector keeps it up to date.
        unsafe { List::from_bits(self.list.get()) }
    }

    pub fn word(&self, slot: GlobalSlot, word: usize) -> Field<'_> {
        self.list().field(slot.0 as usize + word).expect("the slot has been allocated")
    }

    /// Allocates a slot, with all its words empty.
    pub fn allocate(&self, heap: &Heap) -> GlobalSlot {
        let slot = self.free.borrow_mut().pop();
        let slot = slot
            .unwrap_or_else(|| GlobalSlot(self.used_words.replace(self.used_words.get() + GlobalSlot::WORDS) as u32));
        if self.list().len() < self.used_words.get() {
            self.list.set(self.list().copy(0, (self.used_words.get() * 2).max(64), heap).to_bits());
        }
        (0..GlobalSlot::WORDS).for_each(|word| self.word(slot, word).set(Raw::EMPTY, heap));
        slot
    }

    pub fn free(&self, slot: GlobalSlot) {
        self.free.borrow_mut().push(slot);
    }
}
