//! What each instruction does, by family. `dispatch` explains fast and slow paths.
mod arithmetic;
pub mod calls;
mod compare;
mod elements;
pub mod fast_calls;
mod iteration;
mod literals;
mod properties;
pub mod quickened;
mod rare;
mod suspension;
mod variables;
use super::dispatch::Flow;

/// For a fast path's conditions: `require(...)?` declines unless it holds.
#[inline(always)]
fn require(condition: bool) -> Option<()> {
    if condition { Some(()) } else { None }
}

#[inline(always)]
fn next_if(condition: bool) -> Option<Flow> {
    require(condition).map(|()| Flow::Next)
}
