//! `structuredClone`. Objects wait in a list to be filled, so depth costs no recursion.
use super::option;
use crate::builtins::collection::{map, set};
use crate::builtins::{array_buffer, data_view, date, error, regexp};
use crate::heap::{
    ArrayBufferObject, ArrayObject, Bytes, DataViewObject, DateObject, Heap, Kind, MapObject, Object, OrderedTable,
    Raw, RawString, RegExpObject, SetObject, TypedArrayObject, Value, ValueList,
};
use crate::object::{Args, Attributes};
use crate::runtime::{Builtin, Js, Throw, Vm};
use crate::string::names;

/// The kinds of error that keep their class.
static ERRORS: [&Builtin; 6] = [
    &error::EVAL_PROTOTYPE,
    &error::RANGE_PROTOTYPE,
    &error::REFERENCE_PROTOTYPE,
    &error::SYNTAX_PROTOTYPE,
    &error::TYPE_PROTOTYPE,
    &error::URI_PROTOTYPE,
];

struct Cloner {
    /// An `OrderedTable` from originals to copies.
    copies: Value,
    /// Each original, followed by its copy.
    unfilled: ValueList,
}

fn refuse(value: &Value, heap: &Heap) -> Throw {
    let message = heap.string(&format!("{} could not be cloned.", heap.describe(value.raw(heap))));
    let error = heap.new_error(&error::PROTOTYPE, Some(message), None);
    error.object().put(names::name, heap.string("DataCloneError"), Attributes::HIDDEN, heap);
    error.object().put(names::stack, heap.stack_text(error.object(), error.trace().get()), Attributes::HIDDEN, heap);
    heap.throw(error)
}

fn copy_error(original: &Object, vm: &mut Vm) -> Js {
    let name = original.get(names::name, vm)?.cast::<RawString>(vm).map(|name| name.to_rust(vm));
    let prototype = ERRORS.into_iter().find(|it| it.name.strip_suffix(".prototype") == name.as_deref());
    let message = original.get_own(names::message, vm)?.and_then(|message| message.value);
    let (message, stack) = (message.map(|it| it.to_js_string(vm)).transpose()?, original.get(names::stack, vm)?);
    let copy = vm.new_error(prototype.unwrap_or(&error::PROTOTYPE), message.map(|it| it.raw(vm)), None);
    copy.object().put(
        names::stack,
        if stack.is_string() { stack.raw(vm) } else { Raw::UNDEFINED },
        Attributes::HIDDEN,
        vm,
    );
    Ok(vm.root(copy))
}

impl Cloner {
    /// The copy of a value, which may not have its contents yet.
    fn copy(&self, value: &Value, vm: &mut Vm) -> Js {
        vm.poll()?;
        let Some(object) = value.as_object() else {
            return if value.is_symbol() { Err(refuse(value, vm)) } else { Ok(value.dup(vm)) };
        };
        if let Some(known) = self.copies.raw(vm).expect::<OrderedTable>().get(value.raw(vm), vm) {
            return Ok(vm.root(known));
        }
        let copy = self.shell(object, vm)?;
        self.copies.raw(vm).expect::<OrderedTable>().insert(value.raw(vm), copy.raw(vm), vm)?;
        self.unfilled.push(value, vm)?;
        self.unfilled.push(&copy, vm).map(|()| copy)
    }

    fn shell(&self, object: &Object, vm: &mut Vm) -> Js {
        let raw = object.raw(vm).raw();
        Ok(match object.raw(vm).kind() {
            Kind::PlainObject | Kind::GlobalObject => vm.root(vm.new_object()),
            Kind::ArrayObject => {
                let copy = ArrayObject::empty(vm);
                copy.resize(raw.expect::<ArrayObject>().len() as u32, vm).map(|_| vm.root(copy))?
            }
            Kind::MapObject => vm.root(MapObject::new(&map::PROTOTYPE, OrderedTable::empty(true, vm), vm)),
            Kind::SetObject => vm.root(SetObject::new(&set::PROTOTYPE, OrderedTable::empty(false, vm), vm)),
            Kind::DateObject => vm.root(DateObject::new(&date::PROTOTYPE, raw.expect::<DateObject>().time().get(), vm)),
            Kind::RegExpObject => {
                let original = raw.expect::<RegExpObject>();
                regexp::create(&vm.root(original.source()), original.pattern_flags(), vm)?
            }
            Kind::Wrapper => {
                let primitive = vm.root(raw.expect::<crate::heap::Wrapper>().value().get());
                self.copy(&primitive, vm)?.to_object(vm)?.into()
            }
            Kind::ErrorObject => copy_error(object, vm)?,
            Kind::ArrayBufferObject if !raw.expect::<ArrayBufferObject>().is_detached() => {
                let original = raw.expect::<ArrayBufferObject>();
                let bytes = Bytes::zeroed(original.cells().len(), vm)?;
                array_buffer::copy_bytes(bytes.cells(), original.cells(), vm)?;
                vm.root(ArrayBufferObject::of_bytes(&array_buffer::PROTOTYPE, bytes, original.limit(), vm))
            }
            Kind::TypedArrayObject => {
                let buffer = self.copy(&vm.root(raw.expect::<TypedArrayObject>().buffer().get()), vm)?;
                let view = object.raw(vm).raw().expect::<TypedArrayObject>();
                let (element, offset) = (view.element(), view.byte_offset().get());
                let length = (!view.tracks_length().get()).then(|| view.fixed_length().get());
                vm.root(TypedArrayObject::over(
                    element.prototype(),
                    element,
                    buffer.raw(vm).expect(),
                    offset,
                    length,
                    vm,
                ))
            }
            Kind::DataViewObject => {
                let buffer = self.copy(&vm.root(raw.expect::<DataViewObject>().buffer().get()), vm)?;
                let view = object.raw(vm).raw().expect::<DataViewObject>();
                let (offset, length, tracks) =
                    (view.byte_offset().get(), view.fixed_length().get(), view.tracks_length().get());
                vm.root(DataViewObject::new(&data_view::PROTOTYPE, buffer.raw(vm).expect(), offset, length, tracks, vm))
            }
            _ => return Err(refuse(object, vm)),
        })
    }

    fn fill(&self, original: &Object, copy: &Object, vm: &mut Vm) -> Js<()> {
        if let Some(table) = super::inspect::table_of(original.raw(vm)) {
            let entries = ValueList::new(vm);
            table.entries(vm).flat_map(<[Raw; 2]>::from).try_for_each(|part| entries.raw(vm).push(part, vm))?;
            for index in (0..entries.len(vm)).step_by(2) {
                let key = self.copy(&entries.get(index, vm), vm)?;
                let value = self.copy(&entries.get(index + 1, vm), vm)?;
                let target = super::inspect::table_of(copy.raw(vm));
                target.map_or(Ok(()), |target| target.insert(key.raw(vm), value.raw(vm), vm))?;
            }
        } else if copy.raw(vm).kind() == Kind::ErrorObject {
            if let Some(cause) = original.get_own(names::cause, vm)?.and_then(|cause| cause.value) {
                let cause = self.copy(&cause, vm)?;
                copy.raw(vm).put(names::cause, cause.raw(vm), Attributes::HIDDEN, vm);
            }
        } else if matches!(copy.raw(vm).kind(), Kind::PlainObject | Kind::ArrayObject) {
            let keys = original.enumerable_names(vm)?;
            for index in 0..keys.len(vm) {
                let key = keys.key(index, vm);
                copy.create_data_property(&key, &self.copy(&original.get(&key, vm)?, vm)?, vm)?;
            }
        }
        Ok(())
    }
}

pub fn structured_clone(_: &Value, args: &Args, vm: &mut Vm) -> Js {
    let transfer = option(&args[1], "transfer", vm)?;
    let transferred = if transfer.is_undefined() { ValueList::new(vm) } else { transfer.to_list(vm)? };
    (0..transferred.len(vm)).try_for_each(|index| array_buffer::attached(&transferred.get(index, vm), vm).map(drop))?;
    let cloner = Cloner { copies: vm.root(OrderedTable::empty(true, vm)), unfilled: ValueList::new(vm) };
    let (result, mut next) = (cloner.copy(&args[0], vm)?, 0);
    while next < cloner.unfilled.len(vm) {
        let [original, copy] = [next, next + 1].map(|index| cloner.unfilled.get(index, vm));
        cloner.fill(original.require_object(vm)?, copy.require_object(vm)?, vm)?;
        next += 2;
    }
    for index in 0..transferred.len(vm) {
        let buffer = transferred.get(index, vm);
        vm.detach_buffer(&buffer);
    }
    Ok(result)
}
