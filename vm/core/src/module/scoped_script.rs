//! Runs scripts that have their own scope. As in a module, their top-level variables stay alive and appear in heap
//! snapshots.
use crate::agent::Completion;
use crate::cells::VariableBox;
use crate::code::{Closure, Script};
use crate::gc::{List, Raw, Value};
use crate::object::{Calling, Functions};
use crate::upcalls::Vm;
use easy_ext::ext;
use pellucid_lang::bytecode::Function;
use std::rc::Rc;

pub(super) struct ScriptScope {
    pub url: Rc<str>,
    /// A `List` with a box for each top-level variable.
    pub cells: Value,
    /// The `Code` whose captures name the boxes.
    pub code: Value,
}

#[ext(ScopedScripts)]
impl Vm {
    /// Calls a function from `compile_scoped_script`. Its variables live until another script of the same name runs.
    pub fn run_scoped_script(
        &mut self,
        function: Function,
        script: &Rc<Script>,
        this: &Value,
        args: &[&Value],
    ) -> Completion {
        let boxes = (0..function.info().captures.len()).map(|_| VariableBox::new(Raw::EMPTY, self).raw());
        let (cells, code) = (List::from_iter(boxes, self), self.new_code(function, script));
        let closure = self.root(Closure::new(code, |index| cells.get(index), self));
        let scope = ScriptScope { url: Rc::clone(&script.url), cells: self.root(cells), code: self.root(code) };
        self.modules.get().script_scopes.borrow_mut().insert(Rc::clone(&script.url), scope);
        closure.call(this, args, self)
    }
}
