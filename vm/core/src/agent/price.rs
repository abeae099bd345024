//! The prices of the built-ins' work, in nanoseconds on the machine of docs/performance.md. Those of instructions are in
//! `interpreter/metering.rs`.
//!
//! `benches/cost.js` compares them with the CPU time. A release that changes any must raise `COST_MODEL`.

/// Costs are added up in grains, so that cheap work need not be rounded to a whole unit.
pub const GRAINS_PER_UNIT: u64 = 256;

#[derive(Clone, Copy)]
pub struct Price(u32);

impl Price {
    pub const fn of(nanoseconds: f64) -> Price {
        Price((nanoseconds * GRAINS_PER_UNIT as f64) as u32)
    }

    #[inline(always)]
    pub const fn grains(self) -> u64 {
        self.0 as u64
    }
}

/// One unit, for work that its caller has priced.
pub const UNIT: Price = Price::of(1.0);

/// A byte that is copied, filled, compared or searched with vector instructions.
pub const BULK_BYTE: Price = Price::of(0.02);
/// A byte of new memory, with its first filling.
pub const NEW_BYTE: Price = Price::of(0.04);
/// A byte or a code unit that a tight loop looks at.
pub const SCANNED_UNIT: Price = Price::of(0.6);
/// A code unit of a text that is looked up in a cache.
pub const HASHED_UNIT: Price = Price::of(0.3);
/// A character that is decoded, mapped and appended.
pub const CONVERTED_CHARACTER: Price = Price::of(6.0);

/// A byte of text or data, and an item or a property, that is converted to or from the host's types.
pub const EXCHANGED_BYTE: Price = Price::of(0.15);
pub const EXCHANGED_ITEM: Price = Price::of(20.0);

/// An element that is copied to a new array.
pub const COPIED_ELEMENT: Price = Price::of(0.38);
/// An element that moves within its array.
pub const MOVED_ELEMENT: Price = Price::of(0.125);
/// An element that a tight loop tests or writes.
pub const SCANNED_ELEMENT: Price = Price::of(0.9);
/// An element whose bits alone are compared.
pub const COMPARED_WORD: Price = Price::of(0.5);
pub const SCANNED_STRING: Price = Price::of(4.5);
/// An element that is read or written by the general steps of the specification.
pub const VISITED_ELEMENT: Price = Price::of(7.0);
pub const ITERATOR_STEP: Price = Price::of(12.0);
pub const COMPARISON: Price = Price::of(12.0);
/// A collation that takes more than the table for ASCII. It covers two strings with `SHORT_COLLATION` units together.
pub const COLLATION: Price = Price::of(90.0);
pub const SHORT_COLLATION: usize = 64;
pub const NUMERIC_COMPARISON: Price = Price::of(0.7);

/// A string or other small value that is made for a result.
pub const PIECE: Price = Price::of(16.0);
pub const JOINED_PIECE: Price = Price::of(7.0);
pub const INTEGER_TEXT: Price = Price::of(14.0);
pub const DOUBLE_TEXT: Price = Price::of(60.0);

pub const LISTED_KEY: Price = Price::of(5.0);
/// A property that is read and added to an object with few of them, and to one with many.
pub const COPIED_PROPERTY: Price = Price::of(10.0);
pub const COPIED_DICTIONARY_ENTRY: Price = Price::of(20.0);
pub const FEW_PROPERTIES: usize = 64;
/// A key that is handled by the general steps of the specification.
pub const VISITED_KEY: Price = Price::of(35.0);
pub const TABLE_INSERTION: Price = Price::of(20.0);
pub const COPIED_TABLE_ENTRY: Price = Price::of(8.0);

pub const PARSED_VALUE: Price = Price::of(25.0);
pub const WRITTEN_VALUE: Price = Price::of(30.0);
pub const CLONED_VALUE: Price = Price::of(70.0);
pub const INSPECTED_VALUE: Price = Price::of(300.0);

pub const MATCH_STEP: Price = Price::of(0.5);
/// A unit of a pattern whose syntax is checked, and of one that is compiled.
pub const CHECKED_PATTERN_UNIT: Price = Price::of(10.0);
pub const PATTERN_UNIT: Price = Price::of(70.0);
/// A byte of a compiled pattern's classes beyond what its source spells out, as for `\p{L}`, and one whose case is folded.
pub const CLASS_BYTE: Price = Price::of(4.0);
pub const FOLDED_CLASS_BYTE: Price = Price::of(14.0);
pub const PATTERN_LOOKUP_UNIT: Price = Price::of(1.5);

pub const SMALL_BIGINT: Price = Price::of(25.0);
/// A digit of 64 bits in an operand, and a product of two.
pub const BIGINT_DIGIT: Price = Price::of(2.5);
pub const BIGINT_PRODUCT: Price = Price::of(1.0);

pub const JOB: Price = Price::of(32.0);
pub const TRACED_FRAME: Price = Price::of(50.0);
pub const DESCRIBED_FRAME: Price = Price::of(350.0);
pub const PROXY_TRAP: Price = Price::of(75.0);
/// A byte of source, which is paid for once in its script and again in each function around it that runs.
pub const COMPILED_BYTE: Price = Price::of(20.0);
pub const COMPILED_FUNCTION: Price = Price::of(2500.0);

/// The price of calling a built-in, apart from what it charges for the size of its work.
pub fn of_call(owner: &str, name: &str) -> Price {
    let owner = owner.trim_end_matches(".prototype");
    Price::of(match (owner, name) {
        (_, "toLocaleString" | "toLocaleDateString" | "toLocaleTimeString") => 2000.0,
        (_, "localeCompare") => 30.0,
        ("Array", "splice") => 60.0,
        ("Array", "slice" | "concat" | "join" | "from") => 35.0,
        ("Intl", _) => 600.0,
        _ if owner.starts_with("Intl") => 380.0,
        _ if owner.starts_with("Temporal") => 300.0,
        (_, "Date" | "now") => 50.0,
        ("Date", "parse") => 200.0,
        ("Date", _) if name.starts_with("to") => 330.0,
        ("Number", "toFixed" | "toPrecision" | "toExponential") => 90.0,
        (_, "parseFloat" | "parseInt") => 35.0,
        _ if name.ends_with("Error") && name != "isError" => 150.0,
        (_, "Map" | "Set" | "WeakMap" | "WeakSet" | "Symbol" | "Proxy" | "Promise" | "bind") => 50.0,
        ("Promise", _) | ("JSON", _) | ("Object", "create" | "setPrototypeOf" | "freeze" | "seal") => 60.0,
        ("Object" | "Reflect", "defineProperty" | "getOwnPropertyDescriptor") => 100.0,
        (_, "structuredClone" | "setTimeout" | "setInterval" | "setImmediate") => 200.0,
        (_, "ArrayBuffer") => 100.0,
        _ if name.ends_with("Array") && name.contains(|letter: char| letter.is_ascii_digit()) => 100.0,
        ("RegExp" | "String", "replace" | "replaceAll" | "match" | "matchAll" | "split") => 60.0,
        ("console", _) => 150.0,
        _ => 16.0,
    })
}
