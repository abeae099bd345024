//! Runs scripts for the tests, until the embedding interface does.
use crate::heap::{ArrayBufferObject, Raw, RawObject, Value};
use crate::object::{Args, Attributes};
use crate::runtime::{Builtin, Js, Request, Row, Script, Vm};
use crate::string::names;
use std::cell::RefCell;
use std::time::Duration;

#[derive(Default)]
struct Output(RefCell<String>);

fn log(_: &Value, args: &Args, vm: &mut Vm) -> Js {
    let text =
        |value: &Value| if value.is_symbol() { Ok(vm.describe(value.raw(vm))) } else { value.to_rust_string(vm) };
    let parts: Vec<String> = args.from(0).iter().map(text).collect::<Js<_>>()?;
    vm.local::<Output>().0.borrow_mut().push_str(&(parts.join(" ") + "\n"));
    Ok(Value::undefined())
}

fn gc(_: &Value, _: &Args, vm: &mut Vm) -> Js {
    vm.collect_garbage(true).map(|()| Value::undefined())
}

fn eval_script(_: &Value, args: &Args, vm: &mut Vm) -> Js {
    let source = args[0].to_rust_string(vm)?;
    vm.run_script(&Script::new("<script>", source))
}

fn detach(_: &Value, args: &Args, vm: &mut Vm) -> Js {
    args[0].receiver::<ArrayBufferObject>(vm)?;
    vm.detach_buffer(&args[0]);
    Ok(Value::null())
}

static CONSOLE: Builtin = Builtin::object("console", &[&[Row::method("log", 0, log), Row::method("error", 0, log)]]);
static TEST262: Builtin = Builtin::object(
    "$262",
    &[&[
        Row::method("gc", 0, gc),
        Row::method("evalScript", 1, eval_script),
        Row::method("detachArrayBuffer", 1, detach),
        Row::Computed("global", |heap| heap.global_object().raw(), Attributes::ALL),
    ]],
);
static HOST: Builtin = Builtin::object(
    "globalThis",
    &[&[
        Row::object("console", &CONSOLE),
        Row::object("$262", &TEST262),
        Row::method("print", 1, log),
        Row::method("gc", 0, gc),
    ]],
);

/// Gives what the script printed, and the stack of what it threw.
pub fn run(url: &str, source: &str, gc_stress: bool, timeout: Duration) -> (String, Option<String>) {
    let mut vm = Vm::new(2 << 30, gc_stress, 1 << 20);
    vm.globals.add_host_table(&HOST);
    let (requests, (done, wait)) = (vm.requests.clone(), std::sync::mpsc::channel::<()>());
    std::thread::spawn(move || {
        if wait.recv_timeout(timeout) == Err(std::sync::mpsc::RecvTimeoutError::Timeout) {
            requests.raise(Request::TIMEOUT);
        }
    });
    let result = vm.run_script(&Script::new(url, source)).and_then(|_| vm.run_jobs());
    drop(done);
    let error = result.err().map(|throw| match vm.catch(throw) {
        Err(_) => format!("{:?}", vm.termination.get()),
        Ok(error) => {
            let peek = |key| error.cast::<RawObject>(&vm)?.peek(key, &vm).and_then(Raw::cast::<crate::heap::RawString>);
            let fallback = || {
                format!(
                    "{}: {}",
                    vm.describe(error.raw(&vm)),
                    peek(names::message).map(|it| it.to_rust(&vm)).unwrap_or_default()
                )
            };
            peek(names::stack).map_or_else(fallback, |stack| stack.to_rust(&vm))
        }
    });
    (vm.local::<Output>().0.take(), error)
}
