//! The layout of each kind of cell, and the tables of atoms and shapes, which cells refer to by number.
#![allow(unsafe_code)]

mod atoms;
mod attributes;
mod buffer;
mod declare;
mod key;
mod kinds;
mod marking;
pub mod names;
mod object;
mod property_table;
mod shape;
mod slices;
mod string;
mod typed_roots;
mod units;
mod use_log;

pub use atoms::{Atoms, BYTES_PER_ATOM};
pub use attributes::Attributes;
pub use buffer::Bytes;
pub(crate) use declare::cell_fields;
pub use declare::{CellKind, FieldInfo};
pub use key::Key;
pub use kinds::*;
pub use marking::CellMarking;
pub use object::{Blueprint, NO_OUT_OF_LINE, OUT_OF_LINE_ELEMENTS, Place, RawObject, flags};
pub use property_table::PropertyTable;
pub use shape::{ObjectHeader, Origin, Pending, ShapeId, Shapes};
pub use string::{MAX_STRING_LENGTH, RawBigInt, RawString, Unit};
pub use typed_roots::{AsObject, AsString, JsString, Object};
pub use units::Units;
pub use units::widen;
pub(crate) use units::with_units;
