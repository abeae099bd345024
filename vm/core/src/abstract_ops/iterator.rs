//! The iteration protocol, from the consumer's side.
use crate::agent::{Agent, Completion, LimitedList, Safepoints, Throw, ValueList, price};
use crate::cells::{
    Accessor, ArgumentsObject, ArrayIteratorObject, ArrayObject, AsObject, Attributes, NativeFunction, Object,
    PlainObject, RawObject, TypedArrayObject, Vector, WrappedIteratorObject, names,
};
use crate::gc::{List, Raw, Value};
use crate::object::{
    ArgumentsOps, ArrayOps, CachedAccess, Calling, Conversions, Describing, FastCall, Instantiating, InternalMethods,
    PropertyAccess, Template, TypeChecks, TypedElements,
};
use crate::realm::Intrinsic;
use crate::upcalls::Vm;
use easy_ext::ext;

/// The longest array-like that is turned into a list.
const MOST_LISTED_ITEMS: u64 = 1 << 27;

/// What an iterator over a collection gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IterationKind {
    Keys,
    Values,
    Entries,
}

impl IterationKind {
    #[inline]
    pub fn from_field(field: u32) -> IterationKind {
        [IterationKind::Keys, IterationKind::Values, IterationKind::Entries][field as usize]
    }
}

static RESULT: Template = Template::new(
    Intrinsic::ObjectPrototype.builtin(),
    &[(names::value, Attributes::ALL), (names::done, Attributes::ALL)],
);

#[ext(IteratorResults)]
impl Agent {
    /// `{ value, done }`.
    pub fn iterator_result(&self, value: &Value, done: bool) -> Value {
        let result = PlainObject::new(&RESULT, self).object();
        result.fixed_slot(0).set(value.raw(self), self);
        result.fixed_slot(1).set(done.into(), self);
        self.root(result)
    }

    /// Converts the result of a `NativeStep` to an iterator result object.
    pub fn step_result(&self, step: Option<Value>) -> Value {
        self.iterator_result(step.as_ref().unwrap_or(Value::undefined_ref()), step.is_none())
    }

    /// The array, if iterating over it would do no more than read its length and its elements.
    pub fn plainly_iterable<'h>(&'h self, value: Raw<'h>) -> Option<ArrayObject<'h>> {
        let array = value.cast::<ArrayObject>()?;
        let values = self.load_through_cache(array.object(), names::symbol_iterator)?;
        let next = self.load_through_cache(self.intrinsic(Intrinsic::ArrayIteratorPrototype.builtin()), names::next)?;
        (self.is_intrinsic(values, Intrinsic::ArrayValues.builtin())
            && self.is_intrinsic(next, Intrinsic::ArrayIteratorNext.builtin()))
        .then_some(array)
    }
}

pub struct IteratorRecord {
    /// The iterator object, or the array itself if `index` is set.
    pub iterator: Value,
    pub next: Value,
    pub index: Option<u32>,
}

#[ext(WrappedIterator)]
impl<'h> WrappedIteratorObject<'h> {
    pub fn record(self, agent: &'h Agent) -> IteratorRecord {
        IteratorRecord { iterator: agent.root(self.iterator().get()), next: agent.root(self.next().get()), index: None }
    }
}

impl IteratorRecord {
    /// `GetIterator`. A plain array is iterated by index, without an iterator object.
    pub fn new(iterable: &Value, vm: &mut Vm) -> Completion<IteratorRecord> {
        if vm.plainly_iterable(iterable.raw(vm)).is_some() {
            return Ok(IteratorRecord { iterator: iterable.dup(vm), next: Value::undefined(), index: Some(0) });
        }
        IteratorRecord::with_iterator(iterable, vm)
    }

    /// `GetIterator`, always with an iterator object.
    pub fn with_iterator(iterable: &Value, vm: &mut Vm) -> Completion<IteratorRecord> {
        let method = if iterable.is_nullish() {
            Value::undefined()
        } else {
            iterable.get_property(names::symbol_iterator, vm)?
        };
        if !method.is_callable(vm) {
            return Err(vm.is_not(iterable, "iterable"));
        }
        IteratorRecord::from_method(iterable, &method, vm)
    }

    /// `GetIteratorFromMethod`.
    pub fn from_method(iterable: &Value, method: &Value, vm: &mut Vm) -> Completion<IteratorRecord> {
        let iterator = method.call(iterable, &[], vm)?;
        let iterator = iterator
            .as_object()
            .ok_or_else(|| vm.type_error("Result of the Symbol.iterator method is not an object"))?;
        IteratorRecord::direct(iterator, vm)
    }

    /// `GetIteratorDirect`.
    pub fn direct(iterator: &Object, vm: &mut Vm) -> Completion<IteratorRecord> {
        Ok(IteratorRecord { next: iterator.get(names::next, vm)?, iterator: iterator.dup(vm).into(), index: None })
    }

    /// `IteratorStepValue`. After `None` or an error the iterator is finished, and must not be closed.
    pub fn step(&mut self, vm: &mut Vm) -> Completion<Option<Value>> {
        vm.poll()?;
        let Some(index) = self.index else { return IteratorRecord::step_of(&self.iterator, &self.next, true, vm) };
        let array = self.iterator.raw(vm).expect::<ArrayObject>();
        if index >= array.length().get() {
            return Ok(None);
        }
        self.index = Some(index + 1);
        match array.elements().get().get(index as usize) {
            Raw::EMPTY => self.iterator.get_property(index, vm).map(Some),
            element => Ok(Some(vm.root(element))),
        }
    }

    /// One step of a real iterator. Without `reads_value`, the value is undefined.
    #[inline]
    pub fn step_of(iterator: &Value, next: &Value, reads_value: bool, vm: &mut Vm) -> Completion<Option<Value>> {
        vm.charge(price::ITERATOR_STEP, 1);
        let builtin = next.cast::<NativeFunction>(vm).filter(|&next| vm.is_in_current_realm(next));
        if let Some(step) = builtin.and_then(|next| next.native().get().step) {
            vm.check_stack()?;
            return step(iterator, vm);
        }
        let result = next.call(iterator, &[], vm)?;
        IteratorRecord::read_result(&result, reads_value, vm)
    }

    pub fn read_result(result: &Value, reads_value: bool, vm: &mut Vm) -> Completion<Option<Value>> {
        let result = IteratorRecord::require_result(result, vm)?;
        if result.get(names::done, vm)?.to_boolean(vm) {
            return Ok(None);
        }
        if reads_value { result.get(names::value, vm).map(Some) } else { Ok(Some(Value::undefined())) }
    }

    pub fn require_result<'v>(result: &'v Value, agent: &Agent) -> Completion<&'v Object> {
        result.as_object().ok_or_else(|| {
            agent.type_error(format!("Iterator result {} is not an object", agent.describe(result.raw(agent))))
        })
    }

    /// `IteratorClose` after a normal completion.
    pub fn close(&self, vm: &mut Vm) -> Completion<()> {
        let iterator = match self.index {
            None => self.iterator.dup(vm),
            Some(_)
                if vm.load_through_cache(vm.intrinsic(Intrinsic::ArrayIteratorPrototype.builtin()), names::return_)
                    == Some(Raw::UNDEFINED) =>
            {
                return Ok(());
            }
            Some(index) => {
                let kind = IterationKind::Values as u32;
                vm.root(ArrayIteratorObject::new(
                    Intrinsic::ArrayIteratorPrototype.builtin(),
                    self.iterator.cast(vm),
                    index.into(),
                    kind,
                    vm,
                ))
            }
        };
        if let Some(method) = iterator.get_method(names::return_, vm)? {
            IteratorRecord::require_result(&method.call(&iterator, &[], vm)?, vm)?;
        }
        Ok(())
    }

    /// `IteratorClose` after an exception. That exception is rethrown, whatever closing throws.
    pub fn close_after(&self, throw: Throw, vm: &mut Vm) -> Throw {
        let closed = vm.catch(throw).and_then(|exception| {
            self.close(vm).or_else(|ignored| vm.catch(ignored).map(drop))?;
            Ok(exception)
        });
        closed.map_or_else(|termination| termination, |exception| vm.throw(exception.raw(vm)))
    }

    /// Visits each remaining value, and closes the iterator if `visit` throws.
    pub fn for_each(&mut self, vm: &mut Vm, mut visit: impl FnMut(Value, &mut Vm) -> Completion<()>) -> Completion<()> {
        while let Some(value) = self.step(vm)? {
            vm.charge(price::VISITED_ELEMENT, 1);
            visit(value, vm).map_err(|throw| self.close_after(throw, vm))?;
        }
        Ok(())
    }

    /// Finishes the iterator and returns the values that it had left, if it is a built-in that can give them at once.
    #[inline]
    pub fn take_rest<'h>(&self, agent: &'h Agent) -> Completion<Option<List<'h>>> {
        let builtin = self.next.cast::<NativeFunction>(agent).filter(|&next| agent.is_in_current_realm(next));
        builtin.and_then(|next| next.native().get().rest).map_or(Ok(None), |rest| rest(self.iterator.raw(agent), agent))
    }

    /// `IteratorToList`.
    pub fn collect(&mut self, vm: &mut Vm) -> Completion<ValueList> {
        if let Some(items) = self.take_rest(vm)? {
            return Ok(ValueList::of(Vector::new(items, items.len() as u32, vm), vm));
        }
        let values = ValueList::new(vm);
        while let Some(value) = self.step(vm)? {
            vm.charge(price::VISITED_ELEMENT, 1);
            values.push(&value, vm)?;
        }
        Ok(values)
    }
}

/// A new list of an array-like's elements, if reading them and its length runs no script.
fn stored_items<'h>(object: RawObject<'h>, agent: &'h Agent) -> Completion<Option<List<'h>>> {
    if let Some(array) =
        object.cast::<ArrayObject>().filter(|it| it.is_simple(agent) && it.len() <= it.elements().get().len())
    {
        agent.reserve(8 * array.len())?;
        return Ok(Some(List::from_iter(
            array.elements().get().iter().take(array.len()).map(Raw::or_undefined),
            agent,
        )));
    }
    if let Some(elements) = object.cast::<ArgumentsObject>().and_then(|it| it.untouched_elements(agent)) {
        return elements.resized(0, elements.len(), agent).map(Some);
    }
    let has_own_length = |_: &TypedArrayObject| {
        let getter =
            agent.load_through_cache(object, names::length).and_then(Raw::cast::<Accessor>).map(|it| it.getter().get());
        getter
            .and_then(Raw::cast::<NativeFunction>)
            .is_some_and(|it| it.native().get().fast == FastCall::TypedArrayLength)
    };
    match object.cast::<TypedArrayObject>().filter(has_own_length) {
        Some(typed) if typed.len() <= MOST_LISTED_ITEMS as usize => typed.to_list(agent),
        _ => Ok(None),
    }
}

#[ext(IteratorToList)]
impl Value {
    /// `CreateListFromArrayLike`.
    pub fn to_list(&self, vm: &mut Vm) -> Completion<ValueList> {
        let object = self.as_object().ok_or_else(|| vm.type_error("CreateListFromArrayLike called on non-object"))?;
        if let Some(items) = stored_items(object.raw(vm), vm)? {
            vm.charge(price::SCANNED_ELEMENT, items.len());
            return Ok(ValueList::of(Vector::new(items, items.len() as u32, vm), vm));
        }
        let (length, values) = (object.length(vm)?, ValueList::new(vm));
        if length > MOST_LISTED_ITEMS {
            return Err(vm.range_error("Invalid array length"));
        }
        for index in 0..length {
            vm.charge(price::VISITED_ELEMENT, 2);
            values.push(&object.get(index, vm)?, vm)?;
            vm.poll()?;
        }
        Ok(values)
    }
}
