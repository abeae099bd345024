//! The input's lines are flags, a pattern and a subject.
#![no_main]
use std::time::Duration;

const SCRIPT: &str = "const pattern = new RegExp(parts[1], parts[0]), subject = parts[2] ?? '';
    pattern.exec(subject); subject.replace(pattern, '$1$<a>'); (subject + '€').split(pattern);";

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut vm = pellucid::Vm::builder().heap_limit(16 << 20).timeout(Duration::from_millis(50)).build();
    let _ = vm.set_global("parts", &input.splitn(3, '\n').collect::<Vec<_>>()).and_then(|()| vm.eval(SCRIPT));
});
