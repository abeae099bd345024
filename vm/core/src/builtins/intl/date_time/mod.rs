//! [Intl.DateTimeFormat](https://tc39.es/ecma402/#datetimeformat-objects), and the `toLocale…` methods of dates.
mod calendar;
mod formatter;
mod numerals;
mod pattern;
mod range;
mod request;
mod selection;
mod skeleton;
#[cfg(feature = "temporal")]
mod temporal;
mod writer;
mod zone;

pub use calendar::CALENDARS;
pub use formatter::DateTimeFormat;
pub use request::{Defaults, Request};
#[cfg(feature = "temporal")]
pub use temporal::temporal_to_locale_string;
pub(super) use zone::NamedSpan;
pub use zone::system_zone_long_name;

use super::object::{self, Class, Record, intl_class, receiver};
use super::options::{HourCycle, Keyword};
use super::parts::Parts;
use crate::agent::Completion;
use crate::builtins::date;
use crate::cells::Object;
use crate::gc::Value;
use crate::object::{Args, Builtin, Conversions, Native, PropertySpec};
use crate::upcalls::Vm;
use formatter::Subject;
use skeleton::Component;
use std::rc::Rc;

intl_class! {
    "DateTimeFormat",
    length: 0,
    call: |this, args, vm| object::chain(construct(&object::intrinsic(&CONSTRUCTOR, vm), args, vm)?, this, &CONSTRUCTOR, vm),
    methods: METHODS,
}

static METHODS: &[PropertySpec] = &[
    PropertySpec::getter("get format", |this, _, vm| {
        object::bound_function::<DateTimeFormat>(
            &object::unchain::<DateTimeFormat>(this, &CONSTRUCTOR, vm)?,
            &FORMAT,
            vm,
        )
    }),
    PropertySpec::method("formatToParts", 1, |this, args, vm| {
        format(&*receiver(this, vm)?, &args[0], vm)?.to_array("", vm)
    }),
    PropertySpec::method("formatRange", 2, |this, args, vm| format_range(this, args, vm)?.to_text(vm)),
    PropertySpec::method("formatRangeToParts", 2, |this, args, vm| {
        format_range(this, args, vm)?.to_array("source", vm)
    }),
];

static FORMAT: Native = Native::new("", 1, |_, args, vm| format(&*object::bound_state(vm)?, &args[0], vm)?.to_text(vm));

impl Class for DateTimeFormat {
    /// It may come to hold a pattern for each kind of Temporal object, and it keeps a time zone's rules alive.
    fn owned_bytes(&self) -> usize {
        4096
    }
}

fn formatter_for(request: Request, vm: &Vm) -> Completion<Rc<DateTimeFormat>> {
    vm.builtins.intl.get().date_time_formats.get_or_make(request, |request| DateTimeFormat::new(request, vm))
}

fn construct(new_target: &Object, args: &Args, vm: &mut Vm) -> Completion {
    let read = |vm: &mut Vm| formatter_for(Request::read(args, Defaults::Constructor, None, vm)?, vm);
    object::instantiate(new_target, &PROTOTYPE, read, vm)
}

/// `time` is a valid date's time value.
pub fn date_to_locale_string(time: f64, defaults: Defaults, args: &Args, vm: &mut Vm) -> Completion {
    formatter_for(Request::read(args, defaults, None, vm)?, vm)?.format(Subject::Number(time), vm)?.to_text(vm)
}

/// `ToDateTimeFormattable`.
fn to_subject(value: &Value, vm: &mut Vm) -> Completion<Subject> {
    #[cfg(feature = "temporal")]
    if let Some(subject) = temporal::TemporalSubject::of(value, vm) {
        return Ok(Subject::Temporal(subject));
    }
    value.to_number(vm).map(Subject::Number)
}

fn format(formatter: &DateTimeFormat, value: &Value, vm: &mut Vm) -> Completion<Parts> {
    formatter.format(if value.is_undefined() { Subject::Number(date::now()) } else { to_subject(value, vm)? }, vm)
}

fn format_range(this: &Value, args: &Args, vm: &mut Vm) -> Completion<Parts> {
    let formatter = receiver::<DateTimeFormat>(this, vm)?;
    if args[0].is_undefined() || args[1].is_undefined() {
        return Err(vm.type_error("A range needs a start and an end"));
    }
    formatter.format_range(to_subject(&args[0], vm)?, to_subject(&args[1], vm)?, vm)
}

fn resolved_options(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    let formatter = receiver::<DateTimeFormat>(&object::unchain::<DateTimeFormat>(this, &CONSTRUCTOR, vm)?, vm)?;
    let (request, shown) = (&formatter.request, formatter.layout.skeleton);
    let mut record = Record::new(vm)
        .text("locale", &*formatter.locale)
        .text("calendar", formatter.calendar.name)
        .text("numberingSystem", &*formatter.numbering_system)
        .text("timeZone", &*formatter.zone.name);
    if shown.has(Component::Hour) {
        let is_twelve_hour = matches!(formatter.hour_cycle, HourCycle::H11 | HourCycle::H12);
        record = record.text("hourCycle", formatter.hour_cycle.word()).value("hour12", is_twelve_hour);
    }
    if request.has_style() {
        return record.keyword("dateStyle", request.date_style).keyword("timeStyle", request.time_style).finish();
    }
    for (component, field) in shown.fields() {
        record = match component {
            Component::Fraction => record.number(component.option_name(), u16::from(field.width)),
            // A locale may use flexible day periods in place of AM and PM.
            Component::DayPeriod if !request.skeleton.has(component) => record,
            _ => record.text(component.option_name(), component.option_value(field)),
        };
    }
    record.finish()
}
