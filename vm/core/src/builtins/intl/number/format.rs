//! Writing a number: its digits, and around them its compact suffix, its sign, its currency and its unit.
use super::numeric::Numeric;
use super::plurals::Plurals;
use super::request::{CurrencyDisplay, CurrencySign, Grouping, Request, SignDisplay, Style};
use super::scaling::{CompactWidth, Notation, Scaling};
use super::symbols::Symbols;
use super::units::unit_forms;
use crate::builtins::intl::data::{Data, Piece, field, fields, pieces, plural_form};
use crate::builtins::intl::options::Width;
use crate::builtins::intl::parts::{LITERAL, Parts};
use fixed_decimal::{Decimal, Sign};
use icu_plurals::{PluralCategory, PluralRuleType};
use icu_properties::props::{EnumeratedProperty, GeneralCategory, GeneralCategoryGroup};

/// The index of the plural form that is for exactly 1.
const EXACTLY_ONE: usize = 6;

pub struct NumberFormat {
    pub request: Request,
    pub locale: String,
    pub numbering_system: String,
    scaling: Scaling,
    pub(super) plurals: Plurals,
    symbols: Symbols,
    /// The patterns without and with a minus sign. `{0}` is the number, `{1}` the currency and `{2}` the sign.
    patterns: [String; 2],
    currency: String,
    /// The plural forms of the outermost pattern, which names a unit or a currency.
    name_forms: String,
    /// Whether the request has no options besides the locale.
    is_plain: bool,
}

/// What stands before and after the digits.
#[derive(Default, PartialEq)]
pub struct Affixes {
    pub prefix: Parts,
    pub suffix: Parts,
    /// Some patterns stand for the number by themselves, as French "mille" does.
    pub hides_digits: bool,
}

impl Affixes {
    /// Splits a pattern at `{0}`, and calls `write` for each other piece.
    fn of(pattern: &str, mut write: impl FnMut(Piece, &mut Parts)) -> Affixes {
        let mut affixes = Affixes { hides_digits: !pattern.is_empty(), ..Affixes::default() };
        for piece in pieces(pattern) {
            match piece {
                Piece::Placeholder(0) => affixes.hides_digits = false,
                piece => write(piece, if affixes.hides_digits { &mut affixes.prefix } else { &mut affixes.suffix }),
            }
        }
        affixes
    }

    /// The affixes of a pattern whose text is all of one type.
    fn of_words(pattern: &str, kind: &'static str) -> Affixes {
        Affixes::of(pattern, |piece, parts| {
            if let Piece::Text(text) = piece {
                parts.push_trimmed(kind, text);
            }
        })
    }

    pub fn around(&self, inner: Parts, note: Option<&'static str>) -> Parts {
        if note.is_none() && *self == Affixes::default() {
            return inner;
        }
        let mut parts = Parts::default();
        parts.append(&self.prefix, note);
        if !self.hides_digits {
            parts.append(&inner, note);
        }
        parts.append(&self.suffix, note);
        parts
    }
}

/// A number without the name of its unit, in the pieces that a range may share between its ends.
#[derive(PartialEq)]
pub struct Layers {
    pub digits: Parts,
    pub affixes: Affixes,
    pub category: PluralCategory,
}

impl NumberFormat {
    pub fn new(request: &Request) -> NumberFormat {
        let (mut resolver, data) = (request.locale.resolver(), &request.locale.data);
        let system = resolver.numbering_system(request.numbering_system.as_deref());
        // CLDR has only short compact patterns for a currency's symbol.
        let has_symbol = matches!(request.style, Style::Currency { display, .. } if display != CurrencyDisplay::Name);
        let compact_width = if has_symbol { CompactWidth::Short } else { request.compact_width };
        let mut format = NumberFormat {
            request: request.clone(),
            locale: resolver.finish(),
            scaling: Scaling::new(request.notation, compact_width, request.digits, data, &system),
            plurals: Plurals::new(&request.locale.id, PluralRuleType::Cardinal),
            symbols: Symbols::new(data, &system),
            numbering_system: system,
            patterns: ["{0}".into(), "{2}{0}".into()],
            currency: String::new(),
            name_forms: String::new(),
            is_plain: *request == Request::plain(request.locale.clone(), None),
        };
        match &request.style {
            Style::Decimal => {}
            Style::Percent => format.use_percent(data),
            Style::Unit { name, width: Width::Short | Width::Narrow }
                if name == "percent" && request.notation != Notation::Compact =>
            {
                format.use_percent(data);
            }
            Style::Unit { name, width } => format.name_forms = unit_forms(name, *width, data),
            Style::Currency { code, display, sign } => format.use_currency(code, *display, *sign, data),
        }
        format
    }

    fn use_percent(&mut self, data: &Data) {
        let [signed, unsigned] = fields(data.for_system("percent", &self.numbering_system));
        self.patterns = [unsigned.into(), signed.replace("{1}", "{2}")];
    }

    fn use_currency(&mut self, code: &str, display: CurrencyDisplay, sign: CurrencySign, data: &Data) {
        let [decimal, group] = fields(data.text("currency-separators"));
        if !decimal.is_empty() {
            (self.symbols.decimal, self.symbols.group) = (decimal, group);
        }
        let symbol = |width| data.get(&format!("currency-symbol/{width}/{code}"));
        let shown = match display {
            CurrencyDisplay::Symbol => symbol("s"),
            CurrencyDisplay::NarrowSymbol => symbol("n").or_else(|| symbol("s")),
            CurrencyDisplay::Code => None,
            CurrencyDisplay::Name => {
                self.name_forms = data.text("currency-name-pattern").into();
                self.currency = data.get(&format!("currency-name/{code}")).unwrap_or(code).into();
                return;
            }
        };
        self.currency = shown.unwrap_or(code).into();
        let patterns = data.for_system("currency-patterns", &self.numbering_system);
        let first = if sign == CurrencySign::Accounting { 2 } else { 0 };
        let (positive, negative) = (self.spaced(field(patterns, first)), self.spaced(field(patterns, first + 1)));
        let negative =
            if negative.is_empty() { format!("{{2}}{positive}") } else { negative.replace(self.symbols.minus, "{2}") };
        self.patterns = [positive, negative];
    }

    /// Keeps a currency that ends in a letter or a full stop apart from the digits.
    fn spaced(&self, pattern: &str) -> String {
        let is_wordy = |edge| {
            !GeneralCategoryGroup::Symbol
                .union(GeneralCategoryGroup::Separator)
                .contains(GeneralCategory::for_char(edge))
        };
        let pattern =
            if self.currency.ends_with(is_wordy) { pattern.replace("{1}{0}", "{1}\u{a0}{0}") } else { pattern.into() };
        if self.currency.starts_with(is_wordy) { pattern.replace("{0}{1}", "{0}\u{a0}{1}") } else { pattern }
    }

    pub fn format(&self, number: &Numeric) -> Parts {
        let layers = self.layers(number, false);
        self.name_affixes(layers.category).around(layers.affixes.around(layers.digits, None), None)
    }

    /// The text that `format` would give, for a plain format and a number of moderate size.
    pub fn plain_text(&self, number: f64) -> Option<String> {
        if !self.is_plain || !(1e-3..1e15).contains(&number.abs()) {
            return None;
        }
        let mut buffer = ryu_js::Buffer::new();
        let shortest = buffer.format_finite(number.abs()).as_bytes();
        let (whole, fraction) = shortest.split_at(shortest.iter().take_while(|byte| byte.is_ascii_digit()).count());
        let decimal = |place: usize| fraction.get(place).map_or(0, |digit| u64::from(digit - b'0'));
        let whole = whole.iter().fold(0, |sum, digit| 10 * sum + u64::from(digit - b'0'));
        let thousandths = (1..=3).fold(whole, |sum, place| 10 * sum + decimal(place)) + u64::from(decimal(4) >= 5);

        let (symbols, mut text, mut buffer) = (&self.symbols, String::with_capacity(32), itoa::Buffer::new());
        let whole = buffer.format(thousandths / 1000);
        text.push_str(if number < 0.0 { symbols.minus } else { "" });
        for (digit, magnitude) in whole.bytes().zip((0..whole.len() as i16).rev()) {
            text.push(symbols.digit(digit - b'0'));
            if self.ends_group(magnitude, whole.len() as i16) {
                text.push_str(symbols.group);
            }
        }
        let mut rest = thousandths % 1000;
        text.push_str(if rest > 0 { symbols.decimal } else { "" });
        while rest > 0 {
            text.push(symbols.digit((rest / 100) as u8));
            rest = rest % 100 * 10;
        }
        Some(text)
    }

    /// Whether a separator follows the digit worth 10^`magnitude`, in a number with this many integer digits.
    fn ends_group(&self, magnitude: i16, integer_digits: i16) -> bool {
        let (first, later) = self.symbols.group_sizes;
        let least = match self.request.grouping {
            Grouping::Auto => self.symbols.least_grouping,
            Grouping::Always => 1,
            Grouping::AtLeastTwo => 2,
            Grouping::Never => i16::MAX,
        };
        first > 0 && magnitude >= first && integer_digits - first >= least && (magnitude - first) % later == 0
    }

    pub(super) fn name_affixes(&self, category: PluralCategory) -> Affixes {
        let pattern = plural_form(&self.name_forms, category);
        if self.currency.is_empty() {
            return Affixes::of_words(pattern, "unit");
        }
        Affixes::of(pattern, |piece, parts| match piece {
            Piece::Text(text) => parts.push(LITERAL, text),
            Piece::Placeholder(_) => parts.push("currency", plural_form(&self.currency, category)),
        })
    }

    pub fn layers(&self, number: &Numeric, is_approximate: bool) -> Layers {
        let (mut digits, mut category, mut compact) = (Parts::default(), PluralCategory::Other, "");
        let (is_negative, is_zero) = match number {
            Numeric::NotANumber => {
                digits.push("nan", self.symbols.not_a_number);
                (false, true)
            }
            Numeric::Infinity { is_negative } => {
                digits.push("infinity", "∞");
                (*is_negative, false)
            }
            Numeric::Finite(decimal) => {
                let mut decimal = decimal.clone();
                decimal.multiply_pow10(if self.request.style == Style::Percent { 2 } else { 0 });
                let (rounded, exponent) = self.scaling.apply(&decimal);
                self.write_digits(&rounded, exponent, &mut digits);
                (category, compact) =
                    (self.plurals.category(&rounded, exponent), self.compact_form(&rounded, exponent));
                (rounded.sign == Sign::Negative, rounded.is_zero())
            }
        };
        let sign = match self.request.sign_display {
            SignDisplay::Never => Sign::None,
            SignDisplay::ExceptZero | SignDisplay::Negative if is_zero => Sign::None,
            _ if is_negative => Sign::Negative,
            SignDisplay::Always | SignDisplay::ExceptZero => Sign::Positive,
            _ => Sign::None,
        };
        Layers { digits, affixes: self.affixes(sign, is_approximate, compact), category }
    }

    fn compact_form(&self, significand: &Decimal, exponent: i16) -> &'static str {
        let Some((_, forms)) = self.scaling.compact_pattern(significand.nonzero_magnitude_start() + exponent) else {
            return "";
        };
        match field(forms, EXACTLY_ONE) {
            form if !form.is_empty() && *significand == Decimal::from(1) => form,
            _ => plural_form(forms, self.plurals.category(significand, 0)),
        }
    }

    fn affixes(&self, sign: Sign, is_approximate: bool, compact: &str) -> Affixes {
        let [unsigned, signed] = &self.patterns;
        // An accounting pattern has brackets in place of a minus sign, so any other sign goes in front.
        let has_sign_slot = signed.contains("{2}");
        let pattern = if sign == Sign::Negative || has_sign_slot && (sign == Sign::Positive || is_approximate) {
            signed
        } else {
            unsigned
        };
        let prefixed;
        let pattern = if has_sign_slot {
            pattern
        } else {
            prefixed = format!("{{2}}{pattern}");
            &prefixed
        };
        let mut affixes = Affixes::of(pattern, |piece, parts| match piece {
            Piece::Text(text) => self.write_pattern_text(text, parts),
            Piece::Placeholder(1) => parts.push_trimmed("currency", &self.currency),
            Piece::Placeholder(_) => {
                if is_approximate {
                    parts.push_trimmed("approximatelySign", self.request.locale.data.text("approximately"));
                }
                match sign {
                    Sign::Negative if has_sign_slot => parts.push_trimmed("minusSign", self.symbols.minus),
                    Sign::Positive => parts.push_trimmed("plusSign", self.symbols.plus),
                    _ => {}
                }
            }
        });
        if !compact.is_empty() {
            let mut inner = Affixes::of_words(compact, "compact");
            affixes.prefix.append(&inner.prefix, None);
            inner.suffix.append(&affixes.suffix, None);
            (affixes.suffix, affixes.hides_digits) = (inner.suffix, inner.hides_digits);
        }
        affixes
    }

    fn write_pattern_text(&self, text: &str, parts: &mut Parts) {
        match self.request.style {
            Style::Percent => parts.push_trimmed("percentSign", text),
            Style::Unit { .. } => parts.push_trimmed("unit", text),
            _ => parts.push(LITERAL, text),
        }
    }

    fn write_digits(&self, number: &Decimal, exponent: i16, parts: &mut Parts) {
        let (symbols, magnitudes) = (&self.symbols, number.magnitude_range());
        let integer_digits = magnitudes.end() + 1;
        let mut run = String::new();
        for magnitude in magnitudes.rev() {
            run.push(symbols.digit(number.digit_at(magnitude)));
            if magnitude == 0 || self.ends_group(magnitude, integer_digits) {
                parts.push("integer", &run);
                parts.push("group", if magnitude > 0 { symbols.group } else { "" });
                run.clear();
            }
        }
        if !run.is_empty() {
            parts.push("decimal", symbols.decimal);
            parts.push("fraction", &run);
        }
        if matches!(self.request.notation, Notation::Scientific | Notation::Engineering) {
            parts.push("exponentSeparator", symbols.exponent);
            parts.push_trimmed("exponentMinusSign", if exponent < 0 { symbols.minus } else { "" });
            parts.push("exponentInteger", &symbols.integer(exponent.abs().into(), 1));
        }
    }
}
