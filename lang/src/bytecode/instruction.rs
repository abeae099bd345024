//! Encoding and decoding, derived from the opcode table. An instruction is its opcode's unit
//! followed by its operands.
use super::operands::*;

/// The operands of one kind of instruction.
pub trait Instruction: Copy {
    const OPCODE: Opcode;
    /// The whole length, opcode included.
    const UNITS: usize;
    /// `source` starts at the opcode.
    fn read_from(source: impl Source) -> Self;
    fn read(units: &[u16]) -> Self {
        Self::read_from(units)
    }
    fn write(self, units: &mut Vec<u16>);
}

/// Where an operand lies in its instruction, for code that patches or prints any instruction.
#[derive(Clone, Copy, Debug)]
pub struct OperandInfo {
    pub name: &'static str,
    pub units: usize,
    pub role: Role,
    pub show: fn(&[u16]) -> Shown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// One register, or an array of them.
    Register,
    Constant,
    Name,
    Global,
    Target,
    Cache,
    Other,
}

const fn role_of(type_name: &str) -> Role {
    match type_name.as_bytes() {
        b"Register" | [b'[', ..] => Role::Register,
        b"ConstantIndex" => Role::Constant,
        b"Cache" => Role::Cache,
        b"NameIndex" => Role::Name,
        b"GlobalName" => Role::Global,
        b"Offset" => Role::Target,
        _ => Role::Other,
    }
}

fn show<T: Operand>(units: &[u16]) -> Shown {
    T::read(units).show()
}

#[inline(always)]
fn take<T: Operand>(source: impl Source, at: &mut usize) -> T {
    *at += T::UNITS;
    T::read_at(source, *at - T::UNITS)
}

macro_rules! declare_instructions {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u16)]
        pub enum Opcode { $($name,)* }

        impl Opcode {
            pub const ALL: &[Opcode] = &[$(Opcode::$name,)*];

            /// The instruction's whole length in units.
            #[inline]
            pub const fn units(self) -> usize {
                const LENGTHS: &[u8] = &[$(<op::$name as Instruction>::UNITS as u8,)*];
                LENGTHS[self as usize] as usize
            }

            #[inline]
            pub const fn operands(self) -> &'static [OperandInfo] {
                const OPERANDS: &[&[OperandInfo]] = &[$(&[$(OperandInfo {
                    name: stringify!($field),
                    units: <$type as Operand>::UNITS,
                    role: role_of(stringify!($type)),
                    show: show::<$type>,
                },)*],)*];
                OPERANDS[self as usize]
            }
        }

        /// One struct of operands for each opcode.
        pub mod op {
            use super::*;
            $(
                $(#[$doc])*
                #[derive(Clone, Copy, Debug, PartialEq)]
                pub struct $name { $(pub $field: $type,)* }

                impl Instruction for $name {
                    const OPCODE: Opcode = Opcode::$name;
                    const UNITS: usize = 1 $(+ <$type as Operand>::UNITS)*;
                    #[inline(always)]
                    fn read_from(_source: impl Source) -> Self {
                        let _at = &mut 1;
                        $name { $($field: take(_source, _at),)* }
                    }
                    #[inline]
                    fn write(self, units: &mut Vec<u16>) {
                        units.push(Opcode::$name as u16);
                        $(self.$field.write(units);)*
                    }
                }
            )*
        }
    };
}

crate::for_each_opcode!(declare_instructions);

impl Opcode {
    /// The opcode that the compiler wrote as `unit`.
    #[inline]
    pub fn from_unit(unit: u16) -> Opcode {
        Opcode::ALL[usize::from(unit)]
    }
}
