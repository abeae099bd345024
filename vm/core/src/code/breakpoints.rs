//! Breakpoints: instructions whose opcode is replaced, so that code without any pays nothing.
use super::{Pc, PreparedCode};
use hashbrown::HashMap;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// The opcode of an instruction that has a breakpoint.
pub const BREAKPOINT: u16 = 0xFF;

struct Patch {
    code: Rc<PreparedCode>,
    offset: usize,
    original: u16,
}

impl Patch {
    fn unit(&self) -> &Cell<u16> {
        &self.code.units[self.offset]
    }

    /// The instruction may have been quickened while it was lifted, so its opcode is read each time.
    fn apply(&mut self) {
        self.original = self.unit().replace(BREAKPOINT);
    }
}

#[derive(Default)]
pub struct Breakpoints {
    /// By the instruction's address.
    patches: RefCell<HashMap<usize, Patch>>,
    /// The one that has its own opcode back, in order to run once.
    lifted: Cell<Option<usize>>,
}

impl Breakpoints {
    /// # Safety
    /// An instruction of the code must start at `offset`.
    pub unsafe fn set(&self, code: &Rc<PreparedCode>, offset: usize) {
        self.patches.borrow_mut().entry(code.units[offset].as_ptr().addr()).or_insert_with(|| {
            let mut patch = Patch { code: Rc::clone(code), offset, original: BREAKPOINT };
            patch.apply();
            patch
        });
    }

    #[cfg(feature = "inspector")]
    pub fn clear(&self) {
        self.put_back();
        self.patches.take().values().for_each(|patch| patch.unit().set(patch.original));
    }

    /// Gives the instruction its own opcode until `put_back`. Returns whether it has a breakpoint.
    pub fn lift(&self, pc: Pc) -> bool {
        self.put_back();
        let patches = self.patches.borrow();
        let Some(patch) = patches.get(&pc.as_ptr().addr()) else { return false };
        patch.unit().set(patch.original);
        self.lifted.set(Some(pc.as_ptr().addr()));
        true
    }

    pub fn is_empty(&self) -> bool {
        self.patches.borrow().is_empty()
    }

    pub fn put_back(&self) {
        if let Some(address) = self.lifted.take() {
            self.patches.borrow_mut().get_mut(&address).into_iter().for_each(Patch::apply);
        }
    }

    /// The opcode of the instruction at `offset`, as it would be without a breakpoint.
    pub fn opcode_at(&self, code: &PreparedCode, offset: usize) -> Option<u16> {
        let unit = code.units.get(offset)?;
        if unit.get() != BREAKPOINT {
            return Some(unit.get());
        }
        self.patches.borrow().get(&unit.as_ptr().addr()).map(|patch| patch.original)
    }
}
