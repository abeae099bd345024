//! The methods that turn elements into text, and text into bytes.
use super::encoding::{self, Alphabet, Decoded, LastChunk};
use super::{contents, view};
use crate::builtins::array;
use crate::builtins::array_buffer::copy_bytes;
use crate::heap::{Bytes, Heap, JsString, TypedArrayObject, Value};
use crate::object::{Args, Attributes};
use crate::runtime::{ElementType, Js, Row, Vm};
use crate::string::{StringBuilder, Units};
use std::cell::Cell;

pub const BYTE_STATICS: &[Row] = &[
    Row::method("fromBase64", 1, |_, args, vm| to_array(read_base64(None, args, vm)?, vm)),
    Row::method("fromHex", 1, |_, args, vm| to_array(read_hex(None, args, vm)?, vm)),
];

pub const BYTE_METHODS: &[Row] = &[
    Row::method("toBase64", 0, to_base64),
    Row::method("setFromBase64", 1, |this, args, vm| write_into(this, read_base64(Some(this), args, vm)?, vm)),
    Row::method("toHex", 0, |this, _, vm| encode(this, encoding::write_hex, vm)),
    Row::method("setFromHex", 1, |this, args, vm| write_into(this, read_hex(Some(this), args, vm)?, vm)),
];

pub fn join(this: &Value, args: &Args, vm: &mut Vm) -> Js {
    let (_, length) = super::validate(this, vm)?;
    array::join_elements(this.require_object(vm)?, length as u64, &args[0], |item, _| Ok(item), vm)
}

pub fn to_locale_string(this: &Value, _: &Args, vm: &mut Vm) -> Js {
    let (_, length) = super::validate(this, vm)?;
    array::join_elements(this.require_object(vm)?, length as u64, &Value::undefined(), array::localize, vm)
}

fn require_bytes(this: &Value, heap: &Heap) -> Js<()> {
    if view(this, heap)?.element() == ElementType::Uint8 { Ok(()) } else { Err(heap.incompatible_receiver(this)) }
}

/// The text to decode, once the array that it is for has been checked.
fn source<'a>(target: Option<&Value>, text: &'a Value, heap: &Heap) -> Js<&'a JsString> {
    target.map_or(Ok(()), |target| require_bytes(target, heap))?;
    text.as_string().ok_or_else(|| heap.is_not(text, "a string"))
}

fn room(target: Option<&Value>, heap: &Heap) -> Js<usize> {
    target.map_or(Ok(usize::MAX), |target| Ok(contents(target, heap)?.1.len()))
}

fn alphabet(options: &Value, vm: &mut Vm) -> Js<&'static Alphabet> {
    options.option_among("alphabet", &[("base64", &encoding::STANDARD), ("base64url", &encoding::URL_SAFE)], vm)
}

fn read_base64(target: Option<&Value>, args: &Args, vm: &mut Vm) -> Js<Decoded> {
    const HANDLINGS: &[(&str, LastChunk)] =
        &[("loose", LastChunk::Loose), ("strict", LastChunk::Strict), ("stop-before-partial", LastChunk::Whole)];
    let text = source(target, &args[0], vm)?;
    let (alphabet, last_chunk) = (alphabet(&args[1], vm)?, args[1].option_among("lastChunkHandling", HANDLINGS, vm)?);
    encoding::read_base64(text.raw(vm).units(vm), alphabet, last_chunk, room(target, vm)?, vm)
}

fn read_hex(target: Option<&Value>, args: &Args, heap: &Heap) -> Js<Decoded> {
    encoding::read_hex(source(target, &args[0], heap)?.raw(heap).units(heap), room(target, heap)?, heap)
}

fn to_array(decoded: Decoded, heap: &Heap) -> Js {
    decoded.fault.map_or(Ok(()), |fault| Err(heap.syntax_error(fault)))?;
    let element = ElementType::Uint8;
    Ok(heap.root(TypedArrayObject::of_bytes(element.prototype(), element, Bytes::from_vec(decoded.bytes), heap)))
}

/// What came before a fault is written all the same.
fn write_into(target: &Value, mut decoded: Decoded, heap: &Heap) -> Js {
    copy_bytes(contents(target, heap)?.1, Cell::from_mut(&mut decoded.bytes[..]).as_slice_of_cells(), heap)?;
    decoded.fault.map_or(Ok(()), |fault| Err(heap.syntax_error(fault)))?;
    let counts = heap.new_object();
    counts.put(&heap.key("read"), decoded.read, Attributes::ALL, heap);
    counts.put(&heap.key("written"), decoded.bytes.len(), Attributes::ALL, heap);
    Ok(heap.root(counts))
}

fn encode(this: &Value, write: impl Fn(&[Cell<u8>], &mut Vec<u8>), heap: &Heap) -> Js {
    require_bytes(this, heap)?;
    let (mut text, mut part) = (StringBuilder::new(), Vec::new());
    // Base64 takes bytes in threes.
    for block in contents(this, heap)?.1.chunks(3 << 14) {
        part.clear();
        write(block, &mut part);
        text.push(Units::Latin1(&part), heap)?;
        heap.poll_without_collecting()?;
    }
    Ok(heap.root(text.finish(heap)?))
}

fn to_base64(this: &Value, args: &Args, vm: &mut Vm) -> Js {
    require_bytes(this, vm)?;
    let (alphabet, pads) = (alphabet(&args[0], vm)?, !args[0].option("omitPadding", vm)?.to_boolean(vm));
    encode(this, |bytes, text| encoding::write_base64(bytes, alphabet, pads, text), vm)
}
