//! `localeCompare` without locale data: base letters decide first, then accents, then case.
use super::{code_points, this_string};
use crate::agent::{Agent, Completion};
use crate::cells::{AsObject, Units};
use crate::gc::Value;
use crate::object::{Args, Conversions, InternalMethods, Keys};
use crate::string::Ropes;
use crate::upcalls::Vm;
use icu_normalizer::DecomposingNormalizerBorrowed as Decomposer;
use icu_properties::props::{CanonicalCombiningClass, EnumeratedProperty};
use std::cmp::Ordering;

/// These sort first, in this order. Other symbols follow, then digits, then letters.
const PUNCTUATION: &[u8] = b"\t\n\x0B\x0C\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
/// The common accents in their order: acute, grave, breve, circumflex, caron, ring, diaeresis and so on.
const ACCENTS: &str =
    "\u{301}\u{300}\u{306}\u{302}\u{30C}\u{30A}\u{308}\u{30B}\u{303}\u{307}\u{338}\u{327}\u{328}\u{304}";
const SYMBOLS: u32 = 1 << 21;
const DIGITS: u32 = 2 << 21;
/// With the `numeric` option a run of digits is led by this plus its length.
const NUMBER: u32 = DIGITS + 0x80;
const LETTERS: u32 = 1 << 30;

const ASCII_WEIGHTS: [u32; 128] = {
    let (mut weights, mut index) = ([0; 128], 0);
    while index < weights.len() {
        let byte = index as u8;
        let class = if byte.is_ascii_alphabetic() { LETTERS } else { SYMBOLS << byte.is_ascii_digit() as u32 };
        weights[index] = class + byte.to_ascii_lowercase() as u32;
        index += 1;
    }
    index = 0;
    while index < PUNCTUATION.len() {
        weights[PUNCTUATION[index] as usize] = index as u32;
        index += 1;
    }
    weights
};

#[derive(Clone, Copy)]
struct Options {
    is_numeric: bool,
    weighs_accents: bool,
    weighs_case: bool,
}

impl Options {
    fn read(options: &Value, vm: &mut Vm) -> Completion<Options> {
        let Some(options) = options.as_object() else {
            return Ok(Options { is_numeric: false, weighs_accents: true, weighs_case: true });
        };
        let is_numeric = options.get(&vm.key("numeric"), vm)?.to_boolean(vm);
        let sensitivity = options.get(&vm.key("sensitivity"), vm)?;
        let sensitivity = (!sensitivity.is_undefined()).then(|| sensitivity.to_rust_string(vm)).transpose()?;
        let (weighs_accents, weighs_case) = match sensitivity.as_deref() {
            Some("base") => (false, false),
            Some("accent") => (true, false),
            Some("case") => (false, true),
            Some("variant") | None => (true, true),
            Some(_) => return Err(vm.range_error("The sensitivity should be one of base, accent, case, variant.")),
        };
        Ok(Options { is_numeric, weighs_accents, weighs_case })
    }
}

/// The fields compare in order.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct SortKey {
    bases: Vec<u32>,
    /// A 0 for each base, followed by its accents.
    accents: Vec<u32>,
    capitals: Vec<bool>,
}

impl SortKey {
    fn new(text: Units, options: Options, agent: &Agent) -> Completion<SortKey> {
        agent.reserve(text.len() * 16)?;
        let characters = code_points(text).map(|point| point.unwrap_or(char::REPLACEMENT_CHARACTER));
        // Where the weight that leads the current run of digits lies.
        let (mut key, mut number) = (SortKey::default(), None);
        for character in Decomposer::new_nfd().normalize_iter(characters) {
            agent.poll_without_collecting()?;
            if options.is_numeric && character.is_ascii_digit() {
                let lead = *number.get_or_insert(key.bases.len());
                if lead == key.bases.len() {
                    key.bases.push(NUMBER);
                }
                if character != '0' || key.bases[lead] > NUMBER {
                    key.bases[lead] += 1;
                    key.bases.push(character.into());
                }
                continue;
            }
            number = None;
            for lower in character.to_lowercase() {
                match spelled_out(lower) {
                    Some(parts) => parts.chars().for_each(|part| key.push(part, lower != character, options)),
                    None => key.push(lower, lower != character, options),
                }
            }
        }
        Ok(key)
    }

    fn push(&mut self, character: char, is_capital: bool, options: Options) {
        let point = u32::from(character);
        if CanonicalCombiningClass::for_char(character) != CanonicalCombiningClass::NotReordered {
            let rank = ACCENTS.chars().position(|accent| accent == character).map_or(point, |rank| rank as u32 + 1);
            return self.accents.extend(options.weighs_accents.then_some(rank));
        }
        let other = || point + if character.is_alphanumeric() { LETTERS } else { SYMBOLS };
        self.bases.push(ASCII_WEIGHTS.get(point as usize).copied().unwrap_or_else(other));
        self.accents.push(0);
        self.capitals.push(is_capital && options.weighs_case);
    }
}

/// Latin letters that sort as variants of others, though Unicode does not decompose them.
fn spelled_out(letter: char) -> Option<&'static str> {
    Some(match letter {
        'ß' => "s\u{338}s",
        'æ' => "a\u{338}e",
        'œ' => "o\u{338}e",
        'ø' => "o\u{338}",
        'đ' | 'ð' => "d\u{338}",
        'ł' => "l\u{338}",
        _ => return None,
    })
}

fn compare_ascii(a: &[u8], b: &[u8], weighs_case: bool) -> Ordering {
    let weight = |byte: &u8| ASCII_WEIGHTS[usize::from(*byte)];
    // Strings of the same letters differ only in case, and capitals have the lower codes.
    a.iter().map(weight).cmp(b.iter().map(weight)).then_with(|| if weighs_case { b.cmp(a) } else { Ordering::Equal })
}

pub fn locale_compare(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (a, b, options) = (this_string(this, vm)?, args[0].to_js_string(vm)?, Options::read(&args[2], vm)?);
    let order = match (a.raw(vm).units(vm), b.raw(vm).units(vm)) {
        (Units::Latin1(a), Units::Latin1(b)) if !options.is_numeric && a.is_ascii() && b.is_ascii() => {
            compare_ascii(a, b, options.weighs_case)
        }
        (a, b) => SortKey::new(a, options, vm)?.cmp(&SortKey::new(b, options, vm)?),
    };
    Ok((order as i32).into())
}
