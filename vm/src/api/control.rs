//! Reaching a running VM from another thread.
use crate::heap::Heap;
use crate::runtime::{Request, Requests};
use std::sync::Arc;

/// A handle to a VM that any thread may hold. It does nothing once the VM is gone.
#[derive(Clone)]
pub struct Control {
    requests: Arc<Requests>,
}

impl Control {
    pub(super) fn new(heap: &Heap) -> Control {
        Control { requests: Arc::clone(&heap.requests) }
    }

    /// Stops the script that is running, or else the next one, with [`ErrorKind::Interrupt`](super::ErrorKind).
    pub fn interrupt(&self) {
        self.requests.raise(Request::INTERRUPT);
    }
}
