//! Turns source text into a syntax tree that has passed every early error check.
use bumpalo::Bump;

use crate::ast::Program;
use crate::diagnostic::{Diagnostic, StackLimit};

/// What the source is parsed as.
#[derive(Clone, Copy, Debug)]
pub enum Goal<'o> {
    Script,
    Module,
    Eval(EvalContext<'o>),
    /// The source is `function anonymous(P\n) {\nB\n}` or its async or generator form, and `parameters_end` is the
    /// offset of that `)`. The program is one expression statement that holds a function expression without a name
    /// binding.
    DynamicFunction {
        parameters_end: u32,
    },
}

/// What the code around a direct `eval` allows. The default suits an indirect one.
#[derive(Clone, Copy, Debug, Default)]
pub struct EvalContext<'o> {
    pub is_strict: bool,
    pub allows_new_target: bool,
    pub allows_super_property: bool,
    pub allows_super_call: bool,
    /// The call is in a class field's initialiser or a static block.
    pub forbids_arguments: bool,
    /// The private names in scope, each with its `#`.
    pub private_names: &'o [&'o str],
}

#[derive(Clone, Copy, Debug)]
pub struct ParseOptions<'o> {
    pub goal: Goal<'o>,
    /// The source came from `encode_source`, so its literals may hold encoded lone surrogates.
    pub is_encoded: bool,
    pub stack_limit: StackLimit,
}

/// Parses `source` into `arena` and reports the first error.
pub fn parse<'a>(_arena: &'a Bump, _source: &'a str, _options: &ParseOptions) -> Result<Program<'a>, Diagnostic> {
    Err(Diagnostic::new(0, "the grammar is not written yet"))
}
