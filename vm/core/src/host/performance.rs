//! `performance`. A measure goes to the trace, if there is one, and is not kept.
use super::option;
use super::tasks::Schedule;
use crate::api::in_host;
use crate::heap::{Heap, JsString, Named, OrderedTable, Raw, Value};
use crate::object::{Args, Attributes};
use crate::runtime::{Builtin, Js, Row, Vm};
use std::time::{Duration, Instant, SystemTime};

pub static PERFORMANCE: Builtin = Builtin::object(
    "performance",
    &[&[
        Row::method("now", 0, |_, _, vm| Ok(now(vm).into())),
        Row::Computed("timeOrigin", time_origin, Attributes::ENUMERABLE),
        Row::method("mark", 1, mark),
        Row::method("measure", 1, measure),
        Row::method("clearMarks", 0, clear_marks),
    ]],
);

/// Milliseconds since the VM was given its timers.
pub(super) fn now(heap: &Heap) -> f64 {
    heap.local::<Schedule>().origin.elapsed().as_secs_f64() * 1000.0
}

fn time_origin(heap: &Heap) -> Raw<'_> {
    Raw::number(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64() * 1000.0 - now(heap))
}

/// Puts the stretch between two readings of `now` in the trace.
pub(super) fn record_span(name: &str, start: f64, end: f64, vm: &mut Vm) -> Js<()> {
    let origin = vm.local::<Schedule>().origin;
    let instant = |milliseconds: f64| -> Option<Instant> {
        origin.checked_add(Duration::try_from_secs_f64(milliseconds / 1000.0).ok()?)
    };
    let Some((start, end)) = instant(start).zip(instant(end)).filter(|(start, end)| start <= end) else {
        return Ok(());
    };
    in_host(vm, |context| {
        context.record_span(name, start, end);
        Ok(())
    })
}

/// A table from labels to numbers, which is made when first needed.
pub(super) fn labelled(name: Named, heap: &Heap) -> OrderedTable<'_> {
    let table = heap.named(name).cast().unwrap_or_else(|| OrderedTable::empty(true, heap));
    heap.set_named(name, table.raw());
    table
}

fn entry(name: &JsString, kind: &str, start: f64, end: f64, options: &Value, vm: &mut Vm) -> Js {
    let detail = if options.is_object() { option(options, "detail", vm)? } else { Value::undefined() };
    let entry = vm.new_object();
    let fields = [
        ("name", name.raw(vm).raw()),
        ("entryType", vm.string(kind).raw()),
        ("startTime", Raw::number(start)),
        ("duration", Raw::number(end - start)),
        ("detail", if detail.is_undefined() { Raw::NULL } else { detail.raw(vm) }),
    ];
    fields.into_iter().for_each(|(key, value)| entry.put(&vm.key(key), value, Attributes::ALL, vm));
    Ok(vm.root(entry))
}

fn mark(_: &Value, args: &Args, vm: &mut Vm) -> Js {
    let name = args[0].to_js_string(vm)?;
    let time = option(&args[1], "startTime", vm)?.as_number().unwrap_or_else(|| now(vm));
    labelled(Named::PerformanceMarks, vm).insert(name.raw(vm).raw(), Raw::number(time), vm)?;
    entry(&name, "mark", time, time, &args[1], vm)
}

/// A time, or the name of a mark.
fn time_of(point: &Value, vm: &mut Vm) -> Js<Option<f64>> {
    if point.is_undefined() || point.as_number().is_some() {
        return Ok(point.as_number());
    }
    let name = point.to_js_string(vm)?;
    let missing =
        || vm.syntax_error(format!("The \"{}\" performance mark has not been set", vm.describe(name.raw(vm).raw())));
    Ok(labelled(Named::PerformanceMarks, vm).get(name.raw(vm).raw(), vm).ok_or_else(missing)?.as_number())
}

fn measure(_: &Value, args: &Args, vm: &mut Vm) -> Js {
    let name = args[0].to_js_string(vm)?;
    let [start, end, duration] = if args[1].is_object() {
        [option(&args[1], "start", vm)?, option(&args[1], "end", vm)?, option(&args[1], "duration", vm)?]
    } else {
        [args[1].dup(vm), args[2].dup(vm), Value::undefined()]
    };
    let (start, end, duration) = (time_of(&start, vm)?, time_of(&end, vm)?, duration.as_number());
    let end = end.or_else(|| Some(start? + duration?)).unwrap_or_else(|| now(vm));
    let start = start.or_else(|| Some(end - duration?)).unwrap_or(0.0);
    record_span(&name.raw(vm).to_rust(vm), start, end, vm)?;
    entry(&name, "measure", start, end, &args[1], vm)
}

fn clear_marks(_: &Value, args: &Args, vm: &mut Vm) -> Js {
    if args[0].is_undefined() {
        vm.set_named(Named::PerformanceMarks, Raw::UNDEFINED);
    } else {
        let name = args[0].to_js_string(vm)?;
        labelled(Named::PerformanceMarks, vm).remove(name.raw(vm).raw(), vm)?;
    }
    Ok(Value::undefined())
}
