//! Bytecode as the VM keeps it: scripts, functions and their closures, inline caches, and the stack of frames.
#![allow(unsafe_code)]

mod breakpoints;
mod cache_handler;
mod caches;
mod closure;
mod coroutine;
#[cfg(feature = "profiler")]
mod describe;
mod evaluated;
mod frame;
mod function;
mod global_slots;
#[cfg_attr(not(feature = "profiler"), path = "without_maps.rs")]
mod mapping;
#[cfg(feature = "profiler")]
mod positions;
mod registry;
mod script;
mod stack;

pub use breakpoints::{BREAKPOINT, Breakpoints};
pub use cache_handler::{CacheHit, Load, Store, handler_bits};
pub use caches::{Caches, DEFINITION, InlineCache, Listing, presence_of};
pub use closure::Closure;
pub use coroutine::{Coroutine, CoroutineState, Resumption};
#[cfg(feature = "profiler")]
pub use describe::{describe_code, describe_generated};
pub use frame::{CALLER_DISGUISE, Fp, Frame, HEADER_WORDS, Pc, frame_flags, header_words};
pub use function::{Code, CodeCell, CodeData, PreparedCode, RealmId, RealmLinks, RunPrices, Tier, WATCHED};
pub use global_slots::{GlobalSlot, GlobalSlots};
pub use registry::{CountCollector, ScriptRegistry};
pub use script::{Script, SharedCode, is_top_level};
pub use stack::{Activation, INLINED_WORDS, Stack};
