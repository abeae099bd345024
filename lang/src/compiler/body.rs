//! Compiles a file as the body of a function, as CommonJS needs.
use std::cell::Cell;

use bumpalo::Bump;

use super::Options;
use super::naming::Naming;
use super::unit::{Unit, only_function};
use super::variable::Place;
use crate::ast::{self, Identifier, Names, Pattern, PatternElement, Slot, UNRESOLVED};
use crate::bytecode::{Body, Function};
use crate::diagnostic::{Diagnostic, DiagnosticKind};
use crate::parser::Goal;
use crate::scope::{Environment, FunctionId, Linkage, Root, for_each_lexical_name};
use crate::span::Span;

/// Compiles the whole source as the body of a plain function.
pub fn compile_function_body(source: &str, parameters: &[&str], options: Options) -> Result<Function, Diagnostic> {
    compile(source, parameters, |function| Root::Function(function), options)
}

/// Like `compile_function_body`, but the top-level variables outlive the call. They become the function's captures, so
/// a closure of it needs an empty box for each.
pub fn compile_scoped_script(source: &str, parameters: &[&str], options: Options) -> Result<Function, Diagnostic> {
    compile(source, parameters, |function| Root::ScopedScript(function), options)
}

/// Finds what a script or a CommonJS file loads and exports.
pub fn find_linkage(source: &str, options: Options) -> Result<Linkage, Diagnostic> {
    let (arena, unit) = (Bump::new(), Unit::whole(source, options));
    let (function, names) = parse(&unit, &[], &arena)?;
    Ok(unit.analyze(Root::Linkage(function), names, &Environment::default(), &[])?.linkage)
}

/// A quick test that spares most plain scripts the search. An escape could spell any of the words.
pub fn may_have_linkage(source: &str) -> bool {
    ["require", "import", "export", "\\u"].iter().any(|word| source.contains(word))
}

pub struct Entry {
    pub function: Function,
    /// Whether it is as `compile_scoped_script` makes it, rather than `compile_script`.
    pub is_scoped: bool,
}

/// Compiles a classic script, or a scoped one if `needs_scope` says so of its linkage. The source is parsed once.
pub fn compile_entry(
    source: &str,
    parameters: &[&str],
    options: Options,
    needs_scope: impl FnOnce(Linkage) -> bool,
) -> Result<Entry, Diagnostic> {
    let (arena, unit) = (Bump::new(), Unit::whole(source, options));
    let mut program = unit.parse(&arena, Goal::Script)?;
    let (body, is_strict) = (program.body, program.is_strict);
    let root = Root::Script { body, is_strict, finds_linkage: may_have_linkage(source) };
    let mut scopes = unit.analyze(root, program.names, &Environment::default(), &[])?;
    if !needs_scope(std::mem::take(&mut scopes.linkage)) {
        let function = unit.emit(&scopes, |emitter| emitter.script(body, is_strict, false, &[]))?;
        return Ok(Entry { function, is_scoped: false });
    }
    // The analysis writes its results into the tree. A function resolves every name that a script does, so the second
    // analysis overwrites all that the first wrote.
    program.names = std::mem::take(&mut scopes.names);
    drop(scopes);
    let (function, names) = as_function(&unit, program, parameters, &arena)?;
    Ok(Entry { function: emit_function(&unit, function, Root::ScopedScript(function), names)?, is_scoped: true })
}

fn compile(
    source: &str,
    parameters: &[&str],
    root: for<'a> fn(&'a ast::Function<'a>) -> Root<'a>,
    options: Options,
) -> Result<Function, Diagnostic> {
    let (arena, mut unit) = (Bump::new(), Unit::whole(source, options));
    let is_name = |text: &&str| !text.is_empty() && text.chars().all(|it| it.is_alphanumeric() || "_$".contains(it));
    let (function, names) = if parameters.iter().all(is_name) {
        parse(&unit, parameters, &arena)?
    } else {
        // Defaults, patterns and a rest parameter must be parsed, so the body is wrapped in the text of a function.
        let head = format!("function anonymous({}\n", parameters.join(","));
        let text = arena.alloc_str(&[&head, ") {\n", source, "\n}"].concat());
        unit = Unit::wrapped(text, head.len() + ") {\n".len(), unit.origin, options);
        let program = unit.parse(&arena, Goal::DynamicFunction { parameters_end: head.len() as u32 })?;
        (only_function(program.body)?, program.names)
    };
    emit_function(&unit, function, root(function), names)
}

fn emit_function<'a>(
    unit: &Unit<'a>,
    function: &'a ast::Function<'a>,
    root: Root<'a>,
    names: Names<'a>,
) -> Result<Function, Diagnostic> {
    let scopes = unit.analyze(root, names, &Environment::default(), &[])?;
    unit.emit(&scopes, |emitter| {
        for (index, id) in (0..).zip(&scopes[FunctionId::ROOT].captures) {
            emitter.places[id.0 as usize] = Some(Place::Outer(index));
        }
        let info = emitter.function_info(function, &Naming::default());
        Function { info, body: Body::Compiled(emitter.function_code(function)) }
    })
}

/// Parses a body whose parameters are plain names. No text is added around it, so positions match the file.
fn parse<'a>(
    unit: &Unit<'a>,
    parameters: &[&'a str],
    arena: &'a Bump,
) -> Result<(&'a ast::Function<'a>, Names<'a>), Diagnostic> {
    as_function(unit, unit.parse(arena, Goal::FunctionBody)?, parameters, arena)
}

fn as_function<'a>(
    unit: &Unit<'a>,
    mut program: ast::Program<'a>,
    parameters: &[&'a str],
    arena: &'a Bump,
) -> Result<(&'a ast::Function<'a>, Names<'a>), Diagnostic> {
    refuse_redeclaration(unit, &program, parameters, arena)?;
    let parameters = arena.alloc_slice_fill_iter(parameters.iter().map(|text| {
        let name = Identifier { name: program.names.intern(text), span: Span::new(0, 0), slot: Slot::new(UNRESOLVED) };
        PatternElement { target: Pattern::Identifier(arena.alloc(name)), default: None }
    }));
    let function = arena.alloc(ast::Function {
        kind: ast::FunctionKind::Expression,
        is_async: false,
        is_generator: false,
        has_use_strict: program.is_strict,
        has_simple_parameters: true,
        strict: Cell::new(program.is_strict),
        name: None,
        name_position: 0,
        span: unit.origin,
        parameters,
        rest: None,
        body: program.body,
        scope: Slot::new(UNRESOLVED),
        body_scope: Slot::new(UNRESOLVED),
    });
    Ok((function, program.names))
}

/// Refuses a `let`, `const` or `class` that has a parameter's name. A module has no such parameters, so the error is
/// marked as module syntax if the file parses as one.
fn refuse_redeclaration<'a>(
    unit: &Unit<'a>,
    program: &ast::Program,
    parameters: &[&str],
    arena: &'a Bump,
) -> Result<(), Diagnostic> {
    let mut first = None;
    for_each_lexical_name(program.body, |name, _| {
        let text = program.names.text(name.name);
        if parameters.contains(&text) {
            first.get_or_insert((text, name.span.start));
        }
    });
    let Some((text, offset)) = first else { return Ok(()) };
    let error = Diagnostic::new(offset, format!("`{text}` has already been declared"));
    // A file that uses `require` is not retried as a module, where it would fail with a more puzzling error.
    let needs_require = text != "require" && program.names.find("require").is_some();
    let is_module = !needs_require && unit.parse(arena, Goal::Module).is_ok();
    Err(if is_module { error.with_kind(DiagnosticKind::ModuleSyntax) } else { error })
}
