//! A VM that serves requests for a long time keeps only what its scripts and its host still hold.
use crate::text;
use pellucid::{Value, Vm};

const LIMIT: usize = 8 << 20;
const OVER_HALF_THE_LIMIT: &str = "new ArrayBuffer(5e6)";

fn live_bytes(vm: &mut Vm) -> usize {
    vm.collect_garbage().unwrap();
    vm.heap_bytes()
}

#[test]
fn requests_leave_nothing_behind() {
    for (handler, runs_jobs) in [
        ("id => { (async () => { await id; throw [id] })() }", true),
        ("id => { Promise.reject(id).catch(() => {}) }", true),
        ("id => { Promise.reject(new Error(id)) }", false),
        ("id => { new WeakRef({ id }) }", false),
        ("id => { throw new Error(id) }", false),
        ("id => eval(`(${id})`)", false),
        ("id => eval(`(${id}`)", false),
    ] {
        let mut vm = Vm::new();
        let function = vm.eval(handler).unwrap();
        let mut serve = |count: u32| {
            for id in 0..count {
                drop(vm.call(&function, &Value::undefined(), &[id.into()]));
                if runs_jobs {
                    vm.run_jobs().unwrap();
                }
            }
            live_bytes(&mut vm)
        };
        let (before, after) = (serve(2000), serve(10_000));
        assert!(after < before + 50_000, "{handler}: from {before} to {after} bytes");
    }
}

#[test]
fn the_oldest_unhandled_rejection_is_still_reported() {
    let mut vm = Vm::new();
    let handled = vm.eval("Promise.reject('handled by the host')").unwrap();
    (0..100).for_each(|id| drop(vm.eval(&format!("Promise.reject('number {id}')")).unwrap()));
    vm.settled(&handled).unwrap_err();
    assert_eq!(vm.run_event_loop().unwrap_err().to_string(), "Uncaught number 0");

    let source = "const all = Array.from({ length: 100 }, (_, id) => Promise.reject(id));
        queueMicrotask(() => all.forEach((promise, id) => id == 70 || promise.catch(() => {})))";
    vm.eval(source).unwrap();
    assert_eq!(vm.run_event_loop().unwrap_err().to_string(), "Uncaught 70");
}

#[test]
fn a_thrown_value_lives_as_long_as_its_error() {
    let mut vm = Vm::builder().heap_limit(LIMIT).build();
    let error = vm.eval(&format!("throw {OVER_HALF_THE_LIMIT}")).unwrap_err();
    let copy = error.clone();
    drop(error);
    assert!(live_bytes(&mut vm) > LIMIT / 2 && vm.thrown(&copy).is_some());
    std::thread::spawn(|| drop(copy)).join().unwrap();
    assert!(vm.live_heap().size() < LIMIT as u64 / 2);
}

#[test]
fn an_error_that_passed_through_the_host_is_let_go_at_once() {
    let mut vm = Vm::builder().heap_limit(LIMIT).expose_gc(true).build();
    let relay = vm.function("relay", |context, call| context.call(&call.arg(0), &Value::undefined(), &[])).unwrap();
    vm.set_global("relay", &relay).unwrap();
    let source = format!(
        "(() => {{ try {{ relay(() => {{ throw {OVER_HALF_THE_LIMIT} }}) }} catch {{}} }})();
        gc(); var kept = {OVER_HALF_THE_LIMIT}; gc(); 'fits'"
    );
    assert_eq!(text(&mut vm, &source), "fits");
}

#[test]
fn each_of_many_errors_knows_its_own_value() {
    let mut vm = Vm::new();
    let fail = vm.eval("id => { throw id }").unwrap();
    let errors: Vec<_> =
        (0..100_000).map(|id| vm.call(&fail, &Value::undefined(), &[id.into()]).unwrap_err()).collect();
    assert!(errors.iter().zip(0..).all(|(error, id)| vm.thrown(error).unwrap().as_number() == Some(f64::from(id))));
}
