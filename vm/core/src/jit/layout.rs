//! Where machine code finds the parts of cells and frames, in bytes from a tagged pointer or from a frame.
use crate::cells::{Bytes, Kind};
use crate::code::{CodeData, Tier};
use crate::gc::VALUE_WORD;
use crate::gc::raw::{CELL_TAG, STRING_TAG};
use std::mem::offset_of;

/// An object's field, by the name that `kinds.rs` gives it.
const fn field(kind: Kind, name: &str) -> i32 {
    let mut position = 0;
    while !kind.fields()[position].name.eq_ignore_ascii_case(name) {
        position += 1;
    }
    8 * (2 + position as i32)
}

/// These three are parts of an object's header.
pub const SHAPE: i32 = 0;
pub const FLAGS: i32 = 6;
pub const KIND: i32 = 7;
pub const OUT_OF_LINE: i32 = 8;

pub const ELEMENTS: i32 = field(Kind::ArrayObject, "elements");
pub const ARRAY_LENGTH: i32 = field(Kind::ArrayObject, "length");
const _: () = assert!(ELEMENTS == field(Kind::ArgumentsObject, "elements"));

pub const LIST_LENGTH: i32 = -(CELL_TAG as i32);
pub const LIST_ITEMS: i32 = 8 - CELL_TAG as i32;
pub const BOX_VALUE: i32 = 8 - CELL_TAG as i32;

pub const STRING_LENGTH: i32 = -(STRING_TAG as i32);
pub const STRING_KIND: i32 = KIND - STRING_TAG as i32;
pub const STRING_ATOM: i32 = 8 - STRING_TAG as i32;
pub const STRING_UNITS: i32 = 16 - STRING_TAG as i32;
pub const SLICE_PARENT: i32 = 16 - STRING_TAG as i32;
pub const SLICE_OFFSET: i32 = 24 - STRING_TAG as i32;

pub const CLOSURE_CODE: i32 = field(Kind::Closure, "code");
pub const CLOSURE_CAPTURES: i32 = 8 * Kind::Closure.first_inline_word() as i32;

pub const TYPED_BYTES: i32 = field(Kind::TypedArrayObject, "bytes");
pub const TYPED_ELEMENT: i32 = field(Kind::TypedArrayObject, "element_type");
pub const TYPED_OFFSET: i32 = field(Kind::TypedArrayObject, "byte_offset");
pub const TYPED_LENGTH: i32 = field(Kind::TypedArrayObject, "fixed_length");
pub const TYPED_TRACKS_LENGTH: i32 = field(Kind::TypedArrayObject, "tracks_length");

const EXTERNAL_VALUE: i32 = 8 * VALUE_WORD as i32 - CELL_TAG as i32;
pub const BYTES_START: i32 = EXTERNAL_VALUE + Bytes::START_OFFSET as i32;
pub const BYTES_LENGTH: i32 = EXTERNAL_VALUE + Bytes::LENGTH_OFFSET as i32;
pub const CALL_ENTRY: i32 = EXTERNAL_VALUE + (offset_of!(CodeData, tier) + offset_of!(Tier, call_entry)) as i32;

pub const FRAME_FLAGS: i32 = -16;
pub const FRAME_ARGUMENT_COUNT: i32 = -12;
