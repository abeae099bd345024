//! The instruments that watch the heap.
use super::Walker;
use crate::heap::{Heap, Interest, Move};
use crate::runtime::{Js, Vm};

#[derive(Default)]
pub struct Memory {}

impl Memory {
    pub fn allocated(&self, _bytes: usize, _walker: &Walker, _heap: &Heap) -> Interest {
        Interest { track: None, skip_bytes: u64::MAX }
    }

    pub fn moved(&self, _moves: &[Move]) {}

    pub fn safepoint(&self, _vm: &mut Vm) -> Js<()> {
        Ok(())
    }

    pub fn heap_limit(&self, _vm: &mut Vm) {}
}
