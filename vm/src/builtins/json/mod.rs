//! [JSON](https://tc39.es/ecma262/#sec-json-object), with revivers that see the source text, and raw JSON.
mod layouts;
mod lexer;
pub mod parse;
mod stringify;

use super::array::is_array;
use crate::heap::{Heap, List, Object, RawJsonObject, RawObject, Value, ValueList};
use crate::object::{Args, Attributes, Descriptor, Key};
use crate::runtime::{Builtin, Js, Row, Vm};
use crate::string::names;

pub static JSON: Builtin = Builtin::object("JSON", &[ROWS]);

static ROWS: &[Row] = &[
    Row::method("parse", 2, parse),
    Row::method("stringify", 3, stringify::stringify),
    Row::method("rawJSON", 1, raw_json),
    Row::method("isRawJSON", 1, |_, args, vm| Ok(args[0].cast::<RawJsonObject>(vm).is_some().into())),
    Row::tag("JSON"),
];

fn parse(_: &Value, args: &Args, vm: &mut Vm) -> Js {
    let text = args[0].to_js_string(vm)?;
    if !args[1].is_callable(vm) {
        return Ok(vm.root(parse::value(text.raw(vm), vm)?));
    }
    let record = parse::record(text.raw(vm), vm)?;
    let holder = holder_of(&vm.root(record.expect::<List>().get(0)), vm);
    revive(&holder, names::empty, &vm.root(record), &args[1], vm)
}

/// The object that stands above the outermost value.
fn holder_of(value: &Value, heap: &Heap) -> Object {
    let holder = heap.new_object();
    holder.add_named(names::empty, value.raw(heap), Attributes::ALL, heap);
    holder.root(heap)
}

/// The own enumerable keys that are not symbols.
fn enumerable_keys(object: &Object, vm: &mut Vm) -> Js<ValueList> {
    let (all, chosen) = (object.own_keys(vm)?, ValueList::new(vm));
    for index in 0..all.len(vm) {
        let key = all.key(index, vm);
        if !key.key().is_symbol() && object.own_is_enumerable(key.key(), vm)? == Some(true) {
            chosen.push(&all.get(index, vm), vm)?;
        }
        vm.poll()?;
    }
    Ok(chosen)
}

/// `InternalizeJSONProperty`. `record` is what `parse::record` made for this place, or undefined.
fn revive(holder: &Object, key: Key, record: &Value, reviver: &Value, vm: &mut Vm) -> Js {
    vm.check_stack()?;
    vm.poll()?;
    let (value, context) = (holder.get(key, vm)?, vm.new_object().root(vm));
    let record = record.cast::<List>(vm).filter(|record| vm.same_value(record.get(0), value.raw(vm)));
    let detail = record.map_or(Value::undefined(), |record| vm.root(record.get(1)));
    if let Some(object) = value.as_object() {
        let revive_child = |key: Key, vm: &mut Vm| {
            let record = detail.cast::<RawObject>(vm).and_then(|records| records.stored(key, vm));
            let record = record.map_or(Value::undefined(), |(record, _)| vm.root(record));
            match revive(object, key, &record, reviver, vm)? {
                revived if revived.is_undefined() => object.try_delete(key, vm),
                revived => object.define_own(key, &Descriptor::data(revived, Attributes::ALL), vm),
            }
        };
        if is_array(object, vm)? {
            for index in 0..object.length(vm)? {
                revive_child(index.into(), vm)?;
            }
        } else {
            let keys = enumerable_keys(object, vm)?;
            for index in 0..keys.len(vm) {
                revive_child(keys.key(index, vm).key(), vm)?;
            }
        }
    } else if detail.is_string() {
        context.raw(vm).add_named(names::source, detail.raw(vm), Attributes::ALL, vm);
    }
    reviver.call(holder, &[&key.to_value(vm), &value, &context], vm)
}

fn raw_json(_: &Value, args: &Args, vm: &mut Vm) -> Js {
    let text = args[0].to_js_string(vm)?.raw(vm);
    let units = text.units(vm);
    let is_padded = [units.iter().next(), units.iter().next_back()].into_iter().flatten().any(lexer::is_space);
    if is_padded || parse::value(text, vm)?.is_object() {
        return Err(vm.syntax_error("Invalid value for JSON.rawJSON"));
    }
    let raw = RawJsonObject::new(None::<RawObject>, text, vm).object();
    raw.add_named(names::raw_json, text.raw(), Attributes::ENUMERABLE, vm);
    raw.forbid_extensions(vm);
    Ok(vm.root(raw))
}
