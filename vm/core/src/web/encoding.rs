//! `TextEncoder` and `TextDecoder`. <https://encoding.spec.whatwg.org/#api>
use super::option;
use crate::agent::{Agent, Completion};
use crate::builtins::array_buffer::{ArrayBufferOps, BLOCK};
use crate::builtins::data_view::DataViewOps;
use crate::builtins::requires_new;
use crate::builtins::typed_array::TypedArrayCreation;
use crate::cells::{
    ArrayBufferObject, Attributes, DataViewObject, Object, PlainObject, TextDecoderObject, TypedArrayObject, Units,
};
use crate::gc::Value;
use crate::object::{
    Args, Builtin, Constructors, Conversions, Describing, ElementType, Instantiating, Keys, NamedProperties,
    PropertySpec, Receiver, TypedElements,
};
use crate::string::{Ropes, StringBuilder, Strings};
use crate::upcalls::Vm;
use std::cell::Cell;

const BYTE_ORDER_MARK: u16 = 0xFEFF;

pub static ENCODER: Builtin = Builtin::constructor(
    "TextEncoder",
    0,
    requires_new,
    |new_target, _, vm| {
        let prototype = new_target.prototype_for_instance(&ENCODER_PROTOTYPE, vm)?;
        Ok(vm.root(PlainObject::new(&prototype, vm)))
    },
    &[&[PropertySpec::prototype(&ENCODER_PROTOTYPE)]],
);

static ENCODER_PROTOTYPE: Builtin = Builtin::object(
    "TextEncoder.prototype",
    &[&[
        PropertySpec::object("constructor", &ENCODER),
        PropertySpec::getter("get encoding", |_, _, vm| Ok(vm.string_value("utf-8"))),
        PropertySpec::method("encode", 0, encode),
        PropertySpec::method("encodeInto", 2, encode_into),
        PropertySpec::tag("TextEncoder"),
    ]],
);

pub static DECODER: Builtin = Builtin::constructor(
    "TextDecoder",
    0,
    requires_new,
    new_decoder,
    &[&[PropertySpec::prototype(&DECODER_PROTOTYPE)]],
);

static DECODER_PROTOTYPE: Builtin = Builtin::object(
    "TextDecoder.prototype",
    &[&[
        PropertySpec::object("constructor", &DECODER),
        PropertySpec::getter("get encoding", |this, _, vm| {
            Ok(vm.string_value(encoding_of(decoder(this, vm)?).labels[0]))
        }),
        PropertySpec::getter("get fatal", |this, _, vm| Ok(decoder(this, vm)?.is_fatal().get().into())),
        PropertySpec::getter("get ignoreBOM", |this, _, vm| Ok(decoder(this, vm)?.keeps_mark().get().into())),
        PropertySpec::method("decode", 0, decode),
        PropertySpec::tag("TextDecoder"),
    ]],
);

/// The characters of a string, with lone surrogates replaced.
fn characters(units: Units<'_>) -> impl Iterator<Item = char> {
    char::decode_utf16(units.iter()).map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER))
}

/// Writes as many whole characters as fit, and gives the units read and the bytes written.
fn write_utf8(units: Units, target: &[Cell<u8>], agent: &Agent) -> Completion<(usize, usize)> {
    let (mut read, mut written) = (0, 0);
    for character in characters(units) {
        let Some(cells) = target.get(written..written + character.len_utf8()) else { break };
        cells.iter().zip(character.encode_utf8(&mut [0; 4]).bytes()).for_each(|(cell, byte)| cell.set(byte));
        (read, written) = (read + character.len_utf16(), written + cells.len());
        agent.poll_without_collecting()?;
    }
    Ok((read, written))
}

fn encode(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let text = if args[0].is_undefined() { vm.empty_string().root(vm) } else { args[0].to_js_string(vm)? };
    let units = text.raw(vm).units(vm);
    let mut sizes = characters(units).map(char::len_utf8);
    let bytes = vm.zeroed_bytes(sizes.try_fold(0, |sum, size| vm.poll_without_collecting().map(|()| sum + size))?)?;
    write_utf8(units, bytes.cells(), vm)?;
    Ok(vm.root(TypedArrayObject::of_bytes(ElementType::Uint8.prototype(), ElementType::Uint8, bytes, vm)))
}

fn encode_into(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let text = args[0].to_js_string(vm)?;
    let target = args[1].cast::<TypedArrayObject>(vm).filter(|array| array.element() == ElementType::Uint8);
    let target = target.ok_or_else(|| vm.is_not(&args[1], "a Uint8Array"))?.cells().unwrap_or_default();
    let ((read, written), result) = (write_utf8(text.raw(vm).units(vm), target, vm)?, vm.new_object());
    result.put(&vm.key("read"), read, Attributes::ALL, vm);
    result.put(&vm.key("written"), written, Attributes::ALL, vm);
    Ok(vm.root(result))
}

#[derive(Default)]
struct Decoded {
    text: StringBuilder,
    has_errors: bool,
}

impl Decoded {
    fn push_error(&mut self) {
        self.text.push_unit(char::REPLACEMENT_CHARACTER as u16);
        self.has_errors = true;
    }
}

struct Encoding {
    /// The first is its name.
    labels: &'static [&'static str],
    /// Gives how many bytes at the end are the start of a character, which is at most three.
    decode: fn(&[u8], &mut Decoded) -> usize,
}

static ENCODINGS: [Encoding; 4] = [
    Encoding { labels: &["utf-8", "utf8", "unicode-1-1-utf-8"], decode: decode_utf8 },
    Encoding { labels: &["utf-16le", "utf-16"], decode: |bytes, out| decode_utf16(bytes, u16::from_le_bytes, out) },
    Encoding { labels: &["utf-16be"], decode: |bytes, out| decode_utf16(bytes, u16::from_be_bytes, out) },
    Encoding { labels: &["windows-1252", "latin1", "iso-8859-1", "ascii", "us-ascii"], decode: decode_windows_1252 },
];

fn decode_utf8(bytes: &[u8], out: &mut Decoded) -> usize {
    let mut chunks = bytes.utf8_chunks().peekable();
    while let Some(chunk) = chunks.next() {
        out.text.push_str(chunk.valid());
        match str::from_utf8(chunk.invalid()) {
            Err(error) if error.error_len().is_none() && chunks.peek().is_none() => return chunk.invalid().len(),
            Err(_) => out.push_error(),
            Ok(_) => {}
        }
    }
    0
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16, out: &mut Decoded) -> usize {
    let pairs = bytes.as_chunks::<2>().0;
    let ends_in_lead = pairs.last().is_some_and(|&pair| (0xD800..0xDC00).contains(&unit(pair)));
    let whole = &pairs[..pairs.len() - usize::from(ends_in_lead)];
    for character in char::decode_utf16(whole.iter().copied().map(unit)) {
        match character {
            Ok(character) => out.text.push_code_point(character.into()),
            Err(_) => out.push_error(),
        }
    }
    bytes.len() - 2 * whole.len()
}

fn decode_windows_1252(bytes: &[u8], out: &mut Decoded) -> usize {
    const FROM_0X80: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8D}Ž\u{8F}\u{90}‘’“”•–—˜™š›œ\u{9D}žŸ";
    for &byte in bytes {
        let special = (0x80..0xA0).contains(&byte).then(|| FROM_0X80.chars().nth(usize::from(byte - 0x80)));
        out.text.push_code_point(special.flatten().unwrap_or(byte.into()).into());
    }
    0
}

fn decoder<'h>(this: &Value, agent: &'h Agent) -> Completion<TextDecoderObject<'h>> {
    this.receiver(agent)
}

fn encoding_of(decoder: TextDecoderObject) -> &'static Encoding {
    &ENCODINGS[decoder.encoding().get() as usize]
}

fn new_decoder(new_target: &Object, args: &Args, vm: &mut Vm) -> Completion {
    let label = if args[0].is_undefined() { "utf-8".into() } else { args[0].to_rust_string(vm)? };
    let encoding = ENCODINGS.iter().position(|it| it.labels.iter().any(|it| it.eq_ignore_ascii_case(label.trim())));
    let unknown = || vm.range_error(format!("The \"{}\" encoding is not supported", vm.describe(args[0].raw(vm))));
    let encoding = encoding.ok_or_else(unknown)? as u32;
    let is_fatal = option(&args[1], "fatal", vm)?.to_boolean(vm);
    let keeps_mark = option(&args[1], "ignoreBOM", vm)?.to_boolean(vm);
    let prototype = new_target.prototype_for_instance(&DECODER_PROTOTYPE, vm)?;
    Ok(vm.root(TextDecoderObject::new(&prototype, encoding, is_fatal, keeps_mark, false, 0, vm)))
}

fn input_bytes<'h>(input: &Value, agent: &'h Agent) -> Completion<&'h [Cell<u8>]> {
    let viewed =
        input.cast(agent).map(TypedArrayObject::cells).or_else(|| input.cast(agent).map(DataViewObject::cells));
    let bytes = viewed.map(Option::unwrap_or_default).or_else(|| input.cast(agent).map(ArrayBufferObject::cells));
    bytes.or(input.is_undefined().then_some(&[])).ok_or_else(|| agent.is_not(input, "an ArrayBuffer or a view of one"))
}

fn decode(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let goes_on = option(&args[1], "stream", vm)?.to_boolean(vm);
    let (decoder, mut out) = (decoder(this, vm)?, Decoded::default());
    let (encoding, [count, unfinished @ ..]) = (encoding_of(decoder), decoder.unfinished().get().to_le_bytes());
    let mut bytes = unfinished[..usize::from(count)].to_vec();
    for block in input_bytes(&args[0], vm)?.chunks(BLOCK) {
        bytes.extend(block.iter().map(Cell::get));
        let left = (encoding.decode)(&bytes, &mut out);
        bytes.drain(..bytes.len() - left);
        out.text.check(vm)?;
        vm.poll_without_collecting()?;
    }
    if !goes_on && !std::mem::take(&mut bytes).is_empty() {
        out.push_error();
    }
    let packed = bytes.iter().rev().fold(0, |packed, &byte| packed << 8 | u32::from(byte));
    decoder.unfinished().set(packed << 8 | bytes.len() as u32, vm);
    let has_begun = decoder.has_begun().get();
    decoder.has_begun().set(goes_on && (has_begun || out.text.len() > 0), vm);
    if out.has_errors && decoder.is_fatal().get() {
        return Err(vm.type_error(format!("The encoded data was not valid for encoding {}", encoding.labels[0])));
    }
    let drops_mark = !has_begun && !decoder.keeps_mark().get() && out.text.units().get(0) == Some(BYTE_ORDER_MARK);
    let text = out.text.finish(vm)?;
    Ok(vm.root(text.substring(usize::from(drops_mark)..text.len(), vm)))
}
