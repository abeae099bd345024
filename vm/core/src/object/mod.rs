//! Objects: shapes, properties, elements, and the internal methods of the specification.
//!
//! Methods of `RawObject` run no script and never collect; they see only ordinary storage. Methods of
//! `Object` are the specification's, and work on every kind of object.
mod arguments;
mod array;
mod caller;
mod descriptor;
mod elements;
mod exotic;
mod function;
mod global;
mod internal;
mod key;
mod lookup;
pub mod ordinary;
mod properties;
mod property_table;
mod proxy;
mod shape;
mod typed_array;
mod wrapper;

pub use descriptor::{Attributes, Descriptor};
pub use exotic::Exotic;
pub use function::{Args, FastCall, Native, NativeConstructor, NativeFn, NativeStep};
pub use key::{Key, PropertyKey};
pub use lookup::{Load, Store};
pub use properties::{MAX_SHARED_COMPUTED_KEYS, Place};
pub use proxy::Trap;
pub use shape::{Blueprint, ShapeId, Shapes};
