//! `%TypedArray%` and its twelve subclasses. <https://tc39.es/ecma262/#sec-typedarray-objects>
//!
//! Converting an argument can run a script that detaches or shrinks the buffer, so a method looks at the
//! bytes only after the last conversion.
mod bits;
mod callbacks;
mod construct;
mod copy;
pub mod encoding;
mod search;
mod sort;
mod text;

use super::array_buffer::detached_error;
use super::{array, array_iterator, requires_new};
use crate::abstract_ops::IterationKind;
use crate::agent::{Agent, Completion, Safepoints, price};
use crate::cells::TypedArrayObject;
use crate::gc::{Raw, Value};
use crate::object::{Args, Builtin, Describing, ElementType, FastCall, Native, PropertySpec, TypedElements};
use crate::string::Strings;
use crate::upcalls::Vm;
use Direction::{Backward, Forward};
pub use construct::TypedArrayCreation;
use std::cell::Cell;

static CONSTRUCTOR: Builtin = Builtin::constructor(
    "TypedArray",
    0,
    |_, _, vm| refuse(vm),
    |_, _, vm| refuse(vm),
    &[&[
        PropertySpec::prototype(&PROTOTYPE),
        PropertySpec::method("of", 0, construct::of),
        PropertySpec::method("from", 1, construct::from),
        PropertySpec::SPECIES,
    ]],
);

static PROTOTYPE: Builtin = Builtin::object(
    "TypedArray.prototype",
    &[&[
        PropertySpec::object("constructor", &CONSTRUCTOR),
        PropertySpec::getter("get buffer", |this, _, vm| Ok(vm.root(view(this, vm)?.buffer().get()))),
        PropertySpec::getter("get byteLength", |this, _, vm| {
            Ok(view(this, vm)?.as_slice().map_or(0, <[_]>::len).into())
        }),
        PropertySpec::getter("get byteOffset", byte_offset),
        PropertySpec::Accessor(
            Native { fast: FastCall::TypedArrayLength, ..Native::new("get length", 0, length) },
            None,
        ),
        PropertySpec::method("entries", 0, |this, _, vm| iterate(this, IterationKind::Entries, vm)),
        PropertySpec::method("keys", 0, |this, _, vm| iterate(this, IterationKind::Keys, vm)),
        PropertySpec::method("values", 0, |this, _, vm| iterate(this, IterationKind::Values, vm)),
        PropertySpec::method("at", 1, search::at),
        PropertySpec::method("copyWithin", 2, copy::copy_within),
        PropertySpec::method("every", 1, |this, args, vm| {
            Ok(callbacks::find(false, Forward, this, args, vm)?.is_none().into())
        }),
        PropertySpec::method("fill", 1, copy::fill),
        PropertySpec::method("find", 1, |this, args, vm| callbacks::find_value(Forward, this, args, vm)),
        PropertySpec::method("findIndex", 1, |this, args, vm| callbacks::find_index(Forward, this, args, vm)),
        PropertySpec::method("findLast", 1, |this, args, vm| callbacks::find_value(Backward, this, args, vm)),
        PropertySpec::method("findLastIndex", 1, |this, args, vm| callbacks::find_index(Backward, this, args, vm)),
        PropertySpec::method("includes", 1, search::includes),
        PropertySpec::method("indexOf", 1, search::index_of),
        PropertySpec::method("join", 1, text::join),
        PropertySpec::method("lastIndexOf", 1, search::last_index_of),
        PropertySpec::method("reverse", 0, |this, _, vm| copy::reverse(this.dup(vm), vm)),
        PropertySpec::method("set", 1, copy::set),
        PropertySpec::method("slice", 2, copy::slice),
        PropertySpec::method("some", 1, |this, args, vm| {
            Ok(callbacks::find(true, Forward, this, args, vm)?.is_some().into())
        }),
        PropertySpec::method("sort", 1, |this, args, vm| sort::sort(this.dup(vm), &args[0], vm)),
        PropertySpec::method("subarray", 2, copy::subarray),
        PropertySpec::method("toReversed", 0, |this, _, vm| copy::reverse(copy::duplicate(this, vm)?, vm)),
        PropertySpec::method("toSorted", 1, |this, args, vm| sort::sort(copy::duplicate(this, vm)?, &args[0], vm)),
        PropertySpec::method("with", 2, copy::with),
        PropertySpec::method("filter", 1, callbacks::filter),
        PropertySpec::method("forEach", 1, callbacks::for_each),
        PropertySpec::method("map", 1, callbacks::map),
        PropertySpec::method("reduce", 1, |this, args, vm| callbacks::reduce(Forward, this, args, vm)),
        PropertySpec::method("reduceRight", 1, |this, args, vm| callbacks::reduce(Backward, this, args, vm)),
        PropertySpec::method("toLocaleString", 0, text::to_locale_string),
        PropertySpec::object("toString", &array::TO_STRING),
        PropertySpec::getter("get @@toStringTag", type_name),
        PropertySpec::Alias("@@iterator", "values"),
    ]],
);

macro_rules! subclasses {
    ($($element:ident, $constructor:ident, $prototype:ident, $statics:expr, $methods:expr;)*) => {
        $(
            pub static $constructor: Builtin = Builtin::constructor(
                concat!(stringify!($element), "Array"),
                3,
                requires_new,
                |new_target, args, vm| construct::construct(ElementType::$element, new_target, args, vm),
                &[&[PropertySpec::prototype(&$prototype), element_size(ElementType::$element)], $statics],
            )
            .inheriting(&CONSTRUCTOR);

            static $prototype: Builtin = Builtin::object(
                concat!(stringify!($element), "Array.prototype"),
                &[&[PropertySpec::object("constructor", &$constructor), element_size(ElementType::$element)], $methods],
            )
            .inheriting(&PROTOTYPE);
        )*

        impl ElementType {
            pub fn constructor(self) -> &'static Builtin {
                match self {
                    $(ElementType::$element => &$constructor,)*
                }
            }

            pub fn prototype(self) -> &'static Builtin {
                match self {
                    $(ElementType::$element => &$prototype,)*
                }
            }
        }
    };
}

subclasses! {
    Int8, INT8, INT8_PROTOTYPE, &[], &[];
    Uint8, UINT8, UINT8_PROTOTYPE, text::BYTE_STATICS, text::BYTE_METHODS;
    Uint8Clamped, UINT8_CLAMPED, UINT8_CLAMPED_PROTOTYPE, &[], &[];
    Int16, INT16, INT16_PROTOTYPE, &[], &[];
    Uint16, UINT16, UINT16_PROTOTYPE, &[], &[];
    Float16, FLOAT16, FLOAT16_PROTOTYPE, &[], &[];
    Int32, INT32, INT32_PROTOTYPE, &[], &[];
    Uint32, UINT32, UINT32_PROTOTYPE, &[], &[];
    Float32, FLOAT32, FLOAT32_PROTOTYPE, &[], &[];
    Float64, FLOAT64, FLOAT64_PROTOTYPE, &[], &[];
    BigInt64, BIG_INT64, BIG_INT64_PROTOTYPE, &[], &[];
    BigUint64, BIG_UINT64, BIG_UINT64_PROTOTYPE, &[], &[];
}

const fn element_size(element: ElementType) -> PropertySpec {
    PropertySpec::Number("BYTES_PER_ELEMENT", element.size() as f64)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Forward,
    Backward,
}

impl Direction {
    fn indices(self, length: usize) -> impl Iterator<Item = usize> {
        (0..length).map(move |step| if self == Forward { step } else { length - 1 - step })
    }
}

fn refuse(agent: &Agent) -> Completion {
    Err(agent.type_error("Abstract class TypedArray not directly constructable"))
}

#[inline]
fn view<'h>(value: &Value, agent: &'h Agent) -> Completion<TypedArrayObject<'h>> {
    value.cast(agent).ok_or_else(|| agent.is_not(value, "a typed array"))
}

/// `ValidateTypedArray`. Returns the element type and the bytes.
#[inline]
fn contents<'h>(value: &Value, agent: &'h Agent) -> Completion<(ElementType, &'h [Cell<u8>])> {
    let array = view(value, agent)?;
    Ok((array.element(), array.as_slice().ok_or_else(|| detached_error(agent))?))
}

/// `ValidateTypedArray`. Returns the element type and the length.
#[inline]
fn validate(value: &Value, agent: &Agent) -> Completion<(ElementType, usize)> {
    contents(value, agent).map(|(element, cells)| (element, cells.len() >> element.size().trailing_zeros()))
}

/// An element, or undefined if the array has shrunk. It is a safepoint, like `assign`.
#[inline]
fn element_at(array: &Value, index: usize, vm: &mut Vm) -> Completion {
    vm.charge(price::VISITED_ELEMENT, 2);
    vm.poll()?;
    let array = view(array, vm)?;
    Ok(vm.root(array.try_get(index).or_else(|| array.get(index, vm)).unwrap_or(Raw::UNDEFINED)))
}

/// `TypedArraySetElement`.
#[inline]
fn assign(array: &Value, index: usize, value: &Value, vm: &mut Vm) -> Completion<()> {
    vm.charge(price::VISITED_ELEMENT, 2);
    if view(array, vm)?.try_set(index, value.raw(vm)).is_none() {
        let value = view(array, vm)?.element().convert(value, vm)?;
        view(array, vm)?.set(index, value.raw(vm));
    }
    vm.poll()
}

fn length(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    Ok(view(this, vm)?.len().into())
}

fn byte_offset(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    let array = view(this, vm)?;
    Ok(array.as_slice().map_or(0, |_| array.byte_offset().get()).into())
}

fn type_name(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    let array = this.cast::<TypedArrayObject>(vm);
    Ok(array.map_or(Value::undefined(), |array| vm.string_value(array.element().constructor().name)))
}

fn iterate(this: &Value, kind: IterationKind, agent: &Agent) -> Completion {
    contents(this, agent).and_then(|_| array_iterator::create(this, kind, agent))
}
