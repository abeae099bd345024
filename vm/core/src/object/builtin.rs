//! Built-in objects, declared as static tables. A realm makes one when it is first needed, and adds its properties when
//! one of them is first accessed, so a new realm costs almost nothing.
use super::{
    FastCall, Formula, FunctionProperties, Functions, InitialShapes, Keys, NamedProperties, Native, NativeConstructor,
    NativeFn, NativeRest, NativeStep,
};
use crate::agent::Agent;
use crate::cells::{
    Accessor, Attributes, Blueprint, Key, Kind, NativeFunction, ObjectHeader, PlainObject, RawObject, Units, flags,
    names,
};
use crate::gc::Raw;
use crate::realm::{Intrinsic, LazyIndex};
use crate::string::Strings;
use easy_ext::ext;

/// One property of a built-in. In a name, `@@iterator` stands for `Symbol.iterator`.
pub enum PropertySpec {
    Method(Native),
    /// A getter named `get x`, and perhaps a setter.
    Accessor(Native, Option<Native>),
    Object(&'static str, &'static Builtin, Attributes),
    Number(&'static str, f64),
    Text(&'static str, &'static str, Attributes),
    /// A property with the same value as an earlier one. The second string is that earlier property's name.
    Alias(&'static str, &'static str),
    Computed(&'static str, for<'h> fn(&'h Agent) -> Raw<'h>, Attributes),
}

impl PropertySpec {
    pub const fn method(name: &'static str, length: u8, call: NativeFn) -> PropertySpec {
        PropertySpec::Method(Native::new(name, length, call))
    }

    /// A method that has a fast path in the interpreter.
    pub const fn fast(name: &'static str, length: u8, call: NativeFn, fast: FastCall) -> PropertySpec {
        PropertySpec::Method(Native { fast, ..Native::new(name, length, call) })
    }

    /// A method of one argument that machine code can carry out in place.
    pub const fn with_formula(name: &'static str, call: NativeFn, formula: Formula) -> PropertySpec {
        PropertySpec::Method(Native { formula, ..Native::new(name, 1, call) })
    }

    /// An iterator's `next`, with a `step` that loops use to avoid making result objects.
    pub const fn next(call: NativeFn, step: NativeStep) -> PropertySpec {
        PropertySpec::Method(Native { step: Some(step), ..Native::new("next", 0, call) })
    }

    /// `next`, for an iterator that can also give all its values at once.
    pub const fn next_or_rest(call: NativeFn, step: NativeStep, rest: NativeRest) -> PropertySpec {
        PropertySpec::Method(Native { step: Some(step), rest: Some(rest), ..Native::new("next", 0, call) })
    }

    /// `name` starts with `get `.
    pub const fn getter(name: &'static str, get: NativeFn) -> PropertySpec {
        PropertySpec::Accessor(Native::new(name, 0, get), None)
    }

    /// A writable, configurable property, such as `constructor` or a global.
    pub const fn object(name: &'static str, value: &'static Builtin) -> PropertySpec {
        PropertySpec::Object(name, value, Attributes::NON_ENUMERABLE)
    }

    /// A constructor's `prototype`.
    pub const fn prototype(value: &'static Builtin) -> PropertySpec {
        PropertySpec::Object("prototype", value, Attributes::NONE)
    }

    pub const fn tag(text: &'static str) -> PropertySpec {
        PropertySpec::Text("@@toStringTag", text, Attributes::CONFIGURABLE)
    }

    pub const SPECIES: PropertySpec = PropertySpec::getter("get @@species", |this, _, vm| Ok(this.dup(vm)));

    pub fn name(&self) -> &'static str {
        match self {
            PropertySpec::Method(native) => native.name,
            PropertySpec::Accessor(getter, _) => getter.name.trim_start_matches("get "),
            PropertySpec::Object(name, ..) | PropertySpec::Number(name, _) | PropertySpec::Text(name, ..) => name,
            PropertySpec::Alias(name, _) | PropertySpec::Computed(name, ..) => name,
        }
    }

    /// Makes the property's stored value, a value or an `Accessor`, and returns it with its attributes.
    pub fn make<'h>(&'static self, owner: &'static Builtin, agent: &'h Agent) -> (Raw<'h>, Attributes) {
        let function = |native: &'static Native| agent.native_function(native, owner, Raw::UNDEFINED).raw();
        match self {
            PropertySpec::Method(native) => (function(native), Attributes::NON_ENUMERABLE),
            PropertySpec::Accessor(getter, setter) => {
                let accessor = Accessor::new(function(getter), setter.as_ref().map_or(Raw::UNDEFINED, function), agent);
                (accessor.raw(), Attributes::ACCESSOR.with(Attributes::CONFIGURABLE, true))
            }
            PropertySpec::Object(_, value, attributes) => (agent.intrinsic(value).raw(), *attributes),
            PropertySpec::Number(_, value) => (Raw::number(*value), Attributes::NONE),
            PropertySpec::Text(_, text, attributes) => (agent.string(text).raw(), *attributes),
            PropertySpec::Alias(_, original) => {
                agent.intrinsic(owner).stored(key_of(original, agent), agent).expect("an alias follows its original")
            }
            PropertySpec::Computed(_, make, attributes) => (make(agent), *attributes),
        }
    }
}

fn key_of<'h>(name: &str, agent: &'h Agent) -> Key<'h> {
    let Some(symbol) = name.strip_prefix("@@") else {
        return agent.key_of_units(Units::Latin1(name.as_bytes()));
    };
    let position = names::SYMBOLS.iter().position(|known| *known == symbol).expect("the symbol is well known");
    Key::symbol(names::FIRST_SYMBOL + position as u32)
}

enum Form {
    Object,
    Function(Native),
    Custom(for<'h> fn(&'h Agent) -> RawObject<'h>),
}

pub struct Builtin {
    /// The name as a script would write it, such as `Array.prototype`.
    pub name: &'static str,
    index: LazyIndex,
    form: Form,
    parent: &'static Builtin,
    tables: &'static [&'static [PropertySpec]],
}

impl Builtin {
    /// An ordinary object that inherits from `Object.prototype`. Its properties may come from several tables.
    pub const fn object(name: &'static str, tables: &'static [&'static [PropertySpec]]) -> Builtin {
        Builtin {
            name,
            index: LazyIndex::new(),
            form: Form::Object,
            parent: Intrinsic::ObjectPrototype.builtin(),
            tables,
        }
    }

    /// A function that the engine needs by identity, or that has properties.
    pub const fn function(native: Native, tables: &'static [&'static [PropertySpec]]) -> Builtin {
        Builtin {
            name: native.name,
            index: LazyIndex::new(),
            form: Form::Function(native),
            parent: Intrinsic::FunctionPrototype.builtin(),
            tables,
        }
    }

    /// A constructor. `call` runs when it is called without `new`; see `requires_new`.
    pub const fn constructor(
        name: &'static str,
        length: u8,
        call: NativeFn,
        construct: NativeConstructor,
        tables: &'static [&'static [PropertySpec]],
    ) -> Builtin {
        Builtin::function(Native { construct: Some(construct), ..Native::new(name, length, call) }, tables)
    }

    /// An object of a special kind, which `make` makes without properties.
    pub const fn custom(
        name: &'static str,
        make: for<'h> fn(&'h Agent) -> RawObject<'h>,
        tables: &'static [&'static [PropertySpec]],
    ) -> Builtin {
        Builtin { form: Form::Custom(make), ..Builtin::object(name, tables) }
    }

    pub const fn named(self, name: &'static str) -> Builtin {
        Builtin { name, ..self }
    }

    pub const fn inheriting(self, parent: &'static Builtin) -> Builtin {
        Builtin { parent, ..self }
    }

    pub fn rows(&self) -> impl Iterator<Item = &'static PropertySpec> + use<> {
        self.tables.iter().copied().flatten()
    }

    pub fn install<'h>(&'static self, object: RawObject<'h>, agent: &'h Agent) {
        if let Some(native) = object.cast::<NativeFunction>().map(|function| function.native().get()) {
            object.put_length_and_name(u32::from(native.length).into(), agent.string(&native.display_name()), agent);
        }
        for row in self.rows() {
            let (stored, attributes) = row.make(self, agent);
            object.put(key_of(row.name(), agent), stored, attributes, agent);
        }
    }

    fn make<'h>(&'static self, agent: &'h Agent) -> RawObject<'h> {
        match &self.form {
            Form::Object => PlainObject::new(agent.intrinsic(self.parent), agent).object(),
            Form::Function(native) => {
                let constructor = if native.construct.is_some() { flags::CONSTRUCTOR } else { 0 };
                let header = Some(agent.intrinsic(self.parent)).header(Kind::NativeFunction, agent);
                let (header, owner) = (header.with_flags(flags::CALLABLE | constructor), Intrinsic::Global.builtin());
                NativeFunction::new(header, native, owner, Raw::UNDEFINED, agent.realm().id.0, agent).object()
            }
            Form::Custom(make) => make(agent),
        }
    }
}

/// The shape of objects that always start with the same keys. Fill them with `RawObject::fixed_slot`.
pub struct Template {
    index: LazyIndex,
    prototype: &'static Builtin,
    keys: &'static [(Key<'static>, Attributes)],
}

impl Template {
    pub const fn new(prototype: &'static Builtin, keys: &'static [(Key<'static>, Attributes)]) -> Template {
        Template { index: LazyIndex::new(), prototype, keys }
    }
}

impl<'h> Blueprint<'h> for &'static Template {
    type Context = Agent;

    #[inline]
    fn header(self, kind: Kind, agent: &'h Agent) -> ObjectHeader<'h> {
        agent.realm().intrinsics.header(&self.index, kind, || {
            agent.pin(agent.header_with_keys(Some(agent.intrinsic(self.prototype)), kind, self.keys.iter().copied()))
        })
    }
}

impl<'h> Blueprint<'h> for &'static Builtin {
    type Context = Agent;

    #[inline]
    fn header(self, kind: Kind, agent: &'h Agent) -> ObjectHeader<'h> {
        agent
            .realm()
            .intrinsics
            .header(&self.index, kind, || agent.pin(Some(agent.intrinsic(self)).header(kind, agent)))
    }
}

#[ext(Instantiating)]
impl Agent {
    /// The current realm's object for a built-in.
    #[inline]
    pub fn intrinsic(&self, builtin: &'static Builtin) -> RawObject<'_> {
        self.realm().intrinsics.object(&builtin.index, self).cast().unwrap_or_else(|| make_intrinsic(builtin, self))
    }

    #[inline]
    pub fn is_intrinsic<'h>(&'h self, value: impl Into<Raw<'h>>, builtin: &Builtin) -> bool {
        self.realm().intrinsics.object(&builtin.index, self) == value.into()
    }

    pub fn is_intrinsic_of_any_realm<'h>(&'h self, object: RawObject<'h>, builtin: &Builtin) -> bool {
        self.realms().any(|realm| realm.intrinsics.object(&builtin.index, self) == object.raw())
    }

    #[inline]
    pub fn array_header(&self) -> ObjectHeader<'static> {
        let make = || self.pin((Intrinsic::ArrayPrototype.builtin()).header(Kind::ArrayObject, self));
        *self.realm().intrinsics.array_header.get_or_init(make)
    }

    /// Makes an empty ordinary object, as `{}` does.
    #[inline]
    pub fn new_object(&self) -> RawObject<'_> {
        PlainObject::new(Intrinsic::ObjectPrototype.builtin(), self).object()
    }
}

#[cold]
fn make_intrinsic<'h>(builtin: &'static Builtin, agent: &'h Agent) -> RawObject<'h> {
    let object = builtin.make(agent);
    if object.kind() != Kind::GlobalObject {
        object.install_later(builtin, agent);
    }
    agent.realm().intrinsics.set_object(&builtin.index, object.raw(), agent);
    object
}
