//! The backtrack stack, and the single-character loops, which need only one entry for all their choices.

use super::input::Unit;
use super::matcher::Matcher;
use super::{MatchError, input};
use pellucid_lang::regexp::program::{Address, Op, Register, Span};

#[derive(Clone, Copy)]
pub enum Frame {
    /// A path not yet taken.
    Choice { resume: Address, position: u32 },
    /// A register's earlier value. Only registers that change are saved.
    Undo { register: Register, value: u32 },
    /// The greedy loop before `resume` last ended at `position`, and may shrink as far as `floor`.
    Greedy { resume: Address, position: u32, floor: u32 },
    /// The lazy loop before `resume` last ended at `position`, and may take `spare` more characters.
    Lazy { resume: Address, position: u32, spare: u32 },
}

const _: () = assert!(size_of::<Frame>() == 16);

impl<'a, U: Unit> Matcher<'a, U> {
    #[inline(always)]
    pub fn push(&mut self, frame: Frame) -> Result<(), MatchError> {
        if self.stack.len() == self.stack.capacity() && self.stack.len() >= self.max_entries {
            return Err(MatchError::BacktrackLimit);
        }
        self.stack.push(frame);
        Ok(())
    }

    /// Sets a register so that backtracking undoes it.
    #[inline(always)]
    pub fn write(&mut self, register: Register, value: u32) -> Result<(), MatchError> {
        let earlier = std::mem::replace(&mut self.registers[register.index()], value);
        if earlier == value { Ok(()) } else { self.push(Frame::Undo { register, value: earlier }) }
    }

    /// Returns to the latest choice that is still open.
    #[inline(always)]
    pub fn backtrack(&mut self) -> Result<Option<(Address, usize)>, MatchError> {
        self.spend(self.backtrack_cost)?;
        while let Some(frame) = self.stack.pop() {
            let (resume, position) = match frame {
                Frame::Choice { resume, position } => (resume, Some(position as usize)),
                Frame::Undo { register, value } => {
                    self.registers[register.index()] = value;
                    continue;
                }
                Frame::Greedy { resume, position, floor } => {
                    (resume, self.shrink(self.span_before(resume), resume, position as usize - 1, floor as usize)?)
                }
                Frame::Lazy { resume, position, spare } => {
                    let span = self.span_before(resume);
                    match input::consume(&self.program.classes[span.class.index()], self.input, position as usize) {
                        Some(position) => (resume, self.grow(span, resume, position, spare - 1)?),
                        None => continue,
                    }
                }
            };
            if let Some(position) = position {
                return Ok(Some((resume, position)));
            }
        }
        Ok(None)
    }

    /// Drops the choice points above `depth`, but keeps the entries that undo captures.
    pub fn drop_choices(&mut self, depth: usize) {
        self.stack.extract_if(depth.., |frame| !matches!(frame, Frame::Undo { .. })).for_each(drop);
    }

    /// Undoes everything above `depth` without trying its choices.
    pub fn unwind(&mut self, depth: usize) {
        for frame in self.stack.drain(depth..).rev() {
            if let Frame::Undo { register, value } = frame {
                self.registers[register.index()] = value;
            }
        }
    }

    #[inline(always)]
    fn span_before(&self, resume: Address) -> &'a Span {
        match &self.program.code[resume.index() - 1] {
            Op::Greedy(span) | Op::Lazy(span) => span,
            _ => unreachable!("only loops push loop frames"),
        }
    }

    #[inline(always)]
    pub fn enter_greedy(&mut self, span: &Span, resume: Address, start: usize) -> Result<Option<usize>, MatchError> {
        let class = &self.program.classes[span.class.index()];
        let (end, count) = self.run_end(class, start, span.max)?;
        if count < span.min as usize {
            return Ok(None);
        }
        let has_pairs = U::IS_WIDE && count != end - start;
        let floor = if has_pairs { self.run_end(class, start, span.min)?.0 } else { start + span.min as usize };
        self.shrink(span, resume, end, floor)
    }

    /// Ends a greedy loop at the last place from `position` down to `floor` where the rest could match.
    #[inline(always)]
    fn shrink(
        &mut self,
        span: &Span,
        resume: Address,
        mut position: usize,
        floor: usize,
    ) -> Result<Option<usize>, MatchError> {
        let follow = &self.program.filters[span.follow.index()];
        let unicode = U::IS_WIDE && self.program.flags.is_unicode();
        while !input::admits(follow, self.input, position) || (unicode && input::splits_pair(self.input, position)) {
            if position == floor {
                return Ok(None);
            }
            position -= 1;
            self.spend(1)?;
        }
        if position > floor {
            self.push(Frame::Greedy { resume, position: position as u32, floor: floor as u32 })?;
        }
        Ok(Some(position))
    }

    pub fn enter_lazy(&mut self, span: &Span, resume: Address, start: usize) -> Result<Option<usize>, MatchError> {
        let (end, count) = self.run_end(&self.program.classes[span.class.index()], start, span.min)?;
        if count < span.min as usize { Ok(None) } else { self.grow(span, resume, end, span.max - span.min) }
    }

    /// Ends a lazy loop at the first place from `position` on where the rest could match.
    fn grow(
        &mut self,
        span: &Span,
        resume: Address,
        mut position: usize,
        mut spare: u32,
    ) -> Result<Option<usize>, MatchError> {
        let class = &self.program.classes[span.class.index()];
        let follow = &self.program.filters[span.follow.index()];
        while !input::admits(follow, self.input, position) {
            let Some(end) = input::consume(class, self.input, position).filter(|_| spare > 0) else { return Ok(None) };
            (position, spare) = (end, spare - 1);
            self.spend(1)?;
        }
        if spare > 0 {
            self.push(Frame::Lazy { resume, position: position as u32, spare })?;
        }
        Ok(Some(position))
    }
}
