//! Conversion between UTC and the system's time zone.
use super::calendar::{ERA, MAX_TIME, split};
use crate::builtins::intl::system_zone_long_name;
use crate::upcalls::Vm;
use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use std::cell::RefCell;

/// jiff supports years up to 9999, so times beyond this are mapped back. No zone has a rule that changes so far out.
const MAX_KNOWN_TIME: f64 = 15.0 * ERA;

/// The system's time zone, loaded when a VM first needs it.
pub struct SystemZone(RefCell<TimeZone>);

impl Default for SystemZone {
    fn default() -> SystemZone {
        SystemZone(RefCell::new(TimeZone::try_system().unwrap_or(TimeZone::UTC)))
    }
}

#[cfg(any(feature = "intl", feature = "temporal"))]
pub fn system_zone(vm: &Vm) -> TimeZone {
    vm.builtins.time_zone.get().0.borrow().clone()
}

/// Changes this VM's local time zone, as if `TZ` had this value. `None` gives it the system's again.
pub fn set_local_zone(name: Option<&str>, vm: &Vm) {
    vm.builtins.latest_local_fields.set(None);
    let named = |name| TimeZone::get(name).or_else(|_| TimeZone::posix(name));
    vm.builtins.time_zone.get().0.replace(name.map_or_else(TimeZone::try_system, named).unwrap_or(TimeZone::UTC));
}

/// Converts a time to a jiff timestamp, shifting it by whole 400-year cycles into the range that jiff supports.
pub fn timestamp(time: f64) -> Timestamp {
    if time.abs() <= MAX_KNOWN_TIME && time as i64 as f64 == time {
        return Timestamp::from_second((time as i64).div_euclid(1000)).unwrap_or_default();
    }
    let eras = ((time.abs() - MAX_KNOWN_TIME) / ERA).ceil().max(0.0);
    let seconds = ((time - eras.copysign(time) * ERA) / 1000.0).floor();
    Timestamp::from_second(seconds as i64).unwrap_or_default()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Zone {
    Local,
    Utc,
}

impl Zone {
    /// `LocalTime`: converts a finite time value to this zone's local time.
    pub fn clock_at(self, time: f64, vm: &Vm) -> f64 {
        if self == Zone::Utc {
            return time;
        }
        time + f64::from(vm.builtins.time_zone.get().0.borrow().to_offset(timestamp(time)).seconds()) * 1000.0
    }

    #[inline]
    pub fn fields_at(self, time: f64, vm: &Vm) -> [i64; 7] {
        if self == Zone::Utc { split(time) } else { local_fields(time, vm) }
    }

    /// `UTC`: converts this zone's local time to a time value. A skipped or repeated time uses the offset before the
    /// change.
    pub fn time_of(self, reading: f64, vm: &Vm) -> f64 {
        if self == Zone::Utc || !(-2.0 * MAX_TIME..2.0 * MAX_TIME).contains(&reading) {
            return reading;
        }
        let civil = Offset::UTC.to_datetime(timestamp(reading));
        let (AmbiguousOffset::Unambiguous { offset }
        | AmbiguousOffset::Gap { before: offset, .. }
        | AmbiguousOffset::Fold { before: offset, .. }) =
            vm.builtins.time_zone.get().0.borrow().to_ambiguous_timestamp(civil).offset();
        reading - f64::from(offset.seconds()) * 1000.0
    }
}

pub fn local_name(time: f64, vm: &Vm) -> String {
    if let Some(name) = system_zone_long_name(time, vm) {
        return name;
    }
    match vm.builtins.time_zone.get().0.borrow().to_offset_info(timestamp(time)).abbreviation() {
        "UTC" => "Coordinated Universal Time".into(),
        abbreviation => abbreviation.into(),
    }
}

/// The local fields of a finite time. Scripts mostly read several fields of one date in a row.
#[inline]
pub fn local_fields(time: f64, vm: &Vm) -> [i64; 7] {
    let latest = &vm.builtins.latest_local_fields;
    latest.get().filter(|&(known, _)| known == time).map_or_else(
        || {
            let fields = split(Zone::Local.clock_at(time, vm));
            latest.set(Some((time, fields)));
            fields
        },
        |(_, fields)| fields,
    )
}
