//! A format's time zone, and its names.
use super::skeleton::Field;
use crate::agent::Completion;
use crate::builtins::date::{system_zone, timestamp};
use crate::builtins::intl::data::{Data, field, fields, interpolate, row, universal};
use crate::builtins::intl::negotiation::Match;
use crate::builtins::intl::number::Symbols;
use crate::builtins::time_zones::{normalized_name, offset_name, primary_name, rules_of, system_zone_name};
use crate::upcalls::Vm;
use jiff::tz::{Offset, TimeZone};
use std::ops::Range;
use std::rc::Rc;

const QUARTER_YEAR: i64 = 92 * 86_400_000;

#[derive(Clone, PartialEq)]
pub enum ZoneChoice {
    /// It holds the rules, since a script can change the system's zone while a formatter is cached.
    System(TimeZone),
    Named(&'static str),
    /// In minutes.
    Offset(i32),
}

impl ZoneChoice {
    pub fn parse(text: &str) -> Option<ZoneChoice> {
        let Some(digits) = text.strip_prefix(['+', '-']) else { return normalized_name(text).map(ZoneChoice::Named) };
        let (hours, minutes) = match digits.as_bytes() {
            [a, b] => ([*a, *b], *b"00"),
            [a, b, c, d] | [a, b, b':', c, d] => ([*a, *b], [*c, *d]),
            _ => return None,
        };
        let below = |limit, [tens, ones]: [u8; 2]| {
            Some(char::from(tens).to_digit(10)? * 10 + char::from(ones).to_digit(10)?).filter(|&it| it < limit)
        };
        let minutes = (below(24, hours)? * 60 + below(60, minutes)?) as i32;
        Some(ZoneChoice::Offset(if text.starts_with('-') { -minutes } else { minutes }))
    }
}

pub struct Zone {
    pub name: String,
    rules: TimeZone,
    /// The BCP 47 code under which the data has its names, or nothing.
    code: &'static str,
}

/// What CLDR says of a zone at some time.
struct Period {
    standard_offset: Option<i32>,
    daylight_offset: Option<i32>,
    metazone: &'static str,
    /// Empty, or how the zone differs from the others in its metazone: in its `variants` or its `transitions`.
    kind: &'static str,
}

/// In the order of the data.
enum LocationPattern {
    Generic,
    Standard,
    Daylight,
    /// A metazone's name, qualified by the place.
    Partial,
}

impl Zone {
    pub fn load(choice: ZoneChoice, vm: &Vm) -> Completion<Zone> {
        let (name, rules) = match choice {
            ZoneChoice::System(rules) => (system_zone_name(vm), Some(rules)),
            ZoneChoice::Named(name) => (name.into(), rules_of(name)),
            ZoneChoice::Offset(minutes) => {
                (offset_name(minutes), Offset::from_seconds(minutes * 60).ok().map(TimeZone::fixed))
            }
        };
        let rules = rules.ok_or_else(|| vm.range_error(format!("The time zone database has no {name}")))?;
        let code = primary_name(&name).and_then(|name| universal(&format!("zone/{name}")));
        Ok(Zone { code: code.unwrap_or(if name == "+00:00" { "gmt" } else { "" }), name, rules })
    }

    /// In seconds, at a time in milliseconds.
    pub fn offset_at(&self, time: i64) -> i32 {
        self.rules.to_offset(timestamp(time as f64)).seconds()
    }

    fn period_at(&self, time: i64) -> Option<Period> {
        let periods = universal(&format!("zone-periods/{}", self.code))?;
        let has_begun = |period: &&str| field(period, 0).parse().is_ok_and(|start: i64| start * 1000 <= time);
        let [_, standard, daylight, metazone, kind] = fields(periods.lines().rfind(has_begun).unwrap_or(periods));
        Some(Period { standard_offset: standard.parse().ok(), daylight_offset: daylight.parse().ok(), metazone, kind })
    }

    /// The times for which `period_at` gives the same as for this one.
    fn span_of_period(&self, time: i64) -> Range<i64> {
        let periods = universal(&format!("zone-periods/{}", self.code)).unwrap_or_default();
        let starts =
            || periods.lines().filter_map(|period| field(period, 0).parse().ok()).map(|start: i64| start * 1000);
        starts().filter(|&start| start <= time).max().unwrap_or(i64::MIN)
            ..starts().filter(|&start| start > time).min().unwrap_or(i64::MAX)
    }

    pub fn display_name(&self, field: Field, time: i64, offset: i32, data: &Data, symbols: &Symbols) -> String {
        let is_long = field.width == 4;
        let name = self.period_at(time).and_then(|period| match field.letter {
            'z' => self.specific_name(&period, offset, is_long, data),
            'v' if self.code != "utc" => self.generic_name(&period, time, is_long, data),
            _ => None,
        });
        name.unwrap_or_else(|| localized_offset(offset, is_long, data, symbols))
    }

    /// The zone's place in one of the patterns of `zone-locations`.
    fn by_location(&self, pattern: LocationPattern, metazone_name: &str, data: &Data) -> Option<String> {
        let locations = data.text("zone-locations");
        let place = row(locations, self.code).or_else(|| row(data.text("zone-base-locations"), self.code))?;
        Some(interpolate(field(locations, pattern as usize), &[place, metazone_name]))
    }

    /// A name such as "Pacific Daylight Time".
    fn specific_name(&self, period: &Period, offset: i32, is_long: bool, data: &Data) -> Option<String> {
        let is_daylight = period.daylight_offset == Some(offset);
        if !is_daylight && period.standard_offset != Some(offset) {
            return None;
        }
        let names = data.text(if is_long { "zone-specific/long" } else { "zone-specific/short" });
        let find = |id: &str| row(names, &format!("{id}{}", if is_daylight { 'd' } else { 's' }));
        let is_in_metazone = !period.metazone.is_empty() && (!is_daylight || period.kind != "variants");
        // ICU4X leaves out the long names that a pattern and the zone's place would spell.
        let spelled = |pattern| self.by_location(pattern, "", data).filter(|_| is_long && is_in_metazone);
        match find(self.code).or_else(|| find(period.metazone).filter(|_| is_in_metazone)) {
            None => spelled(if is_daylight { LocationPattern::Daylight } else { LocationPattern::Standard }),
            Some("") => row(data.text("zone-standard"), period.metazone)
                .map(String::from)
                .or_else(|| spelled(LocationPattern::Generic)),
            Some(name) => Some(name.into()),
        }
    }

    /// A name such as "Pacific Time". A zone that keeps one offset all year goes by the name of that.
    fn generic_name(&self, period: &Period, time: i64, is_long: bool, data: &Data) -> Option<String> {
        let names = data.text(if is_long { "zone-generic/long" } else { "zone-generic/short" });
        let find = |id| row(names, id).or_else(|| row(data.text("zone-standard"), id).filter(|_| is_long));
        let offset = self.offset_at(time);
        let is_steady = (-2..=2).all(|quarters| self.offset_at(time + quarters * QUARTER_YEAR) == offset);
        let steady_name = || self.specific_name(period, offset, is_long, data).filter(|_| is_steady);
        find(self.code).map(String::from).or_else(steady_name).or_else(|| match (find(period.metazone), period.kind) {
            (Some(name), "") => Some(name.into()),
            (Some(name), "transitions") => self.by_location(LocationPattern::Partial, name, data),
            _ => self.by_location(LocationPattern::Generic, "", data),
        })
    }
}

/// A name such as "GMT-8" or "GMT-08:00".
fn localized_offset(offset: i32, is_long: bool, data: &Data, symbols: &Symbols) -> String {
    let [pattern, separator] = fields(data.text("zone-offset"));
    let size = i64::from(offset.abs());
    let sign = field(data.text("zone-offset-signs"), (offset < 0).into());
    let mut text = format!("{sign}{}", symbols.integer(size / 3600, if is_long { 2 } else { 1 }));
    for (count, is_shown) in [(size / 60 % 60, is_long || size % 3600 != 0), (size % 60, size % 60 != 0)] {
        if is_shown {
            text += &format!("{separator}{}", symbols.integer(count, 2));
        }
    }
    interpolate(pattern, &[&text])
}

/// The times at which a zone has one name for one of its offsets.
pub struct NamedSpan {
    rules: TimeZone,
    offset: i32,
    times: Range<i64>,
}

/// The name with which `Date.prototype.toString` ends, if the system's zone is one that CLDR knows.
pub fn system_zone_long_name(time: f64, vm: &Vm) -> Option<String> {
    let (rules, time, caches) = (system_zone(vm), time as i64, vm.builtins.intl.get());
    let offset = rules.to_offset(timestamp(time as f64)).seconds();
    let applies = |known: &NamedSpan| known.offset == offset && known.times.contains(&time) && known.rules == rules;
    if let Some(name) = caches.zone_names.find(applies) {
        return Option::clone(&name);
    }
    let zone = Zone::load(ZoneChoice::System(rules.clone()), vm).ok()?;
    let name = (!zone.code.is_empty()).then(|| {
        let locale = Match::default_locale(vm);
        zone.display_name(
            Field { letter: 'z', width: 4 },
            time,
            offset,
            &locale.data,
            &Symbols::new(&locale.data, "latn"),
        )
    });
    Option::clone(
        &caches.zone_names.insert(NamedSpan { rules, offset, times: zone.span_of_period(time) }, Rc::new(name)),
    )
}
