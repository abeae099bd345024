//! Properties under computed keys.
use super::properties::{finish_load, finish_store};
use super::specialized::{Form, specialize_typed};
use super::{next_if, require};
use crate::heap::{
    ArgumentsObject, ArrayObject, EXTRA_ELEMENTS, Heap, Kind, List, Raw, RawObject, RawString, Symbol,
    TypedArrayObject, Value, flags,
};
use crate::interpreter::dispatch::{Flow, Machine, Step, handlers};
use crate::object::{Attributes, Descriptor};
use crate::runtime::{Js, Vm};
use crate::string::Atoms;
use pellucid_lang::bytecode::{MethodKind, Register, op};

/// A key that is a small whole number and not negative, however it is stored.
#[inline(always)]
fn as_index(key: Raw) -> Option<usize> {
    let int = key
        .as_int()
        .or_else(|| key.as_number().filter(|&number| f64::from(number as i32) == number).map(|it| it as i32))?;
    usize::try_from(int).ok()
}

/// The atom of a symbol, or of a string that knows it. No cache has an entry for 0.
#[inline(always)]
fn known_atom(key: Raw) -> Option<u32> {
    key.cast::<RawString>().map(RawString::known_atom).or_else(|| Some(key.cast::<Symbol>()?.atom().get()))
}

#[inline(always)]
fn dense_element(array: Raw, index: usize) -> Option<Raw> {
    let element = array.cast::<ArrayObject>()?.elements().get().field(index)?.get();
    require(!element.is_empty()).map(|()| element)
}

/// The dense list of an object that is not typed.
#[inline(always)]
fn dense_list(object: RawObject) -> Option<List> {
    match object.kind() {
        Kind::ArrayObject => Some(object.cast::<ArrayObject>()?.elements().get()),
        Kind::ArgumentsObject => Some(object.cast::<ArgumentsObject>()?.elements().get()),
        _ => object.extra_list()?.get(EXTRA_ELEMENTS).cast(),
    }
}

#[inline(always)]
pub(super) fn character<'h>(string: RawString<'h>, index: usize, heap: &'h Heap) -> Option<Raw<'h>> {
    let character = heap.atoms.cells.get(Atoms::of_byte(u8::try_from(string.flat_units()?.get(index)?).ok()?));
    require(!character.is_empty()).map(|()| character)
}

#[inline(always)]
fn any_element<'h>(base: Raw<'h>, index: usize, heap: &'h Heap) -> Option<Raw<'h>> {
    let Some(object) = base.cast::<RawObject>() else { return character(base.cast()?, index, heap) };
    if let Some(typed) = object.cast::<TypedArrayObject>() {
        return typed.try_get(index);
    }
    let element = dense_list(object)?.get(index);
    if element.is_empty() {
        require(object.cast::<ArrayObject>()?.is_simple(heap)).map(|()| Raw::UNDEFINED)
    } else {
        Some(element)
    }
}

fn nullish_base(verb: &str, doing: &str, base: &Value, key: &Value, heap: &Heap) -> crate::runtime::Throw {
    let (base, key) = (heap.describe(base.raw(heap)), heap.describe(key.raw(heap)));
    heap.type_error(format!("Cannot {verb} properties of {base} ({doing} '{key}')"))
}

fn get_in_full(at: Step, dst: Register, base: &Value, key: &Value, vm: &mut Vm) -> Js<Flow> {
    if let (Some(object), Some(key)) = (base.cast::<RawObject>(vm), vm.key_of(key.raw(vm))) {
        // A dictionary's keys, and names that are absent, would only crowd the shared table.
        if let Some(value) = object.peek(key, vm) {
            if key.is_symbol() || !value.is_undefined() && !object.has_unique_shape(vm) {
                vm.learn_load(object, key);
            }
            return at.put(dst, value);
        }
    }
    if base.is_nullish() {
        return Err(nullish_base("read", "reading", base, key, vm));
    }
    let value = base.get_property(&key.to_key(vm)?, vm)?;
    at.put_value(dst, value, vm)
}

/// Assigns an existing property of a dictionary.
fn overwrite<'h>(base: Raw<'h>, key: Raw<'h>, value: Raw<'h>, heap: &'h Heap) -> Option<()> {
    let object = base.cast::<RawObject>().filter(|object| object.kind() == Kind::PlainObject)?;
    object.dictionary_slot(heap.key_of_string(key.cast()?), heap).map(|slot| slot.set(value, heap))
}

#[inline(always)]
fn store_in_array<'h>(at: Machine<'h>, array: ArrayObject<'h>, index: usize, value: Raw<'h>) -> Option<Flow> {
    let slot = array.elements().get().field(index)?;
    require(array.object().flags() == 0)?;
    if !slot.get().is_empty() {
        return next_if(slot.try_set(value, at.heap));
    }
    require(at.heap.caches.holes_are_plain.get() && slot.try_set(value, at.heap))?;
    if index >= array.len() {
        array.length().set(index as u32 + 1, at.heap);
    }
    Some(Flow::Next)
}

handlers! { |op, at, vm|
    GetElement
        fast { at.put(op.dst, dense_element(at.get(op.object), at.get(op.key).as_int()? as u32 as usize)?) }
        second {
            let (base, key) = (at.get(op.object), at.get(op.key));
            if key.is_number() {
                if let Some(typed) = base.cast::<TypedArrayObject>() {
                    specialize_typed(at.pc, typed.element(), false);
                } else if base.is_string() {
                    at.pc.rewrite(Form::GetCharacter.opcode());
                }
                return at.put(op.dst, any_element(base, as_index(key)?, at.heap)?);
            }
            let object = base.cast::<RawObject>()?;
            finish_load::<Self>(at, op.dst, base, at.heap.caches.loads.find(object.shape(), known_atom(key)?)?.load(object))
        }
        slow { get_in_full(at, op.dst, at.value(op.object), at.value(op.key), vm) };
    GetElementInt
        fast { at.put(op.dst, dense_element(at.get(op.object), op.index as usize)?) }
        second { at.put(op.dst, any_element(at.get(op.object), op.index as usize, at.heap)?) }
        slow { get_in_full(at, op.dst, at.value(op.object), &op.index.into(), vm) };
    SetElement
        fast {
            let (array, value) = (at.get(op.object).cast::<ArrayObject>()?, at.get(op.value));
            let slot = array.elements().get().field(at.get(op.key).as_int()? as u32 as usize)?;
            next_if(array.object().flags() == 0 && !slot.get().is_empty() && slot.set_if_unlogged(value, at.heap))
        }
        second {
            let (object, key, value) = (at.get(op.object).cast::<RawObject>()?, at.get(op.key), at.get(op.value));
            if !key.is_number() {
                return finish_store::<op::SetElement>(at, object, at.heap.caches.stores.find(object.shape(), known_atom(key)?)?, value);
            }
            if let Some(typed) = object.cast::<TypedArrayObject>() {
                specialize_typed(at.pc, typed.element(), true);
                return typed.try_set(as_index(key)?, value).map(|()| Flow::Next);
            }
            if let Some(array) = object.cast::<ArrayObject>() {
                return store_in_array(at, array, as_index(key)?, value);
            }
            let slot = dense_list(object)?.field(as_index(key)?)?;
            next_if(!slot.get().is_empty() && !object.has_flag(flags::FROZEN) && slot.try_set(value, at.heap))
        }
        slow {
            let (base, key, value) = (at.value(op.object), at.value(op.key), at.value(op.value));
            if let Some(array) = base.cast::<ArrayObject>(vm).filter(|array| array.is_simple(vm) && as_index(key.raw(vm)) == Some(array.len()))
                && array.len() <= array.elements().get().len()
            {
                array.push(value.raw(vm), vm)?;
            } else if base.is_nullish() {
                return Err(nullish_base("set", "setting", base, key, vm));
            } else if overwrite(base.raw(vm), key.raw(vm), value.raw(vm), vm).is_none() {
                base.set_property(key.to_key(vm)?.key(), value, at.is_strict(), vm)?;
            }
            Ok(Flow::Next)
        };
    DefineElement slow {
        let (base, key, value) = (at.value(op.object), at.value(op.key), at.value(op.value));
        base.require_object(vm)?.create_data_property(&key.to_key(vm)?, value, vm)?;
        Ok(Flow::Next)
    };
    Delete slow {
        let (object, key) = (at.value(op.object).to_object(vm)?, at.value(op.key).to_key(vm)?);
        let is_gone = if at.is_strict() { object.delete(&key, vm).map(|()| true) } else { object.try_delete(key.key(), vm) };
        at.put(op.dst, is_gone?)
    };
    DefineMethod slow {
        let (key, function) = (at.value(op.key).to_key(vm)?, at.value(op.function).dup(vm));
        let accessor = Descriptor { enumerable: Some(op.enumerable), configurable: Some(true), ..Descriptor::default() };
        let descriptor = match op.kind {
            MethodKind::Method => Descriptor::data(function, Attributes::ALL.with(Attributes::ENUMERABLE, op.enumerable)),
            MethodKind::Getter => Descriptor { getter: Some(function), ..accessor },
            MethodKind::Setter => Descriptor { setter: Some(function), ..accessor },
        };
        at.value(op.object).require_object(vm)?.define(&key, &descriptor, vm).map(|()| Flow::Next)
    };
}
