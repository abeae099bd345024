//! Instructions that make objects, arrays and closures.
use super::require;
use crate::abstract_ops::{IteratorRecord, IteratorResults};
use crate::agent::{Agent, Completion, LimitedList, price};
use crate::cells::{
    ArrayObject, Attributes, Blueprint, Key, Kind, NO_OUT_OF_LINE, ObjectHeader, PlainObject, RawObject, RawString,
};
use crate::code::{Closure, Code};
use crate::gc::{Header, List, Raw, Word};
use crate::interpreter::dispatch::{Execute, Flow};
use crate::interpreter::step::{FastStep, Step, next_index};
use crate::object::{ArrayOps, InitialShapes, Instantiating};
use crate::realm::Intrinsic;
use crate::upcalls;
use crate::upcalls::Vm;
use pellucid_lang::bytecode::{CaptureSource, Instruction, op};

/// Fast paths make no cell with more items than this.
const MAX_FAST_ITEMS: usize = 128;

/// Writes `count` words from `to` on.
///
/// # Safety
/// The words must lie in a cell that is being initialised.
#[inline(always)]
unsafe fn fill<'h>(to: *mut u64, count: usize, item: impl Fn(usize) -> Raw<'h>) {
    let mut index = 0;
    while index < count {
        // SAFETY: passed on from the caller.
        unsafe { *to.add(index) = item(index).bits() };
        index = next_index(index);
    }
}

/// Allocates a plain object on the fast path. `slot` returns the value of each inline slot.
#[inline(always)]
pub(super) fn try_new_object<'h>(
    header: ObjectHeader<'h>,
    slot: impl Fn(usize) -> Raw<'h>,
    agent: &'h Agent,
) -> Option<RawObject<'h>> {
    let cell = agent.try_allocate(header.words())?;
    // SAFETY: the header is a plain object's, which has no fields of its own.
    unsafe {
        cell.cast::<[u64; 2]>().write([header.bits(), NO_OUT_OF_LINE]);
        fill(cell.add(2), header.words() - 2, slot);
        Some(RawObject::at(cell))
    }
}

#[inline(always)]
pub(super) fn try_new_array<'h>(
    at: FastStep<'h>,
    count: usize,
    item: impl Fn(usize) -> Raw<'h>,
) -> Option<ArrayObject<'h>> {
    const ARRAY_WORDS: usize = Kind::ArrayObject.first_inline_word();
    require(count <= MAX_FAST_ITEMS)?;
    let (header, agent) = (at.code().array_header, at.agent);
    let cell = agent.try_allocate(ARRAY_WORDS + if count == 0 { 0 } else { 1 + count })?;
    // SAFETY: the allocation has room for an array, followed by its list unless that is empty.
    unsafe {
        let mut elements = agent.empty_list().raw();
        if count > 0 {
            let list = cell.add(ARRAY_WORDS);
            *list = Header::new(Kind::List as u8, 1 + count, count as u32).bits();
            fill(list.add(1), count, item);
            elements = List::at(list).raw();
        }
        cell.cast::<[u64; ARRAY_WORDS]>().write([
            header.bits(),
            NO_OUT_OF_LINE,
            elements.bits(),
            (count as u32).to_bits(),
        ]);
        Some(ArrayObject::at(cell))
    }
}

fn cache_header<'h, I: Instruction>(at: FastStep<'h>, make: impl FnOnce() -> ObjectHeader<'h>) -> ObjectHeader<'h> {
    at.cache::<I>().header().unwrap_or_else(|| {
        let header = make();
        at.cache::<I>().fill_header(header, &at.agent.caches, at.agent);
        header
    })
}

#[inline(always)]
fn captured(at: FastStep<'_>, source: CaptureSource) -> Raw<'_> {
    match source {
        CaptureSource::Register(register) => at.get(register),
        CaptureSource::Outer(index) => at.capture(index),
        CaptureSource::Overflow(list, index) => {
            at.get(list).cast::<List>().map_or(Raw::UNDEFINED, |it| it.get(index as usize))
        }
    }
}

/// Makes a closure that captures from the running frame. It panics if the code was compiled for another frame, and names
/// a variable that this one lacks or expects a box where there is none.
pub(super) fn close_over<'h>(at: FastStep<'h>, code: Code<'h>) -> Closure<'h> {
    let capture = |index: usize| {
        let source = code.get().info.captures[index].source;
        assert!(match source {
            CaptureSource::Register(it) | CaptureSource::Overflow(it, _) =>
                usize::from(it.0) < at.code().register_count(),
            CaptureSource::Outer(index) => (index as usize) < at.code().info.captures.len(),
        });
        captured(at, source)
    };
    Closure::new(code, capture, at.agent)
}

impl Execute for op::NewObject {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        at.put(self.dst, try_new_object(at.cache::<Self>().header()?, |_| Raw::UNDEFINED, at.agent)?)
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        let header =
            cache_header::<Self>(at.with(vm), || (Intrinsic::ObjectPrototype.builtin()).header(Kind::PlainObject, vm));
        at.put(self.dst, PlainObject::new(header, vm), vm)
    }
}

impl Execute for op::NewObjectFrom {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        at.put(self.dst, try_new_object(at.cache::<Self>().header()?, |index| at.item(self.first, index), at.agent)?)
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        let names = at.with(vm).constant(self.keys).expect::<List>();
        let keys = names.iter().map(|name| (Key::name(name.expect::<RawString>().known_atom()), Attributes::ALL));
        let header = cache_header::<Self>(at.with(vm), || {
            vm.header_with_keys(Some(vm.intrinsic(Intrinsic::ObjectPrototype.builtin())), Kind::PlainObject, keys)
        });
        let object = PlainObject::new(header, vm).object();
        (0..names.len()).for_each(|index| object.fixed_slot(index).set(at.get(self.first.plus(index as u16), vm), vm));
        at.put(self.dst, object, vm)
    }
}

impl Execute for op::NewArray {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        at.put(self.dst, try_new_array(at, self.count.into(), |index| at.item(self.first, index))?)
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        let elements = List::from_iter((0..self.count).map(|index| at.get(self.first.plus(index), vm)), vm);
        at.put(self.dst, ArrayObject::of_list(elements, vm), vm)
    }
}

impl Execute for op::NewArrayFrom {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        let items = at.constant(self.constant).cast::<List>()?;
        at.put(self.dst, try_new_array(at, items.len(), |index| items.get(index))?)
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        at.put(
            self.dst,
            ArrayObject::of_list(List::from_iter(at.with(vm).constant(self.constant).expect::<List>().iter(), vm), vm),
            vm,
        )
    }
}

impl Execute for op::Append {
    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        at.get(self.array, vm).expect::<ArrayObject>().push(at.get(self.value, vm), vm).map(|()| Flow::Next)
    }
}

/// Appends the first `count` items to an array literal, with undefined for each hole.
fn append_items<'h>(array: ArrayObject<'h>, items: List<'h>, count: usize, agent: &'h Agent) -> Completion<Flow> {
    let (start, end) = (array.len(), array.len() + count);
    if array.elements().get().len() < end {
        array.elements().set(array.elements().get().resized(0, end + start / 2 + 1, agent)?, agent);
    }
    let elements = array.elements().get();
    if !items.has_hole_before(count) {
        elements.copy_from(start, items, 0, count, agent);
    } else {
        for index in 0..count {
            agent.poll_without_collecting()?;
            elements.set(start + index, items.get(index).or_undefined(), agent);
        }
    }
    array.length().set(end as u32, agent);
    Ok(Flow::Next)
}

impl Execute for op::AppendSpread {
    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        let target = at.value(self.array);
        if let Some(source) = vm.plainly_iterable(at.get(self.iterable, vm)).filter(|source| source.is_simple(vm)) {
            vm.charge(price::COPIED_ELEMENT, source.len());
            return append_items(target.raw(vm).expect(), source.elements().get(), source.len(), vm);
        }
        let mut record = IteratorRecord::new(at.value(self.iterable), vm)?;
        if let Some(items) = record.take_rest(vm)? {
            let array = target.raw(vm).expect::<ArrayObject>();
            if array.len() > 0 {
                return append_items(array, items, items.len(), vm);
            }
            array.elements().set(items, vm);
            array.length().set(items.len() as u32, vm);
            return Ok(Flow::Next);
        }
        while let Some(value) = record.step(vm)? {
            target.raw(vm).expect::<ArrayObject>().push(value.raw(vm), vm)?;
        }
        Ok(Flow::Next)
    }
}

impl Execute for op::NewRegExp {
    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        at.put(self.dst, upcalls::regexp_from_literal(at.with(vm).constant(self.constant).expect(), vm)?, vm)
    }
}

impl Execute for op::LoadTemplate {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        at.put(self.dst, at.constant(self.constant))
    }
}

impl Execute for op::NewClosure {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        // SAFETY: the operand of this instruction names a function constant, which preparing made a `Code`.
        let code = unsafe { Code::from_bits(at.constant(self.function).bits()) };
        let captures = &code.get().info.captures;
        require(captures.len() <= MAX_FAST_ITEMS)?;
        let cell = at.agent.try_allocate(Closure::FIRST_CAPTURE_WORD + captures.len())?;
        // SAFETY: the words are a whole closure of this code, and each index is below the length.
        unsafe {
            cell.cast::<[u64; 4]>().write(Closure::first_words(code));
            fill(cell.add(Closure::FIRST_CAPTURE_WORD), captures.len(), |index| {
                captured(at, captures.get_unchecked(index).source)
            });
            at.put(self.dst, Closure::at(cell))
        }
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        at.put(self.dst, close_over(at.with(vm), at.with(vm).constant(self.function).expect()), vm)
    }
}
