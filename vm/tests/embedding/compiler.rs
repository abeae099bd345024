//! The compiler tier: when it compiles, and that limits, stacks and memory are as they are without it.

use crate::text;
use pellucid::{Builder, ErrorKind, Value, Vm};
use std::time::Duration;

const HOT: &str = "function add(a, b) { return a + b } for (var i = 0, sum = 0; i < 5e4; i++) sum = add(sum, i)";

fn compiling() -> Builder {
    Vm::builder().jit(true)
}

/// What a script gives, which must be the same with and without the compiler.
#[track_caller]
fn agreed(source: &str) -> String {
    let (mut vm, expected) = (compiling().build(), text(&mut Vm::new(), source));
    assert_eq!(text(&mut vm, source), expected);
    expected
}

#[test]
fn only_a_host_that_asks_gets_machine_code() {
    for (mut vm, compiles) in [(Vm::new(), false), (compiling().build(), true)] {
        assert_eq!(vm.compiled_bytes(), 0);
        assert_eq!(text(&mut vm, HOT), "1249975000");
        assert_eq!(vm.compiled_bytes() > 0, compiles);
    }
}

#[test]
fn steady_code_stays_compiled_through_collections() {
    let mut vm = compiling().build();
    vm.eval("class Point { constructor(x) { this.x = x } } function work() { let sum = 0; for (let i = 0; i < 50; i++) sum += new Point(i).x; return sum }").unwrap();
    vm.eval("for (let i = 0; i < 100; i++) [1, 2, 3].forEach(work)").unwrap();
    vm.collect_garbage().unwrap();
    let bytes = vm.compiled_bytes();
    for _ in 0..3 {
        vm.collect_garbage().unwrap();
        assert_eq!((text(&mut vm, "work()"), vm.compiled_bytes()), ("1225".into(), bytes));
    }
    assert!(bytes > 0);
}

#[test]
fn code_dies_with_its_function_and_keeps_nothing_alive() {
    let mut vm = compiling().build();
    vm.eval("function call(f) { let sum = 0; for (let i = 0; i < 2e4; i++) sum += f(); return sum }").unwrap();
    vm.eval("{ const big = new Array(1e6).fill(1); call(() => big[0]) }").unwrap();
    vm.eval("var loops = Array.from({ length: 100 }, (_, i) => new Function('for (let i = 0; i < 3e4; i++);' + i))")
        .unwrap();
    vm.eval("loops.forEach((loop) => loop())").unwrap();
    let bytes = vm.compiled_bytes();
    vm.eval("loops = null").unwrap();
    vm.collect_garbage().unwrap();
    assert!(vm.heap_bytes() < 2 << 20 && vm.compiled_bytes() < bytes / 4, "{} of {bytes}", vm.compiled_bytes());
}

#[test]
fn a_timeout_stops_compiled_loops_calls_and_patterns() {
    for source in [
        "for (let i = 0; ; i = i + 1 | 0);",
        "for (let x = 0.5; ; ) x = Math.sqrt(x) + 1",
        "(function both(n) { return n && both(n - 1) + both(n - 1) })(90)",
        "for (let n = 1; ; n++) /^(a+)+$/.test('a'.repeat(n) + 'b')",
    ] {
        let mut vm = compiling().timeout(Duration::from_millis(100)).build();
        assert_eq!(vm.eval(source).unwrap_err().kind(), ErrorKind::Timeout, "{source}");
    }
}

#[test]
fn the_heap_limit_stops_compiled_allocation() {
    for source in [
        "for (let list = null; ; ) list = { list }",
        "for (const all = []; ; ) all.push(1.5)",
        "for (let text = '', i = 0; ; i++) text += i",
    ] {
        let mut vm = compiling().heap_limit(8 << 20).build();
        assert_eq!(vm.eval(source).unwrap_err().kind(), ErrorKind::HeapLimit, "{source}");
        assert_eq!(text(&mut vm, HOT), "1249975000");
    }
}

#[test]
fn the_stack_overflows_at_the_same_depth_on_a_small_thread() {
    let source =
        "var depth; function inner(n) { depth = n; return outer(n + 1) + 1 } function outer(n) { return inner(n + 1) }
        [1, 2, 3].map(() => { try { outer(0) } catch (error) { return error.name + depth } }).join()";
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(|| agreed(source));
    assert!(thread.unwrap().join().unwrap().starts_with("RangeError"));
}

#[test]
fn inlined_functions_have_their_frames_in_errors() {
    let stack = agreed(
        "function inner(point) { return point.x }
        class Holder { constructor(point) { this.x = inner(point) } get twice() { return 2 * inner(this) } }
        function outer(point) { return new Holder(point).twice }
        try { for (let i = 2e4; ; i--) outer(i ? { x: i } : null) } catch (error) { error.stack }",
    );
    assert!(stack.contains("at inner") && stack.contains("at new Holder") && stack.contains("at outer"), "{stack}");
}

#[test]
fn a_budget_ends_a_compiled_function_at_the_same_place() {
    let progress = |builder: Builder| {
        let mut vm = builder.build();
        vm.eval("var done; function count(limit) { for (done = 0; done < limit; done++); } count(1e5)").unwrap();
        vm.set_budget(Some(50_000));
        assert_eq!(vm.eval("count(1e9)").unwrap_err().kind(), ErrorKind::Budget);
        vm.set_budget(None);
        let done = text(&mut vm, "done");
        vm.eval("count(1e5)").unwrap();
        (done, vm.compiled_bytes() > 0)
    };
    assert_eq!(progress(compiling()), (progress(Vm::builder()).0, true));
}

#[test]
fn a_panic_of_the_host_passes_through_machine_code() {
    let mut vm = compiling().build();
    let check = vm.function("check", |_, call| {
        if call.arg(0).as_number() == Some(4e4) { panic!("host") } else { Ok(Value::undefined()) }
    });
    vm.set_global("check", &check.unwrap()).unwrap();
    let run = std::panic::AssertUnwindSafe(|| drop(vm.eval("for (let i = 0; ; i++) ((n) => check(n))(i)")));
    assert_eq!(std::panic::catch_unwind(run).unwrap_err().downcast_ref(), Some(&"host"));
    assert_eq!(text(&mut vm, HOT), "1249975000");
}

#[test]
#[cfg(target_os = "linux")]
fn no_page_is_both_writable_and_executable() {
    let mut vm = compiling().build();
    vm.eval(HOT).unwrap();
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    assert!(vm.compiled_bytes() > 0 && !maps.contains(" rwx"), "{maps}");
}

#[test]
fn a_function_with_very_many_variables_is_compiled_within_bounds() {
    let names = || (0..900).map(|index| format!("v{index}"));
    let declared: String = names().map(|name| format!("let {name} = 1;")).collect();
    let branches: String = names().map(|name| format!("if (i & 1) {name}++;")).collect();
    let mut vm = compiling().build();
    assert_eq!(
        text(
            &mut vm,
            &format!("(() => {{ {declared} for (let i = 0; i < 4000; i++) {{ {branches} }} return v899 }})()")
        ),
        "2001"
    );
    assert!(vm.compiled_bytes() < 1 << 20);
}

#[test]
fn every_inlined_operation_is_right_for_operands_that_it_has_not_seen() {
    let source = include_str!("surprises.js");
    let (expected, actual) = (text(&mut Vm::new(), source), text(&mut compiling().jit_stress_seed(1).build(), source));
    assert!(expected.lines().count() > 3000);
    expected.lines().zip(actual.lines()).for_each(|(expected, actual)| assert_eq!(actual, expected));
}
