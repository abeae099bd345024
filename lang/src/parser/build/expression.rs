//! Builds the nodes of primary expressions and chains.
use super::{Builder, Key, List};
use crate::ast::{ExpressionKind as E, *};
use crate::lexer::Token;
use crate::span::Span;

/// A chain that may still get more links.
pub struct OpenChain<'a> {
    base: Expression<'a>,
    links: List<Link<'a>>,
}

/// Makes a node that spans `first` to `last`. An inlined rule needs this, because its action runs after later tokens
/// have moved [`Builder::end`].
pub(super) fn spanning<'a>(first: Expression<'a>, last: Expression<'a>, kind: E<'a>) -> Expression<'a> {
    Expression { kind, span: Span::new(first.span.start, last.span.end), is_parenthesized: false }
}

impl<'a> Builder<'a> {
    #[inline]
    pub fn expression(&self, start: u32, kind: E<'a>) -> Expression<'a> {
        Expression { kind, span: self.span_from(start), is_parenthesized: false }
    }

    #[inline]
    pub fn reference(&self, name: Token) -> Expression<'a> {
        self.expression(name.start, E::Identifier(self.identifier(name)))
    }

    pub fn parenthesized(&self, open: Token, inner: Expression<'a>) -> Expression<'a> {
        self.latest_parenthesized.set(Some(inner));
        Expression { kind: inner.kind, span: self.span_from(open.start), is_parenthesized: true }
    }

    pub fn sequence(&self, list: List<Expression<'a>>) -> Expression<'a> {
        let expressions = self.slice(list);
        spanning(expressions[0], expressions[expressions.len() - 1], E::Sequence(self.alloc(Sequence { expressions })))
    }

    pub fn conditional(
        &self,
        test: Expression<'a>,
        consequent: Expression<'a>,
        alternate: Expression<'a>,
    ) -> Expression<'a> {
        self.expression(test.span.start, E::Conditional(self.alloc(Conditional { test, consequent, alternate })))
    }

    pub fn meta_property(&self, keyword: Token, name: Token, expected: &str, kind: E<'a>) -> Expression<'a> {
        if self.text(name) != expected {
            self.refuse(name.start, &format!("expected `{expected}` after `{}.`", self.text(keyword)));
        }
        self.expression(keyword.start, kind)
    }

    pub fn import_call(&self, keyword: Token, arguments: List<Element<'a>>) -> Expression<'a> {
        let call = self.consume(arguments, |arguments| match *arguments {
            [Element::Value(specifier)] => Some(ImportCall { specifier, options: None }),
            [Element::Value(specifier), Element::Value(options)] => {
                Some(ImportCall { specifier, options: Some(options) })
            }
            _ => None,
        });
        self.require(call.is_some(), keyword.start, "`import()` takes one or two arguments and no spread");
        self.expression(keyword.start, call.map_or(E::Null, |call| E::ImportCall(self.alloc(call))))
    }

    pub fn new_expression(
        &self,
        keyword: Token,
        callee: Expression<'a>,
        arguments: &'a [Element<'a>],
    ) -> Expression<'a> {
        let first = match callee.kind {
            E::Chain(chain) if !callee.is_parenthesized => chain.base,
            _ => callee,
        };
        let is_import = matches!(first.kind, E::ImportCall(_)) && !first.is_parenthesized;
        self.require(!is_import, first.span.start, "`import()` cannot be used with `new`");
        self.expression(keyword.start, E::New(self.alloc(New { callee, arguments })))
    }

    #[inline]
    pub fn link(&self, start: u32, kind: LinkKind<'a>) -> Link<'a> {
        Link { kind, span: self.span_from(start), is_optional: false }
    }

    #[inline]
    pub fn first_link(&self, base: Expression<'a>, link: Link<'a>) -> OpenChain<'a> {
        OpenChain { base, links: self.one(link) }
    }

    #[inline]
    pub fn next_link(&self, chain: OpenChain<'a>, link: Link<'a>) -> OpenChain<'a> {
        OpenChain { base: chain.base, links: self.push(chain.links, link) }
    }

    /// Finishes a chain. The parser may have read past it by now, so the end is taken from the last link.
    pub fn chain(&self, OpenChain { base, links }: OpenChain<'a>) -> Expression<'a> {
        let links = self.slice(links);
        let span = Span::new(base.span.start, links[links.len() - 1].span.end);
        Expression { kind: E::Chain(self.alloc(Chain { base, links })), span, is_parenthesized: false }
    }

    pub fn array(&self, open: Token, elements: List<Element<'a>>) -> Expression<'a> {
        self.expression(open.start, E::Array(self.alloc(ArrayLiteral { elements: self.slice(elements) })))
    }

    pub fn object(&self, open: Token, properties: List<Property<'a>>) -> Expression<'a> {
        let properties = self.slice(properties);
        let mut prototypes = properties.iter().filter(|property| matches!(property, Property::Prototype(_)));
        if let Some(Property::Prototype(second)) = prototypes.nth(1) {
            self.refuse_for_now(open.start, second.span.start, "an object literal can set `__proto__` only once");
        }
        self.expression(open.start, E::Object(self.alloc(ObjectLiteral { properties })))
    }

    pub fn property(&self, key: Key<'a>, value: Expression<'a>) -> Property<'a> {
        if key.value.spells(Name::PROTO, "__proto__") {
            Property::Prototype(value)
        } else {
            Property::Value(self.public_key(key.value), value)
        }
    }

    pub fn public_key(&self, key: PropertyKey<'a>) -> PropertyKey<'a> {
        if let PropertyKey::Private(name) = key {
            self.refuse(name.span.start, "only a class can have a private member");
        }
        key
    }

    /// Stores `{a = 1}` as `{a: a = 1}`.
    pub fn shorthand_default(&self, name: Token, equals: Token, value: Expression<'a>) -> Property<'a> {
        self.refuse_for_now(name.start, equals.start, "expected `:`, found `=`");
        Property::Value(PropertyKey::Name(self.name(name)), self.assignment(self.reference(name), equals, value))
    }
}
