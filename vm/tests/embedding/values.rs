//! Values, errors and handles as they pass between Rust and scripts.

use crate::text;
use pellucid::{ErrorKind, Value, Vm};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Point,
    Circle(f64),
    Line(i8, i8),
    Box { width: u32 },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Drawing {
    title: String,
    id: u64,
    layer: Option<i32>,
    shapes: Vec<Shape>,
    notes: BTreeMap<u32, char>,
}

#[test]
fn data_goes_through_a_script_unchanged() {
    let drawing = Drawing {
        title: "café 🎨".into(),
        id: u64::MAX,
        layer: None,
        shapes: vec![Shape::Point, Shape::Circle(2.0), Shape::Line(-1, 1), Shape::Box { width: 3 }],
        notes: [(7, 'é')].into(),
    };
    let mut vm = Vm::builder().gc_stress(true).build();
    vm.set_global("drawing", &drawing).unwrap();
    assert_eq!(
        text(&mut vm, "JSON.stringify({ ...drawing, id: typeof drawing.id })"),
        r#"{"title":"café 🎨","id":"bigint","layer":null,"shapes":["Point",{"Circle":2},{"Line":[-1,1]},{"Box":{"width":3}}],"notes":{"7":"é"}}"#
    );
    let copy = vm.eval("({ ...drawing, ignored() {} })").unwrap();
    assert_eq!(vm.read::<Drawing>(&copy).unwrap(), drawing);
}

#[test]
fn collections_are_read_as_sequences_and_maps() {
    let mut vm = Vm::new();
    let value = vm.eval("[new Set([1, 2]), new Map([[3, 'c']]), new Uint8Array([4])]").unwrap();
    assert_eq!(
        vm.read::<(Vec<u8>, BTreeMap<i32, String>, Vec<u8>)>(&value).unwrap(),
        (vec![1, 2], [(3, "c".into())].into(), vec![4])
    );
}

#[test]
fn reading_refuses_wrong_types_cycles_and_endless_data() {
    let mut vm = Vm::builder().heap_limit(1 << 20).build();
    let mut kind_of = |source: &str| {
        let value = vm.eval(source).unwrap();
        vm.read::<Vec<serde_json::Value>>(&value).unwrap_err().kind()
    };
    assert_eq!(kind_of("'text'"), ErrorKind::Conversion);
    assert_eq!(kind_of("[{ get broken() { throw 1 } }]"), ErrorKind::Thrown);
    assert_eq!(kind_of("var cycle = []; cycle.push(cycle); cycle"), ErrorKind::Thrown);
    assert_eq!(kind_of("new Array(2 ** 32 - 1)"), ErrorKind::HeapLimit);
}

#[test]
fn errors_tell_what_was_thrown_and_where() {
    let mut vm = Vm::new();
    let error = vm
        .eval_script(
            "app.js",
            "function fail() {\n  throw Object.assign(new TypeError('no'), { code: 7 });\n}\nfail();",
        )
        .unwrap_err();
    assert_eq!((error.kind(), error.to_string().as_str()), (ErrorKind::Thrown, "TypeError: no"));
    assert!(error.stack()[0].starts_with("at fail (app.js:2:"), "{error:#}");
    let thrown = vm.thrown(&error).unwrap();
    assert_eq!(vm.get(&thrown, "code").unwrap().as_number(), Some(7.0));
    assert!(Vm::new().thrown(&error).is_none());

    let error = vm.eval_script("app.js", "let a;\nlet = = 1;").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Syntax);
    assert!(format!("{error:#}").starts_with("app.js:2:7\nlet = = 1;\n      ^\n\nSyntaxError: "), "{error:#}");
}

#[test]
fn a_handle_works_only_with_its_own_vm() {
    let (mut first, mut second) = (Vm::new(), Vm::new());
    let object = first.eval("({ name: 'first' })").unwrap();
    assert_eq!(second.get(&object, "name").unwrap_err().kind(), ErrorKind::Usage);
    assert_eq!(second.set_global("stolen", &object).unwrap_err().kind(), ErrorKind::Usage);
    let leaker = object.clone();
    let leak = second.function("leak", move |_, _| Ok(leaker.clone())).unwrap();
    assert!(second.call(&leak, &Value::undefined(), &[]).unwrap_err().to_string().contains("another VM"));

    drop(first);
    assert!(object.is_object());
    assert_eq!(Vm::new().get(&object, "name").unwrap_err().kind(), ErrorKind::Usage);
}

#[test]
fn a_handle_follows_its_object_through_collections() {
    let mut vm = Vm::builder().gc_stress(true).build();
    let date = vm.eval("Date").unwrap();
    let epoch = vm.construct(&date, &[1000.into()]).unwrap();
    vm.eval("for (let i = 0; i < 100; i++) [i];").unwrap();
    let get_time = vm.get(&epoch, "getTime").unwrap();
    assert_eq!(vm.call(&get_time, &epoch, &[]).unwrap().as_number(), Some(1000.0));
}

#[test]
fn a_nan_from_a_buffer_cannot_forge_a_pointer() {
    let source = "const bits = new BigUint64Array([0xFFFE000000001000n, 0xFFFFFFFFFFFFFFFFn]);
        const [a, b] = new Float64Array(bits.buffer);
        [typeof a, a, -b, Math.abs(b), new DataView(bits.buffer).getFloat64(0, true), new Float32Array(bits.buffer)[3]].join()";
    assert_eq!(text(&mut Vm::new(), source), "number,NaN,NaN,NaN,NaN,NaN");
}
