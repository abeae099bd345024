//! Generators and `GeneratorFunction`. <https://tc39.es/ecma262/#sec-generator-objects>
use super::function::hidden_constructor;
use super::{function, iterator};
use crate::abstract_ops::{IteratorRecord, IteratorResults};
use crate::agent::Completion;
use crate::cells::{Attributes, GeneratorObject};
use crate::code::{Coroutine, CoroutineState, Resumption};
use crate::gc::Value;
use crate::interpreter::resume;
use crate::object::{Builtin, Native, PropertySpec, Receiver};
use crate::upcalls::Vm;

static FUNCTION: Builtin = hidden_constructor!("GeneratorFunction", "function*", FUNCTION_PROTOTYPE);

pub static FUNCTION_PROTOTYPE: Builtin = Builtin::object(
    "GeneratorFunction.prototype",
    &[&[
        PropertySpec::Object("prototype", &PROTOTYPE, Attributes::CONFIGURABLE),
        PropertySpec::Object("constructor", &FUNCTION, Attributes::CONFIGURABLE),
        PropertySpec::tag("GeneratorFunction"),
    ]],
)
.inheriting(&function::PROTOTYPE);

pub static PROTOTYPE: Builtin = Builtin::object(
    "Generator.prototype",
    &[&[
        PropertySpec::Object("constructor", &FUNCTION_PROTOTYPE, Attributes::CONFIGURABLE),
        PropertySpec::Method(Native {
            step: Some(step),
            ..Native::new("next", 1, |this, args, vm| answer(this, Resumption::Next, &args[0], vm))
        }),
        PropertySpec::method("return", 1, |this, args, vm| answer(this, Resumption::Return, &args[0], vm)),
        PropertySpec::method("throw", 1, |this, args, vm| answer(this, Resumption::Throw, &args[0], vm)),
        PropertySpec::tag("Generator"),
    ]],
)
.inheriting(&iterator::PROTOTYPE);

/// Resumes the generator, and returns its value and the state in which it stopped.
#[inline]
fn run(generator: &Value, how: Resumption, value: &Value, vm: &mut Vm) -> Completion<(Value, CoroutineState)> {
    let coroutine = generator.receiver::<GeneratorObject>(vm)?.coroutine().get();
    match (coroutine.expect::<Coroutine>().status(), how) {
        (CoroutineState::Running, _) => Err(vm.type_error("Generator is already running")),
        (CoroutineState::Done, Resumption::Next) => Ok((Value::undefined(), CoroutineState::Done)),
        (CoroutineState::Done, Resumption::Return) => Ok((value.dup(vm), CoroutineState::Done)),
        (CoroutineState::Done, Resumption::Throw) => Err(vm.throw(value.raw(vm))),
        _ => {
            let coroutine = vm.root(coroutine);
            let result = resume(&coroutine, how, value, vm)?;
            Ok((result, coroutine.raw(vm).expect::<Coroutine>().status()))
        }
    }
}

fn answer(generator: &Value, how: Resumption, value: &Value, vm: &mut Vm) -> Completion {
    Ok(match run(generator, how, value, vm)? {
        (result, CoroutineState::Delegated) => result,
        (value, state) => vm.iterator_result(&value, matches!(state, CoroutineState::Done)),
    })
}

fn step(generator: &Value, vm: &mut Vm) -> Completion<Option<Value>> {
    match run(generator, Resumption::Next, &Value::undefined(), vm)? {
        (_, CoroutineState::Done) => Ok(None),
        (result, CoroutineState::Delegated) => IteratorRecord::read_result(&result, true, vm),
        (value, _) => Ok(Some(value)),
    }
}
