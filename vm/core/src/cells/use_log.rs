//! Records the shapes or atoms that are put to use while the heap is marked in slices. Cells hold these as numbers,
//! which the write barrier does not see.
use std::cell::{Cell, RefCell};

#[derive(Default)]
pub struct UseLog {
    is_on: Cell<bool>,
    is_used: RefCell<Vec<bool>>,
}

impl UseLog {
    /// Empties the log, and turns it on or off.
    pub fn reset(&self, is_on: bool) {
        self.is_on.set(is_on);
        self.is_used.take();
    }

    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.is_on.get()
    }

    #[inline(always)]
    pub fn note(&self, number: u32) {
        if self.is_on() {
            self.add(number as usize);
        }
    }

    #[cold]
    fn add(&self, number: usize) {
        let mut is_used = self.is_used.borrow_mut();
        if is_used.len() <= number {
            is_used.resize(number + 1, false);
        }
        is_used[number] = true;
    }

    pub fn numbers(&self) -> Vec<u32> {
        (0..).zip(self.is_used.borrow().iter()).filter_map(|(number, &is_used)| is_used.then_some(number)).collect()
    }
}
