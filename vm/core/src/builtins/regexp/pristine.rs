//! Checks that a regular expression and its prototype are unmodified, so that a fast path cannot be observed.
use super::properties::{FLAG_GETTERS, FLAG_PROPERTIES};
use super::{CONSTRUCTOR, EXEC, INSTANCE, SPECIES};
use crate::agent::Agent;
use crate::cells::{Accessor, Blueprint, Key, Kind, NativeFunction, RawObject, RegExpObject, names};
use crate::gc::{Raw, Value};
use crate::object::{CachedAccess, Instantiating, PropertySpec};

/// The number under which the cache of loads says that `has_original_methods` holds. No atom is this high.
const ORIGINAL_METHODS: u32 = u32::MAX - 1;

/// Whether a property is still the built-in method or getter that `row` declares.
#[inline]
fn is_original<'h>(object: RawObject<'h>, key: Key, row: &'static PropertySpec, agent: &'h Agent) -> bool {
    let (function, expected) = match (agent.load_through_cache(object, key), row) {
        (Some(stored), PropertySpec::Method(native)) => (stored, native),
        (Some(stored), PropertySpec::Accessor(native, _)) => {
            (stored.cast::<Accessor>().map_or(Raw::UNDEFINED, |accessor| accessor.getter().get()), native)
        }
        _ => return false,
    };
    function
        .cast::<NativeFunction>()
        .is_some_and(|it| std::ptr::eq(it.native().get(), expected) && agent.is_in_current_realm(it))
}

/// A regular expression with the standard prototype, and only a writable `lastIndex` of its own.
#[inline]
pub fn with_usual_shape<'h>(value: &Value, agent: &'h Agent) -> Option<RegExpObject<'h>> {
    let usual = (&INSTANCE).header(Kind::RegExpObject, agent).shape();
    value.cast::<RegExpObject>(agent).filter(|regexp| regexp.object().shape() == usual)
}

#[inline]
pub fn has_original_exec(value: &Value, agent: &Agent) -> bool {
    value.cast::<RegExpObject>(agent).is_some_and(|regexp| is_original(regexp.object(), names::exec, &EXEC[0], agent))
}

pub fn has_original_flags<'h>(regexp: RegExpObject<'h>, agent: &'h Agent) -> bool {
    let keys = FLAG_PROPERTIES.iter().map(|&(key, _)| key).chain([names::flags]);
    keys.zip(&FLAG_GETTERS).all(|(key, row)| is_original(regexp.object(), key, row, agent))
}

/// The regular expression, if reading its flags, calling its `exec` and using its `lastIndex` would run no script.
pub fn for_matching<'h>(value: &Value, agent: &'h Agent) -> Option<RegExpObject<'h>> {
    with_usual_shape(value, agent)
        .filter(|&regexp| regexp.object().fixed_slot(0).get().is_number() && has_original_methods(regexp, agent))
}

/// Whether `exec` and all getters of flags are the original ones, for a regular expression with the usual shape.
#[inline]
pub fn has_original_methods<'h>(regexp: RegExpObject<'h>, agent: &'h Agent) -> bool {
    agent.caches.find_load(regexp.object(), ORIGINAL_METHODS).is_some() || check_methods(regexp, agent)
}

#[inline(never)]
fn check_methods<'h>(regexp: RegExpObject<'h>, agent: &'h Agent) -> bool {
    let is_intact = is_original(regexp.object(), names::exec, &EXEC[0], agent) && has_original_flags(regexp, agent);
    if is_intact {
        let keys = FLAG_PROPERTIES.iter().map(|&(key, _)| key).chain([names::flags, names::exec]);
        agent.remember_verdict(regexp.object(), ORIGINAL_METHODS, true, keys);
    }
    is_intact
}

/// Like `for_matching`, if copying it through its species would run no script either.
pub fn for_copying<'h>(value: &Value, agent: &'h Agent) -> Option<RegExpObject<'h>> {
    let constructor = agent.intrinsic(&CONSTRUCTOR);
    for_matching(value, agent).filter(|regexp| {
        agent.load_through_cache(regexp.object(), names::constructor) == Some(constructor.raw())
            && agent.load_through_cache(regexp.object(), names::symbol_match).is_some_and(|matcher| matcher.is_object())
            && is_original(constructor, names::symbol_species, &SPECIES[0], agent)
    })
}
