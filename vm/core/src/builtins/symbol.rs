//! `Symbol`. <https://tc39.es/ecma262/#sec-symbol-objects>
use crate::agent::{Agent, Completion};
use crate::builtins::collection::WeakTableOps;
use crate::cells::{Attributes, RawString, Symbol, WeakTable, Wrapper, names};
use crate::gc::{Raw, Value};
use crate::object::{Args, Builtin, Conversions, Describing, KeyConversions, Native, PropertySpec};
use crate::string::{Interning, Ropes, StringOps, Strings};
use crate::upcalls::Vm;

macro_rules! well_known {
    ($name:literal, $key:ident) => {
        PropertySpec::Computed($name, |agent| names::$key.to_raw(agent), Attributes::NONE)
    };
}

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    "Symbol",
    0,
    call,
    |_, _, vm| Err(vm.type_error("Symbol is not a constructor")),
    &[&[
        PropertySpec::prototype(&PROTOTYPE),
        PropertySpec::method("for", 1, symbol_for),
        PropertySpec::method("keyFor", 1, key_for),
        well_known!("asyncDispose", symbol_async_dispose),
        well_known!("asyncIterator", symbol_async_iterator),
        well_known!("dispose", symbol_dispose),
        well_known!("hasInstance", symbol_has_instance),
        well_known!("isConcatSpreadable", symbol_is_concat_spreadable),
        well_known!("iterator", symbol_iterator),
        well_known!("match", symbol_match),
        well_known!("matchAll", symbol_match_all),
        well_known!("replace", symbol_replace),
        well_known!("search", symbol_search),
        well_known!("species", symbol_species),
        well_known!("split", symbol_split),
        well_known!("toPrimitive", symbol_to_primitive),
        well_known!("toStringTag", symbol_to_string_tag),
        well_known!("unscopables", symbol_unscopables),
    ]],
);

pub static PROTOTYPE: Builtin = Builtin::object(
    "Symbol.prototype",
    &[&[
        PropertySpec::object("constructor", &CONSTRUCTOR),
        PropertySpec::method("toString", 0, |this, _, vm| Ok(vm.root(descriptive_string(this_symbol(this, vm)?, vm)?))),
        PropertySpec::method("valueOf", 0, value_of),
        PropertySpec::getter("get description", |this, _, vm| Ok(description(this_symbol(this, vm)?, vm))),
        PropertySpec::tag("Symbol"),
        PropertySpec::Object("@@toPrimitive", &TO_PRIMITIVE, Attributes::CONFIGURABLE),
    ]],
);

static TO_PRIMITIVE: Builtin = Builtin::function(Native::new("@@toPrimitive", 1, value_of), &[]);

fn call(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let description = if args[0].is_undefined() { None } else { Some(args[0].to_js_string(vm)?) };
    Ok(vm.root(vm.new_symbol(description.map(|text| text.raw(vm)))))
}

fn symbol_for(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let key = args[0].to_js_string(vm)?;
    Ok(vm.root(registered(key.raw(vm), vm)?))
}

/// `Symbol.for`. The registry is weak, since a script cannot tell that a symbol it no longer holds was made again.
pub fn registered<'h>(key: RawString<'h>, agent: &'h Agent) -> Completion<Symbol<'h>> {
    let table: WeakTable = agent.symbol_registry.get_or_make(agent, || WeakTable::empty(agent));
    let has_key = |symbol: Raw<'_>| {
        symbol
            .cast::<Symbol>()
            .and_then(|symbol| symbol.description().get())
            .is_some_and(|text| text.units(agent) == key.units(agent))
    };
    if let Some(known) = table.find_key(key.hash(agent), has_key) {
        return Ok(known.expect());
    }
    let symbol = agent.new_symbol(Some(key));
    symbol.is_registered().set(true, agent);
    table.insert(symbol.raw(), Raw::UNDEFINED, agent)?;
    Ok(symbol)
}

fn key_for(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let symbol = args[0].cast::<Symbol>(vm).ok_or_else(|| vm.is_not(&args[0], "a symbol"))?;
    Ok(if symbol.is_registered().get() { description(symbol, vm) } else { Value::undefined() })
}

fn description(symbol: Symbol, agent: &Agent) -> Value {
    symbol.description().get().map_or(Value::undefined(), |text| agent.root(text))
}

fn this_symbol<'h>(this: &Value, agent: &'h Agent) -> Completion<Symbol<'h>> {
    let value = this.cast::<Wrapper>(agent).map_or(this.raw(agent), |wrapper| wrapper.value().get());
    value.cast().ok_or_else(|| agent.incompatible_receiver(this))
}

fn value_of(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    Ok(vm.root(this_symbol(this, vm)?))
}

/// `SymbolDescriptiveString`.
pub fn descriptive_string<'h>(symbol: Symbol<'h>, agent: &'h Agent) -> Completion<RawString<'h>> {
    let description = symbol.description().get().unwrap_or_else(|| agent.empty_string());
    agent.string("Symbol(").concat(description, agent)?.concat(agent.string(")"), agent)
}
