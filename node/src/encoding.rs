//! Converts between bytes and strings in node's encodings, such as `utf8`, `latin1` and `hex`.

use crate::binding::{bytes_argument, call_global, throw_coded};
use pellucid_core::{Context, Result, Value};

/// An upper bound on the memory that `decode` needs besides its input, for a Rust string and its copy in the heap.
fn decoding_bytes(bytes: &[u8], encoding: &str) -> usize {
    // Non-ASCII text is converted to UTF-16 and then copied into the heap, so each code unit takes four bytes.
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

pub fn decode(bytes: &[u8], encoding: &str, vm: &mut Context) -> Result<Value> {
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

/// Only a string is encoded. A typed array gives its bytes, whatever `encoding` is.
pub fn encode(data: &Value, encoding: Option<&str>, vm: &mut Context) -> Result<Vec<u8>> {
    match encoding.filter(|_| data.is_string()) {
        None | Some("utf8" | "utf-8") => bytes_argument(data, vm),
        Some("latin1" | "binary" | "ascii") => Ok(vm.to_text(data)?.encode_utf16().map(|unit| unit as u8).collect()),
        Some("hex") => bytes_argument(&call_global("Uint8Array.fromHex", std::slice::from_ref(data), vm)?, vm),
        Some("base64") => bytes_argument(&call_global("Uint8Array.fromBase64", std::slice::from_ref(data), vm)?, vm),
        Some(other) => throw_coded("ERR_UNKNOWN_ENCODING", &format!("Unknown encoding: {other}"), vm),
    }
}
