//! A panic in the host's code resumes from the API call that led to it, and does not affect later calls.
use crate::text;
use pellucid::{Context, ErrorKind, ModuleLoader, ModuleSource, Result, Value, Vm};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

/// Each method of this type panics.
struct Faulty;

impl Serialize for Faulty {
    fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        panic!("serialize")
    }
}

impl<'de> Deserialize<'de> for Faulty {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Faulty, D::Error> {
        panic!("deserialize")
    }
}

impl ModuleLoader for Faulty {
    fn load(&self, _: &mut Context, _: &str) -> Result<ModuleSource> {
        panic!("load")
    }
}

#[track_caller]
fn assert_panics<T>(vm: &mut Vm, message: &str, work: impl FnOnce(&mut Vm) -> T) {
    let panic = catch_unwind(AssertUnwindSafe(|| drop(work(vm)))).expect_err("the panic was lost");
    assert_eq!(panic.downcast_ref::<&str>(), Some(&message));
    assert_eq!(vm.eval("throw 1").unwrap_err().kind(), ErrorKind::Thrown);
    vm.collect_garbage().unwrap();
}

#[test]
fn each_panic_surfaces_in_its_own_call() {
    let mut vm = Vm::new();
    vm.set_module_loader(Faulty);
    vm.set_console(|_, _| panic!("console"));
    let fail = vm.function("fail", |_, _| panic!("function")).unwrap();
    let convert = vm.function("convert", |context, _| context.to_value(&Faulty)).unwrap();
    vm.set_global("fail", &fail).unwrap();
    vm.set_global("convert", &convert).unwrap();
    let with_getter = vm.eval("({ get field() { fail() } })").unwrap();

    assert_panics(&mut vm, "function", |vm| vm.read::<serde_json::Value>(&with_getter));
    assert_panics(&mut vm, "function", |vm| vm.eval("Promise.resolve().then(fail)").and_then(|_| vm.run_jobs()));
    assert_panics(&mut vm, "serialize", |vm| vm.to_value(&[Faulty]));
    assert_panics(&mut vm, "serialize", |vm| vm.eval("try { convert() } catch {}"));
    assert_panics(&mut vm, "deserialize", |vm| vm.read::<Faulty>(&Value::null()));
    assert_panics(&mut vm, "load", |vm| vm.eval_module("main", "import 'other'"));
    assert_panics(&mut vm, "console", |vm| vm.eval("console.log(1)"));
}

#[test]
fn the_first_of_two_panics_goes_on() {
    let mut vm = Vm::new();
    let inner = vm.function("inner", |_, _| panic!("the cause")).unwrap();
    let outer = vm.function("outer", move |context, _| {
        context.call(&inner, &Value::undefined(), &[]).map_err(|_| panic!("a consequence"))
    });
    assert_panics(&mut vm, "the cause", |vm| vm.call(&outer.unwrap(), &Value::undefined(), &[]));
}

#[test]
fn a_panic_stops_the_clock() {
    let (mut vm, deadline) = (Vm::new(), Instant::now() + Duration::from_millis(300));
    vm.set_deadline(Some(deadline));
    drop(catch_unwind(AssertUnwindSafe(|| vm.to_value(&Faulty))));
    vm.set_deadline(None);
    std::thread::sleep(deadline.saturating_duration_since(Instant::now()) + Duration::from_millis(100));
    assert_eq!(text(&mut vm, "1 + 1"), "2");
}
