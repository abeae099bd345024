//! State of a higher layer that a VM makes only when it is first used.
use std::cell::OnceCell;
use std::rc::Rc;

/// A value that is made on first use. It is in an `Rc`, so that it can be held while the VM is borrowed mutably.
#[derive(Default)]
pub struct LazyRc<T>(OnceCell<Rc<T>>);

impl<T: Default> LazyRc<T> {
    pub fn get(&self) -> Rc<T> {
        Rc::clone(self.0.get_or_init(Rc::default))
    }

    pub fn get_if_made(&self) -> Option<&T> {
        self.0.get().map(Rc::as_ref)
    }
}
