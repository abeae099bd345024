//! Frames that have their header, `this` and arguments, but whose callee has not started.
//!
//! Bound functions, `call` and `apply` rearrange such a frame in place, and so use no Rust stack.
use super::step::{FastStep, Step, next_index};
use crate::agent::{Agent, Completion, price};
use crate::cells::BoundFunction;
use crate::code::frame_flags::{ENTRY, STAGED};
use crate::code::{Closure, CodeData, Fp, Frame, HEADER_WORDS, Pc, Stack};
use crate::gc::{List, Raw, RootSlot, Value};
use crate::object::Args;
use crate::upcalls::Vm;
use pellucid_lang::bytecode::Register;

#[derive(Clone, Copy)]
pub struct Staged(Fp);

impl Staged {
    /// # Safety
    /// The frame must have its header, `this` and its arguments, and must not have started.
    #[inline(always)]
    pub unsafe fn at(fp: Fp) -> Staged {
        Staged(fp)
    }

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
    ) -> Call<'h> {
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
        Call { staged, callee, count }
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
        // Ticks that are pending belong to the caller, which may be a built-in that has worked for long.
        agent.take_sample(None);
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

    /// `this`, followed by the arguments.
    #[inline(always)]
    pub fn passed(self, agent: &Agent) -> &[RootSlot] {
        // SAFETY: the frame has not started.
        unsafe { self.frame(agent).passed() }
    }

    /// `this` at index 0, then the arguments. A larger index reads the last of those.
    #[inline(always)]
    pub fn passed_or_last(self, index: usize, agent: &Agent) -> Raw<'_> {
        let passed = self.passed(agent);
        passed[if index < passed.len() { index } else { passed.len() - 1 }].get()
    }

    #[inline(always)]
    pub fn set_this<'h>(self, this: Raw<'h>, agent: &'h Agent) {
        self.passed(agent)[0].set(this);
    }

    /// Changes the callee and the number of arguments, and returns `passed`. The words keep their values.
    fn retarget<'h>(self, callee: Raw<'h>, count: usize, agent: &'h Agent) -> Completion<&'h [RootSlot]> {
        if !agent.stack.make_room(self.0, count.saturating_add(1)) {
            return Err(agent.stack_overflow());
        }
        // SAFETY: `make_room` succeeded for `this` and the arguments, and the frame has not started.
        unsafe { self.frame(agent).set_callee(callee, count) };
        Ok(self.passed(agent))
    }

    /// Calls `callee` on `this` instead, with the first `count` items of a list as its arguments.
    pub fn redirect<'h>(
        self,
        [callee, this]: [Raw<'h>; 2],
        list: List<'h>,
        count: usize,
        agent: &'h Agent,
    ) -> Completion<()> {
        agent.charge(price::SCANNED_ELEMENT, count);
        let passed = self.retarget(callee, count, agent)?;
        passed[0].set(this);
        passed[1..].iter().enumerate().for_each(|(index, slot)| slot.set(list.get(index).or_undefined()));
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
        let (count, leading) = (self.frame(agent).argument_count(), bound.arguments().get());
        let passed = self.retarget(bound.target().get().raw(), leading.len() + count, agent)?;
        passed[0].set(bound.this().get());
        (1..=count).rev().for_each(|word| passed[word + leading.len()].set(passed[word].get()));
        passed[1..].iter().zip(leading.iter()).for_each(|(slot, argument)| slot.set(argument));
        Ok(())
    }

    #[inline(always)]
    pub fn call(self, agent: &Agent) -> Call<'_> {
        Call { staged: self, callee: self.frame(agent).callee(), count: self.frame(agent).argument_count() }
    }

    /// Makes this the top frame, and runs `native` with the frame's `this` and arguments.
    #[inline(always)]
    pub fn run_native(self, vm: &mut Vm, native: impl FnOnce(&Value, &Args, &mut Vm) -> Completion) -> Completion {
        // SAFETY: the frame is whole. Later frames lie above it, so nothing writes these words until it is left.
        let (this, args) = unsafe {
            vm.stack.set_top(self.0);
            (&self.0.registers(0, 1)[0], self.0.registers(1, self.frame(vm).argument_count()))
        };
        if vm.meter.is_on.get() {
            super::metering::charge_native_call(vm);
        }
        let result = native(this, &Args(args), vm);
        vm.take_sample(None);
        result
    }
}

/// A staged frame with what its header says, which saves the fast paths from reading that back.
#[derive(Clone, Copy)]
pub struct Call<'h> {
    staged: Staged,
    callee: Raw<'h>,
    count: usize,
}

impl<'h> Call<'h> {
    #[inline(always)]
    pub fn staged(self) -> Staged {
        self.staged
    }

    #[inline(always)]
    pub fn callee(self) -> Raw<'h> {
        self.callee
    }

    /// Succeeds if the callee is a closure whose code is prepared, and whose frame may start on a fast path.
    #[inline(always)]
    pub fn ready(self, agent: &Agent) -> Option<Ready<'h>> {
        let code = self.callee.cast::<Closure>()?.code().get();
        let fits = agent.stack.is_ready_for(self.staged.0.plus_bytes(code.frame_bytes()));
        if fits { Some(Ready { call: self, code }) } else { None }
    }

    /// `ready`, which grows the stack if it must. The callee must be a closure whose code is prepared.
    pub fn make_ready(self, agent: &Agent) -> Completion<Ready<'h>> {
        let code = self.callee.expect::<Closure>().code().get();
        let fits = agent.stack.make_room(self.staged.0, code.register_count());
        if fits { Ok(Ready { call: self, code }) } else { Err(agent.stack_overflow()) }
    }
}

/// A call whose callee's code is prepared, and whose frame fits the stack. Code that is not prepared never fits.
#[derive(Clone, Copy)]
pub struct Ready<'h> {
    call: Call<'h>,
    code: &'h CodeData,
}

impl<'h> Ready<'h> {
    #[inline(always)]
    pub fn code(self) -> &'h CodeData {
        self.code
    }

    /// Counts the call, and clears the registers that must start undefined.
    #[inline(always)]
    pub fn start(self, converts_this: bool, agent: &Agent) -> Step {
        let Ready { call: Call { staged, count, .. }, code } = self;
        let entry = if converts_this { code.entry() } else { code.object_entry() };
        code.calls.update(|calls| calls + 1);
        // SAFETY: the code is the callee's and prepared, and all of its registers lie in the stack.
        unsafe {
            if let Some(std::ops::Range { start: mut register, end }) = code.registers_to_clear(count) {
                while register < end {
                    staged.frame(agent).set_word(register, Raw::UNDEFINED);
                    register = next_index(register);
                }
            }
            Step::new(entry, staged.0)
        }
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
