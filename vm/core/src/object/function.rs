//! Function objects. A new one has no properties until something asks for them, so making a closure
//! is one small allocation.
use super::shape::Origin;
use super::{Attributes, Blueprint, Key};
use crate::builtins::{async_function, async_generator, function, generator, object};
use crate::heap::{
    Accessor, Closure, Header, Heap, Kind, NativeFunction, Object, PlainObject, Raw, RawObject, RawString, Symbol,
    Value, flags,
};
use crate::runtime::{Builtin, Js, Vm};
use crate::string::names;
use pellucid_lang::bytecode::FunctionKind;
use std::ops::Index;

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

pub type NativeFn = fn(this: &Value, args: &Args, vm: &mut Vm) -> Js;
pub type NativeConstructor = fn(new_target: &Object, args: &Args, vm: &mut Vm) -> Js;
/// What an iterator's `next` does, without the result object: the value, or `None` at the end. It runs
/// without a frame of its own, so `Heap::callee` is not the built-in.
pub type NativeStep = fn(iterator: &Value, vm: &mut Vm) -> Js<Option<Value>>;

/// Built-ins whose usual case the interpreter carries out itself, without a call.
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

pub struct Native {
    /// `@@iterator` stands for a well-known symbol, and `get x` and `set x` are accessors.
    pub name: &'static str,
    pub length: u8,
    pub call: NativeFn,
    pub construct: Option<NativeConstructor>,
    pub step: Option<NativeStep>,
    pub fast: FastCall,
}

impl Native {
    pub const fn new(name: &'static str, length: u8, call: NativeFn) -> Native {
        Native { name, length, call, construct: None, step: None, fast: FastCall::None }
    }

    /// The `name` property.
    pub fn display_name(&self) -> String {
        self.name
            .split_once("@@")
            .map_or_else(|| self.name.to_owned(), |(prefix, symbol)| format!("{prefix}[Symbol.{symbol}]"))
    }
}

impl Heap {
    pub fn closure_header(&self, kind: FunctionKind) -> Header {
        let (prototype, cell, flags): (&'static Builtin, _, _) = match kind {
            FunctionKind::Normal => (&function::PROTOTYPE, Kind::Closure, flags::CONSTRUCTOR),
            FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor => {
                (&function::PROTOTYPE, Kind::ClassConstructor, flags::CONSTRUCTOR)
            }
            FunctionKind::Generator => (&generator::FUNCTION_PROTOTYPE, Kind::Closure, 0),
            FunctionKind::Async => (&async_function::PROTOTYPE, Kind::Closure, 0),
            FunctionKind::AsyncGenerator => (&async_generator::FUNCTION_PROTOTYPE, Kind::Closure, 0),
            FunctionKind::Method | FunctionKind::Script | FunctionKind::Module => {
                (&function::PROTOTYPE, Kind::Closure, 0)
            }
        };
        self.fresh_function_header(prototype, cell).with_flags(flags)
    }

    pub fn fresh_function_header(&self, prototype: &'static Builtin, kind: Kind) -> Header {
        let shape = self.empty_shape(Some(self.intrinsic(prototype)), kind, Origin::FreshFunction);
        Header::of_object(kind, 0, shape).with_flags(flags::CALLABLE)
    }

    /// A built-in function that closes over `data`, which it reads back with `Heap::callee_data`.
    pub fn native_closure<'h>(&'h self, native: &'static Native, data: impl Into<Raw<'h>>) -> RawObject<'h> {
        self.native_function(native, &crate::builtins::GLOBALS, data.into())
    }

    pub fn native_function<'h>(
        &'h self,
        native: &'static Native,
        owner: &'static Builtin,
        data: Raw<'h>,
    ) -> RawObject<'h> {
        let header = self.native_header().with_flags(if native.construct.is_some() { flags::CONSTRUCTOR } else { 0 });
        NativeFunction::new(header, native, owner, data, self).object()
    }

    /// The `data` of the built-in that is running.
    pub fn callee_data(&self) -> Raw<'_> {
        self.callee().raw().expect::<NativeFunction>().data().get()
    }

    /// Whether `SpeciesConstructor` would give this built-in without running a script.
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
    pub fn function_name(&self, key: Key, prefix: Option<&str>) -> Js<RawString<'_>> {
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

impl<'h> RawObject<'h> {
    /// Gives a new function its first two properties.
    pub fn put_length_and_name(self, length: Raw<'h>, name: RawString<'h>, heap: &'h Heap) {
        self.put(names::length, length, Attributes::CONFIGURABLE, heap);
        self.put(names::name, name, Attributes::CONFIGURABLE, heap);
    }

    #[inline(never)]
    pub(super) fn materialize_function(self, heap: &'h Heap) {
        self.set_shape(heap.empty_shape(self.prototype(heap), self.kind(), Origin::Sized(0)));
        let Some(closure) = self.cast::<Closure>() else {
            let native = self.raw().expect::<NativeFunction>().native().get();
            return self.put_length_and_name(
                u32::from(native.length).into(),
                heap.string(&native.display_name()),
                heap,
            );
        };
        let info = &closure.code().get().get().info;
        let name = heap.atom_string(heap.intern_units((&info.name).into()));
        self.put_length_and_name(u32::from(info.length).into(), name, heap);
        let parent: &'static Builtin = match info.kind {
            FunctionKind::Normal => &object::PROTOTYPE,
            FunctionKind::Generator => &generator::PROTOTYPE,
            FunctionKind::AsyncGenerator => &async_generator::PROTOTYPE,
            _ => return,
        };
        let prototype = PlainObject::new(parent.header(Kind::PlainObject, heap), heap).object();
        if info.kind == FunctionKind::Normal {
            prototype.add_named(names::constructor, self.raw(), Attributes::HIDDEN, heap);
            if !info.is_strict {
                // `ClosureExotic` gives these their values while the function runs.
                self.add_named(names::arguments, Raw::NULL, Attributes::NONE, heap);
                self.add_named(names::caller, Raw::NULL, Attributes::NONE, heap);
            }
        }
        self.add_named(names::prototype, prototype.raw(), Attributes::WRITABLE, heap);
    }
}

impl Value {
    #[inline]
    pub fn is_callable(&self, heap: &Heap) -> bool {
        self.cast::<RawObject>(heap).is_some_and(|object| object.has_flag(flags::CALLABLE))
    }

    #[inline]
    pub fn is_constructor(&self, heap: &Heap) -> bool {
        self.cast::<RawObject>(heap).is_some_and(|object| object.has_flag(flags::CONSTRUCTOR))
    }

    #[inline]
    pub fn require_callable(&self, heap: &Heap) -> Js<&Object> {
        self.as_object().filter(|_| self.is_callable(heap)).ok_or_else(|| heap.is_not(self, "a function"))
    }

    pub fn require_constructor(&self, heap: &Heap) -> Js<&Object> {
        self.as_object().filter(|_| self.is_constructor(heap)).ok_or_else(|| heap.is_not(self, "a constructor"))
    }

    #[inline]
    pub fn require_object(&self, heap: &Heap) -> Js<&Object> {
        self.as_object().ok_or_else(|| heap.is_not(self, "an object"))
    }
}

impl Object {
    /// `GetPrototypeFromConstructor`.
    pub fn prototype_for_instance(&self, default: &'static Builtin, vm: &mut Vm) -> Js<Object> {
        match self.get(names::prototype, vm)?.into_object() {
            Ok(prototype) => Ok(prototype),
            Err(_)
                if self.cast::<crate::heap::ProxyObject>(vm).is_some_and(|proxy| proxy.handler().get().is_none()) =>
            {
                Err(vm.type_error("Cannot construct with a proxy that has been revoked"))
            }
            Err(_) => Ok(vm.intrinsic(default).root(vm)),
        }
    }

    /// `SpeciesConstructor`.
    pub fn species_constructor(&self, default: &'static Builtin, vm: &mut Vm) -> Js<Object> {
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
