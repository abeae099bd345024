//! Property descriptors.
use super::{Conversions, Describing, Equality, Instantiating, InternalMethods, NamedProperties, Template, TypeChecks};
use crate::agent::{Agent, Completion};
use crate::cells::{Accessor, AsObject, Attributes, Key, Object, PlainObject, names};
use crate::gc::{Raw, Value};
use crate::realm::Intrinsic;
use crate::upcalls::Vm;

/// A property descriptor, in which any field may be absent.
#[derive(Default)]
pub struct Descriptor {
    pub value: Option<Value>,
    pub getter: Option<Value>,
    pub setter: Option<Value>,
    pub writable: Option<bool>,
    pub enumerable: Option<bool>,
    pub configurable: Option<bool>,
}

impl Descriptor {
    pub fn data(value: Value, attributes: Attributes) -> Descriptor {
        Descriptor {
            value: Some(value),
            getter: None,
            setter: None,
            writable: Some(attributes.has(Attributes::WRITABLE)),
            enumerable: Some(attributes.has(Attributes::ENUMERABLE)),
            configurable: Some(attributes.has(Attributes::CONFIGURABLE)),
        }
    }

    /// The complete descriptor of a slot's contents.
    pub fn of_stored<'h>(stored: Raw<'h>, attributes: Attributes, agent: &'h Agent) -> Descriptor {
        match stored.cast::<Accessor>() {
            Some(accessor) => Descriptor {
                value: None,
                writable: None,
                getter: Some(agent.root(accessor.getter().get())),
                setter: Some(agent.root(accessor.setter().get())),
                ..Descriptor::data(Value::undefined(), attributes)
            },
            None => Descriptor::data(agent.root(stored), attributes),
        }
    }

    pub fn is_accessor(&self) -> bool {
        self.getter.is_some() || self.setter.is_some()
    }

    pub fn is_data(&self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }

    /// The core of `ValidateAndApplyPropertyDescriptor`: what a slot holds after this is applied to
    /// it, or `None` if that is not allowed.
    pub fn apply<'h>(&self, current: Option<(Raw<'h>, Attributes)>, agent: &'h Agent) -> Option<(Raw<'h>, Attributes)> {
        let (stored, old) = current.unwrap_or((Raw::UNDEFINED, Attributes::NONE));
        let accessor = stored.cast::<Accessor>();
        let becomes_accessor = self.is_accessor() || accessor.is_some() && !self.is_data();
        let or_old = |new: &Option<Value>, old: Raw<'h>| new.as_ref().map_or(old, |value| value.raw(agent));
        let (old_getter, old_setter) =
            accessor.map_or((Raw::UNDEFINED, Raw::UNDEFINED), |it| (it.getter().get(), it.setter().get()));
        let (getter, setter) = (or_old(&self.getter, old_getter), or_old(&self.setter, old_setter));
        let value = or_old(&self.value, if accessor.is_some() { Raw::UNDEFINED } else { stored });
        let flag = |new: Option<bool>, which: Attributes| new.unwrap_or(old.has(which));
        let new = Attributes::NONE
            .with(Attributes::ACCESSOR, becomes_accessor)
            .with(Attributes::WRITABLE, !becomes_accessor && flag(self.writable, Attributes::WRITABLE))
            .with(Attributes::ENUMERABLE, flag(self.enumerable, Attributes::ENUMERABLE))
            .with(Attributes::CONFIGURABLE, flag(self.configurable, Attributes::CONFIGURABLE));

        if current.is_some() && !old.has(Attributes::CONFIGURABLE) {
            if !old.has(Attributes::WRITABLE) {
                let same = if becomes_accessor {
                    getter == old_getter && setter == old_setter
                } else {
                    agent.same_value(value, stored)
                };
                return (new == old && same).then_some((stored, old));
            }
            if new.with(Attributes::WRITABLE, true) != old {
                return None;
            }
        }
        Some((if becomes_accessor { Accessor::new(getter, setter, agent).raw() } else { value }, new))
    }
}

fn field(object: &Object, key: Key, vm: &mut Vm) -> Completion<Option<Value>> {
    if object.has(key, vm)? { object.get(key, vm).map(Some) } else { Ok(None) }
}

fn flag(object: &Object, key: Key, vm: &mut Vm) -> Completion<Option<bool>> {
    Ok(field(object, key, vm)?.map(|value| value.to_boolean(vm)))
}

fn accessor(object: &Object, key: Key, role: &str, vm: &mut Vm) -> Completion<Option<Value>> {
    match field(object, key, vm)? {
        Some(function) if !function.is_undefined() && !function.is_callable(vm) => {
            Err(vm.type_error(format!("{role} must be a function: {}", vm.describe(function.raw(vm)))))
        }
        function => Ok(function),
    }
}

/// `ToPropertyDescriptor`.
pub fn to_descriptor(value: &Value, vm: &mut Vm) -> Completion<Descriptor> {
    let Some(object) = value.as_object() else {
        return Err(vm.type_error(format!("Property description must be an object: {}", vm.describe(value.raw(vm)))));
    };
    let descriptor = Descriptor {
        enumerable: flag(object, names::enumerable, vm)?,
        configurable: flag(object, names::configurable, vm)?,
        value: field(object, names::value, vm)?,
        writable: flag(object, names::writable, vm)?,
        getter: accessor(object, names::get, "Getter", vm)?,
        setter: accessor(object, names::set, "Setter", vm)?,
    };
    if descriptor.is_accessor() && descriptor.is_data() {
        return Err(vm.type_error(
            "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute",
        ));
    }
    Ok(descriptor)
}

static DATA: Template = Template::new(
    Intrinsic::ObjectPrototype.builtin(),
    &[
        (names::value, Attributes::ALL),
        (names::writable, Attributes::ALL),
        (names::enumerable, Attributes::ALL),
        (names::configurable, Attributes::ALL),
    ],
);

/// `FromPropertyDescriptor`.
pub fn from_descriptor(descriptor: &Descriptor, agent: &Agent) -> Value {
    let raw = |value: &Value| value.raw(agent);
    let fields = [
        (names::value, descriptor.value.as_ref().map(raw)),
        (names::writable, descriptor.writable.map(Raw::from)),
        (names::get, descriptor.getter.as_ref().map(raw)),
        (names::set, descriptor.setter.as_ref().map(raw)),
        (names::enumerable, descriptor.enumerable.map(Raw::from)),
        (names::configurable, descriptor.configurable.map(Raw::from)),
    ];
    let present = || fields.into_iter().filter_map(|(key, value)| Some((key, value?)));
    if descriptor.is_data() && present().count() == 4 {
        let object = PlainObject::new(&DATA, agent).object();
        present().enumerate().for_each(|(position, (_, value))| object.fixed_slot(position).set(value, agent));
        return agent.root(object);
    }
    let object = agent.new_object();
    present().for_each(|(key, value)| object.add_named(key, value, Attributes::ALL, agent));
    agent.root(object)
}
