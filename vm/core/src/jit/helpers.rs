//! Functions that machine code calls without writing its frames. None collects, runs a script or throws: one that would
//! have to gives an empty value, and the code then exits. Each is passed values of the types that it names.
use crate::agent::Agent;
use crate::cells::{Accessor, ArrayObject, Key, MAX_STRING_LENGTH, Place, ProxyObject, RawObject, RawString};
use crate::gc::{List, Raw};
use crate::object::{
    ArrayOps, CachedAccess, Equality, KeyConversions, PrimitiveStrings, RawConversions, wrap_to_int32,
};
use crate::string::{Interning, Ropes, StringOps, Strings};
use crate::upcalls::Vm;

/// A store beyond the end keeps an array dense up to this index, however thin it is.
const ALWAYS_DENSE: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Helper {
    Concat,
    CompareStrings,
    UnitString,
    TypeName,
    IsArray,
    ReserveElements,
    ShrinkElements,
    ReserveSlot,
    SwitchKey,
}

impl Helper {
    pub fn address(self) -> *const () {
        match self {
            Helper::Concat => concat as _,
            Helper::CompareStrings => compare_strings as _,
            Helper::UnitString => unit_string as _,
            Helper::TypeName => type_name as _,
            Helper::IsArray => is_array as _,
            Helper::ReserveElements => reserve_elements as _,
            Helper::ShrinkElements => shrink_elements as _,
            Helper::ReserveSlot => reserve_slot as _,
            Helper::SwitchKey => switch_key as _,
        }
    }
}

extern "C" fn concat<'h>(a: Raw<'h>, b: Raw<'h>, vm: &'h Vm) -> Raw<'h> {
    let joined = || {
        let (a, b) = (vm.primitive_string(a)?, vm.primitive_string(b)?);
        let length = a.len() + b.len();
        let fits = length < 1024 || length <= MAX_STRING_LENGTH && vm.could_hold(2 * length + 64);
        fits.then(|| a.concat(b, vm).ok())?
    };
    vm.join_with_integer(a, b).or_else(joined).map_or(Raw::EMPTY, RawString::raw)
}

extern "C" fn compare_strings<'h>(a: RawString<'h>, b: RawString<'h>, vm: &'h Vm) -> i32 {
    a.units(vm).compare(b.units(vm)) as i32
}

extern "C" fn unit_string(unit: u32, _: u64, vm: &Vm) -> RawString<'_> {
    vm.unit_string(unit as u16)
}

extern "C" fn type_name<'h>(value: Raw<'h>, _: u64, vm: &'h Vm) -> Raw<'h> {
    value.type_name().to_raw(vm)
}

extern "C" fn is_array(value: Raw) -> Raw {
    if value.cast::<ProxyObject>().is_some() { Raw::EMPTY } else { Raw::boolean(value.cast::<ArrayObject>().is_some()) }
}

/// The elements of a simple array, with room for this index.
extern "C" fn reserve_elements<'h>(array: ArrayObject<'h>, index: u32, vm: &'h Vm) -> Raw<'h> {
    let (index, capacity) = (index as usize, array.elements().get().len());
    let is_dense = index <= ALWAYS_DENSE || index == array.len() && index == capacity;
    let wanted = ArrayObject::capacity_for(index + 1);
    let fits = is_dense && wanted < 1 << 26 && vm.could_hold(8 * wanted + 64);
    fits.then(|| array.reserve(index + 1, vm).ok()).flatten().map_or(Raw::EMPTY, unshared)
}

extern "C" fn shrink_elements<'h>(array: ArrayObject<'h>, length: u32, vm: &'h Vm) {
    array.elements().set(array.elements().get().copy(0, length as usize, vm), vm);
}

/// The object's out-of-line list, with room for this index.
extern "C" fn reserve_slot<'h>(object: RawObject<'h>, index: u32, vm: &'h Vm) -> Raw<'h> {
    object.make_slot(Place::OutOfLine(index as usize), vm);
    object.out_of_line_list().map_or(Raw::EMPTY, unshared)
}

/// Machine code forgets a list at its next call, so this does not count as a reference to a large one.
fn unshared(list: List<'_>) -> Raw<'_> {
    // SAFETY: the bits are those of a live list.
    unsafe { Raw::from_bits(list.address() as u64 + crate::gc::raw::CELL_TAG) }
}

/// The value as an integer, or else one that no case from `low` on has.
extern "C" fn switch_key(value: Raw, low: i32) -> i32 {
    value.as_number().filter(|&number| f64::from(number as i32) == number).map_or(low.wrapping_sub(1), |it| it as i32)
}

/// `ToNumber` as the bits of a double, for undefined, null and booleans. It is empty for anything else.
pub extern "C" fn oddball_to_float(value: Raw) -> u64 {
    match value {
        Raw::UNDEFINED => f64::NAN.to_bits(),
        Raw::NULL | Raw::FALSE => 0f64.to_bits(),
        Raw::TRUE => 1f64.to_bits(),
        _ => Raw::EMPTY.bits(),
    }
}

pub extern "C" fn truncate(bits: u64) -> i32 {
    wrap_to_int32(f64::from_bits(bits))
}

pub extern "C" fn is_truthy(value: Raw) -> bool {
    value.to_boolean()
}

pub extern "C" fn strictly_equal<'h>(a: Raw<'h>, b: Raw<'h>, vm: &'h Vm) -> bool {
    vm.strictly_equal(a, b)
}

pub extern "C" fn is_text<'h>(string: RawString<'h>, atom: u32, vm: &'h Vm) -> bool {
    let literal = vm.atom_string(atom);
    let is_same = string.equals(literal, vm);
    if is_same {
        string.remember_identity(literal.known_hash(), atom, &vm.atoms);
    }
    is_same
}

pub extern "C" fn char_code<'h>(string: RawString<'h>, index: u32, vm: &'h Vm) -> u32 {
    string.units(vm).get(index as usize).map_or(0, u32::from)
}

/// It declines if filling the cache has changed a shape, since the caller may know the old one.
pub extern "C" fn load_named<'h>(object: RawObject<'h>, atom: u32, vm: &'h Vm) -> Raw<'h> {
    let before = vm.external_bytes();
    let stored = vm.load_through_cache(object, Key::name(atom));
    stored.filter(|it| it.cast::<Accessor>().is_none() && vm.external_bytes() == before).unwrap_or(Raw::EMPTY)
}

/// # Safety
/// The memory must hold a whole cell of this size before anything else looks at the heap.
pub unsafe extern "C" fn allocate(words: usize, _: u64, vm: &Vm) -> *mut u64 {
    // SAFETY: passed on from the caller.
    unsafe { Agent::as_ref(vm).allocate(words) }
}

/// # Safety
/// The slot must be in an old cell, and have a value that needs the barrier.
pub unsafe extern "C" fn remember(slot: *mut u64, _: u64, vm: &Vm) {
    // SAFETY: passed on from the caller.
    unsafe { vm.remember(slot) }
}

/// # Safety
/// `function` must be the address of a `Formula`'s function, which is binary if `is_binary` says so.
pub unsafe extern "C" fn apply_formula(function: *const (), is_binary: bool, _: u64, _: u64, a: f64, b: f64) -> u64 {
    // SAFETY: passed on from the caller.
    let result = unsafe {
        if is_binary {
            std::mem::transmute::<*const (), fn(f64, f64) -> f64>(function)(a, b)
        } else {
            std::mem::transmute::<*const (), fn(f64) -> f64>(function)(a)
        }
    };
    if result.is_nan() { f64::NAN } else { result }.to_bits()
}
