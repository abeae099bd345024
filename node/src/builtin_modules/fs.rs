//! `node:fs`: synchronous functions that read and write whole files, and list folders.

use crate::binding::{add_method, add_text, bytes_argument, call_global, text_argument, throw_coded};
use crate::encoding::{decode, encode};
use crate::environment::Environment;
use crate::io::{Sink, read_all, write_special_file};
use pellucid_core::{Call, Context, Error, Result, Stream, Value};
use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::rc::Rc;

pub fn exports(env: &Rc<Environment>, vm: &mut Context) -> Result<Value> {
    let (module, reader, writer) = (vm.object()?, Rc::clone(env), Rc::clone(env));
    add_method(&module, "readFileSync", vm, move |vm, call| read_file(&reader, call, vm))?;
    add_method(&module, "writeFileSync", vm, move |vm, call| {
        write_file(&writer, call, vm).map(|()| Value::undefined())
    })?;
    add_method(&module, "existsSync", vm, |vm, call| {
        Ok((call.arg(0).is_string() && fs::exists(vm.to_text(&call.arg(0))?).unwrap_or(false)).into())
    })?;
    add_method(&module, "readdirSync", vm, read_folder)?;
    Ok(module)
}

/// Turns an I/O error into an exception with the code, message and `path` that node would give it.
fn or_throw<T>(outcome: io::Result<T>, action: &str, path: &str, vm: &mut Context) -> Result<T> {
    outcome.or_else(|error| {
        let (code, cause) = match error.kind() {
            ErrorKind::NotFound => ("ENOENT", "no such file or directory".into()),
            ErrorKind::PermissionDenied => ("EACCES", "permission denied".into()),
            ErrorKind::AlreadyExists => ("EEXIST", "file already exists".into()),
            ErrorKind::IsADirectory => ("EISDIR", "illegal operation on a directory".into()),
            ErrorKind::NotADirectory => ("ENOTDIR", "not a directory".into()),
            ErrorKind::StorageFull => ("ENOSPC", "no space left on device".into()),
            _ => ("EIO", error.to_string()),
        };
        throw_coded(code, &format!("{code}: {cause}, {action} '{path}'"), vm).inspect_err(|error| {
            vm.thrown(error).inspect(|error| _ = add_text(error, "path", path, vm));
        })
    })
}

/// Reads a string option, in lowercase. If `options` is itself a string, it is the encoding.
fn option(options: &Value, name: &str, vm: &mut Context) -> Result<Option<String>> {
    let value = if options.is_object() { vm.get(options, name)? } else { options.clone() };
    let is_given = value.is_string() && (options.is_object() || name == "encoding");
    is_given.then(|| Ok(vm.to_text(&value)?.to_lowercase())).transpose()
}

/// Makes a `Uint8Array` whose `toString` decodes its bytes, like that of node's `Buffer`.
fn buffer(env: &Environment, bytes: &[u8], vm: &mut Context) -> Result<Value> {
    let array = vm.to_value(serde_bytes::Bytes::new(bytes))?;
    let prototype = env.singleton("buffer prototype", || {
        let prototype = call_global("Object.getPrototypeOf", std::slice::from_ref(&array), vm)?;
        let prototype = call_global("Object.create", &[prototype], vm)?;
        add_method(&prototype, "toString", vm, |vm, call| {
            let encoding = option(&call.arg(0), "encoding", vm)?;
            decode(&bytes_argument(call.this(), vm)?, encoding.as_deref().unwrap_or("utf8"), vm)
        })?;
        Ok(prototype)
    })?;
    call_global("Object.setPrototypeOf", &[array, prototype], vm)
}

fn read_file(env: &Environment, call: &Call, vm: &mut Context) -> Result<Value> {
    let is_input = call.arg(0).as_number() == Some(0.0);
    let path = if is_input { "/dev/stdin".into() } else { text_argument(&call.arg(0), "path", vm)? };
    let file = Some(Path::new(&path)).filter(|_| path != "/dev/stdin");
    // Reading a pipe or a terminal can block, and its writer may be waiting for a prompt that is still buffered.
    if !file.is_some_and(Path::is_file) {
        env.stdio.flush()?;
    }
    let outcome = read_all(file, vm)?;
    let bytes = or_throw(outcome, "open", &path, vm)?;
    match option(&call.arg(1), "encoding", vm)? {
        Some(encoding) => decode(&bytes, &encoding, vm),
        None => buffer(env, &bytes, vm),
    }
}

fn write_file(env: &Environment, call: &Call, vm: &mut Context) -> Result<()> {
    let bytes = encode(&call.arg(1), option(&call.arg(2), "encoding", vm)?.as_deref(), vm)?;
    let path = match call.arg(0).as_number() {
        Some(1.0) => "/dev/stdout".into(),
        Some(2.0) => "/dev/stderr".into(),
        _ => text_argument(&call.arg(0), "path", vm)?,
    };
    let (mut options, flag) = (OpenOptions::new(), option(&call.arg(2), "flag", vm)?);
    match (path.as_str(), flag.as_deref()) {
        ("/dev/stdout", _) => return env.stdio.write(Stream::Output, &bytes),
        ("/dev/stderr", _) => return env.stdio.write(Stream::Error, &bytes),
        (_, None | Some("w" | "w+")) => options.write(true).create(true).truncate(true),
        (_, Some("a" | "a+")) => options.append(true).create(true),
        (_, Some("wx" | "ax")) => options.write(true).create_new(true),
        (_, Some(flag)) => return Err(Error::new(format!("writeFileSync does not support the flag '{flag}'"))),
    };
    let outcome = match Sink::special_file(Path::new(&path)).filter(|_| !flag.is_some_and(|flag| flag.ends_with('x'))) {
        Some(sink) => write_special_file(sink, &bytes, vm)?,
        None => options.open(&path).and_then(|mut file| file.write_all(&bytes)),
    };
    or_throw(outcome, "open", &path, vm)
}

fn read_folder(vm: &mut Context, call: &Call) -> Result<Value> {
    let (path, options) = (text_argument(&call.arg(0), "path", vm)?, call.arg(1));
    for unsupported in ["withFileTypes", "recursive"] {
        if options.is_object() && vm.get(&options, unsupported)?.as_bool() == Some(true) {
            return Err(Error::new(format!("readdirSync does not support {unsupported}")));
        }
    }
    let name_of = |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into());
    let listing = fs::read_dir(&path).and_then(|entries| entries.map(name_of).collect());
    let mut names: Vec<String> = or_throw(listing, "scandir", &path, vm)?;
    names.sort();
    vm.to_value(&names)
}
