//! The syntax tree's function and class nodes.
use std::cell::Cell;

use super::{Expression, Identifier, Pattern, PatternElement, PropertyKey, Slot, Statement};
use crate::span::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Declaration,
    Expression,
    Arrow,
    Method,
    Getter,
    Setter,
    BaseConstructor,
    DerivedConstructor,
    StaticBlock,
}

#[derive(Debug)]
pub struct Function<'a> {
    pub kind: FunctionKind,
    pub is_async: bool,
    pub is_generator: bool,
    /// The body has its own `"use strict"` directive. See also [`Function::is_strict`].
    pub has_use_strict: bool,
    /// The parameters are plain names, without defaults, patterns or a rest parameter.
    pub has_simple_parameters: bool,
    pub(crate) strict: Cell<bool>,
    /// The binding of a declaration or a named expression. A method's name is its key.
    pub name: Option<&'a Identifier>,
    /// The offset of the name or key, or else of the function's start.
    pub name_position: u32,
    /// The text that `toString` gives.
    pub span: Span,
    pub parameters: &'a [PatternElement<'a>],
    pub rest: Option<Pattern<'a>>,
    /// An arrow function's expression body is stored as one `return` statement.
    pub body: &'a [Statement<'a>],
    pub scope: Slot,
    /// The body's own scope, which exists when the parameters contain expressions.
    pub body_scope: Slot,
}

impl Function<'_> {
    pub fn is_strict(&self) -> bool {
        self.strict.get()
    }
}

#[derive(Debug)]
pub struct Class<'a> {
    /// A declaration binds this name twice: outside the class and, immutably, inside it.
    pub name: Option<&'a Identifier>,
    pub heritage: Option<Expression<'a>>,
    pub constructor: Option<&'a Function<'a>>,
    /// Everything but the constructor, in source order.
    pub members: &'a [ClassMember<'a>],
    pub span: Span,
    pub scope: Slot,
    /// The scope of the hidden function that initialises the instance fields.
    pub instance_scope: Slot,
    /// The scope of the hidden function that initialises the static fields.
    pub static_scope: Slot,
}

#[derive(Clone, Copy, Debug)]
pub struct ClassMember<'a> {
    pub kind: ClassMemberKind<'a>,
    pub is_static: bool,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum ClassMemberKind<'a> {
    /// A method, getter or setter, as the function's kind says.
    Method(PropertyKey<'a>, &'a Function<'a>),
    Field(PropertyKey<'a>, Option<&'a Expression<'a>>),
    StaticBlock(&'a Function<'a>),
}
