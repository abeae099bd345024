//! The syntax tree's statement and declaration nodes.
use super::{Class, Export, Expression, Function, Import, Name, Pattern, Slot};
use crate::span::Span;

#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    pub kind: StatementKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum StatementKind<'a> {
    Empty,
    Debugger,
    /// Directives stay in the tree as expression statements.
    Expression(&'a Expression<'a>),
    Block(&'a Block<'a>),
    Variables(&'a Variables<'a>),
    /// Always an item of a statement list: the parser puts a block around a function that is a branch of an `if`,
    /// and drops the labels of a labelled function.
    Function(&'a Function<'a>),
    Class(&'a Class<'a>),
    If(&'a If<'a>),
    While(&'a While<'a>),
    DoWhile(&'a While<'a>),
    For(&'a For<'a>),
    ForEach(&'a ForEach<'a>),
    Switch(&'a Switch<'a>),
    Try(&'a Try<'a>),
    With(&'a With<'a>),
    Labeled(Name, &'a Statement<'a>),
    Break(Option<Name>),
    Continue(Option<Name>),
    Return(Option<&'a Expression<'a>>),
    Throw(&'a Expression<'a>),
    /// Only at the top level of a module.
    Import(&'a Import<'a>),
    /// Only at the top level of a module.
    Export(&'a Export<'a>),
}

#[derive(Debug)]
pub struct Block<'a> {
    pub body: &'a [Statement<'a>],
    pub span: Span,
    pub scope: Slot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    Var,
    Let,
    Const,
    Using,
    AwaitUsing,
}

#[derive(Debug)]
pub struct Variables<'a> {
    pub kind: VariableKind,
    pub declarators: &'a [Declarator<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Declarator<'a> {
    pub target: Pattern<'a>,
    pub value: Option<&'a Expression<'a>>,
}

/// An `if` with all of its `else if` branches.
#[derive(Debug)]
pub struct If<'a> {
    pub branches: &'a [Branch<'a>],
    pub otherwise: Option<Statement<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Branch<'a> {
    pub test: Expression<'a>,
    pub body: Statement<'a>,
}

#[derive(Debug)]
pub struct While<'a> {
    pub test: Expression<'a>,
    pub body: Statement<'a>,
}

#[derive(Debug)]
pub struct For<'a> {
    pub init: Option<ForInit<'a>>,
    pub test: Option<&'a Expression<'a>>,
    pub update: Option<&'a Expression<'a>>,
    pub body: Statement<'a>,
    pub scope: Slot,
}

#[derive(Clone, Copy, Debug)]
pub enum ForInit<'a> {
    Variables(&'a Variables<'a>),
    Expression(&'a Expression<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForEachKind {
    In,
    Of,
    AwaitOf,
}

#[derive(Debug)]
pub struct ForEach<'a> {
    pub kind: ForEachKind,
    pub target: ForTarget<'a>,
    pub subject: Expression<'a>,
    pub body: Statement<'a>,
    pub scope: Slot,
}

#[derive(Clone, Copy, Debug)]
pub enum ForTarget<'a> {
    /// The declarator has a value only in the legacy form `for (var a = 1 in b)`.
    Declaration(VariableKind, &'a Declarator<'a>),
    Assignment(Pattern<'a>),
}

#[derive(Debug)]
pub struct Switch<'a> {
    pub discriminant: Expression<'a>,
    pub cases: &'a [Case<'a>],
    pub scope: Slot,
}

#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    /// This is `None` for `default`.
    pub test: Option<&'a Expression<'a>>,
    pub body: &'a [Statement<'a>],
    pub span: Span,
}

#[derive(Debug)]
pub struct Try<'a> {
    pub block: &'a Block<'a>,
    pub handler: Option<&'a Catch<'a>>,
    pub finalizer: Option<&'a Block<'a>>,
}

#[derive(Debug)]
pub struct Catch<'a> {
    pub parameter: Option<Pattern<'a>>,
    pub body: &'a Block<'a>,
    pub scope: Slot,
}

#[derive(Debug)]
pub struct With<'a> {
    pub object: Expression<'a>,
    pub body: Statement<'a>,
    pub scope: Slot,
}
