//! The limits hold when the host's code calls back into a VM that has no script on its stack.
use crate::text;
use pellucid::{Context, ErrorKind, ModuleLoader, ModuleSource, Result, Value, Vm};
use std::time::Duration;

struct Loader<F>(F);

impl<F: Fn(&mut Context, &str) -> Result<Value> + 'static> ModuleLoader for Loader<F> {
    fn load(&self, context: &mut Context, name: &str) -> Result<ModuleSource> {
        self.0(context, name).map(ModuleSource::Exports)
    }
}

fn loading_with(load: impl Fn(&mut Context, &str) -> Result<Value> + 'static) -> Vm {
    let mut vm = Vm::new();
    vm.set_module_loader(Loader(load));
    vm
}

/// Sets a short timeout. A script that escapes it is interrupted later, so that its test fails instead of hanging.
fn limit_time(vm: &mut Vm) {
    vm.set_timeout(Some(Duration::from_millis(100)));
    let control = vm.control();
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_secs(30));
        control.interrupt();
    });
}

#[test]
fn a_loader_does_not_stop_the_clock() {
    let mut vm = loading_with(|context, _| context.object());
    limit_time(&mut vm);
    assert_eq!(vm.eval_module("main", "import 'empty'; for (;;);").unwrap_err().kind(), ErrorKind::Timeout);

    let outcome = vm.eval("import('other').then(() => { for (;;); })").and_then(|_| vm.run_jobs());
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Timeout);
}

#[test]
fn a_loader_cannot_swallow_a_termination() {
    let mut vm = loading_with(|context, _| {
        let exports = context.object()?;
        context.control().interrupt();
        assert!(context.eval("for (;;);").is_err() && context.eval("1").is_err());
        Ok(exports)
    });
    let error = vm.eval_module("main", "import 'stuck'; globalThis.ran = true").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Interrupt);
    assert_eq!(text(&mut vm, "typeof ran"), "undefined");
}

#[test]
fn a_loader_that_never_stops_importing_overflows_the_allowance() {
    let mut vm = loading_with(|context, name| context.import(&format!("{name}+"), name));
    let error = vm.eval_module("main", "import 'first'").unwrap_err();
    assert_eq!(error.to_string(), "RangeError: Maximum call stack size exceeded");
    assert_eq!(text(&mut vm, "1 + 1"), "2");
}

#[test]
fn the_timeout_covers_the_whole_event_loop() {
    let mut vm = Vm::new();
    vm.enable_timers();
    vm.eval("setInterval(() => {}, 1)").unwrap();
    limit_time(&mut vm);
    assert_eq!(vm.run_event_loop().unwrap_err().kind(), ErrorKind::Timeout);
}
