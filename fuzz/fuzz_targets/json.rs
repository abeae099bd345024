//! Whatever `JSON.parse` accepts must survive a round trip, with or without a reviver.
#![no_main]

const SCRIPT: &str = "const once = JSON.stringify(JSON.parse(text));
    once === JSON.stringify(JSON.parse(once)) && once === JSON.stringify(JSON.parse(text, (key, value) => value));";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut vm = pellucid::Vm::new();
    if let Ok(agrees) = vm.set_global("text", text).and_then(|()| vm.eval(SCRIPT)) {
        assert_eq!(agrees.as_bool(), Some(true));
    }
});
