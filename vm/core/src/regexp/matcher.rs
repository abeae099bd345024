//! The matcher's main loop, which runs a compiled pattern's instructions.

use super::backtrack::Frame;
use super::input::Unit;
use super::{BRANCH_STEPS, MatchError, POLL_INTERVAL, Scratch, UNSET, input};
use pellucid_lang::regexp::Program;
use pellucid_lang::regexp::program::{Address, Op, Register};

/// The steps charged for a backtrack. The whole program can run between two backtracks, so a long one is charged more.
#[inline(always)]
pub fn backtrack_cost(program: &Program) -> usize {
    BRANCH_STEPS + (program.code.len() + program.literals.len()) / 128
}

/// The state of one search.
pub struct Matcher<'a, U> {
    pub program: &'a Program,
    pub input: &'a [U],
    pub registers: &'a mut [u32],
    pub stack: &'a mut Vec<Frame>,
    pub machine_stack: &'a mut Vec<[u64; 2]>,
    pub max_entries: usize,
    pub steps_until_poll: usize,
    /// The steps taken in this search, plus `steps_until_poll`.
    pub steps_granted: usize,
    pub backtrack_cost: usize,
    poll: &'a mut dyn FnMut() -> bool,
}

impl<'a, U: Unit> Matcher<'a, U> {
    #[inline(always)]
    pub fn new(
        program: &'a Program,
        input: &'a [U],
        scratch: &'a mut Scratch,
        poll: &'a mut dyn FnMut() -> bool,
    ) -> Self {
        let Scratch { registers, stack, machine_stack, steps_until_poll, byte_limit } = scratch;
        let max_entries = super::MAX_BACKTRACK_ENTRIES.min(byte_limit.unwrap_or(usize::MAX) / size_of::<Frame>());
        registers.clear();
        registers.resize(program.register_count as usize, UNSET);
        Self {
            program,
            input,
            registers,
            stack,
            machine_stack,
            max_entries,
            steps_until_poll: *steps_until_poll,
            steps_granted: *steps_until_poll,
            backtrack_cost: backtrack_cost(program),
            poll,
        }
    }

    /// Counts work done, and polls when enough has built up.
    #[inline(always)]
    pub fn spend(&mut self, steps: usize) -> Result<(), MatchError> {
        match self.steps_until_poll.checked_sub(steps) {
            Some(left) => {
                self.steps_until_poll = left;
                Ok(())
            }
            None => self.poll(steps),
        }
    }

    #[cold]
    fn poll(&mut self, steps: usize) -> Result<(), MatchError> {
        self.steps_granted += steps - self.steps_until_poll + POLL_INTERVAL;
        self.steps_until_poll = POLL_INTERVAL;
        if (self.poll)() { Err(MatchError::Interrupted) } else { Ok(()) }
    }

    /// Tries each possible start in turn, and leaves the captures of a match in the registers.
    pub fn search(
        &mut self,
        mut start: usize,
        tries_once: bool,
        attempt: impl Fn(&mut Self, usize) -> super::Attempted,
    ) -> Result<bool, MatchError> {
        loop {
            if !tries_once {
                let Some(candidate) = self.next_candidate(start)? else { return Ok(false) };
                start = candidate;
            }
            if let Some(end) = attempt(self, start)? {
                self.registers[..2].copy_from_slice(&[start as u32, end as u32]);
                return Ok(true);
            }
            if tries_once {
                return Ok(false);
            }
            if let Some(class) = self.program.start.leading_run {
                start = self.run_end(&self.program.classes[class.index()], start, u32::MAX)?.0;
            }
            start += 1;
        }
    }

    /// Returns the end of the match that begins at `position`. Failure leaves every capture unset again.
    #[inline(always)]
    pub fn attempt(&mut self, mut position: usize) -> Result<Option<usize>, MatchError> {
        let (program, input) = (self.program, self.input);
        let code = &*program.code;
        let mut next = 0;
        loop {
            let op = &code[next];
            next += 1;
            // An instruction that succeeds continues the loop; one that fails leaves the `match`.
            macro_rules! advance {
                ($end:expr) => {
                    if let Some(end) = $end {
                        position = end;
                        continue;
                    }
                };
            }
            match *op {
                Op::Unit(unit) => {
                    advance!(
                        input.get(position).filter(|&&found| found.into() == u32::from(unit)).map(|_| position + 1)
                    )
                }
                Op::Literal { start, length } => {
                    let literal = &program.literals[start as usize..][..length as usize];
                    let end = position + literal.len();
                    let equal = |text: &&[U]| (0..literal.len()).all(|at| text[at].into() == u32::from(literal[at]));
                    advance!(input.get(position..end).filter(equal).map(|_| end))
                }
                Op::Class(class) => advance!(input::consume(&program.classes[class.index()], input, position)),
                Op::ClassBackward(class) => {
                    advance!(input::consume_backward(&program.classes[class.index()], input, position))
                }
                Op::Possessive(ref span) => {
                    let (end, count) = self.run_end(&program.classes[span.class.index()], position, span.max)?;
                    advance!((count >= span.min as usize).then_some(end))
                }
                Op::Greedy(ref span) => advance!(self.enter_greedy(span, Address(next as u32), position)?),
                Op::Lazy(ref span) => advance!(self.enter_lazy(span, Address(next as u32), position)?),
                Op::Assert(assertion) => advance!(input::holds(assertion, input, position).then_some(position)),
                Op::BackReference { target, ignore_case, backward } => {
                    advance!(self.back_reference(target, ignore_case, backward, position)?)
                }
                Op::Fork { filter, other, other_filter } => {
                    let bit = input::filter_bit(input, position);
                    let other_is_viable = program.filters[other_filter.index()].has(bit);
                    if program.filters[filter.index()].has(bit) {
                        if other_is_viable {
                            self.push(Frame::Choice { resume: other, position: position as u32 })?;
                        }
                        continue;
                    } else if other_is_viable {
                        next = other.index();
                        continue;
                    }
                }
                Op::Jump(target) => {
                    next = target.index();
                    continue;
                }
                Op::Again(head) => {
                    self.spend(self.backtrack_cost)?;
                    next = head.index();
                    continue;
                }
                Op::Save(register) => {
                    self.write(register, position as u32)?;
                    continue;
                }
                Op::Clear { start, end } => {
                    self.spend(end.index() - start.index())?;
                    (start.0..end.0).try_for_each(|register| self.write(Register(register), UNSET))?;
                    continue;
                }
                Op::ResetCounter(counter) => {
                    self.write(counter, 0)?;
                    continue;
                }
                Op::CheckCounter { counter, min, max, fork_length, exit } => {
                    let count = self.registers[counter.index()];
                    if count < min {
                        next += usize::from(fork_length);
                    } else if count >= max {
                        next = exit.index();
                    }
                    continue;
                }
                Op::Increment(counter) => {
                    self.write(counter, self.registers[counter.index()].saturating_add(1))?;
                    continue;
                }
                Op::CheckProgress { mark, required } => {
                    let is_required = required.is_some_and(|(counter, min)| self.registers[counter.index()] < min);
                    if is_required || self.registers[mark.index()] != position as u32 {
                        continue;
                    }
                }
                // A finished lookaround is never backtracked into, so its state needs no undoing.
                Op::LookStart(state) => {
                    self.registers[state.index()] = self.stack.len() as u32;
                    self.registers[state.index() + 1] = position as u32;
                    continue;
                }
                Op::LookAccept(state) => {
                    self.drop_choices(self.registers[state.index()] as usize);
                    position = self.registers[state.index() + 1] as usize;
                    continue;
                }
                Op::LookReject(state) => self.unwind(self.registers[state.index()] as usize),
                Op::Match => return Ok(Some(position)),
            }
            let Some((resume, resume_position)) = self.backtrack()? else { return Ok(None) };
            (next, position) = (resume.index(), resume_position);
        }
    }
}
