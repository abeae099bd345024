//! Turns source text into bytecode.
use crate::bytecode::{Code, Deferred, EvalSite, Function, FunctionInfo, Module};
use crate::diagnostic::{Diagnostic, StackLimit};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub stack_limit: StackLimit,
    pub is_encoded: bool,
    pub coverage: bool,
    pub lazy: bool,
}

fn unsupported<T>() -> Result<T, Diagnostic> {
    Err(Diagnostic::new(0, "the compiler does not support this code"))
}
pub fn compile_script(_: &str, _: Options) -> Result<Function, Diagnostic> {
    unsupported()
}
pub fn compile_module(_: &str, _: Options) -> Result<Module, Diagnostic> {
    unsupported()
}
pub fn compile_eval(_: &str, _: Option<&EvalSite>, _: Options) -> Result<Function, Diagnostic> {
    unsupported()
}
pub fn compile_dynamic_function(_: &str, _: u32, _: Options) -> Result<Function, Diagnostic> {
    unsupported()
}
pub fn compile_function_body(_: &str, _: &[&str], _: Options) -> Result<Function, Diagnostic> {
    unsupported()
}
pub fn compile_deferred(_: &str, _: &FunctionInfo, _: &Deferred, _: Options) -> Result<Box<Code>, Diagnostic> {
    unsupported()
}
