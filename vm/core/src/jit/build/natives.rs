//! The built-ins that compiled code carries out in place.
use super::Builder;
use super::calls::{Arguments, Invocation};
use crate::cells::{ArrayObject, NativeFunction};
use crate::gc::Raw;
use crate::jit::feedback::seen;
use crate::jit::helpers::Helper;
use crate::jit::ir::{Comparison, FloatOp, IntOp, Memory, NodeId, Op, Repr};
use crate::jit::layout::{ARRAY_LENGTH, STRING_LENGTH};
use crate::jit::types::Type;
use crate::object::{ArrayOps, FastCall, Formula, Native};
use crate::string::Strings;

impl<'h> Builder<'h> {
    fn argument_values(&mut self, invocation: &Invocation) -> Vec<NodeId> {
        match &invocation.arguments {
            Arguments::InPlace(count) => (1..=*count as i32).map(|word| self.slot(invocation.base + word)).collect(),
            Arguments::Values(values) => values.clone(),
        }
    }

    /// Carries out a call of a built-in, or gives `None`. A call of `call` or `apply` may become one of their function.
    pub(super) fn call_native(&mut self, invocation: &mut Invocation<'h>) -> Option<()> {
        let function = self.known_cell(invocation.callee)?.cast::<NativeFunction>()?;
        let native = function.native().get();
        // An allocation's stack needs the built-in's frame.
        let may_allocate = matches!(native.fast, FastCall::ArrayPush | FastCall::ArrayPop | FastCall::StringCharAt);
        let must_be_called = self.has_failed() || self.mode.is_metered || may_allocate && self.mode.watches_allocations;
        let is_plain = self.agent.is_in_current_realm(function) && !must_be_called;
        (is_plain && (native.fast != FastCall::None || !matches!(native.formula, Formula::None))).then_some(())?;
        let arguments = self.argument_values(invocation);
        if matches!(native.fast, FastCall::FunctionCall | FastCall::FunctionApply) {
            self.forward(native.fast, arguments, invocation);
            return None;
        }
        self.sample();
        let result = self.native_result(native, invocation.this, &arguments)?;
        self.sample_in(Some(invocation.callee));
        self.set(invocation.dst?, result);
        Some(())
    }

    fn forward(&mut self, which: FastCall, arguments: Vec<NodeId>, invocation: &mut Invocation<'h>) -> Option<()> {
        let rest = match (which, arguments.get(1)) {
            (FastCall::FunctionApply, Some(&list)) => {
                let (_, values) =
                    self.arguments.iter().find(|it| it.0 == list && self.state.has(Op::IsUntouched, list))?;
                values.clone()
            }
            _ => arguments.get(1..).unwrap_or_default().to_vec(),
        };
        (invocation.base as usize + 1 + rest.len() <= self.max_extent).then_some(())?;
        // An error for something that cannot be called must come from the built-in.
        let (callee, code) = self.resolve(invocation.this, self.feedback().targets[1]);
        let is_native = self.known_cell(callee).and_then(Raw::cast::<NativeFunction>).is_some();
        invocation.callee = if is_native { callee } else { self.guard_type(callee, Type::CLOSURE) };
        invocation.this = arguments.first().copied().unwrap_or_else(|| self.value(Raw::UNDEFINED));
        (invocation.code, invocation.arguments) = (code, Arguments::Values(rest));
        Some(())
    }

    fn native_result(&mut self, native: &Native, this: NodeId, arguments: &[NodeId]) -> Option<NodeId> {
        let feedback = self.feedback();
        let seen = arguments
            .iter()
            .zip(feedback.types)
            .take(2)
            .fold(Type::NONE, |all, (&value, seen)| all | self.guess(value, seen));
        let (gives_int, are_numbers) = (!feedback.has(seen::NOT_INT_RESULT), seen.is_only(Type::NUMBER));
        Some(match (native.fast, arguments) {
            (FastCall::StringCharCodeAt | FastCall::StringCharAt, &[index]) if are_numbers => {
                let (string, index, is_code) =
                    (self.guard_type(this, Type::STRING), self.int(index), native.fast == FastCall::StringCharCodeAt);
                let length = self.load_int(string, STRING_LENGTH, Memory::FIXED);
                let load = |this: &mut Self| {
                    let unit = this.char_code(string, index);
                    if is_code { unit } else { this.unit_string(unit) }
                };
                self.within(index, length, load, |this| {
                    this.value(if is_code { Raw::double(f64::NAN) } else { this.agent.empty_string().raw() })
                })
            }
            (FastCall::ArrayPush, &[value]) if self.holes_are_plain() => {
                let (array, one) = (self.guard_type(this, Type::ARRAY), self.int_constant(1));
                self.guard_simple(array);
                let length = self.load_int(array, ARRAY_LENGTH, Memory::LENGTH);
                self.store_anywhere(array, length, value);
                let length = self.int_operation(IntOp::Add, length, one, false);
                self.store_int(array, ARRAY_LENGTH, Memory::LENGTH, length);
                length
            }
            (FastCall::ArrayPop, []) if self.holes_are_plain() => self.pop(this),
            (FastCall::TypedArrayLength, []) if let [element] = self.seen_element_types()[..] => {
                let array = self.guard_type(this, Type::TYPED_ARRAY);
                let test = self.has_element_type(array, element);
                self.guard(test);
                self.typed_length(array, element)
            }
            (FastCall::MathFloor, &[value]) if seen == Type::INT => self.int(value),
            (FastCall::MathAbs, &[value]) if seen == Type::INT && gives_int => {
                let (int, zero) = (self.int(value), self.int_constant(0));
                let negated = self.int_operation(IntOp::Subtract, zero, int, true);
                self.int_operation(IntOp::Max, int, negated, false)
            }
            (FastCall::MathFloor | FastCall::MathAbs | FastCall::MathSqrt, &[value]) if are_numbers => {
                let op = match native.fast {
                    FastCall::MathFloor => FloatOp::Floor,
                    FastCall::MathAbs => FloatOp::Abs,
                    _ => FloatOp::Sqrt,
                };
                let float = self.float(value, seen);
                let result = self.pure(Op::Float(op), &[float], Repr::Float);
                match op {
                    FloatOp::Floor if gives_int => self.int(result),
                    FloatOp::Floor => self.narrowest(result),
                    _ => result,
                }
            }
            (FastCall::MathMin | FastCall::MathMax, &[a, b]) if seen == Type::INT => {
                let (a, b) = (self.int(a), self.int(b));
                self.int_operation(if native.fast == FastCall::MathMin { IntOp::Min } else { IntOp::Max }, a, b, false)
            }
            (FastCall::MathImul, &[a, b]) if are_numbers => {
                let (a, b) = (self.truncated(a, seen), self.truncated(b, seen));
                self.int_operation(IntOp::Multiply, a, b, false)
            }
            (_, &[value]) if matches!(native.formula, Formula::IsArray) => self.is_array(value),
            (_, &[value]) if are_numbers && let Formula::Predicate(holds) = native.formula => {
                self.predicate(holds, value, seen)
            }
            _ => {
                let function = match (native.formula, arguments.len()) {
                    (Formula::Unary(function), 1) if are_numbers => function as *const (),
                    (Formula::Binary(function), 2) if are_numbers => function as *const (),
                    _ => return None,
                };
                let inputs: Vec<NodeId> = arguments.iter().map(|&value| self.float(value, seen)).collect();
                let result = self.pure(Op::Formula(function.expose_provenance()), &inputs, Repr::Float);
                self.narrowest(result)
            }
        })
    }

    fn predicate(&mut self, holds: fn(f64) -> f64, value: NodeId, seen: Type) -> NodeId {
        let by_formula = |this: &mut Self| {
            let float = this.float(value, seen);
            let answer = this.pure(Op::Formula((holds as *const ()).expose_provenance()), &[float], Repr::Float);
            let test = this.truthy(answer, Type::NONE);
            this.boolean(test)
        };
        if seen != Type::INT {
            return by_formula(self);
        }
        let boxed = self.tagged(value);
        self.choose(self.has_type(boxed, Type::INT), |this| this.value(Raw::boolean(holds(0.0) != 0.0)), by_formula)
    }

    /// It exits for a proxy, which may have been revoked.
    fn is_array(&mut self, value: NodeId) -> NodeId {
        let of_other = |this: &mut Self| {
            let boxed = this.tagged(value);
            let answer = this.helper(Helper::IsArray, &[boxed], Repr::Tagged, Type::BOOLEAN | Type::EMPTY);
            this.guard_present(answer);
            answer
        };
        let of_object =
            |this: &mut Self| this.choose(this.has_type(value, Type::ARRAY), |this| this.value(Raw::TRUE), of_other);
        self.choose(self.has_type(value, Type::OBJECT), of_object, |this| this.value(Raw::FALSE))
    }

    fn pop(&mut self, this: NodeId) -> NodeId {
        let array = self.guard_type(this, Type::ARRAY);
        self.guard_simple(array);
        let (length, [zero, one, two]) =
            (self.load_int(array, ARRAY_LENGTH, Memory::LENGTH), [0, 1, 2].map(|it| self.int_constant(it)));
        let take_last = |this: &mut Self| {
            let ((list, capacity), rest) =
                (this.elements(array), this.int_operation(IntOp::Subtract, length, one, false));
            this.guard_below(rest, capacity);
            let (last, hole) = (this.load_element(list, rest), this.value(Raw::EMPTY));
            this.store_element(list, rest, hole);
            let quarter = this.int_operation(IntOp::ShiftRight, capacity, two, false);
            let small = (0..).take_while(|&capacity| !ArrayObject::should_shrink(capacity, 0)).count();
            let small = this.int_constant(small as i32);
            this.choose(
                this.compare_ints(Comparison::Less, capacity, small),
                |_| NodeId::NONE,
                |this| {
                    this.choose(
                        this.compare_ints(Comparison::GreaterEqual, rest, quarter),
                        |_| NodeId::NONE,
                        |this| {
                            this.helper(Helper::ShrinkElements, &[array, rest], Repr::Nothing, Type::NONE);
                            this.state.forget(Memory::STORAGE);
                            NodeId::NONE
                        },
                    )
                },
            );
            this.store_int(array, ARRAY_LENGTH, Memory::LENGTH, rest);
            this.or_undefined(last)
        };
        self.choose(!self.compare_ints(Comparison::Equal, length, zero), take_last, |this| this.value(Raw::UNDEFINED))
    }
}
