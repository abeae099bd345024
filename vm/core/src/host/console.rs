//! `console`. Its methods ignore `this`, so they can be passed around.
use super::format::format;
use super::inspect::{Options, inspect};
use super::performance::{labelled, now, record_span};
use super::table::table;
use crate::api::{self, Stream, in_host};
use crate::heap::{Heap, JsString, Named, Raw, Value};
use crate::instruments::Instruments;
use crate::object::{Args, Attributes, NativeFn};
use crate::runtime::{Builtin, Js, Row, Vm};
use std::cell::{Cell, RefCell};
use std::fmt::Write;
use std::rc::Rc;

/// Groups nested deeper than this are indented no further.
const MAX_INDENTED_GROUPS: usize = 100;

type Writer = dyn Fn(Stream, &str) -> api::Result<()>;

#[derive(Default)]
pub struct Console {
    pub writer: RefCell<Option<Rc<Writer>>>,
    open_groups: Cell<usize>,
}

const LOG: NativeFn = |_, args, vm| write_line(Stream::Output, format(args.from(0), vm)?, vm);
const WARN: NativeFn = |_, args, vm| write_line(Stream::Error, format(args.from(0), vm)?, vm);

pub static CONSOLE: Builtin = Builtin::object(
    "console",
    &[&[
        Row::method("log", 0, LOG),
        Row::method("info", 0, LOG),
        Row::method("debug", 0, LOG),
        Row::method("warn", 0, WARN),
        Row::method("error", 0, WARN),
        Row::method("dir", 0, |_, args, vm| {
            write_line(Stream::Output, inspect(&args[0], Options::read(&args[1], vm)?, vm)?, vm)
        }),
        Row::method("table", 0, |this, args, vm| match args[0].as_object() {
            Some(rows) => write_line(Stream::Output, table(rows, &args[1], vm)?, vm),
            None => LOG(this, args, vm),
        }),
        Row::method("assert", 0, assert),
        Row::method("trace", 0, trace),
        Row::method("count", 0, count),
        Row::method("countReset", 0, |_, args, vm| {
            let label = label(args, vm)?;
            labelled(Named::ConsoleCounts, vm).remove(label.raw(vm).raw(), vm).map(|_| Value::undefined())
        }),
        Row::method("group", 0, group),
        Row::method("groupCollapsed", 0, group),
        Row::method("groupEnd", 0, |_, _, vm| {
            vm.local::<Console>().open_groups.update(|open| open.saturating_sub(1));
            Ok(Value::undefined())
        }),
        Row::method("time", 0, time),
        Row::method("timeLog", 0, |_, args, vm| report_time(false, args, vm)),
        Row::method("timeEnd", 0, |_, args, vm| report_time(true, args, vm)),
        Row::method("profile", 0, |_, args, vm| tell_instruments(api::Context::console_profile, args, vm)),
        Row::method("profileEnd", 0, |_, args, vm| tell_instruments(api::Context::console_profile_end, args, vm)),
        Row::method("takeHeapSnapshot", 0, |_, _, vm| {
            vm.local::<Instruments>().memory.request_snapshot(vm);
            Ok(Value::undefined())
        }),
        Row::Text("@@toStringTag", "console", Attributes::CONFIGURABLE),
    ]],
);

fn write_line(stream: Stream, mut text: String, vm: &mut Vm) -> Js {
    let console = vm.local::<Console>();
    if console.open_groups.get() > 0 {
        let margin = "  ".repeat(console.open_groups.get().min(MAX_INDENTED_GROUPS));
        vm.reserve(text.matches('\n').count().saturating_mul(margin.len()))?;
        vm.reserve_scratch(3 * text.len())?;
        text = format!("{margin}{}", text.replace('\n', &format!("\n{margin}")));
    }
    text.push('\n');
    #[cfg(feature = "inspector")]
    crate::inspector::note_console_message(stream, &text, vm);
    let writer = console.writer.borrow().clone();
    in_host(vm, |_| writer.map_or(Ok(()), |write| write(stream, &text))).map(|()| Value::undefined())
}

/// `heading`, and after a colon the formatted arguments if there are any.
fn headed(heading: &str, arguments: &[Value], vm: &mut Vm) -> Js<String> {
    Ok(if arguments.is_empty() { heading.into() } else { format!("{heading}: {}", format(arguments, vm)?) })
}

fn assert(_: &Value, args: &Args, vm: &mut Vm) -> Js {
    if args[0].to_boolean(vm) {
        return Ok(Value::undefined());
    }
    write_line(Stream::Error, headed("Assertion failed", args.from(1), vm)?, vm)
}

fn trace(_: &Value, args: &Args, vm: &mut Vm) -> Js {
    let mut text = headed("Trace", args.from(0), vm)?;
    let calls = vm.capture_trace(Some(vm.callee()), vm.stack_trace_limit());
    vm.trace_entries(calls).for_each(|call| _ = write!(text, "\n    {call}"));
    write_line(Stream::Error, text, vm)
}

fn group(this: &Value, args: &Args, vm: &mut Vm) -> Js {
    if args.len() > 0 {
        LOG(this, args, vm)?;
    }
    vm.local::<Console>().open_groups.update(|open| open.saturating_add(1));
    Ok(Value::undefined())
}

fn label(args: &Args, vm: &mut Vm) -> Js<JsString> {
    if args[0].is_undefined() { Ok(vm.string("default").root(vm)) } else { args[0].to_js_string(vm) }
}

fn number_under(label: &JsString, table: Named, heap: &Heap) -> Option<f64> {
    labelled(table, heap).get(label.raw(heap).raw(), heap)?.as_number()
}

fn count(_: &Value, args: &Args, vm: &mut Vm) -> Js {
    let label = label(args, vm)?;
    let count = number_under(&label, Named::ConsoleCounts, vm).unwrap_or(0.0) + 1.0;
    labelled(Named::ConsoleCounts, vm).insert(label.raw(vm).raw(), Raw::number(count), vm)?;
    write_line(Stream::Output, label.to_rust_string(vm)? + &format!(": {count}"), vm)
}

fn time(_: &Value, args: &Args, vm: &mut Vm) -> Js {
    let label = label(args, vm)?;
    if number_under(&label, Named::ConsoleTimes, vm).is_some() {
        let warning =
            format!("Warning: Label '{}' already exists for console.time()", vm.describe(label.raw(vm).raw()));
        return write_line(Stream::Error, warning, vm);
    }
    labelled(Named::ConsoleTimes, vm).insert(label.raw(vm).raw(), Raw::number(now(vm)), vm).map(|()| Value::undefined())
}

fn describe_duration(milliseconds: f64) -> String {
    let (minutes, seconds) = ((milliseconds / 60_000.0) as u64, milliseconds % 60_000.0 / 1000.0);
    match minutes {
        0 if seconds < 1.0 => format!("{}ms", (milliseconds * 1000.0).round() / 1000.0),
        0 => format!("{seconds:.3}s"),
        1..60 => format!("{minutes}:{seconds:06.3} (m:ss.mmm)"),
        _ => format!("{}:{:02}:{seconds:06.3} (h:mm:ss.mmm)", minutes / 60, minutes % 60),
    }
}

fn report_time(ends: bool, args: &Args, vm: &mut Vm) -> Js {
    let (label, end) = (label(args, vm)?, now(vm));
    let name = label.to_rust_string(vm)?;
    vm.reserve_scratch(3 * name.len())?;
    let Some(start) = number_under(&label, Named::ConsoleTimes, vm) else {
        let method = if ends { "timeEnd" } else { "timeLog" };
        return write_line(Stream::Error, format!("Warning: No such label '{name}' for console.{method}()"), vm);
    };
    let mut text = format!("{name}: {}", describe_duration(end - start));
    if ends {
        labelled(Named::ConsoleTimes, vm).remove(label.raw(vm).raw(), vm)?;
        record_span(&name, start, end, vm)?;
    } else if args.len() > 1 {
        text = format!("{text} {}", format(args.from(1), vm)?);
    }
    write_line(Stream::Output, text, vm)
}

fn tell_instruments(tell: fn(&mut api::Context, &str), args: &Args, vm: &mut Vm) -> Js {
    let label = if args[0].is_undefined() { String::new() } else { args[0].to_rust_string(vm)? };
    in_host(vm, |context| {
        tell(context, &label);
        Ok(Value::undefined())
    })
}
