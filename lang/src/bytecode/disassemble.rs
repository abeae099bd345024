//! A readable listing of compiled code.
use super::{Body, CaptureSource, Code, Constant, Function, Literal, Opcode, Shown, Text};
use crate::span::LineIndex;

/// Lists a function and then, in source order, the functions inside it.
pub fn disassemble(function: &Function, source: &str) -> String {
    let lines = LineIndex::new(source);
    let mut listing = Vec::new();
    let mut pending = vec![function];
    while let Some(function) = pending.pop() {
        let (info, line) = (&function.info, lines.line(function.info.position));
        let mode = if info.is_strict { ", strict" } else { "" };
        listing.push(format!("function {} ({:?}{mode}) at line {line}", title(function), info.kind));
        for (index, capture) in info.captures.iter().enumerate() {
            let source = match capture.source {
                CaptureSource::Register(register) => format!("r{}", register.0),
                CaptureSource::Outer(index) => format!("capture {index}"),
                CaptureSource::Overflow(list, index) => format!("r{}[{index}]", list.0),
            };
            listing.push(format!("  capture {index}: {} from {source}", capture.name));
        }
        match &function.body {
            Body::Deferred(_) => listing.push("  not compiled yet".to_owned()),
            Body::Compiled(code) => {
                list_code(code, &lines, &mut listing);
                pending.extend(code.constants.iter().rev().filter_map(|constant| match constant {
                    Constant::Function(inner) => Some(&**inner),
                    _ => None,
                }));
            }
        }
        listing.push(String::new());
    }
    listing.join("\n")
}

fn title(Function { info, .. }: &Function) -> String {
    let own = Some(info.name.to_string()).filter(|name| !name.is_empty());
    let name = own.or(info.inferred_name.as_ref().map(Text::to_string)).unwrap_or_else(|| "(anonymous)".to_owned());
    info.class_name.as_ref().map_or(name.clone(), |class| format!("{class}.{name}"))
}

fn list_code(code: &Code, lines: &LineIndex, listing: &mut Vec<String>) {
    listing.push(format!("  registers: {}, cleared: {}", code.register_count, code.cleared_registers));
    let mut positions = code.positions.iter().peekable();
    let (mut offset, mut line) = (0, 0);
    while offset < code.units.len() {
        let mut margin = String::new();
        if let Some(position) = positions.next_if(|position| position.offset as usize <= offset)
            && std::mem::replace(&mut line, lines.line(position.source)) != line
        {
            margin = format!("{line}:");
        }
        let opcode = Opcode::from_unit(code.units[offset]);
        let instruction = format!("{opcode:?} {}", operands(code, opcode, offset));
        listing.push(format!("{margin:>6} {offset:>5}  {}", instruction.trim_end()));
        offset += opcode.units();
    }
    for handler in &code.handlers {
        let (start, end, target) = (handler.start, handler.end, handler.target);
        listing.push(format!("  handler: {start}..{end} -> {target}, in r{}", handler.exception.0));
    }
}

fn operands(code: &Code, opcode: Opcode, offset: usize) -> String {
    let mut start = offset + 1;
    let shown = opcode.operands().iter().filter_map(|operand| {
        let units = &code.units[start..];
        start += operand.units;
        match (operand.show)(units) {
            Shown::Text(text) => Some(text),
            Shown::Constant(index) => Some(describe(&code.constants[index.0 as usize])),
            Shown::Target(distance) => Some(format!("-> {}", offset as i64 + i64::from(distance.0))),
            Shown::Hidden => None,
        }
    });
    join(shown)
}

fn join(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn quoted(text: &Text) -> String {
    format!("{:?}", text.to_string())
}

fn describe(constant: &Constant) -> String {
    match constant {
        Constant::String(text) => quoted(text),
        Constant::BigInt { digits, radix: 10 } => format!("{digits}n"),
        Constant::BigInt { digits, radix } => format!("{digits}n in base {radix}"),
        Constant::Function(function) => format!("function {}", title(function)),
        Constant::RegExp { pattern, flags } => format!("/{pattern}/{flags}"),
        Constant::Template(parts) => format!("template [{}]", join(parts.iter().map(|(_, raw)| quoted(raw)))),
        Constant::Keys(keys) => format!("{{{}}}", join(keys.iter().map(Text::to_string))),
        Constant::Array(items) => format!("[{}]", join(items.iter().map(describe_literal))),
        Constant::Globals(all) => {
            let groups = [&all.variables, &all.functions, &all.block_functions, &all.lets, &all.constants];
            format!("{{{}}}", join(groups.into_iter().flatten().map(Text::to_string)))
        }
        Constant::EvalSite(site) => {
            format!("scope {{{}}}", join(site.captures.iter().map(|capture| capture.name.to_string())))
        }
    }
}

fn describe_literal(literal: &Literal) -> String {
    match literal {
        Literal::Hole => String::new(),
        Literal::Null => "null".to_owned(),
        Literal::Boolean(value) => value.to_string(),
        Literal::Number(value) => value.to_string(),
        Literal::String(text) => quoted(text),
    }
}
