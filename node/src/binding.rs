//! Helpers for functions that scripts call: defining them, reading their arguments, and throwing node's errors.

use pellucid_core::{Call, Context, Result, Value};

pub fn add_method(
    object: &Value,
    name: &str,
    vm: &mut Context,
    body: impl Fn(&mut Context, &Call) -> Result<Value> + 'static,
) -> Result<()> {
    let function = vm.function(name, body)?;
    vm.set(object, name, &function)
}

pub fn add_text(object: &Value, name: &str, text: &str, vm: &mut Context) -> Result<()> {
    let text = vm.string(text)?;
    vm.set(object, name, &text)
}

/// Calls the function at a dotted path from the global object, such as `Object.create`.
pub fn call_global(path: &str, args: &[Value], vm: &mut Context) -> Result<Value> {
    let function = path.split('.').try_fold(vm.global(), |object, name| vm.get(&object, name))?;
    vm.call(&function, &Value::undefined(), args)
}

/// Throws an error whose `code` is one of node's. The code decides the error's class, as it does in node.
pub fn throw_coded<T>(code: &str, message: &str, vm: &mut Context) -> Result<T> {
    let class = match code {
        "ERR_INVALID_ARG_TYPE"
        | "ERR_INVALID_ARG_VALUE"
        | "ERR_INVALID_FILE_URL_HOST"
        | "ERR_INVALID_MODULE_SPECIFIER"
        | "ERR_PACKAGE_IMPORT_NOT_DEFINED" => "TypeError",
        _ => "Error",
    };
    let message = vm.string(message)?;
    let error = call_global(class, &[message], vm)?;
    add_text(&error, "code", code, vm)?;
    vm.throw(&error)
}

/// Reads a string argument. Any other type throws instead of being converted.
pub fn text_argument(value: &Value, name: &str, vm: &mut Context) -> Result<String> {
    if value.is_string() {
        return vm.to_text(value);
    }
    throw_coded("ERR_INVALID_ARG_TYPE", &format!("The \"{name}\" argument must be a string"), vm)
}

/// Reads a string as UTF-8, or copies the bytes of a typed array.
pub fn bytes_argument(value: &Value, vm: &mut Context) -> Result<Vec<u8>> {
    if value.is_string() {
        Ok(vm.to_text(value)?.into())
    } else {
        Ok(vm.read::<serde_bytes::ByteBuf>(value)?.into_vec())
    }
}
