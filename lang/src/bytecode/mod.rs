//! Register bytecode: the contract between the compiler and the VM.
mod function;
mod instruction;
mod opcodes;
mod operands;

pub use function::*;
pub use instruction::{Instruction, Opcode, OperandInfo, Role, op};
pub use operands::*;
