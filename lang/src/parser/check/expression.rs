//! Checks the early errors of expressions and patterns.
use super::declarations::Binding;
use super::{Checked, Checker, require};
use crate::ast::{ExpressionKind as E, *};
use crate::diagnostic::Diagnostic;

impl Checker<'_> {
    #[inline]
    pub(super) fn optional(&mut self, expression: Option<&Expression>) -> Checked {
        expression.map_or(Ok(()), |expression| self.expression(expression))
    }

    fn expressions<'e>(&mut self, list: impl IntoIterator<Item = &'e Expression<'e>>) -> Checked {
        list.into_iter().try_for_each(|expression| self.expression(expression))
    }

    #[inline]
    pub(super) fn expression(&mut self, expression: &Expression) -> Checked {
        match expression.kind {
            E::Identifier(identifier) => self.reference(identifier),
            E::Number(_) | E::String(_) => Ok(()),
            _ => self.compound(expression),
        }
    }

    fn compound(&mut self, expression: &Expression) -> Checked {
        let start = expression.span.start;
        self.nested(start, |this| match expression.kind {
            E::Null | E::Boolean(_) | E::Number(_) | E::BigInt(_) | E::String(_) | E::RegExp(_) | E::This => Ok(()),
            E::Identifier(identifier) => this.reference(identifier),
            E::Super => Err(Diagnostic::new(start, "`super` must be followed by a property or arguments")),
            E::NewTarget => require(this.context.allows_new_target, start, "`new.target` must be inside a function"),
            E::ImportMeta => require(this.is_module, start, "`import.meta` is only valid in a module")
                .map_err(|error| this.as_module_syntax(error)),
            E::Template(template) => this.expressions(template.substitutions),
            E::ImportCall(call) => this.expressions(std::iter::once(&call.specifier).chain(&call.options)),
            E::Array(array) => this.elements(array.elements),
            E::Object(object) => this.properties(object.properties),
            E::Function(function) => this.function(function),
            E::Class(class) => this.class(class),
            E::Chain(chain) => this.chain(chain),
            E::New(new) => {
                this.expression(&new.callee)?;
                this.elements(new.arguments)
            }
            E::Unary(UnaryOperator::Delete, operand) => this.delete(operand),
            E::Unary(_, operand) => this.expression(operand),
            E::Update { target, .. } => this.place(target),
            E::Binary(binary) => {
                this.expression(&binary.first)?;
                this.expressions(binary.rest.iter().map(|operation| &operation.operand))
            }
            E::Logical(logical) => this.expressions(logical.operands),
            E::PrivateIn(test) => {
                this.private_reference(test.name)?;
                this.expression(&test.object)
            }
            E::Conditional(node) => this.expressions([&node.test, &node.consequent, &node.alternate]),
            E::Assignment(assignment) => {
                this.pattern(assignment.target, None)?;
                this.expression(&assignment.value)
            }
            E::Sequence(sequence) => this.expressions(sequence.expressions),
            E::Await(operand) => {
                this.awaits(start)?;
                this.expression(operand)
            }
            E::Yield(operand) => this.yields(start, operand),
            E::YieldEach(operand) => this.yields(start, Some(operand)),
        })
    }

    pub(super) fn awaits(&mut self, offset: u32) -> Checked {
        require(!self.context.is_in_parameters, offset, "`await` is not allowed in parameters")?;
        self.has_top_level_await |= !self.context.is_in_function;
        require(self.context.allows_await, offset, "`await` is not allowed in a static block")
    }

    fn yields(&mut self, offset: u32, operand: Option<&Expression>) -> Checked {
        require(!self.context.is_in_parameters, offset, "`yield` is not allowed in parameters")?;
        self.optional(operand)
    }

    fn elements(&mut self, elements: &[Element]) -> Checked {
        elements.iter().try_for_each(|element| match element {
            Element::Value(value) | Element::Spread(value) => self.expression(value),
            Element::Hole => Ok(()),
        })
    }

    fn properties(&mut self, properties: &[Property]) -> Checked {
        properties.iter().try_for_each(|property| match property {
            Property::Value(key, value) => self.key(*key).and_then(|()| self.expression(value)),
            Property::Shorthand(identifier) => self.reference(identifier),
            Property::Prototype(value) | Property::Spread(value) => self.expression(value),
            Property::Method(key, method) => self.key(*key).and_then(|()| self.function(method)),
        })
    }

    pub(super) fn key(&mut self, key: PropertyKey) -> Checked {
        if let PropertyKey::Computed(expression) = key { self.expression(expression) } else { Ok(()) }
    }

    fn chain(&mut self, Chain { base, links }: &Chain) -> Checked {
        let starts_with_super = matches!(base.kind, E::Super) && !base.is_parenthesized && !links[0].is_optional;
        match links[0].kind {
            LinkKind::Call(_) if starts_with_super => {
                let message = "`super()` must be inside the constructor of a derived class";
                require(self.context.allows_super_call, base.span.start, message)?;
            }
            LinkKind::Name(_) | LinkKind::Index(_) if starts_with_super => {
                require(self.context.allows_super_property, base.span.start, "`super` must be inside a method")?;
            }
            _ => self.expression(base)?,
        }
        let mut is_optional = false;
        for link in *links {
            is_optional |= link.is_optional;
            match link.kind {
                LinkKind::Name(_) => {}
                LinkKind::Private(name) => self.private_reference(name)?,
                LinkKind::Index(index) => self.expression(index)?,
                LinkKind::Call(arguments) => self.elements(arguments)?,
                LinkKind::Template(template) => {
                    require(!is_optional, link.span.start, "an optional chain cannot tag a template")?;
                    self.expressions(template.substitutions)?;
                }
            }
        }
        Ok(())
    }

    fn private_reference(&self, identifier: &Identifier) -> Checked {
        match self.private_names.get(&identifier.name) {
            Some(1..) => Ok(()),
            _ => Err(self.about(identifier.name, identifier.span.start, "is not declared in an enclosing class")),
        }
    }

    fn delete(&mut self, operand: &Expression) -> Checked {
        let start = operand.span.start;
        match operand.kind {
            E::Identifier(_) => require(!self.context.is_strict, start, "a variable cannot be deleted in strict mode")?,
            E::Chain(Chain { links: [.., Link { kind: LinkKind::Private(_), .. }], .. }) => {
                return Err(Diagnostic::new(start, "a private member cannot be deleted"));
            }
            _ => {}
        }
        self.expression(operand)
    }

    fn place(&mut self, place: &Expression) -> Checked {
        if let E::Identifier(identifier) = place.kind { self.target(identifier) } else { self.expression(place) }
    }

    /// Checks a pattern that declares its names as `binding`, or else assigns to them.
    pub(super) fn pattern(&mut self, pattern: Pattern, binding: Option<Binding>) -> Checked {
        match pattern {
            Pattern::Identifier(identifier) => match binding {
                Some(binding) => self.declare(identifier, binding),
                None => self.target(identifier),
            },
            Pattern::Expression(place) => self.place(place),
            Pattern::Array(array) => self.nested(array.span.start, |this| {
                array.elements.iter().flatten().try_for_each(|element| this.pattern_element(element, binding))?;
                array.rest.map_or(Ok(()), |rest| this.pattern(rest, binding))
            }),
            Pattern::Object(object) => self.nested(object.span.start, |this| {
                for property in object.properties {
                    this.key(property.key)?;
                    this.pattern_element(&property.value, binding)?;
                }
                object.rest.map_or(Ok(()), |rest| this.pattern(rest, binding))
            }),
        }
    }

    pub(super) fn pattern_element(&mut self, element: &PatternElement, binding: Option<Binding>) -> Checked {
        self.pattern(element.target, binding)?;
        self.optional(element.default)
    }
}
