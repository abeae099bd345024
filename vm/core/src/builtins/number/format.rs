//! Writes numbers with a chosen count of digits, or in another radix.
use std::iter::repeat_n;

/// No double has more significant decimal digits than this.
const MAX_EXACT_DIGITS: usize = 767;

/// A magnitude in scientific notation, with the decimal point after the first digit.
struct Decimal {
    digits: Vec<u8>,
    exponent: i32,
}

impl Decimal {
    fn read(scientific: &str) -> Decimal {
        let (digits, exponent) = scientific.split_once('e').expect("the number is finite");
        Decimal { digits: digits.bytes().filter(u8::is_ascii_digit).collect(), exponent: exponent.parse().unwrap_or(0) }
    }

    /// The fewest digits that identify the number. If two candidates are equally close, this picks the even one.
    fn shortest(number: f64) -> Decimal {
        let shortest = Decimal::read(&format!("{number:e}"));
        let even = format!("{number:.*e}", shortest.digits.len() - 1);
        if even.parse() == Ok(number) { Decimal::read(&even) } else { shortest }
    }

    /// Rounds to `count` digits, with ties going up. Rust rounds ties to even, so this asks for one more digit, and for
    /// all digits if that one may be a tie.
    fn rounded(number: f64, count: usize) -> Decimal {
        if let Some(decimal) = Decimal::round_shortest(number, count) {
            return decimal;
        }
        let mut decimal = Decimal::read(&format!("{number:.count$e}"));
        if decimal.digits[count] == b'5' {
            decimal = Decimal::read(&format!("{number:.MAX_EXACT_DIGITS$e}"));
        }
        decimal.round(count);
        decimal.digits.resize(count, b'0');
        decimal
    }

    /// Rounds the fewest digits that identify the number. That gives the same as rounding all digits, unless they end in
    /// a tie or more are wanted than a double is sure to have.
    fn round_shortest(number: f64, count: usize) -> Option<Decimal> {
        if !number.is_normal() || count > f64::DIGITS as usize {
            return None;
        }
        let mut buffer = ryu_js::Buffer::new();
        let text = buffer.format_finite(number.abs());
        let (mantissa, shift): (_, i32) = text
            .bytes()
            .position(|byte| byte == b'e')
            .map_or(Some((text, 0)), |at| Some((&text[..at], text[at + 1..].parse().ok()?)))?;
        let (mut digits, whole) = (Vec::with_capacity(24), mantissa.bytes().take_while(u8::is_ascii_digit).count());
        let zeros = mantissa.bytes().filter(u8::is_ascii_digit).take_while(|&digit| digit == b'0').count();
        mantissa.bytes().filter(u8::is_ascii_digit).skip(zeros).for_each(|digit| digits.push(digit));
        if matches!(digits.get(count..), Some([b'5', rest @ ..]) if rest.iter().all(|&digit| digit == b'0')) {
            return None;
        }
        let mut decimal = Decimal { digits, exponent: whole as i32 - zeros as i32 - 1 + shift };
        decimal.round(count);
        decimal.digits.resize(count, b'0');
        Some(decimal)
    }

    /// Keeps at most `count` digits, or one if rounding up needs it. Ties go up.
    fn round(&mut self, count: usize) {
        let goes_up = self.digits.get(count).is_some_and(|&digit| digit >= b'5');
        self.digits.truncate(count);
        if goes_up {
            while self.digits.pop_if(|digit| *digit == b'9').is_some() {}
            match self.digits.last_mut() {
                Some(last) => *last += 1,
                None => *self = Decimal { digits: vec![b'1'], exponent: self.exponent + 1 },
            }
        }
    }

    /// The digits from the one worth 10^`highest` down to the one worth 10^`lowest`.
    fn places(&self, highest: i32, lowest: i32) -> String {
        (lowest..=highest).rev().map(|power| self.digit(power)).collect()
    }

    /// The digit worth 10^`power`.
    #[inline]
    fn digit(&self, power: i32) -> char {
        usize::try_from(self.exponent - power)
            .ok()
            .and_then(|index| self.digits.get(index))
            .map_or('0', |&digit| digit.into())
    }

    fn last_place(&self) -> i32 {
        self.exponent + 1 - self.digits.len() as i32
    }

    fn scientific(&self, sign: &str) -> String {
        let (first, rest) =
            (self.places(self.exponent, self.exponent), self.places(self.exponent - 1, self.last_place()));
        format!("{}e{:+}", join(sign, &first, &rest), self.exponent)
    }
}

fn sign_of(number: f64) -> &'static str {
    if number < 0.0 { "-" } else { "" }
}

fn join(sign: &str, whole: &str, fraction: &str) -> String {
    [sign, whole, if fraction.is_empty() { "" } else { "." }, fraction].concat()
}

pub fn exponential(number: f64, digits: Option<usize>) -> String {
    let decimal = digits.map_or_else(|| Decimal::shortest(number), |count| Decimal::rounded(number, count));
    decimal.scientific(sign_of(number))
}

pub fn with_precision(number: f64, digits: usize) -> String {
    let decimal = Decimal::rounded(number, digits);
    if !(-6..digits as i32).contains(&decimal.exponent) {
        return decimal.scientific(sign_of(number));
    }
    let mut text = String::with_capacity(digits + 9);
    text.push_str(sign_of(number));
    for power in (decimal.last_place()..=decimal.exponent.max(0)).rev() {
        if power == -1 {
            text.push('.');
        }
        text.push(decimal.digit(power));
    }
    text
}

/// Rounds to at most three decimals, as `toLocaleString` does.
#[cfg(not(feature = "intl"))]
pub fn to_thousandths(number: f64) -> String {
    let sign = if number.is_sign_negative() { "-" } else { "" };
    if !number.is_finite() {
        return if number.is_nan() { "NaN".into() } else { format!("{sign}∞") };
    }
    let mut decimal = Decimal::shortest(number);
    if let Ok(count) = usize::try_from(decimal.exponent + 4) {
        decimal.round(count);
    }
    join(sign, &decimal.places(decimal.exponent.max(0), 0), decimal.places(-1, -3).trim_end_matches('0'))
}

/// The fraction's digits, just enough to distinguish `magnitude` from its neighbours, and whether rounding carried into
/// the whole part.
fn fraction_digits(magnitude: f64, radix: u32) -> (Vec<u32>, bool) {
    let (mut digits, mut rest) = (Vec::with_capacity(64), magnitude.fract());
    let mut tolerance = ((magnitude.next_up() - magnitude) / 2.0).max(f64::from_bits(1));
    while rest >= tolerance {
        let scaled = rest * f64::from(radix);
        let digit = scaled as u32;
        (rest, tolerance) = (scaled - f64::from(digit), tolerance * f64::from(radix));
        digits.push(digit);
        if (rest > 0.5 || rest == 0.5 && digit % 2 == 1) && rest + tolerance > 1.0 {
            while digits.pop_if(|digit| *digit == radix - 1).is_some() {}
            let carries = digits.last_mut().map(|last| *last += 1).is_none();
            return (digits, carries);
        }
    }
    (digits, false)
}

/// Writes an integer's digits at the end of the buffer, and returns them.
#[inline]
pub fn integer_in_radix(mut rest: u32, radix: u32, buffer: &mut [u8; 32]) -> &[u8] {
    let mut start = buffer.len();
    while start == buffer.len() || rest != 0 {
        start -= 1;
        (buffer[start], rest) = (char::from_digit(rest % radix, radix).unwrap_or('0') as u8, rest / radix);
    }
    &buffer[start..]
}

/// Formats a finite number in this radix. Digits of the whole part beyond a double's precision are zeros.
pub fn in_radix(number: f64, radix: u32) -> Vec<u8> {
    let symbol = |digit: u32| char::from_digit(digit, radix).unwrap_or('0') as u8;
    let (fraction, carries) = fraction_digits(number.abs(), radix);
    let (mut whole, mut zeros) = (number.abs().trunc() + f64::from(carries), 0);
    while whole / f64::from(radix) >= (1u64 << 53) as f64 {
        (whole, zeros) = (whole / f64::from(radix), zeros + 1);
    }
    let mut text = Vec::with_capacity(zeros + fraction.len() + 56);
    text.extend(repeat_n(b'0', zeros));
    loop {
        let digit = (whole as u64 % u64::from(radix)) as u32;
        text.push(symbol(digit));
        whole = (whole - f64::from(digit)) / f64::from(radix);
        if whole < 1.0 {
            break;
        }
    }
    text.extend(sign_of(number).bytes());
    text.reverse();
    if !fraction.is_empty() {
        text.push(b'.');
        text.extend(fraction.into_iter().map(symbol));
    }
    text
}
