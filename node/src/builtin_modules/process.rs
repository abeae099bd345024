//! `node:process`, which is also the global `process`.

use crate::binding::{add_method, add_text, bytes_argument, call_global};
use crate::environment::{Environment, current_folder};
use crate::sys;
use pellucid_core::{Context, Error, Result, Stream, Value};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Instant;

const NANOSECONDS_PER_SECOND: i128 = 1_000_000_000;

/// Returns the status that the script has put in `process.exitCode`, or 0.
pub fn exit_code(env: &Environment, vm: &mut Context) -> Result<i32> {
    env.existing_singleton("process").map_or(Ok(0), |process| status_of(&vm.get(&process, "exitCode")?, vm))
}

fn status_of(code: &Value, vm: &mut Context) -> Result<i32> {
    if code.is_undefined() || code.is_null() {
        return Ok(0);
    }
    let text = vm.to_text(code)?;
    text.parse().map_err(|_| Error::new(format!("An exit code must be an integer, not {text}")))
}

fn stream(env: &Rc<Environment>, which: Stream, vm: &mut Context) -> Result<Value> {
    let (object, env) = (vm.object()?, Rc::clone(env));
    vm.set(&object, "fd", &if which == Stream::Output { 1 } else { 2 }.into())?;
    if env.stdio.is_terminal(which) {
        vm.set(&object, "isTTY", &true.into())?;
    }
    add_method(&object, "write", vm, move |vm, call| {
        env.stdio.write(which, &bytes_argument(&call.arg(0), vm)?)?;
        let when_written = call.args().iter().skip(1).find(|argument| argument.is_object());
        when_written.map_or(Ok(()), |callback| vm.next_tick(callback, &[])).map(|()| true.into())
    })?;
    Ok(object)
}

fn hrtime(vm: &mut Context) -> Result<Value> {
    let origin = Instant::now();
    let hrtime = vm.function("hrtime", move |vm, call| {
        let (seconds, nanoseconds) = vm.read::<Option<(i64, i64)>>(&call.arg(0))?.unwrap_or_default();
        let passed = origin.elapsed().as_nanos() as i128
            - i128::from(seconds) * NANOSECONDS_PER_SECOND
            - i128::from(nanoseconds);
        vm.to_value(&[
            passed.div_euclid(NANOSECONDS_PER_SECOND) as f64,
            passed.rem_euclid(NANOSECONDS_PER_SECOND) as f64,
        ])
    })?;
    add_method(&hrtime, "bigint", vm, move |vm, _| {
        call_global("BigInt", &[(origin.elapsed().as_nanos() as f64).into()], vm)
    })?;
    Ok(hrtime)
}

pub fn exports(env: &Rc<Environment>, vm: &mut Context) -> Result<Value> {
    let process = vm.object()?;
    let program = std::env::current_exe().unwrap_or_else(|_| "vm".into()).to_string_lossy().into();
    let values = [
        ("argv", vm.to_value(&[&[program, env.entry_path.clone()], &env.arguments[..]].concat())?),
        ("exitCode", Value::undefined()),
        ("pid", std::process::id().into()),
        ("versions", vm.to_value(&BTreeMap::from([("pellucid", env!("CARGO_PKG_VERSION"))]))?),
        ("stdout", stream(env, Stream::Output, vm)?),
        ("stderr", stream(env, Stream::Error, vm)?),
        ("hrtime", hrtime(vm)?),
    ];
    values.iter().try_for_each(|(name, value)| vm.set(&process, name, value))?;
    add_text(&process, "platform", sys::platform_name(), vm)?;
    // Environment variables often hold secrets. They reach the heap, and so snapshots, only if the script reads them.
    vm.set_lazy(&process, "env", |vm| {
        let variables = vm.object()?;
        std::env::vars_os().try_for_each(|(name, value)| {
            add_text(&variables, &name.to_string_lossy(), &value.to_string_lossy(), vm)
        })?;
        Ok(variables)
    })?;
    add_method(&process, "cwd", vm, |vm, _| vm.string(&current_folder()?))?;
    add_method(&process, "nextTick", vm, |vm, call| {
        vm.next_tick(&call.arg(0), call.args().get(1..).unwrap_or_default()).map(|()| Value::undefined())
    })?;
    add_method(&process, "memoryUsage", vm, |vm, _| vm.to_value(&BTreeMap::from([("heapUsed", vm.heap_bytes())])))?;
    let env = Rc::clone(env);
    add_method(&process, "exit", vm, move |vm, call| {
        Err(Error::exit(if call.arg(0).is_undefined() { exit_code(&env, vm)? } else { status_of(&call.arg(0), vm)? }))
    })?;
    Ok(process)
}
