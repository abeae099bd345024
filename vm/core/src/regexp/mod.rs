//! The backtracking matcher for compiled regular expressions.

mod backtrack;
mod input;
mod matcher;
mod scan;
#[cfg(test)]
mod tests;

pub use input::Unit;
pub use matcher::{Matcher, backtrack_cost};

use backtrack::Frame;
use pellucid_lang::regexp::{Flags, Program};

/// Both offsets of a group that took no part in the match.
pub const UNSET: u32 = u32::MAX;
/// The most entries on the backtrack stack. Each takes 16 bytes, so this is 128 MiB.
pub const MAX_BACKTRACK_ENTRIES: usize = 1 << 23;
/// The steps between two polls. A step is the work of testing one code unit.
pub const POLL_INTERVAL: usize = 32768;
/// The steps of a backtrack, or of one more turn of a loop.
const BRANCH_STEPS: usize = 24;
/// A search with `memchr` passes this many code units in a step.
pub const SKIPPED_PER_STEP: usize = 16;
/// A backtrack stack that grew beyond this many entries is freed after the match.
const RETAINED_ENTRIES: usize = 1 << 11;

/// Why a search ended without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatchError {
    /// The poll asked to stop.
    Interrupted,
    /// The match needs more than [`MAX_BACKTRACK_ENTRIES`].
    BacktrackLimit,
    /// Offsets into the input would not fit in a `u32`.
    InputTooLong,
}

/// Where the match that was tried at one start ends, if there is one.
pub type Attempted = Result<Option<usize>, MatchError>;

/// Working memory. Reusing it between searches saves allocating.
#[derive(Default)]
pub struct Scratch {
    registers: Vec<u32>,
    stack: Vec<Frame>,
    /// The backtrack stack of a compiled pattern.
    machine_stack: Vec<[u64; 2]>,
    /// Kept between searches, so that a long series of short searches polls too.
    steps_until_poll: usize,
    /// The backtrack stack does not grow once it is this large.
    pub byte_limit: Option<usize>,
}

/// Finds the first match at or after `start`, or only at `start` if the program is sticky.
///
/// A match gives a start and an end offset for each capture. `steps` gets the work done, and `poll` returns true to stop
/// the search. `attempt` tries one start, as `Matcher::attempt` does.
pub fn find<'s, U: Unit>(
    program: &Program,
    input: &[U],
    start: usize,
    scratch: &'s mut Scratch,
    steps: &mut usize,
    poll: &mut dyn FnMut() -> bool,
    attempt: impl Fn(&mut Matcher<U>, usize) -> Attempted,
) -> Result<Option<&'s [u32]>, MatchError> {
    if input.len() >= UNSET as usize {
        return Err(MatchError::InputTooLong);
    }
    if start.saturating_add(program.start.min_length as usize) > input.len() {
        return Ok(None);
    }
    let start = start - usize::from(program.flags.is_unicode() && input::splits_pair(input, start));
    let tries_once = program.start.anchored || program.flags.has(Flags::STICKY);
    if (program.start.anchored && start > 0) || (tries_once && !input::admits(&program.start.filter, input, start)) {
        return Ok(None);
    }
    let mut matcher = Matcher::new(program, input, scratch, poll);
    let outcome = matcher.search(start, tries_once, attempt);
    *steps = matcher.steps_granted - matcher.steps_until_poll;
    scratch.steps_until_poll = matcher.steps_until_poll;
    scratch.stack.clear();
    scratch.stack.shrink_to(RETAINED_ENTRIES);
    if scratch.machine_stack.len() > RETAINED_ENTRIES {
        scratch.machine_stack = Vec::new();
    }
    Ok(outcome?.then(|| &scratch.registers[..program.capture_count() * 2]))
}
