use super::do_nothing;
use crate::object::Native;
use crate::runtime::{Builtin, operators};

pub static PROTOTYPE: Builtin = Builtin::function(Native::new("", 0, do_nothing), &[])
    .named("Function.prototype")
    .inheriting(&super::object::PROTOTYPE);
pub static HAS_INSTANCE: Builtin = Builtin::function(
    Native::new("@@hasInstance", 1, |this, args, vm| Ok(operators::ordinary_has_instance(this, &args[0], vm)?.into())),
    &[],
);
pub static THROW_TYPE_ERROR: Builtin =
    Builtin::function(Native::new("", 0, |_, _, vm| Err(vm.type_error("Restricted property"))), &[]);
