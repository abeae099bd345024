//! Emits tests of values.
use super::NUMBERS;
use super::assembler::{Width::*, *};
use super::emitter::Emitter;
use super::values::{XMM0, XMM1};
use crate::cells::Kind;
use crate::gc::raw::{BIGINT_TAG, EMPTY, FALSE, NULL, STRING_TAG, SYMBOL_TAG, TAG_MASK, TRUE, UNDEFINED};
use crate::jit::helpers;
use crate::jit::ir::{Comparison, Condition, NodeId};
use crate::jit::layout::{FLAGS, KIND, SHAPE, STRING_ATOM, STRING_LENGTH};
use crate::jit::types::Type;

/// Of the values that are no numbers, objects and constants have none of these bits.
const HAS_CONTENTS: i32 = 5;

/// The sets of types that have a test of their own, with the wider ones first.
const TESTED: [Type; 17] = [
    Type::NUMBER,
    Type::EMPTY,
    Type::UNDEFINED,
    Type::NULL,
    Type::OBJECT,
    Type::BY_IDENTITY,
    Type::NULLISH,
    Type::INT,
    Type::DOUBLE,
    Type::STRING,
    Type::SYMBOL,
    Type::BIGINT,
    Type::BOOLEAN,
    Type::ARRAY,
    Type::CLOSURE,
    Type::TYPED_ARRAY,
    Type::ARGUMENTS,
];

/// The tests that together recognise `wanted` among the types of `known`.
fn tests_for(wanted: Type, known: Type) -> Option<Vec<Type>> {
    if let Some(&only) = TESTED.iter().find(|&&tested| tested & known == wanted) {
        return Some(vec![only]);
    }
    let mut rest = wanted;
    let mut helps = |tested: &Type| {
        let is_useful = (*tested & known).is_only(wanted) && tested.may_be(rest);
        rest = if is_useful { rest - *tested } else { rest };
        is_useful
    };
    let tests = TESTED.into_iter().filter(|tested| helps(tested)).collect();
    (rest == Type::NONE).then_some(tests)
}

impl Emitter<'_> {
    /// Sets `EQUAL` if the value is a pointer with this tag.
    pub fn test_tag(&mut self, value: Reg, tag: u64, scratch: Reg) {
        if tag == 0 {
            self.asm.lea(B64, scratch, NUMBERS.at(TAG_MASK as i32));
            self.asm.test(B64, value, scratch);
        } else {
            // The rotation is left to a second scratch register, which every caller can spare.
            self.asm.lea(B64, scratch, value.at(-(tag as i32)));
            self.asm.lea(B64, RDX, NUMBERS.at(TAG_MASK as i32));
            self.asm.test(B64, scratch, RDX);
        }
    }

    /// Jumps if whether the value has one of the wanted types is `outcome`. The value must not be in `RAX` or `RDX`.
    pub fn jump_on_type(&mut self, value: Reg, wanted: Type, known: Type, outcome: bool, label: Label) {
        let choices = [(wanted & known, outcome), (known - wanted, !outcome)];
        let possible = choices.into_iter().filter_map(|(types, outcome)| {
            Some((
                tests_for(types, known).filter(|_| types != Type::NONE).or((types == Type::NONE).then(Vec::new))?,
                outcome,
            ))
        });
        let (tests, outcome) = possible.min_by_key(|(tests, _)| tests.len()).expect("a set of types has a test");
        let done = self.asm.label();
        for (position, &tested) in tests.iter().enumerate() {
            let is_last = position + 1 == tests.len();
            let (outcome, label) = if outcome || is_last { (outcome, label) } else { (true, done) };
            self.jump_on_tested(value, tested, known, outcome, label);
        }
        if tests.is_empty() && !outcome {
            self.asm.jump(label);
        }
        self.asm.bind(done);
    }

    fn jump_on_tested(&mut self, value: Reg, tested: Type, known: Type, outcome: bool, label: Label) {
        let done = self.asm.label();
        let otherwise = if outcome { done } else { label };
        let mut cc = Cc::EQUAL;
        match tested {
            Type::NUMBER => {
                self.asm.test(B64, value, NUMBERS);
                cc = Cc::NOT_EQUAL;
            }
            Type::INT | Type::DOUBLE => {
                if tested == Type::DOUBLE {
                    self.jump_on_tested(value, Type::NUMBER, known, false, otherwise);
                }
                self.asm.cmp(B64, value, NUMBERS);
                cc = Cc::BELOW.is(tested == Type::DOUBLE);
            }
            Type::EMPTY => self.asm.cmp(B64, value, EMPTY as i32),
            Type::UNDEFINED => self.asm.cmp(B64, value, UNDEFINED as i32),
            Type::NULL => self.asm.cmp(B64, value, NULL as i32),
            Type::NULLISH | Type::BOOLEAN => {
                let (low, high) = if tested == Type::NULLISH { (UNDEFINED, NULL) } else { (FALSE, TRUE) };
                self.asm.mov(B64, RAX, value);
                self.asm.alu(Alu::Or, B64, RAX, (low ^ high) as i32);
                self.asm.cmp(B64, RAX, high as i32);
            }
            Type::BY_IDENTITY => {
                self.asm.lea(B64, RAX, NUMBERS.at(HAS_CONTENTS));
                self.asm.test(B64, value, RAX);
            }
            Type::OBJECT => self.test_tag(value, 0, RAX),
            Type::STRING => self.test_tag(value, STRING_TAG, RAX),
            Type::SYMBOL => self.test_tag(value, SYMBOL_TAG, RAX),
            Type::BIGINT => self.test_tag(value, BIGINT_TAG, RAX),
            _ => {
                let (_, kind) =
                    Type::KINDS.into_iter().find(|it| it.0 == tested).expect("the rest are kinds of objects");
                self.jump_unless_object(value, known, otherwise);
                self.asm.cmp(B8, value.at(KIND), kind as i32);
            }
        }
        self.asm.jump_if(cc.is(outcome), label);
        self.asm.bind(done);
    }

    fn jump_unless_object(&mut self, value: Reg, known: Type, label: Label) {
        if !known.is_only(Type::OBJECT) {
            self.jump_on_tested(value, Type::OBJECT, known, false, label);
        }
    }

    fn compare(&mut self, width: Width, [a, b, _]: [NodeId; 3]) {
        let a = self.general(a, RAX);
        match self.operand(b, RCX) {
            Operand::Imm(0) => self.asm.test(width, a, a),
            b => self.asm.cmp(width, a, b),
        }
    }

    /// Jumps if the condition has this outcome for the node's inputs.
    pub fn jump_on(&mut self, condition: Condition, id: NodeId, outcome: bool, label: Label) {
        let (node, done) = (&self.graph[id], self.asm.label());
        let ([a, b, _], known) = (node.inputs, node.input_type);
        let (yes, no) = if outcome { (label, done) } else { (done, label) };
        let cc = match condition {
            Condition::Int(comparison) => {
                self.compare(B32, node.inputs);
                match comparison {
                    Comparison::Equal => Cc::EQUAL,
                    Comparison::Less => Cc::LESS,
                    Comparison::LessEqual => Cc::LESS_OR_EQUAL,
                    Comparison::Greater => Cc::GREATER,
                    Comparison::GreaterEqual => Cc::GREATER_OR_EQUAL,
                    Comparison::Below => Cc::BELOW,
                }
            }
            Condition::Float(comparison) => {
                let is_swapped = matches!(comparison, Comparison::Less | Comparison::LessEqual);
                let (a, b) = (self.float(a, XMM0), self.float(b, XMM1));
                if is_swapped {
                    self.asm.compare_floats(b, a)
                } else {
                    self.asm.compare_floats(a, b)
                }
                match comparison {
                    Comparison::Less | Comparison::Greater => Cc::ABOVE,
                    Comparison::LessEqual | Comparison::GreaterEqual => Cc::ABOVE_OR_EQUAL,
                    Comparison::Equal | Comparison::Below => {
                        self.asm.jump_if(Cc::PARITY, no);
                        Cc::EQUAL
                    }
                }
            }
            Condition::Identical => {
                self.compare(B64, node.inputs);
                Cc::EQUAL
            }
            Condition::StrictlyEqual => self.strictly_equal(node.inputs, known, [yes, no]),
            Condition::HasType(wanted) => {
                let value = self.general(a, RCX);
                return self.jump_on_type(value, wanted, known, outcome, label);
            }
            Condition::Truthy => self.truthy(a, known, [yes, no]),
            Condition::HasShape(shapes) => {
                let object = self.general(a, RCX);
                self.jump_unless_object(object, known, no);
                for &shape in shapes[1..].iter().filter(|&&shape| shape != 0) {
                    self.asm.cmp(B32, object.at(SHAPE), shape as i32);
                    self.asm.jump_if(Cc::EQUAL, yes);
                }
                self.asm.cmp(B32, object.at(SHAPE), shapes[0] as i32);
                Cc::EQUAL
            }
            Condition::HasFlags(flags) => {
                let object = self.general(a, RCX);
                self.jump_unless_object(object, known, no);
                self.asm.test(B8, object.at(FLAGS), i32::from(flags));
                Cc::NOT_EQUAL
            }
            Condition::IsText(atom, length) => self.is_text(a, known, atom, length, [yes, no]),
            Condition::Countdown => {
                let countdown = self.absolute(self.surroundings.countdown, RAX);
                self.asm.alu(Alu::Sub, B64, countdown, 1);
                Cc::SIGN.is(false)
            }
        };
        self.asm.jump_if(cc.is(outcome), label);
        self.asm.bind(done);
    }

    fn decide_by_helper(&mut self, helper: *const (), [yes, no]: [Label; 2]) {
        self.call_helper(helper);
        self.asm.test(B8, RAX, RAX);
        self.asm.jump_if(Cc::NOT_EQUAL, yes);
        self.asm.jump(no);
    }

    /// This and the next two may jump to `yes` or `no`. Otherwise they give the code that says whether the test holds.
    fn truthy(&mut self, value: NodeId, known: Type, [yes, no]: [Label; 2]) -> Cc {
        let value = self.general(value, RCX);
        self.asm.cmp(B64, value, FALSE as i32);
        if known.is_within(Type::BY_IDENTITY | Type::SYMBOL) {
            return Cc::ABOVE;
        }
        self.asm.jump_if(Cc::BELOW_OR_EQUAL, no);
        self.jump_on_tested(value, Type::BY_IDENTITY, known, true, yes);
        self.asm.cmp(B64, value, NUMBERS);
        let back = self.detour(Cc::BELOW, |this| {
            let other = this.cold(|this| {
                this.asm.mov(B64, RAX, value);
                this.decide_by_helper(helpers::is_truthy as _, [yes, no]);
            });
            this.jump_on_tested(value, Type::STRING, known, false, other);
            this.asm.cmp(B32, value.at(STRING_LENGTH), 0);
        });
        self.asm.bind(back);
        Cc::NOT_EQUAL
    }

    fn strictly_equal(&mut self, [a, b, _]: [NodeId; 3], known: Type, [yes, no]: [Label; 2]) -> Cc {
        self.load_into(RAX, a);
        self.load_into(RCX, b);
        let in_full = self.cold(|this| this.decide_by_helper(helpers::strictly_equal as _, [yes, no]));
        self.asm.mov(B64, RDX, RAX);
        self.asm.alu(Alu::Or, B64, RDX, RCX);
        self.asm.test(B64, RDX, NUMBERS);
        let back = self.detour(Cc::NOT_EQUAL, |this| {
            for number in [RAX, RCX] {
                this.asm.test(B64, number, NUMBERS);
                this.asm.jump_if(Cc::EQUAL, no);
            }
            for int in [RAX, RCX] {
                this.asm.cmp(B64, int, NUMBERS);
                this.asm.jump_if(Cc::BELOW, in_full);
            }
            this.asm.cmp(B64, RAX, RCX);
        });
        self.asm.cmp(B64, RAX, RCX);
        self.asm.jump_if(Cc::EQUAL, yes);
        self.asm.mov(B32, RDX, RAX);
        self.asm.alu(Alu::Xor, B32, RDX, RCX);
        self.asm.test(B8, RDX, TAG_MASK as i32);
        self.asm.jump_if(Cc::NOT_EQUAL, no);
        if !known.is_only(Type::STRING) {
            self.asm.test(B8, RAX, HAS_CONTENTS);
            self.asm.jump_if(Cc::EQUAL, no);
            self.asm.lea(B32, RDX, RAX.at(-(STRING_TAG as i32)));
            self.asm.test(B8, RDX, TAG_MASK as i32);
            self.asm.jump_if(Cc::NOT_EQUAL, in_full);
        }
        self.asm.mov(B32, RDX, RAX.at(STRING_LENGTH));
        self.asm.cmp(B32, RDX, RCX.at(STRING_LENGTH));
        self.asm.jump_if(Cc::NOT_EQUAL, no);
        for string in [RCX, RAX] {
            self.asm.mov(B32, RDX, string.at(STRING_ATOM));
            self.asm.test(B32, RDX, RDX);
            self.asm.jump_if(Cc::EQUAL, in_full);
        }
        self.asm.cmp(B32, RDX, RCX.at(STRING_ATOM));
        self.asm.bind(back);
        Cc::EQUAL
    }

    fn is_text(&mut self, value: NodeId, known: Type, atom: u32, length: u32, [yes, no]: [Label; 2]) -> Cc {
        let string = self.general(value, RCX);
        self.jump_on_type(string, Type::STRING, known, false, no);
        self.asm.mov(B32, RAX, string.at(STRING_ATOM));
        self.asm.test(B32, RAX, RAX);
        let without_atom = self.cold(|this| {
            this.asm.cmp(B32, string.at(STRING_LENGTH), length as i32);
            this.asm.jump_if(Cc::NOT_EQUAL, no);
            this.asm.mov(B64, RAX, string);
            this.asm.mov_bits(RCX, atom.into());
            this.decide_by_helper(helpers::is_text as _, [yes, no]);
        });
        self.asm.jump_if(Cc::EQUAL, without_atom);
        self.asm.cmp(B32, RAX, atom as i32);
        Cc::EQUAL
    }

    pub fn test(&mut self, id: NodeId, condition: Condition, outcome: bool) {
        let fails = self.asm.label();
        self.jump_on(condition, id, !outcome, fails);
        self.set_boolean(id, fails);
    }

    /// The result is true here, and false from the label.
    fn set_boolean(&mut self, id: NodeId, fails: Label) {
        let (to, done) = (self.target(id), self.asm.label());
        self.asm.mov(B32, to, TRUE as i32);
        self.asm.jump(done);
        self.asm.bind(fails);
        self.asm.mov(B32, to, FALSE as i32);
        self.asm.bind(done);
        self.set_result(id, to);
    }

    pub fn inherits_from(&mut self, id: NodeId) {
        let (node, fails) = (&self.graph[id], self.asm.label());
        self.load_into(RCX, node.inputs[0]);
        self.jump_unless_object(RCX, node.input_type, fails);
        let table = self.absolute(self.surroundings.agent.shapes.prototypes.start_address(), RDX);
        self.asm.mov(B64, RDX, table);
        let (prototype, next) = (self.general(node.inputs[1], RAX), self.asm.here());
        self.asm.cmp(B8, RCX.at(KIND), Kind::ProxyObject as i32);
        self.exit_if(Cc::EQUAL, id);
        self.asm.mov(B32, RCX, RCX.at(SHAPE));
        self.asm.mov(B64, RCX, RDX.indexed(RCX, 8, 0));
        self.asm.cmp(B64, RCX, NULL as i32);
        self.asm.jump_if(Cc::BELOW_OR_EQUAL, fails);
        self.asm.cmp(B64, RCX, prototype);
        self.asm.jump_if(Cc::NOT_EQUAL, next);
        self.set_boolean(id, fails);
    }
}
