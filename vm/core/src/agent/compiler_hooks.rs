//! The hooks through which the compiler tier learns that what its code relies on has changed.
use super::Agent;
use crate::cells::{RawObject, ShapeId};
use crate::code::{Code, CodeData};

/// Why a function, or one of its instructions, runs slower than compiled code could.
pub struct Remark {
    /// The bytecode offset of the instruction, if it is about one.
    pub offset: Option<u32>,
    /// What the script calls that instruction.
    pub subject: String,
    pub predicate: String,
}

pub trait CompilerHooks {
    /// A function is about to run for the first time.
    fn prepared(&self, code: Code, agent: &Agent);
    /// The object with this identity hash is about to change the property, or without an atom its prototype.
    fn property_changes(&self, identity: u32, atom: Option<u32>, agent: &Agent);
    fn discard_all(&self, agent: &Agent);

    /// Lets go of all code and feedback, so that the next major collection does not count them.
    fn release_memory(&self, agent: &Agent);

    fn remarks(&self, code: &CodeData, agent: &Agent) -> Vec<Remark>;
    /// An instrument, a budget or the debugger has started or stopped.
    fn instruments_changed(&self, agent: &Agent);
    /// Visits the shapes that its code and its feedback name. They may have died.
    fn visit_shapes(&self, visit: &mut dyn FnMut(ShapeId));
    /// The memory of its code and its feedback.
    fn bytes(&self) -> usize;
    /// The memory of the code that is still valid.
    fn code_bytes(&self) -> usize;

    /// A collection has ended, and no shape has been made since.
    fn collected(&self, is_major: bool, agent: &Agent);
}

impl Agent {
    /// Tells the compiler tier, if the VM has one.
    #[inline]
    pub fn tell_compiler(&self, tell: impl FnOnce(&dyn CompilerHooks)) {
        if let Some(compiler) = self.compiler.get().filter(|_| cfg!(jit)) {
            tell(&**compiler);
        }
    }

    pub fn instruments_changed(&self) {
        self.tell_compiler(|compiler| compiler.instruments_changed(self));
    }

    pub fn discard_compiled_code(&self) {
        self.tell_compiler(|compiler| compiler.discard_all(self));
    }

    /// Discards the code that relies on an object's property, or without an atom on its prototype.
    pub fn discard_dependent_code(&self, object: RawObject, atom: Option<u32>) {
        if let Some(identity) = object.known_identity_hash() {
            self.tell_compiler(|compiler| compiler.property_changes(identity, atom, self));
        }
    }
}
