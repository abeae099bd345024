//! `Date.parse`: the standard's ISO format, with a fallback to the common legacy formats.
use super::calendar::{MONTHS, clip, join};
use super::zone::Zone;
use crate::cells::Units;
use crate::upcalls::Vm;

/// Longer text is rejected without being parsed.
const MAX_LENGTH: usize = 4096;
/// Time zone abbreviations, with their offsets in hours east of Greenwich.
const NAMED_ZONES: &[(&str, i64)] = &[
    ("z", 0),
    ("ut", 0),
    ("utc", 0),
    ("gmt", 0),
    ("edt", -4),
    ("est", -5),
    ("cdt", -5),
    ("cst", -6),
    ("mdt", -6),
    ("mst", -7),
    ("pdt", -7),
    ("pst", -8),
];

/// Parses a time value, or returns NaN if the text is not a date.
pub fn parse(text: Units, vm: &Vm) -> f64 {
    if text.len() > MAX_LENGTH {
        return f64::NAN;
    }
    let text = text.to_string().to_ascii_lowercase();
    let written = Scanner(text.as_bytes()).iso().or_else(|| Loose::read(Scanner(text.as_bytes())));
    written.and_then(|written| written.time(vm)).map_or(f64::NAN, clip)
}

struct Written {
    /// The year, the month from 1, and the day.
    date: [i64; 3],
    /// The hour, minute, second and millisecond.
    clock: [i64; 4],
    /// Minutes east of Greenwich, or `None` for local time.
    offset: Option<i64>,
}

impl Written {
    fn time(&self, vm: &Vm) -> Option<f64> {
        let ([year, month, day], [hour, minute, second, millisecond]) = (self.date, self.clock);
        let is_on_clock = hour < 24 && minute < 60 && second < 60 || self.clock == [24, 0, 0, 0];
        let reading = join([year, month - 1, day, hour, minute, second, millisecond].map(|field| field as f64));
        (is_on_clock && (1..=12).contains(&month) && (1..=31).contains(&day)).then(|| match self.offset {
            Some(minutes) => reading - minutes as f64 * 60_000.0,
            None => Zone::Local.time_of(reading, vm),
        })
    }
}

/// The unread part of the text, in lower case.
struct Scanner<'a>(&'a [u8]);

fn value_of(digits: &[u8]) -> Option<i64> {
    str::from_utf8(digits).ok()?.parse::<i32>().ok().map(i64::from)
}

impl<'a> Scanner<'a> {
    fn eat(&mut self, byte: u8) -> bool {
        self.0.strip_prefix(&[byte]).map(|rest| self.0 = rest).is_some()
    }

    fn run(&mut self, belongs: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (run, rest) = self.0.split_at(self.0.iter().take_while(|byte| belongs(byte)).count());
        self.0 = rest;
        run
    }

    fn sign(&mut self) -> Option<i64> {
        if self.eat(b'-') { Some(-1) } else { self.eat(b'+').then_some(1) }
    }

    fn number(&mut self) -> Option<i64> {
        value_of(self.run(u8::is_ascii_digit))
    }

    fn fixed(&mut self, width: usize) -> Option<i64> {
        value_of(self.0.split_off(..width).filter(|digits| digits.iter().all(u8::is_ascii_digit))?)
    }

    /// Two digits after a separator, or `default` without the separator.
    fn optional(&mut self, separator: u8, default: i64) -> Option<i64> {
        if self.eat(separator) { self.fixed(2) } else { Some(default) }
    }

    /// Reads the optional fraction after the seconds.
    fn milliseconds(&mut self) -> Option<i64> {
        if !self.eat(b'.') {
            return Some(0);
        }
        let digits = self.run(u8::is_ascii_digit);
        let kept = &digits[..digits.len().min(3)];
        Some(value_of(kept)? * 10i64.pow(3 - kept.len() as u32))
    }

    /// A sign and exactly six digits. Nothing is read unless they are there.
    fn extended_year(&mut self) -> Option<i64> {
        let mut ahead = Scanner(self.0);
        let (sign, digits) = (ahead.sign()?, ahead.run(u8::is_ascii_digit));
        let year = value_of(digits).filter(|&year| digits.len() == 6 && (year != 0 || sign > 0))?;
        *self = ahead;
        Some(sign * year)
    }

    fn iso(mut self) -> Option<Written> {
        let year = self.extended_year().or_else(|| self.fixed(4))?;
        let date = [year, self.optional(b'-', 1)?, self.optional(b'-', 1)?];
        let (mut clock, mut offset) = ([0; 4], Some(0));
        if self.eat(b't') {
            clock = [self.fixed(2)?, self.optional(b':', -1)?, self.optional(b':', 0)?, self.milliseconds()?];
            offset = self.eat(b'z').then_some(0);
            if let Some(sign) = self.sign() {
                let hours = self.fixed(2).filter(|&hours| hours < 24 && offset.is_none())?;
                self.eat(b':');
                offset = Some(sign * (hours * 60 + self.fixed(2).filter(|&minutes| minutes < 60)?));
            }
        }
        (self.0.is_empty() && clock[1] >= 0).then_some(Written { date, clock, offset })
    }
}

/// The parts of a date in any order, such as `Tue, 5 March 2024 3:04 pm GMT+1 (comment)` or `3/5/2024`.
#[derive(Default)]
struct Loose {
    numbers: Vec<i64>,
    /// Whether the first number is a signed year, which fixes the order and the century.
    has_extended_year: bool,
    month: Option<i64>,
    clock: Option<[i64; 4]>,
    offset: Option<i64>,
}

impl Loose {
    fn read(mut text: Scanner) -> Option<Written> {
        let (mut parts, mut follows_space) = (Loose::default(), false);
        while let Some(&next) = text.0.first() {
            match next {
                b'+' | b'-' if parts.is_blank() => parts.leading_sign(&mut text)?,
                b'0'..=b'9' => parts.number(&mut text)?,
                b'a'..=b'z' | 0x80.. => parts.word(text.run(|byte| byte.is_ascii_lowercase() || *byte >= 0x80))?,
                b'+' | b'-' if parts.clock.is_some() || parts.offset == Some(0) => parts.zone(&mut text)?,
                // This is how `toString` writes a year before 0.
                b'-' if follows_space && parts.month.is_some() && parts.numbers.len() == 1 => {
                    parts.numbers.push(text.sign()? * text.number()?);
                }
                b'+' | b')' | b':' => return None,
                b'(' => {
                    text.run(|&byte| byte != b')');
                    text.eat(b')');
                }
                _ => text.0 = &text.0[1..],
            }
            follows_space = next == b' ';
        }
        Some(Written { date: parts.date()?, clock: parts.clock.unwrap_or_default(), offset: parts.offset })
    }

    fn is_blank(&self) -> bool {
        self.numbers.is_empty() && self.month.is_none() && self.clock.is_none() && self.offset.is_none()
    }

    /// Reads a sign before the first number. It starts an extended year, or else is ignored.
    fn leading_sign(&mut self, text: &mut Scanner) -> Option<()> {
        if let Some(year) = text.extended_year() {
            self.numbers.push(year);
            self.has_extended_year = true;
            return Some(());
        }
        (!text.0.starts_with(b"-000000")).then(|| text.0 = &text.0[1..])
    }

    fn number(&mut self, text: &mut Scanner) -> Option<()> {
        let number = text.number()?;
        if !text.eat(b':') {
            self.numbers.push(number);
            return Some(());
        }
        let (minute, second) = (text.number()?, if text.eat(b':') { text.number()? } else { 0 });
        self.clock.replace([number, minute, second, text.milliseconds()?]).is_none().then_some(())
    }

    fn word(&mut self, word: &[u8]) -> Option<()> {
        let starts_like = |name: &&str| word.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(name.as_bytes()));
        if let Some(month) = MONTHS.iter().position(starts_like) {
            self.month = Some(month as i64 + 1);
        } else if let (b"am" | b"pm", Some([hour @ ..=12, ..])) = (word, &mut self.clock) {
            *hour = *hour % 12 + if word == b"pm" { 12 } else { 0 };
        } else if self.numbers.is_empty() && self.clock.is_none() {
            // Ignore a weekday, or any other word before the first number.
        } else {
            self.offset = Some(NAMED_ZONES.iter().find(|(name, _)| name.as_bytes() == word)?.1 * 60);
        }
        Some(())
    }

    fn zone(&mut self, text: &mut Scanner) -> Option<()> {
        let (sign, digits) = (text.sign()?, text.run(u8::is_ascii_digit));
        let number = value_of(digits)?;
        let minutes = match digits.len() {
            1 | 2 => number * 60 + text.optional(b':', 0)?,
            3 | 4 => number / 100 * 60 + number % 100,
            _ => return None,
        };
        self.offset = Some(sign * minutes);
        Some(())
    }

    /// A first number that cannot be a day is the year. Without a year it is 2001, as in other engines.
    fn date(&self) -> Option<[i64; 3]> {
        let number = |index: usize| self.numbers.get(index).copied().unwrap_or(1);
        let starts_with_year = self.has_extended_year || !(1..=31).contains(self.numbers.first()?);
        let [year, month, day] = match self.month {
            _ if self.numbers.len() > 3 => return None,
            Some(month) if starts_with_year => [number(0), month, number(1)],
            Some(month) => [number(1), month, number(0)],
            None if starts_with_year => [number(0), number(1), number(2)],
            None => [number(2), number(0), number(1)],
        };
        let century = match year {
            _ if self.has_extended_year => 0,
            0..50 => 2000,
            50..100 => 1900,
            _ => 0,
        };
        Some([century + year, month, day])
    }
}
