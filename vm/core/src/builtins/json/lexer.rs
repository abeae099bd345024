//! Reads JSON tokens from Latin-1 or UTF-16 text.
use crate::agent::{Agent, Completion, Throw};
use crate::cells::{Unit, Units};
use crate::gc::Raw;
use crate::string::{StringBuilder, Strings};
use std::ops::Range;

/// How much of the text an error quotes on each side.
const CONTEXT_UNITS: usize = 10;
/// A number with at most this many digits is exact as a double, and so is 10 to this power.
const MAX_EXACT_DIGITS: usize = 15;

#[inline]
pub fn is_space(unit: u16) -> bool {
    matches!(unit, 0x20 | 0x09 | 0x0A | 0x0D)
}

/// The number of leading units that can appear in a JSON string without an escape.
#[inline]
pub fn plain_length(text: Units) -> usize {
    const ONES: u64 = u64::MAX / 0xFF;
    let mut length = 0;
    if let Units::Latin1(bytes) = text {
        for &chunk in bytes.as_chunks::<8>().0 {
            // Test eight bytes at once. The subtraction marks each byte below the limit, and a borrow can only add
            // false marks after the first true one.
            let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word & (ONES * 0x80);
            let word = u64::from_le_bytes(chunk);
            let special = below(word, 0x20) | below(word ^ (ONES * 0x22), 1) | below(word ^ (ONES * 0x5C), 1);
            if special != 0 {
                return length + special.trailing_zeros() as usize / 8;
            }
            length += 8;
        }
    }
    while text.get(length).is_some_and(|unit| !matches!(unit, ..0x20 | 0x22 | 0x5C | 0xD800..0xE000)) {
        length += 1;
    }
    length
}

pub struct Lexer<'h, U> {
    text: &'h [U],
    /// The same text, as `Units`.
    units: Units<'h>,
    pub position: usize,
    /// The decoded contents of the latest string that had escapes.
    unescaped: StringBuilder,
    agent: &'h Agent,
}

impl<'h, U: Unit> Lexer<'h, U> {
    pub fn new(text: &'h [U], units: Units<'h>, agent: &'h Agent) -> Self {
        Lexer { text, units, position: 0, unescaped: StringBuilder::new(), agent }
    }

    /// The next unit as a byte. The end of the text reads as 0 and a wide unit as 0xFF, which are not JSON syntax.
    #[inline(always)]
    fn byte(&self) -> u8 {
        self.text.get(self.position).map_or(0, |&unit| unit.into().min(0xFF) as u8)
    }

    /// The first unit of the next token.
    #[inline(always)]
    pub fn peek(&mut self) -> u8 {
        while is_space(self.byte().into()) {
            self.position += 1;
        }
        self.byte()
    }

    #[inline(always)]
    pub fn eat(&mut self, token: u8) -> bool {
        let is_next = self.peek() == token;
        self.position += usize::from(is_next);
        is_next
    }

    /// Skips the next text if it is the same as the `earlier` range, and returns whether it did.
    #[inline]
    pub fn eat_repeat(&mut self, earlier: Range<usize>) -> bool {
        let repeats = self.text[self.position..].starts_with(&self.text[earlier.clone()]);
        self.position += if repeats { earlier.len() } else { 0 };
        repeats
    }

    pub fn finish(&mut self) -> Completion<()> {
        self.peek();
        if self.position < self.text.len() {
            let place = self.position;
            return Err(self
                .agent
                .syntax_error(format!("Unexpected non-whitespace character after JSON at position {place}")));
        }
        Ok(())
    }

    #[cold]
    pub fn error(&self, problem: &str) -> Throw {
        self.agent.syntax_error(format!("{problem} in JSON at position {}", self.position))
    }

    #[cold]
    fn unexpected(&self) -> Throw {
        let (at, length) = (self.position, self.text.len());
        if at == length {
            return self.agent.syntax_error("Unexpected end of JSON input");
        }
        let reach = if length <= 4 * CONTEXT_UNITS { length } else { CONTEXT_UNITS };
        let shown = at.saturating_sub(reach)..length.min(at + reach);
        let [before, after] = [shown.start > 0, shown.end < length].map(|is_cut| if is_cut { "..." } else { "" });
        let (token, context) = (self.units.slice(at..at + 1), self.units.slice(shown));
        self.agent.syntax_error(format!("Unexpected token '{token}', {before}\"{context}\"{after} is not valid JSON"))
    }

    /// Any value but an array or an object.
    #[inline]
    pub fn primitive(&mut self) -> Completion<Raw<'h>> {
        let agent = self.agent;
        match self.peek() {
            b'"' => Ok(agent.string_of(self.string()?).raw()),
            b'-' | b'0'..=b'9' => self.number().map(Raw::number),
            b't' => self.word(b"true", Raw::TRUE),
            b'f' => self.word(b"false", Raw::FALSE),
            b'n' => self.word(b"null", Raw::NULL),
            _ => Err(self.unexpected()),
        }
    }

    /// Where the primitive that starts at `offset` ends.
    pub fn end_of_primitive(mut self, offset: usize) -> Completion<usize> {
        self.position = offset;
        if self.byte() == b'"' { self.string().map(drop) } else { self.primitive().map(drop) }?;
        Ok(self.position)
    }

    #[inline]
    fn word(&mut self, word: &[u8], value: Raw<'h>) -> Completion<Raw<'h>> {
        for &letter in word {
            if self.byte() != letter {
                return Err(self.unexpected());
            }
            self.position += 1;
        }
        Ok(value)
    }

    /// Reads one or more digits, appends them to `number`, and returns their count. `number` wraps on overflow.
    #[inline(always)]
    fn digits(&mut self, number: &mut u64, problem: &str) -> Completion<usize> {
        let start = self.position;
        while let digit @ b'0'..=b'9' = self.byte() {
            *number = number.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            self.position += 1;
        }
        if self.position == start { Err(self.error(problem)) } else { Ok(self.position - start) }
    }

    fn number(&mut self) -> Completion<f64> {
        let sign = if self.eat(b'-') { -1.0 } else { 1.0 };
        let (start, first, mut significand, mut decimals) = (self.position, self.byte(), 0, 0);
        let whole_digits = self.digits(&mut significand, "No number after minus sign")?;
        if first == b'0' && whole_digits > 1 {
            self.position = start + 1;
            return Err(self.error("Unexpected number"));
        }
        if self.byte() == b'.' {
            self.position += 1;
            decimals = self.digits(&mut significand, "Unterminated fractional number")?;
        }
        if matches!(self.byte(), b'e' | b'E') {
            self.position += 1;
            self.position += usize::from(matches!(self.byte(), b'+' | b'-'));
            self.digits(&mut 0, "Exponent part is missing a number")?;
        } else if whole_digits + decimals <= MAX_EXACT_DIGITS {
            let digits = sign * significand as f64;
            return Ok(if decimals == 0 { digits } else { digits / 10u64.pow(decimals as u32) as f64 });
        }
        let magnitude = match self.units.slice(start..self.position) {
            Units::Latin1(bytes) => str::from_utf8(bytes).ok().and_then(|text| text.parse().ok()),
            wide => wide.to_string().parse().ok(),
        };
        Ok(sign * magnitude.unwrap_or(f64::NAN))
    }

    #[inline(always)]
    fn plain_run(&mut self) -> Units<'h> {
        let start = self.position;
        self.position += plain_length(self.units.slice(start..self.text.len()));
        self.units.slice(start..self.position)
    }

    /// The contents of the string whose opening quote is next.
    #[inline]
    pub fn string(&mut self) -> Completion<Units<'_>> {
        self.position += 1;
        let run = self.plain_run();
        if self.byte() == b'"' {
            self.position += 1;
            return Ok(run);
        }
        self.unescape(run)
    }

    fn unescape(&mut self, mut run: Units<'h>) -> Completion<Units<'_>> {
        self.unescaped.truncate(0);
        loop {
            self.unescaped.push(run, self.agent)?;
            let unit = match self.byte() {
                b'"' => break,
                b'\\' => self.escape()?,
                _ if self.position == self.text.len() => return Err(self.error("Unterminated string")),
                ..0x20 => return Err(self.error("Bad control character in string literal")),
                _ => self.units.at(self.position),
            };
            self.position += 1;
            self.unescaped.push_unit(unit);
            self.agent.poll_without_collecting()?;
            run = self.plain_run();
        }
        self.position += 1;
        self.unescaped.check_copy(self.agent).map(|()| self.unescaped.units())
    }

    /// Reads an escape sequence, from its backslash up to its last unit.
    fn escape(&mut self) -> Completion<u16> {
        self.position += 1;
        Ok(match self.byte() {
            same @ (b'"' | b'\\' | b'/') => same.into(),
            b'b' => 0x08,
            b't' => 0x09,
            b'n' => 0x0A,
            b'f' => 0x0C,
            b'r' => 0x0D,
            b'u' => (0..4).try_fold(0, |unit, _| {
                self.position += 1;
                let digit = char::from(self.byte()).to_digit(16).ok_or_else(|| self.error("Bad Unicode escape"))?;
                Ok(unit << 4 | digit as u16)
            })?,
            _ => return Err(self.error("Bad escaped character")),
        })
    }
}
