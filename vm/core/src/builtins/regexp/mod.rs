//! [RegExp](https://tc39.es/ecma262/#sec-regexp-regular-expression-objects): making the objects.
//!
//! Most methods come in two forms. One follows the specification property by property. The other runs
//! straight on the matcher, and is taken when `pristine` finds that no script could tell the difference.
mod escape;
mod exec;
mod legacy;
mod matching;
mod pattern;
mod pristine;
mod properties;
mod replace;
mod split;

pub(super) use pattern::{PatternCache, Searcher};

pub use pattern::Pattern;
pub use properties::flags_of;
pub use split::split_limit;

use crate::agent::{Agent, Completion};
use crate::cells::{
    AsObject, Attributes, JsString, Key, Kind, Object, RawObject, RawString, RegExpObject, Units, names,
};
use crate::gc::{External, List, Raw, Value};
use crate::object::{
    Args, Builtin, Constructors, Conversions, Describing, InitialShapes, Instantiating, InternalMethods,
    PropertyAccess, PropertySpec, Receiver, Template,
};
use crate::string::{Ropes, Strings};
use crate::upcalls::Vm;
use easy_ext::ext;
use pattern::PatternCell;
use pellucid_lang::regexp::Flags;

pub static CONSTRUCTOR: Builtin =
    Builtin::constructor("RegExp", 2, call, construct, &[STATICS, &SPECIES, legacy::PROPERTIES]);
pub static PROTOTYPE: Builtin = Builtin::object("RegExp.prototype", &[&EXEC, METHODS, &properties::FLAG_GETTERS]);

static STATICS: &[PropertySpec] =
    &[PropertySpec::prototype(&PROTOTYPE), PropertySpec::method("escape", 1, escape::escape)];
static SPECIES: [PropertySpec; 1] = [PropertySpec::SPECIES];
static EXEC: [PropertySpec; 1] = [PropertySpec::method("exec", 1, exec::exec)];

static METHODS: &[PropertySpec] = &[
    PropertySpec::object("constructor", &CONSTRUCTOR),
    PropertySpec::method("compile", 2, recompile),
    PropertySpec::getter("get source", properties::source),
    PropertySpec::method("test", 1, exec::test),
    PropertySpec::method("toString", 0, properties::to_string),
    PropertySpec::method("@@match", 1, matching::match_),
    PropertySpec::method("@@matchAll", 1, matching::match_all),
    PropertySpec::method("@@replace", 2, replace::replace),
    PropertySpec::method("@@search", 1, matching::search),
    PropertySpec::method("@@split", 2, split::split),
];

/// `lastIndex` cannot be deleted, so it stays in the first slot.
const OWN_KEYS: &[(Key, Attributes)] = &[(names::last_index, Attributes::WRITABLE)];
/// The `legacy_realm` of an instance of a subclass.
const NO_REALM: u32 = u32::MAX;
static INSTANCE: Template = Template::new(&PROTOTYPE, OWN_KEYS);

#[ext(RegExpOps)]
impl<'h> RegExpObject<'h> {
    /// The pattern as it was given, without escapes added.
    pub fn source(self) -> RawString<'h> {
        self.compiled().source()
    }

    #[inline]
    pub fn pattern_flags(self) -> Flags {
        self.compiled().get().flags
    }

    #[inline]
    pub fn with_pattern(prototype: Option<&Object>, pattern: External<'h, Pattern>, agent: &'h Agent) -> Self {
        let regexp = match prototype.map(|it| it.raw(agent)).filter(|&it| !agent.is_intrinsic(it, &PROTOTYPE)) {
            None => RegExpObject::new(&INSTANCE, pattern.raw(), agent.realm().id.0, agent),
            custom => {
                let header = agent.header_with_keys(custom, Kind::RegExpObject, OWN_KEYS.iter().copied());
                RegExpObject::new(header, pattern.raw(), NO_REALM, agent)
            }
        };
        regexp.object().fixed_slot(0).set(Raw::int(0), agent);
        regexp
    }

    #[inline]
    pub fn compiled(self) -> External<'h, Pattern> {
        self.pattern().get().expect()
    }
}

/// Evaluates a regular expression literal. The list holds its pattern, its flags, and the `Pattern`, which is a
/// hole until the first evaluation.
pub fn regexp_from_literal<'h>(literal: List<'h>, vm: &'h Vm) -> Completion<RawObject<'h>> {
    if literal.get(2).is_empty() {
        let flags = parse_flags(literal.get(1).expect(), vm)?;
        literal.set(2, Pattern::of_literal(literal.get(0).expect(), flags, vm)?.raw(), vm);
    }
    Ok(RegExpObject::with_pattern(None, literal.get(2).expect(), vm).object())
}

/// `RegExpCreate`.
pub fn create(source: &Value, flags: Flags, vm: &mut Vm) -> Completion {
    let source = text_or_empty(source, vm)?;
    Ok(vm.root(RegExpObject::with_pattern(None, Pattern::checked(source.raw(vm), flags, vm)?, vm)))
}

/// `IsRegExp`.
#[inline]
pub fn is_regexp(value: &Value, vm: &mut Vm) -> Completion<bool> {
    let Some(object) = value.as_object() else { return Ok(false) };
    let matcher = object.get(names::symbol_match, vm)?;
    Ok(if matcher.is_undefined() { object.raw(vm).kind() == Kind::RegExpObject } else { matcher.to_boolean(vm) })
}

fn this_object<'v>(this: &'v Value, agent: &Agent) -> Completion<&'v Object> {
    this.as_object().ok_or_else(|| agent.incompatible_receiver(this))
}

fn text_or_empty(value: &Value, vm: &mut Vm) -> Completion<JsString> {
    if value.is_undefined() { Ok(vm.empty_string().root(vm)) } else { value.to_js_string(vm) }
}

fn parse_flags<'h>(letters: RawString<'h>, agent: &'h Agent) -> Completion<Flags> {
    let text = match letters.units(agent) {
        Units::Latin1(bytes) => str::from_utf8(bytes).ok(),
        Units::Utf16(_) => None,
    };
    let described = || agent.describe(letters.raw());
    text.map_or_else(|| Flags::parse(&described()), Flags::parse)
        .map_err(|_| agent.syntax_error(format!("Invalid flags supplied to RegExp constructor '{}'", described())))
}

/// The part of `RegExpInitialize` that converts and checks.
fn compile(source: &Value, flags: &Value, vm: &mut Vm) -> Completion {
    let (source, flags) = (text_or_empty(source, vm)?, text_or_empty(flags, vm)?);
    Ok(vm.root(Pattern::checked(source.raw(vm), parse_flags(flags.raw(vm), vm)?, vm)?))
}

fn call(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (constructor, is_like_regexp) = (vm.intrinsic(&CONSTRUCTOR).root(vm), is_regexp(&args[0], vm)?);
    if is_like_regexp && args[1].is_undefined() && args[0].get_property(names::constructor, vm)?.is(&constructor) {
        return Ok(args[0].dup(vm));
    }
    build(&constructor, args, is_like_regexp, vm)
}

fn construct(new_target: &Object, args: &Args, vm: &mut Vm) -> Completion {
    build(new_target, args, is_regexp(&args[0], vm)?, vm)
}

fn build(new_target: &Object, args: &Args, is_like_regexp: bool, vm: &mut Vm) -> Completion {
    let (mut source, mut flags) = (args[0].dup(vm), args[1].dup(vm));
    if let Some(model) = args[0].cast::<RegExpObject>(vm) {
        source = vm.root(model.source());
        if flags.is_undefined() {
            flags = vm.string_value(&model.pattern_flags().to_string());
        }
    } else if is_like_regexp {
        source = args[0].get_property(names::source, vm)?;
        if flags.is_undefined() {
            flags = args[0].get_property(names::flags, vm)?;
        }
    }
    let prototype = new_target.prototype_for_instance(&PROTOTYPE, vm)?;
    let pattern = compile(&source, &flags, vm)?;
    Ok(vm.root(RegExpObject::with_pattern(Some(&prototype), pattern.raw(vm).expect(), vm)))
}

/// Annex B's `compile`.
fn recompile(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    if this.receiver::<RegExpObject>(vm)?.legacy_realm().get() != vm.realm().id.0 {
        return Err(vm.incompatible_receiver(this));
    }
    let regexp = this.receiver::<RegExpObject>(vm)?.root(vm);
    let pattern = match args[0].cast::<RegExpObject>(vm) {
        Some(model) if args[1].is_undefined() => vm.root(model.pattern().get()),
        Some(_) => return Err(vm.type_error("Cannot supply flags when constructing one RegExp from another")),
        None => compile(&args[0], &args[1], vm)?,
    };
    this.receiver::<RegExpObject>(vm)?.pattern().set(pattern.raw(vm), vm);
    exec::set_last_index(&regexp, 0, vm)?;
    Ok(regexp.into())
}
