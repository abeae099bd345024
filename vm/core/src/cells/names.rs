//! The property keys that the engine itself uses, as constants. `Agent::key` makes any other.
#![allow(non_upper_case_globals)]
use super::Key;

macro_rules! declare_names {
    (@text $name:ident) => { stringify!($name) };
    (@text $name:ident $text:literal) => { $text };
    ($list:ident, $first:expr, $key:path; $($name:ident $(= $text:literal)?,)*) => {
        pub const $list: &[&str] = &[$(declare_names!(@text $name $($text)?),)*];
        $(pub const $name: Key<'static> = $key($first + position($list, declare_names!(@text $name $($text)?)));)*
    };
}

const fn position(list: &[&str], text: &str) -> u32 {
    const fn same(a: &[u8], b: &[u8]) -> bool {
        match (a, b) {
            ([x, a @ ..], [y, b @ ..]) => *x == *y && same(a, b),
            _ => a.is_empty() && b.is_empty(),
        }
    }
    let mut found = 0;
    while !same(list[found].as_bytes(), text.as_bytes()) {
        found += 1;
    }
    found as u32
}

/// Atom 0 means none, and the Latin-1 characters come next, so no name here is one character long.
pub const FIRST_NAME: u32 = 257;
pub const FIRST_SYMBOL: u32 = FIRST_NAME + NAMES.len() as u32;
pub const FIRST_DYNAMIC: u32 = FIRST_SYMBOL + SYMBOLS.len() as u32;

declare_names! { NAMES, FIRST_NAME, Key::name;
    add,
    apply,
    arguments,
    bigint,
    boolean,
bound = "bound ",
    callee,
    caller,
    cause,
    configurable,
    construct,
    constructor,
    default,
    define_property = "defineProperty",
    delete_property = "deleteProperty",
    done,
    dot_all = "dotAll",
    empty = "",
    enumerable,
    exec,
    false_ = "false",
    flags,
    fulfilled,
    function,
    get,
    get_own_property_descriptor = "getOwnPropertyDescriptor",
    get_prototype_of = "getPrototypeOf",
    global,
    groups,
    has,
    has_indices = "hasIndices",
    ignore_case = "ignoreCase",
    index,
    indices,
    input,
    is_extensible = "isExtensible",
    join,
    last_index = "lastIndex",
    length,
    message,
    multiline,
    name,
    next,
    null,
    number,
    object,
    own_keys = "ownKeys",
    prevent_extensions = "preventExtensions",
    promise,
    prototype,
    raw,
    reason,
    reject,
    rejected,
    resolve,
    raw_json = "rawJSON",
    return_ = "return",
    set,
    set_prototype_of = "setPrototypeOf",
    source,
    stack,
    stack_trace_limit = "stackTraceLimit",
    status,
    sticky,
    string,
    symbol,
    then,
    throw,
    to_iso_string = "toISOString",
    to_json = "toJSON",
    to_string = "toString",
    true_ = "true",
    undefined,
    unicode,
    unicode_sets = "unicodeSets",
    value,
    value_of = "valueOf",
    writable,
}

declare_names! { SYMBOLS, FIRST_SYMBOL, Key::symbol;
    symbol_async_dispose = "asyncDispose",
    symbol_async_iterator = "asyncIterator",
    symbol_dispose = "dispose",
    symbol_has_instance = "hasInstance",
    symbol_is_concat_spreadable = "isConcatSpreadable",
    symbol_iterator = "iterator",
    symbol_match = "match",
    symbol_match_all = "matchAll",
    symbol_replace = "replace",
    symbol_search = "search",
    symbol_species = "species",
    symbol_split = "split",
    symbol_to_primitive = "toPrimitive",
    symbol_to_string_tag = "toStringTag",
    symbol_unscopables = "unscopables",
}
