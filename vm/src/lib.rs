//! Pellucid, a JavaScript VM whose profiler is part of the engine.
pub mod regexp;
