//! Lists under construction. Their items wait on one stack for each type, so that the arena gets a single slice of
//! the exact size. That works because an inner list is always finished before the outer one grows again.
use std::cell::RefCell;
use std::marker::PhantomData;

use super::{Builder, Infix};
use crate::ast::*;
use crate::lexer::Token;

/// The topmost items of the stack for `T`.
pub struct List<T> {
    length: usize,
    item: PhantomData<T>,
}

impl<T> List<T> {
    pub fn empty() -> Self {
        List { length: 0, item: PhantomData }
    }

    /// Joins a list to the one that was started right after it.
    pub fn join(self, next: Self) -> Self {
        List { length: self.length + next.length, ..self }
    }
}

pub trait Item<'a>: Copy + 'a {
    fn stack<'s>(stacks: &'s Stacks<'a>) -> &'s RefCell<Vec<Self>>;
}

macro_rules! stacks {
    ($($field:ident: $item:ty,)*) => {
        #[derive(Default)]
        pub struct Stacks<'a> {
            $($field: RefCell<Vec<$item>>,)*
        }

        impl Stacks<'_> {
            pub fn bytes(&self) -> usize {
                0 $(+ size_of_val(&**self.$field.borrow()))*
            }
        }

        $(impl<'a> Item<'a> for $item {
            #[inline]
            fn stack<'s>(stacks: &'s Stacks<'a>) -> &'s RefCell<Vec<Self>> {
                &stacks.$field
            }
        })*
    };
}

stacks! {
    attributes: ImportAttribute<'a>,
    branches: Branch<'a>,
    cases: Case<'a>,
    declarators: Declarator<'a>,
    elements: Element<'a>,
    exports: ExportSpecifier<'a>,
    expressions: Expression<'a>,
    imports: ImportBinding<'a>,
    infixes: Infix<'a>,
    links: Link<'a>,
    members: ClassMember<'a>,
    operations: Operation<'a>,
    parameters: PatternElement<'a>,
    properties: Property<'a>,
    statements: Statement<'a>,
    substitutions: (Token, Expression<'a>),
}

impl<'a> Builder<'a> {
    #[inline]
    pub fn one<T: Item<'a>>(&self, item: T) -> List<T> {
        self.push(List::empty(), item)
    }

    #[inline]
    pub fn push<T: Item<'a>>(&self, list: List<T>, item: T) -> List<T> {
        T::stack(&self.stacks).borrow_mut().push(item);
        List { length: list.length + 1, ..list }
    }

    #[inline]
    pub fn slice<T: Item<'a>>(&self, list: List<T>) -> &'a [T] {
        self.consume(list, |items| &*self.arena.alloc_slice_copy(items))
    }

    /// Shows the items to `read`, which must not use another list of the same type, and then discards them.
    #[inline]
    pub(super) fn consume<T: Item<'a>, R>(&self, list: List<T>, read: impl FnOnce(&[T]) -> R) -> R {
        let mut stack = T::stack(&self.stacks).borrow_mut();
        let start = stack.len() - list.length;
        let result = read(&stack[start..]);
        stack.truncate(start);
        result
    }
}
