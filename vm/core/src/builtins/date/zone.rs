//! Conversion between UTC and the system's time zone.
use super::calendar::{ERA, MAX_TIME};
use crate::upcalls::Vm;
use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

/// jiff knows years up to 9999. No zone has a rule that changes this far out.
const MAX_KNOWN_TIME: f64 = 15.0 * ERA;

/// Loaded when a VM first needs it.
pub struct SystemZone(TimeZone);

impl Default for SystemZone {
    fn default() -> SystemZone {
        SystemZone(TimeZone::try_system().unwrap_or(TimeZone::UTC))
    }
}

/// The same moment in a year that jiff knows and that has the same calendar.
fn timestamp(time: f64) -> Timestamp {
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
    /// What the zone's clocks show at a finite time.
    pub fn clock_at(self, time: f64, vm: &Vm) -> f64 {
        if self == Zone::Utc {
            return time;
        }
        time + f64::from(vm.builtins.time_zone.get().0.to_offset(timestamp(time)).seconds()) * 1000.0
    }

    /// When the zone's clocks show a reading. Around a change of offset, the earlier offset counts.
    pub fn time_of(self, reading: f64, vm: &Vm) -> f64 {
        if self == Zone::Utc || !(-2.0 * MAX_TIME..2.0 * MAX_TIME).contains(&reading) {
            return reading;
        }
        let civil = Offset::UTC.to_datetime(timestamp(reading));
        let (AmbiguousOffset::Unambiguous { offset }
        | AmbiguousOffset::Gap { before: offset, .. }
        | AmbiguousOffset::Fold { before: offset, .. }) =
            vm.builtins.time_zone.get().0.to_ambiguous_timestamp(civil).offset();
        reading - f64::from(offset.seconds()) * 1000.0
    }
}

pub fn local_name(time: f64, vm: &Vm) -> String {
    match vm.builtins.time_zone.get().0.to_offset_info(timestamp(time)).abbreviation() {
        "UTC" => "Coordinated Universal Time".into(),
        abbreviation => abbreviation.into(),
    }
}
