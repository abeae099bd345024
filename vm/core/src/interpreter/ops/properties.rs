//! Instructions that access named and private properties, through the caches.
use super::calls::call_accessor;
use super::quickened::QuickOpcode;
use super::{next_if, require};
use crate::agent::{Agent, Completion};
use crate::cells::{
    Accessor, ArrayObject, AsObject, Attributes, GlobalObject, Key, Kind, Object, RawObject, RawString, ShapeId,
    Symbol, flags, names,
};
use crate::code::{CacheHit, DEFINITION, InlineCache};
use crate::gc::{Field, Raw, Value};
use crate::interpreter::dispatch::{Execute, Flow, handler};
use crate::interpreter::step::{FastStep, Step};
use crate::object::proxy::ProxyExotic;
use crate::object::{
    AssignmentErrors, CachePlanning, CachedAccess, Conversions, Describing, Exotic, FunctionProperties,
    GlobalProperties, Instantiating, InternalMethods, KeyConversions, NamedProperties, Peek, PropertyAccess,
    TypeChecks, store_dependency,
};
use crate::realm::Intrinsic;
use crate::upcalls::Vm;
use pellucid_lang::bytecode::{Instruction, Opcode, Register, op};

/// Ends the instruction `I` with what a slot holds: a value, or an accessor to call.
#[inline(always)]
pub(super) fn finish_load<'h, I: Instruction>(
    at: FastStep<'h>,
    dst: Register,
    receiver: Raw<'h>,
    stored: Raw<'h>,
) -> Option<Flow> {
    match stored.cast::<Accessor>() {
        None => at.put(dst, stored),
        Some(accessor) => call_accessor::<I>(at, Some(dst), [accessor.getter().get(), receiver], None),
    }
}

/// Returns the inline cache's hit, or else the megamorphic cache's. Returns `None` if the inline cache is due for a
/// refill.
#[inline(always)]
fn cached<T>(cache: InlineCache, inline: Option<T>, megamorphic: impl FnOnce() -> Option<T>) -> Option<T> {
    match inline {
        None => require(cache.tolerates_miss()).and_then(|()| megamorphic()),
        found => found,
    }
}

/// `I` has the operands of `GetProperty`.
#[inline(always)]
fn load<I: Instruction>(at: FastStep) -> Option<Flow> {
    let (op, cache) = (at.step().read::<op::GetProperty>(), at.cache::<I>());
    let (receiver, caches) = (at.get(op.object), &at.agent.caches);
    let stored = match receiver.cast::<RawObject>() {
        Some(object) => cached(cache, cache.find(object), || caches.find_load(object, op.name.0))?.load()?,
        None if receiver.is_string() => {
            cached(cache, cache.find_for_string(), || caches.find_for_string(at.code().realm, op.name.0))?
        }
        None => return None,
    };
    finish_load::<I>(at, op.dst, receiver, stored)
}

/// Fills the caches for a load. If it fills the inline cache, it returns the opcode to quicken the instruction to.
fn resolve_load(at: FastStep) -> Option<u16> {
    let (op, cache, agent) = (at.step().read::<op::GetProperty>(), at.cache::<op::GetProperty>(), at.agent);
    let (receiver, atom, caches) = (at.get(op.object), op.name.0, &agent.caches);
    let Some(object) = receiver.cast::<RawObject>() else {
        require(receiver.is_string() && Key::name(atom) != names::length)?;
        let found = agent.intrinsic(Intrinsic::StringPrototype.builtin()).watch_chain(Key::name(atom), agent)?;
        let inherited = found.map_or(Raw::UNDEFINED, |(stored, _)| stored);
        caches.fill_for_string(at.code().realm, atom, inherited, agent);
        require(cache.shape() != ShapeId::STRING && !cache.tolerates_miss())?;
        cache.fill_for_string(inherited, atom, caches, agent);
        return Some(if inherited.cast::<Accessor>().is_some() {
            Opcode::GetProperty as u16
        } else {
            QuickOpcode::GetFromString.opcode()
        });
    };
    let hit = caches.find_load(object, atom).or_else(|| agent.resolve_load(object, Key::name(atom)))?;
    require(cache.shape() != object.shape() && !cache.tolerates_miss())?;
    cache.fill(hit, (!hit.is_own()).then_some(atom), caches, agent);
    Some(match hit.is_own() {
        _ if cache.is_polymorphic() => QuickOpcode::GetMegamorphic.opcode(),
        false if hit.load().and_then(Raw::cast::<Accessor>).is_none() => Opcode::GetInherited as u16,
        true if !hit.is_accessor() && hit.is_out_of_line() => Opcode::GetOutOfLineSlot as u16,
        true if !hit.is_accessor() => Opcode::GetInlineSlot as u16,
        _ => Opcode::GetProperty as u16,
    })
}

/// Reads the common kinds of property that no cache can hold.
#[inline]
fn load_uncachable<'h>(receiver: Raw<'h>, key: Key, agent: &'h Agent) -> Option<Raw<'h>> {
    match receiver.cast::<GlobalObject>() {
        Some(global) => global.try_get(key, agent),
        None => {
            let object = receiver.cast::<RawObject>()?;
            object.pending_name_or_length(key, agent).or_else(|| object.inherited_volatile(key, agent))
        }
    }
}

#[inline]
fn as_proxy<'v>(value: &'v Value, agent: &Agent) -> Option<&'v Object> {
    value.as_object().filter(|object| object.raw(agent).kind() == Kind::ProxyObject)
}

fn load_in_full(at: Step, vm: &mut Vm) -> Completion<Flow> {
    let op = at.read::<op::GetProperty>();
    if let Some(value) =
        at.get(op.object, vm).cast::<RawObject>().and_then(|object| object.peek(Key::name(op.name.0), vm))
    {
        return at.put(op.dst, value, vm);
    }
    let value = at.value(op.object).get_property(Key::name(op.name.0), vm)?;
    at.put_value(op.dst, value, vm)
}

/// Ends the instruction `I` with a store, or a call of its setter.
#[inline(always)]
pub(super) fn finish_store<'h, I: Instruction>(at: FastStep<'h>, hit: CacheHit<'h>, value: Raw<'h>) -> Option<Flow> {
    if hit.is_own() {
        return hit.try_store(value, at.agent).map(|()| Flow::Next);
    }
    call_accessor::<I>(at, None, [hit.load()?.cast::<Accessor>()?.setter().get(), hit.object().raw()], Some(value))
}

/// `I` has the operands of `SetProperty`, and `flavor` is 0 or `DEFINITION`.
#[inline(always)]
fn store<I: Instruction>(at: FastStep, flavor: u32) -> Option<Flow> {
    let (op, cache) = (at.step().read::<op::SetProperty>(), at.cache::<I>());
    let object = at.get(op.object).cast::<RawObject>()?;
    let hit = cached(cache, cache.find(object), || at.agent.caches.find_store(object, op.name.0 | flavor))?;
    finish_store::<I>(at, hit, at.get(op.value))
}

/// Fills the caches for a store, and performs it if that runs no script.
fn resolve_and_store(at: FastStep, flavor: u32) -> Option<()> {
    let (op, cache, agent) = (at.step().read::<op::SetProperty>(), at.cache::<op::SetProperty>(), at.agent);
    let object = at.get(op.object).cast::<RawObject>()?;
    let hit = cache.find(object).or_else(|| agent.resolve_store(object, Key::name(op.name.0), flavor))?;
    if cache.shape() != object.shape() && !cache.tolerates_miss() {
        cache.fill(hit, store_dependency(hit, op.name.0, flavor), &agent.caches, agent);
        at.step().quicken(match flavor {
            DEFINITION => Opcode::DefineProperty,
            _ if !hit.is_own() || hit.is_out_of_line() => Opcode::SetProperty,
            _ if hit.adds() => Opcode::AddInlineSlot,
            _ => Opcode::SetInlineSlot,
        } as u16);
    }
    hit.store(at.get(op.value), agent)
}

/// The inline cache's hit for the object in a register.
#[inline(always)]
fn hit<I: Instruction>(at: FastStep<'_>, register: Register) -> Option<CacheHit<'_>> {
    at.cache::<I>().find(at.get(register).cast()?)
}

#[inline(always)]
pub(super) fn retry_as<I: Execute>() -> Option<Flow> {
    std::hint::cold_path();
    Some(Flow::Retry(handler::<I, false>))
}

#[inline(always)]
fn private_hit(at: FastStep<'_>, object: Register, key: Register) -> Option<CacheHit<'_>> {
    at.agent.caches.find_load(at.get(object).cast()?, at.get(key).cast::<Symbol>()?.atom().get())
}

/// The slot of a private field. If it is missing, this throws a `TypeError` that names `action`.
fn private_slot<'h>(object: Raw<'h>, key: Raw<'h>, action: &str, agent: &'h Agent) -> Completion<Field<'h>> {
    let key = Key::from(key.expect::<Symbol>());
    let slot = object.cast::<RawObject>().and_then(|object| {
        agent.resolve_load(object, key);
        Some(object.slot(object.find_named(key, agent)?.0))
    });
    let refusal = || {
        format!("Cannot {action} private member {} of an object whose class did not declare it", key.describe(agent))
    };
    slot.ok_or_else(|| agent.type_error(refusal()))
}

impl Execute for op::GetProperty {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        load::<Self>(at)
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        if let Some(proxy) = as_proxy(at.value(self.object), vm) {
            return at.put_value(self.dst, ProxyExotic.get(proxy, Key::name(self.name.0), proxy, vm)?, vm);
        }
        if let Some(value) = load_uncachable(at.get(self.object, vm), Key::name(self.name.0), vm) {
            return at.put(self.dst, value, vm);
        }
        if let Some(opcode) = resolve_load(at.with(vm)) {
            at.quicken(opcode);
        }
        load_in_full(at, vm)
    }
}

impl Execute for op::GetInlineSlot {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        let Some(hit) = hit::<Self>(at, self.object) else { return retry_as::<op::GetProperty>() };
        // SAFETY: `resolve_load` picks this opcode only for an inline slot.
        at.put(self.dst, unsafe { hit.inline_slot() }.get())
    }
}

impl Execute for op::GetOutOfLineSlot {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        let Some(slot) = hit::<Self>(at, self.object).and_then(CacheHit::extra_slot) else {
            return retry_as::<op::GetProperty>();
        };
        at.put(self.dst, slot.get())
    }
}

impl Execute for op::GetInherited {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        let Some(hit) = hit::<Self>(at, self.object) else { return retry_as::<op::GetProperty>() };
        // SAFETY: `resolve_load` picks this opcode only for an inherited value.
        at.put(self.dst, unsafe { hit.inherited() })
    }
}

impl Execute for op::GetLength {
    const HAS_SECOND: bool = true;

    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        match at.get(self.object).cast::<ArrayObject>() {
            Some(array) => at.put(self.dst, i32::try_from(array.length().get()).ok()?),
            None => at.put(self.dst, at.get(self.object).cast::<RawString>()?.len() as i32),
        }
    }

    #[inline(always)]
    fn second(self, at: FastStep) -> Option<Flow> {
        load::<Self>(at)
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        if let Some(value) = load_uncachable(at.get(self.object, vm), names::length, vm) {
            return at.put(self.dst, value, vm);
        }
        resolve_load(at.with(vm));
        load_in_full(at, vm)
    }
}

impl Execute for op::SetProperty {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        store::<Self>(at, 0)
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        if let Some(proxy) = as_proxy(at.value(self.object), vm) {
            let key = Key::name(self.name.0);
            let is_refused = !ProxyExotic.set(proxy, key, at.value(self.value), proxy, vm)? && at.is_strict(vm);
            return if is_refused { Err(vm.assignment_error(proxy.raw(vm).raw(), key)) } else { Ok(Flow::Next) };
        }
        let (key, value) = (Key::name(self.name.0), at.get(self.value, vm));
        let stored =
            at.get(self.object, vm).cast::<RawObject>().and_then(|object| match object.cast::<GlobalObject>() {
                Some(global) => global.try_set(key, value, vm),
                None => object.assign_watched(key, value, vm),
            });
        if stored.or_else(|| resolve_and_store(at.with(vm), 0)).is_none() {
            at.value(self.object).set_property(Key::name(self.name.0), at.value(self.value), at.is_strict(vm), vm)?;
        }
        Ok(Flow::Next)
    }
}

impl Execute for op::SetInlineSlot {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        let Some(hit) = hit::<Self>(at, self.object) else { return retry_as::<op::SetProperty>() };
        // SAFETY: `resolve_and_store` picks this opcode only for an inline slot.
        next_if(unsafe { hit.inline_slot() }.try_set(at.get(self.value), at.agent)).or_else(retry_as::<op::SetProperty>)
    }
}

impl Execute for op::AddInlineSlot {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        let Some(hit) = hit::<Self>(at, self.object) else { return retry_as::<op::SetProperty>() };
        // SAFETY: `resolve_and_store` picks this opcode only for adding an inline slot.
        unsafe {
            if hit.object().has_flag(flags::NOT_EXTENSIBLE) || !hit.inline_slot().try_set(at.get(self.value), at.agent)
            {
                return retry_as::<op::SetProperty>();
            }
            hit.finish_adding();
        }
        Some(Flow::Next)
    }
}

impl Execute for op::DefineProperty {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        store::<Self>(at, DEFINITION)
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        if resolve_and_store(at.with(vm), DEFINITION).is_none() {
            at.value(self.object).require_object(vm)?.create_data_property(
                Key::name(self.name.0),
                at.value(self.value),
                vm,
            )?;
        }
        Ok(Flow::Next)
    }
}

impl Execute for op::GetPrivate {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        at.put(self.dst, private_hit(at, self.object, self.key)?.load()?)
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        at.put(self.dst, private_slot(at.get(self.object, vm), at.get(self.key, vm), "read", vm)?.get(), vm)
    }
}

impl Execute for op::SetPrivate {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        private_hit(at, self.object, self.key)?.try_store(at.get(self.value), at.agent).map(|()| Flow::Next)
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        private_slot(at.get(self.object, vm), at.get(self.key, vm), "write", vm)?.set(at.get(self.value, vm), vm);
        Ok(Flow::Next)
    }
}

impl Execute for op::DefinePrivate {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        let (object, atom) =
            (at.get(self.object).cast::<RawObject>()?, at.get(self.key).cast::<Symbol>()?.atom().get());
        at.agent
            .caches
            .find_store(object, atom | DEFINITION)?
            .try_store(at.get(self.value), at.agent)
            .map(|()| Flow::Next)
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        let (object, key) =
            (at.value(self.object).require_object(vm)?.raw(vm), Key::from(at.get(self.key, vm).expect::<Symbol>()));
        if object.find_named(key, vm).is_some() {
            return Err(vm.type_error(format!("Cannot initialize {} twice on the same object", key.describe(vm))));
        }
        vm.resolve_store(object, key, DEFINITION);
        object.add_named(key, at.get(self.value, vm), Attributes::ALL, vm);
        Ok(Flow::Next)
    }
}

impl Execute for op::GetPrototype {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        at.put(self.dst, at.agent.shapes.prototypes.get(at.get(self.object).cast::<RawObject>()?.shape().0))
    }
}

impl Execute for op::GetSuper {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        let (object, atom) =
            (at.get(self.object).cast::<RawObject>()?, at.get(self.key).cast::<RawString>()?.known_atom());
        finish_load::<Self>(at, self.dst, at.get(self.receiver), at.agent.caches.find_load(object, atom)?.load()?)
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        let object = at.value(self.object).to_object(vm)?;
        let value: Value =
            object.get_with_receiver(at.value(self.key).to_key(vm)?.key(), at.value(self.receiver), vm)?;
        at.put_value(self.dst, value, vm)
    }
}

impl Execute for op::RequireCoercible {
    #[inline(always)]
    fn fast(self, at: FastStep) -> Option<Flow> {
        next_if(!at.get(self.value).is_nullish())
    }

    fn slow(self, at: Step, vm: &mut Vm) -> Completion<Flow> {
        Err(vm.type_error(format!("Cannot destructure {}", vm.describe(at.get(self.value, vm)))))
    }
}
