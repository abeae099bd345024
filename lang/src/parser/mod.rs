//! Turns source text into a syntax tree that has passed every early error check.
//!
//! The `driver` feeds tokens to LALRPOP's tables. Their actions, in `build`, make the tree and report the errors that
//! do not depend on context. Then `check` walks the tree once for the errors that do.
mod build;
mod check;
mod driver;
mod unexpected;
// LALRPOP copies the imports into each of its modules, where not all are used.
lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unused_imports)]
    grammar
);

use bumpalo::Bump;
use lalrpop_util::ParseError;

use crate::ast::Program;
use crate::diagnostic::{Diagnostic, DiagnosticKind, StackLimit};
pub use crate::lexer::encoding::{decode_source, encode_source};
use crate::lexer::{Token, TokenKind};
use build::Builder;

/// What the source is parsed as.
#[derive(Clone, Copy, Debug)]
pub enum Goal<'o> {
    Script,
    Module,
    Eval(EvalContext<'o>),
    /// A script that may also do what the body of a plain function may, such as `return`.
    FunctionBody,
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
    /// The source came from [`encode_source`], so its literals may hold encoded lone surrogates.
    pub is_encoded: bool,
    pub stack_limit: StackLimit,
}

/// Parses `source` into `arena` and reports the first error.
///
/// ```
/// use pellucid_lang::diagnostic::StackLimit;
/// use pellucid_lang::parser::{Goal, ParseOptions, parse};
///
/// let arena = pellucid_lang::Bump::new();
/// let options = ParseOptions { goal: Goal::Script, is_encoded: false, stack_limit: StackLimit::below_here(100_000) };
/// assert_eq!(parse(&arena, "let a = 1; a++", &options).unwrap().body.len(), 2);
/// assert_eq!(parse(&arena, "f(a;", &options).unwrap_err().message(), "expected `)`, found `;`");
/// ```
pub fn parse<'a>(arena: &'a Bump, source: &'a str, options: &ParseOptions) -> Result<Program<'a>, Diagnostic> {
    if source.len() > i32::MAX as usize {
        return Err(Diagnostic::new(0, "the source is larger than 2 GiB"));
    }
    let builder = Builder::new(arena, source, options);
    let goal = Token::bare(match options.goal {
        Goal::Script | Goal::FunctionBody | Goal::Eval(_) => TokenKind::GoalScript,
        Goal::Module => TokenKind::GoalModule,
        Goal::DynamicFunction { .. } => TokenKind::GoalFunction,
    });
    let error = match grammar::ProgramParser::new().parse(&builder, [((), goal, ())]) {
        Ok(body) => return check::check(body, builder.finish()?, options),
        Err(ParseError::User { error }) => error,
        Err(_) => unreachable!("the driver makes only its own errors"),
    };
    // In a script, `await /x/` and `await (a) => b` fail at a later token. Only parsing again as a module can show
    // whether they were top-level awaits.
    let may_be_module =
        error.kind() == DiagnosticKind::Syntax && builder.is_script && builder.saw_top_level_await.get();
    if may_be_module && parse(arena, source, &ParseOptions { goal: Goal::Module, ..*options }).is_ok() {
        return Err(error.with_kind(DiagnosticKind::ModuleSyntax));
    }
    Err(error)
}
