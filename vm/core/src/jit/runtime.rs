//! What machine code calls when the stack holds ordinary frames, or can be made to: exits, polls, and the rest of a call.
//!
//! Compiled functions return a value or one of three signals. A signal passes up through each machine frame, whose
//! caller has the interpreter finish the callee's frame. So no return address is ever changed.
use super::Compiler;
use super::ir::Purpose;
use super::unit::{Record, Source, Unit};
use super::x64::{self, SAVED_FRAME};
use crate::agent::Safepoints;
use crate::cells::NativeFunction;
use crate::code::{CALLER_DISGUISE, Fp, INLINED_WORDS, Pc};
use crate::gc::{Raw, Value};
use crate::interpreter::nested::{self, Executable, Executed};
use crate::interrupts::Interrupt;
use crate::upcalls::Vm;
use pellucid_lang::bytecode::{Opcode, op};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// A step is saved, in this frame or above it, and the interpreter must go on from there.
pub const RESUME: u64 = 0;
/// `Compiler::panic` holds a panic, which cannot unwind through machine code.
const PANICKED: u64 = 1;
pub const THROWN: u64 = Raw::EMPTY.bits();

/// # Safety
/// The VM must have a compiler, and must outlive `'a`.
#[inline(always)]
pub unsafe fn compiler_of<'a>(vm: &Vm) -> &'a Compiler {
    // SAFETY: passed on from the caller. A VM never replaces its compiler, and only ever shares it.
    unsafe { &*std::rc::Rc::as_ptr(vm.jit.as_ref().unwrap_unchecked()) }
}

#[inline(always)]
fn catching(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> u64) -> u64 {
    catch_unwind(AssertUnwindSafe(|| work(vm))).unwrap_or_else(|panic| {
        vm.jit.as_ref().inspect(|compiler| compiler.panic.set(Some(panic)));
        PANICKED
    })
}

/// Whether machine code may take over the frame, as far as the two stacks are concerned.
#[inline]
pub fn has_room(frame_words: usize, fp: Fp, vm: &Vm) -> bool {
    vm.stack.has_room_for_machine_code() && vm.stack.make_room(fp, frame_words + INLINED_WORDS)
}

/// Runs machine code in the interpreter's place, and saves the next step or an exit.
///
/// # Safety
/// The code must be valid, be for this instruction of the top frame, and have room.
#[inline]
pub unsafe fn run(address: usize, pc: Pc, fp: Fp, vm: &mut Vm) {
    // SAFETY: passed on from the caller. Each signal comes with the state of the stack that its handling needs.
    unsafe {
        match x64::enter(address, fp, vm) {
            result if result > THROWN => nested::return_from(pc, fp, result, vm),
            RESUME => {}
            THROWN => nested::unwind(vm),
            _ => resume_unwind(compiler_of(vm).panic.take().expect("a panic was caught")),
        }
    }
}

/// Runs the machine code for a call from Rust, if there is room for it. The result is empty if the call threw.
///
/// # Safety
/// `entry` must be the `started_entry` of the frame's code, and the frame must be at its `object_entry`.
#[inline]
pub unsafe fn call_machine_code(entry: usize, frame_words: usize, fp: Fp, vm: &mut Vm) -> Option<u64> {
    // SAFETY: passed on from the caller.
    has_room(frame_words, fp, vm).then(|| unsafe {
        match settle(x64::enter(entry, fp, vm), fp, vm) {
            PANICKED => resume_unwind(compiler_of(vm).panic.take().expect("a panic was caught")),
            result => result,
        }
    })
}

/// The machine code for the frame that has just started.
#[inline]
fn started_entry(vm: &Vm) -> Option<usize> {
    let frame = vm.stack.top();
    let code = frame.running_code()?.get();
    let entry = code.tier.started_entry.get();
    (entry != 0 && vm.stack.pc() == code.object_entry() && has_room(code.register_count(), frame.fp(), vm))
        .then_some(entry)
}

/// What a frame gives, once the interpreter has done what its machine code left to do.
///
/// # Safety
/// Machine code must have made the frame, which must have just returned this result or signal.
#[inline]
unsafe fn settle(result: u64, fp: Fp, vm: &mut Vm) -> u64 {
    // SAFETY: passed on from the caller.
    unsafe {
        match result {
            RESUME => nested::finish_frame(fp, false, vm),
            THROWN if vm.stack.top().fp() >= fp => nested::finish_frame(fp, true, vm),
            _ => result,
        }
    }
}

#[repr(C)]
pub struct Started {
    result: u64,
    /// Unless this is 0, the call goes on there, and has no result yet.
    entry: usize,
}

/// Takes any call that cannot go straight to machine code.
///
/// # Safety
/// As for `nested::start_call`.
pub unsafe extern "C" fn general_call(fp: Fp, vm: &mut Vm) -> Started {
    let mut entry = 0;
    // SAFETY: passed on from the caller.
    let result = catching(vm, |vm| match unsafe { nested::start_call(fp, vm) } {
        Ok(Some(result)) => result,
        Ok(None) => {
            entry = started_entry(vm).unwrap_or(0);
            // SAFETY: the frame's first step is saved.
            if entry == 0 { unsafe { nested::finish_frame(fp, false, vm) } } else { RESUME }
        }
        Err(_) => THROWN,
    });
    Started { result, entry }
}

/// # Safety
/// As for `nested::call_native`.
pub unsafe extern "C" fn call_native(fp: Fp, vm: &mut Vm) -> u64 {
    // SAFETY: passed on from the caller.
    catching(vm, |vm| unsafe { nested::call_native(fp, vm) }.unwrap_or(THROWN))
}

/// Follows a call whose result needs attention. A signal means that the caller must return it.
///
/// # Safety
/// As for `settle`.
pub unsafe extern "C" fn finish_call(result: u64, callee: Fp, vm: &mut Vm, unit: &Unit) -> u64 {
    // SAFETY: passed on from the caller.
    catching(vm, |vm| unsafe {
        let result = settle(result, callee, vm);
        if result <= THROWN || !unit.is_discarded() {
            return result;
        }
        nested::hand_to_caller(callee, result, vm);
        RESUME
    })
}

/// Has the interpreter run one instruction. It gives whether that jumped, what the frame was left with, or a signal.
///
/// # Safety
/// As for `Executable::execute`.
unsafe extern "C" fn execute<I: Executable>(pc: Pc, fp: Fp, vm: &mut Vm, unit: &Unit) -> u64 {
    // SAFETY: passed on from the caller.
    catching(vm, |vm| unsafe {
        let is_undisturbed = |vm: &Vm| !vm.interrupts.has_requests() && !unit.is_discarded();
        match I::execute(pc, fp, vm) {
            Executed::Next if is_undisturbed(vm) => Raw::FALSE.bits(),
            Executed::Jumped(_) if is_undisturbed(vm) => Raw::TRUE.bits(),
            Executed::Left(result) => result,
            executed => finish_instruction(executed, pc, fp, vm, unit),
        }
    })
}

macro_rules! declare_executors {
    ($($(#[$doc:meta])* $name:ident { $($operands:tt)* })*) => {
        /// The address of `execute` for an opcode.
        pub fn executor(opcode: Opcode) -> *const () {
            match opcode {
                $(Opcode::$name => execute::<op::$name> as _,)*
            }
        }
    };
}
pellucid_lang::for_each_opcode!(declare_executors);

/// # Safety
/// The instruction at `pc` must have just run in this frame, with this outcome.
#[inline(never)]
unsafe fn finish_instruction(executed: Executed, pc: Pc, fp: Fp, vm: &mut Vm, unit: &Unit) -> u64 {
    // SAFETY: passed on from the caller. The frames are whole throughout.
    unsafe {
        let (jump, called) = match executed {
            Executed::Next => (None, None),
            Executed::Jumped(offset) => (Some(offset as i32), None),
            Executed::Staged(callee) => (None, Some((callee, general_call(callee, vm)))),
            Executed::Started(callee) => {
                (None, Some((callee, Started { result: RESUME, entry: started_entry(vm).unwrap_or(0) })))
            }
            Executed::Left(result) => return result,
            Executed::Threw => return THROWN,
        };
        if let Some((callee, Started { result, entry })) = called {
            let result = if entry == 0 { result } else { x64::enter(entry, callee, vm) };
            match settle(result, callee, vm) {
                signal @ ..=THROWN => return signal,
                result => nested::hand_to_caller(callee, result, vm),
            }
        }
        // The instruction may have allocated any amount, and the interpreter would stop at the next one.
        if vm.interrupts.has_requests() {
            vm.stack.save(fp, pc.plus(1));
            if vm.poll().is_err() {
                return THROWN;
            }
        }
        if unit.is_discarded() {
            nested::save_step_after(pc, fp, jump, vm);
            return RESUME;
        }
        Raw::boolean(jump.is_some()).bits()
    }
}

/// Writes the frames that a record describes, and saves the top one in the middle of its instruction.
///
/// # Safety
/// `saved` must hold the registers of the unit's code at the record's place.
unsafe fn write_frames<'u>(index: u32, unit: &'u Unit, vm: &Vm, saved: *const u64) -> (&'u Record, Fp) {
    let all = unit.records();
    let record = &all.records[index as usize];
    // SAFETY: passed on from the caller. The entry has checked that the stack has room for every slot.
    unsafe {
        let root: Fp = saved.add(SAVED_FRAME).cast::<Fp>().read();
        let slot_at = |slot: i16| root.plus(slot as usize);
        for &(slot, source) in &all.stores[record.stores.start as usize..record.stores.end as usize] {
            let bits = match source {
                Source::Constant(index) => all.constants[usize::from(index)],
                Source::Cell(index) => unit.cells[usize::from(index)].1.get(),
                Source::Caller(frame) => (slot_at(frame).address() + CALLER_DISGUISE) as u64,
                Source::Tagged(word) => *saved.add(word.into()),
                Source::Int(word) => Raw::int(*saved.add(word.into()) as i32).bits(),
                Source::Float(word) => Raw::double(f64::from_bits(*saved.add(word.into()))).bits(),
            };
            slot_at(slot).frame(vm).set_word(0, Raw::from_bits(bits));
        }
        vm.stack.save(slot_at(record.frame), record.pc.plus(1));
        (record, slot_at(record.frame))
    }
}

/// # Safety
/// The record's frames must have been written.
unsafe fn resume_at(record: &Record, fp: Fp, vm: &Vm) -> u64 {
    // SAFETY: passed on from the caller.
    unsafe {
        vm.stack.save(fp, record.pc);
        compiler_of(vm).skipped.set(record.pc);
    }
    RESUME
}

/// # Safety
/// As for `write_frames`.
pub unsafe extern "C" fn exit(index: u32, unit: &Unit, vm: &mut Vm, saved: *const u64) -> u64 {
    // SAFETY: passed on from the caller.
    catching(vm, |vm| unsafe {
        let (record, fp) = write_frames(index, unit, vm, saved);
        match record.purpose {
            Purpose::Interrupt => compiler_of(vm).rewind_countdown(vm),
            _ => compiler_of(vm).count_exit(unit, record, vm),
        }
        resume_at(record, fp, vm)
    })
}

/// Samples and collects in place. Anything else may run scripts, and is left to the interpreter.
///
/// # Safety
/// As for `write_frames`. `index` must be one of `Records::roots`.
pub unsafe extern "C" fn poll(index: u32, unit: &Unit, vm: &mut Vm, saved: *mut u64) -> u64 {
    // SAFETY: passed on from the caller. The listed words are all that may point to cells outside the frames.
    catching(vm, |vm| unsafe {
        let (record, words) = &unit.records().roots[index as usize];
        let (record, fp) = write_frames(*record, unit, vm, saved);
        vm.take_sample(None);
        if vm.interrupts.has(Interrupt::COLLECT) {
            let words = words.iter().map(|&word| saved.add(word.into()));
            let roots: Vec<Value> = words.clone().map(|word| vm.root(Raw::from_bits(*word))).collect();
            if vm.collect_garbage(false).is_err() {
                return THROWN;
            }
            words.zip(&roots).for_each(|(word, root)| *word = root.raw(vm).bits());
        }
        if unit.is_discarded() || vm.interrupts.has_requests() { resume_at(record, fp, vm) } else { Raw::TRUE.bits() }
    })
}

/// The upper half of `index` is 0, or one more than the index of the cell of an inlined built-in that gets the sample.
///
/// # Safety
/// As for `write_frames`.
pub unsafe extern "C" fn sample(index: u64, unit: &Unit, vm: &mut Vm, saved: *const u64) {
    // SAFETY: passed on from the caller. The unit's cells are up to date.
    let native = unsafe {
        write_frames(index as u32, unit, vm, saved);
        ((index >> 32) as usize)
            .checked_sub(1)
            .and_then(|cell| Raw::from_bits(unit.cells[cell].1.get()).cast::<NativeFunction>())
    };
    match native {
        Some(native) => vm.stack.in_frame_of(native, |_| vm.take_sample(None)),
        None => vm.take_sample(None),
    }
}
