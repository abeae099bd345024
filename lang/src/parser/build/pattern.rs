//! Turns expressions into the patterns that they cover.
use super::Builder;
use crate::ast::{ExpressionKind as E, *};
use crate::lexer::TokenKind;

const INVALID_TARGET: &str = "invalid assignment target";
const INVALID_BINDING: &str = "expected a name or a destructuring pattern";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Binding,
    Assignment,
}

impl<'a> Builder<'a> {
    pub fn binding(&self, cover: Expression<'a>) -> Pattern<'a> {
        self.pattern(cover, Purpose::Binding)
    }

    /// Converts the whole left side of `=`, or of `in` or `of` in a loop.
    pub(super) fn assignment_target(&self, cover: Expression<'a>) -> Pattern<'a> {
        match cover.kind {
            E::Array(_) | E::Object(_) => self.pattern(cover, Purpose::Assignment),
            _ => self.place(cover, true),
        }
    }

    pub(super) fn place(&self, cover: Expression<'a>, allows_call: bool) -> Pattern<'a> {
        self.check_place(cover, allows_call);
        match cover.kind {
            E::Identifier(identifier) if !cover.is_parenthesized => Pattern::Identifier(identifier),
            _ => Pattern::Expression(self.alloc(cover)),
        }
    }

    pub(super) fn check_place(&self, cover: Expression<'a>, allows_call: bool) {
        let start = cover.span.start;
        match cover.kind {
            E::Identifier(_) => {}
            E::Chain(chain) if !chain.is_optional() => match chain.links[chain.links.len() - 1].kind {
                LinkKind::Name(_) | LinkKind::Private(_) | LinkKind::Index(_) => {}
                LinkKind::Call(_) if allows_call => self.refuse_if_strict(start, INVALID_TARGET),
                LinkKind::Call(_) | LinkKind::Template(_) => self.refuse(start, INVALID_TARGET),
            },
            _ => self.refuse(start, INVALID_TARGET),
        }
    }

    fn pattern(&self, cover: Expression<'a>, purpose: Purpose) -> Pattern<'a> {
        if !self.has_stack(cover.span.start) {
            return Pattern::Expression(self.alloc(cover));
        }
        match cover.kind {
            E::Array(array) if !cover.is_parenthesized => {
                let (elements, rest) = self.split_rest(array.elements, purpose);
                let elements = self.arena.alloc_slice_fill_iter(elements.iter().map(|&item| self.item(item, purpose)));
                Pattern::Array(self.alloc(ArrayPattern { elements, rest, span: cover.span }))
            }
            E::Object(object) if !cover.is_parenthesized => {
                self.withdraw(cover.span.start);
                let (properties, rest) = match object.properties {
                    [before @ .., Property::Spread(rest)] => (before, Some(self.rest(*rest, purpose))),
                    all => (all, None),
                };
                if let Some(nested @ (Pattern::Array(_) | Pattern::Object(_))) = rest {
                    self.refuse(nested.span().start, "the rest of an object cannot be a pattern");
                }
                let properties = properties.iter().map(|property| self.pattern_property(property, purpose));
                let properties = self.arena.alloc_slice_fill_iter(properties);
                Pattern::Object(self.alloc(ObjectPattern { properties, rest, span: cover.span }))
            }
            _ => {
                let is_name = matches!(cover.kind, E::Identifier(_)) && !cover.is_parenthesized;
                self.require(is_name || purpose == Purpose::Assignment, cover.span.start, INVALID_BINDING);
                self.place(cover, false)
            }
        }
    }

    pub(super) fn split_rest(
        &self,
        items: &'a [Element<'a>],
        purpose: Purpose,
    ) -> (&'a [Element<'a>], Option<Pattern<'a>>) {
        match items {
            [before @ .., Element::Spread(rest)] => (before, Some(self.rest(*rest, purpose))),
            all => (all, None),
        }
    }

    fn rest(&self, cover: Expression<'a>, purpose: Purpose) -> Pattern<'a> {
        let next = self.token_at(cover.span.end);
        self.require(next.kind != TokenKind::Comma, next.start, "a rest element must be last");
        self.pattern(cover, purpose)
    }

    pub(super) fn item(&self, item: Element<'a>, purpose: Purpose) -> Option<PatternElement<'a>> {
        match item {
            Element::Hole => None,
            Element::Value(value) => Some(self.pattern_element(value, purpose)),
            Element::Spread(rest) => Some(PatternElement { target: self.rest(rest, purpose), default: None }),
        }
    }

    fn pattern_property(&self, property: &Property<'a>, purpose: Purpose) -> PatternProperty<'a> {
        let plain = |key, target| PatternProperty { key, value: PatternElement { target, default: None } };
        let (key, value) = match *property {
            Property::Value(key, value) => (key, value),
            Property::Prototype(value) => (PropertyKey::Name(Name::PROTO), value),
            Property::Shorthand(name) => return plain(PropertyKey::Name(name.name), Pattern::Identifier(name)),
            // A spread and a method are invalid here. Converting them to patterns reports the error.
            Property::Spread(rest) => return plain(PropertyKey::Name(Name::EMPTY), self.rest(rest, purpose)),
            Property::Method(key, method) => (key, self.expression(method.span.start, E::Function(method))),
        };
        PatternProperty { key, value: self.pattern_element(value, purpose) }
    }

    pub(super) fn pattern_element(&self, cover: Expression<'a>, purpose: Purpose) -> PatternElement<'a> {
        match cover.kind {
            E::Assignment(Assignment { operator: AssignmentOperator::Assign, target, value })
                if !cover.is_parenthesized =>
            {
                match (*target, purpose) {
                    (Pattern::Identifier(name), _) => self.withdraw(name.span.start),
                    (_, Purpose::Binding) => self.require_only_names(*target),
                    (Pattern::Expression(place), _) => self.check_place(*place, false),
                    _ => {}
                }
                PatternElement { target: *target, default: Some(value) }
            }
            _ => PatternElement { target: self.pattern(cover, purpose), default: None },
        }
    }

    /// Checks that a pattern which was first converted for an assignment is also valid as a binding pattern.
    fn require_only_names(&self, pattern: Pattern<'a>) {
        pattern.for_each_target(|target| {
            self.require(matches!(target, Pattern::Identifier(_)), target.span().start, INVALID_BINDING);
        });
    }

    fn has_stack(&self, offset: u32) -> bool {
        self.stack_limit.check(offset).map_err(|error| self.report(error)).is_ok()
    }
}
