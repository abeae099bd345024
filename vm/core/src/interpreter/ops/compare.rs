//! Comparisons and jumps.
use super::arithmetic::ints;
use super::require;
use crate::builtins::function;
use crate::heap::raw::NUMBER_TAG;
use crate::heap::{ArrayObject, Heap, Kind, Raw, RawObject, RawString, Value, flags};
use crate::interpreter::caches::{Answer, Site};
use crate::interpreter::dispatch::{Flow, Machine, Step, branch, count, handlers};
use crate::interpreter::frame::next_index;
use crate::object::Load;
use crate::runtime::operators::{compare, instance_of, loosely_equal};
use crate::runtime::{Js, Vm};
use crate::string::{Units, names};
use pellucid_lang::bytecode::{Instruction, NameIndex, TypeName, op};
use std::cmp::Ordering;

/// Beyond this many equal bytes, a call to `memcmp` is quicker.
const MAX_COMPARED_IN_PLACE: usize = 16;

#[derive(Clone, Copy)]
enum Relation {
    Equal,
    StrictEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

impl Relation {
    #[inline(always)]
    fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        match self {
            Relation::Equal | Relation::StrictEqual => a == b,
            Relation::Less => a < b,
            Relation::LessEqual => a <= b,
            Relation::Greater => a > b,
            Relation::GreaterEqual => a >= b,
        }
    }

    #[inline(always)]
    fn fast(self, a: Raw, b: Raw) -> Option<bool> {
        let is_equality = matches!(self, Relation::Equal | Relation::StrictEqual);
        if is_equality && (a.bits() | b.bits()) & NUMBER_TAG == 0 {
            // Objects and constants, whose tags are 0 and 2, equal only themselves.
            let has_no_contents =
                if matches!(self, Relation::Equal) { (a.bits() | b.bits()) & 7 == 0 } else { a.bits() & 5 == 0 };
            return if a == b { Some(true) } else { require(has_no_contents).map(|()| false) };
        }
        let (a, b) = ints(a, b)?;
        Some(self.holds(a, b))
    }

    #[inline(always)]
    fn second(self, a: Raw, b: Raw) -> Option<bool> {
        if let (Some(a), Some(b)) = (a.as_number(), b.as_number()) {
            return Some(self.holds(a, b));
        }
        match (self, a.cast::<RawString>(), b.cast::<RawString>()) {
            (Relation::Equal | Relation::StrictEqual, Some(a), Some(b)) => same_text(a, b),
            (_, Some(a), Some(b)) => {
                let (a, b) = (a.flat_units()?, b.flat_units()?);
                let (first_a, first_b) = (a.get(0)?, b.get(0)?);
                require(first_a != first_b || a.len() == 1 && b.len() == 1)?;
                Some(self.holds(first_a, first_b))
            }
            (Relation::StrictEqual, ..) => require(!a.is_bigint()).map(|()| a == b),
            (Relation::Equal, ..) if a.is_nullish() || b.is_nullish() => Some(a.is_nullish() && b.is_nullish()),
            (Relation::Equal, ..) if a.is_boolean() && b.is_boolean() => Some(a == b),
            _ => None,
        }
    }

    #[inline(always)]
    fn slow(self, a: &Value, b: &Value, vm: &mut Vm) -> Js<bool> {
        match self {
            Relation::Equal => loosely_equal(a, b, vm),
            Relation::StrictEqual => Ok(vm.strictly_equal(a.raw(vm), b.raw(vm))),
            _ => Ok(compare(a, b, vm)?.is_some_and(|order| self.holds(order, Ordering::Equal))),
        }
    }
}

/// Whether two strings are equal, if that is quick to tell.
#[inline(always)]
fn same_text(a: RawString, b: RawString) -> Option<bool> {
    if a.len() != b.len() {
        return Some(false);
    }
    if a.known_atom() != 0 && b.known_atom() != 0 {
        return Some(a.known_atom() == b.known_atom());
    }
    let (Units::Latin1(a), Units::Latin1(b)) = (a.flat_units()?, b.flat_units()?) else { return None };
    let mut index = 0;
    while index < a.len() && index < b.len() {
        if a[index] != b[index] {
            return Some(false);
        }
        require(index < MAX_COMPARED_IN_PLACE)?;
        index = next_index(index);
    }
    Some(true)
}

macro_rules! comparisons {
    ($($relation:ident $expected:literal: $($value:ident)?, $jump:ident, $jump_int:ident;)*) => {$(
        handlers! { |op, at, vm|
            $($value
                fast { at.put(op.dst, Relation::$relation.fast(at.get(op.a), at.get(op.b))? == $expected) }
                second { at.put(op.dst, Relation::$relation.second(at.get(op.a), at.get(op.b))? == $expected) }
                slow { at.put(op.dst, Relation::$relation.slow(at.value(op.a), at.value(op.b), vm)? == $expected) };
            )?
            $jump
                fast { Some(branch(Relation::$relation.fast(at.get(op.a), at.get(op.b))? == $expected, op.target)) }
                second { Some(branch(Relation::$relation.second(at.get(op.a), at.get(op.b))? == $expected, op.target)) }
                slow { Ok(branch(Relation::$relation.slow(at.value(op.a), at.value(op.b), vm)? == $expected, op.target)) };
            $jump_int
                fast { Some(branch(Relation::$relation.holds(at.get(op.a).as_int()?, op.b) == $expected, op.target)) }
                second { Some(branch(Relation::$relation.second(at.get(op.a), Raw::int(op.b))? == $expected, op.target)) }
                slow { Ok(branch(Relation::$relation.slow(at.value(op.a), &op.b.into(), vm)? == $expected, op.target)) };
        }
    )*};
}

comparisons! {
    Equal true: Equal, JumpIfEqual, JumpIfEqualInt;
    Equal false: NotEqual, JumpIfNotEqual, JumpIfNotEqualInt;
    StrictEqual true: StrictEqual, JumpIfStrictEqual, JumpIfStrictEqualInt;
    StrictEqual false: StrictNotEqual, JumpIfStrictNotEqual, JumpIfStrictNotEqualInt;
    Less true: Less, JumpIfLess, JumpIfLessInt;
    Less false: , JumpIfNotLess, JumpIfNotLessInt;
    LessEqual true: LessEqual, JumpIfLessEqual, JumpIfLessEqualInt;
    LessEqual false: , JumpIfNotLessEqual, JumpIfNotLessEqualInt;
    Greater true: Greater, JumpIfGreater, JumpIfGreaterInt;
    Greater false: , JumpIfNotGreater, JumpIfNotGreaterInt;
    GreaterEqual true: GreaterEqual, JumpIfGreaterEqual, JumpIfGreaterEqualInt;
    GreaterEqual false: , JumpIfNotGreaterEqual, JumpIfNotGreaterEqualInt;
}

#[inline(always)]
fn has_type(value: Raw, name: TypeName) -> bool {
    let is_function = || value.cast::<RawObject>().is_some_and(|object| object.has_flag(flags::CALLABLE));
    match name {
        TypeName::Undefined => value.is_undefined(),
        TypeName::Object => value.is_null() || value.is_object() && !is_function(),
        TypeName::Boolean => value.is_boolean(),
        TypeName::Number => value.is_number(),
        TypeName::String => value.is_string(),
        TypeName::Symbol => value.is_symbol(),
        TypeName::BigInt => value.is_bigint(),
        TypeName::Function => is_function(),
    }
}

#[inline(always)]
fn is_text(value: Raw, text: NameIndex) -> Option<bool> {
    let Some(string) = value.cast::<RawString>() else { return Some(false) };
    require(string.known_atom() != 0).map(|()| string.known_atom() == text.0)
}

#[inline(always)]
fn is_text_at_a_glance(at: Machine, value: Raw, text: NameIndex) -> Option<bool> {
    same_text(value.cast()?, at.heap.atoms.cells.get(text.0).cast()?)
}

fn is_text_in_full<'h>(value: Raw<'h>, text: NameIndex, heap: &'h Heap) -> bool {
    let (string, literal) = (value.expect::<RawString>(), heap.atom_string(text.0));
    let is_same = string.equals(literal, heap);
    if is_same {
        string.remember_identity(literal.known_hash(), text.0);
    }
    is_same
}

macro_rules! tests {
    (|$op:ident, $value:ident| $($taken:ident, $not_taken:ident: $test:expr;)*) => {
        handlers! { |$op, at, vm| $(
            $taken fast { let $value = at.get($op.value); Some(branch($test, $op.target)) };
            $not_taken fast { let $value = at.get($op.value); Some(branch(!$test, $op.target)) };
        )* }
    };
}

tests! { |op, value|
    JumpIfTrue, JumpIfFalse: value.to_boolean();
    JumpIfUndefined, JumpIfNotUndefined: value.is_undefined();
    JumpIfNull, JumpIfNotNull: value.is_null();
    JumpIfNullish, JumpIfNotNullish: value.is_nullish();
    JumpIfTypeOf, JumpIfNotTypeOf: has_type(value, op.name);
}

#[inline(always)]
fn switch(at: Machine, op: op::Switch, value: i32) -> Flow {
    let case = i64::from(value) - i64::from(op.low);
    if case as u64 >= op.count.into() {
        return Flow::Jump(op.target);
    }
    let jump = at.pc.plus(op::Switch::UNITS + case as usize * op::JumpUncounted::UNITS);
    Flow::Goto(jump.jump(jump.read::<op::JumpUncounted>().target), at.fp)
}

/// Remembers where a function with the standard `@@hasInstance` keeps its `prototype`.
fn learn_instance_of(at: Step, constructor: Raw, heap: &Heap) -> Option<()> {
    let site = Site::of::<op::InstanceOf>(at.pc);
    let function = constructor
        .cast::<RawObject>()
        .filter(|it| it.has_flag(flags::CALLABLE) && it.kind() != Kind::BoundFunction)?;
    let prototype = function.plan_load(names::prototype, heap)?;
    let Load::Inherited(method) = function.plan_load(names::symbol_has_instance, heap)? else { return None };
    require(
        matches!(prototype, Load::Own { is_accessor: false, .. }) && heap.is_intrinsic(method, &function::HAS_INSTANCE),
    )?;
    let (answer, dependency) = (Answer::of_load(prototype)?, names::symbol_has_instance.atom());
    function.note_cached(heap);
    heap.caches.loads.fill(function.shape(), INSTANCE_OF_KEY, answer, dependency, heap);
    if !site.tolerates_miss() {
        heap.fill_site(site, at.fp, function.shape(), answer, dependency);
    }
    Some(())
}

/// Stands for `instanceof` in the shared table, in place of an atom.
const INSTANCE_OF_KEY: u32 = u32::MAX;

handlers! { |op, at, vm|
    Jump fast { Some(Flow::Jump(op.target)) };
    JumpUncounted fast { Some(Flow::Jump(op.target)) };
    CountLoop fast {
        count(&at.fp.code().loops, 1);
        Some(Flow::Next)
    };
    JumpIfText
        fast { Some(branch(is_text(at.get(op.value), op.text)?, op.target)) }
        second { Some(branch(is_text_at_a_glance(at, at.get(op.value), op.text)?, op.target)) }
        slow { Ok(branch(is_text_in_full(at.fp.get(op.value), op.text, vm), op.target)) };
    JumpIfNotText
        fast { Some(branch(!is_text(at.get(op.value), op.text)?, op.target)) }
        second { Some(branch(!is_text_at_a_glance(at, at.get(op.value), op.text)?, op.target)) }
        slow { Ok(branch(!is_text_in_full(at.fp.get(op.value), op.text, vm), op.target)) };
    Switch
        fast { Some(switch(at, op, at.get(op.value).as_int()?)) }
        second {
            let whole = at.get(op.value).as_number().filter(|&number| f64::from(number as i32) == number);
            Some(whole.map_or(Flow::Jump(op.target), |number| switch(at, op, number as i32)))
        };
    InstanceOf
        fast {
            let (function, site) = (at.get(op.constructor).cast::<RawObject>()?, Site::of::<op::InstanceOf>(at.pc));
            let answer = if site.shape() == function.shape() { site.answer() } else { at.heap.caches.loads.find(function.shape(), INSTANCE_OF_KEY)? };
            let (prototype, mut current) = (answer.load(function), at.get(op.value));
            require(prototype.is_object())?;
            while let Some(object) = current.cast::<RawObject>() {
                require(object.kind() != Kind::ProxyObject)?;
                current = at.heap.shapes.prototypes.get(object.shape().0);
                if current == prototype {
                    return at.put(op.dst, true);
                }
            }
            at.put(op.dst, false)
        }
        slow {
            learn_instance_of(at, at.fp.get(op.constructor), vm);
            at.put(op.dst, instance_of(at.value(op.value), at.value(op.constructor), vm)?)
        };
    In
        fast {
            let elements = at.get(op.object).cast::<ArrayObject>()?.elements().get();
            require(!elements.get(at.get(op.key).as_int()? as usize).is_empty())?;
            at.put(op.dst, true)
        }
        slow {
            let Some(object) = at.value(op.object).as_object() else {
                let (key, object) = (vm.describe(at.fp.get(op.key)), vm.describe(at.fp.get(op.object)));
                return Err(vm.type_error(format!("Cannot use 'in' operator to search for '{key}' in {object}")));
            };
            at.put(op.dst, object.has(&at.value(op.key).to_key(vm)?, vm)?)
        };
}
