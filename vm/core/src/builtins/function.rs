//! `Function`, and compiling functions from text. <https://tc39.es/ecma262/#sec-function-objects>
use super::{GLOBALS, do_nothing, object};
use crate::abstract_ops::{CachedEvaluation, Compiling, Evaluation, IteratorToList, ScriptText, operators};
use crate::agent::{Agent, Completion, VectorOps};
use crate::cells::{
    Accessor, AsObject, Attributes, Blueprint, BoundFunction, Key, Kind, NativeFunction, Object, RawObject, RawString,
    flags, names,
};
use crate::code::{CacheHit, Closure, Script};
use crate::gc::{List, Raw, Value};
use crate::object::{
    Args, Builtin, CachedAccess, Calling, Constructors, Conversions, FastCall, FunctionProperties, Functions,
    InitialShapes, Instantiating, InternalMethods, NamedProperties, Native, PropertySpec, ShapeOps, Template,
    TypeChecks,
};
use crate::string::{Interning, Ropes, StringBuilder, Strings};
use crate::upcalls::Vm;
use pellucid_lang::compiler;
use pellucid_lang::debug::Origin;

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    "Function",
    1,
    |_, args, vm| from_text("function", &PROTOTYPE, None, args, vm),
    |new_target, args, vm| from_text("function", &PROTOTYPE, Some(new_target), args, vm),
    &[&[PropertySpec::prototype(&PROTOTYPE)]],
);

pub static PROTOTYPE: Builtin = Builtin::function(
    Native::new("", 0, do_nothing),
    &[&[
        restricted("arguments"),
        restricted("caller"),
        PropertySpec::object("constructor", &CONSTRUCTOR),
        PropertySpec::fast("apply", 2, apply, FastCall::FunctionApply),
        PropertySpec::method("bind", 1, bind),
        PropertySpec::fast("call", 1, call, FastCall::FunctionCall),
        PropertySpec::method("toString", 0, to_string),
        PropertySpec::Object("@@hasInstance", &HAS_INSTANCE, Attributes::NONE),
    ]],
)
.named("Function.prototype")
.inheriting(&object::PROTOTYPE);

pub static HAS_INSTANCE: Builtin = Builtin::function(
    Native::new("@@hasInstance", 1, |this, args, vm| Ok(operators::ordinary_has_instance(this, &args[0], vm)?.into())),
    &[],
);

pub static THROW_TYPE_ERROR: Builtin = Builtin::custom(
    "ThrowTypeError",
    make_thrower,
    &[&[PropertySpec::Number("length", 0.0), PropertySpec::Text("name", "", Attributes::NONE)]],
);

fn make_thrower(agent: &Agent) -> RawObject<'_> {
    static THROWER: Native = Native::new("", 0, |_, _, vm| {
        Err(vm.type_error(
            "'caller', 'callee', and 'arguments' properties may not be accessed on strict mode functions or the \
             arguments objects for calls to them",
        ))
    });
    let thrower = agent.native_function(&THROWER, &GLOBALS, Raw::UNDEFINED);
    thrower.forbid_extensions(agent);
    thrower
}

const fn restricted(name: &'static str) -> PropertySpec {
    fn throwing_accessor(agent: &Agent) -> Raw<'_> {
        let thrower = agent.intrinsic(&THROW_TYPE_ERROR).raw();
        Accessor::new(thrower, thrower, agent).raw()
    }
    PropertySpec::Computed(name, throwing_accessor, Attributes::ACCESSOR.with(Attributes::CONFIGURABLE, true))
}

/// `CreateDynamicFunction`. `keyword` is how the source starts, such as `async function*`.
pub fn from_text(
    keyword: &str,
    default: &'static Builtin,
    new_target: Option<&Object>,
    args: &Args,
    vm: &mut Vm,
) -> Completion {
    let mut text = StringBuilder::new();
    text.push_str(keyword);
    text.push_str(" anonymous(");
    for (index, parameter) in args.0.iter().enumerate().take(args.len().saturating_sub(1)) {
        text.push_str(if index > 0 { "," } else { "" });
        text.push_string(parameter.to_js_string(vm)?.raw(vm), vm)?;
    }
    text.push_str("\n");
    let head_length = text.len();
    text.push_str(") {\n");
    if let Some(body) = args.0.last() {
        text.push_string(body.to_js_string(vm)?.raw(vm), vm)?;
    }
    text.push_str("\n}");
    let code = vm.code_of_text(text.units(), Evaluation::Function(head_length), || {
        // The compiler needs the offset in bytes of the encoded source, but the builder counts code units.
        let parameters_end = Script::named("", text.units().slice(0..head_length), vm)?.source.len() as u32;
        let script = Script::from_units("<function>", text.units(), vm)?;
        script.set_origin(Origin::DynamicFunction { parameters_end });
        vm.compile_code(&script, |source, options| compiler::compile_dynamic_function(source, parameters_end, options))
    })?;
    let maker = vm.root(Closure::new(code, |_| Raw::UNDEFINED, vm));
    let function = maker.call(&Value::undefined(), &[], vm)?.to_object(vm)?;
    if let Some(new_target) = new_target {
        function.set_prototype(Some(&new_target.prototype_for_instance(default, vm)?), vm)?;
    }
    Ok(function.into())
}

fn apply(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    this.require_callable(vm)?;
    if args[1].is_nullish() {
        return this.call(&args[0], &[], vm);
    }
    let list = args[1].to_list(vm)?;
    this.call_with(&args[0], list.len(vm), |index, agent| list.raw(agent).get(index), vm)
}

fn call(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    this.call_with(&args[0], args.from(1).len(), |index, agent| args[index + 1].raw(agent), vm)
}

const BOUND_KEYS: &[(Key, Attributes)] =
    &[(names::length, Attributes::CONFIGURABLE), (names::name, Attributes::CONFIGURABLE)];
static BOUND: Template = Template::new(&PROTOTYPE, BOUND_KEYS);

fn bind(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let target = this.as_object().filter(|_| this.is_callable(vm));
    let target = target.ok_or_else(|| vm.type_error("Bind must be called on a function"))?;
    let (function, count) = (target.raw(vm), args.from(1).len());
    if let Some(length) = own_data(function, names::length, vm).and_then(|it| it.as_int())
        && let Some(name) = own_data(function, names::name, vm)
    {
        let length = (length.max(0) as usize).saturating_sub(count);
        return make_bound(function, function.prototype(vm), [length.into(), name], args, vm);
    }
    let (prototype, mut length) = (target.get_prototype(vm)?, 0.0);
    if target.own_is_enumerable(names::length, vm)?.is_some() {
        let declared = target.get(names::length, vm)?.as_number().unwrap_or(0.0);
        length = (declared.trunc() - count as f64).max(0.0) + 0.0;
    }
    let name = target.get(names::name, vm)?;
    make_bound(target.raw(vm), prototype.map(|prototype| prototype.raw(vm)), [length.into(), name.raw(vm)], args, vm)
}

/// The value of a function's own data property, if a cache can tell. None can for a proxy.
#[inline(always)]
fn own_data<'h>(function: RawObject<'h>, key: Key, agent: &'h Agent) -> Option<Raw<'h>> {
    let cached = agent.caches.find_load(function, key.atom_unchecked());
    let own = |hit: CacheHit<'h>| if hit.is_own() && !hit.is_accessor() { hit.load() } else { None };
    cached.map_or_else(
        || function.pending_name_or_length(key, agent).or_else(|| own(agent.resolve_load(function, key)?)),
        own,
    )
}

#[inline]
fn make_bound<'h>(
    target: RawObject<'h>,
    prototype: Option<RawObject<'h>>,
    [length, name]: [Raw<'h>; 2],
    args: &Args,
    agent: &'h Agent,
) -> Completion {
    let prefix = agent.atom_string(names::bound.atom_unchecked());
    let name = match name.cast::<RawString>() {
        // The name is seldom read, so even a short one is not copied.
        Some(short) if (1..64).contains(&short.len()) => RawString::rope(prefix, short, agent),
        Some(other) => prefix.concat(other, agent)?,
        None => prefix,
    };
    let header = match prototype {
        Some(usual) if agent.is_intrinsic(usual, &PROTOTYPE) => (&BOUND).header(Kind::BoundFunction, agent),
        other => agent.header_with_keys(other, Kind::BoundFunction, BOUND_KEYS.iter().copied()),
    };
    let header = header.with_flags(target.flags() & (flags::CALLABLE | flags::CONSTRUCTOR));
    let arguments = List::from_iter(args.from(1).iter().map(|argument| argument.raw(agent)), agent);
    let bound = BoundFunction::new(header, target, args[0].raw(agent), arguments, agent).object();
    bound.fixed_slot(0).set(length, agent);
    bound.fixed_slot(1).set(name.raw(), agent);
    Ok(agent.root(bound))
}

fn to_string(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    if let Some(closure) = this.cast::<Closure>(vm) {
        let code = closure.code().get();
        return Ok(vm.root(code.script.text(code.info.source_start..code.info.source_end, vm)?));
    }
    if !this.is_callable(vm) {
        return Err(vm.type_error("Function.prototype.toString requires that 'this' be a Function"));
    }
    let name =
        this.cast::<NativeFunction>(vm).map(|function| function.native().get().display_name()).unwrap_or_default();
    Ok(vm.string_value(&format!("function {name}() {{ [native code] }}")))
}

/// Declares the constructor of a kind of function that has no global name.
macro_rules! hidden_constructor {
    ($name:literal, $keyword:literal, $prototype:path) => {
        $crate::object::Builtin::constructor(
            $name,
            1,
            |_, args, vm| $crate::builtins::function::from_text($keyword, &$prototype, None, args, vm),
            |target, args, vm| $crate::builtins::function::from_text($keyword, &$prototype, Some(target), args, vm),
            &[&[$crate::object::PropertySpec::prototype(&$prototype)]],
        )
        .inheriting(&$crate::builtins::function::CONSTRUCTOR)
    };
}
pub(super) use hidden_constructor;
