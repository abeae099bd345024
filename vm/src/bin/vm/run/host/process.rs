//! `process`.

use super::{Host, add_method, add_text, bytes_argument, call_global, current_folder};
use pellucid::{Context, Error, Result, Stream, Value};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Instant;

const NANOSECONDS: i128 = 1_000_000_000;

impl Host {
    /// What the script has put in `process.exitCode`.
    pub fn exit_code(&self, vm: &mut Context) -> Result<i32> {
        self.if_made("process").map_or(Ok(0), |process| status_of(&vm.get(&process, "exitCode")?, vm))
    }
}

fn status_of(code: &Value, vm: &mut Context) -> Result<i32> {
    if code.is_undefined() || code.is_null() {
        return Ok(0);
    }
    let text = vm.to_text(code)?;
    text.parse().map_err(|_| Error::new(format!("An exit code must be an integer, not {text}")))
}

fn stream(host: &Rc<Host>, which: Stream, vm: &mut Context) -> Result<Value> {
    let (object, host) = (vm.object()?, Rc::clone(host));
    vm.set(&object, "fd", &if which == Stream::Output { 1 } else { 2 }.into())?;
    if host.streams.is_terminal(which) {
        vm.set(&object, "isTTY", &true.into())?;
    }
    add_method(&object, "write", vm, move |vm, call| {
        host.streams.write(which, &bytes_argument(&call.arg(0), vm)?)?;
        let when_written = call.args().iter().skip(1).find(|argument| argument.is_object());
        when_written.map_or(Ok(()), |callback| vm.next_tick(callback, &[])).map(|()| true.into())
    })?;
    Ok(object)
}

fn hrtime(vm: &mut Context) -> Result<Value> {
    let origin = Instant::now();
    let hrtime = vm.function("hrtime", move |vm, call| {
        let (seconds, nanoseconds) = vm.read::<Option<(i64, i64)>>(&call.arg(0))?.unwrap_or_default();
        let passed = origin.elapsed().as_nanos() as i128 - i128::from(seconds) * NANOSECONDS - i128::from(nanoseconds);
        vm.to_value(&[passed.div_euclid(NANOSECONDS) as f64, passed.rem_euclid(NANOSECONDS) as f64])
    })?;
    add_method(&hrtime, "bigint", vm, move |vm, _| {
        call_global("BigInt", &[(origin.elapsed().as_nanos() as f64).into()], vm)
    })?;
    Ok(hrtime)
}

pub fn object(host: &Rc<Host>, vm: &mut Context) -> Result<Value> {
    let process = vm.object()?;
    let program = std::env::current_exe().unwrap_or_else(|_| "vm".into()).to_string_lossy().into();
    let values = [
        ("argv", vm.to_value(&[&[program], &host.command[..]].concat())?),
        ("exitCode", Value::undefined()),
        ("pid", std::process::id().into()),
        ("versions", vm.to_value(&BTreeMap::from([("pellucid", env!("CARGO_PKG_VERSION"))]))?),
        ("stdout", stream(host, Stream::Output, vm)?),
        ("stderr", stream(host, Stream::Error, vm)?),
        ("hrtime", hrtime(vm)?),
    ];
    values.iter().try_for_each(|(name, value)| vm.set(&process, name, value))?;
    let platform = match std::env::consts::OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    add_text(&process, "platform", platform, vm)?;
    // Only a script that asks has the environment in its heap, and so in its snapshots.
    vm.set_lazy(&process, "env", |vm| {
        let env = vm.object()?;
        std::env::vars_os()
            .try_for_each(|(name, value)| add_text(&env, &name.to_string_lossy(), &value.to_string_lossy(), vm))?;
        Ok(env)
    })?;
    add_method(&process, "cwd", vm, |vm, _| vm.string(&current_folder()?))?;
    add_method(&process, "nextTick", vm, |vm, call| {
        vm.next_tick(&call.arg(0), call.args().get(1..).unwrap_or_default()).map(|()| Value::undefined())
    })?;
    add_method(&process, "memoryUsage", vm, |vm, _| vm.to_value(&BTreeMap::from([("heapUsed", vm.heap_bytes())])))?;
    let host = Rc::clone(host);
    add_method(&process, "exit", vm, move |vm, call| {
        Err(Error::exit(if call.arg(0).is_undefined() { host.exit_code(vm)? } else { status_of(&call.arg(0), vm)? }))
    })?;
    Ok(process)
}
