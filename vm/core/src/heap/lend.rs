//! Lends a VM to the host as a `Context`. That type is unsized, so safe code cannot swap or overwrite the
//! VM behind it, which would free the registers of the calls in progress.
use crate::api::Context;
use crate::runtime::Vm;
use std::{ptr, slice};

pub fn lend_context(vm: &Vm) -> &Context {
    // SAFETY: a `Context` is a transparent slice of one VM.
    unsafe { &*(ptr::from_ref(slice::from_ref(vm)) as *const Context) }
}

pub fn lend_context_mut(vm: &mut Vm) -> &mut Context {
    // SAFETY: as above.
    unsafe { &mut *(ptr::from_mut(slice::from_mut(vm)) as *mut Context) }
}
