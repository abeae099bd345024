//! Frames that have their header, `this` and arguments, but whose callee has not started.
//!
//! Bound functions, `call` and `apply` rearrange such a frame in place, and so use no Rust stack.
use super::step::{FastStep, Step, next_index};
use crate::agent::{Agent, Completion};
use crate::cells::BoundFunction;
use crate::code::frame_flags::{ENTRY, STAGED};
use crate::code::{Closure, CodeData, Fp, Frame, HEADER_WORDS, Pc, Stack};
use crate::gc::{List, Raw, Value};
use crate::object::Args;
use crate::upcalls::Vm;
use pellucid_lang::bytecode::Register;

#[derive(Clone, Copy)]
pub struct Staged(Fp);

impl Staged {
    /// The frame of a call instruction, which starts at its register `base`. `args` are copied into it, and the rest of
    /// its `count` arguments are in place already.
    #[inline(always)]
    pub fn by_instruction<'h, const N: usize>(
        at: FastStep<'h>,
        return_pc: Pc,
        base: Register,
        flags: u32,
        [callee, this]: [Raw<'h>; 2],
        args: [Register; N],
        count: usize,
    ) -> Staged {
        // Each operand is below the new frame or already in its final slot, so none is overwritten before it is read.
        at.set(base, this);
        let mut index = 0;
        while index < N {
            at.set_item(base, 1 + index, at.get(args[index]));
            index += 1;
        }
        let staged = Staged(at.frame().fp().plus(base.0.into()));
        // SAFETY: the caller's frame has room for the header and the arguments.
        unsafe { staged.frame(at.agent).write_header(return_pc, at.frame().fp(), flags, count, callee) };
        staged
    }

    /// The frame of a getter, or of a setter if there is an argument. It lies above all of the caller's registers.
    #[inline(always)]
    pub fn for_accessor<'h>(
        at: FastStep<'h>,
        return_pc: Pc,
        dst: Option<Register>,
        [function, this]: [Raw<'h>; 2],
        argument: Option<Raw<'h>>,
    ) -> Option<Staged> {
        let registers = u16::try_from(at.code().register_count()).ok()?;
        let staged = Staged(at.frame().fp().plus(usize::from(registers) + HEADER_WORDS));
        if !function.is_object() || !at.agent.stack.is_ready_for(staged.0.plus(2)) {
            return None;
        }
        // A setter's result goes to the first word of its own header, which is dead by then.
        let (frame, result) = (staged.frame(at.agent), dst.map_or(registers, |dst| dst.0));
        // SAFETY: `is_ready_for` has checked that the frame fits, and it lies above all words in use.
        unsafe {
            frame.set_word(0, this);
            frame.set_word(1, argument.unwrap_or(Raw::UNDEFINED));
            frame.write_header(return_pc, at.frame().fp(), result.into(), argument.is_some().into(), function);
        }
        Some(staged)
    }

    /// The frame of a call from Rust, above all words in use, with room for `count` arguments and for `words` words.
    /// The caller must write `this` and the arguments next.
    #[inline(always)]
    pub fn from_rust<'h>(
        callee: Raw<'h>,
        flags: u32,
        count: usize,
        words: usize,
        agent: &'h Agent,
    ) -> Completion<Staged> {
        agent.check_stack()?;
        let caller = agent.stack.top();
        let staged = Staged(caller.end().plus(HEADER_WORDS));
        if !agent.stack.make_room(staged.0, words.max(count.saturating_add(1))) {
            return Err(agent.stack_overflow());
        }
        // SAFETY: `make_room` succeeded for the frame, which lies just above its caller's.
        unsafe { staged.frame(agent).write_header(agent.stack.pc(), caller.fp(), ENTRY | flags, count, callee) };
        Ok(staged)
    }

    #[inline(always)]
    pub fn frame(self, agent: &Agent) -> Frame<'_> {
        // SAFETY: each constructor makes a whole frame, and a handler uses it only during its call.
        unsafe { self.0.frame(agent) }
    }

    /// Makes it the top frame, so that a collection keeps what it holds and an error unwinds it.
    #[inline(always)]
    pub fn push(self, agent: &Agent) {
        // SAFETY: the frame is whole, and has not started.
        unsafe {
            self.frame(agent).set_flags(self.frame(agent).flags() | STAGED);
            agent.stack.set_top(self.0);
        }
    }

    /// Clears the `STAGED` flag, just before the callee starts.
    #[inline(always)]
    pub fn unflag(self, agent: &Agent) {
        // SAFETY: the callers start the frame next.
        unsafe { self.frame(agent).set_flags(self.frame(agent).flags() & !STAGED) }
    }

    #[inline(always)]
    pub fn set_this<'h>(self, this: Raw<'h>, agent: &'h Agent) {
        // SAFETY: every frame has the word for `this`, and no code has borrowed it yet.
        unsafe { self.frame(agent).set_word(0, this) }
    }

    /// Calls `callee` on `this` instead, with the first `count` items of a list as its arguments.
    pub fn redirect<'h>(
        self,
        [callee, this]: [Raw<'h>; 2],
        list: List<'h>,
        count: usize,
        agent: &'h Agent,
    ) -> Completion<()> {
        if !agent.stack.make_room(self.0, count + 1) {
            return Err(agent.stack_overflow());
        }
        self.set_this(this, agent);
        // SAFETY: `make_room` succeeded for `this` and the arguments, and the frame has not started.
        unsafe {
            (0..count).for_each(|index| self.frame(agent).set_word(1 + index, list.get(index).or_undefined()));
            self.frame(agent).set_callee(callee, count);
        }
        Ok(())
    }

    /// Turns `f.call(this, ...)` into a call of `f`.
    #[inline(always)]
    pub fn forward_call(self, agent: &Agent) {
        let frame = self.frame(agent);
        let (count, mut word) = (frame.argument_count(), 0);
        // SAFETY: only the words of `this` and the arguments are used, and the frame has not started.
        unsafe {
            frame.set_callee(frame.word(0), count.saturating_sub(1));
            frame.set_word(0, Raw::UNDEFINED);
            while word < count {
                frame.set_word(word, frame.word(word + 1));
                word = next_index(word);
            }
        }
    }

    /// Turns a call of a bound function into a call of its target.
    pub fn forward_bound<'h>(self, bound: BoundFunction<'h>, agent: &'h Agent) -> Completion<()> {
        let (frame, leading) = (self.frame(agent), bound.arguments().get());
        let count = frame.argument_count();
        if !agent.stack.make_room(self.0, 1 + leading.len() + count) {
            return Err(agent.stack_overflow());
        }
        self.set_this(bound.this().get(), agent);
        // SAFETY: `make_room` succeeded for `this` and all the arguments, and the frame has not started.
        unsafe {
            (1..=count).rev().for_each(|word| frame.set_word(word + leading.len(), frame.word(word)));
            leading.iter().enumerate().for_each(|(index, argument)| frame.set_word(1 + index, argument));
            frame.set_callee(bound.target().get().raw(), leading.len() + count);
        }
        Ok(())
    }

    /// The closure's code, if it is prepared and its frame fits.
    #[inline(always)]
    pub fn ready<'h>(self, callee: Closure<'h>, agent: &Agent) -> Option<&'h CodeData> {
        let code = callee.code().get();
        if agent.stack.is_ready_for(self.0.plus_bytes(code.frame_bytes())) { Some(code) } else { None }
    }

    /// Counts the call, and clears the registers that must start undefined.
    ///
    /// # Safety
    /// `code` must be the callee's and prepared, its frame must fit the stack, and `entry` must be one of its entries.
    #[inline(always)]
    pub unsafe fn start(self, code: &CodeData, entry: Pc, argument_count: usize, agent: &Agent) -> Step {
        code.calls.update(|calls| calls + 1);
        // SAFETY: passed on from the caller.
        unsafe {
            if let Some(std::ops::Range { start: mut register, end }) = code.registers_to_clear(argument_count) {
                while register < end {
                    self.frame(agent).set_word(register, Raw::UNDEFINED);
                    register = next_index(register);
                }
            }
            Step::new(entry, self.0)
        }
    }

    /// Makes this the top frame, and runs `native` with the frame's `this` and arguments.
    #[inline(always)]
    pub fn run_native(self, vm: &mut Vm, native: impl FnOnce(&Value, &Args, &mut Vm) -> Completion) -> Completion {
        // SAFETY: the frame is whole. Later frames lie above it, so nothing writes these words until it is left.
        let (this, args) = unsafe {
            vm.stack.set_top(self.0);
            (&self.0.registers(0, 1)[0], self.0.registers(1, self.frame(vm).argument_count()))
        };
        let result = native(this, &Args(args), vm);
        vm.take_sample(None);
        result
    }
}

/// Stores a frame's result in its caller's register, and returns the step at which the caller resumes. The frame must
/// not be `ENTRY`.
#[inline(always)]
pub fn hand_back(frame: Frame, result: Raw) -> Step {
    debug_assert!(!frame.has(ENTRY));
    // SAFETY: the caller runs bytecode, and its call instruction chose the register and the return address.
    unsafe {
        let (pc, caller) = (frame.return_pc(), frame.caller());
        caller.set_word(usize::from(frame.flags() as u16), result);
        Step::new(pc, caller.fp())
    }
}

/// Makes a frame's caller the top one again.
#[inline(always)]
pub fn pop(frame: Frame, stack: &Stack) {
    // SAFETY: a frame's header holds its caller, and the caller's pc.
    unsafe { stack.save(frame.caller().fp(), frame.return_pc()) }
}
