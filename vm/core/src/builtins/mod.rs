//! The standard library. Each file declares its objects as tables of rows, beside their functions.
#![forbid(unsafe_code)]

pub mod array;
pub mod array_buffer;
pub mod array_iterator;
pub mod async_function;
pub mod async_generator;
pub mod async_iterator;
pub mod bigint;
pub mod boolean;
pub mod collection;
pub mod data_view;
pub mod date;
pub mod disposable;
pub mod error;
pub mod function;
pub mod generator;
pub mod iterator;
pub mod json;
pub mod math;
pub mod number;
pub mod object;
mod options;
pub mod promise;
pub mod proxy;
pub mod reflect;
pub mod regexp;
pub mod string;
pub mod symbol;
pub mod typed_array;
pub mod uri;
pub mod weak_ref;

use crate::heap::{GlobalObject, Raw, Value};
use crate::object::{Args, Attributes, Native};
use crate::runtime::{Builtin, Js, Row, Vm};

/// The global object.
pub static GLOBALS: Builtin =
    Builtin::custom("globalThis", |heap| GlobalObject::new(&object::PROTOTYPE, heap).object(), &[ROWS]);

static ROWS: &[Row] = &[
    Row::object("globalThis", &GLOBALS),
    Row::Number("Infinity", f64::INFINITY),
    Row::Number("NaN", f64::NAN),
    Row::Computed("undefined", |_| Raw::UNDEFINED, Attributes::NONE),
    Row::object("eval", &EVAL),
    Row::object("Object", &object::CONSTRUCTOR),
    Row::object("Function", &function::CONSTRUCTOR),
    Row::object("Array", &array::CONSTRUCTOR),
    Row::object("Number", &number::CONSTRUCTOR),
    Row::object("parseFloat", &number::PARSE_FLOAT),
    Row::object("parseInt", &number::PARSE_INT),
    Row::method("isFinite", 1, number::is_finite),
    Row::method("isNaN", 1, number::is_nan),
    Row::object("Math", &math::MATH),
    Row::object("BigInt", &bigint::CONSTRUCTOR),
    Row::object("Date", &date::CONSTRUCTOR),
    Row::object("JSON", &json::JSON),
    Row::method("decodeURI", 1, uri::decode_uri),
    Row::method("decodeURIComponent", 1, uri::decode_component),
    Row::method("encodeURI", 1, uri::encode_uri),
    Row::method("encodeURIComponent", 1, uri::encode_component),
    Row::method("escape", 1, uri::escape),
    Row::method("unescape", 1, uri::unescape),
    Row::object("String", &string::CONSTRUCTOR),
    Row::object("RegExp", &regexp::CONSTRUCTOR),
    Row::object("Boolean", &boolean::CONSTRUCTOR),
    Row::object("Symbol", &symbol::CONSTRUCTOR),
    Row::object("Error", &error::CONSTRUCTOR),
    Row::object("AggregateError", &error::AGGREGATE),
    Row::object("EvalError", &error::EVAL),
    Row::object("RangeError", &error::RANGE),
    Row::object("ReferenceError", &error::REFERENCE),
    Row::object("SuppressedError", &error::SUPPRESSED),
    Row::object("SyntaxError", &error::SYNTAX),
    Row::object("TypeError", &error::TYPE),
    Row::object("URIError", &error::URI),
    Row::object("Promise", &promise::CONSTRUCTOR),
    Row::object("Proxy", &proxy::CONSTRUCTOR),
    Row::object("Reflect", &reflect::REFLECT),
    Row::object("Iterator", &iterator::CONSTRUCTOR),
    Row::object("WeakRef", &weak_ref::WEAK_REF),
    Row::object("FinalizationRegistry", &weak_ref::REGISTRY),
    Row::object("DisposableStack", &disposable::STACK),
    Row::object("AsyncDisposableStack", &disposable::ASYNC_STACK),
    Row::object("ArrayBuffer", &array_buffer::CONSTRUCTOR),
    Row::object("DataView", &data_view::CONSTRUCTOR),
    Row::object("Int8Array", &typed_array::INT8),
    Row::object("Uint8Array", &typed_array::UINT8),
    Row::object("Uint8ClampedArray", &typed_array::UINT8_CLAMPED),
    Row::object("Int16Array", &typed_array::INT16),
    Row::object("Uint16Array", &typed_array::UINT16),
    Row::object("Int32Array", &typed_array::INT32),
    Row::object("Uint32Array", &typed_array::UINT32),
    Row::object("Float16Array", &typed_array::FLOAT16),
    Row::object("Float32Array", &typed_array::FLOAT32),
    Row::object("Float64Array", &typed_array::FLOAT64),
    Row::object("BigInt64Array", &typed_array::BIG_INT64),
    Row::object("BigUint64Array", &typed_array::BIG_UINT64),
    Row::object("Map", &collection::map::CONSTRUCTOR),
    Row::object("Set", &collection::set::CONSTRUCTOR),
    Row::object("WeakMap", &collection::weak::MAP),
    Row::object("WeakSet", &collection::weak::SET),
];

pub static EVAL: Builtin = Builtin::function(Native::new("eval", 1, |_, args, vm| vm.indirect_eval(&args[0])), &[]);

/// Stands for the compiler on the stack. Scripts cannot reach it.
pub static COMPILE: Builtin = Builtin::function(Native::new("(compile)", 0, do_nothing), &[]);

pub fn do_nothing(_: &Value, _: &Args, _: &mut Vm) -> Js {
    Ok(Value::undefined())
}

/// The `call` of a constructor that works only with `new`.
pub fn requires_new(_: &Value, _: &Args, vm: &mut Vm) -> Js {
    Err(vm.type_error(format!("Constructor {} requires 'new'", vm.trace_name(vm.callee().raw()))))
}
