//! [Intl.NumberFormat](https://tc39.es/ecma402/#numberformat-objects), and `toLocaleString` of numbers and BigInts.
mod digits;
mod format;
mod numeric;
mod plurals;
mod range;
mod request;
mod scaling;
mod symbols;
mod units;

pub use digits::Digits;
pub use format::NumberFormat;
pub use numeric::Numeric;
pub use plurals::Plurals;
pub use request::{Grouping, Request, SignDisplay, Style, currency_code};
pub use scaling::{CompactWidth, Notation, Scaling, describe_notation};
pub use symbols::{Symbols, digits_of};
pub use units::UNITS;

use super::object::{self, Class, Record, intl_class, receiver};
use super::options::Keyword;
use super::parts::Parts;
use crate::agent::Completion;
use crate::cells::Object;
use crate::gc::Value;
use crate::object::{Args, Builtin, Native, PropertySpec};
use crate::string::Strings;
use crate::upcalls::Vm;
use std::rc::Rc;

intl_class! {
    "NumberFormat",
    length: 0,
    call: |this, args, vm| object::chain(construct(&object::intrinsic(&CONSTRUCTOR, vm), args, vm)?, this, &CONSTRUCTOR, vm),
    methods: METHODS,
}

static METHODS: &[PropertySpec] = &[
    PropertySpec::getter("get format", |this, _, vm| {
        object::bound_function::<NumberFormat>(&object::unchain::<NumberFormat>(this, &CONSTRUCTOR, vm)?, &FORMAT, vm)
    }),
    PropertySpec::method("formatToParts", 1, |this, args, vm| {
        receiver::<NumberFormat>(this, vm)?.format(&Numeric::read(&args[0], vm)?).to_array("", vm)
    }),
    PropertySpec::method("formatRange", 2, |this, args, vm| format_range(this, args, vm)?.to_text(vm)),
    PropertySpec::method("formatRangeToParts", 2, |this, args, vm| {
        format_range(this, args, vm)?.to_array("source", vm)
    }),
];

static FORMAT: Native =
    Native::new("", 1, |_, args, vm| write(&*object::bound_state::<NumberFormat>(vm)?, &args[0], vm));

impl Class for NumberFormat {}

fn from_arguments(args: &Args, vm: &mut Vm) -> Completion<Rc<NumberFormat>> {
    let request = Request::read(&args[0], &args[1], vm)?;
    vm.builtins.intl.get().number_formats.get_or_make(request, |request| Ok(NumberFormat::new(request)))
}

fn construct(new_target: &Object, args: &Args, vm: &mut Vm) -> Completion {
    object::instantiate(new_target, &PROTOTYPE, |vm| from_arguments(args, vm), vm)
}

/// `number` is a primitive number or BigInt.
pub fn number_to_locale_string(number: &Value, args: &Args, vm: &mut Vm) -> Completion {
    write(&*from_arguments(args, vm)?, number, vm)
}

fn write(format: &NumberFormat, value: &Value, vm: &mut Vm) -> Completion {
    match value.as_number().and_then(|number| format.plain_text(number)) {
        Some(text) => Ok(vm.string_value(&text)),
        None => format.format(&Numeric::read(value, vm)?).to_text(vm),
    }
}

fn format_range(this: &Value, args: &Args, vm: &mut Vm) -> Completion<Parts> {
    let (format, (start, end)) = (receiver::<NumberFormat>(this, vm)?, Numeric::read_range(args, Numeric::read, vm)?);
    Ok(format.format_range(&start, &end))
}

fn resolved_options(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    let format = receiver::<NumberFormat>(&object::unchain::<NumberFormat>(this, &CONSTRUCTOR, vm)?, vm)?;
    let Request { style, digits, grouping, sign_display, notation, compact_width, .. } = &format.request;
    let record = Record::new(vm).text("locale", &*format.locale).text("numberingSystem", &*format.numbering_system);
    let record = digits.describe_counts(match style {
        Style::Decimal => record.text("style", "decimal"),
        Style::Percent => record.text("style", "percent"),
        Style::Currency { code, display, sign } => (record.text("style", "currency").text("currency", &**code))
            .text("currencyDisplay", display.word())
            .text("currencySign", sign.word()),
        Style::Unit { name, width } => {
            record.text("style", "unit").text("unit", &**name).text("unitDisplay", width.word())
        }
    });
    let record = match grouping {
        Grouping::Never => record.value("useGrouping", false),
        grouping => record.text("useGrouping", grouping.word()),
    };
    digits
        .describe_rounding(
            describe_notation(record, *notation, *compact_width).text("signDisplay", sign_display.word()),
        )
        .finish()
}
