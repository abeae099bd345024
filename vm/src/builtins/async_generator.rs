use crate::heap::{Object, Value};
use crate::interpreter::Resumption;
use crate::runtime::{Builtin, IteratorRecord, Js, Vm};

pub static PROTOTYPE: Builtin = Builtin::object("AsyncGenerator.prototype", &[]);
pub static FUNCTION_PROTOTYPE: Builtin = Builtin::object("AsyncGeneratorFunction.prototype", &[]);

/// Resumes the generator's body with `Vm::resume`, and answers its requests with what comes of that.
pub fn resume(_: &Object, _: Resumption, _: &Value, vm: &mut Vm) -> Js<()> {
    Err(vm.type_error("Async generators are not supported"))
}

/// `CreateAsyncFromSyncIterator`.
pub fn iterator_from_sync(_: IteratorRecord, vm: &mut Vm) -> Js<IteratorRecord> {
    Err(vm.type_error("Async iteration is not supported"))
}
