//! Encodes the x86-64 instructions that the compilers use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reg(pub u8);

pub const RAX: Reg = Reg(0);
pub const RCX: Reg = Reg(1);
pub const RDX: Reg = Reg(2);
pub const RBX: Reg = Reg(3);
pub const RSP: Reg = Reg(4);
pub const RBP: Reg = Reg(5);
pub const RSI: Reg = Reg(6);
pub const RDI: Reg = Reg(7);
pub const R8: Reg = Reg(8);
pub const R9: Reg = Reg(9);
pub const R10: Reg = Reg(10);
pub const R11: Reg = Reg(11);
pub const R12: Reg = Reg(12);
pub const R13: Reg = Reg(13);
pub const R14: Reg = Reg(14);
pub const R15: Reg = Reg(15);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Xmm(pub u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mem {
    base: Reg,
    /// The register, and what it is multiplied by: 1, 2, 4 or 8.
    index: Option<(Reg, u8)>,
    offset: i32,
}

impl Reg {
    pub fn at(self, offset: i32) -> Mem {
        Mem { base: self, index: None, offset }
    }

    pub fn indexed(self, index: Reg, scale: u8, offset: i32) -> Mem {
        assert!(index != RSP);
        Mem { base: self, index: Some((index, scale)), offset }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// The number of a register of either kind.
    Reg(u8),
    Mem(Mem),
    /// It is sign-extended.
    Imm(i32),
}

impl From<Reg> for Operand {
    fn from(reg: Reg) -> Operand {
        Operand::Reg(reg.0)
    }
}

impl From<Xmm> for Operand {
    fn from(reg: Xmm) -> Operand {
        Operand::Reg(reg.0)
    }
}

impl From<Mem> for Operand {
    fn from(mem: Mem) -> Operand {
        Operand::Mem(mem)
    }
}

impl From<i32> for Operand {
    fn from(imm: i32) -> Operand {
        Operand::Imm(imm)
    }
}

/// The bits that an instruction works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    B8,
    B16,
    B32,
    B64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alu {
    Add = 0,
    Or = 1,
    And = 4,
    Sub = 5,
    Xor = 6,
    Cmp = 7,
}

#[derive(Clone, Copy)]
pub enum Shift {
    Left = 4,
    RightUnsigned = 5,
    Right = 7,
}

/// Instructions on the low double of a register.
#[derive(Clone, Copy)]
pub enum Sse {
    Load = 0x10,
    Sqrt = 0x51,
    Add = 0x58,
    Multiply = 0x59,
    ToSingle = 0x5A,
    Subtract = 0x5C,
    Divide = 0x5E,
}

/// A condition code. `Below` and `Above` are unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cc(u8);

impl Cc {
    pub const OVERFLOW: Cc = Cc(0);
    pub const BELOW: Cc = Cc(2);
    pub const ABOVE_OR_EQUAL: Cc = Cc(3);
    pub const EQUAL: Cc = Cc(4);
    pub const NOT_EQUAL: Cc = Cc(5);
    pub const BELOW_OR_EQUAL: Cc = Cc(6);
    pub const ABOVE: Cc = Cc(7);
    pub const SIGN: Cc = Cc(8);
    pub const PARITY: Cc = Cc(10);
    pub const LESS: Cc = Cc(12);
    pub const GREATER_OR_EQUAL: Cc = Cc(13);
    pub const LESS_OR_EQUAL: Cc = Cc(14);
    pub const GREATER: Cc = Cc(15);

    /// The code itself, or its opposite if `outcome` is false.
    pub fn is(self, outcome: bool) -> Cc {
        Cc(self.0 ^ u8::from(!outcome))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(u32);

/// A section, and an offset in it.
type Position = (u8, u32);

/// Code goes into sections, each of which runs more rarely than the one before it.
#[derive(Default)]
pub struct Assembler {
    code: Vec<u8>,
    section: u8,
    /// The code of the other sections.
    parked: Vec<Vec<u8>>,
    labels: Vec<Option<Position>>,
    /// The ends of the 32-bit distances that lead to labels.
    distances: Vec<(Position, Label)>,
}

impl Assembler {
    pub fn label(&mut self) -> Label {
        self.labels.push(None);
        Label(self.labels.len() as u32 - 1)
    }

    pub fn bind(&mut self, label: Label) {
        self.labels[label.0 as usize] = Some((self.section, self.code.len() as u32));
    }

    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.bind(label);
        label
    }

    pub fn section(&self) -> u8 {
        self.section
    }

    pub fn set_section(&mut self, section: u8) {
        self.parked.resize_with(self.parked.len().max(1 + usize::from(section.max(self.section))), Vec::new);
        std::mem::swap(&mut self.code, &mut self.parked[usize::from(self.section)]);
        std::mem::swap(&mut self.code, &mut self.parked[usize::from(section)]);
        self.section = section;
    }

    /// Joins the sections, and returns the code with the offsets of these labels.
    pub fn finish<const N: usize>(mut self, wanted: [Label; N]) -> (Vec<u8>, [usize; N]) {
        self.set_section(self.parked.len().max(1) as u8);
        let starts: Vec<usize> =
            self.parked.iter().scan(0, |end, it| Some(std::mem::replace(end, *end + it.len()))).collect();
        let place = |(section, offset): Position| starts[usize::from(section)] + offset as usize;
        let offset_of = |label: Label| place(self.labels[label.0 as usize].expect("a label in use is bound"));
        let mut code = self.parked.concat();
        for &(end, label) in &self.distances {
            let distance = offset_of(label).wrapping_sub(place(end)) as i32;
            code[place(end) - 4..place(end)].copy_from_slice(&distance.to_le_bytes());
        }
        (code, wanted.map(offset_of))
    }

    pub fn data(&mut self, bytes: &[u8]) {
        self.code.extend_from_slice(bytes);
    }

    /// The distance to the label from the end of these four bytes.
    pub fn distance_to(&mut self, label: Label) {
        self.code.extend([0; 4]);
        self.distances.push(((self.section, self.code.len() as u32), label));
    }

    fn encode(&mut self, prefix: Option<u8>, width: Width, opcode: &[u8], reg: u8, rm: Operand) {
        let (base, index) = match rm {
            Operand::Reg(number) => (number, 0),
            Operand::Mem(mem) => (mem.base.0, mem.index.map_or(0, |(index, _)| index.0)),
            Operand::Imm(_) => unreachable!("the operand is a register or memory"),
        };
        self.code.extend(prefix.or((width == Width::B16).then_some(0x66)));
        let rex = u8::from(width == Width::B64) << 3 | reg >> 3 << 2 | index >> 3 << 1 | base >> 3;
        // Without the prefix, the byte registers from 4 to 7 are the high halves of others.
        if rex != 0 || width == Width::B8 && (reg >= 4 || matches!(rm, Operand::Reg(4..))) {
            self.code.push(0x40 | rex);
        }
        self.code.extend_from_slice(opcode);
        let Operand::Mem(mem) = rm else { return self.code.push(0xC0 | (reg & 7) << 3 | base & 7) };
        let mode = match i8::try_from(mem.offset) {
            Ok(0) if base & 7 != RBP.0 => 0,
            Ok(_) => 1,
            Err(_) => 2,
        };
        let has_index_byte = mem.index.is_some() || base & 7 == RSP.0;
        self.code.push(mode << 6 | (reg & 7) << 3 | if has_index_byte { RSP.0 } else { base & 7 });
        if has_index_byte {
            let (index, scale) = mem.index.unwrap_or((RSP, 1));
            self.code.push((scale.trailing_zeros() as u8) << 6 | (index.0 & 7) << 3 | base & 7);
        }
        match mode {
            1 => self.code.push(mem.offset as u8),
            2 => self.code.extend(mem.offset.to_le_bytes()),
            _ => {}
        }
    }

    /// For the instructions whose form for bytes has the opcode before the usual one.
    fn encode_sized(&mut self, width: Width, opcode: u8, reg: u8, rm: Operand) {
        self.encode(None, width, &[opcode - u8::from(width == Width::B8)], reg, rm);
    }

    fn immediate(&mut self, width: Width, imm: i32) {
        self.code.extend_from_slice(&imm.to_le_bytes()[..(1 << width as usize).min(4)]);
    }

    /// No move changes the flags.
    pub fn mov(&mut self, width: Width, to: impl Into<Operand>, from: impl Into<Operand>) {
        match (to.into(), from.into()) {
            (to, from) if to == from && width == Width::B64 => {}
            (Operand::Reg(to), Operand::Imm(imm)) if imm >= 0 || width == Width::B32 => {
                self.mov_bits(Reg(to), u64::from(imm as u32));
            }
            (to, Operand::Imm(imm)) => {
                self.encode_sized(width, 0xC7, 0, to);
                self.immediate(width, imm);
            }
            (Operand::Reg(to), from) => self.encode_sized(width, 0x8B, to, from),
            (to, Operand::Reg(from)) => self.encode_sized(width, 0x89, from, to),
            _ => unreachable!("one operand is a register"),
        }
    }

    pub fn mov_bits(&mut self, to: Reg, bits: u64) {
        let is_wide = bits > u32::MAX.into();
        self.code.extend(Some(0x40 | u8::from(is_wide) << 3 | to.0 >> 3).filter(|&rex| rex != 0x40));
        self.code.push(0xB8 | to.0 & 7);
        self.code.extend_from_slice(&bits.to_le_bytes()[..if is_wide { 8 } else { 4 }]);
    }

    /// Loads this many bits, and extends them to 32, or from 32 to 64.
    pub fn extend(&mut self, width: Width, is_signed: bool, to: Reg, from: Mem) {
        match width {
            Width::B8 | Width::B16 => {
                self.encode(None, Width::B32, &[0x0F, 0xB6 + width as u8 + 8 * u8::from(is_signed)], to.0, from.into());
            }
            Width::B32 if is_signed => self.encode(None, Width::B64, &[0x63], to.0, from.into()),
            _ => self.mov(width, to, from),
        }
    }

    pub fn lea(&mut self, width: Width, to: Reg, address: Mem) {
        self.encode(None, width, &[0x8D], to.0, address.into());
    }

    pub fn lea_label(&mut self, to: Reg, label: Label) {
        self.code.extend([0x48 | to.0 >> 3 << 2, 0x8D, (to.0 & 7) << 3 | 5]);
        self.distance_to(label);
    }

    pub fn alu(&mut self, op: Alu, width: Width, to: impl Into<Operand>, from: impl Into<Operand>) {
        match (to.into(), from.into()) {
            (to, Operand::Imm(imm)) if width != Width::B8 && i8::try_from(imm).is_ok() => {
                self.encode(None, width, &[0x83], op as u8, to);
                self.code.push(imm as u8);
            }
            (to, Operand::Imm(imm)) => {
                self.encode_sized(width, 0x81, op as u8, to);
                self.immediate(width, imm);
            }
            (Operand::Reg(to), from) => self.encode_sized(width, (op as u8) << 3 | 3, to, from),
            (to, Operand::Reg(from)) => self.encode_sized(width, (op as u8) << 3 | 1, from, to),
            _ => unreachable!("one operand is a register"),
        }
    }

    pub fn cmp(&mut self, width: Width, a: impl Into<Operand>, b: impl Into<Operand>) {
        self.alu(Alu::Cmp, width, a, b);
    }

    /// `b` is a register or an immediate.
    pub fn test(&mut self, width: Width, a: impl Into<Operand>, b: impl Into<Operand>) {
        match b.into() {
            Operand::Reg(b) => self.encode_sized(width, 0x85, b, a.into()),
            Operand::Imm(imm) => {
                self.encode_sized(width, 0xF7, 0, a.into());
                self.immediate(width, imm);
            }
            Operand::Mem(_) => unreachable!("memory is the first operand"),
        }
    }

    /// Without a count, it shifts by `RCX`.
    pub fn shift(&mut self, op: Shift, width: Width, reg: Reg, count: Option<u8>) {
        self.encode(None, width, &[if count.is_some() { 0xC1 } else { 0xD3 }], op as u8, reg.into());
        self.code.extend(count);
    }

    pub fn multiply(&mut self, width: Width, to: Reg, by: impl Into<Operand>) {
        match by.into() {
            Operand::Imm(imm) => {
                self.encode(None, width, &[0x69], to.0, to.into());
                self.immediate(width, imm);
            }
            by => self.encode(None, width, &[0x0F, 0xAF], to.0, by),
        }
    }

    /// Divides `RDX:RAX` as unsigned numbers of 32 bits, and leaves the remainder in `RDX`.
    pub fn divide(&mut self, by: Reg) {
        self.encode(None, Width::B32, &[0xF7], 6, by.into());
    }

    pub fn clear_top_bit(&mut self, reg: Reg) {
        self.encode(None, Width::B64, &[0x0F, 0xBA], 6, reg.into());
        self.code.push(63);
    }

    pub fn cmov(&mut self, cc: Cc, width: Width, to: Reg, from: impl Into<Operand>) {
        self.encode(None, width, &[0x0F, 0x40 | cc.0], to.0, from.into());
    }

    pub fn jump_if(&mut self, cc: Cc, label: Label) {
        self.code.extend([0x0F, 0x80 | cc.0]);
        self.distance_to(label);
    }

    pub fn jump(&mut self, label: Label) {
        self.code.push(0xE9);
        self.distance_to(label);
    }

    pub fn jump_to(&mut self, address: impl Into<Operand>) {
        self.encode(None, Width::B32, &[0xFF], 4, address.into());
    }

    pub fn call(&mut self, label: Label) {
        self.code.push(0xE8);
        self.distance_to(label);
    }

    pub fn call_to(&mut self, address: impl Into<Operand>) {
        self.encode(None, Width::B32, &[0xFF], 2, address.into());
    }

    pub fn ret(&mut self) {
        self.code.push(0xC3);
    }

    pub fn sse(&mut self, op: Sse, to: Xmm, from: impl Into<Operand>) {
        match (op, from.into()) {
            (Sse::Load, from) if from == to.into() => {}
            // Copying the whole register does not wait for its old contents.
            (Sse::Load, from @ Operand::Reg(_)) => self.encode(None, Width::B32, &[0x0F, 0x28], to.0, from),
            (_, from) => self.encode(Some(0xF2), Width::B32, &[0x0F, op as u8], to.0, from),
        }
    }

    /// Stores a double, or a single of 32 bits.
    pub fn store_float(&mut self, width: Width, to: Mem, from: Xmm) {
        self.encode(Some(if width == Width::B64 { 0xF2 } else { 0xF3 }), Width::B32, &[0x0F, 0x11], from.0, to.into());
    }

    fn clear_float(&mut self, reg: Xmm) {
        self.encode(None, Width::B32, &[0x0F, 0x57], reg.0, reg.into());
    }

    pub fn load_single(&mut self, to: Xmm, from: Mem) {
        self.clear_float(to);
        self.encode(Some(0xF3), Width::B32, &[0x0F, 0x5A], to.0, from.into());
    }

    pub fn int_to_float(&mut self, width: Width, to: Xmm, from: Reg) {
        self.clear_float(to);
        self.encode(Some(0xF2), width, &[0x0F, 0x2A], to.0, from.into());
    }

    /// Rounds towards zero. What does not fit gives the lowest integer.
    pub fn float_to_int(&mut self, width: Width, to: Reg, from: Xmm) {
        self.encode(Some(0xF2), width, &[0x0F, 0x2C], to.0, from.into());
    }

    pub fn bits_to_float(&mut self, to: Xmm, from: Reg) {
        self.encode(Some(0x66), Width::B64, &[0x0F, 0x6E], to.0, from.into());
    }

    pub fn float_to_bits(&mut self, to: Reg, from: Xmm) {
        self.encode(Some(0x66), Width::B64, &[0x0F, 0x7E], from.0, to.into());
    }

    /// Sets the flags as for unsigned integers. A NaN sets `PARITY`, and looks both below and equal.
    pub fn compare_floats(&mut self, a: Xmm, b: impl Into<Operand>) {
        self.encode(Some(0x66), Width::B32, &[0x0F, 0x2E], a.0, b.into());
    }

    pub fn floor(&mut self, reg: Xmm) {
        self.encode(Some(0x66), Width::B32, &[0x0F, 0x3A, 0x0B], reg.0, reg.into());
        self.code.push(9);
    }
}
