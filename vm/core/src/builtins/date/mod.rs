//! [Date](https://tc39.es/ecma262/#sec-date-objects).
mod calendar;
mod format;
mod parse;
mod zone;

pub(super) use calendar::clip;
pub(super) use zone::SystemZone;
#[cfg(not(feature = "intl"))]
pub(super) use zone::local_fields;
pub use zone::set_local_zone;
#[cfg(any(feature = "intl", feature = "temporal"))]
pub(super) use zone::{system_zone, timestamp};

use super::intl::{Defaults, date_to_locale_string};
use crate::agent::{Agent, Completion};
use crate::cells::{AsObject, Attributes, DateObject, Object, RawString, Units, names};
use crate::gc::Value;
use crate::object::{
    Args, Builtin, Constructors, Conversions, Describing, Hint, Native, OrdinaryToPrimitive, PropertyAccess,
    PropertySpec, Receiver,
};
use crate::string::{Ropes, Strings};
use crate::upcalls::Vm;
use calendar::{Field, full_year, join, split, weekday};
use easy_ext::ext;
use zone::Zone;

pub static CONSTRUCTOR: Builtin = Builtin::constructor("Date", 7, call, construct, &[STATICS]);
pub static PROTOTYPE: Builtin = Builtin::object("Date.prototype", &[METHODS, FIELD_METHODS]);
static TO_PRIMITIVE: Builtin = Builtin::function(Native::new("@@toPrimitive", 1, to_primitive), &[]);

static STATICS: &[PropertySpec] = &[
    PropertySpec::prototype(&PROTOTYPE),
    PropertySpec::method("now", 0, |_, _, _| Ok(now().into())),
    PropertySpec::method("parse", 1, |_, args, vm| {
        Ok(parse::parse(args[0].to_js_string(vm)?.raw(vm).units(vm), vm).into())
    }),
    PropertySpec::method("UTC", 7, |_, args, vm| from_fields(args, Zone::Utc, vm).map(Value::from)),
];

static METHODS: &[PropertySpec] = &[
    PropertySpec::object("constructor", &CONSTRUCTOR),
    PropertySpec::method("getDay", 0, |this, _, vm| {
        read(this, |time| weekday(Zone::Local.clock_at(time, vm)) as f64, vm)
    }),
    PropertySpec::method("getUTCDay", 0, |this, _, vm| read(this, |time| weekday(time) as f64, vm)),
    PropertySpec::method("getTime", 0, |this, _, vm| this_time(this, vm).map(Value::from)),
    PropertySpec::method("setTime", 1, set_time),
    PropertySpec::method("getTimezoneOffset", 0, |this, _, vm| {
        read(this, |at| (at - Zone::Local.clock_at(at, vm)) / 6e4, vm)
    }),
    PropertySpec::method("getYear", 0, |this, _, vm| {
        read(this, |time| field_at(time, Field::Year, Zone::Local, vm) - 1900.0, vm)
    }),
    PropertySpec::method("setYear", 1, set_year),
    PropertySpec::method("toDateString", 0, |this, _, vm| write(this, format::date, vm)),
    PropertySpec::method("toISOString", 0, to_iso_string),
    PropertySpec::method("toJSON", 1, to_json),
    PropertySpec::method("toLocaleDateString", 0, |this, args, vm| localize(this, Defaults::Date, args, vm)),
    PropertySpec::method("toLocaleString", 0, |this, args, vm| localize(this, Defaults::DateAndTime, args, vm)),
    PropertySpec::method("toLocaleTimeString", 0, |this, args, vm| localize(this, Defaults::Time, args, vm)),
    PropertySpec::method("toString", 0, |this, _, vm| write(this, format::full, vm)),
    #[cfg(feature = "temporal")]
    PropertySpec::method("toTemporalInstant", 0, super::temporal::date_to_instant),
    PropertySpec::method("toTimeString", 0, |this, _, vm| write(this, format::time, vm)),
    PropertySpec::method("toUTCString", 0, |this, _, vm| write(this, format::utc, vm)),
    PropertySpec::Alias("toGMTString", "toUTCString"),
    PropertySpec::method("valueOf", 0, |this, _, vm| this_time(this, vm).map(Value::from)),
    PropertySpec::Object("@@toPrimitive", &TO_PRIMITIVE, Attributes::CONFIGURABLE),
];

/// The getters and setters of each field. The number is how many fields its setters take.
macro_rules! field_methods {
    ($($name:literal, $field:ident, $count:literal;)*) => {
        &[$(
            field_methods!(@get concat!("get", $name), $field, Local),
            field_methods!(@get concat!("getUTC", $name), $field, Utc),
            field_methods!(@set concat!("set", $name), $field, Local, $count),
            field_methods!(@set concat!("setUTC", $name), $field, Utc, $count),
        )*]
    };
    (@get $name:expr, $field:ident, $zone:ident) => {
        PropertySpec::method($name, 0, |this, _, vm| read(this, |time| field_at(time, Field::$field, Zone::$zone, vm), vm))
    };
    (@set $name:expr, $field:ident, $zone:ident, $count:literal) => {
        PropertySpec::method($name, $count, |this, args, vm| set_fields(this, args, Field::$field, $count, Zone::$zone, vm))
    };
}

static FIELD_METHODS: &[PropertySpec] = field_methods! {
    "FullYear", Year, 3;
    "Month", Month, 2;
    "Date", Day, 1;
    "Hours", Hour, 4;
    "Minutes", Minute, 3;
    "Seconds", Second, 2;
    "Milliseconds", Millisecond, 1;
};

#[ext(DateOps)]
impl DateObject<'_> {
    /// NaN for an invalid date.
    pub fn milliseconds(self) -> f64 {
        self.time().get().as_number().unwrap_or(f64::NAN)
    }

    /// `None` for an invalid date.
    pub fn to_iso(self) -> Option<String> {
        Some(self.milliseconds()).filter(|time| time.is_finite()).map(format::iso)
    }
}

pub(super) fn now() -> f64 {
    jiff::Timestamp::now().as_millisecond() as f64
}

fn call(_: &Value, _: &Args, vm: &mut Vm) -> Completion {
    Ok(vm.string_value(&format::full(now(), vm)))
}

fn construct(new_target: &Object, args: &Args, vm: &mut Vm) -> Completion {
    let time = match args.0 {
        [] => now(),
        [value] => from_value(value, vm)?,
        _ => from_fields(args, Zone::Local, vm)?,
    };
    let prototype = new_target.prototype_for_instance(&PROTOTYPE, vm)?;
    Ok(vm.root(DateObject::new(&prototype, time.into(), vm)))
}

fn from_value(value: &Value, vm: &mut Vm) -> Completion<f64> {
    if let Some(date) = value.cast::<DateObject>(vm) {
        return Ok(date.milliseconds());
    }
    let primitive = value.to_primitive(Hint::Default, vm)?;
    match primitive.cast::<RawString>(vm) {
        Some(text) => Ok(parse::parse(text.units(vm), vm)),
        None => primitive.to_number(vm).map(clip),
    }
}

fn from_fields(args: &Args, zone: Zone, vm: &mut Vm) -> Completion<f64> {
    let mut fields = [f64::NAN, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    for (field, argument) in fields.iter_mut().zip(args.0) {
        *field = argument.to_number(vm)?;
    }
    fields[0] = full_year(fields[0]);
    Ok(clip(zone.time_of(join(fields), vm)))
}

fn this_time(this: &Value, agent: &Agent) -> Completion<f64> {
    this.receiver(agent).map(DateObject::milliseconds)
}

fn field_at(time: f64, field: Field, zone: Zone, vm: &Vm) -> f64 {
    zone.fields_at(time, vm)[field as usize] as f64
}

fn read(this: &Value, derive: impl FnOnce(f64) -> f64, agent: &Agent) -> Completion {
    this_time(this, agent).map(|time| if time.is_nan() { time } else { derive(time) }.into())
}

fn write(this: &Value, format: fn(f64, &Vm) -> String, vm: &Vm) -> Completion {
    let time = this_time(this, vm)?;
    Ok(vm.string_value(&if time.is_nan() { "Invalid Date".into() } else { format(time, vm) }))
}

fn localize(this: &Value, defaults: Defaults, args: &Args, vm: &mut Vm) -> Completion {
    let time = this_time(this, vm)?;
    if time.is_nan() { Ok(vm.string_value("Invalid Date")) } else { date_to_locale_string(time, defaults, args, vm) }
}

fn store(this: &Value, time: f64, agent: &Agent) -> Completion {
    this.receiver::<DateObject>(agent)?.time().set(clip(time).into(), agent);
    Ok(clip(time).into())
}

fn set_time(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    this_time(this, vm)?;
    store(this, args[0].to_number(vm)?, vm)
}

/// Stores `time` with some fields replaced. Only setting the year makes an invalid date valid again.
fn replace_fields(this: &Value, time: f64, first: Field, values: &[f64], zone: Zone, vm: &Vm) -> Completion {
    if time.is_nan() && first != Field::Year {
        return Ok(time.into());
    }
    let mut fields = if time.is_nan() { split(0.0) } else { zone.fields_at(time, vm) }.map(|field| field as f64);
    fields[first as usize..][..values.len()].copy_from_slice(values);
    store(this, zone.time_of(join(fields), vm), vm)
}

fn set_fields(this: &Value, args: &Args, first: Field, most: usize, zone: Zone, vm: &mut Vm) -> Completion {
    let (time, values) = (this_time(this, vm)?, &mut [0.0; 4][..args.len().clamp(1, most)]);
    for (index, value) in values.iter_mut().enumerate() {
        *value = args[index].to_number(vm)?;
    }
    replace_fields(this, time, first, values, zone, vm)
}

fn set_year(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (time, year) = (this_time(this, vm)?, full_year(args[0].to_number(vm)?));
    replace_fields(this, time, Field::Year, &[year], Zone::Local, vm)
}

fn to_iso_string(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    let text = this.receiver::<DateObject>(vm)?.to_iso().ok_or_else(|| vm.range_error("Invalid time value"))?;
    Ok(vm.string_value(&text))
}

fn to_json(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    let object = this.to_object(vm)?;
    if object.to_primitive(Hint::Number, vm)?.as_number().is_some_and(|time| !time.is_finite()) {
        return Ok(Value::null());
    }
    object.invoke(names::to_iso_string, &[], vm)
}

fn to_primitive(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let object = this.as_object().ok_or_else(|| vm.incompatible_receiver(this))?;
    let spells = |hint: Units, word: &str| hint == Units::Latin1(word.as_bytes());
    let hint = match args[0].cast::<RawString>(vm).map(|hint| hint.units(vm)) {
        Some(hint) if spells(hint, "number") => Hint::Number,
        Some(hint) if spells(hint, "string") || spells(hint, "default") => Hint::String,
        _ => return Err(vm.type_error(format!("Invalid hint: {}", vm.describe(args[0].raw(vm))))),
    };
    object.ordinary_to_primitive(hint, vm)
}
