//! `Symbol`. <https://tc39.es/ecma262/#sec-symbol-objects>
use crate::heap::{Heap, Raw, RawString, Symbol, Value, WeakTable, Wrapper};
use crate::object::{Args, Attributes, Native};
use crate::runtime::{Builtin, Js, Row, Vm};
use crate::string::names;
use std::cell::OnceCell;

macro_rules! well_known {
    ($name:literal, $key:ident) => {
        Row::Computed($name, |heap| names::$key.to_raw(heap), Attributes::NONE)
    };
}

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    "Symbol",
    0,
    call,
    |_, _, vm| Err(vm.type_error("Symbol is not a constructor")),
    &[&[
        Row::prototype(&PROTOTYPE),
        Row::method("for", 1, symbol_for),
        Row::method("keyFor", 1, key_for),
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
        Row::object("constructor", &CONSTRUCTOR),
        Row::method("toString", 0, |this, _, vm| Ok(vm.root(descriptive_string(this_symbol(this, vm)?, vm)?))),
        Row::method("valueOf", 0, value_of),
        Row::getter("get description", |this, _, vm| Ok(description(this_symbol(this, vm)?, vm))),
        Row::tag("Symbol"),
        Row::Object("@@toPrimitive", &TO_PRIMITIVE, Attributes::CONFIGURABLE),
    ]],
);

static TO_PRIMITIVE: Builtin = Builtin::function(Native::new("@@toPrimitive", 1, value_of), &[]);

fn call(_: &Value, args: &Args, vm: &mut Vm) -> Js {
    let description = if args[0].is_undefined() { None } else { Some(args[0].to_js_string(vm)?) };
    Ok(vm.root(vm.new_symbol(description.map(|text| text.raw(vm)))))
}

/// A `WeakTable` of the registered symbols. No script can tell that one it no longer holds was made anew.
#[derive(Default)]
struct Registry(OnceCell<Value>);

fn symbol_for(_: &Value, args: &Args, vm: &mut Vm) -> Js {
    let key = args[0].to_js_string(vm)?;
    Ok(vm.root(registered(key.raw(vm), vm)?))
}

pub fn registered<'h>(key: RawString<'h>, heap: &'h Heap) -> Js<Symbol<'h>> {
    let table: WeakTable =
        heap.local::<Registry>().0.get_or_init(|| heap.root(WeakTable::empty(heap))).raw(heap).expect();
    let has_key = |symbol: Raw<'_>| {
        symbol
            .cast::<Symbol>()
            .and_then(|symbol| symbol.description().get())
            .is_some_and(|text| text.units(heap) == key.units(heap))
    };
    if let Some(known) = table.find_key(key.hash(heap), has_key) {
        return Ok(known.expect());
    }
    let symbol = heap.new_symbol(Some(key));
    symbol.is_registered().set(true, heap);
    table.insert(symbol.raw(), Raw::UNDEFINED, heap)?;
    Ok(symbol)
}

fn key_for(_: &Value, args: &Args, vm: &mut Vm) -> Js {
    let symbol = args[0].cast::<Symbol>(vm).ok_or_else(|| vm.is_not(&args[0], "a symbol"))?;
    Ok(if symbol.is_registered().get() { description(symbol, vm) } else { Value::undefined() })
}

fn description(symbol: Symbol, heap: &Heap) -> Value {
    symbol.description().get().map_or(Value::undefined(), |text| heap.root(text))
}

fn this_symbol<'h>(this: &Value, heap: &'h Heap) -> Js<Symbol<'h>> {
    let value = this.cast::<Wrapper>(heap).map_or(this.raw(heap), |wrapper| wrapper.value().get());
    value.cast().ok_or_else(|| heap.incompatible_receiver(this))
}

fn value_of(this: &Value, _: &Args, vm: &mut Vm) -> Js {
    Ok(vm.root(this_symbol(this, vm)?))
}

/// `SymbolDescriptiveString`.
pub fn descriptive_string<'h>(symbol: Symbol<'h>, heap: &'h Heap) -> Js<RawString<'h>> {
    let description = symbol.description().get().unwrap_or_else(|| heap.empty_string());
    heap.string("Symbol(").concat(description, heap)?.concat(heap.string(")"), heap)
}
