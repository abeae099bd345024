//! Emits arithmetic, and conversions between the representations of numbers.
use super::NUMBERS;
use super::assembler::{Width::*, *};
use super::emitter::Emitter;
use super::values::{XMM0, XMM1};
use crate::gc::raw::{EMPTY, NUMBER_TAG};
use crate::jit::allocate::Location;
use crate::jit::helpers;
use crate::jit::ir::{FloatOp, IntOp, NodeId, Repr};
use crate::jit::types::Type;

impl Emitter<'_> {
    /// Unboxes a value that is no integer into `to`, and exits unless the node takes it.
    fn unbox_double(&mut self, id: NodeId, value: Reg, to: Xmm, takes_oddballs: bool) {
        let mut back = None;
        if self.graph[id].snapshot.is_some() && !self.graph[id].input_type.is_only(Type::NUMBER) {
            self.asm.test(B64, value, NUMBERS);
            if takes_oddballs {
                back = Some(self.detour(Cc::EQUAL, |this| {
                    this.asm.mov(B64, RAX, value);
                    this.call_helper(helpers::oddball_to_float as _);
                    this.asm.cmp(B64, RAX, EMPTY as i32);
                    this.exit_if(Cc::EQUAL, id);
                }));
            } else {
                self.exit_if(Cc::EQUAL, id);
            }
        }
        self.asm.lea(B64, RAX, value.indexed(NUMBERS, 1, 0));
        back.into_iter().for_each(|back| self.asm.bind(back));
        self.asm.bits_to_float(to, RAX);
    }

    /// Sets `EQUAL` if the float is an integer. It leaves that in `RAX`, and the float's bits in `RCX`.
    fn exact_int(&mut self, float: Xmm) {
        self.asm.float_to_int(B32, RAX, float);
        self.asm.int_to_float(B32, XMM1, RAX);
        // Comparing the bits also refuses -0 and NaN.
        self.asm.float_to_bits(RCX, float);
        self.asm.float_to_bits(RDX, XMM1);
        self.asm.cmp(B64, RCX, RDX);
    }

    pub fn tag_number(&mut self, id: NodeId) {
        let float = self.float(self.graph[id].inputs[0], XMM0);
        self.exact_int(float);
        self.asm.lea(B64, RAX, RAX.indexed(NUMBERS, 1, 0));
        self.asm.mov_bits(RDX, NUMBER_TAG.wrapping_neg());
        self.asm.lea(B64, RCX, RCX.indexed(RDX, 1, 0));
        self.asm.cmov(Cc::NOT_EQUAL, B64, RAX, RCX);
        self.set_result(id, RAX);
    }

    /// Leaves `ToInt32` in `RAX`.
    fn wrapped_int(&mut self, float: Xmm) {
        self.asm.float_to_int(B64, RAX, float);
        self.asm.cmp(B64, RAX, 1);
        self.detour_here(Cc::OVERFLOW, |this| {
            this.asm.float_to_bits(RAX, float);
            this.call_helper(helpers::truncate as _);
        });
    }

    /// `convert` turns a float into an integer in `RAX`.
    fn convert_with(&mut self, id: NodeId, takes_oddballs: bool, convert: impl FnOnce(&mut Self, Xmm)) {
        let (node, to) = (&self.graph[id], self.target(id));
        if self.graph[node.inputs[0]].repr == Repr::Float {
            let float = self.float(node.inputs[0], XMM0);
            convert(self, float);
            self.asm.mov(B32, to, RAX);
            return self.set_result(id, to);
        }
        let value = self.general(node.inputs[0], RCX);
        let back = (!node.input_type.is_only(Type::INT)).then(|| {
            self.asm.cmp(B64, value, NUMBERS);
            self.detour(Cc::BELOW, |this| {
                this.unbox_double(id, value, XMM0, takes_oddballs);
                convert(this, XMM0);
                this.asm.mov(B32, to, RAX);
            })
        });
        self.asm.mov(B32, to, value);
        back.into_iter().for_each(|back| self.asm.bind(back));
        self.set_result(id, to);
    }

    pub fn convert_to_int(&mut self, id: NodeId) {
        self.convert_with(id, false, |this, float| {
            this.exact_int(float);
            this.exit_if(Cc::NOT_EQUAL, id);
        });
    }

    pub fn truncate(&mut self, id: NodeId, takes_oddballs: bool) {
        self.convert_with(id, takes_oddballs, Self::wrapped_int);
    }

    pub fn convert_to_float(&mut self, id: NodeId, takes_oddballs: bool) {
        let (node, to) = (&self.graph[id], self.float_target(id));
        let value = self.general(node.inputs[0], RCX);
        if self.graph[node.inputs[0]].repr == Repr::Int || node.input_type.is_only(Type::INT) {
            self.asm.int_to_float(B32, to, value);
        } else {
            self.asm.cmp(B64, value, NUMBERS);
            let back = self.detour(Cc::ABOVE_OR_EQUAL, |this| this.asm.int_to_float(B32, to, value));
            self.unbox_double(id, value, to, takes_oddballs);
            self.asm.bind(back);
        }
        self.set_float_result(id, to);
    }

    /// Whether the result's location holds something that is still needed after the first input has been copied there.
    fn is_target_taken(&self, id: NodeId, second: NodeId) -> bool {
        let mut needed = self.graph.snapshot_values(id).chain((second != NodeId::NONE).then_some(second));
        needed.any(|value| self.location(value) == self.location(id))
    }

    pub fn int_operation(&mut self, id: NodeId, op: IntOp) {
        let (node, is_checked) = (&self.graph[id], self.graph[id].snapshot.is_some());
        let [mut a, mut b, _] = node.inputs;
        let commutes = matches!(op, IntOp::Add | IntOp::Multiply | IntOp::And | IntOp::Or | IntOp::Xor);
        if commutes
            && (self.int_constant(a).is_some()
                || self.location(b) == self.location(id) && self.location(id) != Location::None)
        {
            (a, b) = (b, a);
        }
        let is_taken = self.is_target_taken(id, b) || op == IntOp::Multiply && is_checked || op == IntOp::Remainder;
        let to = if is_taken { RAX } else { self.target(id) };
        self.load_into(to, a);
        let by = self.operand(b, RCX);
        let mut shift = |shift| match by {
            Operand::Imm(count) => self.asm.shift(shift, B32, to, Some(count as u8 & 31)),
            count => {
                self.asm.mov(B32, RCX, count);
                self.asm.shift(shift, B32, to, None);
            }
        };
        match op {
            IntOp::ShiftLeft => shift(Shift::Left),
            IntOp::ShiftRight => shift(Shift::Right),
            IntOp::ShiftRightUnsigned => shift(Shift::RightUnsigned),
            IntOp::Add => self.asm.alu(Alu::Add, B32, to, by),
            IntOp::Subtract => self.asm.alu(Alu::Sub, B32, to, by),
            IntOp::And => self.asm.alu(Alu::And, B32, to, by),
            IntOp::Or => self.asm.alu(Alu::Or, B32, to, by),
            IntOp::Xor => self.asm.alu(Alu::Xor, B32, to, by),
            IntOp::Multiply => self.asm.multiply(B32, to, by),
            IntOp::Remainder => {
                let divisor = self.general(b, RCX);
                self.asm.mov(B32, RDX, 0);
                self.asm.divide(divisor);
                self.asm.mov(B32, to, RDX);
            }
            IntOp::Min | IntOp::Max => {
                let other = self.general(b, RCX);
                self.asm.cmp(B32, to, other);
                self.asm.cmov(Cc::LESS.is(op == IntOp::Max), B32, to, other);
            }
        }
        if is_checked {
            self.exit_if(Cc::OVERFLOW, id);
        }
        if is_checked && op == IntOp::Multiply && !matches!(by, Operand::Imm(1..)) {
            // A zero product with a negative factor is -0.
            self.asm.test(B32, to, to);
            self.detour_here(Cc::EQUAL, |this| {
                this.load_into(RDX, a);
                this.asm.alu(Alu::Or, B32, RDX, by);
                this.exit_if(Cc::SIGN, id);
            });
        }
        self.set_result(id, to);
    }

    pub fn float_operation(&mut self, id: NodeId, op: FloatOp) {
        let [a, b, _] = self.graph[id].inputs;
        let to = if self.is_target_taken(id, b) { XMM0 } else { self.float_target(id) };
        self.load_float_into(to, a);
        let mut binary = |op| {
            let by = self.float(b, XMM1);
            self.asm.sse(op, to, by);
        };
        match op {
            FloatOp::Add => binary(Sse::Add),
            FloatOp::Subtract => binary(Sse::Subtract),
            FloatOp::Multiply => binary(Sse::Multiply),
            FloatOp::Divide => binary(Sse::Divide),
            FloatOp::Sqrt => self.asm.sse(Sse::Sqrt, to, to),
            FloatOp::Floor => self.asm.floor(to),
            FloatOp::Abs => {
                self.asm.float_to_bits(RAX, to);
                self.asm.clear_top_bit(RAX);
                self.asm.bits_to_float(to, RAX);
            }
        }
        self.set_float_result(id, to);
    }

    pub fn formula(&mut self, id: NodeId, function: usize) {
        self.graph[id].inputs().zip([XMM0, XMM1]).for_each(|(input, to)| self.load_float_into(to, input));
        self.asm.mov_bits(RAX, function as u64);
        self.asm.mov_bits(RCX, (self.graph[id].inputs[1] != NodeId::NONE).into());
        self.call_helper(helpers::apply_formula as _);
        self.set_result(id, RAX);
    }
}
