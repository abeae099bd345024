//! Tests of values, for guards, branches and booleans.
use super::Builder;
use crate::cells::{Key, RawString, ShapeId, flags, names};
use crate::gc::Raw;
use crate::jit::helpers::Helper;
use crate::jit::ir::{Comparison, Condition, NodeId, Op, Repr};
use crate::jit::operands::{Compare, Relation};
use crate::jit::types::Type;
use crate::object::RawConversions;
use crate::string::Interning;
use pellucid_lang::bytecode::TypeName;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Test {
    Known(bool),
    /// Whether the condition has this outcome for the inputs.
    Is(Condition, [NodeId; 2], bool),
}

impl Test {
    pub fn is(self, expected: bool) -> Test {
        match self {
            Test::Known(holds) => Test::Known(holds == expected),
            Test::Is(condition, inputs, outcome) => Test::Is(condition, inputs, outcome == expected),
        }
    }
}

impl std::ops::Not for Test {
    type Output = Test;
    fn not(self) -> Test {
        self.is(false)
    }
}

fn holds<T: PartialOrd>(comparison: Comparison, a: T, b: T) -> bool {
    match comparison {
        Comparison::Equal => a == b,
        Comparison::Less | Comparison::Below => a < b,
        Comparison::LessEqual => a <= b,
        Comparison::Greater => a > b,
        Comparison::GreaterEqual => a >= b,
    }
}

impl Builder<'_> {
    fn test(&self, condition: Condition, inputs: [NodeId; 2]) -> Test {
        let is_known = |outcome: &bool| self.state.find(Op::Guard(condition, *outcome), inputs, false).is_some();
        [true, false].into_iter().find(is_known).map_or(Test::Is(condition, inputs, true), Test::Known)
    }

    /// Notes that a test holds from here on.
    pub(super) fn assume(&mut self, test: Test) {
        let Test::Is(condition, inputs @ [a, b], outcome) = test else { return };
        match (condition, outcome) {
            (Condition::HasType(types), _) => return self.narrow(a, if outcome { types } else { Type::ANY - types }),
            (Condition::HasShape(shapes), true) => {
                let kinds = shapes.into_iter().filter_map(|shape| self.agent.shapes.layout(ShapeId(shape)));
                self.narrow(a, kinds.fold(Type::NONE, |types, (kind, _)| types | Type::of_kind(kind)));
            }
            (Condition::HasShape(_) | Condition::Countdown, _) => return,
            (Condition::Identical, true) => self.narrow(a, self.type_of(b)),
            (Condition::Truthy, true) => self.narrow(a, Type::ANY - Type::NULLISH),
            (Condition::Truthy, false) => self.narrow(a, Type::ANY - Type::OBJECT),
            (Condition::IsText(..), true) => self.narrow(a, Type::STRING),
            _ => {}
        }
        self.state.learn(Op::Guard(condition, outcome), inputs, true, a);
    }

    pub(super) fn boolean(&mut self, test: Test) -> NodeId {
        match test {
            Test::Known(holds) => self.value(Raw::boolean(holds)),
            Test::Is(condition, inputs, outcome) => {
                self.add(Op::Test(condition, outcome), &inputs, Repr::Tagged, Type::BOOLEAN)
            }
        }
    }

    pub(super) fn has_type(&self, value: NodeId, types: Type) -> Test {
        match self.type_of(value) {
            known if known.is_only(types) => Test::Known(true),
            known if !known.may_be(types) => Test::Known(false),
            _ => Test::Is(Condition::HasType(types), [value, NodeId::NONE], true),
        }
    }

    /// It fails for a value that is no object.
    pub(super) fn has_flags(&self, value: NodeId, flags: u8) -> Test {
        let is_clear =
            self.state.find(Op::Guard(Condition::HasFlags(u8::MAX), false), [value, NodeId::NONE], false).is_some();
        if is_clear || !self.type_of(value).may_be(Type::OBJECT) {
            return Test::Known(false);
        }
        self.test(Condition::HasFlags(flags), [value, NodeId::NONE])
    }

    pub(super) fn has_shape(&mut self, value: NodeId, shapes: &[ShapeId]) -> Test {
        shapes.iter().for_each(|&shape| self.rely_on_shape(shape));
        let listed = std::array::from_fn(|index| shapes.get(index).map_or(0, |shape| shape.0));
        match self.state.shapes_of(value) {
            Some(known) if known.iter().all(|&shape| shape == 0 || listed.contains(&shape)) => Test::Known(true),
            _ if shapes.is_empty() || !self.type_of(value).may_be(Type::OBJECT) => Test::Known(false),
            _ => Test::Is(Condition::HasShape(listed), [value, NodeId::NONE], true),
        }
    }

    /// One of the two must be no number.
    pub(super) fn identical(&mut self, a: NodeId, b: NodeId) -> Test {
        if a == b || self.is_constant(a) && self.is_constant(b) || !self.type_of(a).may_be(self.type_of(b)) {
            return Test::Known(a == b);
        }
        let (a, b) = if self.is_constant(a) { (b, a) } else { (a, b) };
        let inputs = [self.tagged(a), self.tagged(b)];
        self.test(Condition::Identical, inputs)
    }

    pub(super) fn compare_ints(&self, comparison: Comparison, a: NodeId, b: NodeId) -> Test {
        let is_zero = self.known_int(b) == Some(0);
        match (self.known_int(a), self.known_int(b), comparison) {
            (Some(a), Some(b), Comparison::Below) => Test::Known((a as u32) < b as u32),
            (Some(a), Some(b), _) => Test::Known(holds(comparison, a, b)),
            (.., Comparison::GreaterEqual) if is_zero && self.is_never_negative(a) => Test::Known(true),
            _ => self.test(Condition::Int(comparison), [a, b]),
        }
    }

    pub(super) fn truthy(&mut self, value: NodeId, seen: Type) -> Test {
        let (value, known) = (self.unboxed(value), self.type_of(value));
        let (zero, node) = (self.int_constant(0), self.node(value));
        match (node.op, node.repr) {
            _ if known.is_only(Type::OBJECT | Type::SYMBOL) => Test::Known(true),
            _ if known.is_only(Type::NULLISH) => Test::Known(false),
            (Op::Constant(bits), Repr::Tagged) if known == Type::BOOLEAN => Test::Known(bits == Raw::TRUE.bits()),
            (Op::Cell(_), _) => Test::Known(self.known_cell(value).is_some_and(Raw::to_boolean)),
            (
                Op::Test(
                    condition
                    @ (Condition::Int(_) | Condition::Float(_) | Condition::Identical | Condition::HasType(_)),
                    outcome,
                ),
                _,
            ) => Test::Is(condition, [node.inputs[0], node.inputs[1]], outcome),
            (_, Repr::Int) => !self.compare_ints(Comparison::Equal, value, zero),
            (_, Repr::Float) => {
                let inputs = [
                    self.pure(Op::Float(crate::jit::ir::FloatOp::Abs), &[value], Repr::Float),
                    self.float_constant(0.0),
                ];
                self.test(Condition::Float(Comparison::Greater), inputs)
            }
            _ => {
                if seen.is_only(Type::BY_IDENTITY) && !self.has_failed() && known.may_be(Type::BY_IDENTITY) {
                    self.guard_type(value, Type::BY_IDENTITY);
                }
                self.test(Condition::Truthy, [value, NodeId::NONE])
            }
        }
    }

    /// Whether both tests hold. `second` is built only where the first does.
    fn both(&mut self, first: Test, second: impl FnOnce(&mut Self) -> Test) -> Test {
        let ([holds, fails], mut edges) = (self.branch(first), Vec::new());
        if fails.is_none() {
            self.resume(holds);
            return second(self);
        }
        if self.resume(holds) {
            let test = second(self);
            let value = self.boolean(test);
            edges.extend(self.take_edge_with(value));
        }
        self.resume(fails);
        let value = self.value(Raw::FALSE);
        edges.extend(self.take_edge_with(value));
        let value = self.merge(edges, None);
        self.truthy(value, Type::NONE)
    }

    pub(super) fn has_type_name(&mut self, value: NodeId, name: TypeName) -> Test {
        let types = match name {
            TypeName::Undefined => Type::UNDEFINED,
            TypeName::Boolean => Type::BOOLEAN,
            TypeName::Number => Type::NUMBER,
            TypeName::String => Type::STRING,
            TypeName::Symbol => Type::SYMBOL,
            TypeName::BigInt => Type::BIGINT,
            TypeName::Function if self.type_of(value) == Type::CLOSURE => return Test::Known(true),
            TypeName::Function => return self.has_flags(value, flags::CALLABLE),
            TypeName::Object => {
                let first = self.has_type(value, Type::OBJECT | Type::NULL);
                return self.both(first, |this| !this.has_flags(value, flags::CALLABLE));
            }
        };
        self.has_type(value, types)
    }

    pub(super) fn type_name(&mut self, value: NodeId) -> NodeId {
        let types = if self.has_failed() { self.type_of(value) } else { self.guess(value, self.feedback().types[0]) };
        let primitives = [
            (Type::NUMBER, names::number),
            (Type::STRING, names::string),
            (Type::BOOLEAN, names::boolean),
            (Type::UNDEFINED, names::undefined),
        ];
        if let Some((all, name)) = primitives.into_iter().find(|it| types.is_only(it.0)) {
            self.guard(self.has_type(value, all));
            return self.value(self.agent.atom_cell(name.atom_unchecked()));
        }
        let boxed = self.tagged(value);
        let named = |key: Key<'static>| move |this: &mut Self| this.value(this.agent.atom_cell(key.atom_unchecked()));
        let of_object = |this: &mut Self| {
            this.choose(!this.has_flags(boxed, flags::CALLABLE), named(names::object), named(names::function))
        };
        self.choose(self.has_type(boxed, Type::OBJECT), of_object, |this| {
            this.helper(Helper::TypeName, &[boxed], Repr::Tagged, Type::STRING)
        })
    }

    pub(super) fn is_text(&mut self, value: NodeId, atom: u32) -> Option<Test> {
        let known =
            self.known_cell(value).and_then(Raw::cast::<RawString>).map(RawString::known_atom).filter(|&it| it != 0);
        match known {
            Some(known) => Some(Test::Known(known == atom)),
            None if !self.type_of(value).may_be(Type::STRING) => Some(Test::Known(false)),
            None if self.mode.is_metered => None,
            None => {
                self.prepare_to_allocate();
                Some(
                    self.test(
                        Condition::IsText(atom, self.agent.atom_string(atom).len() as u32),
                        [value, NodeId::NONE],
                    ),
                )
            }
        }
    }

    fn strictly_equal(&mut self, a: NodeId, b: NodeId) -> Option<Test> {
        if !self.type_of(a).in_either_box().may_be(self.type_of(b)) {
            return Some(Test::Known(false));
        }
        let atom_of = |value: NodeId| {
            self.known_cell(value).and_then(Raw::cast::<RawString>).map(RawString::known_atom).filter(|&it| it != 0)
        };
        if let Some((other, atom)) =
            [(a, b), (b, a)].into_iter().find_map(|(other, text)| Some((other, atom_of(text)?)))
        {
            return self.is_text(other, atom);
        }
        let have_contents = [a, b].iter().all(|&it| self.type_of(it).may_be(Type::STRING | Type::BIGINT));
        if have_contents && self.mode.is_metered {
            return None;
        }
        let inputs = [self.tagged(a), self.tagged(b)];
        self.prepare_to_allocate();
        Some(Test::Is(Condition::StrictlyEqual, inputs, true))
    }

    /// `None` if it is left to the interpreter.
    pub(super) fn compare(&mut self, compare: &Compare) -> Option<Test> {
        const BY_BITS: Type = Type::BY_IDENTITY.with(Type::SYMBOL);
        let ([a, b], seen) = (compare.inputs.map(|input| self.input(input)), self.feedback().types);
        let (first, second) = (self.guess(a, seen[0]), self.guess(b, seen[1]));
        let (both, comparison) =
            (first | second, if let Relation::Order(it) = compare.relation { it } else { Comparison::Equal });
        let is_order = comparison != Comparison::Equal;
        let test = match compare.relation {
            Relation::Strict if self.type_of(a).is_only(BY_BITS) || self.type_of(b).is_only(BY_BITS) => {
                self.identical(a, b)
            }
            Relation::Strict if self.has_failed() => self.strictly_equal(a, b)?,
            _ if self.has_failed() => return None,
            _ if both == Type::INT => {
                let (a, b) = (self.int(a), self.int(b));
                self.compare_ints(comparison, a, b)
            }
            _ if both.is_only(if is_order { Type::NUMBER | Type::ODDBALL } else { Type::NUMBER }) => {
                let inputs = [self.float(a, first), self.float(b, second)];
                match inputs.map(|it| self.known_number(it)) {
                    [Some(a), Some(b)] => Test::Known(holds(comparison, a, b)),
                    _ => self.test(Condition::Float(comparison), inputs),
                }
            }
            Relation::Strict if first.is_only(BY_BITS) || second.is_only(BY_BITS) => {
                let (value, types) = if first.is_only(BY_BITS) { (a, first) } else { (b, second) };
                self.guard_type(value, if types.may_be(Type::SYMBOL) { BY_BITS } else { Type::BY_IDENTITY });
                self.identical(a, b)
            }
            Relation::Strict => self.strictly_equal(a, b)?,
            Relation::Loose if both.is_only(Type::OBJECT) || both == Type::BOOLEAN => {
                let types = if both == Type::BOOLEAN { both } else { Type::OBJECT };
                let (a, b) = (self.guard_type(a, types), self.guard_type(b, types));
                self.identical(a, b)
            }
            Relation::Loose
                if both.is_only(Type::OBJECT | Type::NULLISH)
                    || both.is_only(Type::STRING | Type::NULLISH) && !self.mode.is_metered =>
            {
                let types = if both.may_be(Type::STRING) { Type::STRING } else { Type::OBJECT };
                let types = types | if both.may_be(Type::NULLISH) { Type::NULLISH } else { Type::NONE };
                let (a, b) = (self.guard_type(a, types), self.guard_type(b, types));
                let same = |this: &mut Self| {
                    let test =
                        if types.may_be(Type::STRING) { this.strictly_equal(a, b) } else { Some(this.identical(a, b)) };
                    this.boolean(test.unwrap_or(Test::Known(false)))
                };
                let value = self.choose(!self.has_type(a, Type::NULLISH), same, |this| {
                    this.boolean(this.has_type(b, Type::NULLISH))
                });
                self.truthy(value, Type::NONE)
            }
            Relation::Order(_) if both == Type::STRING && !self.mode.is_metered => {
                let inputs = [self.guard_type(a, both), self.guard_type(b, both)];
                let (order, zero) =
                    (self.helper(Helper::CompareStrings, &inputs, Repr::Int, Type::INT), self.int_constant(0));
                self.compare_ints(comparison, order, zero)
            }
            _ => return None,
        };
        Some(test.is(compare.expected))
    }
}
