//! Executable memory. No page is ever writable and executable at once.
use crate::gc::Pages;
use std::cell::RefCell;
use std::io;
use std::rc::{Rc, Weak};

/// Pieces of code share chunks of this size, and a chunk goes back to the system with its last piece.
const CHUNK_BYTES: usize = 64 << 10;
const PAGE_BYTES: usize = 4 << 10;
const ALIGNMENT: usize = 32;

/// A piece of machine code, which can run for as long as this lives.
pub struct Executable {
    chunk: Rc<Pages>,
    offset: usize,
    pub bytes: usize,
}

impl Executable {
    pub fn address(&self) -> usize {
        self.chunk.start().expose_provenance() + self.offset
    }
}

#[derive(Default)]
pub struct CodeSpace {
    /// The chunk that is being filled, and the part of it that is free.
    current: RefCell<(Weak<Pages>, std::ops::Range<usize>)>,
}

/// # Safety
/// The pages must lie in the chunk, and must not be run or written until they have the right to that again.
unsafe fn protect(chunk: &Pages, pages: std::ops::Range<usize>, access: libc::c_int) -> io::Result<()> {
    // SAFETY: passed on from the caller.
    let status =
        unsafe { libc::mprotect(chunk.start().byte_add(pages.start).cast(), pages.len(), libc::PROT_READ | access) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

impl CodeSpace {
    /// Fails if the system refuses executable memory.
    pub fn add(&self, code: &[u8]) -> io::Result<Executable> {
        let (latest, free) = &mut *self.current.borrow_mut();
        let chunk = match latest.upgrade().filter(|_| code.len() <= free.len()) {
            Some(chunk) => chunk,
            None => {
                let bytes = code.len().next_multiple_of(PAGE_BYTES).max(CHUNK_BYTES);
                let chunk = Rc::new(Pages::map(bytes));
                (*latest, *free) = (Rc::downgrade(&chunk), 0..bytes);
                chunk
            }
        };
        let (offset, end) = (free.start, free.start + code.len());
        let pages = offset / PAGE_BYTES * PAGE_BYTES..end.next_multiple_of(PAGE_BYTES);
        // SAFETY: the pages lie in the chunk. Only this thread runs their code, and it is here until they are executable.
        unsafe {
            if offset != pages.start {
                // Calls in progress may return to this page. So first make sure that the system still allows code.
                protect(&chunk, pages.clone(), libc::PROT_EXEC)?;
                protect(&chunk, pages.clone(), libc::PROT_WRITE)?;
            }
            chunk.start().cast::<u8>().add(offset).copy_from_nonoverlapping(code.as_ptr(), code.len());
            if let Err(error) = protect(&chunk, pages.clone(), libc::PROT_EXEC) {
                // Returning would jump into a page that cannot run.
                if offset != pages.start {
                    std::process::abort();
                }
                return Err(error);
            }
        }
        free.start = end.next_multiple_of(ALIGNMENT);
        Ok(Executable { chunk, offset, bytes: code.len() })
    }
}
