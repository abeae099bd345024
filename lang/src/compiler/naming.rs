//! Derives the names of functions and classes from their context.
use super::constant::{exact_integer, owned, text_from_units, text_of};
use super::emitter::Emitter;
use super::reference::Key;
use crate::ast::{ExpressionKind as E, FunctionKind as F, *};
use crate::bytecode::{self, Register, Runtime};

#[derive(Clone, Default)]
pub struct Naming {
    /// The `name` of an anonymous function.
    pub name: Option<bytecode::Text>,
    /// The register of a computed key, which gives the name at run time.
    pub key: Option<Register>,
    /// The name that reports show when the language leaves the function anonymous.
    pub inferred: Option<bytecode::Text>,
    /// The class that the function belongs to or, for an object literal, that its methods belong to.
    pub class: Option<bytecode::Text>,
    pub runs_at_once: bool,
}

impl Naming {
    pub fn for_immediate_use() -> Naming {
        Naming { runs_at_once: true, ..Naming::default() }
    }
}

pub fn accessor_prefix(kind: F) -> Option<&'static str> {
    match kind {
        F::Getter => Some("get"),
        F::Setter => Some("set"),
        _ => None,
    }
}

/// The name of an accessor, such as `get size`.
pub fn prefixed(prefix: &str, name: &bytecode::Text) -> bytecode::Text {
    let name = match name {
        bytecode::Text::Latin1(bytes) => Text::Latin1(bytes),
        bytecode::Text::Utf16(units) => Text::Utf16(units),
    };
    text_from_units(prefix.encode_utf16().chain([u16::from(b' ')]).chain(name.units()).collect())
}

pub fn takes_naming(value: &Expression) -> bool {
    matches!(value.kind, E::Function(_) | E::Class(_) | E::Object(_))
}

/// The name that the link at `index` reads or, with `None`, the identifier at the base of the chain.
fn name_at(chain: &Chain, index: Option<usize>) -> Option<Name> {
    match index.map(|index| chain.links[index].kind) {
        Some(LinkKind::Name(name) | LinkKind::Private(&Identifier { name, .. })) => Some(name),
        None if let E::Identifier(base) = chain.base.kind => Some(base.name),
        _ => None,
    }
}

impl Emitter<'_> {
    /// Like `load`, for a value that may be a function or a class.
    pub fn load_named(&mut self, value: &Expression, dst: Register, naming: &Naming) {
        if !takes_naming(value) {
            return self.load(value, dst);
        }
        if self.may_descend(value.span.start) {
            self.releasing(|this| match value.kind {
                E::Function(function) => this.closure(function, None, naming, dst),
                E::Class(class) => this.class(class, naming, dst),
                E::Object(object) => this.object(object.properties, value.span.start, naming, dst),
                _ => {}
            });
        }
    }

    pub fn naming_after(&mut self, name: Name) -> Naming {
        Naming { name: Some(self.function_name(name)), ..Naming::default() }
    }

    pub fn function_name(&mut self, name: Name) -> bytecode::Text {
        self.text(if name == Name::DEFAULT_EXPORT { Name::DEFAULT } else { name })
    }

    pub fn naming_after_target(&mut self, target: Pattern, value: &Expression) -> Naming {
        match target {
            _ if !takes_naming(value) => Naming::default(),
            Pattern::Identifier(identifier) => self.naming_after(identifier.name),
            Pattern::Expression(Expression { kind: E::Chain(chain), .. }) => {
                let from_end = |distance| name_at(chain, chain.links.len().checked_sub(distance));
                let class = match (chain.links.len(), from_end(2), from_end(1)) {
                    (_, owner, Some(Name::PROTOTYPE)) => owner,
                    (2.., Some(Name::PROTOTYPE), _) => from_end(3),
                    _ => None,
                };
                let inferred = from_end(1).map(|name| self.text(name));
                Naming { inferred, class: class.map(|name| self.text(name)), ..Naming::default() }
            }
            _ => Naming::default(),
        }
    }

    /// The naming for a property's value. `evaluated` is the result of `property_key`.
    pub fn naming_after_key(&mut self, key: PropertyKey, evaluated: Option<Key>, owner: &Naming) -> Naming {
        let name = match key {
            PropertyKey::Name(name) | PropertyKey::Private(&Identifier { name, .. }) => Some(self.text(name)),
            PropertyKey::String(&text) => Some(owned(text)),
            PropertyKey::Number(value) => exact_integer(value).map(|value| text_of(&value.to_string())),
            PropertyKey::BigInt(_) | PropertyKey::Computed(_) => None,
        };
        let register =
            if let (None, Some(Key::Value(register, _))) = (&name, evaluated) { Some(register) } else { None };
        let inferred = match key {
            PropertyKey::Computed(expression) => self.describe_computed_key(expression),
            _ => None,
        };
        Naming { name, key: register, inferred, class: owner.class.clone(), runs_at_once: false }
    }

    /// The text of a computed key that is a short chain of names, such as `[Symbol.iterator]`. Other keys are not
    /// quoted, because a literal in them could leak into reports.
    fn describe_computed_key(&self, key: &Expression) -> Option<bytecode::Text> {
        const MAX_LENGTH: usize = 40;
        let text = key.span.text(self.unit.text);
        let is_chain = text.chars().all(|part| part.is_alphanumeric() || "_$#.".contains(part));
        (text.len() <= MAX_LENGTH && is_chain).then(|| text_of(&format!("[{text}]")))
    }

    /// Gives a new function the name that is known only at run time, if there is one.
    pub fn name_at_run_time(&mut self, function: Register, naming: &Naming, prefix: Option<&str>) {
        let Some(key) = naming.key else { return };
        self.releasing(|this| {
            let dst = this.temporary();
            match prefix {
                Some(prefix) => this.load_text(dst, text_of(prefix)),
                None => emit!(this, LoadUndefined { dst }),
            }
            this.perform(Runtime::SetFunctionName, &[function, key, dst]);
        });
    }
}
