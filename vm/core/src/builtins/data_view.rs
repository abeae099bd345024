//! `DataView`. <https://tc39.es/ecma262/#sec-dataview-objects>
use super::array_buffer::{attached, detached_error};
use super::requires_new;
use crate::agent::{Agent, Completion};
use crate::builtins::array_buffer::ArrayBufferOps;
use crate::cells::{ArrayBufferObject, DataViewObject, Object};
use crate::gc::{Raw, Value};
use crate::object::{Args, Builtin, Constructors, Conversions, ElementType, PropertySpec, Receiver};
use crate::upcalls::Vm;
use easy_ext::ext;
use std::cell::Cell;

pub static CONSTRUCTOR: Builtin =
    Builtin::constructor("DataView", 1, requires_new, construct, &[&[PropertySpec::prototype(&PROTOTYPE)]]);

macro_rules! accessors {
    ($($element:ident)*) => {
        &[$(
            PropertySpec::method(concat!("get", stringify!($element)), 1, |this, args, vm| {
                get(ElementType::$element, this, args, vm)
            }),
            PropertySpec::method(concat!("set", stringify!($element)), 2, |this, args, vm| {
                set(ElementType::$element, this, args, vm)
            }),
        )*]
    };
}

pub static PROTOTYPE: Builtin = Builtin::object(
    "DataView.prototype",
    &[
        &[
            PropertySpec::object("constructor", &CONSTRUCTOR),
            PropertySpec::getter("get buffer", |this, _, vm| Ok(vm.root(view(this, vm)?.buffer().get()))),
            PropertySpec::getter("get byteLength", |this, _, vm| Ok(visible(this, vm)?.len().into())),
            PropertySpec::getter("get byteOffset", |this, _, vm| {
                visible(this, vm).and_then(|_| Ok(view(this, vm)?.byte_offset().get().into()))
            }),
            PropertySpec::tag("DataView"),
        ],
        accessors!(Int8 Uint8 Int16 Uint16 Int32 Uint32 Float16 Float32 Float64 BigInt64 BigUint64),
    ],
);

#[ext(DataViewOps)]
impl<'h> DataViewObject<'h> {
    /// The view's bytes, or `None` if it is detached or out of bounds.
    #[inline]
    pub fn as_slice(self) -> Option<&'h [Cell<u8>]> {
        let buffer = Some(self.buffer().get()).filter(|buffer| !buffer.is_detached())?;
        let rest = buffer.as_slice().get(self.byte_offset().get() as usize..)?;
        if self.tracks_length().get() { Some(rest) } else { rest.get(..self.fixed_length().get() as usize) }
    }
}

#[inline]
fn view<'h>(this: &Value, agent: &'h Agent) -> Completion<DataViewObject<'h>> {
    this.receiver(agent)
}

#[inline]
fn visible<'h>(this: &Value, agent: &'h Agent) -> Completion<&'h [Cell<u8>]> {
    view(this, agent)?.as_slice().ok_or_else(|| detached_error(agent))
}

fn check_range(offset: u64, length: u64, available: usize, agent: &Agent) -> Completion<()> {
    if offset > available as u64 {
        Err(agent.range_error(format!("Start offset {offset} is outside the bounds of the buffer")))
    } else if offset + length > available as u64 {
        Err(agent.range_error(format!("Invalid DataView length {length}")))
    } else {
        Ok(())
    }
}

fn construct(new_target: &Object, args: &Args, vm: &mut Vm) -> Completion {
    if args[0].cast::<ArrayBufferObject>(vm).is_none() {
        return Err(vm.type_error("First argument to DataView constructor must be an ArrayBuffer"));
    }
    let offset = args[1].to_index("DataView offset", vm)?;
    let available = attached(&args[0], vm)?.as_slice().len();
    check_range(offset, 0, available, vm)?;
    let length = args[2].to_index("DataView length", vm)?;
    check_range(offset, length, available, vm)?;
    let prototype = new_target.prototype_for_instance(&PROTOTYPE, vm)?;
    let buffer = attached(&args[0], vm)?;
    check_range(offset, length, buffer.as_slice().len(), vm)?;
    Ok(vm.root(DataViewObject::new(&prototype, buffer, offset, length, args[2].is_undefined(), vm)))
}

#[inline(always)]
fn position(this: &Value, offset: &Value, vm: &mut Vm) -> Completion<usize> {
    view(this, vm)?;
    match offset.as_int() {
        Some(offset @ 0..) => Ok(offset as usize),
        _ => offset.to_index("DataView offset", vm).map(|offset| offset as usize),
    }
}

#[inline(always)]
fn place<'h>(this: &Value, start: usize, element: ElementType, agent: &'h Agent) -> Completion<&'h [Cell<u8>]> {
    let cells = visible(this, agent)?.get(start..start + element.size());
    cells.ok_or_else(|| agent.range_error("Offset is outside the bounds of the DataView"))
}

#[inline(always)]
fn copy_reversed(target: &[Cell<u8>], source: &[Cell<u8>]) {
    target.iter().zip(source.iter().rev()).for_each(|(to, from)| to.set(from.get()));
}

/// Inlined, like `set`, so that each method is compiled for its own type.
#[inline(always)]
fn get(element: ElementType, this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let start = position(this, &args[0], vm)?;
    let (mut cells, swapped) = (place(this, start, element, vm)?, <[Cell<u8>; 8]>::default());
    if !args[1].to_boolean(vm) {
        copy_reversed(&swapped, cells);
        cells = &swapped;
    }
    Ok(vm.root(element.load(cells, vm).unwrap_or(Raw::UNDEFINED)))
}

#[inline(always)]
fn set(element: ElementType, this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let start = position(this, &args[0], vm)?;
    let value = element.convert(&args[1], vm)?;
    let (cells, swapped) = (place(this, start, element, vm)?, <[Cell<u8>; 8]>::default());
    if args[2].to_boolean(vm) {
        element.store(cells, value.raw(vm));
    } else {
        element.store(&swapped, value.raw(vm));
        copy_reversed(cells, &swapped[..element.size()]);
    }
    Ok(Value::undefined())
}
