//! The syntax tree. It lives in a bump arena and has passed every early error check.
//!
//! Flat source stays flat: sequences, operator chains, `else if` chains and member or call chains are lists.
//! Everything else nests at most [`MAX_HEIGHT`] deep, which can still be more than a small stack holds, so a
//! recursive pass also checks a [`StackLimit`](crate::diagnostic::StackLimit).
mod expression;
mod function;
mod module;
mod name;
mod pattern;
mod statement;

use std::cell::Cell;

pub use expression::*;
pub use function::*;
pub use module::*;
pub use name::*;
pub use pattern::*;
pub use statement::*;

use crate::span::Span;

/// The deepest nesting of statements, expressions and patterns that the parser accepts.
pub const MAX_HEIGHT: u32 = 2500;

/// A number that scope analysis fills in. The parser leaves it at [`UNRESOLVED`].
pub type Slot = Cell<u32>;

pub const UNRESOLVED: u32 = u32::MAX;

/// A whole script, module or piece of eval code.
#[derive(Debug)]
pub struct Program<'a> {
    pub body: &'a [Statement<'a>],
    pub names: Names<'a>,
    pub is_strict: bool,
    pub is_module: bool,
    /// A module has `await`, `for await` or `await using` outside every function.
    pub has_top_level_await: bool,
    pub scope: Slot,
}

/// A reference, a binding or a private name. The text of a private name includes its `#`.
#[derive(Debug)]
pub struct Identifier {
    pub name: Name,
    pub span: Span,
    pub slot: Slot,
}

/// A decoded string, which may hold lone surrogates. It is `Utf16` only if some unit is above 0xFF.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Text<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

impl<'a> Text<'a> {
    pub fn units(self) -> impl Iterator<Item = u16> + 'a {
        let (narrow, wide): (&[u8], &[u16]) = match self {
            Text::Latin1(bytes) => (bytes, &[]),
            Text::Utf16(units) => (&[], units),
        };
        narrow.iter().map(|&byte| u16::from(byte)).chain(wide.iter().copied())
    }

    pub fn equals_ascii(self, ascii: &str) -> bool {
        self == Text::Latin1(ascii.as_bytes())
    }
}
