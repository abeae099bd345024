//! The accessors of a regular expression: its source and its flags.
use super::{PROTOTYPE, pristine, this_object};
use crate::agent::{Agent, Completion};
use crate::builtins::regexp::RegExpOps;
use crate::cells::{Key, Object, RawString, RegExpObject, Units, names};
use crate::gc::Value;
use crate::object::{Args, Conversions, Instantiating, InternalMethods, PropertySpec, Receiver};
use crate::string::{Ropes, StringBuilder, Strings};
use crate::upcalls::Vm;
use easy_ext::ext;
use pellucid_lang::regexp::Flags;

macro_rules! declare_flags {
    ($($getter:literal, $key:ident, $flag:ident;)*) => {
        /// In the order that `flags` reads them.
        pub const FLAG_PROPERTIES: &[(Key, Flags)] = &[$((names::$key, Flags::$flag),)*];
        /// The getters for `FLAG_PROPERTIES` in the same order, and then the getter of `flags`.
        pub static FLAG_GETTERS: [PropertySpec; FLAG_PROPERTIES.len() + 1] = [
            $(PropertySpec::getter($getter, |this, _, vm| has_flag(this, Flags::$flag, vm)),)*
            PropertySpec::getter("get flags", flags),
        ];
    };
}

declare_flags! {
    "get hasIndices", has_indices, HAS_INDICES;
    "get global", global, GLOBAL;
    "get ignoreCase", ignore_case, IGNORE_CASE;
    "get multiline", multiline, MULTILINE;
    "get dotAll", dot_all, DOT_ALL;
    "get unicode", unicode, UNICODE;
    "get unicodeSets", unicode_sets, UNICODE_SETS;
    "get sticky", sticky, STICKY;
}

/// The receiver as a regular expression, or `None` for `RegExp.prototype`, which the getters also accept.
fn this_regexp<'h>(this: &Value, agent: &'h Agent) -> Completion<Option<RegExpObject<'h>>> {
    if agent.is_intrinsic(this.raw(agent), &PROTOTYPE) { Ok(None) } else { this.receiver(agent).map(Some) }
}

fn has_flag(this: &Value, flag: Flags, agent: &Agent) -> Completion {
    Ok(this_regexp(this, agent)?.map_or(Value::undefined(), |regexp| regexp.pattern_flags().has(flag).into()))
}

fn flags(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    let (regexp, mut flags) = (this_object(this, vm)?, Flags::default());
    match pristine::with_usual_shape(this, vm).filter(|&regexp| pristine::has_original_methods(regexp, vm)) {
        Some(regexp) => flags = regexp.pattern_flags(),
        None => {
            for &(key, flag) in FLAG_PROPERTIES {
                flags = flags.with(flag, regexp.get(key, vm)?.to_boolean(vm));
            }
        }
    }
    let mut letters = [0; FLAG_PROPERTIES.len()];
    let count = letters.iter_mut().zip(flags.letters()).map(|(place, letter)| *place = letter).count();
    Ok(vm.root(vm.string_of(Units::Latin1(&letters[..count]))))
}

/// The flags whose letters occur in a text, which may hold anything else as well.
pub fn flags_in(letters: Units) -> Flags {
    let known = letters.iter().filter_map(|unit| Flags::from_letter(char::from_u32(unit.into())?));
    known.fold(Flags::default(), |flags, flag| flags.with(flag, true))
}

/// The flags that an object's `flags` property names.
pub fn flags_of(regexp: &Object, vm: &mut Vm) -> Completion<Flags> {
    match regexp.cast::<RegExpObject>(vm) {
        Some(regexp) if pristine::has_original_flags(regexp, vm) => Ok(regexp.pattern_flags()),
        _ => Ok(flags_in(regexp.get(names::flags, vm)?.to_js_string(vm)?.raw(vm).units(vm))),
    }
}

#[ext(EscapedSource)]
impl<'h> RegExpObject<'h> {
    /// `EscapeRegExpPattern`: the source as it would be written in a literal.
    pub fn escaped_source(self, agent: &'h Agent) -> Completion<RawString<'h>> {
        let may_need_escape = |unit: u16| matches!(unit, 0x0A | 0x0D | 0x2F | 0x2028 | 0x2029);
        if self.source().len() > 0 && !self.source().units(agent).iter().any(may_need_escape) {
            return Ok(self.source());
        }
        let (mut text, mut is_escaped, mut is_in_class) = (StringBuilder::new(), false, false);
        for unit in self.source().units(agent).iter() {
            let escape = match unit {
                0x0A => Some("n"),
                0x0D => Some("r"),
                0x2028 => Some("u2028"),
                0x2029 => Some("u2029"),
                _ => (unit == u16::from(b'/') && !is_in_class).then_some("/"),
            };
            match escape {
                Some(escape) if is_escaped => text.push_str(escape),
                Some(escape) => ["\\", escape].into_iter().for_each(|part| text.push_str(part)),
                None => text.push_unit(unit),
            }
            if !is_escaped {
                is_in_class = unit == u16::from(b'[') || is_in_class && unit != u16::from(b']');
            }
            is_escaped = !is_escaped && unit == u16::from(b'\\');
        }
        if text.len() == 0 { Ok(agent.string("(?:)")) } else { text.finish(agent) }
    }
}

pub fn source(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    Ok(vm.root(this_regexp(this, vm)?.map_or_else(|| Ok(vm.string("(?:)")), |regexp| regexp.escaped_source(vm))?))
}

pub fn to_string(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    let (regexp, mut text) = (this_object(this, vm)?, StringBuilder::new());
    for part in [names::source, names::flags] {
        text.push_str("/");
        text.push_string(regexp.get(part, vm)?.to_js_string(vm)?.raw(vm), vm)?;
    }
    Ok(vm.root(text.finish(vm)?))
}
