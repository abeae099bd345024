//! The methods that move runs of elements.
use super::bits::with_size;
use super::construct::{allocate, species_create, species_of_length};
use super::search::absolute_index;
use super::{assign, bits, contents, validate, view};
use crate::agent::{Agent, Completion, price};
use crate::builtins::array;
use crate::builtins::array_buffer::{BLOCK, copy_bytes};
use crate::builtins::typed_array::TypedArrayCreation;
use crate::cells::{ArrayObject, Object, TypedArrayObject};
use crate::gc::Value;
use crate::object::{Args, Conversions, ElementType, Functions, InternalMethods, TypedElements};
use crate::upcalls::Vm;
use std::cell::Cell;
use std::ops::Range;

type Elements<'h> = (ElementType, &'h [Cell<u8>]);

/// The part of a range of elements that still exists.
fn part((element, cells): Elements, range: Range<usize>) -> Elements {
    let end = range.end.saturating_mul(element.size()).min(cells.len());
    (element, cells.get(range.start * element.size()..end).unwrap_or_default())
}

fn relative_range(start: &Value, end: &Value, length: usize, vm: &mut Vm) -> Completion<Range<usize>> {
    let length = length as u64;
    Ok(start.to_relative_index(length, 0, vm)? as usize..end.to_relative_index(length, length, vm)? as usize)
}

fn overlap(a: &[Cell<u8>], b: &[Cell<u8>]) -> bool {
    a.as_ptr() < b.as_ptr_range().end && b.as_ptr() < a.as_ptr_range().end
}

pub fn check_same_content(a: ElementType, b: ElementType, agent: &Agent) -> Completion<()> {
    if a.is_bigint() != b.is_bigint() {
        return Err(agent.type_error("Cannot mix BigInt and other types, use explicit conversions"));
    }
    Ok(())
}

/// Copies and converts as many elements as the shorter slice holds. They may overlap. Their content types must agree.
pub fn copy_elements((to, target): Elements, (from, source): Elements, agent: &Agent) -> Completion<()> {
    let both_wrap = bits::infinity(to).or(bits::infinity(from)).is_none() && to != ElementType::Uint8Clamped;
    if to == from || both_wrap && to.size() == from.size() {
        return copy_bytes(target, source, agent);
    }
    if overlap(target, source) {
        let snapshot = agent.zeroed_bytes(source.len())?;
        copy_bytes(snapshot.as_slice(), source, agent)?;
        return copy_elements((to, target), (from, snapshot.as_slice()), agent);
    }
    let is_cast = bits::infinity(to).is_some() || bits::infinity(from).is_none() && to != ElementType::Uint8Clamped;
    agent.charge(
        if is_cast { price::COPIED_ELEMENT } else { price::SCANNED_ELEMENT },
        (source.len() / from.size()).min(target.len() / to.size()),
    );
    let mut runs = target.chunks(ElementType::RUN * to.size()).zip(source.chunks(ElementType::RUN * from.size()));
    runs.try_for_each(|(target, source)| {
        if from.convert_run(source, to, target).is_none() {
            for (place, element) in target.chunks_exact(to.size()).zip(source.chunks_exact(from.size())) {
                from.load(element, agent).and_then(|value| to.store(place, value));
            }
        }
        agent.poll_without_collecting()
    })
}

/// Copies an array's leading numbers, which runs no script, and returns their count.
fn copy_numbers((element, cells): Elements, source: ArrayObject, agent: &Agent) -> Completion<usize> {
    let mut copied = 0;
    for (place, value) in cells.chunks_exact(element.size()).zip(source.elements().get().iter()) {
        if element.store(place, value).is_none() {
            break;
        }
        agent.poll_without_collecting()?;
        agent.charge(price::VISITED_ELEMENT, 1);
        copied += 1;
    }
    Ok(copied)
}

pub fn copy_from_array_like(
    target: &Value,
    offset: usize,
    source: &Object,
    length: usize,
    vm: &mut Vm,
) -> Completion<()> {
    let typed = view(target, vm)?;
    let copied = match source.cast(vm).zip(typed.as_slice()) {
        Some((array, cells)) => copy_numbers(part((typed.element(), cells), offset..offset + length), array, vm)?,
        None => 0,
    };
    (copied..length)
        .try_for_each(|index| assign(target, offset + index, &array::element(source, index as u64, vm)?, vm))
}

pub fn set(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    view(this, vm)?;
    let out_of_bounds = |agent: &Agent| agent.range_error("offset is out of bounds");
    let offset = Some(args[1].to_integer(vm)?).filter(|&offset| offset >= 0.0).ok_or_else(|| out_of_bounds(vm))?;
    let (offset, (element, length)) = (offset as usize, validate(this, vm)?);
    let check_room = |count: usize, agent: &Agent| {
        if offset.saturating_add(count) > length { Err(out_of_bounds(agent)) } else { Ok(()) }
    };
    if args[0].cast::<TypedArrayObject>(vm).is_some() {
        let (source_element, count) = validate(&args[0], vm)?;
        check_same_content(element, source_element, vm)?;
        check_room(count, vm)?;
        copy_elements(part(contents(this, vm)?, offset..offset + count), contents(&args[0], vm)?, vm)?;
    } else {
        let source = args[0].to_object(vm)?;
        let count = source.length(vm)? as usize;
        check_room(count, vm)?;
        copy_from_array_like(this, offset, &source, count, vm)?;
    }
    Ok(Value::undefined())
}

pub fn copy_within(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (_, length) = validate(this, vm)?;
    let to = args[0].to_relative_index(length as u64, 0, vm)? as usize;
    let from = relative_range(&args[1], &args[2], length, vm)?;
    if !from.is_empty() && to < length {
        let elements = contents(this, vm)?;
        copy_elements(part(elements, to..length), part(elements, from), vm)?;
    }
    Ok(this.dup(vm))
}

pub fn fill(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (element, length) = validate(this, vm)?;
    let value = element.convert(&args[0], vm)?;
    let range = relative_range(&args[1], &args[2], length, vm)?;
    let pattern = <[Cell<u8>; 8]>::default();
    element.store(&pattern, value.raw(vm));
    let pattern = bits::read(&pattern);
    for block in part(contents(this, vm)?, range).1.chunks(BLOCK) {
        vm.charge(price::BULK_BYTE, block.len());
        with_size!(element, |SIZE| block.as_chunks::<SIZE>().0.iter().for_each(|place| bits::write(place, pattern)));
        vm.poll_without_collecting()?;
    }
    Ok(this.dup(vm))
}

pub fn reverse(array: Value, agent: &Agent) -> Completion {
    let (element, cells) = contents(&array, agent)?;
    with_size!(element, |SIZE| {
        let elements = cells.as_chunks::<SIZE>().0;
        agent.charge(price::SCANNED_ELEMENT, elements.len());
        for (front, back) in elements[..elements.len() / 2].iter().zip(elements.iter().rev()) {
            let first = bits::read(front);
            bits::write(front, bits::read(back));
            bits::write(back, first);
            agent.poll_without_collecting()?;
        }
    });
    Ok(array)
}

/// Copies a typed array to a new one of the same type, ignoring its species.
pub fn duplicate(array: &Value, agent: &Agent) -> Completion {
    let (element, length) = validate(array, agent)?;
    let copy = allocate(element.prototype(), element, length, agent)?;
    copy_elements(contents(&copy, agent)?, contents(array, agent)?, agent).map(|()| copy)
}

pub fn slice(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let range = relative_range(&args[0], &args[1], validate(this, vm)?.1, vm)?;
    let copy = species_of_length(this, range.len(), vm)?;
    if range.is_empty() {
        return Ok(copy);
    }
    let (target @ (to, places), source @ (from, elements)) = (contents(&copy, vm)?, part(contents(this, vm)?, range));
    if !overlap(places, elements) {
        return copy_elements(target, source, vm).map(|()| copy);
    }
    // The result of a species may share the buffer. Copy one element at a time from the front, as the specification
    // does.
    for (place, element) in places.chunks_exact(to.size()).zip(elements.chunks_exact(from.size())) {
        copy_elements((to, place), (from, element), vm)?;
        vm.poll_without_collecting()?;
    }
    Ok(copy)
}

pub fn subarray(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let range = relative_range(&args[0], &args[1], view(this, vm)?.len(), vm)?;
    let array = view(this, vm)?;
    let (element, buffer) = (array.element(), array.buffer().get());
    let offset = array.byte_offset().get() + (range.start * element.size()) as u64;
    let length = (!array.tracks_length().get() || !args[1].is_undefined()).then_some(range.len() as u64);
    let is_in_bounds = array.as_slice().is_some() && range.start.max(range.end) <= array.len();
    if is_in_bounds && vm.has_default_species(array.object(), element.constructor()) {
        return Ok(vm.root(TypedArrayObject::over(element.prototype(), element, buffer, offset, length, vm)));
    }
    let arguments = [&vm.root(buffer), &offset.into(), &range.len().into()];
    species_create(this, &arguments[..2 + usize::from(length.is_some())], 0, vm)
}

pub fn with(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (element, length) = validate(this, vm)?;
    let index = absolute_index(&args[0], length, vm)?;
    let value = element.convert(&args[1], vm)?;
    let remaining = view(this, vm)?.len();
    let index = index.filter(|&index| index < remaining).ok_or_else(|| vm.range_error("Invalid typed array index"))?;
    let copy = allocate(element.prototype(), element, length, vm)?;
    copy_elements(contents(&copy, vm)?, contents(this, vm)?, vm)?;
    (remaining..length).try_for_each(|lost| assign(&copy, lost, &Value::undefined(), vm))?;
    view(&copy, vm)?.set(index, value.raw(vm));
    Ok(copy)
}
