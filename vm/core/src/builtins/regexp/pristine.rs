//! Whether a regular expression still behaves as the standard one does, so that steps can be skipped.
use super::properties::{FLAG_GETTERS, FLAG_PROPERTIES};
use super::{CONSTRUCTOR, EXEC, INSTANCE, SPECIES};
use crate::heap::{Accessor, Heap, Kind, NativeFunction, Raw, RawObject, RegExpObject, Value};
use crate::object::{Blueprint, Key};
use crate::runtime::Row;
use crate::string::names;

/// Whether a property is still the method or the getter that a row declares.
#[inline]
fn is_original<'h>(object: RawObject<'h>, key: Key, row: &'static Row, heap: &'h Heap) -> bool {
    let (function, expected) = match (heap.load_through_cache(object, key), row) {
        (Some(stored), Row::Method(native)) => (stored, native),
        (Some(stored), Row::Accessor(native, _)) => {
            (stored.cast::<Accessor>().map_or(Raw::UNDEFINED, |accessor| accessor.getter().get()), native)
        }
        _ => return false,
    };
    function.cast::<NativeFunction>().is_some_and(|function| std::ptr::eq(function.native().get(), expected))
}

/// A regular expression with the standard prototype, and only a writable `lastIndex` of its own.
#[inline]
pub fn with_usual_shape<'h>(value: &Value, heap: &'h Heap) -> Option<RegExpObject<'h>> {
    let usual = (&INSTANCE).header(Kind::RegExpObject, heap).detail();
    value.cast::<RegExpObject>(heap).filter(|regexp| regexp.object().shape().0 == usual)
}

#[inline]
pub fn has_original_exec(value: &Value, heap: &Heap) -> bool {
    value.cast::<RegExpObject>(heap).is_some_and(|regexp| is_original(regexp.object(), names::exec, &EXEC[0], heap))
}

pub fn has_original_flags<'h>(regexp: RegExpObject<'h>, heap: &'h Heap) -> bool {
    let keys = FLAG_PROPERTIES.iter().map(|&(key, _)| key).chain([names::flags]);
    keys.zip(&FLAG_GETTERS).all(|(key, row)| is_original(regexp.object(), key, row, heap))
}

/// Reading its flags, running its `exec` and using its `lastIndex` would run no script.
pub fn for_matching<'h>(value: &Value, heap: &'h Heap) -> Option<RegExpObject<'h>> {
    with_usual_shape(value, heap).filter(|&regexp| {
        regexp.object().fixed_slot(0).get().is_number()
            && has_original_exec(value, heap)
            && has_original_flags(regexp, heap)
    })
}

/// Nor would making a copy of it through its species.
pub fn for_copying<'h>(value: &Value, heap: &'h Heap) -> Option<RegExpObject<'h>> {
    let constructor = heap.intrinsic(&CONSTRUCTOR);
    for_matching(value, heap).filter(|regexp| {
        heap.load_through_cache(regexp.object(), names::constructor) == Some(constructor.raw())
            && heap.load_through_cache(regexp.object(), names::symbol_match).is_some_and(|matcher| matcher.is_object())
            && is_original(constructor, names::symbol_species, &SPECIES[0], heap)
    })
}
