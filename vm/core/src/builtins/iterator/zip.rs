//! `Iterator.zip` and `Iterator.zipKeyed`. <https://tc39.es/proposal-joint-iteration/>
use super::helpers::Operation;
use super::{flattenable, helpers};
use crate::abstract_ops::IteratorRecord;
use crate::agent::{Agent, Completion, Safepoints, ValueList, VectorOps};
use crate::builtins::OptionsBag;
use crate::cells::{ArrayObject, Object, PlainObject, RawObject, Zip, ZipInput};
use crate::gc::{Raw, Value};
use crate::object::{Args, ArrayOps, InternalMethods, KeyConversions, Keys, ListedKeys, NamedProperties, TypeChecks};
use crate::upcalls::Vm;

/// What happens when one input ends before the others.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Shortest,
    Longest,
    Strict,
}

const MODES: &[(&str, Mode)] = &[("shortest", Mode::Shortest), ("longest", Mode::Longest), ("strict", Mode::Strict)];

/// A rooted `Zip`.
pub struct Inputs(pub Value);

impl Inputs {
    fn raw<'h>(&self, agent: &'h Agent) -> Zip<'h> {
        self.0.raw(agent).expect()
    }

    fn len(&self, agent: &Agent) -> usize {
        self.raw(agent).inputs().get().len()
    }

    fn get<'h>(&self, index: usize, agent: &'h Agent) -> ZipInput<'h> {
        self.raw(agent).inputs().get().get(index).expect()
    }

    fn add(&self, source: &Value, key: &Value, vm: &mut Vm) -> Completion<()> {
        let record = flattenable(source.require_object(vm)?, vm)?;
        let input = ZipInput::new(record.iterator.raw(vm), record.next.raw(vm), Raw::UNDEFINED, key.raw(vm), vm);
        self.raw(vm).inputs().get().push(input.raw(), vm)
    }

    /// Takes an input's iterator, unless it has ended. The input counts as ended until the iterator is put back.
    fn take(&self, index: usize, agent: &Agent) -> Option<IteratorRecord> {
        let input = self.get(index, agent);
        let record = helpers::record(input.iterator().get(), input.next().get(), agent);
        input.iterator().set(Raw::UNDEFINED, agent);
        record.iterator.is_object().then_some(record)
    }

    fn step(&self, index: usize, reads_value: bool, vm: &mut Vm) -> Completion<Option<Value>> {
        vm.poll()?;
        let Some(record) = self.take(index, vm) else { return Ok(None) };
        let value = IteratorRecord::step_of(&record.iterator, &record.next, reads_value, vm)?;
        Ok(value.inspect(|_| self.get(index, vm).iterator().set(record.iterator.raw(vm), vm)))
    }

    /// `IteratorCloseAll`: the first exception wins.
    pub fn close(&self, outcome: Completion<()>, vm: &mut Vm) -> Completion<()> {
        (0..self.len(vm)).rev().fold(outcome, |outcome, index| match (self.take(index, vm), outcome) {
            (Some(record), Ok(())) => record.close(vm),
            (Some(record), Err(throw)) => Err(record.close_after(throw, vm)),
            (None, outcome) => outcome,
        })
    }

    /// Runs `work`, and closes the inputs if it throws.
    fn guard(&self, vm: &mut Vm, work: impl FnOnce(&mut Vm) -> Completion<()>) -> Completion<()> {
        work(vm).or_else(|throw| self.close(Err(throw), vm))
    }

    /// The next value or the padding of each input, or `None` at the end.
    fn read_row(&self, vm: &mut Vm) -> Completion<Option<ValueList>> {
        let (mode, row, mut has_value) = (MODES[self.raw(vm).mode().get() as usize].1, ValueList::new(vm), false);
        for index in 0..self.len(vm) {
            let value = self.step(index, true, vm)?;
            has_value |= value.is_some();
            match (value, mode) {
                (Some(value), _) => row.push(&value, vm)?,
                (None, Mode::Longest) => row.raw(vm).push(self.get(index, vm).padding().get(), vm)?,
                (None, Mode::Shortest) => return Ok(None),
                (None, Mode::Strict) => return self.require_all_ended(has_value, vm).map(|()| None),
            }
        }
        Ok(has_value.then_some(row))
    }

    fn require_all_ended(&self, mut has_value: bool, vm: &mut Vm) -> Completion<()> {
        for index in 1..self.len(vm) {
            has_value = has_value || self.step(index, false, vm)?.is_some();
        }
        if has_value { Err(vm.type_error("The zipped iterators have different lengths")) } else { Ok(()) }
    }

    pub fn next(&self, vm: &mut Vm) -> Completion<Option<Value>> {
        let row = match self.read_row(vm) {
            Ok(Some(row)) => row,
            ending => return self.close(ending.map(drop), vm).map(|()| None),
        };
        if !self.raw(vm).is_keyed().get() {
            return Ok(Some(vm.root(ArrayObject::from_values(row, vm))));
        }
        let result = PlainObject::new(None::<RawObject>, vm).object();
        for (index, value) in row.raw(vm).iter().enumerate() {
            result.add_computed(vm.listed_key(self.get(index, vm).key().get()), value, vm)?;
        }
        Ok(Some(vm.root(result)))
    }
}

/// Reads the options, and returns an empty list of inputs and the padding object, if any.
fn begin(args: &Args, is_keyed: bool, vm: &mut Vm) -> Completion<(Inputs, Option<Object>)> {
    args[0].require_object(vm)?;
    let mode = args[1].option_among("mode", MODES, vm)?;
    let padding = if mode == Mode::Longest { args[1].option("padding", vm)? } else { Value::undefined() };
    let padding = if padding.is_undefined() { None } else { Some(padding.require_object(vm)?.dup(vm)) };
    Ok((Inputs(vm.root(Zip::new(ValueList::new(vm).raw(vm), mode as u32, is_keyed, vm))), padding))
}

pub fn zip(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (inputs, padding) = begin(args, false, vm)?;
    inputs.guard(vm, |vm| {
        IteratorRecord::new(&args[0], vm)?
            .for_each(vm, |source, vm| inputs.guard(vm, |vm| inputs.add(&source, &Value::undefined(), vm)))?;
        let Some(padding) = padding else { return Ok(()) };
        let mut padding = IteratorRecord::new(&padding, vm)?;
        for index in 0..inputs.len(vm) {
            let Some(value) = padding.step(vm)? else { return Ok(()) };
            inputs.get(index, vm).padding().set(value.raw(vm), vm);
        }
        padding.close(vm)
    })?;
    Ok(helpers::create(Operation::Zip, None, inputs.0.raw(vm), vm))
}

pub fn zip_keyed(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let ((inputs, padding), sources) = (begin(args, true, vm)?, args[0].require_object(vm)?);
    inputs.guard(vm, |vm| {
        sources.own_keys(vm)?.for_each_key(vm, |key, vm| {
            let is_listed = sources.own_is_enumerable(key, vm)? == Some(true);
            let source = if is_listed { sources.get(key, vm)? } else { Value::undefined() };
            if source.is_undefined() { Ok(()) } else { inputs.add(&source, &vm.root(key.to_listed(vm)), vm) }
        })?;
        let Some(padding) = padding else { return Ok(()) };
        (0..inputs.len(vm)).try_for_each(|index| {
            let value = padding.get(&vm.listed_key(inputs.get(index, vm).key().get()).root(vm), vm)?;
            inputs.get(index, vm).padding().set(value.raw(vm), vm);
            vm.poll()
        })
    })?;
    Ok(helpers::create(Operation::Zip, None, inputs.0.raw(vm), vm))
}
