//! Arrays: making them, their fast paths, and the exotic `length`.
use super::{Conversions, Descriptor, Exotic, Instantiating, NamedProperties, ordinary};
use crate::agent::{Agent, Completion, LimitedList, ValueList};
use crate::cells::{ArrayObject, Attributes, Key, Object, flags, names};
use crate::gc::{List, Raw, Value};
use crate::upcalls::Vm;
use easy_ext::ext;

#[ext(ArrayOps)]
impl<'h> ArrayObject<'h> {
    /// An array that takes over `elements`, all of which count towards its length.
    #[inline]
    pub fn of_list(elements: List<'h>, agent: &'h Agent) -> Self {
        ArrayObject::new(agent.array_header(), elements, elements.len() as u32, agent)
    }

    #[inline]
    pub fn empty(agent: &'h Agent) -> Self {
        ArrayObject::of_list(agent.empty_list(), agent)
    }

    #[inline]
    pub fn of(items: &[Raw<'h>], agent: &'h Agent) -> Self {
        ArrayObject::of_list(List::of(items, agent), agent)
    }

    #[inline(always)]
    pub fn pair(first: Raw<'h>, second: Raw<'h>, agent: &'h Agent) -> Self {
        ArrayObject::of_list(List::from_iter((0..2).map(|index| if index == 0 { first } else { second }), agent), agent)
    }

    /// `CreateArrayFromList`.
    pub fn from_values(values: ValueList, agent: &'h Agent) -> Self {
        let vector = values.raw(agent);
        ArrayObject::new(agent.array_header(), vector.items().get(), vector.length().get(), agent)
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.length().get() as usize
    }

    /// Whether the array is nothing more than its list and its length: it is extensible and dense, all
    /// of it is writable, and no prototype fills its holes. The list may be shorter than the length.
    #[inline(always)]
    pub fn is_simple(self, agent: &Agent) -> bool {
        self.object().flags() == 0 && agent.caches.holes_are_plain.get()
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

    /// Whether storage of this capacity is worth replacing for this many elements. Waiting until three quarters are
    /// unused keeps the cost of copying constant per removal.
    #[inline(always)]
    pub fn should_shrink(capacity: usize, length: usize) -> bool {
        capacity > 64 && length < capacity / 4
    }

    /// The list, grown to hold at least this many elements.
    #[inline]
    pub fn reserve(self, length: usize, agent: &'h Agent) -> Completion<List<'h>> {
        if self.elements().get().len() < length {
            self.elements().set(self.elements().get().resized(0, Self::capacity_for(length), agent)?, agent);
        }
        Ok(self.elements().get())
    }

    /// Appends to an array that is simple, or that no script has seen yet.
    #[inline]
    pub fn push(self, value: Raw<'h>, agent: &'h Agent) -> Completion<()> {
        let length = self.len();
        self.reserve(length + 1, agent)?.set(length, value, agent);
        self.length().set(length as u32 + 1, agent);
        Ok(())
    }

    /// Sets the length as far as undeletable elements allow, and says whether that was all the way.
    pub fn resize(self, wanted: u32, agent: &'h Agent) -> Completion<bool> {
        let (object, old, elements) = (self.object(), self.length().get(), self.elements().get());
        let mut length = wanted;
        if wanted < old && object.has_flag(flags::SPARSE) {
            let mut doomed = Vec::new();
            if ((old - wanted) as usize) < object.named_count(agent) {
                doomed.extend(wanted..old);
            } else {
                object.each_named(agent, |key, _, _| doomed.extend(key.array_index().filter(|&index| index >= wanted)));
                doomed.sort_unstable();
            }
            for index in doomed.into_iter().rev() {
                if object.stored(index.into(), agent).is_some_and(|(_, flags)| !flags.has(Attributes::CONFIGURABLE)) {
                    length = index + 1;
                    break;
                }
                object.remove(index.into(), agent);
            }
        } else if wanted < old && object.has_flag(flags::SEALED) {
            length =
                wanted.max(elements.iter().rposition(|element| !element.is_empty()).map_or(0, |last| last as u32 + 1));
        } else if wanted < old && Self::should_shrink(elements.len(), wanted as usize) {
            self.elements().set(elements.resized(0, wanted as usize, agent)?, agent);
        } else {
            (wanted as usize..elements.len().min(old as usize))
                .for_each(|index| elements.set(index, Raw::EMPTY, agent));
        }
        self.length().set(length, agent);
        Ok(length == wanted)
    }
}

#[ext]
impl<'h> ArrayObject<'h> {
    fn length_attributes(self) -> Attributes {
        Attributes::NONE.with(Attributes::WRITABLE, !self.object().has_flag(flags::FIXED_LENGTH))
    }
}

pub struct ArrayExotic;

fn view<'h>(array: &Object, agent: &'h Agent) -> ArrayObject<'h> {
    array.raw(agent).raw().expect()
}

impl Exotic for ArrayExotic {
    fn intercepts(&self, key: Key, _: &Agent) -> bool {
        key == names::length
    }

    fn get_own(&self, array: &Object, _: Key, vm: &mut Vm) -> Completion<Option<Descriptor>> {
        Ok(Some(Descriptor::data(view(array, vm).length().get().into(), view(array, vm).length_attributes())))
    }

    /// `ArraySetLength`.
    fn define_own(&self, array: &Object, _: Key, descriptor: &Descriptor, vm: &mut Vm) -> Completion<bool> {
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

    fn delete(&self, _: &Object, _: Key, _: &mut Vm) -> Completion<bool> {
        Ok(false)
    }

    fn set(&self, array: &Object, key: Key, value: &Value, receiver: &Value, vm: &mut Vm) -> Completion<bool> {
        match value.as_int().and_then(|length| u32::try_from(length).ok()) {
            Some(length) if receiver.is(array) && view(array, vm).is_simple(vm) => view(array, vm).resize(length, vm),
            _ => ordinary::set_by_descriptor(array, key, value, receiver, vm),
        }
    }

    fn own_keys(&self, array: &Object, vm: &mut Vm) -> Completion<ValueList> {
        ordinary::own_keys(array, 0, &[names::length], vm)
    }
}
