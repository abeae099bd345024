//! Checks the early errors of functions and classes.
use hashbrown::HashMap;

use super::declarations::{Binding, ScopeKind};
use super::{Checked, Checker, Context, require};
use crate::ast::{FunctionKind as F, *};
use crate::diagnostic::Diagnostic;
use crate::span::Span;

impl Context {
    /// The context for the body of a function that is nested in this context.
    fn inside(self, kind: F, is_async: bool, is_generator: bool) -> Context {
        let is_arrow = kind == F::Arrow;
        Context {
            is_strict: self.is_strict,
            is_in_function: true,
            is_in_parameters: false,
            reserves_await: is_async || kind == F::StaticBlock,
            reserves_yield: is_generator,
            allows_await: is_async,
            allows_return: kind != F::StaticBlock,
            allows_break: false,
            allows_continue: false,
            allows_new_target: !is_arrow || self.allows_new_target,
            allows_super_property: match kind {
                F::Arrow => self.allows_super_property,
                _ => !matches!(kind, F::Declaration | F::Expression),
            },
            allows_super_call: kind == F::DerivedConstructor || is_arrow && self.allows_super_call,
            forbids_arguments: kind == F::StaticBlock || is_arrow && self.forbids_arguments,
            function_depth: self.function_depth + 1,
        }
    }
}

/// The span of the parameters and the body. It excludes a method's key, which `"use strict"` does not affect.
fn own_code(function: &Function) -> Span {
    let first_parameter = function.parameters.first().map(|parameter| parameter.target).or(function.rest);
    let start = first_parameter.map(Pattern::span).or(function.body.first().map(|statement| statement.span));
    Span::new(start.unwrap_or(function.span).start, function.span.end)
}

impl Checker<'_> {
    #[inline(never)]
    pub(super) fn function(&mut self, function: &Function) -> Checked {
        let outer = self.context;
        self.within(outer.inside(function.kind, function.is_async, function.is_generator), |this| {
            if function.has_use_strict {
                let message = "a function with defaults, patterns or a rest parameter cannot have \"use strict\"";
                require(function.has_simple_parameters, function.name_position, message)?;
                this.become_strict(own_code(function))?;
            }
            function.strict.set(this.context.is_strict);
            if let Some(name) = function.name {
                // A declaration's name is checked in the enclosing context, but with the function's own strictness.
                let owner = if function.kind == F::Declaration { outer } else { this.context };
                this.within(Context { is_strict: this.context.is_strict, ..owner }, |this| this.target(name))?;
            }
            this.scoped(ScopeKind::Function, |this| {
                this.parameters(function, outer)?;
                this.statements(function.body)
            })
        })
    }

    fn parameters(&mut self, function: &Function, outer: Context) -> Checked {
        let mut context = Context { is_in_parameters: true, ..self.context };
        if function.kind == F::Arrow {
            context.reserves_await |= outer.reserves_await;
            context.reserves_yield |= outer.reserves_yield;
        }
        let may_repeat = function.has_simple_parameters
            && !context.is_strict
            && matches!(function.kind, F::Declaration | F::Expression);
        let binding = Some(if may_repeat { Binding::RepeatableParameter } else { Binding::Parameter });
        self.within(context, |this| {
            function.parameters.iter().try_for_each(|parameter| this.pattern_element(parameter, binding))?;
            function.rest.map_or(Ok(()), |rest| this.pattern(rest, binding))
        })
    }

    #[inline(never)]
    pub(super) fn class(&mut self, class: &Class) -> Checked {
        self.within(self.context, |this| {
            this.become_strict(class.span)?;
            class.name.map_or(Ok(()), |name| this.target(name))?;
            this.optional(class.heritage.as_ref())?;
            let private_names = this.private_names_of(class)?;
            private_names.iter().for_each(|&name| *this.private_names.entry(name).or_default() += 1);
            class.constructor.map_or(Ok(()), |constructor| this.function(constructor))?;
            class.members.iter().try_for_each(|member| this.member(member))?;
            private_names.iter().for_each(|&name| *this.private_names.entry(name).or_default() -= 1);
            Ok(())
        })
    }

    fn member(&mut self, member: &ClassMember) -> Checked {
        match member.kind {
            ClassMemberKind::Method(key, method) => self.key(key).and_then(|()| self.function(method)),
            ClassMemberKind::Field(key, value) => {
                self.key(key)?;
                let context = Context { forbids_arguments: true, ..self.context.inside(F::Method, false, false) };
                self.within(context, |this| this.optional(value))
            }
            ClassMemberKind::StaticBlock(block) => self.function(block),
        }
    }

    #[inline(never)]
    fn private_names_of(&self, class: &Class) -> Result<Vec<Name>, Diagnostic> {
        // Each name maps to the one member that may still share it: the other half of an accessor pair.
        let mut vacancies = HashMap::new();
        for member in class.members {
            let (identifier, kind) = match member.kind {
                ClassMemberKind::Method(PropertyKey::Private(identifier), method) => (identifier, method.kind),
                ClassMemberKind::Field(PropertyKey::Private(identifier), _) => (identifier, F::Method),
                _ => continue,
            };
            let (name, start) = (identifier.name, identifier.span.start);
            require(name != Name::PRIVATE_CONSTRUCTOR, start, "a private member cannot be called `#constructor`")?;
            let vacancy = match (vacancies.get(&name), kind) {
                (None, F::Getter) => Some((F::Setter, member.is_static)),
                (None, F::Setter) => Some((F::Getter, member.is_static)),
                (Some(&vacancy), _) if vacancy != Some((kind, member.is_static)) => {
                    return Err(self.about(name, start, "has already been declared"));
                }
                _ => None,
            };
            vacancies.insert(name, vacancy);
        }
        Ok(vacancies.into_keys().collect())
    }
}
