//! `setTimeout` and the other timer functions. As in node, they return objects that can also be used as numbers.
use super::TimerOps;
use super::tasks::TaskKind;
use crate::agent::Completion;
use crate::builtins::requires_new;
use crate::cells::TimerObject;
use crate::gc::Value;
use crate::object::{Args, Builtin, Conversions, Native, PropertySpec, Receiver};
use crate::upcalls::Vm;

/// The valid delays in milliseconds. Any other delay is treated as the shortest.
const DELAYS: std::ops::RangeInclusive<f64> = 1.0..=i32::MAX as f64;

pub const FUNCTIONS: &[PropertySpec] = &[
    PropertySpec::method("setTimeout", 2, |_, args, vm| set_timer(TaskKind::Timeout, args, vm)),
    PropertySpec::method("setInterval", 2, |_, args, vm| set_timer(TaskKind::Interval, args, vm)),
    PropertySpec::method("setImmediate", 1, |_, args, vm| {
        Ok(vm.root(TimerObject::start(&IMMEDIATE_PROTOTYPE, TaskKind::Immediate, 0, (&args[0], args.from(1)), vm)?))
    }),
    PropertySpec::method("clearTimeout", 1, clear),
    PropertySpec::method("clearInterval", 1, clear),
    PropertySpec::method("clearImmediate", 1, clear),
];

const REFERENCE_METHODS: &[PropertySpec] = &[
    PropertySpec::method("ref", 0, |this, _, vm| set_referenced(this, true, vm)),
    PropertySpec::method("unref", 0, |this, _, vm| set_referenced(this, false, vm)),
    PropertySpec::method("hasRef", 0, |this, _, vm| Ok(this.receiver::<TimerObject>(vm)?.is_referenced().get().into())),
    PropertySpec::method("@@dispose", 0, close),
];

static TIMEOUT: Builtin =
    Builtin::function(Native::new("Timeout", 0, requires_new), &[&[PropertySpec::prototype(&TIMEOUT_PROTOTYPE)]]);

static TIMEOUT_PROTOTYPE: Builtin = Builtin::object(
    "Timeout.prototype",
    &[
        REFERENCE_METHODS,
        &[
            PropertySpec::object("constructor", &TIMEOUT),
            PropertySpec::method("refresh", 0, |this, _, vm| {
                this.receiver::<TimerObject>(vm)?.restart(vm).map(|()| this.dup(vm))
            }),
            PropertySpec::method("close", 0, close),
            PropertySpec::method("@@toPrimitive", 0, |this, _, vm| {
                Ok(vm.root(this.receiver::<TimerObject>(vm)?.to_number(vm)?))
            }),
        ],
    ],
);

static IMMEDIATE: Builtin =
    Builtin::function(Native::new("Immediate", 0, requires_new), &[&[PropertySpec::prototype(&IMMEDIATE_PROTOTYPE)]]);

static IMMEDIATE_PROTOTYPE: Builtin =
    Builtin::object("Immediate.prototype", &[REFERENCE_METHODS, &[PropertySpec::object("constructor", &IMMEDIATE)]]);

fn set_timer(kind: TaskKind, args: &Args, vm: &mut Vm) -> Completion {
    let milliseconds = Some(args[1].to_number(vm)?).filter(|delay| DELAYS.contains(delay)).unwrap_or(*DELAYS.start());
    Ok(vm.root(TimerObject::start(&TIMEOUT_PROTOTYPE, kind, milliseconds as u64 * 1000, (&args[0], args.from(2)), vm)?))
}

fn clear(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let number = if args[0].is_string() { Some(args[0].to_number(vm)?) } else { args[0].as_number() };
    let timer = args[0].cast::<TimerObject>(vm).or_else(|| TimerObject::with_number(number?, vm));
    timer.map_or(Ok(()), |timer| timer.cancel(vm)).map(|()| Value::undefined())
}

fn close(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    this.receiver::<TimerObject>(vm)?.cancel(vm).map(|()| this.dup(vm))
}

fn set_referenced(this: &Value, is_referenced: bool, vm: &mut Vm) -> Completion {
    this.receiver::<TimerObject>(vm)?.set_referenced(is_referenced, vm);
    Ok(this.dup(vm))
}
