//! Globals from web standards. None of them does I/O itself: the console writes through a hook, and timers run only
//! when the host asks.

mod clone;
pub mod console;
mod encoding;
mod performance;
pub mod tasks;
mod timers;

use crate::agent::Completion;
use crate::gc::{NamedRoot, Value};
use crate::object::{Builtin, Keys, PropertyAccess, PropertySpec, TypeChecks};
use crate::upcalls::Vm;
use std::cell::Cell;
use std::time::Instant;
pub use tasks::Tasks;
pub use tasks::TimerOps;

/// The stream that a line of console output goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stream {
    /// `console.log` and most others.
    Output,
    /// `console.error`, `warn`, `assert` and `trace`.
    Error,
}

/// What `console` and `performance` need from the host and from the instruments.
pub trait ConsoleHooks {
    /// `text` ends with a line break.
    fn write(&self, stream: Stream, text: &str, vm: &mut Vm) -> Completion<()>;
    fn start_profile(&self, label: &str, vm: &mut Vm) -> Completion<()>;
    fn end_profile(&self, label: &str, vm: &mut Vm) -> Completion<()>;
    fn take_heap_snapshot(&self, vm: &mut Vm);
    fn record_span(&self, name: &str, start: Instant, end: Instant, vm: &mut Vm) -> Completion<()>;
}

/// What the web globals of one VM keep between calls.
pub struct WebState {
    hooks: &'static dyn ConsoleHooks,
    schedule: tasks::Schedule,
    open_groups: Cell<usize>,
    /// Tables from labels to numbers.
    console_counts: NamedRoot,
    console_times: NamedRoot,
    performance_marks: NamedRoot,
}

impl WebState {
    pub fn new(hooks: &'static dyn ConsoleHooks) -> WebState {
        WebState {
            hooks,
            schedule: tasks::Schedule::new(),
            open_groups: Cell::new(0),
            console_counts: NamedRoot::new("Console counts"),
            console_times: NamedRoot::new("Console times"),
            performance_marks: NamedRoot::new("Performance marks"),
        }
    }
}

/// The globals that every VM has, since they reach nothing outside the heap.
pub static PURE_GLOBALS: Builtin = Builtin::object(
    "globalThis",
    &[&[
        PropertySpec::method("queueMicrotask", 1, |_, args, vm| {
            vm.enqueue_call(args[0].require_callable(vm)?.raw(vm).raw(), None);
            Ok(Value::undefined())
        }),
        PropertySpec::method("structuredClone", 1, clone::structured_clone),
        PropertySpec::object("TextEncoder", &encoding::ENCODER),
        PropertySpec::object("TextDecoder", &encoding::DECODER),
    ]],
);

pub static CONSOLE_GLOBALS: Builtin =
    Builtin::object("globalThis", &[&[PropertySpec::object("console", &console::CONSOLE)]]);

pub static TIMER_GLOBALS: Builtin = Builtin::object(
    "globalThis",
    &[timers::FUNCTIONS, &[PropertySpec::object("performance", &performance::PERFORMANCE)]],
);

/// Reads a property of an options object, which may be nullish.
fn option(options: &Value, name: &str, vm: &mut Vm) -> Completion {
    if options.is_nullish() { Ok(Value::undefined()) } else { options.get_property(&vm.key(name), vm) }
}
