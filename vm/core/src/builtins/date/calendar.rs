//! Time values, which are milliseconds since 1970, and their fields in the Gregorian calendar.

const DAY: i64 = 86_400_000;
/// The calendar repeats every 400 years.
const DAYS_PER_ERA: i64 = 146_097;
pub const ERA: f64 = (DAYS_PER_ERA * DAY) as f64;
/// The days from 1 March of the year 0 to 1970. Counting years from March puts the leap day at the end.
const DAYS_BEFORE_EPOCH: i64 = 719_468;
pub const MAX_TIME: f64 = 8.64e15;
/// Beyond this year, the number of days could not be counted exactly.
const MAX_YEAR: f64 = 1e13;

pub const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Year,
    /// January is 0.
    Month,
    Day,
    Hour,
    Minute,
    Second,
    Millisecond,
}

/// A number for each `Field`, in or out of its usual range.
pub type Fields = [f64; 7];

/// The day of the week, where Sunday is 0. The time must be finite.
pub fn weekday(time: f64) -> usize {
    ((time as i64).div_euclid(DAY) + 4).rem_euclid(7) as usize
}

/// Splits a finite time value into its fields, in the order of `Field`.
pub fn split(time: f64) -> [i64; 7] {
    let (days, within) = ((time as i64).div_euclid(DAY) + DAYS_BEFORE_EPOCH, (time as i64).rem_euclid(DAY));
    // Centuries, years and months have fractional average lengths, so each step works in quarters or fifths.
    let (century, of_century) = ((4 * days + 3).div_euclid(DAYS_PER_ERA), (4 * days + 3).rem_euclid(DAYS_PER_ERA) | 3);
    let (year, of_year) = (century * 100 + of_century / 1461, of_century % 1461 / 4 * 5 + 2);
    let (month, day) = (of_year / 153 + 2, of_year % 153 / 5 + 1);
    [year + month / 12, month % 12, day, within / 3_600_000, within / 60_000 % 60, within / 1000 % 60, within % 1000]
}

/// `MakeDate` of `MakeDay` and `MakeTime`, whose order of operations matters for huge fields.
pub fn join(fields: Fields) -> f64 {
    let [year, month, day, hour, minute, second, millisecond] =
        fields.map(|field| if f64::from(field as i32) == field { field } else { field.trunc() });
    let is_in_year = (0.0..12.0).contains(&month);
    let year = if is_in_year { year } else { year + (month / 12.0).floor() };
    if !fields.iter().all(|field| field.is_finite()) || year.abs() > MAX_YEAR {
        return f64::NAN;
    }
    let month = if is_in_year { month } else { month.rem_euclid(12.0) } as i64;
    let (year, month) = (year as i64 - i64::from(month < 2), (month + 10) % 12);
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    let first = year * 365 + leap_days + (153 * month + 2) / 5 - DAYS_BEFORE_EPOCH;
    (first as f64 + day - 1.0) * DAY as f64 + (hour * 3_600_000.0 + minute * 60_000.0 + second * 1000.0 + millisecond)
}

/// `TimeClip`.
pub fn clip(time: f64) -> f64 {
    if time.abs() <= MAX_TIME { time.trunc() + 0.0 } else { f64::NAN }
}

/// `MakeFullYear`.
pub fn full_year(year: f64) -> f64 {
    if (0.0..=99.0).contains(&year.trunc()) { 1900.0 + year.trunc() } else { year }
}
