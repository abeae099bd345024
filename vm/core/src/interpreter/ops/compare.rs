//! Instructions for comparisons and jumps.
use super::arithmetic::ints;
use super::elements::known_atom;
use super::require;
use crate::abstract_ops::operators::{compare, instance_of, loosely_equal};
use crate::agent::{Agent, Completion};
use crate::cells::{ArrayObject, AsObject, Kind, RawObject, RawString, Units, flags, names};
use crate::code::{CacheHit, Load, presence_of};
use crate::gc::raw::NUMBER_TAG;
use crate::gc::{Raw, Value};
use crate::interpreter::dispatch::{Execute, Flow, branch};
use crate::interpreter::step::{FastStep, Step, next_index};
use crate::object::{
    CachePlanning, CachedAccess, Conversions, Describing, Equality, Instantiating, InternalMethods, RawConversions,
};
use crate::realm::Intrinsic;
use crate::string::{Interning, StringOps};
use crate::upcalls::Vm;
use pellucid_lang::bytecode::{Instruction, NameIndex, TypeName, op};
use std::cmp::Ordering;

/// The fast path compares at most about this many bytes. Beyond that, a call to `memcmp` is faster.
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
    fn slow(self, a: &Value, b: &Value, vm: &mut Vm) -> Completion<bool> {
        match self {
            Relation::Equal => loosely_equal(a, b, vm),
            Relation::StrictEqual => Ok(vm.strictly_equal(a.raw(vm), b.raw(vm))),
            _ => Ok(compare(a, b, vm)?.is_some_and(|order| self.holds(order, Ordering::Equal))),
        }
    }
}

/// Whether two strings are equal, or `None` if that needs the slow path.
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
        $(impl Execute for op::$value {
            const HAS_SECOND: bool = true;

            #[inline(always)]
            fn fast(self, at: FastStep) -> Option<Flow> {
                at.put(self.dst, Relation::$relation.fast(at.get(self.a), at.get(self.b))? == $expected)
            }

            #[inline(always)]
            fn second(self, at: FastStep) -> Option<Flow> {
                at.put(self.dst, Relation::$relation.second(at.get(self.a), at.get(self.b))? == $expected)
            }

            fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
                at.put(self.dst, Relation::$relation.slow(at.value(self.a), at.value(self.b), vm)? == $expected, vm)
            }
        })?

        impl Execute for op::$jump {
            const HAS_SECOND: bool = true;

            #[inline(always)]
            fn fast(self, at: FastStep) -> Option<Flow> {
                Some(branch(Relation::$relation.fast(at.get(self.a), at.get(self.b))? == $expected, self.target))
            }

            #[inline(always)]
            fn second(self, at: FastStep) -> Option<Flow> {
                Some(branch(Relation::$relation.second(at.get(self.a), at.get(self.b))? == $expected, self.target))
            }

            fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
                let holds = Relation::$relation.slow(at.value(self.a), at.value(self.b), vm)?;
                Ok(branch(holds == $expected, self.target))
            }
        }

        impl Execute for op::$jump_int {
            const HAS_SECOND: bool = true;

            #[inline(always)]
            fn fast(self, at: FastStep) -> Option<Flow> {
                Some(branch(Relation::$relation.holds(at.get(self.a).as_int()?, self.b) == $expected, self.target))
            }

            #[inline(always)]
            fn second(self, at: FastStep) -> Option<Flow> {
                Some(branch(Relation::$relation.second(at.get(self.a), Raw::int(self.b))? == $expected, self.target))
            }

            fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
                let holds = Relation::$relation.slow(at.value(self.a), &self.b.into(), vm)?;
                Ok(branch(holds == $expected, self.target))
            }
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
fn is_text_without_atom(at: FastStep, value: Raw, text: NameIndex) -> Option<bool> {
    same_text(value.cast()?, at.agent.atoms.cells.get(text.0).cast()?)
}

fn is_text_in_full<'h>(value: Raw<'h>, text: NameIndex, agent: &'h Agent) -> bool {
    let (string, literal) = (value.expect::<RawString>(), agent.atom_string(text.0));
    let is_same = string.equals(literal, agent);
    if is_same {
        string.remember_identity(literal.known_hash(), text.0, &agent.atoms);
    }
    is_same
}

macro_rules! tests {
    (|$op:ident, $value:ident| $($taken:ident, $not_taken:ident: $test:expr;)*) => {$(
        impl Execute for op::$taken {
            #[inline(always)]
            fn fast(self, at: FastStep) -> Option<Flow> {
                let ($op, $value) = (self, at.get(self.value));
                Some(branch($test, $op.target))
            }
        }

        impl Execute for op::$not_taken {
            #[inline(always)]
            fn fast(self, at: FastStep) -> Option<Flow> {
                let ($op, $value) = (self, at.get(self.value));
                Some(branch(!$test, $op.target))
            }
        }
    )*};
}

tests! { |op, value|
    JumpIfTrue, JumpIfFalse: value.to_boolean();
    JumpIfUndefined, JumpIfNotUndefined: value.is_undefined();
    JumpIfNull, JumpIfNotNull: value.is_null();
    JumpIfNullish, JumpIfNotNullish: value.is_nullish();
    JumpIfTypeOf, JumpIfNotTypeOf: has_type(value, op.name);
}

#[inline(always)]
fn switch(at: FastStep, op: op::Switch, value: i32) -> Flow {
    let case = i64::from(value) - i64::from(op.low);
    if case as u64 >= op.count.into() {
        return Flow::Jump(op.target);
    }
    let jump = at.step().skip(op::Switch::UNITS + case as usize * op::JumpUncounted::UNITS);
    Flow::Goto(jump.jump(jump.read::<op::JumpUncounted>().target))
}

/// Caches the slot of `prototype` for a function that has the standard `@@hasInstance`.
fn resolve_instance_of<'h>(at: Step, constructor: Raw<'h>, agent: &'h Agent) -> Option<()> {
    let site = at.with(agent).cache::<op::InstanceOf>();
    let function = constructor
        .cast::<RawObject>()
        .filter(|it| it.has_flag(flags::CALLABLE) && it.kind() != Kind::BoundFunction)?;
    let prototype = function.plan_load(names::prototype, agent)?;
    let Load::Inherited(method) = function.plan_load(names::symbol_has_instance, agent)? else { return None };
    require(
        matches!(prototype, Load::Own { is_accessor: false, .. })
            && agent.is_intrinsic(method, Intrinsic::HasInstance.builtin()),
    )?;
    let (hit, dependency) = (CacheHit::of_load(function, prototype, &agent.shapes)?, names::symbol_has_instance.atom());
    function.note_cached(agent);
    agent.caches.fill_load(hit, INSTANCE_OF_KEY, dependency, agent);
    if !site.tolerates_miss() {
        site.fill(hit, dependency, &agent.caches, agent);
    }
    Some(())
}

/// Stands for `instanceof` in the megamorphic cache, in place of an atom.
const INSTANCE_OF_KEY: u32 = u32::MAX;

impl Execute for op::Jump {
    #[inline(always)]
    fn fast(self, _: FastStep) -> Option<Flow> {
        Some(Flow::Jump(self.target))
    }
}

impl Execute for op::JumpUncounted {
    #[inline(always)]
    fn fast(self, _: FastStep) -> Option<Flow> {
        Some(Flow::Jump(self.target))
    }
}

impl Execute for op::CountLoop {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        at.code().loops.update(|loops| loops + 1);
        Some(Flow::Next)
    }
}

impl Execute for op::JumpIfText {
    const HAS_SECOND: bool = true;

    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        Some(branch(is_text(at.get(self.value), self.text)?, self.target))
    }

    #[inline(always)]
    fn second(self, at: FastStep) -> Option<Flow> {
        Some(branch(is_text_without_atom(at, at.get(self.value), self.text)?, self.target))
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        Ok(branch(is_text_in_full(at.get(self.value, vm), self.text, vm), self.target))
    }
}

impl Execute for op::JumpIfNotText {
    const HAS_SECOND: bool = true;

    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        Some(branch(!is_text(at.get(self.value), self.text)?, self.target))
    }

    #[inline(always)]
    fn second(self, at: FastStep) -> Option<Flow> {
        Some(branch(!is_text_without_atom(at, at.get(self.value), self.text)?, self.target))
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        Ok(branch(!is_text_in_full(at.get(self.value, vm), self.text, vm), self.target))
    }
}

impl Execute for op::Switch {
    const HAS_SECOND: bool = true;

    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        Some(switch(at, self, at.get(self.value).as_int()?))
    }

    #[inline(always)]
    fn second(self, at: FastStep) -> Option<Flow> {
        let whole = at.get(self.value).as_number().filter(|&number| f64::from(number as i32) == number);
        Some(whole.map_or(Flow::Jump(self.target), |number| switch(at, self, number as i32)))
    }
}

impl Execute for op::InstanceOf {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        let (function, site) = (at.get(self.constructor).cast::<RawObject>()?, at.cache::<op::InstanceOf>());
        let hit = match site.find(function) {
            Some(hit) => hit,
            None => at.agent.caches.find_load(function, INSTANCE_OF_KEY)?,
        };
        let (prototype, mut current) = (hit.load()?, at.get(self.value));
        require(prototype.is_object())?;
        while let Some(object) = current.cast::<RawObject>() {
            require(object.kind() != Kind::ProxyObject)?;
            current = at.agent.shapes.prototypes.get(object.shape().0);
            if current == prototype {
                return at.put(self.dst, true);
            }
        }
        at.put(self.dst, false)
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        resolve_instance_of(at, at.get(self.constructor, vm), vm);
        at.put(self.dst, instance_of(at.value(self.value), at.value(self.constructor), vm)?, vm)
    }
}

impl Execute for op::In {
    const HAS_SECOND: bool = true;

    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        let elements = at.get(self.object).cast::<ArrayObject>()?.elements().get();
        require(!elements.get(at.get(self.key).as_int()? as usize).is_empty())?;
        at.put(self.dst, true)
    }

    #[inline(always)]
    fn second(self, at: FastStep) -> Option<Flow> {
        let (object, atom) = (at.get(self.object).cast::<RawObject>()?, known_atom(at.get(self.key))?);
        at.put(self.dst, at.agent.caches.find_load(object, presence_of(atom))?.load()?)
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        let Some(object) = at.value(self.object).as_object() else {
            let (key, object) = (vm.describe(at.get(self.key, vm)), vm.describe(at.get(self.object, vm)));
            return Err(vm.type_error(format!("Cannot use 'in' operator to search for '{key}' in {object}")));
        };
        // Only a name that was already known is cached, since each computed one would push another entry out.
        let is_known = known_atom(at.get(self.key, vm)).is_some_and(|atom| atom != 0);
        let key = at.value(self.key).to_key(vm)?;
        let cached = if is_known { vm.resolve_presence(object.raw(vm), key.key()) } else { None };
        at.put(self.dst, cached.map_or_else(|| object.has(&key, vm), Ok)?, vm)
    }
}
