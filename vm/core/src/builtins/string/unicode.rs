//! The methods that work on code points: case, normalisation and well-formedness.
use super::this_string;
use crate::agent::{Agent, Completion, price};
use crate::builtins::intl;
use crate::cells::{RawString, Units, widen, with_units};
use crate::gc::Value;
use crate::object::{Args, Conversions, PropertySpec};
use crate::string::{Ropes, StringBuilder, Strings};
use crate::upcalls::Vm;
use pellucid_lang::unicode::{self, Form, Normalizer, StableUnits};
use std::sync::LazyLock;

pub static METHODS: &[PropertySpec] = &[
    PropertySpec::method("isWellFormed", 0, is_well_formed),
    PropertySpec::method("normalize", 0, normalize),
    PropertySpec::method("toLocaleLowerCase", 0, intl::to_locale_lower_case),
    PropertySpec::method("toLocaleUpperCase", 0, intl::to_locale_upper_case),
    PropertySpec::method("toLowerCase", 0, to_lower_case),
    PropertySpec::method("toUpperCase", 0, to_upper_case),
    PropertySpec::method("toWellFormed", 0, to_well_formed),
];

/// The code point that starts at an index, which may be a lone surrogate, and the index after it.
#[inline]
pub fn code_point_at(text: Units, index: usize) -> Option<(u32, usize)> {
    let first = u32::from(text.get(index)?);
    if let 0xD800..0xDC00 = first
        && let Some(second @ 0xDC00..0xE000) = text.get(index + 1)
    {
        return Some((0x10000 + ((first & 0x3FF) << 10 | u32::from(second & 0x3FF)), index + 2));
    }
    Some((first, index + 1))
}

/// The text's characters. A lone surrogate is an `Err`.
pub fn code_points(text: Units) -> impl Iterator<Item = Result<char, u16>> {
    char::decode_utf16(text.iter()).map(|decoded| decoded.map_err(|error| error.unpaired_surrogate()))
}

fn append(characters: impl Iterator<Item = char>, output: &mut StringBuilder, agent: &Agent) -> Completion<()> {
    for character in characters {
        agent.charge(price::CONVERTED_CHARACTER, 2);
        output.push_code_point(character.into());
        output.check(agent)?;
        agent.poll_without_collecting()?;
    }
    Ok(())
}

/// The other case of each character from Latin to Armenian, or `NOT_SIMPLE` if that is not always one code unit.
type SimpleCases = [u16; 0x590];
const NOT_SIMPLE: u16 = u16::MAX;

fn simple_cases<I: ExactSizeIterator<Item = char>>(map: fn(char) -> I) -> Box<SimpleCases> {
    Box::new(std::array::from_fn(|point| {
        let mapped = char::from_u32(point as u32).filter(|&letter| letter != 'Σ').map(map);
        let only = mapped.filter(|mapped| mapped.len() == 1).and_then(|mut mapped| mapped.next());
        only.and_then(|only| u16::try_from(only).ok()).unwrap_or(NOT_SIMPLE)
    }))
}

/// Replaces each character, and keeps lone surrogates. `map` gets those that `simple` lacks, with their index.
fn map_characters<I: Iterator<Item = char>>(
    text: Units,
    simple: &SimpleCases,
    map: impl Fn(char, usize) -> I,
    agent: &Agent,
) -> Completion {
    let (mut output, mut index, mut run) = (StringBuilder::new(), 0, [0; 256]);
    while let Some((point, next)) = code_point_at(text, index) {
        let count = with_units!(text.slice(index..text.len()), |units| {
            let cases = units.iter().map_while(|&unit| simple.get(usize::from(unit)).filter(|&&it| it != NOT_SIMPLE));
            run.iter_mut().zip(cases).map(|(place, &case)| *place = case).count()
        });
        match char::from_u32(point) {
            _ if count != 0 => {
                agent.charge(price::SCANNED_UNIT, count + count / 2);
                output.push(Units::Utf16(&run[..count]), agent)?;
                agent.poll_without_collecting()?;
            }
            Some(character) => append(map(character, index), &mut output, agent)?,
            None => output.push_code_point(point),
        }
        index = if count == 0 { next } else { index + count };
    }
    Ok(agent.root(output.finish(agent)?))
}

fn map_bytes<'h>(string: RawString<'h>, bytes: &[u8], map: impl Fn(u8) -> u8, agent: &'h Agent) -> Value {
    agent.charge(price::NEW_BYTE, 2 * bytes.len());
    let fill = |target: &mut [u8]| target.iter_mut().zip(bytes).for_each(|(to, &byte)| *to = map(byte));
    agent.root(match bytes {
        _ if bytes.iter().all(|&byte| map(byte) == byte) => string,
        &[only] => agent.unit_string(map(only).into()),
        _ => RawString::flat(bytes.len(), fill, agent),
    })
}

/// Whether the sigma at this index ends a word, and so has the final form in lower case.
fn is_final_sigma(text: Units, index: usize) -> bool {
    fn meets_cased(mut points: impl Iterator<Item = u32>) -> bool {
        let judge = |point: u32| match char::from_u32(point) {
            // These need no table, and are what a sigma usually stands between.
            Some('A'..='Z' | 'a'..='z' | 'Α'..='Ρ' | 'Σ'..='ώ') => Some(true),
            None | Some(' ' | ',' | '\n') => Some(false),
            Some(other) => (!unicode::is_case_ignorable(other)).then(|| unicode::is_cased(other)),
        };
        points.find_map(judge).unwrap_or(false)
    }
    let is_second_half = |at: usize| at > 0 && code_point_at(text, at - 1).is_some_and(|(_, end)| end > at);
    let point = |at: usize| code_point_at(text, at).filter(|_| !is_second_half(at)).map(|(point, _)| point);
    meets_cased((0..index).rev().filter_map(point)) && !meets_cased((index + 1..text.len()).filter_map(point))
}

pub fn to_lower_case(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    let string = this_string(this, vm)?.raw(vm);
    let text = string.units(vm);
    if let Units::Latin1(bytes) = text {
        let is_upper = |byte| matches!(byte, b'A'..=b'Z' | 0xC0..=0xD6 | 0xD8..=0xDE);
        return Ok(map_bytes(string, bytes, |byte| byte | u8::from(is_upper(byte)) << 5, vm));
    }
    let lower = |letter, index| if letter == 'Σ' && is_final_sigma(text, index) { 'ς' } else { letter }.to_lowercase();
    static LOWER: LazyLock<Box<SimpleCases>> = LazyLock::new(|| simple_cases(char::to_lowercase));
    map_characters(text, &LOWER, lower, vm)
}

pub fn to_upper_case(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    static UPPER: LazyLock<Box<SimpleCases>> = LazyLock::new(|| simple_cases(char::to_uppercase));
    let string = this_string(this, vm)?.raw(vm);
    match string.units(vm) {
        Units::Latin1(bytes) if bytes.is_ascii() => Ok(map_bytes(string, bytes, |byte| byte.to_ascii_uppercase(), vm)),
        text => map_characters(text, &UPPER, |character, _| character.to_uppercase(), vm),
    }
}

/// Reserves scratch memory for the normaliser, which buffers each run of combining marks in order to sort it.
fn reserve_for_marks(text: Units, agent: &Agent) -> Completion<()> {
    const BYTES_PER_MARK: usize = 48;
    if text.len() * BYTES_PER_MARK < Agent::LARGE_SCRATCH {
        return Ok(());
    }
    agent.charge(price::CONVERTED_CHARACTER, text.len());
    let mut run = 0;
    code_points(text).try_for_each(|point| {
        run = if point.is_ok_and(unicode::is_combining) { run + 1 } else { 0 };
        agent.reserve_scratch(run * BYTES_PER_MARK).and_then(|()| agent.poll_without_collecting())
    })
}

fn normalize(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let string = this_string(this, vm)?;
    let form = if args[0].is_undefined() {
        Form::Nfc
    } else {
        let name = args[0].to_js_string(vm)?.raw(vm).units(vm);
        let forms = [("NFC", Form::Nfc), ("NFD", Form::Nfd), ("NFKC", Form::Nfkc), ("NFKD", Form::Nfkd)];
        let named = forms.into_iter().find(|(known, _)| name == Units::Latin1(known.as_bytes()));
        named.ok_or_else(|| vm.range_error("The normalization form should be one of NFC, NFD, NFKC, NFKD."))?.1
    };
    let text = string.raw(vm).units(vm);
    if matches!(text, Units::Latin1(bytes) if form == Form::Nfc || bytes.is_ascii()) {
        return Ok(string.into());
    }
    reserve_for_marks(text, vm)?;
    Ok(normalized(text, form, vm)?.map_or(string.into(), |changed| vm.root(changed)))
}

/// Copies the runs of stable units, and normalises the rest. Returns `None` if all of the text is stable.
fn normalized<'h>(text: Units, form: Form, agent: &'h Agent) -> Completion<Option<RawString<'h>>> {
    let (stable, mut normalizer, mut output, mut index) =
        (StableUnits::of(form), Normalizer::new(form), StringBuilder::new(), 0);
    agent.charge(price::SCANNED_UNIT, text.len());
    while index < text.len() {
        let run = with_units!(text.slice(index..text.len()), |units| units
            .iter()
            .take_while(|&&unit| stable.has(widen(unit)))
            .count());
        if run == text.len() {
            return Ok(None);
        }
        // The last unit of a run may combine with what follows.
        let copied = if form.composes() && index + run < text.len() { run.saturating_sub(1) } else { run };
        if run > 0 {
            normalizer.flush(&mut |part| output.push_code_point(part.into()));
            output.push(text.slice(index..index + copied), agent)?;
            index += copied;
        }
        for _ in copied..=run {
            let Some((point, next)) = code_point_at(text, index) else { break };
            let emit = &mut |part: char| output.push_code_point(part.into());
            match char::from_u32(point) {
                Some(character) => normalizer.push(character, emit),
                None => {
                    normalizer.flush(emit);
                    output.push_code_point(point);
                }
            }
            index = next;
        }
        agent.charge(price::CONVERTED_CHARACTER, 6);
        output.check(agent)?;
        agent.poll_without_collecting()?;
    }
    normalizer.flush(&mut |part| output.push_code_point(part.into()));
    output.finish(agent).map(Some)
}

fn has_lone_surrogate(text: Units) -> bool {
    let has_surrogate = |units: &[u16]| units.iter().fold(false, |found, unit| found | (unit & 0xF800 == 0xD800));
    matches!(text, Units::Utf16(units) if has_surrogate(units)) && code_points(text).any(|point| point.is_err())
}

fn is_well_formed(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    Ok((!has_lone_surrogate(this_string(this, vm)?.raw(vm).units(vm))).into())
}

fn to_well_formed(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    let string = this_string(this, vm)?;
    let (text, mut output) = (string.raw(vm).units(vm), StringBuilder::new());
    if !has_lone_surrogate(text) {
        return Ok(string.into());
    }
    append(code_points(text).map(|point| point.unwrap_or(char::REPLACEMENT_CHARACTER)), &mut output, vm)?;
    Ok(vm.root(output.finish(vm)?))
}
