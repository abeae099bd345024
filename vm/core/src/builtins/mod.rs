//! The standard library. Each file declares its objects as tables of `PropertySpec`s, beside their functions.

pub mod array;
pub mod array_buffer;
pub mod array_iterator;
pub mod async_function;
pub mod async_generator;
pub mod async_iterator;
mod atomics;
pub mod bigint;
pub mod boolean;
pub mod collection;
pub mod data_view;
pub mod date;
pub mod disposable;
#[cfg(any(feature = "intl", feature = "temporal"))]
mod duration_record;
pub mod error;
pub mod function;
pub mod generator;
#[cfg_attr(not(feature = "intl"), path = "without_intl/mod.rs")]
mod intl;
mod intrinsics;
pub mod iterator;
pub mod json;
pub mod math;
pub mod number;
pub mod object;
#[cfg(any(feature = "intl", feature = "temporal"))]
mod option_reader;
mod options;
pub mod promise;
pub mod proxy;
pub mod reflect;
pub mod regexp;
pub mod shared_array_buffer;
pub mod string;
pub mod symbol;
#[cfg(feature = "temporal")]
pub mod temporal;
#[cfg(any(feature = "intl", feature = "temporal"))]
mod time_zones;
pub mod typed_array;
pub mod uri;
pub mod weak_ref;

use crate::abstract_ops::IndirectEval;
use crate::agent::{Completion, LazyRc};
use crate::cells::{Attributes, GlobalObject};
use crate::gc::{Raw, Value};
use crate::object::{Args, Builtin, Describing, Native, PropertySpec};
use crate::upcalls::Vm;
pub use options::OptionsBag;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub use intrinsics::builtin_of;

/// What the built-ins of one VM keep between calls.
#[derive(Default)]
pub struct BuiltinState {
    #[cfg(feature = "intl")]
    intl: LazyRc<intl::Caches>,
    /// The language tag that the host chose.
    #[cfg(feature = "intl")]
    pub default_locale: std::cell::OnceCell<String>,
    /// Whether `Error.prepareStackTrace` is running.
    is_preparing_stack: Cell<bool>,
    joining: LazyRc<array::Joining>,
    /// The time whose local fields were last read, and those.
    latest_local_fields: Cell<Option<(f64, [i64; 7])>>,
    random: LazyRc<math::Xorshift>,
    regexp_cache: LazyRc<regexp::PatternCache>,
    /// By realm, since each has its own `RegExp.$1`. The number is the realm's generation.
    searchers: RefCell<Vec<(u64, Rc<regexp::Searcher>)>>,
    time_zone: LazyRc<date::SystemZone>,
}

/// The global object.
pub static GLOBALS: Builtin = Builtin::custom(
    "globalThis",
    |agent| GlobalObject::new(&object::PROTOTYPE, agent.realm().id.0, agent).object(),
    &[PROPERTIES],
);

static PROPERTIES: &[PropertySpec] = &[
    PropertySpec::object("globalThis", &GLOBALS),
    PropertySpec::Number("Infinity", f64::INFINITY),
    PropertySpec::Number("NaN", f64::NAN),
    PropertySpec::Computed("undefined", |_| Raw::UNDEFINED, Attributes::NONE),
    PropertySpec::object("eval", &EVAL),
    PropertySpec::object("Object", &object::CONSTRUCTOR),
    PropertySpec::object("Function", &function::CONSTRUCTOR),
    PropertySpec::object("Array", &array::CONSTRUCTOR),
    PropertySpec::object("Number", &number::CONSTRUCTOR),
    PropertySpec::object("parseFloat", &number::PARSE_FLOAT),
    PropertySpec::object("parseInt", &number::PARSE_INT),
    number::IS_FINITE,
    number::IS_NAN,
    PropertySpec::object("Math", &math::MATH),
    PropertySpec::object("BigInt", &bigint::CONSTRUCTOR),
    PropertySpec::object("Date", &date::CONSTRUCTOR),
    PropertySpec::object("JSON", &json::JSON),
    PropertySpec::method("decodeURI", 1, uri::decode_uri),
    PropertySpec::method("decodeURIComponent", 1, uri::decode_component),
    PropertySpec::method("encodeURI", 1, uri::encode_uri),
    PropertySpec::method("encodeURIComponent", 1, uri::encode_component),
    PropertySpec::method("escape", 1, uri::escape),
    PropertySpec::method("unescape", 1, uri::unescape),
    PropertySpec::object("String", &string::CONSTRUCTOR),
    PropertySpec::object("RegExp", &regexp::CONSTRUCTOR),
    PropertySpec::object("Boolean", &boolean::CONSTRUCTOR),
    PropertySpec::object("Symbol", &symbol::CONSTRUCTOR),
    PropertySpec::object("Error", &error::CONSTRUCTOR),
    PropertySpec::object("AggregateError", &error::AGGREGATE),
    PropertySpec::object("EvalError", &error::EVAL),
    PropertySpec::object("RangeError", &error::RANGE),
    PropertySpec::object("ReferenceError", &error::REFERENCE),
    PropertySpec::object("SuppressedError", &error::SUPPRESSED),
    PropertySpec::object("SyntaxError", &error::SYNTAX),
    PropertySpec::object("TypeError", &error::TYPE),
    PropertySpec::object("URIError", &error::URI),
    PropertySpec::object("Promise", &promise::CONSTRUCTOR),
    PropertySpec::object("Proxy", &proxy::CONSTRUCTOR),
    PropertySpec::object("Reflect", &reflect::REFLECT),
    PropertySpec::object("Iterator", &iterator::CONSTRUCTOR),
    PropertySpec::object("WeakRef", &weak_ref::WEAK_REF),
    PropertySpec::object("FinalizationRegistry", &weak_ref::REGISTRY),
    PropertySpec::object("DisposableStack", &disposable::STACK),
    PropertySpec::object("AsyncDisposableStack", &disposable::ASYNC_STACK),
    PropertySpec::object("ArrayBuffer", &array_buffer::CONSTRUCTOR),
    PropertySpec::object("SharedArrayBuffer", &shared_array_buffer::CONSTRUCTOR),
    PropertySpec::object("Atomics", &atomics::ATOMICS),
    PropertySpec::object("DataView", &data_view::CONSTRUCTOR),
    PropertySpec::object("Int8Array", &typed_array::INT8),
    PropertySpec::object("Uint8Array", &typed_array::UINT8),
    PropertySpec::object("Uint8ClampedArray", &typed_array::UINT8_CLAMPED),
    PropertySpec::object("Int16Array", &typed_array::INT16),
    PropertySpec::object("Uint16Array", &typed_array::UINT16),
    PropertySpec::object("Int32Array", &typed_array::INT32),
    PropertySpec::object("Uint32Array", &typed_array::UINT32),
    PropertySpec::object("Float16Array", &typed_array::FLOAT16),
    PropertySpec::object("Float32Array", &typed_array::FLOAT32),
    PropertySpec::object("Float64Array", &typed_array::FLOAT64),
    PropertySpec::object("BigInt64Array", &typed_array::BIG_INT64),
    PropertySpec::object("BigUint64Array", &typed_array::BIG_UINT64),
    PropertySpec::object("Map", &collection::map::CONSTRUCTOR),
    PropertySpec::object("Set", &collection::set::CONSTRUCTOR),
    PropertySpec::object("WeakMap", &collection::weak::MAP),
    PropertySpec::object("WeakSet", &collection::weak::SET),
    #[cfg(feature = "intl")]
    PropertySpec::object("Intl", &intl::INTL),
    #[cfg(feature = "temporal")]
    PropertySpec::object("Temporal", &temporal::TEMPORAL),
];

pub static EVAL: Builtin = Builtin::function(Native::new("eval", 1, |_, args, vm| vm.indirect_eval(&args[0])), &[]);

/// The function that represents the compiler in stack traces and profiles. Scripts cannot reach it.
pub static COMPILE: Builtin = Builtin::function(Native::new("(compile)", 0, do_nothing), &[]);

pub fn do_nothing(_: &Value, _: &Args, _: &mut Vm) -> Completion {
    Ok(Value::undefined())
}

/// The `call` of a constructor that works only with `new`.
pub fn requires_new(_: &Value, _: &Args, vm: &mut Vm) -> Completion {
    Err(vm.type_error(format!("Constructor {} requires 'new'", vm.display_name(vm.callee().raw()))))
}
