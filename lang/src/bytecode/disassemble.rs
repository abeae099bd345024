//! A readable listing of compiled code.
use super::Function;

pub fn disassemble(function: &Function, _source: &str) -> String {
    format!("{function:?}")
}
