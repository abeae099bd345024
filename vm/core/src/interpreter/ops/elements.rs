//! Instructions that access a property by a computed key.
use super::properties::{finish_load, finish_store};
use super::quickened::{QuickOpcode, quicken_typed};
use super::{next_if, require};
use crate::agent::{Agent, Completion, Throw};
use crate::cells::{
    ArgumentsObject, ArrayObject, Atoms, Attributes, Kind, RawObject, RawString, Symbol, TypedArrayObject, Units, flags,
};
use crate::gc::{List, Raw, Value};
use crate::interpreter::dispatch::{Execute, Flow};
use crate::interpreter::step::{FastStep, Step};
use crate::object::{
    ArrayOps, CachedAccess, Conversions, Describing, Descriptor, InternalMethods, Keys, NamedProperties, Peek,
    PropertyAccess, ShapeOps, TypeChecks, TypedElements,
};
use crate::upcalls::Vm;
use pellucid_lang::bytecode::{MethodKind, Register, op};

/// The key as an index, if it is a non-negative 32-bit integer, boxed as either an integer or a double.
#[inline(always)]
fn as_index(key: Raw) -> Option<usize> {
    let int = key
        .as_int()
        .or_else(|| key.as_number().filter(|&number| f64::from(number as i32) == number).map(|it| it as i32))?;
    usize::try_from(int).ok()
}

/// The atom of a symbol or a string. It is 0 if the string does not know its atom, and no cache has an entry for 0.
#[inline(always)]
pub(super) fn known_atom(key: Raw) -> Option<u32> {
    key.cast::<RawString>().map(RawString::known_atom).or_else(|| Some(key.cast::<Symbol>()?.atom().get()))
}

#[inline(always)]
fn dense_element(array: Raw, index: usize) -> Option<Raw> {
    let element = array.cast::<ArrayObject>()?.elements().get().field(index)?.get();
    require(!element.is_empty()).map(|()| element)
}

/// The dense elements of an object other than a typed array.
#[inline(always)]
fn dense_list(object: RawObject) -> Option<List> {
    match object.kind() {
        Kind::ArrayObject => Some(object.cast::<ArrayObject>()?.elements().get()),
        Kind::ArgumentsObject => Some(object.cast::<ArgumentsObject>()?.elements().get()),
        _ => object.extra_elements(),
    }
}

#[inline(always)]
pub(super) fn character<'h>(string: RawString<'h>, index: usize, agent: &'h Agent) -> Option<Raw<'h>> {
    let character = agent.atoms.cells.get(Atoms::of_byte(u8::try_from(string.flat_units()?.get(index)?).ok()?));
    require(!character.is_empty()).map(|()| character)
}

#[inline(always)]
fn any_element<'h>(base: Raw<'h>, index: usize, agent: &'h Agent) -> Option<Raw<'h>> {
    let Some(object) = base.cast::<RawObject>() else { return character(base.cast()?, index, agent) };
    if let Some(typed) = object.cast::<TypedArrayObject>() {
        return typed.try_get(index);
    }
    let element = dense_list(object)?.get(index);
    if element.is_empty() {
        require(object.cast::<ArrayObject>()?.is_simple(agent)).map(|()| Raw::UNDEFINED)
    } else {
        Some(element)
    }
}

fn nullish_base(verb: &str, doing: &str, base: &Value, key: &Value, agent: &Agent) -> Throw {
    let (base, key) = (agent.describe(base.raw(agent)), agent.describe(key.raw(agent)));
    agent.type_error(format!("Cannot {verb} properties of {base} ({doing} '{key}')"))
}

fn get_in_full(at: Step, dst: Register, base: &Value, key: &Value, vm: &mut Vm) -> Completion<Flow> {
    if let Some((typed, index)) = base.cast::<TypedArrayObject>(vm).zip(as_index(key.raw(vm))) {
        return at.put(dst, typed.get(index, vm).unwrap_or(Raw::UNDEFINED), vm);
    }
    // `for...in` over an array gives its indices as text.
    let spelled = key.cast::<RawString>(vm).and_then(RawString::flat_units).and_then(Units::as_index);
    if let Some(element) = spelled.and_then(|index| dense_element(base.raw(vm), usize::try_from(index).ok()?)) {
        return at.put(dst, element, vm);
    }
    if let (Some(object), Some(key)) = (base.cast::<RawObject>(vm), vm.key_of(key.raw(vm))) {
        // Do not cache a dictionary's names or absent names: they would crowd the megamorphic cache.
        if let Some(value) = object.peek(key, vm) {
            if key.is_symbol() || !value.is_undefined() && !object.has_dictionary_shape(vm) {
                vm.resolve_load(object, key);
            }
            return at.put(dst, value, vm);
        }
    }
    if base.is_nullish() {
        return Err(nullish_base("read", "reading", base, key, vm));
    }
    let value = base.get_property(&key.to_key(vm)?, vm)?;
    at.put_value(dst, value, vm)
}

/// Assigns a property of a dictionary, or an element of an array of BigInts.
fn overwrite<'h>(base: Raw<'h>, key: Raw<'h>, value: Raw<'h>, agent: &'h Agent) -> Option<()> {
    if let Some(typed) = base.cast::<TypedArrayObject>() {
        let index = as_index(key).filter(|_| value.is_bigint() && typed.element().is_bigint());
        return index.map(|index| typed.set(index, value));
    }
    let object = base.cast::<RawObject>().filter(|object| object.kind() == Kind::PlainObject)?;
    object.assign_in_dictionary(agent.key_of_string(key.cast()?), value, agent)
}

#[inline(always)]
fn store_in_array<'h>(at: FastStep<'h>, array: ArrayObject<'h>, index: usize, value: Raw<'h>) -> Option<Flow> {
    let slot = array.elements().get().field(index)?;
    require(array.object().flags() == 0)?;
    if !slot.get().is_empty() {
        return next_if(slot.try_set(value, at.agent));
    }
    require(at.agent.caches.holes_are_plain.get() && slot.try_set(value, at.agent))?;
    if index >= array.len() {
        array.length().set(index as u32 + 1, at.agent);
    }
    Some(Flow::Next)
}

impl Execute for op::GetElement {
    const HAS_SECOND: bool = true;

    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        at.put(self.dst, dense_element(at.get(self.object), at.get(self.key).as_int()? as u32 as usize)?)
    }

    #[inline(always)]
    fn second(self, at: FastStep) -> Option<Flow> {
        let (base, key) = (at.get(self.object), at.get(self.key));
        if key.is_number() {
            if let Some(typed) = base.cast::<TypedArrayObject>() {
                quicken_typed(at.step(), typed.element(), false);
            } else if base.is_string() {
                at.step().quicken(QuickOpcode::GetCharacter.opcode());
            }
            return at.put(self.dst, any_element(base, as_index(key)?, at.agent)?);
        }
        let object = base.cast::<RawObject>()?;
        finish_load::<Self>(at, self.dst, base, at.agent.caches.find_load(object, known_atom(key)?)?.load()?)
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        get_in_full(at, self.dst, at.value(self.object), at.value(self.key), vm)
    }
}

impl Execute for op::GetElementInt {
    const HAS_SECOND: bool = true;

    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        at.put(self.dst, dense_element(at.get(self.object), self.index as usize)?)
    }

    #[inline(always)]
    fn second(self, at: FastStep) -> Option<Flow> {
        at.put(self.dst, any_element(at.get(self.object), self.index as usize, at.agent)?)
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        get_in_full(at, self.dst, at.value(self.object), &self.index.into(), vm)
    }
}

impl Execute for op::SetElement {
    const HAS_SECOND: bool = true;

    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        let (array, value) = (at.get(self.object).cast::<ArrayObject>()?, at.get(self.value));
        let slot = array.elements().get().field(at.get(self.key).as_int()? as u32 as usize)?;
        next_if(array.object().flags() == 0 && !slot.get().is_empty() && slot.set_if_no_barrier(value, at.agent))
    }

    #[inline(always)]
    fn second(self, at: FastStep) -> Option<Flow> {
        let (object, key, value) = (at.get(self.object).cast::<RawObject>()?, at.get(self.key), at.get(self.value));
        if !key.is_number() {
            return finish_store::<op::SetElement>(at, at.agent.caches.find_store(object, known_atom(key)?)?, value);
        }
        if let Some(typed) = object.cast::<TypedArrayObject>() {
            quicken_typed(at.step(), typed.element(), true);
            return typed.try_set(as_index(key)?, value).map(|()| Flow::Next);
        }
        if let Some(array) = object.cast::<ArrayObject>() {
            return store_in_array(at, array, as_index(key)?, value);
        }
        let slot = dense_list(object)?.field(as_index(key)?)?;
        next_if(!slot.get().is_empty() && !object.has_flag(flags::FROZEN) && slot.try_set(value, at.agent))
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        let (base, key, value) = (at.value(self.object), at.value(self.key), at.value(self.value));
        if let Some(array) = base
            .cast::<ArrayObject>(vm)
            .filter(|array| array.is_simple(vm) && as_index(key.raw(vm)) == Some(array.len()))
            && array.len() <= array.elements().get().len()
        {
            array.push(value.raw(vm), vm)?;
        } else if base.is_nullish() {
            return Err(nullish_base("set", "setting", base, key, vm));
        } else if overwrite(base.raw(vm), key.raw(vm), value.raw(vm), vm).is_none() {
            base.set_property(key.to_key(vm)?.key(), value, at.is_strict(vm), vm)?;
        }
        Ok(Flow::Next)
    }
}

impl Execute for op::DefineElement {
    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        let (base, key, value) = (at.value(self.object), at.value(self.key), at.value(self.value));
        base.require_object(vm)?.create_data_property(&key.to_key(vm)?, value, vm)?;
        Ok(Flow::Next)
    }
}

impl Execute for op::Delete {
    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        let (object, key) = (at.value(self.object).to_object(vm)?, at.value(self.key).to_key(vm)?);
        let is_gone =
            if at.is_strict(vm) { object.delete(&key, vm).map(|()| true) } else { object.try_delete(key.key(), vm) };
        at.put(self.dst, is_gone?, vm)
    }
}

impl Execute for op::DefineMethod {
    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        let (key, function) = (at.value(self.key).to_key(vm)?, at.value(self.function).dup(vm));
        let accessor =
            Descriptor { enumerable: Some(self.enumerable), configurable: Some(true), ..Descriptor::default() };
        let descriptor = match self.kind {
            MethodKind::Method => {
                Descriptor::data(function, Attributes::ALL.with(Attributes::ENUMERABLE, self.enumerable))
            }
            MethodKind::Getter => Descriptor { getter: Some(function), ..accessor },
            MethodKind::Setter => Descriptor { setter: Some(function), ..accessor },
        };
        at.value(self.object).require_object(vm)?.define(&key, &descriptor, vm).map(|()| Flow::Next)
    }
}
