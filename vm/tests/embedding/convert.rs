//! Conversions through serde either keep a value unchanged, or fail with the path to the part that does not fit.
use crate::text;
use pellucid::{ErrorKind, FromValue, Result, Vm};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value as Json, json};
use std::collections::BTreeMap;
use std::fmt::Debug;

fn read<T: FromValue>(source: &str) -> Result<T> {
    let mut vm = Vm::builder().gc_stress(true).build();
    let value = vm.eval(&format!("({source})")).unwrap();
    vm.read(&value)
}

/// Checks that reading the script's result as `T` fails with a conversion error, and returns its message.
#[track_caller]
fn refusal<T: FromValue + Debug>(source: &str) -> String {
    let error = read::<T>(source).expect_err(source);
    assert_eq!(error.kind(), ErrorKind::Conversion, "{source}: {error}");
    error.to_string()
}

#[track_caller]
fn assert_round_trip<T: Serialize + DeserializeOwned + PartialEq + Debug>(data: T) {
    let mut vm = Vm::builder().gc_stress(true).build();
    let value = vm.to_value(&data).unwrap();
    assert_eq!(vm.read::<T>(&value).unwrap(), data);
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Settings {
    retries: u32,
    name: Option<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Command {
    Stop,
    Move(i32, i32),
    Say { words: String },
}

#[test]
fn null_stays_null_and_no_result_is_undefined() {
    let mut vm = Vm::new();
    let (nothing, null) =
        (vm.typed_function("", || Ok(())).unwrap(), vm.typed_function("", || Ok(Json::Null)).unwrap());
    vm.set_global("nothing", &nothing).unwrap();
    vm.set_global("json", &null).unwrap();
    vm.set_global("row", &json!({ "gone": null, "list": [null] })).unwrap();
    let source = "[nothing(), json(), row.gone, row.list[0]].map(String)";
    assert_eq!(text(&mut vm, source), "undefined,null,null,null");
    assert_round_trip(((), Some(1), None::<u8>));
}

#[test]
fn what_json_can_write_is_read_as_json_writes_it() {
    for source in [
        "{ when: new Date(86400000), gone: undefined, holes: [, undefined] }",
        "{ price: new class { #cents = 5; toJSON(key) { return [key, this.#cents] } } }",
        "[{ toJSON: key => key }, { toJSON: () => ({ toJSON: 1 }) }]",
        "[new Number(1.5), new String('boxed'), new Boolean(false)]",
        "new Proxy({ list: new Proxy([1], {}) }, {})",
        "JSON.parse('{\"__proto__\": 1, \"7\": \"🙂\"}')",
    ] {
        let written: String = read(&format!("JSON.stringify({source})")).unwrap();
        assert_eq!(read::<Json>(source).unwrap(), serde_json::from_str::<Json>(&written).unwrap(), "{source}");
    }
    assert_eq!(read::<Option<u8>>("{ toJSON: () => null }").unwrap(), None);
}

#[test]
fn binary_data_is_read_as_its_items() {
    let source = "(bytes => [bytes.buffer, new DataView(bytes.buffer, 1), bytes])(Int8Array.of(1, -1))";
    assert_eq!(read::<Json>(source).unwrap(), json!([[1, 255], [255], [1, -1]]));
}

#[test]
fn what_has_no_data_to_show_is_refused_with_its_path() {
    for source in [
        "new Error('lost')",
        "/pattern/",
        "Promise.resolve({ retries: 1 })",
        "new WeakMap()",
        "[1].values()",
        "(function* () {})()",
        "new Proxy(new Map([['retries', 1]]), {})",
        "new class { #retries = 1 }",
        "new Date(NaN)",
        "(buffer => (buffer.transfer(), buffer))(new ArrayBuffer(1))",
        "Symbol()",
        "Math.max",
        "NaN",
        "-Infinity",
        "'half \\ud83d'",
    ] {
        let nested = format!("{{ users: [{{ 'the one': {source} }}] }}");
        assert!(refusal::<Json>(&nested).ends_with(r#" (at users[0]["the one"])"#), "{source}");
        refusal::<Settings>(source);
    }
    refusal::<Json>("{ '\\udc00': 1 }");
    refusal::<Settings>("[]");
    refusal::<Settings>("new Set([1, 'name'])");
}

#[test]
fn a_struct_sees_getters_and_ignores_the_rest() {
    let source =
        "new class { #retries = 3; get retries() { return this.#retries } name() {} other = Promise.resolve() }";
    assert_eq!(read::<Settings>(source).unwrap(), Settings { retries: 3, name: None });
    assert_eq!(read::<Settings>("{ retries: undefined }").unwrap(), Settings::default());
}

#[test]
fn nothing_is_left_unread() {
    assert_eq!(refusal::<Vec<(u8, u8)>>("[[1, 2], [1, 2, 3]]"), "invalid length 3, expected 2 items (at [1])");
    refusal::<[u8; 1]>("new Uint8Array(2)");
    refusal::<(u8,)>("new Set([1, 2])");
    refusal::<Command>("{ Move: [1, 2, 3] }");
    refusal::<Command>("{ Move: [1, 2], Stop: null }");
    assert!(refusal::<Command>("{ Say: { words: 1 } }").ends_with("(at Say.words)"));
}

#[test]
fn numbers_keep_their_value() {
    assert_eq!(read::<(i8, u64, u128)>("[-0, 2 ** 63, 2 ** 100]").unwrap(), (0, 1 << 63, 1 << 100));
    assert_eq!(read::<(f64, f64, f32)>("[-Infinity, 2n ** 80n, 0.1]").unwrap(), (-f64::INFINITY, 2f64.powi(80), 0.1));
    assert!(read::<f64>("-0").unwrap().is_sign_negative() && read::<f32>("NaN").unwrap().is_nan());
    refusal::<i64>("2 ** 63");
    refusal::<u8>("1.5");
    refusal::<u8>("'1'");
    refusal::<f64>("2n ** 53n + 1n");
    refusal::<f32>("1e39");
    refusal::<f32>("1e-60");
}

#[test]
fn keys_come_back_and_never_merge() {
    assert_round_trip(BTreeMap::from([(u64::MAX, 1), (0, 2)]));
    assert_round_trip(BTreeMap::from([(i128::MIN, 1), (-1, 2)]));
    assert_round_trip(BTreeMap::from([(u128::MAX, 1)]));
    assert_round_trip(BTreeMap::from([(false, 1), (true, 2)]));
    assert_round_trip(BTreeMap::from([(Some('x'), 1)]));
    assert_eq!(read::<BTreeMap<(u8, u8), u8>>("new Map([[[1, 2], 3]])").unwrap(), [((1, 2), 3)].into());
    refusal::<BTreeMap<u8, u8>>("{ 1: 1, '01': 2 }");
    refusal::<BTreeMap<u8, u8>>("new Map([[1, 1], ['1', 2]])");
}

#[test]
fn writing_refuses_keys_that_an_object_cannot_tell_apart() {
    struct Twice;
    impl Serialize for Twice {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_map([("id", 1), ("id", 2)])
        }
    }
    let mut vm = Vm::new();
    let error = vm.to_value(&BTreeMap::from([("rows", [Twice])])).unwrap_err();
    assert_eq!(error.to_string(), "two entries have the same key (at rows[0].id)");
    assert_eq!(vm.to_value(&BTreeMap::from([(None::<u8>, 1)])).unwrap_err().kind(), ErrorKind::Conversion);
}

#[test]
fn the_limit_counts_the_size_of_the_result() {
    const LIMIT: usize = 4 << 20;
    let mut vm = Vm::builder().heap_limit(LIMIT).build();
    let bytes = vec![9u8; LIMIT / 12];
    let array = vm.to_value(&bytes).unwrap();
    assert!(vm.read::<Vec<u8>>(&array).unwrap() == bytes);
    drop(array);

    let typed = vm.eval("new Uint8Array(1e6)").unwrap();
    assert_eq!(vm.read::<Vec<u8>>(&typed).unwrap().len(), 1_000_000);
    assert_eq!(vm.read::<Vec<u64>>(&typed).unwrap_err().kind(), ErrorKind::HeapLimit);
    let shared =
        vm.eval("var node = {}; for (let i = 0; i < 60; i++) node = { left: node, right: node }; node").unwrap();
    assert_eq!(vm.read::<Json>(&shared).unwrap_err().kind(), ErrorKind::HeapLimit);
}
