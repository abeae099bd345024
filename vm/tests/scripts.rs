//! Runs each script in `tests/js`, and compares what it prints with its `// expect:` comments.
use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

/// What the script printed, and why it stopped if that was early.
fn run(source: &str, gc_stress: bool) -> (String, Option<String>) {
    let mut vm = pellucid::Vm::builder().stack_bytes(1 << 20).expose_gc(true).gc_stress(gc_stress).build();
    let output = Rc::new(RefCell::new(String::new()));
    let sink = Rc::clone(&output);
    vm.set_console(move |_, text| {
        sink.borrow_mut().push_str(text);
        Ok(())
    });
    vm.enable_timers();
    vm.set_deadline(Some(Instant::now() + Duration::from_secs(120)));
    let outcome = vm.eval_script("test.js", source).and_then(|_| vm.run_event_loop());
    (output.take(), outcome.err().map(|error| format!("{error:#}")))
}

fn run_all(gc_stress: bool) {
    let mut failures = Vec::new();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/js")).unwrap() {
        let path = entry.unwrap().path();
        let source = std::fs::read_to_string(&path).unwrap();
        let expected: Vec<&str> =
            source.lines().filter_map(|line| Some(line.split_once("// expect:")?.1.trim())).collect();
        let (output, error) = run(&source, gc_stress);
        let printed: Vec<&str> = output.lines().map(str::trim).collect();
        if error.is_some() || printed != expected || expected.is_empty() {
            let difference = printed.iter().zip(&expected).find(|(printed, expected)| printed != expected);
            failures.push(format!("{}: {error:?}, printed and expected: {difference:?}", path.display()));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn scripts_print_what_they_expect() {
    run_all(false);
}

#[test]
fn scripts_print_the_same_under_gc_stress() {
    run_all(true);
}
