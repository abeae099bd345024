//! Moves values between their locations and the registers that an instruction needs.
use super::assembler::{Width::*, *};
use super::emitter::Emitter;
use super::{FIRST_FLOAT, FRAME, GENERAL, NUMBERS, VM};
use crate::code::CALLER_DISGUISE;
use crate::jit::allocate::Location;
use crate::jit::ir::{NodeId, Op, Repr};

pub const XMM0: Xmm = Xmm(0);
pub const XMM1: Xmm = Xmm(1);

/// Phis, each with its value.
type Moves = Vec<(NodeId, NodeId)>;

pub fn slot(slot: i32) -> Mem {
    FRAME.at(8 * slot)
}

fn spill(word: u16) -> Mem {
    RSP.at(8 * i32::from(word))
}

impl Emitter<'_> {
    pub fn location(&self, value: NodeId) -> Location {
        self.allocation.locations[value.index()]
    }

    /// The memory at a fixed address. It uses `scratch` only if that is far from the VM.
    pub fn absolute(&mut self, address: usize, scratch: Reg) -> Mem {
        match i32::try_from(address.wrapping_sub(self.surroundings.vm) as isize) {
            Ok(offset) if !self.surroundings.assumes_far_addresses => VM.at(offset),
            _ => {
                self.asm.mov_bits(scratch, address as u64);
                scratch.at(0)
            }
        }
    }

    pub fn int_constant(&self, value: NodeId) -> Option<i32> {
        if let (Op::Constant(bits), Repr::Int) = (self.graph[value].op, self.graph[value].repr) {
            Some(bits as i32)
        } else {
            None
        }
    }

    /// A value that is no float, in the cheapest form. It may use `scratch`.
    pub fn operand(&mut self, value: NodeId, scratch: Reg) -> Operand {
        match (self.graph[value].op, self.location(value)) {
            (Op::Constant(bits), _) if bits <= i32::MAX as u64 || self.graph[value].repr == Repr::Int => {
                return Operand::Imm(bits as i32);
            }
            (Op::Constant(bits), _) => self.asm.mov_bits(scratch, bits),
            (Op::Cell(index), _) => {
                return self.absolute(self.unit.cells[index as usize].1.as_ptr().expose_provenance(), scratch).into();
            }
            (Op::Caller(frame), _) => self.asm.lea(B64, scratch, FRAME.at(8 * frame + CALLER_DISGUISE as i32)),
            (_, Location::General(index)) => return GENERAL[usize::from(index)].into(),
            (_, Location::Spill(word)) => return spill(word).into(),
            _ => unreachable!("a value in use has a location of its kind"),
        }
        scratch.into()
    }

    pub fn load_into(&mut self, to: Reg, value: NodeId) {
        match self.operand(value, to) {
            Operand::Imm(imm) => self.asm.mov(B32, to, imm),
            from => self.asm.mov(B64, to, from),
        }
    }

    /// The register that holds the value, which is `scratch` unless it has its own.
    pub fn general(&mut self, value: NodeId, scratch: Reg) -> Reg {
        if let Location::General(index) = self.location(value) {
            return GENERAL[usize::from(index)];
        }
        self.load_into(scratch, value);
        scratch
    }

    /// `general`, or an immediate.
    pub fn storable(&mut self, value: NodeId, scratch: Reg) -> Operand {
        let operand = self.operand(value, scratch);
        if let Operand::Mem(_) = operand {
            self.asm.mov(B64, scratch, operand);
            return scratch.into();
        }
        operand
    }

    /// It may use `RAX`.
    pub fn float(&mut self, value: NodeId, scratch: Xmm) -> Xmm {
        match (self.graph[value].op, self.location(value)) {
            (Op::Constant(bits), _) => {
                self.asm.mov_bits(RAX, bits);
                self.asm.bits_to_float(scratch, RAX);
            }
            (_, Location::Float(index)) => return Xmm(FIRST_FLOAT + index),
            (_, Location::Spill(word)) => self.asm.sse(Sse::Load, scratch, spill(word)),
            _ => unreachable!("a value in use has a location of its kind"),
        }
        scratch
    }

    pub fn load_float_into(&mut self, to: Xmm, value: NodeId) {
        let from = self.float(value, to);
        self.asm.sse(Sse::Load, to, from);
    }

    /// Where to compute a node's result. An input, or a value of its snapshot, may be there too.
    pub fn target(&self, node: NodeId) -> Reg {
        if let Location::General(index) = self.location(node) { GENERAL[usize::from(index)] } else { RAX }
    }

    pub fn float_target(&self, node: NodeId) -> Xmm {
        if let Location::Float(index) = self.location(node) { Xmm(FIRST_FLOAT + index) } else { XMM0 }
    }

    pub fn set_result(&mut self, node: NodeId, from: Reg) {
        self.put(self.location(node), from);
    }

    pub fn set_float_result(&mut self, node: NodeId, from: Xmm) {
        self.put_float(self.location(node), from);
    }

    fn put(&mut self, to: Location, from: Reg) {
        match to {
            Location::General(index) => self.asm.mov(B64, GENERAL[usize::from(index)], from),
            Location::Float(index) => self.asm.bits_to_float(Xmm(FIRST_FLOAT + index), from),
            Location::Spill(word) => self.asm.mov(B64, spill(word), from),
            Location::None => {}
        }
    }

    fn put_float(&mut self, to: Location, from: Xmm) {
        match to {
            Location::Float(index) => self.asm.sse(Sse::Load, Xmm(FIRST_FLOAT + index), from),
            Location::Spill(word) => self.asm.store_float(B64, spill(word), from),
            Location::General(_) | Location::None => {}
        }
    }

    /// The bits of any value that has a location.
    fn fetch(&mut self, from: Location, scratch: Reg) -> Reg {
        match from {
            Location::General(index) => return GENERAL[usize::from(index)],
            Location::Float(index) => self.asm.float_to_bits(scratch, Xmm(FIRST_FLOAT + index)),
            Location::Spill(word) => self.asm.mov(B64, scratch, spill(word)),
            Location::None => unreachable!("a value in use has a location"),
        }
        scratch
    }

    /// Boxes a value of any representation.
    pub fn tag(&mut self, value: NodeId, to: Reg) {
        match self.graph[value].repr {
            Repr::Int => {
                let int = self.general(value, to);
                self.asm.lea(B64, to, int.indexed(NUMBERS, 1, 0));
            }
            Repr::Float => {
                let float = self.float(value, XMM0);
                self.asm.float_to_bits(to, float);
                self.asm.alu(Alu::Sub, B64, to, NUMBERS);
            }
            _ => self.load_into(to, value),
        }
    }

    pub fn needs_move(&self, (phi, input): (NodeId, NodeId)) -> bool {
        self.location(phi) != Location::None && self.location(phi) != self.location(input)
    }

    /// Gives the phis their values, all at once.
    pub fn move_to_phis(&mut self, moves: &[(NodeId, NodeId)]) {
        let (constants, others): (Moves, Moves) =
            moves.iter().filter(|&&it| self.needs_move(it)).partition(|it| self.graph[it.1].op.is_constant());
        // A source of `None` has been set aside in `RCX`, to break a cycle.
        let mut pending: Vec<_> = others.iter().map(|it| (self.location(it.0), Some(self.location(it.1)))).collect();
        while let Some(&(first, _)) = pending.first() {
            let Some(ready) = pending.iter().position(|&(to, _)| pending.iter().all(|&(_, from)| from != Some(to)))
            else {
                let bits = self.fetch(first, RCX);
                self.asm.mov(B64, RCX, bits);
                pending.iter_mut().filter(|it| it.1 == Some(first)).for_each(|it| it.1 = None);
                continue;
            };
            match pending.swap_remove(ready) {
                (to, Some(Location::Float(index))) => self.put_float(to, Xmm(FIRST_FLOAT + index)),
                (to, from) => {
                    let bits = from.map_or(RCX, |from| self.fetch(from, RAX));
                    self.put(to, bits);
                }
            }
        }
        for (phi, constant) in constants {
            let to = self.target(phi);
            self.load_into(to, constant);
            self.set_result(phi, to);
        }
    }
}
