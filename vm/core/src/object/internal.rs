//! The internal methods of any object, and the abstract operations that are built directly on them.
use super::exotic::Exotic;
use super::{
    CachedAccess, Calling, Conversions, Describing, Descriptor, Elements, Enumeration, ExoticBehaviour, KeyConversions,
    Keys, NamedProperties, PrimitivePrototypes, RawConversions, ShapeOps, TypeChecks, ordinary,
};
use crate::agent::{Agent, Completion, Safepoints, Throw, ValueList, VectorOps, price};
use crate::cells::{Accessor, ArrayObject, AsObject, Attributes, Key, Kind, Object, RawObject, Vector, names};
use crate::gc::{Raw, Value};
use crate::upcalls::Vm;
use easy_ext::ext;

/// Where a search along the prototype chain ends.
enum Found<'h> {
    Stored { holder: RawObject<'h>, stored: Raw<'h>, attributes: Attributes },
    Exotic(RawObject<'h>, &'static dyn Exotic),
    Nothing,
}

#[inline]
fn search<'h>(mut holder: RawObject<'h>, key: Key, agent: &'h Agent) -> Found<'h> {
    loop {
        if let Some(exotic) = holder.exotic_for(key, agent) {
            return Found::Exotic(holder, exotic);
        }
        if let Some((stored, attributes)) = holder.stored(key, agent) {
            return Found::Stored { holder, stored, attributes };
        }
        match holder.prototype(agent) {
            Some(prototype) => holder = prototype,
            None => return Found::Nothing,
        }
    }
}

#[ext(Peek)]
impl<'h> RawObject<'h> {
    /// A data property's value, own or inherited, if reading it would run no script.
    pub fn peek(self, key: Key, agent: &'h Agent) -> Option<Raw<'h>> {
        match search(self, key, agent) {
            Found::Stored { stored, attributes, .. } if !attributes.has(Attributes::ACCESSOR) => Some(stored),
            Found::Nothing => Some(Raw::UNDEFINED),
            _ => None,
        }
    }
}

#[ext(InternalMethods)]
impl Object {
    /// What `Object.keys` lists.
    pub fn enumerable_names(&self, vm: &mut Vm) -> Completion<ValueList> {
        if let Some(keys) = self.raw(vm).enumerable_keys(vm) {
            vm.charge(price::LISTED_KEY, keys.len());
            return Ok(ValueList::of(Vector::new(keys.copy(1, keys.len() - 1, vm), keys.len() as u32 - 1, vm), vm));
        }
        let (all, names) = (self.own_keys(vm)?, ValueList::new(vm));
        for index in 0..all.len(vm) {
            let key = all.key(index, vm);
            vm.charge(price::VISITED_KEY, 1);
            if !key.key().is_symbol() && self.own_is_enumerable(key.key(), vm)? == Some(true) {
                names.push(&all.get(index, vm), vm)?;
            }
            vm.poll()?;
        }
        Ok(names)
    }

    #[inline]
    pub fn get<'k>(&self, key: impl Into<Key<'k>>, vm: &mut Vm) -> Completion {
        self.get_with_receiver(key.into(), self, vm)
    }

    pub fn get_with_receiver(&self, key: Key, receiver: &Value, vm: &mut Vm) -> Completion {
        let stored = match vm.load_through_cache(self.raw(vm), key) {
            Some(stored) => stored,
            None => match search(self.raw(vm), key, vm) {
                Found::Stored { stored, .. } => stored,
                Found::Nothing => Raw::UNDEFINED,
                Found::Exotic(holder, exotic) => {
                    vm.check_stack()?;
                    return exotic.get(&holder.root(vm), key, receiver, vm);
                }
            },
        };
        match stored.cast::<Accessor>().map(|accessor| accessor.getter().get()) {
            Some(getter) if getter.is_undefined() => Ok(Value::undefined()),
            Some(getter) => vm.root(getter).call(receiver, &[], vm),
            None => Ok(vm.root(stored)),
        }
    }

    /// `Set` that throws on failure.
    #[inline]
    pub fn set<'k>(&self, key: impl Into<Key<'k>>, value: &Value, vm: &mut Vm) -> Completion<()> {
        let key = key.into();
        if self.try_set(key, value, self, vm)? { Ok(()) } else { Err(vm.assignment_error(self.raw(vm).raw(), key)) }
    }

    /// `[[Set]]`.
    pub fn try_set(&self, key: Key, value: &Value, receiver: &Value, vm: &mut Vm) -> Completion<bool> {
        let object = self.raw(vm);
        if receiver.is(self) && vm.store_through_cache(object, key, value.raw(vm), false) {
            return Ok(true);
        }
        match search(object, key, vm) {
            Found::Exotic(holder, exotic) => {
                vm.check_stack()?;
                exotic.set(&holder.root(vm), key, value, receiver, vm)
            }
            Found::Stored { stored, attributes, .. } if attributes.has(Attributes::ACCESSOR) => {
                ordinary::call_setter(&vm.root(stored.expect::<Accessor>().setter().get()), value, receiver, vm)
            }
            Found::Stored { attributes, .. } if !attributes.has(Attributes::WRITABLE) => Ok(false),
            _ if !receiver.is(self) => ordinary::set_on_receiver(key, value, receiver, vm),
            Found::Stored { holder, attributes, .. } if holder == object => {
                match object.dense_index(key) {
                    Some(index) => object.elements(vm).set(index, value.raw(vm), vm),
                    None => object.put(key, value.raw(vm), attributes, vm),
                }
                Ok(true)
            }
            _ if ordinary::accepts(object, key) => object.add_computed(key, value.raw(vm), vm).map(|()| true),
            _ => Ok(false),
        }
    }

    #[inline]
    pub fn has<'k>(&self, key: impl Into<Key<'k>>, vm: &mut Vm) -> Completion<bool> {
        let key = key.into();
        match search(self.raw(vm), key, vm) {
            Found::Exotic(holder, exotic) => {
                vm.check_stack()?;
                exotic.has(&holder.root(vm), key, vm)
            }
            found => Ok(matches!(found, Found::Stored { .. })),
        }
    }

    pub fn get_own<'k>(&self, key: impl Into<Key<'k>>, vm: &mut Vm) -> Completion<Option<Descriptor>> {
        let key = key.into();
        match self.overrides(Some(key), vm)? {
            Some(exotic) => exotic.get_own(self, key, vm),
            None => Ok(ordinary::get_own(self, key, vm)),
        }
    }

    /// Whether an own property is enumerable, or `None` if there is none. It is cheaper than `get_own`.
    #[inline]
    pub fn own_is_enumerable(&self, key: Key, vm: &mut Vm) -> Completion<Option<bool>> {
        Ok(match self.overrides(Some(key), vm)? {
            Some(exotic) => exotic.own_is_enumerable(self, key, vm)?,
            None => self.raw(vm).stored(key, vm).map(|(_, attributes)| attributes.has(Attributes::ENUMERABLE)),
        })
    }

    pub fn define_own<'k>(&self, key: impl Into<Key<'k>>, descriptor: &Descriptor, vm: &mut Vm) -> Completion<bool> {
        let key = key.into();
        match self.overrides(Some(key), vm)? {
            Some(exotic) => exotic.define_own(self, key, descriptor, vm),
            None => ordinary::define_own(self, key, descriptor, vm),
        }
    }

    /// `DefinePropertyOrThrow`.
    pub fn define<'k>(&self, key: impl Into<Key<'k>>, descriptor: &Descriptor, vm: &mut Vm) -> Completion<()> {
        let key = key.into();
        if self.define_own(key, descriptor, vm)? {
            return Ok(());
        }
        let (object, name) = (self.raw(vm), key.describe(vm));
        Err(if object.kind() == Kind::ProxyObject {
            vm.type_error(refusal("defineProperty", &name))
        } else if object.exotic_for(key, vm).is_none()
            && object.stored(key, vm).is_none()
            && !ordinary::is_extensible(self, vm)
        {
            vm.type_error(format!("Cannot define property {name}, object is not extensible"))
        } else {
            vm.type_error(format!("Cannot redefine property: {name}"))
        })
    }

    /// `CreateDataPropertyOrThrow`.
    pub fn create_data_property<'k>(&self, key: impl Into<Key<'k>>, value: &Value, vm: &mut Vm) -> Completion<()> {
        let (key, object) = (key.into(), self.raw(vm));
        if vm.store_through_cache(object, key, value.raw(vm), true) {
            return Ok(());
        }
        if object.exotic_for(key, vm).is_none() && ordinary::accepts(object, key) && object.stored(key, vm).is_none() {
            return object.add_computed(key, value.raw(vm), vm);
        }
        self.define(key, &Descriptor::data(value.dup(vm), Attributes::ALL), vm)
    }

    /// `[[Delete]]`.
    pub fn try_delete(&self, key: Key, vm: &mut Vm) -> Completion<bool> {
        match self.overrides(Some(key), vm)? {
            Some(exotic) => exotic.delete(self, key, vm),
            None => Ok(ordinary::delete(self, key, vm)),
        }
    }

    /// `DeletePropertyOrThrow`.
    pub fn delete<'k>(&self, key: impl Into<Key<'k>>, vm: &mut Vm) -> Completion<()> {
        let key = key.into();
        if self.try_delete(key, vm)? {
            return Ok(());
        }
        Err(vm.type_error(format!(
            "Cannot delete property '{}' of {}",
            key.describe(vm),
            vm.describe(self.raw(vm).raw())
        )))
    }

    /// `[[OwnPropertyKeys]]`. Read the items with `ValueList::key`.
    pub fn own_keys(&self, vm: &mut Vm) -> Completion<ValueList> {
        match self.overrides(None, vm)? {
            Some(exotic) => exotic.own_keys(self, vm),
            None => ordinary::own_keys(self, 0, &[], vm),
        }
    }

    pub fn get_prototype(&self, vm: &mut Vm) -> Completion<Option<Object>> {
        match self.overrides(None, vm)? {
            Some(exotic) => exotic.get_prototype(self, vm),
            None => Ok(ordinary::get_prototype(self, vm)),
        }
    }

    pub fn set_prototype(&self, prototype: Option<&Object>, vm: &mut Vm) -> Completion<bool> {
        match self.overrides(None, vm)? {
            Some(exotic) => exotic.set_prototype(self, prototype, vm),
            None => Ok(ordinary::set_prototype(self, prototype, vm)),
        }
    }

    pub fn is_extensible(&self, vm: &mut Vm) -> Completion<bool> {
        match self.overrides(None, vm)? {
            Some(exotic) => exotic.is_extensible(self, vm),
            None => Ok(ordinary::is_extensible(self, vm)),
        }
    }

    pub fn prevent_extensions(&self, vm: &mut Vm) -> Completion<bool> {
        match self.overrides(None, vm)? {
            Some(exotic) => exotic.prevent_extensions(self, vm),
            None => {
                self.raw(vm).forbid_extensions(vm);
                Ok(true)
            }
        }
    }

    /// `LengthOfArrayLike`.
    #[inline]
    pub fn length(&self, vm: &mut Vm) -> Completion<u64> {
        match self.cast::<ArrayObject>(vm) {
            Some(array) => Ok(array.length().get().into()),
            None => self.get(names::length, vm)?.to_length(vm),
        }
    }

    /// `CopyDataProperties`.
    pub fn copy_data_properties(&self, source: &Value, excluded: &[Key], vm: &mut Vm) -> Completion<()> {
        if source.is_nullish() {
            return Ok(());
        }
        let source = source.to_object(vm)?;
        if let Some(entries) = source.raw(vm).plain_entries(vm) {
            source.raw(vm).charge_copy(vm);
            let target = self.raw(vm);
            for (key, value) in entries.filter(|(key, _)| !excluded.contains(key)) {
                if !vm.store_through_cache(target, key, value, true) {
                    target.put(key, value, Attributes::ALL, vm);
                }
                vm.poll_without_collecting()?;
            }
            return Ok(());
        }
        let keys = source.own_keys(vm)?;
        for index in 0..keys.len(vm) {
            let key = keys.key(index, vm);
            vm.charge(price::VISITED_KEY, 2);
            if !excluded.contains(&key.key()) && source.own_is_enumerable(key.key(), vm)? == Some(true) {
                self.create_data_property(&key, &source.get(&key, vm)?, vm)?;
            }
            vm.poll()?;
        }
        Ok(())
    }
}

#[ext]
impl Object {
    /// The exotic methods that apply, if any. Exotic objects can forward to each other without end, so this checks the
    /// native stack.
    #[inline]
    fn overrides(&self, key: Option<Key>, agent: &Agent) -> Completion<Option<&'static dyn Exotic>> {
        let object = self.raw(agent);
        let exotic = key.map_or_else(|| object.exotic(), |key| object.exotic_for(key, agent));
        if exotic.is_some() {
            agent.check_stack()?;
        }
        Ok(exotic)
    }
}

#[ext(ListedKeys)]
impl ValueList {
    /// The key at `index` in a list from `Object::own_keys`.
    #[inline]
    pub fn key(&self, index: usize, agent: &Agent) -> super::PropertyKey {
        agent.listed_key(self.raw(agent).get(index)).root(agent)
    }

    /// Visits each key.
    pub fn for_each_key(&self, vm: &mut Vm, mut visit: impl FnMut(Key, &mut Vm) -> Completion<()>) -> Completion<()> {
        vm.charge(price::VISITED_KEY, self.len(vm));
        (0..self.len(vm)).try_for_each(|index| visit(self.key(index, vm).key(), vm).and_then(|()| vm.poll()))
    }
}

#[ext(PropertyAccess)]
impl Value {
    /// `GetV`: a property of any value.
    pub fn get_property<'k>(&self, key: impl Into<Key<'k>>, vm: &mut Vm) -> Completion {
        let key = key.into();
        if let Some(object) = self.as_object() {
            return object.get(key, vm);
        }
        if let Some(own) = self.cast(vm).and_then(|string| super::wrapper::string_property(string, key, vm)) {
            return Ok(vm.root(own));
        }
        match vm.prototype_of_primitive(self.raw(vm)) {
            Some(prototype) => prototype.root(vm).get_with_receiver(key, self, vm),
            None => {
                let base = vm.describe(self.raw(vm));
                Err(vm.type_error(format!("Cannot read properties of {base} (reading '{}')", key.describe(vm))))
            }
        }
    }

    /// `PutValue` on a property of any value.
    pub fn set_property(&self, key: Key, value: &Value, is_strict: bool, vm: &mut Vm) -> Completion<()> {
        let succeeded = match self.as_object() {
            Some(object) => object.try_set(key, value, self, vm)?,
            None if self.is_nullish() => {
                let base = vm.describe(self.raw(vm));
                return Err(vm.type_error(format!("Cannot set properties of {base} (setting '{}')", key.describe(vm))));
            }
            None => self.to_object(vm)?.try_set(key, value, self, vm)?,
        };
        if succeeded || !is_strict { Ok(()) } else { Err(vm.assignment_error(self.raw(vm), key)) }
    }

    /// `GetMethod`: `None` for undefined and null.
    pub fn get_method<'k>(&self, key: impl Into<Key<'k>>, vm: &mut Vm) -> Completion<Option<Value>> {
        let method = self.get_property(key, vm)?;
        if method.is_nullish() {
            return Ok(None);
        }
        method.require_callable(vm)?;
        Ok(Some(method))
    }

    /// `Invoke`.
    pub fn invoke<'k>(&self, key: impl Into<Key<'k>>, args: &[&Value], vm: &mut Vm) -> Completion {
        self.get_property(key, vm)?.call(self, args, vm)
    }
}

fn refusal(trap: &str, name: &str) -> String {
    format!("'{trap}' on proxy: trap returned falsish for property '{name}'")
}

#[ext(AssignmentErrors)]
impl Agent {
    /// Throws the `TypeError` that explains why a strict assignment failed.
    #[inline(never)]
    pub fn assignment_error<'h>(&'h self, target: Raw<'h>, key: Key) -> Throw {
        let (name, owner) = (key.describe(self), self.describe(target));
        self.type_error(match target.cast().map(|object| search(object, key, self)) {
            None => format!("Cannot create property '{name}' on {} {owner}", target.type_name().describe(self)),
            Some(Found::Stored { attributes, .. }) if attributes.has(Attributes::ACCESSOR) => {
                format!("Cannot set property {name} of {owner} which has only a getter")
            }
            Some(Found::Exotic(holder, _)) if holder.kind() == Kind::ProxyObject => refusal("set", &name),
            Some(Found::Nothing) => format!("Cannot add property {name}, object is not extensible"),
            Some(_) => format!("Cannot assign to read only property '{name}' of object '{owner}'"),
        })
    }
}
