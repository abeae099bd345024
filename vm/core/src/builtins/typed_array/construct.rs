//! Making typed arrays.
use super::copy::{check_same_content, copy_elements, copy_from_array_like};
use super::{assign, contents, validate, view};
use crate::abstract_ops::{IteratorRecord, IteratorResults};
use crate::agent::{Agent, Completion};
use crate::builtins::array_buffer::{ArrayBufferOps, attached};
use crate::builtins::{array, array_buffer};
use crate::cells::{ArrayBufferObject, ArrayObject, AsObject, Blueprint, Bytes, Object, TypedArrayObject, names};
use crate::gc::Value;
use crate::object::{
    Args, ArrayOps, Calling, Constructors, Conversions, ElementType, Functions, Instantiating, InternalMethods,
    PropertyAccess, TypeChecks, TypedElements,
};
use crate::upcalls::Vm;
use easy_ext::ext;

#[ext(TypedArrayCreation)]
impl<'h> TypedArrayObject<'h> {
    /// Makes a view of a buffer. Without a `length`, it tracks the buffer's length.
    pub fn over(
        prototype: impl Blueprint<'h, Context = Agent>,
        element: ElementType,
        buffer: ArrayBufferObject<'h>,
        byte_offset: u64,
        length: Option<u64>,
        agent: &'h Agent,
    ) -> Self {
        let (bytes, fixed) = (buffer.bytes().get(), length.unwrap_or(0));
        TypedArrayObject::new(prototype, bytes, element as u32, byte_offset, fixed, length.is_none(), buffer, agent)
    }

    /// Makes a new buffer from `bytes`, and a view of all of it.
    pub fn of_bytes(
        prototype: impl Blueprint<'h, Context = Agent>,
        element: ElementType,
        bytes: Bytes,
        agent: &'h Agent,
    ) -> Self {
        let length = (bytes.as_slice().len() / element.size()) as u64;
        let buffer = ArrayBufferObject::of_bytes(&array_buffer::PROTOTYPE, bytes, None, agent);
        TypedArrayObject::over(prototype, element, buffer, 0, Some(length), agent)
    }
}

/// A typed array of zeros.
pub fn allocate<'h>(
    prototype: impl Blueprint<'h, Context = Agent>,
    element: ElementType,
    length: usize,
    agent: &'h Agent,
) -> Completion {
    let bytes = agent.zeroed_bytes(length.saturating_mul(element.size()))?;
    Ok(agent.root(TypedArrayObject::of_bytes(prototype, element, bytes, agent)))
}

pub fn construct(element: ElementType, new_target: &Object, args: &Args, vm: &mut Vm) -> Completion {
    let Some(source) = args[0].as_object() else {
        let length = args[0].to_index("typed array length", vm)?;
        if vm.is_intrinsic(new_target.raw(vm), element.constructor()) {
            return allocate(element.prototype(), element, length as usize, vm);
        }
        return allocate(&new_target.prototype_for_instance(element.prototype(), vm)?, element, length as usize, vm);
    };
    let prototype = new_target.prototype_for_instance(element.prototype(), vm)?;
    if source.cast::<ArrayBufferObject>(vm).is_some() {
        return over_buffer(&prototype, element, args, vm);
    }
    if source.cast::<TypedArrayObject>(vm).is_some() {
        let array = allocate(&prototype, element, validate(source, vm)?.1, vm)?;
        check_same_content(element, view(source, vm)?.element(), vm)?;
        return copy_elements(contents(&array, vm)?, contents(source, vm)?, vm).map(|()| array);
    }
    let items = array_like_of(source, false, vm)?;
    let length = items.length(vm)? as usize;
    let array = allocate(&prototype, element, length, vm)?;
    copy_from_array_like(&array, 0, &items, length, vm).map(|()| array)
}

/// `InitializeTypedArrayFromArrayBuffer`.
fn over_buffer(prototype: &Object, element: ElementType, args: &Args, vm: &mut Vm) -> Completion {
    let size = element.size() as u64;
    let check_aligned = |what: &str, bytes: u64, agent: &Agent| match bytes % size {
        0 => Ok(()),
        _ => Err(agent.range_error(format!("{what} of {} should be a multiple of {size}", element.constructor().name))),
    };
    let offset = args[1].to_index("typed array offset", vm)?;
    check_aligned("start offset", offset, vm)?;
    let mut length = (!args[2].is_undefined()).then(|| args[2].to_index("typed array length", vm)).transpose()?;
    let buffer = attached(&args[0], vm)?;
    let Some(available) = (buffer.as_slice().len() as u64).checked_sub(offset) else {
        return Err(vm.range_error(format!("Start offset {offset} is outside the bounds of the buffer")));
    };
    match length {
        Some(length) if length * size > available => {
            return Err(vm.range_error(format!("Invalid typed array length: {length}")));
        }
        None if buffer.limit().is_none() => {
            check_aligned("byte length", available, vm)?;
            length = Some(available / size);
        }
        _ => {}
    }
    Ok(vm.root(TypedArrayObject::over(prototype, element, buffer, offset, length, vm)))
}

/// The values of an iterable as an array, or else the source itself as an array-like. An array of numbers is not
/// copied, unless `may_run` says that a script may run while it is read.
fn array_like_of(source: &Value, may_run: bool, vm: &mut Vm) -> Completion<Object> {
    if let Some(array) = vm.plainly_iterable(source.raw(vm)) {
        let elements = array.elements().get();
        if !may_run && (0..array.len()).all(|index| elements.get(index).is_number()) {
            return Ok(array.root(vm));
        }
        let values = IteratorRecord::new(source, vm)?.collect(vm)?;
        return Ok(ArrayObject::from_values(values, vm).root(vm));
    }
    let Some(method) = source.get_method(names::symbol_iterator, vm)? else { return source.to_object(vm) };
    let values = IteratorRecord::from_method(source, &method, vm)?.collect(vm)?;
    Ok(ArrayObject::from_values(values, vm).root(vm))
}

/// `TypedArrayCreateFromCtor`, for a result of at least this length.
fn create(constructor: &Value, args: &[&Value], length: usize, vm: &mut Vm) -> Completion {
    let array = constructor.construct(args, constructor, vm)?;
    if validate(&array, vm)?.1 < length {
        return Err(vm.type_error("Derived TypedArray constructor created an array which was too small"));
    }
    Ok(array.into())
}

/// `TypedArraySpeciesCreate`, for a result of at least this length.
pub fn species_create(exemplar: &Value, args: &[&Value], length: usize, vm: &mut Vm) -> Completion {
    let element = view(exemplar, vm)?.element();
    let constructor = exemplar.require_object(vm)?.species_constructor(element.constructor(), vm)?;
    let array = create(&constructor, args, length, vm)?;
    check_same_content(element, view(&array, vm)?.element(), vm).map(|()| array)
}

pub fn species_of_length(exemplar: &Value, length: usize, vm: &mut Vm) -> Completion {
    let array = view(exemplar, vm)?;
    if vm.has_default_species(array.object(), array.element().constructor()) {
        return allocate(array.element().prototype(), array.element(), length, vm);
    }
    species_create(exemplar, &[&length.into()], length, vm)
}

pub fn of(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let array = create(this, &[&args.len().into()], args.len(), vm)?;
    args.0.iter().enumerate().try_for_each(|(index, item)| assign(&array, index, item, vm)).map(|()| array)
}

pub fn from(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    this.require_constructor(vm)?;
    let mapper = (!args[1].is_undefined()).then(|| args[1].require_callable(vm)).transpose()?;
    let items = array_like_of(&args[0], true, vm)?;
    let length = items.length(vm)? as usize;
    let array = create(this, &[&length.into()], length, vm)?;
    let Some(mapper) = mapper else { return copy_from_array_like(&array, 0, &items, length, vm).map(|()| array) };
    for index in 0..length {
        let item = array::element(&items, index as u64, vm)?;
        assign(&array, index, &mapper.call(&args[2], &[&item, &index.into()], vm)?, vm)?;
    }
    Ok(array)
}
