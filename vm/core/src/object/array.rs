//! Arrays: making them, their fast paths, and the exotic `length`.
use super::{Attributes, Descriptor, Exotic, Key, ordinary};
use crate::heap::{ArrayObject, Heap, List, Object, Raw, Value, ValueList, flags};
use crate::runtime::{Js, Vm};
use crate::string::names;

impl<'h> ArrayObject<'h> {
    /// An array that takes over `elements`, all of which count towards its length.
    #[inline]
    pub fn of_list(elements: List<'h>, heap: &'h Heap) -> Self {
        ArrayObject::new(heap.array_header(), elements, elements.len() as u32, heap)
    }

    #[inline]
    pub fn empty(heap: &'h Heap) -> Self {
        ArrayObject::of_list(heap.empty_list(), heap)
    }

    #[inline]
    pub fn of(items: &[Raw<'h>], heap: &'h Heap) -> Self {
        ArrayObject::of_list(List::of(items, heap), heap)
    }

    /// `CreateArrayFromList`.
    pub fn from_values(values: ValueList, heap: &'h Heap) -> Self {
        let vector = values.raw(heap);
        ArrayObject::new(heap.array_header(), vector.items().get(), vector.length().get(), heap)
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.length().get() as usize
    }

    /// Whether the array is nothing more than its list and its length: it is extensible and dense, all
    /// of it is writable, and no prototype fills its holes. The list may be shorter than the length.
    #[inline(always)]
    pub fn is_simple(self, heap: &Heap) -> bool {
        self.object().flags() == 0 && heap.caches.holes_are_plain.get()
    }

    #[inline]
    pub fn capacity_for(length: usize) -> usize {
        if length <= 4 {
            4
        } else if length < 1 << 16 {
            length * 2
        } else {
            length + length / 2
        }
    }

    /// The list, grown to hold at least this many elements.
    #[inline]
    pub fn reserve(self, length: usize, heap: &'h Heap) -> Js<List<'h>> {
        if self.elements().get().len() < length {
            self.elements().set(self.elements().get().resized(0, Self::capacity_for(length), heap)?, heap);
        }
        Ok(self.elements().get())
    }

    /// Appends to an array that is simple, or that no script has seen yet.
    #[inline]
    pub fn push(self, value: Raw<'h>, heap: &'h Heap) -> Js<()> {
        let length = self.len();
        self.reserve(length + 1, heap)?.set(length, value, heap);
        self.length().set(length as u32 + 1, heap);
        Ok(())
    }

    /// Sets the length as far as undeletable elements allow, and says whether that was all the way.
    pub fn resize(self, wanted: u32, heap: &'h Heap) -> Js<bool> {
        let (object, old, elements) = (self.object(), self.length().get(), self.elements().get());
        let mut length = wanted;
        if wanted < old && object.has_flag(flags::SPARSE) {
            let mut doomed = Vec::new();
            if ((old - wanted) as usize) < object.named_count(heap) {
                doomed.extend(wanted..old);
            } else {
                object.each_named(heap, |key, _, _| doomed.extend(key.array_index().filter(|&index| index >= wanted)));
                doomed.sort_unstable();
            }
            for index in doomed.into_iter().rev() {
                if object.stored(index.into(), heap).is_some_and(|(_, flags)| !flags.has(Attributes::CONFIGURABLE)) {
                    length = index + 1;
                    break;
                }
                object.remove(index.into(), heap);
            }
        } else if wanted < old && object.has_flag(flags::SEALED) {
            length =
                wanted.max(elements.iter().rposition(|element| !element.is_empty()).map_or(0, |last| last as u32 + 1));
        } else if wanted < old && elements.len() > 64 && (wanted as usize) < elements.len() / 4 {
            self.elements().set(elements.resized(0, wanted as usize, heap)?, heap);
        } else {
            (wanted as usize..elements.len().min(old as usize)).for_each(|index| elements.set(index, Raw::EMPTY, heap));
        }
        self.length().set(length, heap);
        Ok(length == wanted)
    }

    fn length_attributes(self) -> Attributes {
        Attributes::NONE.with(Attributes::WRITABLE, !self.object().has_flag(flags::FIXED_LENGTH))
    }
}

pub struct ArrayExotic;

fn view<'h>(array: &Object, heap: &'h Heap) -> ArrayObject<'h> {
    array.raw(heap).raw().expect()
}

impl Exotic for ArrayExotic {
    fn intercepts(&self, key: Key, _: &Heap) -> bool {
        key == names::length
    }

    fn get_own(&self, array: &Object, _: Key, vm: &mut Vm) -> Js<Option<Descriptor>> {
        Ok(Some(Descriptor::data(view(array, vm).length().get().into(), view(array, vm).length_attributes())))
    }

    /// `ArraySetLength`.
    fn define_own(&self, array: &Object, _: Key, descriptor: &Descriptor, vm: &mut Vm) -> Js<bool> {
        let mut length = None;
        if let Some(value) = &descriptor.value {
            let whole = value.to_uint32(vm)?;
            if f64::from(whole) != value.to_number(vm)? {
                return Err(vm.range_error("Invalid array length"));
            }
            length = Some(whole);
        }
        let array = view(array, vm);
        let converted = Descriptor { value: length.map(Value::from), getter: None, setter: None, ..*descriptor };
        let current = (array.length().get().into(), array.length_attributes());
        if descriptor.is_accessor() || converted.apply(Some(current), vm).is_none() {
            return Ok(false);
        }
        let succeeded = length.map_or(Ok(true), |length| array.resize(length, vm))?;
        if descriptor.writable == Some(false) {
            array.object().add_flags(flags::FIXED_LENGTH);
        }
        Ok(succeeded)
    }

    fn delete(&self, _: &Object, _: Key, _: &mut Vm) -> Js<bool> {
        Ok(false)
    }

    fn set(&self, array: &Object, key: Key, value: &Value, receiver: &Value, vm: &mut Vm) -> Js<bool> {
        match value.as_int().and_then(|length| u32::try_from(length).ok()) {
            Some(length) if receiver.is(array) && view(array, vm).is_simple(vm) => view(array, vm).resize(length, vm),
            _ => ordinary::set_by_descriptor(array, key, value, receiver, vm),
        }
    }

    fn own_keys(&self, array: &Object, vm: &mut Vm) -> Js<ValueList> {
        ordinary::own_keys(array, 0, &[names::length], vm)
    }
}
