//! The four functions of `node:fs` that Pellucid has.

use super::streams::{read_all, write_special};
use super::{Host, add_method, add_text, bytes_argument, call_global, text_argument, throw_coded};
use crate::sink::Sink;
use pellucid::{Call, Context, Error, Result, Stream, Value};
use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::rc::Rc;

pub fn module(host: &Rc<Host>, vm: &mut Context) -> Result<Value> {
    let (module, reader, writer) = (vm.object()?, Rc::clone(host), Rc::clone(host));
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

/// Throws a failure as node words it.
fn checked<T>(outcome: io::Result<T>, action: &str, path: &str, vm: &mut Context) -> Result<T> {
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

/// A text option. An encoding may also stand in the place of all options.
fn option(options: &Value, name: &str, vm: &mut Context) -> Result<Option<String>> {
    let value = if options.is_object() { vm.get(options, name)? } else { options.clone() };
    let is_given = value.is_string() && (options.is_object() || name == "encoding");
    is_given.then(|| Ok(vm.to_text(&value)?.to_lowercase())).transpose()
}

/// The most memory that `decode` takes beside the bytes: the text in Rust, and then as a string.
fn decoding_bytes(bytes: &[u8], encoding: &str) -> usize {
    // Text beyond ASCII is converted to UTF-16 and then copied, which takes four bytes for each unit.
    let bytes_per_byte = match encoding {
        "utf8" | "utf-8" if bytes.is_ascii() => 1,
        "utf8" | "utf-8" => match str::from_utf8(bytes) {
            Ok(text) => return text.encode_utf16().count().saturating_mul(4),
            Err(_) => 3 + 4,
        },
        "latin1" | "binary" if !bytes.is_ascii() => 2 + 3,
        "hex" | "base64" => 1 + 4,
        _ => 2,
    };
    bytes.len().saturating_mul(bytes_per_byte)
}

fn decode(bytes: &[u8], encoding: &str, vm: &mut Context) -> Result<Value> {
    vm.reserve_memory(decoding_bytes(bytes, encoding).saturating_add(bytes.len()))?;
    match encoding {
        "utf8" | "utf-8" => vm.string(&String::from_utf8_lossy(bytes)),
        "latin1" | "binary" => vm.string(&bytes.iter().copied().map(char::from).collect::<String>()),
        "ascii" => vm.string(&bytes.iter().map(|byte| char::from(byte & 0x7F)).collect::<String>()),
        "hex" | "base64" => {
            let array = vm.to_value(serde_bytes::Bytes::new(bytes))?;
            let method = vm.get(&array, if encoding == "hex" { "toHex" } else { "toBase64" })?;
            vm.call(&method, &array, &[])
        }
        _ => throw_coded("ERR_UNKNOWN_ENCODING", &format!("Unknown encoding: {encoding}"), vm),
    }
}

fn encode(data: &Value, encoding: Option<&str>, vm: &mut Context) -> Result<Vec<u8>> {
    match encoding.filter(|_| data.is_string()) {
        None | Some("utf8" | "utf-8") => bytes_argument(data, vm),
        Some("latin1" | "binary" | "ascii") => Ok(vm.to_text(data)?.encode_utf16().map(|unit| unit as u8).collect()),
        Some("hex") => bytes_argument(&call_global("Uint8Array.fromHex", std::slice::from_ref(data), vm)?, vm),
        Some("base64") => bytes_argument(&call_global("Uint8Array.fromBase64", std::slice::from_ref(data), vm)?, vm),
        Some(other) => throw_coded("ERR_UNKNOWN_ENCODING", &format!("Unknown encoding: {other}"), vm),
    }
}

/// A `Uint8Array` whose `toString` decodes it, as that of node's `Buffer` does.
fn buffer(host: &Host, bytes: &[u8], vm: &mut Context) -> Result<Value> {
    let array = vm.to_value(serde_bytes::Bytes::new(bytes))?;
    let prototype = host.once("buffer prototype", || {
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

fn read_file(host: &Host, call: &Call, vm: &mut Context) -> Result<Value> {
    let is_input = call.arg(0).as_number() == Some(0.0);
    let path = if is_input { "/dev/stdin".into() } else { text_argument(&call.arg(0), "path", vm)? };
    let file = Some(Path::new(&path)).filter(|_| path != "/dev/stdin");
    // Whoever is at the other end may be waiting for a prompt.
    if !file.is_some_and(Path::is_file) {
        host.streams.flush()?;
    }
    let outcome = read_all(file, vm)?;
    let bytes = checked(outcome, "open", &path, vm)?;
    match option(&call.arg(1), "encoding", vm)? {
        Some(encoding) => decode(&bytes, &encoding, vm),
        None => buffer(host, &bytes, vm),
    }
}

fn write_file(host: &Host, call: &Call, vm: &mut Context) -> Result<()> {
    let bytes = encode(&call.arg(1), option(&call.arg(2), "encoding", vm)?.as_deref(), vm)?;
    let path = match call.arg(0).as_number() {
        Some(1.0) => "/dev/stdout".into(),
        Some(2.0) => "/dev/stderr".into(),
        _ => text_argument(&call.arg(0), "path", vm)?,
    };
    let (mut options, flag) = (OpenOptions::new(), option(&call.arg(2), "flag", vm)?);
    match (path.as_str(), flag.as_deref()) {
        ("/dev/stdout", _) => return host.streams.write(Stream::Output, &bytes),
        ("/dev/stderr", _) => return host.streams.write(Stream::Error, &bytes),
        (_, None | Some("w" | "w+")) => options.write(true).create(true).truncate(true),
        (_, Some("a" | "a+")) => options.append(true).create(true),
        (_, Some("wx" | "ax")) => options.write(true).create_new(true),
        (_, Some(flag)) => return Err(Error::new(format!("writeFileSync does not support the flag '{flag}'"))),
    };
    let outcome = match Sink::special_file(Path::new(&path)).filter(|_| !flag.is_some_and(|flag| flag.ends_with('x'))) {
        Some(sink) => write_special(sink, &bytes, vm)?,
        None => options.open(&path).and_then(|mut file| file.write_all(&bytes)),
    };
    checked(outcome, "open", &path, vm)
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
    let mut names: Vec<String> = checked(listing, "scandir", &path, vm)?;
    names.sort();
    vm.to_value(&names)
}
