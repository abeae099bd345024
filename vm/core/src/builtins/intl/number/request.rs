//! The options of a number format.
use super::digits::Digits;
use super::scaling::{CompactWidth, Notation};
use super::units::is_well_formed_unit;
use crate::agent::Completion;
use crate::builtins::intl::data::universal;
use crate::builtins::intl::negotiation::Match;
use crate::builtins::intl::options::{Width, keywords};
use crate::builtins::option_reader::{Options, invalid_option};
use crate::gc::Value;
use crate::object::Conversions;
use crate::upcalls::Vm;
use std::rc::Rc;

keywords! {
    enum StyleName { Decimal = "decimal", Percent = "percent", Currency = "currency", Unit = "unit" }
    pub enum CurrencyDisplay { Symbol = "symbol", NarrowSymbol = "narrowSymbol", Code = "code", Name = "name" }
    pub enum CurrencySign { Standard = "standard", Accounting = "accounting" }
    pub enum Grouping { Auto = "auto", Always = "always", AtLeastTwo = "min2", Never = "false" }
    pub enum SignDisplay { Auto = "auto", Never = "never", Always = "always", ExceptZero = "exceptZero", Negative = "negative" }
}

#[derive(Clone, PartialEq)]
pub enum Style {
    Decimal,
    Percent,
    Currency { code: String, display: CurrencyDisplay, sign: CurrencySign },
    Unit { name: String, width: Width },
}

#[derive(Clone, PartialEq)]
pub struct Request {
    pub locale: Rc<Match>,
    pub numbering_system: Option<String>,
    pub style: Style,
    pub notation: Notation,
    pub digits: Digits,
    pub compact_width: CompactWidth,
    pub grouping: Grouping,
    pub sign_display: SignDisplay,
}

/// The upper-case form of a well-formed currency code.
pub fn currency_code(text: &str) -> Option<String> {
    (text.len() == 3 && text.bytes().all(|byte| byte.is_ascii_alphabetic())).then(|| text.to_ascii_uppercase())
}

impl Request {
    /// A request with no other options.
    pub fn plain(locale: Rc<Match>, numbering_system: Option<String>) -> Request {
        Request {
            locale,
            numbering_system,
            style: Style::Decimal,
            notation: Notation::Standard,
            digits: Digits::with_fraction((0, 3)),
            compact_width: CompactWidth::Short,
            grouping: Grouping::Auto,
            sign_display: SignDisplay::Auto,
        }
    }

    pub fn read(locales: &Value, options: &Value, vm: &mut Vm) -> Completion<Request> {
        let locale = Match::choose(locales, vm)?;
        if options.is_undefined() {
            return Ok(Request::plain(locale, None));
        }
        let options = Options::coerced(options, vm)?;
        options.locale_matcher(vm)?;
        let numbering_system = options.unicode_type("numberingSystem", vm)?;
        let (style, notation) = (read_style(&options, vm)?, options.keyword("notation", vm)?);
        let usual_fraction = match &style {
            Style::Currency { code, .. } if notation == Notation::Standard => {
                let count =
                    universal(&format!("currency-digits/{code}")).and_then(|count| count.parse().ok()).unwrap_or(2);
                (count, count)
            }
            Style::Percent => (0, 0),
            _ => (0, 3),
        };
        Ok(Request {
            locale,
            numbering_system,
            style,
            notation,
            digits: Digits::read(&options, usual_fraction, notation, vm)?,
            compact_width: options.keyword("compactDisplay", vm)?,
            grouping: read_grouping(&options, notation, vm)?,
            sign_display: options.keyword("signDisplay", vm)?,
        })
    }
}

/// `SetNumberFormatUnitOptions`.
fn read_style(options: &Options, vm: &mut Vm) -> Completion<Style> {
    let (style, code) = (options.keyword("style", vm)?, options.parsed_by("currency", currency_code, vm)?);
    if style == StyleName::Currency && code.is_none() {
        return Err(vm.type_error("The currency style needs a currency"));
    }
    let (display, sign) = (options.keyword("currencyDisplay", vm)?, options.keyword("currencySign", vm)?);
    let unit = options.parsed_by("unit", |name| is_well_formed_unit(name).then(|| name.to_owned()), vm)?;
    if style == StyleName::Unit && unit.is_none() {
        return Err(vm.type_error("The unit style needs a unit"));
    }
    let width = options.parsed("unitDisplay", vm)?.unwrap_or(Width::Short);
    Ok(match (style, code, unit) {
        (StyleName::Currency, Some(code), _) => Style::Currency { code, display, sign },
        (StyleName::Unit, _, Some(name)) => Style::Unit { name, width },
        (StyleName::Percent, ..) => Style::Percent,
        _ => Style::Decimal,
    })
}

fn read_grouping(options: &Options, notation: Notation, vm: &mut Vm) -> Completion<Grouping> {
    let usual = if notation == Notation::Compact { Grouping::AtLeastTwo } else { Grouping::Auto };
    let Some(value) = options.get("useGrouping", vm)? else { return Ok(usual) };
    if value.as_boolean().is_some() || !value.to_boolean(vm) {
        return Ok(if value.to_boolean(vm) { Grouping::Always } else { Grouping::Never });
    }
    match value.to_rust_string(vm)?.as_str() {
        "true" | "false" => Ok(usual),
        word => word.parse().map_err(|()| invalid_option("useGrouping", &value, vm)),
    }
}
