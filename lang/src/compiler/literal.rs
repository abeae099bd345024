//! Compiles array, object, template and regular expression literals.
use super::constant::{is_name, owned};
use super::emitter::Emitter;
use super::naming::{Naming, takes_naming};
use super::reference::Key;
use crate::ast::{ExpressionKind as E, FunctionKind as F, *};
use crate::bytecode::{self, Cache, Constant, Literal, MAX_LITERAL_KEYS, MethodKind, Register, Runtime};
use crate::scope::{FunctionId, VariableId};

impl Emitter<'_> {
    #[inline(never)]
    pub fn regexp(&mut self, literal: &RegExpLiteral, dst: Register) {
        let constant = Constant::RegExp { pattern: owned(literal.pattern), flags: literal.flags.into() };
        emit!(self, NewRegExp { dst, constant: self.frame.writer.constant(constant) });
    }

    #[inline(never)]
    pub fn template(&mut self, template: &Template, start: u32, dst: Register) {
        // Each value must be converted before the next is evaluated. After the last substitution that can have an
        // effect, that order cannot be observed.
        let last_active = template.substitutions.iter().rposition(|value| !self.is_inert(value)).unwrap_or(0);
        let (first, room) = (self.top(), self.list_room().max(2));
        let count = |this: &Self| this.top().0 - first.0;
        for (index, part) in template.parts.iter().enumerate() {
            if usize::from(count(self)) >= room {
                emit!(self, Concatenate { dst: first, first, count: count(self) });
                self.frame.next_register = first.0 + 1;
            }
            if let Some(text) = part.cooked.filter(|text| text.units().next().is_some()) {
                let register = self.temporary();
                self.load_text(register, owned(text));
            }
            let Some(value) = template.substitutions.get(index) else { break };
            let register = self.temporary();
            if index < last_active && !self.is_primitive(value) {
                emit!(self, ToText { dst: register, src: self.value_or(value, Default::default(), register) });
            } else {
                self.load(value, register);
            }
        }
        self.at(start);
        match count(self) {
            1 => emit!(self, ToText { dst, src: first }),
            count => emit!(self, Concatenate { dst, first, count }),
        }
    }

    fn constant_elements(&self, elements: &[Element]) -> Option<Box<[Literal]>> {
        let literal = |element: &Element| match element {
            Element::Value(value) => self.known(value)?.literal(),
            Element::Hole => Some(Literal::Hole),
            Element::Spread(_) => None,
        };
        elements.iter().map(literal).collect::<Option<Box<_>>>().filter(|literals| !literals.is_empty())
    }

    #[inline(never)]
    pub fn array(&mut self, elements: &[Element], start: u32, dst: Register) {
        if let Some(literals) = self.constant_elements(elements) {
            self.at(start);
            return emit!(self, NewArrayFrom { dst, constant: self.frame.writer.constant(Constant::Array(literals)) });
        }
        let is_value = |element: &&Element| matches!(element, Element::Value(_));
        let (leading, rest) = elements.split_at(elements.iter().take(self.list_room()).take_while(is_value).count());
        let array = if rest.is_empty() { dst } else { self.scratch(dst) };
        self.releasing(|this| {
            let first = if leading.is_empty() { Register::THIS } else { this.top() };
            for element in leading {
                if let Element::Value(value) = element {
                    this.new_value(value);
                }
            }
            this.at(start);
            emit!(this, NewArray { dst: array, first, count: leading.len() as u16 });
        });
        rest.iter().for_each(|element| self.append(array, element));
        self.copy(dst, array);
    }

    pub fn append(&mut self, array: Register, element: &Element) {
        self.releasing(|this| match element {
            Element::Value(value) => emit!(this, Append { array, value: this.value(value) }),
            Element::Spread(spread) => {
                let iterable = this.value(spread);
                this.at(spread.span.start);
                emit!(this, AppendSpread { array, iterable });
            }
            Element::Hole => {
                let value = this.temporary();
                emit!(this, LoadEmpty { dst: value });
                emit!(this, Append { array, value });
            }
        });
    }

    /// The variable through which an object literal's methods reach `super`, if any does.
    fn home_object(&self, properties: &[Property]) -> Option<VariableId> {
        let home = properties.iter().find_map(|property| match property {
            Property::Method(_, method) => self.scopes[FunctionId(method.scope.get())].receiver.home,
            _ => None,
        });
        home.filter(|&home| self.scopes[home].is_used)
    }

    /// The keys of the leading properties, up to the first that is not a plain value under a new name.
    fn leading_keys(&mut self, properties: &[Property], allows_methods: bool) -> Vec<bytecode::Text> {
        let mut keys = Vec::new();
        for property in properties.iter().take(self.list_room().min(MAX_LITERAL_KEYS)) {
            let key = match *property {
                Property::Value(key, _) => key,
                Property::Shorthand(identifier) => PropertyKey::Name(identifier.name),
                Property::Method(key, Function { kind: F::Method, .. }) if allows_methods => key,
                _ => break,
            };
            let text = match key {
                PropertyKey::Name(name) => self.text(name),
                PropertyKey::String(&text) if is_name(text) => owned(text),
                _ => break,
            };
            if keys.contains(&text) {
                break;
            }
            keys.push(text);
        }
        keys
    }

    #[inline(never)]
    pub fn object(&mut self, properties: &[Property], start: u32, owner: &Naming, dst: Register) {
        let home = self.home_object(properties);
        let keys = self.leading_keys(properties, home.is_none());
        let cloned = match properties {
            [Property::Spread(source), ..] => Some(source),
            _ => None,
        };
        let (leading, rest) = properties.split_at(keys.len() + usize::from(cloned.is_some()));
        let object = if rest.is_empty() { dst } else { self.scratch(dst) };
        self.releasing(|this| {
            let first = this.top();
            if let Some(source) = cloned {
                let value = this.value(source);
                this.at(source.span.start);
                return this.runtime(object, Runtime::CloneObject, &[value]);
            }
            for property in leading {
                let register = this.temporary();
                this.property_value(property, None, owner, register);
            }
            this.at(start);
            if keys.is_empty() {
                return emit!(this, NewObject { dst: object, cache: Cache });
            }
            let keys = this.frame.writer.constant(Constant::Keys(keys.into()));
            emit!(this, NewObjectFrom { dst: object, first, keys, cache: Cache });
        });
        if let Some(home) = home {
            self.put(home, object);
        }
        rest.iter().for_each(|property| self.releasing(|this| this.add_property(object, property, owner)));
        self.copy(dst, object);
    }

    fn property_value(&mut self, property: &Property, evaluated: Option<Key>, owner: &Naming, dst: Register) {
        match *property {
            Property::Value(key, ref value) if takes_naming(value) => {
                let mut naming = self.naming_after_key(key, evaluated, owner);
                // Only a function inherits the class name. An object literal nested in a prototype is not a prototype.
                naming.class.take_if(|_| !matches!(value.kind, E::Function(_)));
                self.load_named(value, dst, &naming);
            }
            Property::Value(_, ref value) | Property::Prototype(ref value) | Property::Spread(ref value) => {
                self.load(value, dst);
            }
            Property::Shorthand(identifier) => self.releasing(|this| this.identifier(identifier, dst, false)),
            Property::Method(key, method) => {
                let naming = self.naming_after_key(key, evaluated, owner);
                self.closure(method, Some(key), &naming, dst);
            }
        }
    }

    fn add_property(&mut self, object: Register, property: &Property, owner: &Naming) {
        let key = match *property {
            Property::Value(key, _) | Property::Method(key, _) => self.property_key(key),
            Property::Shorthand(identifier) => self.named_key(identifier.name),
            Property::Prototype(ref operand) | Property::Spread(ref operand) => {
                let is_spread = matches!(property, Property::Spread(_));
                let value = self.new_value(operand);
                self.at(operand.span.start);
                let function = if is_spread { Runtime::CopyProperties } else { Runtime::SetLiteralPrototype };
                return self.perform(function, &[object, value]);
            }
        };
        let local =
            if let Property::Value(_, value) = property { self.in_place(value, Default::default()) } else { None };
        let value = local.unwrap_or_else(|| {
            let dst = self.temporary();
            self.property_value(property, Some(key), owner, dst);
            dst
        });
        match property {
            Property::Method(_, method) if method.kind != F::Method => {
                self.define_method(object, key, value, method, true)
            }
            _ => self.define_property(object, key, value),
        }
    }

    pub fn define_property(&mut self, object: Register, key: Key, value: Register) {
        match key {
            Key::Name(name) | Key::Length(name) => emit!(self, DefineProperty { object, value, name, cache: Cache }),
            Key::Private(name) => {
                emit!(self, DefinePrivate { object, value, key: self.private_key(name) })
            }
            _ => emit!(self, DefineElement { object, key: self.key_register(key), value }),
        }
    }

    pub fn define_method(
        &mut self,
        object: Register,
        key: Key,
        function: Register,
        method: &Function,
        enumerable: bool,
    ) {
        let kind = match method.kind {
            F::Getter => MethodKind::Getter,
            F::Setter => MethodKind::Setter,
            _ => MethodKind::Method,
        };
        emit!(self, DefineMethod { object, key: self.key_register(key), function, kind, enumerable });
    }
}
