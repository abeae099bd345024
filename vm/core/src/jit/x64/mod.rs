//! The back end for x86-64. Nothing outside this module knows the processor.
//!
//! Three registers are pinned, to the frame, to `NUMBER_TAG` and to the VM. `RAX`, `RCX`, `RDX` and the first two float
//! registers are scratch within one node. A compiled function preserves only the pinned registers.
mod assembler;
mod calls;
mod conditions;
mod emitter;
mod memory;
mod numbers;
mod pattern;
mod values;

pub use emitter::{Surroundings, assemble};
pub use pattern::assemble_pattern;

use crate::code::Fp;
use crate::gc::raw::NUMBER_TAG;
use crate::upcalls::Vm;
use assembler::*;

const FRAME: Reg = RBX;
const NUMBERS: Reg = R14;
const VM: Reg = R15;

/// Rust preserves the first three. The allocator starts from that end.
const GENERAL: [Reg; 9] = [RBP, R12, R13, RSI, RDI, R8, R9, R10, R11];
const FIRST_FLOAT: u8 = 2;
/// How many registers the allocator has, for integers and for floats.
pub const REGISTERS: [usize; 2] = [GENERAL.len(), 16 - FIRST_FLOAT as usize];

/// While machine code calls a helper, its registers are saved by their numbers, with the floats second. A word of
/// padding and a return address lie between those and the spilled values.
const SAVED_FLOATS: usize = 16;
const SAVED_WORDS: usize = 33;
pub const SAVED_FRAME: usize = FRAME.0 as usize;

pub fn is_supported() -> bool {
    std::arch::is_x86_feature_detected!("sse4.1")
}

/// # Safety
/// `address` must be valid code that takes this frame as it is.
#[inline(always)]
pub unsafe fn enter(address: usize, fp: Fp, vm: &mut Vm) -> u64 {
    let result;
    // SAFETY: passed on from the caller. Every register that the code may change is declared or saved.
    unsafe {
        std::arch::asm!(
            "push rbx", "push rbp", "mov rbx, rdi", "call rax", "pop rbp", "pop rbx",
            inout("rax") address => result, inout("rdi") fp.address() => _,
            in("r14") NUMBER_TAG, in("r15") std::ptr::from_mut(vm),
            out("r12") _, out("r13") _, clobber_abi("C"),
        );
    }
    result
}
