//! [Date](https://tc39.es/ecma262/#sec-date-objects).
mod calendar;
mod format;
mod parse;
mod zone;

use crate::heap::{DateObject, Heap, Object, RawString, Value};
use crate::object::{Args, Attributes, Native};
use crate::runtime::{Builtin, Hint, Js, Row, Vm};
use crate::string::{Units, names};
use calendar::{Field, clip, full_year, join, split, weekday};
use zone::Zone;

pub static CONSTRUCTOR: Builtin = Builtin::constructor("Date", 7, call, construct, &[STATICS]);
pub static PROTOTYPE: Builtin = Builtin::object("Date.prototype", &[METHODS, FIELD_METHODS]);
static TO_PRIMITIVE: Builtin = Builtin::function(Native::new("@@toPrimitive", 1, to_primitive), &[]);

static STATICS: &[Row] = &[
    Row::prototype(&PROTOTYPE),
    Row::method("now", 0, |_, _, _| Ok(now().into())),
    Row::method("parse", 1, |_, args, vm| Ok(parse::parse(args[0].to_js_string(vm)?.raw(vm).units(vm), vm).into())),
    Row::method("UTC", 7, |_, args, vm| from_fields(args, Zone::Utc, vm).map(Value::from)),
];

static METHODS: &[Row] = &[
    Row::object("constructor", &CONSTRUCTOR),
    Row::method("getDay", 0, |this, _, vm| read(this, |time| weekday(Zone::Local.clock_at(time, vm)) as f64, vm)),
    Row::method("getUTCDay", 0, |this, _, vm| read(this, |time| weekday(time) as f64, vm)),
    Row::method("getTime", 0, |this, _, vm| this_time(this, vm).map(Value::from)),
    Row::method("setTime", 1, set_time),
    Row::method("getTimezoneOffset", 0, |this, _, vm| read(this, |at| (at - Zone::Local.clock_at(at, vm)) / 6e4, vm)),
    Row::method("getYear", 0, |this, _, vm| {
        read(this, |time| field_at(time, Field::Year, Zone::Local, vm) - 1900.0, vm)
    }),
    Row::method("setYear", 1, set_year),
    Row::method("toDateString", 0, |this, _, vm| write(this, format::date, vm)),
    Row::method("toISOString", 0, to_iso_string),
    Row::method("toJSON", 1, to_json),
    Row::method("toLocaleDateString", 0, |this, _, vm| write(this, format::locale_date, vm)),
    Row::method("toLocaleString", 0, |this, _, vm| write(this, format::locale_full, vm)),
    Row::method("toLocaleTimeString", 0, |this, _, vm| write(this, format::locale_time, vm)),
    Row::method("toString", 0, |this, _, vm| write(this, format::full, vm)),
    Row::method("toTimeString", 0, |this, _, vm| write(this, format::time, vm)),
    Row::method("toUTCString", 0, |this, _, vm| write(this, format::utc, vm)),
    Row::Alias("toGMTString", "toUTCString"),
    Row::method("valueOf", 0, |this, _, vm| this_time(this, vm).map(Value::from)),
    Row::Object("@@toPrimitive", &TO_PRIMITIVE, Attributes::CONFIGURABLE),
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
        Row::method($name, 0, |this, _, vm| read(this, |time| field_at(time, Field::$field, Zone::$zone, vm), vm))
    };
    (@set $name:expr, $field:ident, $zone:ident, $count:literal) => {
        Row::method($name, $count, |this, args, vm| set_fields(this, args, Field::$field, $count, Zone::$zone, vm))
    };
}

static FIELD_METHODS: &[Row] = field_methods! {
    "FullYear", Year, 3;
    "Month", Month, 2;
    "Date", Day, 1;
    "Hours", Hour, 4;
    "Minutes", Minute, 3;
    "Seconds", Second, 2;
    "Milliseconds", Millisecond, 1;
};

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

fn now() -> f64 {
    jiff::Timestamp::now().as_millisecond() as f64
}

fn call(_: &Value, _: &Args, vm: &mut Vm) -> Js {
    Ok(vm.string_value(&format::full(now(), vm)))
}

fn construct(new_target: &Object, args: &Args, vm: &mut Vm) -> Js {
    let time = match args.0 {
        [] => now(),
        [value] => from_value(value, vm)?,
        _ => from_fields(args, Zone::Local, vm)?,
    };
    let prototype = new_target.prototype_for_instance(&PROTOTYPE, vm)?;
    Ok(vm.root(DateObject::new(&prototype, time.into(), vm)))
}

fn from_value(value: &Value, vm: &mut Vm) -> Js<f64> {
    if let Some(date) = value.cast::<DateObject>(vm) {
        return Ok(date.milliseconds());
    }
    let primitive = value.to_primitive(Hint::Default, vm)?;
    match primitive.cast::<RawString>(vm) {
        Some(text) => Ok(parse::parse(text.units(vm), vm)),
        None => primitive.to_number(vm).map(clip),
    }
}

fn from_fields(args: &Args, zone: Zone, vm: &mut Vm) -> Js<f64> {
    let mut fields = [f64::NAN, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    for (field, argument) in fields.iter_mut().zip(args.0) {
        *field = argument.to_number(vm)?;
    }
    fields[0] = full_year(fields[0]);
    Ok(clip(zone.time_of(join(fields), vm)))
}

fn this_time(this: &Value, heap: &Heap) -> Js<f64> {
    this.receiver(heap).map(DateObject::milliseconds)
}

fn field_at(time: f64, field: Field, zone: Zone, heap: &Heap) -> f64 {
    split(zone.clock_at(time, heap))[field as usize] as f64
}

fn read(this: &Value, derive: impl FnOnce(f64) -> f64, heap: &Heap) -> Js {
    this_time(this, heap).map(|time| if time.is_nan() { time } else { derive(time) }.into())
}

fn write(this: &Value, format: fn(f64, &Heap) -> String, heap: &Heap) -> Js {
    let time = this_time(this, heap)?;
    Ok(heap.string_value(&if time.is_nan() { "Invalid Date".into() } else { format(time, heap) }))
}

fn store(this: &Value, time: f64, heap: &Heap) -> Js {
    this.receiver::<DateObject>(heap)?.time().set(clip(time).into(), heap);
    Ok(clip(time).into())
}

fn set_time(this: &Value, args: &Args, vm: &mut Vm) -> Js {
    this_time(this, vm)?;
    store(this, args[0].to_number(vm)?, vm)
}

/// Stores `time` with some fields replaced. Only a new year makes an invalid date valid again.
fn replace_fields(this: &Value, time: f64, first: Field, values: &[f64], zone: Zone, heap: &Heap) -> Js {
    if time.is_nan() && first != Field::Year {
        return Ok(time.into());
    }
    let mut fields = split(if time.is_nan() { 0.0 } else { zone.clock_at(time, heap) }).map(|field| field as f64);
    fields[first as usize..][..values.len()].copy_from_slice(values);
    store(this, zone.time_of(join(fields), heap), heap)
}

fn set_fields(this: &Value, args: &Args, first: Field, most: usize, zone: Zone, vm: &mut Vm) -> Js {
    let (time, values) = (this_time(this, vm)?, &mut [0.0; 4][..args.len().clamp(1, most)]);
    for (index, value) in values.iter_mut().enumerate() {
        *value = args[index].to_number(vm)?;
    }
    replace_fields(this, time, first, values, zone, vm)
}

fn set_year(this: &Value, args: &Args, vm: &mut Vm) -> Js {
    let (time, year) = (this_time(this, vm)?, full_year(args[0].to_number(vm)?));
    replace_fields(this, time, Field::Year, &[year], Zone::Local, vm)
}

fn to_iso_string(this: &Value, _: &Args, vm: &mut Vm) -> Js {
    let text = this.receiver::<DateObject>(vm)?.to_iso().ok_or_else(|| vm.range_error("Invalid time value"))?;
    Ok(vm.string_value(&text))
}

fn to_json(this: &Value, _: &Args, vm: &mut Vm) -> Js {
    let object = this.to_object(vm)?;
    if object.to_primitive(Hint::Number, vm)?.as_number().is_some_and(|time| !time.is_finite()) {
        return Ok(Value::null());
    }
    object.invoke(names::to_iso_string, &[], vm)
}

fn to_primitive(this: &Value, args: &Args, vm: &mut Vm) -> Js {
    let object = this.as_object().ok_or_else(|| vm.incompatible_receiver(this))?;
    let spells = |hint: Units, word: &str| hint == Units::Latin1(word.as_bytes());
    let hint = match args[0].cast::<RawString>(vm).map(|hint| hint.units(vm)) {
        Some(hint) if spells(hint, "number") => Hint::Number,
        Some(hint) if spells(hint, "string") || spells(hint, "default") => Hint::String,
        _ => return Err(vm.type_error(format!("Invalid hint: {}", vm.describe(args[0].raw(vm))))),
    };
    object.ordinary_to_primitive(hint, vm)
}
