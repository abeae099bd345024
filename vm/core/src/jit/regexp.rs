//! Runs a hot regular expression as machine code. The code takes the place of `Matcher::attempt` alone, and counts the
//! same steps. So the search for a start, the polls, the limits and the exact cost stay as they are.
use super::Compiler;
use super::memory::Executable;
use super::x64;
use crate::agent::Agent;
use crate::regexp::{Attempted, MatchError, Matcher, Unit};
use pellucid_lang::regexp::Program;
use pellucid_lang::regexp::program::Op;
use std::cell::{Cell, OnceCell};
use std::rc::Rc;

/// A pattern is compiled once it has taken this many steps, and so many more for each of its instructions.
const HOT_STEPS: usize = 150_000;
const HOT_STEPS_PER_OP: usize = 1500;
const FIRST_ENTRIES: usize = 64;

/// What an attempt or an assist gives, if not a position.
pub const FAILED: i64 = -1;
pub const STOPPED: i64 = -2;

/// The work that machine code leaves to Rust.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Assist {
    /// Every assist polls if that is due.
    Poll,
    GrowStack,
    /// The end of the run of the span at an address, from a position.
    RunEnd,
    /// Whether the class with an index has a unit.
    HasMember,
    BackReference,
}

/// An entry of the backtrack stack is the address to resume at, and two 32-bit words. The lowest one ends the attempt.
#[repr(C)]
pub struct Context {
    pub input: *const (),
    pub length: usize,
    pub registers: *mut u32,
    pub bottom: *mut [u64; 2],
    pub top: *mut [u64; 2],
    pub limit: *mut [u64; 2],
    /// The steps until the next poll, which is overdue if they are negative.
    pub steps: isize,
    pub assist: unsafe extern "C" fn(&mut Context, Assist, u32, u32) -> i64,
    matcher: *mut (),
    error: Option<MatchError>,
}

impl Context {
    fn settle_steps<U: Unit>(&mut self, matcher: &mut Matcher<U>) -> Result<(), MatchError> {
        matcher.steps_until_poll = self.steps.max(0) as usize;
        matcher.spend(self.steps.min(0).unsigned_abs())
    }

    fn point_at<U>(&mut self, matcher: &mut Matcher<U>, used: usize) {
        let entries = matcher.machine_stack.as_mut_ptr_range();
        (self.bottom, self.top, self.limit) = (entries.start, entries.start.wrapping_add(used), entries.end);
        (self.registers, self.steps) = (matcher.registers.as_mut_ptr(), matcher.steps_until_poll as isize);
    }
}

/// # Safety
/// The context's matcher must have units of this type.
unsafe extern "C" fn assist<U: Unit>(context: &mut Context, which: Assist, index: u32, operand: u32) -> i64 {
    // SAFETY: passed on from the caller. `attempt` has lent the matcher to the code.
    let matcher = unsafe { &mut *context.matcher.cast::<Matcher<U>>() };
    let (program, used) = (matcher.program, (context.top.addr() - context.bottom.addr()) / size_of::<[u64; 2]>());
    let outcome = context.settle_steps(matcher).and_then(|()| match (which, program.code.get(index as usize)) {
        (Assist::GrowStack, _) if used > matcher.max_entries => Err(MatchError::BacktrackLimit),
        (Assist::GrowStack, _) => {
            matcher.machine_stack.reserve_exact(used - 1);
            matcher.machine_stack.resize(2 * used - 1, [0; 2]);
            Ok(None)
        }
        (Assist::HasMember, _) => Ok(program.classes[index as usize].contains(operand).then_some(0)),
        (Assist::RunEnd, Some(Op::Possessive(span) | Op::Greedy(span))) => {
            matcher.run_end(&program.classes[span.class.index()], operand as usize, span.max).map(|run| Some(run.0))
        }
        (Assist::RunEnd, Some(Op::Lazy(span))) => {
            matcher.run_end(&program.classes[span.class.index()], operand as usize, span.min).map(|run| Some(run.0))
        }
        (Assist::BackReference, Some(&Op::BackReference { target, ignore_case, backward })) => {
            matcher.back_reference(target, ignore_case, backward, operand as usize)
        }
        _ => Ok(None),
    });
    context.point_at(matcher, used);
    context.error = outcome.err();
    outcome.map_or(STOPPED, |found| found.map_or(FAILED, |position| position as i64))
}

/// A program, with the machine code that it has for Latin-1 and for UTF-16.
pub struct TieredProgram {
    program: Program,
    steps: [Cell<usize>; 2],
    code: [OnceCell<Option<Executable>>; 2],
}

impl From<Program> for TieredProgram {
    fn from(program: Program) -> TieredProgram {
        TieredProgram { program, steps: Default::default(), code: Default::default() }
    }
}

impl std::ops::Deref for TieredProgram {
    type Target = Program;
    fn deref(&self) -> &Program {
        &self.program
    }
}

impl TieredProgram {
    pub fn code_bytes(&self) -> usize {
        self.code.iter().filter_map(|code| code.get()?.as_ref()).map(|code| code.bytes).sum()
    }

    /// Counts a search's steps, and compiles the program once it is hot.
    #[inline]
    pub fn warm(&self, is_wide: bool, steps: usize, name: &str, compiler: Option<&Rc<Compiler>>, agent: &Agent) {
        let (total, code) = (&self.steps[usize::from(is_wide)], &self.code[usize::from(is_wide)]);
        if let Some(compiler) = compiler.filter(|_| code.get().is_none()) {
            total.update(|total| total.saturating_add(steps));
            let is_hot =
                total.get() >= HOT_STEPS + HOT_STEPS_PER_OP * self.program.code.len() || compiler.stress.is_some();
            if is_hot && !compiler.is_suspended.get() {
                code.get_or_init(|| compiler.compile_pattern(&self.program, is_wide, name, agent));
            }
        }
    }

    /// What stands in for `Matcher::attempt`, if there is code for these units. A budget needs the matcher's own polls.
    #[inline]
    pub fn attempter<U: Unit>(&self, agent: &Agent) -> Option<impl Fn(&mut Matcher<U>, usize) -> Attempted> {
        let code =
            self.code[usize::from(U::IS_WIDE)].get()?.as_ref().filter(|_| agent.meter.budget_left().is_none())?;
        Some(move |matcher: &mut Matcher<U>, position: usize| {
            assert!(std::ptr::eq(matcher.program, &self.program) && position <= matcher.input.len());
            if matcher.machine_stack.is_empty() {
                matcher.machine_stack.resize(1 + FIRST_ENTRIES, [0; 2]);
            }
            let mut context = Context {
                input: matcher.input.as_ptr().cast(),
                length: matcher.input.len(),
                registers: std::ptr::null_mut(),
                bottom: std::ptr::null_mut(),
                top: std::ptr::null_mut(),
                limit: std::ptr::null_mut(),
                steps: 0,
                assist: assist::<U>,
                matcher: std::ptr::null_mut(),
                error: None,
            };
            context.point_at(matcher, 0);
            context.matcher = std::ptr::from_mut(matcher).cast();
            // SAFETY: the code is for this program and these units, and the matcher has the program's registers.
            let end = unsafe {
                let run: unsafe extern "C" fn(&mut Context, usize) -> i64 = std::mem::transmute(code.address());
                run(&mut context, position)
            };
            context.error.map_or_else(|| context.settle_steps(matcher), Err)?;
            Ok(usize::try_from(end).ok())
        })
    }
}

impl Compiler {
    #[cold]
    fn compile_pattern(&self, program: &Program, is_wide: bool, name: &str, agent: &Agent) -> Option<Executable> {
        agent.take_sample_within(name);
        agent.take_sample_within(name);
        let code = self.install_code(&x64::assemble_pattern(program, is_wide)?, || name.to_owned(), agent)?;
        agent.note_external_bytes(code.bytes);
        agent.take_sample_within(super::compile::FRAME_NAME);
        Some(code)
    }
}
