//! References: names and members that have been evaluated, and can then be read, written or deleted.
use super::constant::{Known, is_name, owned};
use super::emitter::Emitter;
use super::expression::after;
use crate::ast::{ExpressionKind as E, *};
use crate::bytecode::{Cache, ConstantIndex, ErrorKind, NameIndex, Register, Runtime};
use crate::scope::{Binding, Kind, PrivateKind, VariableId};
use crate::span::Span;

#[derive(Clone, Copy)]
pub enum Key<'a> {
    Name(NameIndex),
    Length(NameIndex),
    Index(u32),
    /// A computed key's register, and whether the key is known to be a primitive.
    Value(Register, bool),
    Private(&'a Identifier),
}

#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub object: Register,
    pub key: Key<'a>,
    /// `this`, for a member of `super`.
    pub receiver: Option<Register>,
    pub position: u32,
}

#[derive(Clone, Copy)]
pub enum Reference<'a> {
    /// A declaration that is about to get its first value.
    Declaration(&'a Identifier),
    Name(&'a Identifier),
    /// A name that a `with` or variable object may shadow. The register holds the object that has it, or undefined.
    Dynamic(&'a Identifier, Register),
    Member(Member<'a>),
    /// A call used as a target. It throws, so the code after it is unreachable.
    Invalid,
}

impl<'s> Emitter<'s> {
    fn objects_hiding(&self, identifier: &Identifier) -> impl Iterator<Item = VariableId> + use<'s> {
        let depth = Binding::of(identifier).map_or(0, |binding| self.scopes[binding.variable].depth);
        self.scopes.objects_above(self.frame.scope, depth)
    }

    /// Whether a `with` object, or a variable that eval code declares, may shadow the name.
    #[inline]
    pub fn is_dynamic(&self, identifier: &Identifier) -> bool {
        self.objects_hiding(identifier).next().is_some()
    }

    /// The variable that the name refers to, unless the name is global or may be shadowed at run time.
    #[inline]
    pub fn static_binding(&self, identifier: &Identifier) -> Option<Binding> {
        Binding::of(identifier).filter(|_| !self.is_dynamic(identifier))
    }

    /// Resolves a name. If the name is dynamic, it also loads the receiver for a call of it into `this`.
    pub fn name_reference<'a>(&mut self, identifier: &'a Identifier, this: Option<Register>) -> Reference<'a> {
        if !self.is_dynamic(identifier) {
            return Reference::Name(identifier);
        }
        self.at(identifier.span.start);
        let (holder, found) = (self.temporary(), self.label());
        let mark = self.frame.next_register;
        let (name, has) = (self.name_value(identifier.name), self.temporary());
        for object in self.objects_hiding(identifier) {
            if !self.spend(2) {
                break;
            }
            self.load_variable(Binding { variable: object, is_early: false }, holder);
            match this {
                Some(dst) if self.scopes[object].kind == Kind::WithObject => self.copy(dst, holder),
                Some(dst) => emit!(self, LoadUndefined { dst }),
                None => {}
            }
            self.runtime(has, Runtime::WithHas, &[holder, name]);
            jump!(self, found, JumpIfTrue { value: has });
        }
        [holder].into_iter().chain(this).for_each(|dst| emit!(self, LoadUndefined { dst }));
        self.bind(found);
        self.frame.next_register = mark;
        Reference::Dynamic(identifier, holder)
    }

    /// Emits both paths for a dynamic name: `on_object` if an object has the name, and `otherwise` if none does.
    fn either(&mut self, holder: Register, on_object: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        let (absent, end) = (self.label(), self.label());
        jump!(self, absent, JumpIfUndefined { value: holder });
        self.releasing(on_object);
        self.goto(end);
        self.bind(absent);
        otherwise(self);
        self.bind(end);
    }

    /// Loads a name. With `is_probe`, an undeclared name gives undefined instead of throwing.
    pub fn identifier(&mut self, identifier: &Identifier, dst: Register, is_probe: bool) {
        let reference = self.name_reference(identifier, None);
        self.read(reference, dst, is_probe);
    }

    /// Evaluates a target. Its registers keep their values while the source up to `until` runs.
    pub fn reference<'a>(&mut self, target: Pattern<'a>, until: u32) -> Reference<'a> {
        match target {
            Pattern::Identifier(name) | Pattern::Expression(&Expression { kind: E::Identifier(name), .. }) => {
                self.name_reference(name, None)
            }
            Pattern::Expression(Expression { kind: E::Chain(chain), .. }) if chain.ends_in_member() => {
                let never = self.label();
                Reference::Member(self.last_member(chain, until, never))
            }
            Pattern::Expression(call) => {
                self.effect(call);
                self.throw_error(ErrorKind::Reference, "invalid assignment target");
                Reference::Invalid
            }
            Pattern::Array(_) | Pattern::Object(_) => Reference::Invalid,
        }
    }

    pub fn named_key(&mut self, name: Name) -> Key<'static> {
        let index = self.name_index(name);
        if name == Name::LENGTH { Key::Length(index) } else { Key::Name(index) }
    }

    pub fn computed_key(&mut self, key: &Expression, until: u32) -> Key<'static> {
        match self.known(key) {
            Some(Known::String(text)) if text.equals_ascii("length") => self.named_key(Name::LENGTH),
            Some(Known::String(text)) if is_name(text) => Key::Name(self.text_index(owned(text))),
            Some(known) if let Some(index @ 0..) = known.integer() => Key::Index(index as u32),
            _ => Key::Value(self.value_during(key, after(key, until)), self.is_primitive(key)),
        }
    }

    pub fn key_register(&mut self, key: Key) -> Register {
        let dst = self.top();
        match key {
            Key::Value(register, _) => return register,
            Key::Private(name) => return self.private_key(name),
            Key::Name(name) | Key::Length(name) => {
                emit!(self, LoadConstant { dst: self.temporary(), constant: ConstantIndex(name.0) });
            }
            Key::Index(index) => emit!(self, LoadInt { dst: self.temporary(), value: index as i32 }),
        }
        dst
    }

    /// Makes sure that reading and then writing the member converts its key only once.
    pub fn convert_key_once(&mut self, reference: &mut Reference) {
        let Reference::Member(member @ Member { key: Key::Value(_, false), .. }) = reference else { return };
        let (src, dst, convert) = (self.key_register(member.key), self.temporary(), self.label());
        self.at(member.position);
        // A null or undefined object must throw before the key is converted. In that case, read the member to throw.
        jump!(self, convert, JumpIfNotNullish { value: member.object });
        self.get_member(*member, dst);
        self.bind(convert);
        emit!(self, ToPropertyKey { dst, src });
        member.key = Key::Value(dst, true);
    }

    pub fn read(&mut self, reference: Reference, dst: Register, is_probe: bool) {
        match reference {
            Reference::Name(identifier) | Reference::Declaration(identifier) => {
                self.at(identifier.span.start);
                self.load_name(identifier, dst, is_probe);
            }
            Reference::Dynamic(identifier, holder) => {
                let on_object = |this: &mut Self| {
                    let arguments = [holder, this.name_value(identifier.name), this.flag(this.frame.is_in_strict_code)];
                    this.runtime(dst, Runtime::WithGet, &arguments);
                };
                self.at(identifier.span.start);
                self.either(holder, on_object, |this| this.load_name(identifier, dst, is_probe));
            }
            Reference::Member(member) => self.get_member(member, dst),
            Reference::Invalid => {}
        }
    }

    /// Stores `value` in the reference. With `was_read`, an earlier read has already checked for the dead zone.
    pub fn write(&mut self, reference: Reference, value: Register, was_read: bool) {
        if let Reference::Declaration(name) | Reference::Name(name) | Reference::Dynamic(name, _) = reference {
            self.at(name.span.start);
        }
        match reference {
            Reference::Declaration(identifier) => match Binding::of(identifier) {
                Some(binding) => self.initialize(binding.variable, value),
                None => emit!(self, InitializeGlobal { name: self.global_name(identifier.name), value }),
            },
            Reference::Name(identifier) => self.assign_name(identifier, value, was_read),
            Reference::Dynamic(identifier, holder) => {
                let on_object = |this: &mut Self| {
                    let (name, is_strict) = (this.name_value(identifier.name), this.flag(this.frame.is_in_strict_code));
                    this.perform(Runtime::WithSet, &[holder, name, value, is_strict]);
                };
                self.either(holder, on_object, |this| this.assign_name(identifier, value, was_read));
            }
            Reference::Member(member) => self.releasing(|this| this.set_member(member, value)),
            Reference::Invalid => {}
        }
    }

    pub fn get_member(&mut self, Member { object, key, receiver, position }: Member, dst: Register) {
        self.at(position);
        self.releasing(|this| match (key, receiver) {
            (_, Some(receiver)) => emit!(this, GetSuper { dst, object, key: this.key_register(key), receiver }),
            (Key::Name(name), _) => emit!(this, GetProperty { dst, object, name, cache: Cache }),
            (Key::Length(name), _) => emit!(this, GetLength { dst, object, name, cache: Cache }),
            (Key::Index(index), _) => emit!(this, GetElementInt { dst, object, index }),
            (Key::Value(key, _), _) => emit!(this, GetElement { dst, object, key }),
            (Key::Private(name), _) => this.get_private(object, name, dst),
        });
    }

    fn set_member(&mut self, Member { object, key, receiver, position }: Member, value: Register) {
        self.at(position);
        match (key, receiver) {
            (Key::Private(name), _) => self.set_private(object, name, value),
            (_, Some(receiver)) => {
                let key = self.key_register(key);
                self.perform(Runtime::SetSuper, &[object, key, value, receiver]);
            }
            _ if self.frame.is_in_strict_code != self.frame.is_strict => {
                let key = self.key_register(key);
                self.perform(Runtime::SetStrict, &[object, key, value]);
            }
            (Key::Name(name) | Key::Length(name), _) => emit!(self, SetProperty { object, value, name, cache: Cache }),
            _ => emit!(self, SetElement { object, key: self.key_register(key), value }),
        }
    }

    fn private_name(&self, name: &Identifier) -> (VariableId, PrivateKind) {
        let variable = Binding::of(name).map(|binding| binding.variable).unwrap_or_default();
        (variable, if let Kind::Private(kind) = self.scopes[variable].kind { kind } else { PrivateKind::Field })
    }

    /// The private name of a field, or the brand that stands for a method.
    pub fn private_key(&mut self, name: &Identifier) -> Register {
        self.hidden_value(self.private_name(name).0)
    }

    fn check_brand(&mut self, object: Register, name: &Identifier) {
        self.releasing(|this| {
            emit!(this, GetPrivate { dst: this.temporary(), object, key: this.private_key(name) });
        });
    }

    fn get_private(&mut self, object: Register, name: &Identifier, dst: Register) {
        let (variable, kind) = self.private_name(name);
        if kind == PrivateKind::Field {
            return emit!(self, GetPrivate { dst, object, key: self.private_key(name) });
        }
        self.check_brand(object, name);
        let function = self.scopes.private_function(variable, false);
        match kind {
            PrivateKind::Method => self.load_variable(Binding { variable: function, is_early: false }, dst),
            PrivateKind::Setter => self.throw_about(ErrorKind::Type, name.name, "has no getter"),
            _ => {
                let getter = self.hidden_value(function);
                self.call_method(dst, getter, object, None);
            }
        }
    }

    fn set_private(&mut self, object: Register, name: &Identifier, value: Register) {
        let (variable, kind) = self.private_name(name);
        if kind == PrivateKind::Field {
            return emit!(self, SetPrivate { object, value, key: self.private_key(name) });
        }
        self.check_brand(object, name);
        match kind {
            PrivateKind::Method => self.throw_about(ErrorKind::Type, name.name, "is a method and cannot be assigned"),
            PrivateKind::Getter => self.throw_about(ErrorKind::Type, name.name, "has no setter"),
            _ => {
                let (result, setter) =
                    (self.temporary(), self.hidden_value(self.scopes.private_function(variable, true)));
                self.call_method(result, setter, object, Some(value));
            }
        }
    }

    #[inline(never)]
    pub fn delete(&mut self, operand: &Expression, dst: Register) {
        match operand.kind {
            E::Identifier(identifier) => self.delete_name(identifier, dst),
            E::Chain(chain) if chain.ends_in_member() => {
                let skipped = self.label();
                let member = self.last_member(chain, operand.span.end, skipped);
                self.delete_member(member, dst);
                self.when_skipped(skipped, |this| emit!(this, LoadTrue { dst }));
            }
            _ => {
                self.effect(operand);
                emit!(self, LoadTrue { dst });
            }
        }
    }

    fn delete_name(&mut self, identifier: &Identifier, dst: Register) {
        let otherwise = |this: &mut Self| match Binding::of(identifier) {
            Some(_) => emit!(this, LoadFalse { dst }),
            None => {
                let name = this.name_value(identifier.name);
                this.runtime(dst, Runtime::DeleteGlobal, &[name]);
            }
        };
        let Reference::Dynamic(_, object) = self.name_reference(identifier, None) else { return otherwise(self) };
        self.either(
            object,
            |this| emit!(this, Delete { dst, object, key: this.name_value(identifier.name) }),
            otherwise,
        );
    }

    fn delete_member(&mut self, member: Member, dst: Register) {
        self.at(member.position);
        if member.receiver.is_some() {
            return self.throw_error(ErrorKind::Reference, "a member of `super` cannot be deleted");
        }
        let key = self.key_register(member.key);
        if self.frame.is_in_strict_code == self.frame.is_strict {
            return emit!(self, Delete { dst, object: member.object, key });
        }
        let (result, deleted) = (self.temporary(), self.label());
        emit!(self, Delete { dst: result, object: member.object, key });
        jump!(self, deleted, JumpIfTrue { value: result });
        self.throw_error(ErrorKind::Type, "the property cannot be deleted");
        self.bind(deleted);
        self.copy(dst, result);
    }

    /// Evaluates `super.name` or `super[key]`.
    pub fn super_member<'a>(&mut self, base: &Expression, link: &Link<'a>, until: u32) -> Member<'a> {
        let receiver = Some(self.value_during(&Expression { kind: E::This, ..*base }, Span::default()));
        let (object, key) = (self.temporary(), self.link_key(link, until));
        self.releasing(|this| {
            let home = this.function_scope().receiver.home.map_or(Register::THIS, |home| this.hidden_value(home));
            emit!(this, GetPrototype { dst: object, object: home });
        });
        Member { object, key, receiver, position: link.span.start }
    }
}
