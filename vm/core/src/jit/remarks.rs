//! What a profile says about a hot function that is not compiled, or whose code is slow or keeps exiting.
use super::Compiler;
use super::feedback::{Function, Refusal, seen};
use super::record::MAX_COUNTED_SHAPES;
use super::types::Type;
use crate::agent::{Agent, Remark};
use crate::code::CodeData;
use pellucid_lang::bytecode::Opcode;

/// Code that has been discarded this often is worth a remark.
const MANY_DISCARDS: u32 = 6;
const MAX_QUOTED_BYTES: usize = 60;

/// The name or the chain of properties at an instruction, such as `a.b`.
fn spelling(code: &CodeData, offset: u32) -> Option<String> {
    let (before, after) = code.script.source.split_at_checked(code.source_offset(offset) as usize)?;
    let is_part = |it: char| it.is_alphanumeric() || "_$#".contains(it);
    let before = &before[before.trim_end_matches(|it| is_part(it) || it == '.').len()..];
    let name = after.strip_prefix('.').unwrap_or(after);
    let text = format!("{before}{}", &after[..after.len() - name.trim_start_matches(is_part).len()]);
    let quoted = text.strip_prefix('.').map_or_else(|| format!("`{text}`"), |name| format!("the property `{name}`"));
    (1..=MAX_QUOTED_BYTES).contains(&text.len()).then_some(quoted)
}

fn names_of(types: Type) -> String {
    let all = [
        (Type::NUMBER, "numbers"),
        (Type::STRING, "strings"),
        (Type::BOOLEAN, "booleans"),
        (Type::UNDEFINED, "undefined"),
        (Type::NULL, "null"),
        (Type::BIGINT, "BigInts"),
        (Type::SYMBOL, "symbols"),
        (Type::OBJECT, "objects"),
    ];
    let names: Vec<&str> = all.into_iter().filter(|it| types.may_be(it.0)).map(|it| it.1).collect();
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

fn subject(function: &Function, code: &CodeData, index: usize) -> String {
    use Opcode::*;
    let bytecode = &function.bytecode;
    let spelled = || spelling(code, bytecode.offset(index) as u32);
    match bytecode.opcode(index) {
        GetProperty | GetLength | SetProperty | DefineProperty => spelled().unwrap_or_else(|| "a property".into()),
        _ if bytecode.keyed(index).is_some() => "an access by index or key".into(),
        _ if bytecode.call(index).is_some() => {
            spelled().map_or_else(|| "a call".into(), |name| format!("the call of {name}"))
        }
        _ if bytecode.operation(index).is_some() => "an operator".into(),
        _ if bytecode.compare(index).is_some() => "a comparison".into(),
        _ => "an expression".into(),
    }
}

/// Why an instruction has no code of its own, if the script could change that.
fn slowness(function: &Function, index: usize, agent: &Agent) -> Option<String> {
    let (bytecode, feedback) = (&function.bytecode, function.sites[index].feedback.get());
    let operands = feedback.types[0] | feedback.types[1];
    if let Some((_, shapes)) =
        function.crowded.borrow().iter().find(|it| it.0 == index && feedback.has(seen::MANY_SHAPES))
    {
        let or_more = if shapes.len() == MAX_COUNTED_SHAPES { " or more" } else { "" };
        return Some(format!("has seen {}{or_more} shapes", shapes.len()));
    }
    let is_mixed = |types: Type| types.may_be(Type::NUMBER) && !types.is_only(Type::NUMBER | Type::ODDBALL);
    if bytecode.operation(index).is_some()
        && operands.may_be(Type::NUMBER)
        && !feedback.types[..2].contains(&Type::STRING)
    {
        return is_mixed(operands).then(|| format!("has seen {}", names_of(operands)));
    }
    if let Some(keyed) = bytecode.keyed(index).filter(|_| feedback.types[1] == Type::INT) {
        let (objects, is_outside) = (feedback.types[0], feedback.has(seen::OUT_OF_BOUNDS));
        if objects.may_be(Type::ARRAY | Type::STRING)
            && (keyed.is_store || is_outside)
            && !agent.caches.holes_are_plain.get()
        {
            return Some("is slow because the prototype of arrays, strings or objects has had an element".into());
        }
        if is_outside && objects.may_be(Type::ARGUMENTS) {
            return Some("reaches outside `arguments`".into());
        }
        if is_outside && objects == Type::OTHER_OBJECT {
            return Some("uses an object whose integer keys are absent or far apart, or one that is a proxy".into());
        }
    }
    feedback.has(seen::FAILED_GUESS).then(|| match bytecode.keyed(index) {
        Some(_) => "keeps meeting a negative index, a gap, or an array that is sparse or frozen".into(),
        None => "keeps meeting a case that compiled code leaves to the interpreter".into(),
    })
}

impl Compiler {
    pub(super) fn remarks_on(&self, code: &CodeData, agent: &Agent) -> Vec<Remark> {
        let about_function = |predicate: String| Remark { offset: None, subject: String::new(), predicate };
        let obstacle = match self.function_of(code) {
            _ if self.is_refused_memory.get() => "the system refuses executable memory",
            _ if agent.meter.budget_left().is_some() => "nothing is while there is a budget",
            _ if agent.stack.is_tracing() => "nothing is while calls are traced",
            _ if self.is_suspended.get() => "nothing is while the debugger has a breakpoint",
            _ if !self.has_memory_to_spare(agent) && code.tier.started_entry.get() == 0 => {
                "the heap limit leaves no room for its code"
            }
            _ if code.tier.is_too_large.get() => "it is too large; split it, or move its hot loop into a function",
            Some(function) => return Compiler::remarks_on_warm(&function, code, about_function, agent),
            None => return Vec::new(),
        };
        vec![about_function(format!("is not compiled: {obstacle}"))]
    }

    fn remarks_on_warm(
        function: &Function,
        code: &CodeData,
        about_function: impl Fn(String) -> Remark,
        agent: &Agent,
    ) -> Vec<Remark> {
        let at = |index: usize, predicate: String| Remark {
            offset: Some(function.bytecode.offset(index) as u32),
            subject: subject(function, code, index),
            predicate,
        };
        let mut remarks: Vec<Remark> =
            (0..function.sites.len()).filter_map(|index| Some(at(index, slowness(function, index, agent)?))).collect();
        let discards = function.discards.get();
        if function.refusal.get() == Some(Refusal::TooLarge) {
            remarks.push(about_function(
                "is not compiled: it is too large; split it, or move its hot loop into a function".into(),
            ));
        } else if discards >= MANY_DISCARDS {
            let ending = if function.refusal.get().is_some() { ", and now stays in the interpreter" } else { "" };
            let cause = match function.exits.borrow().iter().max_by_key(|it| it.1) {
                Some(&(index, count)) => {
                    let line = code
                        .script
                        .original_place(code.script.locate(code.source_offset(function.bytecode.offset(index) as u32)))
                        .1
                        .line;
                    format!(
                        "its code exited {count} times at {} on line {line}, which met new kinds of values",
                        subject(function, code, index)
                    )
                }
                None => {
                    "it kept reaching code that had not run before, or the methods that it calls kept changing".into()
                }
            };
            remarks.push(about_function(format!("was compiled {discards} times{ending}: {cause}")));
        }
        remarks
    }
}
