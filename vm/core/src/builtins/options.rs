//! Reading the options that some built-ins take.
use crate::agent::{Agent, Completion};
use crate::cells::{RawString, Units};
use crate::gc::Value;
use crate::object::{Describing, InternalMethods, Keys, TypeChecks};
use crate::string::Ropes;
use crate::upcalls::Vm;
use easy_ext::ext;

#[ext(OptionsBag)]
impl Value {
    /// Reads a property of an options object. If the object is undefined, so is the result.
    pub fn option(&self, name: &str, vm: &mut Vm) -> Completion {
        if self.is_undefined() { Ok(Value::undefined()) } else { self.require_object(vm)?.get(&vm.key(name), vm) }
    }

    /// Reads an option that must be one of `words`, as in `word_among`.
    pub fn option_among<T: Copy>(&self, name: &str, words: &[(&str, T)], vm: &mut Vm) -> Completion<T> {
        self.option(name, vm)?.word_among(name, words, vm)
    }

    /// Looks this string up in `words`, or throws a `TypeError`. Undefined selects the first entry.
    pub fn word_among<T: Copy>(&self, name: &str, words: &[(&str, T)], agent: &Agent) -> Completion<T> {
        let text = self.cast::<RawString>(agent).map(|text| text.units(agent));
        let chosen = words.iter().find(|(word, _)| self.is_undefined() || text == Some(Units::Latin1(word.as_bytes())));
        chosen.map(|(_, meaning)| *meaning).ok_or_else(|| agent.is_not(self, &format!("a valid {name} option")))
    }
}
