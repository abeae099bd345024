//! Hashes of keys, which stay the same when a key moves. All have 31 bits.
use crate::agent::Agent;
use crate::cells::{RawBigInt, RawObject, RawString, Symbol};
use crate::gc::Raw;
use crate::object::NamedProperties;
use crate::string::StringOps;

/// The canonical form of a key, with -0 as 0 and integers boxed as such. Two canonical keys are equal if their bits
/// are, or if they are equal strings or BigInts.
#[inline(always)]
pub fn canonical(key: Raw) -> Raw {
    match key.as_number() {
        Some(number) if key.as_int().is_none() => Raw::number(number + 0.0),
        _ => key,
    }
}

#[inline(always)]
fn scramble(bits: u64) -> u32 {
    let product = u128::from(bits) * 0x9E37_79B9_7F4A_7C15;
    (((product >> 64) as u64 ^ product as u64) >> 33) as u32 ^ (product >> 64) as u32 >> 1
}

/// The hash of a canonical key, or `None` for an object without an identity hash, which cannot be in any table.
#[inline(always)]
pub fn known_hash<'h>(key: Raw<'h>, agent: &'h Agent) -> Option<u32> {
    if let Some(object) = key.cast::<RawObject>() {
        return object.known_identity_hash();
    }
    Some(if let Some(string) = key.cast::<RawString>() {
        string.hash(agent)
    } else if let Some(symbol) = key.cast::<Symbol>() {
        // The symbol registry looks its symbols up by their text.
        let text = symbol.description().get().filter(|_| symbol.is_registered().get());
        text.map_or_else(|| scramble(symbol.atom().get().into()), |text| text.hash(agent))
    } else if let Some(bigint) = key.cast::<RawBigInt>() {
        bigint.digits().iter().fold(0, |hash, digit| scramble(digit.wrapping_add(hash.into())))
    } else {
        scramble(key.bits())
    })
}

#[inline(always)]
pub fn hash<'h>(key: Raw<'h>, agent: &'h Agent) -> u32 {
    known_hash(key, agent).unwrap_or_else(|| key.expect::<RawObject>().identity_hash(agent))
}
