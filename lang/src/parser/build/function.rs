//! Builds the nodes of functions and classes.
use std::cell::Cell;

use super::pattern::Purpose;
use super::{Builder, Key, Keywords, List, unresolved};
use crate::ast::{ExpressionKind as E, FunctionKind as F, *};
use crate::lexer::{Token, TokenKind as T};

/// What is known about a function before its parameters.
#[derive(Clone, Copy)]
pub struct Head<'a> {
    kind: F,
    is_async: bool,
    is_generator: bool,
    start: u32,
    name_position: u32,
    name: Option<&'a Identifier>,
}

impl Head<'_> {
    fn new(kind: F, start: u32) -> Self {
        Head { kind, is_async: false, is_generator: false, start, name_position: start, name: None }
    }
}

#[derive(Default)]
pub struct Parameters<'a> {
    pub list: &'a [PatternElement<'a>],
    pub rest: Option<Pattern<'a>>,
}

pub struct ArrowHead<'a> {
    start: u32,
    is_async: bool,
    parameters: Parameters<'a>,
}

/// Whether the directives at the start of `body` include `"use strict"`.
pub fn has_use_strict(body: &[Statement]) -> bool {
    const DIRECTIVE: &str = "use strict";
    let mut directives = body.iter().map_while(|statement| match statement.kind {
        StatementKind::Expression(Expression { kind: E::String(text), span, is_parenthesized: false }) => {
            Some((text, span))
        }
        _ => None,
    });
    // Compare the length too: a directive that is written with an escape does not count.
    directives
        .any(|(text, span)| text.equals_ascii(DIRECTIVE) && (span.end - span.start) as usize == DIRECTIVE.len() + 2)
}

impl<'a> Builder<'a> {
    fn enter_function(&self, head: Head<'a>) -> Head<'a> {
        self.enter(Keywords { has_await: head.is_async, has_yield: head.is_generator }, head)
    }

    pub fn function_head(&self, first: Token, is_generator: bool, name: Option<&'a Identifier>) -> Head<'a> {
        self.enter_function(Head {
            kind: if matches!(first.kind, T::FunctionDecl | T::AsyncDecl) { F::Declaration } else { F::Expression },
            is_async: matches!(first.kind, T::Async | T::AsyncDecl),
            is_generator,
            start: first.start,
            name_position: name.map_or(first.start, |name| name.span.start),
            name,
        })
    }

    fn function(&self, head: Head<'a>, parameters: Parameters<'a>, body: &'a [Statement<'a>]) -> &'a Function<'a> {
        let is_plain = |item: &PatternElement| matches!(item.target, Pattern::Identifier(_)) && item.default.is_none();
        self.alloc(Function {
            kind: head.kind,
            is_async: head.is_async,
            is_generator: head.is_generator,
            has_use_strict: has_use_strict(body),
            has_simple_parameters: parameters.rest.is_none() && parameters.list.iter().all(is_plain),
            strict: Cell::new(false),
            name: head.name,
            name_position: head.name_position,
            span: self.span_from(head.start),
            parameters: parameters.list,
            rest: parameters.rest,
            body,
            scope: unresolved(),
            body_scope: unresolved(),
        })
    }

    pub fn function_declaration(
        &self,
        head: Head<'a>,
        parameters: Parameters<'a>,
        body: &'a [Statement<'a>],
    ) -> Statement<'a> {
        let function = self.function(head, parameters, body);
        Statement { kind: StatementKind::Function(function), span: function.span }
    }

    pub fn function_expression(
        &self,
        head: Head<'a>,
        parameters: Parameters<'a>,
        body: &'a [Statement<'a>],
    ) -> Expression<'a> {
        self.expression(head.start, E::Function(self.function(head, parameters, body)))
    }

    /// Builds the function of `new Function`. `close` must be at the expected offset, so that the parameters' text
    /// cannot close the list itself.
    pub fn dynamic_function(
        &self,
        head: Head<'a>,
        parameters: Parameters<'a>,
        close: Token,
        body: &'a [Statement<'a>],
    ) -> &'a [Statement<'a>] {
        let is_whole = Some(close.start) == self.parameters_end;
        self.require(is_whole, close.start, "the parameters are not a complete list on their own");
        let function = self.function_expression(Head { name: None, ..head }, parameters, body);
        self.alloc([Statement { kind: StatementKind::Expression(self.alloc(function)), span: function.span }])
    }

    pub fn covered_arrow_head(&self, cover: Expression<'a>) -> ArrowHead<'a> {
        let start = cover.span.start;
        let inner = self.latest_parenthesized.get().filter(|_| cover.is_parenthesized).unwrap_or(cover);
        match inner.kind {
            E::Sequence(list) if !inner.is_parenthesized => self.arrow_head(start, false, list.expressions, None),
            _ if cover.is_parenthesized => self.arrow_head(start, false, &[inner], None),
            E::Identifier(_) => self.arrow_head(start, false, &[cover], None),
            E::Chain(Chain { base, links: [Link { kind: LinkKind::Call(arguments), is_optional: false, .. }] })
                if base.span.text(self.source) == "async" && !self.token_at(base.span.end).after_newline =>
            {
                let (items, rest) = self.split_rest(arguments, Purpose::Binding);
                let list = items.iter().filter_map(|&item| self.item(item, Purpose::Binding));
                self.enter_arrow(start, true, list, rest)
            }
            _ => {
                self.refuse(start, "invalid arrow function parameters");
                self.arrow_head(start, false, &[], None)
            }
        }
    }

    pub fn arrow_head(
        &self,
        start: u32,
        is_async: bool,
        covers: &[Expression<'a>],
        rest: Option<Pattern<'a>>,
    ) -> ArrowHead<'a> {
        self.enter_arrow(
            start,
            is_async,
            covers.iter().map(|&cover| self.pattern_element(cover, Purpose::Binding)),
            rest,
        )
    }

    fn enter_arrow(
        &self,
        start: u32,
        is_async: bool,
        list: impl Iterator<Item = PatternElement<'a>>,
        rest: Option<Pattern<'a>>,
    ) -> ArrowHead<'a> {
        let list = self.slice(list.fold(List::empty(), |list, parameter| self.push(list, parameter)));
        let head = ArrowHead { start, is_async, parameters: Parameters { list, rest } };
        self.enter(Keywords { has_await: is_async, has_yield: false }, head)
    }

    pub fn expression_body(&self, value: Expression<'a>) -> &'a [Statement<'a>] {
        self.alloc([Statement { kind: StatementKind::Return(Some(self.alloc(value))), span: value.span }])
    }

    pub fn arrow(&self, head: ArrowHead<'a>, body: &'a [Statement<'a>]) -> Expression<'a> {
        self.function_expression(
            Head { is_async: head.is_async, ..Head::new(F::Arrow, head.start) },
            head.parameters,
            body,
        )
    }

    pub fn method_head(&self, prefix: Option<Token>, is_generator: bool, key: Key<'a>) -> (PropertyKey<'a>, Head<'a>) {
        let (prefix, start) = prefix.map_or((T::Name, key.start), |prefix| (prefix.kind, prefix.start));
        let kind = match prefix {
            T::Get => F::Getter,
            T::Set => F::Setter,
            _ => F::Method,
        };
        let is_async = prefix == T::AsyncMethod;
        (
            key.value,
            self.enter_function(Head { is_async, is_generator, name_position: key.start, ..Head::new(kind, start) }),
        )
    }

    pub fn method(
        &self,
        (key, head): (PropertyKey<'a>, Head<'a>),
        parameters: Parameters<'a>,
        body: &'a [Statement<'a>],
    ) -> (PropertyKey<'a>, &'a Function<'a>) {
        let takes = |count| parameters.list.len() == count && parameters.rest.is_none();
        match head.kind {
            F::Getter => self.require(takes(0), head.name_position, "a getter takes no parameters"),
            F::Setter => self.require(takes(1), head.name_position, "a setter takes exactly one parameter"),
            _ => {}
        }
        (key, self.function(head, parameters, body))
    }

    /// Starts a static block. `await` is a keyword in it, so that every use of `await` can be refused.
    pub fn static_block_head(&self, keyword: Token) -> Head<'a> {
        self.enter(Keywords { has_await: true, has_yield: false }, Head::new(F::StaticBlock, keyword.start))
    }

    pub fn static_block(&self, head: Head<'a>, body: &'a [Statement<'a>]) -> ClassMember<'a> {
        let function = self.function(head, Parameters::default(), body);
        ClassMember { kind: ClassMemberKind::StaticBlock(function), is_static: true, span: function.span }
    }

    pub fn field(&self, key: Key<'a>, value: Option<&'a Expression<'a>>) -> ClassMember<'a> {
        self.require(!is_constructor(key.value), key.start, "a field cannot be called `constructor`");
        ClassMember {
            kind: ClassMemberKind::Field(key.value, value),
            is_static: false,
            span: self.span_from(key.start),
        }
    }

    pub fn class(
        &self,
        keyword: Token,
        name: Option<&'a Identifier>,
        heritage: Option<Expression<'a>>,
        members: List<ClassMember<'a>>,
    ) -> &'a Class<'a> {
        let mut members = self.consume(members, <[_]>::to_vec);
        let mut constructor = None;
        members.retain(|member| match member.kind {
            ClassMemberKind::Method(key, method) if !member.is_static && is_constructor(key) => {
                self.require(constructor.is_none(), member.span.start, "a class can have only one constructor");
                constructor = Some(self.constructor(method, heritage.is_some()));
                false
            }
            ClassMemberKind::Method(key, _) | ClassMemberKind::Field(key, _) => {
                let is_prototype = member.is_static && key.spells(Name::PROTOTYPE, "prototype");
                self.require(!is_prototype, member.span.start, "a static member cannot be called `prototype`");
                true
            }
            ClassMemberKind::StaticBlock(_) => true,
        });
        self.alloc(Class {
            name,
            heritage,
            constructor,
            members: self.arena.alloc_slice_copy(&members),
            span: self.span_from(keyword.start),
            scope: unresolved(),
            instance_scope: unresolved(),
            static_scope: unresolved(),
        })
    }

    fn constructor(&self, method: &Function<'a>, is_derived: bool) -> &'a Function<'a> {
        let is_plain = method.kind == F::Method && !method.is_async && !method.is_generator;
        self.require(is_plain, method.span.start, "a constructor cannot be an accessor, a generator or async");
        let kind = if is_derived { F::DerivedConstructor } else { F::BaseConstructor };
        self.alloc(Function { kind, strict: Cell::new(true), scope: unresolved(), body_scope: unresolved(), ..*method })
    }
}

fn is_constructor(key: PropertyKey) -> bool {
    key.spells(Name::CONSTRUCTOR, "constructor")
}
