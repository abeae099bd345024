//! Suspending and resuming the frames of generators and async functions. Only the live registers of
//! the one frame are copied.
use super::dispatch;
use super::frame::{Fp, Pc};
use crate::heap::{Closure, Coroutine, Heap, List, Raw, Value};
use crate::runtime::{Js, Vm};
use pellucid_lang::bytecode::{Instruction, Opcode, op};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CoroutineState {
    /// A generator whose body has not begun.
    Start,
    Yielded,
    /// Suspended in `yield*`.
    Delegated,
    Awaiting,
    Running,
    Done,
}

/// In the order of `YieldDelegated`'s `mode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resumption {
    Next,
    Throw,
    Return,
}

impl<'h> Coroutine<'h> {
    pub(super) fn of_frame(frame: Fp, owner: Raw<'h>, heap: &'h Heap) -> Self {
        Coroutine::new(frame.closure().object(), heap.empty_list(), 0, 0, CoroutineState::Running as u32, owner, heap)
    }

    #[inline]
    pub fn status(self) -> CoroutineState {
        use CoroutineState::*;
        [Start, Yielded, Delegated, Awaiting, Running, Done][self.state().get() as usize]
    }

    /// Marks it done, and lets go of its variables.
    pub fn finish(self, heap: &'h Heap) {
        self.state().set(CoroutineState::Done as u32, heap);
        self.registers().set(heap.empty_list(), heap);
        self.live().set(0, heap);
    }

    /// Saves a frame that stands at the instruction `pc`.
    pub(super) fn suspend(self, state: CoroutineState, frame: Fp, pc: Pc, live: u16, heap: &'h Heap) {
        let (saved, live) = (self.registers().get(), usize::from(live));
        if saved.len() < live {
            self.registers().set(List::from_iter((0..live).map(|word| frame.word(word)), heap), heap);
        } else {
            (0..live).for_each(|word| saved.set(word, frame.word(word), heap));
            (live..self.live().get() as usize).for_each(|word| saved.set(word, Raw::EMPTY, heap));
        }
        self.live().set(live as u32, heap);
        self.offset().set(frame.code().offset_of(pc), heap);
        self.state().set(state as u32, heap);
    }
}

impl Vm {
    /// Runs a suspended coroutine until it yields, awaits or ends. Its `status` then says which.
    pub fn resume(&mut self, coroutine: &Value, how: Resumption, value: &Value) -> Js {
        let state = coroutine.raw(self).expect::<Coroutine>();
        match (state.status(), how) {
            (CoroutineState::Running, _) => return Err(self.type_error("Generator is already running")),
            (CoroutineState::Done, Resumption::Next) => return Ok(Value::undefined()),
            (CoroutineState::Start | CoroutineState::Done, Resumption::Throw | Resumption::Return) => {
                state.finish(self);
                return if how == Resumption::Throw { Err(self.throw(value.raw(self))) } else { Ok(value.dup(self)) };
            }
            _ => {}
        }
        let function = state.function().get().raw();
        let code = function.expect::<Closure>().code().get().get();
        let frame = self.stage_from_rust(function, 0, 0, code.register_count())?;
        let (saved, pc) = (state.registers().get(), code.entry.get().plus(state.offset().get() as usize));
        (0..state.live().get() as usize).for_each(|word| frame.set_word(word, saved.get(word)));
        state.state().set(CoroutineState::Running as u32, self);
        self.stack.save(frame, pc.plus(1));
        self.note_entry(frame);

        let next = deliver(frame, pc, how, value.raw(self)).unwrap_or_else(|| {
            let _ = self.throw(value.raw(self));
            dispatch::unwind(self).0
        });
        let result = self.run_from_rust(frame, next);
        let state = coroutine.raw(self).expect::<Coroutine>();
        if state.status() == CoroutineState::Running {
            state.finish(self);
        }
        result
    }
}

/// Completes the instruction that suspended a frame, and gives the next, unless it must throw.
fn deliver(frame: Fp, pc: Pc, how: Resumption, value: Raw) -> Option<Pc> {
    let opcode = Opcode::from_unit(pc.opcode() & !dispatch::BACKWARD);
    match (opcode, how) {
        (Opcode::YieldDelegated, _) => {
            let op::YieldDelegated { dst, mode, .. } = pc.read();
            frame.set(dst, value);
            frame.set(mode, Raw::int(how as i32));
        }
        (_, Resumption::Throw) => return None,
        (Opcode::Await, _) => frame.set(pc.read::<op::Await>().dst, value),
        (Opcode::Yield, _) => {
            let op::Yield { dst, target, .. } = pc.read();
            frame.set(dst, value);
            return Some(if how == Resumption::Return { pc.jump(target) } else { pc.plus(op::Yield::UNITS) });
        }
        _ => {}
    }
    Some(pc.plus(opcode.units()))
}
