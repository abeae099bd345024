//! The internal methods of proxies, and the invariants that their traps must keep.
//! <https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots>
use super::{
    Args, ArrayOps, CachedAccess, Calling, Conversions, Describing, Descriptor, Equality, Exotic, InternalMethods,
    KeyConversions, Keys, ListedKeys, NamedProperties, PropertyAccess, TypeChecks, from_descriptor, to_descriptor,
};
use crate::agent::{Agent, Completion, Safepoints, ValueList, VectorOps, price};
use crate::cells::{ArrayObject, AsObject, Attributes, Key, Kind, Object, ProxyObject, names};
use crate::code::Closure;
use crate::gc::{List, Raw, Value};
use crate::upcalls::Vm;
use hashbrown::HashSet;

/// One operation on a proxy. It holds the target and the handler, so it can finish even if the proxy is revoked
/// meanwhile.
pub struct Trap {
    pub target: Object,
    handler: Object,
    method: Option<Value>,
    name: Key<'static>,
}

impl Trap {
    #[inline]
    pub fn find(proxy: &Object, name: Key<'static>, vm: &mut Vm) -> Completion<Trap> {
        let proxy = proxy.raw(vm).raw().expect::<ProxyObject>();
        let (Some(target), Some(handler)) = (proxy.target().get(), proxy.handler().get()) else {
            return Err(
                vm.type_error(format!("Cannot perform '{}' on a proxy that has been revoked", name.describe(vm)))
            );
        };
        let (target, handler) = (target.root(vm), handler.root(vm));
        // Poll, because proxies that are each other's handlers and targets can cause exponential work without running
        // bytecode.
        vm.poll()?;
        vm.charge(price::PROXY_TRAP, 1);
        let method = match vm.load_through_cache(handler.raw(vm), name) {
            Some(Raw::UNDEFINED) => None,
            Some(stored) if stored.cast::<Closure>().is_some() => Some(vm.root(stored)),
            _ => handler.get_method(name, vm)?,
        };
        Ok(Trap { method, target, handler, name })
    }

    /// Calls the trap, if the handler has one, with the target and then these arguments.
    #[inline(always)]
    pub fn call(&self, args: &[&Value], vm: &mut Vm) -> Completion<Option<Value>> {
        let Some(method) = &self.method else { return Ok(None) };
        let argument = |index: usize| index.checked_sub(1).map_or(&*self.target, |index| args[index]);
        method.call_with(&self.handler, 1 + args.len(), |index, agent| argument(index).raw(agent), vm).map(Some)
    }

    /// `call`, for a trap whose result is converted to a boolean.
    #[inline(always)]
    fn ask(&self, args: &[&Value], vm: &mut Vm) -> Completion<Option<bool>> {
        Ok(self.call(args, vm)?.map(|answer| answer.to_boolean(vm)))
    }

    pub fn require(&self, holds: bool, offence: &str, agent: &Agent) -> Completion<()> {
        if holds {
            Ok(())
        } else {
            Err(agent.type_error(format!("'{}' on proxy: trap {offence}", self.name.describe(agent))))
        }
    }

    /// `require`, where `{}` in the offence stands for the key.
    fn require_of(&self, key: Key, holds: bool, offence: &str, agent: &Agent) -> Completion<()> {
        if holds { Ok(()) } else { self.require(false, &offence.replace("{}", &key.describe(agent)), agent) }
    }

    /// The target's own property, if it has a non-configurable one.
    fn fixed_property(&self, key: Key, vm: &mut Vm) -> Completion<Option<Descriptor>> {
        Ok(self.target.get_own(key, vm)?.filter(|own| own.configurable == Some(false)))
    }

    /// Checks that the trap may report the property as absent.
    fn check_absent(&self, key: Key, vm: &mut Vm) -> Completion<()> {
        let Some(own) = self.target.get_own(key, vm)? else { return Ok(()) };
        let offence = "reported property '{}' as absent, but it is non-configurable in the proxy target";
        self.require_of(key, own.configurable == Some(true), offence, vm)?;
        let offence = "reported property '{}' as absent, but the proxy target has it and is not extensible";
        self.require_of(key, self.target.is_extensible(vm)?, offence, vm)
    }

    /// Checks that a descriptor agrees with the target's `own` property.
    fn check_descriptor(
        &self,
        key: Key,
        claim: &Descriptor,
        own: Option<Descriptor>,
        can_add: bool,
        agent: &Agent,
    ) -> Completion<()> {
        let stored = own.as_ref().and_then(|own| own.apply(None, agent));
        let is_compatible = (own.is_some() || can_add) && claim.apply(stored, agent).is_some();
        self.require_of(
            key,
            is_compatible,
            "accepted a descriptor for '{}' that is incompatible with the proxy target",
            agent,
        )?;
        let is_fixed = stored.is_some_and(|(_, attributes)| !attributes.has(Attributes::CONFIGURABLE));
        let offence =
            "reported property '{}' as non-configurable, but it is absent or configurable in the proxy target";
        self.require_of(key, is_fixed || claim.configurable != Some(false), offence, agent)?;
        let hides_writes =
            is_fixed && claim.writable == Some(false) && own.is_some_and(|own| own.writable == Some(true));
        self.require_of(
            key,
            !hides_writes,
            "reported property '{}' as read-only, but it is writable in the proxy target",
            agent,
        )
    }

    /// Checks that a value agrees with the target's property. `half` selects the descriptor's getter or setter.
    fn check_value(
        &self,
        key: Key,
        value: &Value,
        half: fn(Descriptor) -> Option<Value>,
        vm: &mut Vm,
    ) -> Completion<()> {
        let target = self.target.raw(vm);
        if target.kind() == Kind::PlainObject
            && target.stored(key, vm).is_none_or(|(_, it)| it.has(Attributes::CONFIGURABLE))
        {
            return Ok(());
        }
        let Some(own) = self.fixed_property(key, vm)? else { return Ok(()) };
        let holds = match &own.value {
            Some(actual) => own.writable == Some(true) || vm.same_value(actual.raw(vm), value.raw(vm)),
            None => {
                self.name == names::get && value.is_undefined() || half(own).is_some_and(|half| !half.is_undefined())
            }
        };
        self.require_of(key, holds, "contradicted the non-configurable property '{}' of the proxy target", vm)
    }

    fn check_prototype(&self, prototype: &Value, vm: &mut Vm) -> Completion<()> {
        let holds = self.target.is_extensible(vm)?
            || self.target.get_prototype(vm)?.map_or(prototype.is_null(), |actual| actual.is(prototype));
        self.require(holds, "contradicted the prototype of a proxy target that is not extensible", vm)
    }

    /// `CreateListFromArrayLike` for property keys.
    fn read_keys(list: &Value, vm: &mut Vm) -> Completion<ValueList> {
        let (list, keys) = (list.require_object(vm)?, ValueList::new(vm));
        for index in 0..list.length(vm)? {
            let item = list.get(index, vm)?;
            if !item.is_string() && !item.is_symbol() {
                return Err(vm.is_not(&item, "a valid property name"));
            }
            keys.raw(vm).push(vm.listed_key(item.raw(vm)).to_listed(vm), vm)?;
            vm.poll()?;
        }
        Ok(keys)
    }

    fn check_keys(&self, keys: &ValueList, vm: &mut Vm) -> Completion<()> {
        let mut unmatched = HashSet::new();
        keys.for_each_key(vm, |key, vm| self.require_of(key, unmatched.insert(key.bits()), "returned '{}' twice", vm))?;
        let (is_extensible, required) = (self.target.is_extensible(vm)?, ValueList::new(vm));
        self.target.own_keys(vm)?.for_each_key(vm, |key, vm| {
            let is_required = self.fixed_property(key, vm)?.is_some() || !is_extensible;
            if is_required { required.raw(vm).push(key.to_listed(vm), vm) } else { Ok(()) }
        })?;
        required.for_each_key(vm, |key, vm| {
            self.require_of(key, unmatched.remove(&key.bits()), "did not include '{}'", vm)
        })?;
        self.require(
            is_extensible || unmatched.is_empty(),
            "returned extra keys, but the proxy target is not extensible",
            vm,
        )
    }
}

pub struct ProxyExotic;

impl Exotic for ProxyExotic {
    fn intercepts(&self, _: Key, _: &Agent) -> bool {
        true
    }

    fn get_own(&self, proxy: &Object, key: Key, vm: &mut Vm) -> Completion<Option<Descriptor>> {
        let trap = Trap::find(proxy, names::get_own_property_descriptor, vm)?;
        let Some(result) = trap.call(&[&key.to_value(vm)], vm)? else { return trap.target.get_own(key, vm) };
        if result.is_undefined() {
            return trap.check_absent(key, vm).map(|()| None);
        }
        trap.require_of(key, result.is_object(), "returned neither object nor undefined for property '{}'", vm)?;
        let (own, is_extensible) = (trap.target.get_own(key, vm)?, trap.target.is_extensible(vm)?);
        let (stored, attributes) =
            to_descriptor(&result, vm)?.apply(None, vm).unwrap_or((Raw::UNDEFINED, Attributes::NONE));
        let complete = Descriptor::of_stored(stored, attributes, vm);
        trap.check_descriptor(key, &complete, own, is_extensible, vm).map(|()| Some(complete))
    }

    fn define_own(&self, proxy: &Object, key: Key, descriptor: &Descriptor, vm: &mut Vm) -> Completion<bool> {
        let trap = Trap::find(proxy, names::define_property, vm)?;
        match trap.ask(&[&key.to_value(vm), &from_descriptor(descriptor, vm)], vm)? {
            None => trap.target.define_own(key, descriptor, vm),
            Some(false) => Ok(false),
            Some(true) => {
                let (own, is_extensible) = (trap.target.get_own(key, vm)?, trap.target.is_extensible(vm)?);
                trap.check_descriptor(key, descriptor, own, is_extensible, vm).map(|()| true)
            }
        }
    }

    fn delete(&self, proxy: &Object, key: Key, vm: &mut Vm) -> Completion<bool> {
        let trap = Trap::find(proxy, names::delete_property, vm)?;
        match trap.ask(&[&key.to_value(vm)], vm)? {
            None => trap.target.try_delete(key, vm),
            Some(false) => Ok(false),
            Some(true) => trap.check_absent(key, vm).map(|()| true),
        }
    }

    fn has(&self, proxy: &Object, key: Key, vm: &mut Vm) -> Completion<bool> {
        let trap = Trap::find(proxy, names::has, vm)?;
        match trap.ask(&[&key.to_value(vm)], vm)? {
            None => trap.target.has(key, vm),
            Some(false) => trap.check_absent(key, vm).map(|()| false),
            Some(true) => Ok(true),
        }
    }

    fn get(&self, proxy: &Object, key: Key, receiver: &Value, vm: &mut Vm) -> Completion {
        let trap = Trap::find(proxy, names::get, vm)?;
        match trap.call(&[&key.to_value(vm), receiver], vm)? {
            None => trap.target.get_with_receiver(key, receiver, vm),
            Some(value) => trap.check_value(key, &value, |own| own.getter, vm).map(|()| value),
        }
    }

    fn set(&self, proxy: &Object, key: Key, value: &Value, receiver: &Value, vm: &mut Vm) -> Completion<bool> {
        let trap = Trap::find(proxy, names::set, vm)?;
        match trap.ask(&[&key.to_value(vm), value, receiver], vm)? {
            None => trap.target.try_set(key, value, receiver, vm),
            Some(false) => Ok(false),
            Some(true) => trap.check_value(key, value, |own| own.setter, vm).map(|()| true),
        }
    }

    fn own_keys(&self, proxy: &Object, vm: &mut Vm) -> Completion<ValueList> {
        let trap = Trap::find(proxy, names::own_keys, vm)?;
        let Some(list) = trap.call(&[], vm)? else { return trap.target.own_keys(vm) };
        let keys = Trap::read_keys(&list, vm)?;
        trap.check_keys(&keys, vm).map(|()| keys)
    }

    fn get_prototype(&self, proxy: &Object, vm: &mut Vm) -> Completion<Option<Object>> {
        let trap = Trap::find(proxy, names::get_prototype_of, vm)?;
        let Some(prototype) = trap.call(&[], vm)? else { return trap.target.get_prototype(vm) };
        trap.require(prototype.is_object() || prototype.is_null(), "returned neither object nor null", vm)?;
        trap.check_prototype(&prototype, vm).map(|()| prototype.into_object().ok())
    }

    fn set_prototype(&self, proxy: &Object, prototype: Option<&Object>, vm: &mut Vm) -> Completion<bool> {
        let trap = Trap::find(proxy, names::set_prototype_of, vm)?;
        let value = prototype.map_or(Value::null(), |prototype| prototype.dup(vm).into());
        match trap.ask(&[&value], vm)? {
            None => trap.target.set_prototype(prototype, vm),
            Some(false) => Ok(false),
            Some(true) => trap.check_prototype(&value, vm).map(|()| true),
        }
    }

    fn is_extensible(&self, proxy: &Object, vm: &mut Vm) -> Completion<bool> {
        let trap = Trap::find(proxy, names::is_extensible, vm)?;
        let (claim, actual) = (trap.ask(&[], vm)?, trap.target.is_extensible(vm)?);
        trap.require(claim != Some(!actual), "did not reflect the extensibility of the proxy target", vm)
            .map(|()| actual)
    }

    fn prevent_extensions(&self, proxy: &Object, vm: &mut Vm) -> Completion<bool> {
        let trap = Trap::find(proxy, names::prevent_extensions, vm)?;
        let Some(claim) = trap.ask(&[], vm)? else { return trap.target.prevent_extensions(vm) };
        let holds = !claim || !trap.target.is_extensible(vm)?;
        trap.require(holds, "returned truish but the proxy target is extensible", vm).map(|()| claim)
    }
}

fn array_of(args: &Args, agent: &Agent) -> Value {
    agent.root(ArrayObject::of_list(List::from_iter(args.0.iter().map(|argument| argument.raw(agent)), agent), agent))
}

/// `[[Call]]` of a proxy with the `CALLABLE` flag, which is `Agent::callee`.
pub fn call(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let trap = Trap::find(&vm.callee().root(vm), names::apply, vm)?;
    match trap.call(&[this, &array_of(args, vm)], vm)? {
        Some(result) => Ok(result),
        None => trap.target.call_with(this, args.len(), |index, agent| args[index].raw(agent), vm),
    }
}

/// `[[Construct]]` of a proxy with the `CONSTRUCTOR` flag, which is `Agent::callee`.
pub fn construct(new_target: &Object, args: &Args, vm: &mut Vm) -> Completion {
    let trap = Trap::find(&vm.callee().root(vm), names::construct, vm)?;
    match trap.call(&[&array_of(args, vm), new_target], vm)? {
        Some(result) => trap.require(result.is_object(), "returned a non-object", vm).map(|()| result),
        None => {
            Ok(trap.target.construct_with(args.len(), |index, agent| args[index].raw(agent), new_target, vm)?.into())
        }
    }
}
