//! Globals that scripts expect beyond the standard. None of them does I/O itself: the console writes through the
//! embedder's hook, and timers run only when the embedder asks.
#![forbid(unsafe_code)]

mod clone;
pub mod console;
mod encoding;
mod format;
mod inspect;
mod performance;
mod table;
pub mod tasks;
mod timers;

use crate::heap::Value;
use crate::runtime::{Builtin, Js, Row, Vm};

/// What every VM has, since it reaches nothing outside the heap.
pub static PURE_GLOBALS: Builtin = Builtin::object(
    "globalThis",
    &[&[
        Row::method("queueMicrotask", 1, |_, args, vm| {
            vm.enqueue_call(args[0].require_callable(vm)?.raw(vm).raw(), None);
            Ok(Value::undefined())
        }),
        Row::method("structuredClone", 1, clone::structured_clone),
        Row::object("TextEncoder", &encoding::ENCODER),
        Row::object("TextDecoder", &encoding::DECODER),
    ]],
);

pub static CONSOLE_GLOBALS: Builtin = Builtin::object("globalThis", &[&[Row::object("console", &console::CONSOLE)]]);

pub static TIMER_GLOBALS: Builtin =
    Builtin::object("globalThis", &[timers::FUNCTIONS, &[Row::object("performance", &performance::PERFORMANCE)]]);

/// A property of an options object that may have been left out.
fn option(options: &Value, name: &str, vm: &mut Vm) -> Js {
    if options.is_nullish() { Ok(Value::undefined()) } else { options.get_property(&vm.key(name), vm) }
}
