//! The operations of `CallRuntime`. `Runtime` lists the arguments of each.
use crate::abstract_ops::disposal;
use crate::agent::{Agent, Completion, Throw, own_realm};
use crate::cells::{
    ArgumentsObject, ArrayObject, AsString, Attributes, Key, PlainObject, RawObject, Symbol, VariableBox, names,
};
use crate::gc::{List, Raw, Value};
use crate::interpreter::dispatch::{Execute, Flow};
use crate::interpreter::step::Step;
use crate::object::{
    Args, ArgumentsOps, ArrayOps, AssignmentErrors, Conversions, Describing, Descriptor, Enumeration, Functions,
    GlobalScope, Instantiating, InternalMethods, KeyConversions, Keys, NamedProperties, PropertyAccess, PropertyKey,
    TypeChecks,
};
use crate::realm::Intrinsic;
use crate::string::{Interning, StringOps};
use crate::upcalls;
use crate::upcalls::Vm;
use pellucid_lang::bytecode::{Runtime, op};
use std::rc::Rc;

impl Execute for op::CallRuntime {
    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        let result = run(self.function, &Args(at.values(self.first, self.count)), at, vm)?;
        at.put_value(self.dst, result, vm)
    }
}

fn run(function: Runtime, args: &Args, at: Step, vm: &mut Vm) -> Completion {
    let done = |()| Value::undefined();
    match function {
        Runtime::ToObject => Ok(args[0].to_object(vm)?.into()),
        Runtime::WithHas | Runtime::WithGet | Runtime::WithSet => with_binding(function, args, vm),
        Runtime::NewVariableObject => Ok(vm.root(PlainObject::new(None::<RawObject>, vm))),
        Runtime::DeleteGlobal | Runtime::DefineGlobalFunction | Runtime::SetGlobalBlockFunction => {
            global_binding(function, args, vm)
        }
        Runtime::MapArguments => {
            let index = args[1].as_int().unwrap_or(0) as usize;
            args[0].raw(vm).expect::<ArgumentsObject>().alias(index, args[2].raw(vm).expect(), vm);
            Ok(Value::undefined())
        }
        Runtime::RestOfArguments => {
            let elements = args[0].raw(vm).expect::<ArgumentsObject>().elements().get();
            let rest = List::from_iter(elements.iter().skip(args[1].as_int().unwrap_or(0) as usize), vm);
            Ok(vm.root(ArrayObject::of_list(rest, vm)))
        }
        Runtime::BindThis => bind_this(args[0].raw(vm), &args[1], vm),
        Runtime::BindBoxedThis => {
            let slot = args[0].raw(vm).expect::<VariableBox>().value();
            bind_this(slot.get(), &args[1], vm).inspect(|this| slot.set(this.raw(vm), vm))
        }
        Runtime::DerivedResult if args[0].is_object() => Ok(args[0].dup(vm)),
        Runtime::DerivedResult if !args[0].is_undefined() => {
            Err(in_callers_realm(vm, || vm.type_error("Derived constructors may only return object or undefined")))
        }
        Runtime::DerivedResult if args[1].is_empty() => Err(in_callers_realm(vm, || vm.uninitialized_error("this"))),
        Runtime::DerivedResult => Ok(args[1].dup(vm)),
        Runtime::PeekBox => Ok(vm.root(args[0].raw(vm).expect::<VariableBox>().value().get())),
        Runtime::DefineClass => define_class(&args[0], &args[1], vm),
        Runtime::SetFunctionName => {
            let (key, prefix) = (args[1].to_key(vm)?, args[2].as_string().map(|prefix| prefix.raw(vm).to_rust(vm)));
            let name = vm.function_name(key.key(), prefix.as_deref().map(str::trim_end))?;
            args[0].raw(vm).expect::<RawObject>().put(names::name, name, Attributes::CONFIGURABLE, vm);
            Ok(args[0].dup(vm))
        }
        Runtime::NewPrivateName => {
            let name = vm.new_symbol(args[0].cast(vm));
            name.is_private().set(true, vm);
            Ok(vm.root(name))
        }
        Runtime::HasPrivate => {
            let key = Key::from(args[1].raw(vm).expect::<Symbol>());
            Ok(args[0].require_object(vm)?.raw(vm).find_named(key, vm).is_some().into())
        }
        Runtime::SetSuper => {
            let (object, key) = (args[0].to_object(vm)?, args[1].to_key(vm)?);
            let is_refused = !object.try_set(key.key(), &args[2], &args[3], vm)? && at.is_strict(vm);
            if is_refused { Err(vm.assignment_error(args[3].raw(vm), key.key())) } else { Ok(args[2].dup(vm)) }
        }
        Runtime::SetStrict => {
            args[0].set_property(args[1].to_key(vm)?.key(), &args[2], true, vm).map(|()| args[2].dup(vm))
        }
        Runtime::SetLiteralPrototype => {
            if args[1].is_object() || args[1].is_null() {
                args[0].raw(vm).expect::<RawObject>().replace_prototype(args[1].cast(vm), vm);
            }
            Ok(Value::undefined())
        }
        Runtime::CloneObject => {
            if let Some(clone) = args[0].cast::<RawObject>(vm).and_then(|source| source.clone_record(vm)) {
                return Ok(vm.root(clone));
            }
            let object = vm.new_object().root(vm);
            object.copy_data_properties(&args[0], &[], vm).map(|()| object.into())
        }
        Runtime::CopyProperties => {
            // Literals with a few names need no list on the side. Their registers keep the atoms alive.
            let mut known = [names::empty; 8];
            let name_of = |key: &Value| Some(Key::from_bits(vm.key_of_string(key.cast(vm)?).bits()));
            let count =
                known.iter_mut().zip(args.from(2).iter().map_while(name_of)).map(|(place, key)| *place = key).count();
            if count == args.from(2).len() {
                return args[0].require_object(vm)?.copy_data_properties(&args[1], &known[..count], vm).map(done);
            }
            let excluded: Vec<PropertyKey> =
                args.from(2).iter().map(|key| key.to_key(vm)).collect::<Completion<_>>()?;
            let excluded: Vec<Key> = excluded.iter().map(PropertyKey::key).collect();
            args[0].require_object(vm)?.copy_data_properties(&args[1], &excluded, vm).map(done)
        }
        Runtime::DynamicImport => {
            upcalls::dynamic_import(&Rc::clone(&at.with(vm).code().script), &args[0], &args[1], vm)
        }
        Runtime::ImportMeta => upcalls::import_meta(&Rc::clone(&at.with(vm).code().script), vm),
        Runtime::GetDisposeMethod => disposal::dispose_method(&args[0], args[1].to_boolean(vm), vm),
        Runtime::SuppressError => disposal::suppress(&args[0], &args[1], vm),
    }
}

/// The specification checks what a constructor returns after it has left that function.
fn in_callers_realm(agent: &Agent, throw: impl FnOnce() -> Throw) -> Throw {
    agent
        .in_realm(agent.frames().skip(1).find_map(|call| own_realm(call.function())).unwrap_or(agent.realm().id), throw)
}

fn with_binding(function: Runtime, args: &Args, vm: &mut Vm) -> Completion {
    let (object, key) = (args[0].require_object(vm)?, args[1].to_key(vm)?);
    let exists = object.has(&key, vm)?;
    if function == Runtime::WithHas {
        let unscopables = if exists { object.get(names::symbol_unscopables, vm)? } else { Value::undefined() };
        let is_blocked = unscopables.is_object() && unscopables.get_property(&key, vm)?.to_boolean(vm);
        return Ok((exists && !is_blocked).into());
    }
    let is_strict = args[args.len() - 1].to_boolean(vm);
    match function {
        _ if !exists && is_strict => Err(vm.reference_error(format!("{} is not defined", key.key().describe(vm)))),
        Runtime::WithSet => object.set_property(key.key(), &args[2], is_strict, vm).map(|()| args[2].dup(vm)),
        _ if exists => object.get(&key, vm),
        _ => Ok(Value::undefined()),
    }
}

fn global_binding(function: Runtime, args: &Args, vm: &mut Vm) -> Completion {
    let (global, key) = (vm.global_object().root(vm), args[0].to_key(vm)?);
    let is_lexical = vm.is_global_lexical(key.key().atom_unchecked());
    match function {
        Runtime::DeleteGlobal => Ok((!is_lexical && global.try_delete(key.key(), vm)?).into()),
        Runtime::DefineGlobalFunction => {
            let is_fixed = vm.global_property(key.key()).is_some_and(|(_, it)| !it.has(Attributes::CONFIGURABLE));
            let attributes = Attributes::ALL.with(Attributes::CONFIGURABLE, !is_fixed && args[2].to_boolean(vm));
            global.define(&key, &Descriptor::data(args[1].dup(vm), attributes), vm).map(|()| Value::undefined())
        }
        _ if is_lexical => Ok(Value::undefined()),
        _ => global.set_property(key.key(), &args[1], false, vm).map(|()| Value::undefined()),
    }
}

fn bind_this(current: Raw, this: &Value, agent: &Agent) -> Completion {
    if current.is_empty() {
        Ok(this.dup(agent))
    } else {
        Err(agent.reference_error("Super constructor may only be called once"))
    }
}

fn define_class(constructor: &Value, heritage: &Value, vm: &mut Vm) -> Completion {
    let parent = if heritage.is_empty() {
        vm.root(vm.intrinsic(Intrinsic::ObjectPrototype.builtin()))
    } else if heritage.is_constructor(vm) {
        heritage.get_property(names::prototype, vm)?
    } else if heritage.is_null() {
        Value::null()
    } else {
        return Err(vm.type_error(format!(
            "Class extends value {} is not a constructor or null",
            vm.describe(heritage.raw(vm))
        )));
    };
    if !parent.is_object() && !parent.is_null() {
        return Err(vm.type_error(format!(
            "Class extends value does not have valid prototype property {}",
            vm.describe(parent.raw(vm))
        )));
    }
    let (class, prototype) =
        (constructor.raw(vm).expect::<RawObject>(), PlainObject::new(parent.cast::<RawObject>(vm), vm).object());
    if let Some(base) =
        heritage.cast::<RawObject>(vm).filter(|&base| !vm.is_intrinsic(base, Intrinsic::FunctionPrototype.builtin()))
    {
        class.replace_prototype(Some(base), vm);
    }
    class.put(names::prototype, prototype, Attributes::NONE, vm);
    prototype.put(names::constructor, class, Attributes::NON_ENUMERABLE, vm);
    Ok(vm.root(prototype))
}
