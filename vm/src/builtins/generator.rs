use crate::runtime::Builtin;

pub static PROTOTYPE: Builtin = Builtin::object("Generator.prototype", &[]);
pub static FUNCTION_PROTOTYPE: Builtin = Builtin::object("GeneratorFunction.prototype", &[]);
