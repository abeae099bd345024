//! Emits loads, stores and allocation.
use super::assembler::{Width::*, *};
use super::emitter::Emitter;
use super::values::{XMM0, slot};
use crate::cells::Kind;
use crate::code::handler_bits;
use crate::gc::raw::{CELL_TAG, FALSE};
use crate::gc::{Header, YOUNG_BYTES};
use crate::jit::helpers;
use crate::jit::ir::{NodeId, Repr};
use crate::jit::layout::*;
use crate::object::ElementType;

fn width_of(element: ElementType) -> Width {
    [B8, B16, B32, B64][element.size().trailing_zeros() as usize]
}

impl Emitter<'_> {
    pub fn load(&mut self, id: NodeId, from: Mem) {
        let to = self.target(id);
        self.asm.mov(if self.graph[id].repr == Repr::Int { B32 } else { B64 }, to, from);
        self.set_result(id, to);
    }

    pub fn store_slot(&mut self, index: i32, value: NodeId) {
        let boxed = match (self.graph[value].boxed_constant(), self.graph[value].repr) {
            (_, Repr::Tagged) => self.storable(value, RAX),
            (Some(bits), _) => {
                self.asm.mov_bits(RAX, bits);
                RAX.into()
            }
            _ => {
                self.tag(value, RAX);
                RAX.into()
            }
        };
        self.asm.mov(B64, slot(index), boxed);
    }

    /// `to` may use `RAX`, but no other scratch register.
    pub fn store(&mut self, to: Mem, value: NodeId, has_barrier: bool) {
        if has_barrier {
            return self.store_with_barrier(to, value);
        }
        let from = self.storable(value, RCX);
        self.asm.mov(if self.graph[value].repr == Repr::Int { B32 } else { B64 }, to, from);
    }

    /// Sets `BELOW` if the word in `RCX` points into the nursery.
    fn test_young(&mut self) {
        let start = self.absolute(self.surroundings.agent.nursery_addresses().start, RDX);
        self.asm.alu(Alu::Sub, B64, RCX, start);
        self.asm.cmp(B64, RCX, YOUNG_BYTES as i32);
    }

    fn store_with_barrier(&mut self, to: Mem, value: NodeId) {
        let (store, done) = (self.asm.label(), self.asm.label());
        let [start, length] = self.surroundings.agent.barrier_addresses();
        self.load_into(RCX, value);
        for (op, address) in [(Alu::Sub, start), (Alu::Cmp, length)] {
            let word = self.absolute(address, RDX);
            self.asm.alu(op, B64, RCX, word);
        }
        let remembers = self.cold(|this| {
            this.asm.lea(B64, RCX, to);
            this.test_young();
            this.asm.jump_if(Cc::BELOW, store);
            this.asm.mov(B64, RCX, to);
            this.test_young();
            this.asm.jump_if(Cc::BELOW, store);
            this.store(to, value, false);
            this.asm.lea(B64, RAX, to);
            this.call_helper(helpers::remember as _);
            this.asm.jump(done);
        });
        self.asm.jump_if(Cc::BELOW, remembers);
        self.asm.bind(store);
        self.store(to, value, false);
        self.asm.bind(done);
    }

    /// It may use `RAX`, but no other scratch register.
    fn indexed(&mut self, base: NodeId, index: NodeId, scale: u8, offset: i32) -> Mem {
        if let Some(index @ 0..0x100_0000) = self.int_constant(index) {
            return self.general(base, RAX).at(offset + index * i32::from(scale));
        }
        let (base, index) = (self.general(base, RAX), self.general(index, RCX));
        if index == RCX {
            self.asm.lea(B64, RAX, base.indexed(index, scale, offset));
            return RAX.at(0);
        }
        base.indexed(index, scale, offset)
    }

    pub fn item(&mut self, list: NodeId, index: NodeId) -> Mem {
        self.indexed(list, index, 8, LIST_ITEMS)
    }

    pub fn store_element(&mut self, [list, index, value]: [NodeId; 3], has_barrier: bool) {
        let item = self.item(list, index);
        self.store(item, value, has_barrier);
    }

    pub fn count(&mut self, address: usize, amount: u32) {
        let counter = self.absolute(address, RAX);
        match i32::try_from(amount) {
            Ok(amount) => self.asm.alu(Alu::Add, B64, counter, amount),
            Err(_) => {
                self.asm.mov_bits(RCX, amount.into());
                self.asm.alu(Alu::Add, B64, counter, RCX);
            }
        }
    }

    pub fn load_from_table(&mut self, id: NodeId, start: usize) {
        let table = self.absolute(start, RAX);
        self.asm.mov(B64, RAX, table);
        let index = self.general(self.graph[id].inputs[0], RCX);
        self.load(id, RAX.indexed(index, 8, 0));
    }

    pub fn allocate(&mut self, id: NodeId, header: u64, tag: u8) {
        let (nursery, words) = (self.surroundings.agent.nursery_addresses(), Header(header).words());
        let top = self.absolute(nursery.top, RDX);
        self.asm.mov(B64, RAX, top);
        self.asm.lea(B64, RCX, RAX.at(8 * words as i32));
        let limit = self.absolute(nursery.limit, RDX);
        self.asm.cmp(B64, RCX, limit);
        let back = self.detour(Cc::ABOVE, |this| {
            this.asm.mov_bits(RAX, words as u64);
            this.call_helper(helpers::allocate as _);
        });
        let top = self.absolute(nursery.top, RDX);
        self.asm.mov(B64, top, RCX);
        self.asm.bind(back);
        self.asm.mov_bits(RCX, header);
        self.asm.mov(B64, RAX.at(0), RCX);
        let to = self.target(id);
        if tag == 0 {
            self.asm.mov(B64, to, RAX)
        } else {
            self.asm.lea(B64, to, RAX.at(tag.into()))
        }
        self.set_result(id, to);
    }

    /// A field of type `u64` has its top bit set.
    fn load_size(&mut self, to: Reg, field: Mem) {
        self.asm.mov(B64, to, field);
        self.asm.clear_top_bit(to);
    }

    pub fn typed_length(&mut self, id: NodeId, size: u8) {
        let array = self.general(self.graph[id].inputs[0], RDX);
        self.asm.cmp(B32, array.at(TYPED_TRACKS_LENGTH), FALSE as i32);
        self.exit_if(Cc::NOT_EQUAL, id);
        self.load_size(RAX, array.at(TYPED_LENGTH));
        self.asm.cmp(B64, RAX, i32::MAX);
        self.exit_if(Cc::ABOVE, id);
        self.load_size(RCX, array.at(TYPED_OFFSET));
        self.asm.lea(B64, RCX, RCX.indexed(RAX, size, 0));
        self.asm.mov(B64, RDX, array.at(TYPED_BYTES));
        self.asm.cmp(B64, RCX, RDX.at(BYTES_LENGTH));
        self.exit_if(Cc::ABOVE, id);
        self.set_result(id, RAX);
    }

    pub fn typed_data(&mut self, id: NodeId) {
        let array = self.general(self.graph[id].inputs[0], RDX);
        self.load_size(RAX, array.at(TYPED_OFFSET));
        self.asm.mov(B64, RDX, array.at(TYPED_BYTES));
        self.asm.alu(Alu::Add, B64, RAX, RDX.at(BYTES_START));
        self.set_result(id, RAX);
    }

    pub fn load_typed(&mut self, id: NodeId, element: ElementType) {
        let [data, index, _] = self.graph[id].inputs;
        let from = self.indexed(data, index, element.size() as u8, 0);
        if self.graph[id].repr == Repr::Int {
            let to = self.target(id);
            self.asm.extend(width_of(element), matches!(element, ElementType::Int8 | ElementType::Int16), to, from);
            return self.set_result(id, to);
        }
        let to = self.float_target(id);
        if element == ElementType::Float32 {
            self.asm.load_single(to, from)
        } else {
            self.asm.sse(Sse::Load, to, from)
        }
        // The payload of a NaN would forge a pointer once it is boxed.
        self.asm.compare_floats(to, to);
        self.detour_here(Cc::PARITY, |this| {
            this.asm.mov_bits(RAX, f64::NAN.to_bits());
            this.asm.bits_to_float(to, RAX);
        });
        self.set_float_result(id, to);
    }

    pub fn store_typed(&mut self, id: NodeId, element: ElementType) {
        let [data, index, value] = self.graph[id].inputs;
        let mut float = (self.graph[value].repr == Repr::Float).then(|| self.float(value, XMM0));
        if let Some(double) = float.filter(|_| element == ElementType::Float32) {
            self.asm.sse(Sse::Load, XMM0, double);
            self.asm.sse(Sse::ToSingle, XMM0, XMM0);
            float = Some(XMM0);
        }
        let to = self.indexed(data, index, element.size() as u8, 0);
        match float {
            Some(float) => self.asm.store_float(width_of(element), to, float),
            None => {
                let int = self.storable(value, RCX);
                self.asm.mov(width_of(element), to, int);
            }
        }
    }

    pub fn char_code(&mut self, id: NodeId) {
        let ([string, index, _], to, done) = (self.graph[id].inputs, self.target(id), self.asm.label());
        let (string, index) = (self.general(string, RAX), self.general(index, RCX));
        let other = self.cold(|this| {
            let (flat, rope) = (this.asm.label(), this.asm.label());
            this.asm.mov(B64, RAX, string);
            this.asm.mov(B32, RCX, index);
            this.asm.cmp(B8, RAX.at(STRING_KIND), Kind::Slice as i32);
            this.asm.jump_if(Cc::NOT_EQUAL, flat);
            this.asm.alu(Alu::Add, B32, RCX, RAX.at(SLICE_OFFSET));
            this.asm.mov(B64, RAX, RAX.at(SLICE_PARENT));
            this.asm.bind(flat);
            for (kind, width, scale, otherwise) in
                [(Kind::Latin1, B8, 1, this.asm.label()), (Kind::Utf16, B16, 2, rope)]
            {
                this.asm.cmp(B8, RAX.at(STRING_KIND), kind as i32);
                this.asm.jump_if(Cc::NOT_EQUAL, otherwise);
                this.asm.extend(width, false, to, RAX.indexed(RCX, scale, STRING_UNITS));
                this.asm.jump(done);
                this.asm.bind(otherwise);
            }
            this.call_helper(helpers::char_code as _);
            this.asm.mov(B32, to, RAX);
            this.asm.jump(done);
        });
        self.asm.cmp(B8, string.at(STRING_KIND), Kind::Latin1 as i32);
        self.asm.jump_if(Cc::NOT_EQUAL, other);
        self.asm.extend(B8, false, to, string.indexed(index, 1, STRING_UNITS));
        self.asm.bind(done);
        self.set_result(id, to);
    }

    pub fn load_named(&mut self, id: NodeId, atom: u32) {
        let (object, done) = (self.graph[id].inputs[0], self.asm.label());
        let (table, spread, mask) = self.surroundings.agent.caches.load_probe(atom);
        let miss = self.cold(|this| {
            this.load_into(RAX, object);
            this.asm.mov_bits(RCX, atom.into());
            this.call_helper(helpers::load_named as _);
            this.asm.jump(done);
        });
        let cell = self.general(object, RCX);
        self.asm.mov(B32, RCX, cell.at(SHAPE));
        self.asm.lea(B32, RAX, RCX.at(spread as i32));
        self.asm.alu(Alu::And, B32, RAX, mask as i32);
        self.asm.shift(Shift::Left, B32, RAX, Some(4));
        self.asm.mov_bits(RDX, table as u64);
        for (offset, wanted) in [(0, RCX.into()), (4, Operand::Imm(atom as i32))] {
            self.asm.cmp(B32, RDX.indexed(RAX, 1, offset), wanted);
            self.asm.jump_if(Cc::NOT_EQUAL, miss);
        }
        self.asm.extend(B16, false, RCX, RDX.indexed(RAX, 1, 8));
        self.asm.mov(B64, RAX, RDX.indexed(RAX, 1, 8));
        self.asm.mov(B64, RDX, RAX);
        self.asm.shift(Shift::RightUnsigned, B64, RDX, Some(handler_bits::MODE_SHIFT));
        self.asm.cmp(B32, RDX, handler_bits::INLINE);
        let elsewhere = self.cold(|this| {
            let out_of_line = this.asm.label();
            this.asm.jump_if(Cc::ABOVE, out_of_line);
            // An inherited value is the handler itself, unless it is an accessor.
            this.test_tag(RAX, CELL_TAG, RCX);
            this.asm.jump_if(Cc::NOT_EQUAL, done);
            this.asm.jump(miss);
            this.asm.bind(out_of_line);
            this.asm.cmp(B32, RDX, handler_bits::OUT_OF_LINE);
            this.asm.jump_if(Cc::NOT_EQUAL, miss);
            let cell = this.general(object, RAX);
            this.asm.mov(B64, RAX, cell.at(OUT_OF_LINE));
            this.asm.mov(B64, RAX, RAX.indexed(RCX, 8, LIST_ITEMS));
            this.asm.jump(done);
        });
        self.asm.jump_if(Cc::NOT_EQUAL, elsewhere);
        let cell = self.general(object, RAX);
        self.asm.mov(B64, RAX, cell.indexed(RCX, 8, 0));
        self.asm.bind(done);
        self.set_result(id, RAX);
    }
}
