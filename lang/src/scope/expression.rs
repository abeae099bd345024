//! Analyses the variables that expressions and patterns use.
use super::analyzer::Analyzer;
use super::{Kind, Receiver};
use crate::ast::{ExpressionKind as E, *};

const MAX_COUNTED_PROPERTIES: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Store {
    /// Gives a declaration or a parameter its first value.
    Initialize,
    Assign,
    /// An assignment that certainly runs, so the variable has a value for the rest of the branch.
    Settle,
}

/// Whether a chain with this base and first link may be a direct eval.
pub fn is_direct_eval(base: &Expression, link: &Link) -> bool {
    matches!((base.kind, link.kind), (E::Identifier(Identifier { name: Name::EVAL, .. }), LinkKind::Call(_)))
        && !link.is_optional
}

impl Expression<'_> {
    /// Whether its outermost form alone shows that the value is neither an object nor a symbol.
    pub(crate) fn is_primitive(&self) -> bool {
        matches!(
            self.kind,
            E::Null
                | E::Boolean(_)
                | E::Number(_)
                | E::BigInt(_)
                | E::String(_)
                | E::Template(_)
                | E::Unary(..)
                | E::Update { .. }
                | E::Binary(_)
        )
    }
}

impl<'a> Analyzer<'a> {
    pub(super) fn optional(&mut self, expression: Option<&'a Expression<'a>>) {
        expression.into_iter().for_each(|expression| self.expression(expression));
    }

    fn expressions(&mut self, list: impl IntoIterator<Item = &'a Expression<'a>>) {
        list.into_iter().for_each(|expression| self.expression(expression));
    }

    pub(super) fn reference(&mut self, name: &Identifier) {
        if let Some(id) = self.lookup(name.name) {
            self.read(id).attach(name);
            self.mark_escaping(id);
            self.read_private_functions(id);
        }
        if self.linkage.is_some() {
            self.note_reference(name);
        }
    }

    pub(super) fn this(&mut self, offset: u32) {
        if self.receiver().this.is_some_and(|this| self.read(this).is_early) {
            self.result.early_this.insert(offset);
        }
    }

    #[inline]
    pub(super) fn expression(&mut self, expression: &'a Expression<'a>) {
        match expression.kind {
            E::Identifier(name) => self.reference(name),
            E::Number(_) => {}
            E::String(text) => self.note_string(*text),
            _ if self.may_descend(expression.span.start) => self.compound(expression),
            _ => {}
        }
    }

    fn compound(&mut self, expression: &'a Expression<'a>) {
        match expression.kind {
            E::Null | E::Boolean(_) | E::Number(_) | E::BigInt(_) | E::String(_) | E::RegExp(_) | E::Super => {}
            E::Identifier(name) => self.reference(name),
            E::This => self.this(expression.span.start),
            E::NewTarget => self.receiver().new_target.into_iter().for_each(|id| _ = self.read(id)),
            E::ImportMeta => self.result[self.function].needs_surroundings = true,
            E::Template(template) => {
                template.parts.iter().for_each(|part| self.note_string(part.raw));
                self.expressions(template.substitutions);
            }
            E::ImportCall(call) => {
                self.note_import(call);
                self.expressions(std::iter::once(&call.specifier).chain(&call.options));
            }
            E::Array(array) => self.elements(array.elements),
            E::Object(object) => self.properties(object.properties),
            E::Function(function) => self.function(function, Receiver::default()),
            E::Class(class) => self.class(class),
            E::Chain(chain) => self.chain(chain, expression.is_parenthesized),
            E::New(new) => {
                self.expression(&new.callee);
                self.elements(new.arguments);
            }
            E::Unary(UnaryOperator::Delete, Expression { kind: E::Chain(chain), .. }) => self.chain(chain, true),
            E::Unary(UnaryOperator::Typeof, Expression { kind: E::Identifier(name), .. }) => {
                self.note_typeof(name);
                self.reference(name);
            }
            E::Unary(_, operand) | E::Await(operand) | E::YieldEach(operand) => self.expression(operand),
            E::Yield(operand) => self.optional(operand),
            E::Update { target, .. } => self.modify(Pattern::Expression(target), None, false),
            E::Binary(binary) => {
                self.expression(&binary.first);
                self.expressions(binary.rest.iter().map(|operation| &operation.operand));
            }
            E::Logical(logical) => self.expressions(logical.operands),
            E::PrivateIn(test) => {
                self.expression(&test.object);
                self.reference(test.name);
            }
            E::Conditional(node) => self.expressions([&node.test, &node.consequent, &node.alternate]),
            E::Assignment(Assignment { operator, target, value }) => match operator {
                AssignmentOperator::Assign => self.store_value(*target, value, Store::Assign),
                AssignmentOperator::Binary(_) => self.modify(*target, Some(value), false),
                AssignmentOperator::Logical(_) => self.modify(*target, Some(value), true),
            },
            E::Sequence(sequence) => self.expressions(sequence.expressions),
        }
    }

    fn elements(&mut self, elements: &'a [Element<'a>]) {
        for element in elements {
            if let Element::Value(value) | Element::Spread(value) = element {
                self.expression(value);
            }
        }
    }

    pub(super) fn key(&mut self, key: PropertyKey<'a>) {
        if let PropertyKey::Computed(expression) = key {
            self.expression(expression);
        }
    }

    fn properties(&mut self, properties: &'a [Property<'a>]) {
        let mut home = None;
        for property in properties {
            match property {
                Property::Value(key, value) => {
                    self.key(*key);
                    self.expression(value);
                }
                Property::Shorthand(name) => self.reference(name),
                Property::Prototype(value) | Property::Spread(value) => self.expression(value),
                Property::Method(key, method) => {
                    self.key(*key);
                    if home.is_none() {
                        let name = self.result.names.intern("(home object)");
                        home = Some(self.new_settled(name, Kind::Hidden));
                    }
                    self.function(method, Receiver { home, ..Receiver::default() });
                }
            }
        }
    }

    /// With `is_reference`, the last member may be assigned, deleted or called.
    fn chain(&mut self, Chain { base, links }: &'a Chain<'a>, is_reference: bool) {
        let is_call = |link: &Link| matches!(link.kind, LinkKind::Call(_) | LinkKind::Template(_));
        let only_reads_base = links.get(1).map_or(!is_reference, |next| !is_call(next));
        if self.linkage.is_some() {
            self.note_chain(base, links);
        }
        match base.kind {
            E::Super if is_call(&links[0]) => {}
            E::Super => {
                self.this(base.span.start);
                self.receiver().home.into_iter().for_each(|home| _ = self.read(home));
            }
            E::Identifier(name) if only_reads_base => {
                self.lookup(name.name).into_iter().for_each(|id| self.read(id).attach(name));
            }
            _ => self.expression(base),
        }
        for (index, link) in links.iter().enumerate() {
            match link.kind {
                LinkKind::Name(Name::ARGUMENTS) if index == 0 => self.arguments_property(base),
                LinkKind::Name(_) => {}
                LinkKind::Private(name) => self.reference(name),
                LinkKind::Index(key) => self.expression(key),
                LinkKind::Template(template) => self.expressions(template.substitutions),
                LinkKind::Call(arguments) => self.elements(arguments),
            }
            if index == 0 && is_direct_eval(base, link) {
                self.direct_eval(link.span.start);
            } else if index == 0 && is_call(link) && matches!(base.kind, E::Super) {
                self.super_call(link.span.start);
            }
        }
    }

    /// A sloppy function may read its arguments as `f.arguments`. Extra arguments survive only in an `arguments`
    /// object, so the function gets one if `f` could be the function itself.
    fn arguments_property(&mut self, base: &Expression) {
        let (E::Identifier(name), false) = (base.kind, self.is_strict) else { return };
        let kind = self.lookup(name.name).map(|id| self.result[id].kind);
        if matches!(kind, None | Some(Kind::Function | Kind::BlockFunction | Kind::Callee)) {
            self.result[self.function].arguments.into_iter().for_each(|arguments| _ = self.read(arguments));
        }
    }

    pub(super) fn super_call(&mut self, offset: u32) {
        let Receiver { this, new_target, constructor, fields, .. } = self.receiver();
        [new_target, constructor, fields].into_iter().flatten().for_each(|id| _ = self.read(id));
        this.into_iter().for_each(|this| _ = self.assign(this, offset));
    }

    /// Walks the parts of a target that are evaluated before the value. Returns the target if it is an identifier.
    fn target(&mut self, target: Pattern<'a>) -> Option<&'a Identifier> {
        match target {
            Pattern::Identifier(name) | Pattern::Expression(&Expression { kind: E::Identifier(name), .. }) => {
                Some(name)
            }
            Pattern::Expression(Expression { kind: E::Chain(chain), span, .. }) if self.may_descend(span.start) => {
                if let (E::This, [Link { kind: LinkKind::Name(name), .. }]) = (chain.base.kind, chain.links) {
                    let known = &mut self.result[self.function].assigned_properties;
                    if known.len() < MAX_COUNTED_PROPERTIES && !known.contains(name) {
                        known.push(*name);
                    }
                }
                self.note_assigned(chain);
                self.chain(chain, true);
                None
            }
            _ => None,
        }
    }

    /// Reads a target, and then assigns to it.
    fn modify(&mut self, target: Pattern<'a>, value: Option<&'a Expression<'a>>, may_be_object: bool) {
        let name = self.target(target);
        name.into_iter().for_each(|name| self.reference(name));
        self.optional(value);
        name.into_iter().for_each(|name| self.store(name, Store::Assign, may_be_object));
    }

    pub(super) fn store_value(&mut self, target: Pattern<'a>, value: &'a Expression<'a>, store: Store) {
        let name = self.target(target);
        self.note_stored(target, value);
        self.expression(value);
        match name {
            Some(name) => self.store(name, store, !value.is_primitive()),
            None => self.destructure(target, store),
        }
    }

    pub(super) fn pattern(&mut self, target: Pattern<'a>, store: Store) {
        self.pattern_element(&PatternElement { target, default: None }, store);
    }

    pub(super) fn pattern_element(&mut self, element: &PatternElement<'a>, store: Store) {
        let name = self.target(element.target);
        self.optional(element.default);
        match name {
            Some(name) => self.store(name, store, true),
            None => self.destructure(element.target, store),
        }
    }

    fn destructure(&mut self, pattern: Pattern<'a>, store: Store) {
        let rest = match pattern {
            Pattern::Array(array) if self.may_descend(array.span.start) => {
                array.elements.iter().flatten().for_each(|element| self.pattern_element(element, store));
                array.rest
            }
            Pattern::Object(object) if self.may_descend(object.span.start) => {
                for property in object.properties {
                    self.note_destructured(property.key);
                    self.key(property.key);
                    self.pattern_element(&property.value, store);
                }
                object.rest
            }
            _ => None,
        };
        rest.into_iter().for_each(|rest| self.pattern(rest, store));
    }
}
