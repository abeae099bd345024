//! Function objects. Their properties are created on first access, so making a closure is one small allocation.
use super::{
    Builtin, CachedAccess, Describing, InitialShapes, Instantiating, InternalMethods, KeyConversions, NamedProperties,
    ShapeOps,
};
use crate::agent::{Agent, Completion, own_realm};
use crate::cells::{
    Accessor, AsObject, Attributes, BoundFunction, Key, Kind, NativeFunction, Object, ObjectHeader, Origin, Pending,
    PlainObject, ProxyObject, RawObject, RawString, Symbol, flags, names,
};
use crate::code::{Closure, Code, CodeCell, RealmId, RealmLinks, Script};
use crate::gc::{External, List, Payload, Raw, Value};
use crate::realm::Intrinsic;
use crate::string::{Interning, Ropes, Strings};
use crate::upcalls::Vm;
use easy_ext::ext;
use pellucid_lang::bytecode::{Function, FunctionKind};
use pellucid_profiler::FunctionId;
use std::any::Any;
use std::ops::Index;
use std::rc::Rc;

/// A call's arguments. One that is missing reads as undefined.
pub struct Args<'a>(pub &'a [Value]);

impl<'a> Args<'a> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The arguments from this index on.
    #[inline]
    pub fn from(&self, index: usize) -> &'a [Value] {
        self.0.get(index..).unwrap_or_default()
    }
}

impl Index<usize> for Args<'_> {
    type Output = Value;
    #[inline(always)]
    fn index(&self, index: usize) -> &Value {
        self.0.get(index).unwrap_or(Value::undefined_ref())
    }
}

pub type NativeFn = fn(this: &Value, args: &Args, vm: &mut Vm) -> Completion;
pub type NativeConstructor = fn(new_target: &Object, args: &Args, vm: &mut Vm) -> Completion;
/// An iterator's `next` without the result object: it returns the value, or `None` at the end. It runs without a frame
/// of its own, so `Agent::callee` is not the built-in.
pub type NativeStep = fn(iterator: &Value, vm: &mut Vm) -> Completion<Option<Value>>;

/// Finishes an iterator and returns all that it had left, if that runs no script. Otherwise it changes nothing.
pub type NativeRest = for<'h> fn(iterator: Raw<'h>, agent: &'h Agent) -> Completion<Option<List<'h>>>;

/// Built-ins that have a fast path in the interpreter, which needs no call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FastCall {
    None,
    FunctionCall,
    FunctionApply,
    ArrayPush,
    ArrayPop,
    StringCharCodeAt,
    StringCharAt,
    MathAbs,
    MathFloor,
    MathMax,
    MathMin,
    MathSqrt,
    MathImul,
    /// The getter of a typed array's `length`.
    TypedArrayLength,
}

/// What a built-in computes when it needs no script and no memory. Machine code does that in place of a call.
#[derive(Clone, Copy)]
pub enum Formula {
    None,
    Unary(fn(f64) -> f64),
    Binary(fn(f64, f64) -> f64),
    /// A test of a number, which gives 1 for true and 0 for false. It gives the same for every 32-bit integer.
    Predicate(fn(f64) -> f64),
    IsArray,
}

pub struct Native {
    /// `@@iterator` stands for a well-known symbol, and `get x` and `set x` are accessors.
    pub name: &'static str,
    pub length: u8,
    pub call: NativeFn,
    pub construct: Option<NativeConstructor>,
    pub step: Option<NativeStep>,
    pub rest: Option<NativeRest>,
    pub fast: FastCall,
    pub formula: Formula,
}

/// The `data` of a function that the host has written in Rust.
pub struct HostFunction {
    /// The function's name in profiles, whatever a script does to its `name` property.
    pub name: Box<str>,
    pub id: FunctionId,
    pub body: Box<dyn Any>,
    pub body_bytes: usize,
}

impl HostFunction {
    pub fn behind(function: NativeFunction<'_>) -> Option<&HostFunction> {
        function.data().get().cast::<External<HostFunction>>().map(External::get)
    }
}

impl Payload for HostFunction {
    const NAME: &'static str = "system / HostFunction";

    fn external_bytes(&self) -> usize {
        self.body_bytes + self.name.len()
    }
}

impl Native {
    pub const fn new(name: &'static str, length: u8, call: NativeFn) -> Native {
        Native {
            name,
            length,
            call,
            construct: None,
            step: None,
            rest: None,
            fast: FastCall::None,
            formula: Formula::None,
        }
    }

    /// Whether stack traces leave out its frames, because they only forward a call or belong to the engine.
    pub fn is_hidden_in_traces(&self, owner: &Builtin) -> bool {
        matches!(self.fast, FastCall::FunctionCall | FastCall::FunctionApply)
            || self.name == "(compile)"
            || std::ptr::eq(owner, Intrinsic::Reflect.builtin()) && matches!(self.name, "apply" | "construct")
    }

    /// The `name` property.
    pub fn display_name(&self) -> String {
        self.name
            .split_once("@@")
            .map_or_else(|| self.name.to_owned(), |(prefix, symbol)| format!("{prefix}[Symbol.{symbol}]"))
    }
}

#[ext(Functions)]
impl Agent {
    /// Makes the `Code` for a compiled function, in the current realm.
    pub fn new_code(&self, function: Function, script: &Rc<Script>) -> Code<'_> {
        let (realm, kind) = (self.realm(), function.info().kind);
        let closure_header = *realm.intrinsics.closure_headers[kind as usize].get_or_init(|| self.closure_header(kind));
        let links = RealmLinks { id: realm.id, closure_header, array_header: self.array_header() };
        Code::create(function, self.new_function_id(), script, links, self)
    }

    /// A built-in function that closes over `data`, which it reads back with `Agent::callee_data`.
    pub fn native_closure<'h>(&'h self, native: &'static Native, data: impl Into<Raw<'h>>) -> RawObject<'h> {
        self.native_function(native, Intrinsic::Global.builtin(), data.into())
    }

    pub fn native_function<'h>(
        &'h self,
        native: &'static Native,
        owner: &'static Builtin,
        data: Raw<'h>,
    ) -> RawObject<'h> {
        let realm = self.realm();
        let make = || self.fresh_function_header(Intrinsic::FunctionPrototype.builtin(), Kind::NativeFunction);
        let header = realm.intrinsics.native_header.get_or_init(make).with_flags(if native.construct.is_some() {
            flags::CONSTRUCTOR
        } else {
            0
        });
        NativeFunction::new(header, native, owner, data, realm.id.0, self).object()
    }

    /// The `data` of the built-in that is running.
    pub fn callee_data(&self) -> Raw<'_> {
        self.callee().raw().expect::<NativeFunction>().data().get()
    }

    /// Whether `SpeciesConstructor` would return `default` without running a script.
    #[inline]
    pub fn has_default_species<'h>(&'h self, object: RawObject<'h>, default: &'static Builtin) -> bool {
        let getter = || {
            let constructor = self.load_through_cache(object, names::constructor)?.cast::<RawObject>()?;
            let species = self.load_through_cache(constructor, names::symbol_species)?.cast::<Accessor>()?;
            species.getter().get().cast::<NativeFunction>().filter(|_| self.is_intrinsic(constructor, default))
        };
        getter().is_some_and(|getter| getter.native().get().name == "get @@species")
    }

    /// `SetFunctionName`'s name for a key.
    pub fn function_name(&self, key: Key, prefix: Option<&str>) -> Completion<RawString<'_>> {
        let raw = key.to_raw(self);
        let name = match raw.cast::<Symbol>().map(|symbol| symbol.description().get()) {
            Some(Some(description)) if key.is_private() => description,
            Some(Some(description)) => self.string("[").concat(description, self)?.concat(self.string("]"), self)?,
            Some(None) => self.empty_string(),
            None => raw.expect(),
        };
        prefix.map_or(Ok(name), |prefix| self.string(&format!("{prefix} ")).concat(name, self))
    }
}

#[ext]
impl Agent {
    fn closure_header(&self, kind: FunctionKind) -> ObjectHeader<'static> {
        let (prototype, cell, flags): (&'static Builtin, _, _) = match kind {
            FunctionKind::Normal => (Intrinsic::FunctionPrototype.builtin(), Kind::Closure, flags::CONSTRUCTOR),
            FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor => {
                (Intrinsic::FunctionPrototype.builtin(), Kind::ClassConstructor, flags::CONSTRUCTOR)
            }
            FunctionKind::Generator => (Intrinsic::GeneratorFunctionPrototype.builtin(), Kind::Closure, 0),
            FunctionKind::Async => (Intrinsic::AsyncFunctionPrototype.builtin(), Kind::Closure, 0),
            FunctionKind::AsyncGenerator => (Intrinsic::AsyncGeneratorFunctionPrototype.builtin(), Kind::Closure, 0),
            FunctionKind::Method | FunctionKind::Script | FunctionKind::Module => {
                (Intrinsic::FunctionPrototype.builtin(), Kind::Closure, 0)
            }
        };
        self.fresh_function_header(prototype, cell).with_flags(flags)
    }

    fn fresh_function_header(&self, prototype: &'static Builtin, kind: Kind) -> ObjectHeader<'static> {
        let shape = self.empty_shape(Some(self.intrinsic(prototype)), kind, Origin::FreshFunction);
        self.pin(self.shapes.header(shape)).with_flags(flags::CALLABLE)
    }
}

#[ext(FunctionProperties)]
impl<'h> RawObject<'h> {
    /// Adds `length` and `name`, the first two properties of a new function.
    pub fn put_length_and_name(self, length: Raw<'h>, name: RawString<'h>, agent: &'h Agent) {
        self.put(names::length, length, Attributes::CONFIGURABLE, agent);
        self.put(names::name, name, Attributes::CONFIGURABLE, agent);
    }

    /// The `name` or the `length` of a closure whose properties are still pending, which they stay.
    #[inline]
    pub fn pending_name_or_length(self, key: Key, agent: &'h Agent) -> Option<Raw<'h>> {
        let closure = self.cast::<Closure>().filter(|_| key == names::name || key == names::length)?;
        let info = &closure.code().get().info;
        let is_pending = matches!(agent.shapes.get(self.shape()).pending, Pending::Function);
        is_pending.then(|| {
            if key == names::name {
                agent.atom_cell(agent.intern_units((&info.name).into()))
            } else {
                u32::from(info.length).into()
            }
        })
    }

    #[inline(never)]
    pub fn materialize_function(self, agent: &'h Agent) {
        self.set_shape(agent.empty_shape(self.prototype(agent), self.kind(), Origin::Sized(0)), &agent.shapes);
        let Some(closure) = self.cast::<Closure>() else {
            let native = self.raw().expect::<NativeFunction>().native().get();
            return self.put_length_and_name(
                u32::from(native.length).into(),
                agent.string(&native.display_name()),
                agent,
            );
        };
        let info = &closure.code().get().info;
        let name = agent.atom_string(agent.intern_units((&info.name).into()));
        self.put_length_and_name(u32::from(info.length).into(), name, agent);
        let parent: &'static Builtin = match info.kind {
            FunctionKind::Normal => Intrinsic::ObjectPrototype.builtin(),
            FunctionKind::Generator => Intrinsic::GeneratorPrototype.builtin(),
            FunctionKind::AsyncGenerator => Intrinsic::AsyncGeneratorPrototype.builtin(),
            _ => return,
        };
        let prototype = agent.in_realm(closure.code().get().realm, || PlainObject::new(parent, agent)).object();
        if info.kind == FunctionKind::Normal {
            prototype.add_named(names::constructor, self.raw(), Attributes::NON_ENUMERABLE, agent);
            if !info.is_strict {
                agent.in_realm(closure.code().get().realm, || super::caller::add_live_properties(self, agent));
            }
        }
        self.add_named(names::prototype, prototype.raw(), Attributes::WRITABLE, agent);
    }
}

#[ext(TypeChecks)]
impl Value {
    #[inline]
    pub fn is_callable(&self, agent: &Agent) -> bool {
        self.cast::<RawObject>(agent).is_some_and(|object| object.has_flag(flags::CALLABLE))
    }

    #[inline]
    pub fn is_constructor(&self, agent: &Agent) -> bool {
        self.cast::<RawObject>(agent).is_some_and(|object| object.has_flag(flags::CONSTRUCTOR))
    }

    #[inline]
    pub fn require_callable(&self, agent: &Agent) -> Completion<&Object> {
        self.as_object().filter(|_| self.is_callable(agent)).ok_or_else(|| agent.is_not(self, "a function"))
    }

    pub fn require_constructor(&self, agent: &Agent) -> Completion<&Object> {
        self.as_object().filter(|_| self.is_constructor(agent)).ok_or_else(|| agent.is_not(self, "a constructor"))
    }

    #[inline]
    pub fn require_object(&self, agent: &Agent) -> Completion<&Object> {
        self.as_object().ok_or_else(|| agent.is_not(self, "an object"))
    }
}

#[ext(Constructors)]
impl Object {
    /// `GetFunctionRealm`.
    pub fn function_realm(&self, agent: &Agent) -> Completion<RealmId> {
        let mut function = self.raw(agent);
        loop {
            function = match (function.cast::<BoundFunction>(), function.cast::<ProxyObject>()) {
                (Some(bound), _) => bound.target().get(),
                (_, Some(proxy)) => proxy
                    .target()
                    .get()
                    .ok_or_else(|| agent.type_error("Cannot construct with a proxy that has been revoked"))?,
                _ => return Ok(own_realm(function).unwrap_or_else(|| agent.realm().id)),
            };
        }
    }

    /// `GetPrototypeFromConstructor`.
    pub fn prototype_for_instance(&self, default: &'static Builtin, vm: &mut Vm) -> Completion<Object> {
        let prototype = self.get(names::prototype, vm)?.into_object();
        prototype.or_else(|_| Ok(vm.in_realm(self.function_realm(vm)?, || vm.intrinsic(default).root(vm))))
    }

    /// `SpeciesConstructor`.
    pub fn species_constructor(&self, default: &'static Builtin, vm: &mut Vm) -> Completion<Object> {
        let constructor = self.get(names::constructor, vm)?;
        if !constructor.is_undefined() {
            let species = constructor.require_object(vm)?.get(names::symbol_species, vm)?;
            if !species.is_nullish() {
                return Ok(species.require_constructor(vm)?.dup(vm));
            }
        }
        Ok(vm.intrinsic(default).root(vm))
    }
}
