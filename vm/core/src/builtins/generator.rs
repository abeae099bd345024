//! Generators and `GeneratorFunction`. <https://tc39.es/ecma262/#sec-generator-objects>
use super::function::{self, hidden_constructor};
use super::iterator;
use crate::heap::{Coroutine, GeneratorObject, Value};
use crate::interpreter::{CoroutineState, Resumption};
use crate::object::{Attributes, Native};
use crate::runtime::{Builtin, IteratorRecord, Js, Row, Vm};

static FUNCTION: Builtin = hidden_constructor!("GeneratorFunction", "function*", FUNCTION_PROTOTYPE);

pub static FUNCTION_PROTOTYPE: Builtin = Builtin::object(
    "GeneratorFunction.prototype",
    &[&[
        Row::Object("prototype", &PROTOTYPE, Attributes::CONFIGURABLE),
        Row::Object("constructor", &FUNCTION, Attributes::CONFIGURABLE),
        Row::tag("GeneratorFunction"),
    ]],
)
.inheriting(&function::PROTOTYPE);

pub static PROTOTYPE: Builtin = Builtin::object(
    "Generator.prototype",
    &[&[
        Row::Object("constructor", &FUNCTION_PROTOTYPE, Attributes::CONFIGURABLE),
        Row::Method(Native {
            step: Some(step),
            ..Native::new("next", 1, |this, args, vm| answer(this, Resumption::Next, &args[0], vm))
        }),
        Row::method("return", 1, |this, args, vm| answer(this, Resumption::Return, &args[0], vm)),
        Row::method("throw", 1, |this, args, vm| answer(this, Resumption::Throw, &args[0], vm)),
        Row::tag("Generator"),
    ]],
)
.inheriting(&iterator::PROTOTYPE);

/// Runs the generator until it stops, and gives its value and why it stopped.
#[inline]
fn run(generator: &Value, how: Resumption, value: &Value, vm: &mut Vm) -> Js<(Value, CoroutineState)> {
    let coroutine = generator.receiver::<GeneratorObject>(vm)?.coroutine().get();
    match (coroutine.status(), how) {
        (CoroutineState::Running, _) => Err(vm.type_error("Generator is already running")),
        (CoroutineState::Done, Resumption::Next) => Ok((Value::undefined(), CoroutineState::Done)),
        (CoroutineState::Done, Resumption::Return) => Ok((value.dup(vm), CoroutineState::Done)),
        (CoroutineState::Done, Resumption::Throw) => Err(vm.throw(value.raw(vm))),
        _ => {
            let coroutine = vm.root(coroutine);
            let result = vm.resume(&coroutine, how, value)?;
            Ok((result, coroutine.raw(vm).expect::<Coroutine>().status()))
        }
    }
}

fn answer(generator: &Value, how: Resumption, value: &Value, vm: &mut Vm) -> Js {
    Ok(match run(generator, how, value, vm)? {
        (result, CoroutineState::Delegated) => result,
        (value, state) => vm.iterator_result(&value, matches!(state, CoroutineState::Done)),
    })
}

fn step(generator: &Value, vm: &mut Vm) -> Js<Option<Value>> {
    match run(generator, Resumption::Next, &Value::undefined(), vm)? {
        (_, CoroutineState::Done) => Ok(None),
        (result, CoroutineState::Delegated) => IteratorRecord::read_result(&result, true, vm),
        (value, _) => Ok(Some(value)),
    }
}
