//! The grammar's actions. They return no errors: the first error is stored, and the driver stops after that token.
mod expression;
mod function;
mod list;
mod literal;
mod module;
mod operator;
mod pattern;
mod statement;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use bumpalo::Bump;
pub use expression::OpenChain;
pub use function::{ArrowHead, Head, Parameters, has_use_strict};
pub use list::List;
pub use literal::Key;
pub use operator::Infix;

use super::{Goal, ParseOptions};
use crate::ast::{Expression, Name, Names, Slot, UNRESOLVED};
use crate::diagnostic::{Diagnostic, StackLimit};
use crate::lexer::{Scanner, Token};
use crate::span::Span;

/// Which of `await` and `yield` are operators in the code being read.
#[derive(Clone, Copy, Default)]
pub struct Keywords {
    pub has_await: bool,
    pub has_yield: bool,
}

/// Facts that the early error pass needs and the tree does not hold.
#[derive(Default)]
pub struct Notes<'a> {
    pub names: Names<'a>,
    /// The messages, by offset, for syntax that is an error if its code turns out to be strict.
    pub sloppy_only: BTreeMap<u32, &'static str>,
    /// The labels of function declarations, by offset.
    pub dropped_labels: BTreeMap<u32, Name>,
}

pub struct Builder<'a> {
    source: &'a str,
    arena: &'a Bump,
    pub is_script: bool,
    pub is_module: bool,
    is_encoded: bool,
    /// Where a dynamic function's parameters must end.
    parameters_end: Option<u32>,
    stack_limit: StackLimit,
    /// The end of the last token shifted, which is also the end of the rule being reduced.
    end: Cell<u32>,
    /// One entry for each function around the code being read.
    functions: RefCell<Vec<Keywords>>,
    stacks: list::Stacks<'a>,
    /// A buffer for decoding literals.
    units: RefCell<Vec<u16>>,
    notes: RefCell<Notes<'a>>,
    /// Errors that a later rule may withdraw, keyed by the start of their node. `{a = 1}` is valid if it becomes a
    /// pattern, and `#x` is valid if `in` follows.
    provisional: RefCell<BTreeMap<u32, (u32, &'static str)>>,
    /// The expression inside the latest parentheses, without them. It becomes the parameters if `=>` follows.
    latest_parenthesized: Cell<Option<Expression<'a>>>,
    /// A script used `await` as a name outside every function.
    pub saw_top_level_await: Cell<bool>,
    error: Cell<Option<Diagnostic>>,
}

pub fn unresolved() -> Slot {
    Slot::new(UNRESOLVED)
}

impl<'a> Builder<'a> {
    pub fn tree_bytes(&self) -> usize {
        // Items of open lists count three times, because they will be copied into the arena and then into bytecode.
        self.arena.allocated_bytes() + 3 * self.stacks.bytes()
    }

    pub fn new(arena: &'a Bump, source: &'a str, options: &ParseOptions) -> Self {
        Builder {
            source,
            arena,
            is_script: matches!(options.goal, Goal::Script | Goal::FunctionBody),
            is_module: matches!(options.goal, Goal::Module),
            is_encoded: options.is_encoded,
            parameters_end: match options.goal {
                Goal::DynamicFunction { parameters_end } => Some(parameters_end),
                _ => None,
            },
            stack_limit: options.stack_limit,
            end: Cell::default(),
            functions: RefCell::default(),
            stacks: list::Stacks::default(),
            units: RefCell::default(),
            notes: RefCell::default(),
            provisional: RefCell::default(),
            latest_parenthesized: Cell::default(),
            saw_top_level_await: Cell::default(),
            error: Cell::default(),
        }
    }

    pub fn finish(self) -> Result<Notes<'a>, Diagnostic> {
        let stray = self.provisional.take().pop_first().map(|(_, (offset, message))| Diagnostic::new(offset, message));
        self.take_error().or(stray).map_or(Ok(self.notes.into_inner()), Err)
    }

    #[inline]
    pub fn shifted(&self, token: Token) -> Result<(), Diagnostic> {
        self.end.set(token.end);
        self.take_error().map_or(Ok(()), Err)
    }

    #[inline]
    pub fn take_error(&self) -> Option<Diagnostic> {
        self.error.take()
    }

    pub fn scanner_at(&self, offset: u32) -> Scanner<'a> {
        Scanner::new(self.source, offset, !self.is_module)
    }

    /// Lexes the token at `offset` again, for the rare checks that need more than the tree holds.
    fn token_at(&self, offset: u32) -> Token {
        self.scanner_at(offset).next_or_end()
    }

    #[inline]
    pub fn text(&self, token: Token) -> &'a str {
        token.span().text(self.source)
    }

    #[inline]
    pub fn end(&self) -> u32 {
        self.end.get()
    }

    #[inline]
    pub fn span_from(&self, start: u32) -> Span {
        Span::new(start, self.end())
    }

    #[inline]
    pub fn alloc<T>(&self, node: T) -> &'a T {
        self.arena.alloc(node)
    }

    pub fn keywords(&self) -> Keywords {
        self.functions.borrow().last().copied().unwrap_or(Keywords { has_await: self.is_module, has_yield: false })
    }

    pub fn is_at_top_level(&self) -> bool {
        self.functions.borrow().is_empty()
    }

    /// Starts a function or a field's initialiser, and passes `value` through.
    pub fn enter<V>(&self, keywords: Keywords, value: V) -> V {
        self.functions.borrow_mut().push(keywords);
        value
    }

    pub fn leave<V>(&self, value: V) -> V {
        self.functions.borrow_mut().pop();
        value
    }

    #[cold]
    fn report(&self, error: Diagnostic) {
        self.error.set(self.error.take().or(Some(error)));
    }

    #[cold]
    fn refuse(&self, offset: u32, message: &str) {
        self.report(Diagnostic::new(offset, message));
    }

    #[inline]
    fn require(&self, holds: bool, offset: u32, message: &str) {
        if !holds {
            self.refuse(offset, message);
        }
    }

    #[cold]
    fn refuse_if_strict(&self, offset: u32, message: &'static str) {
        self.notes.borrow_mut().sloppy_only.insert(offset, message);
    }

    fn refuse_for_now(&self, node_start: u32, offset: u32, message: &'static str) {
        self.provisional.borrow_mut().insert(node_start, (offset, message));
    }

    fn withdraw(&self, node_start: u32) {
        self.provisional.borrow_mut().remove(&node_start);
    }
}
