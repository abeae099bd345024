//! What each instruction does, by family. `dispatch` explains the halves.
mod arithmetic;
mod calls;
mod compare;
mod elements;
mod fast_calls;
mod iteration;
mod literals;
mod properties;
mod rare;
pub mod specialized;
mod suspension;
mod variables;

use super::dispatch::Flow;

/// For a fast half's conditions: `require(...)?` declines unless it holds.
#[inline(always)]
fn require(condition: bool) -> Option<()> {
    if condition { Some(()) } else { None }
}

#[inline(always)]
fn next_if(condition: bool) -> Option<Flow> {
    require(condition).map(|()| Flow::Next)
}
