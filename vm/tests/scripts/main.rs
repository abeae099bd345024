//! Runs each script in `tests/js`, and compares what it prints with its `// expect:` comments.
//! An expected line that ends in `…` gives only the start of a line that varies.
use pellucid::{Builder, Vm};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

const STRESS_SEEDS: [u64; 3] = [1, 2, 3];

fn scripts() -> impl Iterator<Item = (PathBuf, String)> {
    let entries = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/js")).unwrap();
    entries.map(|entry| entry.unwrap().path()).map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
}

/// Makes a VM, and a string that collects what it prints.
fn start(builder: Builder) -> (Vm, Rc<RefCell<String>>) {
    let mut vm = builder.stack_bytes(1 << 20).expose_gc(true).build();
    let output = Rc::new(RefCell::new(String::new()));
    let sink = Rc::clone(&output);
    vm.set_console(move |_, text| {
        sink.borrow_mut().push_str(text);
        Ok(())
    });
    vm.enable_timers();
    vm.set_deadline(Some(Instant::now() + Duration::from_secs(300)));
    (vm, output)
}

/// Runs a script and its event loop. Returns the error if it fails.
fn run(source: &str, vm: &mut Vm) -> Option<String> {
    vm.eval_script("test.js", source).and_then(|_| vm.run_event_loop()).err().map(|error| format!("{error:#}"))
}

fn assert_all_print_what_they_expect(builder: impl Fn() -> Builder) {
    let mut failures = Vec::new();
    for (path, source) in scripts() {
        let expected: Vec<&str> =
            source.lines().filter_map(|line| Some(line.split_once("// expect:")?.1.trim())).collect();
        let (mut vm, output) = start(builder());
        let (error, output) = (run(&source, &mut vm), output.take());
        let printed: Vec<&str> = output.lines().map(str::trim).collect();
        let difference = printed.iter().zip(&expected).find(|(printed, expected)| match expected.strip_suffix('…') {
            Some(start) => !printed.starts_with(start),
            None => printed != expected,
        });
        if error.is_some() || difference.is_some() || printed.len() != expected.len() || expected.is_empty() {
            failures.push(format!("{}: {error:?}, printed and expected: {difference:?}", path.display()));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn scripts_print_what_they_expect() {
    assert_all_print_what_they_expect(Vm::builder);
}

#[test]
fn scripts_print_the_same_under_gc_stress() {
    for seed in STRESS_SEEDS {
        assert_all_print_what_they_expect(|| Vm::builder().gc_stress_seed(seed));
    }
}

#[test]
#[cfg(feature = "jit")]
fn scripts_print_the_same_when_compiled() {
    assert_all_print_what_they_expect(|| Vm::builder().jit(true));
    for seed in [0, 1, 2] {
        assert_all_print_what_they_expect(|| Vm::builder().jit_stress_seed(seed));
    }
}

#[test]
#[cfg(feature = "jit")]
fn scripts_print_the_same_when_compiled_under_gc_stress() {
    for seed in [1, 3] {
        assert_all_print_what_they_expect(|| Vm::builder().jit_stress_seed(seed).gc_stress_seed(seed));
    }
}

#[test]
fn every_built_in_is_called_by_some_script() {
    let uncalled_by = |source: &str| -> BTreeSet<String> {
        let (mut vm, _) = start(Vm::builder());
        let census = vm.eval(include_str!("census.js")).unwrap();
        // A script may fail when it notices that a built-in is wrapped. The calls that it made until then still count.
        run(source, &mut vm);
        let lines = vm.call(&census, &pellucid::Value::undefined(), &[]).unwrap();
        vm.to_text(&lines).unwrap().lines().map(String::from).collect()
    };
    let all = uncalled_by("");
    assert!(all.len() > 500 && all.contains("globalThis.Math.abs"), "the census found only {all:#?}");
    let uncalled = scripts().fold(all, |uncalled, (_, source)| &uncalled & &uncalled_by(&source));
    assert!(uncalled.is_empty(), "no script in tests/js calls {uncalled:#?}");
}
