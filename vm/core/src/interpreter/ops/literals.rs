//! Making objects, arrays and closures.
use super::require;
use crate::builtins::{object, regexp};
use crate::heap::{
    ArrayObject, Closure, Header, Heap, Kind, List, NO_EXTRA, PlainObject, Raw, RawObject, RawString, Word,
};
use crate::interpreter::Code;
use crate::interpreter::caches::{Answer, Site};
use crate::interpreter::dispatch::{Flow, Machine, Step, handlers};
use crate::interpreter::frame::{Fp, next_index};
use crate::object::{Attributes, Blueprint, Key, ShapeId};
use crate::runtime::IteratorRecord;
use pellucid_lang::bytecode::{CaptureSource, ConstantIndex, Instruction};

/// Fast halves make no cell with more items than this.
const MAX_FAST_ITEMS: usize = 128;

/// Writes `count` words from `to` on.
///
/// # Safety
/// They must lie in a cell that is being made.
#[inline(always)]
unsafe fn fill<'h>(to: *mut u64, count: usize, item: impl Fn(usize) -> Raw<'h>) {
    let mut index = 0;
    while index < count {
        // SAFETY: passed on from the caller.
        unsafe { *to.add(index) = item(index).bits() };
        index = next_index(index);
    }
}

/// A plain object whose slots `slot` gives.
#[inline(always)]
pub(super) fn try_new_object<'h>(
    header: Header,
    slot: impl Fn(usize) -> Raw<'h>,
    heap: &'h Heap,
) -> Option<RawObject<'h>> {
    let cell = heap.try_allocate(header.words())?;
    // SAFETY: the header is a plain object's, which has no fields of its own.
    unsafe {
        cell.cast::<[u64; 2]>().write([header.bits(), NO_EXTRA]);
        fill(cell.add(2), header.words() - 2, slot);
        Some(RawObject::at(cell))
    }
}

#[inline(always)]
pub(super) fn try_new_array<'h>(
    count: usize,
    item: impl Fn(usize) -> Raw<'h>,
    heap: &'h Heap,
) -> Option<ArrayObject<'h>> {
    const ARRAY_WORDS: usize = Kind::ArrayObject.first_inline_word();
    let header = heap.intrinsics.array_header.get().filter(|_| count <= MAX_FAST_ITEMS)?;
    let cell = heap.try_allocate(ARRAY_WORDS + if count == 0 { 0 } else { 1 + count })?;
    // SAFETY: the room is for an array, followed by its list unless that is empty.
    unsafe {
        let mut elements = heap.named(crate::heap::Named::EmptyList);
        if count > 0 {
            let list = cell.add(ARRAY_WORDS);
            *list = Header::new(Kind::List, 1 + count, count as u32).bits();
            fill(list.add(1), count, item);
            elements = List::at(list).raw();
        }
        cell.cast::<[u64; ARRAY_WORDS]>().write([header.bits(), NO_EXTRA, elements.bits(), (count as u32).to_bits()]);
        Some(ArrayObject::at(cell))
    }
}

#[inline(always)]
fn cached_header<I: Instruction>(at: Machine) -> Option<Header> {
    let site = Site::of::<I>(at.pc);
    // SAFETY: `cache_header` filled the site, or else its shape is none.
    require(site.shape() != ShapeId::NONE).map(|()| unsafe { Header::from_bits(site.answer().0) })
}

fn cache_header<I: Instruction>(at: Step, make: impl FnOnce() -> Header, heap: &Heap) -> Header {
    cached_header::<I>(Machine { pc: at.pc, fp: at.fp, heap }).unwrap_or_else(|| {
        let header = make();
        heap.fill_site(Site::of::<I>(at.pc), at.fp, ShapeId(header.detail()), Answer(header.bits()), None);
        header
    })
}

#[inline(always)]
fn constant<'h>(frame: Fp, index: ConstantIndex) -> Raw<'h> {
    frame.closure().code().get().constant(index.0)
}

#[inline(always)]
fn captured<'h>(frame: Fp, source: CaptureSource) -> Raw<'h> {
    match source {
        CaptureSource::Register(register) => frame.get(register),
        // SAFETY: the compiler names only captures that the enclosing function has.
        CaptureSource::Outer(index) => unsafe { frame.closure().capture_unchecked(index as usize) },
        CaptureSource::Overflow(list, index) => {
            frame.get(list).cast::<List>().map_or(Raw::UNDEFINED, |it| it.get(index as usize))
        }
    }
}

/// Makes a closure that captures from a frame.
pub(super) fn close_over<'h>(frame: Fp, code: Code<'h>, heap: &'h Heap) -> Closure<'h> {
    heap.new_closure(code, |index| captured(frame, code.get().info.captures[index].source))
}

handlers! { |op, at, vm|
    NewObject
        fast { at.put(op.dst, try_new_object(cached_header::<Self>(at)?, |_| Raw::UNDEFINED, at.heap)?) }
        slow {
            let header = cache_header::<Self>(at, || (&object::PROTOTYPE).header(Kind::PlainObject, vm), vm);
            at.put(op.dst, PlainObject::new(header, vm))
        };
    NewObjectFrom
        fast {
            let values = at.fp.plus(op.first.0.into());
            at.put(op.dst, try_new_object(cached_header::<Self>(at)?, |index| values.word(index), at.heap)?)
        }
        slow {
            let names = constant(at.fp, op.keys).expect::<List>();
            let keys = names.iter().map(|name| (Key::name(name.expect::<RawString>().known_atom()), Attributes::ALL));
            let header = cache_header::<Self>(at, || vm.header_with_keys(Some(vm.intrinsic(&object::PROTOTYPE)), Kind::PlainObject, keys), vm);
            let object = PlainObject::new(header, vm).object();
            (0..names.len()).for_each(|index| object.fixed_slot(index).set(at.fp.get(op.first.plus(index as u16)), vm));
            at.put(op.dst, object)
        };
    NewArray
        fast {
            let values = at.fp.plus(op.first.0.into());
            at.put(op.dst, try_new_array(op.count.into(), |index| values.word(index), at.heap)?)
        }
        slow {
            let elements = List::from_iter((0..op.count).map(|index| at.fp.get(op.first.plus(index))), vm);
            at.put(op.dst, ArrayObject::of_list(elements, vm))
        };
    NewArrayFrom
        fast {
            let items = constant(at.fp, op.constant).cast::<List>()?;
            at.put(op.dst, try_new_array(items.len(), |index| items.get(index), at.heap)?)
        }
        slow { at.put(op.dst, ArrayObject::of_list(List::from_iter(constant(at.fp, op.constant).expect::<List>().iter(), vm), vm)) };
    Append slow { at.fp.get(op.array).expect::<ArrayObject>().push(at.fp.get(op.value), vm).map(|()| Flow::Next) };
    AppendSpread slow {
        let target = at.value(op.array);
        if let Some(source) = vm.plainly_iterable(at.fp.get(op.iterable)).filter(|source| source.is_simple(vm)) {
            let (array, items) = (target.raw(vm).expect::<ArrayObject>(), source.elements().get());
            let (start, end) = (array.len(), array.len() + source.len());
            if array.elements().get().len() < end {
                array.elements().set(array.elements().get().resized(0, end + start / 2 + 1, vm)?, vm);
            }
            for index in 0..source.len() {
                vm.poll_without_collecting()?;
                array.elements().get().set(start + index, items.get(index).or_undefined(), vm);
            }
            array.length().set(end as u32, vm);
            return Ok(Flow::Next);
        }
        let mut record = IteratorRecord::new(at.value(op.iterable), vm)?;
        while let Some(value) = record.step(vm)? {
            target.raw(vm).expect::<ArrayObject>().push(value.raw(vm), vm)?;
        }
        Ok(Flow::Next)
    };
    NewRegExp slow { at.put(op.dst, regexp::from_literal(constant(at.fp, op.constant).expect(), vm)?) };
    LoadTemplate fast { at.put(op.dst, constant(at.fp, op.constant)) };
    NewClosure
        fast {
            // SAFETY: the constant is a function.
            let code = unsafe { Code::from_bits(constant(at.fp, op.function).bits()) };
            let captures = &code.get().info.captures;
            require(captures.len() <= MAX_FAST_ITEMS)?;
            let cell = at.heap.try_allocate(Closure::FIRST_CAPTURE_WORD + captures.len())?;
            // SAFETY: the words are a whole closure of this code, and each index is below the length.
            unsafe {
                cell.cast::<[u64; 4]>().write([code.get().closure_header.bits(), NO_EXTRA, code.to_bits(), Raw::UNDEFINED.bits()]);
                fill(cell.add(Closure::FIRST_CAPTURE_WORD), captures.len(), |index| captured(at.fp, captures.get_unchecked(index).source));
                at.put(op.dst, Closure::at(cell))
            }
        }
        slow { at.put(op.dst, close_over(at.fp, constant(at.fp, op.function).expect(), vm)) };
}
