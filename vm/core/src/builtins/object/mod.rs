//! The `Object` constructor. <https://tc39.es/ecma262/#sec-object-objects>
mod descriptors;
mod enumerate;
mod prototype;

use crate::abstract_ops::{IterationKind, IteratorRecord};
use crate::agent::{Agent, Completion, Safepoints, price};
use crate::cells::{ArrayObject, AsObject, Key, Kind, Object, PlainObject, RawObject, flags};
use crate::gc::{Raw, Value};
use crate::object::{
    Args, ArrayOps, Builtin, Calling, Constructors, Conversions, Describing, Descriptor, Equality, ExoticBehaviour,
    Instantiating, InternalMethods, ListedKeys, NamedProperties, PropertySpec, TypeChecks,
};
use crate::upcalls::Vm;

pub use enumerate::own_keys_of_type;
pub use prototype::{PROTOTYPE, to_string};

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    "Object",
    1,
    call,
    construct,
    &[&[
        PropertySpec::prototype(&PROTOTYPE),
        PropertySpec::method("assign", 2, enumerate::assign),
        PropertySpec::method("getOwnPropertyDescriptor", 2, descriptors::get_own_property_descriptor),
        PropertySpec::method("getOwnPropertyDescriptors", 1, descriptors::get_own_property_descriptors),
        PropertySpec::method("getOwnPropertyNames", 1, |_, args, vm| {
            enumerate::own_keys_of_type(&args[0], [true, false], vm)
        }),
        PropertySpec::method("getOwnPropertySymbols", 1, |_, args, vm| {
            enumerate::own_keys_of_type(&args[0], [false, true], vm)
        }),
        PropertySpec::method("hasOwn", 2, has_own),
        PropertySpec::method("is", 2, |_, args, vm| Ok(vm.same_value(args[0].raw(vm), args[1].raw(vm)).into())),
        PropertySpec::method("preventExtensions", 1, prevent_extensions),
        PropertySpec::method("seal", 1, |_, args, vm| set_integrity(&args[0], Integrity::Sealed, vm)),
        PropertySpec::method("create", 2, create),
        PropertySpec::method("defineProperties", 2, descriptors::define_properties),
        PropertySpec::method("defineProperty", 3, descriptors::define_property),
        PropertySpec::method("freeze", 1, |_, args, vm| set_integrity(&args[0], Integrity::Frozen, vm)),
        PropertySpec::method("getPrototypeOf", 1, |_, args, vm| prototype_of(&args[0], vm)),
        PropertySpec::method("setPrototypeOf", 2, set_prototype_of),
        PropertySpec::method("isExtensible", 1, is_extensible),
        PropertySpec::method("isFrozen", 1, |_, args, vm| {
            has_integrity(&args[0], Integrity::Frozen, vm).map(Value::from)
        }),
        PropertySpec::method("isSealed", 1, |_, args, vm| {
            has_integrity(&args[0], Integrity::Sealed, vm).map(Value::from)
        }),
        PropertySpec::method("keys", 1, |_, args, vm| enumerate::list(&args[0], IterationKind::Keys, vm)),
        PropertySpec::method("entries", 1, |_, args, vm| enumerate::list(&args[0], IterationKind::Entries, vm)),
        PropertySpec::method("fromEntries", 1, from_entries),
        PropertySpec::method("values", 1, |_, args, vm| enumerate::list(&args[0], IterationKind::Values, vm)),
        PropertySpec::method("groupBy", 2, group_by),
    ]],
);

fn call(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    if args[0].is_nullish() { Ok(vm.root(vm.new_object())) } else { args[0].to_object(vm).map(Value::from) }
}

fn construct(new_target: &Object, args: &Args, vm: &mut Vm) -> Completion {
    if vm.is_intrinsic(new_target.raw(vm), &CONSTRUCTOR) {
        return call(new_target, args, vm);
    }
    let prototype = new_target.prototype_for_instance(&PROTOTYPE, vm)?;
    Ok(vm.root(PlainObject::new(&prototype, vm)))
}

fn require_prototype<'v>(value: &'v Value, agent: &Agent) -> Completion<Option<&'v Object>> {
    if value.is_object() || value.is_null() {
        return Ok(value.as_object());
    }
    Err(agent
        .type_error(format!("Object prototype may only be an Object or null: {}", agent.describe(value.raw(agent)))))
}

fn require_coercible(value: &Value, agent: &Agent) -> Completion<()> {
    if value.is_nullish() { value.to_object(agent).map(drop) } else { Ok(()) }
}

fn create(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let prototype = require_prototype(&args[0], vm)?.map(|prototype| prototype.raw(vm));
    let object = PlainObject::new(prototype, vm).root(vm);
    if !args[1].is_undefined() {
        descriptors::define_all(&object, &args[1], vm)?;
    }
    Ok(object.into())
}

fn has_own(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    require_coercible(&args[0], vm)?;
    Ok(prototype::own_enumerability(&args[0], &args[1], vm)?.is_some().into())
}

fn prototype_of(value: &Value, vm: &mut Vm) -> Completion {
    Ok(value.to_object(vm)?.get_prototype(vm)?.map_or(Value::null(), Value::from))
}

fn set_prototype_of(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    require_coercible(&args[0], vm)?;
    let prototype = require_prototype(&args[1], vm)?;
    if let Some(object) = args[0].as_object()
        && !object.set_prototype(prototype, vm)?
    {
        let raw = object.raw(vm);
        return Err(if raw.kind() == Kind::ProxyObject {
            vm.type_error("'setPrototypeOf' on proxy: trap returned falsish")
        } else if vm.is_intrinsic(raw, &PROTOTYPE) {
            vm.type_error("Immutable prototype object 'Object.prototype' cannot have their prototype set")
        } else if object.is_extensible(vm)? {
            vm.type_error("Cyclic __proto__ value")
        } else {
            vm.is_not(object, "extensible")
        });
    }
    Ok(args[0].dup(vm))
}

fn is_extensible(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    args[0].as_object().map_or(Ok(false), |object| object.is_extensible(vm)).map(Value::from)
}

fn forbid_extensions(object: &Object, vm: &mut Vm) -> Completion<()> {
    if object.prevent_extensions(vm)? { Ok(()) } else { Err(vm.type_error("Cannot prevent extensions")) }
}

fn prevent_extensions(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    args[0].as_object().map_or(Ok(()), |object| forbid_extensions(object, vm))?;
    Ok(args[0].dup(vm))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Integrity {
    Sealed,
    Frozen,
}

/// Whether ordinary storage holds every property, apart from an array's `length`, and the values of a function's
/// `caller` and `arguments`.
fn is_all_stored(object: RawObject) -> bool {
    object.exotic().is_none() || matches!(object.kind(), Kind::ArrayObject | Kind::Closure)
}

fn set_integrity(value: &Value, level: Integrity, vm: &mut Vm) -> Completion {
    let Some(object) = value.as_object() else { return Ok(value.dup(vm)) };
    if is_all_stored(object.raw(vm)) {
        object.raw(vm).set_integrity_level(level == Integrity::Frozen, vm);
        return Ok(value.dup(vm));
    }
    forbid_extensions(object, vm)?;
    object.own_keys(vm)?.for_each_key(vm, |key, vm| {
        let mut restriction = Descriptor { configurable: Some(false), ..Descriptor::default() };
        if level == Integrity::Frozen {
            let Some(own) = object.get_own(key, vm)? else { return Ok(()) };
            restriction.writable = own.is_data().then_some(false);
        }
        object.define(key, &restriction, vm)
    })?;
    Ok(value.dup(vm))
}

fn has_integrity(value: &Value, level: Integrity, vm: &mut Vm) -> Completion<bool> {
    let Some(object) = value.as_object() else { return Ok(true) };
    if object.raw(vm).has_flag(if level == Integrity::Frozen { flags::FROZEN } else { flags::SEALED }) {
        return Ok(true);
    }
    if object.is_extensible(vm)? {
        return Ok(false);
    }
    let is_loose =
        |own: Descriptor| own.configurable == Some(true) || level == Integrity::Frozen && own.writable == Some(true);
    let keys = object.own_keys(vm)?;
    for index in 0..keys.len(vm) {
        vm.charge(price::VISITED_KEY, 1);
        if object.get_own(&keys.key(index, vm), vm)?.is_some_and(is_loose) {
            return Ok(false);
        }
        vm.poll()?;
    }
    Ok(true)
}

/// `AddEntriesFromIterable`.
pub fn for_each_entry(
    mut record: IteratorRecord,
    vm: &mut Vm,
    mut add: impl FnMut(&Value, &Value, &mut Vm) -> Completion<()>,
) -> Completion<()> {
    record.for_each(vm, |entry, vm| {
        let Some(entry) = entry.as_object() else {
            return Err(vm.type_error(format!("Iterator value {} is not an entry object", vm.describe(entry.raw(vm)))));
        };
        add(&super::array::element(entry, 0, vm)?, &super::array::element(entry, 1, vm)?, vm)
    })
}

fn from_entries(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let object = vm.new_object().root(vm);
    for_each_entry(IteratorRecord::new(&args[0], vm)?, vm, |key, value, vm| {
        object.create_data_property(&key.to_key(vm)?, value, vm)
    })?;
    Ok(object.into())
}

/// `GroupBy`: calls `add` with the callback's result for each item, and the item.
pub fn for_each_grouped(
    args: &Args,
    vm: &mut Vm,
    mut add: impl FnMut(&Value, &Value, &mut Vm) -> Completion<()>,
) -> Completion<()> {
    require_coercible(&args[0], vm)?;
    let (callback, mut index) = (args[1].require_callable(vm)?, 0u64);
    IteratorRecord::new(&args[0], vm)?.for_each(vm, |item, vm| {
        let group = callback.call(&Value::undefined(), &[&item, &index.into()], vm)?;
        index += 1;
        add(&group, &item, vm)
    })
}

fn group_by(_: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let groups = PlainObject::new(None::<RawObject>, vm).root(vm);
    for_each_grouped(args, vm, |group, item, vm| {
        let key = group.to_key(vm)?;
        add_to_group(groups.raw(vm), key.key(), item.raw(vm), vm)
    })?;
    Ok(groups.into())
}

fn add_to_group<'h>(groups: RawObject<'h>, key: Key, item: Raw<'h>, agent: &'h Agent) -> Completion<()> {
    match groups.stored(key, agent) {
        Some((group, _)) => group.expect::<ArrayObject>().push(item, agent),
        None => groups.add_computed(key, ArrayObject::of(&[item], agent).raw(), agent),
    }
}
