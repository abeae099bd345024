//! The early errors that depend on context: strictness, declarations, labels and what each kind of function allows.
mod declarations;
mod expression;
mod function;
mod module;
mod statement;

use hashbrown::{HashMap, HashSet};

use super::build::{Notes, has_use_strict, unresolved};
use super::{EvalContext, Goal, ParseOptions};
use crate::ast::{Identifier, MAX_HEIGHT, Name, Program, Statement};
use crate::diagnostic::{Diagnostic, DiagnosticKind, StackLimit};
use crate::span::Span;
use declarations::{Declarations, ScopeKind};

type Checked = Result<(), Diagnostic>;

/// What the code being checked may do.
#[derive(Clone, Copy, Default)]
struct Context {
    is_strict: bool,
    is_in_function: bool,
    is_in_parameters: bool,
    reserves_await: bool,
    reserves_yield: bool,
    allows_await: bool,
    allows_return: bool,
    allows_break: bool,
    allows_continue: bool,
    allows_new_target: bool,
    allows_super_property: bool,
    allows_super_call: bool,
    forbids_arguments: bool,
    /// The number of functions around this code. A label is visible only at its own depth.
    function_depth: u32,
}

struct Checker<'a> {
    notes: Notes<'a>,
    context: Context,
    declarations: Declarations,
    /// The labels around this statement, by function depth and name, and whether each is on a loop.
    labels: HashMap<(u32, Name), bool>,
    /// How many of the classes around this code declare each private name.
    private_names: HashMap<Name, u32>,
    exported: HashSet<Name>,
    is_script: bool,
    is_module: bool,
    has_top_level_await: bool,
    height: u32,
    stack_limit: StackLimit,
}

pub fn check<'a>(
    body: &'a [Statement<'a>],
    notes: Notes<'a>,
    options: &ParseOptions,
) -> Result<Program<'a>, Diagnostic> {
    let is_module = matches!(options.goal, Goal::Module);
    let is_function_body = matches!(options.goal, Goal::FunctionBody);
    let outer = if let Goal::Eval(outer) = options.goal { outer } else { EvalContext::default() };
    let mut checker = Checker {
        context: Context {
            reserves_await: is_module,
            allows_await: is_module,
            allows_return: is_function_body,
            allows_new_target: is_function_body || outer.allows_new_target,
            allows_super_property: outer.allows_super_property,
            allows_super_call: outer.allows_super_call,
            forbids_arguments: outer.forbids_arguments,
            ..Context::default()
        },
        declarations: Declarations::new(notes.names.count()),
        labels: HashMap::new(),
        private_names: outer.private_names.iter().filter_map(|text| Some((notes.names.find(text)?, 1))).collect(),
        exported: HashSet::new(),
        is_script: matches!(options.goal, Goal::Script | Goal::FunctionBody),
        is_module,
        has_top_level_await: false,
        height: 0,
        stack_limit: options.stack_limit,
        notes,
    };
    let is_strict = is_module || outer.is_strict || has_use_strict(body);
    if is_strict {
        checker.become_strict(Span::new(0, u32::MAX))?;
    }
    checker.scoped(if is_module { ScopeKind::Module } else { ScopeKind::Function }, |checker| {
        if is_module {
            checker.statements(body)?;
            return checker.require_exports_declared(body);
        }
        if !is_function_body {
            statement::refuse_using(body, "`using` is not allowed at the top level of a script")
                .map_err(|error| checker.as_module_syntax(error))?;
        }
        checker.statements(body)
    })?;
    let Checker { notes: Notes { names, .. }, has_top_level_await, .. } = checker;
    Ok(Program { body, names, is_strict, is_module, has_top_level_await, scope: unresolved() })
}

#[inline]
fn require(holds: bool, offset: u32, message: &str) -> Checked {
    if holds { Ok(()) } else { Err(Diagnostic::new(offset, message)) }
}

impl Checker<'_> {
    /// Runs `check` one level further down the tree.
    #[inline(always)]
    fn nested(&mut self, offset: u32, check: impl FnOnce(&mut Self) -> Checked) -> Checked {
        self.stack_limit.check(offset)?;
        if self.height == MAX_HEIGHT {
            return Err(Diagnostic::too_deep(offset));
        }
        self.height += 1;
        check(self)?;
        self.height -= 1;
        Ok(())
    }

    #[inline]
    fn scoped(&mut self, kind: ScopeKind, check: impl FnOnce(&mut Self) -> Checked) -> Checked {
        let outer = self.declarations.enter(kind);
        check(self)?;
        self.declarations.leave(outer);
        Ok(())
    }

    #[inline]
    fn within(&mut self, context: Context, check: impl FnOnce(&mut Self) -> Checked) -> Checked {
        let outer = std::mem::replace(&mut self.context, context);
        check(self)?;
        self.context = outer;
        Ok(())
    }

    /// Makes the current context strict, and refuses any sloppy syntax in `span`.
    fn become_strict(&mut self, span: Span) -> Checked {
        if std::mem::replace(&mut self.context.is_strict, true) {
            return Ok(());
        }
        let first = self.notes.sloppy_only.range(span.start..span.end).next();
        first.map_or(Ok(()), |(&offset, &message)| Err(Diagnostic::new(offset, message)))
    }

    fn as_module_syntax(&self, error: Diagnostic) -> Diagnostic {
        if self.is_script { error.with_kind(DiagnosticKind::ModuleSyntax) } else { error }
    }

    /// An error whose message is the quoted `name` followed by `complaint`.
    #[cold]
    fn about(&self, name: Name, offset: u32, complaint: &str) -> Diagnostic {
        Diagnostic::new(offset, format!("`{}` {complaint}", self.notes.names.text(name)))
    }

    /// Checks a word that names a variable or a label.
    #[inline]
    fn word(&self, name: Name, offset: u32) -> Checked {
        let Context { is_strict, reserves_await, reserves_yield, .. } = self.context;
        let complaint = match name {
            _ if name > Name::AWAIT => return Ok(()),
            Name::AWAIT if reserves_await || self.is_module => "cannot be a name here",
            Name::YIELD if reserves_yield => "cannot be a name in a generator",
            _ if is_strict && name.is_reserved_in_strict_code() => "is a reserved word in strict mode",
            _ => return Ok(()),
        };
        Err(self.about(name, offset, complaint))
    }

    #[inline]
    fn reference(&self, &Identifier { name, span, .. }: &Identifier) -> Checked {
        if name == Name::ARGUMENTS && self.context.forbids_arguments {
            return Err(self.about(name, span.start, "is not allowed in a class field or static block"));
        }
        self.word(name, span.start)
    }

    /// Checks a name that is bound or assigned.
    #[inline]
    fn target(&self, &Identifier { name, span, .. }: &Identifier) -> Checked {
        if matches!(name, Name::EVAL | Name::ARGUMENTS) && self.context.is_strict {
            return Err(self.about(name, span.start, "cannot be declared or assigned in strict mode"));
        }
        self.word(name, span.start)
    }
}
