//! Compiles `using` and `await using`. Each declaration has two registers: its value and its dispose method.
//!
//! The method's register is undefined until the declaration has run, and null if the value needs no disposal.
use super::control::THROWN;
use super::emitter::Emitter;
use crate::ast::{Statement, StatementKind, VariableKind, Variables};
use crate::bytecode::{Register, Runtime};

/// A declaration that needs disposal.
#[derive(Clone, Copy)]
pub struct Resource {
    pub is_async: bool,
    pub position: u32,
}

impl Resource {
    pub fn of(kind: VariableKind, position: u32) -> Option<Resource> {
        let is_async = kind == VariableKind::AwaitUsing;
        (is_async || kind == VariableKind::Using).then_some(Resource { is_async, position })
    }
}

pub fn resources_of<'a>(variables: &Variables<'a>) -> impl Iterator<Item = Resource> + use<'a> {
    let kind = variables.kind;
    variables.declarators.iter().map_while(move |declarator| Resource::of(kind, declarator.target.span().start))
}

pub fn resources_in<'a>(body: impl Iterator<Item = &'a Statement<'a>>) -> Vec<Resource> {
    let mut resources = Vec::new();
    for statement in body {
        if let StatementKind::Variables(variables) = statement.kind {
            resources.extend(resources_of(variables));
        }
    }
    resources
}

/// The registers used while disposing of a scope's resources.
#[derive(Clone, Copy)]
struct Disposal {
    reason: Register,
    error: Register,
    /// Whether an `await using` had nothing to dispose of. The scope must then await once, unless another disposal did.
    needs_await: Register,
    has_awaited: Register,
}

impl Emitter<'_> {
    /// Emits `body`, which declares the resources in this order, and disposes of them however it ends.
    #[inline]
    pub fn with_resources(&mut self, resources: &[Resource], body: impl FnOnce(&mut Self)) {
        let Some(last) = resources.last() else { return body(self) };
        self.releasing(|this| {
            let first = this.top();
            resources.iter().for_each(|_| _ = (this.undefined(), this.undefined()));
            if this.error.is_none() {
                let outer = std::mem::replace(&mut this.frame.next_resource, first);
                this.with_finalizer(last.position, body, |this, reason, error| {
                    this.dispose_all(resources, first, reason, error);
                });
                this.frame.next_resource = outer;
            }
        });
    }

    pub fn add_resource(&mut self, resource: Resource, value: Register) {
        let (kept, found) = (self.frame.next_resource, self.label());
        let method = kept.plus(1);
        self.frame.next_resource = kept.plus(2);
        self.at(resource.position);
        self.copy(kept, value);
        self.releasing(|this| {
            let is_async = this.flag(resource.is_async);
            this.runtime(method, Runtime::GetDisposeMethod, &[value, is_async]);
        });
        jump!(self, found, JumpIfNotUndefined { value: method });
        emit!(self, LoadNull { dst: method });
        self.bind(found);
    }

    #[inline(never)]
    fn dispose_all(&mut self, resources: &[Resource], first: Register, reason: Register, error: Register) {
        let disposal = Disposal { reason, error, needs_await: self.flag(false), has_awaited: self.flag(false) };
        let mut may_owe_await = false;
        for (index, &resource) in resources.iter().enumerate().rev() {
            self.at(resource.position);
            self.releasing(|this| this.dispose(resource, first.plus(2 * index as u16), disposal, may_owe_await));
            may_owe_await |= resource.is_async;
        }
        if may_owe_await {
            self.await_if_owed(disposal);
        }
    }

    fn await_if_owed(&mut self, disposal: Disposal) {
        let (dst, end) = (self.temporary(), self.label());
        jump!(self, end, JumpIfFalse { value: disposal.needs_await });
        jump!(self, end, JumpIfTrue { value: disposal.has_awaited });
        emit!(self, LoadUndefined { dst });
        self.await_value(dst, dst);
        emit!(self, LoadFalse { dst: disposal.needs_await });
        self.bind(end);
    }

    fn dispose(&mut self, resource: Resource, value: Register, disposal: Disposal, may_owe_await: bool) {
        let (method, result, end) = (value.plus(1), self.temporary(), self.label());
        if resource.is_async {
            let has_method = self.label();
            jump!(self, has_method, JumpIfNotNull { value: method });
            emit!(self, LoadTrue { dst: disposal.needs_await });
            self.bind(has_method);
        }
        jump!(self, end, JumpIfNullish { value: method });
        if may_owe_await && !resource.is_async {
            self.await_if_owed(disposal);
        }
        let call = |this: &mut Self| {
            this.call_method(result, method, value, None);
            if resource.is_async {
                emit!(this, LoadTrue { dst: disposal.has_awaited });
                this.await_value(result, result);
            }
        };
        self.catching(result, call, |this| {
            let is_first = this.label();
            jump!(this, is_first, JumpIfStrictNotEqualInt { a: disposal.reason, b: THROWN });
            this.runtime(result, Runtime::SuppressError, &[result, disposal.error]);
            this.bind(is_first);
            this.copy(disposal.error, result);
            emit!(this, LoadInt { dst: disposal.reason, value: THROWN });
        });
        self.bind(end);
    }
}
