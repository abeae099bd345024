//! `RegExp.escape`.
use crate::agent::Completion;
use crate::builtins::string::code_points;
use crate::cells::AsString;
use crate::gc::Value;
use crate::object::{Args, Describing, is_white_space};
use crate::string::{Ropes, StringBuilder};
use crate::upcalls::Vm;

pub fn escape(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let text = args[0].as_string().ok_or_else(|| vm.is_not(&args[0], "a string"))?;
    let mut escaped = StringBuilder::new();
    for (index, point) in code_points(text.raw(vm).units(vm)).enumerate() {
        let code = point.map_or_else(u32::from, u32::from);
        match point {
            Ok(syntax) if r"^$\.*+?()[]{}|/".contains(syntax) => escaped.push_str(&format!("\\{syntax}")),
            Ok('\t'..='\r') => escaped.push_str([r"\t", r"\n", r"\v", r"\f", r"\r"][code as usize - 9]),
            Ok(character) if !needs_code(character, index == 0) => escaped.push_code_point(code),
            _ if code <= 0xFF => escaped.push_str(&format!("\\x{code:02x}")),
            _ => escaped.push_str(&format!("\\u{code:04x}")),
        }
        escaped.check(vm)?;
        vm.poll_without_collecting()?;
    }
    Ok(vm.root(escaped.finish(vm)?))
}

/// Whether the character needs a numeric escape. A leading letter or digit does, since it could extend an escape before
/// it.
fn needs_code(character: char, is_first: bool) -> bool {
    is_first && character.is_ascii_alphanumeric()
        || ",-=<>#&!%:;@~'`\"".contains(character)
        || u16::try_from(character).is_ok_and(is_white_space)
}
